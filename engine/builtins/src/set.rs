//! `Set`.

use crate::map::{adder, clear, for_each, is_standard, on_collection};
use windlass_vm::collection::{self, Collection, SET};
use windlass_vm::iterators::{SET_ITERATOR, Yields};
use windlass_vm::{Args, Completion, Intrinsic, IteratorRecord, Member, Native, Object, Result, Spec, Value, Vm, key};

macro_rules! method {
    ($name:literal, $operation:ident) => {
        method!($name, 1, |vm, set, args| {
            let other = SetLike::new(vm, args.get(0), $name)?;
            $operation(vm, set, other).map(Value::from)
        })
    };
    ($name:literal, $length:literal, $($function:tt)*) => {
        Member::method($name, $length, on_collection!(SET "Set", $name, $($function)*))
    };
}

pub static CONSTRUCTOR: Spec = Spec::function(
    Native::class("Set", 0, construct),
    &[Member::prototype(Intrinsic::SetPrototype), Member::species()],
);

pub static PROTOTYPE: Spec = Spec::object(&[
    Member::intrinsic("constructor", Intrinsic::Set),
    method!("has", 1, |vm, set, args| set.has(vm, args.get(0)).map(Value::from)),
    method!("add", 1, |vm, set, args| set.add(vm, args.get(0)).map(|()| set.into())),
    method!("delete", 1, |vm, set, args| set.delete(vm, args.get(0)).map(Value::from)),
    method!("clear", 0, |vm, set, _| clear(vm, set)),
    method!("entries", 0, |vm, set, _| Ok(set.iterator(vm, Yields::Entries).into())),
    method!("forEach", 1, |vm, set, args| for_each(vm, set, args)),
    Member::getter("size", on_collection!(SET "Set", "size", |vm, set, _| Ok(set.table().len().into()))),
    method!("values", 0, |vm, set, _| Ok(set.iterator(vm, Yields::Keys).into())),
    Member::alias("keys", "values"),
    method!("union", union),
    method!("intersection", intersection),
    method!("difference", difference),
    method!("symmetricDifference", symmetric_difference),
    method!("isSubsetOf", is_subset_of),
    method!("isSupersetOf", is_superset_of),
    method!("isDisjointFrom", is_disjoint_from),
    Member::tag("Set"),
    Member::alias("@@iterator", "values"),
]);

pub static ITERATOR_PROTOTYPE: Spec =
    Spec::object(&[Member::next(step), Member::tag("Set Iterator")]).inheriting(Intrinsic::IteratorPrototype);

fn step(vm: &mut Vm, this: Value) -> Result<Option<Value>> {
    let iterator = this.receiver(vm, &SET_ITERATOR, "Set Iterator.prototype.next")?;
    collection::step(vm, iterator)
}

fn construct(vm: &mut Vm, new_target: Object, args: Args) -> Completion {
    let set = Collection::for_new(vm, &SET, new_target)?;
    if !args.get(0).is_nullish() {
        let adder = adder(vm, set.object(), key!("add"))?;
        let standard = is_standard(adder, Intrinsic::SetPrototype, key!("add"));
        IteratorRecord::open(vm, args.get(0))?.for_each(vm, |vm, key| {
            if standard { set.add(vm, key) } else { adder.call(vm, set.into(), &[key]).map(drop) }
        })?;
    }
    Ok(set.into())
}

/// A Set Record.
#[derive(Clone, Copy)]
struct SetLike {
    object: Object,
    size: f64,
    has: Object,
    keys: Object,
}

impl SetLike {
    /// `GetSetRecord`
    fn new(vm: &mut Vm, value: Value, method: &str) -> Result<SetLike> {
        let Some(object) = value.as_object() else {
            return Err(vm.type_error(format_args!("Set.prototype.{method} argument must be an object")));
        };
        let size = object.get(vm, key!("size"))?.to_number(vm)?.trunc();
        if size.is_nan() {
            return Err(vm.type_error("The .size property must not be NaN"));
        } else if size < 0.0 {
            return Err(vm.range_error(format_args!("{size} is an invalid size")));
        }
        let mut function = |key| {
            let function = object.get(vm, key)?.as_callable();
            function.ok_or_else(|| vm.type_error(format_args!("The .{key} property is not a function")))
        };
        Ok(SetLike { object, size, has: function(key!("has"))?, keys: function(key!("keys"))? })
    }

    fn is_smaller_than(self, set: Collection) -> bool {
        self.size < set.table().len() as f64
    }

    fn has(self, vm: &mut Vm, key: Value) -> Result<bool> {
        self.has.call(vm, self.object.into(), &[key]).map(Value::is_truthy)
    }

    fn keys(self, vm: &mut Vm) -> Result<IteratorRecord> {
        match self.keys.call(vm, self.object.into(), &[])?.as_object() {
            Some(iterator) => IteratorRecord::direct(vm, iterator),
            None => Err(vm.type_error("Result of the keys method is not an object")),
        }
    }

    /// Whether this has each key of a set, or else lacks each.
    fn answers_alike(self, vm: &mut Vm, set: Collection, answer: bool) -> Result<bool> {
        for (key, _) in set.cursor() {
            if self.has(vm, key)? != answer {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether a set has each of these keys, or else lacks each.
    fn is_answered_alike(self, vm: &mut Vm, set: Collection, answer: bool) -> Result<bool> {
        let mut keys = self.keys(vm)?;
        while let Some(key) = keys.step(vm)? {
            if set.has(vm, key)? != answer {
                return keys.close(vm).map(|()| false);
            }
        }
        Ok(true)
    }
}

fn union(vm: &mut Vm, set: Collection, other: SetLike) -> Result<Collection> {
    let (keys, result) = (other.keys(vm)?, set.copy_set(vm)?);
    keys.for_each(vm, |vm, key| result.add(vm, key)).map(|()| result)
}

fn intersection(vm: &mut Vm, set: Collection, other: SetLike) -> Result<Collection> {
    let result = Collection::new(vm, &SET);
    if other.is_smaller_than(set) {
        other.keys(vm)?.for_each(vm, |vm, key| if set.has(vm, key)? { result.add(vm, key) } else { Ok(()) })?;
    } else {
        set.cursor().try_for_each(|(key, _)| if other.has(vm, key)? { result.add(vm, key) } else { Ok(()) })?;
    }
    Ok(result)
}

fn difference(vm: &mut Vm, set: Collection, other: SetLike) -> Result<Collection> {
    let result = set.copy_set(vm)?;
    let delete = |vm: &mut Vm, key| result.delete(vm, key).map(drop);
    if other.is_smaller_than(set) {
        other.keys(vm)?.for_each(vm, delete)?;
    } else {
        result.cursor().try_for_each(|(key, _)| if other.has(vm, key)? { delete(vm, key) } else { Ok(()) })?;
    }
    Ok(result)
}

fn symmetric_difference(vm: &mut Vm, set: Collection, other: SetLike) -> Result<Collection> {
    let (keys, result) = (other.keys(vm)?, set.copy_set(vm)?);
    keys.for_each(
        vm,
        |vm, key| if set.has(vm, key)? { result.delete(vm, key).map(drop) } else { result.add(vm, key) },
    )?;
    Ok(result)
}

fn is_subset_of(vm: &mut Vm, set: Collection, other: SetLike) -> Result<bool> {
    Ok(!other.is_smaller_than(set) && other.answers_alike(vm, set, true)?)
}

fn is_superset_of(vm: &mut Vm, set: Collection, other: SetLike) -> Result<bool> {
    Ok(other.size <= set.table().len() as f64 && other.is_answered_alike(vm, set, true)?)
}

fn is_disjoint_from(vm: &mut Vm, set: Collection, other: SetLike) -> Result<bool> {
    if other.is_smaller_than(set) {
        other.is_answered_alike(vm, set, false)
    } else {
        other.answers_alike(vm, set, false)
    }
}
