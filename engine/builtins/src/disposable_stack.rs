//! `DisposableStack` and `AsyncDisposableStack`, on the same lists of resources as `using`.

use crate::promise::promising;
use windlass_vm::jobs::{Job, Reaction};
use windlass_vm::language::disposal::{add_callback, add_resource, dispose_next, suppress_error};
use windlass_vm::{
    Args, Array, CellType, Class, Completion, Intrinsic, Member, Native, NativeFunction, Object, Promise, Result, Spec,
    Throw, Value, Vm,
};

/// Their internal slot holds the resources, or `undefined` once the stack is disposed.
static SYNC: Class = Class::new("DisposableStack", 1);
static ASYNC: Class = Class::new("AsyncDisposableStack", 1);

pub struct StackSpecs {
    pub constructor: Spec,
    pub prototype: Spec,
}

macro_rules! stack_specs {
    ($class:ident, $name:literal, $constructor:ident, $prototype:ident, $dispose:literal $symbol:literal $run:ident) => {
        StackSpecs {
            constructor: Spec::function(
                Native::class($name, 0, |vm, new_target, _| {
                    let (prototype, resources) =
                        (new_target.prototype_for_new(vm, Intrinsic::$prototype)?, Array::empty(vm));
                    Ok(Object::new(vm, &$class, Some(prototype), &[resources.into()]).into())
                }),
                &[Member::prototype(Intrinsic::$prototype)],
            ),
            prototype: Spec::object(&[
                Member::intrinsic("constructor", Intrinsic::$constructor),
                Member::method("use", 1, |vm, this, args| {
                    let resources = resources_of(vm, this, &$class, concat!($name, ".prototype.use"))?;
                    add_resource(vm, resources, args.get(0), (&$class == &ASYNC).into())
                }),
                Member::method($dispose, 0, $run),
                Member::method("adopt", 2, |vm, this, args| {
                    let resources = resources_of(vm, this, &$class, concat!($name, ".prototype.adopt"))?;
                    let captured = [args.callback(vm, 1)?.into(), args.get(0)];
                    let callback = NativeFunction::create(vm, &ADOPTED, &captured);
                    add_callback(vm, resources, callback, &$class == &ASYNC).map(|()| args.get(0))
                }),
                Member::method("defer", 1, |vm, this, args| {
                    let resources = resources_of(vm, this, &$class, concat!($name, ".prototype.defer"))?;
                    let callback = args.callback(vm, 0)?;
                    add_callback(vm, resources, callback, &$class == &ASYNC).map(|()| Value::UNDEFINED)
                }),
                Member::method("move", 0, |vm, this, _| {
                    let resources = resources_of(vm, this, &$class, concat!($name, ".prototype.move"))?;
                    Object::assume(this).set_internal(vm, 0, Value::UNDEFINED);
                    Ok(Object::builtin(vm, &$class, Intrinsic::$prototype, &[resources]).into())
                }),
                Member::getter("disposed", |vm, this, _| {
                    Ok(this
                        .receiver(vm, &$class, concat!($name, ".prototype.disposed"))?
                        .internal(0)
                        .is_undefined()
                        .into())
                }),
                Member::tag($name),
                Member::alias($symbol, $dispose),
            ]),
        }
    };
}

pub static STACK: StackSpecs =
    stack_specs!(SYNC, "DisposableStack", DisposableStack, DisposableStackPrototype, "dispose" "@@dispose" dispose);
pub static ASYNC_STACK: StackSpecs = stack_specs!(
    ASYNC, "AsyncDisposableStack", AsyncDisposableStack, AsyncDisposableStackPrototype,
    "disposeAsync" "@@asyncDispose" dispose_async
);

static ADOPTED: Native =
    Native::new("", 0, |vm, _, args| Object::assume(args.captured(0)).call(vm, Value::UNDEFINED, &[args.captured(1)]));

fn resources_of(vm: &mut Vm, this: Value, class: &'static Class, method: &str) -> Completion {
    let resources = this.receiver(vm, class, method)?.internal(0).defined();
    resources
        .ok_or_else(|| vm.reference_error(format_args!("Cannot call {method} on an already-disposed {}", class.name)))
}

/// Marks a stack as disposed, and gives its resources unless it was so already.
fn take_resources(vm: &mut Vm, this: Value, class: &'static Class, method: &str) -> Result<Option<Value>> {
    let stack = this.receiver(vm, class, method)?;
    let resources = stack.internal(0).defined();
    stack.set_internal(vm, 0, Value::UNDEFINED);
    Ok(resources)
}

/// Adds the pending exception to the error so far, which is the hole if there is none.
fn suppress(vm: &mut Vm, earlier: Value, throw: Throw) -> Completion {
    vm.catch(throw).and_then(|error| suppress_error(vm, earlier, error))
}

/// Disposes of resources until one gives something to await. The exceptions gather in `error`.
fn dispose_some(vm: &mut Vm, resources: Value, error: &mut Value) -> Result<Option<Value>> {
    loop {
        match dispose_next(vm, resources) {
            Ok(step) if step == resources => {}
            Ok(step) => return Ok(step.present()),
            Err(throw) => *error = suppress(vm, *error, throw)?,
        }
        vm.poll()?;
    }
}

fn dispose(vm: &mut Vm, this: Value, _: Args) -> Completion {
    let mut error = Value::HOLE;
    if let Some(resources) = take_resources(vm, this, &SYNC, "DisposableStack.prototype.dispose")? {
        dispose_some(vm, resources, &mut error)?;
    }
    error.present().map_or(Ok(Value::UNDEFINED), |error| Err(vm.throw(error)))
}

fn dispose_async(vm: &mut Vm, this: Value, _: Args) -> Completion {
    promising(vm, |vm, promise| {
        match take_resources(vm, this, &ASYNC, "AsyncDisposableStack.prototype.disposeAsync")? {
            Some(resources) => proceed(vm, promise, resources, Value::HOLE),
            None => promise.resolve(vm, Value::UNDEFINED),
        }
    })
}

fn proceed(vm: &mut Vm, promise: Promise, resources: Value, mut error: Value) -> Result<()> {
    fn awaited(vm: &mut Vm, job: &Job) -> Result<()> {
        let [promise, resources, earlier] = job.data;
        let error = job.outcome.map_or_else(|error| suppress_error(vm, earlier, error), |_| Ok(earlier))?;
        proceed(vm, Promise::assume(promise), resources, error)
    }
    while let Some(value) = dispose_some(vm, resources, &mut error)? {
        match vm.await_with(value, Reaction::new(awaited, [promise.into(), resources, error])) {
            Ok(()) => return Ok(()),
            Err(throw) => error = suppress(vm, error, throw)?,
        }
    }
    promise.settle(vm, error.present().map_or(Ok(Value::UNDEFINED), Err))
}
