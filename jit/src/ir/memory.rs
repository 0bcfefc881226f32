//! The places in the heap that compiled code reads and writes. Two accesses can touch the same place only if they
//! are in the same region.

use super::{Range, Rep, Shapes, Type};
use windlass_vm::typed_array::TypedArray;
use windlass_vm::{Array, Binding, Closure, JsString, Kind, Object, Scope, Shape, Slots, Table};

bitflags::bitflags! {
    /// The bits that have no name are shared out among property names, variables and bindings.
    #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
    pub struct Regions: u64 {
        /// A script may run. It can write anything, except a constant field or the shape of an object in a stable one.
        const SCRIPT = 1;
        const SHAPE = 1 << 1;
        /// An object's pointer to its storage.
        const STORAGE = 1 << 2;
        /// An array's or a storage's pointer to its elements.
        const SLOTS = 1 << 3;
        const LENGTH = 1 << 4;
        /// The flags that say which kinds of element an array has.
        const KINDS = 1 << 5;
        const ELEMENTS = 1 << 6;
        const TYPED_ELEMENTS = 1 << 7;
/// Which table a map or a set has, and which keys are in it. Their values are elements.
const ENTRIES = 1 << 8;
/// The internal slots of iterators and coroutines.
const INTERNAL = 1 << 9;
        const _ = !0;
    }
}

impl Regions {
    fn numbered(first: u32, count: u32, number: u32) -> Regions {
        Regions::from_bits_retain(1 << (first + number % count))
    }

    /// The region of the properties with one name, which a compilation numbers as it meets them.
    pub fn property(number: u32) -> Regions {
        Regions::numbered(10, 30, number)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Width {
    Tagged,
    /// Loads give the 48 bits of a raw word, and stores need no barrier.
    Raw,
    Int32,
    Uint16,
    Uint8,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Field {
    pub name: &'static str,
    /// In bytes.
    pub offset: u32,
    pub width: Width,
    /// Has `SCRIPT` unless the field is constant once it is initialized.
    pub region: Regions,
}

impl Field {
    /// The length of slots.
    pub const TAG: Field = Field::part("tag", 0, Width::Int32, Regions::empty());
    pub const KIND: Field = Field::part("kind", 4, Width::Uint8, Regions::empty());
    pub const CELL_WORDS: Field = Field::part("words", 6, Width::Uint16, Regions::empty());
    pub const STORAGE: Field = Field::mutable("storage", Object::STORAGE, Regions::STORAGE);
    pub const OBJECT_SLOTS: Field = Field::mutable("elements", Object::ELEMENTS, Regions::SLOTS);
    pub const ARRAY_SLOTS: Field = Field::mutable("slots", Array::SLOTS, Regions::SLOTS);
    pub const ARRAY_LENGTH: Field =
        Field::part("length", Array::STATE * 8, Width::Int32, Regions::LENGTH.union(Regions::SCRIPT));
    pub const ARRAY_KINDS: Field =
        Field::part("kinds", Array::STATE * 8 + 4, Width::Uint8, Regions::KINDS.union(Regions::SCRIPT));
    /// The same byte, for the flags that compiled code never changes.
    pub const ARRAY_FLAGS: Field = Field::part("flags", Array::STATE * 8 + 4, Width::Uint8, Regions::SCRIPT);
    pub const STRING_LENGTH: Field = Field::part("length", JsString::LENGTH * 8, Width::Int32, Regions::empty());
    pub const TYPED_LENGTH: Field = Field::part("length", TypedArray::LENGTH * 8, Width::Int32, Regions::SCRIPT);
    pub const TYPED_DATA: Field = Field::part("data", TypedArray::DATA * 8, Width::Raw, Regions::SCRIPT);
    pub const ELEMENT_TYPE: Field = Field::part("type", TypedArray::ELEMENT_TYPE * 8, Width::Uint8, Regions::empty());
    pub const INFO: Field = Field::constant("info", Closure::INFO);
    pub const SCOPE: Field = Field::constant("scope", Closure::SCOPE);
    pub const PARENT: Field = Field::constant("parent", Scope::PARENT);

    /// Only a unique shape's flags change.
    pub const SHAPE_FLAGS: Field = Field::part("flags", Shape::FLAGS_OFFSET, Width::Uint8, Regions::empty());
    pub const PROTOTYPE: Field = Field::constant("prototype", Shape::PROTOTYPE);
    pub const TABLE_CAPACITY: Field = Field::part("capacity", Table::CAPACITY * 8, Width::Int32, Regions::empty());
    pub const TABLE_USED: Field =
        Field::part("used", Table::USED * 8, Width::Int32, Regions::ENTRIES.union(Regions::SCRIPT));
    pub const TABLE_LIVE: Field =
        Field::part("live", Table::LIVE * 8, Width::Int32, Regions::ENTRIES.union(Regions::SCRIPT));

    pub const fn part(name: &'static str, offset: usize, width: Width, region: Regions) -> Field {
        Field { name, offset: offset as u32, width, region }
    }

    pub const fn constant(name: &'static str, word: usize) -> Field {
        Field::part(name, word * 8, Width::Tagged, Regions::empty())
    }

    pub const fn mutable(name: &'static str, word: usize, region: Regions) -> Field {
        Field::part(name, word * 8, Width::Tagged, region.union(Regions::SCRIPT))
    }

    pub const fn internal(name: &'static str, slot: usize) -> Field {
        Field::mutable(name, Object::FIRST_INTERNAL + slot, Regions::INTERNAL)
    }

    pub fn element(index: usize) -> Field {
        Field::mutable("element", Slots::FIRST + index, Regions::ELEMENTS)
    }

    pub fn variable(index: u32) -> Field {
        Field::mutable("variable", Scope::FIRST_VARIABLE + index as usize, Regions::numbered(40, 14, index))
    }

    /// The value of a binding. One that is not known at compile time may be any.
    pub fn binding(number: Option<u32>) -> Field {
        let region = number.map_or(Regions::from_bits_retain(!0 << 54), |number| Regions::numbered(54, 10, number));
        Field::mutable("binding", Binding::VALUE, region)
    }

    /// The regions that a store to the field changes.
    pub fn written(self) -> Regions {
        self.region - Regions::SCRIPT
    }

    pub fn rep(self) -> Rep {
        match self.width {
            Width::Tagged => Rep::Tagged,
            Width::Raw => Rep::Word,
            Width::Int32 | Width::Uint16 | Width::Uint8 => Rep::Int32,
        }
    }

    pub fn range(self) -> Range {
        match self.width {
            _ if self == Field::ARRAY_LENGTH || self == Field::STRING_LENGTH => Range::new(0, Slots::MAX_LENGTH as i64),
            Width::Int32 if self == Field::TAG || self == Field::TYPED_LENGTH => Range::NATURAL,
            Width::Uint16 => Range::new(0, u16::MAX.into()),
            Width::Uint8 => Range::new(0, u8::MAX.into()),
            Width::Tagged | Width::Raw | Width::Int32 => Range::ALL,
        }
    }

    /// Which input of an allocation the field starts with, unless it is in the header.
    pub fn input(self) -> Option<usize> {
        (self.offset as usize).div_ceil(8).checked_sub(1).filter(|_| self.offset >= 8)
    }
}

/// The header of a new cell. Its words are the inputs of its node; an array has its length and its flags as two.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Layout {
    pub kind: Kind,
    pub tag: u32,
    /// Whether the tag names a stable shape.
    pub stable: bool,
}

impl Layout {
    pub fn internal(kind: Kind, tag: usize) -> Layout {
        Layout { kind, tag: tag as u32, stable: false }
    }

    pub fn shapes(self) -> Option<Shapes> {
        (self.kind >= Kind::FIRST_OBJECT).then(|| Shapes::one(self.tag, Type::of_kind(self.kind), self.stable))
    }

    /// The size of the cell, given the number of inputs.
    pub fn words(self, inputs: usize) -> usize {
        inputs + usize::from(self.kind != Kind::Array)
    }
}
