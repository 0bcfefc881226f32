//! The `arguments` object of a sloppy function whose elements are aliases of its parameters.
//!
//! The parameters live in slots of the function's scope record. While an element is mapped, its value is in that slot,
//! and the object has a hole in its place, so that the fast paths for elements need not know. If it has other than the
//! usual attributes, it also has an entry in the object's table, whose value means nothing.

use super::{constant_of, integer};
use crate::intrinsics::CommonShape;
use crate::{
    Array, CellType, Class, Completion, Descriptor, Exotic, Key, Object, Property, Result, Scope, Slots, Value, Vm,
};
use crate::{Attributes, List};
use std::ops::Range;
use windlass_bytecode::Constant;

pub static MAPPED_ARGUMENTS: Class = Class::new("Arguments", 2).exotic(&Mapped);

const SCOPE: usize = 0;
/// For each element, the index of its slot, or the hole.
const MAP: usize = 1;

struct Mapped;

/// Gives the object that takes the place of the unmapped one, which no script has seen.
pub(super) fn map_arguments(
    vm: &mut Vm,
    function: Value,
    constant: Value,
    arguments: Value,
    scope: Value,
) -> Completion {
    let Constant::ParameterSlots(slots) = constant_of(vm, function, constant)?.0 else {
        unreachable!("the constant lists the parameters' slots")
    };
    let unmapped = Object::assume(arguments);
    let fields = [0, 1, 2].map(|index| unmapped.read_at(unmapped.shape(vm).location(index)));
    let slots = &slots[..slots.len().min(integer(fields[0]))];
    if slots.is_empty() {
        return Ok(arguments);
    }
    let map = Slots::new(vm, &[], slots.len())?;
    for (index, slot) in slots.iter().enumerate() {
        if let Some(slot) = *slot {
            map.set(vm, index, slot);
            unmapped.elements().set(vm, index, Value::HOLE);
        }
    }
    let shape = vm.common_shape(CommonShape::MappedArguments);
    let mapped = Object::with_internals(vm, shape, &[scope, map.into()]);
    mapped.init_fields(vm, shape, &fields);
    mapped.set_elements(vm, unmapped.elements());
    Ok(mapped.into())
}

pub(super) fn rest_of_arguments(vm: &mut Vm, arguments: Value, skip: Value) -> Completion {
    let arguments = Object::assume(arguments);
    let length = arguments.length_of_array_like(vm)? as usize;
    Array::from_values(vm, &arguments.elements().values()[integer(skip).min(length)..length]).map(Value::from)
}

/// The parameter that an element stands for.
#[derive(Clone, Copy)]
struct Alias {
    scope: Scope,
    slot: u32,
    map: Slots,
    index: usize,
}

impl Alias {
    fn of(object: Object, key: Key) -> Option<Alias> {
        let (map, index) = (Slots::assume(object.internal(MAP)), key.as_index()? as usize);
        let slot = map.values().get(index)?.as_int32()? as u32;
        Some(Alias { scope: Scope::assume(object.internal(SCOPE)), slot, map, index })
    }

    fn get(self) -> Value {
        self.scope.get(self.slot)
    }

    fn unmap(self, vm: &mut Vm) {
        self.map.set(vm, self.index, Value::HOLE);
    }
}

/// Runs an ordinary method, which calls no script, while the mapped ones among some elements are in place.
fn with_elements<T>(vm: &mut Vm, object: Object, indices: Range<u32>, method: impl FnOnce(&mut Vm) -> T) -> T {
    let aliases = || indices.clone().map(Key::index).filter_map(|key| Some((key, Alias::of(object, key)?)));
    for (key, alias) in aliases() {
        if object.find_entry(vm, key).is_none() {
            object.elements().set(vm, alias.index, alias.get());
        }
    }
    let result = method(vm);
    aliases().for_each(|(_, alias)| object.elements().set(vm, alias.index, Value::HOLE));
    result
}

fn just(key: Key) -> Range<u32> {
    key.as_index().map_or(0..0, |index| index..index + 1)
}

impl Exotic for Mapped {
    fn intercepts(&self, key: Key) -> bool {
        key.as_index().is_some()
    }

    fn get_own_property(&self, vm: &mut Vm, object: Object, key: Key) -> Result<Option<Property>> {
        let stored = object.ordinary_get_own_property(vm, key);
        let Some(alias) = Alias::of(object, key) else { return Ok(stored) };
        Ok(Some(Property::data(alias.get(), stored.map_or(Attributes::DEFAULT, |stored| stored.attributes))))
    }

    fn item(&self, object: Object, index: u32) -> Option<Value> {
        Alias::of(object, Key::index(index)).map(Alias::get).or_else(|| object.element(index as usize))
    }

    fn define_own_property(&self, vm: &mut Vm, object: Object, key: Key, descriptor: Descriptor) -> Result<bool> {
        let Some(alias) = Alias::of(object, key) else {
            return object.ordinary_define_own_property(vm, key, descriptor);
        };
        let freezes = descriptor.writable == Some(false);
        let value = descriptor.value.or_else(|| freezes.then(|| alias.get()));
        let define = |vm: &mut Vm| object.ordinary_define_own_property(vm, key, Descriptor { value, ..descriptor });
        if !with_elements(vm, object, just(key), define)? {
            return Ok(false);
        }
        if let Some(value) = descriptor.value {
            alias.scope.set(vm, alias.slot, value);
        }
        if freezes || descriptor.is_accessor() {
            alias.unmap(vm);
        }
        Ok(true)
    }

    fn delete(&self, vm: &mut Vm, object: Object, key: Key) -> Result<bool> {
        let deleted = object.ordinary_delete(vm, key)?;
        if let Some(alias) = Alias::of(object, key).filter(|_| deleted) {
            alias.unmap(vm);
        }
        Ok(deleted)
    }

    fn own_keys(&self, vm: &mut Vm, object: Object) -> Result<List> {
        let mapped = Slots::assume(object.internal(MAP)).len() as u32;
        with_elements(vm, object, 0..mapped, |vm| object.ordinary_own_keys(vm))
    }
}
