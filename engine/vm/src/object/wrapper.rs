//! The objects that wrap primitives. Each keeps its primitive in its one internal slot.

use crate::{
    Attributes, Class, Descriptor, Exotic, Intrinsic, JsString, Key, Kind, List, Object, Property, Result, Value, Vm,
    key,
};

pub static BOOLEAN: Class = Class::new("Boolean", 1);
pub static NUMBER: Class = Class::new("Number", 1);
pub static STRING: Class = Class::new("String", 1).exotic(&StringObject);
pub static SYMBOL: Class = Class::new("Symbol", 1);
pub static BIGINT: Class = Class::new("BigInt", 1);

/// The class and prototype of a primitive's wrapper.
#[inline]
pub fn class_of(primitive: Value) -> Option<(&'static Class, Intrinsic)> {
    Some(match primitive.as_cell().map(|cell| cell.kind()) {
        Some(Kind::Symbol) => (&SYMBOL, Intrinsic::SymbolPrototype),
        Some(Kind::BigInt) => (&BIGINT, Intrinsic::BigIntPrototype),
        Some(_) => (&STRING, Intrinsic::StringPrototype),
        None if primitive.is_number() => (&NUMBER, Intrinsic::NumberPrototype),
        None => primitive.as_boolean().map(|_| (&BOOLEAN, Intrinsic::BooleanPrototype))?,
    })
}

/// The length or a character of a string.
#[inline]
pub(crate) fn string_property(vm: &mut Vm, string: JsString, key: Key) -> Result<Option<Property>> {
    if let Some(index) = key.as_index().filter(|&index| (index as usize) < string.len()) {
        let unit = string.units(vm)?.at(index as usize);
        return Ok(Some(Property::data(JsString::from_unit(vm, unit), Attributes::ENUMERABLE)));
    }
    Ok((key == key!("length")).then(|| Property::data(string.len(), Attributes::empty())))
}

struct StringObject;

fn wrapped(object: Object) -> JsString {
    object.internal(0).as_string().unwrap_or(JsString::empty())
}

impl Exotic for StringObject {
    fn intercepts(&self, key: Key) -> bool {
        key.as_index().is_some() || key == key!("length")
    }

    fn get_own_property(&self, vm: &mut Vm, object: Object, key: Key) -> Result<Option<Property>> {
        Ok(string_property(vm, wrapped(object), key)?.or_else(|| object.ordinary_get_own_property(vm, key)))
    }

    fn define_own_property(&self, vm: &mut Vm, object: Object, key: Key, descriptor: Descriptor) -> Result<bool> {
        match string_property(vm, wrapped(object), key)? {
            None => object.ordinary_define_own_property(vm, key, descriptor),
            fixed => descriptor.is_compatible(vm, false, fixed),
        }
    }

    fn delete(&self, vm: &mut Vm, object: Object, key: Key) -> Result<bool> {
        Ok(string_property(vm, wrapped(object), key)?.is_none() && object.ordinary_delete(vm, key)?)
    }

    fn own_keys(&self, vm: &mut Vm, object: Object) -> Result<List> {
        let own = object.ordinary_own_keys(vm)?;
        let (indices, names) = own.split_at(own.partition_point(|word| word.is_int32()));
        let mut keys = List::with_capacity(vm, wrapped(object).len() + 1 + own.len())?;
        for index in 0..wrapped(object).len() as u32 {
            keys.push(vm, Key::index(index).word())?;
            vm.check_termination()?;
        }
        [indices, &[key!("length").word()], names].iter().try_for_each(|part| keys.extend(vm, part))?;
        Ok(keys)
    }
}
