//! `%AsyncIteratorPrototype%`, and the wrapper that makes an iterator asynchronous.

use crate::promise::promising;
use windlass_vm::jobs::{Job, Reaction};
use windlass_vm::promise::awaiting::ASYNC_FROM_SYNC_ITERATOR;
use windlass_vm::{
    Args, CellType, Completion, Intrinsic, IteratorRecord, Member, Object, Promise, Result, Spec, Value, Vm, key,
};

pub static PROTOTYPE: Spec = Spec::object(&[
    Member::method("@@asyncIterator", 0, |_, this, _| Ok(this)),
    Member::method("@@asyncDispose", 0, dispose),
]);

pub static FROM_SYNC_PROTOTYPE: Spec = Spec::object(&[
    Member::method("next", 1, |vm, this, args| wrapped(vm, this, args, next)),
    Member::method("return", 1, |vm, this, args| wrapped(vm, this, args, finish)),
    Member::method("throw", 1, |vm, this, args| wrapped(vm, this, args, throw)),
])
.inheriting(Intrinsic::AsyncIteratorPrototype);

fn dispose(vm: &mut Vm, this: Value, _: Args) -> Completion {
    fn closed(vm: &mut Vm, job: &Job) -> Result<()> {
        Promise::assume(job.data[0]).settle(vm, job.outcome.map(|_| Value::UNDEFINED))
    }
    promising(vm, |vm, promise| match this.get_method(vm, key!("return"))? {
        Some(method) => {
            method.call(vm, this, &[]).and_then(|it| vm.await_with(it, Reaction::new(closed, [promise.into()])))
        }
        None => promise.resolve(vm, Value::UNDEFINED),
    })
}

/// A call of one of the wrapper's methods.
#[derive(Clone, Copy)]
struct Request<'a> {
    wrapper: Object,
    promise: Promise,
    /// The value, if one was passed.
    argument: &'a [Value],
}

fn wrapped(vm: &mut Vm, this: Value, args: Args, serve: fn(&mut Vm, Request) -> Result<()>) -> Completion {
    let wrapper = this.receiver(vm, &ASYNC_FROM_SYNC_ITERATOR, "of an Async-from-Sync Iterator")?;
    promising(vm, |vm, promise| serve(vm, Request { wrapper, promise, argument: &args.values[..args.len().min(1)] }))
}

fn next(vm: &mut Vm, request: Request) -> Result<()> {
    let mut record = IteratorRecord::load(request.wrapper, 0);
    if !record.next.is_int32() {
        let result = record.call_next(vm, request.argument)?;
        return request.pass_on(vm, result, true);
    }
    let value = record.step(vm)?;
    record.store(vm, request.wrapper, 0);
    request.answer(vm, value.unwrap_or(Value::UNDEFINED), value.is_none(), true)
}

fn finish(vm: &mut Vm, request: Request) -> Result<()> {
    if let Some(result) = request.forward(vm, key!("return"))? {
        return request.pass_on(vm, result, false);
    }
    let result = vm.iterator_result(request.argument.first().copied().unwrap_or(Value::UNDEFINED), true);
    request.promise.resolve(vm, result)
}

fn throw(vm: &mut Vm, request: Request) -> Result<()> {
    if let Some(result) = request.forward(vm, key!("throw"))? {
        return request.pass_on(vm, result, true);
    }
    IteratorRecord::load(request.wrapper, 0).close(vm)?;
    Err(vm.type_error("The iterator does not provide a 'throw' method"))
}

impl Request<'_> {
    /// Calls a method of the wrapped iterator, if it has it.
    fn forward(self, vm: &mut Vm, method: windlass_vm::Key) -> Result<Option<Value>> {
        let iterator = IteratorRecord::load(self.wrapper, 0).iterator_object(vm)?;
        iterator.get_method(vm, method)?.map(|method| method.call(vm, iterator, self.argument)).transpose()
    }

    /// `AsyncFromSyncIteratorContinuation`
    fn pass_on(self, vm: &mut Vm, result: Value, close_on_rejection: bool) -> Result<()> {
        let result = vm.check_iterator_result(result)?;
        let (done, value) = (result.get(vm, key!("done"))?.is_truthy(), result.get(vm, key!("value"))?);
        self.answer(vm, value, done, close_on_rejection)
    }

    fn answer(self, vm: &mut Vm, value: Value, done: bool, close_on_rejection: bool) -> Result<()> {
        let closes = close_on_rejection && !done;
        let data = [self.promise.into(), done.into(), if closes { self.wrapper.into() } else { Value::UNDEFINED }];
        vm.await_with(value, Reaction::new(settled, data))
            .map_err(|throw| if closes { IteratorRecord::load(self.wrapper, 0).abort(vm, throw) } else { throw })
    }
}

fn settled(vm: &mut Vm, job: &Job) -> Result<()> {
    let [promise, done, to_close] = job.data;
    if let (Err(_), Some(wrapper)) = (job.outcome, to_close.as_object()) {
        IteratorRecord::load(wrapper, 0).close_quietly(vm)?;
    }
    let outcome = job.outcome.map(|value| vm.iterator_result(value, done == Value::TRUE));
    Promise::assume(promise).settle(vm, outcome)
}
