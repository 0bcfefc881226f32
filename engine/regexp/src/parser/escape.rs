//! What follows a backslash.

use super::class::Members;
use super::group::Reference;
use super::{Parsed, Parser, Purpose};
use crate::char_set::{CharSet, MAX_CODE_POINT};
use crate::property::Property;
use crate::tree::Node;
use crate::{Flags, Problem, utf16};

/// Listing a property walks a table of all characters, so it is charged as this much memory, however few it finds.
const PROPERTY_COST: usize = 16 << 10;
const LONGEST_PROPERTY: usize = 64;

impl Parser<'_> {
    pub(super) fn atom_escape(&mut self) -> Parsed<Node> {
        if matches!(self.peek(), Some(b'1'..=b'9')) {
            let total = u64::from(self.total_groups);
            if let Some(group) = self.attempt(|parser| parser.number(10, usize::MAX).filter(|&group| group <= total)) {
                return Ok(self.back_reference(Reference::Number(group as u32)));
            }
        }
        if (self.unicode || self.has_names) && self.eat("k") {
            if !self.eat("<") {
                return Err(Problem::InvalidNamedReference);
            }
            let name = self.group_name()?;
            return Ok(self.back_reference(Reference::Name(name)));
        }
        match self.class_escape()? {
            Some(members) => self.class_node(members),
            None => self.character_escape(false).and_then(|c| self.char_node(c)),
        }
    }

    /// Reads an escape that stands for a set, such as `\d` or `\p{L}`, if one is next.
    pub(super) fn class_escape(&mut self) -> Parsed<Option<Members>> {
        let letter = self.peek().ok_or(Problem::EscapeAtEnd)?;
        let negated = letter.is_ascii_uppercase();
        let set = match letter.to_ascii_lowercase() {
            b'd' => CharSet::digits(),
            b's' => CharSet::white_space(),
            b'w' => self.fold(CharSet::word())?,
            b'p' if self.unicode => return self.property_escape(negated).map(Some),
            _ => return Ok(None),
        };
        self.at += 1;
        Ok(Some(if negated { set.complement() } else { set }.into()))
    }

    fn property_escape(&mut self, negated: bool) -> Parsed<Members> {
        self.at += 1;
        let sets = self.flags.has(Flags::UNICODE_SETS);
        let property = self.property().filter(|property| !property.has_strings() || sets && !negated);
        let property = property.ok_or(Problem::InvalidProperty)?;
        let mut members = Members { may_hold_strings: property.has_strings(), ..Members::default() };
        if self.purpose == Purpose::Compile {
            self.budget.charge(PROPERTY_COST)?;
            let chars = property.characters();
            // `u` complements before it folds case, and `v` after.
            members.chars = match (negated, sets) {
                (false, _) => self.fold(chars)?,
                (true, false) => self.fold(chars.complement())?,
                (true, true) => self.fold(chars)?.complement(),
            };
            for string in property.strings() {
                self.add_string(&mut members, string)?;
            }
        }
        Ok(members)
    }

    fn property(&mut self) -> Option<Property> {
        self.eat("{").then_some(())?;
        let length = (0..LONGEST_PROPERTY).find(|&ahead| self.peek_at(ahead) == Some(b'}'))?;
        let name = String::from_utf16(&self.pattern[self.at..][..length]).ok()?;
        self.at += length + 1;
        Property::find(&name)
    }

    /// Reads an escape that stands for one character.
    pub(super) fn character_escape(&mut self, in_class: bool) -> Parsed<u32> {
        let letter = self.peek().ok_or(Problem::EscapeAtEnd)?;
        if letter.is_ascii_digit() {
            return self.digit_escape(letter);
        }
        let c = self.next_char(self.unicode).ok_or(Problem::EscapeAtEnd)?;
        let escaped = match letter {
            b'b' if in_class => Some(0x08),
            b't' => Some(0x09),
            b'n' => Some(0x0A),
            b'v' => Some(0x0B),
            b'f' => Some(0x0C),
            b'r' => Some(0x0D),
            b'c' => self.control_escape(in_class),
            b'x' => self.hex_digits(2),
            b'u' => self.unicode_escape(self.unicode),
            _ => None,
        };
        match escaped {
            Some(c) => Ok(c),
            None if self.is_identity_escape(letter, in_class) => Ok(c),
            None if letter == b'u' => Err(Problem::InvalidUnicodeEscape),
            None => Err(Problem::InvalidEscape),
        }
    }

    fn is_identity_escape(&self, letter: u8, in_class: bool) -> bool {
        if !self.unicode {
            return letter != b'k' || !self.has_names;
        }
        let in_classes: &[u8] = if self.flags.has(Flags::UNICODE_SETS) { b"&-!#%,:;<=>@`~" } else { b"-" };
        b"^$\\.*+?()[]{}|/".contains(&letter) || in_class && in_classes.contains(&letter)
    }

    fn digit_escape(&mut self, digit: u8) -> Parsed<u32> {
        if self.unicode && (digit != b'0' || self.peek_at(1).is_some_and(|next| next.is_ascii_digit())) {
            return Err(if digit == b'0' { Problem::InvalidDecimalEscape } else { Problem::InvalidEscape });
        }
        let octal = self.number(8, if digit < b'4' { 3 } else { 2 });
        self.at += usize::from(octal.is_none());
        Ok(octal.map_or(digit.into(), |value| value as u32))
    }

    fn control_escape(&mut self, in_class: bool) -> Option<u32> {
        let lenient = in_class && !self.unicode;
        match self.peek() {
            Some(letter) if letter.is_ascii_alphabetic() || lenient && matches!(letter, b'0'..=b'9' | b'_') => {
                self.at += 1;
                Some(u32::from(letter % 32))
            }
            _ if self.unicode => None,
            _ => {
                // The backslash stands for itself, and the `c` is read again.
                self.at -= 1;
                Some(b'\\'.into())
            }
        }
    }

    fn hex_digits(&mut self, count: usize) -> Option<u32> {
        let end = self.at + count;
        self.attempt(|parser| parser.number(16, count).filter(|_| parser.at == end)).map(|value| value as u32)
    }

    /// Reads what follows `\u`. With `code_points`, braces and escaped surrogate pairs are understood.
    pub(super) fn unicode_escape(&mut self, code_points: bool) -> Option<u32> {
        if code_points && self.eat("{") {
            let c = self.number(16, usize::MAX).filter(|&c| c <= MAX_CODE_POINT.into())?;
            return self.eat("}").then_some(c as u32);
        }
        let unit = self.hex_digits(4)?;
        let trail = self.attempt(|parser| {
            (code_points && utf16::is_lead(unit) && parser.eat("\\u")).then_some(())?;
            parser.hex_digits(4).filter(|&trail| utf16::is_trail(trail))
        });
        Some(trail.map_or(unit, |trail| utf16::combine(unit, trail)))
    }
}
