//! The line that `console.log` writes: a first string may hold `%` specifiers, other strings stand as they are, and
//! all else is inspected.

use super::{InspectOptions, inspect};
use crate::convert::count_copy;
use crate::vm::{Intrinsic, JsString, NativeFunction, Result, Value, Vm, key};

/// Takes the line a part at a time, so that a huge string is never copied whole.
pub(crate) type Output<'a> = &'a mut dyn FnMut(&mut Vm, &str) -> Result<()>;

pub(crate) fn format(vm: &mut Vm, values: &[Value], options: InspectOptions) -> Result<String> {
    let mut line = String::new();
    format_to(vm, values, options, &mut |vm, part| count_copy(vm, part.len()).map(|()| line.push_str(part)))?;
    Ok(line)
}

pub(crate) fn format_to(vm: &mut Vm, values: &[Value], options: InspectOptions, out: Output) -> Result<()> {
    let Some((&first, mut rest)) = values.split_first() else { return Ok(()) };
    match first.as_string().filter(|_| !rest.is_empty()) {
        Some(template) => fill_in(vm, template, &mut rest, options, out)?,
        None => show(vm, first, options, out)?,
    }
    rest.iter().try_for_each(|&value| out(vm, " ").and_then(|()| show(vm, value, options, out)))
}

fn show(vm: &mut Vm, value: Value, options: InspectOptions, out: Output) -> Result<()> {
    match value.as_string() {
        Some(string) => string.units(vm)?.for_each_utf8(|part| out(vm, part)),
        None => inspect(vm, value, options).and_then(|text| out(vm, &text)),
    }
}

/// Writes a template, and takes a value for each of its specifiers.
fn fill_in(vm: &mut Vm, template: JsString, values: &mut &[Value], options: InspectOptions, out: Output) -> Result<()> {
    let mut text = template.units(vm)?;
    while let Some(percent) = text.position(vm, |unit| unit == u16::from(b'%'))? {
        let next = text.get(percent + 1).and_then(|unit| char::from_u32(unit.into()));
        let specifier = next.filter(|&next| "sdifjoOc".contains(next));
        let substitution = specifier.and_then(|specifier| Some((specifier, *values.split_off_first()?)));
        text.slice(..percent + usize::from(substitution.is_none())).for_each_utf8(|part| out(vm, part))?;
        if let Some((specifier, value)) = substitution {
            substitute(vm, specifier, value, options, out)?;
        }
        text = text.slice(percent + 1 + usize::from(substitution.is_some() || next == Some('%'))..);
    }
    text.for_each_utf8(|part| out(vm, part))
}

fn substitute(vm: &mut Vm, specifier: char, value: Value, options: InspectOptions, out: Output) -> Result<()> {
    let plain = InspectOptions { depth: 0, colors: false };
    let shown = match specifier {
        'c' => return Ok(()),
        'O' | 'o' => {
            let depth = if specifier == 'o' { 4 } else { options.depth };
            return inspect(vm, value, InspectOptions { depth, ..options }).and_then(|text| out(vm, &text));
        }
        'j' => vm.call_standard(Intrinsic::Json, key!("stringify"), Value::UNDEFINED, &[value])?.to_string(vm)?.into(),
        's' => {
            let mut methods = [key!("toString"), key!("@@toPrimitive")]
                .into_iter()
                .filter_map(|key| value.as_object()?.peek(vm, key));
            let custom = methods.any(|method| method.cast::<NativeFunction>().is_none());
            if custom || value.is_callable() { value.to_string(vm)?.into() } else { value }
        }
        'd' | 'i' if value.as_bigint().is_some() => value,
        _ if value.as_symbol().is_some() => Value::NAN,
        'd' => value.to_number(vm)?.into(),
        _ => {
            let parse = if specifier == 'i' { Intrinsic::ParseInt } else { Intrinsic::ParseFloat };
            vm.intrinsic(parse).call(vm, Value::UNDEFINED, &[value])?
        }
    };
    show(vm, shown, plain, out)
}
