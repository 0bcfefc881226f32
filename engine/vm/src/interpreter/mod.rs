//! The interpreter.

use crate::{Closure, Completion, Value, Vm};

pub(crate) unsafe extern "C-unwind" fn enter(
    vm: &mut Vm,
    _: Closure,
    _: Value,
    _: usize,
    _: *const Value,
) -> Completion {
    Err(vm.type_error("no interpreter"))
}

pub(crate) fn resume(
    vm: &mut Vm,
    _: Closure,
    _: u32,
    _: crate::Slots,
    _: Value,
    _: crate::coroutine::Resumption,
) -> Completion {
    Err(vm.type_error("no interpreter"))
}
