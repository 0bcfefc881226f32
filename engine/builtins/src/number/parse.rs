//! `parseFloat` and `parseInt`, which read as much of a string as makes a number.

use windlass_vm::{Args, Completion, JsString, Result, Units, Value, Vm, math, number};

/// The sign after any white space, and what follows it.
#[inline(always)]
fn split_sign<'a>(vm: &mut Vm, string: JsString) -> Result<(f64, Units<'a>)> {
    let (negative, units) = number::split_sign(string.units(vm)?.split_while(vm, number::is_space)?.1);
    Ok((if negative { -1.0 } else { 1.0 }, units))
}

pub fn parse_float(vm: &mut Vm, _: Value, args: Args) -> Completion {
    if let Some(number) = args.get(0).as_number() {
        return Ok((number + 0.0).into());
    }
    let (sign, units) = args.get(0).to_string(vm).and_then(|string| split_sign(vm, string))?;
    let skip_digits =
        |start: usize| number::split_digits(vm, units.slice(start..), 10).map(|(digits, _)| start + digits.len());
    let is_at = |index: usize, any: &[u8]| any.iter().any(|&byte| units.get(index) == Some(byte.into()));
    let mut end = skip_digits(0)?;
    if is_at(end, b".") {
        end = skip_digits(end + 1)?;
    }
    if end == 0 {
        let is_infinity = units.iter().take(8).eq(b"Infinity".map(u16::from));
        return Ok(if is_infinity { (sign * f64::INFINITY).into() } else { Value::NAN });
    }
    if is_at(end, b"eE") {
        let start = end + 1 + usize::from(is_at(end + 1, b"+-"));
        end = Some(skip_digits(start)?).filter(|&exponent_end| exponent_end > start).unwrap_or(end);
    }
    Ok((sign * number::from_string(vm, units.slice(..end))?).into())
}

pub fn parse_int(vm: &mut Vm, _: Value, args: Args) -> Completion {
    // In this range a number is written without an exponent.
    if let Some(number) = args.get(0).as_number().filter(|number| (1e-6..1e21).contains(&number.abs()))
        && (args.get(1).is_undefined() || args.get(1) == 10.into())
    {
        return Ok(math::trunc(number).into());
    }
    let string = args.get(0).to_string(vm)?;
    if let Some(integer) = string.flat_units().filter(|units| !units.is_empty()).and_then(number::small_integer)
        && (args.get(1).is_undefined() || args.get(1) == 10.into())
    {
        return Ok(integer.into());
    }
    let radix = args.get(1).defined().map_or(Ok(0), |radix| radix.to_uint32(vm))?;
    let (sign, units) = split_sign(vm, string)?;
    let (radix, units) = match radix {
        0 | 16 if number::radix_prefix(units) == Some(16) => (16, units.slice(2..)),
        0 => (10, units),
        2..=36 => (radix, units),
        _ => return Ok(Value::NAN),
    };
    let (digits, _) = number::split_digits(vm, units, radix)?;
    Ok((sign * number::from_digits(vm, digits, radix)?).into())
}
