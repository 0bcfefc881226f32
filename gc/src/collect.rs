//! What each pause does.
//!
//! A cycle of the old space begins and ends with the same kind of pause: empty the nursery, mark the roots, and mark on
//! within a budget. If nothing is left then, the cycle concludes, which for a small heap is in its first pause.
//! Otherwise the helper thread takes over, and the mutator marks in short steps only while the helper lags.

use std::mem::take;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use crate::block::{BLOCK_BYTES, Bitmap, CHUNK_BYTES, Flag};
use crate::cell::Cell;
use crate::compact::{self, Compaction, SlotLog};
use crate::cycle::{Cycle, Totals};
use crate::heap::Heap;
use crate::mark::{Marker, is_live};
use crate::policy::{SMALL_HEAP, STEP_BYTES};
use crate::scavenge::Promotion;
use crate::stats::Pause;
use crate::{conservative, large};

/// The most bytes that the mutator marks in one step.
const STEP_BUDGET: usize = 2 << 20;
/// The same under stress, where a cycle should span many collections.
const STRESS_BUDGET: usize = 32 << 10;
const SWEPT_BLOCKS_PER_PAUSE: usize = 1024;
const SWEPT_LARGE_BYTES_PER_PAUSE: usize = 16 << 20;
const RELEASED_BLOCKS_PER_PAUSE: usize = 64;

/// How much [`Heap::collect`] is to do.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Collection {
    /// Whatever is due, which may be only a step of marking.
    Auto,
    /// The young cells.
    Young,
    /// The young cells, all of which are promoted. Then free memory goes to other heaps. See [`Heap::wants_rest`].
    Rest,
    /// All cells, in one pause, with every destructor run, unless [`Roots::is_interrupted`].
    Full,
    /// As `Full`, then compacts and gives all free memory back.
    Shrink,
}

/// The references into a heap from outside it.
pub trait Roots {
    /// Reports ranges of words that may be anything. A cell that one points at, into or just past stays where it is.
    fn conservative(&mut self, scan: &mut dyn FnMut(*const u64, *const u64));
    /// Reports tagged words, which are updated in place. Unless `full`, those known to be old may be left out.
    fn precise(&mut self, full: bool, visit: &mut dyn FnMut(&mut u64));
    /// Reports the tagged words that `precise` leaves out when `full`, since they keep nothing alive. It follows
    /// `sweep_weak`, and they are updated in place.
    fn weak(&mut self, _visit: &mut dyn FnMut(&mut u64)) {}
    /// Lets weak lists of young cells learn, after each young collection, which have survived and where they now are.
    fn sweep_young(&mut self, _survivor: &dyn Fn(Cell) -> Option<Cell>) {}
    /// Lets weak tables forget their dead old cells: once in each cycle, before any of those is dropped or reused.
    /// A big table can go by the list of the `dead`, which has the fixed and the large ones.
    fn sweep_weak(&mut self, is_live: &dyn Fn(Cell) -> bool, dead: &[Cell]);
    /// Whether a long pause should end early, and leave the rest of its work to later ones.
    fn is_interrupted(&self) -> bool {
        false
    }
}

impl Heap {
    /// Collects.
    ///
    /// # Safety
    /// `roots` reports every reference to a cell that is used afterwards, and the rules in the crate's
    /// documentation hold.
    pub unsafe fn collect(&mut self, kind: Collection, roots: &mut dyn Roots) {
        let (started, before) = (Instant::now(), self.footprint());
        self.verify();
        let stress_wants_cycle = self.policy.count_collection(self.cycle.is_some());
        self.cycle.iter_mut().for_each(|cycle| cycle.credit_helper());
        if kind == Collection::Auto && self.helper_keeps_up() {
            return self.schedule();
        }
        let pause = match kind {
            Collection::Full | Collection::Shrink => self.collect_all(roots, kind == Collection::Shrink),
            Collection::Rest if self.cycle.is_none() => self.rest(roots),
            _ if self.cycle.is_some() => self.continue_cycle(roots, kind == Collection::Young),
            Collection::Young | Collection::Rest => self.collect_young(roots, false),
            Collection::Auto => self.collect_due(roots, stress_wants_cycle),
        };
        self.sweep();
        self.old.supply.trim(self.spare_allowance(), RELEASED_BLOCKS_PER_PAUSE);
        self.schedule();
        self.verify();
        self.record_pause(pause, started.elapsed(), before);
    }

    fn collect_due(&mut self, roots: &mut dyn Roots, stress_wants_cycle: bool) -> Pause {
        if self.is_sweeping() {
            return if self.young_is_due() { self.collect_young(roots, false) } else { Pause::Step };
        }
        // Young external memory may be all that is over the threshold, and is much cheaper to find.
        let old_bytes = self.old.bytes + self.external_bytes().saturating_sub(self.young_external);
        if !stress_wants_cycle && !self.policy.starts_cycle(old_bytes, self.counts.allocated_bytes) {
            return self.collect_young(roots, false);
        }
        let (compaction, budget) = if self.policy.is_stressed() {
            (Compaction::Everything, 0)
        } else {
            (Compaction::Bounded, if self.policy.expects_small_heap() { SMALL_HEAP } else { 0 })
        };
        if self.begin_cycle(roots, compaction, budget) { Pause::Full } else { Pause::MarkStart }
    }

    fn young_is_due(&self) -> bool {
        self.young_bytes() >= self.policy.nursery.size - self.policy.nursery.size / 8 || self.policy.is_stressed()
    }

    /// Scavenges or tenures the nursery. The marker, if any, must have been stopped.
    fn collect_young(&mut self, roots: &mut dyn Roots, promote_all: bool) -> Pause {
        let was_due = self.young_is_due();
        self.nursery.seal(&mut self.old);
        let cells = take(&mut self.nursery.bytes) + take(&mut self.young_large);
        let allocated = cells + take(&mut self.young_external);
        self.counts.allocated_bytes += cells;
        let (pause, mut promoted) = if self.nursery.tenuring {
            let promoted = self.tenure();
            roots.sweep_young(&Some);
            (Pause::Tenure, promoted)
        } else {
            let promotion = if promote_all { Promotion::ALL } else { self.policy.nursery.next_promotion() };
            let (survival, promoted) = self.scavenge(roots, promotion);
            self.counts.copied_bytes += survival.first + survival.second;
            if was_due && !self.policy.is_stressed() {
                self.policy.nursery.after_scavenge(allocated, survival);
            }
            (Pause::Scavenge, promoted)
        };
        self.lifetimes.note(allocated, &promoted);
        if let Some(cycle) = &mut self.cycle {
            cycle.promoted.append(&mut promoted);
        }
        self.aged_large = self.nursery.large.iter().map(|cell| cell.extent().bytes()).sum();
        self.large.age_cache(self.counts.allocated_bytes);
        self.nursery.tenuring = self.policy.tenures_next();
        pause
    }

    fn rest(&mut self, roots: &mut dyn Roots) -> Pause {
        let pause = self.collect_young(roots, true);
        self.start_afresh();
        self.release_spare(0, roots);
        self.rested_bytes = self.old.bytes;
        pause
    }

    fn release_spare(&mut self, kept_bytes: usize, roots: &dyn Roots) {
        self.large.release_cache();
        while self.old.supply.trim(kept_bytes, 8 * RELEASED_BLOCKS_PER_PAUSE) && !roots.is_interrupted() {}
    }

    /// Forgets the sizes that the heap has grown to. The nursery must be empty.
    fn start_afresh(&mut self) {
        self.policy.shrink();
        self.nursery.tenuring = false;
        (self.work, self.remembered, self.lifetimes, self.nursery.runs, self.nursery.drops) = Default::default();
    }

    fn collect_all(&mut self, roots: &mut dyn Roots, shrink: bool) -> Pause {
        // What a cycle under way has marked may have died since.
        self.abandon_cycle();
        let compaction = if self.policy.is_stressed() { Compaction::Everything } else { Compaction::Bounded };
        // Only after one cycle is it known which blocks are sparse.
        let is_complete = self.finish_sweeping(roots)
            && self.whole_cycle(roots, compaction)
            && (!shrink || self.whole_cycle(roots, Compaction::Thorough));
        if !is_complete {
            return Pause::Step;
        }
        if shrink {
            self.start_afresh();
        }
        self.release_spare(if shrink { 0 } else { self.spare_allowance() }, roots);
        if shrink { Pause::Shrink } else { Pause::Full }
    }

    /// Marks and sweeps, and returns whether it got to the end.
    fn whole_cycle(&mut self, roots: &mut dyn Roots, compaction: Compaction) -> bool {
        if self.begin_cycle(roots, compaction, usize::MAX) {
            return self.finish_sweeping(roots);
        }
        self.abandon_cycle();
        false
    }

    /// Returns whether it was not interrupted.
    fn finish_sweeping(&mut self, roots: &mut dyn Roots) -> bool {
        while self.is_settling && !roots.is_interrupted() {
            self.sweep();
        }
        !self.is_settling
    }

    /// Returns whether `budget` sufficed to conclude the cycle too. Sweeping must be complete.
    fn begin_cycle(&mut self, roots: &mut dyn Roots, compaction: Compaction, budget: usize) -> bool {
        self.collect_young(roots, true);
        let evacuating = compact::choose(&mut self.old, compaction);
        let marker = Marker::new(self.layouts, self.filler, self.shapes.clone(), SlotLog::new(compaction, &evacuating));
        let cycle = Cycle::new(marker, evacuating, take(&mut self.lifetimes), self.totals(), self.config.concurrent);
        let shared = cycle.shared.clone();
        self.cycle = Some(Box::new(cycle));
        let mut marker = shared.seize();
        let concluded = self.try_to_conclude(&mut marker, roots, budget);
        shared.resume(marker, self.config.concurrent);
        concluded
    }

    fn totals(&self) -> Totals {
        let allocated = self.counts.allocated_bytes + self.young_bytes();
        Totals { old: self.old.bytes, external: self.external_bytes(), allocated }
    }

    /// How many bytes `cycle` should have scanned by now.
    fn marking_goal(&self, cycle: &Cycle) -> usize {
        let (then, now) = (cycle.initial, self.totals());
        let promoted = now.old.saturating_sub(then.old) + now.external.saturating_sub(then.external);
        self.policy.marking_goal(then.old, promoted, now.allocated.saturating_sub(then.allocated), cycle.excused)
    }

    /// Whether marking is under way and ahead of its goal, and nothing else is due.
    fn helper_keeps_up(&self) -> bool {
        let is_ahead = |cycle: &Cycle| cycle.shared.progress().is_some_and(|work| work >= self.marking_goal(cycle));
        !self.young_is_due() && self.cycle.as_deref().is_some_and(is_ahead)
    }

    fn continue_cycle(&mut self, roots: &mut dyn Roots, scavenge: bool) -> Pause {
        let cycle = self.cycle.as_ref().expect("a cycle is under way");
        let (shared, attempts, goal) = (cycle.shared.clone(), cycle.attempts, self.marking_goal(cycle));
        let scavenge = scavenge || self.young_is_due();
        let mut marker = shared.seize();
        let is_ending = marker.is_done();
        let mut pause = if is_ending || scavenge { self.collect_young(roots, is_ending) } else { Pause::Step };
        let cycle = self.cycle.as_mut().expect("a cycle is under way");
        cycle.adopt(&mut marker);
        if is_ending {
            cycle.shade_from_promoted(self.layouts, &self.shapes);
            // The budget grows, so that a mutator that keeps finding the marker more work cannot put the end off.
            let budget = STEP_BUDGET.saturating_mul(1 + attempts as usize / 4);
            pause = if self.try_to_conclude(&mut marker, roots, budget) { Pause::MarkEnd } else { Pause::Step };
        } else {
            cycle.hand_over(&mut marker);
            let lag = goal.saturating_sub(marker.work);
            // A mutator that allocates big cells comes by rarely, and has to do more each time.
            let budget = if self.policy.is_stressed() { STRESS_BUDGET } else { lag.min(STEP_BUDGET.max(lag / 16)) };
            cycle.mark(&mut marker, budget, roots);
        }
        shared.resume(marker, self.config.concurrent);
        self.cycle.iter_mut().for_each(|cycle| cycle.shade_from_promoted(self.layouts, &self.shapes));
        pause
    }

    /// Marks the roots and up to `budget` bytes, and concludes the cycle if that was all. The nursery must be empty.
    fn try_to_conclude(&mut self, marker: &mut Marker, roots: &mut dyn Roots, budget: usize) -> bool {
        let cycle = self.cycle.as_mut().expect("a cycle is under way");
        cycle.attempts += 1;
        cycle.hand_over(marker);
        let pins = conservative::old_cells(roots, &self.old.blocks, &self.large);
        pins.iter().for_each(|&cell| marker.mark(cell));
        roots.precise(true, &mut |word| Cell::from_word(*word).into_iter().for_each(|cell| marker.mark(cell)));
        cycle.mark(marker, budget, roots);
        let Some(mut cycle) = self.cycle.take_if(|_| marker.is_done()) else { return false };

        cycle.unshade();
        if !self.policy.is_stressed() && self.policy.nursery.after_cycle(cycle.lifetimes.judge()) {
            self.nursery.tenuring = false;
        }
        marker.clear_weak();
        self.verify_marks();
        roots.sweep_weak(&is_live, &self.dead_fixed_cells());
        self.shapes.iter_mut().for_each(|entry| *entry = entry.filter(|shape| Bitmap::Marks.get(shape.address())));

        self.floating_bytes = self.old.bytes.saturating_sub(cycle.initial.old).min(marker.marked_bytes);
        let blocks = self.old.take_blocks();
        let slots = marker.slots.slots.iter().chain(&cycle.slots.slots).copied();
        self.counts.compacted_bytes += self.evacuate(&cycle.evacuating, &pins, slots, roots);
        self.old.bytes = marker.marked_bytes;
        self.old.unswept = blocks;
        self.large.unswept = take(&mut self.large.cells);
        self.marked_bytes = marker.marked_bytes;
        self.counts.cycles += 1;
        self.policy.weigh_cycle(cycle.own_work, self.counts.allocated_bytes);
        self.settle();
        true
    }

    fn dead_fixed_cells(&self) -> Vec<Cell> {
        let mut dead: Vec<Cell> = self.large.cells.iter().copied().filter(|&cell| !is_live(cell)).collect();
        let fixed = self.old.blocks.iter().filter(|block| block.is(Flag::Fixed));
        fixed.for_each(|block| dead.extend(block.unmarked_cells()));
        dead
    }

    /// Stops marking and forgets the marks.
    pub(crate) fn abandon_cycle(&mut self) {
        let Some(mut cycle) = self.cycle.take() else { return };
        let shared = cycle.shared.clone();
        let mut marker = shared.seize();
        cycle.unshade();
        marker.abandon();
        shared.resume(marker, false);
        self.old.blocks.iter().for_each(|block| block.clear_marks());
        self.large.cells.iter().for_each(|&cell| large::prefix(cell).marked.store(false, Relaxed));
    }

    pub(crate) fn is_sweeping(&self) -> bool {
        !self.old.unswept.is_empty() || !self.large.unswept.is_empty()
    }

    fn sweep(&mut self) {
        if self.is_settling {
            self.old.sweep(SWEPT_BLOCKS_PER_PAUSE);
            self.large.sweep(SWEPT_LARGE_BYTES_PER_PAUSE, self.layouts);
            self.settle();
        }
    }

    /// Takes stock after a cycle, and again as its destructors release external memory.
    fn settle(&mut self) {
        self.is_settling = self.is_sweeping();
        self.live_bytes = self.marked_bytes + self.external_bytes();
        self.policy.after_cycle(self.live_bytes, self.floating_bytes);
        if !self.is_settling {
            let is_fragmented = self.policy.has_excess(self.old.blocks.len() * BLOCK_BYTES)
                && !compact::worthwhile_blocks(&mut self.old).is_empty();
            self.policy.plan_review(self.counts.allocated_bytes, self.live_bytes, is_fragmented);
        }
    }

    fn spare_allowance(&self) -> usize {
        let in_use = self.footprint() - self.old.supply.spare_bytes();
        self.policy.spare_allowance(self.old.bytes, in_use)
    }

    /// Decides when the next pause is due.
    pub(crate) fn schedule(&mut self) {
        self.wants_collection = false;
        self.old.supply.has_room_for_chunk = self.footprint() + 2 * CHUNK_BYTES <= self.policy.limit;
        self.old.supply.may_prepare = self.config.concurrent;
        let in_cycle = self.cycle.is_some() || self.is_sweeping();
        // A tight limit keeps the nursery small anyway, and leaves no room for what is promoted early.
        let is_small = self.footprint() <= SMALL_HEAP && self.policy.limit > SMALL_HEAP;
        self.wants_rest = !in_cycle && is_small && self.old.bytes > 2 * self.rested_bytes;
        self.next_pause = self.policy.next_pause(self.young_bytes(), in_cycle);
        self.next_old_pause = if in_cycle { self.old.bytes + STEP_BYTES } else { self.policy.threshold };
    }
}
