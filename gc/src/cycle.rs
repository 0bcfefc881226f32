//! The mutator's side of a cycle whose marking is under way: what it has to tell the marker, and how the helper fares.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use crate::block::{Bitmap, Block};
use crate::cell::{Cell, LARGE, Layout, OLD, Run, SHADED, Slot};
use crate::collect::Roots;
use crate::compact::SlotLog;
use crate::helper::SharedMarker;
use crate::lifetimes::Lifetimes;
use crate::mark::{Marker, is_live};
use crate::platform::prefetch;
use crate::policy::STEP_BYTES;

/// How many cells may keep their `SHADED` bit once the marker knows of them. The last pause has to clear it.
const MAX_SHADED: usize = 16 << 10;

/// Byte counts of a heap at one time.
#[derive(Clone, Copy)]
pub(crate) struct Totals {
    pub old: usize,
    pub external: usize,
    /// All young allocation so far.
    pub allocated: usize,
}

pub(crate) struct Cycle {
    pub shared: Arc<SharedMarker>,
    /// Old cells that this cycle must keep, among them all with the `SHADED` bit, and how many the marker has had.
    shaded: Vec<Cell>,
    handed: usize,
    /// Runs of cells promoted in this pause.
    pub promoted: Vec<Run>,
    pub lifetimes: Lifetimes,
    pub slots: SlotLog,
    pub evacuating: Vec<Block>,
    pub initial: Totals,
    /// How often the roots have been marked.
    pub attempts: u32,
    /// The marker's work when the mutator last came by.
    seen_work: usize,
    /// The bytes that the mutator has marked or scanned itself.
    pub own_work: usize,
    /// The allocation that calls for no marking from the mutator, because the helper was waking or at work.
    pub excused: usize,
}

impl Cycle {
    pub fn new(
        marker: Marker,
        evacuating: Vec<Block>,
        lifetimes: Lifetimes,
        initial: Totals,
        concurrent: bool,
    ) -> Cycle {
        Cycle {
            slots: marker.slots.clone(),
            shared: SharedMarker::new(marker),
            shaded: Vec::new(),
            handed: 0,
            promoted: Vec::new(),
            lifetimes,
            evacuating,
            initial,
            attempts: 0,
            seen_work: 0,
            own_work: 0,
            excused: if concurrent { 2 * STEP_BYTES } else { 0 },
        }
    }

    /// Makes sure that this cycle keeps an old cell that will not move.
    #[inline]
    pub fn shade(&mut self, cell: Cell) {
        if !cell.has(SHADED) && (self.shaded.len() < MAX_SHADED || !is_live(cell)) {
            cell.set_state(cell.state() | SHADED);
            self.shaded.push(cell);
        }
    }

    /// The barrier for an old `target` that is not shaded.
    #[inline(never)]
    pub fn note_store(&mut self, slot: Slot, target: Cell) {
        if target.has(LARGE) || !self.slots.note(slot, Block::of(target)) {
            self.shade(target);
        } else {
            // The next slot that points at it must be recorded too.
            self.shaded.push(target);
        }
    }

    /// While the helper marks at full speed, the mutator could only take its place.
    pub fn credit_helper(&mut self) {
        let work = self.shared.progress().unwrap_or(self.seen_work);
        if work > std::mem::replace(&mut self.seen_work, work) {
            self.excused += STEP_BYTES;
        }
    }

    /// Marks the runs that a young collection has just promoted.
    pub fn adopt(&mut self, marker: &mut Marker) {
        self.promoted.iter().for_each(|&run| Bitmap::Marks.prefetch(run));
        self.promoted.iter().for_each(|&run| marker.mark_promoted(run));
    }

    /// Does for those runs what the barrier would have, had their cells been old when they were written. They are
    /// still in this core's cache, and the helper can go on marking meanwhile.
    pub fn shade_from_promoted(&mut self, layouts: &[Layout], shapes: &[Option<Cell>]) {
        while let Some(run) = self.promoted.pop() {
            self.own_work += run.bytes();
            for cell in run.cells() {
                prefetch(cell.address() + 512);
                let layout = cell.layout(layouts);
                if layout.has_shape {
                    self.shade_shape(cell, shapes);
                }
                for slot in layout.traced_run(cell, cell.header().words as usize).slots() {
                    if !(run.start..run.end).contains(&(slot.get() as usize))
                        && let Some(target) = Cell::from_word(slot.get())
                        && target.state() & (OLD | SHADED) == OLD
                    {
                        self.note_store(slot, target);
                    }
                }
            }
        }
    }

    #[inline(always)]
    pub fn shade_shape(&mut self, cell: Cell, shapes: &[Option<Cell>]) {
        if let Some(&Some(shape)) = shapes.get(cell.header().shape.load(Relaxed) as usize) {
            self.shade(shape);
        }
    }

    pub fn hand_over(&mut self, marker: &mut Marker) {
        self.shaded[self.handed..].iter().for_each(|&cell| marker.mark(cell));
        self.handed = self.shaded.len();
        if self.handed >= MAX_SHADED {
            self.unshade();
        }
    }

    /// Has the mutator mark about `budget` bytes, or less if it is interrupted.
    pub fn mark(&mut self, marker: &mut Marker, budget: usize, roots: &dyn Roots) {
        const UNINTERRUPTED_BYTES: usize = 1 << 20;
        let (start, goal) = (marker.work, marker.work.saturating_add(budget));
        while marker.work < goal && !marker.is_done() && !roots.is_interrupted() {
            marker.run(UNINTERRUPTED_BYTES.min(goal - marker.work));
        }
        (self.seen_work, self.own_work) = (marker.work, self.own_work + marker.work - start);
    }

    /// Must come before any cell is moved or freed.
    pub fn unshade(&mut self) {
        self.shaded.drain(..).for_each(|cell| cell.set_state(cell.state() & !SHADED));
        self.handed = 0;
    }
}
