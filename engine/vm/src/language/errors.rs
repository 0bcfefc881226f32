//! The errors that bytecode throws itself.

use crate::{CellType, Completion, Intrinsic, JsString, Value, Vm};

fn new_error(vm: &mut Vm, prototype: Intrinsic, message: Value) -> Completion {
    let prototype = vm.intrinsic(prototype);
    vm.new_error(prototype, Some(JsString::assume(message))).map(Value::from)
}

pub(super) fn new_type_error(vm: &mut Vm, message: Value) -> Completion {
    new_error(vm, Intrinsic::TypeErrorPrototype, message)
}

pub(super) fn new_reference_error(vm: &mut Vm, message: Value) -> Completion {
    new_error(vm, Intrinsic::ReferenceErrorPrototype, message)
}

pub(super) fn new_iterator_result_error(vm: &mut Vm, result: Value) -> Completion {
    let message = format!("Iterator result {} is not an object", vm.describe(result));
    let message = JsString::new(vm, &message)?;
    new_type_error(vm, message.into())
}

pub(super) fn new_destructuring_error(vm: &mut Vm, value: Value) -> Completion {
    let subject = vm.running_subject().unwrap_or_else(|| format!("{value:?}"));
    let message = JsString::new(vm, &format!("Cannot destructure '{subject}' as it is {value:?}."))?;
    new_type_error(vm, message.into())
}
