//! `Reflect`

use crate::descriptor::{own_descriptor, to_descriptor};
use crate::object::{key_array, prototype_value, to_prototype};
use windlass_vm::{Args, Completion, Key, Member, Object, Result, Spec, Value, Vm};

pub static REFLECT: Spec = Spec::object(&[
    Member::method("apply", 3, apply),
    Member::method("construct", 2, construct),
    Member::method("defineProperty", 3, |vm, _, args| {
        let (target, key) = target_and_key(vm, args, "defineProperty")?;
        let descriptor = to_descriptor(vm, args.get(2))?;
        target.define_own_property(vm, key, descriptor).map(Value::from)
    }),
    Member::method("deleteProperty", 2, |vm, _, args| {
        let (target, key) = target_and_key(vm, args, "deleteProperty")?;
        target.delete(vm, key).map(Value::from)
    }),
    Member::method("get", 2, |vm, _, args| {
        let (target, key) = target_and_key(vm, args, "get")?;
        target.get_for(vm, key, args.values.get(2).copied().unwrap_or(target.into()))
    }),
    Member::method("getOwnPropertyDescriptor", 2, |vm, _, args| {
        let target = target(vm, args, "getOwnPropertyDescriptor")?;
        own_descriptor(vm, target, args.get(1))
    }),
    Member::method("getPrototypeOf", 1, |vm, _, args| {
        target(vm, args, "getPrototypeOf")?.get_prototype(vm).map(prototype_value)
    }),
    Member::method("has", 2, |vm, _, args| {
        let (target, key) = target_and_key(vm, args, "has")?;
        target.has_property(vm, key).map(Value::from)
    }),
    Member::method("isExtensible", 1, |vm, _, args| {
        target(vm, args, "isExtensible")?.is_extensible(vm).map(Value::from)
    }),
    Member::method("ownKeys", 1, |vm, _, args| {
        let target = target(vm, args, "ownKeys")?;
        key_array(vm, target, |_| true)
    }),
    Member::method("preventExtensions", 1, |vm, _, args| {
        target(vm, args, "preventExtensions")?.prevent_extensions(vm).map(Value::from)
    }),
    Member::method("set", 3, |vm, _, args| {
        let (target, key) = target_and_key(vm, args, "set")?;
        target.set_for(vm, key, args.get(2), args.values.get(3).copied().unwrap_or(target.into())).map(Value::from)
    }),
    Member::method("setPrototypeOf", 2, |vm, _, args| {
        let (target, prototype) = (target(vm, args, "setPrototypeOf")?, to_prototype(vm, args.get(1))?);
        target.set_prototype(vm, prototype).map(Value::from)
    }),
    Member::tag("Reflect"),
]);

#[inline]
fn target(vm: &mut Vm, args: Args, method: &str) -> Result<Object> {
    args.get(0).as_object().ok_or_else(|| vm.type_error(format_args!("Reflect.{method} called on non-object")))
}

#[inline]
fn target_and_key(vm: &mut Vm, args: Args, method: &str) -> Result<(Object, Key)> {
    Ok((target(vm, args, method)?, args.get(1).to_key(vm)?))
}

fn apply(vm: &mut Vm, _: Value, args: Args) -> Completion {
    let (target, arguments) = (args.callback(vm, 0)?, args.get(2).to_arguments(vm)?);
    target.call(vm, args.get(1), &arguments)
}

fn construct(vm: &mut Vm, _: Value, args: Args) -> Completion {
    let mut constructor = |value: Value| value.as_constructor(vm).ok_or_else(|| vm.not_a("a constructor", value));
    let target = constructor(args.get(0))?;
    let new_target = args.values.get(2).map_or(Ok(target), |&value| constructor(value))?;
    let arguments = args.get(1).to_arguments(vm)?;
    target.construct(vm, new_target, &arguments).map(Value::from)
}
