//! The layout of a cell: one header word, then words that its kind's [`Layout`] describes.
//!
//! A [`Cell`], [`Slot`] or [`Run`] is only ever made from memory that a heap holds, which is why their accessors are
//! safe. Only the mutator writes headers; the marker keeps its bits on the side.

use std::ops::Range;
use std::ptr::NonNull;
use std::sync::atomic::Ordering::{Acquire, Relaxed};
use std::sync::atomic::{AtomicU8, AtomicU32, AtomicU64};

use crate::large;

/// A word is a pointer if and only if it is not zero and has none of these bits.
pub const NOT_POINTER: u64 = 0xfffe_0000_0000_0002;
/// Overwrites both words of an ephemeron pair whose key has died.
pub const TOMBSTONE: u64 = 0x22;

/// The state bit of every cell that is not young. Stores into such a cell need the barrier.
pub const OLD: u8 = 1;
pub(crate) const IMMORTAL: u8 = 1 << 1;
pub const LARGE: u8 = 1 << 2;
/// Scavenges take turns with these two bits. A young cell with the running scavenge's bit has been visited by it;
/// one with the other bit survived the scavenge before.
pub(crate) const SURVIVED: [u8; 2] = [1 << 3, 1 << 4];
/// The cell has moved to the address in its word 1.
pub(crate) const FORWARDED: u8 = 1 << 5;
/// The cell is old, and storing its address needs no barrier even while marking is on.
pub const SHADED: u8 = 1 << 6;
pub(crate) const PINNED: u8 = 1 << 7;

pub(crate) const WORD: usize = size_of::<u64>();
/// Looks like a pointer to unmapped memory, so that any use of a freed cell faults.
pub(crate) const POISON: u64 = 0x0000_dead_dead_de00;

/// The first word of every cell.
#[repr(C)]
pub struct Header {
    /// The id of a shape cell if the kind's layout says so, and otherwise the embedder's to use.
    pub shape: AtomicU32,
    /// An index into the heap's layouts.
    pub kind: u8,
    pub state: AtomicU8,
    /// The size, header included. Zero in a large cell, whose size is in the word before its header.
    pub words: u16,
}

impl Header {
    /// The header of a cell in a `static` that all heaps share. It is never written, traced or moved.
    pub const fn immortal(shape: u32, kind: u8, words: u16) -> Header {
        Header { shape: AtomicU32::new(shape), kind, state: AtomicU8::new(OLD | IMMORTAL | SHADED), words }
    }
}

/// The header word of a new small cell.
#[inline(always)]
pub const fn young_header(shape: u32, kind: u8, words: u16) -> u64 {
    header_word(shape, kind, 0, words)
}

const _: () = assert!(cfg!(target_endian = "little") && size_of::<usize>() == WORD);

#[inline]
pub(crate) const fn header_word(shape: u32, kind: u8, state: u8, words: u16) -> u64 {
    shape as u64 | (kind as u64) << 32 | (state as u64) << 40 | (words as u64) << 48
}

/// How the collector treats the cells of one kind.
pub struct Layout {
    /// The tagged words, cut off at the cell's end. All others are raw.
    pub traced: Range<u32>,
    /// Whether the header's `shape` names a shape cell, which this cell then keeps alive.
    pub has_shape: bool,
    /// Runs once, on whichever thread has the heap, when the cell has died or the heap is dropped. It may touch no
    /// other cell.
    pub drop: Option<unsafe fn(Cell)>,
    pub weak: Weak,
}

/// Which references of a cell do not keep their targets alive.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Weak {
    No,
    /// The first traced word is weak, and is zeroed by the first cycle that finds its target dead.
    Reference,
    /// The traced words are pairs of a key and a value, which lives only as long as the key does.
    Ephemerons,
}

impl Layout {
    /// The traced words of `cell`, which has `words` words.
    #[inline(always)]
    pub(crate) fn traced_run(&self, cell: Cell, words: usize) -> Run {
        let start = self.traced.start as usize;
        Run { start: cell.slot(start).0, end: cell.slot(words.min(self.traced.end as usize).max(start)).0 }
    }

    pub(crate) fn slots(&self, cell: Cell) -> impl Iterator<Item = Slot> + use<> {
        self.traced_run(cell, cell.words()).slots()
    }

    /// Runs the destructor of a dead cell. The caller then forgets the cell, so that it runs once.
    pub(crate) fn finalize(&self, cell: Cell) {
        if let Some(drop) = self.drop {
            // SAFETY: the cell is of this kind, dead, and not yet overwritten.
            unsafe { drop(cell) }
        }
    }
}

/// The address of a cell.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
#[repr(transparent)]
pub struct Cell(NonNull<Header>);

impl Cell {
    /// # Safety
    /// The pointer is to a cell, which stays alive and in place for as long as it is used through the result.
    #[inline(always)]
    pub const unsafe fn from_raw(header: NonNull<Header>) -> Cell {
        Cell(header)
    }

    #[inline(always)]
    pub const fn as_raw(self) -> NonNull<Header> {
        self.0
    }

    /// The size in words, header included.
    #[inline(always)]
    pub fn words(self) -> usize {
        match self.header().words {
            0 => large::prefix(self).words,
            words => words as usize,
        }
    }

    /// Whether stores into this cell need the barrier.
    #[inline(always)]
    pub fn is_old(self) -> bool {
        self.has(OLD)
    }

    #[inline(always)]
    pub fn is_immortal(self) -> bool {
        self.has(IMMORTAL)
    }

    #[inline(always)]
    pub(crate) fn at(address: usize) -> Cell {
        debug_assert!(address != 0 && address.is_multiple_of(WORD));
        // SAFETY: no cell is at address zero.
        Cell(unsafe { NonNull::new_unchecked(address as *mut Header) })
    }

    /// The cell that a tagged word points at.
    #[inline(always)]
    pub(crate) fn from_word(word: u64) -> Option<Cell> {
        (word & NOT_POINTER == 0 && word != 0).then(|| Cell::at(word as usize))
    }

    #[inline(always)]
    pub(crate) fn create(address: usize, header: u64) -> Cell {
        Slot(address).set(header);
        Cell::at(address)
    }

    #[inline(always)]
    pub(crate) fn address(self) -> usize {
        self.0.as_ptr() as usize
    }

    #[inline(always)]
    pub(crate) fn header<'a>(self) -> &'a Header {
        // SAFETY: a cell starts with its header.
        unsafe { self.0.as_ref() }
    }

    #[inline(always)]
    pub(crate) fn layout(self, layouts: &[Layout]) -> &Layout {
        &layouts[self.header().kind as usize]
    }

    #[inline(always)]
    pub(crate) fn state(self) -> u8 {
        self.header().state.load(Relaxed)
    }

    #[inline(always)]
    pub(crate) fn has(self, bits: u8) -> bool {
        self.state() & bits != 0
    }

    #[inline(always)]
    pub(crate) fn set_state(self, state: u8) {
        self.header().state.store(state, Relaxed);
    }

    #[inline(always)]
    pub(crate) fn slot(self, index: usize) -> Slot {
        Slot(self.address() + index * WORD)
    }

    pub(crate) fn extent(self) -> Run {
        Run { start: self.address(), end: self.slot(self.words()).0 }
    }

    /// All but the header.
    pub(crate) fn body(self) -> Run {
        Run { start: self.slot(1).0, end: self.extent().end }
    }

    /// Where a cell with the `FORWARDED` bit went.
    #[inline(always)]
    pub(crate) fn forwarding(self) -> Cell {
        Cell::at(self.slot(1).get() as usize)
    }

    /// Copies this cell of at least two words to `address`, gives the copy `state`, and leaves a forwarding address.
    #[inline(always)]
    pub(crate) fn move_to(self, address: usize, words: usize, state: u8) -> Cell {
        let (from, to) = (self.address() as *const u64, address as *mut u64);
        // SAFETY: both places hold `words` words and are apart. Two fixed-size copies that overlap each other cover
        // the common sizes without a call or a loop.
        unsafe {
            if words <= 4 {
                to.copy_from_nonoverlapping(from, 2);
                to.add(words - 2).copy_from_nonoverlapping(from.add(words - 2), 2);
            } else if words <= 8 {
                to.copy_from_nonoverlapping(from, 4);
                to.add(words - 4).copy_from_nonoverlapping(from.add(words - 4), 4);
            } else {
                to.copy_from_nonoverlapping(from, words);
            }
        }
        let copy = Cell::at(address);
        copy.set_state(state);
        self.set_state(FORWARDED | (state & !OLD));
        self.slot(1).set(address as u64);
        copy
    }
}

/// The address of one word of the heap.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) struct Slot(pub usize);

impl Slot {
    /// Reads a word that no other thread writes.
    #[inline(always)]
    pub fn get(self) -> u64 {
        // SAFETY: a slot is an aligned word of the heap.
        unsafe { (self.0 as *const u64).read() }
    }

    /// Writes a word that no other thread reads.
    #[inline(always)]
    pub fn set(self, word: u64) {
        // SAFETY: a slot is an aligned word of the heap.
        unsafe { (self.0 as *mut u64).write(word) }
    }

    #[inline(always)]
    pub fn atomic<'a>(self) -> &'a AtomicU64 {
        // SAFETY: a slot is an aligned word of the heap.
        unsafe { AtomicU64::from_ptr(self.0 as *mut u64) }
    }

    /// The cell that this slot points at. The mutator may be writing it.
    #[inline(always)]
    pub fn target(self) -> Option<Cell> {
        Cell::from_word(self.atomic().load(Acquire))
    }

    #[inline(always)]
    pub fn next(self) -> Slot {
        Slot(self.0 + WORD)
    }

    /// This slot and the next.
    #[inline(always)]
    pub fn pair(self) -> Run {
        Run { start: self.0, end: self.0 + 2 * WORD }
    }
}

/// A range of whole words of the heap.
#[derive(Clone, Copy, Default, Debug)]
pub(crate) struct Run {
    pub start: usize,
    pub end: usize,
}

impl Run {
    #[inline(always)]
    pub fn bytes(self) -> usize {
        self.end - self.start
    }

    /// Takes `words` words off the front, if there are that many.
    #[inline(always)]
    pub fn bump(&mut self, words: usize) -> Option<usize> {
        let (address, next) = (self.start, self.start + words * WORD);
        (next <= self.end).then(|| {
            self.start = next;
            address
        })
    }

    #[inline(always)]
    pub fn slots(mut self) -> impl Iterator<Item = Slot> {
        std::iter::from_fn(move || {
            let slot = (self.start < self.end).then_some(Slot(self.start))?;
            self.start += WORD;
            Some(slot)
        })
    }

    /// The small cells that fill this run. Each may be overwritten once it has been yielded.
    #[inline(always)]
    pub fn cells(mut self) -> impl Iterator<Item = Cell> {
        std::iter::from_fn(move || {
            let cell = (self.start < self.end).then(|| Cell::at(self.start))?;
            debug_assert!(cell.header().words != 0);
            self.start += cell.header().words as usize * WORD;
            Some(cell)
        })
    }

    #[inline]
    pub fn fill(self, word: u64) {
        // SAFETY: the run is heap memory that nothing else uses.
        unsafe { std::slice::from_raw_parts_mut(self.start as *mut u64, self.bytes() / WORD) }.fill(word);
    }

    #[inline]
    pub fn prefetch(self) {
        (self.start..self.end).step_by(64).for_each(crate::platform::prefetch);
    }

    pub fn poison(self) {
        self.fill(POISON);
    }
}
