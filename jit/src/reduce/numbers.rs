//! Folds conversions and arithmetic, works out ranges, and does integer arithmetic where only 32 bits are used.

use super::Reducer;
use crate::ir::*;
use windlass_vm::number;

/// How deep a sum of sums is followed.
const MAX_DEPTH: u32 = 12;
/// Doubles hold all integers up to this one.
const EXACT: f64 = (1u64 << 53) as f64;

fn evaluate(op: IntOp, left: i32, right: i32) -> i32 {
    match op {
        IntOp::Add => left.wrapping_add(right),
        IntOp::Subtract => left.wrapping_sub(right),
        IntOp::Multiply => left.wrapping_mul(right),
        IntOp::Divide | IntOp::Remainder | IntOp::UnsignedDivide | IntOp::UnsignedRemainder if right == 0 => 0,
        IntOp::Divide => left.wrapping_div(right),
        IntOp::Remainder => left.wrapping_rem(right),
        IntOp::UnsignedDivide => (left as u32 / right as u32) as i32,
        IntOp::UnsignedRemainder => (left as u32 % right as u32) as i32,
        IntOp::And => left & right,
        IntOp::Or => left | right,
        IntOp::Xor => left ^ right,
        IntOp::ShiftLeft => left.wrapping_shl(right as u32),
        IntOp::ShiftRight => left.wrapping_shr(right as u32),
        IntOp::ShiftRightUnsigned => (left as u32).wrapping_shr(right as u32) as i32,
        IntOp::Min => left.min(right),
        IntOp::Max => left.max(right),
        IntOp::LeadingZeros => left.leading_zeros() as i32,
    }
}

/// The range of the exact result, which may be wider than an int32.
fn exact_range(op: IntOp, left: Range, right: Range) -> Range {
    let shift = (right.min == right.max).then_some(right.min & 31);
    let natural = left.min >= 0 && right.min >= 0;
    match (op, shift) {
        (IntOp::Add, _) => Range::new(left.min + right.min, left.max + right.max),
        (IntOp::Subtract, _) => Range::new(left.min - right.max, left.max - right.min),
        (IntOp::Multiply, _) => {
            let corners = [left.min * right.min, left.min * right.max, left.max * right.min, left.max * right.max];
            corners.into_iter().fold(Range::new(i64::MAX, i64::MIN), |range, it| range.union(Range::new(it, it)))
        }
        (IntOp::Divide, _) if natural => Range::new(0, left.max),
        (IntOp::Remainder, _) => {
            let bound = (right.magnitude() - 1).max(0);
            Range::new(if left.min >= 0 { 0 } else { -bound }, bound)
        }
        (IntOp::UnsignedRemainder, _) if right.min >= 0 => Range::new(0, right.max),
        (IntOp::And, _) if natural => Range::new(0, left.max.min(right.max)),
        (IntOp::And, _) if left.min >= 0 || right.min >= 0 => {
            Range::new(0, if left.min >= 0 { left.max } else { right.max })
        }
        (IntOp::Or | IntOp::Xor, _) if natural => {
            Range::new(0, (left.max.max(right.max) as u64 + 1).next_power_of_two() as i64 - 1)
        }
        (IntOp::ShiftLeft, Some(shift)) => Range::new(left.min << shift, left.max << shift),
        (IntOp::ShiftRight, Some(shift)) => Range::new(left.min >> shift, left.max >> shift),
        (IntOp::ShiftRightUnsigned, Some(shift)) if left.min < 0 => Range::new(0, i64::from(u32::MAX) >> shift),
        (IntOp::ShiftRight | IntOp::ShiftRightUnsigned, _) if left.min >= 0 => {
            Range::new(0, left.max >> shift.unwrap_or(0))
        }
        (IntOp::Min, _) => Range::new(left.min.min(right.min), left.max.min(right.max)),
        (IntOp::Max, _) => Range::new(left.min.max(right.min), left.max.max(right.max)),
        (IntOp::LeadingZeros, _) => Range::new(0, 32),
        _ => Range::ALL,
    }
}

impl Reducer {
    /// The int32 that a float was made from.
    pub(super) fn signed_source(&mut self, float: NodeId) -> Option<NodeId> {
        let node = &self.graph[float];
        match (node.op, self.graph.number_of(float)) {
            (_, Some(number)) => windlass_vm::Value::from(number).as_int32().map(|int| self.graph.int(int)),
            (Op::ToFloat64 | Op::ToNumber, _) => Some(node.inputs[0]).filter(|&it| self.graph[it].rep == Rep::Int32),
            _ => None,
        }
    }

    /// The bits of the unsigned integer that a float was made from.
    pub(super) fn unsigned_source(&mut self, float: NodeId) -> Option<NodeId> {
        match (self.graph[float].op, self.graph.number_of(float)) {
            (_, Some(number)) if f64::from(number as u32) == number => Some(self.graph.int(number as u32 as i32)),
            (Op::Unsigned, _) => Some(self.graph[float].inputs[0]),
            _ => self.signed_source(float).filter(|&int| self.range_of(int).min >= 0),
        }
    }

    pub(super) fn fold_conversion(&mut self, id: NodeId) -> Option<NodeId> {
        let Node { op, ref inputs, given: [given, _], rep, .. } = self.graph[id];
        let input = inputs[0];
        if op == Op::Truncate
            && let Some(low) = self.low_bits(id, input)
        {
            return Some(low);
        } else if self.graph[input].rep == rep {
            return Some(input);
        }
        let accepted = match op {
            Op::ToInt32 | Op::ToExactInt32 => Type::INT32,
            Op::ToFloat64 => Type::NUMBER,
            _ => Type::NUMBER | Type::ODDBALL,
        };
        let node = &mut self.graph[id];
        if given.is(accepted) {
            node.state = None;
        }
        match op {
            Op::ToExactInt32 | Op::Truncate if given.is(Type::INT32) => node.op = Op::ToInt32,
            Op::ToNumber if given.is(Type::NUMBER) => node.op = Op::ToFloat64,
            Op::Truncate if given.is(Type::BOOLEAN) => node.range = Range::new(0, 1),
            _ => {}
        }
        if node.op == Op::ToFloat64 && given.is(Type::DOUBLE) {
            node.ty = Type::DOUBLE;
        }
        match rep {
            Rep::Int32 => self.signed_source(input),
            _ => self.graph.number_of(input).map(|number| self.graph.float(number)),
        }
    }

    /// `Math.floor(a / b)` of an int32 and a positive constant, in integers.
    pub fn floored_quotient(&mut self, quotient: NodeId) -> Option<NodeId> {
        let (Op::Float(FloatOp::Divide), &[left, right]) = (self.graph[quotient].op, &self.graph[quotient].inputs[..])
        else {
            return None;
        };
        let (left, right) = self.signed_source(left).zip(self.signed_source(right))?;
        let divisor = self.graph.int_of(right).filter(|&divisor| divisor > 0)?;
        let [shift, sign] = [divisor.ilog2() as i32, 31].map(|it| self.graph.int(it));
        let mut derive = |op, operands: [NodeId; 2]| self.derive(quotient, Op::Int(op), &operands);
        if divisor.count_ones() == 1 {
            return Some(derive(IntOp::ShiftRight, [left, shift]));
        }
        // Flipping a negative number's bits before and after makes the division round down.
        let mask = derive(IntOp::ShiftRight, [left, sign]);
        let natural = derive(IntOp::Xor, [left, mask]);
        let whole = derive(IntOp::Divide, [natural, right]);
        Some(derive(IntOp::Xor, [whole, mask]))
    }

    /// A bound on the magnitude of a node that is sure to be a whole number, worked out without rounding.
    fn whole_bound(&self, id: NodeId, depth: u32) -> Option<f64> {
        let node = &self.graph[id];
        let operand = |index: usize| self.whole_bound(node.inputs[index], depth + 1);
        let bound = match node.op {
            _ if depth > MAX_DEPTH => return None,
            Op::Float(FloatOp::Add | FloatOp::Subtract) | Op::Checked(IntOp::Add | IntOp::Subtract) => {
                operand(0)? + operand(1)?
            }
            Op::Float(FloatOp::Multiply) | Op::Checked(IntOp::Multiply) => operand(0)? * operand(1)?,
            Op::ToFloat64 | Op::AsDouble | Op::Float(FloatOp::Negate) => operand(0)?,
            Op::Unsigned => u32::MAX.into(),
            _ if node.rep == Rep::Int32 => self.range_of(id).magnitude() as f64,
            _ => self.graph.number_of(id).filter(|number| number.fract() == 0.0)?.abs(),
        };
        (bound < EXACT).then_some(bound)
    }

    /// The low 32 bits of a number, if integer arithmetic gives them.
    fn low_bits(&mut self, from: NodeId, id: NodeId) -> Option<NodeId> {
        let Node { op, ref inputs, rep, .. } = self.graph[id];
        let inputs = inputs.clone();
        if let Some(number) = self.graph.number_of(id) {
            return Some(self.graph.int(number::to_int32(number)));
        }
        let int = match op {
            Op::Unsigned => return Some(inputs[0]),
            Op::ToFloat64 | Op::AsDouble => return self.low_bits(from, inputs[0]),
            Op::Float(FloatOp::Negate) if self.whole_bound(id, 0).is_some() => {
                let operands = [self.graph.int(0), self.low_bits(from, inputs[0])?];
                return Some(self.derive(from, Op::Int(IntOp::Subtract), &operands));
            }
            Op::Float(op @ (FloatOp::Divide | FloatOp::Remainder)) => return self.whole_division(from, op, &inputs),
            Op::Float(FloatOp::Add) | Op::Checked(IntOp::Add) => IntOp::Add,
            Op::Float(FloatOp::Subtract) | Op::Checked(IntOp::Subtract) => IntOp::Subtract,
            Op::Float(FloatOp::Multiply) | Op::Checked(IntOp::Multiply) => IntOp::Multiply,
            _ => return (rep == Rep::Int32).then_some(id),
        };
        if self.whole_bound(id, 0).is_none() {
            return (rep == Rep::Int32).then_some(id);
        }
        let operands = [self.low_bits(from, inputs[0])?, self.low_bits(from, inputs[1])?];
        Some(self.derive(from, Op::Int(int), &operands))
    }

    fn whole_division(&mut self, from: NodeId, op: FloatOp, inputs: &[NodeId]) -> Option<NodeId> {
        let (ops, operands) = match self.signed_source(inputs[0]).zip(self.signed_source(inputs[1])) {
            Some(operands) => ([IntOp::Divide, IntOp::Remainder], operands),
            None => {
                let operands = self.unsigned_source(inputs[0]).zip(self.unsigned_source(inputs[1]))?;
                ([IntOp::UnsignedDivide, IntOp::UnsignedRemainder], operands)
            }
        };
        Some(self.derive(from, Op::Int(ops[usize::from(op == FloatOp::Remainder)]), &[operands.0, operands.1]))
    }

    pub(super) fn fold_int(&mut self, id: NodeId, op: IntOp) -> Option<NodeId> {
        use IntOp::*;
        if matches!(op, Add | Multiply | And | Or | Xor) && self.graph.int_of(self.graph[id].inputs[0]).is_some() {
            self.graph[id].inputs.swap(0, 1);
        }
        let inputs = &self.graph[id].inputs;
        let (left, right) = (inputs[0], inputs[inputs.len() - 1]);
        let (left_range, right_range) = (self.range_of(left), self.range_of(right));
        let exact = exact_range(op, left_range, right_range);
        let cannot_fail = match op {
            Multiply => {
                let negative_zero = |zero: Range, other: Range| zero.contains(0) && other.min < 0;
                exact.within(Range::ALL)
                    && !negative_zero(left_range, right_range)
                    && !negative_zero(right_range, left_range)
            }
            Divide => false,
            Remainder => left_range.min >= 0 && !right_range.contains(0),
            _ => exact.within(Range::ALL),
        };
        let node = &mut self.graph[id];
        if cannot_fail {
            (node.op, node.state) = (Op::Int(op), None);
        }
        let checked = node.state.is_some();
        if checked || exact.within(Range::ALL) {
            let narrowed = node.range.intersect(exact);
            node.range = if narrowed.min <= narrowed.max { narrowed } else { node.range };
        }
        match (op, self.graph.int_of(left), self.graph.int_of(right)) {
            _ if checked => None,
            (_, Some(left), Some(right)) => Some(self.graph.int(evaluate(op, left, right))),
            (Add | Subtract | Or | Xor | ShiftLeft | ShiftRight | ShiftRightUnsigned, _, Some(0)) => Some(left),
            (Multiply | Divide, _, Some(1)) | (And, _, Some(-1)) => Some(left),
            (And, _, Some(mask)) if mask.wrapping_add(1).count_ones() == 1 => {
                left_range.within(Range::new(0, mask.into())).then_some(left)
            }
            (Remainder, _, Some(divisor)) if divisor > 0 && divisor.count_ones() == 1 && left_range.min >= 0 => {
                let mask = self.graph.int(divisor - 1);
                Some(self.derive(id, Op::Int(And), &[left, mask]))
            }
            _ => None,
        }
    }

    /// Drops a factor of one, and multiplies in place of dividing by a power of two.
    pub(super) fn cheapen_float(&mut self, id: NodeId, op: FloatOp) -> Option<NodeId> {
        if op == FloatOp::Multiply && self.graph.number_of(self.graph[id].inputs[0]).is_some() {
            self.graph[id].inputs.swap(0, 1);
        }
        let (left, right) = (self.graph[id].inputs[0], self.graph.number_of(*self.graph[id].inputs.get(1)?)?);
        let is_power_of_two = right.to_bits() << 12 == 0 && right.is_normal() && right.recip().is_normal();
        match op {
            FloatOp::Multiply | FloatOp::Divide if right == 1.0 && self.graph[id].ty.is(Type::DOUBLE) => {
                Some(self.derive(id, Op::AsDouble, &[left]))
            }
            FloatOp::Multiply | FloatOp::Divide if right == 1.0 => Some(left),
            // Until the last pass, a quotient of integers may yet become an integer division.
            FloatOp::Divide if is_power_of_two && self.narrows_ranges => {
                self.graph[id].inputs[1] = self.graph.float(right.recip());
                self.graph[id].op = Op::Float(FloatOp::Multiply);
                None
            }
            _ => None,
        }
    }

    /// Folds only what gives a double, so that the node's type stays true.
    pub(super) fn fold_float(&mut self, op: FloatOp, inputs: &[NodeId]) -> Option<NodeId> {
        let (left, right) = (self.graph.number_of(inputs[0])?, self.graph.number_of(inputs[inputs.len() - 1])?);
        let result = match op {
            FloatOp::Add => left + right,
            FloatOp::Subtract => left - right,
            FloatOp::Multiply => left * right,
            FloatOp::Divide => left / right,
            FloatOp::Negate => -left,
            _ => return None,
        };
        (!windlass_vm::Value::from(result).is_int32()).then(|| self.graph.float(result))
    }
}
