//! Source text. It is kept for as long as any of its functions, which are compiled from it when they first run.
//!
//! The text is UTF-8, except that a lone surrogate, which a string given to `eval` may hold, takes three bytes like
//! its neighbours in the code space (WTF-8). Positions are byte offsets.

use crate::{SharedBytes, Text};
use std::any::Any;
use std::borrow::Cow;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use windlass_syntax::{LineIndex, encode_wtf8};

/// A place in a source as people count: both from 1, the column in UTF-16 code units.
pub use windlass_syntax::Position as Location;

pub struct Source {
    name: Box<str>,
    text: SharedBytes,
    /// For text that a script made: the name of the file whose code did so.
    referrer: Option<Box<str>>,
    is_internal: bool,
    lines: LineIndex,
    pub(crate) record_bytes: AtomicUsize,
    kept: OnceLock<Box<dyn Any + Send + Sync>>,
}

impl Source {
    pub fn new(name: &str, text: impl Into<String>) -> Arc<Source> {
        Source::from_wtf8(name, text.into().into_bytes(), None)
    }

    /// For text that lies in `file`.
    pub fn within(name: &str, file: &SharedBytes, text: &str) -> Arc<Source> {
        Source::from_wtf8(name, file.share(text.as_bytes()), None)
    }

    /// Code of the engine's own. No stack trace shows it, and its assignments to computed keys are definitions.
    pub fn internal(text: &str) -> Arc<Source> {
        let source = Arc::into_inner(Source::new("", text)).expect("it is new");
        Arc::new(Source { is_internal: true, ..source })
    }

    pub fn is_internal(&self) -> bool {
        self.is_internal
    }

    /// The text given to `eval` or `Function` by code from `caller`.
    pub fn evaluated(text: impl IntoIterator<Item = u16>, caller: Option<&Source>) -> Arc<Source> {
        Source::from_wtf8(EVALUATED, encode_wtf8(text), caller)
    }

    /// Like [`Source::evaluated`], for text that needs no encoding.
    pub fn evaluated_ascii(text: &[u8], caller: Option<&Source>) -> Arc<Source> {
        Source::from_wtf8(EVALUATED, text.to_vec(), caller)
    }

    pub(crate) fn from_wtf8(name: &str, text: impl Into<SharedBytes>, caller: Option<&Source>) -> Arc<Source> {
        let referrer = caller.map(|caller| caller.referrer().into());
        Arc::new(Source {
            is_internal: false,
            name: name.into(),
            text: text.into(),
            referrer,
            lines: LineIndex::default(),
            record_bytes: AtomicUsize::new(0),
            kept: OnceLock::new(),
        })
    }

    /// The file name or URL that stack traces show.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The name that `import()` resolves against.
    pub fn referrer(&self) -> &str {
        self.referrer.as_ref().unwrap_or(&self.name)
    }

    /// Whether this text is what code from `caller` would get by evaluating the same.
    pub fn is_evaluated_for(&self, caller: Option<&Source>) -> bool {
        self.referrer.as_deref() == caller.map(Source::referrer)
    }

    /// Keeps one value for as long as the source lives, such as the charge for its memory.
    pub fn keep(&self, value: impl Any + Send + Sync) {
        self.kept.get_or_init(|| Box::new(value));
    }

    pub fn kept<T: Any>(&self) -> Option<&T> {
        self.kept.get()?.downcast_ref()
    }

    /// What compilations have kept about the scopes of this source since this was last called, beside their bodies.
    pub fn take_record_bytes(&self) -> usize {
        self.record_bytes.swap(0, Relaxed)
    }

    pub fn bytes(&self) -> &[u8] {
        &self.text
    }

    /// Part of the text as a JavaScript string.
    pub fn text(&self, span: Range<u32>) -> Text {
        Text::from_wtf8(&self.text[span.start as usize..span.end as usize])
    }

    /// Part of the text for people to read. The span may cut a character.
    pub fn shown_text(&self, span: Range<u32>) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.text[span.start as usize..span.end as usize])
    }

    pub fn location(&self, position: u32) -> Location {
        self.lines.position(&self.text, position)
    }

    /// The bytes of the line that `position` is in, without its terminator.
    pub fn line_around(&self, position: u32) -> Range<u32> {
        let (before, after) = self.text.split_at(self.text.len().min(position as usize));
        let start = memchr::memrchr2(b'\n', b'\r', before).map_or(0, |terminator| terminator + 1);
        let end = before.len() + memchr::memchr2(b'\n', b'\r', after).unwrap_or(after.len());
        start as u32..end as u32
    }
}

/// The name of source text that a script made.
pub(crate) const EVALUATED: &str = "<anonymous>";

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
        assert_eq!(source.line_around(3), 3..4);
    }

    #[test]
    fn lone_surrogates_survive() {
        let units = [0x61, 0xd800, 0xd83d, 0xde00, 0xdfff];
        let source = Source::evaluated(units, None);
        assert_eq!(source.text(0..source.bytes().len() as u32), Text::Utf16(units.into()));
    }
}
