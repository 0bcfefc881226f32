//! Finds the cells that ambiguous words point at, into, or just past.
//!
//! The words are sorted and each part of the heap looks for its own, so no word is ever dereferenced and the heap
//! needs no index of its memory.

use crate::block::{BLOCK_BYTES, Block, BlockFilter};
use crate::cell::{Cell, Run};
use crate::collect::Roots;
use crate::large::LargeSpace;
use crate::nursery::Nursery;

/// Ambiguous words, sorted.
struct Candidates(Vec<usize>);

impl Candidates {
    /// The filter spares sorting most of a deep stack.
    fn gather(roots: &mut dyn Roots, filter: &BlockFilter) -> Candidates {
        let mut words = Vec::new();
        roots.conservative(&mut |start, end| {
            let first = (start as usize).next_multiple_of(size_of::<usize>());
            for slot in (Run { start: first, end: end as usize & !(size_of::<usize>() - 1) }).slots() {
                // SAFETY: the roots vouch that the range is readable. The read is volatile because the compiler
                // may know parts of a stack to be uninitialized.
                let word = unsafe { (slot.0 as *const usize).read_volatile() };
                if word >= BLOCK_BYTES && word >> 48 == 0 && filter.admits(word) {
                    words.push(word);
                }
            }
        });
        words.sort_unstable();
        words.dedup();
        Candidates(words)
    }

    /// Those in `run` or at its end.
    fn within(&self, run: Run) -> &[usize] {
        let rest = &self.0[self.0.partition_point(|&word| word < run.start)..];
        &rest[..rest.iter().take_while(|&&word| word <= run.end).count()]
    }

    fn hit(&self, cell: Cell) -> bool {
        !self.within(cell.extent()).is_empty()
    }
}

/// The young cells that the roots may refer to, in no order.
pub(crate) fn young_cells(roots: &mut dyn Roots, nursery: &Nursery) -> Vec<Cell> {
    let extents = nursery.runs.iter().copied().chain(nursery.large.iter().map(|cell| cell.extent()));
    let candidates = Candidates::gather(roots, &BlockFilter::of(extents.map(|run| Run { end: run.end + 1, ..run })));
    let mut found: Vec<Cell> = nursery.large.iter().copied().filter(|&cell| candidates.hit(cell)).collect();
    for &run in &nursery.runs {
        let (mut words, mut cells) = (candidates.within(run), run.cells());
        while let Some(&word) = words.first()
            && let Some(cell) = cells.find(|cell| word <= cell.slot(cell.header().words as usize).0)
        {
            found.push(cell);
            // A word at the very end of this cell is also the address of the next.
            let end = cell.extent().end;
            words = &words[words.partition_point(|&word| word < end)..];
        }
    }
    found
}

/// The old cells that the roots may refer to, sorted. Sweeping must be complete.
pub(crate) fn old_cells(roots: &mut dyn Roots, blocks: &[Block], large: &LargeSpace) -> Vec<Cell> {
    let candidates = Candidates::gather(roots, &BlockFilter::ALL);
    let mut found: Vec<Cell> = large.cells.iter().copied().filter(|&cell| candidates.hit(cell)).collect();
    for &block in blocks {
        for &word in candidates.within(block.extent()) {
            let inside = [word - 1, word].into_iter().filter(|&address| Block::containing(address) == block);
            found.extend(inside.filter_map(|address| block.cell_before(address)).filter(|c| word <= c.extent().end));
        }
    }
    found.sort_unstable();
    found.dedup();
    found
}
