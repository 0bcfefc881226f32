//! The built-in names and symbols, as cells in static memory that all runtimes share.
//!
//! `names.txt` lists the names in byte order. Strings of one Latin-1 unit and the empty string are built in as well.
//! A symbol is spelled with `@@` if it is well known, and with `#` if it is private to the engine.

use crate::cell::{Cell, CellType, Kind};
use crate::shape::{STRING_SHAPE, SYMBOL_SHAPE};
use crate::{JsString, Key, Symbol, Units, Value};
use hashbrown::HashTable;
use std::sync::LazyLock;
use std::sync::atomic::AtomicU32;
use windlass_gc::Header;

/// The [`Key`] of a built-in name or symbol, found at compile time: `key!("length")`, `key!("@@iterator")`.
#[macro_export]
macro_rules! key {
    ($name:literal) => {
        const { $crate::Name::of($name) }.key()
    };
}

/// The [`JsString`] of a built-in name.
#[macro_export]
macro_rules! name {
    ($name:literal) => {
        const { $crate::Name::of($name) }.string()
    };
}

const TEXT: &[u8] = include_bytes!("names.txt");

const WORDS: &[&[u8]] = &{
    const COUNT: usize = {
        let (mut count, mut at) = (0, 0);
        while at < TEXT.len() {
            count += (TEXT[at] == b'\n') as usize;
            at += 1;
        }
        count
    };
    let (mut words, mut rest, mut count, mut at) = ([TEXT; COUNT], TEXT, 0, 0);
    while count < COUNT {
        at += 1;
        if rest[at] == b'\n' {
            (words[count], rest) = (rest.split_at(at).0, rest.split_at(at + 1).1);
            assert!(count == 0 || compare(words[count - 1], words[count]) < 0, "names.txt is out of order");
            (count, at) = (count + 1, 0);
        }
    }
    words
};

/// Each symbol's spelling and description.
const SYMBOLS: &[(&str, &str)] = &[
    ("@@asyncDispose", "Symbol.asyncDispose"),
    ("@@asyncIterator", "Symbol.asyncIterator"),
    ("@@dispose", "Symbol.dispose"),
    ("@@hasInstance", "Symbol.hasInstance"),
    ("@@isConcatSpreadable", "Symbol.isConcatSpreadable"),
    ("@@iterator", "Symbol.iterator"),
    ("@@match", "Symbol.match"),
    ("@@matchAll", "Symbol.matchAll"),
    ("@@replace", "Symbol.replace"),
    ("@@search", "Symbol.search"),
    ("@@species", "Symbol.species"),
    ("@@split", "Symbol.split"),
    ("@@toPrimitive", "Symbol.toPrimitive"),
    ("@@toStringTag", "Symbol.toStringTag"),
    ("@@unscopables", "Symbol.unscopables"),
    ("#cause", "cause"),
    ("#stack", "stack"),
];

const EMPTY: usize = 256;
const FIRST_WORD: usize = EMPTY + 1;
const FIRST_SYMBOL: usize = FIRST_WORD + WORDS.len();

const fn compare(left: &[u8], right: &[u8]) -> isize {
    let mut at = 0;
    while at < left.len() && at < right.len() {
        if left[at] != right[at] {
            return left[at] as isize - right[at] as isize;
        }
        at += 1;
    }
    left.len() as isize - right.len() as isize
}

/// A built-in name or symbol, in a form that static tables can hold.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Name(u16);

impl Name {
    pub const fn of(name: &str) -> Name {
        let name = name.as_bytes();
        match name {
            [] => return Name(EMPTY as u16),
            [unit] => return Name(*unit as u16),
            [b'@' | b'#', ..] => {
                let mut at = 0;
                while compare(SYMBOLS[at].0.as_bytes(), name) != 0 {
                    at += 1;
                }
                return Name((FIRST_SYMBOL + at) as u16);
            }
            _ => {}
        }
        let (mut low, mut high) = (0, WORDS.len());
        while low < high {
            let middle = (low + high) / 2;
            match compare(WORDS[middle], name) {
                0 => return Name((FIRST_WORD + middle) as u16),
                ..0 => low = middle + 1,
                _ => high = middle,
            }
        }
        panic!("add this name to names.txt")
    }

    /// The spelling that [`Name::of`] takes.
    pub fn as_str(self) -> &'static str {
        match usize::from(self.0).checked_sub(FIRST_SYMBOL) {
            Some(index) => SYMBOLS[index].0,
            None => {
                let string = &STRINGS[usize::from(self.0)];
                str::from_utf8(&string.units[..string.length as usize]).expect("names are ASCII")
            }
        }
    }

    #[inline(always)]
    pub fn key(self) -> Key {
        match usize::from(self.0).checked_sub(FIRST_SYMBOL) {
            Some(index) => Symbol::wrap(Cell::of_static(&SYMBOL_CELLS[index])).into(),
            None => Key::of_interned(self.string()),
        }
    }

    #[inline(always)]
    pub fn string(self) -> JsString {
        JsString::wrap(Cell::of_static(&STRINGS[usize::from(self.0)]))
    }
}

#[repr(C)]
pub struct StaticString {
    header: Header,
    length: u32,
    hash: AtomicU32,
    key: *const StaticString,
    units: [u8; 40],
}

#[repr(C)]
struct StaticSymbol {
    header: Header,
    flags: u64,
    key: *const StaticSymbol,
    description: *const StaticString,
}

// SAFETY: the pointers lead to other statics, and only the atomic hash is ever written.
unsafe impl Sync for StaticString {}
// SAFETY: the pointers lead to other statics, and nothing is ever written.
unsafe impl Sync for StaticSymbol {}

/// The first 256 are the strings of one unit, which compiled code indexes.
pub static STRINGS: [StaticString; FIRST_SYMBOL] = {
    let mut strings = [const {
        let header = Header::immortal(STRING_SHAPE, Kind::Latin1 as u8, (size_of::<StaticString>() / 8) as u16);
        StaticString { header, length: 0, hash: AtomicU32::new(0), key: std::ptr::null(), units: [0; 40] }
    }; FIRST_SYMBOL];
    let mut index = 0;
    while index < FIRST_SYMBOL {
        let string = &mut strings[index];
        string.key = (&raw const STRINGS).cast::<StaticString>().wrapping_add(index);
        if index < EMPTY {
            (string.length, string.units[0]) = (1, index as u8);
            if (index as u8).is_ascii_digit() {
                string.key = std::ptr::without_provenance(Value::int32(index as i32 - b'0' as i32).bits() as usize);
            }
        } else if index >= FIRST_WORD {
            let word = WORDS[index - FIRST_WORD];
            string.length = word.len() as u32;
            string.units.split_at_mut(word.len()).0.copy_from_slice(word);
        }
        index += 1;
    }
    strings
};

static SYMBOL_CELLS: [StaticSymbol; SYMBOLS.len()] = {
    let mut symbols = [const {
        let header = Header::immortal(SYMBOL_SHAPE, Kind::Symbol as u8, (size_of::<StaticSymbol>() / 8) as u16);
        StaticSymbol { header, flags: 0, key: std::ptr::null(), description: std::ptr::null() }
    }; SYMBOLS.len()];
    let mut index = 0;
    while index < SYMBOLS.len() {
        let (spelling, description) = SYMBOLS[index];
        let symbol = &mut symbols[index];
        symbol.flags = if spelling.as_bytes()[0] == b'#' { Symbol::PRIVATE } else { 0 };
        symbol.key = (&raw const SYMBOL_CELLS).cast::<StaticSymbol>().wrapping_add(index);
        symbol.description = (&raw const STRINGS).cast::<StaticString>().wrapping_add(Name::of(description).0 as usize);
        index += 1;
    }
    symbols
};

#[inline(always)]
pub(crate) fn character(unit: u8) -> JsString {
    Name(unit.into()).string()
}

#[inline(always)]
pub(crate) fn empty() -> JsString {
    Name(EMPTY as u16).string()
}

/// Widens a 32-bit hash for a table that also looks at the top bits.
#[inline(always)]
pub(crate) fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

/// Finds a built-in name of two or more units by the hash that a runtime's own names use.
pub(crate) fn find(units: Units, hash: u32) -> Option<JsString> {
    static INDEX: LazyLock<HashTable<u16>> = LazyLock::new(|| {
        let hash = |&word: &u16| spread(Units::Latin1(WORDS[usize::from(word)]).hash());
        let mut index = HashTable::with_capacity(WORDS.len());
        for word in 0..WORDS.len() as u16 {
            index.insert_unique(hash(&word), word, hash);
        }
        index
    });
    let word = INDEX.find(spread(hash), |&word| Units::Latin1(WORDS[usize::from(word)]) == units)?;
    Some(Name(FIRST_WORD as u16 + word).string())
}
