//! The internal methods of typed arrays. A key that spells a number names an element or nothing, and is never
//! looked for on the prototype.

use crate::{
    Attributes, Completion, Descriptor, Exotic, Key, List, Object, Property, Result, TypedArray, Value, Vm, number,
};

pub(super) struct Indexed;

/// The position that an intercepted key names, which is out of bounds unless the key is an index.
fn position(key: Key) -> usize {
    key.as_index().map_or(usize::MAX, |index| index as usize)
}

fn has_element(object: Object, key: Key) -> bool {
    position(key) < TypedArray(object.0).length()
}

impl Exotic for Indexed {
    /// `CanonicalNumericIndexString`
    fn intercepts(&self, key: Key) -> bool {
        let Some(units) = key.as_name().and_then(|name| name.flat_units()) else { return key.as_index().is_some() };
        let spells = |text: &str| units.iter().eq(text.bytes().map(u16::from));
        matches!(units.get(0).map(|unit| unit as u8), Some(b'0'..=b'9' | b'-' | b'I' | b'N'))
            && units.len() < 32
            && (spells("-0") || spells(ryu_js::Buffer::new().format(number::from_short_decimal(units))))
    }

    fn prevent_extensions(&self, vm: &mut Vm, object: Object) -> Result<bool> {
        let is_fixed = !TypedArray(object.0).is_resizable();
        if is_fixed {
            object.ordinary_prevent_extensions(vm);
        }
        Ok(is_fixed)
    }

    fn get_own_property(&self, vm: &mut Vm, object: Object, key: Key) -> Result<Option<Property>> {
        Ok(TypedArray(object.0).load(vm, position(key)).map(|value| Property::data(value, Attributes::DEFAULT)))
    }

    fn define_own_property(&self, vm: &mut Vm, object: Object, key: Key, descriptor: Descriptor) -> Result<bool> {
        let restricts = [descriptor.writable, descriptor.enumerable, descriptor.configurable].contains(&Some(false));
        if !has_element(object, key) || restricts || descriptor.is_accessor() {
            return Ok(false);
        }
        descriptor.value.map_or(Ok(()), |value| TypedArray(object.0).store(vm, position(key), value)).map(|()| true)
    }

    fn has_property(&self, _: &mut Vm, object: Object, key: Key) -> Result<bool> {
        Ok(has_element(object, key))
    }

    fn get(&self, vm: &mut Vm, object: Object, key: Key, _: Value) -> Completion {
        Ok(TypedArray(object.0).load(vm, position(key)).unwrap_or(Value::UNDEFINED))
    }

    fn set(&self, vm: &mut Vm, object: Object, key: Key, value: Value, receiver: Value) -> Result<bool> {
        if receiver == object.into() {
            return TypedArray(object.0).store(vm, position(key), value).map(|()| true);
        }
        Ok(!has_element(object, key) || object.ordinary_set(vm, key, value, receiver)?)
    }

    fn delete(&self, _: &mut Vm, object: Object, key: Key) -> Result<bool> {
        Ok(!has_element(object, key))
    }

    fn own_keys(&self, vm: &mut Vm, object: Object) -> Result<List> {
        let (length, names) = (TypedArray(object.0).length(), object.ordinary_own_keys(vm)?);
        let mut keys = List::with_capacity(vm, length + names.len())?;
        for index in 0..length as u32 {
            keys.push(vm, Key::index(index).word())?;
            vm.check_termination()?;
        }
        keys.extend(vm, &names).map(|()| keys)
    }
}
