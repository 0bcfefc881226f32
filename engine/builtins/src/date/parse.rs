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
    /// The first nine significant digits, and the number of all.
    Number(i32, usize),
    /// The first three letters in lower case, and the number of all.
    Word([u8; 3], usize),
    Symbol(u8),
    Space,
    End,
}

const T: Token = Token::Word(*b"t\0\0", 1);
const Z: Token = Token::Word(*b"z\0\0", 1);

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

struct Parser<'a, Unit> {
    vm: &'a Vm,
    rest: &'a [Unit],
    next: Token,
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

impl<'a, Unit: Copy + Into<u16>> Parser<'a, Unit> {
    /// Takes units for as long as they are wanted, and counts them.
    #[inline]
    fn take_while(&mut self, mut wanted: impl FnMut(u16) -> bool) -> usize {
        let count = self.rest.iter().take_while(|&&unit| wanted(unit.into())).count();
        self.rest = &self.rest[count..];
        count
    }

    fn scan(&mut self) -> Token {
        let first = self.rest.first().filter(|_| self.vm.check_termination().is_ok());
        match first.map_or(0, |&unit| unit.into()) {
            0 => Token::End,
            0x30..=0x39 => {
                let mut value = 0;
                let length = self.take_while(|unit| {
                    let digit = i32::from(unit) - 0x30;
                    if (0..10).contains(&digit) && value < 100_000_000 {
                        value = value * 10 + digit;
                    }
                    (0..10).contains(&digit)
                });
                Token::Number(value, length)
            }
            0x28 => {
                let mut depth = 0;
                self.take_while(|unit| {
                    depth += i64::from(unit == 0x28) - i64::from(unit == 0x29);
                    depth > 0
                });
                self.rest = self.rest.get(1..).unwrap_or_default();
                Token::Symbol(b'(')
            }
            unit if is_space(unit) => {
                self.take_while(is_space);
                Token::Space
            }
            0x41.. => {
                let (word, mut letters) = (self.rest, [0; 3]);
                let length = self.take_while(|unit| unit >= 0x41 && !is_space(unit));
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

    fn advance(&mut self) -> Token {
        let next = self.scan();
        std::mem::replace(&mut self.next, next)
    }

    fn skip(&mut self, symbol: u8) -> bool {
        self.next == Token::Symbol(symbol) && self.advance() != Token::End
    }

    fn sign(&mut self) -> Option<i32> {
        if self.skip(b'+') { Some(1) } else { self.skip(b'-').then_some(-1) }
    }

    /// Takes a number of exactly `width` digits within a range.
    fn fixed(&mut self, width: usize, range: std::ops::RangeInclusive<i32>) -> Option<i32> {
        let Token::Number(value, length) = self.next else { return None };
        (length == width && range.contains(&value)).then(|| self.advance()).map(|_| value)
    }

    /// Takes the digits after a decimal point.
    fn milliseconds(&mut self) -> Option<i32> {
        let Token::Number(value, length) = self.advance() else { return None };
        Some((i64::from(value) * 1000 / 10i64.pow(length.min(9) as u32)) as i32)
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
        if self.next == Z {
            self.advance();
            self.zone = Some((1, 0));
        } else if let Some(sign) = self.sign() {
            let (hours, minutes) = match self.fixed(4, 0..=2359) {
                Some(both) => (both / 100, Some(both % 100).filter(|&minutes| minutes < 60)?),
                None => (self.fixed(2, 0..=23)?, self.skip(b':').then(|| self.fixed(2, 0..=59))??),
            };
            (self.zone, self.zone_minutes) = (Some((sign, hours)), Some(minutes));
        }
        (self.next == Token::End).then_some(())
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
            matches!(self.next, Token::End | Token::Space | Z | Token::Symbol(b'+' | b'-')).then_some(())?;
        } else {
            self.day.push(value).filter(|()| self.day.count <= 3)?;
            self.skip(b'-');
        }
        Some(())
    }

    fn word(&mut self, letters: [u8; 3], length: usize, after_number: bool) -> Option<()> {
        if matches!(&letters, b"am\0" | b"pm\0") && self.time.count > 0 {
            self.half_day = Some(if letters[0] == b'p' { 12 } else { 0 });
        } else if let Some(month) = MONTHS.iter().position(|name| name.eq_ignore_ascii_case(&letters)) {
            self.named_month = Some(month as i32 + 1);
            self.skip(b'-');
        } else if let Some(&(_, hours)) = ZONES.iter().find(|zone| *zone.0 == letters && length <= 3 && after_number) {
            (self.zone, self.zone_minutes) = (Some((hours.signum(), hours.abs())), Some(0));
        } else if after_number || matches!(self.next, Token::Number(..)) {
            return None;
        }
        Some(())
    }

    /// Takes what follows the sign of an offset.
    fn offset(&mut self, sign: i32) -> Option<()> {
        let Token::Number(value, length) = self.next else {
            (self.zone, self.zone_minutes) = (Some((sign, 0)), None);
            return (self.next == Token::Symbol(b':')).then_some(());
        };
        self.advance();
        let (hours, minutes) = match length {
            _ if self.next == Token::Symbol(b':') => (value, None),
            1 | 2 => (value, Some(0)),
            3 | 4 => (value / 100, Some(value % 100)),
            _ => return None,
        };
        (self.zone, self.zone_minutes) = (Some((sign, hours)), minutes);
        Some(())
    }

    fn read(&mut self) -> Option<()> {
        self.advance();
        self.is_iso = self.iso_day()? && matches!(self.next, T | Token::End);
        if self.is_iso {
            return if self.advance() == T { self.iso_time() } else { Some(self.zone = Some((1, 0))) };
        }
        let mut after_number = self.day.count > 0;
        loop {
            let is_utc = matches!((self.zone, self.zone_minutes), (Some((_, 0)), Some(0)));
            match self.advance() {
                Token::End => return Some(()),
                Token::Number(value, _) => self.number(value).map(|()| after_number = true)?,
                Token::Word(letters, length) => self.word(letters, length, after_number)?,
                Token::Symbol(b'+') if is_utc || self.time.count > 0 => self.offset(1)?,
                Token::Symbol(b'-') if is_utc || self.time.count > 0 => self.offset(-1)?,
                Token::Symbol(b'+' | b'-' | b')') if after_number => return None,
                Token::Symbol(_) | Token::Space => {}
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
        next: Token::End,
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
        Some((clock, None)) => Zone::of(vm)?.to_utc(clock),
        None => None,
    })
}
