//! The line that `console.log` writes: a first string may hold `%` specifiers, other strings stand as they are, and
//! all else is inspected.

use super::{InspectOptions, inspect};
use crate::convert::copy_text;
use crate::vm::{Intrinsic, NativeFunction, Result, Value, Vm, key};

pub(crate) fn format(vm: &mut Vm, values: &[Value], options: InspectOptions) -> Result<String> {
    let mut parts = vec![];
    let mut rest = values.iter().copied();
    if let [first, _, ..] = values
        && let Some(template) = first.as_string()
    {
        rest.next();
        let (template, mut line) = (copy_text(vm, template)?, String::new());
        let mut characters = template.chars().peekable();
        while let Some(character) = characters.next() {
            let usable =
                |&next: &char| character == '%' && (next == '%' || rest.len() > 0 && "sdifjoOc".contains(next));
            match characters.next_if(usable).filter(|&specifier| specifier != '%') {
                Some(specifier) => {
                    line += &substitute(vm, specifier, rest.next().unwrap_or(Value::UNDEFINED), options)?
                }
                None => line.push(character),
            }
        }
        parts.push(line);
    }
    for value in rest {
        parts.push(match value.as_string() {
            Some(string) => copy_text(vm, string)?,
            None => inspect(vm, value, options)?,
        });
    }
    Ok(parts.join(" "))
}

fn substitute(vm: &mut Vm, specifier: char, value: Value, options: InspectOptions) -> Result<String> {
    let plain = InspectOptions { depth: 0, colors: false };
    let as_text = |vm: &mut Vm, value: Value| value.to_string(vm).and_then(|text| copy_text(vm, text));
    let number = match specifier {
        'c' => return Ok(String::new()),
        'O' => return inspect(vm, value, options),
        'o' => return inspect(vm, value, InspectOptions { depth: 4, ..options }),
        'j' => {
            let json = vm.call_standard(Intrinsic::Json, key!("stringify"), Value::UNDEFINED, &[value])?;
            return as_text(vm, json);
        }
        's' => {
            let mut methods = [key!("toString"), key!("@@toPrimitive")]
                .into_iter()
                .filter_map(|key| value.as_object()?.peek(vm, key));
            let custom = methods.any(|method| method.cast::<NativeFunction>().is_none());
            return if custom || value.is_string() || value.is_callable() {
                as_text(vm, value)
            } else {
                inspect(vm, value, plain)
            };
        }
        'd' | 'i' if value.as_bigint().is_some() => value,
        _ if value.as_symbol().is_some() => Value::NAN,
        'd' => value.to_number(vm)?.into(),
        _ => {
            let parse = if specifier == 'i' { Intrinsic::ParseInt } else { Intrinsic::ParseFloat };
            vm.intrinsic(parse).call(vm, Value::UNDEFINED, &[value])?
        }
    };
    inspect(vm, number, plain)
}
