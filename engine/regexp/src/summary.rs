//! What every match of a part of a pattern has in common. Summaries are built from the leaves up as the pattern is
//! parsed, so no question about a part needs a walk over it.

use std::array;
use std::ops::{BitAnd, BitOr};

use crate::char_set::CharSet;
use crate::program::UNBOUNDED;

/// A superset of what may come next in the subject: each Latin-1 unit, any wider unit, and the end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Filter([u64; 5]);

const WIDE: u32 = 256;
const END: u32 = 257;

impl Filter {
    pub const NONE: Filter = Filter([0; 5]);
    pub const ANY: Filter = Filter([!0, !0, !0, !0, 0b11]);
    pub const WIDE: Filter = Filter::bit(WIDE);
    pub const END: Filter = Filter::bit(END);

    const fn bit(index: u32) -> Filter {
        let mut words = [0; 5];
        words[index as usize / 64] = 1 << (index % 64);
        Filter(words)
    }

    pub fn of_char(c: u32) -> Filter {
        Filter::bit(c.min(WIDE))
    }

    pub fn of_set(set: &CharSet) -> Filter {
        let mut words = [0; 5];
        for &(first, last) in set.ranges() {
            let (first, last) = (first.min(WIDE), last.min(WIDE));
            for word in first / 64..=last / 64 {
                let (low, high) = (first.max(word * 64) % 64, last.min(word * 64 + 63) % 64);
                words[word as usize] |= (!0 << low) & (!0 >> (63 - high));
            }
            if last == WIDE {
                break;
            }
        }
        Filter(words)
    }

    pub fn overlaps(self, other: Filter) -> bool {
        self & other != Filter::NONE
    }

    /// The members in order: Latin-1 units, then 256 for wider units and 257 for the end.
    pub fn members(self) -> impl Iterator<Item = usize> {
        self.0.into_iter().enumerate().flat_map(|(index, mut word)| {
            std::iter::from_fn(move || {
                let bit = (word != 0).then(|| word.trailing_zeros() as usize)?;
                word &= word - 1;
                Some(index * 64 + bit)
            })
        })
    }

    /// The code units that pass.
    pub fn units(self) -> CharSet {
        let ranges = self.members().map(|unit| unit as u32).filter(|&unit| unit != END);
        ranges.map(|unit| unit..=if unit == WIDE { 0xFFFF } else { unit }).collect()
    }
}

impl BitOr for Filter {
    type Output = Filter;

    fn bitor(self, other: Filter) -> Filter {
        Filter(array::from_fn(|index| self.0[index] | other.0[index]))
    }
}

impl BitAnd for Filter {
    type Output = Filter;

    fn bitand(self, other: Filter) -> Filter {
        Filter(array::from_fn(|index| self.0[index] & other.0[index]))
    }
}

/// Holds for matching forwards; within a lookbehind only the lengths mean anything.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Summary {
    /// What is next when the part matches some text.
    pub consumes: Filter,
    /// What is next when it matches the empty string.
    pub passes: Filter,
    /// Bounds on the length of a match in code units.
    pub min: u32,
    pub max: u32,
    /// Whether the part matches wherever it is tried.
    pub infallible: bool,
}

impl Summary {
    pub const EMPTY: Summary = Summary { infallible: true, ..Summary::assertion(Filter::ANY) };
    pub const NEVER: Summary = Summary { min: UNBOUNDED, ..Summary::assertion(Filter::NONE) };
    pub const UNKNOWN: Summary = Summary { consumes: Filter::ANY, max: UNBOUNDED, ..Summary::assertion(Filter::ANY) };

    pub const fn assertion(passes: Filter) -> Summary {
        Summary { consumes: Filter::NONE, passes, min: 0, max: 0, infallible: false }
    }

    pub fn character(consumes: Filter, min: u32, max: u32) -> Summary {
        Summary { consumes, passes: Filter::NONE, min, max, infallible: false }
    }

    /// What is next when the part matches and `follow` comes after it.
    pub fn first(&self, follow: Filter) -> Filter {
        self.consumes | (self.passes & follow)
    }

    pub fn then(self, next: Summary) -> Summary {
        Summary {
            consumes: self.first(next.consumes),
            passes: self.passes & next.passes,
            min: self.min.saturating_add(next.min),
            max: self.max.saturating_add(next.max),
            infallible: self.infallible && next.infallible,
        }
    }

    pub fn or(self, other: Summary) -> Summary {
        Summary {
            consumes: self.consumes | other.consumes,
            passes: self.passes | other.passes,
            min: self.min.min(other.min),
            max: self.max.max(other.max),
            infallible: self.infallible || other.infallible,
        }
    }

    pub fn repeated(self, min: u32, max: u32) -> Summary {
        let repeated = Summary { min: self.min.saturating_mul(min), max: self.max.saturating_mul(max), ..self };
        if min == 0 { repeated.or(Summary::EMPTY) } else { repeated }
    }
}
