//! Large cells never move. Each has an allocation of its own: a [`Prefix`], the cell, then a bit for each of its words
//! that remembers pointers to young cells.
//!
//! The memory of dead ones is kept for a while, by size class, since fresh pages cost far more than
//! clearing used ones.

use std::alloc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use crate::block::CHUNK_BYTES;
use crate::cell::{Cell, LARGE, Layout, Run, WORD, header_word};
use crate::platform;

/// Smaller allocations come from the global allocator.
const MIN_MAPPED_BYTES: usize = 256 << 10;
/// Traced ranges are 32-bit.
const MAX_WORDS: usize = u32::MAX as usize;
const CLASSES_PER_DOUBLING: usize = 8;
/// For how many bytes of allocation the cache keeps what nobody asks for, at least.
const CACHE_AGE: usize = 64 << 20;

#[repr(C, align(16))]
pub(crate) struct Prefix {
    pub marked: AtomicBool,
    pub words: usize,
}

#[inline(always)]
pub(crate) fn prefix<'a>(cell: Cell) -> &'a Prefix {
    // SAFETY: a large cell follows its prefix.
    unsafe { &*(cell.address() as *const Prefix).sub(1) }
}

/// The word that holds the remembered bit of word `index` of `cell`.
#[inline]
pub(crate) fn remembered_word(cell: Cell, index: usize) -> &'static AtomicU64 {
    cell.slot(prefix(cell).words + index / 64).atomic()
}

/// A size of allocation: a few bits of mantissa and an exponent.
#[derive(Clone, Copy)]
struct Class(usize);

impl Class {
    const SMALLEST_STEP: u32 = 10;

    fn of(words: usize) -> Class {
        let bytes = size_of::<Prefix>() + (words + words.div_ceil(64)) * WORD;
        let step = (bytes / CLASSES_PER_DOUBLING).ilog2();
        Class((step - Self::SMALLEST_STEP) as usize * CLASSES_PER_DOUBLING + bytes.div_ceil(1 << step))
    }

    fn bytes(self) -> usize {
        let doublings = self.0 / CLASSES_PER_DOUBLING - 1;
        (CLASSES_PER_DOUBLING + self.0 % CLASSES_PER_DOUBLING) << Self::SMALLEST_STEP << doublings
    }

    fn layout(self) -> alloc::Layout {
        alloc::Layout::from_size_align(self.bytes(), align_of::<Prefix>()).expect("sizes are capped")
    }

    fn allocate_zeroed(self) -> Option<usize> {
        if self.bytes() < MIN_MAPPED_BYTES {
            // SAFETY: the size is not zero.
            return Some(unsafe { alloc::alloc_zeroed(self.layout()) } as usize).filter(|&address| address != 0);
        }
        let address = platform::map(self.bytes())?;
        if self.bytes() >= 2 * CHUNK_BYTES {
            platform::use_huge_pages(address, self.bytes(), true);
        }
        Some(address)
    }

    fn release(self, address: usize) {
        // SAFETY: the address came from `allocate_zeroed` of this class, and its cell is dead.
        unsafe {
            if self.bytes() < MIN_MAPPED_BYTES {
                alloc::dealloc(address as *mut u8, self.layout());
            } else {
                platform::unmap(address, self.bytes());
            }
        }
    }
}

struct Cached {
    address: usize,
    epoch: usize,
}

#[derive(Default)]
pub(crate) struct LargeSpace {
    /// Old cells, but for those in `unswept`.
    pub cells: Vec<Cell>,
    pub unswept: Vec<Cell>,
    /// The memory of all large cells, young or old.
    pub used_bytes: usize,
    pub cached_bytes: usize,
    pub cache_limit: usize,
    pub poison: bool,
    /// By class, the most recently freed last.
    cache: Vec<Vec<Cached>>,
    epoch: usize,
}

impl LargeSpace {
    /// Makes a young cell, whose body is left as it is found unless `zeroed`.
    pub fn allocate(&mut self, shape: u32, kind: u8, words: usize, zeroed: bool) -> Option<Cell> {
        let class = (words <= MAX_WORDS).then(|| Class::of(words))?;
        let cached = self.cache.get_mut(class.0).and_then(Vec::pop);
        let address = match &cached {
            Some(cached) => cached.address,
            None => class.allocate_zeroed()?,
        };
        // SAFETY: the allocation starts with room for a prefix.
        unsafe { (address as *mut Prefix).write(Prefix { marked: AtomicBool::new(false), words }) };
        let cell = Cell::create(address + size_of::<Prefix>(), header_word(shape, kind, LARGE, 0));
        if cached.is_some() {
            self.cached_bytes -= class.bytes();
            let first = if zeroed { 1 } else { words };
            Run { start: cell.slot(first).0, end: cell.slot(words + words.div_ceil(64)).0 }.fill(0);
        }
        self.used_bytes += class.bytes();
        Some(cell)
    }

    pub fn free(&mut self, cell: Cell, layouts: &[Layout]) {
        cell.layout(layouts).finalize(cell);
        let (class, address) = (Class::of(cell.words()), cell.address() - size_of::<Prefix>());
        self.used_bytes -= class.bytes();
        if self.cached_bytes + class.bytes() > self.cache_limit {
            return class.release(address);
        }
        if self.poison {
            cell.extent().poison();
        }
        if self.cache.len() <= class.0 {
            self.cache.resize_with(class.0 + 1, Vec::new);
        }
        self.cache[class.0].push(Cached { address, epoch: self.epoch });
        self.cached_bytes += class.bytes();
    }

    /// Sweeps until about `budget` bytes have been freed or as much time has gone into live cells.
    pub fn sweep(&mut self, mut budget: usize, layouts: &[Layout]) {
        const COST_OF_A_VISIT: usize = 4 << 10;
        while budget > 0
            && let Some(cell) = self.unswept.pop()
        {
            budget = budget.saturating_sub(COST_OF_A_VISIT);
            if prefix(cell).marked.swap(false, Relaxed) {
                self.cells.push(cell);
            } else {
                budget = budget.saturating_sub(cell.words() * WORD);
                self.free(cell, layouts);
            }
        }
    }

    /// Given the total of young allocation, now and then releases what has gone unused.
    pub fn age_cache(&mut self, allocated: usize) {
        if allocated / CACHE_AGE > self.epoch {
            self.release_before(self.epoch);
            self.epoch = allocated / CACHE_AGE;
        }
    }

    pub fn release_cache(&mut self) {
        self.release_before(usize::MAX);
    }

    fn release_before(&mut self, epoch: usize) {
        for (class, entries) in self.cache.iter_mut().enumerate() {
            let stale = entries.partition_point(|cached| cached.epoch < epoch);
            for cached in entries.drain(..stale) {
                Class(class).release(cached.address);
                self.cached_bytes -= Class(class).bytes();
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Heap;

    #[test]
    fn a_class_holds_its_cells_with_little_waste() {
        for words in (Heap::MAX_SMALL_WORDS + 1..70_000).chain([1 << 24, MAX_WORDS]) {
            let needed = size_of::<Prefix>() + (words + words.div_ceil(64)) * WORD;
            assert!((needed..=needed + needed / 8).contains(&Class::of(words).bytes()), "{words}");
        }
    }
}
