//! `WeakRef` and `FinalizationRegistry`.

use crate::weak_collections::weakly;
use windlass_vm::finalization::{FINALIZATION_REGISTRY, FinalizationRegistry};
use windlass_vm::weak::WeakTarget;
use windlass_vm::{Args, CellType, Class, Completion, Intrinsic, Member, Native, Object, Spec, Value, Vm};

static WEAK_REF: Class = Class::new("WeakRef", 1);

pub static CONSTRUCTOR: Spec =
    Spec::function(Native::class("WeakRef", 1, construct), &[Member::prototype(Intrinsic::WeakRefPrototype)]);

pub static PROTOTYPE: Spec = Spec::object(&[
    Member::intrinsic("constructor", Intrinsic::WeakRef),
    Member::method("deref", 0, deref),
    Member::tag("WeakRef"),
]);

pub static REGISTRY_CONSTRUCTOR: Spec = Spec::function(
    Native::class("FinalizationRegistry", 1, construct_registry),
    &[Member::prototype(Intrinsic::FinalizationRegistryPrototype)],
);

pub static REGISTRY_PROTOTYPE: Spec = Spec::object(&[
    Member::intrinsic("constructor", Intrinsic::FinalizationRegistry),
    Member::method("register", 2, register),
    Member::method("unregister", 1, unregister),
    Member::tag("FinalizationRegistry"),
]);

const INVALID_TOKEN: &str = "Invalid unregisterToken: ";

fn construct(vm: &mut Vm, new_target: Object, args: Args) -> Completion {
    let target = weakly(vm, args.get(0), "Invalid WeakRef constructor: invalid target: ")?;
    let prototype = new_target.prototype_for_new(vm, Intrinsic::WeakRefPrototype)?;
    let target = WeakTarget::new(vm, target);
    target.keep(vm)?;
    Ok(Object::new(vm, &WEAK_REF, Some(prototype), &[target.into()]).into())
}

fn deref(vm: &mut Vm, this: Value, _: Args) -> Completion {
    let reference = this.receiver(vm, &WEAK_REF, "WeakRef.prototype.deref")?;
    Ok(WeakTarget::assume(reference.internal(0)).keep(vm)?.unwrap_or(Value::UNDEFINED))
}

fn construct_registry(vm: &mut Vm, new_target: Object, args: Args) -> Completion {
    let callback =
        args.get(0).as_callable().ok_or_else(|| vm.type_error("FinalizationRegistry: cleanup must be callable"))?;
    let prototype = new_target.prototype_for_new(vm, Intrinsic::FinalizationRegistryPrototype)?;
    Ok(FinalizationRegistry::new(vm, prototype, callback)?.0.into())
}

fn register(vm: &mut Vm, this: Value, args: Args) -> Completion {
    let registry = this.receiver(vm, &FINALIZATION_REGISTRY, "FinalizationRegistry.prototype.register")?;
    let target = weakly(vm, args.get(0), "FinalizationRegistry.prototype.register: invalid target: ")?;
    if target == args.get(1) {
        return Err(vm.type_error("FinalizationRegistry.prototype.register: target and holdings must not be same"));
    }
    let token = args.get(2).defined().map(|token| weakly(vm, token, INVALID_TOKEN)).transpose()?;
    FinalizationRegistry(registry).register(vm, target, args.get(1), token).map(|()| Value::UNDEFINED)
}

fn unregister(vm: &mut Vm, this: Value, args: Args) -> Completion {
    let registry = this.receiver(vm, &FINALIZATION_REGISTRY, "FinalizationRegistry.prototype.unregister")?;
    let token = weakly(vm, args.get(0), INVALID_TOKEN)?;
    FinalizationRegistry(registry).unregister(vm, token).map(Value::from)
}
