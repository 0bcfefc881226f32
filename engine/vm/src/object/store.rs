//! Finds, adds, changes and removes own properties in whichever form the object keeps them. Nothing here asks whether
//! the language allows the change; all of it keeps field records, name watches and protectors right.

use crate::cell::CellType;
use crate::shape::ShapeFlags;
use crate::table::{Entry, Table};
use crate::watch::{Binding, Record};
use crate::{Attributes, Key, Kind, Object, Property, Result, Shape, Value, Vm, key};

/// Where an own property is.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Place {
    Field(usize),
    Entry(Entry),
    Element(usize),
    ArrayLength,
}

/// How a new property's key was spelled. Objects that collect computed keys become dictionaries sooner.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Growth {
    Named,
    Keyed,
}

/// The most fields that computed keys may lead to, beyond those that fit inline.
const MAX_KEYED_OVERFLOW: usize = 14;

impl Object {
    #[inline(always)]
    pub(crate) fn table(self) -> Option<Table> {
        Some(self.storage()).filter(|storage| storage.kind() == Kind::Table).map(Table::wrap)
    }

    #[inline(always)]
    pub(crate) fn find_entry(self, vm: &Vm, key: Key) -> Option<(Table, Entry)> {
        let table = self.table()?;
        Some((table, table.find_word(vm, key.word())?))
    }

    #[inline]
    pub(crate) fn find(self, vm: &mut Vm, key: Key) -> Option<(Place, Attributes)> {
        if let Some(index) = key.as_index() {
            if self.element(index as usize).is_some() {
                return Some((Place::Element(index as usize), self.element_attributes()));
            }
        } else if let Some(array) = self.as_array().filter(|_| key == key!("length")) {
            return Some((Place::ArrayLength, array.length_attributes()));
        }
        let mut shape = self.shape(vm);
        if shape.is(ShapeFlags::DICTIONARY) {
            let (table, entry) = self.find_entry(vm, key)?;
            return Some((Place::Entry(entry), Attributes::from_bits_retain(table.attributes(entry))));
        }
        if shape.is(ShapeFlags::FRESH) && [key!("prototype"), key!("name"), key!("length")].contains(&key) {
            shape = self.complete_function(vm);
        }
        shape.find(key).map(|index| (Place::Field(index), shape.field(index).attributes))
    }

    /// An own data property of an ordinary object, if it is a field: the commonest case of a look-up by far.
    #[inline(always)]
    pub fn data_field(self, vm: &Vm, key: Key) -> Option<Property> {
        let shape = Some(self.shape(vm)).filter(|shape| shape.class().exotic.is_none())?;
        let index = shape.find(key)?;
        let attributes = Some(shape.field(index).attributes).filter(|attributes| !attributes.is_accessor())?;
        Some(Property { value: self.read_at(shape.location(index)), attributes })
    }

    #[inline]
    pub(crate) fn read(self, vm: &mut Vm, place: Place) -> Value {
        match place {
            Place::Field(index) => self.read_at(self.shape(vm).location(index)),
            Place::Entry(entry) => {
                let table = Table::wrap(self.storage());
                let stored = table.value(entry);
                match stored.cast::<Binding>() {
                    Some(binding) => binding.get(),
                    None if stored.is_unmade() => {
                        let made = vm.make_member(stored);
                        table.set_value(vm, entry, made);
                        made
                    }
                    None => stored,
                }
            }
            Place::Element(index) => self.elements().get(index),
            Place::ArrayLength => crate::Array(self.0).length().into(),
        }
    }

    /// Gives an existing property another value.
    #[inline]
    pub(crate) fn overwrite(self, vm: &mut Vm, key: Key, place: Place, value: Value) {
        let shape = self.shape(vm);
        self.note_prototype_property(vm, key);
        match place {
            Place::Field(index) => {
                shape.field(index).owner.widen(vm, Record::of(value) | Record::OVERWRITTEN);
                self.add_at(vm, shape.location(index), value);
            }
            Place::Entry(entry) => {
                vm.touch(shape, Some(key));
                let table = Table::wrap(self.storage());
                match table.value(entry).cast::<Binding>() {
                    Some(binding) => binding.set(vm, value),
                    None => table.set_value(vm, entry, value),
                }
            }
            Place::Element(index) => self.set_element(vm, index, value),
            Place::ArrayLength => unreachable!("an array's length is set through its descriptor"),
        }
    }

    /// Gives an existing property another value and other attributes.
    pub(crate) fn replace(self, vm: &mut Vm, key: Key, (place, old): (Place, Attributes), new: Property) -> Result<()> {
        match place {
            _ if old == new.attributes => {
                if self.read(vm, place) != new.value {
                    self.overwrite(vm, key, place, new.value);
                }
            }
            Place::Field(index) => {
                self.overwrite(vm, key, place, new.value);
                let shape = self.shape(vm);
                self.reshape(
                    vm,
                    shape.prototype(),
                    shape.flags(),
                    |at, old| if at == index { new.attributes } else { old },
                );
            }
            Place::Entry(entry) => {
                let table = self.release(vm, key, entry);
                table.set_value(vm, entry, new.value);
                table.set_attributes(entry, new.attributes.bits());
                self.note_key(vm, key, new.attributes);
            }
            Place::Element(_) | Place::ArrayLength => {
                self.remove(vm, key, place)?;
                self.add(vm, key, new, Growth::Keyed)?;
            }
        }
        Ok(())
    }

    /// Adds a property that the object lacks.
    pub(crate) fn add(self, vm: &mut Vm, key: Key, property: Property, growth: Growth) -> Result<()> {
        let shape = self.complete_function(vm);
        if let Some(index) = key.as_index() {
            self.note_key(vm, key, property.attributes);
            return self.add_indexed(vm, index, property);
        }
        if !shape.is(ShapeFlags::DICTIONARY) {
            let scattered =
                growth == Growth::Keyed && shape.field_count() >= shape.inline_capacity() + MAX_KEYED_OVERFLOW;
            let fresh = || (!scattered && !shape.is_crowded()).then(|| shape.with(vm, key, property.attributes));
            if let Some(child) = shape.transition(key, property.attributes).or_else(fresh) {
                self.enter_child(vm, child, property.value);
                return Ok(());
            }
        }
        self.note_key(vm, key, property.attributes);
        self.add_entry(vm, key, property)
    }

    /// Adds a property to an object that is no dictionary, and keeps it so.
    #[inline]
    pub(crate) fn add_field(self, vm: &mut Vm, key: Key, property: Property) {
        let shape = self.shape(vm).with(vm, key, property.attributes);
        self.enter_child(vm, shape, property.value);
    }

    /// Moves to a child of the object's shape, with the value of the field that it adds.
    #[inline]
    fn enter_child(self, vm: &mut Vm, shape: Shape, value: Value) {
        shape.widen(vm, Record::of(value));
        self.add_at(vm, shape.location(shape.field_count() - 1), value);
        self.set_shape(vm, shape);
    }

    #[inline]
    pub(crate) fn add_entry(self, vm: &mut Vm, key: Key, property: Property) -> Result<()> {
        let table = self.make_dictionary(vm).with_room(vm)?;
        table.append(vm, vm.hash_word(key.word().bits()), key.word(), property.value, property.attributes.bits());
        self.0.set(vm, Object::STORAGE, table);
        Ok(())
    }

    pub(crate) fn remove(self, vm: &mut Vm, key: Key, place: Place) -> Result<()> {
        let shape = self.shape(vm);
        match place {
            Place::Field(index) if index + 1 == shape.field_count() => {
                shape.widen(vm, Record::OVERWRITTEN);
                self.add_at(vm, shape.location(index), Value::UNDEFINED);
                self.set_shape(vm, shape.parent().expect("a shape with a field has a parent"));
            }
            Place::Field(index) => {
                self.make_dictionary(vm);
                self.remove(vm, key, Place::Entry(index))?;
            }
            Place::Entry(entry) => {
                let table = self.release(vm, key, entry).remove(vm, entry)?;
                self.0.set(vm, Object::STORAGE, table);
            }
            Place::Element(index) => self.set_element(vm, index, Value::HOLE),
            Place::ArrayLength => unreachable!("an array's length is not configurable"),
        }
        Ok(())
    }

    /// Tells caches that a unique object has a key that it lacked, or has it with other attributes.
    #[inline]
    fn note_key(self, vm: &mut Vm, key: Key, attributes: Attributes) {
        let shape = self.shape(vm);
        if shape.is(ShapeFlags::UNIQUE) {
            if attributes.is_enumerable() || key.as_index().is_some() {
                shape.add_flags(ShapeFlags::ENUMERATES);
            }
            if shape.is(ShapeFlags::OBSERVED) {
                vm.expire_name(key);
            }
            vm.touch(shape, Some(key));
        }
    }

    /// Takes an entry away from the caches that use it.
    pub(crate) fn release(self, vm: &mut Vm, key: Key, entry: Entry) -> Table {
        let table = Table::wrap(self.storage());
        vm.touch(self.shape(vm), Some(key));
        if let Some(binding) = table.value(entry).cast::<Binding>() {
            table.set_value(vm, entry, binding.get());
            binding.retire(vm);
            vm.expire_name(key);
        }
        self.note_prototype_property(vm, key);
        table
    }

    /// The binding through which caches reach an entry of a unique object.
    pub(crate) fn bind(self, vm: &mut Vm, entry: Entry) -> Binding {
        let table = Table::wrap(self.storage());
        table.value(entry).cast().unwrap_or_else(|| {
            let value = self.read(vm, Place::Entry(entry));
            let binding = Binding::new(vm, value);
            table.set_value(vm, entry, binding.into());
            binding
        })
    }

    /// Moves an object with fields to the shape that has the same keys, under another root or with other attributes.
    pub(crate) fn reshape(
        self,
        vm: &mut Vm,
        prototype: Option<Object>,
        flags: ShapeFlags,
        attributes: impl Fn(usize, Attributes) -> Attributes,
    ) {
        let old = self.shape(vm);
        // A learnt capacity belongs to one root; under any other, the object keeps the room that it has.
        let same_root = prototype == old.prototype() && flags == old.flags();
        let flags = if same_root { flags } else { flags - ShapeFlags::CONSTRUCTED };
        let mut shape = Shape::root(vm, prototype, old.class(), old.inline_capacity(), flags);
        for (index, field) in old.fields().enumerate() {
            shape = shape.with(vm, field.key, attributes(index, field.attributes));
            if shape != field.owner {
                // Stores under the new shape would pass the old record by.
                field.owner.widen(vm, Record::OVERWRITTEN);
                shape.widen(vm, Record::of(self.read_at(old.location(index))));
            }
        }
        self.set_shape(vm, shape);
    }

    /// Moves the fields to a table, in order, unless the object has one.
    #[inline]
    pub(crate) fn make_dictionary(self, vm: &mut Vm) -> Table {
        self.table().unwrap_or_else(|| {
            let old = self.complete_function(vm);
            let flags = (old.flags() & ShapeFlags::NOT_EXTENSIBLE) | ShapeFlags::DICTIONARY;
            let shape = Shape::root(vm, old.prototype(), old.class(), 0, flags);
            self.move_to_table(vm, old.field_count() + 1, shape)
        })
    }

    #[inline(never)]
    pub(crate) fn move_to_table(self, vm: &mut Vm, room: usize, shape: Shape) -> Table {
        let old = self.shape(vm);
        let table = Table::new(vm, room);
        table.0.set_tag(self.storage().tag());
        table.0.set(vm, Object::ELEMENTS, self.storage().get(Object::ELEMENTS));
        for (index, field) in old.fields().enumerate() {
            let (word, location) = (field.key.word(), old.location(index));
            table.append(vm, vm.hash_word(word.bits()), word, self.read_at(location), field.attributes.bits());
            field.owner.widen(vm, Record::OVERWRITTEN);
            self.add_at(vm, location, Value::UNDEFINED);
        }
        self.0.set(vm, Object::STORAGE, table);
        self.set_shape(vm, shape);
        table
    }

    /// Gives the object a unique shape, unless it has one.
    #[inline]
    pub fn make_unique(self, vm: &mut Vm) -> Shape {
        let shape = self.shape(vm);
        if shape.is(ShapeFlags::UNIQUE) { shape } else { self.become_unique(vm) }
    }

    #[inline(never)]
    fn become_unique(self, vm: &mut Vm) -> Shape {
        let old = self.complete_function(vm);
        let shape = Shape::unique(vm, old.prototype(), old.class(), old.flags() & ShapeFlags::NOT_EXTENSIBLE);
        let table = self.table().unwrap_or_else(|| self.move_to_table(vm, old.field_count(), shape));
        self.set_shape(vm, shape);
        let listed = |entry| {
            Attributes::from_bits_retain(table.attributes(entry)).is_enumerable() || table.key(entry).is_int32()
        };
        if old.class().exotic.is_some() || !self.elements().is_empty() || table.entries().any(listed) {
            shape.add_flags(ShapeFlags::ENUMERATES);
        }
        if let Some(array) = self.as_array() {
            array.add_flags(crate::array::ArrayFlags::IRREGULAR);
        }
        shape
    }
}
