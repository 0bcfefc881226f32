//! The contents of `Map` and `Set`, and their iterators. Compiled code can call all of this directly.
//!
//! Keys are stored in one form, with whole numbers as int32 and no negative zero, so only strings and BigInts are ever
//! compared by more than their word. A set's entries have their key as their value.

use crate::cell::{Kind, cell_type};
use crate::intrinsics::CommonShape;
use crate::iterators::{self, POSITION, SOURCE, Yields};
use crate::table::Entry;
use crate::{Array, BigInt, CellType, Class, Intrinsic, JsString, Object, Result, Table, Value, Vm};

pub static MAP: Class = Class::new("Map", 2);
pub static SET: Class = Class::new("Set", 2);

cell_type! {
    /// A map or a set. Its kind does not tell it from other objects: use [`Collection::of`], not `cast`.
    Collection: kind => kind == Kind::Object
}

impl Value {
    /// `CanonicalizeKeyedCollectionKey`
    #[inline(always)]
    pub fn to_collection_key(self) -> Value {
        if self.is_int32() { self } else { self.as_number().map_or(self, |number| (number + 0.0).into()) }
    }
}

/// A canonical key, and its hash.
#[derive(Clone, Copy)]
struct Probe(Value, u32);

impl Probe {
    /// An object that has no hash is in no table, and gets one only if it is about to be added.
    #[inline(always)]
    fn new(vm: &mut Vm, key: Value, adding: bool) -> Result<Probe> {
        let Some(cell) = key.as_cell() else {
            let key = key.to_collection_key();
            return Ok(Probe(key, vm.hash_in_runs(key.bits())));
        };
        let hash = match cell.kind() {
            kind if kind <= Kind::LAST_STRING => JsString::wrap(cell).hash(vm)?,
            Kind::Symbol => vm.hash_word(key.bits()),
            Kind::BigInt => hash_bigint(vm, BigInt::wrap(cell)),
            _ if adding => Object(cell).hash(vm),
            _ => Object(cell).known_hash().unwrap_or(0),
        };
        Ok(Probe(key, hash))
    }

    #[inline(always)]
    fn find(self, table: Table) -> Option<Entry> {
        table.find(self.1, |other| other == self.0 || have_same_contents(self.0, other))
    }
}

impl Table {
    /// Finds a key in the table of a map or a set.
    #[inline(always)]
    pub fn find_key(self, vm: &mut Vm, key: Value) -> Result<Option<Entry>> {
        Ok(Probe::new(vm, key, false)?.find(self))
    }
}

#[inline(never)]
fn hash_bigint(vm: &Vm, key: BigInt) -> u32 {
    key.magnitude()
        .iter()
        .fold(key.is_negative().into(), |hash, &limb| vm.hash_word(vm.hash_word(limb) as u64 | u64::from(hash) << 32))
}

/// Hashing has made both strings flat.
#[inline(never)]
fn have_same_contents(left: Value, right: Value) -> bool {
    match left.as_string().zip(right.as_string()) {
        Some((left, right)) => left.equals_quickly(right).unwrap_or_else(|| left.flat_units() == right.flat_units()),
        None => left.as_bigint().zip(right.as_bigint()).is_some_and(|(left, right)| left.compare(right).is_eq()),
    }
}

impl Collection {
    pub const TABLE: usize = Object::FIRST_INTERNAL;
    /// No entry before this one is present. It lets a cache find its oldest key at once, however many have gone.
    const FIRST: usize = Object::FIRST_INTERNAL + 1;

    /// Makes an empty object of [`MAP`] or [`SET`].
    pub fn new(vm: &mut Vm, class: &'static Class) -> Collection {
        let shape = vm.common_shape(if class == &MAP { CommonShape::Map } else { CommonShape::Set });
        let table = Table::new(vm, 0).into();
        Collection(Object::with_internals(vm, shape, &[table, Value::raw(0)]).0)
    }

    /// Makes the object for `new`.
    pub fn for_new(vm: &mut Vm, class: &'static Class, new_target: Object) -> Result<Collection> {
        let (constructor, default) = if class == &MAP {
            (Intrinsic::Map, Intrinsic::MapPrototype)
        } else {
            (Intrinsic::Set, Intrinsic::SetPrototype)
        };
        if vm.is_intrinsic(new_target, constructor) {
            return Ok(Collection::new(vm, class));
        }
        let (prototype, table) = (new_target.prototype_for_new(vm, default)?, Table::new(vm, 0).into());
        Ok(Collection(Object::new(vm, class, Some(prototype), &[table, Value::raw(0)]).0))
    }

    /// A plain set with this one's keys.
    pub fn copy_set(self, vm: &mut Vm) -> Result<Collection> {
        let (table, copy) = (self.table().copied(vm)?, Collection::new(vm, &SET));
        copy.set_table(vm, table);
        Ok(copy)
    }

    pub fn of(vm: &Vm, value: Value) -> Option<Collection> {
        value.as_instance(vm, &MAP).or(value.as_instance(vm, &SET)).map(|object| Collection(object.0))
    }

    /// The receiver of a method of a class.
    #[inline(always)]
    pub fn receiver(vm: &mut Vm, this: Value, class: &'static Class, method: &str) -> Result<Collection> {
        this.receiver(vm, class, method).map(|object| Collection(object.0))
    }

    #[inline]
    pub fn object(self) -> Object {
        Object(self.0)
    }

    #[inline(always)]
    pub fn table(self) -> Table {
        self.0.load(Collection::TABLE)
    }

    #[inline(always)]
    fn set_table(self, vm: &mut Vm, table: Table) {
        if table != self.table() {
            self.0.set(vm, Collection::TABLE, table);
            self.0.set_bits(Collection::FIRST, Value::raw(0).bits());
        }
    }

    #[inline(always)]
    pub fn get(self, vm: &mut Vm, key: Value) -> Result<Option<Value>> {
        Ok(self.table().find_key(vm, key)?.map(|entry| self.table().value(entry)))
    }

    #[inline(always)]
    pub fn has(self, vm: &mut Vm, key: Value) -> Result<bool> {
        Ok(self.table().find_key(vm, key)?.is_some())
    }

    /// Adds an entry to a map, or replaces its value.
    #[inline]
    pub fn set(self, vm: &mut Vm, key: Value, value: Value) -> Result<()> {
        let (probe, table) = (Probe::new(vm, key, true)?, self.table());
        match probe.find(table) {
            Some(entry) => table.set_value(vm, entry, value),
            None => self.insert(vm, probe, value)?,
        }
        Ok(())
    }

    /// Adds a key to a set.
    #[inline]
    pub fn add(self, vm: &mut Vm, key: Value) -> Result<()> {
        let probe = Probe::new(vm, key, true)?;
        if probe.find(self.table()).is_some() { Ok(()) } else { self.insert(vm, probe, probe.0) }
    }

    #[inline(always)]
    fn insert(self, vm: &mut Vm, Probe(key, hash): Probe, value: Value) -> Result<()> {
        self.table().insert(vm, hash, key, value).map(|table| self.set_table(vm, table))
    }

    pub fn delete(self, vm: &mut Vm, key: Value) -> Result<bool> {
        let Some(entry) = self.table().find_key(vm, key)? else { return Ok(false) };
        self.table().remove(vm, entry).map(|table| self.set_table(vm, table))?;
        Ok(true)
    }

    pub fn clear(self, vm: &mut Vm) {
        let table = self.table().cleared(vm);
        self.set_table(vm, table);
    }

    /// Starts a walk over the entries, which may change meanwhile.
    #[inline]
    pub fn cursor(self) -> Cursor {
        let (table, known) = (self.table(), self.0.get(Collection::FIRST).as_raw() as usize);
        let position = table.seek(known).map_or(known, |(_, entry)| entry);
        self.0.set_bits(Collection::FIRST, Value::raw(position as u64).bits());
        Cursor { table, position }
    }

    /// `CreateMapIterator` or `CreateSetIterator`
    pub fn iterator(self, vm: &mut Vm, yields: Yields) -> Object {
        let shape = if self.object().is(vm, &MAP) { CommonShape::MapIterator } else { CommonShape::SetIterator };
        let Cursor { table, position } = self.cursor();
        iterators::new(vm, shape, table, position, yields)
    }
}

#[derive(Clone, Copy)]
pub struct Cursor {
    table: Table,
    pub position: usize,
}

impl Iterator for Cursor {
    /// A key and its value.
    type Item = (Value, Value);

    #[inline(always)]
    fn next(&mut self) -> Option<(Value, Value)> {
        let (table, entry) = self.table.seek(self.position)?;
        *self = Cursor { table, position: entry + 1 };
        Some((table.key(entry), table.value(entry)))
    }
}

#[inline(always)]
fn cursor_of(iterator: Object) -> Option<Cursor> {
    iterators::position(iterator).map(|position| Cursor { table: Table::assume(iterator.internal(SOURCE)), position })
}

/// What an iterator of a map or a set has yet to visit, without advancing it. `None` for any other object.
pub fn unvisited(vm: &Vm, object: Object) -> Option<(impl Iterator<Item = (Value, Value)> + use<>, Yields)> {
    let is_iterator = object.is(vm, &iterators::MAP_ITERATOR) || object.is(vm, &iterators::SET_ITERATOR);
    is_iterator.then(|| (cursor_of(object).into_iter().flatten(), Yields::of(object)))
}

/// Advances the iterator of a map or a set.
#[inline]
pub fn step(vm: &mut Vm, iterator: Object) -> Result<Option<Value>> {
    let Some(mut cursor) = cursor_of(iterator) else { return Ok(None) };
    let table = cursor.table;
    let Some((key, value)) = cursor.next() else {
        iterator.set_internal(vm, POSITION, Value::UNDEFINED);
        return Ok(None);
    };
    if cursor.table != table {
        iterator.set_internal(vm, SOURCE, cursor.table);
    }
    iterator.set_internal(vm, POSITION, cursor.position);
    item(vm, Yields::of(iterator), key, value).map(Some)
}

/// What an iterator gives for an entry.
#[inline(always)]
pub fn item(vm: &mut Vm, yields: Yields, key: Value, value: Value) -> Result<Value> {
    Ok(match yields {
        Yields::Keys => key,
        Yields::Values => value,
        Yields::Entries => Array::pair(vm, key, value).into(),
    })
}
