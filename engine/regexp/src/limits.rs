//! Bounds on compiling a pattern. Its time is proportional to the memory it is charged, so one budget bounds both.

use crate::Problem;

/// The working memory that one pattern may need, whatever the caller allows.
const MAX_BYTES: usize = 32 << 20;

/// In code units.
pub const MAX_PATTERN_LENGTH: usize = 1 << 21;

/// What compiling one pattern may use.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// Recursion stops once the native stack has grown down to this address. Zero for no limit.
    pub stack_limit: usize,
    /// Bytes of working memory.
    pub memory: usize,
}

impl Default for Limits {
    fn default() -> Limits {
        Limits { stack_limit: 0, memory: usize::MAX }
    }
}

pub(crate) struct Budget {
    limits: Limits,
    spent: usize,
}

impl Budget {
    pub fn new(limits: Limits) -> Budget {
        Budget { limits, spent: 0 }
    }

    pub fn charge(&mut self, bytes: usize) -> Result<(), Problem> {
        self.spent += bytes;
        if self.spent > MAX_BYTES {
            Err(Problem::TooLarge)
        } else if self.spent > self.limits.memory {
            Err(Problem::OutOfMemory)
        } else {
            Ok(())
        }
    }

    pub fn check_stack(&self) -> Result<(), Problem> {
        let marker = 0u8;
        if (&raw const marker).addr() < self.limits.stack_limit { Err(Problem::StackOverflow) } else { Ok(()) }
    }
}
