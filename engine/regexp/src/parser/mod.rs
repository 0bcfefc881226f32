//! The pattern grammar, with Annex B's extensions where neither `u` nor `v` is set.

mod class;
mod escape;
mod group;

use std::collections::HashMap;

use crate::char_set::CharSet;
use crate::limits::Budget;
use crate::program::{Assertion, NamedGroup, UNBOUNDED};
use crate::tree::{Kind, Node, Repeat, Tree};
use crate::{Flags, Folding, Problem, utf16};

type Parsed<T> = Result<T, Problem>;

/// Checking leaves out the costly work that cannot fail: listing properties and closing sets under case.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    Check,
    Compile,
}

/// Gives the tree, and what is left of the budget.
pub(crate) fn parse<'a>(
    pattern: &'a [u16],
    flags: Flags,
    purpose: Purpose,
    budget: Budget<'a>,
) -> Parsed<(Tree, Budget<'a>)> {
    if pattern.len() > crate::MAX_PATTERN_LENGTH {
        return Err(Problem::TooLarge);
    }
    let (total_groups, has_names) = group::survey(pattern, flags);
    let mut parser = Parser {
        pattern,
        at: 0,
        flags,
        unicode: flags.is_unicode(),
        backward: false,
        purpose,
        budget,
        total_groups,
        has_names,
        groups: 1,
        names: Vec::new(),
        name_uses: HashMap::new(),
        references: Vec::new(),
        earlier_alternatives: Vec::new(),
    };
    let root = parser.disjunction()?;
    if parser.at < pattern.len() {
        return Err(Problem::UnmatchedParenthesis);
    }
    let references = parser.resolve_references()?;
    Ok((Tree { root, groups: parser.groups, names: parser.names, references }, parser.budget))
}

struct Parser<'a> {
    pattern: &'a [u16],
    at: usize,
    /// The flags as the enclosing modifier groups have left them.
    flags: Flags,
    unicode: bool,
    /// Whether the innermost lookaround looks behind.
    backward: bool,
    purpose: Purpose,
    budget: Budget<'a>,
    /// The groups in the whole pattern and whether any is named, which decide what `\1` and `\k` mean.
    total_groups: u32,
    has_names: bool,
    /// The number of the next group.
    groups: u32,
    names: Vec<NamedGroup>,
    name_uses: HashMap<Vec<u16>, group::NameUse>,
    references: Vec<group::Reference>,
    /// For each open disjunction, outermost first, the part of the pattern that its finished alternatives take up.
    earlier_alternatives: Vec<std::ops::Range<usize>>,
}

impl Parser<'_> {
    /// The unit `ahead` units on, if it is ASCII, or else a byte that the grammar gives no meaning.
    fn peek_at(&self, ahead: usize) -> Option<u8> {
        self.pattern.get(self.at + ahead).map(|&unit| unit.min(0x80) as u8)
    }

    fn peek(&self) -> Option<u8> {
        self.peek_at(0)
    }

    fn sees(&self, text: &str) -> bool {
        text.bytes().enumerate().all(|(ahead, byte)| self.peek_at(ahead) == Some(byte))
    }

    fn eat(&mut self, text: &str) -> bool {
        let seen = self.sees(text);
        self.at += if seen { text.len() } else { 0 };
        seen
    }

    /// Takes one character, which is a whole surrogate pair if `pairs` is set.
    fn next_char(&mut self, pairs: bool) -> Option<u32> {
        let unit = u32::from(*self.pattern.get(self.at)?);
        self.at += 1;
        match self.pattern.get(self.at) {
            Some(&trail) if pairs && utf16::is_lead(unit) && utf16::is_trail(trail.into()) => {
                self.at += 1;
                Some(utf16::combine(unit, trail.into()))
            }
            _ => Some(unit),
        }
    }

    /// Runs `parse`, and goes back to where it started if that finds nothing.
    fn attempt<T>(&mut self, parse: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let start = self.at;
        let found = parse(self);
        if found.is_none() {
            self.at = start;
        }
        found
    }

    /// Reads from one to `most` digits. The value saturates.
    fn number(&mut self, radix: u32, most: usize) -> Option<u64> {
        let start = self.at;
        let mut value = 0u64;
        while self.at - start < most
            && let Some(digit) = self.peek().and_then(|byte| char::from(byte).to_digit(radix))
        {
            value = value.saturating_mul(radix.into()).saturating_add(digit.into());
            self.at += 1;
        }
        (self.at > start).then_some(value)
    }

    fn folding(&self) -> Option<Folding> {
        let folding = if self.unicode { Folding::Unicode } else { Folding::Legacy };
        (self.flags.has(Flags::IGNORE_CASE) && self.purpose == Purpose::Compile).then_some(folding)
    }

    /// `set`, closed under case if case is ignored.
    fn fold(&mut self, set: CharSet) -> Parsed<CharSet> {
        let Some(folding) = self.folding() else { return Ok(set) };
        let breadth: u32 = set.ranges().iter().map(|range| range.1 - range.0).sum();
        self.budget.charge(breadth.min(4096) as usize)?;
        Ok(folding.close(&set))
    }

    fn char_node(&mut self, c: u32) -> Parsed<Node> {
        if self.folding().is_none() && !(0xD800..=0xDFFF).contains(&c) {
            return Ok(Node::Char(c));
        }
        Ok(Node::set(self.fold(CharSet::single(c))?, self.unicode))
    }

    fn charged(&mut self, node: Node) -> Parsed<Node> {
        self.budget.charge(node.bytes())?;
        Ok(node)
    }

    fn disjunction(&mut self) -> Parsed<Node> {
        self.budget.check_stack()?;
        let level = self.earlier_alternatives.len();
        self.earlier_alternatives.push(self.at..self.at);
        let mut alternatives = vec![self.alternative()?];
        while self.eat("|") {
            self.earlier_alternatives[level].end = self.at;
            alternatives.push(self.alternative()?);
        }
        self.earlier_alternatives.pop();
        let node =
            self.merge_characters(&alternatives).unwrap_or_else(|| Node::compound(Kind::Alternatives(alternatives)));
        self.charged(node)
    }

    /// Turns `a|b|[cd]` into `[a-d]`, which needs no backtracking and can be repeated as a run.
    fn merge_characters(&self, alternatives: &[Node]) -> Option<Node> {
        if alternatives.len() == 1 {
            return None;
        }
        let mut ranges = Vec::new();
        for alternative in alternatives {
            match alternative {
                &Node::Char(c) => ranges.push((c, c)),
                Node::Set(set) => ranges.extend(set.chars.ranges()),
                _ => return None,
            }
        }
        Some(Node::set(CharSet::new(ranges), self.unicode))
    }

    fn alternative(&mut self) -> Parsed<Node> {
        let mut terms = Vec::new();
        while !matches!(self.peek(), None | Some(b'|' | b')')) {
            terms.push(self.term()?);
        }
        self.charged(Node::compound(Kind::Sequence(terms)))
    }

    fn term(&mut self) -> Parsed<Node> {
        if let Some(assertion) = self.assertion() {
            return self.charged(Node::Assertion(assertion));
        }
        let first_group = self.groups;
        let is_lookahead = self.sees("(?=") || self.sees("(?!");
        let repeatable = !(self.sees("(?<=") || self.sees("(?<!") || is_lookahead && self.unicode);
        let body = if self.eat("(") { self.group()? } else { self.atom()? };
        let body = self.charged(body)?;
        if !repeatable {
            return Ok(body);
        }
        self.quantify(body, first_group)
    }

    fn assertion(&mut self) -> Option<Assertion> {
        let multiline = self.flags.has(Flags::MULTILINE);
        let folded = self.folding() == Some(Folding::Unicode);
        let (assertion, length) = match (self.peek()?, self.peek_at(1)) {
            (b'^', _) => (if multiline { Assertion::LineStart } else { Assertion::Start }, 1),
            (b'$', _) => (if multiline { Assertion::LineEnd } else { Assertion::End }, 1),
            (b'\\', Some(letter @ (b'b' | b'B'))) => (Assertion::WordBoundary { negated: letter == b'B', folded }, 2),
            _ => return None,
        };
        self.at += length;
        Some(assertion)
    }

    /// Any atom but a group.
    fn atom(&mut self) -> Parsed<Node> {
        if self.counts().is_some() {
            return Err(Problem::NothingToRepeat);
        }
        let c = self.next_char(self.unicode).expect("a term starts before the end");
        match u8::try_from(c) {
            Ok(b'.') if self.flags.has(Flags::DOT_ALL) => Ok(Node::set(CharSet::all(), self.unicode)),
            Ok(b'.') => Ok(Node::set(CharSet::line_terminators().complement(), self.unicode)),
            Ok(b'[') => self.class().and_then(|class| self.class_node(class)),
            Ok(b'\\') => self.atom_escape(),
            Ok(b'{') if self.unicode => Err(Problem::NothingToRepeat),
            Ok(b'}' | b']') if self.unicode => Err(Problem::LoneBracket),
            _ => self.char_node(c),
        }
    }

    fn quantify(&mut self, body: Node, first_group: u32) -> Parsed<Node> {
        let Some((min, max)) = self.counts() else {
            return if self.unicode && self.sees("{") { Err(Problem::IncompleteQuantifier) } else { Ok(body) };
        };
        if min > max {
            return Err(Problem::CountsOutOfOrder);
        }
        let greedy = !self.eat("?");
        // No subject is long enough to tell larger counts apart.
        let (min, max) = (min.min(i32::MAX as u64) as u32, if max > i32::MAX as u64 { UNBOUNDED } else { max as u32 });
        self.charged(Node::compound(Kind::Repeat(Repeat { body, min, max, greedy, groups: first_group..self.groups })))
    }

    /// Reads a quantifier's least and greatest count.
    fn counts(&mut self) -> Option<(u64, u64)> {
        self.attempt(|parser| {
            let first = parser.peek()?;
            parser.at += 1;
            match first {
                b'*' => Some((0, u64::MAX)),
                b'+' => Some((1, u64::MAX)),
                b'?' => Some((0, 1)),
                b'{' => {
                    let min = parser.number(10, usize::MAX)?;
                    let max = if parser.eat(",") { parser.number(10, usize::MAX).unwrap_or(u64::MAX) } else { min };
                    parser.eat("}").then_some((min, max))
                }
                _ => None,
            }
        })
    }
}
