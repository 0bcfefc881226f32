//! The write barrier, and the remembered set that it feeds.
//!
//! Between collections, every slot of an old cell that points at a young one has its remembered bit, or is in
//! a listed ephemeron pair. While marking is
//! on, every old cell whose address is stored into an old cell gets marked, and the slot is recorded if the cell is
//! about to move. Young cells and roots need neither, because a cycle ends by promoting the first and rescanning
//! the second.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Relaxed, Release};

use crate::block::{Bitmap, CARD_BYTES};
use crate::cell::{Cell, LARGE, NOT_POINTER, Run, SHADED, Slot, WORD};
use crate::heap::Heap;
use crate::large;

/// Up to 64 adjacent slots, and the word with their remembered bits.
#[derive(Clone, Copy)]
pub(crate) struct Card {
    pub bits: &'static AtomicU64,
    pub base: usize,
}

impl Card {
    /// The first remembered slot of a listed card.
    #[inline(always)]
    pub fn first(self) -> Slot {
        Slot(self.base + self.bits.load(Relaxed).trailing_zeros() as usize * WORD)
    }

    /// The card of a slot of `owner`, and the slot's bit in it.
    #[inline(always)]
    pub fn of(owner: Cell, slot: Slot) -> (Card, u64) {
        if owner.has(LARGE) {
            let owner = owner.whole();
            let index = (slot.0 - owner.address()) / WORD;
            (Card { bits: large::remembered_word(owner, index), base: owner.slot(index & !63).0 }, 1 << (index % 64))
        } else {
            (Card { bits: Bitmap::Remembered.word(slot.0), base: slot.0 & !(CARD_BYTES - 1) }, Bitmap::bit(slot.0))
        }
    }
}

/// The cards that have any bit set, each once however often its slots are written.
#[derive(Default)]
pub(crate) struct RememberedSet {
    pub cards: Vec<Card>,
    /// The key slots of ephemeron pairs, which unlike the cards keep nothing alive. One may come twice.
    pub pairs: Vec<Slot>,
}

impl RememberedSet {
    #[inline(always)]
    pub fn insert(&mut self, owner: Cell, slot: Slot) {
        let (card, bit) = Card::of(owner, slot);
        let bits = card.bits.load(Relaxed);
        card.bits.store(bits | bit, Relaxed);
        if bits == 0 {
            self.push(card);
        }
    }

    #[inline(never)]
    fn push(&mut self, card: Card) {
        self.cards.push(card);
    }

    pub fn clear(&mut self) {
        self.cards.drain(..).for_each(|card| card.bits.store(0, Relaxed));
        self.pairs.clear();
    }
}

impl Heap {
    /// Where compiled code finds the remembered bit of a slot in a small cell: `(chunk, bitmap, card)`. The bitmap
    /// starts `bitmap` bytes into the aligned `chunk` bytes around the slot, and has a word for each `card` bytes.
    pub const REMEMBERED_BITS: (usize, usize, usize) =
        (crate::block::CHUNK_BYTES, Bitmap::Remembered as usize * crate::block::BLOCK_BYTES, CARD_BYTES);

    /// Where a large cell has its size in words, in bytes from its start. Its remembered bits follow those words.
    pub const LARGE_WORDS_OFFSET: i32 =
        std::mem::offset_of!(large::Prefix, words) as i32 - size_of::<large::Prefix>() as i32;

    /// Writes a traced word.
    ///
    /// # Safety
    /// `slot` is a traced word of `owner`, a live cell of this heap, and `word` is a valid tagged word.
    #[inline(always)]
    pub unsafe fn store(&mut self, owner: Cell, slot: *mut u64, word: u64) {
        if !owner.is_old() {
            return Slot(slot as usize).set(word);
        }
        // The marker may follow the pointer at once, and must then see the header of its target.
        Slot(slot as usize).atomic().store(word, Release);
        if word & NOT_POINTER == 0 {
            // SAFETY: the caller's contract.
            unsafe { self.barrier_slow(owner, slot, word) }
        }
    }

    /// Writes an ephemeron pair. Unlike two stores, this lets a young key and its value die young.
    ///
    /// # Safety
    /// As for [`Heap::store`] of each word, and `pair` is the slot of a key.
    #[inline]
    pub unsafe fn store_pair(&mut self, table: Cell, pair: *mut u64, words: [u64; 2]) {
        // More pairs than there can be young keys would be repeats, which the cards take without growing.
        let is_weak = table.is_old()
            && Cell::from_word(words[0]).is_some_and(|key| !key.is_old())
            && self.remembered.pairs.len() < self.policy.nursery.size / (2 * WORD);
        if is_weak {
            self.remembered.pairs.push(Slot(pair as usize));
        }
        for (slot, word) in Slot(pair as usize).pair().slots().zip(words) {
            slot.atomic().store(word, Release);
            if table.is_old() && !(is_weak && Cell::from_word(word).is_some_and(|cell| !cell.is_old())) {
                self.barrier(table, slot, word);
            }
        }
    }

    /// The barrier for a tagged word that has been stored into an old cell.
    ///
    /// # Safety
    /// As for [`Heap::store`], and `owner` is old.
    #[inline(never)]
    pub unsafe fn barrier_slow(&mut self, owner: Cell, slot: *mut u64, word: u64) {
        self.barrier(owner, Slot(slot as usize), word);
    }

    #[inline(always)]
    fn barrier(&mut self, owner: Cell, slot: Slot, word: u64) {
        let Some(target) = Cell::from_word(word) else { return };
        if !target.is_old() {
            self.remembered.insert(owner, slot);
        } else if let Some(cycle) = &mut self.cycle
            && !target.has(SHADED)
        {
            cycle.note_store(slot, target);
        }
    }

    /// The barrier for `count` slots that have been written in bulk, each in one piece.
    ///
    /// # Safety
    /// They are traced words of `owner`, a live cell of this heap.
    #[inline]
    pub unsafe fn barrier_range(&mut self, owner: Cell, first: *mut u64, count: usize) {
        if owner.is_old() {
            self.barrier_run(owner, Run { start: first as usize, end: first as usize + count * WORD });
        }
    }

    fn barrier_run(&mut self, owner: Cell, run: Run) {
        run.slots().for_each(|slot| self.barrier(owner, slot, slot.get()));
    }

    /// Copies tagged words into `owner`, barrier included. The ranges may overlap. Unlike `memmove`, this never lets
    /// the marker see half of a word.
    ///
    /// # Safety
    /// `from` has `count` valid tagged words, and `to` has as many traced words of `owner`, a live cell of this heap.
    #[inline]
    pub unsafe fn copy_words(&mut self, owner: Cell, to: *mut u64, from: *const u64, count: usize) {
        // SAFETY: the caller's contract.
        unsafe {
            self.copy_immediates(owner, to, from, count);
            self.barrier_range(owner, to, count);
        }
    }

    /// Like [`Heap::copy_words`], without the barrier.
    ///
    /// # Safety
    /// As for [`Heap::copy_words`], and the words are no pointers unless a barrier follows.
    #[inline]
    pub unsafe fn copy_immediates(&mut self, owner: Cell, to: *mut u64, from: *const u64, count: usize) {
        // SAFETY: the caller's contract.
        unsafe {
            if self.is_shared(owner) {
                let copy = |index| AtomicU64::from_ptr(to.add(index)).store(from.add(index).read(), Release);
                if to.cast_const() <= from { (0..count).for_each(copy) } else { (0..count).rev().for_each(copy) }
            } else {
                to.copy_from(from, count);
            }
        }
    }

    /// Whether the marker may be reading `cell`, whose words must then be written one at a time.
    #[inline]
    pub fn is_shared(&self, cell: Cell) -> bool {
        cell.is_old() && self.cycle.is_some()
    }

    /// The barrier for a rewritten `shape` in the header of `cell`. It does nothing unless the cell is old and
    /// marking is on.
    #[inline(always)]
    pub fn shape_changed(&mut self, cell: Cell) {
        if self.cycle.is_some() {
            self.shade_shape(cell);
        }
    }

    #[cold]
    #[inline(never)]
    fn shade_shape(&mut self, cell: Cell) {
        if cell.is_old()
            && let Some(cycle) = &mut self.cycle
        {
            cycle.shade_shape(cell, &self.shapes);
        }
    }
}
