//! `Math`. The functions on doubles are the virtual machine's, so that compiled code can call the same ones.

mod exact_sum;

use std::f64::consts;
use windlass_vm::math::{self, BinaryFn, UnaryFn};
use windlass_vm::{Args, Completion, IteratorRecord, Member, Result, Spec, Value, Vm};

/// `Member`s for functions of the virtual machine. Those called `whole` leave an int32 as it is.
macro_rules! method {
    (unary $name:ident) => {
        Member::method(stringify!($name), 1, |vm, _, args| apply(vm, args.get(0), math::$name))
    };
    (whole $name:ident) => {
        Member::method(stringify!($name), 1, |vm, _, args| match args.get(0) {
            int if int.is_int32() => Ok(int),
            other => apply(vm, other, math::$name),
        })
    };
    (binary $name:ident) => {
        Member::method(stringify!($name), 2, |vm, _, args| {
            Ok(math::$name(args.get(0).to_number(vm)?, args.get(1).to_number(vm)?).into())
        })
    };
}

pub static MATH: Spec = Spec::object(&[
    method!(unary abs),
    method!(unary acos),
    method!(unary acosh),
    method!(unary asin),
    method!(unary asinh),
    method!(unary atan),
    method!(unary atanh),
    method!(binary atan2),
    method!(whole ceil),
    method!(unary cbrt),
    method!(unary expm1),
    method!(unary clz32),
    method!(unary cos),
    method!(unary cosh),
    method!(unary exp),
    method!(whole floor),
    method!(unary f16round),
    method!(unary fround),
    Member::method("hypot", 2, hypot),
    method!(binary imul),
    method!(unary log),
    method!(unary log1p),
    method!(unary log2),
    method!(unary log10),
    Member::method("max", 2, |vm, _, args| extreme(vm, args, f64::NEG_INFINITY, math::max, i32::max)),
    Member::method("min", 2, |vm, _, args| extreme(vm, args, f64::INFINITY, math::min, i32::min)),
    method!(binary pow),
    Member::method("random", 0, |vm, _, _| Ok(vm.random.draw().into())),
    method!(whole round),
    method!(unary sign),
    method!(unary sin),
    method!(unary sinh),
    method!(unary sqrt),
    Member::method("sumPrecise", 1, sum_precise),
    method!(unary tan),
    method!(unary tanh),
    method!(whole trunc),
    Member::constant("E", consts::E),
    Member::constant("LN10", consts::LN_10),
    Member::constant("LN2", consts::LN_2),
    Member::constant("LOG10E", consts::LOG10_E),
    Member::constant("LOG2E", consts::LOG2_E),
    Member::constant("PI", consts::PI),
    Member::constant("SQRT1_2", consts::FRAC_1_SQRT_2),
    Member::constant("SQRT2", consts::SQRT_2),
    Member::tag("Math"),
]);

#[inline]
fn apply(vm: &mut Vm, operand: Value, function: UnaryFn) -> Completion {
    Ok(function(operand.to_number(vm)?).into())
}

#[inline]
fn extreme(vm: &mut Vm, args: Args, start: f64, choose: BinaryFn, choose_int: fn(i32, i32) -> i32) -> Completion {
    if let [left, right] = args.values
        && let Some((left, right)) = left.as_int32().zip(right.as_int32())
    {
        return Ok(choose_int(left, right).into());
    }
    args.values.iter().try_fold(start, |best, value| Ok(choose(best, value.to_number(vm)?))).map(Value::from)
}

fn hypot(vm: &mut Vm, _: Value, args: Args) -> Completion {
    if args.values.iter().all(|value| value.is_number()) {
        return Ok(norm(args.values.iter().filter_map(|value| value.as_number())).into());
    }
    let numbers = args.values.iter().map(|value| value.to_number(vm)).collect::<Result<Vec<_>>>()?;
    Ok(norm(numbers.iter().copied()).into())
}

/// Scales by the largest number, so that no square overflows, and compensates the rounding of the sum.
fn norm(numbers: impl Iterator<Item = f64> + Clone) -> f64 {
    let largest = numbers.clone().fold(0.0, |largest: f64, number| largest.max(number.abs()));
    if largest.is_infinite() {
        return largest;
    }
    let scale = if largest == 0.0 { 1.0 } else { largest };
    let (sum, _) = numbers.fold((0.0, 0.0), |(sum, excess), number| {
        let term = (number / scale) * (number / scale) - excess;
        (sum + term, (sum + term - sum) - term)
    });
    f64::sqrt(sum) * scale
}

fn sum_precise(vm: &mut Vm, _: Value, args: Args) -> Completion {
    let mut sum = exact_sum::ExactSum::new();
    IteratorRecord::open(vm, args.get(0))?.for_each(vm, |vm, item| {
        item.as_number().map(|number| sum.add(number)).ok_or_else(|| vm.not_a("a number", item))
    })?;
    Ok(sum.total().into())
}
