//! Marks the old cells that are reachable, in slices of work that either thread can run.
//!
//! One thread marks at a time, and never during a scavenge. Between slices the marker holds only old cells, which do
//! not move until the cycle ends. It skips young cells: those that survive reach it when they are promoted.

use std::sync::atomic::Ordering::Relaxed;

use crate::block::{Bitmap, Block, Flag};
use crate::cell::{Cell, IMMORTAL, LARGE, Layout, OLD, Run, Slot, WORD, Weak};
use crate::compact::SlotLog;
use crate::ephemerons::{Waiting, clear_if_dead};
use crate::large;
use crate::platform::prefetch;

/// The most bytes of one cell that are scanned without a chance to stop. Whole pairs, for ephemerons.
const SLICE_BYTES: usize = 8 << 10;
const QUEUE_LENGTH: usize = 32;

/// Whether this cycle keeps `cell` as things stand.
#[inline]
pub(crate) fn is_live(cell: Cell) -> bool {
    match cell.state() & (OLD | IMMORTAL | LARGE) {
        OLD => Bitmap::Marks.get(cell.address()),
        state if state == OLD | LARGE => large::prefix(cell).marked.load(Relaxed),
        _ => true,
    }
}

/// References whose targets are being fetched into the cache, oldest first.
struct Queue {
    entries: [(Slot, Option<Cell>); QUEUE_LENGTH],
    pushed: usize,
    popped: usize,
}

impl Queue {
    #[inline(always)]
    fn pop(&mut self) -> Option<(Slot, Cell)> {
        (self.popped != self.pushed).then_some(())?;
        let (slot, cell) = self.entries[self.popped % QUEUE_LENGTH];
        self.popped += 1;
        Some((slot, cell?))
    }
}

pub(crate) struct Marker {
    layouts: &'static [Layout],
    /// Marked cells that have yet to be scanned.
    grey: Vec<Cell>,
    /// Runs of promoted cells that have yet to be marked.
    pub promoted: Vec<Run>,
    /// What remains to be scanned of big cells.
    slices: Vec<(Run, Weak)>,
    /// The shape cells by id, but for those that have been reached.
    shapes: Vec<Option<Cell>>,
    /// The slots of the weak references that have been reached.
    references: Vec<Slot>,
    waiting: Waiting,
    pub slots: SlotLog,
    /// The size of all marked cells.
    pub marked_bytes: usize,
    /// The bytes scanned so far: the measure of progress.
    pub work: usize,
}

// SAFETY: the cells stay in place, and the heap stops the marker before it frees any.
unsafe impl Send for Marker {}

impl Marker {
    pub fn new(layouts: &'static [Layout], shapes: Vec<Option<Cell>>, slots: SlotLog) -> Marker {
        let (grey, promoted, slices, references, waiting) = Default::default();
        Marker { layouts, grey, promoted, slices, shapes, references, waiting, slots, marked_bytes: 0, work: 0 }
    }

    pub fn is_done(&self) -> bool {
        self.grey.is_empty() && self.slices.is_empty() && self.promoted.is_empty()
    }

    /// Drops all work, so that the cells may be freed.
    pub fn abandon(&mut self) {
        (self.grey, self.slices, self.promoted) = Default::default();
    }

    /// Marks a cell to which no slot needs updating.
    pub fn mark(&mut self, cell: Cell) {
        self.mark_from(None, cell);
    }

    #[inline(always)]
    fn mark_from(&mut self, slot: Option<Slot>, cell: Cell) {
        match cell.state() & (OLD | IMMORTAL | LARGE) {
            OLD => {
                let block = Block::of(cell);
                if let Some(slot) = slot {
                    self.slots.note(slot, block);
                }
                if Bitmap::Marks.get(cell.address()) {
                    return;
                }
                Bitmap::Marks.set(cell.address());
                block.set_marked_words(block.marked_words() + cell.header().words as usize);
            }
            state if state == OLD | LARGE && !large::prefix(cell).marked.swap(true, Relaxed) => {}
            _ => return,
        }
        self.grey.push(cell);
    }

    /// Scans about `budget` bytes, or all that is left.
    pub fn run(&mut self, budget: usize) {
        let mut queue = Queue { entries: [(Slot(0), None); QUEUE_LENGTH], pushed: 0, popped: 0 };
        let goal = self.work.saturating_add(budget);
        while self.work < goal {
            if let Some(cell) = self.grey.pop() {
                self.scan(cell, &mut queue);
            } else if let Some((slot, cell)) = queue.pop() {
                self.mark_from(Some(slot), cell);
            } else if let Some((run, weak)) = self.slices.pop() {
                self.scan_slice(run, weak, &mut queue);
            } else if let Some(run) = self.promoted.pop() {
                run.cells().for_each(|cell| self.mark_from(None, cell));
            } else {
                break;
            }
        }
        while let Some((slot, cell)) = queue.pop() {
            self.mark_from(Some(slot), cell);
        }
    }

    #[inline(always)]
    fn follow(&mut self, slot: Slot, queue: &mut Queue) {
        let Some(target) = slot.target() else { return };
        prefetch(target.address());
        if queue.pushed - queue.popped == QUEUE_LENGTH
            && let Some((slot, cell)) = queue.pop()
        {
            self.mark_from(Some(slot), cell);
        }
        queue.entries[queue.pushed % QUEUE_LENGTH] = (slot, Some(target));
        queue.pushed += 1;
    }

    #[inline(always)]
    fn scan(&mut self, cell: Cell, queue: &mut Queue) {
        let (layout, words) = (cell.layout(self.layouts), cell.words());
        self.marked_bytes += words * WORD;
        if layout.has_shape
            && let Some(entry) = self.shapes.get_mut(cell.header().shape.load(Relaxed) as usize)
            && let Some(shape) = *entry
        {
            *entry = None;
            self.mark(shape);
        }
        if !self.waiting.is_empty() && (cell.has(LARGE) || Block::of(cell).is(Flag::HasKeys)) {
            self.wake_ephemerons(cell);
        }
        let traced = layout.traced_run(cell, words);
        self.work += words * WORD - traced.bytes();
        if layout.weak != Weak::No || traced.bytes() > SLICE_BYTES {
            return self.defer(cell, traced, layout.weak);
        }
        self.work += traced.bytes();
        for slot in traced.slots() {
            self.follow(slot, queue);
        }
    }

    #[cold]
    fn defer(&mut self, cell: Cell, mut traced: Run, weak: Weak) {
        if weak == Weak::Reference {
            self.references.push(cell.slot(1));
            traced.start = traced.start.max(cell.slot(2).0).min(traced.end);
        }
        self.slices.push((traced, weak));
    }

    #[inline(never)]
    fn scan_slice(&mut self, mut run: Run, weak: Weak, queue: &mut Queue) {
        if run.bytes() > SLICE_BYTES {
            self.slices.push((Run { start: run.start + SLICE_BYTES, end: run.end }, weak));
            run.end = run.start + SLICE_BYTES;
        }
        self.work += run.bytes();
        if weak != Weak::Ephemerons {
            return run.slots().for_each(|slot| self.follow(slot, queue));
        }
        while let Some(pair) = run.bump(2).map(Slot) {
            match pair.target() {
                Some(key) if !is_live(key) && pair.next().target().is_none() => self.waiting.plain.push(pair),
                Some(key) if !is_live(key) => self.waiting.insert(key, pair),
                _ => self.mark_pair(pair),
            }
        }
    }

    #[inline(never)]
    fn wake_ephemerons(&mut self, key: Cell) {
        let mut pairs = self.waiting.remove(key);
        while let Some(pair) = self.waiting.next(&mut pairs) {
            self.mark_pair(pair);
        }
    }

    fn mark_pair(&mut self, pair: Slot) {
        for slot in [pair, pair.next()] {
            if let Some(target) = slot.target() {
                self.mark_from(Some(slot), target);
            }
        }
    }

    /// Clears the weak references and ephemerons whose targets have died. Marking must be complete.
    pub fn clear_weak(&mut self) {
        for slot in std::mem::take(&mut self.references) {
            match slot.target() {
                Some(target) if is_live(target) => self.mark_from(Some(slot), target),
                Some(_) => slot.set(0),
                None => {}
            }
        }
        for pair in std::mem::take(&mut self.waiting.plain) {
            if !clear_if_dead(pair) {
                self.mark_pair(pair);
            }
        }
        self.waiting.clear_dead();
    }
}
