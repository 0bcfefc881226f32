//! `Math`, and the tests of what kind of number a value is.

use super::*;
use crate::runtime as rt;
use windlass_vm::operators::Comparison;
use windlass_vm::{Name, math};

impl Builder<'_> {
    pub(super) fn math(&mut self, name: Name, arguments: &[NodeId]) -> Option<NodeId> {
        let were_ints = self.hint() == Hint::INT32 && arguments.iter().all(|&it| self.node(it).rep != Rep::Float64);
        let are_ints = were_ints || arguments.iter().all(|&argument| self.type_of(argument).is(Type::INT32));
        let (op, count) = match (name.as_str(), arguments) {
            ("random", _) => return Some(self.call_helper(&rt::RANDOM, &[], Type::NUMBER)),
            ("floor" | "ceil" | "round" | "trunc", &[int]) if are_ints => return Some(self.expect_int32(int)),
            ("floor", &[quotient]) if let Some(int) = self.reducer.floored_quotient(quotient) => return Some(int),
            ("sign", &[int]) if are_ints => {
                let int = self.expect_int32(int);
                let bounded = self.int_operation(IntOp::Min, int, 1);
                return Some(self.int_operation(IntOp::Max, bounded, -1));
            }
            ("abs", &[int]) if are_ints => {
                let operands = [self.int(0), self.expect_int32(int)];
                let negated = self.emit_checked(Op::Checked(IntOp::Subtract), &operands, Reason::Overflow);
                return Some(
                    self.emit_node(Op::Int(IntOp::Max), &[operands[1], negated], |node| node.range = Range::NATURAL),
                );
            }
            ("imul", [_, _]) => (Op::Int(IntOp::Multiply), 2),
            ("clz32", [_]) => (Op::Int(IntOp::LeadingZeros), 1),
            ("min", [_, _, ..]) => (if are_ints { Op::Int(IntOp::Min) } else { Op::Float(FloatOp::Min) }, 2),
            ("max", [_, _, ..]) => (if are_ints { Op::Int(IntOp::Max) } else { Op::Float(FloatOp::Max) }, 2),
            ("pow", &[base, exponent]) => {
                let operands = [base, exponent].map(|operand| self.expect_float(operand));
                return Some(self.power(operands));
            }
            ("abs", [_]) => (Op::Float(FloatOp::Abs), 1),
            ("sqrt", [_]) => (Op::Float(FloatOp::SquareRoot), 1),
            ("floor", [_]) => (Op::Float(FloatOp::Floor), 1),
            ("ceil", [_]) => (Op::Float(FloatOp::Ceil), 1),
            ("trunc", [_]) => (Op::Float(FloatOp::Trunc), 1),
            ("round", [_]) => (Op::Float(FloatOp::Round), 1),
            ("fround", [_]) => (Op::Float(FloatOp::Fround), 1),
            (_, [_]) => (Op::Float(FloatOp::Function(math::unary(name)? as usize)), 1),
            (_, [_, _]) => (Op::Float(FloatOp::Function(math::binary(name)? as usize)), 2),
            _ => return None,
        };
        let convert = |&argument: &NodeId| match op {
            Op::Int(IntOp::Min | IntOp::Max) => self.expect_int32(argument),
            Op::Int(_) => self.truncate(argument),
            _ => self.expect_float(argument),
        };
        let operands: Vec<NodeId> = arguments.iter().map(convert).collect();
        let first = self.emit(op, &operands[..count]);
        Some(operands[count..].iter().fold(first, |result, &next| self.emit(op, &[result, next])))
    }

    pub(super) fn classify_number(&mut self, test: &str, value: NodeId) -> Option<NodeId> {
        let double = |it: &mut Self| {
            let float = it.expect_float(value);
            if test == "isNaN" {
                return Some(it.test(Test::Float(Comparison::Equal), &[float, float], false));
            }
            let limit = if test == "isSafeInteger" { (1u64 << 53) as f64 } else { f64::INFINITY };
            let bounds = [it.emit(Op::Float(FloatOp::Abs), &[float]), it.graph().float(limit)];
            let bounded = |it: &mut Self| {
                Some(match test {
                    "isFinite" => it.graph().boolean(true),
                    _ => {
                        let whole = it.emit(Op::Float(FloatOp::Trunc), &[float]);
                        it.test(Test::Float(Comparison::Equal), &[float, whole], true)
                    }
                })
            };
            it.choose(Test::Float(Comparison::Less), &bounds, bounded, |it| Some(it.graph().boolean(false)))
        };
        let other =
            |it: &mut Self| it.choose(Test::Is(Type::NUMBER), &[value], double, |it| Some(it.graph().boolean(false)));
        self.choose(Test::Is(Type::INT32), &[value], |it| Some(it.graph().boolean(test != "isNaN")), other)
    }
}
