//! Why a parse stops, and the limits that can stop it.

use std::fmt;

use crate::text::Span;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub kind: ErrorKind,
    pub message: String,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    Syntax,
    /// A syntax error that more input could cure.
    UnexpectedEnd,
    /// The stack limit was reached. Scripts see a RangeError.
    TooDeep,
    /// [`Limits::poll`] said to stop.
    Aborted,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// What a parse may use.
pub struct Limits<'l> {
    /// The lowest address of the native stack that the parser may reach, give or take a few frames.
    pub stack_limit: usize,
    /// Called every few thousand tokens with the bytes that the parse holds. Returns whether to go on.
    pub poll: &'l mut dyn FnMut(usize) -> bool,
}
