//! Parenthesized groups, their names, and references to them.

use std::mem;

use icu_properties::CodePointSetData;
use icu_properties::props::{IdContinue, IdStart};

use super::{Parsed, Parser};
use crate::program::NamedGroup;
use crate::tree::{Kind, Look, Node};
use crate::{Flags, Problem, utf16};

const MAX_GROUPS: u32 = 1 << 15;

pub(super) struct NameUse {
    /// The name's place in `Parser::names`.
    index: usize,
    /// Where in the pattern the latest group of this name stands.
    at: usize,
}

pub(super) enum Reference {
    Number(u32),
    Name(Vec<u16>),
}

/// Counts the capturing groups and tells whether any has a name.
pub(super) fn survey(pattern: &[u16], flags: Flags) -> (u32, bool) {
    let byte = |at: usize| pattern.get(at).map_or(0, |&unit| unit.min(0x80) as u8);
    let (mut groups, mut has_names, mut class_depth) = (0, false, 0usize);
    let mut at = 0;
    while at < pattern.len() {
        match byte(at) {
            b'\\' => at += 1,
            b'[' if class_depth == 0 || flags.has(Flags::UNICODE_SETS) => class_depth += 1,
            b']' => class_depth = class_depth.saturating_sub(1),
            b'(' if class_depth == 0 => {
                let named = byte(at + 1) == b'?' && byte(at + 2) == b'<' && !matches!(byte(at + 3), b'=' | b'!');
                has_names |= named;
                groups += u32::from(named || byte(at + 1) != b'?');
            }
            _ => {}
        }
        at += 1;
    }
    (groups, has_names)
}

impl Parser<'_> {
    /// Parses what follows an opening parenthesis.
    pub(super) fn group(&mut self) -> Parsed<Node> {
        if !self.eat("?") {
            return self.capture();
        }
        let looks = [("=", false, false), ("!", false, true), ("<=", true, false), ("<!", true, true)];
        if let Some((_, behind, negated)) = looks.into_iter().find(|look| self.eat(look.0)) {
            let first_group = self.groups;
            let outer = mem::replace(&mut self.backward, behind);
            let body = self.group_body()?;
            self.backward = outer;
            return Ok(Node::compound(Kind::Look(Look { body, behind, negated, groups: first_group..self.groups })));
        }
        if self.eat("<") {
            self.declare_name()?;
            return self.capture();
        }
        let inner = self.modifiers()?;
        let outer = mem::replace(&mut self.flags, inner);
        let body = self.group_body();
        self.flags = outer;
        body
    }

    fn group_body(&mut self) -> Parsed<Node> {
        let body = self.disjunction()?;
        if self.eat(")") { Ok(body) } else { Err(Problem::UnterminatedGroup) }
    }

    fn capture(&mut self) -> Parsed<Node> {
        let group = self.groups;
        if group == MAX_GROUPS {
            return Err(Problem::TooManyCaptures);
        }
        self.groups += 1;
        Ok(Node::compound(Kind::Capture { group, body: self.group_body()? }))
    }

    /// Reads `ims-ims:`, and gives the flags within the group.
    fn modifiers(&mut self) -> Parsed<Flags> {
        let (mut flags, mut seen, mut removing) = (self.flags, Flags::default(), false);
        while !self.eat(":") {
            if !removing && self.eat("-") {
                removing = true;
                continue;
            }
            let flag = self.next_char(false).and_then(Flags::from_letter);
            let modifiable = Flags::IGNORE_CASE | Flags::MULTILINE | Flags::DOT_ALL;
            let flag = flag.filter(|flag| flag.has(modifiable)).ok_or(Problem::InvalidGroup)?;
            if seen.has(flag) {
                return Err(Problem::RepeatedModifier);
            }
            seen = seen | flag;
            flags = if removing { flags.without(flag) } else { flags | flag };
        }
        if removing && seen == Flags::default() { Err(Problem::InvalidModifiers) } else { Ok(flags) }
    }

    /// Reads the name of the group that comes next.
    fn declare_name(&mut self) -> Parsed<()> {
        let at = self.at;
        let name = self.group_name()?;
        let Some(earlier) = self.name_uses.get_mut(&name) else {
            self.name_uses.insert(name.clone(), NameUse { index: self.names.len(), at });
            self.names.push(NamedGroup { name, groups: vec![self.groups] });
            return Ok(());
        };
        // Groups may share a name if at most one can take part. What excludes the latest excludes those before it.
        let level = self.earlier_alternatives.partition_point(|earlier_ones| earlier_ones.end <= earlier.at);
        if !self.earlier_alternatives.get(level).is_some_and(|earlier_ones| earlier_ones.contains(&earlier.at)) {
            return Err(Problem::DuplicateGroupName);
        }
        earlier.at = at;
        self.names[earlier.index].groups.push(self.groups);
        Ok(())
    }

    /// Reads a name and the `>` that ends it.
    pub(super) fn group_name(&mut self) -> Parsed<Vec<u16>> {
        let mut name = Vec::new();
        while name.is_empty() || !self.eat(">") {
            let c = if self.eat("\\u") {
                self.unicode_escape(true).ok_or(Problem::InvalidUnicodeEscape)?
            } else {
                self.next_char(true).ok_or(Problem::InvalidGroupName)?
            };
            let allowed = if name.is_empty() {
                c == u32::from(b'_') || CodePointSetData::new::<IdStart>().contains32(c)
            } else {
                matches!(c, 0x200C | 0x200D) || CodePointSetData::new::<IdContinue>().contains32(c)
            };
            if !allowed && c != u32::from(b'$') {
                return Err(Problem::InvalidGroupName);
            }
            self.budget.charge(2 * size_of::<u32>())?;
            name.extend(utf16::encode(c));
        }
        Ok(name)
    }

    pub(super) fn back_reference(&mut self, reference: Reference) -> Node {
        self.references.push(reference);
        Node::BackReference { reference: self.references.len() as u32 - 1, folding: self.folding() }
    }

    /// A reference may come before its groups, so names are looked up once the whole pattern is read.
    pub(super) fn resolve_references(&mut self) -> Parsed<Vec<Vec<u32>>> {
        let resolve = |reference: &Reference| {
            let groups = match reference {
                &Reference::Number(group) => vec![group],
                Reference::Name(name) => {
                    self.names[self.name_uses.get(name).ok_or(Problem::UnknownGroupName)?.index].groups.clone()
                }
            };
            self.budget.charge(size_of::<Reference>() + size_of_val(&groups[..]))?;
            Ok(groups)
        };
        self.references.iter().map(resolve).collect()
    }
}
