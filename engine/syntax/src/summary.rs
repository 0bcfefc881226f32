//! What the first parse of a source leaves for later ones.
//!
//! Each function has a summary. It lists the functions directly inside it, so that a later parse can jump over them,
//! and what those do to its bindings: a byte for each binding, in the order in which scopes close, which is the same in
//! every parse. So each piece of text is read at most twice, however deeply it is nested.

use std::ops::Range;
use std::sync::Arc;

use crate::ast::FunctionInfo;
use crate::context::Inherited;
use crate::enclosing::Enclosing;
use crate::scope::ReferenceId;
use crate::text::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SummaryId {
    pub(crate) index: u32,
    /// Where the function's closure is made.
    pub(crate) site: ReferenceId,
}

#[derive(Clone, Debug)]
pub(crate) struct Summary {
    pub info: FunctionInfo,
    /// Where its parameters start, or an arrow function itself.
    pub entry: u32,
    /// The name that a function expression binds inside itself; else empty.
    pub own_name: Span,
    /// Of the code around it.
    pub inherited: Inherited,
    pub children: Range<u32>,
    pub first_fact: u32,
}

#[derive(Debug, Default)]
pub(crate) struct Summaries {
    pub functions: Vec<Summary>,
    pub children: Vec<u32>,
    pub facts: Vec<u8>,
    pub is_module: bool,
}

impl Summaries {
    pub(crate) fn allocated_bytes(&self) -> usize {
        self.functions.capacity() * size_of::<Summary>()
            + self.children.capacity() * size_of::<u32>()
            + self.facts.capacity()
    }

    pub(crate) fn shrink_to_fit(&mut self) {
        self.functions.shrink_to_fit();
        self.children.shrink_to_fit();
        self.facts.shrink_to_fit();
    }
}

/// All that [`parse_lazy`](crate::parse_lazy) needs beside the source. Small, owned, `Send + Sync`.
#[derive(Clone, Debug)]
pub struct LazyFunction {
    pub(crate) summaries: Arc<Summaries>,
    pub(crate) index: u32,
    pub(crate) enclosing: Enclosing,
}

/// The surroundings of a direct `eval`. Small, owned, `Send + Sync`.
#[derive(Clone, Debug)]
pub struct EvalContext {
    pub(crate) inherited: Inherited,
    pub(crate) enclosing: Enclosing,
}
