//! Reading the text that is searched, in either width and either direction.

use std::sync::OnceLock;

use crate::case::FOLDED_INTO_ASCII;
use crate::machine_code::MachineCode;
use crate::program::{Assertion, Class, Program};
use crate::{Folding, utf16};

/// A code unit of a subject: `u8` for Latin-1, `u16` for UTF-16.
pub trait Unit: Copy + Into<u32> + PartialEq + 'static {
    const WIDE: bool;

    /// The same units, if they are bytes.
    fn as_bytes(units: &[Self]) -> Option<&[u8]>;

    /// Where `program` keeps its machine code for this width.
    fn machine_code(program: &Program) -> &OnceLock<Box<dyn MachineCode<Self>>>;
}

impl Unit for u8 {
    const WIDE: bool = false;

    #[inline]
    fn as_bytes(units: &[u8]) -> Option<&[u8]> {
        Some(units)
    }

    #[inline]
    fn machine_code(program: &Program) -> &OnceLock<Box<dyn MachineCode<u8>>> {
        &program.latin1_code
    }
}

impl Unit for u16 {
    const WIDE: bool = true;

    #[inline]
    fn as_bytes(_: &[u16]) -> Option<&[u8]> {
        None
    }

    #[inline]
    fn machine_code(program: &Program) -> &OnceLock<Box<dyn MachineCode<u16>>> {
        &program.utf16_code
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Subject<'a, U>(pub &'a [U]);

impl<U: Unit> Subject<'_, U> {
    #[inline]
    pub fn unit(self, at: usize) -> Option<u32> {
        self.0.get(at).map(|&unit| unit.into())
    }

    #[inline]
    fn unit_before(self, at: usize) -> Option<u32> {
        self.unit(at.wrapping_sub(1))
    }

    /// Whether `at` is between the halves of a surrogate pair.
    #[inline]
    pub fn splits_pair(self, at: usize) -> bool {
        U::WIDE && self.unit(at).is_some_and(utf16::is_trail) && self.unit_before(at).is_some_and(utf16::is_lead)
    }

    /// The character next to `at`, and the position beyond it.
    #[inline]
    pub fn read(self, at: usize, decodes: bool, backward: bool) -> Option<(u32, usize)> {
        let step = |at: usize| if backward { at.wrapping_sub(1) } else { at + 1 };
        let next = step(at);
        let unit = self.unit(if backward { next } else { at })?;
        if decodes && self.splits_pair(next) {
            return Some((utf16::combine(self.0[next - 1].into(), self.0[next].into()), step(next)));
        }
        Some((unit, next))
    }

    /// The position beyond the character next to `at`, if that is in `class`.
    #[inline]
    pub fn step(self, at: usize, class: &Class, backward: bool) -> Option<usize> {
        self.read(at, class.decodes, backward).filter(|&(c, _)| class.contains(c)).map(|(_, next)| next)
    }

    /// Steps over at most `most` characters of `class`. Gives the position reached and the number of characters.
    #[inline]
    pub fn span(self, mut at: usize, class: &Class, most: usize, backward: bool) -> (usize, usize) {
        if backward || U::WIDE && class.decodes {
            let mut count = 0;
            while count < most
                && let Some(next) = self.step(at, class, backward)
            {
                (at, count) = (next, count + 1);
            }
            return (at, count);
        }
        let units = &self.0[at..];
        let units = &units[..most.min(units.len())];
        let other = match (U::as_bytes(units), class.few_others) {
            (Some(bytes), Some(needles)) if most > 8 => needles.find(bytes),
            _ => units.iter().position(|&unit| !class.contains(unit.into())),
        };
        let count = other.unwrap_or(units.len());
        (at + count, count)
    }

    #[inline]
    pub fn holds(self, assertion: Assertion, at: usize) -> bool {
        let ends_line = |unit| matches!(unit, 0x0A | 0x0D | 0x2028 | 0x2029);
        match assertion {
            Assertion::Start => at == 0,
            Assertion::End => at == self.0.len(),
            Assertion::LineStart => self.unit_before(at).is_none_or(ends_line),
            Assertion::LineEnd => self.unit(at).is_none_or(ends_line),
            Assertion::WordBoundary { negated, folded } => {
                let is_word = |unit: u32| match u8::try_from(unit) {
                    Ok(byte) => byte.is_ascii_alphanumeric() || byte == b'_',
                    Err(_) => folded && FOLDED_INTO_ASCII.iter().any(|folds| folds.0 == unit),
                };
                (self.unit_before(at).is_some_and(is_word) == self.unit(at).is_some_and(is_word)) == negated
            }
        }
    }

    /// Whether the `length` units at `a` match those at `b`. Case variants are always of one length.
    pub fn repeats(self, a: usize, b: usize, length: usize, folding: Option<Folding>) -> bool {
        let (a, b) = (&self.0[a..][..length], &self.0[b..][..length]);
        let Some(folding) = folding else { return a == b };
        let mut at = 0;
        let read = |units, at| Subject(units).read(at, folding == Folding::Unicode, false);
        while let (Some((x, next)), Some((y, _))) = (read(a, at), read(b, at)) {
            if x != y && folding.canonical(x) != folding.canonical(y) {
                return false;
            }
            at = next;
        }
        true
    }
}
