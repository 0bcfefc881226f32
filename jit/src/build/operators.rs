//! Arithmetic and comparisons, on the types that the interpreter has seen.

use super::*;
use crate::runtime as rt;

use windlass_vm::math;
use windlass_vm::operators::{Binary, Comparison, Unary};

const NUMBERS: Hint = Hint::INT32.union(Hint::DOUBLE).union(Hint::OVERFLOW).union(Hint::EXITED);
const NUMBER_LIKE: Hint = NUMBERS.union(Hint::ODDBALL);
const PRIMITIVE: Type = Type::VALUE.difference(Type::OBJECT);

impl Builder<'_> {
    fn convert(&mut self, op: Op, value: NodeId, accepted: Type) -> NodeId {
        match self.type_of(value).is(accepted) {
            true => self.emit(op, &[value]),
            false => self.emit_checked(op, &[value], Reason::WrongType),
        }
    }

    pub(super) fn expect_int32(&mut self, value: NodeId) -> NodeId {
        let is_exact = self.node(value).rep == Rep::Float64 || !self.type_of(value).contains(Type::INT32);
        self.convert(if is_exact { Op::ToExactInt32 } else { Op::ToInt32 }, value, Type::INT32)
    }

    /// Also takes a double that is whole.
    pub(super) fn expect_exact_int32(&mut self, value: NodeId) -> NodeId {
        self.convert(Op::ToExactInt32, value, Type::INT32)
    }

    pub(super) fn expect_float(&mut self, value: NodeId) -> NodeId {
        self.convert(Op::ToFloat64, value, Type::NUMBER)
    }

    pub(super) fn truncate(&mut self, value: NodeId) -> NodeId {
        self.convert(Op::Truncate, value, Type::NUMBER | Type::ODDBALL)
    }

    fn expect_number(&mut self, value: NodeId, hint: Hint) -> NodeId {
        match hint {
            Hint::OVERFLOW if self.node(value).rep != Rep::Float64 => {
                let int = self.expect_int32(value);
                self.expect_float(int)
            }
            _ if hint.contains(Hint::ODDBALL) => self.convert(Op::ToNumber, value, Type::NUMBER | Type::ODDBALL),
            _ => self.expect_float(value),
        }
    }

    /// The hint, with what the operands' types prove, since an operator that never ran looks like one on int32s.
    fn hint_for(&self, operands: &[NodeId]) -> Hint {
        let kinds = [
            (Type::DOUBLE, Hint::DOUBLE),
            (Type::ODDBALL, Hint::ODDBALL),
            (Type::STRING, Hint::STRING),
            (Type::BIGINT, Hint::BIGINT),
            (Type::OBJECT | Type::SYMBOL, Hint::REFERENCE),
        ];
        let types = operands.iter().map(|&operand| self.type_of(operand)).filter(|ty| !ty.contains(Type::INT32));
        let proved = types.filter_map(|ty| kinds.iter().find(|kind| ty.is(kind.0)).map(|kind| kind.1));
        self.hint() | proved.collect()
    }

    pub(super) fn binary(&mut self, op: Binary, left: NodeId, right: NodeId) -> Option<NodeId> {
        let hint = self.hint_for(&[left, right]);
        if op == Binary::Add && hint.contains(Hint::STRING) {
            return self.concatenate(hint, [left, right]);
        } else if !NUMBER_LIKE.contains(hint) {
            return Some(self.generic_binary(op, left, right));
        }
        let (int, float) = match op {
            Binary::Add => (IntOp::Add, FloatOp::Add),
            Binary::Subtract => (IntOp::Subtract, FloatOp::Subtract),
            Binary::Multiply => (IntOp::Multiply, FloatOp::Multiply),
            Binary::Divide => (IntOp::Divide, FloatOp::Divide),
            Binary::Remainder => (IntOp::Remainder, FloatOp::Remainder),
            Binary::Power => {
                let operands = [left, right].map(|operand| self.expect_number(operand, hint));
                return Some(self.power(operands));
            }
            Binary::BitAnd => return Some(self.bitwise(IntOp::And, [left, right], hint)),
            Binary::BitOr => return Some(self.bitwise(IntOp::Or, [left, right], hint)),
            Binary::BitXor => return Some(self.bitwise(IntOp::Xor, [left, right], hint)),
            Binary::ShiftLeft => return Some(self.bitwise(IntOp::ShiftLeft, [left, right], hint)),
            Binary::ShiftRight => return Some(self.bitwise(IntOp::ShiftRight, [left, right], hint)),
            Binary::ShiftRightUnsigned => {
                let bits = self.bitwise(IntOp::ShiftRightUnsigned, [left, right], hint);
                return Some(self.unsigned(bits, hint.is_empty()));
            }
        };
        Some(self.arithmetic((int, float), [left, right], hint))
    }

    fn generic_binary(&mut self, op: Binary, left: NodeId, right: NodeId) -> NodeId {
        let inputs = [self.word(op as u8), left, right];
        self.call_helper(&rt::BINARY, &inputs, Type::NUMBER | Type::BIGINT | Type::STRING)
    }

    pub(super) fn power(&mut self, operands: [NodeId; 2]) -> NodeId {
        match self.graph().number_of(operands[1]) {
            Some(2.0) => self.emit(Op::Float(FloatOp::Multiply), &[operands[0], operands[0]]),
            _ => self.emit(Op::Float(FloatOp::Function(math::pow as *const () as usize)), &operands),
        }
    }

    /// Whether a float is an integer result that did not fit, so that it is cheaper to go on in floating point.
    fn is_wide(&self, value: NodeId) -> bool {
        let node = self.node(value);
        node.op == Op::Unsigned || matches!(node.op, Op::Float(FloatOp::Add | FloatOp::Subtract | FloatOp::Multiply))
    }

    fn arithmetic(&mut self, (int, float): (IntOp, FloatOp), operands: [NodeId; 2], hint: Hint) -> NodeId {
        if hint.is_empty() && !operands.iter().any(|&operand| self.is_wide(operand)) {
            let operands = operands.map(|operand| self.expect_int32(operand));
            return self.emit_checked(Op::Checked(int), &operands, Reason::Overflow);
        }
        // The interpreter keeps a result in the form of a double if either operand has that form.
        let is_whole = |operand: NodeId| self.type_of(operand).is(Type::INT32) || self.node(operand).op == Op::Unsigned;
        let is_double = hint == Hint::DOUBLE && !operands.into_iter().all(is_whole) && float != FloatOp::Remainder;
        let hint = if hint.is_empty() { Hint::OVERFLOW } else { hint };
        let operands = operands.map(|operand| self.expect_number(operand, hint));
        let ty = if is_double && float != FloatOp::Divide { Type::DOUBLE } else { Type::NUMBER };
        self.emit_typed(Op::Float(float), &operands, ty)
    }

    fn bitwise(&mut self, op: IntOp, operands: [NodeId; 2], hint: Hint) -> NodeId {
        let operands = operands.map(|operand| {
            let is_unknown = self.node(operand).rep == Rep::Tagged && Hint::OVERFLOW.contains(hint);
            if is_unknown { self.expect_int32(operand) } else { self.truncate(operand) }
        });
        self.emit(Op::Int(op), &operands)
    }

    /// The number whose unsigned bits these are.
    pub(super) fn unsigned(&mut self, bits: NodeId, expects_int32: bool) -> NodeId {
        if expects_int32 {
            let inputs = [bits, self.int(0)];
            self.guard(Test::Int(Comparison::Less), &inputs, false, Reason::Overflow);
        }
        if expects_int32 || self.node(bits).range.min >= 0 { bits } else { self.emit(Op::Unsigned, &[bits]) }
    }

    fn concatenate(&mut self, hint: Hint, mut operands: [NodeId; 2]) -> Option<NodeId> {
        let has_string = operands.iter().any(|&operand| self.type_of(operand).is(Type::STRING));
        if hint == Hint::STRING {
            operands.iter().for_each(|&operand| self.guard_type(operand, Type::STRING));
        } else if has_string && !hint.intersects(Hint::REFERENCE | Hint::EXITED) {
            operands.iter().for_each(|&operand| self.guard_type(operand, PRIMITIVE - Type::SYMBOL));
            operands = [self.primitive_to_string(operands[0])?, self.primitive_to_string(operands[1])?];
        } else {
            return Some(self.generic_binary(Binary::Add, operands[0], operands[1]));
        }
        self.join_pair(operands)
    }

    fn primitive_to_string(&mut self, value: NodeId) -> Option<NodeId> {
        let convert = |this: &mut Self| Some(this.call_helper(&rt::PRIMITIVE_TO_STRING, &[value], Type::STRING));
        self.choose(Test::Is(Type::STRING), &[value], |_| Some(value), convert)
    }

    pub(super) fn stringify(&mut self, value: NodeId) -> Option<NodeId> {
        if self.hint().intersects(Hint::REFERENCE | Hint::EXITED) {
            return Some(self.call_helper(&rt::TO_STRING, &[value], Type::STRING));
        }
        self.stringify_primitive(value)
    }

    pub(super) fn stringify_primitive(&mut self, value: NodeId) -> Option<NodeId> {
        self.guard_type(
            value,
            if self.first_argument_hint() == Hint::STRING { Type::STRING } else { PRIMITIVE - Type::SYMBOL },
        );
        self.primitive_to_string(value)
    }

    pub(super) fn part(&mut self, value: NodeId, is_addend: bool) -> Option<NodeId> {
        match self.hint() {
            Hint::INT32 => Some(self.expect_int32(value)),
            hint if is_addend && hint.intersects(Hint::REFERENCE | Hint::EXITED) => {
                Some(self.call_helper(&rt::ADDEND_TO_STRING, &[value], Type::STRING))
            }
            _ => self.stringify(value),
        }
    }

    pub(super) fn primitive_key(&mut self, key: NodeId, object: NodeId) -> NodeId {
        if !self.hint().is_empty() {
            return self.call_helper(&rt::TO_KEY, &[key, object], Type::VALUE);
        }
        self.guard_type(key, PRIMITIVE);
        key
    }

    pub(super) fn type_name(&mut self, value: NodeId) -> NodeId {
        match Type::by_name().into_iter().find(|&(_, ty)| self.type_of(value).is(ty)) {
            Some((name, _)) => self.constant(name),
            None => self.emit(Op::TypeOf, &[value]),
        }
    }

    pub(super) fn unary(&mut self, op: Unary, operand: NodeId) -> Option<NodeId> {
        let hint = self.hint_for(&[operand]);
        if !NUMBER_LIKE.contains(hint) {
            let inputs = [self.word(op as u8), operand];
            return Some(self.call_helper(&rt::UNARY, &inputs, Type::NUMBER | Type::BIGINT));
        }
        let (one, minus_one) = (self.int(1), self.int(-1));
        // The interpreter gives an int32 for these wherever it can.
        let exact = if hint == Hint::DOUBLE { hint | Hint::OVERFLOW } else { hint };
        Some(match op {
            Unary::Increment => self.arithmetic((IntOp::Add, FloatOp::Add), [operand, one], exact),
            Unary::Decrement => self.arithmetic((IntOp::Subtract, FloatOp::Subtract), [operand, one], exact),
            Unary::BitNot => self.bitwise(IntOp::Xor, [operand, minus_one], hint),
            Unary::Negate if hint.is_empty() => {
                self.arithmetic((IntOp::Multiply, FloatOp::Multiply), [operand, minus_one], hint)
            }
            Unary::Negate => {
                let float = self.expect_number(operand, hint);
                self.emit_typed(
                    Op::Float(FloatOp::Negate),
                    &[float],
                    if hint == Hint::DOUBLE { Type::DOUBLE } else { Type::NUMBER },
                )
            }
            Unary::ToNumber | Unary::ToNumeric if self.type_of(operand).is(Type::NUMBER) => operand,
            Unary::ToNumber | Unary::ToNumeric if hint.is_empty() => self.expect_int32(operand),
            Unary::ToNumber | Unary::ToNumeric => self.expect_number(operand, hint),
        })
    }

    /// Gives a boolean.
    pub(super) fn compare(&mut self, op: Comparison, left: NodeId, right: NodeId) -> Option<NodeId> {
        let (operands, hint) = ([left, right], self.hint_for(&[left, right]));
        let is_equality = matches!(op, Comparison::Equal | Comparison::StrictEqual);
        let on_numbers = if is_equality { Comparison::Equal } else { op };
        let has = |this: &Self, ty: Type| operands.iter().position(|&operand| this.type_of(operand).is(ty));
        let is_float = operands.iter().any(|&operand| self.node(operand).rep == Rep::Float64);
        if op == Comparison::StrictEqual && has(self, Type::IDENTICAL).is_some() {
            return Some(self.test(Test::Same, &operands, true));
        } else if let (Comparison::Equal, Some(nullish)) = (op, has(self, Type::NULLISH)) {
            return Some(self.test(Test::Is(Type::NULLISH), &[operands[1 - nullish]], true));
        } else if hint.is_empty() && !is_float || operands.iter().all(|&operand| self.type_of(operand).is(Type::INT32))
        {
            let operands = operands.map(|operand| self.expect_int32(operand));
            return Some(self.test(Test::Int(on_numbers), &operands, true));
        } else if NUMBERS.contains(hint) || !is_equality && NUMBER_LIKE.contains(hint) {
            let operands = operands.map(|operand| self.expect_number(operand, hint));
            return Some(self.test(Test::Float(on_numbers), &operands, true));
        }
        match op {
            Comparison::StrictEqual if (Hint::REFERENCE | Hint::ODDBALL).contains(hint) => {
                self.guard_type(left, Type::IDENTICAL);
                Some(self.test(Test::Same, &operands, true))
            }
            Comparison::StrictEqual => Some(self.test(Test::StrictEqual, &operands, true)),
            _ if hint == Hint::STRING => {
                operands.iter().for_each(|&operand| self.guard_type(operand, Type::STRING));
                if is_equality {
                    return Some(self.test(Test::StrictEqual, &operands, true));
                }
                let ranks = match (self.reducer.unit_of(left), self.reducer.unit_of(right)) {
                    (Some(left), Some(right)) => [left, right],
                    _ => {
                        let order = self.call_helper(&rt::COMPARE_STRINGS, &operands, Type::INT32);
                        [self.expect_int32(order), self.int(0)]
                    }
                };
                Some(self.test(Test::Int(op), &ranks, true))
            }
            _ => self.compare_any(op, operands, hint),
        }
    }

    /// Tries the pairs of operands that are likely and need no conversion.
    fn compare_any(&mut self, op: Comparison, [left, right]: [NodeId; 2], hint: Hint) -> Option<NodeId> {
        let (mut outcomes, mut rest) = (vec![], vec![self.park()]);
        let is_equality = op == Comparison::Equal;
        let pairs = [
            (is_equality && hint.contains(Hint::REFERENCE), Type::OBJECT, Test::Same),
            (is_equality && hint.contains(Hint::STRING), Type::STRING, Test::StrictEqual),
            (hint.intersects(NUMBERS), Type::INT32, Test::Int(op)),
            (is_equality && hint.contains(Hint::ODDBALL), Type::BOOLEAN, Test::Same),
        ];
        for (_, ty, test) in pairs.into_iter().filter(|pair| pair.0) {
            let result = self.merge(std::mem::take(&mut rest)).and_then(|()| {
                [left, right].into_iter().try_for_each(|it| self.proceed_if(Test::Is(ty), &[it], true, &mut rest))?;
                let operands =
                    [left, right].map(|it| if ty == Type::INT32 { self.emit(Op::ToInt32, &[it]) } else { it });
                Some(self.test(test, &operands, true))
            });
            self.conclude(result, &mut outcomes);
        }
        for (one, other) in
            [(left, right), (right, left)].into_iter().filter(|_| is_equality && hint.contains(Hint::ODDBALL))
        {
            let result = self.merge(std::mem::take(&mut rest)).and_then(|()| {
                self.proceed_if(Test::Is(Type::NULLISH), &[one], true, &mut rest)?;
                Some(self.test(Test::Is(Type::NULLISH), &[other], true))
            });
            self.conclude(result, &mut outcomes);
        }
        let mut fallback = Fallback::new(!is_equality || !(Hint::REFERENCE | Hint::ODDBALL).contains(hint));
        if self.merge(rest).is_some() {
            self.fall_back::<()>(&mut fallback, Reason::WrongType);
        }
        let inputs = [self.word(op as u8), left, right];
        self.finish(outcomes, fallback, false, |this| this.call_helper(&rt::COMPARE, &inputs, Type::BOOLEAN))
    }
}
