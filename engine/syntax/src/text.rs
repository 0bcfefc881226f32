//! Source text and the strings in it.
//!
//! Source is WTF-8: UTF-8 that may also encode lone surrogates, as text handed to `eval` can hold them. Every `&str`
//! is WTF-8 already. Bytes that are not read as U+FFFD.

use std::fmt;

/// A range of bytes in the source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// The value of a string literal. It is `Latin1` whenever it can be, so equal strings compare equal.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Text<'a> {
    Latin1(&'a [u8]),
    Utf16(&'a [u16]),
}

impl<'a> Text<'a> {
    /// Its UTF-16 code units.
    pub fn units(self) -> impl Iterator<Item = u16> + 'a {
        let (narrow, wide): (&[u8], &[u16]) = match self {
            Text::Latin1(bytes) => (bytes, &[]),
            Text::Utf16(units) => (&[], units),
        };
        narrow.iter().map(|&byte| u16::from(byte)).chain(wide.iter().copied())
    }

    pub fn is_empty(self) -> bool {
        self == Text::Latin1(b"")
    }
}

/// Shows lone surrogates as U+FFFD.
impl fmt::Display for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Text::Latin1(bytes) = self
            && bytes.is_ascii()
        {
            return f.write_str(str::from_utf8(bytes).expect("ASCII is UTF-8"));
        }
        char::decode_utf16(self.units()).try_for_each(|c| write!(f, "{}", c.unwrap_or(char::REPLACEMENT_CHARACTER)))
    }
}

impl fmt::Debug for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}", self.to_string())
    }
}

/// Turns the code units of a string into source text, losing nothing.
pub fn encode_wtf8(units: impl IntoIterator<Item = u16>) -> Vec<u8> {
    let units = units.into_iter();
    let mut bytes = Vec::with_capacity(units.size_hint().0);
    for decoded in char::decode_utf16(units) {
        match decoded {
            Ok(c) if c.is_ascii() => bytes.push(c as u8),
            Ok(c) => bytes.extend_from_slice(c.encode_utf8(&mut [0; 4]).as_bytes()),
            Err(lone) => {
                let unit = lone.unpaired_surrogate();
                bytes.extend_from_slice(&[0xED, 0x80 | (unit >> 6 & 0x3F) as u8, 0x80 | (unit & 0x3F) as u8]);
            }
        }
    }
    bytes
}

/// The UTF-16 code units of source text.
pub fn decode_wtf8(mut bytes: &[u8]) -> impl Iterator<Item = u16> {
    std::iter::from_fn(move || {
        (!bytes.is_empty()).then(|| {
            let (code_point, length) = first_code_point(bytes);
            bytes = &bytes[length..];
            code_point
        })
    })
    .flat_map(code_units)
}

pub(crate) fn code_units(code_point: u32) -> impl Iterator<Item = u16> {
    let (first, second) = match code_point.checked_sub(0x10000) {
        Some(offset) => (0xD800 | (offset >> 10) as u16, Some(0xDC00 | (offset & 0x3FF) as u16)),
        None => (code_point as u16, None),
    };
    std::iter::once(first).chain(second)
}

/// The code point that `bytes`, which is not empty, starts with, and its length.
pub(crate) fn first_code_point(bytes: &[u8]) -> (u32, usize) {
    const INVALID: (u32, usize) = (0xFFFD, 1);
    let (length, smallest) = match bytes[0] {
        ascii @ 0..0x80 => return (u32::from(ascii), 1),
        0xC0..0xE0 => (2, 0x80),
        0xE0..0xF0 => (3, 0x800),
        0xF0..0xF8 => (4, 0x10000),
        _ => return INVALID,
    };
    let Some(tail) = bytes.get(1..length).filter(|tail| tail.iter().all(|byte| byte & 0xC0 == 0x80)) else {
        return INVALID;
    };
    let head = u32::from(bytes[0] & (0x7F >> length));
    let code_point = tail.iter().fold(head, |value, byte| value << 6 | u32::from(byte & 0x3F));
    if (smallest..=0x10FFFF).contains(&code_point) { (code_point, length) } else { INVALID }
}
