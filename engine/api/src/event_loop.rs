//! Waiting. A runtime owns the futures of its async host functions and its timers, and whichever task waits on the
//! runtime drives them. So it needs nothing of an executor but a waker, and it knows when nothing more can happen.

use crate::convert::take;
use crate::entry::fail;
use crate::handle::Handle;
use crate::state::State;
use crate::vm::{self, CellType, Charge, Vm};
use crate::watchdog::{self, NEVER, Time};
use crate::{Context, Error, FromJs, Promise, Result, Runtime, Script};
use futures_util::StreamExt;
use futures_util::future::BoxFuture;
use futures_util::stream::FuturesUnordered;
use std::collections::{BTreeMap, HashMap};
use std::task::{self, Poll};

/// What a task or a timer takes beside its future or its arguments.
const EVENT_BYTES: usize = 256;
/// How long events run before the executor's other tasks get a turn.
const TIME_SLICE: Time = 2_000_000;

/// Hands a future's output to the script.
type Finish = Box<dyn FnOnce(&mut Vm) -> vm::Result<()> + Send>;

#[derive(Default)]
pub(crate) struct Events {
    tasks: FuturesUnordered<BoxFuture<'static, Finish>>,
    /// By time, and then by id.
    timers: BTreeMap<(Time, u64), Timer>,
    due_times: HashMap<u64, Time>,
}

struct Timer {
    /// An array of the callback and its arguments.
    call: Handle,
    interval: Option<Time>,
    _charge: Charge,
}

impl Events {
    fn of(vm: &mut Vm) -> &mut Events {
        State::of(vm).events.get_or_insert_default()
    }

    fn schedule(&mut self, id: u64, delay: Time, timer: Timer) {
        let due = watchdog::now().saturating_add(delay);
        self.timers.insert((due, id), timer);
        self.due_times.insert(id, due);
    }

    fn next_timer(&self) -> Time {
        self.timers.first_key_value().map_or(NEVER, |(&(due, _), _)| due)
    }
}

/// Runs a future while the host waits, and then `finish`.
pub(crate) fn spawn<T: Send + 'static>(
    vm: &mut Vm,
    future: impl Future<Output = T> + Send + 'static,
    finish: impl FnOnce(&mut Vm, T) -> vm::Result<()> + Send + 'static,
) -> vm::Result<()> {
    // The arguments are most likely in the future.
    let bytes = EVENT_BYTES + size_of_val(&future) + State::of(vm).copied;
    let charge = Charge::new(vm, bytes)?;
    Events::of(vm).tasks.push(Box::pin(async move {
        let output = future.await;
        drop(charge);
        Box::new(move |vm: &mut Vm| finish(vm, output)) as Finish
    }));
    Ok(())
}

/// Calls the first of `call` with the rest, once or again and again.
pub(crate) fn set_timer(vm: &mut Vm, id: u64, delay: Time, repeats: bool, call: &[vm::Value]) -> vm::Result<()> {
    let (_charge, call) = (Charge::new(vm, EVENT_BYTES)?, vm::Array::from_values(vm, call)?);
    let timer = Timer { call: Handle::new(vm, call), interval: repeats.then_some(delay), _charge };
    Events::of(vm).schedule(id, delay, timer);
    Ok(())
}

pub(crate) fn clear_timer(vm: &mut Vm, id: u64) {
    let events = Events::of(vm);
    events.due_times.remove(&id).and_then(|due| events.timers.remove(&(due, id)));
}

fn fire_timer(vm: &mut Vm) -> vm::Result<()> {
    let events = Events::of(vm);
    let Some(((_, id), timer)) = events.timers.pop_first() else { return Ok(()) };
    let call = timer.call.clone();
    match timer.interval {
        Some(interval) => events.schedule(id, interval, timer),
        None => _ = events.due_times.remove(&id),
    }
    let call = vm::Array::assume(call.get(vm)?).values();
    call[0].to_callable(vm)?.call(vm, vm::Value::UNDEFINED, &call[1..]).map(drop)
}

/// A call from the host that may wait. One deadline covers all of its steps, and the waits between them.
pub(crate) struct LongCall<'a> {
    runtime: &'a mut Runtime,
    deadline: Time,
}

impl LongCall<'_> {
    pub fn new(runtime: &mut Runtime) -> LongCall<'_> {
        LongCall { deadline: runtime.state().deadline_of_call(), runtime }
    }

    pub fn step<T>(&mut self, work: impl FnOnce(&mut Vm) -> vm::Result<T>) -> Result<T> {
        struct Restore<'a>(&'a mut Context, Time);

        impl Drop for Restore<'_> {
            fn drop(&mut self) {
                self.0.state_mut().deadline = self.1;
            }
        }

        let own = std::mem::replace(&mut self.runtime.state_mut().deadline, self.deadline);
        Restore(self.runtime, own).0.enter(work)
    }

    /// Runs events until `check` gives something, or gives `None` once there are no more.
    async fn until<T>(&mut self, mut check: impl FnMut(&mut Vm) -> vm::Result<Option<T>>) -> Result<Option<T>> {
        std::future::poll_fn(|task| self.poll_until(task, &mut check)).await
    }

    fn poll_until<T>(
        &mut self,
        task: &mut task::Context,
        mut check: impl FnMut(&mut Vm) -> vm::Result<Option<T>>,
    ) -> Poll<Result<Option<T>>> {
        let (shared, mut slice_end) = (self.runtime.state().shared.clone(), None);
        shared.waker.register(task.waker());
        loop {
            // This is also where an interrupt or the deadline ends a wait.
            if let Some(found) = self.step(&mut check)? {
                return Poll::Ready(Ok(Some(found)));
            }
            let events = self.runtime.state_mut().events.as_deref_mut();
            let Some(events) = events.filter(|events| !events.tasks.is_empty() || !events.timers.is_empty()) else {
                return Poll::Ready(Ok(None));
            };
            let (now, due) = (watchdog::now(), events.next_timer());
            if now > *slice_end.get_or_insert(now + TIME_SLICE) {
                task.waker().wake_by_ref();
                return Poll::Pending;
            }
            // Both kinds get a turn in each round, so that neither starves the other.
            if due <= now {
                self.step(fire_timer)?;
            }
            match Events::of(&mut (**self.runtime).vm).tasks.poll_next_unpin(task) {
                Poll::Ready(Some(finish)) => self.step(finish)?,
                _ if due <= now => {}
                _ => {
                    shared.wake_at(due.min(self.deadline));
                    return Poll::Pending;
                }
            }
        }
    }

    /// Waits for a promise. If nothing can settle it, `explain` says what is stuck.
    pub async fn settle<T: FromJs>(&mut self, promise: &Promise, explain: fn(&mut Vm) -> String) -> Result<T> {
        let outcome = self.until(|vm| promise.outcome(vm)?.map(|value| take(vm, value)).transpose()).await?;
        outcome.map_or_else(|| self.step(|vm| Err(fail_unsettled(vm, explain))), Ok)
    }

    /// Runs work, and waits for its result as `await` does.
    pub async fn complete<T: FromJs>(mut self, work: impl FnOnce(&mut Vm) -> vm::Completion) -> Result<T> {
        let promise = self.step(|vm| work(vm).and_then(|value| Promise::resolving(vm, value)))?;
        self.settle(&promise, |_| "the promise can never settle: no job, timer or async call is left".into()).await
    }
}

fn fail_unsettled(vm: &mut Vm, explain: fn(&mut Vm) -> String) -> vm::Throw {
    let explanation = explain(vm);
    fail(vm, Error::Unsettled(explanation.into()))
}

impl Runtime {
    /// Like [`Context::eval`], and waits for the result if it is a promise.
    ///
    /// ```
    /// # use windlass::{Engine, Runtime};
    /// # windlass::block_on(async {
    /// let mut rt = Runtime::new(&Engine::new());
    /// rt.set_function("price", |item: String| async move { item.len() * 10 })?;
    /// let total: u32 = rt.eval_async("(async () => await price('rope') + await price('oar'))()").await?;
    /// assert_eq!(total, 70);
    /// # Ok::<(), windlass::Error>(()) }).unwrap();
    /// ```
    pub async fn eval_async<T: FromJs>(&mut self, source: &str) -> Result<T> {
        let compile = |vm: &mut Vm| crate::context::compile(vm, crate::context::EVAL_NAME, source);
        LongCall::new(self).complete(|vm| compile(vm).and_then(|script| vm.run_script(script.0))).await
    }

    /// Like [`Context::run`], and waits for the result if it is a promise.
    pub async fn run_async<T: FromJs>(&mut self, script: &Script) -> Result<T> {
        LongCall::new(self).complete(|vm| vm.run_script(script.0.clone())).await
    }

    /// Runs timers and async host functions until none is left. An exception in a timer ends the wait and leaves the
    /// others as they are, and so does dropping the future.
    pub async fn run_until_idle(&mut self) -> Result<()> {
        LongCall::new(self).until(|_| Ok(None::<()>)).await.map(drop)
    }
}

/// Runs a future on this thread, for hosts that have no executor.
pub fn block_on<T>(future: impl Future<Output = T>) -> T {
    pollster::block_on(future)
}
