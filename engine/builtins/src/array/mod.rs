//! `Array`. Each method follows the specification on any object, after a shortcut for a *regular* array, whose
//! elements are all there is to its indices.

mod callbacks;
mod copying;
mod editing;
mod from_async;
pub mod iterator;
mod join;
mod output;
mod search;
mod sequence;
pub mod sort;

pub use output::Output;
pub use sequence::Sequence;

use crate::proxy;
use windlass_vm::iterators::Yields;
use windlass_vm::object::PLAIN;
use windlass_vm::{
    Args, Array, ArrayFlags, Attributes, Completion, Definition, Intrinsic, IteratorRecord, Key, Member, Native,
    Object, Result, Shell, Spec, Value, Vm, key,
};

pub static CONSTRUCTOR: Spec = Spec::function(
    Native::new("Array", 1, |vm, _, args| construct(vm, args.callee, args)).constructor(construct),
    &[
        Member::prototype(Intrinsic::ArrayPrototype),
        Member::method("from", 1, from),
        Member::method("fromAsync", 1, from_async::from_async),
        Member::method("isArray", 1, |vm, _, args| is_array(vm, args.get(0)).map(Value::from)),
        Member::method("of", 0, of),
        Member::species(),
    ],
);

/// A method that a loop in JavaScript stands in for once it is hot.
macro_rules! looping {
    ($name:literal, $method:ident) => {
        Member::method($name, 1, |vm, this, args| {
            match vm.run_array_loop(const { windlass_vm::Name::of($name) }, this, args) {
                Some(completion) => completion,
                None => Sequence::of(vm, this, $name)?.$method(vm, args),
            }
        })
    };
}

/// A method that starts by making a [`Sequence`] of its receiver.
macro_rules! method {
    ($name:literal, $length:literal, $method:ident) => {
        Member::method($name, $length, |vm, this, args| Sequence::of(vm, this, $name)?.$method(vm, args))
    };
}

pub static PROTOTYPE: Spec = Spec {
    shell: Shell::Array,
    ..Spec::object(&[
        Member::intrinsic("constructor", Intrinsic::Array),
        method!("at", 1, at),
        Member::method("concat", 1, copying::concat),
        method!("copyWithin", 2, copy_within),
        Member::method("entries", 0, |vm, this, _| iterate(vm, this, Yields::Entries)),
        looping!("every", every),
        method!("fill", 1, fill),
        looping!("filter", filter),
        looping!("find", find),
        looping!("findIndex", find_index),
        method!("findLast", 1, find_last),
        method!("findLastIndex", 1, find_last_index),
        method!("flat", 0, flat),
        method!("flatMap", 1, flat_map),
        looping!("forEach", for_each),
        method!("includes", 1, includes),
        method!("indexOf", 1, index_of),
        method!("join", 1, join),
        Member::method("keys", 0, |vm, this, _| iterate(vm, this, Yields::Keys)),
        method!("lastIndexOf", 1, last_index_of),
        looping!("map", map),
        Member::method("pop", 0, editing::pop),
        Member::method("push", 1, editing::push),
        looping!("reduce", reduce),
        method!("reduceRight", 1, reduce_right),
        method!("reverse", 0, reverse),
        Member::method("shift", 0, editing::shift),
        method!("slice", 2, slice),
        looping!("some", some),
        Member::method("sort", 1, sort::sort),
        method!("splice", 2, splice),
        method!("toLocaleString", 0, localized),
        method!("toReversed", 0, reversed),
        Member::method("toSorted", 1, sort::to_sorted),
        method!("toSpliced", 2, spliced),
        Member::intrinsic("toString", Intrinsic::ArrayToString),
        method!("unshift", 1, unshift),
        Member::intrinsic("values", Intrinsic::ArrayValues),
        method!("with", 2, with),
        Member::intrinsic("@@iterator", Intrinsic::ArrayValues),
        Member::new("@@unscopables", Definition::Computed(unscopables)).with(Attributes::CONFIGURABLE),
    ])
};

pub static VALUES: Spec =
    Spec::function(Native::new("values", 0, |vm, this, _| iterate(vm, this, Yields::Values)), &[]);
pub static TO_STRING: Spec = Spec::function(Native::new("toString", 0, join::to_string), &[]);

/// `IsArray`
#[inline(always)]
pub fn is_array(vm: &mut Vm, value: Value) -> Result<bool> {
    let Some(mut object) = value.as_object() else { return Ok(false) };
    while object.as_array().is_none() {
        if !proxy::is_proxy(vm, object) {
            return Ok(false);
        }
        object = proxy::target(vm, object, "IsArray")?;
    }
    Ok(true)
}

fn construct(vm: &mut Vm, new_target: Object, args: Args) -> Completion {
    let subclassed = new_target != args.callee;
    let prototype = subclassed.then(|| new_target.prototype_for_new(vm, Intrinsic::ArrayPrototype)).transpose()?;
    if let Some(length) = args.get(0).as_number().filter(|_| args.len() == 1) {
        let length = if f64::from(length as u32) == length { length as u64 } else { u64::MAX };
        return Array::new(vm, length, prototype).map(Value::from);
    } else if !subclassed {
        return Array::from_values(vm, args.values).map(Value::from);
    }
    let array = Array::new(vm, 0, prototype)?;
    array.extend(vm, args.values, ArrayFlags::of_all(args.values))?;
    Ok(array.into())
}

fn from(vm: &mut Vm, this: Value, args: Args) -> Completion {
    let items = args.get(0);
    let mapper = args.get(1).defined().map(|mapper| mapper.to_callable(vm)).transpose()?;
    let add = |vm: &mut Vm, output: Output, index: u64, item: Value| {
        let item = mapper.map_or(Ok(item), |mapper| mapper.call(vm, args.get(2), &[item, index.into()]))?;
        output.put(vm, index, item)
    };
    if items.is_nullish() {
        return Err(vm.not_a("iterable", items));
    }
    let Some(method) = items.get_method(vm, key!("@@iterator"))? else {
        let source = Sequence::of(vm, items, "from")?;
        let output = Output::from_constructor(vm, this, Some(source.length))?;
        for index in 0..source.length {
            source.get(vm, index).and_then(|item| add(vm, output, index, item))?;
        }
        return output.finish(vm, source.length);
    };
    let (output, iterator) =
        (Output::from_constructor(vm, this, None)?, IteratorRecord::from_method(vm, items, method)?);
    if let Some(array) = output.as_dense().filter(|_| mapper.is_none()) {
        return iterator.append_to(vm, array).map(|()| array.into());
    }
    let mut count = 0;
    iterator.for_each(vm, |vm, item| {
        count += 1;
        add(vm, output, count - 1, item)
    })?;
    output.finish(vm, count)
}

fn of(vm: &mut Vm, this: Value, args: Args) -> Completion {
    let output = Output::from_constructor(vm, this, Some(args.len() as u64))?;
    (0..).zip(args.values).try_for_each(|(index, &item)| output.put(vm, index, item))?;
    output.finish(vm, args.len() as u64)
}

fn iterate(vm: &mut Vm, this: Value, yields: Yields) -> Completion {
    let object = this.to_object(vm)?;
    Ok(iterator::new(vm, object, yields).into())
}

fn unscopables(vm: &mut Vm) -> Value {
    const NAMES: &str = "at copyWithin entries fill find findIndex findLast findLastIndex flat flatMap includes keys \
                         toReversed toSorted toSpliced values";
    let object = Object::new(vm, &PLAIN, None, &[]);
    for name in NAMES.split(' ') {
        let key = Key::intern(vm, name.as_bytes());
        object.put(vm, key, true, Attributes::DEFAULT).expect("small allocations do not fail");
    }
    object.into()
}
