//! The heap as its embedder sees it: allocation and accounting. Nothing here collects; it only asks for a collection.

use std::mem::offset_of;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use crate::barrier::RememberedSet;
use crate::block::{BLOCK_BYTES, BLOCK_WORDS, Block, Flag};
use crate::cell::{Cell, IMMORTAL, LARGE, Layout, OLD, PINNED, Run, WORD, header_word, young_header};
use crate::cycle::Cycle;
use crate::large::LargeSpace;
use crate::lifetimes::Lifetimes;
use crate::nursery::Nursery;
use crate::old_space::{Area, OldSpace};
use crate::policy::Policy;
use crate::stats::Counts;

/// A collection is requested this long before the nursery is full, so that it usually comes before another block.
const SLACK_BYTES: usize = 2 << 10;

/// How a heap behaves.
#[derive(Clone, Debug)]
pub struct Config {
    /// Requests a collection at every Nth allocation, goes through all kinds of collection, and poisons freed memory.
    pub stress: Option<u32>,
    /// Checks the whole heap around every collection, and panics if it is not as it should be.
    pub verify: bool,
    /// Whether a big heap may use the shared marking thread. Without it, all marking is done in short steps.
    pub concurrent: bool,
}

impl Default for Config {
    fn default() -> Config {
        Config { stress: None, verify: false, concurrent: true }
    }
}

/// A garbage-collected heap. It holds no memory until its first allocation.
#[repr(C)]
pub struct Heap {
    pub(crate) nursery: Nursery,
    pub(crate) cycle: Option<Box<Cycle>>,
    pub(crate) remembered: RememberedSet,
    pub(crate) old: OldSpace,
    pub(crate) large: LargeSpace,
    pub(crate) layouts: &'static [Layout],
    pub(crate) filler: usize,
    pub(crate) shapes: Vec<Option<Cell>>,
    /// The scavenger's stack, kept for its capacity.
    pub(crate) work: Vec<Cell>,
    pub(crate) config: Config,
    pub(crate) policy: Policy,
    pub(crate) lifetimes: Lifetimes,
    pub(crate) counts: Counts,
    external: Arc<AtomicUsize>,
    /// The bytes charged, and those of the large cells allocated, since the last scavenge.
    pub(crate) young_external: usize,
    pub(crate) young_large: usize,
    /// The bytes of the large cells that it left young.
    pub(crate) aged_large: usize,
    /// The `young_bytes` at which a collection is requested.
    pub(crate) next_pause: usize,
    /// The old bytes at which a fixed allocation requests one.
    pub(crate) next_old_pause: usize,
    /// What the last cycle marked, how much of that was promoted while it ran, and the former with external memory.
    pub(crate) marked_bytes: usize,
    pub(crate) floating_bytes: usize,
    pub(crate) live_bytes: usize,
    /// Whether `live_bytes` may yet fall, as the sweep runs destructors.
    pub(crate) is_settling: bool,
    pub(crate) wants_collection: bool,
    pub(crate) wants_rest: bool,
    /// The old bytes after the last [`Collection::Rest`](crate::Collection::Rest).
    pub(crate) rested_bytes: usize,
}

// SAFETY: a heap owns its cells, whose destructors may run on any thread, and keeps nothing in thread-locals.
unsafe impl Send for Heap {}

impl Heap {
    /// The size of the biggest small cell, header included.
    pub const MAX_SMALL_WORDS: usize = BLOCK_WORDS / 4;
    /// The offset of the address of the next young cell.
    pub const TOP_OFFSET: usize = offset_of!(Heap, nursery.free.start);
    /// The offset of the address at or before which that cell must end.
    pub const END_OFFSET: usize = offset_of!(Heap, nursery.free.end);
    /// The offset of a word that is zero unless marking is on. While it is zero, [`Heap::shape_changed`] and the
    /// barrier for a pointer to an old cell do nothing.
    pub const MARKING_OFFSET: usize = offset_of!(Heap, cycle);

    /// Makes a heap whose cells of kind `k` are described by `layouts[k]`.
    pub fn new(layouts: &'static [Layout], config: Config) -> Heap {
        let policy = Policy::new(config.stress);
        let mut large = LargeSpace::default();
        (large.poison, large.cache_limit) = (policy.is_stressed(), policy.large_cache_limit());
        Heap {
            nursery: Nursery::default(),
            cycle: None,
            remembered: RememberedSet::default(),
            old: OldSpace::new(layouts, policy.is_stressed()),
            large,
            layouts,
            filler: 0,
            shapes: Vec::new(),
            work: Vec::new(),
            config,
            lifetimes: Lifetimes::default(),
            counts: Counts::default(),
            external: Arc::default(),
            young_external: 0,
            young_large: 0,
            aged_large: 0,
            next_pause: policy.nursery.size,
            next_old_pause: policy.threshold,
            policy,
            marked_bytes: 0,
            floating_bytes: 0,
            live_bytes: 0,
            is_settling: false,
            wants_collection: false,
            wants_rest: false,
            rested_bytes: 0,
        }
    }

    /// Names an immortal cell that so many others point at that the marker should not even look at it.
    pub fn with_filler(mut self, filler: Cell) -> Heap {
        assert!(filler.has(IMMORTAL));
        self.filler = filler.address();
        self
    }

    /// Makes a small young cell of at least two words if the current run has room. Its body is not initialized.
    #[inline(always)]
    pub fn try_bump(&mut self, shape: u32, kind: u8, words: usize) -> Option<Cell> {
        debug_assert!((2..=Self::MAX_SMALL_WORDS).contains(&words));
        Some(Cell::create(self.nursery.free.bump(words)?, young_header(shape, kind, words as u16)))
    }

    /// As [`Heap::try_bump`], but takes another block if need be.
    #[cold]
    #[inline(never)]
    pub fn alloc_slow(&mut self, shape: u32, kind: u8, words: usize) -> Cell {
        assert!((2..=Self::MAX_SMALL_WORDS).contains(&words), "a small cell cannot have {words} words");
        self.nursery.free.end = self.nursery.current.end;
        if self.nursery.free.bytes() < words * WORD {
            self.nursery.refill(&mut self.old, words);
        }
        let cell = self.try_bump(shape, kind, words).expect("the run has room");
        let room = self.next_pause.saturating_sub(self.young_bytes());
        let free = &mut self.nursery.free;
        if self.policy.is_stressed() {
            free.end = free.start;
            cell.body().poison();
            self.wants_collection |= self.policy.count_allocation() || room == 0;
        } else if room > SLACK_BYTES {
            free.end = free.end.min(free.start + room - SLACK_BYTES);
        } else {
            self.wants_collection = true;
        }
        if self.nursery.tenuring {
            self.nursery.fetch_ahead(&mut self.old);
        }
        cell
    }

    /// Makes a zeroed young cell of any size, unless the system refuses the memory.
    pub fn alloc_large(&mut self, shape: u32, kind: u8, words: usize) -> Option<Cell> {
        self.alloc_young(shape, kind, words, true)
    }

    /// As [`Heap::alloc_large`], but the body is not initialized.
    pub fn alloc_large_uninit(&mut self, shape: u32, kind: u8, words: usize) -> Option<Cell> {
        self.alloc_young(shape, kind, words, false)
    }

    fn alloc_young(&mut self, shape: u32, kind: u8, words: usize, zeroed: bool) -> Option<Cell> {
        if words <= Self::MAX_SMALL_WORDS {
            let words = words.max(2);
            let cell = self.try_bump(shape, kind, words).unwrap_or_else(|| self.alloc_slow(shape, kind, words));
            cell.body().fill(0);
            return Some(cell);
        }
        let cell = self.large.allocate(shape, kind, words, zeroed)?;
        self.nursery.large.push(cell);
        self.young_large += words * WORD;
        self.wants_collection |= self.policy.count_allocation() || self.young_bytes() >= self.next_pause;
        Some(cell)
    }

    /// Makes a zeroed old cell of any size that never moves.
    pub fn alloc_fixed(&mut self, shape: u32, kind: u8, words: usize) -> Cell {
        let cell = if words <= Self::MAX_SMALL_WORDS {
            let address = self.old.allocate(Area::Fixed, words.max(1));
            Run { start: address, end: address + words * WORD }.fill(0);
            Cell::create(address, header_word(shape, kind, OLD, words.max(1) as u16))
        } else {
            let cell = self.large.allocate(shape, kind, words, true).expect("the system is out of memory");
            cell.set_state(OLD | LARGE);
            self.large.cells.push(cell);
            self.old.bytes += words * WORD;
            cell
        };
        self.wants_collection |= self.policy.count_allocation() || self.old.bytes >= self.next_old_pause;
        cell
    }

    /// Notes a new cell whose layout has a destructor.
    #[inline]
    pub fn register_drop(&mut self, cell: Cell) {
        match cell.state() & (OLD | LARGE) {
            0 => self.nursery.drops.push(cell),
            OLD => Block::of(cell).set(Flag::HasDrops, true),
            _ => {}
        }
    }

    /// Keeps `cell` at its address for as long as it lives, or until [`Heap::unpin_all`].
    pub fn pin(&mut self, cell: Cell) {
        if !cell.has(IMMORTAL | LARGE | PINNED) {
            cell.set_state(cell.state() | PINNED);
            if !cell.is_old() {
                self.nursery.pins.push(cell);
            }
        }
    }

    /// Undoes every [`Heap::pin`].
    pub fn unpin_all(&mut self) {
        let unpin = |cell: Cell| cell.set_state(cell.state() & !PINNED);
        self.nursery.pins.drain(..).for_each(unpin);
        for block in self.old.blocks.iter().chain(&self.old.unswept) {
            block.cells().for_each(unpin);
            block.set(Flag::HasPins, false);
        }
    }

    /// Makes cells whose header has the shape `id` keep the small fixed `cell` alive. Ids should be small, and one
    /// may be reused once [`Roots::sweep_weak`](crate::Roots::sweep_weak) has shown its cell to be dead.
    pub fn register_shape(&mut self, id: u32, cell: Cell) {
        assert_eq!(cell.state() & (OLD | IMMORTAL | LARGE), OLD);
        if self.shapes.len() <= id as usize {
            self.shapes.resize(id as usize + 1, None);
        }
        self.shapes[id as usize] = Some(cell);
        if let Some(cycle) = &mut self.cycle {
            cycle.shade(cell);
        }
    }

    /// Whether the embedder should call [`Heap::collect`] at its next opportunity.
    #[inline(always)]
    pub fn wants_collection(&self) -> bool {
        self.wants_collection
    }

    /// Whether the embedder should have the heap [rest](crate::Collection::Rest) before it leaves it idle.
    ///
    /// A small heap that has doubled has probably been set up, and may now wait among thousands. Much of it is then a
    /// nursery that the next heap can use instead of fresh pages. One that is in steady use is not asked again.
    #[inline(always)]
    pub fn wants_rest(&self) -> bool {
        self.wants_rest
    }

    /// Counts memory outside the heap that collecting cells may release.
    pub fn charge_external(&mut self, bytes: usize) {
        self.external.fetch_add(bytes, Relaxed);
        self.young_external += bytes;
        self.wants_collection |= self.young_bytes() >= self.next_pause;
    }

    /// Takes back a charge.
    pub fn release_external(&mut self, bytes: usize) {
        self.external.fetch_sub(bytes, Relaxed);
        self.young_external = self.young_external.saturating_sub(bytes);
    }

    /// The count of external bytes, from which a destructor subtracts its charge.
    pub fn external_counter(&self) -> Arc<AtomicUsize> {
        self.external.clone()
    }

    pub(crate) fn external_bytes(&self) -> usize {
        self.external.load(Relaxed)
    }

    /// The bytes held outside the blocks: large cells and external memory.
    #[inline]
    pub fn outside_bytes(&self) -> usize {
        self.large.used_bytes + self.external_bytes()
    }

    /// How full the nursery counts as being.
    pub(crate) fn young_bytes(&self) -> usize {
        let outside = self.young_large + self.young_external;
        self.nursery.used_bytes() + outside.saturating_sub(self.policy.outside_allowance())
    }

    /// All bytes held now: blocks, large cells, side tables and external memory.
    pub fn footprint(&self) -> usize {
        let lists = self.nursery.drops.capacity() + self.remembered.pairs.capacity();
        let cells = self.work.capacity() + self.shapes.capacity() + lists;
        let tables = (cells + 2 * (self.remembered.cards.capacity() + self.nursery.runs.capacity())) * WORD;
        self.old.supply.footprint() + self.large.used_bytes + self.large.cached_bytes + tables + self.external_bytes()
    }

    /// What to hold against a memory limit: all that may be alive, or more if the heap holds much free memory besides.
    /// Unlike the footprint, it leaves out the free memory that a heap under its limit needs in order to work.
    pub fn pressure(&self) -> usize {
        let young = self.nursery.blocks.len() * BLOCK_BYTES + self.young_large + self.aged_large;
        let used = self.old.bytes + young + self.external_bytes();
        used.max(self.footprint().saturating_sub(self.policy.slack()))
    }

    /// The bytes of cells and external memory that the last full collection left.
    pub fn live_bytes(&self) -> usize {
        self.live_bytes
    }

    /// Scales the nursery and the heap's growth so that the footprint stays near `bytes`, while less than that is alive.
    pub fn set_limit_hint(&mut self, bytes: usize) {
        self.policy.set_limit(bytes);
        self.large.cache_limit = self.policy.large_cache_limit();
        self.next_pause = self.next_pause.min(self.policy.nursery.size);
        self.next_old_pause = self.next_old_pause.min(self.policy.threshold);
    }
}

impl Drop for Heap {
    fn drop(&mut self) {
        self.abandon_cycle();
        self.remembered.clear();
        self.nursery.drops.iter().for_each(|&cell| cell.layout(self.layouts).finalize(cell));
        self.large.cache_limit = 0;
        self.large.release_cache();
        let (old, unswept) = (std::mem::take(&mut self.large.cells), std::mem::take(&mut self.large.unswept));
        for &cell in self.nursery.large.iter().chain(&old).chain(&unswept) {
            self.large.free(cell, self.layouts);
        }
        self.nursery.blocks.iter().for_each(|&block| self.old.supply.give(block));
    }
}
