//! Objects. After its header an object has a pointer to its storage, its class's internal slots, then inline fields.
//!
//! The storage holds the elements and the fields that overflow, or it is the table of a dictionary. Its tag is the
//! object's identity hash. Every word of an object is tagged, so no class needs code for tracing.

mod class;
mod elements;
mod enumerate;
mod methods;
mod ordinary;
mod property;
mod record;
mod store;
pub mod wrapper;

pub use class::{Class, Exotic};
pub use property::{Accessor, Attributes, Descriptor, Property};
pub(crate) use store::{Growth, Place};

use crate::cell::{Cell, Kind, cell_type};
use crate::list::{EMPTY_SLOTS, EmptySlots};
use crate::shape::{Location, ShapeFlags};
use crate::{Array, Intrinsic, Result, Shape, Value, Vm, key};
use windlass_gc::Header;

cell_type!(Object: kind => kind >= Kind::FIRST_OBJECT);

#[repr(C)]
struct EmptyStorage(Header, &'static EmptySlots);
static EMPTY_STORAGE: EmptyStorage = EmptyStorage(Header::immortal(0, Kind::Storage as u8, 2), &EMPTY_SLOTS);

/// The class of objects that have nothing but properties.
pub static PLAIN: Class = Class::new("Object", 0);

impl Object {
    pub const STORAGE: usize = 1;
    pub const FIRST_INTERNAL: usize = 2;
    /// The word of the storage that holds the elements of an object that is no array.
    pub const ELEMENTS: usize = 1;
    /// The word of the storage at which its fields start.
    pub const FIRST_OVERFLOW: usize = 2;
    /// Shortcuts that cannot be interrupted follow this many prototypes, and leave longer chains to the general way.
    pub(crate) const MAX_QUICK_CHAIN: usize = 128;

    /// The storage of every object that needs none yet.
    #[inline(always)]
    pub fn empty_storage() -> Cell {
        Cell::of_static(&EMPTY_STORAGE)
    }

    /// Makes `{}`.
    #[inline]
    pub fn plain(vm: &mut Vm) -> Object {
        let shape = vm.common_shape(crate::intrinsics::CommonShape::Plain);
        Object::with_shape(vm, shape)
    }

    /// Makes an object of a class, with its internal slots set to `internals` and then `undefined`.
    pub fn new(vm: &mut Vm, class: &'static Class, prototype: Option<Object>, internals: &[Value]) -> Object {
        // Instances of a script's classes get fields, and those of the built-in ones rarely do.
        let scripted = class == &PLAIN || prototype.is_some_and(|prototype| prototype.shape(vm).intrinsic().is_none());
        let flags = if scripted { ShapeFlags::CONSTRUCTED } else { ShapeFlags::empty() };
        let shape = Shape::root(vm, prototype, class, class.inline_capacity.into(), flags);
        shape.count_trial();
        Object::with_internals(vm, shape, internals)
    }

    /// Makes an object with a unique shape, which one that is to be a prototype would get anyway.
    pub fn new_unique(vm: &mut Vm, class: &'static Class, prototype: Option<Object>) -> Object {
        let shape = Shape::unique(vm, prototype, class, ShapeFlags::empty());
        let object = Object::with_shape(vm, shape);
        object.move_to_table(vm, 4, shape);
        object
    }

    /// Like [`Object::new`], with a built-in prototype.
    pub fn builtin(vm: &mut Vm, class: &'static Class, prototype: Intrinsic, internals: &[Value]) -> Object {
        let prototype = vm.intrinsic(prototype);
        Object::new(vm, class, Some(prototype), internals)
    }

    /// `GetPrototypeFromConstructor`, for this constructor.
    pub fn prototype_for_new(self, vm: &mut Vm, default: Intrinsic) -> Result<Object> {
        match self.get(vm, key!("prototype"))?.as_object() {
            Some(prototype) => Ok(prototype),
            None => self.check_realm(vm).map(|()| vm.intrinsic(default)),
        }
    }

    /// Makes an object of a root shape.
    #[inline(always)]
    pub fn with_shape(vm: &mut Vm, shape: Shape) -> Object {
        let words = shape.object_words();
        let cell = vm.alloc(shape.class().kind, shape.id(), words);
        cell.init(Object::STORAGE, Object::empty_storage());
        cell.fill(Object::FIRST_INTERNAL..words, Value::UNDEFINED);
        Object(cell)
    }

    #[inline]
    pub fn with_internals(vm: &mut Vm, shape: Shape, internals: &[Value]) -> Object {
        assert!(internals.len() <= shape.class().internals.into());
        let object = Object::with_shape(vm, shape);
        internals.iter().enumerate().for_each(|(index, &value)| object.0.init(Object::FIRST_INTERNAL + index, value));
        object
    }

    /// Makes an object of a shape with fields from their values.
    #[inline]
    pub fn with_fields(vm: &mut Vm, shape: Shape, values: &[Value]) -> Object {
        let object = Object::with_shape(vm, shape);
        object.init_fields(vm, shape, values);
        object
    }

    /// Gives a new object, made from the root of `shape`, that shape and the values of all its fields.
    #[inline]
    pub fn init_fields(self, vm: &mut Vm, shape: Shape, values: &[Value]) {
        assert!(values.len() == shape.field_count() && shape.class() == self.class(vm));
        let owners = std::iter::successors(Some(shape), |owner| owner.parent());
        for ((index, &value), owner) in values.iter().enumerate().rev().zip(owners) {
            owner.widen(vm, crate::watch::Record::of(value));
            self.add_at(vm, shape.location(index), value);
        }
        self.set_shape(vm, shape);
    }

    #[inline(always)]
    pub fn kind(self) -> Kind {
        self.0.kind()
    }

    #[inline(always)]
    pub fn shape_id(self) -> u32 {
        self.0.tag()
    }

    #[inline(always)]
    pub fn shape(self, vm: &Vm) -> Shape {
        vm.shapes.get(self.shape_id())
    }

    #[inline(always)]
    pub(crate) fn set_shape(self, vm: &mut Vm, shape: Shape) {
        if self.shape_id() != shape.id() {
            self.shape(vm).note_departure(vm);
        }
        self.0.set_tag(shape.id());
        vm.heap.shape_changed(self.0.0);
    }

    #[inline(always)]
    pub fn class(self, vm: &Vm) -> &'static Class {
        self.shape(vm).class()
    }

    #[inline]
    pub fn is(self, vm: &Vm, class: &'static Class) -> bool {
        self.class(vm) == class
    }

    #[inline(always)]
    pub fn as_array(self) -> Option<Array> {
        (self.kind() == Kind::Array).then_some(Array(self.0))
    }

    #[inline]
    pub fn is_callable(self) -> bool {
        self.kind() >= Kind::FIRST_CALLABLE
    }

    #[inline(always)]
    fn internal_word(self, index: usize) -> usize {
        assert!(Object::FIRST_INTERNAL + index < self.0.header().words.into());
        Object::FIRST_INTERNAL + index
    }

    /// Reads an internal slot of an object whose class is known.
    #[inline(always)]
    pub fn internal(self, index: usize) -> Value {
        self.0.get(self.internal_word(index))
    }

    #[inline(always)]
    pub fn set_internal(self, vm: &mut Vm, index: usize, value: impl Into<Value>) {
        self.0.set(vm, self.internal_word(index), value);
    }

    #[inline(always)]
    pub(crate) fn storage(self) -> Cell {
        Cell::at(self.0.get(Object::STORAGE))
    }

    /// The storage of this object alone, which unless it is a table has at least `words` words.
    #[inline(always)]
    pub fn own_storage(self, vm: &mut Vm, words: usize) -> Cell {
        let storage = self.storage();
        let fits = storage.kind() == Kind::Table || usize::from(storage.header().words) >= words;
        if fits && storage != Object::empty_storage() { storage } else { self.grow_storage(vm, words) }
    }

    #[inline(never)]
    fn grow_storage(self, vm: &mut Vm, needed: usize) -> Cell {
        let old = self.storage();
        let used = usize::from(old.header().words);
        let words = if needed <= used { used } else { needed.max(used + (used / 2).max(4)) };
        let new = vm.alloc(Kind::Storage, old.tag(), words);
        (1..used).for_each(|word| new.init(word, old.get(word)));
        new.fill(used..words, Value::UNDEFINED);
        self.0.set(vm, Object::STORAGE, new);
        new
    }

    /// Reads a field at the location that the object's shape gives.
    #[inline(always)]
    pub fn read_at(self, location: Location) -> Value {
        match location {
            Location::Inline(word) => self.0.get(word.into()),
            Location::Overflow(word) => self.storage().get(word.into()),
        }
    }

    /// Writes a field, making room for it if it is new. The caller sees to its record.
    #[inline(always)]
    pub fn add_at(self, vm: &mut Vm, location: Location, value: Value) {
        match location {
            Location::Inline(word) => self.0.set(vm, word.into(), value),
            Location::Overflow(word) => self.own_storage(vm, usize::from(word) + 1).set(vm, word.into(), value),
        }
    }

    /// The identity hash, if one was ever needed. An object without one is in no table.
    #[inline]
    pub fn known_hash(self) -> Option<u32> {
        Some(self.storage().tag()).filter(|&hash| hash != 0)
    }

    #[inline]
    pub fn hash(self, vm: &mut Vm) -> u32 {
        self.known_hash().unwrap_or_else(|| {
            vm.identities += 1;
            let hash = vm.hash_in_runs(vm.identities).max(1);
            self.own_storage(vm, 0).set_tag(hash);
            hash
        })
    }
}

impl Value {
    /// The object, if it is of this class.
    #[inline]
    pub fn as_instance(self, vm: &Vm, class: &'static Class) -> Option<Object> {
        self.as_object().filter(|object| object.is(vm, class))
    }

    /// `RequireInternalSlot`, for the receiver of a built-in such as `Map.prototype.get`.
    #[inline]
    pub fn receiver(self, vm: &mut Vm, class: &'static Class, method: &str) -> Result<Object> {
        self.as_instance(vm, class).ok_or_else(|| vm.incompatible_receiver(self, method))
    }
}
