//! Boxing, unboxing and arithmetic. Nothing here may trap: divisions are guarded and conversions saturate.

use super::*;
use crate::ir::{FloatOp, IntOp, Type as Ty};
use cranelift_codegen::ir::condcodes::FloatCC;
use cranelift_codegen::ir::types::F32;
use windlass_vm::{Value as Word, math};

impl Lowering<'_> {
    pub(super) fn bitcast(&mut self, ty: Type, value: Value) -> Value {
        self.builder.ins().bitcast(ty, MemFlagsData::new(), value)
    }

    fn box_int(&mut self, int: Value) -> Value {
        let wide = self.builder.ins().uextend(I64, int);
        self.builder.ins().bor_imm_s(wide, Word::NUMBER_TAG as i64)
    }

    fn box_double(&mut self, float: Value) -> Value {
        let bits = self.bitcast(I64, float);
        self.subtract(bits, Word::DOUBLE_OFFSET.wrapping_neg())
    }

    /// Cranelift takes the constant of a subtraction from memory, but first loads that of an addition into a register.
    fn subtract(&mut self, word: Value, constant: u64) -> Value {
        let constant = self.word(constant as usize);
        self.builder.ins().isub(word, constant)
    }

    /// The int32 of a float that is one, from the low bits of a sum. Cranelift's conversions all take a branch.
    fn low_int(&mut self, float: Value) -> Value {
        let align = self.builder.ins().f64const((3u64 << 51) as f64);
        let aligned = self.builder.ins().fadd(float, align);
        let bits = self.bitcast(I64, aligned);
        self.builder.ins().ireduce(I32, bits)
    }

    /// An int32, and whether it is the same number, sign of zero included.
    fn exact_int(&mut self, float: Value) -> (Value, Value) {
        let int = self.low_int(float);
        let back = self.builder.ins().fcvt_from_sint(F64, int);
        let (before, after) = (self.bitcast(I64, float), self.bitcast(I64, back));
        (int, self.builder.ins().icmp(IntCC::Equal, before, after))
    }

    pub(super) fn tagged(&mut self, id: NodeId) -> Value {
        if let Some(bits) = self.graph.boxed_constant(id) {
            return self.word(bits as usize);
        }
        let value = self.raw(id);
        match self.graph[id].rep {
            Rep::Int32 => self.box_int(value),
            Rep::Bool => {
                let wide = self.builder.ins().uextend(I64, value);
                self.builder.ins().iadd_imm_s(wide, Word::FALSE.bits() as i64)
            }
            Rep::Float64 if self.graph[id].ty.is(Ty::DOUBLE) => self.box_double(value),
            Rep::Float64 => {
                let (int, is_exact) = self.exact_int(value);
                let (int, double) = (self.box_int(int), self.box_double(value));
                self.builder.ins().select(is_exact, int, double)
            }
            Rep::Tagged | Rep::Word | Rep::None => value,
        }
    }

    /// The int32 of a node that is known to be one.
    pub(super) fn int(&mut self, id: NodeId) -> Value {
        let value = self.raw(id);
        match self.graph[id].rep {
            Rep::Int32 => value,
            Rep::Float64 => self.low_int(value),
            Rep::Bool => self.builder.ins().uextend(I32, value),
            Rep::Tagged | Rep::Word | Rep::None => self.builder.ins().ireduce(I32, value),
        }
    }

    pub(super) fn float(&mut self, id: NodeId) -> Value {
        self.float_of(id, Ty::NUMBER)
    }

    /// The float of a node that is known to be a number of this type.
    pub(super) fn float_of(&mut self, id: NodeId, given: Ty) -> Value {
        if let Some(number) = self.graph.number_of(id) {
            return self.builder.ins().f64const(number);
        }
        let value = self.raw(id);
        match self.graph[id].rep {
            Rep::Float64 => value,
            Rep::Int32 | Rep::Bool => {
                let int = self.int(id);
                self.builder.ins().fcvt_from_sint(F64, int)
            }
            Rep::Tagged | Rep::Word | Rep::None => self.unbox_float(value, given & self.graph[id].ty),
        }
    }

    /// The bits that a word would have as a double, and whether it is one.
    pub(super) fn double_bits(&mut self, word: Value) -> (Value, Value) {
        let bits = self.subtract(word, Word::DOUBLE_OFFSET);
        let limit = (Word::NUMBER_TAG - Word::DOUBLE_OFFSET) as i64;
        (bits, self.builder.ins().icmp_imm_s(IntCC::UnsignedLessThan, bits, limit))
    }

    pub(super) fn unbox_float(&mut self, word: Value, given: Ty) -> Value {
        let from_int = |this: &mut Self| {
            let int = this.builder.ins().ireduce(I32, word);
            this.builder.ins().fcvt_from_sint(F64, int)
        };
        let from_double = |this: &mut Self| {
            let bits = this.subtract(word, Word::DOUBLE_OFFSET);
            this.bitcast(F64, bits)
        };
        match given & Ty::NUMBER {
            Ty::INT32 => from_int(self),
            Ty::NUMBER => {
                let usual = |this: &mut Self, other: Block| {
                    let is_int32 = this.is_int32(word);
                    this.leave_if(is_int32, true, other);
                    from_double(this)
                };
                self.usually(F64, usual, from_int)
            }
            _ => from_double(self),
        }
    }

    /// Exits unless the word has the type, if the current node checks its input.
    fn check(&mut self, word: Value, wanted: Ty, given: Ty) {
        if self.node.state.is_some() {
            let exit = self.exit();
            self.require_type(word, wanted, given, exit);
        }
    }

    fn exit_if(&mut self, condition: Value, when: bool) {
        let exit = self.exit();
        self.leave_if(condition, when, exit);
    }

    /// Unboxes a number, or an oddball if those are `accepted`.
    fn check_float(&mut self, word: Value, accepted: Ty, given: Ty) -> Value {
        let possible = if self.node.state.is_some() { given } else { given & accepted };
        if possible.is(Ty::NUMBER) {
            return self.unbox_float(word, possible);
        }
        let (bits, is_double) = self.double_bits(word);
        let other = |this: &mut Self| {
            // Working the word out again lets the usual path overwrite it.
            let word = this.subtract(bits, Word::DOUBLE_OFFSET.wrapping_neg());
            if accepted == Ty::NUMBER {
                this.check(word, Ty::INT32, given - Ty::DOUBLE);
                return this.unbox_float(word, Ty::INT32);
            }
            let is_int32 = this.is_int32(word);
            let from_oddball = |this: &mut Self| {
                this.check(word, Ty::ODDBALL, given - Ty::NUMBER);
                let [nan, one, zero] = [f64::NAN, 1.0, 0.0].map(|number| this.builder.ins().f64const(number));
                let (is_undefined, is_true) = (this.is_word(word, Word::UNDEFINED), this.is_word(word, Word::TRUE));
                let defined = this.builder.ins().select(is_true, one, zero);
                this.builder.ins().select(is_undefined, nan, defined)
            };
            this.either(F64, is_int32, |this| this.unbox_float(word, Ty::INT32), from_oddball)
        };
        let usual = |this: &mut Self, otherwise: Block| {
            this.leave_if(is_double, false, otherwise);
            this.bitcast(F64, bits)
        };
        self.usually(F64, usual, other)
    }

    fn truncate(&mut self, float: Value) -> Value {
        let usual = |this: &mut Self, huge: Block| {
            let wide = this.builder.ins().fcvt_to_sint_sat(I64, float);
            // Saturating downwards gives zero in the low bits, which is right only from 2^84 on.
            let wrapped = this.builder.ins().iadd_imm_s(wide, i64::MIN + 1);
            let saturated = this.builder.ins().icmp_imm_u(IntCC::UnsignedLessThanOrEqual, wrapped, 1);
            this.leave_if(saturated, true, huge);
            this.builder.ins().ireduce(I32, wide)
        };
        self.usually(I32, usual, |this| {
            let bits = this.bitcast(I64, float);
            let word = this.call_rarely(&runtime::TRUNCATE, &[bits], this.node.origin);
            this.builder.ins().ireduce(I32, word)
        })
    }

    fn check_exact(&mut self, float: Value) -> Value {
        let (int, is_exact) = self.exact_int(float);
        if self.node.state.is_some() {
            self.exit_if(is_exact, false);
        }
        int
    }

    pub(super) fn convert(&mut self) -> Value {
        let ir::Node { op, ref inputs, given: [given, _], state, .. } = *self.node;
        let (input, lenient) = (inputs[0], matches!(op, Op::ToNumber | Op::Truncate));
        let accepted = if lenient { Ty::NUMBER | Ty::ODDBALL } else { Ty::NUMBER };
        if state.is_some() {
            self.force_exit_sometimes();
        }
        match (op, self.graph[input].rep) {
            (Op::ToFloat64 | Op::ToNumber, Rep::Int32 | Rep::Float64) | (Op::ToNumber, Rep::Bool) => self.float(input),
            (Op::ToFloat64 | Op::ToNumber, _) => {
                let word = self.tagged(input);
                self.check_float(word, accepted, given)
            }
            (_, Rep::Int32) | (Op::Truncate, Rep::Bool) => self.int(input),
            (Op::Truncate, Rep::Float64) => {
                let float = self.raw(input);
                self.truncate(float)
            }
            (_, Rep::Float64) if op == Op::ToExactInt32 || self.graph[input].ty.contains(Ty::INT32) => {
                let float = self.raw(input);
                self.check_exact(float)
            }
            (Op::ToInt32, _) => {
                let word = self.tagged(input);
                self.check(word, Ty::INT32, given);
                self.builder.ins().ireduce(I32, word)
            }
            _ => {
                let word = self.tagged(input);
                let usual = |this: &mut Self, other: Block| {
                    let is_int32 = this.is_int32(word);
                    this.leave_if(is_int32, false, other);
                    this.builder.ins().ireduce(I32, word)
                };
                self.usually(I32, usual, |this| {
                    let float = this.check_float(word, accepted, given - Ty::INT32);
                    if lenient { this.truncate(float) } else { this.check_exact(float) }
                })
            }
        }
    }

    fn int_operands(&mut self) -> (Value, Value) {
        let inputs = &self.node.inputs;
        (self.int(inputs[0]), self.int(inputs[inputs.len() - 1]))
    }

    pub(super) fn int_operation(&mut self, op: IntOp) -> Value {
        let (left, right) = self.int_operands();
        let ins = self.builder.ins();
        match op {
            IntOp::Add => ins.iadd(left, right),
            IntOp::Subtract => ins.isub(left, right),
            IntOp::Multiply => ins.imul(left, right),
            IntOp::And => ins.band(left, right),
            IntOp::Or => ins.bor(left, right),
            IntOp::Xor => ins.bxor(left, right),
            IntOp::ShiftLeft => ins.ishl(left, right),
            IntOp::ShiftRight => ins.sshr(left, right),
            IntOp::ShiftRightUnsigned => ins.ushr(left, right),
            IntOp::Min => ins.smin(left, right),
            IntOp::Max => ins.smax(left, right),
            IntOp::LeadingZeros => ins.clz(left),
            IntOp::Divide | IntOp::Remainder | IntOp::UnsignedDivide | IntOp::UnsignedRemainder => {
                self.divide(op, left, right)
            }
        }
    }

    /// Divides in 64 bits, where only a zero divisor could trap.
    fn divide(&mut self, op: IntOp, left: Value, right: Value) -> Value {
        let signed = matches!(op, IntOp::Divide | IntOp::Remainder);
        let constant = self.graph.int_of(self.node.inputs[1]).filter(|&divisor| divisor > 1);
        let quotient = match constant {
            Some(divisor) if signed => self.divide_by_constant(left, divisor as u64),
            _ => {
                let usual = |this: &mut Self, rare: Block| {
                    let is_small = match signed {
                        true => this.builder.ins().icmp_imm_s(IntCC::SignedLessThanOrEqual, right, 0),
                        false => this.builder.ins().icmp_imm_s(IntCC::Equal, right, 0),
                    };
                    this.leave_if(is_small, true, rare);
                    if signed { this.builder.ins().sdiv(left, right) } else { this.builder.ins().udiv(left, right) }
                };
                self.usually(I32, usual, |this| {
                    let by_negative = |this: &mut Self| {
                        let [left, right] = [left, right].map(|int| this.builder.ins().sextend(I64, int));
                        let wide = this.builder.ins().sdiv(left, right);
                        this.builder.ins().ireduce(I32, wide)
                    };
                    this.either(I32, right, by_negative, |this| this.builder.ins().iconst(I32, 0))
                })
            }
        };
        if matches!(op, IntOp::Divide | IntOp::UnsignedDivide) {
            return quotient;
        }
        let product = self.builder.ins().imul(quotient, right);
        let rest = self.builder.ins().isub(left, product);
        if constant.is_some() { rest } else { self.builder.ins().select(right, rest, right) }
    }

    /// Multiplies by a reciprocal that is rounded up, and exact enough for every int32.
    fn divide_by_constant(&mut self, left: Value, divisor: u64) -> Value {
        let shift = 31 + divisor.next_power_of_two().ilog2();
        let wide = self.builder.ins().sextend(I64, left);
        let scaled = self.builder.ins().imul_imm_s(wide, ((1 << shift) / divisor + 1) as i64);
        let floor = self.builder.ins().sshr_imm_u(scaled, i64::from(shift));
        let floor = self.builder.ins().ireduce(I32, floor);
        if self.graph[self.node.inputs[0]].range.min >= 0 {
            return floor;
        }
        let is_negative = self.builder.ins().ushr_imm_u(left, 31);
        self.builder.ins().iadd(floor, is_negative)
    }

    pub(super) fn checked_operation(&mut self, op: IntOp) -> Value {
        self.force_exit_sometimes();
        let (left, right) = self.int_operands();
        let positive = |index: usize| self.graph[self.node.inputs[index]].range.min > 0;
        let (by_positive, has_positive) = (positive(1), positive(0) || positive(1));
        if matches!(op, IntOp::Divide | IntOp::Remainder) && !by_positive {
            let is_positive = self.builder.ins().icmp_imm_s(IntCC::SignedGreaterThan, right, 0);
            self.exit_if(if op == IntOp::Divide { is_positive } else { right }, false);
        }
        let step = self.graph[self.node.inputs[1]].range;
        let (result, failed) = match op {
            // A comparison fuses with its branch, which Cranelift's overflow flag does not.
            IntOp::Add | IntOp::Subtract if step.min >= 0 || step.max <= 0 => {
                let result = self.int_operation(op);
                let wrapped = if (op == IntOp::Add) == (step.min >= 0) {
                    IntCC::SignedLessThan
                } else {
                    IntCC::SignedGreaterThan
                };
                (result, self.builder.ins().icmp(wrapped, result, left))
            }
            IntOp::Add if self.graph[self.node.inputs[0]].range.min >= 0 => {
                let sum = self.builder.ins().iadd(left, right);
                (sum, self.builder.ins().icmp(IntCC::SignedLessThan, sum, right))
            }
            IntOp::Add => self.builder.ins().sadd_overflow(left, right),
            IntOp::Subtract => self.builder.ins().ssub_overflow(left, right),
            // Cranelift's own check ties up two particular registers.
            IntOp::Multiply => {
                let [left, right] = [left, right].map(|int| self.builder.ins().sextend(I64, int));
                let wide = self.builder.ins().imul(left, right);
                let product = self.builder.ins().ireduce(I32, wide);
                let extended = self.builder.ins().sextend(I64, product);
                (product, self.builder.ins().icmp(IntCC::NotEqual, extended, wide))
            }
            IntOp::Divide => {
                let quotient = self.divide(op, left, right);
                let product = self.builder.ins().imul(quotient, right);
                (quotient, self.builder.ins().icmp(IntCC::NotEqual, product, left))
            }
            _ => {
                let rest = self.divide(op, left, right);
                let is_negative = self.builder.ins().icmp_imm_s(IntCC::SignedLessThan, left, 0);
                self.rarely(is_negative, |this| this.exit_if(rest, false));
                return rest;
            }
        };
        self.exit_if(failed, true);
        if op == IntOp::Multiply && !has_positive {
            let is_zero = self.builder.ins().icmp_imm_s(IntCC::Equal, result, 0);
            self.rarely(is_zero, |this| {
                let signs = this.builder.ins().bor(left, right);
                let is_negative = this.builder.ins().icmp_imm_s(IntCC::SignedLessThan, signs, 0);
                this.exit_if(is_negative, true);
            });
        }
        result
    }

    pub(super) fn float_operation(&mut self, node: &ir::Node) -> Value {
        let op = match node.op {
            Op::Float(op) => op,
            Op::Unsigned => {
                let int = self.int(node.inputs[0]);
                let wide = self.builder.ins().uextend(I64, int);
                return self.builder.ins().fcvt_from_sint(F64, wide);
            }
            _ => return self.float(node.inputs[0]),
        };
        let operands: Vec<Value> = node.inputs.iter().map(|&input| self.float(input)).collect();
        let (left, right) = (operands[0], operands[operands.len() - 1]);
        let function = |this: &mut Self, address: usize| {
            let target = this.word(address);
            let result = this.call_address(target, &operands, F64);
            this.canonical(result)
        };
        let rounds = self.backend.isa.has_round();
        let ins = self.builder.ins();
        match op {
            FloatOp::Add => ins.fadd(left, right),
            FloatOp::Subtract => ins.fsub(left, right),
            FloatOp::Multiply => ins.fmul(left, right),
            FloatOp::Divide => ins.fdiv(left, right),
            FloatOp::Min => ins.fmin(left, right),
            FloatOp::Max => ins.fmax(left, right),
            FloatOp::Negate => ins.fneg(left),
            FloatOp::Abs => ins.fabs(left),
            FloatOp::SquareRoot => ins.sqrt(left),
            FloatOp::Floor if rounds => ins.floor(left),
            FloatOp::Ceil if rounds => ins.ceil(left),
            FloatOp::Trunc if rounds => ins.trunc(left),
            FloatOp::Round if rounds => {
                let above = ins.ceil(left);
                let half = self.builder.ins().f64const(0.5);
                let middle = self.builder.ins().fsub(above, half);
                // A select of floats would be a branch, which nothing can predict here.
                let is_below = self.builder.ins().fcmp(FloatCC::GreaterThan, middle, left);
                let excess = self.builder.ins().uextend(I32, is_below);
                let excess = self.builder.ins().fcvt_from_sint(F64, excess);
                self.builder.ins().fsub(above, excess)
            }
            FloatOp::Floor => function(self, math::floor as *const () as usize),
            FloatOp::Ceil => function(self, math::ceil as *const () as usize),
            FloatOp::Trunc => function(self, math::trunc as *const () as usize),
            FloatOp::Round => function(self, math::round as *const () as usize),
            FloatOp::Fround => {
                let single = ins.fdemote(F32, left);
                self.builder.ins().fpromote(F64, single)
            }
            FloatOp::Remainder => self.remainder(left, right),
            FloatOp::Function(address) => function(self, address),
        }
    }

    /// A fused multiply-add gives the remainder of positive numbers exactly, if the rounded quotient is the true one.
    fn remainder(&mut self, left: Value, right: Value) -> Value {
        let by_helper = |this: &mut Self| {
            let operands = [left, right].map(|float| this.bitcast(I64, float));
            let word = this.call_rarely(&runtime::REMAINDER, &operands, this.node.origin);
            this.unbox_float(word, Ty::NUMBER)
        };
        if !self.backend.isa.has_native_fma() || !self.backend.isa.has_round() {
            return by_helper(self);
        }
        let usual = |this: &mut Self, other: Block| {
            let ratio = this.builder.ins().fdiv(left, right);
            let quotient = this.builder.ins().floor(ratio);
            let negated = this.builder.ins().fneg(quotient);
            let rest = this.builder.ins().fma(negated, right, left);
            // As unsigned bits, what is negative or NaN lies above all that is positive.
            let [ratio_bits, rest_bits] = [ratio, rest].map(|float| this.bitcast(I64, float));
            let limit = ((1u64 << 53) as f64).to_bits() as i64;
            let is_small = this.builder.ins().icmp_imm_s(IntCC::UnsignedLessThan, ratio_bits, limit);
            this.leave_if(is_small, false, other);
            let is_negative = this.builder.ins().icmp_imm_s(IntCC::SignedLessThan, rest_bits, 0);
            this.leave_if(is_negative, true, other);
            let is_less = this.builder.ins().fcmp(FloatCC::LessThan, rest, right);
            this.leave_if(is_less, false, other);
            rest
        };
        self.usually(F64, usual, by_helper)
    }

    /// Replaces any NaN by the one that is safe to box.
    pub(super) fn canonical(&mut self, float: Value) -> Value {
        let usual = |this: &mut Self, rare: Block| {
            let is_nan = this.builder.ins().fcmp(FloatCC::Unordered, float, float);
            this.leave_if(is_nan, true, rare);
            float
        };
        self.usually(F64, usual, |this| this.builder.ins().f64const(f64::NAN))
    }
}
