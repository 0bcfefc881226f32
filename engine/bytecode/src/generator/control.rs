//! Jumps out of statements, and exception handlers.
//!
//! A jump or `return` that leaves a *guarded* region (`finally`, an open iterator, the body of an async function) goes
//! to a stub that the region's owner generates after it, outside its handler's range. The stub cleans up and goes on
//! outwards. There is one stub for each destination.

use super::Generator;
use super::emit::{LATER, Label};
use super::patterns::Binding;
use crate::Instruction::{self, *};
use crate::{Handler, Register, Registers};
use std::ops::Range;
use windlass_syntax::Name;
use windlass_syntax::ast::{Block, Catch, Try};

pub(super) enum Control {
    /// A labelled statement, with its end.
    Labelled(Name, Label),
    Break(Label),
    Continue(Label),
    /// `value` carries what is returned or thrown.
    Guarded {
        value: Register,
        exits: Vec<(Exit, Label)>,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Exit {
    /// To the label of the control at `depth`.
    Jump {
        label: Label,
        depth: usize,
    },
    Return,
}

/// The start of a range of instructions that a handler covers.
#[derive(Clone, Copy)]
pub(super) struct RangeStart {
    offset: u32,
    initialized: u64,
}

pub(super) struct Covered {
    range: Range<u32>,
    initialized: u64,
}

/// A guarded region that has ended.
pub(super) struct Region {
    pub value: Register,
    pub exits: Vec<(Exit, Label)>,
    pub covered: Covered,
}

/// A region that ends in a `finally`. `token` says how it ended: `undefined` if normally, else [`THROWN`] or the index
/// of an exit.
pub(super) struct Guarded {
    token: Register,
    start: RangeStart,
}

pub(super) struct Finally {
    token: Register,
    value: Register,
    exits: Vec<(Exit, Label)>,
}

const THROWN: i32 = -1;

impl Finally {
    /// A jump that is taken unless an exception is on its way, and the register that holds the exception.
    pub fn exception(&self) -> (Instruction, Register) {
        (unless_int(self.token, THROWN), self.value)
    }
}

/// A jump that is taken unless `left` is the number `right`.
pub(super) fn unless_int(left: Register, right: i32) -> Instruction {
    JumpIfStrictEqualInt { left, right, when: false.into(), target: LATER }
}

impl<'a> Generator<'_, 'a> {
    pub(super) fn begin_range(&mut self) -> RangeStart {
        RangeStart { offset: self.offset(), initialized: self.initialized }
    }

    pub(super) fn end_range(&mut self, start: RangeStart) -> Covered {
        Covered { range: start.offset..self.offset(), initialized: start.initialized }
    }

    /// Starts the handler of a range. No code falls into it.
    pub(super) fn begin_handler(&mut self, Covered { range, initialized }: Covered, exception: Register) {
        debug_assert!(!self.is_reachable());
        if !range.is_empty() {
            let target = self.offset();
            self.handlers.push(Handler { range, target, exception });
            (self.falls_through, self.initialized) = (true, initialized);
        }
    }

    /// Starts a guarded region, which takes a temporary.
    pub(super) fn begin_region(&mut self) -> RangeStart {
        let value = self.allocate();
        self.controls.push(Control::Guarded { value, exits: Vec::new() });
        self.begin_range()
    }

    pub(super) fn end_region(&mut self, start: RangeStart) -> Region {
        let (value, exits) = self.pop_region();
        Region { value, exits, covered: self.end_range(start) }
    }

    fn pop_region(&mut self) -> (Register, Vec<(Exit, Label)>) {
        let Some(Control::Guarded { value, exits }) = self.controls.pop() else { unreachable!("regions nest") };
        (value, exits)
    }

    /// Ends the region of a whole function body. What is generated next runs when that returns the register's value.
    pub(super) fn end_body_region(&mut self) -> Register {
        let (value, exits) = self.pop_region();
        exits.into_iter().for_each(|(_, stub)| self.bind(stub));
        value
    }

    /// Generates a region's stubs and its handler. `clean_up` is told whether an exception is on its way.
    pub(super) fn clean_up_after(&mut self, region: Region, clean_up: &dyn Fn(&mut Self, bool)) {
        for (exit, stub) in region.exits {
            self.bind(stub);
            clean_up(self, false);
            self.leave(exit, region.value);
        }
        self.begin_handler(region.covered, region.value);
        clean_up(self, true);
        self.emit(Throw { src: region.value });
    }

    /// Where `break` or `continue` goes.
    pub(super) fn exit_of(&self, name: Option<Name>, is_continue: bool) -> Exit {
        let mut controls = self.controls.iter().enumerate();
        let unlabelled = |(depth, control): (usize, &Control)| match (control, is_continue) {
            (&Control::Break(label), false) | (&Control::Continue(label), true) => Some(Exit::Jump { label, depth }),
            _ => None,
        };
        let labelled = |(depth, control): (usize, &Control)| match *control {
            Control::Labelled(own, label) if Some(own) == name => Some(Exit::Jump { label, depth }),
            _ => None,
        };
        let exit = match name {
            None => controls.rev().find_map(unlabelled),
            Some(_) if is_continue => controls.find_map(labelled).and_then(|_| controls.find_map(unlabelled)),
            Some(_) => controls.find_map(labelled),
        };
        exit.expect("the parser has checked the target of a jump")
    }

    /// The label that leads to an exit and, if that is a region's stub, the region's value.
    pub(super) fn route(&mut self, exit: Exit) -> Option<(Label, Option<Register>)> {
        let (direct, depth) = match exit {
            Exit::Jump { label, depth } => (Some((label, None)), depth),
            Exit::Return => (None, 0),
        };
        let Some(index) = self.controls[depth..].iter().rposition(|control| matches!(control, Control::Guarded { .. }))
        else {
            return direct;
        };
        let new = self.label();
        let Control::Guarded { value, exits } = &mut self.controls[depth + index] else { return direct };
        let stub = exits.iter().find(|(known, _)| *known == exit).map(|&(_, stub)| stub).unwrap_or_else(|| {
            exits.push((exit, new));
            new
        });
        Some((stub, Some(*value)))
    }

    /// Goes to an exit. `value` is read only if that is a `return`.
    pub(super) fn leave(&mut self, exit: Exit, value: Register) {
        if !self.is_reachable() {
            return;
        }
        let Some((label, carrier)) = self.route(exit) else { return self.emit(Return { src: value }) };
        if let (Exit::Return, Some(carrier)) = (exit, carrier) {
            self.copy(carrier, value);
        }
        self.goto(label);
    }

    pub(super) fn begin_finally(&mut self) -> Guarded {
        // Both registers are read after the `finally` block, whichever way led there.
        let token = self.allocate();
        self.top();
        self.emit(Clear { registers: Registers { first: token, count: 2 } });
        Guarded { token, start: self.begin_region() }
    }

    /// Ends the guarded region. What is generated next runs however that ended.
    pub(super) fn enter_finally(&mut self, Guarded { token, start }: Guarded) -> Finally {
        let (Region { value, exits, covered }, entry) = (self.end_region(start), self.label());
        for (index, &(_, stub)) in (0..).zip(&exits) {
            self.goto(entry);
            self.bind(stub);
            self.emit(LoadInt { dst: token, value: index });
        }
        self.goto(entry);
        self.begin_handler(covered, value);
        self.emit(LoadInt { dst: token, value: THROWN });
        self.bind(entry);
        Finally { token, value, exits }
    }

    /// Goes on as the guarded region meant to. `falls_through` is whether that can have ended normally.
    pub(super) fn leave_finally(&mut self, Finally { token, value, exits }: Finally, falls_through: bool) {
        let end = self.label();
        if falls_through {
            self.jump(JumpIfUndefined { src: token, when: true.into(), target: LATER }, end);
        }
        for (index, (exit, _)) in (0..).zip(exits) {
            self.skip(unless_int(token, index), |this| this.leave(exit, value));
        }
        self.emit(Throw { src: value });
        self.bind(end);
    }

    pub(super) fn try_statement(&mut self, statement: &'a Try<'a>) {
        let Some(finalizer) = statement.finalizer else { return self.try_catch(statement.block, statement.handler) };
        let guarded = self.begin_finally();
        self.try_depth += 1;
        self.try_catch(statement.block, statement.handler);
        self.try_depth -= 1;
        let falls_through = self.is_reachable();
        let finally = self.enter_finally(guarded);
        // The block's own value counts only if it jumps out.
        let saved = self.completion.map(|completion| (completion, self.duplicate(completion)));
        self.reset_completion();
        self.block(finalizer);
        if let Some((completion, saved)) = saved {
            self.copy(completion, saved);
        }
        self.leave_finally(finally, falls_through);
    }

    fn try_catch(&mut self, block: Block<'a>, handler: Option<Catch<'a>>) {
        let Some(handler) = handler else { return self.block(block) };
        let (mark, start, end) = (self.next, self.begin_range(), self.label());
        self.try_depth += 1;
        self.block(block);
        self.try_depth -= 1;
        let covered = self.end_range(start);
        self.goto(end);

        let exception = self.allocate();
        self.begin_handler(covered, exception);
        self.reset_completion();
        let entered = self.enter_scope(handler.scope);
        if let Some(parameter) = handler.parameter {
            self.bind_pattern(parameter, exception, Binding::Initialize, None);
        }
        self.block(handler.body);
        self.leave_scope(entered);
        self.bind(end);
        self.next = mark;
    }
}
