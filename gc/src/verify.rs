//! Checks the invariants of the barrier and the marker over the whole heap, when the configuration asks for it.

use std::sync::atomic::Ordering::Relaxed;

use foldhash::HashSet;

use crate::barrier::Card;
use crate::cell::{Cell, FORWARDED, IMMORTAL, LARGE, OLD, POISON, SHADED, Slot, WORD};
use crate::heap::Heap;
use crate::mark::is_live;

fn describe(cell: Cell, slot: Slot) -> String {
    let (index, kind, words) = ((slot.0 - cell.address()) / WORD, cell.header().kind, cell.words());
    format!("word {index} ({:#x}) of {cell:?} (kind {kind}, {words} words, state {:#x})", slot.get(), cell.state())
}

impl Heap {
    /// The old cells that no cycle has found dead.
    fn old_cells(&self) -> impl Iterator<Item = Cell> {
        let swept = self.old.blocks.iter().flat_map(|block| block.cells());
        let unswept = self.old.unswept.iter().flat_map(|block| block.marked_cells());
        let large = self.large.unswept.iter().copied().filter(|&cell| is_live(cell));
        swept.chain(unswept).chain(large).chain(self.large.cells.iter().copied())
    }

    /// Every pointer leads to a cell, and those from old cells to young ones are remembered.
    pub(crate) fn verify(&self) {
        if !self.config.verify {
            return;
        }
        let young = self.nursery.filled().flat_map(|run| run.cells()).chain(self.nursery.large.iter().copied());
        let young = young.inspect(|cell| assert!(!cell.has(OLD | FORWARDED), "{cell:?} is not young"));
        let old = self.old_cells().inspect(|cell| assert!(cell.is_old(), "{cell:?} is not old"));
        let cells: HashSet<Cell> = young.chain(old).collect();
        let cards: HashSet<usize> = self.remembered.cards.iter().map(|card| card.base).collect();
        assert_eq!(cards.len(), self.remembered.cards.len(), "a card is listed twice");
        let pairs = self.remembered.pairs.iter().flat_map(|pair| pair.pair().slots());
        let pairs: HashSet<usize> = pairs.map(|slot| slot.0).collect();
        for &cell in &cells {
            for slot in cell.layout(self.layouts).slots(cell) {
                let Some(target) = slot.target() else { continue };
                let is_cell = cells.contains(&target) || is_immortal(target);
                assert!(is_cell, "{} points at no cell", describe(cell, slot));
                if cell.is_old() && !target.is_old() && !pairs.contains(&slot.0) {
                    let (card, bit) = Card::of(cell, slot);
                    let is_remembered = card.bits.load(Relaxed) & bit != 0 && cards.contains(&card.base);
                    assert!(is_remembered, "{} was stored without a barrier", describe(cell, slot));
                }
            }
        }
    }

    /// Once marking is complete and weak references are cleared, marked cells refer only to marked cells.
    pub(crate) fn verify_marks(&self) {
        if !self.config.verify {
            return;
        }
        for cell in self.old_cells().filter(|&cell| is_live(cell)) {
            let layout = cell.layout(self.layouts);
            for slot in layout.slots(cell) {
                assert!(slot.target().is_none_or(is_live), "{} points at an unmarked cell", describe(cell, slot));
            }
            if layout.has_shape
                && let Some(&Some(shape)) = self.shapes.get(cell.header().shape.load(Relaxed) as usize)
            {
                assert!(is_live(shape), "{} names an unmarked shape", describe(cell, cell.slot(0)));
            }
        }
    }
}

fn is_immortal(cell: Cell) -> bool {
    cell.address() as u64 != POISON && cell.state() & !LARGE == OLD | IMMORTAL | SHADED
}
