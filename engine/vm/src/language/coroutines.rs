//! What the bytecode of generators and async functions calls.

use crate::{Completion, Value, Vm, key};

pub(super) fn get_iterator(vm: &mut Vm, iterable: Value) -> Completion {
    let method = if iterable.is_nullish() { None } else { iterable.get(vm, key!("@@iterator"))?.as_callable() };
    let Some(method) = method else {
        let subject = vm.running_subject().unwrap_or_else(|| vm.describe(iterable));
        return Err(vm.type_error(format_args!("{subject} is not iterable")));
    };
    let iterator = method.call(vm, iterable, &[])?;
    if iterator.is_object() {
        Ok(iterator)
    } else {
        Err(vm.type_error("Result of the Symbol.iterator method is not an object"))
    }
}

fn no_promises(vm: &mut Vm) -> Completion {
    Err(vm.type_error("there are no promises yet"))
}

pub(super) fn get_async_iterator(vm: &mut Vm, _iterable: Value) -> Completion {
    no_promises(vm)
}

pub(super) fn await_value(vm: &mut Vm, _coroutine: Value, _value: Value) -> Completion {
    no_promises(vm)
}

pub(super) fn resolve_async(vm: &mut Vm, _coroutine: Value, _value: Value) -> Completion {
    no_promises(vm)
}

pub(super) fn reject_async(vm: &mut Vm, _coroutine: Value, _error: Value) -> Completion {
    no_promises(vm)
}
