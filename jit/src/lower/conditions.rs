//! Tests, as control flow. Each checks only what the known types of its inputs leave open.

use super::*;
use crate::ir::{Test, Type as Ty};
use cranelift_codegen::ir::condcodes::FloatCC;
use windlass_vm::gc::Header;
use windlass_vm::operators::Comparison;
use windlass_vm::{JsString, Kind, Value as Word};

/// One comparison that picks out part of a type.
#[derive(Clone, Copy)]
enum Step {
    Immediate(Ty),
    AnyCell,
    /// Leaves for the other side unless the word is a cell.
    RequireCell,
    Kinds(u8, u8),
}

/// The steps that find the values of `wanted` among those of `given`.
fn plan(wanted: Ty, given: Ty) -> Vec<Step> {
    let (mut steps, mut left, others) = (vec![], wanted & given, given - wanted);
    for part in [Ty::INT32, Ty::NUMBER, Ty::DOUBLE, Ty::NULLISH, Ty::UNDEFINED, Ty::NULL, Ty::BOOLEAN, Ty::HOLE] {
        if left.intersects(part) && !others.intersects(part) && (part != Ty::INT32 || !left.contains(Ty::DOUBLE)) {
            steps.push(Step::Immediate(part));
            left -= part;
        }
    }
    if !left.is_empty() && !others.intersects(Ty::CELL) {
        steps.push(Step::AnyCell);
    } else if !left.is_empty() {
        steps.extend((!others.is(Ty::CELL)).then_some(Step::RequireCell));
        let ends = Ty::KINDS.iter().skip(1).map(|&(_, first)| first - 1).chain([u8::MAX]);
        let kinds: Vec<_> = Ty::KINDS.iter().zip(ends).collect();
        for run in kinds.split(|((ty, _), _)| others.intersects(*ty)) {
            if run.iter().any(|((ty, _), _)| left.intersects(*ty)) {
                steps.push(Step::Kinds(run[0].0.1, run[run.len() - 1].1));
            }
        }
    }
    steps
}

impl Lowering<'_> {
    pub(super) fn kind(&mut self, cell: Value) -> Value {
        self.load(I8, cell, offset_of!(Header, kind))
    }

    /// Not zero unless the word is a cell.
    pub(super) fn is_not_cell(&mut self, word: Value) -> Value {
        self.builder.ins().band_imm_s(word, Word::NOT_CELL as i64)
    }

    pub(super) fn is_int32(&mut self, word: Value) -> Value {
        self.builder.ins().icmp_imm_s(IntCC::UnsignedGreaterThanOrEqual, word, Word::NUMBER_TAG as i64)
    }

    fn is_immediate(&mut self, word: Value, part: Ty) -> Value {
        let mut is_either = |first: Word, second: Word| {
            let both = self.builder.ins().bor_imm_s(word, (first.bits() ^ second.bits()) as i64);
            self.builder.ins().icmp_imm_s(IntCC::Equal, both, (first.bits() | second.bits()) as i64)
        };
        match part {
            Ty::NULLISH => is_either(Word::NULL, Word::UNDEFINED),
            Ty::BOOLEAN => is_either(Word::FALSE, Word::TRUE),
            Ty::INT32 => self.is_int32(word),
            Ty::NUMBER => self.builder.ins().band_imm_s(word, Word::NUMBER_TAG as i64),
            Ty::DOUBLE => self.double_bits(word).1,
            Ty::UNDEFINED => self.is_word(word, Word::UNDEFINED),
            Ty::NULL => self.is_word(word, Word::NULL),
            _ => self.is_word(word, Word::HOLE),
        }
    }

    pub(super) fn branch_on_type(&mut self, word: Value, wanted: Ty, given: Ty, (holds, fails): (Block, Block)) {
        let (direct, inverse) = (plan(wanted, given), plan(given - wanted, given));
        let (steps, found, other) =
            if inverse.len() < direct.len() { (inverse, fails, holds) } else { (direct, holds, fails) };
        for (index, &step) in steps.iter().enumerate() {
            let (condition, when) = match step {
                Step::Immediate(part) => (self.is_immediate(word, part), true),
                Step::AnyCell => (self.is_not_cell(word), false),
                Step::RequireCell => {
                    let is_not_cell = self.is_not_cell(word);
                    self.leave_if(is_not_cell, true, other);
                    continue;
                }
                Step::Kinds(first, last) => {
                    let kind = self.kind(word);
                    let (condition, kind, bound) = match (first, last) {
                        _ if first == last => (IntCC::Equal, kind, first),
                        (_, u8::MAX) => (IntCC::UnsignedGreaterThanOrEqual, kind, first),
                        (0, _) => (IntCC::UnsignedLessThanOrEqual, kind, last),
                        _ => {
                            let above = self.builder.ins().iadd_imm_s(kind, -i64::from(first));
                            (IntCC::UnsignedLessThanOrEqual, above, last - first)
                        }
                    };
                    (self.builder.ins().icmp_imm_u(condition, kind, i64::from(bound)), true)
                }
            };
            if index + 1 == steps.len() {
                return self.split(condition, if when { (found, other) } else { (other, found) });
            }
            self.leave_if(condition, when, found);
        }
        self.jump(other, &[]);
    }

    /// Goes to `otherwise` unless the word has the type.
    pub(super) fn require_type(&mut self, word: Value, wanted: Ty, given: Ty, otherwise: Block) {
        if !given.is(wanted) {
            let next = self.builder.create_block();
            self.branch_on_type(word, wanted, given, (next, otherwise));
            self.enter(next);
        }
    }

    /// The test as a flag, if that takes no branch.
    fn flag(&mut self, test: Test) -> Option<Value> {
        let inputs = &self.node.inputs;
        let codes = |comparison| match comparison {
            Comparison::Less => (IntCC::SignedLessThan, FloatCC::LessThan),
            Comparison::LessOrEqual => (IntCC::SignedLessThanOrEqual, FloatCC::LessThanOrEqual),
            Comparison::Greater => (IntCC::SignedGreaterThan, FloatCC::GreaterThan),
            Comparison::GreaterOrEqual => (IntCC::SignedGreaterThanOrEqual, FloatCC::GreaterThanOrEqual),
            Comparison::Equal | Comparison::StrictEqual => (IntCC::Equal, FloatCC::Equal),
        };
        Some(match test {
            Test::Int(_) | Test::Below => {
                let code = if let Test::Int(comparison) = test { codes(comparison).0 } else { IntCC::UnsignedLessThan };
                let (left, right) = (self.int(inputs[0]), self.int(inputs[1]));
                match self.graph.int_of(inputs[0]) {
                    Some(_) => self.builder.ins().icmp(code.swap_args(), right, left),
                    None => self.builder.ins().icmp(code, left, right),
                }
            }
            Test::Float(comparison) => {
                let (left, right) = (self.float(inputs[0]), self.float(inputs[1]));
                self.builder.ins().fcmp(codes(comparison).1, left, right)
            }
            Test::Same => {
                let (left, right) = (self.tagged(inputs[0]), self.tagged(inputs[1]));
                self.builder.ins().icmp(IntCC::Equal, left, right)
            }
            Test::Bits(mask) => {
                let bits = self.int(inputs[0]);
                let bits = self.builder.ins().band_imm_u(bits, i64::from(mask));
                self.builder.ins().icmp_imm_s(IntCC::NotEqual, bits, 0)
            }
            Test::Threw => {
                let result = self.raw(inputs[0]);
                self.builder.ins().icmp_imm_s(IntCC::Equal, result, 0)
            }
            Test::Valid => {
                let code = self.word(self.addresses.code);
                let tag = self.load(I32, code, 0);
                self.builder.ins().icmp_imm_s(IntCC::Equal, tag, 1)
            }
            Test::Truthy => match self.graph[inputs[0]].rep {
                Rep::Bool => self.raw(inputs[0]),
                Rep::Int32 => {
                    let int = self.raw(inputs[0]);
                    self.builder.ins().icmp_imm_s(IntCC::NotEqual, int, 0)
                }
                Rep::Float64 => {
                    let float = self.raw(inputs[0]);
                    self.is_truthy_float(float)
                }
                _ if self.node.given[0].is(Ty::ODDBALL) => {
                    let word = self.raw(inputs[0]);
                    self.is_word(word, Word::TRUE)
                }
                _ => return None,
            },
            Test::Is(_) | Test::Shape(_) | Test::Class(_) | Test::StrictEqual => return None,
        })
    }

    fn is_truthy_float(&mut self, float: Value) -> Value {
        let (magnitude, zero) = (self.builder.ins().fabs(float), self.builder.ins().f64const(0.0));
        self.builder.ins().fcmp(FloatCC::GreaterThan, magnitude, zero)
    }

    pub(super) fn boolean(&mut self, test: Test, when: bool) -> Value {
        if let Some(flag) = self.flag(test) {
            return if when { flag } else { self.builder.ins().bxor_imm_u(flag, 1) };
        }
        let (targets, join) = ((self.builder.create_block(), self.builder.create_block()), self.join(I8));
        self.branch(test, targets);
        for (block, outcome) in [(targets.0, when), (targets.1, !when)] {
            self.enter(block);
            let outcome = self.builder.ins().iconst(I8, i64::from(outcome));
            self.jump(join, &[outcome]);
        }
        self.enter_join(join)
    }

    pub(super) fn branch(&mut self, test: Test, targets: (Block, Block)) {
        if let Some(flag) = self.flag(test) {
            return self.split(flag, targets);
        }
        let (word, given) = (self.tagged(self.node.inputs[0]), self.node.given[0]);
        match test {
            Test::Is(wanted) => self.branch_on_type(word, wanted, given, targets),
            Test::Shape(shapes) => {
                self.require_type(word, Ty::CELL, given, targets.1);
                let (shape, count) = (self.load(I32, word, 0), shapes.ids().count());
                for (index, id) in shapes.ids().enumerate() {
                    let matches = self.builder.ins().icmp_imm_u(IntCC::Equal, shape, i64::from(id));
                    if index + 1 == count {
                        return self.split(matches, targets);
                    }
                    self.leave_if(matches, true, targets.0);
                }
                self.jump(targets.1, &[]);
            }
            Test::Class(class) => {
                self.require_type(word, Ty::PLAIN, given, targets.1);
                let shape = self.shape_of(word);
                let actual = self.load(I64, shape, windlass_vm::Shape::CLASS_OFFSET);
                let differs = self.builder.ins().icmp_imm_s(IntCC::NotEqual, actual, std::ptr::from_ref(class) as i64);
                self.split(differs, (targets.1, targets.0));
            }
            Test::Truthy => self.branch_on_truth(word, given, targets),
            _ => self.branch_on_equality(word, targets),
        }
    }

    fn branch_on_truth(&mut self, word: Value, given: Ty, (holds, fails): (Block, Block)) {
        if given.intersects(Ty::BOOLEAN) {
            let is_true = self.is_word(word, Word::TRUE);
            self.leave_if(is_true, true, holds);
        }
        if given.intersects(Ty::ODDBALL) {
            let is_oddball =
                self.builder.ins().icmp_imm_u(IntCC::UnsignedLessThanOrEqual, word, Word::HOLE.bits() as i64);
            self.leave_if(is_oddball, true, fails);
        }
        let mut given = given - Ty::ODDBALL - Ty::HOLE;
        for part in [Ty::OBJECT | Ty::SYMBOL | Ty::INTERNAL, Ty::INT32, Ty::STRING, Ty::DOUBLE] {
            if !given.intersects(part) {
                continue;
            }
            let next = self.builder.create_block();
            self.require_type(word, part, given, next);
            let truth = match part {
                Ty::INT32 => Some(self.builder.ins().ireduce(I32, word)),
                Ty::STRING => Some(self.load(I32, word, JsString::LENGTH * 8)),
                Ty::DOUBLE => {
                    let float = self.unbox_float(word, Ty::DOUBLE);
                    Some(self.is_truthy_float(float))
                }
                _ => None,
            };
            match truth {
                Some(truth) => self.split(truth, (holds, fails)),
                None => self.jump(holds, &[]),
            }
            self.enter(next);
            given -= part;
        }
        let rare = self.builder.create_block();
        self.jump(if given.is_empty() { fails } else { rare }, &[]);
        if !given.is_empty() {
            self.cold(rare, |this| this.branch_on_helper(&runtime::IS_TRUTHY, &[word], (holds, fails)));
        }
    }

    fn branch_on_helper(&mut self, helper: &runtime::Helper, arguments: &[Value], targets: (Block, Block)) {
        let result = self.call_rarely(helper, arguments, self.node.origin);
        let is_true = self.is_word(result, Word::TRUE);
        self.split(is_true, targets);
    }

    fn branch_on_equality(&mut self, left: Value, (equal, unequal): (Block, Block)) {
        let (right, given) = (self.tagged(self.node.inputs[1]), self.node.given);
        let slow = self.builder.create_block();
        if given[0].intersects(Ty::NUMBER) && given[1].intersects(Ty::NUMBER) {
            // Without a double on either side, numbers are equal as words.
            for word in [left, right] {
                let is_double = self.double_bits(word).1;
                self.leave_if(is_double, true, slow);
            }
        }
        let same = self.builder.ins().icmp(IntCC::Equal, left, right);
        self.leave_if(same, true, equal);
        let contents = given[0] & given[1] & (Ty::STRING | Ty::BIGINT);
        for (word, given) in [(left, given[0]), (right, given[1])] {
            self.require_type(word, if contents == Ty::STRING { contents } else { Ty::CELL }, given, unequal);
        }
        if contents != Ty::STRING {
            for word in [left, right] {
                let kind = self.kind(word);
                let is_object = self.builder.ins().icmp_imm_u(IntCC::UnsignedGreaterThan, kind, Kind::BigInt as i64);
                self.leave_if(is_object, true, unequal);
                self.require_type(word, Ty::STRING, Ty::CELL, slow);
            }
        }
        let (keyless, keys) =
            (self.builder.create_block(), [left, right].map(|it| self.load(I64, it, JsString::KEY * 8)));
        keys.into_iter().for_each(|key| self.leave_if(key, false, keyless));
        let same_key = self.builder.ins().icmp(IntCC::Equal, keys[0], keys[1]);
        self.split(same_key, (equal, unequal));
        self.enter(keyless);
        let lengths = [left, right].map(|string| self.load(I32, string, JsString::LENGTH * 8));
        let same_length = self.builder.ins().icmp(IntCC::Equal, lengths[0], lengths[1]);
        self.leave_if(same_length, false, unequal);
        // Flat strings are padded to whole words, and most that differ do so in the first.
        let [first, second] = [left, right].map(|string| self.kind(string));
        let kinds = self.builder.ins().bor(first, second);
        const { assert!(Kind::Latin1 as u8 == 0) };
        self.leave_if(kinds, true, slow);
        self.leave_if(lengths[0], false, equal);
        let [first, second] = [left, right].map(|string| self.load(I64, string, JsString::UNITS * 8));
        let (difference, eight) = (self.builder.ins().bxor(first, second), self.builder.ins().iconst(I32, 8));
        let compared = self.builder.ins().umin(lengths[0], eight);
        let padding = self.builder.ins().imul_imm_s(compared, -8);
        let difference = self.builder.ins().ishl(difference, padding);
        self.leave_if(difference, true, unequal);
        let is_all = self.builder.ins().icmp(IntCC::Equal, compared, lengths[0]);
        self.split(is_all, (equal, slow));
        self.cold(slow, |this| this.branch_on_helper(&runtime::STRICTLY_EQUALS, &[left, right], (equal, unequal)));
    }
}
