//! Values as text for people. No getter or proxy trap runs.

use crate::vm::{Object, Result, Value, Vm, key};

const MAX_DEPTH: usize = 2;
const MAX_ITEMS: usize = 100;

/// The line that `console.log` writes: strings as they are, and other values inspected.
pub(crate) fn format(vm: &mut Vm, values: &[Value]) -> Result<String> {
    let mut part = |&value: &Value| match value.as_string() {
        Some(string) => crate::convert::copy_text(vm, string),
        None => inspect(vm, value),
    };
    Ok(values.iter().map(&mut part).collect::<Result<Vec<_>>>()?.join(" "))
}

pub(crate) fn inspect(vm: &mut Vm, value: Value) -> Result<String> {
    at_depth(vm, value, 0)
}

fn at_depth(vm: &mut Vm, value: Value, depth: usize) -> Result<String> {
    vm.check_stack()?;
    match (value.as_object(), value.as_string()) {
        (Some(object), _) if depth <= MAX_DEPTH && !object.is_callable() => properties(vm, object, depth),
        (_, Some(string)) => Ok(format!("'{}'", crate::convert::copy_text(vm, string)?)),
        _ if value == Value::from(-0.0) => Ok("-0".into()),
        _ => Ok(crate::convert::mention(vm, value)),
    }
}

fn properties(vm: &mut Vm, object: Object, depth: usize) -> Result<String> {
    if object.peek(vm, key!("#stack")).is_some() {
        return Ok(format!("{:#}", crate::Exception::of(vm, object.into())));
    }
    let is_array = object.as_array().is_some();
    let mut items = Vec::new();
    for &key in object.ordinary_own_keys(vm)?.iter().take(MAX_ITEMS) {
        let key = crate::vm::Key::from_word(key);
        let Some(property) = object.ordinary_get_own_property(vm, key).filter(|it| it.attributes.is_enumerable())
        else {
            continue;
        };
        let value =
            if property.accessor().is_some() { "[Getter]".into() } else { at_depth(vm, property.value, depth + 1)? };
        items.push(if is_array && key.as_index().is_some() { value } else { format!("{key}: {value}") });
    }
    let (open, close) = if is_array { ('[', ']') } else { ('{', '}') };
    let padding = if items.is_empty() { "" } else { " " };
    Ok(format!("{open}{padding}{}{padding}{close}", items.join(", ")))
}
