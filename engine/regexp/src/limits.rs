//! Bounds on compiling a pattern. Its time is proportional to the memory it is charged, so one budget bounds both.

use crate::Problem;

/// The working memory that one pattern may need, whatever the caller allows.
const MAX_BYTES: usize = 32 << 20;

/// In code units.
pub const MAX_PATTERN_LENGTH: usize = 1 << 21;

/// What compiling one pattern may use.
#[derive(Clone, Copy)]
pub struct Limits<'a> {
    /// Recursion stops once the native stack has grown down to this address. Zero for no limit.
    pub stack_limit: usize,
    /// Is told the bytes of working memory as they grow, and stops the work by giving false.
    pub proceed: &'a dyn Fn(usize) -> bool,
}

impl Default for Limits<'_> {
    fn default() -> Self {
        Limits { stack_limit: 0, proceed: &|_| true }
    }
}

pub(crate) struct Budget<'a> {
    limits: Limits<'a>,
    spent: usize,
}

impl<'a> Budget<'a> {
    pub fn new(limits: Limits<'a>) -> Budget<'a> {
        Budget { limits, spent: 0 }
    }

    pub fn charge(&mut self, bytes: usize) -> Result<(), Problem> {
        self.spent += bytes;
        if self.spent > MAX_BYTES {
            Err(Problem::TooLarge)
        } else if !(self.limits.proceed)(self.spent) {
            Err(Problem::Aborted)
        } else {
            Ok(())
        }
    }

    pub fn check_stack(&self) -> Result<(), Problem> {
        let marker = 0u8;
        if (&raw const marker).addr() < self.limits.stack_limit { Err(Problem::StackOverflow) } else { Ok(()) }
    }
}
