//! A view of code units that is the same for Latin-1 and UTF-16.

use crate::limits::{PIECE, pieces};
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

    /// The units in parts, between which a long pass over them checks for the end of the script.
    #[inline]
    pub fn pieces(self) -> impl Iterator<Item = Units<'a>> {
        pieces(0..self.len()).map(move |piece| self.slice(piece))
    }

    /// Whether some unit is beyond Latin-1. A long search can be ended.
    pub fn needs_utf16(self, vm: &Vm) -> Result<bool> {
        let found = self.pieces().any(|piece| !piece.fits_latin1() || vm.check_termination().is_err());
        vm.check_termination().map(|()| found)
    }

    #[inline]
    pub(super) fn fits_latin1(self) -> bool {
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

    /// Whether the units are the same. A long comparison can be ended.
    #[inline(always)]
    pub fn equals(self, vm: &Vm, other: Units) -> Result<bool> {
        if self.len() <= PIECE { Ok(self == other) } else { self.compare(vm, other).map(Ordering::is_eq) }
    }

    #[inline]
    fn piece(self, start: usize) -> Units<'a> {
        self.slice(start..self.len().min(start + PIECE))
    }

    /// The text, if it is ASCII and lies in bytes.
    #[inline]
    pub fn as_ascii(self) -> Option<&'a str> {
        let Units::Latin1(bytes) = self else { return None };
        // SAFETY: ASCII is UTF-8.
        bytes.is_ascii().then(|| unsafe { str::from_utf8_unchecked(bytes) })
    }

    /// Hands on the text as UTF-8, a part at a time, with U+FFFD for each lone surrogate.
    #[inline]
    pub fn for_each_utf8<E>(
        mut self,
        mut visit: impl FnMut(&str) -> std::result::Result<(), E>,
    ) -> std::result::Result<(), E> {
        while !self.is_empty() {
            let mut buffer;
            let (read, text) = match self.slice(..self.len().min(1 << 14)).as_ascii() {
                Some(ascii) => (ascii.len(), ascii),
                None => {
                    buffer = [0; 1024];
                    let (read, written) = self.encode_utf8(&mut buffer);
                    // SAFETY: the encoder writes whole characters.
                    (read, unsafe { str::from_utf8_unchecked(&buffer[..written]) })
                }
            };
            visit(text)?;
            self = self.slice(read..);
        }
        Ok(())
    }

    /// Encodes as many whole characters as fit. Gives the units read and the bytes written.
    pub fn encode_utf8(self, output: &mut [u8]) -> (usize, usize) {
        match self {
            Units::Latin1(bytes) => encoding_rs::mem::convert_latin1_to_utf8_partial(bytes, output),
            Units::Utf16(units) => encoding_rs::mem::convert_utf16_to_utf8_partial(units, output),
        }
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
    #[inline]
    pub(crate) fn hash(self) -> u32 {
        if self.len() <= PIECE { self.hash_after(0) } else { self.pieces().fold(0, |hash, it| it.hash_after(hash)) }
    }

    /// The hash of a piece and of all before it, given theirs or zero.
    pub(super) fn hash_after(self, earlier: u32) -> u32 {
        const CHUNK: usize = 128;
        let mut hasher = SEED.build_hasher();
        if earlier != 0 {
            hasher.write_u32(earlier);
        }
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
        self.for_each_utf8(|text| f.write_str(text))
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
