//! `Iterator`: the constructor, `from`, and the methods that consume an iterator at once.

mod adapters;
mod helper;
mod zip;

pub use helper::PROTOTYPE as HELPER_PROTOTYPE;

use windlass_vm::object::PLAIN;
use windlass_vm::operators::ordinary_has_instance;
use windlass_vm::{
    Args, Array, Class, Completion, Intrinsic, IteratorRecord, Key, Member, Native, Object, Result, Spec, Value, Vm,
    key, name,
};

/// Its internal slots are the two halves of an [`IteratorRecord`].
static WRAPPER: Class = Class::new("Iterator", 2);

pub static CONSTRUCTOR: Spec = Spec::function(
    Native::class("Iterator", 0, construct),
    &[
        Member::prototype(Intrinsic::IteratorPrototype),
        Member::method("from", 1, from),
        Member::method("concat", 0, adapters::concat),
        Member::method("zip", 1, zip::zip),
        Member::method("zipKeyed", 1, zip::zip_keyed),
    ],
);

/// A method that gets the record of its receiver, and what `$check` makes of its arguments.
macro_rules! method {
    ($name:literal, $length:literal, $check:expr, $run:expr) => {
        Member::method($name, $length, |vm, this, args| {
            let (record, checked) = receive(vm, this, $name, |vm| $check(vm, args))?;
            $run(vm, record, checked)
        })
    };
}

pub static PROTOTYPE: Spec = Spec::object(&[
    Member::accessor(
        "constructor",
        |vm, _, _| Ok(vm.intrinsic(Intrinsic::Iterator).into()),
        Some(|vm, this, args| set_on_heir(vm, this, key!("constructor"), args.get(0))),
    ),
    method!("reduce", 1, reducer, reduce),
    method!("toArray", 0, |_, _| Ok(()), to_array),
    method!("forEach", 1, callback, |vm, record, it| search(vm, record, it, None).map(|_| Value::UNDEFINED)),
    method!("some", 1, callback, |vm, record, it| search(vm, record, it, Some(true)).map(|it| it.is_some().into())),
    method!("every", 1, callback, |vm, record, it| search(vm, record, it, Some(false)).map(|it| it.is_none().into())),
    method!("find", 1, callback, |vm, record, it| Ok(search(vm, record, it, Some(true))?.unwrap_or(Value::UNDEFINED))),
    method!("includes", 1, sought, includes),
    method!("map", 1, callback, adapters::map),
    method!("filter", 1, callback, adapters::filter),
    method!("take", 1, adapters::limit, adapters::take),
    method!("drop", 1, adapters::limit, adapters::drop),
    method!("flatMap", 1, callback, adapters::flat_map),
    method!("chunks", 1, adapters::size, adapters::chunks),
    method!("windows", 1, adapters::window_options, adapters::windows),
    Member::method("@@iterator", 0, |_, this, _| Ok(this)),
    Member::method("@@dispose", 0, |vm, this, _| call_return(vm, this).map(|_| Value::UNDEFINED)),
    Member::accessor(
        "@@toStringTag",
        |_, _, _| Ok(name!("Iterator").into()),
        Some(|vm, this, args| set_on_heir(vm, this, key!("@@toStringTag"), args.get(0))),
    ),
]);

pub static WRAPPER_PROTOTYPE: Spec = Spec::object(&[
    Member::method("next", 0, |vm, this, _| {
        wrapped(vm, this, "%WrapForValidIteratorPrototype%.next")?.call_next(vm, &[])
    }),
    Member::method("return", 0, |vm, this, _| {
        let iterator = wrapped(vm, this, "%WrapForValidIteratorPrototype%.return")?.iterator;
        Ok(call_return(vm, iterator.into())?.unwrap_or_else(|| vm.iterator_result(Value::UNDEFINED, true)))
    }),
])
.inheriting(Intrinsic::IteratorPrototype);

fn construct(vm: &mut Vm, new_target: Object, args: Args) -> Completion {
    if new_target == args.callee {
        return Err(vm.type_error("Abstract class Iterator not directly constructable"));
    }
    let prototype = new_target.prototype_for_new(vm, Intrinsic::IteratorPrototype)?;
    Ok(Object::new(vm, &PLAIN, Some(prototype), &[]).into())
}

fn from(vm: &mut Vm, _: Value, args: Args) -> Completion {
    let source = args.get(0);
    if !source.is_object() && !source.is_string() {
        return Err(vm.type_error("Iterator.from called on non-object"));
    }
    let iterator = source.get_method(vm, key!("@@iterator"))?.map_or(Ok(source), |it| it.call(vm, source, &[]))?;
    let iterator = iterator.as_object().ok_or_else(|| vm.not_a("an iterator", iterator))?;
    let record = IteratorRecord::direct(vm, iterator)?;
    let constructor = vm.intrinsic(Intrinsic::Iterator);
    if ordinary_has_instance(vm, constructor, iterator.into())? {
        return Ok(iterator.into());
    }
    Ok(Object::builtin(vm, &WRAPPER, Intrinsic::WrapForValidIteratorPrototype, &[iterator.into(), record.next]).into())
}

fn wrapped(vm: &mut Vm, this: Value, method: &str) -> Result<IteratorRecord> {
    this.receiver(vm, &WRAPPER, method).map(|wrapper| IteratorRecord::load(wrapper, 0))
}

fn call_return(vm: &mut Vm, iterator: Value) -> Result<Option<Value>> {
    iterator.get_method(vm, key!("return"))?.map(|method| method.call(vm, iterator, &[])).transpose()
}

/// `GetIteratorFlattenable`, rejecting primitives.
fn flattenable(vm: &mut Vm, value: Value) -> Result<IteratorRecord> {
    let object = value.as_object().ok_or_else(|| vm.not_a("an iterator or an iterable object", value))?;
    if value.as_untouched_array(vm).is_some() {
        return IteratorRecord::open(vm, value);
    }
    match value.get_method(vm, key!("@@iterator"))? {
        Some(method) => IteratorRecord::from_method(vm, value, method),
        None => IteratorRecord::direct(vm, object),
    }
}

/// `SetterThatIgnoresPrototypeProperties`
fn set_on_heir(vm: &mut Vm, this: Value, key: Key, value: Value) -> Completion {
    let object = this.as_object().ok_or_else(|| vm.not_a("an object", this))?;
    if vm.is_intrinsic(object, Intrinsic::IteratorPrototype) {
        return Err(vm.type_error(format_args!("Cannot assign to read only property '{key}' of Iterator.prototype")));
    }
    if object.has_own_property(vm, key)? { object.set(vm, key, value) } else { object.create(vm, key, value) }?;
    Ok(Value::UNDEFINED)
}

/// How each method starts. The iterator is closed if the arguments are wrong.
fn receive<T>(
    vm: &mut Vm,
    this: Value,
    method: &str,
    check: impl FnOnce(&mut Vm) -> Result<T>,
) -> Result<(IteratorRecord, T)> {
    let Some(iterator) = this.as_object() else {
        return Err(vm.type_error(format_args!("Iterator.prototype.{method} called on non-object")));
    };
    let checked = check(vm).map_err(|throw| IteratorRecord { iterator, next: Value::UNDEFINED }.abort(vm, throw))?;
    Ok((IteratorRecord::direct(vm, iterator)?, checked))
}

fn callback(vm: &mut Vm, args: Args) -> Result<Object> {
    args.callback(vm, 0)
}

fn reducer(vm: &mut Vm, args: Args) -> Result<(Object, Option<Value>)> {
    Ok((args.callback(vm, 0)?, args.values.get(1).copied()))
}

fn reduce(vm: &mut Vm, mut record: IteratorRecord, (reducer, initial): (Object, Option<Value>)) -> Completion {
    let first = if initial.is_some() { initial } else { record.step(vm)? };
    let mut accumulator = first.ok_or_else(|| vm.type_error("Reduce of a done iterator with no initial value"))?;
    let mut counter = u64::from(initial.is_none());
    record.for_each(vm, |vm, value| {
        accumulator = reducer.call(vm, Value::UNDEFINED, &[accumulator, value, counter.into()])?;
        counter += 1;
        Ok(())
    })?;
    Ok(accumulator)
}

fn to_array(vm: &mut Vm, record: IteratorRecord, (): ()) -> Completion {
    let array = Array::empty(vm);
    record.append_to(vm, array).map(|()| array.into())
}

/// Calls back for each value, and stops at the first for which the answer is the wanted one.
fn search(vm: &mut Vm, mut record: IteratorRecord, callback: Object, wanted: Option<bool>) -> Result<Option<Value>> {
    let mut counter = 0u64;
    while let Some(value) = record.step(vm)? {
        let answer =
            callback.call(vm, Value::UNDEFINED, &[value, counter.into()]).map_err(|it| record.abort(vm, it))?;
        if wanted == Some(answer.is_truthy()) {
            return record.close(vm).map(|()| Some(value));
        }
        counter += 1;
    }
    Ok(None)
}

/// The value that `includes` looks for, and how many it skips.
fn sought(vm: &mut Vm, args: Args) -> Result<(Value, f64)> {
    let skipped = args.get(1).defined().unwrap_or(0.into());
    let count =
        skipped.as_number().filter(|count| count.trunc() == *count).ok_or_else(|| vm.not_a("an integer", skipped))?;
    Ok((args.get(0), adapters::check_count(vm, count)?))
}

fn includes(vm: &mut Vm, mut record: IteratorRecord, (sought, mut skipped): (Value, f64)) -> Completion {
    while let Some(value) = record.step(vm)? {
        if skipped > 0.0 {
            skipped -= 1.0;
        } else if value.same_value_zero(vm, sought)? {
            return record.close(vm).map(|()| Value::TRUE);
        }
    }
    Ok(Value::FALSE)
}
