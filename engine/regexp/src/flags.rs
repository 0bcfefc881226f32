//! The flags of a regular expression.

use std::fmt::{self, Write};
use std::ops::BitOr;

/// A valid combination of the flags `dgimsuvy`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Flags(u8);

/// The letter of each bit, lowest first, which is also the order in which flags print.
const LETTERS: &[u8; 8] = b"dgimsuvy";

impl Flags {
    pub const HAS_INDICES: Flags = Flags(1);
    pub const GLOBAL: Flags = Flags(1 << 1);
    pub const IGNORE_CASE: Flags = Flags(1 << 2);
    pub const MULTILINE: Flags = Flags(1 << 3);
    pub const DOT_ALL: Flags = Flags(1 << 4);
    pub const UNICODE: Flags = Flags(1 << 5);
    pub const UNICODE_SETS: Flags = Flags(1 << 6);
    pub const STICKY: Flags = Flags(1 << 7);

    /// Reads flags from code units. Gives `None` for an unknown or repeated letter, and for `u` with `v`.
    pub fn parse(letters: impl IntoIterator<Item = u16>) -> Option<Flags> {
        let mut flags = Flags::default();
        for letter in letters {
            let flag = Flags::from_letter(letter.into()).filter(|&flag| !flags.has(flag))?;
            flags = flags | flag;
        }
        (!(flags.has(Flags::UNICODE) && flags.has(Flags::UNICODE_SETS))).then_some(flags)
    }

    #[inline]
    pub const fn bits(self) -> u8 {
        self.0
    }

    /// Takes back what [`Flags::bits`] gave.
    #[inline]
    pub const fn from_bits(bits: u8) -> Flags {
        Flags(bits)
    }

    pub(crate) fn from_letter(letter: u32) -> Option<Flags> {
        LETTERS.iter().position(|&known| u32::from(known) == letter).map(|bit| Flags(1 << bit))
    }

    /// Whether any of `flags` is set.
    #[inline]
    pub const fn has(self, flags: Flags) -> bool {
        self.0 & flags.0 != 0
    }

    /// Whether patterns and subjects are read as code points: `u` or `v`.
    #[inline]
    pub fn is_unicode(self) -> bool {
        self.has(Flags::UNICODE | Flags::UNICODE_SETS)
    }

    #[must_use]
    pub const fn without(self, flags: Flags) -> Flags {
        Flags(self.0 & !flags.0)
    }
}

impl BitOr for Flags {
    type Output = Flags;

    #[inline]
    fn bitor(self, other: Flags) -> Flags {
        Flags(self.0 | other.0)
    }
}

impl fmt::Display for Flags {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (0..LETTERS.len()).filter(|bit| self.0 >> bit & 1 != 0).try_for_each(|bit| f.write_char(LETTERS[bit].into()))
    }
}
