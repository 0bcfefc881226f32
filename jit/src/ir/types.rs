//! What is known about a value: how it is held, which kinds of value it may be, and its range or shapes.

use windlass_bytecode::TypeName;
use windlass_vm::cache::MAX_CASES;
use windlass_vm::watch::Record;
use windlass_vm::{Kind, Value};

/// How a node's result is held in a register. Any but `Word` can be boxed wherever a tagged value is wanted.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Rep {
    None,
    Tagged,
    Int32,
    Float64,
    Bool,
    /// An address or other raw bits.
    Word,
}

bitflags::bitflags! {
    /// The kinds of word that a value may be once it is boxed. So a `Float64` whose type lacks `INT32` is boxed as a
    /// double even if it is whole, and one that has both number bits is boxed as an int32 where that is exact.
    #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
    pub struct Type: u16 {
        const ANY = 0x7fff;
        /// What a script can see.
        const VALUE = 0x7fff & !(1 << 5 | 1 << 9);
        const CELL = 0x7fc0;
        const OBJECT = 0x7c00;
        const CALLABLE = 0x6000;
        const ODDBALL = 0x1c;
        const NULLISH = 0x0c;
        const NUMBER = 3;

        const INT32 = 1;
        const DOUBLE = 1 << 1;
        const UNDEFINED = 1 << 2;
        const NULL = 1 << 3;
        const BOOLEAN = 1 << 4;
        const HOLE = 1 << 5;
        const STRING = 1 << 6;
        const SYMBOL = 1 << 7;
        const BIGINT = 1 << 8;
        const INTERNAL = 1 << 9;
        const PLAIN = 1 << 10;
        const ARRAY = 1 << 11;
        const TYPED_ARRAY = 1 << 12;
        const CLOSURE = 1 << 13;
        const OTHER_CALLABLE = 1 << 14;
    }
}

impl Type {
    /// Each type of cell with its first [`Kind`], in the order of kinds.
    pub const KINDS: [(Type, u8); 9] = [
        (Type::STRING, 0),
        (Type::SYMBOL, Kind::Symbol as u8),
        (Type::BIGINT, Kind::BigInt as u8),
        (Type::INTERNAL, Kind::BigInt as u8 + 1),
        (Type::PLAIN, Kind::Object as u8),
        (Type::ARRAY, Kind::Array as u8),
        (Type::TYPED_ARRAY, Kind::TypedArray as u8),
        (Type::CLOSURE, Kind::Closure as u8),
        (Type::OTHER_CALLABLE, Kind::Native as u8),
    ];

    /// The values that are strictly equal only to the same word.
    pub const IDENTICAL: Type = Type::ANY.difference(Type::NUMBER.union(Type::STRING).union(Type::BIGINT));

    pub fn is(self, other: Type) -> bool {
        other.contains(self)
    }

    pub fn of_kind(kind: Kind) -> Type {
        Type::KINDS.iter().rev().find(|(_, first)| *first <= kind as u8).map_or(Type::CELL, |&(ty, _)| ty)
    }

    /// Reads the heap if the value is a cell.
    pub fn of(value: Value) -> Type {
        match value {
            Value::UNDEFINED => Type::UNDEFINED,
            Value::NULL => Type::NULL,
            Value::TRUE | Value::FALSE => Type::BOOLEAN,
            _ if value.is_int32() => Type::INT32,
            _ if value.is_number() => Type::DOUBLE,
            _ => value.as_cell().map_or(Type::HOLE, |cell| Type::of_kind(cell.kind())),
        }
    }

    pub fn named(name: TypeName) -> Type {
        match name {
            TypeName::Undefined => Type::UNDEFINED,
            TypeName::Object => (Type::OBJECT - Type::CALLABLE) | Type::NULL,
            TypeName::Boolean => Type::BOOLEAN,
            TypeName::Number => Type::NUMBER,
            TypeName::String => Type::STRING,
            TypeName::Symbol => Type::SYMBOL,
            TypeName::BigInt => Type::BIGINT,
            TypeName::Function => Type::CALLABLE,
        }
    }

    /// Each result of `typeof`, which is a built-in string, with the values that give it.
    pub fn by_name() -> [(Value, Type); 8] {
        use TypeName::*;
        [Undefined, Object, Boolean, Number, String, Symbol, BigInt, Function]
            .map(|name| (windlass_vm::convert::type_text(name).string().into(), Type::named(name)))
    }

    pub fn of_record(record: Record) -> Type {
        let parts = [
            (Record::INT32, Type::INT32),
            (Record::DOUBLE, Type::DOUBLE),
            (Record::CELL, Type::CELL),
            (Record::ODDBALL, Type::ODDBALL),
        ];
        parts.into_iter().filter(|&(bit, _)| record.contains(bit)).map(|(_, ty)| ty).collect()
    }
}

/// The bounds of an int32, both included.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Range {
    pub min: i64,
    pub max: i64,
}

impl Range {
    pub const ALL: Range = Range::new(i32::MIN as i64, i32::MAX as i64);
    pub const NATURAL: Range = Range::new(0, i32::MAX as i64);

    pub const fn new(min: i64, max: i64) -> Range {
        Range { min, max }
    }

    pub fn within(self, other: Range) -> bool {
        self.min >= other.min && self.max <= other.max
    }

    pub fn contains(self, value: i64) -> bool {
        (self.min..=self.max).contains(&value)
    }

    pub fn intersect(self, other: Range) -> Range {
        Range::new(self.min.max(other.min), self.max.min(other.max))
    }

    pub fn union(self, other: Range) -> Range {
        Range::new(self.min.min(other.min), self.max.max(other.max))
    }

    pub fn magnitude(self) -> i64 {
        self.min.abs().max(self.max.abs())
    }
}

/// A few shapes of objects.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Shapes {
    /// Padded with zeros.
    ids: [u32; MAX_CASES],
    pub ty: Type,
    /// No object has left any of them, and the code depends on that. A check of such shapes outlives calls.
    pub stable: bool,
}

impl Shapes {
    pub fn one(id: u32, ty: Type, stable: bool) -> Shapes {
        let mut ids = [0; MAX_CASES];
        ids[0] = id;
        Shapes { ids, ty, stable }
    }

    pub fn ids(&self) -> impl Iterator<Item = u32> + use<> {
        self.ids.into_iter().take_while(|&id| id != 0)
    }

    pub fn contains(&self, id: u32) -> bool {
        self.ids.contains(&id)
    }

    /// Gives `None` if they are too many.
    pub fn union(mut self, other: Shapes) -> Option<Shapes> {
        for id in other.ids() {
            *self.ids.iter_mut().find(|slot| **slot == 0 || **slot == id)? = id;
        }
        Some(Shapes { ids: self.ids, ty: self.ty | other.ty, stable: self.stable && other.stable })
    }

    pub fn filter(self, keep: impl Fn(u32) -> bool) -> Shapes {
        let mut ids = [0; MAX_CASES];
        self.ids().filter(|&id| keep(id)).zip(&mut ids).for_each(|(id, slot)| *slot = id);
        Shapes { ids, ..self }
    }
}
