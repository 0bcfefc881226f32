//! The values of literals and words, read from the source text of tokens that the lexer accepted.

use std::borrow::Cow;

use bumpalo::Bump;

use crate::ast::BigInt;
use crate::text::{Text, code_units, first_code_point};

fn hexadecimal(digits: &[u8]) -> Option<u32> {
    digits.iter().try_fold(0u32, |value, &digit| value.checked_mul(16)?.checked_add(char::from(digit).to_digit(16)?))
}

/// The code point and the length of what follows `\u`.
pub(crate) fn unicode_escape(text: &[u8]) -> Option<(u32, usize)> {
    let Some(braced) = text.strip_prefix(b"{") else { return Some((hexadecimal(text.get(..4)?)?, 4)) };
    let length = braced.iter().position(|byte| !byte.is_ascii_hexdigit())?;
    let code_point = hexadecimal(&braced[..length])?;
    (length > 0 && braced[length] == b'}' && code_point <= 0x10FFFF).then_some((code_point, length + 2))
}

/// The UTF-8 text of a word, with its escapes replaced.
pub(crate) fn decode_word(mut word: &[u8]) -> Cow<'_, [u8]> {
    if !word.contains(&b'\\') {
        return Cow::Borrowed(word);
    }
    let mut text = Vec::with_capacity(word.len());
    while let [first, rest @ ..] = word {
        if let Some((code_point, length)) = word.strip_prefix(b"\\u").and_then(unicode_escape) {
            let character = char::from_u32(code_point).expect("the lexer accepts no surrogates in names");
            text.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
            word = &word[2 + length..];
        } else {
            text.push(*first);
            word = rest;
        }
    }
    Cow::Owned(text)
}

/// How to read the text between a literal's delimiters.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reading {
    SloppyString,
    StrictString,
    Template,
    /// Backslashes stand for themselves.
    Raw,
}

/// A bad escape, with the offset of its backslash.
pub(crate) struct EscapeError {
    pub offset: usize,
    pub message: &'static str,
}

/// The value of a string or of a piece of a template. Text that needs no change is not copied.
pub(crate) fn text<'a>(arena: &'a Bump, source: &'a [u8], reading: Reading) -> Result<Text<'a>, EscapeError> {
    if source.is_ascii() && memchr::memchr2(b'\\', b'\r', source).is_none() {
        return Ok(Text::Latin1(source));
    }
    let mut units = Vec::with_capacity(source.len());
    let mut at = 0;
    while at < source.len() {
        let (code_point, length) = match &source[at..] {
            [b'\\', rest @ ..] if reading != Reading::Raw => {
                let (code_point, length) =
                    escape(rest, reading).map_err(|message| EscapeError { offset: at, message })?;
                (code_point, length + 1)
            }
            [b'\r', b'\n', ..] => (Some(0x0A), 2),
            [b'\r', ..] => (Some(0x0A), 1),
            rest => {
                let (code_point, length) = first_code_point(rest);
                (Some(code_point), length)
            }
        };
        if let Some(code_point) = code_point {
            units.extend(code_units(code_point));
        }
        at += length;
    }
    Ok(if units.iter().all(|&unit| unit <= 0xFF) {
        Text::Latin1(arena.alloc_slice_fill_iter(units.iter().map(|&unit| unit as u8)))
    } else {
        Text::Utf16(arena.alloc_slice_copy(&units))
    })
}

pub(crate) fn raw_text<'a>(arena: &'a Bump, source: &'a [u8]) -> Text<'a> {
    text(arena, source, Reading::Raw).unwrap_or_else(|_| unreachable!("raw text has no escapes"))
}

/// The code point (none for a line continuation) and the length of what follows a backslash.
fn escape(text: &[u8], reading: Reading) -> Result<(Option<u32>, usize), &'static str> {
    let (code_point, length) = match *text {
        [b'\r', b'\n', ..] => return Ok((None, 2)),
        [b'\r' | b'\n', ..] => return Ok((None, 1)),
        [0xE2, 0x80, 0xA8 | 0xA9, ..] => return Ok((None, 3)),
        [b'b', ..] => (0x08, 1),
        [b't', ..] => (0x09, 1),
        [b'n', ..] => (0x0A, 1),
        [b'v', ..] => (0x0B, 1),
        [b'f', ..] => (0x0C, 1),
        [b'r', ..] => (0x0D, 1),
        [b'x', ..] => (text.get(1..3).and_then(hexadecimal).ok_or("Invalid hexadecimal escape sequence")?, 3),
        [b'u', ..] => {
            let (code_point, length) = unicode_escape(&text[1..]).ok_or("Invalid Unicode escape sequence")?;
            (code_point, length + 1)
        }
        [b'0', ..] if !text.get(1).is_some_and(u8::is_ascii_digit) => (0, 1),
        [first @ b'0'..=b'9', ..] => match (reading, first) {
            (Reading::StrictString, b'8'..) => return Err("\\8 and \\9 are not allowed in strict mode."),
            (Reading::StrictString, _) => return Err("Octal escape sequences are not allowed in strict mode."),
            (Reading::Template, b'8'..) => return Err("\\8 and \\9 are not allowed in template strings."),
            (Reading::Template, _) => return Err("Octal escape sequences are not allowed in template strings"),
            (_, b'8'..) => (u32::from(first), 1),
            _ => {
                let digits = text.iter().take(if first <= b'3' { 3 } else { 2 });
                digits
                    .map_while(|&digit| char::from(digit).to_digit(8))
                    .fold((0, 0), |(value, length), digit| (value * 8 + digit, length + 1))
            }
        },
        _ => first_code_point(text),
    };
    Ok((Some(code_point), length))
}

/// The digits of a numeric literal, and their radix.
fn split_radix(text: &[u8]) -> (&[u8], u32) {
    match text {
        [b'0', b'x' | b'X', digits @ ..] => (digits, 16),
        [b'0', b'o' | b'O', digits @ ..] => (digits, 8),
        [b'0', b'b' | b'B', digits @ ..] => (digits, 2),
        [b'0', digits @ ..] if !digits.is_empty() && digits.iter().all(|digit| (b'0'..b'8').contains(digit)) => {
            (digits, 8)
        }
        _ => (text, 10),
    }
}

fn without_separators(digits: &[u8]) -> String {
    digits.iter().filter(|&&byte| byte != b'_').map(|&byte| char::from(byte)).collect()
}

pub(crate) fn number(text: &[u8]) -> f64 {
    let (digits, radix) = split_radix(text);
    if radix != 10 {
        return power_of_two_radix(digits, radix);
    }
    if digits.len() <= 9 && digits.iter().all(u8::is_ascii_digit) {
        return f64::from(digits.iter().fold(0u32, |value, digit| value * 10 + u32::from(digit - b'0')));
    }
    without_separators(digits).parse().expect("the lexer accepts only valid numbers")
}

/// Keeps the leading 60 or more bits and notes in the lowest whether any later one is set, so that it rounds once.
fn power_of_two_radix(digits: &[u8], radix: u32) -> f64 {
    let (mut leading, mut scale) = (0u64, 1.0);
    for digit in digits.iter().filter_map(|&digit| char::from(digit).to_digit(radix)) {
        if leading < 1 << 60 {
            leading = leading * u64::from(radix) + u64::from(digit);
        } else {
            leading |= u64::from(digit != 0);
            scale *= f64::from(radix);
        }
    }
    leading as f64 * scale
}

pub(crate) fn big_int<'a>(arena: &'a Bump, text: &[u8]) -> &'a BigInt<'a> {
    let (digits, radix) = split_radix(&text[..text.len() - 1]);
    arena.alloc(BigInt { digits: arena.alloc_str(&without_separators(digits)), radix })
}
