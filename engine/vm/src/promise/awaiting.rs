//! `await`, async functions, and the opening of async iterators.
//!
//! The bytecode of an async function settles its own promise, which is made when it is first needed.

use super::{Promise, async_generator};
use crate::coroutine::{ASYNC_FUNCTION, Coroutine, Resumption, Status};
use crate::jobs::{Job, Outcome, Reaction};
use crate::{CellType, Class, Completion, FunctionInfo, Intrinsic, IteratorRecord, Object, Result, Value, Vm, key};

/// Its internal slots are the two halves of an [`IteratorRecord`].
pub static ASYNC_FROM_SYNC_ITERATOR: Class = Class::new("Async-from-Sync Iterator", 2);

/// The internal slot of an async function's coroutine with its promise, or `undefined` until that is needed.
pub const PROMISE: usize = Coroutine::DRIVER;

impl Vm {
    /// `Await`, for a built-in. Fails, with nothing queued, if reading a promise's `constructor` does.
    #[inline]
    pub fn await_with(&mut self, value: Value, reaction: Reaction) -> Result<()> {
        if value.is_object() {
            Promise::coerce(self, value)?.react(self, reaction);
        } else {
            self.enqueue(reaction, Ok(value));
        }
        Ok(())
    }

    /// The async functions that wait for the one that the running job has resumed, nearest first, each with the offset
    /// of its `await`.
    pub(crate) fn awaiting_functions(&self) -> impl Iterator<Item = (FunctionInfo, u32)> {
        /// How many `then`s may stand between two functions.
        const MAX_LINKS: usize = 16;
        let waiter = |awaited: &Coroutine| {
            let own = Some(awaited.0).filter(|object| object.is(self, &ASYNC_FUNCTION))?.internal(PROMISE);
            let chain = std::iter::successors(Some(own), |&link| Promise::of(self, link)?.only_dependent(self));
            chain.take(MAX_LINKS).find_map(|link| link.as_instance(self, &ASYNC_FUNCTION)).map(Coroutine)
        };
        let resumed = self.roots.resumed.map(|resumed| Coroutine(Object::assume(resumed)));
        std::iter::successors(resumed, waiter).skip(1).map(|waiter| (waiter.closure().info(), waiter.offset()))
    }
}

/// The reaction that goes on with a coroutine after an `await`.
#[inline]
pub(super) fn resumption(coroutine: Coroutine) -> Reaction {
    Reaction::new(resume, [coroutine.0.into()])
}

/// Has one address, by which its jobs are recognized.
#[inline(never)]
pub(super) fn resume(vm: &mut Vm, job: &Job) -> Result<()> {
    let coroutine = Coroutine(Object::assume(job.data[0]));
    let (value, mode) = job.outcome.map_or_else(|it| (it, Resumption::Throw), |it| (it, Resumption::Next));
    if coroutine.status() != Status::Suspended(windlass_bytecode::Suspension::Await) {
        // Suspending failed, for lack of memory.
        return Ok(());
    } else if !coroutine.0.is(vm, &ASYNC_FUNCTION) {
        return async_generator::proceed(vm, coroutine, value, mode);
    }
    vm.roots.resumed = Some(coroutine.0.into());
    let completion = coroutine.resume(vm, value, mode);
    vm.roots.resumed = None;
    // The function catches its own exceptions, unless there was no stack to resume it on.
    completion.map(drop).or_else(|throw| {
        let error = vm.catch(throw)?;
        settle_async(vm, coroutine, Err(error)).map(drop)
    })
}

/// Has a coroutine resumed when a value settles. Gives the promise of an async function.
#[inline]
pub fn await_value(vm: &mut Vm, coroutine: Coroutine, value: Value) -> Completion {
    if value.is_object() {
        Promise::coerce(vm, value)?.resume(vm, coroutine);
    } else {
        vm.enqueue(resumption(coroutine), Ok(value));
    }
    // An async generator has the request that it is serving in this slot.
    Ok(promise_of(vm, coroutine))
}

#[inline]
fn promise_of(vm: &mut Vm, coroutine: Coroutine) -> Value {
    coroutine.0.internal(PROMISE).defined().unwrap_or_else(|| {
        let promise = Promise::new(vm);
        coroutine.0.set_internal(vm, PROMISE, promise);
        promise.into()
    })
}

/// Settles the promise of an async function, and gives it.
#[inline]
pub fn settle_async(vm: &mut Vm, coroutine: Coroutine, outcome: Outcome) -> Completion {
    let promise = promise_of(vm, coroutine);
    Promise::assume(promise).settle(vm, outcome).map(|()| promise)
}

/// A value, and the method that gives its iterator.
pub struct AsyncIterable {
    value: Value,
    method: Object,
    is_async: bool,
}

impl AsyncIterable {
    /// `None` if the value has neither method.
    pub fn of(vm: &mut Vm, value: Value) -> Result<Option<AsyncIterable>> {
        if let Some(method) = value.get_method(vm, key!("@@asyncIterator"))? {
            return Ok(Some(AsyncIterable { value, method, is_async: true }));
        }
        Ok(value.get_method(vm, key!("@@iterator"))?.map(|method| AsyncIterable { value, method, is_async: false }))
    }

    /// Gives the async iterator, which wraps a synchronous one.
    pub fn open(self, vm: &mut Vm) -> Result<Object> {
        if self.is_async {
            let iterator = self.method.call(vm, self.value, &[])?.as_object();
            return iterator.ok_or_else(|| vm.type_error("Result of the Symbol.asyncIterator method is not an object"));
        }
        let IteratorRecord { iterator, next } = IteratorRecord::from_method(vm, self.value, self.method)?;
        let prototype = Intrinsic::AsyncFromSyncIteratorPrototype;
        Ok(Object::builtin(vm, &ASYNC_FROM_SYNC_ITERATOR, prototype, &[iterator.into(), next]))
    }
}
