//! Object literals. A `NewObject` keeps its shape, and a copy of the records of its first fields; a `CloneObject` keeps
//! a case for each shape that it has copied.

use super::Site;
use super::case::{Action, Case, Plan};
use crate::object::PLAIN;
use crate::shape::ShapeFlags;
use crate::watch::Record;
use crate::{Attributes, CellType, Intrinsic, Key, Kind, Object, Result, Shape, Value, Vm, key};
use windlass_bytecode::{Constant, ConstantId};

/// How many records of four bits a raw word holds.
const PACKED_RECORDS: usize = 12;

impl Site {
    /// The shape of what a `NewObject` makes, once it has run.
    #[inline(always)]
    pub fn literal_shape(self) -> Option<Shape> {
        self.content().map(Shape::assume)
    }

    /// `NewObject`
    #[inline]
    pub fn new_object(self, vm: &mut Vm, keys: ConstantId, values: &[Value], spare: u16) -> Object {
        let shape = self.literal_shape().unwrap_or_else(|| self.make_literal_shape(vm, keys, spare));
        let types = values.iter().fold(0u64, |types, &value| types << 4 | u64::from(Record::of(value).bits()));
        if values.len() > PACKED_RECORDS || types & !self.first_word() != 0 {
            shape.fields().zip(values).for_each(|(field, &value)| field.owner.widen(vm, Record::of(value)));
            self.set_first_word(self.first_word() | Value::NUMBER_TAG | types);
        }
        let (first, words) = (Object::FIRST_INTERNAL, Object::FIRST_INTERNAL + shape.inline_capacity());
        let cell = vm.alloc(Kind::Object, shape.id(), words);
        cell.init(Object::STORAGE, Object::empty_storage());
        (first..words)
            .for_each(|word| cell.set_bits(word, values.get(word - first).unwrap_or(&Value::UNDEFINED).bits()));
        Object(cell)
    }

    #[cold]
    fn make_literal_shape(self, vm: &mut Vm, keys: ConstantId, spare: u16) -> Shape {
        let Constant::Keys(keys) = self.feedback.body().constant(keys) else { unreachable!("the constant lists keys") };
        let capacity = match keys.len() + usize::from(spare) {
            0 => Shape::EMPTY_LITERAL_CAPACITY,
            wanted => wanted.min(Shape::MAX_INLINE),
        };
        let prototype = vm.intrinsic(Intrinsic::ObjectPrototype);
        let root = Shape::root(vm, Some(prototype), &PLAIN, capacity, ShapeFlags::empty());
        let shape = keys.iter().fold(root, |shape, name| {
            let key = Key::intern(vm, name);
            shape.with(vm, key, Attributes::DEFAULT)
        });
        self.set_content(vm, shape);
        shape
    }

    /// `CloneObject`
    pub fn clone_object(self, vm: &mut Vm, source: Value) -> Result<Object> {
        if let Some(object) = source.as_object() {
            let known = self.cases().find(|case| case.shape_id() == object.shape_id()).map(Case::action);
            let action = known.unwrap_or_else(|| self.plan_clone(vm, object));
            if action == Action::Copy && object.elements().is_empty() {
                return Ok(copy(vm, object));
            }
        }
        let clone = Object::plain(vm);
        clone.copy_data_properties(vm, source, |_, _| true)?;
        Ok(clone)
    }

    fn plan_clone(self, vm: &mut Vm, object: Object) -> Action {
        let shape = object.shape(vm);
        let plain = shape.class() == &PLAIN
            && (shape.flags() - ShapeFlags::CONSTRUCTED).is_empty()
            && shape.prototype().is_some_and(|prototype| vm.is_intrinsic(prototype, Intrinsic::ObjectPrototype))
            && shape.fields().all(|field| field.attributes == Attributes::DEFAULT && !field.key.is_private());
        let action = if plain { Action::Copy } else { Action::Generic };
        if self.state() != super::State::Megamorphic {
            let case = Case::new(vm, shape.id(), key!(""), Plan::of(action));
            self.add(vm, case, true);
        }
        action
    }
}

/// Copies a plain object that has no elements. The shape's records already cover its values.
fn copy(vm: &mut Vm, object: Object) -> Object {
    let duplicate = |vm: &mut Vm, cell: crate::Cell, tag: u32, words: usize| {
        let new = vm.alloc(cell.kind(), tag, words);
        (1..words).for_each(|word| new.set_bits(word, cell.bits(word)));
        new
    };
    let shape = object.shape(vm);
    let storage = match shape.field_count() > shape.inline_capacity() {
        true => duplicate(vm, object.storage(), 0, object.storage().header().words.into()),
        false => Object::empty_storage(),
    };
    let clone = duplicate(vm, object.0, shape.id(), shape.object_words());
    clone.init(Object::STORAGE, storage);
    Object(clone)
}
