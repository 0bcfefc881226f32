//! The job queue. A job is a Rust function and a few values, so queueing one allocates nothing.
//!
//! The queue lies outside the heap and is a root, which spares it the write barrier. A scavenge skips the jobs at its
//! front that are known to hold only old cells, so a long queue is not scanned again and again.

use crate::promise::async_generator;
use crate::roots::Trace;
use crate::{CellType, Charge, Completion, Object, Result, Value, Vm};
use std::collections::VecDeque;

/// What a promise was fulfilled with, or why it was rejected.
pub type Outcome = std::result::Result<Value, Value>;

/// Fails only if the script is being ended, or with an exception that the host is to report.
pub type ReactFn = fn(&mut Vm, &Job) -> Result<()>;

/// What to do with an outcome.
#[derive(Clone, Copy)]
pub struct Reaction {
    pub run: ReactFn,
    pub data: [Value; 3],
}

impl Reaction {
    /// Takes up to three values for `run` to find in [`Job::data`].
    #[inline]
    pub fn new<const N: usize>(run: ReactFn, values: [Value; N]) -> Reaction {
        const { assert!(N <= 3) };
        Reaction { run, data: std::array::from_fn(|index| values.get(index).copied().unwrap_or(Value::UNDEFINED)) }
    }
}

pub struct Job {
    run: ReactFn,
    pub data: [Value; 3],
    pub outcome: Outcome,
}

impl Job {
    fn values(&mut self) -> impl Iterator<Item = &mut Value> {
        let (Ok(value) | Err(value)) = &mut self.outcome;
        self.data.iter_mut().chain([value])
    }
}

#[derive(Default)]
pub(crate) struct Jobs {
    queue: VecDeque<Job>,
    /// How many jobs at the front hold no young cell.
    old: usize,
    charge: Charge,
    /// Whether a job that looks through the finalization registries is waiting.
    pub(crate) cleanup_is_queued: bool,
}

impl Jobs {
    /// A queue with more room than this gives it back when it has run empty.
    const KEPT_CAPACITY: usize = 256;

    pub(crate) fn trace(&mut self, full: bool, visit: &mut dyn FnMut(&mut u64)) {
        let skipped = if full { 0 } else { self.old };
        self.queue.range_mut(skipped..).flat_map(Job::values).for_each(|value| value.trace(visit));
    }

    /// To be called between collections, when every cell's age can be read.
    pub(crate) fn note_promotions(&mut self) {
        let is_old = |job: &mut Job| job.values().all(|value| value.as_cell().is_none_or(|cell| cell.0.is_old()));
        self.old += self.queue.range_mut(self.old..).map(is_old).take_while(|&is_old| is_old).count();
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.queue.len()
    }

    /// Reverses the jobs from `start` on, which were queued since the last poll.
    pub(crate) fn reverse_from(&mut self, start: usize) {
        let end = self.queue.len();
        (0..(end - start) / 2).for_each(|offset| self.queue.swap(start + offset, end - 1 - offset));
    }
}

impl Vm {
    /// Never fails or collects: the next poll judges what the queue has grown by.
    #[inline]
    pub fn enqueue(&mut self, reaction: Reaction, outcome: Outcome) {
        if self.jobs.queue.len() == self.jobs.queue.capacity() {
            self.grow_queue();
        }
        self.jobs.queue.push_back(Job { run: reaction.run, data: reaction.data, outcome });
    }

    #[cold]
    fn grow_queue(&mut self) {
        self.jobs.queue.reserve_exact((self.jobs.len() / 2).max(4));
        let mut charge = std::mem::take(&mut self.jobs.charge);
        charge.record(self, self.jobs.queue.capacity() * size_of::<Job>());
        self.jobs.charge = charge;
    }

    /// Queues a call with no arguments, as `queueMicrotask` does.
    pub fn enqueue_call(&mut self, function: Object) {
        let run: ReactFn = |vm, job| Object::assume(job.data[0]).call(vm, Value::UNDEFINED, &[]).map(drop);
        self.enqueue(Reaction::new(run, [function.into()]), Ok(Value::UNDEFINED));
    }

    /// Whether [`Vm::run_jobs`] has anything to do.
    #[inline]
    pub fn has_jobs(&self) -> bool {
        !self.jobs.queue.is_empty() || self.roots.kept_targets.is_some()
    }

    /// Runs jobs until none is left. If one throws, the rest stay queued; the end of the script drops them.
    pub fn run_jobs(&mut self) -> Result<()> {
        let result = self.drain_jobs();
        if self.termination().is_some() {
            self.clear_jobs();
        } else if self.jobs.queue.is_empty() && self.jobs.queue.capacity() > Jobs::KEPT_CAPACITY {
            self.jobs = Jobs::default();
        }
        result
    }

    fn drain_jobs(&mut self) -> Result<()> {
        loop {
            // A stale word on the stack may still point at the list, which must then keep nothing alive.
            if let Some(kept) = self.roots.kept_targets.take().and_then(Value::cast::<crate::Array>) {
                kept.fill(self, 0..kept.len(), Value::HOLE)?;
            }
            let Some(job) = self.jobs.queue.pop_front() else { return Ok(()) };
            self.jobs.old = self.jobs.old.saturating_sub(1);
            (job.run)(self, &job)?;
            self.poll()?;
        }
    }

    /// Drops all that a script which was ended has left to do or to report.
    pub fn clear_jobs(&mut self) {
        let dropped = std::mem::take(&mut self.jobs).queue;
        async_generator::abandon_resumed(self, dropped.iter().map(|job| (job.run, job.data[0])));
        (self.roots.kept_targets, self.roots.rejections) = (None, None);
    }

    /// Catches the exception of a completion, if it has one.
    #[inline]
    pub fn outcome_of(&mut self, completion: Completion) -> Result<Outcome> {
        match completion {
            Ok(value) => Ok(Ok(value)),
            Err(throw) => self.catch(throw).map(Err),
        }
    }
}
