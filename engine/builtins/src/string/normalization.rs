//! Unicode normalization forms, and lone surrogates.

use super::{code_point_at, code_points, receiver};
use icu_normalizer::{ComposingNormalizer, DecomposingNormalizer};
use std::cell::RefCell;
use windlass_vm::{Args, Charge, Completion, Result, StringBuilder, Units, Value, Vm};

/// Splits the text at its first lone surrogate, which goes to neither part.
fn split_at_lone_surrogate<'a>(vm: &mut Vm, units: Units<'a>) -> Result<(Units<'a>, Option<(u16, Units<'a>)>)> {
    let mut index = 0;
    while matches!(units, Units::Utf16(_))
        && let Some(skipped) = units.slice(index..).position(vm, |unit| (0xD800..=0xDFFF).contains(&unit))?
    {
        index += skipped;
        if code_point_at(units, index).is_some_and(|found| found.1 == 1) {
            return Ok((units.slice(..index), Some((units.at(index), units.slice(index + 1..)))));
        }
        index += 2;
        vm.poll()?;
    }
    Ok((units, None))
}

/// Has `text` append each well-formed stretch, and appends what `lone` makes of each lone surrogate.
fn rewrite(
    vm: &mut Vm,
    mut units: Units,
    text: impl Fn(&mut Vm, &mut StringBuilder, Units) -> Result<()>,
    lone: fn(u16) -> u16,
) -> Completion {
    let mut out = StringBuilder::new();
    loop {
        let (stretch, rest) = split_at_lone_surrogate(vm, units)?;
        text(vm, &mut out, stretch)?;
        let Some((surrogate, rest)) = rest else { return Ok(out.finish(vm)?.into()) };
        out.push_unit(vm, lone(surrogate))?;
        units = rest;
        vm.poll()?;
    }
}

pub fn is_well_formed(vm: &mut Vm, this: Value, _: Args) -> Completion {
    let units = receiver(vm, this, "isWellFormed")?.units(vm)?;
    Ok(split_at_lone_surrogate(vm, units)?.1.is_none().into())
}

pub fn to_well_formed(vm: &mut Vm, this: Value, _: Args) -> Completion {
    let units = receiver(vm, this, "toWellFormed")?.units(vm)?;
    rewrite(vm, units, |vm, out, stretch| out.push_units(vm, stretch), |_| 0xFFFD)
}

pub fn normalize(vm: &mut Vm, this: Value, args: Args) -> Completion {
    let string = receiver(vm, this, "normalize")?;
    let form = args.get(0).defined().map_or(Ok(Units::Latin1(b"NFC")), |form| form.to_string(vm)?.units(vm))?;
    // Each form, with the first unit that it could change.
    let forms = [("NFC", 0x300), ("NFD", 0xC0), ("NFKC", 0xA0), ("NFKD", 0xA0)];
    let Some((form, first_affected)) = forms.into_iter().find(|known| form == known.0) else {
        return Err(vm.range_error("The normalization form should be one of NFC, NFD, NFKC, NFKD."));
    };
    let units = string.units(vm)?;
    if units.position(vm, |unit| unit >= first_affected)?.is_none() {
        return Ok(string.into());
    }
    // The normalizer holds a run of combining marks in full, and that may be the whole string.
    let _buffer = Charge::new(vm, units.len() * size_of::<char>())?;
    let normalize = |vm: &mut Vm, out: &mut StringBuilder, stretch: Units| {
        // Nothing comes out during such a run, so reading polls too.
        let vm = RefCell::new(vm);
        let chars = code_points(stretch).filter_map(char::from_u32).take_while(|_| vm.borrow_mut().poll().is_ok());
        let push = |c: char| {
            let vm = &mut *vm.borrow_mut();
            vm.poll().and_then(|()| out.push_code_point(vm, c.into()))
        };
        match form {
            "NFC" => ComposingNormalizer::new_nfc().normalize_iter(chars).try_for_each(push),
            "NFKC" => ComposingNormalizer::new_nfkc().normalize_iter(chars).try_for_each(push),
            "NFD" => DecomposingNormalizer::new_nfd().normalize_iter(chars).try_for_each(push),
            _ => DecomposingNormalizer::new_nfkd().normalize_iter(chars).try_for_each(push),
        }?;
        vm.into_inner().poll()
    };
    rewrite(vm, units, normalize, |surrogate| surrogate)
}
