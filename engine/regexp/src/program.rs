//! The pattern program: what the matcher interprets, and what the JIT translates to machine code.
//!
//! The machine has a *position* in the subject, *registers*, and a stack of [`Entry`] values.
//!
//! - Registers come in pairs. The first pairs are the start and end of each group, or [`UNSET`]; group 0 is the whole
//!   match. Later pairs belong to loops and lookarounds.
//! - An instruction either goes on or *fails*. Failing pops an entry and hands it to the instruction that pushed it,
//!   which says below what it does then. Failing with an empty stack ends the attempt at this start position.
//! - Group registers are unset before a search, and need no clearing between its attempts: a group that a match
//!   can bypass is preceded by [`Instruction::ResetGroup`], and any other is overwritten.
//!
//! Counted loops are never unrolled, so a program's size follows its pattern's.

use std::sync::OnceLock;

use memchr::memmem::Finder;

use crate::char_set::{self, CharRange, CharSet};
use crate::machine_code::MachineCode;
use crate::{Flags, Folding};

/// The value of a group's registers while it has not matched.
pub const UNSET: u32 = u32::MAX;
/// A greatest count or length that is no limit.
pub const UNBOUNDED: u32 = u32::MAX;

/// A compiled pattern. It serves Latin-1 and UTF-16 subjects alike.
pub struct Program {
    pub flags: Flags,
    /// The number of groups, counting the whole match as group 0.
    pub groups: u32,
    /// In the order in which the names first appear.
    pub names: Vec<NamedGroup>,
    /// The number of register pairs, those of the groups included.
    pub pairs: u32,
    pub code: Vec<Instruction>,
    pub classes: Vec<Class>,
    /// The text of every [`Instruction::Text`].
    pub text: Vec<Literal>,
    pub switches: Vec<Switch>,
    pub start: Start,
    /// Set by the JIT, from any thread, once the pattern is hot. Searches use it from then on.
    pub latin1_code: OnceLock<Box<dyn MachineCode<u8>>>,
    pub utf16_code: OnceLock<Box<dyn MachineCode<u16>>>,
}

/// A name, and the groups that bear it. At most one of them takes part in a match.
#[derive(Debug)]
pub struct NamedGroup {
    pub name: Vec<u16>,
    pub groups: Vec<u32>,
}

/// An index into [`Program::code`].
pub type Label = u32;

/// The register pair made of registers `2n` and `2n + 1`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pair(pub u32);

impl Pair {
    #[inline]
    pub fn first(self) -> usize {
        self.0 as usize * 2
    }

    #[inline]
    pub fn second(self) -> usize {
        self.first() + 1
    }
}

/// An index into [`Program::classes`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ClassId(pub u32);

/// One step of a program. With `backward`, as in a lookbehind, it reads what is before the position and moves back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Instruction {
    /// Matches one code unit, forwards.
    Unit(Literal),
    /// Matches `length` units from [`Program::text`], which are stored in reading order whatever the direction.
    Text {
        start: u32,
        length: u32,
        backward: bool,
    },
    /// Matches one character of a class.
    Class {
        class: ClassId,
        backward: bool,
    },
    /// Matches a number of characters of a class, with at most one entry on the stack.
    Run(Run),
    Assert(Assertion),
    /// Matches the text of a group again, or nothing if the group is unset.
    BackReference {
        group: Pair,
        folding: Option<Folding>,
        backward: bool,
    },
    Jump(Label),
    /// Jumps unless what is next passes the guard.
    Peek {
        guard: Guard,
        otherwise: Label,
    },
    /// Jumps by what is next, through the table with this index in [`Program::switches`].
    Switch(u32),
    /// Pushes the position. On failure, goes back to it and jumps.
    Fork(Label),
    /// Stores the position in a register.
    Save(u32),
    /// Pushes a group's registers and unsets them. On failure, restores them and fails further.
    ResetGroup(Pair),
    /// Pushes a loop's registers and sets the first, its count, to zero. On failure, restores them and fails further.
    StartLoop(Pair),
    /// Jumps to `body` while the count is under `min`, and to `exit` once it is `max`.
    TestCount {
        counter: Pair,
        min: u32,
        max: u32,
        body: Label,
        exit: Label,
    },
    /// Pushes a loop's registers, adds one to the count, and stores the position in the second register.
    /// On failure, restores them and fails further.
    Iterate(Pair),
    /// Fails if an iteration beyond the first `min` has matched nothing.
    RequireProgress {
        counter: Pair,
        min: u32,
    },
    /// Stores the height of the stack and the position in a pair.
    EnterLook(Pair),
    /// Cuts the stack to the stored height, and goes back to the stored position.
    LeaveLook(Pair),
    Fail,
    /// Ends the search with a match that reaches to the position.
    Match,
}

/// Matches a code unit `u` if `u | ignored == unit`. One ignored bit covers both cases of most letters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Literal {
    pub unit: u16,
    pub ignored: u16,
}

/// A test of the next code unit that does not move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Guard {
    pub class: ClassId,
    /// Whether the end of the subject passes.
    pub at_end: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Run {
    pub class: ClassId,
    pub min: u32,
    pub max: u32,
    pub mode: RunMode,
    pub backward: bool,
    /// The rest of the pattern fails wherever this guard does, so the run need not stop there.
    pub follow: Option<Guard>,
    /// The run is unbounded and opens the pattern. If the attempt fails, so would any that started within the run,
    /// and the search goes on after it.
    pub leads: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RunMode {
    /// Takes all it can. Its entry holds the position and how far it may retreat; failure gives characters back.
    Greedy,
    /// Takes all it can and pushes nothing, because giving back could not help.
    Possessive,
    /// Takes `min`. Its entry holds the position and how many more it may take; failure takes more.
    Lazy,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Assertion {
    Start,
    End,
    LineStart,
    LineEnd,
    /// With `folded`, the characters that fold into ASCII letters are word characters too.
    WordBoundary {
        negated: bool,
        folded: bool,
    },
}

/// A label for each Latin-1 unit, then one for all wider units and one for the end of the subject.
pub type Switch = [Label; 258];

/// An entry of the backtrack stack.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct Entry {
    /// The instruction that pushed it.
    pub owner: Label,
    pub first: u32,
    pub second: u32,
}

/// A set of characters.
#[derive(Debug)]
pub struct Class {
    /// Whether each Latin-1 character is a member.
    pub latin1: [bool; 256],
    /// All members, sorted.
    pub ranges: Vec<CharRange>,
    /// Whether a surrogate pair is one character.
    pub decodes: bool,
    /// The Latin-1 members, and the Latin-1 characters that are not, if few enough for a vector search.
    pub few_members: Option<Needles>,
    pub few_others: Option<Needles>,
}

/// At most three bytes to search for.
#[derive(Clone, Copy, Debug)]
pub enum Needles {
    Zero,
    One(u8),
    Two(u8, u8),
    Three(u8, u8, u8),
}

/// Where a match can start.
#[derive(Debug)]
pub struct Start {
    /// Only at the start of the subject.
    pub anchored: bool,
    /// At least this many code units before the end.
    pub min_length: u32,
    /// At most this many code units before the end.
    pub max_distance: u32,
    /// Where each of these holds, rarest first. Their offsets are under `min_length`.
    pub probes: Vec<Probe>,
    /// Where this Latin-1 text stands.
    pub prefix: Option<Box<Finder<'static>>>,
    /// Where this code unit still lies ahead.
    pub required: Option<u16>,
}

/// The code unit at `offset` from the start of any match is in `class`.
#[derive(Clone, Copy, Debug)]
pub struct Probe {
    pub offset: u32,
    pub class: ClassId,
}

impl Program {
    #[inline]
    pub fn class(&self, id: ClassId) -> &Class {
        &self.classes[id.0 as usize]
    }

    /// The memory that the program holds.
    pub fn bytes(&self) -> usize {
        let names = self.names.iter().map(|named| size_of_val(named) + 2 * named.name.len() + 4 * named.groups.len());
        size_of::<Program>()
            + size_of_val(&self.code[..])
            + size_of_val(&self.text[..])
            + size_of_val(&self.switches[..])
            + self.start.prefix.as_deref().map_or(0, size_of_val)
            + self.classes.iter().map(Class::bytes).chain(names).sum::<usize>()
    }
}

impl Class {
    pub(crate) fn new(chars: &CharSet, decodes: bool) -> Class {
        let mut latin1 = [false; 256];
        for &(first, last) in chars.ranges().iter().take_while(|range| range.0 < 256) {
            latin1[first as usize..=last.min(255) as usize].fill(true);
        }
        let (few_members, few_others) = (Needles::of(chars), Needles::of(&chars.complement()));
        Class { latin1, ranges: chars.ranges().to_vec(), decodes, few_members, few_others }
    }

    #[inline]
    pub fn contains(&self, c: u32) -> bool {
        match self.latin1.get(c as usize) {
            Some(&member) => member,
            None => char_set::overlaps(&self.ranges, c, c),
        }
    }

    pub(crate) fn bytes(&self) -> usize {
        size_of::<Class>() + size_of_val(&self.ranges[..])
    }
}

impl Needles {
    fn of(chars: &CharSet) -> Option<Needles> {
        let mut bytes = chars.ranges().iter().flat_map(|range| range.0..=range.1).map_while(|c| u8::try_from(c).ok());
        match std::array::from_fn::<_, 4, _>(|_| bytes.next()) {
            [None, ..] => Some(Needles::Zero),
            [Some(a), None, ..] => Some(Needles::One(a)),
            [Some(a), Some(b), None, _] => Some(Needles::Two(a, b)),
            [Some(a), Some(b), Some(c), None] => Some(Needles::Three(a, b, c)),
            _ => None,
        }
    }

    #[inline]
    pub fn find(self, haystack: &[u8]) -> Option<usize> {
        match self {
            Needles::Zero => None,
            Needles::One(a) => memchr::memchr(a, haystack),
            Needles::Two(a, b) => memchr::memchr2(a, b, haystack),
            Needles::Three(a, b, c) => memchr::memchr3(a, b, c, haystack),
        }
    }
}
