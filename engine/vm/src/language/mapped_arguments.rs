//! The `arguments` object of a sloppy function whose elements are aliases of its parameters.
//!
//! The parameters live in slots of the function's scope record. While an element is mapped, its value is in that slot,
//! and only its attributes are in the object.

use super::{constant_of, integer};
use crate::intrinsics::CommonShape;
use crate::{
    Array, CellType, Class, Completion, Descriptor, Exotic, Key, Object, Property, Result, Scope, Slots, Value, Vm,
};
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
        map.set(vm, index, slot.map_or(Value::HOLE, Value::from));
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

impl Exotic for Mapped {
    fn intercepts(&self, key: Key) -> bool {
        key.as_index().is_some()
    }

    fn get_own_property(&self, vm: &mut Vm, object: Object, key: Key) -> Result<Option<Property>> {
        let property = object.ordinary_get_own_property(vm, key);
        Ok(property.map(|it| Property { value: Alias::of(object, key).map_or(it.value, Alias::get), ..it }))
    }

    fn define_own_property(&self, vm: &mut Vm, object: Object, key: Key, descriptor: Descriptor) -> Result<bool> {
        let Some(alias) = Alias::of(object, key) else {
            return object.ordinary_define_own_property(vm, key, descriptor);
        };
        let freezes = descriptor.writable == Some(false);
        let value = descriptor.value.or_else(|| freezes.then(|| alias.get()));
        if !object.ordinary_define_own_property(vm, key, Descriptor { value, ..descriptor })? {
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
}
