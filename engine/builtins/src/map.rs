//! `Map`.

use crate::object::{for_each_entry, group_by};
use windlass_vm::collection::{self, Collection, MAP};
use windlass_vm::iterators::{MAP_ITERATOR, Yields};
use windlass_vm::{
    Args, Array, CellType, Completion, Intrinsic, Key, Member, Native, NativeFunction, Object, Result, Spec, Value, Vm,
    key,
};

/// A function that starts by checking that its receiver is a collection of a class.
macro_rules! on_collection {
    ($class:ident $constructor:literal, $name:literal, |$vm:ident, $this:ident, $args:pat_param| $body:expr) => {
        |$vm, this, $args| {
            let $this = Collection::receiver($vm, this, &$class, concat!($constructor, ".prototype.", $name))?;
            $body
        }
    };
}
pub(crate) use on_collection;

macro_rules! method {
    ($name:literal, $length:literal, $($function:tt)*) => {
        Member::method($name, $length, on_collection!(MAP "Map", $name, $($function)*))
    };
}

pub static CONSTRUCTOR: Spec = Spec::function(
    Native::class("Map", 0, construct),
    &[Member::prototype(Intrinsic::MapPrototype), Member::method("groupBy", 2, group_into_map), Member::species()],
);

pub static PROTOTYPE: Spec = Spec::object(&[
    Member::intrinsic("constructor", Intrinsic::Map),
    method!("get", 1, |vm, map, args| Ok(map.get(vm, args.get(0))?.unwrap_or(Value::UNDEFINED))),
    method!("set", 2, |vm, map, args| map.set(vm, args.get(0), args.get(1)).map(|()| map.into())),
    method!("has", 1, |vm, map, args| map.has(vm, args.get(0)).map(Value::from)),
    method!("delete", 1, |vm, map, args| map.delete(vm, args.get(0)).map(Value::from)),
    method!("clear", 0, |vm, map, _| clear(vm, map)),
    method!("entries", 0, |vm, map, _| Ok(map.iterator(vm, Yields::Entries).into())),
    method!("forEach", 1, |vm, map, args| for_each(vm, map, args)),
    method!("keys", 0, |vm, map, _| Ok(map.iterator(vm, Yields::Keys).into())),
    Member::getter("size", on_collection!(MAP "Map", "size", |vm, map, _| Ok(map.table().len().into()))),
    method!("values", 0, |vm, map, _| Ok(map.iterator(vm, Yields::Values).into())),
    method!("getOrInsert", 2, |vm, map, args| get_or_insert(vm, map, args.get(0), |_| Ok(args.get(1)))),
    method!("getOrInsertComputed", 2, |vm, map, args| {
        let (callback, key) = (args.callback(vm, 1)?, args.get(0).to_collection_key());
        get_or_insert(vm, map, key, |vm| callback.call(vm, Value::UNDEFINED, &[key]))
    }),
    Member::tag("Map"),
    Member::alias("@@iterator", "entries"),
]);

pub static ITERATOR_PROTOTYPE: Spec =
    Spec::object(&[Member::next(step), Member::tag("Map Iterator")]).inheriting(Intrinsic::IteratorPrototype);

fn step(vm: &mut Vm, this: Value) -> Result<Option<Value>> {
    let iterator = this.receiver(vm, &MAP_ITERATOR, "Map Iterator.prototype.next")?;
    collection::step(vm, iterator)
}

/// The method through which a collection's constructor adds what it is given.
pub(crate) fn adder(vm: &mut Vm, collection: Object, key: Key) -> Result<Object> {
    let adder = collection.get(vm, key)?;
    adder.as_callable().ok_or_else(|| {
        let (adder, collection) = (vm.describe(adder), vm.describe(collection.into()));
        vm.type_error(format_args!(
            "'{adder}' returned for property '{key}' of object '{collection}' is not a function"
        ))
    })
}

/// Whether a function is the standard method of a built-in object.
pub(crate) fn is_standard(function: Object, owner: Intrinsic, key: Key) -> bool {
    let origin = Value::from(function).cast::<NativeFunction>().and_then(NativeFunction::origin);
    origin.is_some_and(|(object, name)| object == owner && name.key() == key)
}

fn construct(vm: &mut Vm, new_target: Object, args: Args) -> Completion {
    let map = Collection::for_new(vm, &MAP, new_target)?;
    if !args.get(0).is_nullish() {
        let adder = adder(vm, map.object(), key!("set"))?;
        let standard = is_standard(adder, Intrinsic::MapPrototype, key!("set"));
        for_each_entry(vm, args.get(0), |vm, key, value| {
            if standard { map.set(vm, key, value) } else { adder.call(vm, map.into(), &[key, value]).map(drop) }
        })?;
    }
    Ok(map.into())
}

fn group_into_map(vm: &mut Vm, _: Value, args: Args) -> Completion {
    let groups = Collection::new(vm, &MAP);
    group_by(vm, args, |vm, key| get_or_insert(vm, groups, key, |vm| Ok(Array::empty(vm).into())).map(Array::assume))?;
    Ok(groups.into())
}

fn get_or_insert(vm: &mut Vm, map: Collection, key: Value, make: impl FnOnce(&mut Vm) -> Completion) -> Completion {
    if let Some(value) = map.get(vm, key)? {
        return Ok(value);
    }
    let value = make(vm)?;
    map.set(vm, key, value).map(|()| value)
}

pub(crate) fn clear(vm: &mut Vm, collection: Collection) -> Completion {
    collection.clear(vm);
    Ok(Value::UNDEFINED)
}

pub(crate) fn for_each(vm: &mut Vm, collection: Collection, args: Args) -> Completion {
    let callback = args.callback(vm, 0)?;
    for (key, value) in collection.cursor() {
        callback.call(vm, args.get(1), &[value, key, collection.into()])?;
    }
    Ok(Value::UNDEFINED)
}
