//! Strings outside any heap.

use std::fmt;

/// A JavaScript string. It is UTF-16 only if it has a unit above 255.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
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
        let mut units = Vec::with_capacity(bytes.len());
        for sequence in bytes.chunk_by(|_, next| next & 0xc0 == 0x80) {
            let lead = sequence[0] & 0x7f_u8.unbounded_shr(sequence[0].leading_ones());
            let point = sequence[1..].iter().fold(u32::from(lead), |point, byte| point << 6 | u32::from(byte & 0x3f));
            match char::from_u32(point) {
                Some(character) => units.extend(&*character.encode_utf16(&mut [0; 2])),
                None => units.push(point as u16),
            }
        }
        Text::from_units(&units)
    }

    pub fn from_units(units: &[u16]) -> Text {
        match units.iter().map(|&unit| u8::try_from(unit)).collect() {
            Ok(latin1) => Text::Latin1(latin1),
            Err(_) => Text::Utf16(units.into()),
        }
    }

    pub fn units(&self) -> impl Iterator<Item = u16> {
        let (latin1, utf16): (&[u8], &[u16]) = match self {
            Text::Latin1(bytes) => (bytes, &[]),
            Text::Utf16(units) => (&[], units),
        };
        latin1.iter().map(|&byte| byte.into()).chain(utf16.iter().copied())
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

/// Lone surrogates are shown as U+FFFD.
impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        char::decode_utf16(self.units())
            .try_for_each(|character| fmt::Write::write_char(f, character.unwrap_or(char::REPLACEMENT_CHARACTER)))
    }
}
