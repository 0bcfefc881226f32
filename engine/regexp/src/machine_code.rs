//! The contract between a search and machine code that was compiled from its program.
//!
//! Machine code calls nothing. When it needs more stack, has run for long enough, or meets a case that it leaves to
//! the interpreter, it returns, and the search takes up the unfinished attempt from its start.

use crate::program::Entry;

/// A program compiled for subjects made of `U`.
pub trait MachineCode<U>: Send + Sync {
    /// Tries each start position from `task.start` to `task.last`.
    fn run(&self, subject: &[U], task: &mut Task) -> Outcome;
}

pub struct Task<'a> {
    /// Afterwards, the start of the attempt that matched or is unfinished, or the first that is not ruled out.
    pub start: usize,
    pub last: usize,
    /// The steps that may still be taken.
    pub fuel: isize,
    pub registers: &'a mut [u32],
    pub stack: &'a mut [Entry],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Outcome {
    Matched,
    Failed,
    StackFull,
    /// The interpreter must make this attempt.
    Deferred,
}
