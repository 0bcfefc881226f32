//! Comparisons and jumps.

use super::arithmetic::{Right, both_int32};
use super::dispatch::prelude::*;
use crate::feedback::Hint;
use crate::operators::Comparison;
use crate::tier::{Code, Start};
use crate::{JsString, Kind};
use windlass_bytecode::Op;

/// Compares operands that are not both int32, if that takes no call.
#[inline(always)]
fn compare_quickly(comparison: Comparison, left: Value, right: Value) -> Option<bool> {
    match comparison {
        Comparison::StrictEqual => left.strictly_equals_quickly(right),
        Comparison::Equal if left.is_nullish() || right.is_nullish() => Some(left.is_nullish() && right.is_nullish()),
        Comparison::Equal if left.is_object() && right.is_object() => Some(left == right),
        Comparison::Equal if left.is_string() && right.is_string() => {
            JsString::assume(left).equals_quickly(JsString::assume(right))
        }
        _ => Some(comparison.on(left.as_number()?, right.as_number()?)),
    }
}

/// Declares comparisons. `$finish` and `$finish_slowly` do something with the outcome.
macro_rules! comparisons {
    (|$cx:ident, $op:ident, $holds:ident| $finish:expr, $finish_slowly:expr; $($name:ident: $comparison:ident,)*) => {handlers! {$(
        $name($cx, $op) {
            if let Some((left, right)) = both_int32($cx.get($op.left), $op.right.read($cx.frame)) {
                let $holds = Comparison::$comparison.on(left, right);
                return $finish;
            }
            $cx.otherwise(|$cx, $op| {
                let (left, right) = ($cx.get($op.left), $op.right.read($cx.frame));
                $cx.hint(Hint::of(left) | Hint::of(right));
                if let Some($holds) = compare_quickly(Comparison::$comparison, left, right) {
                    return $finish;
                }
                $cx.slowly(|vm, $cx, $op| {
                    let $holds = Comparison::$comparison.apply(vm, $cx.get($op.left), $op.right.read($cx.frame))?;
                    $finish_slowly
                })
            })
        }
    )*}};
}

comparisons! {
    |cx, op, holds| cx.give(op.dst, holds), cx.put(op.dst, holds);
    Less: Less,
    LessOrEqual: LessOrEqual,
    Greater: Greater,
    GreaterOrEqual: GreaterOrEqual,
}

comparisons! {
    |cx, op, holds| cx.give(op.dst, holds == op.when.get()), cx.put(op.dst, holds == op.when.get());
    Equal: Equal,
    StrictEqual: StrictEqual,
}

comparisons! {
    |cx, op, holds| cx.branch(u16::from(holds) == op.when.0, op.target), cx.redirect(holds == op.when.get(), op.target);
    JumpIfLess: Less,
    JumpIfLessOrEqual: LessOrEqual,
    JumpIfGreater: Greater,
    JumpIfGreaterOrEqual: GreaterOrEqual,
    JumpIfEqual: Equal,
    JumpIfStrictEqual: StrictEqual,
    JumpIfLessInt: Less,
    JumpIfLessOrEqualInt: LessOrEqual,
    JumpIfGreaterInt: Greater,
    JumpIfGreaterOrEqualInt: GreaterOrEqual,
    JumpIfEqualInt: Equal,
    JumpIfStrictEqualInt: StrictEqual,
}

macro_rules! tests {
    ($($name:ident: |$value:ident, $op:tt| $test:expr,)*) => {handlers! {$(
        $name(cx, op) {
            let ($value, $op) = (cx.get(op.src), op);
            cx.branch(u16::from($test) == op.when.0, op.target)
        }
    )*}};
}

tests! {
    JumpIfTruthy: |value, _| value.as_boolean().unwrap_or_else(|| value.is_truthy()),
    JumpIfNullish: |value, _| value.is_nullish(),
    JumpIfUndefined: |value, _| value.is_undefined(),
    JumpIfNull: |value, _| value.is_null(),
    JumpIfHole: |value, _| value.is_hole(),
    JumpIfObject: |value, _| value.is_object(),
    JumpIfType: |value, operands| value.type_name() == { operands.name },
}

handlers! {
    Goto(cx, op) { cx.goto(cx.target(op.target)) }

    Loop(cx, op) {
        if !cx.feedback.spend(1) && !cx.vm().needs_attention() && cx.feedback.get(op.slot).is_none() {
            return cx.goto(cx.target(op.target));
        }
        cx.otherwise(|cx, op| {
            let (vm, offset) = (cx.vm(), op.target.from(cx.offset()));
            cx.frame.header().pc = cx.following();
            if vm.poll().is_err() {
                return Step::THROW;
            } else if cx.feedback.head().budget < 0 {
                vm.note_hot(cx.feedback, cx.frame.callee().into(), Start::Frame { offset, slot: op.slot });
            }
            cx.frame.continue_at(offset);
            cx.feedback.get(op.slot).and_then(Value::cast::<Code>).map_or(Step::RESUME, |code| {
                vm.note_loop_entry(cx.feedback);
                super::run_compiled(vm, code)
            })
        })
    }

    JumpIfString(cx, op) {
        let equal = match cx.get(op.src).as_string() {
            Some(string) => cx.feedback.load(op.slot).and_then(|constant| string.equals_quickly(constant)),
            None => Some(false),
        };
        match equal {
            Some(equal) => cx.branch(u16::from(equal) == op.when.0, op.target),
            None => cx.slowly(|vm, cx, op| {
                let constant = cx.feedback.constant(vm, op.constant, op.slot)?;
                cx.redirect(cx.get(op.src).strictly_equals(vm, constant)? == op.when.get(), op.target)
            }),
        }
    }

    Switch(cx, op) {
        let value = cx.get(op.src);
        let int = value.as_int32().or_else(|| {
            cx.hint(Hint::of(value));
            value.as_number().filter(|&number| f64::from(number as i32) == number).map(|number| number as i32)
        });
        match int.map(|int| i64::from(int) - i64::from(op.first)).filter(|&case| (case as u64) < op.count.into()) {
            Some(case) => {
                let entry = cx.following().wrapping_add(case as usize * op::Goto::UNITS);
                let goto = Cx::<op::Goto>::new(entry, cx.frame, cx.vm, cx.feedback);
                cx.goto(goto.target(goto.operands().target))
            }
            None => cx.goto(cx.target(op.target)),
        }
    }

    JumpIfScripted(cx, op) {
        let scripted = cx.get(op.next).as_cell().is_some_and(|cell| cell.kind() == Kind::Closure);
        cx.branch(scripted == op.when.get(), op.target)
    }
}
