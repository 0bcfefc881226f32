//! Operators that give a value. The int32 path records nothing; every other path leaves a hint.

use super::dispatch::prelude::*;
use crate::feedback::Hint;
use crate::operators::{Binary, Unary};
use crate::{JsString, convert};

/// The hint for operands that are both numbers, of an operator that has no int32 result for them.
#[inline(always)]
fn number_hint(left: Value, right: Value) -> Hint {
    if left.is_int32() && right.is_int32() { Hint::OVERFLOW } else { Hint::DOUBLE }
}

/// Whether both are int32, in one test.
#[inline(always)]
pub(super) fn both_int32(left: Value, right: Value) -> Option<(i32, i32)> {
    (left.bits() & right.bits() >= Value::NUMBER_TAG).then_some((left.bits() as i32, right.bits() as i32))
}

/// The right operand, which is a register or an immediate.
pub(super) trait Right: Copy {
    fn read(self, frame: Frame) -> Value;
}

impl Right for windlass_bytecode::Register {
    #[inline(always)]
    fn read(self, frame: Frame) -> Value {
        frame.get(self)
    }
}

impl Right for i32 {
    #[inline(always)]
    fn read(self, _: Frame) -> Value {
        Value::int32(self)
    }
}

macro_rules! binary {
    ($($name:ident: $operator:ident,)*) => {handlers! {$(
        $name(cx, op) {
            let (left, right) = (cx.get(op.left), op.right.read(cx.frame));
            if let Some(result) = both_int32(left, right).and_then(|(left, right)| Binary::$operator.on_int32(left, right)) {
                return cx.give(op.dst, Value::int32(result));
            }
            cx.otherwise(|cx, op| {
                let (left, right) = (cx.get(op.left), op.right.read(cx.frame));
                if let (Some(x), Some(y)) = (left.as_number(), right.as_number()) {
                    cx.hint(number_hint(left, right));
                    return cx.give(op.dst, Binary::$operator.on_numbers(x, y));
                }
                cx.slowly(|vm, cx, op| {
                    let (left, right) = (cx.get(op.left), op.right.read(cx.frame));
                    cx.hint(Hint::of(left) | Hint::of(right));
                    cx.put(op.dst, Binary::$operator.apply(vm, left, right)?)
                })
            })
        }
    )*}};
}

binary! {
    Add: Add,
    Subtract: Subtract,
    Multiply: Multiply,
    Divide: Divide,
    Remainder: Remainder,
    Power: Power,
    BitAnd: BitAnd,
    BitOr: BitOr,
    BitXor: BitXor,
    ShiftLeft: ShiftLeft,
    ShiftRight: ShiftRight,
    ShiftRightUnsigned: ShiftRightUnsigned,
    AddInt: Add,
    SubtractInt: Subtract,
    MultiplyInt: Multiply,
    RemainderInt: Remainder,
    BitAndInt: BitAnd,
    BitOrInt: BitOr,
    ShiftLeftInt: ShiftLeft,
    ShiftRightInt: ShiftRight,
    ShiftRightUnsignedInt: ShiftRightUnsigned,
}

macro_rules! unary {
    ($($name:ident)*) => {handlers! {$(
        $name(cx, op) {
            if let Some(result) = cx.get(op.src).as_int32().and_then(|int| Unary::$name.on_int32(int)) {
                return cx.give(op.dst, Value::int32(result));
            }
            cx.otherwise(|cx, op| {
                let operand = cx.get(op.src);
                if let Some(number) = operand.as_number() {
                    cx.hint(number_hint(operand, operand));
                    return cx.give(op.dst, Unary::$name.on_number(number));
                }
                cx.hint(Hint::of(operand));
                cx.slowly(|vm, cx, op| cx.put(op.dst, Unary::$name.apply(vm, cx.get(op.src))?))
            })
        }
    )*}};
}

unary!(Negate BitNot Increment Decrement ToNumber ToNumeric);

handlers! {
    ToString(cx, op) {
        cx.hint(Hint::of(cx.get(op.src)));
        match cx.get(op.src).as_string() {
            Some(string) => cx.give(op.dst, string),
            None => cx.slowly(|vm, cx, op| cx.put(op.dst, cx.get(op.src).to_string(vm)?)),
        }
    }

    ToPart(cx, op) {
        let value = cx.get(op.src);
        cx.hint(Hint::of(value));
        if value.is_int32() || value.is_string() {
            return cx.give(op.dst, value);
        }
        cx.slowly(|vm, cx, op| match op.is_addend.get() {
            true => cx.put(op.dst, crate::operations::addend_to_string(vm, cx.get(op.src))?),
            false => cx.put(op.dst, cx.get(op.src).to_string(vm)?),
        })
    }
    ToKey(cx, op) {
        if !cx.get(op.src).is_object() {
            return cx.give(op.dst, cx.get(op.src));
        }
        cx.hint(Hint::REFERENCE);
        cx.slowly(|vm, cx, op| cx.put(op.dst, crate::operations::to_key(vm, cx.get(op.src), cx.get(op.object))?))
    }

    Concat(cx, _) { cx.slowly(|vm, cx, op| cx.put(op.dst, JsString::join(vm, cx.frame.values(op.parts))?)) }
    Not(cx, op) { cx.give(op.dst, !cx.get(op.src).is_truthy()) }
    TypeOf(cx, op) { cx.give(op.dst, convert::type_text(cx.get(op.src).type_name()).string()) }
}
