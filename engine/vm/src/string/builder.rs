//! Builds a string piece by piece, in Latin-1 for as long as it can. Its buffer is charged, and its length checked.

use super::concat::{text_length, write_text};
use super::units::copy_bytes;
use crate::limits::PIECE;
use crate::{Charge, JsString, Result, Units, Vm};

const LONGEST_INT32: usize = "-2147483648".len();

#[derive(Default)]
pub struct StringBuilder {
    /// Its capacity is the length that is allowed, and zero once the string is wide.
    narrow: Vec<u8>,
    /// Takes over from `narrow` at the first unit above 255.
    wide: Option<Vec<u16>>,
    /// The length up to which the buffer has room and is paid for.
    allowed: usize,
    charge: Charge,
}

impl StringBuilder {
    /// Buffers up to this size are not worth charging.
    const FREE: usize = 1024;

    pub fn new() -> StringBuilder {
        StringBuilder::default()
    }

    #[inline]
    pub fn units(&self) -> Units<'_> {
        self.wide.as_deref().map_or(Units::Latin1(&self.narrow), Units::Utf16)
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.units().len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn truncate(&mut self, length: usize) {
        self.narrow.truncate(length);
        self.wide.iter_mut().for_each(|wide| wide.truncate(length));
    }

    /// Makes room for `more` units. May collect.
    #[inline]
    pub fn reserve(&mut self, vm: &mut Vm, more: usize) -> Result<()> {
        let needed = self.len().saturating_add(more);
        if needed > self.allowed { self.grow(vm, needed) } else { Ok(()) }
    }

    #[inline(never)]
    fn grow(&mut self, vm: &mut Vm, needed: usize) -> Result<()> {
        JsString::check_length(vm, needed)?;
        self.allowed = needed.max(self.allowed + self.allowed / 2 + 64).min(JsString::MAX_LENGTH);
        self.pay(vm, self.wide.is_some())?;
        match &mut self.wide {
            Some(wide) => wide.reserve_exact(self.allowed - wide.len()),
            None => self.narrow.reserve_exact(self.allowed - self.narrow.len()),
        }
        Ok(())
    }

    fn pay(&mut self, vm: &mut Vm, wide: bool) -> Result<()> {
        if self.allowed > StringBuilder::FREE { self.charge.resize(vm, self.allowed << u8::from(wide)) } else { Ok(()) }
    }

    #[cold]
    fn widen(&mut self, vm: &mut Vm) -> Result<&mut Vec<u16>> {
        self.pay(vm, true)?;
        let mut wide = Vec::with_capacity(self.allowed);
        let narrow = std::mem::take(&mut self.narrow);
        vm.in_pieces(narrow.len(), |piece| wide.extend(narrow[piece].iter().map(|&unit| u16::from(unit))))?;
        Ok(self.wide.insert(wide))
    }

    #[inline]
    pub fn push_unit(&mut self, vm: &mut Vm, unit: impl Into<u16>) -> Result<()> {
        let unit = unit.into();
        match u8::try_from(unit) {
            Ok(byte) if self.narrow.len() < self.narrow.capacity() => self.narrow.push(byte),
            _ => self.push_unit_slowly(vm, unit)?,
        }
        Ok(())
    }

    #[inline(never)]
    fn push_unit_slowly(&mut self, vm: &mut Vm, unit: u16) -> Result<()> {
        self.reserve(vm, 1)?;
        match (&mut self.wide, u8::try_from(unit)) {
            (Some(wide), _) => wide.push(unit),
            (None, Ok(byte)) => self.narrow.push(byte),
            (None, Err(_)) => self.widen(vm)?.push(unit),
        }
        Ok(())
    }

    /// Appends a code point, which may be a surrogate.
    pub fn push_code_point(&mut self, vm: &mut Vm, code_point: u32) -> Result<()> {
        match code_point.checked_sub(0x10000) {
            None => self.push_unit(vm, code_point as u16),
            Some(above) => self.push_units(vm, &[0xd800 | (above >> 10) as u16, 0xdc00 | (above & 0x3ff) as u16][..]),
        }
    }

    #[inline(always)]
    pub fn push_units<'a>(&mut self, vm: &mut Vm, units: impl Into<Units<'a>>) -> Result<()> {
        match units.into() {
            Units::Latin1(units) if units.len() <= PIECE.min(self.narrow.capacity() - self.narrow.len()) => {
                // SAFETY: the vector has room, which is filled before it is counted.
                unsafe {
                    copy_bytes(units, self.narrow.as_mut_ptr().add(self.narrow.len()));
                    self.narrow.set_len(self.narrow.len() + units.len());
                }
                Ok(())
            }
            units => self.push_units_slowly(vm, units),
        }
    }

    #[inline(never)]
    fn push_units_slowly(&mut self, vm: &mut Vm, units: Units) -> Result<()> {
        self.reserve(vm, units.len())?;
        if units.len() > PIECE {
            return units.pieces().try_for_each(|it| vm.check_termination().and_then(|()| self.push_units(vm, it)));
        }
        match (&mut self.wide, units) {
            (None, Units::Latin1(units)) => self.narrow.extend_from_slice(units),
            (Some(wide), Units::Latin1(units)) => wide.extend(units.iter().map(|&unit| u16::from(unit))),
            (Some(wide), Units::Utf16(units)) => wide.extend_from_slice(units),
            (None, Units::Utf16(wide)) if units.fits_latin1() => {
                self.narrow.extend(wide.iter().map(|&unit| unit as u8))
            }
            (None, Units::Utf16(units)) => self.widen(vm)?.extend_from_slice(units),
        }
        Ok(())
    }

    #[inline]
    pub fn push(&mut self, vm: &mut Vm, string: JsString) -> Result<()> {
        let units = string.units(vm)?;
        self.push_units(vm, units)
    }

    #[inline]
    pub fn push_str(&mut self, vm: &mut Vm, text: &str) -> Result<()> {
        if text.is_ascii() {
            return self.push_units(vm, text.as_bytes());
        }
        let (mut rest, mut units) = (text, [0; 512]);
        while !rest.is_empty() {
            let part;
            (part, rest) = rest.split_at(rest.floor_char_boundary(units.len()));
            let written = encoding_rs::mem::convert_str_to_utf16(part, &mut units);
            self.push_units(vm, &units[..written])?;
            vm.check_termination()?;
        }
        Ok(())
    }

    /// Appends `Number::toString` of a number.
    #[inline]
    pub fn push_number(&mut self, vm: &mut Vm, number: f64) -> Result<()> {
        let (int, start) = (number as i32, self.narrow.len());
        if f64::from(int) == number && self.narrow.capacity() - start >= LONGEST_INT32 {
            self.narrow.extend_from_slice(&[0; LONGEST_INT32]);
            self.narrow.truncate(start + text_length(int));
            write_text(int, &mut self.narrow[start..]);
            return Ok(());
        }
        crate::number::with_text(number, |text| self.push_units(vm, text))
    }

    pub fn finish(self, vm: &mut Vm) -> Result<JsString> {
        JsString::from_units(vm, self.units())
    }
}
