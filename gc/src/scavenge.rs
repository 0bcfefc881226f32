//! The young collection: copies what the roots and the remembered set reach, depth first.
//!
//! A cell that survives once is copied to another young block, and the second time to the old space. Large cells and
//! those that an ambiguous word points at age, and are promoted, where they lie. Of a block that stays for their sake
//! only they remain on record, so no later word can revive a dead neighbour.
//!
//! An ephemeron whose young key is dead is cleared. Weak references count as strong here.

use std::mem::take;
use std::sync::atomic::Ordering::Relaxed;

use crate::barrier::{Card, RememberedSet};
use crate::block::{Bitmap, Block, Flag, addresses};
use crate::cell::{Cell, FORWARDED, LARGE, Layout, OLD, PINNED, Run, SURVIVED, Slot, TOMBSTONE, WORD, Weak};
use crate::collect::Roots;
use crate::conservative;
use crate::heap::Heap;
use crate::nursery::promote_in_place;
use crate::old_space::{Area, OldSpace};
use crate::platform::prefetch;

/// What a scavenge found, in bytes of small cells.
#[derive(Clone, Copy, Default)]
pub(crate) struct Survival {
    /// Alive among those allocated since the scavenge before.
    pub first: usize,
    /// Alive among those that had survived it.
    pub second: usize,
    /// How many remembered cards were visited.
    pub cards: usize,
    pub left_young: usize,
    /// How many cards still point at those.
    pub kept_cards: usize,
}

/// Which live cells a scavenge promotes, besides those that it can move and that have survived before.
#[derive(Clone, Copy)]
pub(crate) struct Promotion {
    pub new_cells: bool,
    /// Small cells that an ambiguous word holds in place.
    pub aged_pins: bool,
    pub new_pins: bool,
}

impl Promotion {
    /// Leaves the nursery and the remembered set empty.
    pub const ALL: Promotion = Promotion { new_cells: true, aged_pins: true, new_pins: true };
}

/// Each pass over the ephemerons gets one link further along a chain of them. What is left then survives, for the
/// marker to judge in linear time.
const EPHEMERON_PASSES: usize = 4;

const AGED: u8 = SURVIVED[0] | SURVIVED[1];

/// Where copies go.
#[derive(Default)]
struct Destination {
    free: Run,
    /// The start of the copies that lead up to `free`.
    start: usize,
    runs: Vec<Run>,
}

impl Destination {
    fn restart(&mut self, free: Run) {
        if self.start != self.free.start {
            self.runs.push(Run { start: self.start, end: self.free.start });
        }
        (self.free, self.start) = (free, free.start);
    }
}

struct Scavenger<'a> {
    layouts: &'static [Layout],
    /// The `SURVIVED` bit of this scavenge.
    visited: u8,
    promotion: Promotion,
    survivors: Destination,
    survivor_blocks: Vec<Block>,
    promoted: Destination,
    aged_words: usize,
    /// Cells in their final place whose slots have yet to be visited.
    work: Vec<Cell>,
    /// Ephemeron pairs whose keys have not been seen alive, and whether the table of each is old.
    pairs: Vec<(Slot, bool)>,
    old: &'a mut OldSpace,
    remembered: &'a mut RememberedSet,
}

impl Scavenger<'_> {
    /// Keeps the target of `slot` alive and updates the slot. Returns whether it still points at a young cell.
    #[inline(always)]
    fn visit(&mut self, slot: Slot) -> bool {
        let Some(cell) = Cell::from_word(slot.get()) else { return false };
        let state = cell.state();
        if state & OLD != 0 {
            return false;
        }
        if state & (FORWARDED | LARGE | self.visited) != 0 {
            if state & FORWARDED == 0 {
                return self.visit_unmoving(cell);
            }
            slot.set(cell.forwarding().address() as u64);
            return state & self.visited != 0;
        }
        let words = cell.header().words as usize;
        let stays_young = state == 0 && !self.promotion.new_cells;
        let copy = if stays_young {
            let address = self.survivors.free.bump(words).unwrap_or_else(|| self.refill_survivors(words));
            cell.move_to(address, words, self.visited)
        } else {
            let address = self.promoted.free.bump(words).unwrap_or_else(|| self.refill_promoted(words));
            Bitmap::Cells.set(address);
            self.aged_words += if state == 0 { 0 } else { words };
            cell.move_to(address, words, OLD)
        };
        slot.set(copy.address() as u64);
        self.work.push(copy);
        stays_young
    }

    #[cold]
    #[inline(never)]
    fn visit_unmoving(&mut self, cell: Cell) -> bool {
        if !cell.has(self.visited) {
            self.keep(cell, self.promotion.new_pins || cell.has(AGED));
        }
        !cell.is_old()
    }

    /// Keeps a cell alive where it lies.
    fn keep(&mut self, cell: Cell, promote: bool) {
        if promote {
            promote_in_place(cell);
        } else {
            cell.set_state(cell.state() & !AGED | self.visited);
        }
        self.work.push(cell);
    }

    /// Keeps small cells of one block. They share their fate, since a block is either young or old.
    fn keep_neighbours(&mut self, cells: &[Cell]) {
        let due = if self.promotion.aged_pins { PINNED | AGED } else { PINNED };
        let (block, promote) = (Block::of(cells[0]), self.promotion.new_pins || cells.iter().any(|cell| cell.has(due)));
        cells.iter().for_each(|&cell| self.keep(cell, promote));
        if promote {
            block.set_occupied_words(cells.iter().map(|cell| cell.words()).sum());
        } else {
            block.set(Flag::Held, true);
        }
        let destination = if promote { &mut self.promoted } else { &mut self.survivors };
        destination.runs.extend(cells.iter().map(|cell| cell.extent()));
    }

    #[cold]
    #[inline(never)]
    fn refill_survivors(&mut self, words: usize) -> usize {
        let block = self.old.supply.take();
        self.survivor_blocks.push(block);
        self.survivors.restart(block.extent());
        self.survivors.free.bump(words).expect("a block holds any small cell")
    }

    #[cold]
    #[inline(never)]
    fn refill_promoted(&mut self, words: usize) -> usize {
        self.promoted.restart(self.old.exchange(Area::Movable, self.promoted.free, words));
        self.promoted.free.bump(words).expect("the run was chosen to fit")
    }

    /// Visits the remembered slots, and forgets those that no longer point at young cells.
    #[inline(never)]
    fn visit_remembered(&mut self) {
        const AHEAD: usize = 8;
        let mut cards = take(&mut self.remembered.cards);
        let mut kept = 0;
        for index in 0..cards.len() {
            // Each is likely to miss the cache: the bits, the slot that they name, and its target.
            if let Some(card) = cards.get(index + 3 * AHEAD) {
                prefetch(card.bits.as_ptr() as usize);
            }
            if let Some(card) = cards.get(index + 2 * AHEAD) {
                prefetch(card.first().0);
            }
            if let Some(card) = cards.get(index + AHEAD) {
                prefetch(card.first().get() as usize);
            }
            let card @ Card { bits, base } = cards[index];
            let young = addresses(base, bits.load(Relaxed)).filter(|&address| self.visit(Slot(address)));
            let young = young.fold(0, |bits, address| bits | 1 << ((address - base) / WORD));
            bits.store(young, Relaxed);
            cards[kept] = card;
            kept += usize::from(young != 0);
        }
        cards.truncate(kept);
        self.remembered.cards = cards;
    }

    #[inline(never)]
    fn visit_one(&mut self, slot: Slot) -> bool {
        self.visit(slot)
    }

    /// Takes a few cells at a time, so that the processor can work on one while it waits for another.
    #[inline(never)]
    fn drain(&mut self) {
        const BATCH: usize = 8;
        let mut batch = [(Cell::at(WORD), Run::default()); BATCH];
        while !self.work.is_empty() {
            let mut count = 0;
            while count < BATCH
                && let Some(cell) = self.work.pop()
            {
                let layout = cell.layout(self.layouts);
                let traced = layout.traced_run(cell, cell.words());
                if layout.weak == Weak::Ephemerons {
                    self.set_aside_pairs(traced, cell.is_old());
                } else {
                    batch[count] = (cell, traced);
                    count += 1;
                }
            }
            for &(cell, traced) in &batch[..count] {
                let is_old = cell.is_old();
                for slot in traced.slots() {
                    if self.visit(slot) & is_old {
                        self.remembered.insert(cell, slot);
                    }
                }
            }
        }
    }

    #[cold]
    #[inline(never)]
    fn set_aside_pairs(&mut self, traced: Run, is_old: bool) {
        let used = traced.slots().step_by(2).filter(|pair| pair.target().or(pair.next().target()).is_some());
        self.pairs.extend(used.map(|pair| (pair, is_old)));
    }

    /// Keeps the pairs whose keys are alive and all that those reach, and clears the others.
    fn settle_ephemerons(&mut self) {
        for pass in 0.. {
            let mut pairs = take(&mut self.pairs);
            pairs.retain(|&(pair, is_old)| {
                let waits =
                    pass < EPHEMERON_PASSES && pair.target().is_some_and(|key| survivor(key, self.visited).is_none());
                if !waits && self.visit_one(pair) | self.visit_one(pair.next()) && is_old {
                    self.remembered.pairs.push(pair);
                }
                waits
            });
            self.pairs = pairs;
            if self.work.is_empty() {
                break;
            }
            self.drain();
        }
        self.pairs.drain(..).for_each(|(pair, _)| pair.pair().fill(TOMBSTONE));
    }
}

/// Where a young cell is after the scavenge whose bit is `visited`, if it is alive.
#[inline]
fn survivor(cell: Cell, visited: u8) -> Option<Cell> {
    if cell.has(FORWARDED) { Some(cell.forwarding()) } else { cell.has(OLD | visited).then_some(cell) }
}

impl Heap {
    /// Collects the sealed nursery, and gives the runs of small cells that it promoted.
    pub(crate) fn scavenge(&mut self, roots: &mut dyn Roots, promotion: Promotion) -> (Survival, Vec<Run>) {
        let mut pins = conservative::young_cells(roots, &self.nursery);
        pins.append(&mut self.nursery.pins);
        pins.sort_unstable();
        pins.dedup();

        let cards = self.remembered.cards.len();
        self.nursery.parity ^= 1;
        let mut scavenger = Scavenger {
            layouts: self.layouts,
            visited: SURVIVED[self.nursery.parity],
            promotion,
            survivors: Destination::default(),
            survivor_blocks: Vec::new(),
            promoted: Destination::default(),
            aged_words: 0,
            work: take(&mut self.work),
            pairs: self.remembered.pairs.drain(..).map(|pair| (pair, true)).collect(),
            old: &mut self.old,
            remembered: &mut self.remembered,
        };
        pins.extract_if(.., |cell| cell.has(LARGE)).for_each(|cell| _ = scavenger.visit_unmoving(cell));
        pins.chunk_by(|&a, &b| Block::of(a) == Block::of(b)).for_each(|cells| scavenger.keep_neighbours(cells));
        roots.precise(false, &mut |word| _ = scavenger.visit_one(Slot(word as *mut u64 as usize)));
        scavenger.visit_remembered();
        scavenger.drain();
        scavenger.settle_ephemerons();

        let Scavenger { mut survivors, survivor_blocks, mut promoted, aged_words, work, .. } = scavenger;
        self.work = work;
        self.old.take_back(Area::Movable, promoted.free);
        promoted.restart(Run::default());
        survivors.restart(Run::default());
        let [left_young, made_old]: [usize; 2] =
            [&survivors, &promoted].map(|to| to.runs.iter().map(|run| run.bytes()).sum());
        roots.sweep_young(&|cell| survivor(cell, SURVIVED[self.nursery.parity]));
        self.free_dead_young();
        self.nursery.runs.append(&mut survivors.runs);
        self.nursery.blocks.extend(survivor_blocks);
        let (second, kept_cards) = (aged_words * WORD, self.remembered.cards.len());
        (Survival { first: left_young + made_old - second, second, cards, left_young, kept_cards }, promoted.runs)
    }

    /// Frees all that the scavenge left behind, and hands what it promoted in place to the old space.
    fn free_dead_young(&mut self) {
        let (layouts, young, poison) = (self.layouts, &mut self.nursery, self.policy.is_stressed());
        let visited = SURVIVED[young.parity];
        young.drops.retain_mut(|cell| {
            let Some(moved) = survivor(*cell, visited) else {
                cell.layout(layouts).finalize(*cell);
                return false;
            };
            *cell = moved;
            if moved.is_old() {
                Block::of(moved).set(Flag::HasDrops, true);
            }
            !moved.is_old()
        });
        if poison {
            let cells = young.runs.iter().flat_map(|run| run.cells());
            cells.filter(|&cell| survivor(cell, visited) != Some(cell)).for_each(|cell| cell.extent().poison());
        }
        young.runs.clear();
        // In reverse, so that the next nursery uses the blocks in the same order.
        young.blocks.reverse();
        young.blocks.retain(|&block| {
            let held = block.is(Flag::Held);
            if held {
                block.set(Flag::Held, false);
            } else if block.occupied_words() != 0 {
                self.old.adopt(block);
            } else {
                self.old.supply.give(block);
                if poison {
                    self.old.supply.quarantine();
                }
            }
            held
        });
        for cell in take(&mut young.large) {
            if cell.is_old() {
                self.adopt_large(cell);
            } else if cell.has(visited) {
                self.nursery.large.push(cell);
            } else {
                self.large.free(cell, layouts);
            }
        }
    }
}
