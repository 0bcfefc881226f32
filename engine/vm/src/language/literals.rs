//! What object literals, object patterns, regular-expression literals and tagged templates need.

use super::constant_of;
use crate::regexp::{Flags, Pattern, RegExp};
use crate::{Array, Attributes, CellType, Completion, JsString, List, Object, Result, Table, Value, Vm, key};
use windlass_bytecode::{Constant, Text};

pub(super) fn set_literal_prototype(vm: &mut Vm, object: Value, prototype: Value) -> Completion {
    if prototype.is_object() || prototype.is_null() {
        Object::assume(object).ordinary_set_prototype(vm, prototype.as_object());
    }
    Ok(object)
}

pub(super) fn copy_properties(vm: &mut Vm, object: Value, source: Value) -> Completion {
    Object::assume(object).copy_data_properties(vm, source, |_, _| true).map(|()| object)
}

pub(super) fn copy_rest(vm: &mut Vm, source: Value, taken: Value) -> Completion {
    const MAX_SEARCHED: usize = 32;
    let (taken, rest) = (Array::assume(taken).values(), Object::plain(vm));
    if taken.len() <= MAX_SEARCHED {
        let mut excluded = List::with_capacity(vm, taken.len())?;
        taken.iter().try_for_each(|key| key.to_key(vm).and_then(|key| excluded.push(vm, key.word())))?;
        rest.copy_data_properties(vm, source, |_, key| !excluded.contains(&key.word()))?;
    } else {
        let mut excluded = Table::new(vm, 0);
        for key in taken {
            let key = key.to_key(vm)?;
            excluded.add_word(vm, key.word(), Value::TRUE)?;
            vm.poll()?;
        }
        rest.copy_data_properties(vm, source, |vm, key| excluded.find_word(vm, key.word()).is_none())?;
    }
    Ok(rest.into())
}

pub(super) fn new_regexp(vm: &mut Vm, function: Value, constant: Value) -> Completion {
    let (Constant::RegExp { literal, slot }, feedback) = constant_of(vm, function, constant)? else {
        unreachable!("the constant is a regular expression")
    };
    if feedback.get(*slot).is_none() {
        let source = JsString::from_text(vm, &literal.0)?;
        let flags = Flags::parse(crate::Units::from(&literal.1).iter()).unwrap_or_default();
        let pattern = Pattern::unchecked(vm, source, flags);
        feedback.set(vm, *slot, pattern);
    }
    Ok(RegExp::new(vm, feedback.load(*slot).expect("the slot is filled")).into())
}

pub(super) fn get_template_object(vm: &mut Vm, function: Value, constant: Value) -> Completion {
    let (Constant::Template { strings, slot }, feedback) = constant_of(vm, function, constant)? else {
        unreachable!("the constant is a template")
    };
    if let Some(template) = feedback.get(*slot) {
        return Ok(template);
    }
    let template = string_array(vm, strings.iter().map(|(cooked, _)| cooked.as_ref()))?;
    let raw = string_array(vm, strings.iter().map(|(_, raw)| Some(raw)))?;
    raw.set_integrity_level(vm, true)?;
    template.put(vm, key!("raw"), raw, Attributes::empty())?;
    template.set_integrity_level(vm, true)?;
    feedback.set(vm, *slot, template);
    Ok(template.into())
}

fn string_array<'t>(vm: &mut Vm, texts: impl Iterator<Item = Option<&'t Text>>) -> Result<Object> {
    let array = Array::empty(vm);
    for text in texts {
        let string = text.map(|text| JsString::from_text(vm, text)).transpose()?;
        array.push(vm, string.map_or(Value::UNDEFINED, Value::from))?;
    }
    Ok(array.object())
}
