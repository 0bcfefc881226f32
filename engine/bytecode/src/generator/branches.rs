//! Expressions that are only tested. They become jumps, and no boolean is made.

use super::Generator;
use super::constants::SlotUse;
use super::emit::{LATER, Label};
use super::folding::Known;
use crate::Instruction::*;
use crate::{Register, TypeName};
use windlass_syntax::Text;
use windlass_syntax::ast::{BinaryOp, Expr, ExprKind, LogicalOp, UnaryOp};

/// The comparison that gives the same result with its operands swapped.
fn mirror(op: BinaryOp) -> Option<BinaryOp> {
    Some(match op {
        BinaryOp::Eq | BinaryOp::NotEq | BinaryOp::StrictEq | BinaryOp::StrictNotEq => op,
        BinaryOp::Less => BinaryOp::Greater,
        BinaryOp::LessEq => BinaryOp::GreaterEq,
        BinaryOp::Greater => BinaryOp::Less,
        BinaryOp::GreaterEq => BinaryOp::LessEq,
        _ => return None,
    })
}

fn type_name(text: Text) -> Option<TypeName> {
    let Text::Latin1(bytes) = text else { return None };
    Some(match bytes {
        b"undefined" => TypeName::Undefined,
        b"object" => TypeName::Object,
        b"boolean" => TypeName::Boolean,
        b"number" => TypeName::Number,
        b"string" => TypeName::String,
        b"symbol" => TypeName::Symbol,
        b"bigint" => TypeName::BigInt,
        b"function" => TypeName::Function,
        _ => return None,
    })
}

impl<'a> Generator<'_, 'a> {
    /// Jumps to `label` if the truthiness of `expr` is `when`.
    pub(super) fn branch(&mut self, expr: &'a Expr<'a>, when: bool, label: Label) {
        if !self.may_descend() {
            return;
        }
        if let Some(known) = self.fold(expr) {
            if known.is_truthy() == when {
                self.goto(label);
            }
            return;
        }
        let mark = self.next;
        match expr.kind {
            ExprKind::Unary { op: UnaryOp::Not, operand } => self.branch(operand, !when, label),
            ExprKind::Logical { op: op @ (LogicalOp::And | LogicalOp::Or), .. } => {
                let (base, end, decisive) = (self.spine.len(), self.label(), op == LogicalOp::Or);
                let mut operand = self.push_logical_chain(expr, op);
                while let Some(right) = self.pop_spine(base) {
                    self.branch(operand, decisive, if decisive == when { label } else { end });
                    operand = right;
                }
                self.branch(operand, when, label);
                self.bind(end);
            }
            ExprKind::Conditional { .. } => self.conditional(expr, &|this, arm| this.branch(arm, when, label)),
            ExprKind::Sequence(parts) => {
                let last = self.all_but_last(parts);
                self.branch(last, when, label);
            }
            ExprKind::Chain(chain) => {
                let end = self.label();
                let outer = self.chain_exit.replace(if when { end } else { label });
                self.branch(chain, when, label);
                self.chain_exit = outer;
                self.bind(end);
            }
            ExprKind::Binary { op, left, right } if mirror(op).is_some() => {
                self.comparison(op, left, right, when, label);
            }
            _ => {
                let src = self.operand(expr);
                self.jump(JumpIfTruthy { src, when: when.into(), target: LATER }, label);
            }
        }
        self.next = mark;
    }

    /// Recognizes `typeof x === "name"`: gives `x`, the type, and whether the operator asks for equality.
    pub(super) fn type_test(
        &self,
        op: BinaryOp,
        left: &'a Expr<'a>,
        right: &'a Expr<'a>,
    ) -> Option<(&'a Expr<'a>, TypeName, bool)> {
        let equal = match op {
            BinaryOp::Eq | BinaryOp::StrictEq => true,
            BinaryOp::NotEq | BinaryOp::StrictNotEq => false,
            _ => return None,
        };
        match (left.kind, right.kind) {
            (ExprKind::Unary { op: UnaryOp::Typeof, operand }, ExprKind::String(text))
            | (ExprKind::String(text), ExprKind::Unary { op: UnaryOp::Typeof, operand }) => {
                Some((operand, type_name(text)?, equal))
            }
            _ => None,
        }
    }

    fn comparison(&mut self, op: BinaryOp, left: &'a Expr<'a>, right: &'a Expr<'a>, when: bool, label: Label) {
        if let Some((operand, name, equal)) = self.type_test(op, left, right) {
            let src = self.typeof_operand(operand);
            return self.jump(JumpIfType { src, name, when: (when == equal).into(), target: LATER }, label);
        }
        let (op, left, right) = match mirror(op) {
            Some(mirrored) if self.fold(left).is_some() => (mirrored, right, left),
            _ => (op, left, right),
        };
        let left = self.operand_before(left, &[right]);
        self.compare_and_branch(op, left, right, when, label);
    }

    pub(super) fn compare_and_branch(
        &mut self,
        op: BinaryOp,
        left: Register,
        right: &'a Expr<'a>,
        when: bool,
        label: Label,
    ) {
        let (op, when) = match op {
            BinaryOp::NotEq => (BinaryOp::Eq, !when),
            BinaryOp::StrictNotEq => (BinaryOp::StrictEq, !when),
            _ => (op, when),
        };
        let (src, when, target, known) = (left, when.into(), LATER, self.fold(right));
        let position = right.span.start;
        let instruction = match (op, known, known.and_then(Known::as_int)) {
            (BinaryOp::Eq, Some(Known::Undefined | Known::Null), _) => JumpIfNullish { src, when, target },
            (BinaryOp::StrictEq, Some(Known::Undefined), _) => JumpIfUndefined { src, when, target },
            (BinaryOp::StrictEq, Some(Known::Null), _) => JumpIfNull { src, when, target },
            (BinaryOp::StrictEq, Some(Known::String(text)), _) => {
                let (constant, slot) = self.string_with_slot(text, SlotUse::Value);
                JumpIfString { src, constant, slot, when, target }
            }
            (BinaryOp::StrictEq, _, Some(right)) => JumpIfStrictEqualInt { left, right, when, target },
            (BinaryOp::Eq, _, Some(right)) => JumpIfEqualInt { left, right, when, target },
            (BinaryOp::Less, _, Some(right)) => JumpIfLessInt { left, right, when, target },
            (BinaryOp::LessEq, _, Some(right)) => JumpIfLessOrEqualInt { left, right, when, target },
            (BinaryOp::Greater, _, Some(right)) => JumpIfGreaterInt { left, right, when, target },
            (_, _, Some(right)) => JumpIfGreaterOrEqualInt { left, right, when, target },
            (_, _, None) => match (op, self.operand(right)) {
                (BinaryOp::StrictEq, right) => JumpIfStrictEqual { left, right, when, target },
                (BinaryOp::Eq, right) => JumpIfEqual { left, right, when, target },
                (BinaryOp::Less, right) => JumpIfLess { left, right, when, target },
                (BinaryOp::LessEq, right) => JumpIfLessOrEqual { left, right, when, target },
                (BinaryOp::Greater, right) => JumpIfGreater { left, right, when, target },
                (_, right) => JumpIfGreaterOrEqual { left, right, when, target },
            },
        };
        if op != BinaryOp::StrictEq {
            self.at(position);
        }
        self.jump(instruction, label);
    }
}
