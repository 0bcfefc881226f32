//! Case-insensitive matching. Sets are closed under case when a pattern is compiled, so only back references
//! look at case while matching.

use std::sync::LazyLock;

use icu_casemap::CaseMapper;
use icu_properties::{CodePointSetData, props::ChangesWhenCasemapped};

use crate::char_set::CharSet;

/// The two meanings of the specification's `Canonicalize`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Folding {
    /// Upper-casing that stays within one code unit and never enters ASCII.
    Legacy,
    /// Unicode's simple case folding, for the `u` and `v` flags.
    Unicode,
}

/// The only characters beyond ASCII that fold into it, each with its letter.
pub const FOLDED_INTO_ASCII: [(u32, u8); 2] = [(0x17F, b's'), (0x212A, b'k')];

impl Folding {
    /// A character that is the same for all characters that match one another.
    pub(crate) fn canonical(self, c: u32) -> u32 {
        let Some(c) = char::from_u32(c) else { return c };
        let canonical = match self {
            Folding::Unicode => CaseMapper::new().simple_fold(c),
            Folding::Legacy => {
                let mut upper = c.to_uppercase();
                match (upper.next(), upper.next()) {
                    (Some(upper), None) if upper.len_utf16() == 1 && upper.is_ascii() == c.is_ascii() => upper,
                    _ => c,
                }
            }
        };
        canonical.into()
    }

    /// `set` with every character that matches one of its members.
    pub(crate) fn close(self, set: &CharSet) -> CharSet {
        let mut ranges = set.ranges().to_vec();
        for &(first, last) in set.ranges() {
            if last < 0x80 {
                // Most patterns are ASCII, and need not wait for the tables to be built.
                for alphabet in [0x41, 0x61] {
                    let (first, last) = (first.max(alphabet), last.min(alphabet + 25));
                    ranges.extend((first <= last).then_some((first ^ 0x20, last ^ 0x20)));
                }
                for (c, letter) in FOLDED_INTO_ASCII {
                    let held = [letter, letter ^ 0x20].iter().any(|&letter| (first..=last).contains(&letter.into()));
                    ranges.extend((held && self == Folding::Unicode).then_some((c, c)));
                }
            } else {
                let pairs = self.pairs();
                let within =
                    pairs[pairs.partition_point(|pair| pair.0 < first)..].iter().take_while(|pair| pair.0 <= last);
                ranges.extend(within.filter(|pair| pair.1 < first || pair.1 > last).map(|pair| (pair.1, pair.1)));
            }
        }
        CharSet::new(ranges)
    }

    /// All ordered pairs of different characters that match, sorted.
    fn pairs(self) -> &'static [(u32, u32)] {
        static LEGACY: LazyLock<Vec<(u32, u32)>> = LazyLock::new(|| Folding::Legacy.find_pairs());
        static UNICODE: LazyLock<Vec<(u32, u32)>> = LazyLock::new(|| Folding::Unicode.find_pairs());
        match self {
            Folding::Legacy => &LEGACY,
            Folding::Unicode => &UNICODE,
        }
    }

    fn find_pairs(self) -> Vec<(u32, u32)> {
        let cased = CodePointSetData::new::<ChangesWhenCasemapped>().iter_ranges().flatten();
        let mut by_canonical: Vec<_> = cased.map(|c| (self.canonical(c), c)).collect();
        by_canonical.sort();
        let mut pairs = Vec::new();
        for class in by_canonical.chunk_by(|a, b| a.0 == b.0) {
            for &(_, a) in class {
                pairs.extend(class.iter().filter(|other| other.1 != a).map(|other| (a, other.1)));
            }
        }
        pairs.sort();
        pairs
    }
}
