//! The two doors between Rust and scripts: every call from the host goes in by one, and every call of the host's code
//! comes out by the other. Raw values exist only between them, on the native stack.

use crate::state::State;
use crate::vm::limits::Termination;
use crate::vm::promise::Promise;
use crate::vm::{self, CellType, Throw, Vm};
use crate::watchdog::{self, NEVER};
use crate::{Context, Error, Result};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

impl Context {
    /// Runs work for the host. The outermost call has a deadline, runs the queued jobs and ends any termination.
    #[inline]
    pub(crate) fn enter<T>(&mut self, work: impl FnOnce(&mut Vm) -> vm::Result<T>) -> Result<T> {
        let is_outermost = !self.vm.is_entered();
        self.vm.enter(|vm| {
            let mut call = Call::begin(vm, is_outermost);
            let value = call.vm.check_entry(is_outermost).and_then(|()| work(call.vm));
            match value {
                Ok(value) if call.try_to_end() => Ok(value),
                Ok(value) => call.finish(Ok(())).map(|()| value),
                Err(throw) => Err(call.finish(Err(throw)).expect_err("it has failed")),
            }
        })
    }
}

/// A call from the host. It takes its deadline back even if one of the host's conversions panics.
struct Call<'a> {
    vm: &'a mut Vm,
    is_outermost: bool,
    is_armed: bool,
}

impl Call<'_> {
    #[inline]
    fn begin(vm: &mut Vm, is_outermost: bool) -> Call<'_> {
        let state = State::of(vm);
        state.copied = 0;
        let is_armed = is_outermost && state.time_limit & state.deadline != NEVER && arm(vm);
        Call { vm, is_outermost, is_armed }
    }

    #[inline]
    fn has_jobs(&self) -> bool {
        self.is_outermost && (self.vm.has_jobs() || self.vm.has_rejections())
    }

    /// Does the little that [`Call::finish`] mostly has to, and says whether that was all.
    #[inline]
    fn try_to_end(&mut self) -> bool {
        !self.has_jobs() && !self.vm.heap.wants_rest() && {
            self.disarm();
            self.vm.check_termination().is_ok()
        }
    }

    /// The call's own error comes before any of its jobs', and a termination before both.
    #[inline(never)]
    fn finish(mut self, outcome: vm::Result<()>) -> Result<()> {
        let mut result = outcome.map_err(|throw| catch(self.vm, throw));
        if self.has_jobs() {
            result = result.and(run_jobs(self.vm).map_err(|throw| catch(self.vm, throw)));
        }
        self.disarm();
        if self.is_outermost && self.vm.heap.wants_rest() {
            self.vm.collect(vm::gc::Collection::Rest);
        }
        self.vm
            .check_termination()
            .map_or_else(|Throw| Err(report_termination(self.vm, self.is_outermost)), |()| result)
    }

    #[inline]
    fn disarm(&mut self) {
        if std::mem::take(&mut self.is_armed) {
            State::of(self.vm).shared.alarm.disarm();
        }
    }
}

impl Drop for Call<'_> {
    #[inline]
    fn drop(&mut self) {
        if self.is_armed {
            self.disarm();
            self.vm.signals.withdraw(Termination::TimeLimit);
        }
    }
}

/// Gives the call its deadline, and says whether that has to be taken back.
#[inline]
fn arm(vm: &mut Vm) -> bool {
    let state = State::of(vm);
    state.deadline == NEVER && state.shared.alarm.arm_under_lease(state.time_limit) || arm_by_clock(vm)
}

#[inline(never)]
fn arm_by_clock(vm: &mut Vm) -> bool {
    let (state, now) = (State::of(vm), watchdog::now());
    if state.deadline <= now {
        vm.signals.stop(Termination::TimeLimit);
        return false;
    } else if state.deadline == NEVER && state.pace.is_dense(now) {
        state.shared.take_lease(state.time_limit, now);
    }
    if !state.shared.arm(state.deadline.min(now.saturating_add(state.time_limit))) {
        vm.hooks.on_poll = Some(keep_own_time);
        vm.signals.wake();
    }
    true
}

/// Does the watchdog's job where the system refuses it a thread, by having every poll read the clock.
fn keep_own_time(vm: &mut Vm) {
    match State::of(vm).shared.alarm.deadline() {
        NEVER => vm.hooks.on_poll = None,
        deadline if deadline <= watchdog::now() => vm.signals.stop(Termination::TimeLimit),
        _ => vm.signals.wake(),
    }
}

fn run_jobs(vm: &mut Vm) -> vm::Result<()> {
    loop {
        vm.check_termination()?;
        vm.run_jobs()?;
        if !vm.has_rejections() {
            return Ok(());
        }
        for &promise in vm.take_unhandled_rejections()?.iter() {
            if let Some(Err(reason)) = Promise::assume(promise).outcome() {
                report_rejection(vm, reason)?;
            }
        }
    }
}

fn report_rejection(vm: &mut Vm, reason: vm::Value) -> vm::Result<()> {
    let mut hook = State::of(vm).on_unhandled_rejection.take().expect("rejections are tracked for a hook");
    let error = Error::from_thrown(vm, reason);
    let verdict = call_host(vm, |vm| Ok(hook(Context::of(vm), error)));
    State::of(vm).on_unhandled_rejection = Some(hook);
    verdict?.map_err(|error| fail(vm, error))
}

#[cold]
fn report_termination(vm: &mut Vm, is_outermost: bool) -> Error {
    let error = termination_error(vm);
    if is_outermost {
        vm.clear_jobs();
        crate::modules::abandon(vm);
        vm.exception = vm::Value::UNDEFINED;
        let (reason, state) = (vm.termination(), State::of(vm));
        (state.stop_reason, state.failure, state.events) = (None, None, None);
        reason.into_iter().for_each(|reason| vm.signals.withdraw(reason));
        if reason == Some(Termination::MemoryLimit) {
            vm.recover_memory();
        }
    }
    State::of(vm).shared.take_panic().map_or(error, |panic| resume_unwind(panic))
}

fn termination_error(vm: &mut Vm) -> Error {
    match vm.termination() {
        Some(Termination::TimeLimit) => Error::TimeLimit,
        Some(Termination::MemoryLimit) => Error::MemoryLimit,
        _ => State::of(vm).stop_reason.clone().unwrap_or(Error::Interrupted),
    }
}

/// Fails with an error of the host's. The `Throw` must get to [`catch`] or [`call_host`] with no script in between.
#[cold]
pub(crate) fn fail(vm: &mut Vm, error: Error) -> Throw {
    State::of(vm).failure = Some(error);
    Throw
}

/// Takes whatever is pending.
#[cold]
pub(crate) fn catch(vm: &mut Vm, throw: Throw) -> Error {
    if let Some(error) = State::of(vm).failure.take() {
        return error;
    }
    match vm.catch(throw) {
        Ok(thrown) => Error::from_thrown(vm, thrown),
        Err(Throw) => termination_error(vm),
    }
}

/// Runs the host's code for a script, which gets its error as an exception and never its panic.
#[inline(always)]
pub(crate) fn call_host<T>(vm: &mut Vm, code: impl FnOnce(&mut Vm) -> vm::Result<T>) -> vm::Result<T> {
    State::of(vm).copied = 0;
    match catch_unwind(AssertUnwindSafe(|| code(vm).map_err(|throw| raise(vm, throw)))) {
        // The code may have met a termination and carried on.
        Ok(result) => vm.check_termination().and(result),
        Err(panic) => {
            State::of(vm).shared.hold_panic(panic);
            Err(Throw)
        }
    }
}

#[cold]
fn raise(vm: &mut Vm, throw: Throw) -> Throw {
    match State::of(vm).failure.take() {
        Some(error) if vm.termination().is_none() => error.throw(vm),
        _ => throw,
    }
}
