//! The optimizing compiler of the Windlass JavaScript engine.

mod options;

pub use options::{Log, Options};
use windlass_vm::Vm;

/// Lets a runtime compile its hot functions.
pub fn attach(vm: &mut Vm, options: Options) {
    vm.tiering.eager = options.eager;
}
