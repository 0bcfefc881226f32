//! `parseFloat` and `parseInt`, which read as much of a string as makes a number.

use windlass_vm::number::{self, digit_value};
use windlass_vm::{Args, Completion, Units, Value, Vm, math};

/// The sign, and what follows it.
fn split_sign(units: Units) -> (f64, Units) {
    let units = units.slice(units.iter().take_while(|&unit| number::is_space(unit)).count()..);
    match units.get(0) {
        Some(0x2d) => (-1.0, units.slice(1..)),
        Some(0x2b) => (1.0, units.slice(1..)),
        _ => (1.0, units),
    }
}

/// The end of the digits that begin at `start`.
#[inline]
fn skip_digits(units: Units, start: usize, radix: u32) -> usize {
    start + number::count_digits(units.slice(start..), radix)
}

pub fn parse_float(vm: &mut Vm, _: Value, args: Args) -> Completion {
    if let Some(number) = args.get(0).as_number() {
        return Ok((number + 0.0).into());
    }
    let (sign, units) = split_sign(args.get(0).to_string(vm)?.units(vm)?);
    let is_at = |index: usize, any: &[u8]| any.iter().any(|&byte| units.get(index) == Some(byte.into()));
    let mut end = skip_digits(units, 0, 10);
    if is_at(end, b".") {
        end = skip_digits(units, end + 1, 10);
    }
    if end == 0 {
        let is_infinity = units.iter().take(8).eq(b"Infinity".map(u16::from));
        return Ok(if is_infinity { (sign * f64::INFINITY).into() } else { Value::NAN });
    }
    if is_at(end, b"eE") {
        let start = end + 1 + usize::from(is_at(end + 1, b"+-"));
        end = Some(skip_digits(units, start, 10)).filter(|&exponent_end| exponent_end > start).unwrap_or(end);
    }
    Ok((sign * number::from_string(units.slice(..end))).into())
}

pub fn parse_int(vm: &mut Vm, _: Value, args: Args) -> Completion {
    // In this range a number is written without an exponent.
    if let Some(number) = args.get(0).as_number().filter(|number| (1e-6..1e21).contains(&number.abs()))
        && (args.get(1).is_undefined() || args.get(1) == 10.into())
    {
        return Ok(math::trunc(number).into());
    }
    let string = args.get(0).to_string(vm)?;
    let radix = args.get(1).defined().map_or(Ok(0), |radix| radix.to_uint32(vm))?;
    let (sign, units) = split_sign(string.units(vm)?);
    let (radix, units) = match radix {
        0 | 16 if number::radix_prefix(units) == Some(16) => (16, units.slice(2..)),
        0 => (10, units),
        2..=36 => (radix, units),
        _ => return Ok(Value::NAN),
    };
    let units = units.slice(..skip_digits(units, 0, radix));
    let digits = units.iter().map(digit_value);
    let magnitude = match radix {
        _ if units.is_empty() => f64::NAN,
        10 => number::from_string(units),
        _ if radix.is_power_of_two() => number::from_binary_digits(digits, radix),
        _ => digits.fold(0.0, |value, digit| value * f64::from(radix) + f64::from(digit)),
    };
    Ok((sign * magnitude).into())
}
