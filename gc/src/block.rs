//! Small cells live in aligned blocks, cut from aligned chunks that the whole process shares.
//!
//! A chunk starts with three bitmaps of one bit for each of its words, so a cell's bits are found from its address
//! alone, and an untouched page of a block is never resident. The bits that would describe the bitmaps themselves
//! make room for each block's [`Info`]. All of a free block's bits and its `Info` are zero.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU16, AtomicU64};

use crate::cell::{Cell, Run, Slot, WORD};

pub(crate) const BLOCK_BYTES: usize = 32 << 10;
pub(crate) const BLOCK_WORDS: usize = BLOCK_BYTES / WORD;
pub(crate) const CHUNK_BYTES: usize = 64 * BLOCK_BYTES;
/// The bytes that one word of a bitmap describes.
pub(crate) const CARD_BYTES: usize = 64 * WORD;
/// The index of a chunk's first block that is not a bitmap.
pub(crate) const FIRST_BLOCK: usize = 3;
/// What a block costs, with its share of the bitmaps.
pub(crate) const BLOCK_FOOTPRINT: usize = CHUNK_BYTES / (64 - FIRST_BLOCK);

const _: () = assert!(64 * size_of::<Info>() <= FIRST_BLOCK * BLOCK_BYTES / 64);

/// A bit for each word of a block.
pub(crate) type BlockBits = [u64; BLOCK_WORDS / 64];

/// One of a chunk's bitmaps. Each has a single writer at any time, so no update needs to be atomic as a whole.
#[derive(Clone, Copy)]
pub(crate) enum Bitmap {
    /// The headers of old cells that the last sweep found alive, or that came later.
    Cells,
    /// Every word of the cells that the marker has reached.
    Marks,
    /// The slots of old cells that may point at young ones.
    Remembered,
}

impl Bitmap {
    /// The word that holds the bit of `address`.
    #[inline(always)]
    pub fn word(self, address: usize) -> &'static AtomicU64 {
        Slot(self.address(address)).atomic()
    }

    /// Where that word would be, for any `address`.
    #[inline(always)]
    pub fn address(self, address: usize) -> usize {
        (address & !(CHUNK_BYTES - 1)) + self as usize * BLOCK_BYTES + address % CHUNK_BYTES / CARD_BYTES * WORD
    }

    #[inline(always)]
    pub fn bit(address: usize) -> u64 {
        1 << (address / WORD % 64)
    }

    #[inline(always)]
    pub fn get(self, address: usize) -> bool {
        self.word(address).load(Relaxed) & Self::bit(address) != 0
    }

    #[inline(always)]
    pub fn set(self, address: usize) {
        let word = self.word(address);
        word.store(word.load(Relaxed) | Self::bit(address), Relaxed);
    }

    /// Sets the bit of every word of a run that is not empty.
    #[inline(always)]
    pub fn set_run(self, run: Run) {
        self.update(run, |bits, mask| bits | mask);
    }

    pub fn clear_run(self, run: Run) {
        self.update(run, |bits, mask| bits & !mask);
    }

    #[inline(always)]
    fn update(self, run: Run, change: impl Fn(u64, u64) -> u64) {
        let (mut address, last) = (run.start, run.end - WORD);
        let apply = |address, mask| self.word(address).store(change(self.word(address).load(Relaxed), mask), Relaxed);
        let mut mask = Self::bit(address).wrapping_neg();
        while address / CARD_BYTES != last / CARD_BYTES {
            apply(address, mask);
            (address, mask) = (address + CARD_BYTES, !0);
        }
        apply(address, mask & (Self::bit(last) << 1).wrapping_sub(1));
    }

    /// The words that describe `block`.
    #[inline]
    pub fn of(self, block: Block) -> &'static [AtomicU64; BLOCK_WORDS / 64] {
        // SAFETY: the words of one block's bits are adjacent.
        unsafe { &*(self.word(block.0).as_ptr() as *const _) }
    }

    /// Starts to fetch the bits of `run`.
    #[inline]
    pub fn prefetch(self, run: Run) {
        Run { start: self.address(run.start) & !63, end: self.address(run.end - WORD) + WORD }.prefetch();
    }

    pub fn clear_block(self, block: Block) {
        let start = self.word(block.0).as_ptr() as usize;
        Run { start, end: start + BLOCK_BYTES / 64 }.fill(0);
    }
}

/// The addresses whose bits are set in `bits`, which describes the card that starts at `base`.
#[inline(always)]
pub(crate) fn addresses(base: usize, mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let address = (bits != 0).then(|| base + bits.trailing_zeros() as usize * WORD)?;
        bits &= bits - 1;
        Some(address)
    })
}

/// A fact about a block.
#[derive(Clone, Copy)]
pub(crate) enum Flag {
    /// It holds cells that never move, and only those.
    Fixed,
    /// It holds a cell that was pinned for good, so evacuation cannot empty it.
    HasPins,
    /// It may hold old cells that have destructors.
    HasDrops,
    /// An ephemeron may be waiting for one of its cells.
    HasKeys,
    /// Its live cells move out at the end of this cycle, so the slots that point into it are recorded.
    Evacuating,
    /// The running scavenge leaves a young cell in it.
    Held,
}

#[repr(C, align(16))]
struct Info {
    occupied_words: AtomicU16,
    flags: [AtomicBool; Flag::Held as usize + 1],
}

/// The address of a block.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub(crate) struct Block(pub usize);

impl Block {
    /// The block of a small cell that is not immortal.
    #[inline(always)]
    pub fn of(cell: Cell) -> Block {
        Block::containing(cell.address())
    }

    #[inline(always)]
    pub fn containing(address: usize) -> Block {
        Block(address & !(BLOCK_BYTES - 1))
    }

    pub fn chunk(self) -> usize {
        self.0 & !(CHUNK_BYTES - 1)
    }

    pub fn index(self) -> usize {
        self.0 % CHUNK_BYTES / BLOCK_BYTES
    }

    pub fn extent(self) -> Run {
        Run { start: self.0, end: self.0 + BLOCK_BYTES }
    }

    #[inline(always)]
    fn info(self) -> &'static Info {
        // SAFETY: a chunk starts with the `Info` of each block, for which zeroes are valid.
        unsafe { &*(self.chunk() as *const Info).add(self.index()) }
    }

    #[inline(always)]
    pub fn is(self, flag: Flag) -> bool {
        self.info().flags[flag as usize].load(Relaxed)
    }

    #[inline(always)]
    pub fn set(self, flag: Flag, value: bool) {
        self.info().flags[flag as usize].store(value, Relaxed);
    }

    /// The size of the old cells. A block whose holes have been handed out counts as full.
    pub fn occupied_words(self) -> usize {
        self.info().occupied_words.load(Relaxed) as usize
    }

    pub fn set_occupied_words(self, words: usize) {
        self.info().occupied_words.store(words as u16, Relaxed);
    }

    /// The addresses whose bits are set in what `bits` gives for the number of each card, in order.
    #[inline(always)]
    fn select(self, mut bits: impl FnMut(usize) -> u64) -> impl Iterator<Item = usize> {
        (0..BLOCK_BYTES / CARD_BYTES).flat_map(move |card| addresses(self.0 + card * CARD_BYTES, bits(card)))
    }

    /// The old cells that `choose` picks, given a word of marks.
    #[inline(always)]
    fn cells_where(self, choose: impl Fn(u64) -> u64) -> impl Iterator<Item = Cell> {
        let (cells, marks) = (Bitmap::Cells.of(self), Bitmap::Marks.of(self));
        self.select(move |card| cells[card].load(Relaxed) & choose(marks[card].load(Relaxed))).map(Cell::at)
    }

    pub fn cells(self) -> impl Iterator<Item = Cell> {
        self.select(move |card| Bitmap::Cells.of(self)[card].load(Relaxed)).map(Cell::at)
    }

    pub fn marked_cells(self) -> impl Iterator<Item = Cell> {
        self.cells_where(|marks| marks)
    }

    pub fn unmarked_cells(self) -> impl Iterator<Item = Cell> {
        self.cells_where(|marks| !marks)
    }

    /// The gaps between the `occupied` words.
    #[inline]
    pub fn holes(self, occupied: &BlockBits) -> impl Iterator<Item = Run> {
        let (end, mut carry) = (self.extent().end, 1);
        let mut edges = self.select(move |card| {
            let bits = occupied[card];
            bits ^ (bits << 1 | std::mem::replace(&mut carry, bits >> 63))
        });
        std::iter::from_fn(move || Some(Run { start: edges.next()?, end: edges.next().unwrap_or(end) }))
    }

    /// The last old cell that starts at or before `address`, which lies in this block.
    pub fn cell_before(self, address: usize) -> Option<Cell> {
        let mut mask = Bitmap::bit(address) | (Bitmap::bit(address) - 1);
        (0..=(address - self.0) / CARD_BYTES).rev().find_map(|card| {
            let bits = Bitmap::Cells.of(self)[card].load(Relaxed) & std::mem::replace(&mut mask, !0);
            Some(Cell::at(self.0 + card * CARD_BYTES + bits.checked_ilog2()? as usize * WORD))
        })
    }

    pub fn clear_marks(self) {
        Bitmap::Marks.clear_block(self);
        self.set(Flag::HasKeys, false);
        self.set(Flag::Evacuating, false);
    }

    /// Makes an old block without marks or remembered slots a free one.
    pub fn reset(self) {
        Bitmap::Cells.clear_block(self);
        self.set_occupied_words(0);
        self.info().flags.iter().for_each(|flag| flag.store(false, Relaxed));
    }
}

/// A superset of some blocks, by the low bits of their numbers, that fits in a few cache lines.
#[derive(Clone)]
pub(crate) struct BlockFilter([u64; 64]);

impl BlockFilter {
    pub const ALL: BlockFilter = BlockFilter([!0; 64]);

    #[inline(always)]
    fn position(address: usize) -> (usize, u64) {
        (address / BLOCK_BYTES / 64 % 64, 1 << (address / BLOCK_BYTES % 64))
    }

    /// Admits the addresses in `extents`.
    pub fn of(extents: impl Iterator<Item = Run>) -> BlockFilter {
        let mut filter = BlockFilter([0; 64]);
        for run in extents {
            for address in (Block::containing(run.start).0..run.end).step_by(BLOCK_BYTES).take(64 * 64) {
                let (word, bit) = BlockFilter::position(address);
                filter.0[word] |= bit;
            }
        }
        filter
    }

    #[inline(always)]
    pub fn admits(&self, address: usize) -> bool {
        let (word, bit) = BlockFilter::position(address);
        self.0[word] & bit != 0
    }
}
