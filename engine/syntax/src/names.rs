//! Identifiers, interned for the length of one parse. Words that the grammar knows have fixed ids, so a new table is
//! empty.

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashTable};

use crate::token::TokenKind;

/// An identifier or a private name (with its `#`). Dense, from 0 to [`Names::count`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Name(pub(crate) u32);

macro_rules! known_names {
    ($($visibility:vis $id:ident $text:literal $($token:ident)?,)*) => {
        #[expect(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Ordinal { $($id),* }

        impl Name {
            $($visibility const $id: Name = Name(Ordinal::$id as u32);)*
        }

        const KNOWN: &[(Name, &str, TokenKind)] =
            &[$((Name::$id, $text, [$(TokenKind::$token,)? TokenKind::Identifier][0])),*];
    };
}

known_names! {
    // Reserved in strict code, up to `YIELD`.
    pub(crate) IMPLEMENTS "implements", pub(crate) INTERFACE "interface", pub(crate) LET "let",
    pub(crate) PACKAGE "package", pub(crate) PRIVATE "private", pub(crate) PROTECTED "protected",
    pub(crate) PUBLIC "public", pub(crate) STATIC "static", pub(crate) YIELD "yield",

    pub(crate) AWAIT "await", pub ARGUMENTS "arguments", pub EVAL "eval", pub UNDEFINED "undefined",
    pub(crate) AS "as", pub(crate) ASYNC "async", pub(crate) CONSTRUCTOR "constructor", pub(crate) FROM "from",
    pub(crate) GET "get", pub(crate) LENGTH "length",
    pub(crate) META "meta", pub(crate) OF "of", pub(crate) PROTO "__proto__",
    pub(crate) PROTOTYPE "prototype", pub(crate) SET "set", pub(crate) TARGET "target", pub(crate) USING "using",

    BREAK "break" Break, CASE "case" Case, CATCH "catch" Catch, CLASS "class" Class, CONST "const" Const,
    CONTINUE "continue" Continue, DEBUGGER "debugger" Debugger, DEFAULT "default" Default, DELETE "delete" Delete,
    DO "do" Do, ELSE "else" Else, ENUM "enum" Enum, EXPORT "export" Export, EXTENDS "extends" Extends,
    FALSE "false" False, FINALLY "finally" Finally, FOR "for" For, FUNCTION "function" Function, IF "if" If,
    IMPORT "import" Import, IN "in" In, INSTANCEOF "instanceof" Instanceof, NEW "new" New, NULL "null" Null,
    RETURN "return" Return, SUPER "super" Super, SWITCH "switch" Switch, pub(crate) THIS "this" This,
    THROW "throw" Throw, TRUE "true" True, TRY "try" Try, TYPEOF "typeof" Typeof, VAR "var" Var, VOID "void" Void,
    WHILE "while" While, WITH "with" With,

    // Bindings that no identifier can spell.
    pub(crate) NEW_TARGET ".new_target", pub(crate) HOME_OBJECT ".home_object",
    pub(crate) ACTIVE_FUNCTION ".function", pub(crate) BRAND ".brand", pub(crate) FIELD_KEY ".key",
}

impl Name {
    /// The binding of an anonymous default export. Its text is `default`.
    pub const DEFAULT_EXPORT: Name = Name::DEFAULT;
    /// What a token carries until the parser needs its name.
    pub(crate) const UNKNOWN: Name = Name(u32::MAX);

    pub fn index(self) -> usize {
        self.0 as usize
    }

    pub(crate) fn is_reserved_in_strict_code(self) -> bool {
        self.0 <= Name::YIELD.0
    }

    /// Whether some context forbids it as an identifier or as the target of an assignment.
    pub(crate) fn is_restricted(self) -> bool {
        self.0 <= Name::EVAL.0
    }
}

const BUCKET_BITS: u32 = 9;

const fn bucket(word: &[u8], multiplier: u32) -> usize {
    let length = word.len();
    let key = u32::from_le_bytes([word[0], word[length / 2], word[length - 1], length as u8]);
    (key.wrapping_mul(multiplier) >> (32 - BUCKET_BITS)) as usize
}

/// A perfect hash of the known names: the first multiplier that gives each a bucket of its own, and the buckets.
const PERFECT_HASH: (u32, [u8; 1 << BUCKET_BITS]) = {
    let mut multiplier = 1u32;
    'search: loop {
        multiplier = multiplier.wrapping_mul(0x9E37_79B1);
        let mut buckets = [u8::MAX; 1 << BUCKET_BITS];
        let mut index = 0;
        while index < KNOWN.len() {
            let slot = &mut buckets[bucket(KNOWN[index].1.as_bytes(), multiplier)];
            if *slot != u8::MAX {
                continue 'search;
            }
            *slot = index as u8;
            index += 1;
        }
        break (multiplier, buckets);
    }
};

/// The kind of token that a word makes, and its name if that is a fixed one.
#[inline]
pub(crate) fn classify(word: &[u8]) -> (TokenKind, Name) {
    static BUCKETS: [u8; 1 << BUCKET_BITS] = PERFECT_HASH.1;
    match KNOWN.get(usize::from(BUCKETS[bucket(word, PERFECT_HASH.0)])) {
        Some(&(name, text, kind)) if text.len() == word.len() && text.bytes().zip(word).all(|(a, &b)| a == b) => {
            (kind, name)
        }
        _ => (TokenKind::Identifier, Name::UNKNOWN),
    }
}

#[derive(Clone, Copy, Debug)]
struct Entry {
    name: Name,
    hash: u32,
    start: u32,
    length: u32,
}

#[derive(Debug, Default)]
pub struct Names {
    table: HashTable<Entry>,
    hasher: DefaultHashBuilder,
    /// The texts of the interned names, end to end.
    text: String,
    ends: Vec<u32>,
}

/// The table takes its tag from the high bits of a hash and its bucket from the low ones.
fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl Names {
    pub fn text(&self, name: Name) -> &str {
        match name.index().checked_sub(KNOWN.len()) {
            None => KNOWN[name.index()].1,
            Some(0) => &self.text[..self.ends[0] as usize],
            Some(index) => &self.text[self.ends[index - 1] as usize..self.ends[index] as usize],
        }
    }

    pub fn count(&self) -> usize {
        KNOWN.len() + self.ends.len()
    }

    /// Interns UTF-8 text that is not a known name.
    pub(crate) fn intern(&mut self, word: &[u8]) -> Name {
        let hash = self.hasher.hash_one(word) as u32;
        let text = self.text.as_bytes();
        let is_same = |entry: &Entry| &text[entry.start as usize..][..entry.length as usize] == word;
        match self.table.find(widen(hash), is_same) {
            Some(entry) => entry.name,
            None => self.add(word, hash),
        }
    }

    #[inline(never)]
    fn add(&mut self, word: &[u8], hash: u32) -> Name {
        let name = Name(self.count() as u32);
        let entry = Entry { name, hash, start: self.text.len() as u32, length: word.len() as u32 };
        self.text.push_str(str::from_utf8(word).expect("the lexer accepts only valid characters in names"));
        self.ends.push(self.text.len() as u32);
        self.table.insert_unique(widen(hash), entry, |entry| widen(entry.hash));
        name
    }

    pub(crate) fn allocated_bytes(&self) -> usize {
        self.table.allocation_size() + self.text.capacity() + self.ends.capacity() * size_of::<u32>()
    }
}
