//! Indexed properties. Plain ones that lie close together are *elements*: values and holes in [`Slots`]. All others
//! are entries of the object's table. An index is in one place or the other, and an array uses only one of the two.

use crate::array::ArrayFlags;
use crate::{Array, Attributes, Key, Object, Property, Result, Slots, Value, Vm};

/// How far past its elements an index may lie and still become one.
pub(crate) const MAX_GAP: usize = 1024;

impl Object {
    /// The slots of the elements. In an array, all that lie past its length are holes.
    #[inline(always)]
    pub fn elements(self) -> Slots {
        match self.as_array() {
            Some(array) => array.slots(),
            None => self.storage().load(Object::ELEMENTS),
        }
    }

    /// An own element, which is a data property.
    #[inline(always)]
    pub fn element(self, index: usize) -> Option<Value> {
        self.elements().values().get(index)?.present()
    }

    #[inline]
    pub(crate) fn element_attributes(self) -> Attributes {
        let frozen = self.as_array().is_some_and(|array| array.is(ArrayFlags::FROZEN));
        if frozen { Attributes::ENUMERABLE } else { Attributes::DEFAULT }
    }

    #[inline]
    pub(crate) fn set_element(self, vm: &mut Vm, index: usize, value: Value) {
        match self.as_array() {
            Some(array) => array.set(vm, index, value),
            None => self.elements().set(vm, index, value),
        }
    }

    /// Gives a new object that is no array its elements.
    pub fn set_elements(self, vm: &mut Vm, elements: Slots) {
        assert!(self.as_array().is_none());
        self.own_storage(vm, 0).set(vm, Object::ELEMENTS, elements);
    }

    pub(crate) fn add_indexed(self, vm: &mut Vm, index: u32, property: Property) -> Result<()> {
        let (at, elements) = (index as usize, self.elements());
        let dense = property.attributes == Attributes::DEFAULT && at < (elements.len() + MAX_GAP).min(Array::MAX_DENSE);
        match self.as_array() {
            Some(array) if dense && !array.is(ArrayFlags::SPARSE) => {
                if at > array.len() {
                    array.resize(vm, at)?;
                }
                if at == array.len() { array.push(vm, property.value)? } else { array.set(vm, at, property.value) }
            }
            Some(array) => {
                array.make_sparse(vm)?;
                self.add_entry(vm, Key::index(index), property)?;
                array.note_sparse_index(vm, index)?;
            }
            // Growing by a gap at a time must not let a few far-flung keys take a thousand slots each.
            None if dense && (at < elements.len() || at < MAX_GAP || self.is_well_filled()) => {
                if at >= elements.len() {
                    let grown = elements.grown(vm, elements.len(), at + 1)?;
                    self.set_elements(vm, grown);
                }
                self.elements().set(vm, at, property.value);
            }
            None => self.add_entry(vm, Key::index(index), property)?,
        }
        Ok(())
    }

    /// Whether the last elements suggest that more are worth their holes.
    fn is_well_filled(self) -> bool {
        self.elements().values().iter().rev().take(256).filter(|value| !value.is_hole()).count() >= 8
    }

    /// Copies all elements to the table, with these attributes. If that fails, the table gets none of them.
    pub(crate) fn scatter_elements(self, vm: &mut Vm, attributes: Attributes) -> Result<()> {
        let elements = self.elements();
        let mut table = self.make_dictionary(vm).copied(vm)?;
        for index in 0..elements.len() {
            if let Some(value) = elements.get(index).present() {
                let word = Key::index(index as u32).word();
                table = table.with_room(vm)?;
                table.append(vm, vm.hash_word(word.bits()), word, value, attributes.bits());
            }
            vm.check_termination()?;
        }
        self.0.set(vm, Object::STORAGE, table);
        Ok(())
    }
}
