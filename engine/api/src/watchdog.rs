//! The one thread that keeps time for all runtimes: it ends scripts at their deadlines and wakes tasks for timers.
//!
//! A call only stores its deadline, and clears it when it returns. The thread looks at a runtime at the earliest time
//! that it was told of, finds a later deadline or none, and plans its next look itself. So a stream of short calls takes
//! the lock once in each period of its time limit, and the thread sleeps while no runtime is in use.
//!
//! Reading the clock takes as long as a short call. So a dense stream of calls takes a *lease*: the thread promises to
//! look within a millisecond, and until then calls only say that they are running. The one that it finds running gets
//! its deadline then, which is never early and about that much late at most.

use crate::state::Shared;
use crate::vm::limits::Termination;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::sync::{Arc, Condvar, LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// Nanoseconds since the process first asked for the time.
pub(crate) type Time = u64;

pub(crate) const NEVER: Time = Time::MAX;

/// The deadline of a call that began under a lease.
const UNKNOWN: Time = NEVER - 1;
const LEASE: Time = 1_000_000;
/// This many calls within the length of a lease are worth one.
const DENSE_CALLS: u32 = 256;

static ORIGIN: LazyLock<Instant> = LazyLock::new(Instant::now);

#[inline]
pub(crate) fn now() -> Time {
    time_of(Instant::now())
}

#[inline]
pub(crate) fn time_of(instant: Instant) -> Time {
    span(instant.saturating_duration_since(*ORIGIN))
}

#[inline]
pub(crate) fn span(duration: Duration) -> Time {
    duration.as_nanos().try_into().unwrap_or(NEVER)
}

struct Plan {
    /// Each runtime is here at most once, under its alarm's `next_look` and `id`.
    looks: BTreeMap<(Time, u64), Arc<Shared>>,
    /// When the thread wakes unless it is notified.
    wakes_at: Time,
    has_thread: bool,
}

static PLAN: Mutex<Plan> = Mutex::new(Plan { looks: BTreeMap::new(), wakes_at: 0, has_thread: false });
static REPLANNED: Condvar = Condvar::new();

fn plan() -> MutexGuard<'static, Plan> {
    PLAN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A runtime's times.
pub(crate) struct Alarm {
    id: u64,
    /// When the running call must end.
    deadline: AtomicU64,
    /// When the waiting task must be woken.
    wake_at: AtomicU64,
    /// Written only under the lock.
    next_look: AtomicU64,
    /// The time limit that the lease is for, while there is one.
    lease: AtomicU64,
}

/// Counts the calls that read the clock.
#[derive(Default)]
pub(crate) struct Pace {
    calls: u32,
    since: Time,
}

impl Pace {
    /// Notes a call, and says whether it is the last of a dense run.
    pub fn is_dense(&mut self, now: Time) -> bool {
        if self.calls == 0 {
            self.since = now;
        }
        self.calls = (self.calls + 1) % DENSE_CALLS;
        self.calls == 0 && now - self.since < LEASE
    }
}

impl Alarm {
    pub fn new(id: u64) -> Alarm {
        Alarm { id, deadline: NEVER.into(), wake_at: NEVER.into(), next_look: NEVER.into(), lease: NEVER.into() }
    }

    /// Has the script stopped after `limit`, if there is a lease for that.
    #[inline]
    pub fn arm_under_lease(&self, limit: Time) -> bool {
        // The thread ends the lease before it reads the deadline, so it sees this call or this sees no lease.
        self.lease.load(SeqCst) == limit && {
            self.deadline.store(UNKNOWN, SeqCst);
            self.lease.load(SeqCst) == limit
        }
    }

    /// When the running call must end, as far as that is known.
    pub fn deadline(&self) -> Time {
        self.deadline.load(SeqCst)
    }

    /// Takes back the deadline. Once this returns, the script has been stopped or will not be.
    #[inline]
    pub fn disarm(&self) {
        if self.deadline.swap(NEVER, SeqCst) == NEVER {
            // The thread took the deadline, and stops the script before it lets go of the lock.
            drop(plan());
        }
    }

    pub fn cancel(&self) {
        // The thread may be between taking a look off the plan and putting the next one on.
        if self.wake_at.swap(NEVER, SeqCst) != NEVER || self.next_look.load(SeqCst) != NEVER {
            let mut plan = plan();
            plan.looks.remove(&(self.next_look.swap(NEVER, SeqCst), self.id));
        }
    }
}

impl Shared {
    /// Has the script stopped at `deadline`. Gives false if the system refuses the thread that would see to it.
    #[inline]
    pub fn arm(self: &Arc<Shared>, deadline: Time) -> bool {
        self.alarm.deadline.store(deadline, SeqCst);
        self.look_by(deadline)
    }

    pub fn take_lease(self: &Arc<Shared>, limit: Time, now: Time) {
        self.alarm.lease.store(limit, SeqCst);
        if !self.look_by(now + LEASE) {
            self.alarm.lease.store(NEVER, SeqCst);
        }
    }

    /// Has the waiting task woken at `time`. Without the thread, it naps and is woken to look again.
    pub fn wake_at(self: &Arc<Shared>, time: Time) {
        self.alarm.wake_at.store(time, SeqCst);
        if !self.look_by(time) {
            std::thread::sleep(Duration::from_nanos(time.saturating_sub(now()).min(LEASE)));
            self.waker.wake();
        }
    }

    #[inline]
    fn look_by(self: &Arc<Shared>, time: Time) -> bool {
        // The thread clears `next_look` before it reads the times, so it sees the new one or this sees no look.
        time >= self.alarm.next_look.load(SeqCst) || self.plan_look(time)
    }

    #[cold]
    fn plan_look(self: &Arc<Shared>, time: Time) -> bool {
        let mut plan = plan();
        if !plan.has_thread {
            if std::thread::Builder::new().name("windlass-watchdog".into()).spawn(keep_time).is_err() {
                return false;
            }
            plan.has_thread = true;
        }
        plan.add(self, time);
        if time < plan.wakes_at {
            plan.wakes_at = time;
            REPLANNED.notify_one();
        }
        true
    }
}

impl Plan {
    fn add(&mut self, runtime: &Arc<Shared>, time: Time) {
        let Alarm { id, next_look, .. } = &runtime.alarm;
        if time < next_look.load(SeqCst) {
            self.looks.remove(&(next_look.swap(time, SeqCst), *id));
            self.looks.insert((time, *id), runtime.clone());
        }
    }
}

fn keep_time() {
    let mut plan = self::plan();
    loop {
        let now = now();
        let Some(look) = plan.looks.first_entry().filter(|look| look.key().0 <= now) else {
            plan.wakes_at = plan.looks.first_key_value().map_or(NEVER, |(&(time, _), _)| time);
            let sleep = Duration::from_nanos(plan.wakes_at - now);
            plan = REPLANNED.wait_timeout(plan, sleep).unwrap_or_else(PoisonError::into_inner).0;
            continue;
        };
        let runtime = look.remove();
        let Alarm { deadline, wake_at, next_look, lease, .. } = &runtime.alarm;
        next_look.store(NEVER, SeqCst);
        let limit = lease.swap(NEVER, SeqCst);
        if limit != NEVER {
            let _ = deadline.compare_exchange(UNKNOWN, self::now().saturating_add(limit), SeqCst, SeqCst);
        }
        let mut is_due = |time: &AtomicU64| {
            let taken = time.fetch_update(SeqCst, SeqCst, |time| (time <= now).then_some(NEVER));
            taken.map_err(|later| plan.add(&runtime, later)).is_ok()
        };
        if is_due(deadline) {
            runtime.remote.with(|signals| signals.stop(Termination::TimeLimit));
        }
        if is_due(wake_at) {
            // A waker is the host's code, which may do anything.
            drop(plan);
            runtime.guard(|| runtime.waker.wake());
            plan = self::plan();
        }
    }
}
