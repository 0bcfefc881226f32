//! `Boolean`

use windlass_vm::object::wrapper::BOOLEAN;
use windlass_vm::{Args, Completion, Intrinsic, Member, Native, Object, Shell, Spec, Value, Vm};

pub static CONSTRUCTOR: Spec = Spec::function(
    Native::new("Boolean", 1, |_, _, args| Ok(args.get(0).is_truthy().into())).constructor(construct),
    &[Member::prototype(Intrinsic::BooleanPrototype)],
);

pub static PROTOTYPE: Spec = Spec {
    shell: Shell::Instance(&BOOLEAN, || Value::FALSE),
    ..Spec::object(&[
        Member::intrinsic("constructor", Intrinsic::Boolean),
        Member::method("toString", 0, |vm, this, _| Ok(this_boolean(vm, this, "toString")?.to_string(vm)?.into())),
        Member::method("valueOf", 0, |vm, this, _| this_boolean(vm, this, "valueOf")),
    ])
};

fn construct(vm: &mut Vm, new_target: Object, args: Args) -> Completion {
    let prototype = new_target.prototype_for_new(vm, Intrinsic::BooleanPrototype)?;
    Ok(Object::new(vm, &BOOLEAN, Some(prototype), &[args.get(0).is_truthy().into()]).into())
}

fn this_boolean(vm: &mut Vm, this: Value, method: &str) -> Completion {
    let value = this.as_instance(vm, &BOOLEAN).map_or(this, |wrapper| wrapper.internal(0));
    match value.as_boolean() {
        Some(_) => Ok(value),
        None => Err(vm.type_error(format_args!("Boolean.prototype.{method} requires that 'this' be a Boolean"))),
    }
}
