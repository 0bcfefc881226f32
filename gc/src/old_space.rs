//! The blocks of old small cells: allocation in their holes, and lazy sweeping.
//!
//! Sweeping a block works on its bitmaps, and touches no cell that has no destructor. A block's holes
//! are found only when the allocator reaches it. Cells that never move have blocks of their own, so that they keep no
//! others from being compacted.

use std::sync::atomic::Ordering::Relaxed;

use crate::block::{BLOCK_BYTES, BLOCK_WORDS, Bitmap, Block, BlockBits, CARD_BYTES, Flag};
use crate::cell::{Cell, FORWARDED, Layout, Run, WORD};
use crate::pool::Supply;

const MIN_HOLE_WORDS: usize = 4;
/// Of one class. More pile up only while nothing small enough is allocated, and the next sweep finds them again.
const MAX_LISTED_HOLES: usize = BLOCK_WORDS / MIN_HOLE_WORDS;
/// Fuller blocks are not worth searching for holes.
const MAX_RECYCLED_WORDS: usize = BLOCK_WORDS * 7 / 8;
/// How many blocks one allocation may search before it takes a free one.
const MAX_SEARCHED_BLOCKS: usize = 8;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Area {
    Movable,
    Fixed,
}

#[derive(Default)]
pub(crate) struct Allocator {
    /// What is left of the hole that cells are being bumped into.
    pub run: Run,
    /// Holes by the logarithm of their words.
    holes: Vec<Vec<Run>>,
    /// Swept blocks whose holes have not been listed, and the words that the cells of each take. Those show the holes
    /// without a cache miss for each cell.
    pub recyclable: Vec<(Block, Box<BlockBits>)>,
}

impl Allocator {
    #[inline]
    fn add_hole(&mut self, hole: Run) {
        if hole.bytes() >= MIN_HOLE_WORDS * WORD {
            let class = (hole.bytes() / WORD).ilog2() as usize;
            if self.holes.len() <= class {
                self.holes.resize_with(class + 1, Vec::new);
            }
            if self.holes[class].len() < MAX_LISTED_HOLES {
                self.holes[class].push(hole);
            }
        }
    }

    fn add_holes_of(&mut self, block: Block, occupied: &BlockBits) {
        block.holes(occupied).for_each(|hole| self.add_hole(hole));
        block.set_occupied_words(BLOCK_WORDS);
    }

    fn take_hole(&mut self, words: usize) -> Option<Run> {
        let lists = self.holes.get_mut(words.ilog2() as usize..)?;
        lists.iter_mut().find_map(|list| list.pop_if(|hole| hole.bytes() >= words * WORD))
    }

    /// Forgets the holes that have been listed. The next sweep finds them again.
    pub fn forget_holes(&mut self) {
        self.run = Run::default();
        self.holes.iter_mut().for_each(Vec::clear);
    }
}

pub(crate) struct OldSpace {
    pub supply: Supply,
    /// All blocks but those in `unswept`.
    pub blocks: Vec<Block>,
    pub unswept: Vec<Block>,
    /// What the last cycle found alive, and all that has been handed out since, large cells included.
    pub bytes: usize,
    allocators: [Allocator; 2],
    layouts: &'static [Layout],
    poison: bool,
}

impl OldSpace {
    pub fn new(layouts: &'static [Layout], poison: bool) -> OldSpace {
        let (supply, blocks, unswept, allocators) = Default::default();
        OldSpace { supply, blocks, unswept, bytes: 0, allocators, layouts, poison }
    }

    #[inline(always)]
    pub fn allocator(&mut self, area: Area) -> &mut Allocator {
        &mut self.allocators[area as usize]
    }

    /// Finds room for an old cell.
    #[inline]
    pub fn allocate(&mut self, area: Area, words: usize) -> usize {
        loop {
            if let Some(address) = self.allocator(area).run.bump(words) {
                Bitmap::Cells.set(address);
                return address;
            }
            let rest = self.allocator(area).run;
            self.allocator(area).run = self.exchange(area, rest, words);
        }
    }

    /// Takes back the unused `rest` of a run, and hands out one of at least `words` words.
    #[inline(never)]
    pub fn exchange(&mut self, area: Area, rest: Run, words: usize) -> Run {
        self.take_back(area, rest);
        let run = self.find_hole(area, words).unwrap_or_else(|| {
            let block = self.supply.take();
            block.set(Flag::Fixed, area == Area::Fixed);
            block.set_occupied_words(BLOCK_WORDS);
            self.blocks.push(block);
            block.extent()
        });
        Bitmap::Cells.prefetch(run);
        self.bytes += run.bytes();
        run
    }

    pub fn take_back(&mut self, area: Area, rest: Run) {
        self.bytes -= rest.bytes();
        self.allocator(area).add_hole(rest);
    }

    /// Where [`OldSpace::exchange`] is likely to go on.
    pub fn upcoming(&mut self, area: Area, words: usize) -> Option<Run> {
        self.find_hole(area, words).inspect(|&hole| self.allocator(area).add_hole(hole)).or(self.supply.upcoming())
    }

    fn find_hole(&mut self, area: Area, words: usize) -> Option<Run> {
        for _ in 0..MAX_SEARCHED_BLOCKS {
            let allocator = self.allocator(area);
            if let Some(hole) = allocator.take_hole(words) {
                return Some(hole);
            }
            match allocator.recyclable.pop() {
                Some((block, occupied)) => allocator.add_holes_of(block, &occupied),
                None if self.unswept.is_empty() => break,
                None => self.sweep(MAX_SEARCHED_BLOCKS),
            }
        }
        None
    }

    /// Takes over a young block in which cells have been promoted where they lie.
    pub fn adopt(&mut self, block: Block) {
        // Its holes count too: a run of nearly empty blocks must lead to a collection.
        self.bytes += BLOCK_BYTES;
        self.file(block, || {
            let mut occupied = [0; _];
            for slot in block.cells().flat_map(|cell| cell.extent().slots()) {
                occupied[(slot.0 - block.0) / CARD_BYTES] |= Bitmap::bit(slot.0);
            }
            occupied
        });
    }

    fn file(&mut self, block: Block, occupied: impl FnOnce() -> BlockBits) {
        self.blocks.push(block);
        if block.occupied_words() <= MAX_RECYCLED_WORDS {
            let area = if block.is(Flag::Fixed) { Area::Fixed } else { Area::Movable };
            self.allocator(area).recyclable.push((block, Box::new(occupied())));
        }
    }

    /// Gives up all blocks, for the caller to put in `unswept` once their dead cells may be reused.
    pub fn take_blocks(&mut self) -> Vec<Block> {
        for allocator in &mut self.allocators {
            allocator.forget_holes();
            allocator.recyclable.clear();
        }
        std::mem::take(&mut self.blocks)
    }

    /// Sweeps about `budget` blocks, and fewer if they have destructors to run.
    pub fn sweep(&mut self, mut budget: usize) {
        const COST_OF_DROPS: usize = 16;
        while budget > 0
            && let Some(block) = self.unswept.pop()
        {
            if let Some(later) = self.unswept.iter().rev().nth(1) {
                [Bitmap::Cells, Bitmap::Marks].iter().for_each(|bits| bits.prefetch(later.extent()));
            }
            budget = budget.saturating_sub(if block.is(Flag::HasDrops) { COST_OF_DROPS } else { 1 });
            self.sweep_block(block);
        }
    }

    fn sweep_block(&mut self, block: Block) {
        if self.poison || block.is(Flag::HasDrops) {
            block.unmarked_cells().for_each(|cell| self.bury(cell));
        }
        let marks = Bitmap::Marks.of(block).each_ref().map(|bits| bits.load(Relaxed));
        let words = marks.iter().map(|bits| bits.count_ones() as usize).sum();
        if words == 0 {
            block.reset();
            return self.supply.give(block);
        }
        for (cells, marks) in Bitmap::Cells.of(block).iter().zip(marks) {
            cells.store(cells.load(Relaxed) & marks, Relaxed);
        }
        block.set_occupied_words(words);
        block.clear_marks();
        self.file(block, || marks);
    }

    fn bury(&self, cell: Cell) {
        if !cell.has(FORWARDED) {
            cell.layout(self.layouts).finalize(cell);
        }
        if self.poison {
            cell.extent().poison();
        }
    }
}

impl Drop for OldSpace {
    fn drop(&mut self) {
        self.unswept.iter().for_each(|block| block.clear_marks());
        for &block in self.blocks.iter().chain(&self.unswept) {
            if block.is(Flag::HasDrops) {
                block.cells().for_each(|cell| self.bury(cell));
            }
            block.reset();
            self.supply.give(block);
        }
    }
}
