//! Unicode's full case conversion, for no language in particular.

use super::{code_point_at, code_points, receiver};
use icu_properties::CodePointSetData;
use icu_properties::props::{CaseIgnorable, Cased};
use windlass_vm::limits::PIECE;
use windlass_vm::{Completion, JsString, Result, StringBuilder, Units, Value, Vm};

pub fn to_lower(vm: &mut Vm, this: Value, method: &str) -> Completion {
    let string = receiver(vm, this, method)?;
    let units = string.units(vm)?;
    convert(vm, string, u8::to_ascii_lowercase, |vm, out, c, index| match c {
        'Σ' if is_final(vm, units, index)? => out.push_code_point(vm, 'ς'.into()),
        _ => c.to_lowercase().try_for_each(|c| out.push_code_point(vm, c.into())),
    })
}

pub fn to_upper(vm: &mut Vm, this: Value, method: &str) -> Completion {
    let string = receiver(vm, this, method)?;
    convert(vm, string, u8::to_ascii_uppercase, |vm, out, c, _| {
        c.to_uppercase().try_for_each(|c| out.push_code_point(vm, c.into()))
    })
}

/// Maps ASCII by `ascii`, and has `other` append the mapping of any other character, given its index.
#[inline]
fn convert(
    vm: &mut Vm,
    string: JsString,
    ascii: impl Fn(&u8) -> u8,
    other: impl Fn(&mut Vm, &mut StringBuilder, char, usize) -> Result<()>,
) -> Completion {
    let units = string.units(vm)?;
    let may_change = |unit: u16| unit >= 0x80 || ascii(&(unit as u8)) != unit as u8;
    let Some(mut index) = units.position(vm, may_change)? else { return Ok(string.into()) };
    if let Units::Latin1(bytes) = units
        && bytes.len() <= 16 * PIECE
        && bytes.is_ascii()
    {
        let fill = |out: &mut [u8]| out.iter_mut().zip(bytes).for_each(|(to, byte)| *to = ascii(byte));
        return Ok(JsString::fill_latin1(vm, bytes.len(), fill)?.into());
    }
    let mut out = StringBuilder::new();
    out.reserve(vm, units.len())?;
    out.push_units(vm, units.slice(..index))?;
    while let Some((code_point, length)) = code_point_at(units, index) {
        match char::from_u32(code_point) {
            Some(c) if c.is_ascii() => out.push_unit(vm, ascii(&(c as u8)))?,
            Some(c) => other(vm, &mut out, c, index)?,
            None => out.push_code_point(vm, code_point)?,
        }
        index += length;
        vm.poll()?;
    }
    Ok(out.finish(vm)?.into())
}

/// Whether the sigma at `index` ends a word.
fn is_final(vm: &mut Vm, units: Units, index: usize) -> Result<bool> {
    let mut end = index;
    let before = std::iter::from_fn(|| {
        let pair = end.checked_sub(2).and_then(|start| code_point_at(units, start)).filter(|found| found.1 == 2);
        let (code_point, length) = pair.or_else(|| Some((units.get(end.checked_sub(1)?)?.into(), 1)))?;
        end -= length;
        Some(code_point)
    });
    Ok(reaches_cased(vm, before)? && !reaches_cased(vm, code_points(units.slice(index + 1..)))?)
}

fn reaches_cased(vm: &mut Vm, code_points: impl Iterator<Item = u32>) -> Result<bool> {
    for code_point in code_points {
        if !CodePointSetData::new::<CaseIgnorable>().contains32(code_point) {
            return Ok(CodePointSetData::new::<Cased>().contains32(code_point));
        }
        vm.poll()?;
    }
    Ok(false)
}
