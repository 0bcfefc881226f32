//! Sets of characters, kept as sorted ranges that neither overlap nor touch.

use std::ops::RangeInclusive;

pub(crate) const MAX_CODE_POINT: u32 = 0x10_FFFF;

/// The first and last character of a range.
pub type CharRange = (u32, u32);

pub const WORD_CHARACTERS: [CharRange; 4] = [(0x30, 0x39), (0x41, 0x5A), (0x5F, 0x5F), (0x61, 0x7A)];
pub const LINE_TERMINATORS: [CharRange; 3] = [(0x0A, 0x0A), (0x0D, 0x0D), (0x2028, 0x2029)];

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct CharSet(Vec<CharRange>);

impl CharSet {
    /// Takes ranges in any order.
    pub fn new(ranges: impl Into<Vec<CharRange>>) -> CharSet {
        let mut ranges = ranges.into();
        ranges.sort();
        ranges.dedup_by(|next, kept| {
            let joins = next.0 <= kept.1 + 1;
            if joins {
                kept.1 = kept.1.max(next.1);
            }
            joins
        });
        CharSet(ranges)
    }

    pub fn single(c: u32) -> CharSet {
        CharSet(vec![(c, c)])
    }

    pub fn all() -> CharSet {
        CharSet(vec![(0, MAX_CODE_POINT)])
    }

    pub fn digits() -> CharSet {
        CharSet(vec![(0x30, 0x39)])
    }

    pub fn word() -> CharSet {
        CharSet(WORD_CHARACTERS.into())
    }

    pub fn line_terminators() -> CharSet {
        CharSet(LINE_TERMINATORS.into())
    }

    pub fn white_space() -> CharSet {
        let singles = [0x20, 0xA0, 0x1680, 0x202F, 0x205F, 0x3000, 0xFEFF].map(|c| (c, c));
        CharSet::new([&singles[..], &[(0x09, 0x0D), (0x2000, 0x200A), (0x2028, 0x2029)]].concat())
    }

    pub fn ranges(&self) -> &[CharRange] {
        &self.0
    }

    pub fn bytes(&self) -> usize {
        size_of::<CharSet>() + size_of_val(self.ranges())
    }

    pub fn overlaps(&self, first: u32, last: u32) -> bool {
        overlaps(&self.0, first, last)
    }

    pub fn complement(&self) -> CharSet {
        let mut gaps = Vec::with_capacity(self.0.len() + 1);
        let mut next = 0;
        for &(first, last) in &self.0 {
            if first > next {
                gaps.push((next, first - 1));
            }
            next = last + 1;
        }
        if next <= MAX_CODE_POINT {
            gaps.push((next, MAX_CODE_POINT));
        }
        CharSet(gaps)
    }

    pub fn union(&self, other: &CharSet) -> CharSet {
        CharSet::new([self.ranges(), other.ranges()].concat())
    }

    pub fn difference(&self, other: &CharSet) -> CharSet {
        self.complement().union(other).complement()
    }

    pub fn intersection(&self, other: &CharSet) -> CharSet {
        self.difference(&other.complement())
    }
}

impl FromIterator<RangeInclusive<u32>> for CharSet {
    fn from_iter<I: IntoIterator<Item = RangeInclusive<u32>>>(ranges: I) -> CharSet {
        CharSet::new(ranges.into_iter().map(RangeInclusive::into_inner).collect::<Vec<_>>())
    }
}

/// Whether the sorted `ranges` hold any character from `first` to `last`.
pub(crate) fn overlaps(ranges: &[CharRange], first: u32, last: u32) -> bool {
    ranges.get(ranges.partition_point(|range| range.1 < first)).is_some_and(|range| range.0 <= last)
}
