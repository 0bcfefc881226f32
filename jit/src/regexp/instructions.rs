//! The translation of each instruction. [`Instruction`] says what they mean.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Block, InstBuilder, Type, Value};
use windlass_regexp::machine_code::Outcome;
use windlass_regexp::program::{Assertion, Instruction, Label, Literal, Pair, UNBOUNDED, UNSET};
use windlass_regexp::{CharRange, FOLDED_INTO_ASCII, LINE_TERMINATORS, WORD_CHARACTERS};

use super::Frame;
use super::emitter::{Emitter, Operand, UNALIGNED};

impl Emitter<'_> {
    pub fn instruction(&mut self, label: Label) {
        let program = self.program;
        let block = |emitter: &Self, label: Label| emitter.labels[label as usize];
        self.open(block(self, label));
        let (position, failure) = (self.get(self.position), self.failure(label));
        match program.code[label as usize] {
            Instruction::Unit(literal) => self.text(&[literal], false, failure),
            Instruction::Text { start, length, backward } => {
                self.text(&program.text[start as usize..][..length as usize], backward, failure);
            }
            Instruction::Class { class, backward } => self.step(program.class(class), backward, failure),
            Instruction::Run(run) => return self.run(run, label, block(self, label + 1)),
            Instruction::Assert(assertion) => self.assertion(assertion, position, failure),
            Instruction::BackReference { group, folding, backward } => {
                self.back_reference(group, folding.is_some(), backward, failure);
            }
            Instruction::Jump(target) => {
                if target <= label {
                    self.spend(i64::from(1 + (label - target) / 4));
                }
                return self.jump(block(self, target));
            }
            Instruction::Peek { guard, otherwise } => self.require_guard(guard, block(self, otherwise)),
            Instruction::Switch(table) => {
                let targets = program.switches[table as usize].map(|target| block(self, target));
                let unit = self.neighbour(position, false, targets[257]);
                return self.switch(unit, &targets[..256], targets[256]);
            }
            Instruction::Fork(target) => {
                self.push(label, position, None);
                self.jump(block(self, label + 1));
                let (position, _) = self.open_handler(label);
                self.set(self.position, position);
                self.spend_on_retry();
                return self.jump(block(self, target));
            }
            Instruction::Save(register) => self.set_register(register as usize, position),
            Instruction::ResetGroup(pair) => return self.replace(label, pair, i64::from(UNSET), i64::from(UNSET)),
            Instruction::StartLoop(pair) => return self.replace(label, pair, 0, 0),
            Instruction::TestCount { counter, min, max, body, exit } => {
                let count = self.register(counter.first());
                if min > 0 {
                    self.jump_when(count, IntCC::UnsignedLessThan, i64::from(min), block(self, body));
                }
                if max != UNBOUNDED {
                    self.jump_when(count, IntCC::Equal, i64::from(max), block(self, exit));
                }
            }
            Instruction::Iterate(pair) => {
                let count = self.register(pair.first());
                let count = self.add(count, 1);
                return self.replace(label, pair, count, position);
            }
            Instruction::RequireProgress { counter, min } => {
                let (count, began) = self.pair(counter);
                if min > 0 {
                    self.jump_when(count, IntCC::UnsignedLessThanOrEqual, i64::from(min), block(self, label + 1));
                }
                self.require_that(position, IntCC::NotEqual, began, failure);
            }
            // The stack is under 4 GiB, so its height in bytes fits a register.
            Instruction::EnterLook(pair) => {
                let (stack, base) = (self.get(self.stack), self.field(offset_of!(Frame, stack)));
                let height = self.builder.ins().isub(stack, base);
                self.set_pair(pair, height, position);
            }
            Instruction::LeaveLook(pair) => {
                let ((height, position), base) = (self.pair(pair), self.field(offset_of!(Frame, stack)));
                let stack = self.add(base, height);
                self.set(self.stack, stack);
                self.set(self.position, position);
            }
            Instruction::Fail => return self.jump(failure),
            Instruction::Match => {
                let start = self.field(offset_of!(Frame, start));
                self.set_pair(Pair(0), start, position);
                return self.leave(Outcome::Matched);
            }
        }
        self.jump(block(self, label + 1));
    }

    /// Pays for the code that may run before the next failure or backward jump.
    pub fn spend_on_retry(&mut self) {
        self.spend(1 + self.program.code.len() as i64 / 16);
    }

    /// Sets a pair so that failure restores it.
    fn replace(&mut self, label: Label, pair: Pair, first: impl Operand, second: impl Operand) {
        let old = self.pair(pair);
        self.push(label, old.0, Some(old.1));
        self.set_pair(pair, first, second);
        self.jump(self.labels[label as usize + 1]);
        let (first, second) = self.open_handler(label);
        self.set_pair(pair, first, second);
        self.jump(self.failure(label));
    }

    /// Moves over `length` units if the subject has them, and gives the position of the first.
    fn stretch(&mut self, length: Value, backward: bool, failure: Block) -> Value {
        let position = self.get(self.position);
        let beyond = if backward { self.builder.ins().isub(position, length) } else { self.add(position, length) };
        // A position before the start wraps around.
        self.require_that(beyond, IntCC::UnsignedLessThanOrEqual, self.length, failure);
        self.set(self.position, beyond);
        if backward { beyond } else { position }
    }

    /// Compares up to eight bytes at once.
    fn text(&mut self, text: &[Literal], backward: bool, failure: Block) {
        let (mut expected, mut ignored) = (Vec::new(), Vec::new());
        for literal in text {
            if self.wide {
                expected.extend(literal.unit.to_ne_bytes());
                ignored.extend(literal.ignored.to_ne_bytes());
            } else if let Ok(byte) = u8::try_from(literal.unit & !(literal.ignored & 0xFF00)) {
                expected.push(byte);
                ignored.push(literal.ignored as u8);
            } else {
                let never = 0.value(self);
                return self.require(never, failure);
            }
        }
        let length = (text.len() as i64).value(self);
        let first = self.stretch(length, backward, failure);
        let address = self.address(first);
        let size = 1 << expected.len().ilog2().min(3);
        let kind = Type::int_with_byte_size(size as u16).expect("the size is that of an integer");
        // The last load overlaps the one before it.
        for offset in (0..expected.len()).step_by(size).map(|offset| offset.min(expected.len() - size)) {
            let word = |bytes: &[u8]| {
                let mut padded = [0; 8];
                padded[if cfg!(target_endian = "little") { 0 } else { 8 - size }..][..size]
                    .copy_from_slice(&bytes[offset..][..size]);
                i64::from_ne_bytes(padded)
            };
            let mut found = self.builder.ins().load(kind, UNALIGNED, address, offset as i32);
            if kind != I64 {
                found = self.builder.ins().uextend(I64, found);
            }
            if word(&ignored) != 0 {
                found = self.builder.ins().bor_imm_u(found, word(&ignored));
            }
            self.require_that(found, IntCC::Equal, word(&expected), failure);
        }
    }

    fn assertion(&mut self, assertion: Assertion, position: Value, failure: Block) {
        match assertion {
            Assertion::Start => self.require_that(position, IntCC::Equal, 0, failure),
            Assertion::End => self.require_that(position, IntCC::Equal, self.length, failure),
            Assertion::LineStart | Assertion::LineEnd => {
                let [holds] = self.blocks();
                let unit = self.neighbour(position, assertion == Assertion::LineStart, holds);
                self.require_unit_in(unit, &LINE_TERMINATORS, failure);
                self.join(holds);
            }
            Assertion::WordBoundary { negated, folded } => {
                let extra = FOLDED_INTO_ASCII.map(|(c, _)| (c, c));
                let word = [&WORD_CHARACTERS[..], if folded { &extra } else { &[] }].concat();
                let [holds, after_other] = self.blocks();
                let (boundary, none) = if negated { (failure, holds) } else { (holds, failure) };
                self.require_neighbour_in(position, true, &word, after_other);
                self.require_neighbour_in(position, false, &word, boundary);
                self.jump(none);
                self.open(after_other);
                self.require_neighbour_in(position, false, &word, none);
                self.jump(boundary);
                self.open(holds);
            }
        }
    }

    fn require_neighbour_in(&mut self, position: Value, backward: bool, set: &[CharRange], otherwise: Block) {
        let unit = self.neighbour(position, backward, otherwise);
        self.require_unit_in(unit, set, otherwise);
    }

    fn back_reference(&mut self, group: Pair, folds: bool, backward: bool, failure: Block) {
        let [head, same, done] = self.blocks();
        // These also pass over a group that is unset.
        let (first, end) = self.pair(group);
        self.require_that(end, IntCC::UnsignedLessThanOrEqual, self.length, done);
        self.require_that(first, IntCC::UnsignedLessThan, end, done);
        let length = self.builder.ins().isub(end, first);
        let start = self.stretch(length, backward, failure);
        self.spend(length);

        let index = self.variable(0);
        self.join(head);
        let [a, b] = [first, start].map(|base| {
            let offset = self.get(index);
            let position = self.add(base, offset);
            self.unit(position, 0)
        });
        if folds {
            self.jump_when(a, IntCC::Equal, b, same);
            // Only ASCII is folded here.
            let either = self.builder.ins().bor(a, b);
            self.require_that(either, IntCC::UnsignedLessThan, 0x80, self.deferred);
            let difference = self.builder.ins().bxor(a, b);
            self.require_that(difference, IntCC::Equal, 0x20, failure);
            self.require_unit_in(either, &[(b'a'.into(), b'z'.into())], failure);
        } else {
            self.require_that(a, IntCC::Equal, b, failure);
        }
        self.join(same);
        let index = self.bump(index, 1);
        self.jump_when(index, IntCC::UnsignedLessThan, length, head);
        if self.wide && self.program.flags.is_unicode() {
            let position = self.get(self.position);
            self.require_split_pair(position, done);
            self.jump(failure);
            self.open(done);
        } else {
            self.join(done);
        }
    }
}
