//! The ordinary internal methods, with what arrays add to them. Exotic classes fall back on these.

use super::{Growth, Place};
use crate::array::ArrayFlags;
use crate::shape::ShapeFlags;
use crate::{Attributes, Descriptor, Intrinsic, Key, List, Object, Property, Result, Shape, Slots, Value, Vm};

impl Object {
    pub fn ordinary_set_prototype(self, vm: &mut Vm, prototype: Option<Object>) -> bool {
        let shape = self.complete_function(vm);
        if prototype == shape.prototype() {
            return true;
        }
        let mut chain = std::iter::successors(prototype, |link| link.shape(vm).prototype());
        // Only what is a prototype already, and so unique, can be further up the chain.
        let cyclic = prototype == Some(self) || shape.is(ShapeFlags::UNIQUE) && chain.any(|link| link == self);
        if cyclic || shape.is(ShapeFlags::NOT_EXTENSIBLE) || shape.intrinsic() == Some(Intrinsic::ObjectPrototype) {
            return false;
        }
        if shape.is(ShapeFlags::UNIQUE) {
            prototype.map(|prototype| prototype.make_unique(vm));
            shape.0.set(vm, Shape::PROTOTYPE, prototype.map_or(Value::NULL, Value::from));
            vm.touch(shape, None);
            if shape.is(ShapeFlags::OBSERVED) {
                vm.expire_all_names();
            }
        } else {
            self.reshape(vm, prototype, shape.flags(), |_, attributes| attributes);
        }
        self.as_array().inspect(|array| array.add_flags(ArrayFlags::IRREGULAR));
        true
    }

    #[inline]
    pub fn ordinary_is_extensible(self, vm: &Vm) -> bool {
        !self.shape(vm).is(ShapeFlags::NOT_EXTENSIBLE)
    }

    pub fn ordinary_prevent_extensions(self, vm: &mut Vm) {
        self.restrict(vm, Attributes::empty());
    }

    /// Prevents extensions, and takes attributes away from the fields, but not from private ones.
    fn restrict(self, vm: &mut Vm, denied: Attributes) {
        let shape = self.complete_function(vm);
        if shape.is(ShapeFlags::UNIQUE) {
            shape.add_flags(ShapeFlags::NOT_EXTENSIBLE);
        } else {
            let attributes = |index, old| if shape.field(index).key.is_private() { old } else { old - denied };
            self.reshape(vm, shape.prototype(), shape.flags() | ShapeFlags::NOT_EXTENSIBLE, attributes);
        }
        self.as_array().inspect(|array| array.add_flags(ArrayFlags::IRREGULAR));
    }

    /// Seals or freezes in one step, if the object's form allows it.
    pub(crate) fn restrict_at_once(self, vm: &mut Vm, freeze: bool) -> bool {
        let array = self.as_array().filter(|_| freeze);
        let plain = self.class(vm).exotic.is_none() && self.table().is_none();
        let possible = plain && (array.is_some() || self.elements() == Slots::empty());
        if possible {
            self.restrict(vm, if freeze { Attributes::HIDDEN } else { Attributes::CONFIGURABLE });
            array.inspect(|array| array.add_flags(ArrayFlags::FROZEN | ArrayFlags::FIXED_LENGTH));
        }
        possible
    }

    #[inline]
    pub fn ordinary_get_own_property(self, vm: &mut Vm, key: Key) -> Option<Property> {
        self.find(vm, key).map(|(place, attributes)| Property { value: self.read(vm, place), attributes })
    }

    pub fn ordinary_define_own_property(self, vm: &mut Vm, key: Key, descriptor: Descriptor) -> Result<bool> {
        let Some(found) = self.find(vm, key) else {
            let property = descriptor.apply(vm, None);
            return self.try_add(vm, key, property, Growth::Named);
        };
        if let (Place::ArrayLength, _) = found {
            return crate::Array(self.0).define_length(vm, descriptor);
        }
        let current = Property { value: self.read(vm, found.0), attributes: found.1 };
        if !descriptor.is_compatible(vm, true, Some(current))? {
            return Ok(false);
        }
        if current.attributes.intersects(Attributes::HIDDEN) {
            let property = descriptor.apply(vm, Some(current));
            self.replace(vm, key, found, property)?;
        }
        Ok(true)
    }

    /// Adds a property that the object lacks, unless the object refuses.
    #[inline]
    pub(crate) fn try_add(self, vm: &mut Vm, key: Key, property: Property, growth: Growth) -> Result<bool> {
        let past_fixed_length = (self.as_array().zip(key.as_index()))
            .is_some_and(|(array, index)| array.is(ArrayFlags::FIXED_LENGTH) && index >= array.length());
        if past_fixed_length || !(self.ordinary_is_extensible(vm) || key.is_private()) {
            return Ok(false);
        }
        self.add(vm, key, property, growth).map(|()| true)
    }

    /// `OrdinarySet`, in terms of the object's own, possibly exotic, methods.
    pub fn ordinary_set(self, vm: &mut Vm, key: Key, value: Value, receiver: Value) -> Result<bool> {
        match self.get_own_property(vm, key)? {
            Some(property) => Object::set_over(vm, Some(property), key, value, receiver),
            None => match self.get_prototype(vm)? {
                Some(parent) => parent.set_for(vm, key, value, receiver),
                None => Object::set_over(vm, None, key, value, receiver),
            },
        }
    }

    /// The end of `OrdinarySet`, given the property that the prototype chain had.
    pub(crate) fn set_over(
        vm: &mut Vm,
        found: Option<Property>,
        key: Key,
        value: Value,
        receiver: Value,
    ) -> Result<bool> {
        if let Some(accessor) = found.and_then(Property::accessor) {
            return accessor.set(vm, receiver, value);
        }
        let Some(receiver) = receiver.as_object().filter(|_| found.is_none_or(|found| found.attributes.is_writable()))
        else {
            return Ok(false);
        };
        match receiver.get_own_property(vm, key)? {
            Some(own) if !own.attributes.is_writable() => Ok(false),
            Some(_) => {
                receiver.define_own_property(vm, key, Descriptor { value: Some(value), ..Descriptor::default() })
            }
            None => receiver.create_data_property(vm, key, value),
        }
    }

    pub fn ordinary_delete(self, vm: &mut Vm, key: Key) -> Result<bool> {
        match self.find(vm, key) {
            Some((place, attributes)) if attributes.is_configurable() => self.remove(vm, key, place).map(|()| true),
            found => Ok(found.is_none()),
        }
    }

    /// Indices in ascending order, then strings, then symbols, as [`Key::word`]s.
    pub fn ordinary_own_keys(self, vm: &mut Vm) -> Result<List> {
        let shape = self.complete_function(vm);
        let (elements, table) = (self.elements(), self.table());
        let stored = || {
            let entries = table.into_iter().flat_map(|table| table.entries().map(move |entry| table.key(entry)));
            shape.fields().map(|field| field.key).chain(entries.map(Key::from_word))
        };
        let mut keys = List::with_capacity(vm, 1 + table.map_or(shape.field_count(), |table| table.len()))?;
        for index in (0..elements.len()).filter(|&index| !elements.get(index).is_hole()) {
            keys.push(vm, Key::index(index as u32).word())?;
            vm.check_termination()?;
        }
        let dense = keys.len();
        for key in stored() {
            if key.as_index().is_some() {
                keys.push(vm, key.word())?;
            }
            vm.check_termination()?;
        }
        if keys.len() > dense {
            sort_indices(vm, keys.immediates(), 1 << 31)?;
        }
        if self.as_array().is_some() {
            keys.push(vm, crate::key!("length").word())?;
        }
        let mut has_symbols = false;
        for key in stored() {
            if key.as_name().is_some() {
                keys.push(vm, key.word())?;
            }
            has_symbols |= key.as_symbol().is_some();
            vm.check_termination()?;
        }
        for key in stored().take_while(|_| has_symbols) {
            if key.as_symbol().is_some() && !key.is_private() {
                keys.push(vm, key.word())?;
            }
            vm.check_termination()?;
        }
        Ok(keys)
    }
}

/// Sorts distinct indices that agree above a bit. They are split by their bits, which can be ended at any step, until
/// the parts are short enough for the standard library.
fn sort_indices(vm: &Vm, keys: &mut [Value], bit: u64) -> Result<()> {
    if keys.len() <= 1 << 16 {
        keys.sort_unstable_by_key(|key| key.bits());
        return vm.check_termination();
    }
    let mut count = 0;
    vm.in_pieces(keys.len(), |piece| {
        for at in piece {
            if keys[at].bits() & bit == 0 {
                keys.swap(count, at);
                count += 1;
            }
        }
    })?;
    let (lower, upper) = keys.split_at_mut(count);
    sort_indices(vm, lower, bit >> 1).and_then(|()| sort_indices(vm, upper, bit >> 1))
}
