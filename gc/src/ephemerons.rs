//! The ephemeron pairs whose keys have not been marked, indexed by key.
//!
//! Marking a key wakes exactly its pairs, so each pair is handled at most twice however tables and keys are chained.
//! A pair that the mutator writes or moves during marking goes through the barrier, which keeps it for this cycle.

use foldhash::HashMap;

use crate::block::{Block, Flag};
use crate::cell::{Cell, LARGE, Slot, TOMBSTONE};
use crate::mark::is_live;

/// A position in the list of one key's pairs.
type Link = Option<u32>;

#[derive(Default)]
pub(crate) struct Waiting {
    first: HashMap<Cell, u32>,
    /// The slot of a pair's key, and the next pair with that key.
    pairs: Vec<(Slot, Link)>,
    /// The pairs whose values are no cells. Nothing waits for their keys, so they need no index.
    pub plain: Vec<Slot>,
}

impl Waiting {
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.first.is_empty()
    }

    pub fn insert(&mut self, key: Cell, pair: Slot) {
        if !key.has(LARGE) {
            Block::of(key).set(Flag::HasKeys, true);
        }
        let next = self.first.insert(key, self.pairs.len().try_into().expect("no heap has so many pairs"));
        self.pairs.push((pair, next));
    }

    pub fn remove(&mut self, key: Cell) -> impl Iterator<Item = Slot> {
        let first = self.first.remove(&key);
        self.list(first)
    }

    fn list(&self, first: Link) -> impl Iterator<Item = Slot> {
        std::iter::successors(first, |&index| self.pairs[index as usize].1).map(|index| self.pairs[index as usize].0)
    }

    /// Overwrites the pairs that still wait once marking is complete.
    pub fn clear_dead(&self) {
        for pair in self.first.values().flat_map(|&first| self.list(Some(first))) {
            clear_if_dead(pair);
        }
    }
}

/// Overwrites a pair unless marking, which is complete, has kept it. Says whether it did.
pub(crate) fn clear_if_dead(pair: Slot) -> bool {
    // The mutator may have replaced the key since, with or without the value.
    let is_dead = [pair, pair.next()].into_iter().any(|slot| slot.target().is_some_and(|target| !is_live(target)));
    if is_dead {
        pair.pair().fill(TOMBSTONE);
    }
    is_dead
}
