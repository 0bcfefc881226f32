//! Strings outside any heap.

use serde::{Deserialize, Serialize};
use std::fmt;

/// A JavaScript string. It is UTF-16 only if it has a unit above 255.
///
/// Its order serves for searching, and is not that of JavaScript.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Debug, Serialize, Deserialize)]
pub enum Text {
    Latin1(Box<[u8]>),
    Utf16(Box<[u16]>),
}

impl Text {
    /// Decodes UTF-8 in which surrogates may stand alone.
    pub(crate) fn from_wtf8(bytes: &[u8]) -> Text {
        if bytes.is_ascii() {
            return Text::Latin1(bytes.into());
        }
        Text::from_units(&windlass_syntax::decode_wtf8(bytes).collect::<Vec<u16>>())
    }

    pub fn from_units(units: &[u16]) -> Text {
        match units.iter().map(|&unit| u8::try_from(unit)).collect() {
            Ok(latin1) => Text::Latin1(latin1),
            Err(_) => Text::Utf16(units.into()),
        }
    }

    pub fn units(&self) -> impl Iterator<Item = u16> {
        self.borrowed().units()
    }

    fn borrowed(&self) -> windlass_syntax::Text<'_> {
        match self {
            Text::Latin1(bytes) => windlass_syntax::Text::Latin1(bytes),
            Text::Utf16(units) => windlass_syntax::Text::Utf16(units),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.bytes() == 0
    }

    /// The memory that its characters take.
    pub fn bytes(&self) -> usize {
        match self {
            Text::Latin1(bytes) => bytes.len(),
            Text::Utf16(units) => size_of_val(&**units),
        }
    }
}

impl Default for Text {
    fn default() -> Text {
        Text::Latin1(Box::default())
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Text {
        Text::from_wtf8(text.as_bytes())
    }
}

impl From<windlass_syntax::Text<'_>> for Text {
    fn from(text: windlass_syntax::Text) -> Text {
        match text {
            windlass_syntax::Text::Latin1(bytes) => Text::Latin1(bytes.into()),
            windlass_syntax::Text::Utf16(units) => Text::Utf16(units.into()),
        }
    }
}

/// Lone surrogates are shown as U+FFFD.
impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.borrowed().fmt(f)
    }
}
