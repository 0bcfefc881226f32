//! Source text. It is kept for as long as any of its functions, which are compiled from it when they first run.
//!
//! The text is UTF-8, except that a lone surrogate, which a string given to `eval` may hold, takes three bytes like
//! its neighbours in the code space (WTF-8). Positions are byte offsets.

use crate::Text;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

pub struct Source {
    name: Box<str>,
    text: Box<[u8]>,
    lines: OnceLock<Lines>,
}

struct Lines {
    starts: Box<[u32]>,
    /// Columns are then byte counts, which matters for a program on one line.
    is_ascii: bool,
}

/// A place in a source as people count: both from 1, the column in UTF-16 code units.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Location {
    pub line: u32,
    pub column: u32,
}

impl Source {
    pub fn new(name: &str, text: impl Into<String>) -> Arc<Source> {
        Source::from_wtf8(name, text.into().into_bytes())
    }

    pub fn from_latin1(name: &str, text: &[u8]) -> Arc<Source> {
        Source::new(name, text.iter().map(|&byte| char::from(byte)).collect::<String>())
    }

    pub fn from_utf16(name: &str, text: &[u16]) -> Arc<Source> {
        let mut bytes = Vec::with_capacity(text.len());
        for character in char::decode_utf16(text.iter().copied()) {
            match character.map_err(|error| error.unpaired_surrogate()) {
                Ok(character) => bytes.extend(character.encode_utf8(&mut [0; 4]).as_bytes()),
                Err(unit) => bytes.extend([0xed, 0x80 | (unit >> 6 & 0x3f) as u8, 0x80 | (unit & 0x3f) as u8]),
            }
        }
        Source::from_wtf8(name, bytes)
    }

    pub(crate) fn from_wtf8(name: &str, text: Vec<u8>) -> Arc<Source> {
        Arc::new(Source { name: name.into(), text: text.into(), lines: OnceLock::new() })
    }

    /// The file name or URL that stack traces show.
    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn bytes(&self) -> &[u8] {
        &self.text
    }

    /// Part of the text as a JavaScript string.
    pub fn text(&self, span: Range<u32>) -> Text {
        Text::from_wtf8(self.slice(span))
    }

    pub(crate) fn slice(&self, span: Range<u32>) -> &[u8] {
        &self.text[span.start as usize..span.end as usize]
    }

    pub fn location(&self, position: u32) -> Location {
        let lines = self.lines();
        let position = position.min(self.text.len() as u32);
        let line = lines.starts.partition_point(|&start| start <= position);
        let before = self.slice(lines.starts[line - 1]..position);
        let units = |&byte: &u8| usize::from(byte & 0xc0 != 0x80) + usize::from(byte >= 0xf0);
        let column = if lines.is_ascii { before.len() } else { before.iter().map(units).sum() };
        Location { line: line as u32, column: column as u32 + 1 }
    }

    /// The text of a line, counted from 1, without its terminator.
    pub fn line(&self, line: u32) -> Option<String> {
        let starts = &self.lines().starts;
        let start = *starts.get(line.checked_sub(1)? as usize)?;
        let end = starts.get(line as usize).map_or(self.text.len() as u32, |&end| end);
        Some(self.text(start..end).to_string().trim_end_matches(['\n', '\r', '\u{2028}', '\u{2029}']).to_owned())
    }

    fn lines(&self) -> &Lines {
        self.lines.get_or_init(|| {
            let ends = memchr::memchr3_iter(b'\n', b'\r', 0xe2, &self.text).filter_map(|at| match self.text[at..] {
                [b'\r', b'\n', ..] => None,
                [b'\n' | b'\r', ..] => Some(at as u32 + 1),
                [0xe2, 0x80, 0xa8 | 0xa9, ..] => Some(at as u32 + 3),
                _ => None,
            });
            Lines { starts: std::iter::once(0).chain(ends).collect(), is_ascii: self.text.is_ascii() }
        })
    }
}

impl std::fmt::Debug for Source {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "Source({:?}, {} bytes)", self.name, self.text.len())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn locations_count_every_terminator_and_code_units() {
        let source = Source::new("a.js", "a\r\nb\rc\u{2028}\u{1f600}é!");
        let location = |position| source.location(position);
        assert_eq!(location(3), Location { line: 2, column: 1 });
        assert_eq!(location(source.bytes().len() as u32 - 1), Location { line: 4, column: 4 });
        assert_eq!(source.line(3).as_deref(), Some("c"));
    }

    #[test]
    fn lone_surrogates_survive() {
        let units = [0x61, 0xd800, 0xd83d, 0xde00, 0xdfff];
        let source = Source::from_utf16("eval", &units);
        assert_eq!(source.text(0..source.bytes().len() as u32), Text::Utf16(units.into()));
    }
}
