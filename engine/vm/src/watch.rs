//! What caches and compiled code may assume, and how they learn that it no longer holds.
//!
//! Inherited and missing properties are watched by *name*: one flag says that no unique object has gained, lost or
//! reconfigured a property of that name since. It covers every prototype chain at once, needs no list of a prototype's
//! users, and survives a method of another name being added late.

use crate::cell::{Cell, Kind, cell_type};
use crate::tier::Code;
use crate::{FunctionInfo, Intrinsic, Key, Shape, Value, Vm, key};
use hashbrown::HashMap;

bitflags::bitflags! {
    /// What has been stored in a field or a binding.
    #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
    pub struct Record: u8 {
        const INT32 = 1;
        const DOUBLE = 2;
        const CELL = 4;
        /// `undefined`, `null` or a boolean.
        const ODDBALL = 8;
        /// Some object's first value was replaced, deleted or moved to a dictionary.
        const OVERWRITTEN = 16;
    }
}

impl Record {
    /// Branches on the value's type, which is easy to predict and shorter than [`Record::of`].
    #[inline(always)]
    pub fn has_type_of(self, value: Value) -> bool {
        match value {
            _ if value.is_cell() => self.contains(Record::CELL),
            _ if value.is_int32() => self.contains(Record::INT32),
            _ => self.contains(if value.is_number() { Record::DOUBLE } else { Record::ODDBALL }),
        }
    }

    #[inline(always)]
    pub fn of(value: Value) -> Record {
        let number = if value.is_int32() { Record::INT32 } else { Record::DOUBLE };
        let other = Record::from_bits_retain(Record::CELL.bits() << ((value.bits() as u8 & 2) >> 1));
        if value.is_number() { number } else { other }
    }
}

cell_type! {
    /// Holds a global, an exported variable, or a cached property of a unique object. Never moves. Its tag is its
    /// [`Record`]. It holds the hole while it is uninitialized, and for good once its property is gone.
    Binding
}

impl Binding {
    pub const VALUE: usize = 1;

    pub fn new(vm: &mut Vm, value: Value) -> Binding {
        let binding = Binding(vm.alloc_fixed(Kind::Binding, Record::of(value).bits().into(), 2));
        binding.0.set(vm, Binding::VALUE, value);
        binding
    }

    #[inline(always)]
    pub fn get(self) -> Value {
        self.0.get(Binding::VALUE)
    }

    /// Unless it says `OVERWRITTEN`, the value has been the same since it was last the hole or `undefined`.
    #[inline(always)]
    pub fn record(self) -> Record {
        Record::from_bits_retain(self.0.tag() as u8)
    }

    /// Whether storing this value would tell compiled code nothing new.
    #[inline(always)]
    pub fn expects(self, value: Value) -> bool {
        self.record().contains(Record::of(value) | Record::OVERWRITTEN)
    }

    #[inline]
    pub fn set(self, vm: &mut Vm, value: Value) {
        if !self.expects(value) && value != self.get() {
            let first =
                !self.record().contains(Record::OVERWRITTEN) && matches!(self.get(), Value::HOLE | Value::UNDEFINED);
            self.change(
                vm,
                Record::of(value) | if first { Record::empty() } else { self.record() | Record::OVERWRITTEN },
            );
        }
        self.0.set(vm, Binding::VALUE, value);
    }

    /// Sends every cache that uses the binding back to its slow path.
    pub fn retire(self, vm: &mut Vm) {
        self.0.set_bits(Binding::VALUE, Value::HOLE.bits());
        self.change(vm, Record::empty());
    }

    #[cold]
    fn change(self, vm: &mut Vm, record: Record) {
        self.0.set_tag(record.bits().into());
        vm.invalidate(Subject::Binding(self));
    }
}

cell_type! {
    /// Valid until a property of its name changes on a unique object. Never moves. Its tag is one while it is valid.
    NameWatch
}

impl NameWatch {
    #[inline(always)]
    pub fn is_valid(self) -> bool {
        self.0.tag() != 0
    }

    fn expire(self, vm: &mut Vm) {
        self.0.set_tag(0);
        vm.invalidate(Subject::Name(self));
    }
}

bitflags::bitflags! {
    /// Parts of the standard library that fast paths skip for as long as no script has touched them.
    #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
    pub struct Protector: u8 {
        /// `Array.prototype[Symbol.iterator]`, its iterators' `next`, and their lack of `return`.
        const ARRAY_ITERATION = 1;
        /// `Array.prototype.constructor`, `Array[Symbol.species]`, and arrays' lack of `Symbol.isConcatSpreadable`.
        const ARRAY_SPECIES = 2;
        /// The prototypes of arrays, strings and plain objects have no elements.
        const NO_ELEMENTS = 4;
        /// `then` and `constructor` of `Promise.prototype`; `Promise.resolve` and its species.
        const PROMISE = 8;
        /// What the standard methods read from `RegExp.prototype`, and the species of `RegExp`.
        const REGEXP = 16;
        /// No buffer that a typed array views has been detached or resized.
        const FIXED_BUFFERS = 32;
        /// The `constructor` of each kind of typed array, and its species.
        const TYPED_ARRAY_SPECIES = 128;
        /// `valueOf` and `Symbol.toPrimitive` of `Date.prototype`.
        const DATE_VALUE = 64;
    }
}

impl Protector {
    /// Those that a change to a property of a built-in object breaks. Without a key, its prototype changes.
    fn broken_by(object: Intrinsic, key: Option<Key>) -> Protector {
        use Intrinsic::*;
        let is = |keys: &[Key]| key.is_none_or(|key| keys.contains(&key));
        let index = key.is_none_or(|key| key.as_index().is_some());
        let when = |condition: bool, protector| if condition { protector } else { Protector::empty() };
        match object {
            ArrayPrototype => {
                when(is(&[key!("@@iterator")]), Protector::ARRAY_ITERATION)
                    | when(is(&[key!("constructor"), key!("@@isConcatSpreadable")]), Protector::ARRAY_SPECIES)
                    | when(index, Protector::NO_ELEMENTS)
            }
            ObjectPrototype => {
                when(is(&[key!("return")]), Protector::ARRAY_ITERATION)
                    | when(is(&[key!("@@isConcatSpreadable")]), Protector::ARRAY_SPECIES)
                    | when(index, Protector::NO_ELEMENTS)
            }
            StringPrototype => when(index, Protector::NO_ELEMENTS),
            ArrayIteratorPrototype => when(is(&[key!("next"), key!("return")]), Protector::ARRAY_ITERATION),
            IteratorPrototype => when(is(&[key!("return")]), Protector::ARRAY_ITERATION),
            Array => when(is(&[key!("@@species")]), Protector::ARRAY_SPECIES),
            PromisePrototype => when(is(&[key!("then"), key!("constructor")]), Protector::PROMISE),
            Promise => when(is(&[key!("resolve"), key!("@@species")]), Protector::PROMISE),
            RegExpPrototype => when(is(&crate::regexp::consulted_keys()), Protector::REGEXP),
            RegExp => when(is(&[key!("@@species")]), Protector::REGEXP),
            DatePrototype => when(is(&[key!("valueOf"), key!("@@toPrimitive")]), Protector::DATE_VALUE),
            _ if (TypedArray as u8..=BigUint64ArrayPrototype as u8).contains(&(object as u8)) => {
                when(is(&[key!("constructor"), key!("@@species")]), Protector::TYPED_ARRAY_SPECIES)
            }
            _ => Protector::empty(),
        }
    }
}

/// Something that compiled code can depend on.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Subject {
    /// The record of the field that the shape added stays as it is.
    Field(Shape),
    /// The binding's record stays as it is, and the binding in use.
    Binding(Binding),
    /// The watch stays valid.
    Name(NameWatch),
    /// One protector stays intact.
    Protector(Protector),
    /// The function gets no second closure.
    OnlyClosure(FunctionInfo),
    /// No object leaves the shape.
    Stable(Shape),
}

impl Subject {
    pub(crate) fn describe_change(self) -> String {
        match self {
            Subject::Field(shape) => {
                format!("the field '{}' changed its type or its value", shape.field(shape.field_count() - 1).key)
            }
            Subject::Binding(_) => "a variable or an inherited property changed its type or its value".into(),
            Subject::Name(watch) => format!("a prototype's '{}' changed", Key::from_word(watch.0.get(1))),
            Subject::Protector(protector) => format!("a script changed the standard library: {protector:?}"),
            Subject::OnlyClosure(_) => "the function got a second closure".into(),
            Subject::Stable(_) => "an object changed a shape that had been stable".into(),
        }
    }

    /// The cell that the dependent code must keep alive.
    pub fn cell(self) -> Option<Cell> {
        match self {
            Subject::Field(Shape(cell))
            | Subject::Stable(Shape(cell))
            | Subject::Binding(Binding(cell))
            | Subject::Name(NameWatch(cell))
            | Subject::OnlyClosure(FunctionInfo(cell)) => Some(cell),
            Subject::Protector(_) => None,
        }
    }
}

/// Both tables are weak.
pub(crate) struct Watches {
    intact: Protector,
    names: HashMap<Key, NameWatch>,
    dependents: HashMap<Subject, Vec<Code>>,
}

impl Watches {
    pub(crate) fn new() -> Watches {
        Watches { intact: Protector::all(), names: HashMap::new(), dependents: HashMap::new() }
    }

    pub(crate) fn sweep(&mut self, is_live: impl Fn(Cell) -> bool) {
        self.names.retain(|_, watch| is_live(watch.0));
        self.dependents.retain(|subject, dependents| {
            dependents.retain(|code| is_live(code.0) && code.is_valid());
            !dependents.is_empty() && subject.cell().is_none_or(&is_live)
        });
    }
}

impl Vm {
    #[inline(always)]
    pub fn is_intact(&self, protectors: Protector) -> bool {
        self.watches.intact.contains(protectors)
    }

    /// The current watch of a name. That of `__proto__` also covers which prototype each observed object has, and
    /// that of `prototype` covers what `new` makes.
    pub fn watch_name(&mut self, key: Key) -> NameWatch {
        self.watches.names.get(&key).copied().unwrap_or_else(|| {
            let watch = NameWatch(self.alloc_fixed(Kind::NameWatch, 1, 2));
            watch.0.set(self, 1, key.word());
            self.watches.names.insert(key, watch);
            watch
        })
    }

    pub fn expire_name(&mut self, key: Key) {
        if let Some(watch) = self.watches.names.remove(&key) {
            watch.expire(self);
        }
    }

    pub(crate) fn expire_all_names(&mut self) {
        std::mem::take(&mut self.watches.names).into_values().for_each(|watch| watch.expire(self));
    }

    /// Breaks the protectors that cover a property of a unique object, or its prototype.
    #[inline]
    pub(crate) fn touch(&mut self, shape: Shape, key: Option<Key>) {
        let Some(intrinsic) = shape.intrinsic() else { return };
        self.break_protectors(Protector::broken_by(intrinsic, key));
    }

    #[inline]
    pub(crate) fn break_protectors(&mut self, protectors: Protector) {
        for protector in protectors & self.watches.intact {
            self.watches.intact -= protector;
            self.invalidate(Subject::Protector(protector));
        }
    }

    /// Has `code` invalidated when `subject` changes.
    pub fn depend(&mut self, code: Code, subject: Subject) {
        self.watches.dependents.entry(subject).or_default().push(code);
    }

    #[inline(never)]
    pub(crate) fn invalidate(&mut self, subject: Subject) {
        if !self.watches.dependents.is_empty() {
            for code in self.watches.dependents.remove(&subject).into_iter().flatten() {
                code.invalidate(self, subject);
            }
        }
    }
}
