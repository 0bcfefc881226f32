//! Marks the old cells that are reachable, in slices of work that either thread can run.
//!
//! One thread marks at a time, and never during a scavenge. Between slices the marker holds only old cells, which do
//! not move until the cycle ends. It skips young cells: those that survive are marked when they are promoted.
//!
//! Marking is bound by cache misses, so it alternates between two tight loops: one reads slots and starts to fetch
//! their targets, and the other marks the targets that have had the longest to arrive.

use std::sync::atomic::Ordering::Relaxed;

use crate::block::{Bitmap, Block, Flag};
use crate::cell::{Cell, IMMORTAL, LARGE, Layout, OLD, Run, Slot, WORD, Weak};
use crate::compact::SlotLog;
use crate::ephemerons::{Waiting, clear_if_dead};
use crate::large;
use crate::platform::prefetch;

/// The most slots of one cell that are read at a time. Whole pairs, for ephemerons.
const SLICE_WORDS: usize = 64;
/// How many targets are on their way into the cache while others are marked.
const IN_FLIGHT: usize = 48;
/// How much of a cell is fetched before its size is known.
const FETCHED_WORDS: usize = 7;
const QUEUE_LENGTH: usize = (2 * IN_FLIGHT + SLICE_WORDS).next_power_of_two();

/// Whether this cycle keeps `cell` as things stand.
#[inline]
pub(crate) fn is_live(cell: Cell) -> bool {
    match cell.state() & (OLD | IMMORTAL | LARGE) {
        OLD => Bitmap::Marks.get(cell.address()),
        state if state == OLD | LARGE => large::prefix(cell).marked.load(Relaxed),
        _ => true,
    }
}

/// Slots and the pointers that they held, oldest first.
struct Queue {
    /// Not on the stack, where a later scan could take what is left of them for roots.
    entries: Box<[(Slot, usize); QUEUE_LENGTH]>,
    pushed: usize,
    popped: usize,
}

impl Queue {
    #[inline(always)]
    fn len(&self) -> usize {
        self.pushed - self.popped
    }

    /// Adds the slots of `run` that hold a pointer other than `filler`, and starts to fetch what marking will read.
    #[inline(always)]
    fn push(&mut self, run: Run, filler: usize) {
        for slot in run.slots() {
            if let Some(address) = slot.target().map(Cell::address).filter(|&address| address != filler) {
                prefetch(address);
                prefetch(address + (FETCHED_WORDS - 1) * WORD);
                prefetch(Bitmap::Marks.address(address));
                self.entries[self.pushed % QUEUE_LENGTH] = (slot, address);
                self.pushed += 1;
            }
        }
    }

    #[inline(always)]
    fn pop(&mut self) -> (Slot, Cell) {
        let (slot, address) = self.entries[self.popped % QUEUE_LENGTH];
        self.popped += 1;
        (slot, Cell::at(address))
    }
}

pub(crate) struct Marker {
    layouts: &'static [Layout],
    /// The address of an immortal cell that is not worth a place in the queue.
    filler: usize,
    /// The slots of marked cells that have yet to be read.
    grey: Vec<Run>,
    /// The same for the pairs of ephemeron tables.
    pairs: Vec<Run>,
    /// The shape cells by id, but for those that have been reached.
    shapes: Vec<Option<Cell>>,
    /// The slots of the weak references that have been reached.
    references: Vec<Slot>,
    waiting: Waiting,
    pub slots: SlotLog,
    /// The size of all marked cells.
    pub marked_bytes: usize,
    /// The bytes dealt with so far: the measure of progress.
    pub work: usize,
}

// SAFETY: the cells stay in place, and the heap stops the marker before it frees any.
unsafe impl Send for Marker {}

impl Marker {
    pub fn new(layouts: &'static [Layout], filler: usize, shapes: Vec<Option<Cell>>, slots: SlotLog) -> Marker {
        let (grey, pairs, references, waiting, marked_bytes, work) = Default::default();
        Marker { layouts, filler, grey, pairs, shapes, references, waiting, slots, marked_bytes, work }
    }

    pub fn is_done(&self) -> bool {
        self.grey.is_empty() && self.pairs.is_empty()
    }

    /// Drops all work, so that the cells may be freed.
    pub fn abandon(&mut self) {
        (self.grey, self.pairs) = Default::default();
    }

    /// Marks a cell to which no slot needs updating.
    #[inline(never)]
    pub fn mark(&mut self, cell: Cell) {
        self.mark_from(None, cell);
    }

    /// Marks a run of cells that have been promoted since the marker last ran. The barrier sees to their slots.
    pub fn mark_promoted(&mut self, run: Run) {
        Bitmap::Marks.set_run(run);
        self.marked_bytes += run.bytes();
    }

    #[inline(always)]
    fn mark_from(&mut self, slot: Option<Slot>, cell: Cell) {
        let state = cell.state() & (OLD | IMMORTAL | LARGE);
        if state == OLD {
            if let Some(slot) = slot {
                self.slots.note(slot, Block::of(cell));
            }
            if !Bitmap::Marks.get(cell.address()) {
                let words = cell.header().words as usize;
                Bitmap::Marks.set_run(Run { start: cell.address(), end: cell.slot(words).0 });
                self.turn_grey(cell, words);
            }
        } else if state == OLD | LARGE {
            self.mark_large(cell);
        }
    }

    #[cold]
    fn mark_large(&mut self, cell: Cell) {
        if !large::prefix(cell).marked.swap(true, Relaxed) {
            self.turn_grey(cell, cell.words());
        }
    }

    #[inline(always)]
    fn turn_grey(&mut self, cell: Cell, words: usize) {
        self.marked_bytes += words * WORD;
        if !self.waiting.is_empty() && (cell.has(LARGE) || Block::of(cell).is(Flag::HasKeys)) {
            self.wake_ephemerons(cell);
        }
        let layout = cell.layout(self.layouts);
        if layout.has_shape
            && let Some(entry) = self.shapes.get_mut(cell.header().shape.load(Relaxed) as usize)
            && let Some(shape) = *entry
        {
            *entry = None;
            self.mark(shape);
        }
        let traced = layout.traced_run(cell, words);
        self.work += words * WORD - traced.bytes();
        let strong = if layout.weak == Weak::No { traced } else { self.set_aside_weak(traced, layout.weak) };
        if strong.bytes() != 0 {
            if words > FETCHED_WORDS {
                prefetch(strong.end - WORD);
            }
            self.grey.push(strong);
        }
    }

    /// Gives the strong slots.
    #[cold]
    fn set_aside_weak(&mut self, mut traced: Run, weak: Weak) -> Run {
        if weak == Weak::Ephemerons {
            self.pairs.push(traced);
            return Run::default();
        }
        self.references.extend(traced.bump(1).map(Slot));
        traced
    }

    /// Deals with about `budget` bytes, or all that is left.
    pub fn run(&mut self, budget: usize) {
        let goal = self.work.saturating_add(budget);
        let mut queue = Queue { entries: Box::new([(Slot(0), 0); QUEUE_LENGTH]), pushed: 0, popped: 0 };
        loop {
            let has_more = self.work < goal && self.fill(&mut queue);
            if !has_more && queue.len() == 0 {
                return;
            }
            let left = if queue.len() >= 2 * IN_FLIGHT { IN_FLIGHT } else { queue.len() / 2 };
            while queue.len() > left {
                let (slot, cell) = queue.pop();
                self.mark_from(Some(slot), cell);
            }
        }
    }

    /// Reads a bounded number of slots into the queue. Returns whether any work is left.
    #[inline(always)]
    fn fill(&mut self, queue: &mut Queue) -> bool {
        let (filler, mut bytes) = (self.filler, 0);
        while queue.len() < 2 * IN_FLIGHT
            && bytes < 4 * SLICE_WORDS * WORD
            && let Some(slice) = take_slice(&mut self.grey)
        {
            bytes += slice.bytes();
            queue.push(slice, filler);
        }
        self.work += bytes;
        if bytes == 0 && queue.len() < IN_FLIGHT {
            self.scan_pairs();
        }
        !self.is_done()
    }

    #[inline(never)]
    fn scan_pairs(&mut self) {
        let Some(mut run) = take_slice(&mut self.pairs) else { return };
        self.work += run.bytes();
        while let Some(pair) = run.bump(2).map(Slot) {
            match pair.target() {
                Some(key) if !is_live(key) && pair.next().target().is_none() => self.waiting.plain.push(pair),
                Some(key) if !is_live(key) => self.waiting.insert(key, pair),
                None if pair.next().target().is_none() => {}
                _ => self.grey.push(pair.pair()),
            }
        }
    }

    #[inline(never)]
    fn wake_ephemerons(&mut self, key: Cell) {
        self.grey.extend(self.waiting.remove(key).map(Slot::pair));
    }

    /// Sees that weak slots, whose targets are marked, follow them if they move.
    fn record_slots(&mut self, run: Run) {
        for slot in run.slots() {
            slot.target().into_iter().for_each(|target| self.mark_from(Some(slot), target));
        }
    }

    /// Clears the weak references and ephemerons whose targets have died. Marking must be complete.
    pub fn clear_weak(&mut self) {
        for slot in std::mem::take(&mut self.references) {
            match slot.target() {
                Some(target) if !is_live(target) => slot.set(0),
                _ => self.record_slots(Run { start: slot.0, end: slot.next().0 }),
            }
        }
        for pair in std::mem::take(&mut self.waiting.plain) {
            if !clear_if_dead(pair) {
                self.record_slots(pair.pair());
            }
        }
        self.waiting.clear_dead();
    }
}

/// Takes the first few words of the last run.
#[inline(always)]
fn take_slice(runs: &mut Vec<Run>) -> Option<Run> {
    let last = runs.last_mut()?;
    if last.bytes() <= SLICE_WORDS * WORD {
        return runs.pop();
    }
    last.bump(SLICE_WORDS).map(|start| Run { start, end: last.start })
}
