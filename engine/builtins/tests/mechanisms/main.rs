//! Shows the machinery under property access at work, by looking inside a runtime that has run a script.

mod caches;
mod shapes;

use windlass_bytecode::Source;
use windlass_vm::{Object, Value, Vm};

fn with_vm(test: impl FnOnce(&mut Vm)) {
    Vm::new(&windlass_builtins::LIBRARY, Default::default()).enter(test);
}

fn eval(vm: &mut Vm, source: &str) -> Value {
    vm.eval_script(&Source::new("test.js", source)).unwrap_or_else(|_| panic!("{source} threw"))
}

fn object(vm: &mut Vm, source: &str) -> Object {
    eval(vm, source).as_object().unwrap()
}
