//! The owner of a heap, and the handle by which other threads stop its scripts.

use crate::state::{Shared, State};
use crate::vm::{Vm, limits::Termination};
use crate::watchdog::{self, NEVER};
use crate::{Context, Engine, RuntimeBuilder};
use std::ops::{Deref, DerefMut};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// One heap with one global object. Most of its methods are those of [`Context`].
///
/// It can move between threads whenever no call is running. Dropping it drops every Rust value that it holds.
pub struct Runtime {
    vm: Box<Vm>,
}

impl Runtime {
    /// Makes a runtime with no I/O, no time limit and a memory limit of 2 GiB.
    pub fn new(engine: &Engine) -> Runtime {
        Runtime::builder(engine).build()
    }

    /// Starts to configure a runtime.
    pub fn builder(engine: &Engine) -> RuntimeBuilder {
        RuntimeBuilder::new(engine)
    }

    pub(crate) fn from_parts(mut vm: Box<Vm>, state: State) -> Runtime {
        vm.host = Some(Box::new(state));
        Runtime { vm }
    }

    /// Changes the time that each later call may take.
    pub fn set_time_limit(&mut self, limit: Option<Duration>) {
        self.state_mut().time_limit = limit.map_or(NEVER, watchdog::span);
    }

    /// Ends whatever runs after a moment, so that several calls share one budget. The time limit applies as well.
    pub fn set_deadline(&mut self, deadline: Option<Instant>) {
        self.state_mut().deadline = deadline.map_or(NEVER, watchdog::time_of);
    }

    /// Changes the memory limit.
    pub fn set_memory_limit(&mut self, bytes: usize) {
        self.vm.set_memory_limit(bytes);
    }

    /// For testing, makes a script fail at a chosen point, or with `None` calls that off. The point is counted in the
    /// engine's checks of its limits, so it is the same in every run of the interpreter. Scripts run slowly until then.
    ///
    /// ```
    /// # use windlass::{Engine, Error, Fault, Runtime};
    /// let mut rt = Runtime::new(&Engine::new());
    /// rt.inject(Some(Fault::MemoryLimitAfter(100)));
    /// assert!(matches!(rt.eval::<()>("for (;;);"), Err(Error::MemoryLimit)));
    /// ```
    pub fn inject(&mut self, fault: Option<Fault>) {
        self.vm.plan_fault(fault.map(|fault| match fault {
            Fault::InterruptAfter(checks) => (checks, Termination::Interrupted),
            Fault::MemoryLimitAfter(checks) => (checks, Termination::MemoryLimit),
        }));
    }
}

/// A failure for [`Runtime::inject`], with the number of checks that pass before it.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Fault {
    /// As if another thread had used an [`InterruptHandle`].
    InterruptAfter(u64),
    /// As if the memory limit had been reached.
    MemoryLimitAfter(u64),
}

impl Deref for Runtime {
    type Target = Context;

    #[inline]
    fn deref(&self) -> &Context {
        Context::of_shared(&self.vm)
    }
}

impl DerefMut for Runtime {
    #[inline]
    fn deref_mut(&mut self) -> &mut Context {
        Context::of(&mut self.vm)
    }
}

impl std::fmt::Debug for Runtime {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Runtime").field("memory_limit", &self.vm.memory_limit()).finish_non_exhaustive()
    }
}

/// Stops a runtime's script from any thread. It may outlive the runtime.
///
/// ```
/// # use windlass::{Engine, Error, Runtime};
/// let mut rt = Runtime::new(&Engine::new());
/// let handle = rt.interrupt_handle();
/// std::thread::spawn(move || handle.interrupt());
/// assert!(matches!(rt.eval::<()>("for (;;);"), Err(Error::Interrupted)));
/// assert_eq!(rt.eval::<i32>("1 + 1").unwrap(), 2);
/// ```
#[derive(Clone)]
pub struct InterruptHandle(pub(crate) Arc<Shared>);

impl InterruptHandle {
    /// Ends the running call with [`Error::Interrupted`](crate::Error::Interrupted), or the next one if none runs.
    pub fn interrupt(&self) {
        self.0.remote.with(|signals| signals.stop(Termination::Interrupted));
        self.0.waker.wake();
    }
}

impl std::fmt::Debug for InterruptHandle {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("InterruptHandle").finish_non_exhaustive()
    }
}
