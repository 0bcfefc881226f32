//! Promises. Resolving functions and capability records are made only where a script could get hold of them.
//!
//! A pending promise keeps its reactions where its value will be, as a list that starts with the newest. A coroutine
//! that is the first to wait stands for its own reaction, so that such an `await` allocates nothing.

pub mod async_generator;
pub mod awaiting;
mod capability;
mod rejections;

pub use capability::Capability;

use crate::cell::{Kind, cell_type};
use crate::coroutine::Coroutine;
use crate::intrinsics::CommonShape;
use crate::jobs::{Job, Outcome, ReactFn, Reaction};
use crate::{CellType, Class, Completion, Intrinsic, Object, Protector, Result, Slots, Value, Vm, key};

pub static PROMISE: Class = Class::new("Promise", 2);

cell_type! {
    /// Its kind does not tell it from other objects: use [`Promise::of`], not `cast`.
    Promise: kind => kind == Kind::Object
}

bitflags::bitflags! {
    #[derive(Clone, Copy, PartialEq)]
    struct Flags: u8 {
        const FULFILLED = 1;
        const REJECTED = 2;
        const HANDLED = 4;
    }
}

impl Promise {
    /// The flags of a promise that is made with its value.
    pub const FULFILLED: u8 = Flags::FULFILLED.bits();
    const FLAGS: usize = Object::FIRST_INTERNAL;
    /// The value, the reason or the reactions.
    const CONTENT: usize = Object::FIRST_INTERNAL + 1;

    #[inline]
    pub fn new(vm: &mut Vm) -> Promise {
        Promise::with(vm, Flags::empty(), Value::UNDEFINED)
    }

    #[inline]
    fn with(vm: &mut Vm, flags: Flags, content: Value) -> Promise {
        let shape = vm.common_shape(CommonShape::Promise);
        let cell = vm.alloc(Kind::Object, shape.id(), Promise::CONTENT + 1);
        cell.init(Object::STORAGE, Object::empty_storage());
        cell.init(Promise::FLAGS, flags.bits());
        cell.init(Promise::CONTENT, content);
        Promise(cell)
    }

    /// Makes the promise for `new`.
    pub fn for_new(vm: &mut Vm, new_target: Object) -> Result<Promise> {
        if vm.is_intrinsic(new_target, Intrinsic::Promise) {
            return Ok(Promise::new(vm));
        }
        let prototype = new_target.prototype_for_new(vm, Intrinsic::PromisePrototype)?;
        Ok(Promise(Object::new(vm, &PROMISE, Some(prototype), &[Flags::empty().bits().into()]).0))
    }

    /// Makes a promise and resolves it.
    #[inline]
    pub fn resolved(vm: &mut Vm, value: Value) -> Result<Promise> {
        if !value.is_object() {
            return Ok(Promise::with(vm, Flags::FULFILLED, value));
        }
        let promise = Promise::new(vm);
        promise.resolve(vm, value).map(|()| promise)
    }

    /// `PromiseResolve(%Promise%, value)`
    #[inline]
    pub fn coerce(vm: &mut Vm, value: Value) -> Result<Promise> {
        if let Some(promise) = Promise::untouched(vm, value) {
            return Ok(promise);
        } else if let Some(promise) = Promise::of(vm, value) {
            let constructor = promise.object().get(vm, key!("constructor"))?;
            if vm.is_intrinsic(constructor, Intrinsic::Promise) {
                return Ok(promise);
            }
        }
        Promise::resolved(vm, value)
    }

    /// `IsPromise`
    #[inline]
    pub fn of(vm: &Vm, value: Value) -> Option<Promise> {
        value.as_instance(vm, &PROMISE).map(|object| Promise(object.0))
    }

    /// The promise, if its `then`, its constructor and that one's species are known to be the standard ones.
    #[inline]
    pub fn untouched(vm: &Vm, value: Value) -> Option<Promise> {
        let object = value.as_object()?;
        (vm.has_common_shape(object, CommonShape::Promise) && vm.is_intact(Protector::PROMISE))
            .then_some(Promise(object.0))
    }

    #[inline]
    pub fn object(self) -> Object {
        Object(self.0)
    }

    #[inline]
    fn flags(self) -> Flags {
        Flags::from_bits_retain(self.0.bits(Promise::FLAGS) as u8)
    }

    #[inline]
    fn add_flags(self, flags: Flags) {
        self.0.set_bits(Promise::FLAGS, self.0.bits(Promise::FLAGS) | u64::from(flags.bits()));
    }

    /// `None` while it is pending.
    #[inline]
    pub fn outcome(self) -> Option<Outcome> {
        match (self.flags(), self.0.get(Promise::CONTENT)) {
            (flags, value) if flags.contains(Flags::FULFILLED) => Some(Ok(value)),
            (flags, reason) => flags.contains(Flags::REJECTED).then_some(Err(reason)),
        }
    }

    pub fn is_handled(self) -> bool {
        self.flags().contains(Flags::HANDLED)
    }

    /// Keeps a rejection from being reported.
    #[inline]
    pub fn mark_handled(self) {
        self.add_flags(Flags::HANDLED);
    }

    /// What a resolve function does. Like `reject`, it is for whoever alone may settle the promise, and does nothing
    /// to one that is settled. Both fail only if the script is being ended.
    #[inline]
    pub fn resolve(self, vm: &mut Vm, value: Value) -> Result<()> {
        match value.as_object() {
            Some(object) => self.resolve_with_object(vm, object),
            None => self.finish(vm, Ok(value)),
        }
    }

    pub fn reject(self, vm: &mut Vm, reason: Value) -> Result<()> {
        if !self.flags().intersects(Flags::all()) && vm.hooks.track_rejections {
            vm.note_rejection(self)?;
        }
        self.finish(vm, Err(reason))
    }

    /// Resolves or rejects.
    #[inline]
    pub fn settle(self, vm: &mut Vm, outcome: Outcome) -> Result<()> {
        match outcome {
            Ok(value) => self.resolve(vm, value),
            Err(reason) => self.reject(vm, reason),
        }
    }

    fn resolve_with_object(self, vm: &mut Vm, object: Object) -> Result<()> {
        let then = match Promise::untouched(vm, object.into()) {
            _ if object == self.object() => Err(vm.type_error("Chaining cycle detected for promise #<Promise>")),
            Some(_) => Ok(Value::HOLE),
            None => object.get(vm, key!("then")),
        };
        match vm.outcome_of(then)? {
            Ok(then) if then.is_hole() || then.is_callable() => {
                vm.enqueue(Reaction::new(follow_thenable, [self.into(), then]), Ok(object.into()));
                Ok(())
            }
            Ok(_) => self.finish(vm, Ok(object.into())),
            Err(error) => self.reject(vm, error),
        }
    }

    /// Stores the outcome and queues the reactions.
    #[inline]
    fn finish(self, vm: &mut Vm, outcome: Outcome) -> Result<()> {
        if self.outcome().is_some() {
            return Ok(());
        }
        let (Ok(content) | Err(content), reactions) = (outcome, self.0.get(Promise::CONTENT));
        self.add_flags(if outcome.is_ok() { Flags::FULFILLED } else { Flags::REJECTED });
        self.0.set(vm, Promise::CONTENT, content);
        if reactions.is_undefined() { Ok(()) } else { trigger(vm, reactions, outcome) }
    }

    /// Has a job queued when the promise is settled.
    #[inline]
    pub fn react(self, vm: &mut Vm, reaction: Reaction) {
        self.mark_handled();
        match self.outcome() {
            Some(outcome) => vm.enqueue(reaction, outcome),
            None => {
                let ([a, b, c], run) = (reaction.data, Value::raw(reaction.run as usize as u64));
                let link = Slots::of(vm, &[self.0.get(Promise::CONTENT), run, a, b, c]);
                self.0.set(vm, Promise::CONTENT, link);
            }
        }
    }

    /// Has a coroutine resumed when the promise is settled.
    #[inline]
    fn resume(self, vm: &mut Vm, coroutine: Coroutine) {
        if self.outcome().is_none() && self.0.get(Promise::CONTENT).is_undefined() {
            self.mark_handled();
            self.0.set(vm, Promise::CONTENT, coroutine.0);
        } else {
            self.react(vm, awaiting::resumption(coroutine));
        }
    }

    /// The coroutine or the promise that waits for this one, if nothing else does.
    fn only_dependent(self, vm: &Vm) -> Option<Value> {
        let reactions = Some(self.0.get(Promise::CONTENT)).filter(|_| self.outcome().is_none())?;
        let Some(link) = reactions.cast::<Slots>() else { return reactions.defined() };
        let &[older, _, first, _, last] = link.values() else { unreachable!("`react` made the link") };
        [first, last].into_iter().find(|&value| older.is_undefined() && Promise::of(vm, value).is_some())
    }

    /// `Promise.prototype.then`
    #[inline]
    pub fn then_by_species(self, vm: &mut Vm, on_fulfilled: Value, on_rejected: Value) -> Completion {
        let result = match Promise::untouched(vm, self.into()) {
            Some(_) => Capability::Direct(Promise::new(vm)),
            None => self
                .object()
                .species_constructor(vm, Intrinsic::Promise)
                .and_then(|it| Capability::new(vm, it.into()))?,
        };
        self.react(vm, handlers(on_fulfilled, on_rejected, result));
        Ok(result.promise())
    }
}

fn trigger(vm: &mut Vm, mut reactions: Value, outcome: Outcome) -> Result<()> {
    let start = vm.jobs.len();
    while let Some(link) = reactions.cast::<Slots>() {
        let &[older, run, a, b, c] = link.values() else { unreachable!("`react` made the link") };
        // SAFETY: `react` stored the address of such a function.
        let run = unsafe { std::mem::transmute::<usize, ReactFn>(run.as_raw() as usize) };
        vm.enqueue(Reaction { run, data: [a, b, c] }, outcome);
        vm.check_termination()?;
        reactions = older;
    }
    if let Some(coroutine) = reactions.as_object() {
        vm.enqueue(awaiting::resumption(Coroutine(coroutine)), outcome);
    }
    if vm.jobs.len() > start + 1 {
        vm.jobs.reverse_from(start);
    }
    Ok(())
}

/// The reaction of `then`.
#[inline]
fn handlers(on_fulfilled: Value, on_rejected: Value, result: Capability) -> Reaction {
    fn run(vm: &mut Vm, job: &Job) -> Result<()> {
        let [on_fulfilled, on_rejected, result] = job.data;
        let (handler, argument) =
            job.outcome.map_or_else(|reason| (on_rejected, reason), |value| (on_fulfilled, value));
        let outcome = match handler.as_callable() {
            Some(handler) => {
                let completion = handler.call(vm, Value::UNDEFINED, &[argument]);
                vm.outcome_of(completion)?
            }
            None => job.outcome,
        };
        Capability::from_value(result).settle(vm, outcome)
    }
    Reaction::new(run, [on_fulfilled, on_rejected, result.into()])
}

/// `NewPromiseResolveThenableJob`. The hole stands for the standard `then`.
fn follow_thenable(vm: &mut Vm, job: &Job) -> Result<()> {
    let (promise, then, Ok(thenable) | Err(thenable)) = (Promise::assume(job.data[0]), job.data[1], job.outcome);
    if let Some(leader) = Promise::untouched(vm, thenable).filter(|_| then.is_hole()) {
        leader
            .react(vm, Reaction::new(|vm, job| Promise::assume(job.data[0]).settle(vm, job.outcome), [promise.into()]));
        return Ok(());
    }
    promise.execute(vm, |vm, [resolve, reject]| match then.as_object() {
        Some(then) => then.call(vm, thenable, &[resolve, reject]),
        None => Promise::assume(thenable).then_by_species(vm, resolve, reject),
    })
}
