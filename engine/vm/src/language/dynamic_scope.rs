//! Variables that are properties of an object: that of a `with`, or the one that takes what sloppy `eval` declares.

use crate::object::PLAIN;
use crate::{CellType, Completion, Object, Scope, Value, Vm, key};

pub(super) fn to_object(vm: &mut Vm, value: Value) -> Completion {
    value.to_object(vm).map(Value::from)
}

pub(super) fn has_with_binding(vm: &mut Vm, object: Value, name: Value) -> Completion {
    let (object, key) = (Object::assume(object), name.to_key(vm)?);
    if !object.has_property(vm, key)? {
        return Ok(Value::FALSE);
    }
    let Some(unscopables) = object.get(vm, key!("@@unscopables"))?.as_object() else { return Ok(Value::TRUE) };
    Ok((!unscopables.get(vm, key)?.is_truthy()).into())
}

pub(super) fn get_outer_scope(_: &mut Vm, scope: Value, depth: Value) -> Completion {
    Ok(Scope::assume(scope).ancestor(super::integer(depth) as u16).into())
}

pub(super) fn get_binding(vm: &mut Vm, object: Value, name: Value, strict: Value) -> Completion {
    let (object, key) = (Object::assume(object), name.to_key(vm)?);
    match object.has_property(vm, key)? {
        true => object.get(vm, key),
        false if strict.is_truthy() => Err(vm.not_defined(key)),
        false => Ok(Value::UNDEFINED),
    }
}

pub(super) fn set_binding(vm: &mut Vm, object: Value, name: Value, value: Value, strict: Value) -> Completion {
    let key = name.to_key(vm)?;
    if !Object::assume(object).has_property(vm, key)? && strict.is_truthy() {
        return Err(vm.not_defined(key));
    }
    super::set_for(vm, object, name, value, object, strict)
}

pub(super) fn new_eval_variables(vm: &mut Vm) -> Completion {
    Ok(Object::new(vm, &PLAIN, None, &[]).into())
}

pub(super) fn declare_eval_variable(vm: &mut Vm, variables: Value, name: Value) -> Completion {
    let (variables, key) = (Object::assume(variables), name.to_key(vm)?);
    if !variables.has_own_property(vm, key)? {
        variables.create(vm, key, Value::UNDEFINED)?;
    }
    Ok(Value::UNDEFINED)
}
