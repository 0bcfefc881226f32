//! The layout of a compiled file, which `docs/compiled-files.md` specifies. It is written out by hand because it must
//! never change with a library's version.

use std::collections::BTreeMap;
use std::fmt;

const MAGIC: [u8; 8] = *b"\x89WLC\r\n\x1a\n";
const VERSION: u32 = 1;
/// The magic number, the version, the checksum and the length.
const HEADER_BYTES: usize = 24;

/// Why bytes are no compiled file.
#[derive(Clone, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum FormatError {
    /// They do not start as one does.
    NotCompiled,
    /// A later release wrote them, in this version of the format.
    Version(u32),
    /// They end too soon.
    Truncated,
    /// They were changed after they were written.
    Damaged(&'static str),
}

impl fmt::Display for FormatError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            FormatError::NotCompiled => f.write_str("this is not a compiled Windlass file"),
            FormatError::Version(version) => {
                write!(f, "the compiled file has format version {version}, and this release reads version {VERSION}")
            }
            FormatError::Truncated => f.write_str("the compiled file is truncated"),
            FormatError::Damaged(problem) => write!(f, "the compiled file is damaged: {problem}"),
        }
    }
}

impl std::error::Error for FormatError {}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Script = 0,
    Module = 1,
    /// JSON, or whatever else has no bytecode.
    Text = 2,
}

pub(super) struct Entry<'a> {
    pub kind: Kind,
    pub name: &'a str,
    pub text: &'a str,
    /// The entry that each specifier leads to.
    pub imports: BTreeMap<&'a str, usize>,
    pub bytecode: &'a [u8],
}

pub(super) struct Envelope<'a> {
    /// Of the build that made the bytecode.
    pub fingerprint: u64,
    /// The program starts at the first.
    pub entries: Vec<Entry<'a>>,
}

impl<'a> Envelope<'a> {
    pub fn write(&self) -> Vec<u8> {
        fn number(bytes: &mut Vec<u8>, number: usize) {
            bytes.extend((number as u64).to_le_bytes());
        }
        fn counted(bytes: &mut Vec<u8>, content: &[u8]) {
            number(bytes, content.len());
            bytes.extend_from_slice(content);
        }
        let mut bytes = vec![0; HEADER_BYTES];
        bytes.extend(self.fingerprint.to_le_bytes());
        number(&mut bytes, self.entries.len());
        for entry in &self.entries {
            bytes.push(entry.kind as u8);
            counted(&mut bytes, entry.name.as_bytes());
            counted(&mut bytes, entry.text.as_bytes());
            number(&mut bytes, entry.imports.len());
            for (specifier, &target) in &entry.imports {
                counted(&mut bytes, specifier.as_bytes());
                number(&mut bytes, target);
            }
            counted(&mut bytes, entry.bytecode);
        }
        let (header, body) = bytes.split_at_mut(HEADER_BYTES);
        let (checksum, length) = (crc32fast::hash(body).to_le_bytes(), (body.len() as u64).to_le_bytes());
        header.copy_from_slice(&[&MAGIC[..], &VERSION.to_le_bytes(), &checksum, &length].concat());
        bytes
    }

    pub fn read(bytes: &'a [u8]) -> Result<Envelope<'a>, FormatError> {
        if bytes.is_empty() || !MAGIC.starts_with(&bytes[..bytes.len().min(MAGIC.len())]) {
            return Err(FormatError::NotCompiled);
        }
        let mut reader = Reader(bytes);
        let [_, _, version, checksum] = reader.header().ok_or(FormatError::Truncated)?;
        if version != VERSION {
            return Err(FormatError::Version(version));
        }
        let body = reader.counted().ok_or(FormatError::Truncated)?;
        if !reader.0.is_empty() {
            return Err(FormatError::Damaged("other data follows its end"));
        }
        if crc32fast::hash(body) != checksum {
            return Err(FormatError::Damaged("its checksum does not match"));
        }
        Reader(body).body().ok_or(FormatError::Damaged("its list of sources is malformed"))
    }
}

struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn array<const N: usize>(&mut self) -> Option<[u8; N]> {
        self.0.split_off(..N)?.try_into().ok()
    }

    fn header(&mut self) -> Option<[u32; 4]> {
        let mut word = || self.array().map(u32::from_le_bytes);
        Some([word()?, word()?, word()?, word()?])
    }

    fn number(&mut self) -> Option<usize> {
        u64::from_le_bytes(self.array()?).try_into().ok()
    }

    fn counted(&mut self) -> Option<&'a [u8]> {
        let length = self.number()?;
        self.0.split_off(..length)
    }

    fn text(&mut self) -> Option<&'a str> {
        str::from_utf8(self.counted()?).ok()
    }

    fn body(mut self) -> Option<Envelope<'a>> {
        let (fingerprint, count) = (u64::from_le_bytes(self.array()?), self.number()?);
        let entries: Vec<_> = (0..count).map(|_| self.entry(count)).collect::<Option<_>>()?;
        (entries.first()?.kind != Kind::Text && self.0.is_empty()).then_some(Envelope { fingerprint, entries })
    }

    fn entry(&mut self, entries: usize) -> Option<Entry<'a>> {
        let [kind] = self.array()?;
        let kind = *[Kind::Script, Kind::Module, Kind::Text].get(usize::from(kind))?;
        let (name, text, count) = (self.text()?, self.text()?, self.number()?);
        let import = |_| Some((self.text()?, self.number().filter(|&target| target < entries)?));
        let imports = (0..count).map(import).collect::<Option<_>>()?;
        Some(Entry { kind, name, text, imports, bytecode: self.counted()? })
    }
}
