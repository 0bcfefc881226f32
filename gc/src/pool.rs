//! Where blocks come from and go to: a heap's own spares, then a pool that the process shares, then the system.
//!
//! The pool keeps a few blocks resident, so that short-lived heaps make no system call. It gives the pages of all
//! others back, and unmaps a chunk once all of it is free. While a big heap grows, the helper thread keeps the next
//! chunk ready, since fresh pages take far longer to get than to fill.

use std::alloc::{Layout, handle_alloc_error};
use std::collections::BTreeMap;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::block::{BLOCK_BYTES, BLOCK_FOOTPRINT, Block, CHUNK_BYTES, FIRST_BLOCK};
use crate::cell::{Run, Slot};
use crate::{helper, platform};

const MAX_RESIDENT_BLOCKS: usize = 64;
/// A heap with this many blocks grows by whole chunks, in huge pages.
const BIG_HEAP_BLOCKS: usize = 128;
const WHOLE_CHUNK: u64 = !0 << FIRST_BLOCK;

struct Pool {
    resident: Vec<Block>,
    /// For each chunk that has any, a bit for each of its free blocks that are not resident.
    discarded: BTreeMap<usize, u64>,
    /// A chunk that is free and resident.
    prepared: Option<usize>,
}

fn pool() -> MutexGuard<'static, Pool> {
    static POOL: Mutex<Pool> = Mutex::new(Pool { resident: Vec::new(), discarded: BTreeMap::new(), prepared: None });
    POOL.lock().unwrap_or_else(PoisonError::into_inner)
}

fn map_chunk() -> usize {
    platform::map_aligned(CHUNK_BYTES).unwrap_or_else(|| handle_alloc_error(Layout::new::<[u8; CHUNK_BYTES]>()))
}

fn map_huge_chunk() -> usize {
    let chunk = map_chunk();
    platform::use_huge_pages(chunk, CHUNK_BYTES, true);
    chunk
}

/// Makes a chunk resident for the next heap that needs one. Only the helper thread calls this.
pub(crate) fn prepare_chunk() {
    if pool().prepared.is_none() {
        let chunk = map_huge_chunk();
        (chunk..chunk + CHUNK_BYTES).step_by(4 << 10).for_each(|page| Slot(page).atomic().store(0, Relaxed));
        pool().prepared = Some(chunk);
    }
}

impl Pool {
    fn take_one(&mut self) -> Block {
        self.resident.pop().unwrap_or_else(|| {
            let (chunk, free) = self.discarded.pop_first().unwrap_or_else(|| (map_chunk(), WHOLE_CHUNK));
            if !free.is_power_of_two() {
                self.discarded.insert(chunk, free & (free - 1));
            }
            Block(chunk + free.trailing_zeros() as usize * BLOCK_BYTES)
        })
    }

    fn take_many(&mut self, blocks: &mut Vec<Block>, may_prepare: bool) {
        if !self.resident.is_empty() {
            return blocks.append(&mut self.resident);
        }
        let (chunk, free) = self.discarded.pop_first().unwrap_or_else(|| {
            if may_prepare {
                helper::request_chunk();
            }
            (self.prepared.take().unwrap_or_else(map_huge_chunk), WHOLE_CHUNK)
        });
        let indices = (0..64).rev().filter(|index| free >> index & 1 != 0);
        blocks.extend(indices.map(|index| Block(chunk + index * BLOCK_BYTES)));
    }
}

/// Gives the pages of free blocks back to the system, in as few calls as their addresses allow.
fn discard(blocks: &mut [Block]) {
    blocks.sort_unstable();
    for of_chunk in blocks.chunk_by(|a, b| a.chunk() == b.chunk()) {
        let chunk = of_chunk[0].chunk();
        let freed = of_chunk.iter().fold(0, |bits, block| bits | 1 << block.index());
        if freed != WHOLE_CHUNK {
            platform::use_huge_pages(chunk, CHUNK_BYTES, false);
            for adjacent in of_chunk.chunk_by(|a, b| a.0 + BLOCK_BYTES == b.0) {
                // SAFETY: the blocks are free, and not yet in the pool.
                unsafe { platform::discard(adjacent[0].0, adjacent.len() * BLOCK_BYTES) }
            }
        }
        let mut pool = pool();
        let free = pool.discarded.remove(&chunk).unwrap_or(0) | freed;
        if free == WHOLE_CHUNK {
            drop(pool);
            // SAFETY: no block of the chunk is in use or in the pool.
            unsafe { platform::unmap(chunk, CHUNK_BYTES) }
        } else {
            pool.discarded.insert(chunk, free);
        }
    }
}

/// One heap's account of blocks.
#[derive(Default)]
pub(crate) struct Supply {
    /// Free blocks, the most recently used last.
    spare: Vec<Block>,
    /// How many blocks the heap has, spare or not.
    held: usize,
    /// Whether a chunk's worth of blocks would leave the heap within its limit. Otherwise taking them would force a
    /// collection, which would give them back, and so on for ever.
    pub has_room_for_chunk: bool,
    /// Whether the heap may use the helper thread.
    pub may_prepare: bool,
}

impl Supply {
    pub fn take(&mut self) -> Block {
        if self.spare.is_empty() && self.held >= BIG_HEAP_BLOCKS && self.has_room_for_chunk {
            pool().take_many(&mut self.spare, self.may_prepare);
            self.held += self.spare.len();
        }
        self.spare.pop().unwrap_or_else(|| {
            self.held += 1;
            pool().take_one()
        })
    }

    /// The memory that [`Supply::take`] would give now, if that is known.
    pub fn upcoming(&self) -> Option<Run> {
        self.spare.last().map(|block| block.extent())
    }

    pub fn give(&mut self, block: Block) {
        self.spare.push(block);
    }

    /// Puts off the reuse of the block freed last, so that a stale pointer into it finds poison and not a new cell.
    pub fn quarantine(&mut self) {
        const BLOCKS: usize = 8;
        while self.spare.len() < BLOCKS {
            self.spare.insert(0, pool().take_one());
            self.held += 1;
        }
        let recent = self.spare.len() - BLOCKS;
        self.spare[recent..].rotate_right(1);
    }

    pub fn footprint(&self) -> usize {
        self.held * BLOCK_FOOTPRINT
    }

    pub fn spare_bytes(&self) -> usize {
        self.spare.len() * BLOCK_FOOTPRINT
    }

    /// Hands up to `most` spare blocks to the pool, keeping at least `keep_bytes` of them. Returns whether there
    /// were any.
    pub fn trim(&mut self, keep_bytes: usize, most: usize) -> bool {
        let count = self.spare.len().saturating_sub(keep_bytes / BLOCK_FOOTPRINT).min(most);
        if count == 0 {
            return false;
        }
        let mut pool = pool();
        let resident = count.min(MAX_RESIDENT_BLOCKS - pool.resident.len());
        pool.resident.extend_from_slice(&self.spare[count - resident..count]);
        drop(pool);
        discard(&mut self.spare[..count - resident]);
        self.spare.drain(..count);
        self.held -= count;
        true
    }
}

impl Drop for Supply {
    fn drop(&mut self) {
        self.trim(0, usize::MAX);
    }
}
