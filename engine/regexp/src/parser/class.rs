//! Character classes, with the nesting, set operations and strings of the `v` flag.
//!
//! Operands are closed under case as they are read. Every operation on closed sets gives a closed set, which is
//! what the specification arrives at by folding both the operands and the subject.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::{Parsed, Parser};
use crate::char_set::{CharRange, CharSet};
use crate::tree::{Kind, Node};
use crate::{Flags, Problem};

/// What a class matches.
#[derive(Default)]
pub(super) struct Members {
    pub chars: CharSet,
    /// Members that are not one character long, folded if case is ignored.
    pub strings: BTreeSet<Vec<u32>>,
    /// The grammar's cautious view of `strings`, which decides whether the class may be negated.
    pub may_hold_strings: bool,
}

impl From<CharSet> for Members {
    fn from(chars: CharSet) -> Members {
        Members { chars, ..Members::default() }
    }
}

enum Operand {
    Char(u32),
    Members(Members),
}

/// A union being read. Its ranges are sorted and closed under case once, at the end.
#[derive(Default)]
struct Union {
    literal: Vec<CharRange>,
    closed: Vec<CharRange>,
    rest: Members,
}

impl Parser<'_> {
    /// Parses what follows an opening bracket.
    pub(super) fn class(&mut self) -> Parsed<Members> {
        self.budget.check_stack()?;
        let negated = self.eat("^");
        let members = if self.flags.has(Flags::UNICODE_SETS) { self.set_expression()? } else { self.class_ranges()? };
        self.budget.charge(members.chars.bytes() + members.strings.len())?;
        match negated {
            true if members.may_hold_strings => Err(Problem::NegatedStrings),
            true => Ok(members.chars.complement().into()),
            false => Ok(members),
        }
    }

    fn class_ranges(&mut self) -> Parsed<Members> {
        let mut union = Union::default();
        while !self.eat("]") {
            let first = self.class_atom()?;
            if self.sees("-]") || !self.eat("-") {
                self.add(&mut union, first)?;
                continue;
            }
            match (first, self.class_atom()?) {
                (Operand::Char(first), Operand::Char(last)) => self.add_range(&mut union, first, last)?,
                _ if self.unicode => return Err(Problem::InvalidClass),
                (first, last) => {
                    [first, Operand::Char(b'-'.into()), last]
                        .into_iter()
                        .try_for_each(|atom| self.add(&mut union, atom))?;
                }
            }
        }
        self.finish(union)
    }

    fn class_atom(&mut self) -> Parsed<Operand> {
        if !self.eat("\\") {
            return self.next_char(self.unicode).map(Operand::Char).ok_or(Problem::UnterminatedClass);
        }
        match self.class_escape()? {
            Some(members) => Ok(Operand::Members(members)),
            None => self.character_escape(true).map(Operand::Char),
        }
    }

    fn add_range(&mut self, union: &mut Union, first: u32, last: u32) -> Parsed<()> {
        if first > last {
            return Err(Problem::RangeOutOfOrder);
        }
        union.literal.push((first, last));
        self.budget.charge(2 * size_of::<CharRange>())
    }

    fn add(&mut self, union: &mut Union, operand: Operand) -> Parsed<()> {
        match operand {
            Operand::Char(c) => self.add_range(union, c, c),
            Operand::Members(members) => {
                union.closed.extend(members.chars.ranges());
                union.rest.strings.extend(members.strings);
                union.rest.may_hold_strings |= members.may_hold_strings;
                self.budget.charge(members.chars.bytes())
            }
        }
    }

    fn finish(&mut self, mut union: Union) -> Parsed<Members> {
        let mut chars = self.fold(CharSet::new(union.literal))?;
        if !union.closed.is_empty() {
            union.closed.extend(chars.ranges());
            chars = CharSet::new(union.closed);
        }
        Ok(Members { chars, ..union.rest })
    }

    fn set_expression(&mut self) -> Parsed<Members> {
        let mut union = Union::default();
        let mut is_first = true;
        while !self.eat("]") {
            let operand = self.set_operand()?;
            if self.sees("--") || self.sees("&&") {
                return if is_first { self.set_operation(operand) } else { Err(Problem::InvalidSetOperation) };
            }
            is_first = false;
            if !self.eat("-") {
                self.add(&mut union, operand)?;
            } else if let (Operand::Char(first), Operand::Char(last)) = (operand, self.set_operand()?) {
                self.add_range(&mut union, first, last)?;
            } else {
                return Err(Problem::InvalidClass);
            }
        }
        self.finish(union)
    }

    /// Reads a chain of differences or of intersections, up to the closing bracket.
    fn set_operation(&mut self, first: Operand) -> Parsed<Members> {
        let intersects = self.sees("&&");
        let mut left = self.members_of(first)?;
        while !self.eat("]") {
            if !self.eat(if intersects { "&&" } else { "--" }) {
                return Err(if self.peek().is_none() {
                    Problem::UnterminatedClass
                } else {
                    Problem::InvalidSetOperation
                });
            }
            if intersects && self.sees("&") {
                return Err(Problem::InvalidClassCharacter);
            }
            let right = self.set_operand()?;
            let right = self.members_of(right)?;
            self.budget.charge(left.chars.bytes() + left.strings.len() * size_of::<usize>())?;
            left.strings.retain(|string| right.strings.contains(string) == intersects);
            if intersects {
                left.chars = left.chars.intersection(&right.chars);
                left.may_hold_strings &= right.may_hold_strings;
            } else {
                left.chars = left.chars.difference(&right.chars);
            }
        }
        Ok(left)
    }

    fn members_of(&mut self, operand: Operand) -> Parsed<Members> {
        match operand {
            Operand::Char(c) => self.fold(CharSet::single(c)).map(Members::from),
            Operand::Members(members) => Ok(members),
        }
    }

    fn set_operand(&mut self) -> Parsed<Operand> {
        if self.eat("[") {
            return self.class().map(Operand::Members);
        }
        if self.eat("\\q{") {
            return self.string_disjunction().map(Operand::Members);
        }
        match self.peek() {
            Some(byte) if b"()[]{}/-|".contains(&byte) => Err(Problem::InvalidClassCharacter),
            Some(byte) if b"&!#$%*+,.:;<=>?@^`~".contains(&byte) && self.peek_at(1) == Some(byte) => {
                Err(Problem::InvalidSetOperation)
            }
            _ => self.class_atom(),
        }
    }

    /// Parses what follows `\q{`.
    fn string_disjunction(&mut self) -> Parsed<Members> {
        let mut union = Union::default();
        loop {
            let mut string = Vec::new();
            while !self.sees("|") && !self.sees("}") {
                let nested = self.sees("[") || self.sees("\\q");
                match if nested { None } else { Some(self.set_operand()?) } {
                    Some(Operand::Char(c)) => string.push(c),
                    _ => return Err(Problem::InvalidClassCharacter),
                }
                self.budget.charge(size_of::<u32>())?;
            }
            match string[..] {
                [c] => self.add_range(&mut union, c, c)?,
                _ => self.add_string(&mut union.rest, string)?,
            }
            if !self.eat("|") {
                self.at += 1;
                return self.finish(union);
            }
        }
    }

    pub(super) fn add_string(&mut self, members: &mut Members, mut string: Vec<u32>) -> Parsed<()> {
        self.budget.charge(size_of_val(&string) + size_of_val(&string[..]))?;
        if let Some(folding) = self.folding() {
            string.iter_mut().for_each(|c| *c = folding.canonical(*c));
        }
        members.strings.insert(string);
        members.may_hold_strings = true;
        Ok(())
    }

    /// A class with strings is a choice that tries its longest members first.
    pub(super) fn class_node(&mut self, members: Members) -> Parsed<Node> {
        let chars = Node::set(members.chars, self.unicode);
        if members.strings.is_empty() {
            return Ok(chars);
        }
        // Strings are grouped by the character that is matched first, so that a mismatch rules out a whole group.
        let backward = self.backward;
        let mut strings: Vec<(u32, &[u32])> = (members.strings.iter())
            .filter_map(|string| if backward { string.split_last() } else { string.split_first() })
            .map(|(&key, rest)| (key, rest))
            .collect();
        strings.sort_by_key(|&(key, rest)| (key, Reverse(rest.len())));
        let mut alternatives = Vec::new();
        for group in strings.chunk_by(|a, b| a.0 == b.0) {
            let rests = group.iter().map(|&(_, rest)| self.string_node(rest)).collect::<Parsed<_>>()?;
            let mut parts = vec![self.char_node(group[0].0)?, self.charged(Node::compound(Kind::Alternatives(rests)))?];
            if backward {
                parts.reverse();
            }
            alternatives.push(self.charged(Node::compound(Kind::Sequence(parts)))?);
        }
        alternatives.push(chars);
        if members.strings.contains(&[][..]) {
            alternatives.push(self.string_node(&[])?);
        }
        Ok(Node::compound(Kind::Alternatives(alternatives)))
    }

    fn string_node(&mut self, string: &[u32]) -> Parsed<Node> {
        let chars =
            string.iter().map(|&c| self.char_node(c).and_then(|node| self.charged(node))).collect::<Parsed<_>>()?;
        self.charged(Node::compound(Kind::Sequence(chars)))
    }
}
