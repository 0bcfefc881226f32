//! Turns a syntax tree into bytecode, in one pass for each function.
//!
//! Registers are a stack: a scope's variables, then temporaries, which whoever took them gives back by resetting
//! `next`. Every register is written on all paths before it is read. All jumps go forward except `Loop`, and code that
//! nothing reaches is not emitted.
//!
//! A failure (the stack, the frame's size, the caller's limits) is noted once in the [`Unit`]. From then on nothing is
//! descended into, and what was generated is thrown away.

mod access;
mod assignment;
mod branches;
mod classes;
mod constants;
mod control;
mod coroutines;
mod emit;
mod expressions;
mod folding;
mod functions;
mod hazards;
mod literals;
mod loops;
mod operators;
mod patterns;
mod scopes;
mod statements;
mod switches;
mod top_level;
mod variables;

use crate::positions::{Origin, PositionsBuilder};
use crate::{CompileError, CompileErrorKind, Function, Handler, Limits, Register, Source};
use std::ops::Range;
use std::sync::Arc;
use windlass_syntax::ast::{Expr, FunctionInfo};
use windlass_syntax::scope::{Scopes, Target};
use windlass_syntax::{Arena, Name, Parsed, Text};

use constants::Constants;
use control::Control;
use emit::{Jumps, Label, Patch};
use variables::Place;

/// How many nodes are visited between two calls of [`Limits::proceed`].
const POLL_INTERVAL: u32 = 1 << 14;

/// What the functions of one parse share.
pub(crate) struct Unit<'a> {
    arena: &'a Arena,
    parsed: &'a Parsed<'a>,
    source: &'a Arc<Source>,
    limits: &'a Limits<'a>,
    /// Where each uncaptured binding is. Set when its scope is entered.
    locals: Vec<Place>,
    visited: u32,
    /// The size of the bodies that are finished.
    bytes: usize,
    failure: Option<CompileErrorKind>,
}

impl<'a> Unit<'a> {
    pub fn new(arena: &'a Arena, parsed: &'a Parsed<'a>, source: &'a Arc<Source>, limits: &'a Limits<'a>) -> Self {
        let locals = vec![Place::Absent; parsed.scopes.binding_count()];
        Unit { arena, parsed, source, limits, locals, visited: 0, bytes: 0, failure: None }
    }

    /// Gives `result` unless something failed while it was made.
    fn finish<T>(&self, result: T) -> Result<T, CompileError> {
        let Some(kind) = self.failure else { return Ok(result) };
        let span = self.parsed.function.info.span;
        Err(CompileError::from_limit(kind, self.source, span.start..span.end))
    }

    /// Asks the caller whether to go on.
    fn poll(&mut self, unfinished: usize) -> bool {
        if !(self.limits.proceed)(self.arena.allocated_bytes() + self.bytes + unfinished) {
            self.failure = Some(CompileErrorKind::Aborted);
        }
        self.failure.is_none()
    }

    fn name(&self, name: Name) -> Text<'a> {
        self.text(self.parsed.names.text(name))
    }

    fn text(&self, text: &'a str) -> Text<'a> {
        if text.is_ascii() {
            return Text::Latin1(text.as_bytes());
        }
        match crate::Text::from(text) {
            crate::Text::Latin1(bytes) => Text::Latin1(self.arena.alloc_slice_copy(&bytes)),
            crate::Text::Utf16(units) => Text::Utf16(self.arena.alloc_slice_copy(&units)),
        }
    }
}

/// The state of one function's generation.
struct Generator<'u, 'a> {
    unit: &'u mut Unit<'a>,
    scopes: &'a Scopes,
    info: FunctionInfo,

    code: Vec<u16>,
    labels: Vec<Jumps>,
    patches: Vec<Patch>,
    handlers: Vec<Handler>,
    constants: Constants<'a>,
    functions: Vec<Arc<Function>>,
    slots: u32,
    positions: PositionsBuilder,
    /// Goes to the next instruction.
    origin: Option<Origin>,
    /// Whether the last instruction leads to the next.
    falls_through: bool,
    /// The jumps to the labels that have been bound since the last instruction.
    arriving: Jumps,
    /// The patch of the last instruction, if that is a `Goto` which could be taken back.
    last_goto: Option<u32>,

    /// The lowest free register.
    next: u16,
    frame_size: u16,

    /// The level of the record that the function closes over.
    outer_level: u32,
    /// The function's own records that are open, outermost first.
    records: Vec<Register>,
    /// Variables that stay initialized once they are, each with a bit in `initialized`.
    tracked: Vec<Target>,
    /// Which of `tracked` are known to be initialized here.
    initialized: u64,
    /// Differs from the function's strictness only in the heritage and keys of a class.
    strict: bool,
    /// Goes to the next closure.
    class_name: Range<u32>,

    controls: Vec<Control>,
    /// How many `try` statements could see a variable that an exception left half assigned.
    try_depth: u32,
    /// The nodes of the left-leaning chains that are being walked.
    spine: Vec<&'a Expr<'a>>,
    /// Where the innermost optional chain ends early.
    chain_exit: Option<Label>,
    /// Holds the completion value, while statements contribute to one.
    completion: Option<Register>,
    /// The resources of the innermost scope that has `using` declarations.
    resources: Register,
    coroutine: Register,
}

impl<'u, 'a> Generator<'u, 'a> {
    fn new(unit: &'u mut Unit<'a>, info: FunctionInfo, outer_level: u32) -> Self {
        Generator {
            scopes: &unit.parsed.scopes,
            unit,
            info,
            code: Vec::with_capacity(256),
            labels: Vec::new(),
            patches: Vec::new(),
            handlers: Vec::new(),
            constants: Constants::default(),
            functions: Vec::new(),
            slots: 0,
            positions: PositionsBuilder::default(),
            origin: Some(Origin { position: info.span.start, subject: None }),
            falls_through: true,
            arriving: Jumps::NONE,
            last_goto: None,
            next: Register::FIRST_PARAMETER.0,
            frame_size: Register::FIRST_PARAMETER.0,
            outer_level,
            records: Vec::new(),
            tracked: Vec::new(),
            initialized: 0,
            strict: info.is_strict,
            class_name: 0..0,
            controls: Vec::new(),
            try_depth: 0,
            spine: Vec::new(),
            chain_exit: None,
            completion: None,
            resources: Register::UNDEFINED,
            coroutine: Register::UNDEFINED,
        }
    }

    /// Whether a node may be generated. Every recursion passes through here.
    fn may_descend(&mut self) -> bool {
        let marker = 0_u8;
        if (&raw const marker).addr() < self.unit.limits.stack_limit {
            self.too_deep();
        }
        self.unit.visited += 1;
        if self.unit.visited.is_multiple_of(POLL_INTERVAL) {
            self.unit.poll(size_of_val(&*self.code));
        }
        self.unit.failure.is_none()
    }

    #[cold]
    fn too_deep(&mut self) {
        self.unit.failure.get_or_insert(CompileErrorKind::TooDeep);
    }
}
