//! Annex B's methods that make HTML.

use super::receiver;
use windlass_vm::{Completion, StringBuilder, Value, Vm};

/// `CreateHTML`
pub fn wrap(vm: &mut Vm, this: Value, method: &str, tag: &str, attribute: Option<(&str, Value)>) -> Completion {
    let content = receiver(vm, this, method)?;
    let mut out = StringBuilder::new();
    out.push_str(vm, &format!("<{tag}"))?;
    if let Some((name, value)) = attribute {
        out.push_str(vm, &format!(" {name}=\""))?;
        for unit in value.to_string(vm)?.units(vm)?.iter() {
            if unit == b'"'.into() { out.push_str(vm, "&quot;") } else { out.push_unit(vm, unit) }?;
            vm.poll()?;
        }
        out.push_unit(vm, b'"')?;
    }
    out.push_unit(vm, b'>')?;
    out.push(vm, content)?;
    out.push_str(vm, &format!("</{tag}>"))?;
    Ok(out.finish(vm)?.into())
}
