//! `Number`, `parseFloat` and `parseInt`.

mod digits;
mod parse;

pub use digits::{Text, group_thousands};

use windlass_vm::convert::MAX_SAFE_INTEGER;
use windlass_vm::object::wrapper::NUMBER;
use windlass_vm::{
    Args, Completion, Intrinsic, JsString, Member, Native, Object, Result, Shell, Spec, Value, Vm, math, number,
};

pub static CONSTRUCTOR: Spec = Spec::function(
    Native::new("Number", 1, |vm, _, args| convert(vm, args)).constructor(construct),
    &[
        Member::prototype(Intrinsic::NumberPrototype),
        Member::method("isFinite", 1, |_, _, args| test(args, f64::is_finite)),
        Member::method("isInteger", 1, |_, _, args| test(args, |it| it.is_finite() && math::trunc(it) == it)),
        Member::method("isNaN", 1, |_, _, args| test(args, f64::is_nan)),
        Member::method("isSafeInteger", 1, |_, _, args| {
            test(args, |it| it.abs() <= MAX_SAFE_INTEGER as f64 && math::trunc(it) == it)
        }),
        Member::intrinsic("parseFloat", Intrinsic::ParseFloat),
        Member::intrinsic("parseInt", Intrinsic::ParseInt),
        Member::constant("MAX_VALUE", f64::MAX),
        Member::constant("MIN_VALUE", f64::from_bits(1)),
        Member::constant("NaN", f64::NAN),
        Member::constant("NEGATIVE_INFINITY", f64::NEG_INFINITY),
        Member::constant("POSITIVE_INFINITY", f64::INFINITY),
        Member::constant("MAX_SAFE_INTEGER", MAX_SAFE_INTEGER as f64),
        Member::constant("MIN_SAFE_INTEGER", -(MAX_SAFE_INTEGER as f64)),
        Member::constant("EPSILON", f64::EPSILON),
    ],
);

pub static PROTOTYPE: Spec = Spec {
    shell: Shell::Instance(&NUMBER, || Value::int32(0)),
    ..Spec::object(&[
        Member::intrinsic("constructor", Intrinsic::Number),
        Member::method("toExponential", 1, to_exponential),
        Member::method("toFixed", 1, to_fixed),
        Member::method("toPrecision", 1, to_precision),
        Member::method("toString", 1, to_string),
        Member::method("valueOf", 0, |vm, this, _| this_number(vm, this, "valueOf").map(Value::from)),
        Member::method("toLocaleString", 0, to_locale_string),
    ])
};

pub static PARSE_FLOAT: Spec = Spec::function(Native::new("parseFloat", 1, parse::parse_float), &[]);
pub static PARSE_INT: Spec = Spec::function(Native::new("parseInt", 2, parse::parse_int), &[]);

fn convert(vm: &mut Vm, args: Args) -> Completion {
    let numeric = args.values.first().map_or(Ok(0.into()), |value| value.to_numeric(vm))?;
    Ok(numeric.as_bigint().map_or(numeric, |bigint| bigint.to_number().into()))
}

fn construct(vm: &mut Vm, new_target: Object, args: Args) -> Completion {
    let number = convert(vm, args)?;
    let prototype = new_target.prototype_for_new(vm, Intrinsic::NumberPrototype)?;
    Ok(Object::new(vm, &NUMBER, Some(prototype), &[number]).into())
}

fn test(args: Args, holds: impl Fn(f64) -> bool) -> Completion {
    Ok(args.get(0).as_number().is_some_and(holds).into())
}

/// `ThisNumberValue`
fn this_number(vm: &mut Vm, this: Value, method: &str) -> Result<f64> {
    let primitive = this.as_instance(vm, &NUMBER).map_or(this, |wrapper| wrapper.internal(0));
    primitive
        .as_number()
        .ok_or_else(|| vm.type_error(format_args!("Number.prototype.{method} requires that 'this' be a Number")))
}

fn check_digits(vm: &mut Vm, digits: f64, least: u8, what: &str) -> Result<usize> {
    if !(least.into()..=100.0).contains(&digits) {
        return Err(vm.range_error(format_args!("{what} argument must be between {least} and 100")));
    }
    Ok(digits as usize)
}

/// The argument of a `toString` method.
pub fn to_radix(vm: &mut Vm, radix: Value) -> Result<u32> {
    match radix.defined().map_or(Ok(10.0), |radix| radix.to_integer(vm))? {
        radix @ 2.0..=36.0 => Ok(radix as u32),
        _ => Err(vm.range_error("toString() radix must be between 2 and 36")),
    }
}

/// Makes the string of a finite number, given how to write its magnitude.
fn signed<const ROOM: usize>(vm: &mut Vm, number: f64, write: impl FnOnce(&mut Text<ROOM>, f64)) -> Completion {
    let mut text = Text::new();
    if number < 0.0 {
        text.push(b"-");
    }
    write(&mut text, number.abs());
    Ok(JsString::short(vm, &text).into())
}

fn to_exponential(vm: &mut Vm, this: Value, args: Args) -> Completion {
    let number = this_number(vm, this, "toExponential")?;
    let fraction = args.get(0).to_integer(vm)?;
    if !number.is_finite() {
        return Ok(number::to_string(vm, number).into());
    }
    let fraction = check_digits(vm, fraction, 0, "toExponential()")?;
    signed(vm, number, |text: &mut Text, magnitude| {
        text.exponential(magnitude, args.get(0).defined().map(|_| fraction + 1))
    })
}

fn to_fixed(vm: &mut Vm, this: Value, args: Args) -> Completion {
    let number = this_number(vm, this, "toFixed")?;
    let fraction = args.get(0).to_integer(vm)?;
    let fraction = check_digits(vm, fraction, 0, "toFixed() digits")?;
    if number.is_nan() || number.abs() >= 1e21 {
        return Ok(number::to_string(vm, number).into());
    }
    signed(vm, number, |text: &mut Text, magnitude| text.fixed(magnitude, fraction))
}

fn to_precision(vm: &mut Vm, this: Value, args: Args) -> Completion {
    let number = this_number(vm, this, "toPrecision")?;
    let precision = args.get(0).defined().map(|precision| precision.to_integer(vm)).transpose()?;
    let Some(precision) = precision.filter(|_| number.is_finite()) else {
        return Ok(number::to_string(vm, number).into());
    };
    let precision = check_digits(vm, precision, 1, "toPrecision()")?;
    signed(vm, number, |text: &mut Text, magnitude| text.significant(magnitude, precision))
}

fn to_string(vm: &mut Vm, this: Value, args: Args) -> Completion {
    let number = this_number(vm, this, "toString")?;
    match to_radix(vm, args.get(0))? {
        radix if radix == 10 || !number.is_finite() => Ok(number::to_string(vm, number).into()),
        radix if f64::from(number as u32) == number => {
            signed(vm, number, |text: &mut Text<32>, it| text.whole(it as u64, radix))
        }
        // The smallest double has 1,074 binary places.
        radix => signed(vm, number, |text: &mut Text<1088>, magnitude| text.in_radix(magnitude, radix)),
    }
}

/// Writes what the locale en-US does by default.
fn to_locale_string(vm: &mut Vm, this: Value, _: Args) -> Completion {
    let number = this_number(vm, this, "toLocaleString")?;
    let sign = if number.is_sign_negative() && !number.is_nan() { "-" } else { "" };
    let magnitude = match number.abs() {
        f64::INFINITY => "∞".into(),
        finite @ 0.0.. => digits::localized(finite),
        _ => "NaN".into(),
    };
    JsString::new(vm, &format!("{sign}{magnitude}")).map(Value::from)
}
