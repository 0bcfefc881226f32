//! The queue of an async generator. The request that is being served stays at its head until its promise is settled,
//! so the generator is busy exactly when the queue is not empty. The bytecode does all the awaiting of a live body.

use super::Promise;
use crate::coroutine::{ASYNC_GENERATOR, Coroutine, Resumption, Status};
use crate::jobs::{Job, Outcome, ReactFn, Reaction};
use crate::{CellType, Intrinsic, Object, Result, Slots, Value, Vm};
use windlass_bytecode::Suspension;

/// The generator's internal slots.
const HEAD: usize = Coroutine::DRIVER;
const TAIL: usize = Coroutine::DRIVER + 1;

/// A request's slots.
const NEXT: usize = 0;
const MODE: usize = 1;
const VALUE: usize = 2;
const PROMISE: usize = 3;

/// Does what `next`, `throw` and `return` do.
pub fn request(vm: &mut Vm, generator: Coroutine, value: Value, mode: Resumption) -> Result<Promise> {
    let promise = Promise::new(vm);
    let request = Slots::of(vm, &[Value::UNDEFINED, (mode as u8).into(), value, promise.into()]);
    let tail = generator.0.internal(TAIL).cast::<Slots>();
    generator.0.set_internal(vm, TAIL, request);
    if let Some(tail) = tail {
        tail.set(vm, NEXT, request);
    } else {
        generator.0.set_internal(vm, HEAD, request);
        serving(vm, generator, |_| Ok(true))?;
    }
    Ok(promise)
}

/// Goes on after an `await` in the body.
pub(super) fn proceed(vm: &mut Vm, generator: Coroutine, value: Value, mode: Resumption) -> Result<()> {
    serving(vm, generator, |vm| run(vm, generator, value, mode))
}

/// Takes a first step, then serves requests until one has to wait. Each step says whether its request was answered.
#[inline]
fn serving(vm: &mut Vm, generator: Coroutine, first: impl FnOnce(&mut Vm) -> Result<bool>) -> Result<()> {
    let mut answered = first(vm);
    while answered == Ok(true)
        && let Some(request) = generator.0.internal(HEAD).cast::<Slots>()
    {
        answered = vm.poll().and_then(|()| serve(vm, generator, request));
    }
    if answered.is_err() {
        // The script is being ended.
        abandon(vm, generator);
    }
    answered.map(drop)
}

fn abandon(vm: &mut Vm, generator: Coroutine) {
    generator.finish(vm);
    [HEAD, TAIL].into_iter().for_each(|slot| generator.0.set_internal(vm, slot, Value::UNDEFINED));
}

/// Closes the generators that dropped jobs would have gone on with, which would otherwise be busy for good. Each job
/// comes as its function and its first value.
pub(crate) fn abandon_resumed(vm: &mut Vm, jobs: impl Iterator<Item = (ReactFn, Value)>) {
    if vm.roots.intrinsics[Intrinsic::AsyncGeneratorPrototype as usize].is_none() {
        return;
    }
    for (job, subject) in jobs {
        if [super::awaiting::resume, returned].into_iter().any(|known: ReactFn| std::ptr::fn_addr_eq(job, known))
            && let Some(generator) = subject.as_instance(vm, &ASYNC_GENERATOR)
        {
            abandon(vm, Coroutine(generator));
        }
    }
}

fn serve(vm: &mut Vm, generator: Coroutine, request: Slots) -> Result<bool> {
    let mode = [Resumption::Next, Resumption::Throw, Resumption::Return][request.get(MODE).as_raw() as usize];
    let value = request.get(VALUE);
    if generator.status() == Status::Suspended(Suspension::Start) && mode != Resumption::Next {
        generator.finish(vm);
    }
    match (generator.status(), mode) {
        (Status::Done, Resumption::Next) => answer(vm, generator, Ok(Value::UNDEFINED)),
        (Status::Done, Resumption::Throw) => answer(vm, generator, Err(value)),
        (Status::Done, Resumption::Return) => match vm.await_with(value, Reaction::new(returned, [generator.0.into()]))
        {
            Ok(()) => Ok(false),
            Err(throw) => vm.catch(throw).and_then(|error| answer(vm, generator, Err(error))),
        },
        _ => run(vm, generator, value, mode),
    }
}

#[inline(never)]
fn returned(vm: &mut Vm, job: &Job) -> Result<()> {
    let generator = Coroutine(Object::assume(job.data[0]));
    serving(vm, generator, |vm| answer(vm, generator, job.outcome))
}

fn run(vm: &mut Vm, generator: Coroutine, value: Value, mode: Resumption) -> Result<bool> {
    let completion = generator.resume(vm, value, mode);
    if generator.status() == Status::Suspended(Suspension::Await) {
        return Ok(false);
    }
    vm.outcome_of(completion).and_then(|outcome| answer(vm, generator, outcome))
}

/// `AsyncGeneratorCompleteStep`
fn answer(vm: &mut Vm, generator: Coroutine, outcome: Outcome) -> Result<bool> {
    let request = Slots::assume(generator.0.internal(HEAD));
    let outcome = outcome.map(|value| vm.iterator_result(value, generator.status() == Status::Done));
    Promise::assume(request.get(PROMISE)).settle(vm, outcome)?;
    generator.0.set_internal(vm, HEAD, request.get(NEXT));
    if request.get(NEXT).is_undefined() {
        generator.0.set_internal(vm, TAIL, Value::UNDEFINED);
    }
    Ok(true)
}
