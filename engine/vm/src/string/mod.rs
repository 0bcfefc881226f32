//! Strings are Latin-1 or UTF-16, and flat, a rope or a slice. A UTF-16 string may hold only Latin-1 units.
//!
//! A flattened rope becomes a slice of all of its flat copy. A slice's base is always flat, and every string shorter
//! than [`JsString::MIN_INDIRECT`] is flat. Nothing recurses on a rope's depth.

mod builder;
mod concat;
pub mod names;
mod thin_slices;
mod units;

pub use builder::StringBuilder;
pub(crate) use thin_slices::ThinSlices;
pub use units::{Units, same_bytes};

use crate::cell::{Cell, Kind, cell_type};
use crate::limits::PIECE;
use crate::shape::STRING_SHAPE;
use crate::{Result, Value, Vm};
use std::cmp::Ordering;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use windlass_bytecode::Text;

cell_type!(JsString: kind => kind <= Kind::LAST_STRING);

impl JsString {
    /// The word with the length in its first four bytes, and the hash or zero in the others.
    pub const LENGTH: usize = 1;
    /// The word with the string's [`Key`](crate::Key), or zero until that is needed. An interned string's is itself.
    pub const KEY: usize = 2;
    /// The word at which a flat string's units start.
    pub const UNITS: usize = 3;
    /// The word with a rope's left half, or a slice's base.
    pub const LEFT: usize = 3;
    /// The word with a rope's right half, or a slice's start as an int32.
    pub const RIGHT: usize = 4;
    pub const MIN_INDIRECT: usize = 20;
    pub const MAX_LENGTH: usize = (1 << 29) - 24;

    #[inline]
    pub fn empty() -> JsString {
        names::empty()
    }

    #[inline]
    pub fn from_unit(vm: &mut Vm, unit: u16) -> JsString {
        match u8::try_from(unit) {
            Ok(byte) => names::character(byte),
            Err(_) => JsString::flat(vm.alloc(Kind::Utf16, STRING_SHAPE, JsString::UNITS + 1), 1).with(&[unit][..]),
        }
    }

    /// Copies units, as Latin-1 if they allow it.
    pub fn from_units<'a>(vm: &mut Vm, units: impl Into<Units<'a>>) -> Result<JsString> {
        let units = units.into();
        match units {
            Units::Latin1(bytes) if bytes.len() < JsString::MIN_INDIRECT => Ok(JsString::from_few(vm, bytes)),
            _ if units.len() < 2 => Ok(units.get(0).map_or(JsString::empty(), |unit| JsString::from_unit(vm, unit))),
            _ if units.len() > PIECE => JsString::from_many(vm, units, units.needs_utf16(vm)?),
            _ => Ok(JsString::blank(vm, units.len(), !units.fits_latin1())?.with(units)),
        }
    }

    /// Copies units to a UTF-16 string, whatever they are.
    pub fn widened(vm: &mut Vm, units: Units) -> Result<JsString> {
        JsString::from_many(vm, units, true)
    }

    #[inline(never)]
    fn from_many(vm: &mut Vm, units: Units, wide: bool) -> Result<JsString> {
        let string = JsString::blank(vm, units.len(), wide)?;
        string.write_in_pieces(vm, 0, units).map(|()| string)
    }

    /// Copies up to 32 bytes by two moves that overlap, which takes less time than calling `memcpy`.
    #[inline]
    fn from_few(vm: &mut Vm, bytes: &[u8]) -> JsString {
        #[inline(always)]
        fn copy<const N: usize>(vm: &mut Vm, bytes: &[u8]) -> JsString {
            let (kind, words) = JsString::flat_layout(bytes.len(), false);
            let string = JsString::flat(vm.alloc(kind, STRING_SHAPE, words), bytes.len());
            let (buffer, tail) = (&mut string.buffer()[..bytes.len()], bytes.len() - N);
            buffer[..N].copy_from_slice(&bytes[..N]);
            buffer[tail..][..N].copy_from_slice(&bytes[tail..][..N]);
            string
        }
        match bytes.len() {
            0 => JsString::empty(),
            1 => names::character(bytes[0]),
            2..4 => copy::<2>(vm, bytes),
            4..8 => copy::<4>(vm, bytes),
            8..16 => copy::<8>(vm, bytes),
            _ => copy::<16>(vm, bytes),
        }
    }

    pub fn new(vm: &mut Vm, text: &str) -> Result<JsString> {
        if text.as_bytes().chunks(PIECE).all(|piece| piece.is_ascii() && vm.check_termination().is_ok()) {
            return JsString::from_units(vm, text.as_bytes());
        }
        let mut builder = StringBuilder::new();
        builder.push_str(vm, text)?;
        builder.finish(vm)
    }

    /// Copies the few ASCII characters of a number or the like. Never fails or collects.
    pub fn short(vm: &mut Vm, ascii: &[u8]) -> JsString {
        assert!(ascii.len() <= 2048);
        JsString::from_units(vm, ascii).expect("small allocations do not fail")
    }

    /// Makes a Latin-1 string whose units `fill` writes, all of them.
    pub fn fill_latin1(vm: &mut Vm, length: usize, fill: impl FnOnce(&mut [u8])) -> Result<JsString> {
        let string = JsString::blank(vm, length, false)?;
        fill(string.buffer());
        Ok(string)
    }

    /// Like [`JsString::fill_latin1`], in pieces between which the script can be ended. `fill` gets the offset of each,
    /// which is a multiple of four.
    pub fn fill_in_pieces(vm: &mut Vm, length: usize, fill: impl Fn(usize, &mut [u8])) -> Result<JsString> {
        let string = JsString::blank(vm, length, false)?;
        vm.in_pieces(length, |piece| fill(piece.start, &mut string.buffer()[piece])).map(|()| string)
    }

    /// Makes a UTF-16 string whose units `fill` writes, all of them.
    pub fn fill_utf16(vm: &mut Vm, length: usize, fill: impl FnOnce(&mut [u16])) -> Result<JsString> {
        let string = JsString::blank(vm, length, true)?;
        fill(string.buffer());
        Ok(string)
    }

    #[inline]
    pub fn check_length(vm: &mut Vm, length: usize) -> Result<()> {
        if length > JsString::MAX_LENGTH { Err(vm.range_error("Invalid string length")) } else { Ok(()) }
    }

    #[inline]
    fn flat_layout(length: usize, wide: bool) -> (Kind, usize) {
        let kind = if wide { Kind::Utf16 } else { Kind::Latin1 };
        (kind, JsString::UNITS + (length << u8::from(wide)).div_ceil(8))
    }

    #[inline]
    fn blank(vm: &mut Vm, length: usize, wide: bool) -> Result<JsString> {
        JsString::check_length(vm, length)?;
        let (kind, words) = JsString::flat_layout(length, wide);
        Ok(JsString::flat(vm.alloc_sized(kind, STRING_SHAPE, words)?, length))
    }

    /// A copy that never moves, to be interned.
    pub(crate) fn fixed(vm: &mut Vm, units: Units, hash: u32) -> JsString {
        JsString::blank_fixed(vm, units.len(), !units.fits_latin1(), hash).with(units)
    }

    /// Like [`JsString::fixed`], for units of any number, which are charged first.
    pub(crate) fn fixed_in_pieces(vm: &mut Vm, units: Units, hash: u32) -> Result<JsString> {
        let wide = units.needs_utf16(vm)?;
        vm.reserve(units.len() << u8::from(wide))?;
        let string = JsString::blank_fixed(vm, units.len(), wide, hash);
        string.write_in_pieces(vm, 0, units).map(|()| string)
    }

    fn blank_fixed(vm: &mut Vm, length: usize, wide: bool, hash: u32) -> JsString {
        let (kind, words) = JsString::flat_layout(length, wide);
        let string = JsString::flat(vm.alloc_fixed(kind, STRING_SHAPE, words), length);
        string.counts()[1].store(hash, Relaxed);
        string.0.set(vm, JsString::KEY, string);
        string
    }

    #[inline(always)]
    fn flat(cell: Cell, length: usize) -> JsString {
        // SAFETY: the word belongs to the new string.
        unsafe { cell.word(JsString::LENGTH).cast::<[u32; 2]>().write([length as u32, 0]) };
        cell.set_bits(JsString::KEY, 0);
        JsString(cell)
    }

    #[inline]
    fn indirect_kind(wide: bool) -> Kind {
        if wide { Kind::IndirectUtf16 } else { Kind::IndirectLatin1 }
    }

    #[inline]
    fn indirect(vm: &mut Vm, length: usize, wide: bool, left: JsString, right: Value) -> JsString {
        let string = JsString::flat(vm.alloc(JsString::indirect_kind(wide), STRING_SHAPE, JsString::RIGHT + 1), length);
        string.0.init(JsString::LEFT, left);
        string.0.init(JsString::RIGHT, right);
        string
    }

    /// The units of a new flat string of `T`.
    #[inline(always)]
    fn buffer<'a, T>(self) -> &'a mut [T] {
        // SAFETY: the string is flat, has units of this size, and is not shared yet.
        unsafe { std::slice::from_raw_parts_mut(self.0.word(JsString::UNITS).cast(), self.len()) }
    }

    #[inline(always)]
    fn write(self, start: usize, units: Units) {
        let range = start..start + units.len();
        match (self.is_wide(), units) {
            // SAFETY: the range is as long as the units, and nothing else has seen this string.
            (false, Units::Latin1(units)) => unsafe { units::copy_bytes(units, self.buffer()[range].as_mut_ptr()) },
            (true, Units::Utf16(units)) => self.buffer()[range].copy_from_slice(units),
            (true, Units::Latin1(units)) => {
                self.buffer::<u16>()[range].iter_mut().zip(units).for_each(|(to, &unit)| *to = unit.into());
            }
            (false, Units::Utf16(units)) => {
                self.buffer::<u8>()[range].iter_mut().zip(units).for_each(|(to, &unit)| *to = unit as u8);
            }
        }
    }

    #[inline(never)]
    fn write_in_pieces(self, vm: &Vm, start: usize, units: Units) -> Result<()> {
        vm.in_pieces(units.len(), |piece| self.write(start + piece.start, units.slice(piece)))
    }

    #[inline]
    fn with<'a>(self, units: impl Into<Units<'a>>) -> JsString {
        self.write(0, units.into());
        self
    }

    /// The length and the hash. Built-in names are shared by threads, which all compute the same hash.
    #[inline(always)]
    fn counts<'a>(self) -> &'a [AtomicU32; 2] {
        // SAFETY: every string has this word.
        unsafe { &*self.0.word(JsString::LENGTH).cast() }
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        // SAFETY: every string has this word, and its length never changes.
        unsafe { self.counts()[0].as_ptr().read() as usize }
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    #[inline(always)]
    pub fn is_wide(self) -> bool {
        self.0.kind() as u8 & Kind::Utf16 as u8 != 0
    }

    /// The flat string that holds the units and where they start in it, unless this is a rope.
    #[inline(always)]
    fn base(self) -> Option<(JsString, usize)> {
        if self.0.kind() <= Kind::Utf16 {
            return Some((self, 0));
        }
        self.0.get(JsString::RIGHT).as_int32().map(|start| (self.0.load(JsString::LEFT), start as usize))
    }

    /// The units, unless this is a rope. They stay valid for as long as they are on the stack.
    #[inline(always)]
    pub fn flat_units<'a>(self) -> Option<Units<'a>> {
        let (base, start) = self.base()?;
        let first = base.0.word(JsString::UNITS);
        // SAFETY: the base is flat and as wide as this string, and a pointer into it keeps it alive and in place.
        Some(unsafe {
            if self.is_wide() {
                Units::Utf16(std::slice::from_raw_parts(first.cast::<u16>().add(start), self.len()))
            } else {
                Units::Latin1(std::slice::from_raw_parts(first.cast::<u8>().add(start), self.len()))
            }
        })
    }

    /// The units, after flattening. They stay valid for as long as they are on the stack.
    #[inline]
    pub fn units<'a>(self, vm: &mut Vm) -> Result<Units<'a>> {
        match self.flat_units() {
            Some(units) => Ok(units),
            None => self.flatten(vm),
        }
    }

    #[inline(never)]
    fn flatten<'a>(self, vm: &mut Vm) -> Result<Units<'a>> {
        let flat = JsString::blank(vm, self.len(), self.is_wide())?;
        // Going on with the shorter half bounds the pending ones by the logarithm of the length.
        let mut pending = [(self, 0); 32];
        let mut count = 1;
        while count > 0 {
            count -= 1;
            let (mut part, mut start) = pending[count];
            loop {
                if let Some(units) = part.flat_units() {
                    match units.len() {
                        ..=PIECE => flat.write(start, units),
                        _ => flat.write_in_pieces(vm, start, units)?,
                    }
                    break;
                }
                let (left, right) = (part.0.load::<JsString>(JsString::LEFT), part.0.load::<JsString>(JsString::RIGHT));
                let halves = ((left, start), (right, start + left.len()));
                (pending[count], (part, start)) = if left.len() > right.len() { halves } else { (halves.1, halves.0) };
                count += 1;
            }
            vm.check_termination()?;
        }
        self.point_at(vm, flat, 0);
        Ok(flat.flat_units().expect("the copy is flat"))
    }

    /// Whether `part` stands at a position, which must lie within the string.
    #[inline(always)]
    pub fn has_at(self, vm: &mut Vm, part: JsString, start: usize) -> Result<bool> {
        let end = start + part.len();
        if end > self.len() {
            return Ok(false);
        }
        let (units, part) = (self.units(vm)?, part.units(vm)?);
        units.slice(start..end).equals(vm, part)
    }

    /// The units in `range`, which must lie within the string.
    pub fn substring(self, vm: &mut Vm, range: std::ops::Range<usize>) -> Result<JsString> {
        match self.flat_units() {
            Some(Units::Latin1(bytes)) if range.len() < self.len().min(JsString::MIN_INDIRECT) => {
                Ok(JsString::from_few(vm, &bytes[range]))
            }
            _ => self.any_substring(vm, range),
        }
    }

    #[inline(never)]
    fn any_substring(self, vm: &mut Vm, range: std::ops::Range<usize>) -> Result<JsString> {
        if range == (0..self.len()) {
            return Ok(self);
        }
        let units = self.units(vm)?.slice(range.clone());
        let (base, start) = self.base().expect("the string was flattened");
        if units.len() < JsString::MIN_INDIRECT || base.dwarfs(units.len()) {
            return base.small_part(vm, start + range.start, units);
        }
        Ok(JsString::indirect(vm, units.len(), self.is_wide(), base, (start + range.start).into()))
    }

    /// A seeded hash of the units. Never zero.
    #[inline]
    pub fn hash(self, vm: &mut Vm) -> Result<u32> {
        if self.known_hash() == 0 {
            let hash = match self.units(vm)? {
                units if units.len() <= PIECE => units.hash(),
                units => units.pieces().try_fold(0, |hash, it| vm.check_termination().map(|()| it.hash_after(hash)))?,
            };
            self.counts()[1].store(hash, Relaxed);
        }
        Ok(self.known_hash())
    }

    #[inline(always)]
    pub(crate) fn known_hash(self) -> u32 {
        self.counts()[1].load(Relaxed)
    }

    /// Decides equality if that needs no look at the units.
    #[inline(always)]
    pub fn equals_quickly(self, other: JsString) -> Option<bool> {
        let (key, other_key) = (self.0.bits(JsString::KEY), other.0.bits(JsString::KEY));
        if key != 0 && other_key != 0 {
            Some(key == other_key)
        } else if self == other {
            Some(true)
        } else {
            (self.len() != other.len()).then_some(false)
        }
    }

    #[inline]
    pub fn equals(self, vm: &mut Vm, other: JsString) -> Result<bool> {
        match self.equals_quickly(other) {
            Some(equal) => Ok(equal),
            None => {
                let (left, right) = (self.units(vm)?, other.units(vm)?);
                vm.check_termination().and(left.equals(vm, right))
            }
        }
    }

    /// The order of the code units.
    #[inline]
    pub fn compare(self, vm: &mut Vm, other: JsString) -> Result<Ordering> {
        const FEW: usize = 8;
        if let (Some(Units::Latin1(left)), Some(Units::Latin1(right))) = (self.flat_units(), other.flat_units()) {
            // Most strings differ before `memcmp` would have started.
            match left.iter().zip(right).take(FEW).find(|(left, right)| left != right) {
                Some((left, right)) => return Ok(left.cmp(right)),
                None if left.len().min(right.len()) <= FEW => return Ok(left.len().cmp(&right.len())),
                None => {}
            }
        }
        let (left, right) = (self.units(vm)?, other.units(vm)?);
        left.compare(vm, right)
    }

    /// The text, with U+FFFD for each lone surrogate.
    pub fn to_rust(self, vm: &mut Vm) -> Result<String> {
        let (units, mut text) = (self.units(vm)?, String::with_capacity(self.len()));
        units.for_each_utf8(|part| vm.check_termination().map(|()| text.push_str(part))).map(|()| text)
    }

    pub fn from_text(vm: &mut Vm, text: &Text) -> Result<JsString> {
        JsString::from_units(vm, text)
    }
}
