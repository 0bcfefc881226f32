//! `Promise`.

mod combinators;

use combinators::Combinator;
use windlass_vm::promise::{Capability, PROMISE};
use windlass_vm::{
    Args, CellType, Completion, Intrinsic, Member, Native, NativeFunction, Object, Promise, Result, Spec, Value, Vm,
    key,
};

pub static CONSTRUCTOR: Spec = Spec::function(
    Native::class("Promise", 1, construct),
    &[
        Member::prototype(Intrinsic::PromisePrototype),
        Member::method("all", 1, |vm, this, args| Combinator::All.run(vm, this, args.get(0))),
        Member::method("allSettled", 1, |vm, this, args| Combinator::AllSettled.run(vm, this, args.get(0))),
        Member::method("any", 1, |vm, this, args| Combinator::Any.run(vm, this, args.get(0))),
        Member::method("resolve", 1, |vm, this, args| promise_resolve(vm, this, args.get(0))),
        Member::method("withResolvers", 0, with_resolvers),
        Member::method("race", 1, |vm, this, args| Combinator::Race.run(vm, this, args.get(0))),
        Member::method("reject", 1, reject),
        Member::method("try", 1, attempt),
        Member::species(),
    ],
);

pub static PROTOTYPE: Spec = Spec::object(&[
    Member::intrinsic("constructor", Intrinsic::Promise),
    Member::method("then", 2, then),
    Member::method("catch", 1, |vm, this, args| invoke_then(vm, this, &[Value::UNDEFINED, args.get(0)])),
    Member::method("finally", 1, finally),
    Member::tag("Promise"),
]);

/// Rejects a promise if a step on its behalf has failed, and gives the promise.
pub(crate) fn rejecting(vm: &mut Vm, promise: Promise, step: Result<()>) -> Completion {
    step.or_else(|throw| vm.catch(throw).and_then(|error| promise.reject(vm, error)))?;
    Ok(promise.into())
}

/// The body of a built-in that gives a promise and never throws.
pub(crate) fn promising(vm: &mut Vm, start: impl FnOnce(&mut Vm, Promise) -> Result<()>) -> Completion {
    let promise = Promise::new(vm);
    let step = start(vm, promise);
    rejecting(vm, promise, step)
}

fn construct(vm: &mut Vm, new_target: Object, args: Args) -> Completion {
    let Some(executor) = args.get(0).as_callable() else {
        return Err(vm.type_error_about("Promise resolver ", args.get(0), " is not a function"));
    };
    let promise = Promise::for_new(vm, new_target)?;
    promise.execute(vm, |vm, functions| executor.call(vm, Value::UNDEFINED, &functions))?;
    Ok(promise.into())
}

/// `PromiseResolve`
fn promise_resolve(vm: &mut Vm, constructor: Value, value: Value) -> Completion {
    if vm.is_intrinsic(constructor, Intrinsic::Promise) {
        return Promise::coerce(vm, value).map(Value::from);
    } else if !constructor.is_object() {
        return Err(vm.type_error("PromiseResolve called on non-object"));
    } else if Promise::of(vm, value).is_some() && value.get(vm, key!("constructor"))? == constructor {
        return Ok(value);
    }
    let capability = Capability::new(vm, constructor)?;
    capability.settle(vm, Ok(value)).map(|()| capability.promise())
}

fn reject(vm: &mut Vm, this: Value, args: Args) -> Completion {
    let capability = Capability::new(vm, this)?;
    capability.settle(vm, Err(args.get(0))).map(|()| capability.promise())
}

/// `Promise.try`
fn attempt(vm: &mut Vm, this: Value, args: Args) -> Completion {
    let capability = Capability::new(vm, this)?;
    let completion = args.callback(vm, 0).and_then(|callback| callback.call(vm, Value::UNDEFINED, args.rest(1)));
    let outcome = vm.outcome_of(completion)?;
    capability.settle(vm, outcome).map(|()| capability.promise())
}

fn with_resolvers(vm: &mut Vm, this: Value, _: Args) -> Completion {
    let (parts, result) = (Capability::new(vm, this)?.expose(vm), Object::plain(vm));
    for (index, key) in [key!("promise"), key!("resolve"), key!("reject")].into_iter().enumerate() {
        result.create(vm, key, parts.get(index))?;
    }
    Ok(result.into())
}

fn then(vm: &mut Vm, this: Value, args: Args) -> Completion {
    Promise::assume(this.receiver(vm, &PROMISE, "Promise.prototype.then")?.into()).then_by_species(
        vm,
        args.get(0),
        args.get(1),
    )
}

/// `Invoke(promise, "then", handlers)`, with one or two handlers.
#[inline]
fn invoke_then(vm: &mut Vm, promise: Value, handlers: &[Value]) -> Completion {
    match Promise::untouched(vm, promise) {
        Some(promise) => promise.then_by_species(vm, handlers[0], handlers.get(1).copied().unwrap_or(Value::UNDEFINED)),
        None => promise.invoke(vm, key!("then"), handlers),
    }
}

fn finally(vm: &mut Vm, this: Value, args: Args) -> Completion {
    static RETURN: Native = Native::new("", 0, |_, _, args| Ok(args.captured(0)));
    static THROW: Native = Native::new("", 0, |vm, _, args| Err(vm.throw(args.captured(0))));
    static THEN_FINALLY: Native = Native::new("", 1, |vm, _, args| run_finally(vm, args, &RETURN));
    static CATCH_FINALLY: Native = Native::new("", 1, |vm, _, args| run_finally(vm, args, &THROW));

    let promise = this.as_object().ok_or_else(|| vm.type_error("Promise.prototype.finally called on a non-object"))?;
    let constructor = match Promise::untouched(vm, this) {
        Some(_) => vm.intrinsic(Intrinsic::Promise),
        None => promise.species_constructor(vm, Intrinsic::Promise)?,
    };
    let (mut handlers, captured) = ([args.get(0); 2], [args.get(0), constructor.into()]);
    if args.get(0).is_callable() {
        handlers = [&THEN_FINALLY, &CATCH_FINALLY].map(|native| NativeFunction::create(vm, native, &captured).into());
    }
    invoke_then(vm, this, &handlers)
}

/// Calls the callback of `finally`, and has `restore` repeat the original outcome when its result is fulfilled.
fn run_finally(vm: &mut Vm, args: Args, restore: &'static Native) -> Completion {
    let result = Object::assume(args.captured(0)).call(vm, Value::UNDEFINED, &[])?;
    let promise = promise_resolve(vm, args.captured(1), result)?;
    let restore = NativeFunction::create(vm, restore, &[args.get(0)]);
    invoke_then(vm, promise, &[restore.into()])
}
