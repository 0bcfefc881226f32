//! Expressions whose value is known without running them. Folding looks only a few levels down, so asking at every
//! node stays linear.

use super::Generator;
use crate::Instruction::*;
use crate::Register;
use windlass_syntax::ast::{BinaryOp, Expr, ExprKind, UnaryOp};
use windlass_syntax::scope::Target;
use windlass_syntax::{Name, Text};

const DEPTH: u32 = 6;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Known<'a> {
    Undefined,
    Null,
    Boolean(bool),
    Number(f64),
    String(Text<'a>),
}

impl Known<'_> {
    pub fn is_truthy(self) -> bool {
        match self {
            Known::Undefined | Known::Null => false,
            Known::Boolean(value) => value,
            Known::Number(value) => value != 0.0 && !value.is_nan(),
            Known::String(text) => !text.is_empty(),
        }
    }

    pub fn as_int(self) -> Option<i32> {
        match self {
            Known::Number(value) if f64::from(value as i32).to_bits() == value.to_bits() => Some(value as i32),
            _ => None,
        }
    }
}

impl<'a> Generator<'_, 'a> {
    pub(super) fn fold(&self, expr: &Expr<'a>) -> Option<Known<'a>> {
        self.fold_within(expr, DEPTH)
    }

    pub(super) fn fold_int(&self, expr: &Expr<'a>) -> Option<i32> {
        self.fold(expr)?.as_int()
    }

    fn fold_within(&self, expr: &Expr<'a>, depth: u32) -> Option<Known<'a>> {
        Some(match expr.kind {
            ExprKind::Null => Known::Null,
            ExprKind::Boolean(value) => Known::Boolean(value),
            ExprKind::Number(value) => Known::Number(value),
            ExprKind::String(text) => Known::String(text),
            ExprKind::Template(template) if template.substitutions.is_empty() => Known::String(template.strings[0]),
            ExprKind::Identifier(identifier) => {
                let resolution = self.scopes.resolve(identifier.reference);
                if resolution.target != Target::Global || resolution.is_dynamic {
                    return None;
                }
                // These globals can be neither changed nor redeclared.
                match self.unit.parsed.names.text(identifier.name) {
                    _ if identifier.name == Name::UNDEFINED => Known::Undefined,
                    "NaN" => Known::Number(f64::NAN),
                    "Infinity" => Known::Number(f64::INFINITY),
                    _ => return None,
                }
            }
            ExprKind::Unary { op, operand } => match (op, self.fold_within(operand, depth.checked_sub(1)?)?) {
                (UnaryOp::Void, _) => Known::Undefined,
                (UnaryOp::Not, value) => Known::Boolean(!value.is_truthy()),
                (UnaryOp::Plus, Known::Number(value)) => Known::Number(value),
                (UnaryOp::Minus, Known::Number(value)) => Known::Number(-value),
                (UnaryOp::BitNot, Known::Number(value)) => Known::Number((!to_int32(value)).into()),
                _ => return None,
            },
            ExprKind::Binary { op, left, right } => {
                let depth = depth.checked_sub(1)?;
                let Known::Number(right) = self.fold_within(right, depth)? else { return None };
                let Known::Number(left) = self.fold_within(left, depth)? else { return None };
                Known::Number(arithmetic(op, left, right)?)
            }
            _ => return None,
        })
    }

    pub(super) fn load_known(&mut self, dst: Register, known: Known<'a>) {
        match (known, known.as_int()) {
            (_, Some(value)) => self.emit(LoadInt { dst, value }),
            (Known::Undefined, _) => self.copy(dst, Register::UNDEFINED),
            (Known::Null, _) => self.emit(LoadNull { dst }),
            (Known::Boolean(value), _) => self.emit(LoadBoolean { dst, value: value.into() }),
            // Only one of the NaNs is a value.
            (Known::Number(value), _) if value.is_nan() => self.emit(LoadDouble { dst, value: f64::NAN }),
            (Known::Number(value), _) => self.emit(LoadDouble { dst, value }),
            (Known::String(text), _) => self.load_string(dst, text),
        }
    }
}

fn arithmetic(op: BinaryOp, left: f64, right: f64) -> Option<f64> {
    let bits = || (to_int32(left), to_int32(right));
    let shift = || to_int32(right).cast_unsigned();
    Some(match op {
        BinaryOp::Add => left + right,
        BinaryOp::Sub => left - right,
        BinaryOp::Mul => left * right,
        BinaryOp::Div => left / right,
        BinaryOp::Rem => left % right,
        // Other powers are left to the one implementation that rounds them.
        BinaryOp::Exp if left == 2.0 && right.fract() == 0.0 && (0.0..64.0).contains(&right) => {
            (1_u64 << right as u32) as f64
        }
        BinaryOp::Shl => to_int32(left).wrapping_shl(shift()).into(),
        BinaryOp::Sar => to_int32(left).wrapping_shr(shift()).into(),
        BinaryOp::Shr => to_int32(left).cast_unsigned().wrapping_shr(shift()).into(),
        BinaryOp::BitAnd => (bits().0 & bits().1).into(),
        BinaryOp::BitOr => (bits().0 | bits().1).into(),
        BinaryOp::BitXor => (bits().0 ^ bits().1).into(),
        _ => return None,
    })
}

pub(super) fn to_int32(value: f64) -> i32 {
    (value % 4_294_967_296.0) as i64 as i32
}

/// Whether a property name is an array index, which no instruction takes as a name.
pub(super) fn is_array_index(text: Text) -> bool {
    let Text::Latin1(digits @ ([b'0'] | [b'1'..=b'9', ..])) = text else { return false };
    str::from_utf8(digits).is_ok_and(|digits| digits.parse::<u32>().is_ok_and(|index| index != u32::MAX))
}
