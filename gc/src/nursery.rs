//! The young cells: runs of small ones packed end to end, and a list of large ones.
//!
//! Runs normally lie in blocks of the nursery's own. While nearly everything survives, the nursery *tenures*: it
//! borrows holes of the old space, and its cells are promoted where they lie without being traced.

use std::sync::atomic::Ordering::Relaxed;

use crate::block::{BLOCK_WORDS, Bitmap, Block, CARD_BYTES, Flag};
use crate::cell::{Cell, LARGE, OLD, PINNED, Run, WORD};
use crate::heap::Heap;
use crate::old_space::{Area, OldSpace};

/// Smaller holes would send the mutator to the slow path too often.
const MIN_BORROWED_WORDS: usize = 32;
const FETCHED_BYTES: usize = 2 << 10;

#[derive(Default)]
#[repr(C)]
pub(crate) struct Nursery {
    /// What the fast path may hand out. It ends before `current` does when the slow path wants to be called.
    pub free: Run,
    /// The run being filled.
    pub current: Run,
    /// The filled runs.
    pub runs: Vec<Run>,
    pub blocks: Vec<Block>,
    pub large: Vec<Cell>,
    /// The small cells that have destructors.
    pub drops: Vec<Cell>,
    /// The small cells that have been pinned for good.
    pub pins: Vec<Cell>,
    /// Handed out since the last scavenge, the whole of `current` included.
    pub bytes: usize,
    /// Which of the two `SURVIVED` bits the last scavenge used.
    pub parity: usize,
    pub tenuring: bool,
}

impl Nursery {
    /// The bytes of the small cells allocated since the last scavenge.
    pub fn used_bytes(&self) -> usize {
        self.bytes - (self.current.end - self.free.start)
    }

    /// The runs of all small cells.
    pub fn filled(&self) -> impl Iterator<Item = Run> {
        self.runs.iter().copied().chain([Run { start: self.current.start, end: self.free.start }])
    }

    /// Files the current run.
    pub fn seal(&mut self, old: &mut OldSpace) {
        if self.free.start != self.current.start {
            self.runs.push(Run { start: self.current.start, end: self.free.start });
        }
        let rest = Run { start: self.free.start, end: self.current.end };
        if self.tenuring {
            old.take_back(Area::Movable, rest);
        }
        self.bytes -= rest.bytes();
        (self.free, self.current) = Default::default();
    }

    /// Makes the fast path stop after a short way, and starts to fetch the memory that comes next. Borrowed holes are
    /// cold, and too scattered for the processor to foresee.
    pub fn fetch_ahead(&mut self, old: &mut OldSpace) {
        self.free.end = self.free.end.min(self.free.start + FETCHED_BYTES);
        let mut next = Run { start: self.free.end, end: self.current.end };
        if next.bytes() < FETCHED_BYTES {
            next.prefetch();
            next = old.upcoming(Area::Movable, MIN_BORROWED_WORDS).unwrap_or_default();
        }
        Run { end: next.end.min(next.start + FETCHED_BYTES), ..next }.prefetch();
    }

    /// Starts a run of at least `words` words.
    pub fn refill(&mut self, old: &mut OldSpace, words: usize) {
        self.seal(old);
        self.current = if self.tenuring {
            old.exchange(Area::Movable, Run::default(), words.max(MIN_BORROWED_WORDS))
        } else {
            let block = old.supply.take();
            self.blocks.push(block);
            block.extent()
        };
        self.free = self.current;
        self.bytes += self.current.bytes();
    }
}

/// Makes a young cell old where it lies. Its block, or the cell itself if it is large, has yet to change hands.
#[inline(always)]
pub(crate) fn promote_in_place(cell: Cell) {
    let state = cell.state();
    cell.set_state(state & (LARGE | PINNED) | OLD);
    if state & LARGE == 0 {
        Bitmap::Cells.set(cell.address());
    }
}

/// The same for a run of small cells.
#[inline(never)]
fn promote_run(mut run: Run) {
    while run.start < run.end {
        let (card, mut bits) = (run.start, 0);
        let end = run.end.min((card | (CARD_BYTES - 1)) + 1);
        Run { start: card + 2 * CARD_BYTES, end: card + 3 * CARD_BYTES }.prefetch();
        while run.start < end {
            let cell = Cell::at(run.start);
            bits |= Bitmap::bit(run.start);
            run.start = cell.slot(cell.header().words as usize).0;
            cell.set_state(cell.state() & PINNED | OLD);
        }
        Bitmap::Cells.word(card).store(Bitmap::Cells.word(card).load(Relaxed) | bits, Relaxed);
    }
}

impl Heap {
    /// Makes every young cell old, dead or alive. A dead one is harmless, since all that it points at stays too.
    /// Gives the runs of the small ones.
    pub(crate) fn tenure(&mut self) -> Vec<Run> {
        let young = &mut self.nursery;
        let runs = std::mem::take(&mut young.runs);
        for &run in &runs {
            promote_run(run);
            let block = Block::containing(run.start);
            block.set_occupied_words((block.occupied_words() + run.bytes() / WORD).min(BLOCK_WORDS));
        }
        young.blocks.drain(..).for_each(|block| self.old.adopt(block));
        young.drops.drain(..).for_each(|cell| Block::of(cell).set(Flag::HasDrops, true));
        young.pins.clear();
        for cell in std::mem::take(&mut young.large) {
            promote_in_place(cell);
            self.adopt_large(cell);
        }
        self.remembered.clear();
        runs
    }

    /// Files a large cell that has become old.
    pub(crate) fn adopt_large(&mut self, cell: Cell) {
        self.large.cells.push(cell);
        self.old.bytes += cell.words() * WORD;
        if let Some(cycle) = &mut self.cycle {
            cycle.shade(cell);
        }
    }
}
