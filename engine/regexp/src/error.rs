//! Why a pattern was refused, in V8's words.

use std::fmt;

use crate::Flags;

/// A pattern or its flags are invalid, or the pattern is beyond a limit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    problem: Problem,
    /// The expression as a literal, cut short if it is long.
    literal: Box<str>,
}

const QUOTED_UNITS: usize = 256;

impl Error {
    pub(crate) fn new(problem: Problem, pattern: &[u16], flags: Flags) -> Error {
        let quoted = String::from_utf16_lossy(&pattern[..pattern.len().min(QUOTED_UNITS)]);
        let ellipsis = if pattern.len() > QUOTED_UNITS { "..." } else { "" };
        Error { problem, literal: format!("/{quoted}{ellipsis}/{flags}").into() }
    }

    pub fn problem(&self) -> Problem {
        self.problem
    }

    /// Whether the pattern nests too deeply for the stack that is left; it may well be valid.
    pub fn is_stack_overflow(&self) -> bool {
        self.problem == Problem::StackOverflow
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.problem {
            Problem::InvalidFlags => f.write_str(self.problem.message()),
            problem => write!(f, "Invalid regular expression: {}: {}", self.literal, problem.message()),
        }
    }
}

impl std::error::Error for Error {}

macro_rules! problems {
    ($($name:ident => $message:literal,)*) => {
        /// What is wrong with a pattern.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Problem {
            $(#[doc = $message] $name,)*
        }

        impl Problem {
            fn message(self) -> &'static str {
                match self {
                    $(Problem::$name => $message,)*
                }
            }
        }
    };
}

problems! {
    InvalidFlags => "Invalid regular expression flags",
    StackOverflow => "Stack overflow",
    TooLarge => "Regular expression too large",
    Aborted => "Compilation was stopped",
    TooManyCaptures => "Too many captures",
    UnterminatedGroup => "Unterminated group",
    UnmatchedParenthesis => "Unmatched ')'",
    InvalidGroup => "Invalid group",
    RepeatedModifier => "Repeated flag in flag group",
    InvalidModifiers => "Invalid flag group",
    NothingToRepeat => "Nothing to repeat",
    LoneBracket => "Lone quantifier brackets",
    IncompleteQuantifier => "Incomplete quantifier",
    CountsOutOfOrder => "numbers out of order in {} quantifier",
    EscapeAtEnd => "\\ at end of pattern",
    InvalidEscape => "Invalid escape",
    InvalidDecimalEscape => "Invalid decimal escape",
    InvalidUnicodeEscape => "Invalid Unicode escape",
    InvalidProperty => "Invalid property name",
    InvalidGroupName => "Invalid capture group name",
    DuplicateGroupName => "Duplicate capture group name",
    InvalidNamedReference => "Invalid named reference",
    UnknownGroupName => "Invalid named capture referenced",
    UnterminatedClass => "Unterminated character class",
    InvalidClass => "Invalid character class",
    RangeOutOfOrder => "Range out of order in character class",
    InvalidClassCharacter => "Invalid character in character class",
    InvalidSetOperation => "Invalid set operation in character class",
    NegatedStrings => "Negated character class may contain strings",
}
