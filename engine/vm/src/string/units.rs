//! A view of code units that is the same for Latin-1 and UTF-16.

use crate::limits::PIECE;
use crate::{Result, Vm};
use std::cmp::Ordering;
use std::hash::{BuildHasher, Hasher};
use std::ops::{Bound, RangeBounds};
use std::sync::LazyLock;
use windlass_bytecode::Text;

#[derive(Clone, Copy, Debug)]
pub enum Units<'a> {
    Latin1(&'a [u8]),
    Utf16(&'a [u16]),
}

/// Evaluates an expression with the slice inside some [`Units`], whichever width it has.
#[macro_export]
macro_rules! with_units {
    ($units:expr, $slice:ident => $body:expr) => {
        match $units {
            $crate::Units::Latin1($slice) => $body,
            $crate::Units::Utf16($slice) => $body,
        }
    };
}

/// One seed serves the whole process, because built-in names and their hashes are shared.
pub(crate) static SEED: LazyLock<foldhash::fast::RandomState> = LazyLock::new(Default::default);

impl<'a> Units<'a> {
    #[inline(always)]
    pub fn len(self) -> usize {
        with_units!(self, units => units.len())
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    #[inline(always)]
    pub fn get(self, index: usize) -> Option<u16> {
        match self {
            Units::Latin1(units) => units.get(index).map(|&unit| unit.into()),
            Units::Utf16(units) => units.get(index).copied(),
        }
    }

    #[inline(always)]
    pub fn at(self, index: usize) -> u16 {
        self.get(index).expect("the index is within the string")
    }

    #[inline]
    pub fn slice(self, range: impl RangeBounds<usize>) -> Units<'a> {
        let start = if let Bound::Included(&start) = range.start_bound() { start } else { 0 };
        let end = match range.end_bound() {
            Bound::Included(&last) => last + 1,
            Bound::Excluded(&end) => end,
            Bound::Unbounded => self.len(),
        };
        with_units!(self, units => units[start..end].into())
    }

    /// The memory of the units.
    #[inline]
    pub fn bytes(self) -> &'a [u8] {
        // SAFETY: integers have no padding, and a byte needs no alignment.
        with_units!(self, units => unsafe { std::slice::from_raw_parts(units.as_ptr().cast(), size_of_val(units)) })
    }

    #[inline]
    pub fn iter(self) -> impl DoubleEndedIterator<Item = u16> + ExactSizeIterator + Clone + 'a {
        (0..self.len()).map(move |index| self.at(index))
    }

    pub fn to_text(self) -> Text {
        match self {
            Units::Latin1(bytes) => Text::Latin1(bytes.into()),
            Units::Utf16(units) => Text::from_units(units),
        }
    }

    #[inline]
    pub fn fits_latin1(self) -> bool {
        match self {
            Units::Latin1(_) => true,
            Units::Utf16(units) => units.chunks(64).all(|chunk| chunk.iter().fold(0, |all, unit| all | unit) < 256),
        }
    }

    /// The index of the first unit that passes `test`. A long search can be ended.
    #[inline]
    pub fn position(self, vm: &Vm, test: impl Fn(u16) -> bool) -> Result<Option<usize>> {
        let mut start = 0;
        while start < self.len() {
            vm.check_termination()?;
            let found = match self.piece(start) {
                Units::Latin1(piece) => piece.iter().position(|&unit| test(unit.into())),
                Units::Utf16(piece) => piece.iter().position(|&unit| test(unit)),
            };
            if let Some(index) = found {
                return Ok(Some(start + index));
            }
            start += PIECE;
        }
        Ok(None)
    }

    /// The first units, for as long as they pass `test`, and the rest.
    #[inline]
    pub fn split_while(self, vm: &Vm, test: impl Fn(u16) -> bool) -> Result<(Units<'a>, Units<'a>)> {
        let count = self.position(vm, |unit| !test(unit))?.unwrap_or(self.len());
        Ok((self.slice(..count), self.slice(count..)))
    }

    /// The order of the code units. A long comparison can be ended.
    #[inline]
    pub fn compare(mut self, vm: &Vm, mut other: Units) -> Result<Ordering> {
        vm.check_termination()?;
        while self.len().min(other.len()) > PIECE && self.piece(0) == other.piece(0) {
            (self, other) = (self.slice(PIECE..), other.slice(PIECE..));
            vm.check_termination()?;
        }
        Ok(self.cmp(&other))
    }

    #[inline]
    fn piece(self, start: usize) -> Units<'a> {
        self.slice(start..self.len().min(start + PIECE))
    }

    /// The array index that the units spell canonically.
    pub fn as_index(self) -> Option<u32> {
        if !(1..=10).contains(&self.len()) || (self.at(0) == u16::from(b'0') && self.len() > 1) {
            return None;
        }
        let digit = |unit: u16| unit.checked_sub(b'0'.into()).filter(|&digit| digit < 10);
        let value = self.iter().try_fold(0u64, |value, unit| Some(value * 10 + u64::from(digit(unit)?)))?;
        u32::try_from(value).ok().filter(|&index| index != u32::MAX)
    }

    /// A hash that does not depend on the width. Never zero.
    pub(crate) fn hash(self) -> u32 {
        const CHUNK: usize = 128;
        let mut hasher = SEED.build_hasher();
        match self {
            Units::Latin1(units) => units.chunks(CHUNK).for_each(|chunk| hasher.write(chunk)),
            Units::Utf16(units) => {
                let wide = !self.fits_latin1();
                let mut bytes = [0; CHUNK];
                for chunk in units.chunks(CHUNK) {
                    for shift in [0, 8].into_iter().take(1 + usize::from(wide)) {
                        bytes.iter_mut().zip(chunk).for_each(|(byte, unit)| *byte = (unit >> shift) as u8);
                        hasher.write(&bytes[..chunk.len()]);
                    }
                }
            }
        }
        (hasher.finish() as u32).max(1)
    }
}

/// Compares a few bytes as two pieces that overlap, which takes less time than calling `memcmp`.
#[inline(always)]
pub fn same_bytes(left: &[u8], right: &[u8]) -> bool {
    #[inline(always)]
    fn ends<const N: usize>(left: &[u8], right: &[u8]) -> bool {
        (left.first_chunk::<N>() == right.first_chunk()) & (left.last_chunk::<N>() == right.last_chunk())
    }
    match left.len() {
        length if length != right.len() => false,
        0..2 => left.first() == right.first(),
        2..4 => ends::<2>(left, right),
        4..8 => ends::<4>(left, right),
        8..=16 => ends::<8>(left, right),
        _ => left == right,
    }
}

impl PartialEq for Units<'_> {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Units::Latin1(left), Units::Latin1(right)) => same_bytes(left, right),
            (Units::Utf16(left), Units::Utf16(right)) => left == right,
            _ => self.len() == other.len() && self.iter().eq(other.iter()),
        }
    }
}

impl Eq for Units<'_> {}

/// Compares with ASCII text.
impl PartialEq<&str> for Units<'_> {
    fn eq(&self, other: &&str) -> bool {
        *self == Units::Latin1(other.as_bytes())
    }
}

impl Ord for Units<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Units::Latin1(left), Units::Latin1(right)) => left.cmp(right),
            (Units::Utf16(left), Units::Utf16(right)) => left.cmp(right),
            _ => self.iter().cmp(other.iter()),
        }
    }
}

impl PartialOrd for Units<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// Writes U+FFFD for each lone surrogate.
impl std::fmt::Display for Units<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match *self {
            Units::Latin1(units) if units.is_ascii() => f.write_str(&String::from_utf8_lossy(units)),
            Units::Latin1(units) => f.write_str(&units.iter().copied().map(char::from).collect::<String>()),
            Units::Utf16(units) => f.write_str(&String::from_utf16_lossy(units)),
        }
    }
}

impl<'a> From<&'a [u8]> for Units<'a> {
    #[inline(always)]
    fn from(units: &'a [u8]) -> Units<'a> {
        Units::Latin1(units)
    }
}

impl<'a> From<&'a [u16]> for Units<'a> {
    #[inline(always)]
    fn from(units: &'a [u16]) -> Units<'a> {
        Units::Utf16(units)
    }
}

impl<'a> From<&'a Text> for Units<'a> {
    fn from(text: &'a Text) -> Units<'a> {
        match text {
            Text::Latin1(units) => Units::Latin1(units),
            Text::Utf16(units) => Units::Utf16(units),
        }
    }
}

/// Copies bytes, and the few that most strings have without a call: as two pieces of a fixed size that may overlap.
///
/// # Safety
/// `to` has room for the bytes, apart from them.
#[inline(always)]
pub(super) unsafe fn copy_bytes(from: &[u8], to: *mut u8) {
    // SAFETY: each piece lies within the bytes, for which the caller has room.
    let copy =
        |start: usize, count: usize| unsafe { to.add(start).copy_from_nonoverlapping(from.as_ptr().add(start), count) };
    match from.len() {
        length @ 17.. => copy(0, length),
        length @ 8.. => [0, length - 8].into_iter().for_each(|start| copy(start, 8)),
        length @ 4.. => [0, length - 4].into_iter().for_each(|start| copy(start, 4)),
        length @ 1.. => [0, length / 2, length - 1].into_iter().for_each(|start| copy(start, 1)),
        0 => {}
    }
}
