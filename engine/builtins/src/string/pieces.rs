//! Taking strings apart by position, and putting them together.

use super::{clamped, receiver};
use windlass_vm::limits::PIECE;
use windlass_vm::number::{self, is_space};
use windlass_vm::{Args, Completion, JsString, Result, Units, Value, Vm};

/// The receiver's units, and the first argument as an index, which is out of range if it is negative.
#[inline]
fn indexed<'a>(vm: &mut Vm, this: Value, args: Args, method: &str) -> Result<(Units<'a>, usize)> {
    let string = receiver(vm, this, method)?;
    let index = args.get(0).as_int32().map_or_else(|| args.get(0).to_integer(vm).map(|index| index as i32), Ok)?;
    Ok((string.units(vm)?, index as u32 as usize))
}

pub fn at(vm: &mut Vm, this: Value, args: Args) -> Completion {
    let (units, index) = indexed(vm, this, args, "at")?;
    let index = if (index as i32) < 0 { units.len().wrapping_add_signed(index as i32 as isize) } else { index };
    Ok(units.get(index).map_or(Value::UNDEFINED, |unit| JsString::from_unit(vm, unit).into()))
}

pub fn char_at(vm: &mut Vm, this: Value, args: Args) -> Completion {
    let (units, index) = indexed(vm, this, args, "charAt")?;
    Ok(units.get(index).map_or(JsString::empty(), |unit| JsString::from_unit(vm, unit)).into())
}

pub fn char_code_at(vm: &mut Vm, this: Value, args: Args) -> Completion {
    let (units, index) = indexed(vm, this, args, "charCodeAt")?;
    Ok(units.get(index).map_or(Value::NAN, Value::from))
}

pub fn code_point_at(vm: &mut Vm, this: Value, args: Args) -> Completion {
    let (units, index) = indexed(vm, this, args, "codePointAt")?;
    Ok(super::code_point_at(units, index).map_or(Value::UNDEFINED, |found| found.0.into()))
}

pub fn slice(vm: &mut Vm, this: Value, args: Args) -> Completion {
    let string = receiver(vm, this, "slice")?;
    let length = string.len() as u64;
    let start = args.get(0).to_relative_index(vm, length, 0)? as usize;
    let end = args.get(1).to_relative_index(vm, length, length)? as usize;
    Ok(string.substring(vm, start..end.max(start))?.into())
}

pub fn substring(vm: &mut Vm, this: Value, args: Args) -> Completion {
    let string = receiver(vm, this, "substring")?;
    let start = clamped(vm, args.get(0), string.len(), 0)?;
    let end = clamped(vm, args.get(1), string.len(), string.len())?;
    Ok(string.substring(vm, start.min(end)..start.max(end))?.into())
}

pub fn substr(vm: &mut Vm, this: Value, args: Args) -> Completion {
    let string = receiver(vm, this, "substr")?;
    let start = args.get(0).to_relative_index(vm, string.len() as u64, 0)? as usize;
    let length = clamped(vm, args.get(1), string.len() - start, string.len() - start)?;
    Ok(string.substring(vm, start..start + length)?.into())
}

pub fn trim(vm: &mut Vm, this: Value, method: &str, (from_start, from_end): (bool, bool)) -> Completion {
    let string = receiver(vm, this, method)?;
    let units = string.units(vm)?;
    let start = if from_start { units.position(vm, |unit| !is_space(unit))?.unwrap_or(units.len()) } else { 0 };
    let end = if from_end { start + number::trim_end(vm, units.slice(start..))?.len() } else { units.len() };
    Ok(string.substring(vm, start..end)?.into())
}

pub fn concat(vm: &mut Vm, this: Value, args: Args) -> Completion {
    let mut result = receiver(vm, this, "concat")?;
    for value in args.values {
        let next = value.to_string(vm)?;
        result = result.concat(vm, next)?;
    }
    Ok(result.into())
}

pub fn repeat(vm: &mut Vm, this: Value, args: Args) -> Completion {
    let string = receiver(vm, this, "repeat")?;
    let count = args.get(0).to_integer(vm)?;
    if !(0.0..f64::INFINITY).contains(&count) {
        let shown = vm.describe(args.get(0));
        return Err(vm.range_error(format_args!("Invalid count value: {shown}")));
    }
    Ok(cycle(vm, string, string.len().saturating_mul(count as usize))?.into())
}

pub fn pad_start(vm: &mut Vm, this: Value, args: Args) -> Completion {
    let string = receiver(vm, this, "padStart")?;
    Ok(padding(vm, string, args)?.concat(vm, string)?.into())
}

pub fn pad_end(vm: &mut Vm, this: Value, args: Args) -> Completion {
    let string = receiver(vm, this, "padEnd")?;
    let padding = padding(vm, string, args)?;
    Ok(string.concat(vm, padding)?.into())
}

fn padding(vm: &mut Vm, string: JsString, args: Args) -> Result<JsString> {
    let missing = (args.get(0).to_length(vm)? as usize).saturating_sub(string.len());
    let filler = match args.get(1).defined() {
        Some(filler) if missing > 0 => filler.to_string(vm)?,
        _ => JsString::from_unit(vm, b' '.into()),
    };
    cycle(vm, filler, if filler.is_empty() { 0 } else { missing })
}

/// The first `length` units of `string` repeated without end. A long result is a rope, which takes no time to make.
fn cycle(vm: &mut Vm, string: JsString, length: usize) -> Result<JsString> {
    fn fill<T: Copy>(out: &mut [T], units: &[T]) {
        out[..units.len()].copy_from_slice(units);
        let mut filled = units.len();
        while filled < out.len() {
            let more = filled.min(out.len() - filled);
            out.copy_within(..more, filled);
            filled += more;
        }
    }

    JsString::check_length(vm, length)?;
    if length <= string.len() {
        return string.substring(vm, 0..length);
    }
    if length > PIECE {
        let half_length = (length / string.len() / 2).max(1) * string.len();
        let half = cycle(vm, string, half_length)?;
        let doubled = if 2 * half_length <= length { half.concat(vm, half)? } else { half };
        let rest = cycle(vm, string, length - doubled.len())?;
        return doubled.concat(vm, rest);
    }
    match string.units(vm)? {
        Units::Latin1(units) => JsString::fill_latin1(vm, length, |out| fill(out, units)),
        Units::Utf16(units) => JsString::fill_utf16(vm, length, |out| fill(out, units)),
    }
}
