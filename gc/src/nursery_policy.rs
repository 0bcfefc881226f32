//! How big the nursery is, and how soon its cells are promoted, from what the last scavenges found.
//!
//! A small nursery stays in the processor's cache and makes short pauses. A bigger one is worth having only while it
//! gives more cells the time to die.

use crate::block::BLOCK_BYTES;
use crate::policy::{KIB, MIB};
use crate::scavenge::{Promotion, Survival};

const FIRST_SIZE: usize = 128 * KIB;
const CACHED_SIZE: usize = MIB;
/// Big enough to tell whether size helps.
const PROBING_SIZE: usize = 8 * MIB;
const MAX_SIZE: usize = 32 * MIB;
/// The nursery shrinks rather than have a scavenge cost more than copying this much.
const MAX_COST: usize = 4 * MIB;
const COST_OF_A_CARD: usize = 64;
/// How many scavenges promote at once, after one has seen that what survives once survives twice.
const PROMOTING_SCAVENGES: u32 = 14;
/// How many scavenges the nursery stays small for, after growing has not helped.
const SMALL_SCAVENGES: u32 = 512;
/// The most nurseries that are tenured before a scavenge checks that cells still survive.
const MAX_TENURED: u32 = 32;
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
    /// The share of a nursery of the cached size that last survived.
    small_rate: f64,
    /// About how many scavenges in a row found nearly everything alive.
    high_survivals: u32,
    tenure_for: u32,
    promote_for: u32,
    stay_small_for: u32,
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
        if aged > allocated / 32 && survival.second > aged / 8 * 7 {
            self.promote_for = PROMOTING_SCAVENGES;
        } else {
            self.promote_for = self.promote_for.saturating_sub(1);
        }
        let is_telling = allocated >= CACHED_SIZE.min(self.max_size) / 2;
        let size = if is_telling && survival.first >= allocated / 5 * 4 {
            self.after_high_survival()
        } else {
            self.high_survivals /= 2;
            self.resized(allocated, survival)
        };
        self.size = size.min(self.max_size);
    }

    fn after_high_survival(&mut self) -> usize {
        self.high_survivals = self.high_survivals.wrapping_add(1);
        self.small_rate = 1.0;
        if self.high_survivals.is_multiple_of(8) {
            return PROBING_SIZE;
        }
        self.tenure_for = 1 << self.high_survivals.min(MAX_TENURED.ilog2());
        CACHED_SIZE
    }

    fn resized(&mut self, allocated: usize, survival: Survival) -> usize {
        let cost = survival.first + survival.second + survival.cards * COST_OF_A_CARD;
        let rate = survival.first as f64 / allocated.max(1) as f64;
        if self.size <= CACHED_SIZE {
            self.small_rate = rate;
        }
        let wants_growth = cost > allocated / 32;
        let may_grow = cost < MAX_COST / 2 && self.size < self.max_size;
        if self.size < CACHED_SIZE {
            (self.size * 2).min(CACHED_SIZE)
        } else if self.stay_small_for > 0 {
            self.stay_small_for -= 1;
            CACHED_SIZE
        } else if wants_growth && may_grow {
            self.size * 2
        } else if wants_growth && rate > self.small_rate * 0.75 {
            self.stay_small_for = SMALL_SCAVENGES;
            CACHED_SIZE
        } else if cost > MAX_COST || cost < allocated / 256 {
            (self.size / 4 * 3).max(CACHED_SIZE)
        } else {
            self.size
        }
    }
}
