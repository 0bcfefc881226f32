//! Empties sparse blocks at the end of a cycle.
//!
//! The blocks are chosen before marking, and nothing is allocated in them afterwards. The marker and the barrier
//! record every slot that points into one, so moving their cells costs no pass over the heap.

use crate::block::{BLOCK_WORDS, Bitmap, Block, BlockFilter, Flag};
use crate::cell::{Cell, FORWARDED, OLD, PINNED, Slot, WORD};
use crate::collect::Roots;
use crate::heap::Heap;
use crate::old_space::{Area, OldSpace};

/// How much a cycle compacts.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Compaction {
    /// The sparsest blocks, for a short pause, and only if that frees a good share of the heap.
    Bounded,
    /// All blocks that are worth it.
    Thorough,
    /// Whatever can move, to expose stale pointers.
    Everything,
}

const BOUNDED_WORDS: usize = (3 << 20) / WORD;
const BOUNDED_SLOTS: usize = 128 << 10;

/// Slots that pointed into evacuating blocks when they were seen.
#[derive(Clone)]
pub(crate) struct SlotLog {
    pub slots: Vec<Slot>,
    limit: usize,
    evacuating: BlockFilter,
}

impl SlotLog {
    pub fn new(compaction: Compaction, evacuating: &[Block]) -> SlotLog {
        SlotLog {
            slots: Vec::new(),
            limit: if compaction == Compaction::Thorough { usize::MAX } else { BOUNDED_SLOTS },
            evacuating: BlockFilter::of(evacuating.iter().map(|block| block.extent())),
        }
    }

    /// Notes that `slot` points into `block`, and returns whether that is evacuating.
    #[inline(always)]
    pub fn note(&mut self, slot: Slot, block: Block) -> bool {
        self.evacuating.admits(block.0) && self.record(slot, block)
    }

    #[cold]
    fn record(&mut self, slot: Slot, block: Block) -> bool {
        if !block.is(Flag::Evacuating) {
            return false;
        }
        if self.slots.len() < self.limit {
            self.slots.push(slot);
        } else {
            block.set(Flag::Evacuating, false);
        }
        true
    }
}

fn sparse_blocks(old: &mut OldSpace, most_words: usize) -> Vec<Block> {
    let blocks = old.allocator(Area::Movable).recyclable.iter().map(|&(block, _)| block);
    blocks.filter(|block| block.occupied_words() <= most_words && !block.is(Flag::HasPins)).collect()
}

/// The blocks that a bounded compaction would choose from: none, unless they are a good share of the heap.
pub(crate) fn worthwhile_blocks(old: &mut OldSpace) -> Vec<Block> {
    let blocks = sparse_blocks(old, BLOCK_WORDS / 2);
    if blocks.len() < 2 + old.blocks.len() / 16 { Vec::new() } else { blocks }
}

/// Chooses the blocks to empty. Sweeping must be complete.
pub(crate) fn choose(old: &mut OldSpace, compaction: Compaction) -> Vec<Block> {
    let chosen = match compaction {
        Compaction::Bounded => {
            let mut blocks = worthwhile_blocks(old);
            blocks.sort_unstable_by_key(|block| block.occupied_words());
            let mut words = 0;
            blocks.retain(|block| {
                words += block.occupied_words();
                words <= BOUNDED_WORDS
            });
            blocks
        }
        Compaction::Thorough => sparse_blocks(old, BLOCK_WORDS * 3 / 4),
        Compaction::Everything => {
            old.allocator(Area::Movable).forget_holes();
            old.blocks.iter().copied().filter(|block| !block.is(Flag::Fixed)).collect()
        }
    };
    chosen.iter().for_each(|block| block.set(Flag::Evacuating, true));
    old.allocator(Area::Movable).recyclable.retain(|(block, _)| !block.is(Flag::Evacuating));
    chosen
}

fn update(slot: Slot) {
    if let Some(cell) = slot.target()
        && cell.has(FORWARDED)
    {
        slot.set(cell.forwarding().address() as u64);
    }
}

impl Heap {
    /// Moves the marked cells of `blocks`, but for the sorted `pins`, and returns their size. What stays behind is
    /// left unmarked for the sweep. The nursery must be empty.
    pub(crate) fn evacuate(
        &mut self,
        blocks: &[Block],
        pins: &[Cell],
        slots: impl Iterator<Item = Slot>,
        roots: &mut dyn Roots,
    ) -> usize {
        let mut copies = Vec::new();
        for &block in blocks.iter().filter(|block| block.is(Flag::Evacuating)).take_while(|_| !roots.is_interrupted()) {
            for cell in block.marked_cells() {
                if cell.has(PINNED) {
                    block.set(Flag::HasPins, true);
                } else if pins.binary_search(&cell).is_err() {
                    let words = cell.words();
                    let copy = cell.move_to(self.old.allocate(Area::Movable, words), words, OLD);
                    if block.is(Flag::HasDrops) && copy.layout(self.layouts).drop.is_some() {
                        Block::of(copy).set(Flag::HasDrops, true);
                    }
                    Bitmap::Marks.clear_run(cell.extent());
                    copies.push(copy);
                }
            }
        }
        if !copies.is_empty() {
            let rest = std::mem::take(&mut self.old.allocator(Area::Movable).run);
            self.old.take_back(Area::Movable, rest);
            slots.for_each(update);
            copies.iter().for_each(|&copy| copy.layout(self.layouts).slots(copy).for_each(update));
            let update_root = &mut |word: &mut u64| update(Slot(word as *mut u64 as usize));
            roots.precise(true, update_root);
            roots.weak(update_root);
        }
        copies.iter().map(|copy| copy.words() * WORD).sum()
    }
}
