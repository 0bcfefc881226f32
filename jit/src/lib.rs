//! The optimizing compiler of the Windlass JavaScript engine.
//!
//! `build` turns bytecode and feedback into the graph of `ir`, on the script's thread. On the compiler thread, `passes`
//! optimize it and `lower` hands it to Cranelift. `runtime` is what the machine code calls.

mod admission;
mod backend;
mod build;
mod compiler;
mod ir;
mod listing;
mod lower;
mod options;
mod passes;
mod queue;
mod reduce;
mod regexp;
mod runtime;

pub use options::Options;
use windlass_vm::Vm;
pub use windlass_vm::tier::Log;

/// Lets a runtime compile its hot functions.
pub fn attach(vm: &mut Vm, mut options: Options) {
    let tiering = &mut vm.tiering;
    (tiering.eager, tiering.log) = (options.eager, options.trace.take());
    tiering.warm_up = options.warm_up.or(options.eager.then_some(2));
    tiering.forced_exits = options.deopt_every.filter(|&every| every > 0);
    tiering.countdown = tiering.forced_exits.unwrap_or_default();
    tiering.compiler = Some(Box::new(compiler::Compiler::new(options)));
}
