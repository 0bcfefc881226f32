//! The regular-expression engine of the Windlass JavaScript engine.
//!
//! A pattern is parsed to a tree and compiled to a [`Program`], which a backtracking matcher runs over Latin-1 or
//! UTF-16 text in place. Nothing here can crash, hang or exhaust its caller: compiling is bounded by [`Limits`], and
//! a search asks its [`Host`] before it takes more time or memory.
//!
//! ```
//! use windlass_regexp::{Flags, Host, Limits, Program, Scratch, Stopped};
//!
//! struct Patient;
//!
//! impl Host for Patient {
//!     fn poll(&mut self) -> Result<(), Stopped> { Ok(()) }
//!     fn grow(&mut self, _bytes: usize) -> Result<(), Stopped> { Ok(()) }
//! }
//!
//! let pattern: Vec<u16> = r"(\d+)px".encode_utf16().collect();
//! let program = Program::compile(&pattern, Flags::IGNORE_CASE, Limits::default())?;
//! let mut scratch = Scratch::default();
//! assert_eq!(program.search(b"top: 12PX", 0, &mut scratch, &mut Patient), Ok(true));
//! assert_eq!(scratch.registers()[..4], [5, 9, 5, 7]);
//! # Ok::<(), windlass_regexp::Error>(())
//! ```

#![forbid(unsafe_code)]

mod case;
mod char_set;
mod compiler;
mod error;
mod flags;
mod limits;
pub mod machine_code;
mod matcher;
mod parser;
mod prefilter;
pub mod program;
mod property;
mod search;
mod subject;
mod summary;
mod tree;
mod utf16;

pub use case::{FOLDED_INTO_ASCII, Folding};
pub use char_set::{CharRange, LINE_TERMINATORS, WORD_CHARACTERS};
pub use error::{Error, Problem};
pub use flags::Flags;
pub use limits::{Limits, MAX_PATTERN_LENGTH};
pub use program::Program;
pub use search::{Host, Scratch, Stopped};
pub use subject::Unit;

use limits::Budget;
use parser::Purpose;

/// Checks the syntax of a pattern and its flags without compiling it. For `stack_limit` see [`Limits`].
pub fn check(pattern: &[u16], flags: &str, stack_limit: usize) -> Result<(), Error> {
    let flags =
        Flags::parse(flags.encode_utf16()).ok_or_else(|| Error::new(Problem::InvalidFlags, &[], Flags::default()))?;
    check_pattern(pattern, flags, Limits { stack_limit, ..Limits::default() })
}

/// Like [`check`], for flags that are already parsed.
pub fn check_pattern(pattern: &[u16], flags: Flags, limits: Limits) -> Result<(), Error> {
    parser::parse(pattern, flags, Purpose::Check, Budget::new(limits))
        .map(drop)
        .map_err(|problem| Error::new(problem, pattern, flags))
}

impl Program {
    pub fn compile(pattern: &[u16], flags: Flags, limits: Limits) -> Result<Program, Error> {
        parser::parse(pattern, flags, Purpose::Compile, Budget::new(limits))
            .and_then(|(tree, budget)| compiler::compile(tree, flags, budget))
            .map_err(|problem| Error::new(problem, pattern, flags))
    }
}
