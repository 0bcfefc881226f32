//! Reads dates: the specification's ISO format, and the everyday ones that V8 accepts.
//!
//! Outside the ISO format, a number is part of the time if it comes with colons and else part of the day; unknown
//! words are ignored before the first number; and so is anything in parentheses.

use super::calendar::{self, MINUTE};
use super::format::MONTHS;
use super::zone::Zone;
use windlass_vm::number::is_space;
use windlass_vm::{JsString, Result, Units, Vm};

#[derive(Clone, Copy, PartialEq)]
enum Token {
    Number(i32),
    /// The first three letters in lower case, and the number of all.
    Word([u8; 3], usize),
    Symbol(u8),
    End,
}

/// The abbreviations of zones, with their hours from UTC.
const ZONES: [(&[u8; 3], i32); 12] = [
    (b"z\0\0", 0),
    (b"ut\0", 0),
    (b"utc", 0),
    (b"gmt", 0),
    (b"edt", -4),
    (b"est", -5),
    (b"cdt", -5),
    (b"cst", -6),
    (b"mdt", -6),
    (b"mst", -7),
    (b"pdt", -7),
    (b"pst", -8),
];

/// Up to four numbers, in the order in which they were written.
#[derive(Default)]
struct Parts {
    values: [i32; 4],
    count: usize,
}

impl Parts {
    fn push(&mut self, value: i32) -> Option<()> {
        *self.values.get_mut(self.count)? = value;
        self.count += 1;
        Some(())
    }

    /// Whether a number can be the next part of a time that has begun.
    fn continues_with(&self, value: i32) -> bool {
        value < [0, 60, 60, 1000, 0][self.count]
    }
}

fn is_letter(unit: u16) -> bool {
    unit >= 0x41 && !is_space(unit)
}

struct Parser<'a, Unit> {
    vm: &'a Vm,
    rest: &'a [Unit],
    day: Parts,
    named_month: Option<i32>,
    time: Parts,
    /// The hours that "AM" or "PM" adds.
    half_day: Option<i32>,
    /// The sign and hours of the offset from UTC.
    zone: Option<(i32, i32)>,
    /// Its minutes, unless they are still to come.
    zone_minutes: Option<i32>,
    is_iso: bool,
}

impl<Unit: Copy + Into<u16>> Parser<'_, Unit> {
    /// Takes units for as long as they are wanted, and counts them.
    #[inline]
    fn take_while(&mut self, mut wanted: impl FnMut(u16) -> bool) -> usize {
        let count =
            self.rest.iter().take_while(|&&unit| wanted(unit.into()) && self.vm.check_termination().is_ok()).count();
        self.rest = &self.rest[count..];
        count
    }

    /// The next unit, or zero at the end.
    #[inline]
    fn peek(&self) -> u16 {
        self.rest.first().map_or(0, |&unit| unit.into())
    }

    /// Takes digits, and gives the first nine significant ones and the number of all.
    #[inline]
    fn digits(&mut self) -> (i32, usize) {
        let mut value = 0;
        let length = self.take_while(|unit| {
            let is_digit = (0x30..=0x39).contains(&unit);
            if is_digit && value < 100_000_000 {
                value = value * 10 + i32::from(unit - 0x30);
            }
            is_digit
        });
        (value, length)
    }

    fn token(&mut self) -> Token {
        self.take_while(is_space);
        match if self.vm.check_termination().is_ok() { self.peek() } else { 0 } {
            0 => Token::End,
            0x30..=0x39 => Token::Number(self.digits().0),
            0x28 => {
                let mut depth = 0;
                self.take_while(|unit| {
                    depth += i64::from(unit == 0x28) - i64::from(unit == 0x29);
                    depth > 0
                });
                self.skip(b')');
                Token::Symbol(b'(')
            }
            0x41.. => {
                let (word, mut letters) = (self.rest, [0; 3]);
                let length = self.take_while(is_letter);
                for (letter, &unit) in letters.iter_mut().zip(&word[..length]) {
                    *letter = (unit.into().min(0xff) as u8).to_ascii_lowercase();
                }
                Token::Word(letters, length)
            }
            unit => {
                self.rest = &self.rest[1..];
                Token::Symbol(unit as u8)
            }
        }
    }

    #[inline]
    fn skip(&mut self, symbol: u8) -> bool {
        let is_next = self.peek() == symbol.into();
        if is_next {
            self.rest = &self.rest[1..];
        }
        is_next
    }

    /// Whether a word of one letter, in either case, comes next.
    #[inline]
    fn is_at_letter(&self, letter: u8) -> bool {
        self.peek() | 0x20 == letter.into() && self.rest.get(1).is_none_or(|&unit| !is_letter(unit.into()))
    }

    fn sign(&mut self) -> Option<i32> {
        if self.skip(b'+') { Some(1) } else { self.skip(b'-').then_some(-1) }
    }

    /// Takes a number of exactly `width` digits within a range.
    #[inline]
    fn fixed(&mut self, width: usize, range: std::ops::RangeInclusive<i32>) -> Option<i32> {
        let (start, (value, length)) = (self.rest, self.digits());
        if length != width || !range.contains(&value) {
            self.rest = start;
            return None;
        }
        Some(value)
    }

    /// Takes the digits after a decimal point.
    fn milliseconds(&mut self) -> Option<i32> {
        match self.digits() {
            (_, 0) => None,
            (value, length @ ..=3) => Some(value * [100, 10, 1][length - 1]),
            (value, length) => Some(value / 10i32.pow(length.min(9) as u32 - 3)),
        }
    }

    /// Takes as much of an ISO date as there is, and tells whether that was all of one.
    fn iso_day(&mut self) -> Option<bool> {
        let year = match self.sign() {
            Some(sign) => match self.fixed(6, 0..=999_999) {
                Some(0) if sign < 0 => return None,
                year => year.map(|year| sign * year),
            },
            None => self.fixed(4, 0..=9999),
        };
        let Some(year) = year else { return Some(false) };
        self.day.push(year)?;
        for greatest in [12, 31] {
            if !self.skip(b'-') {
                break;
            }
            let Some(part) = self.fixed(2, 1..=greatest) else { return Some(false) };
            self.day.push(part)?;
        }
        Some(true)
    }

    /// Takes what follows the `T`.
    fn iso_time(&mut self) -> Option<()> {
        self.time.values[0] = self.fixed(2, 0..=24)?;
        self.time.values[1] = self.skip(b':').then(|| self.fixed(2, 0..=59))??;
        if self.skip(b':') {
            self.time.values[2] = self.fixed(2, 0..=59)?;
            if self.skip(b'.') {
                self.time.values[3] = self.milliseconds()?;
            }
        }
        if self.skip(b'Z') || self.skip(b'z') {
            self.zone = Some((1, 0));
        } else if let Some(sign) = self.sign() {
            let (hours, minutes) = match self.fixed(4, 0..=2359) {
                Some(both) => (both / 100, Some(both % 100).filter(|&minutes| minutes < 60)?),
                None => (self.fixed(2, 0..=23)?, self.skip(b':').then(|| self.fixed(2, 0..=59))??),
            };
            (self.zone, self.zone_minutes) = (Some((sign, hours)), Some(minutes));
        }
        (self.peek() == 0).then_some(())
    }

    fn number(&mut self, value: i32) -> Option<()> {
        if self.skip(b':') {
            self.time.push(value)?;
            if self.skip(b':') {
                return (self.time.count == 1).then(|| self.time.push(0))?;
            }
            self.skip(b'.');
        } else if self.skip(b'.') && self.time.continues_with(value) {
            self.time.push(value)?;
            let milliseconds = self.milliseconds()?;
            self.time.push(milliseconds);
            self.time.count = 4;
        } else if self.zone_minutes.is_none() && value < 60 {
            self.zone_minutes = Some(value);
        } else if self.time.continues_with(value) {
            self.time.push(value)?;
            self.time.count = 4;
            (matches!(self.peek(), 0 | 0x2b | 0x2d) || is_space(self.peek()) || self.is_at_letter(b'z'))
                .then_some(())?;
        } else {
            self.day.push(value).filter(|()| self.day.count <= 3)?;
            self.skip(b'-');
        }
        Some(())
    }

    fn word(&mut self, letters: [u8; 3], length: usize, after_number: bool) -> Option<()> {
        if matches!(&letters, b"am\0" | b"pm\0") && self.time.count > 0 {
            self.half_day = Some(if letters[0] == b'p' { 12 } else { 0 });
        } else if let Some(month) =
            MONTHS.iter().position(|&&[first, second, third]| [first | 0x20, second, third] == letters)
        {
            self.named_month = Some(month as i32 + 1);
            self.skip(b'-');
        } else if let Some(&(_, hours)) = ZONES.iter().find(|zone| *zone.0 == letters && length <= 3 && after_number) {
            (self.zone, self.zone_minutes) = (Some((hours.signum(), hours.abs())), Some(0));
        } else if after_number || matches!(self.peek(), 0x30..=0x39) {
            return None;
        }
        Some(())
    }

    /// Takes what follows the sign of an offset.
    fn offset(&mut self, sign: i32) -> Option<()> {
        let (value, length) = self.digits();
        let (hours, minutes) = match length {
            _ if self.peek() == 0x3a => (value, None),
            1 | 2 => (value, Some(0)),
            3 | 4 => (value / 100, Some(value % 100)),
            _ => return None,
        };
        (self.zone, self.zone_minutes) = (Some((sign, hours)), minutes);
        Some(())
    }

    fn read(&mut self) -> Option<()> {
        self.is_iso = self.iso_day()? && (self.peek() == 0 || self.is_at_letter(b't'));
        if self.is_iso && (self.skip(b'T') || self.skip(b't')) {
            return self.iso_time();
        } else if self.is_iso {
            self.zone = Some((1, 0));
        }
        let mut after_number = self.day.count > 0;
        loop {
            let is_utc = matches!((self.zone, self.zone_minutes), (Some((_, 0)), Some(0)));
            match self.token() {
                Token::End => return Some(()),
                Token::Number(value) => self.number(value).map(|()| after_number = true)?,
                Token::Word(letters, length) => self.word(letters, length, after_number)?,
                Token::Symbol(b'+') if is_utc || self.time.count > 0 => self.offset(1)?,
                Token::Symbol(b'-') if is_utc || self.time.count > 0 => self.offset(-1)?,
                Token::Symbol(b'+' | b'-' | b')') if after_number => return None,
                Token::Symbol(_) => {}
            }
        }
    }

    /// The time on the wall clock, and the offset from UTC if one was given.
    fn result(&self) -> Option<(f64, Option<i64>)> {
        let [first, second, third] =
            [0, 1, 2].map(|index| if index < self.day.count { self.day.values[index] } else { 1 });
        let (year, month, date) = match (self.named_month, self.is_iso || !(1..=31).contains(&first)) {
            (None, true) => (first, second, third),
            (None, false) => (third, first, second),
            (Some(month), true) => (first, month, second),
            (Some(month), false) => (second, month, first),
        };
        let century = if self.is_iso || !(0..100).contains(&year) { 0 } else { [2000, 1900][year as usize / 50] };
        let [hours, minutes, seconds, milliseconds] = self.time.values;
        let hours = self.half_day.map_or(Some(hours), |half| (hours <= 12).then_some(hours % 12 + half))?;
        let is_time =
            (hours < 24 && minutes < 60 && seconds < 60 && milliseconds < 1000) || self.time.values == [24, 0, 0, 0];
        let is_day = self.day.count > 0 && (1..=12).contains(&month) && (1..=31).contains(&date);
        let clock =
            calendar::join([century + year, month - 1, date, hours, minutes, seconds, milliseconds].map(f64::from));
        let zone_minutes = i64::from(self.zone_minutes.unwrap_or(0));
        let offset = self.zone.map(|(sign, hours)| i64::from(sign) * (i64::from(hours) * 60 + zone_minutes) * MINUTE);
        (is_time && is_day).then_some((clock, offset))
    }
}

fn read<Unit: Copy + Into<u16>>(vm: &Vm, units: &[Unit]) -> Option<(f64, Option<i64>)> {
    let mut parser = Parser {
        vm,
        rest: units,
        day: Parts::default(),
        named_month: None,
        time: Parts::default(),
        half_day: None,
        zone: None,
        zone_minutes: Some(0),
        is_iso: false,
    };
    parser.read()?;
    parser.result()
}

/// The time value of a string, if it is a valid date.
pub fn parse(vm: &mut Vm, string: JsString) -> Result<Option<i64>> {
    let found = match string.units(vm)? {
        Units::Latin1(units) => read(vm, units),
        Units::Utf16(units) => read(vm, units),
    };
    vm.check_termination()?;
    Ok(match found {
        Some((clock, Some(offset))) => calendar::clip(clock - offset as f64),
        Some((clock, None)) => Zone::of(vm)?.resolve(clock),
        None => None,
    })
}
