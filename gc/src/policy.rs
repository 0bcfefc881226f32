//! When to collect, and how big the spaces may grow. Every decision follows from byte counts, never from a clock.

use crate::block::BLOCK_FOOTPRINT;
use crate::nursery_policy::NurseryPolicy;

pub(crate) const KIB: usize = 1 << 10;
pub(crate) const MIB: usize = 1 << 20;

const MIN_OLD_GROWTH: usize = 4 * MIB;
const MAX_LEEWAY: usize = 5;
const FIRST_PATIENCE: usize = 8;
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
    /// The growth that a heap of moderate size gets on top of a half, in halves.
    leeway: usize,
    /// The total of young allocation when the last cycle ended.
    weighed_at: usize,
    /// What the mutator has marked itself since the leeway last grew.
    toil: usize,
    /// The most that recent cycles found alive, and that the old space may hold when the next one ends. They fall
    /// slowly, or a heap whose live data comes and goes would keep giving pages back and taking them again.
    usual: usize,
    crest: usize,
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
            leeway: 1,
            weighed_at: 0,
            toil: 0,
            usual: 0,
            crest: 0,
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
        let growth = if self.is_growing() { self.crest.saturating_sub(old_bytes) } else { 0 };
        let wanted = 2 * self.nursery.size + growth;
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
        self.forget_growth();
        self.after_cycle(self.settled, 0);
    }

    fn forget_growth(&mut self) {
        (self.leeway, self.toil, self.usual, self.crest) = (1, 0, 0, 0);
    }

    /// Trades memory for time, given the bytes that the mutator had to mark itself in a cycle that has just ended, and
    /// the total of young allocation.
    pub fn weigh_cycle(&mut self, own_work: usize, allocated: usize) {
        (self.usual, self.crest) = (self.usual / 8 * 7, self.crest / 32 * 31);
        let since = allocated - std::mem::replace(&mut self.weighed_at, allocated);
        if own_work > since / 16 {
            // Fresh pages cost several times as much as marking, so they are taken once the marking has been as dear.
            self.toil += own_work;
            if self.toil > 4 * self.leeway_unit() {
                (self.leeway, self.toil) = ((self.leeway + 1).min(MAX_LEEWAY), 0);
            }
        } else if since > 8 * self.settled && own_work < since / 64 {
            self.leeway = (self.leeway - 1).max(1);
        }
    }

    fn leeway_unit(&self) -> usize {
        self.usual.clamp(MIN_OLD_GROWTH, 128 * MIB) / 2
    }

    /// Sets the next threshold from the bytes that a cycle left alive, `floating` of them only because they were
    /// promoted while it ran.
    pub fn after_cycle(&mut self, live: usize, floating: usize) {
        self.settled = live.saturating_sub(floating);
        self.usual = self.usual.max(self.settled);
        let growth = self.leeway_unit() * self.leeway + self.settled.max(MIN_OLD_GROWTH) / 2;
        let room = (self.limit.saturating_sub(live) / 4 * 3).max(self.limit / 8);
        self.threshold = (self.settled + growth).max(live + growth / 4).min(live.saturating_add(room));
        self.crest = self.crest.max(self.threshold + self.headroom());
    }

    /// Whether the old space may hold more blocks than it will fill before the next cycle ends.
    pub fn has_excess(&self, block_bytes: usize) -> bool {
        !self.is_growing() || block_bytes > self.threshold + self.headroom()
    }

    /// Whether growth started the last cycle.
    fn is_growing(&self) -> bool {
        self.patience == FIRST_PATIENCE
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
            if !has_grown {
                self.forget_growth();
            }
        }
        is_due
    }

    pub fn expects_small_heap(&self) -> bool {
        self.settled < SMALL_HEAP
    }

    /// How much the old space may grow while it is being marked.
    fn headroom(&self) -> usize {
        (self.threshold / 4).min(self.limit / 16).max(1)
    }

    /// How many bytes the marker should have scanned, in a cycle that began with `initial` old bytes and has seen
    /// `promoted` more, and `allocated` young ones. Up to another headroom may be `excused`.
    pub fn marking_goal(&self, initial: usize, promoted: usize, allocated: usize, excused: usize) -> usize {
        let grown = (promoted + allocated / 8).saturating_sub(excused.min(self.headroom()));
        let share = grown as f64 / self.headroom() as f64;
        (self.settled.clamp(initial / 2, initial) as f64 * share) as usize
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
