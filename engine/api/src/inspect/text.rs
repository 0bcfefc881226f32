//! Quotes, colours and widths.

use std::fmt::{Display, Write};
use unicode_width::UnicodeWidthStr;

#[derive(Clone, Copy)]
pub(super) enum Paint {
    Bold = 1,
    Red = 31,
    Green = 32,
    Yellow = 33,
    Magenta = 35,
    Cyan = 36,
    Grey = 90,
}

impl Paint {
    pub fn apply(self, text: impl Display) -> String {
        format!("\x1b[{}m{text}\x1b[{}m", self as u8, if matches!(self, Paint::Bold) { 22 } else { 39 })
    }
}

/// The columns that a text takes on a terminal, without its colour codes.
pub(super) fn width(text: &str) -> usize {
    let mut pieces = text.split("\x1b[");
    let first = pieces.next().unwrap_or_default().width();
    first + pieces.map(|piece| piece.split_once('m').map_or(piece, |(_, rest)| rest).width()).sum::<usize>()
}

/// A string literal, in whichever quotes need no escape.
pub(super) fn quote(units: &[u16]) -> String {
    let has = |character: char| units.contains(&(character as u16));
    let interpolates = units.windows(2).any(|pair| pair == [b'$', b'{'].map(u16::from));
    let quote =
        ['\'', '"', '`'].into_iter().find(|&quote| !(has(quote) || quote == '`' && interpolates)).unwrap_or('\'');
    let mut text = String::from(quote);
    for character in char::decode_utf16(units.iter().copied()) {
        let _ = match character {
            Ok(plain) if plain == quote || plain == '\\' => write!(text, "\\{plain}"),
            Ok('\n') => write!(text, "\\n"),
            Ok('\t') => write!(text, "\\t"),
            Ok('\r') => write!(text, "\\r"),
            Ok('\x08') => write!(text, "\\b"),
            Ok('\x0c') => write!(text, "\\f"),
            Ok(control) if control.is_control() => write!(text, "\\x{:02X}", control as u32),
            Ok(plain) => write!(text, "{plain}"),
            Err(lone) => write!(text, "\\u{:04x}", lone.unpaired_surrogate()),
        };
    }
    text.push(quote);
    text
}

pub(super) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Says how much was left out, if anything.
pub(super) fn remainder(count: usize, noun: &str) -> Option<String> {
    (count > 0).then(|| format!("... {}", counted(count, &format!("more {noun}"))))
}
