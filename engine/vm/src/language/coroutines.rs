//! What the bytecode of generators and async functions calls.

use crate::coroutine::Coroutine;
use crate::promise::awaiting;
use crate::{CellType, Completion, Object, Value, Vm};

pub(super) fn get_async_iterator(vm: &mut Vm, iterable: Value) -> Completion {
    let source = if iterable.is_nullish() { None } else { awaiting::AsyncIterable::of(vm, iterable)? };
    let source = source.ok_or_else(|| {
        let subject = vm.running_subject().unwrap_or_else(|| vm.describe(iterable));
        vm.type_error(format_args!("{subject} is not async iterable"))
    })?;
    source.open(vm).map(Value::from)
}

pub(super) fn await_value(vm: &mut Vm, coroutine: Value, value: Value) -> Completion {
    awaiting::await_value(vm, Coroutine(Object::assume(coroutine)), value)
}

pub(super) fn resolve_async(vm: &mut Vm, coroutine: Value, value: Value) -> Completion {
    awaiting::settle_async(vm, Coroutine(Object::assume(coroutine)), Ok(value))
}

pub(super) fn reject_async(vm: &mut Vm, coroutine: Value, error: Value) -> Completion {
    awaiting::settle_async(vm, Coroutine(Object::assume(coroutine)), Err(error))
}
