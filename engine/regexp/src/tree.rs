//! A parsed pattern. Flags are already applied: sets are closed under case, and assertions know their mode.

use std::ops::Range;

use crate::Folding;
use crate::char_set::CharSet;
use crate::program::{Assertion, NamedGroup};
use crate::summary::{Filter, Summary};

pub(crate) struct Tree {
    pub root: Node,
    /// The number of groups, counting the whole match as group 0.
    pub groups: u32,
    pub names: Vec<NamedGroup>,
    /// For each back reference, the groups that it names.
    pub references: Vec<Vec<u32>>,
}

pub(crate) enum Node {
    /// A character that is no surrogate, unless the pattern is read as code units.
    Char(u32),
    Set(Box<Set>),
    Assertion(Assertion),
    BackReference {
        reference: u32,
        folding: Option<Folding>,
    },
    Compound(Box<Compound>),
}

pub(crate) struct Set {
    pub chars: CharSet,
    /// Whether surrogate pairs must be decoded to tell members from other characters.
    pub decodes: bool,
}

pub(crate) struct Compound {
    pub kind: Kind,
    pub summary: Summary,
}

pub(crate) enum Kind {
    Sequence(Vec<Node>),
    Alternatives(Vec<Node>),
    Capture { group: u32, body: Node },
    Repeat(Repeat),
    Look(Look),
}

pub(crate) struct Repeat {
    pub body: Node,
    pub min: u32,
    pub max: u32,
    pub greedy: bool,
    /// The groups within the body.
    pub groups: Range<u32>,
}

pub(crate) struct Look {
    pub body: Node,
    pub behind: bool,
    pub negated: bool,
    /// The groups within the body.
    pub groups: Range<u32>,
}

impl Node {
    pub fn set(chars: CharSet, unicode: bool) -> Node {
        let decodes = unicode && (chars.overlaps(0xD800, 0xDFFF) || chars.overlaps(0x1_0000, u32::MAX));
        match *chars.ranges() {
            [(first, last)] if first == last && (!decodes || first > 0xFFFF) => Node::Char(first),
            _ => Node::Set(Box::new(Set { chars, decodes })),
        }
    }

    /// A sequence or a choice of one node is that node.
    pub fn compound(kind: Kind) -> Node {
        let summary = match kind {
            Kind::Sequence(mut nodes) | Kind::Alternatives(mut nodes) if nodes.len() == 1 => return nodes.remove(0),
            Kind::Sequence(ref nodes) => nodes.iter().map(Node::summary).fold(Summary::EMPTY, Summary::then),
            Kind::Alternatives(ref nodes) => nodes.iter().map(Node::summary).fold(Summary::NEVER, Summary::or),
            Kind::Capture { ref body, .. } => body.summary(),
            Kind::Repeat(ref repeat) => repeat.body.summary().repeated(repeat.min, repeat.max),
            Kind::Look(Look { behind: false, negated: false, ref body, .. }) => {
                Summary::assertion(body.summary().first(Filter::ANY))
            }
            Kind::Look(_) => Summary::assertion(Filter::ANY),
        };
        Node::Compound(Box::new(Compound { kind, summary }))
    }

    pub fn kind(&self) -> Option<&Kind> {
        match self {
            Node::Compound(compound) => Some(&compound.kind),
            _ => None,
        }
    }

    pub fn summary(&self) -> Summary {
        match self {
            &Node::Char(c) => {
                let length = 1 + u32::from(c > 0xFFFF);
                Summary::character(Filter::of_char(c), length, length)
            }
            Node::Set(set) => Summary::character(Filter::of_set(&set.chars), 1, 1 + u32::from(set.decodes)),
            Node::Assertion(Assertion::End) => Summary::assertion(Filter::END),
            Node::Assertion(Assertion::LineEnd) => {
                Summary::assertion(Filter::END | Filter::WIDE | Filter::of_char(0x0A) | Filter::of_char(0x0D))
            }
            Node::Assertion(_) => Summary::assertion(Filter::ANY),
            Node::BackReference { .. } => Summary::UNKNOWN,
            Node::Compound(compound) => compound.summary,
        }
    }

    /// The memory of this node, without that of its children.
    pub fn bytes(&self) -> usize {
        size_of::<Node>()
            + match self {
                Node::Set(set) => set.chars.bytes(),
                Node::Compound(_) => size_of::<Compound>(),
                _ => 0,
            }
    }
}
