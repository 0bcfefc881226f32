//! `WeakMap` and `WeakSet`.

use crate::map::adder;
use crate::object::for_each_entry;
use windlass_vm::weak::WeakTable;
use windlass_vm::{
    Args, CellType, Class, Completion, Intrinsic, IteratorRecord, Member, Native, Object, Result, Spec, Value, Vm, key,
};

static WEAK_MAP: Class = Class::new("WeakMap", 1);
static WEAK_SET: Class = Class::new("WeakSet", 1);

macro_rules! method {
    ($class:ident $constructor:literal, $name:literal, $length:literal, $method:ident) => {
        Member::method($name, $length, |vm, this, args| {
            Weak(this.receiver(vm, &$class, concat!($constructor, ".prototype.", $name))?).$method(vm, args)
        })
    };
}

pub static MAP_CONSTRUCTOR: Spec =
    Spec::function(Native::class("WeakMap", 0, construct_map), &[Member::prototype(Intrinsic::WeakMapPrototype)]);

pub static MAP_PROTOTYPE: Spec = Spec::object(&[
    Member::intrinsic("constructor", Intrinsic::WeakMap),
    method!(WEAK_MAP "WeakMap", "delete", 1, delete),
    method!(WEAK_MAP "WeakMap", "get", 1, get),
    method!(WEAK_MAP "WeakMap", "set", 2, set),
    method!(WEAK_MAP "WeakMap", "has", 1, has),
    method!(WEAK_MAP "WeakMap", "getOrInsert", 2, get_or_insert),
    method!(WEAK_MAP "WeakMap", "getOrInsertComputed", 2, get_or_insert_computed),
    Member::tag("WeakMap"),
]);

pub static SET_CONSTRUCTOR: Spec =
    Spec::function(Native::class("WeakSet", 0, construct_set), &[Member::prototype(Intrinsic::WeakSetPrototype)]);

pub static SET_PROTOTYPE: Spec = Spec::object(&[
    Member::intrinsic("constructor", Intrinsic::WeakSet),
    method!(WEAK_SET "WeakSet", "delete", 1, delete),
    method!(WEAK_SET "WeakSet", "has", 1, has),
    method!(WEAK_SET "WeakSet", "add", 1, add),
    Member::tag("WeakSet"),
]);

fn create(vm: &mut Vm, class: &'static Class, new_target: Object, default: Intrinsic) -> Result<Object> {
    let (prototype, table) = (new_target.prototype_for_new(vm, default)?, WeakTable::new(vm)?);
    Ok(Object::new(vm, class, Some(prototype), &[table.into()]))
}

fn construct_map(vm: &mut Vm, new_target: Object, args: Args) -> Completion {
    let map = create(vm, &WEAK_MAP, new_target, Intrinsic::WeakMapPrototype)?;
    if !args.get(0).is_nullish() {
        let adder = adder(vm, map, key!("set"))?;
        for_each_entry(vm, args.get(0), |vm, key, value| adder.call(vm, map.into(), &[key, value]).map(drop))?;
    }
    Ok(map.into())
}

fn construct_set(vm: &mut Vm, new_target: Object, args: Args) -> Completion {
    let set = create(vm, &WEAK_SET, new_target, Intrinsic::WeakSetPrototype)?;
    if !args.get(0).is_nullish() {
        let adder = adder(vm, set, key!("add"))?;
        IteratorRecord::open(vm, args.get(0))?.for_each(vm, |vm, key| adder.call(vm, set.into(), &[key]).map(drop))?;
    }
    Ok(set.into())
}

/// The value, if it can be held weakly. Otherwise the error is `complaint` and the value.
#[inline]
pub(crate) fn weakly(vm: &mut Vm, value: Value, complaint: &str) -> Completion {
    if value.can_be_held_weakly() { Ok(value) } else { Err(vm.type_error_about(complaint, value, "")) }
}

fn map_key(vm: &mut Vm, args: Args) -> Completion {
    weakly(vm, args.get(0), "Invalid value used as weak map key: ")
}

/// An object of either class.
#[derive(Clone, Copy)]
struct Weak(Object);

impl Weak {
    fn table(self) -> WeakTable {
        WeakTable::assume(self.0.internal(0))
    }

    fn store(self, vm: &mut Vm, key: Value, value: Value) -> Completion {
        let table = self.table().set(vm, key, value)?;
        if table != self.table() {
            self.0.set_internal(vm, 0, table);
        }
        Ok(self.0.into())
    }

    fn get(self, vm: &mut Vm, args: Args) -> Completion {
        Ok(self.table().get(vm, args.get(0)).unwrap_or(Value::UNDEFINED))
    }

    fn has(self, vm: &mut Vm, args: Args) -> Completion {
        Ok(self.table().get(vm, args.get(0)).is_some().into())
    }

    fn delete(self, vm: &mut Vm, args: Args) -> Completion {
        Ok(self.table().delete(vm, args.get(0)).into())
    }

    fn set(self, vm: &mut Vm, args: Args) -> Completion {
        map_key(vm, args).and_then(|key| self.store(vm, key, args.get(1)))
    }

    fn add(self, vm: &mut Vm, args: Args) -> Completion {
        weakly(vm, args.get(0), "Invalid value used in weak set: ").and_then(|key| self.store(vm, key, Value::TRUE))
    }

    fn get_or_insert(self, vm: &mut Vm, args: Args) -> Completion {
        self.table().get(vm, args.get(0)).map_or_else(|| self.set(vm, args).map(|_| args.get(1)), Ok)
    }

    fn get_or_insert_computed(self, vm: &mut Vm, args: Args) -> Completion {
        let (key, callback) = (map_key(vm, args)?, args.callback(vm, 1)?);
        if let Some(value) = self.table().get(vm, key) {
            return Ok(value);
        }
        let value = callback.call(vm, Value::UNDEFINED, &[key])?;
        self.store(vm, key, value).map(|_| value)
    }
}
