//! The ways of writing a valid date. The `toLocale` methods write what the locale en-US does by default.

use super::calendar::{self, MINUTE};
use super::zone::Zone;
use crate::number::Text;
use windlass_vm::{JsString, Result, Vm};

pub const MONTHS: [&[u8; 3]; 12] =
    [b"Jan", b"Feb", b"Mar", b"Apr", b"May", b"Jun", b"Jul", b"Aug", b"Sep", b"Oct", b"Nov", b"Dec"];
const WEEKDAYS: [&[u8; 3]; 7] = [b"Sun", b"Mon", b"Tue", b"Wed", b"Thu", b"Fri", b"Sat"];

/// A pattern, in which the letters that [`Format::write`] knows stand for fields.
#[derive(Clone, Copy)]
pub struct Format {
    pattern: &'static [u8],
    is_local: bool,
}

impl Format {
    pub const ISO: Format = Format { pattern: b"I-N-DTH:i:s.fZ", is_local: false };
    pub const UTC: Format = Format { pattern: b"w, D b Y H:i:s GMT", is_local: false };
    pub const FULL: Format = Format { pattern: b"w b D Y H:i:s GMTo (z)", is_local: true };
    pub const DATE: Format = Format { pattern: b"w b D Y", is_local: true };
    pub const TIME: Format = Format { pattern: b"H:i:s GMTo (z)", is_local: true };
    pub const LOCALE: Format = Format { pattern: b"n/d/y, h:i:s p", is_local: true };
    pub const LOCALE_DATE: Format = Format { pattern: b"n/d/y", is_local: true };
    pub const LOCALE_TIME: Format = Format { pattern: b"h:i:s p", is_local: true };

    pub fn write(self, vm: &mut Vm, time: i64) -> Result<JsString> {
        let offset = if self.is_local { Zone::of(vm)?.offset(time) } else { 0 };
        let [year, month, date, hours, minutes, seconds, milliseconds] = calendar::split(time + offset);
        let mut text = <Text>::new();
        for &letter in self.pattern {
            match letter {
                b'I' if (0..=9999).contains(&year) => padded(&mut text, b"", year, 4),
                b'I' => padded(&mut text, if year < 0 { b"-" } else { b"+" }, year, 6),
                b'Y' => padded(&mut text, if year < 0 { b"-" } else { b"" }, year, 4),
                b'y' => padded(&mut text, b"", if year > 0 { year } else { 1 - year }, 1),
                b'b' => text.push(MONTHS[month as usize]),
                b'N' => two_digits(&mut text, month + 1),
                b'n' => padded(&mut text, b"", month + 1, 1),
                b'D' => two_digits(&mut text, date),
                b'd' => padded(&mut text, b"", date, 1),
                b'w' => text.push(WEEKDAYS[calendar::weekday(time + offset) as usize]),
                b'H' => two_digits(&mut text, hours),
                b'h' => padded(&mut text, b"", (hours + 11) % 12 + 1, 1),
                b'p' => text.push(if hours < 12 { b"AM" } else { b"PM" }),
                b'i' => two_digits(&mut text, minutes),
                b's' => two_digits(&mut text, seconds),
                b'f' => padded(&mut text, b"", milliseconds, 3),
                b'o' => {
                    let minutes = offset / MINUTE;
                    padded(&mut text, if offset < 0 { b"-" } else { b"+" }, minutes / 60 * 100 + minutes % 60, 4);
                }
                b'z' => Zone::of(vm)?.name(time).bytes().take(64).for_each(|byte| text.push(&[byte])),
                _ => text.push(&[letter]),
            }
        }
        Ok(JsString::short(vm, &text))
    }
}

#[inline]
fn two_digits(text: &mut Text, number: i64) {
    text.push(&[b'0' + number as u8 / 10, b'0' + number as u8 % 10]);
}

/// Writes a sign, and a magnitude in at least `width` digits.
fn padded(text: &mut Text, sign: &[u8], number: i64, width: usize) {
    let mut buffer = itoa::Buffer::new();
    let digits = buffer.format(number.unsigned_abs() as u32).as_bytes();
    sign.iter().for_each(|&sign| text.push(&[sign]));
    text.push_zeros(width.saturating_sub(digits.len()));
    digits.iter().for_each(|&digit| text.push(&[digit]));
}
