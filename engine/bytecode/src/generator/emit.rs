//! Instructions, labels, registers and positions: what all other parts of the generator are written in.
//!
//! The jumps to a label get their target only when an instruction follows it. If that would be a `Goto` they go straight
//! to its label, and a `Goto` to the next instruction is taken back.

use super::Generator;
use crate::Instruction::{self, *};
use crate::positions::Origin;
use crate::{Cache, Jump, Register, Registers, RuntimeFunction, Slot};
use windlass_syntax::{Span, Text};

/// Stands for a jump until its label is bound.
pub(super) const LATER: Jump = Jump(0);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Label(u32);

/// Jumps that wait for the same target.
#[derive(Clone, Copy)]
pub(super) struct Jumps {
    /// The first and the last of a list of [`Patch`]es.
    list: Option<(u32, u32)>,
    /// The variables that are initialized at all of them.
    initialized: u64,
}

impl Jumps {
    pub const NONE: Jumps = Jumps { list: None, initialized: u64::MAX };

    fn join(self, other: Jumps, patches: &mut [Patch]) -> Jumps {
        let list = match (self.list, other.list) {
            (Some((first, end)), Some((start, last))) => {
                patches[end as usize].next = Some(start);
                Some((first, last))
            }
            (one, other) => one.or(other),
        };
        Jumps { list, initialized: self.initialized & other.initialized }
    }
}

/// A jump that waits for its target. Its distance is the last operand of its instruction.
pub(super) struct Patch {
    start: u32,
    end: u32,
    next: Option<u32>,
}

/// An argument of a runtime function.
#[derive(Clone, Copy)]
pub(super) enum Argument<'a> {
    Register(Register),
    Int(u32),
    Boolean(bool),
    String(Text<'a>),
}

impl From<Register> for Argument<'_> {
    fn from(register: Register) -> Self {
        Argument::Register(register)
    }
}

impl<'a> Generator<'_, 'a> {
    pub(super) fn is_reachable(&self) -> bool {
        self.falls_through || self.arriving.list.is_some()
    }

    pub(super) fn emit(&mut self, instruction: Instruction) {
        let offset = self.offset();
        if !self.falls_through {
            return;
        }
        if let Some(origin) = self.origin.take() {
            self.positions.add(offset, origin);
        }
        instruction.encode(&mut self.code);
        self.falls_through = instruction.opcode().falls_through();
    }

    /// The offset of the next instruction. The labels that are bound here are settled, and nothing is taken back.
    pub(super) fn offset(&mut self) -> u32 {
        let last_goto = self.last_goto.take();
        if let Some((first, _)) = self.arriving.list.take() {
            self.land(first, last_goto);
        }
        self.code.len() as u32
    }

    fn land(&mut self, first: u32, last_goto: Option<u32>) {
        let list = || std::iter::successors(Some(first), |&index| self.patches[index as usize].next);
        let needless = last_goto.filter(|&goto| list().any(|index| index == goto));
        if let Some(goto) = needless {
            self.code.truncate(self.patches[goto as usize].start as usize);
        }
        for index in list().filter(|&index| Some(index) != needless) {
            let Patch { start, end, .. } = self.patches[index as usize];
            let distance = self.code.len() as u32 - start;
            crate::instruction::overwrite(&mut self.code[..end as usize], distance);
        }
        self.falls_through = true;
    }

    /// Sets the source position of what is emitted next.
    pub(super) fn at(&mut self, position: u32) {
        self.origin = Some(Origin { position, subject: None });
    }

    /// Also notes the expression that an error would name.
    pub(super) fn about(&mut self, position: u32, subject: Span) {
        self.origin = Some(Origin { position, subject: Some(subject.start..subject.end) });
    }

    /// The position of the operator or bracket that follows an operand.
    pub(super) fn after(&self, operand: Span) -> u32 {
        let rest = &self.unit.source.bytes()[operand.end as usize..];
        operand.end + rest.iter().take_while(|&&byte| byte == b')' || byte.is_ascii_whitespace()).count() as u32
    }

    pub(super) fn label(&mut self) -> Label {
        self.labels.push(Jumps::NONE);
        Label(self.labels.len() as u32 - 1)
    }

    fn send(&mut self, jumps: Jumps, label: Label) {
        let waiting = &mut self.labels[label.0 as usize];
        *waiting = waiting.join(jumps, &mut self.patches);
    }

    /// Emits an instruction whose jump is [`LATER`].
    pub(super) fn jump(&mut self, instruction: Instruction, label: Label) {
        let (start, index) = (self.offset(), self.patches.len() as u32);
        if self.falls_through {
            self.emit(instruction);
            self.patches.push(Patch { start, end: self.code.len() as u32, next: None });
            self.send(Jumps { list: Some((index, index)), initialized: self.initialized }, label);
        }
    }

    pub(super) fn goto(&mut self, label: Label) {
        if let Some(list) = self.arriving.list.take() {
            self.send(Jumps { list: Some(list), initialized: self.initialized }, label);
        }
        if self.falls_through {
            self.jump(Goto { target: LATER }, label);
            self.last_goto = Some(self.patches.len() as u32 - 1);
        }
    }

    pub(super) fn bind(&mut self, label: Label) {
        let jumps = std::mem::replace(&mut self.labels[label.0 as usize], Jumps::NONE);
        if jumps.list.is_some() {
            self.initialized = jumps.initialized & if self.is_reachable() { self.initialized } else { u64::MAX };
            self.arriving = self.arriving.join(jumps, &mut self.patches);
        }
    }

    /// Emits a conditional jump over whatever `skipped` generates.
    pub(super) fn skip(&mut self, jump: Instruction, skipped: impl FnOnce(&mut Self)) {
        let end = self.label();
        self.jump(jump, end);
        skipped(self);
        self.bind(end);
    }

    pub(super) fn loop_back(&mut self, header: u32) {
        let (target, slot) = (Jump(header as i32 - self.offset() as i32), self.slot());
        self.emit(Loop { target, slot });
    }

    pub(super) fn slot(&mut self) -> Slot {
        self.slots += 1;
        Slot(self.slots - 1)
    }

    pub(super) fn cache(&mut self) -> Cache {
        self.slots += 2;
        Cache(self.slots - 2)
    }

    /// The lowest free register, left free: for a result that is ignored, or taken right after it is written.
    pub(super) fn top(&mut self) -> Register {
        if self.next == u16::MAX {
            self.too_deep();
            self.next -= 1;
        }
        self.frame_size = self.frame_size.max(self.next + 1);
        Register(self.next)
    }

    pub(super) fn allocate(&mut self) -> Register {
        let register = self.top();
        self.next += 1;
        register
    }

    /// The registers that were allocated since `next` was `mark`.
    pub(super) fn since(&self, mark: u16) -> Registers {
        Registers { first: Register(mark), count: self.next.saturating_sub(mark) }
    }

    pub(super) fn copy(&mut self, dst: Register, src: Register) {
        if dst != src {
            self.emit(Move { dst, src });
        }
    }

    /// A new temporary with the value of `src`.
    pub(super) fn duplicate(&mut self, src: Register) -> Register {
        let dst = self.allocate();
        self.copy(dst, src);
        dst
    }

    pub(super) fn clear(&mut self, register: Register) {
        self.emit(Clear { registers: Registers { first: register, count: 1 } });
    }

    /// A new temporary with the argument's value.
    pub(super) fn argument(&mut self, argument: Argument<'a>) -> Register {
        let dst = self.allocate();
        match argument {
            Argument::Register(src) => self.copy(dst, src),
            Argument::Int(value) => self.emit(LoadInt { dst, value: value as i32 }),
            Argument::Boolean(value) => self.emit(LoadBoolean { dst, value: value.into() }),
            Argument::String(text) => self.load_string(dst, text),
        }
        dst
    }

    pub(super) fn runtime(&mut self, dst: Register, function: RuntimeFunction, arguments: &[Argument<'a>]) {
        debug_assert_eq!(arguments.len(), function.parameters().len());
        let follows = |first: Register, (index, argument): (usize, &Argument)| match argument {
            Argument::Register(register) => register.index() == first.index() + index,
            _ => false,
        };
        let mark = self.next;
        let arguments = match *arguments {
            [Argument::Register(first), ..] if arguments.iter().enumerate().all(|entry| follows(first, entry)) => {
                Registers { first, count: arguments.len() as u16 }
            }
            _ => {
                for &argument in arguments {
                    self.argument(argument);
                }
                self.since(mark)
            }
        };
        self.emit(CallRuntime { dst, function, arguments });
        self.next = mark;
    }

    /// Calls a runtime function and puts its result in a new temporary.
    pub(super) fn runtime_value(&mut self, function: RuntimeFunction, arguments: &[Argument<'a>]) -> Register {
        self.runtime_effect(function, arguments);
        self.allocate()
    }

    pub(super) fn runtime_effect(&mut self, function: RuntimeFunction, arguments: &[Argument<'a>]) {
        let dst = self.top();
        self.runtime(dst, function, arguments);
    }

    /// Throws the error that a runtime function makes of `argument`.
    pub(super) fn throw_new(&mut self, error: RuntimeFunction, argument: Argument<'a>) {
        self.runtime_effect(error, &[argument]);
        self.emit(Throw { src: Register(self.next) });
    }

    pub(super) fn throw_type_error(&mut self, message: &str) {
        let message = self.unit.text(self.unit.arena.alloc_str(message));
        self.throw_new(RuntimeFunction::NewTypeError, Argument::String(message));
    }

    pub(super) fn throw_reference_error(&mut self, message: &'static str) {
        self.throw_new(RuntimeFunction::NewReferenceError, Argument::String(Text::Latin1(message.as_bytes())));
    }
}
