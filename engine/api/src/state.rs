//! What this crate keeps for each runtime, beside the virtual machine.

use crate::class::Changed;
use crate::event_loop::Events;
use crate::handle::{Handle, Handles};
use crate::vm::limits::{Remote, Termination};
use crate::vm::{Cell, Vm, host::Host};
use crate::watchdog::{self, Alarm, NEVER, Pace, Time};
use crate::{Context, Engine, Error, Result};
use futures_util::task::AtomicWaker;
use std::any::{Any, TypeId};
use std::mem::ManuallyDrop;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

pub(crate) type RejectionHook = Box<dyn FnMut(&mut Context, Error) -> Result<()> + Send>;

pub(crate) struct State {
    /// Unique in the process, so that a handle is never taken for another runtime's.
    pub id: u64,
    pub engine: Engine,
    pub shared: Arc<Shared>,
    pub handles: Handles,
    /// The nanoseconds that a call may take.
    pub time_limit: Time,
    pub deadline: Time,
    pub pace: Pace,
    /// The error behind a `Throw` of this crate's own. It becomes an exception only if it reaches a script.
    pub failure: Option<Error>,
    /// Why the host is ending the script.
    pub stop_reason: Option<Error>,
    /// The bytes that the conversion in progress has copied out of the heap.
    pub copied: usize,
    pub data: Vec<Box<dyn Any + Send>>,
    /// The constructor of each class that has been used.
    pub classes: Vec<(TypeId, Handle)>,
    pub changed: Vec<Changed>,
    pub events: Option<Box<Events>>,
    pub on_unhandled_rejection: Option<RejectionHook>,
}

impl State {
    pub fn new(vm: &mut Vm, engine: Engine, time_limit: Option<Duration>) -> State {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let id = NEXT_ID.fetch_add(1, Relaxed);
        let shared =
            Shared { remote: vm.remote(), alarm: Alarm::new(id), waker: AtomicWaker::new(), panic: Mutex::new(None) };
        State {
            id,
            engine,
            shared: Arc::new(shared),
            handles: Handles::default(),
            time_limit: time_limit.map_or(NEVER, watchdog::span),
            deadline: NEVER,
            pace: Pace::default(),
            failure: None,
            stop_reason: None,
            copied: 0,
            data: Vec::new(),
            classes: Vec::new(),
            changed: Vec::new(),
            events: None,
            on_unhandled_rejection: None,
        }
    }

    #[inline(always)]
    pub fn of(vm: &mut Vm) -> &mut State {
        // SAFETY: this crate sees only the runtimes that it made, and gave each a `State` as its host.
        unsafe { &mut *std::ptr::from_mut(vm.host.as_deref_mut().unwrap_unchecked()).cast() }
    }

    #[inline(always)]
    pub fn of_shared(vm: &Vm) -> &State {
        // SAFETY: as above.
        unsafe { &*std::ptr::from_ref(vm.host.as_deref().unwrap_unchecked()).cast() }
    }

    /// When a call that begins now must end.
    #[inline]
    pub fn deadline_of_call(&self) -> Time {
        match self.time_limit {
            NEVER => self.deadline,
            limit => self.deadline.min(watchdog::now().saturating_add(limit)),
        }
    }
}

impl Host for State {
    fn trace(&mut self, full: bool, visit: &mut dyn FnMut(&mut u64)) {
        self.handles.trace(full, visit);
    }

    fn sweep_weak(&mut self, is_live: &dyn Fn(Cell) -> bool) {
        self.handles.sweep_weak(is_live);
    }

    fn trace_weak(&mut self, visit: &mut dyn FnMut(&mut u64)) {
        self.handles.trace_weak(visit);
    }
}

impl Drop for State {
    fn drop(&mut self) {
        self.shared.alarm.cancel();
    }
}

/// The part of a runtime that other threads and the host's hooks reach.
pub(crate) struct Shared {
    pub remote: Remote,
    pub alarm: Alarm,
    /// The task that is waiting on this runtime.
    pub waker: AtomicWaker,
    panic: Mutex<Option<Box<dyn Any + Send>>>,
}

impl Shared {
    /// Runs the host's code. A panic must not unwind through compiled frames, so it ends the script and is resumed
    /// where the host called.
    pub fn guard<T>(&self, code: impl FnOnce() -> T) -> Option<T> {
        catch_unwind(AssertUnwindSafe(code)).map_err(|panic| self.hold_panic(panic)).ok()
    }

    #[cold]
    pub fn hold_panic(&self, panic: Box<dyn Any + Send>) {
        self.panic.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(panic);
        self.remote.with(|signals| signals.stop(Termination::Host));
    }

    pub fn take_panic(&self) -> Option<Box<dyn Any + Send>> {
        self.panic.lock().unwrap_or_else(PoisonError::into_inner).take()
    }
}

/// A value of the host's that a cell owns. Its destructor runs inside the collector, which nothing may unwind through,
/// so a panic there is reported by the panic hook and goes no further.
pub(crate) struct Owned<T>(ManuallyDrop<T>);

impl<T> Owned<T> {
    pub fn new(value: T) -> Owned<T> {
        Owned(ManuallyDrop::new(value))
    }
}

impl<T> std::ops::Deref for Owned<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> Drop for Owned<T> {
    fn drop(&mut self) {
        // SAFETY: this is the only place that drops the value.
        let panic = catch_unwind(AssertUnwindSafe(|| unsafe { ManuallyDrop::drop(&mut self.0) }));
        // The payload's own destructor could panic again.
        std::mem::forget(panic);
    }
}
