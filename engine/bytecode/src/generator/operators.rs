//! Unary and binary operators whose value is wanted.

use super::Generator;
use super::folding::{Known, to_int32};
use crate::Instruction::*;
use crate::Register;
use windlass_syntax::ast::{BinaryOp, Expr, ExprKind, UnaryOp};

impl<'a> Generator<'_, 'a> {
    pub(super) fn unary(&mut self, dst: Register, expr: &'a Expr<'a>, op: UnaryOp, operand: &'a Expr<'a>) {
        let src = match op {
            UnaryOp::Delete => return self.delete(dst, operand),
            UnaryOp::Void => {
                self.effect(operand);
                return self.clear(dst);
            }
            UnaryOp::Not
                if matches!(operand.kind, ExprKind::Logical { .. } | ExprKind::Unary { op: UnaryOp::Not, .. }) =>
            {
                return self.boolean_by_branching(dst, expr);
            }
            UnaryOp::Typeof => self.typeof_operand(operand),
            _ => self.operand(operand),
        };
        self.at(expr.span.start);
        self.emit(match op {
            UnaryOp::Minus => Negate { dst, src },
            UnaryOp::Plus => ToNumber { dst, src },
            UnaryOp::Not => Not { dst, src },
            UnaryOp::BitNot => BitNot { dst, src },
            UnaryOp::Typeof | UnaryOp::Void | UnaryOp::Delete => TypeOf { dst, src },
        });
    }

    pub(super) fn typeof_operand(&mut self, operand: &'a Expr<'a>) -> Register {
        match operand.kind {
            ExprKind::Identifier(identifier) => self.variable_operand(identifier, true),
            _ => self.operand(operand),
        }
    }

    /// Walks a left-leaning chain of operators, keeping the value so far in one temporary.
    pub(super) fn binary(&mut self, dst: Register, expr: &'a Expr<'a>) {
        if self.string_sum(dst, expr) {
            return;
        }
        let (base, accumulator) = (self.spine.len(), self.top());
        let mut innermost = expr;
        while let ExprKind::Binary { left, .. } = innermost.kind
            && matches!(left.kind, ExprKind::Binary { .. })
            && self.fold(left).is_none()
        {
            self.spine.push(innermost);
            innermost = left;
        }
        self.lone_binary(if self.spine.len() == base { dst } else { accumulator }, innermost);
        while let Some(&Expr { kind: ExprKind::Binary { op, left, right }, .. }) = self.pop_spine(base) {
            self.next = accumulator.0 + 1;
            let dst = if self.spine.len() == base { dst } else { accumulator };
            self.apply(dst, op, accumulator, right, self.after(left.span));
        }
    }

    fn lone_binary(&mut self, dst: Register, expr: &'a Expr<'a>) {
        let ExprKind::Binary { op, left, right } = expr.kind else { unreachable!("the caller has matched it") };
        if self.type_test(op, left, right).is_some() {
            return self.boolean_by_branching(dst, expr);
        }
        let position = self.after(left.span);
        let commutes = matches!(op, BinaryOp::Mul | BinaryOp::BitAnd | BinaryOp::BitOr);
        let (left, right) = if commutes && self.fold_int(left).is_some() { (right, left) } else { (left, right) };
        let left = self.operand_before(left, &[right]);
        self.apply(dst, op, left, right, position);
    }

    /// `dst = left op right`
    pub(super) fn apply(&mut self, dst: Register, op: BinaryOp, left: Register, right: &'a Expr<'a>, position: u32) {
        if let Some(known @ Known::Number(number)) = self.fold(right) {
            let (exact, right) = (known.as_int().is_some(), to_int32(number));
            let immediate = match op {
                BinaryOp::Add if exact => Some(AddInt { dst, left, right }),
                BinaryOp::Sub if exact => Some(SubtractInt { dst, left, right }),
                BinaryOp::Mul if exact => Some(MultiplyInt { dst, left, right }),
                BinaryOp::Rem if exact => Some(RemainderInt { dst, left, right }),
                BinaryOp::BitAnd => Some(BitAndInt { dst, left, right }),
                BinaryOp::BitOr => Some(BitOrInt { dst, left, right }),
                BinaryOp::Shl => Some(ShiftLeftInt { dst, left, right: right & 31 }),
                BinaryOp::Sar => Some(ShiftRightInt { dst, left, right: right & 31 }),
                BinaryOp::Shr => Some(ShiftRightUnsignedInt { dst, left, right: right & 31 }),
                _ => None,
            };
            if let Some(instruction) = immediate {
                self.at(position);
                return self.emit(instruction);
            }
        }
        let right = self.operand(right);
        let instruction = match op {
            BinaryOp::Add => Add { dst, left, right },
            BinaryOp::Sub => Subtract { dst, left, right },
            BinaryOp::Mul => Multiply { dst, left, right },
            BinaryOp::Div => Divide { dst, left, right },
            BinaryOp::Rem => Remainder { dst, left, right },
            BinaryOp::Exp => Power { dst, left, right },
            BinaryOp::Shl => ShiftLeft { dst, left, right },
            BinaryOp::Sar => ShiftRight { dst, left, right },
            BinaryOp::Shr => ShiftRightUnsigned { dst, left, right },
            BinaryOp::BitAnd => BitAnd { dst, left, right },
            BinaryOp::BitOr => BitOr { dst, left, right },
            BinaryOp::BitXor => BitXor { dst, left, right },
            BinaryOp::Eq | BinaryOp::NotEq => Equal { dst, left, right, when: (op == BinaryOp::Eq).into() },
            BinaryOp::StrictEq | BinaryOp::StrictNotEq => {
                StrictEqual { dst, left, right, when: (op == BinaryOp::StrictEq).into() }
            }
            BinaryOp::Less => Less { dst, left, right },
            BinaryOp::LessEq => LessOrEqual { dst, left, right },
            BinaryOp::Greater => Greater { dst, left, right },
            BinaryOp::GreaterEq => GreaterOrEqual { dst, left, right },
            BinaryOp::In => HasKeyed { dst, object: right, key: left, cache: self.cache() },
            BinaryOp::Instanceof => InstanceOf { dst, value: left, constructor: right, cache: self.cache() },
        };
        self.at(position);
        self.emit(instruction);
    }

    fn boolean_by_branching(&mut self, dst: Register, expr: &'a Expr<'a>) {
        let (otherwise, end) = (self.label(), self.label());
        self.branch(expr, false, otherwise);
        self.emit(LoadBoolean { dst, value: true.into() });
        self.goto(end);
        self.bind(otherwise);
        self.emit(LoadBoolean { dst, value: false.into() });
        self.bind(end);
    }
}
