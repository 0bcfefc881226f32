//! When to collect, and how big the spaces may grow. Every decision follows from byte counts, never from a clock.

use crate::block::BLOCK_FOOTPRINT;
use crate::nursery_policy::NurseryPolicy;

pub(crate) const KIB: usize = 1 << 10;
pub(crate) const MIB: usize = 1 << 20;

const MIN_OLD_GROWTH: usize = 4 * MIB;
const FIRST_PATIENCE: usize = 16;
const MAX_PATIENCE: usize = 1024;
/// A heap with less than this alive is marked in one pause.
pub(crate) const SMALL_HEAP: usize = 4 * MIB;
/// How much is allocated between two looks at a cycle's progress.
pub(crate) const STEP_BYTES: usize = 512 * KIB;

pub(crate) struct Policy {
    pub nursery: NurseryPolicy,
    /// The old and external bytes at which a cycle starts.
    pub threshold: usize,
    pub limit: usize,
    /// What the last cycle found alive, less what was promoted while it ran.
    settled: usize,
    /// The total of young allocation at which a cycle starts although the old space has not grown.
    review_at: usize,
    /// How many times the old space's size is allocated until then.
    patience: usize,
    stress: Option<Stress>,
}

struct Stress {
    interval: u32,
    countdown: u32,
    collections: usize,
    next_cycle: usize,
}

impl Policy {
    pub fn new(stress: Option<u32>) -> Policy {
        Policy {
            nursery: NurseryPolicy::new(usize::MAX),
            threshold: MIN_OLD_GROWTH,
            limit: usize::MAX,
            settled: 0,
            review_at: usize::MAX,
            patience: FIRST_PATIENCE,
            stress: stress.map(|interval| Stress { interval, countdown: interval, collections: 0, next_cycle: 4 }),
        }
    }

    pub fn set_limit(&mut self, limit: usize) {
        self.limit = limit;
        self.nursery = NurseryPolicy::new(limit);
        self.after_cycle(self.settled, 0);
    }

    /// How many more bytes of large cells and external memory may be young than the nursery's size.
    pub fn outside_allowance(&self) -> usize {
        (self.limit / 16).min(4 * MIB)
    }

    /// How far the footprint may exceed the limit.
    pub fn slack(&self) -> usize {
        self.limit / 8 + 3 * BLOCK_FOOTPRINT
    }

    pub fn large_cache_limit(&self) -> usize {
        (self.limit / 8).min(64 * MIB)
    }

    /// The nursery's fill at which the next pause is due, if it is `filled` now.
    pub fn next_pause(&self, filled: usize, in_cycle: bool) -> usize {
        if in_cycle { self.nursery.size.min(filled + STEP_BYTES) } else { self.nursery.size }
    }

    /// How many bytes of free blocks are worth keeping, given the bytes that count towards the threshold and those
    /// that the heap holds in all.
    pub fn spare_allowance(&self, old_bytes: usize, footprint: usize) -> usize {
        let wanted = 2 * self.nursery.size + (self.threshold + self.headroom()).saturating_sub(old_bytes);
        wanted.min(self.limit.saturating_add(self.slack() / 2).saturating_sub(footprint))
    }

    /// Whether the nursery that starts now is to be promoted whole.
    pub fn tenures_next(&mut self) -> bool {
        if let Some(stress) = &self.stress {
            return stress.collections % 13 == 12;
        }
        self.nursery.tenures_next()
    }

    pub fn shrink(&mut self) {
        self.nursery = NurseryPolicy::new(self.limit);
    }

    /// Sets the next threshold from the bytes that a cycle left alive, `floating` of them only because they were
    /// promoted while it ran.
    pub fn after_cycle(&mut self, live: usize, floating: usize) {
        self.settled = live.saturating_sub(floating);
        let growth = (self.settled.min(128 * MIB) / 2 + self.settled / 2).max(MIN_OLD_GROWTH);
        let room = (self.limit.saturating_sub(live) / 4 * 3).max(self.limit / 8);
        self.threshold = (self.settled + growth).max(live + growth / 4).min(live.saturating_add(room));
    }

    /// Whether the old space holds more blocks than it will fill before the next cycle ends.
    pub fn has_excess(&self, block_bytes: usize) -> bool {
        block_bytes > self.threshold + self.headroom()
    }

    /// Sets when to look at a swept old space that stops growing: soon if more of it can be compacted, and otherwise
    /// ever more rarely, in case its cells have died.
    pub fn plan_review(&mut self, allocated: usize, live: usize, is_fragmented: bool) {
        self.review_at = match is_fragmented {
            true => allocated + 2 * live,
            false if live < MIN_OLD_GROWTH => usize::MAX,
            false => allocated + live * self.patience,
        };
    }

    /// Whether a cycle should start, given the old and external bytes and the total of young allocation.
    pub fn starts_cycle(&mut self, old_bytes: usize, allocated: usize) -> bool {
        let has_grown = old_bytes >= self.threshold;
        let is_due = has_grown || allocated >= self.review_at;
        if is_due {
            self.patience = if has_grown { FIRST_PATIENCE } else { (self.patience * 2).min(MAX_PATIENCE) };
        }
        is_due
    }

    pub fn expects_small_heap(&self) -> bool {
        self.settled < SMALL_HEAP
    }

    /// How much the old space may grow while it is being marked.
    fn headroom(&self) -> usize {
        (self.threshold / 4).min(self.limit / 8).max(1)
    }

    /// How many bytes the marker should have scanned, in a cycle that began with `initial` old bytes and has seen
    /// `promoted` more, and `allocated` young ones.
    pub fn marking_goal(&self, initial: usize, promoted: usize, allocated: usize) -> usize {
        let share = (promoted + allocated / 32) as f64 / self.headroom() as f64;
        (self.settled.clamp(initial / 2, initial) as f64 * share) as usize + promoted
    }

    pub fn is_stressed(&self) -> bool {
        self.stress.is_some()
    }

    /// Counts an allocation, and returns whether stress mode wants a collection for it.
    #[inline]
    pub fn count_allocation(&mut self) -> bool {
        self.stress.as_mut().is_some_and(|stress| {
            stress.countdown = stress.countdown.saturating_sub(1);
            stress.countdown == 0
        })
    }

    /// Counts a collection, and returns whether stress mode wants a cycle. They come further apart in bigger heaps,
    /// so that their cost for each collection stays bounded.
    pub fn count_collection(&mut self, in_cycle: bool) -> bool {
        let Some(stress) = &mut self.stress else { return false };
        stress.countdown = stress.interval;
        stress.collections += 1;
        if in_cycle {
            stress.next_cycle = stress.collections + 8 + self.settled / (16 * KIB);
        }
        stress.collections >= stress.next_cycle
    }
}
