//! How big the nursery is, and how soon its cells are promoted, from what the last collections found.
//!
//! A small nursery stays in the processor's cache and makes short pauses. A bigger one is worth having only if it gives
//! more cells the time to die, so it grows on evidence: survivors that are dead at the next scavenge, or promoted cells
//! that are dead at the next cycle.

use crate::block::BLOCK_BYTES;
use crate::lifetimes::Verdict;
use crate::policy::{KIB, MIB};
use crate::scavenge::{Promotion, Survival};

const FIRST_SIZE: usize = 128 * KIB;
const CACHED_SIZE: usize = MIB;
pub(crate) const MAX_SIZE: usize = 32 * MIB;
/// The nursery shrinks rather than have its scavenges cost more than copying this much, on average.
const MAX_COST: usize = 8 * MIB;
const COST_OF_A_CARD: usize = 64;
/// How many scavenges promote at once, after one has seen that what survives once survives twice.
const PROMOTING_SCAVENGES: u32 = 14;
/// The most nurseries that are tenured before a scavenge checks that cells still survive.
const MAX_TENURED: u32 = 64;
/// The most cycles whose verdicts are ignored, after growing on one has failed.
const MAX_DISTRUST: u32 = 1024;
/// Promoting a cell that cannot move costs the nursery a whole block, so it is done only at this interval, or when
/// many old cells may be waiting for it in the remembered set.
const PIN_INTERVAL: u32 = 16;
const MANY_CARDS: usize = 1024;

#[derive(Default)]
pub(crate) struct NurseryPolicy {
    pub size: usize,
    max_size: usize,
    scavenges: u32,
    last: Survival,
    /// A moving average of what a scavenge costs.
    usual_cost: usize,
    /// The bytes copied in vain since the size last changed. Growth, which takes fresh pages, waits until it is as dear.
    waste: usize,
    /// About how many scavenges in a row found nearly everything alive.
    high_survivals: u32,
    /// How many in a row of a big nursery copied much that went on to be promoted all the same.
    futile: u32,
    tenure_for: u32,
    promote_for: u32,
    /// How many verdicts are yet to be ignored, and how many were after the last failure.
    distrust_for: u32,
    distrust: u32,
}

impl NurseryPolicy {
    /// For a heap whose footprint should stay near `limit`.
    pub fn new(limit: usize) -> NurseryPolicy {
        let max_size = (limit / 16).clamp(BLOCK_BYTES, MAX_SIZE);
        NurseryPolicy { size: FIRST_SIZE.min(max_size), max_size, ..NurseryPolicy::default() }
    }

    /// What the scavenge that starts now is to promote.
    pub fn next_promotion(&mut self) -> Promotion {
        // A tight limit leaves no room for blocks of survivors.
        if self.max_size < FIRST_SIZE {
            return Promotion::ALL;
        }
        self.scavenges = self.scavenges.wrapping_add(1);
        let aged_pins = self.scavenges.is_multiple_of(PIN_INTERVAL) || self.last.kept_cards > MANY_CARDS;
        Promotion { new_cells: self.promote_for > 0, aged_pins, new_pins: false }
    }

    /// Whether the nursery that starts now is to be promoted whole.
    pub fn tenures_next(&mut self) -> bool {
        let tenures = self.tenure_for > 0;
        self.tenure_for -= u32::from(tenures);
        tenures
    }

    /// Learns from a scavenge that came when `allocated` bytes had filled the nursery.
    pub fn after_scavenge(&mut self, allocated: usize, survival: Survival) {
        let aged = std::mem::replace(&mut self.last, survival).left_young;
        let cost = survival.first + survival.second + survival.cards * COST_OF_A_CARD;
        self.usual_cost = (3 * self.usual_cost + cost) / 4;
        self.waste += aged.saturating_sub(survival.second);

        let is_telling = allocated >= CACHED_SIZE.min(self.max_size) / 2;
        let is_high = is_telling && survival.first >= allocated / 4 * 3;
        let survives_twice = aged > allocated / 32 && survival.second > aged / 8 * 7;
        self.promote_for = if survives_twice { PROMOTING_SCAVENGES } else { self.promote_for.saturating_sub(1) };
        self.high_survivals =
            if is_high { self.high_survivals.saturating_add(1) } else { self.high_survivals.min(8) / 2 };
        if self.size > CACHED_SIZE {
            self.promote_for = 0;
            self.futile = if survives_twice && survival.second > allocated / 8 { self.futile + 1 } else { 0 };
            if self.usual_cost > MAX_COST || self.futile > 2 || is_high && (cost > MAX_COST || self.futile > 1) {
                self.distrust = (4 * self.distrust).clamp(1, MAX_DISTRUST);
                (self.distrust_for, self.usual_cost) = (self.distrust, 0);
                self.resize(CACHED_SIZE);
            }
        }

        let pays_to_grow = (allocated / 64..MAX_COST / 2).contains(&self.usual_cost) && self.waste > self.size;
        if is_high && self.size <= CACHED_SIZE && self.high_survivals > 1 {
            self.tenure_for = 1 << (self.high_survivals - 1).min(MAX_TENURED.ilog2());
        } else if self.size < CACHED_SIZE {
            self.resize((self.size * 2).min(CACHED_SIZE));
        } else if pays_to_grow {
            self.resize(self.size * 2);
        } else if self.usual_cost < allocated / 512 {
            self.resize((self.size / 4 * 3).max(CACHED_SIZE));
        }
    }

    /// Learns from what a cycle found of the cells that were promoted shortly before it. Returns whether it grew.
    pub fn after_cycle(&mut self, Verdict { allocated, promoted, alive }: Verdict) -> bool {
        let size = (2 * alive + 4 * CACHED_SIZE).max(2 * self.size).min(self.max_size);
        let would_help = promoted > allocated / 32 && alive < (promoted / 2).min(MAX_COST / 2).min(size / 2);
        let grows = would_help && size > self.size && self.distrust_for == 0;
        if grows {
            (self.tenure_for, self.promote_for, self.high_survivals, self.usual_cost) = (0, 0, 0, alive);
            self.resize(size);
        } else if would_help {
            self.distrust_for = self.distrust_for.saturating_sub(1);
        }
        grows
    }

    fn resize(&mut self, size: usize) {
        let size = size.min(self.max_size);
        if size != self.size {
            (self.size, self.waste, self.futile) = (size, 0, 0);
        }
    }
}
