//! `Array.fromAsync`, as a chain of reactions: each function below runs from one `await` to the next.

use super::Output;
use crate::promise::{promising, rejecting};
use windlass_vm::jobs::{Job, ReactFn, Reaction};
use windlass_vm::promise::awaiting::AsyncIterable;
use windlass_vm::{Args, CellType, Completion, IteratorRecord, Object, Promise, Result, Slots, Value, Vm, key};

pub(super) fn from_async(vm: &mut Vm, this: Value, args: Args) -> Completion {
    promising(vm, |vm, promise| {
        let (items, mapper) = (args.get(0), args.get(1));
        mapper.defined().map(|mapper| mapper.to_callable(vm)).transpose()?;
        let (output, source, next, length) = if let Some(iterable) = AsyncIterable::of(vm, items)? {
            let output = Output::from_constructor(vm, this, None)?;
            let record = iterable.open(vm).and_then(|iterator| IteratorRecord::direct(vm, iterator))?;
            (output, record.iterator, record.next, Value::UNDEFINED)
        } else {
            let source = items.to_object(vm)?;
            let length = source.length_of_array_like(vm)?;
            (Output::from_constructor(vm, this, Some(length))?, source, Value::UNDEFINED, length.into())
        };
        let slots = [promise.into(), output.object.into(), mapper, args.get(2), source.into(), next, length, 0.into()];
        Transfer(Slots::of(vm, &slots)).fetch(vm)
    })
}

/// The state of one call.
#[derive(Clone, Copy)]
struct Transfer(Slots);

/// The reaction that goes on with a method of [`Transfer`]. A failure of the first kind closes the iterator.
macro_rules! then {
    (closing, $step:expr) => {
        |vm, job| Transfer::resume(vm, job, true, $step)
    };
    ($step:expr) => {
        |vm, job| Transfer::resume(vm, job, false, $step)
    };
}

impl Transfer {
    const PROMISE: usize = 0;
    const OUTPUT: usize = 1;
    const MAPPER: usize = 2;
    const MAPPER_THIS: usize = 3;
    /// An iterator or an array-like object.
    const SOURCE: usize = 4;
    const NEXT: usize = 5;
    /// `undefined` for an iterator.
    const LENGTH: usize = 6;
    const INDEX: usize = 7;

    fn object(self, slot: usize) -> Object {
        Object::assume(self.0.get(slot))
    }

    fn count(self, slot: usize) -> Option<u64> {
        self.0.get(slot).as_number().map(|count| count as u64)
    }

    fn index(self) -> u64 {
        self.count(Transfer::INDEX).expect("it is a number")
    }

    fn promise(self) -> Promise {
        Promise::assume(self.0.get(Transfer::PROMISE))
    }

    fn wait(self, vm: &mut Vm, value: Value, run: ReactFn) -> Result<()> {
        vm.await_with(value, Reaction::new(run, [self.0.into()]))
    }

    fn resume(vm: &mut Vm, job: &Job, closes: bool, step: fn(Transfer, &mut Vm, Value) -> Result<()>) -> Result<()> {
        let transfer = Transfer(Slots::assume(job.data[0]));
        let result = match job.outcome {
            Ok(value) => step(transfer, vm, value),
            Err(error) if closes => transfer.abort(vm, error),
            Err(error) => Err(vm.throw(error)),
        };
        rejecting(vm, transfer.promise(), result).map(drop)
    }

    fn fetch(self, vm: &mut Vm) -> Result<()> {
        let source = self.object(Transfer::SOURCE);
        match self.count(Transfer::LENGTH) {
            Some(length) if self.index() == length => self.finish(vm),
            Some(_) => source.get(vm, self.index()).and_then(|item| self.wait(vm, item, then!(Transfer::map))),
            None => {
                let result =
                    IteratorRecord { iterator: source, next: self.0.get(Transfer::NEXT) }.call_next(vm, &[])?;
                self.wait(vm, result, then!(Transfer::unpack))
            }
        }
    }

    fn unpack(self, vm: &mut Vm, result: Value) -> Result<()> {
        match vm.read_iterator_result(result)? {
            Some(item) => self.map(vm, item),
            None => self.finish(vm),
        }
    }

    fn map(self, vm: &mut Vm, item: Value) -> Result<()> {
        let Some(mapper) = self.0.get(Transfer::MAPPER).as_object() else { return self.add(vm, item) };
        let mapped = mapper.call(vm, self.0.get(Transfer::MAPPER_THIS), &[item, self.index().into()]);
        let waiting = mapped.and_then(|mapped| self.wait(vm, mapped, then!(closing, Transfer::add)));
        waiting.or_else(|throw| vm.catch(throw).and_then(|error| self.abort(vm, error)))
    }

    fn add(self, vm: &mut Vm, item: Value) -> Result<()> {
        if let Err(throw) = self.object(Transfer::OUTPUT).create(vm, self.index(), item) {
            return vm.catch(throw).and_then(|error| self.abort(vm, error));
        }
        self.0.set(vm, Transfer::INDEX, self.index() + 1);
        self.fetch(vm)
    }

    fn finish(self, vm: &mut Vm) -> Result<()> {
        self.object(Transfer::OUTPUT).set(vm, key!("length"), self.index())?;
        self.promise().resolve(vm, self.0.get(Transfer::OUTPUT))
    }

    /// Rejects the promise, after `AsyncIteratorClose` if there is an iterator.
    fn abort(self, vm: &mut Vm, error: Value) -> Result<()> {
        let close = |vm: &mut Vm| {
            let iterator = self.0.get(Transfer::SOURCE);
            let Some(method) = iterator.get_method(vm, key!("return"))? else { return Ok(Value::FALSE) };
            let closed: ReactFn = |vm, job| Promise::assume(job.data[0]).reject(vm, job.data[1]);
            let result = method.call(vm, iterator, &[])?;
            vm.await_with(result, Reaction::new(closed, [self.promise().into(), error])).map(|()| Value::TRUE)
        };
        let is_waiting = if self.count(Transfer::LENGTH).is_none() { close(vm) } else { Ok(Value::FALSE) };
        if vm.outcome_of(is_waiting)? == Ok(Value::TRUE) { Ok(()) } else { self.promise().reject(vm, error) }
    }
}
