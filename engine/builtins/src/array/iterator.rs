//! The iterator over arrays, typed arrays and other array-like objects.

use super::Sequence;
use windlass_vm::typed_array::TypedArray;
use windlass_vm::{Array, Class, Intrinsic, Member, Object, Result, Spec, Value, Vm};

pub static ARRAY_ITERATOR: Class = Class::new("Array Iterator", 3);

/// The object, or `undefined` once the iterator is done.
const SOURCE: usize = 0;
const INDEX: usize = 1;
const YIELDS: usize = 2;

#[derive(Clone, Copy)]
pub enum Yields {
    Keys,
    Values,
    Entries,
}

pub static PROTOTYPE: Spec =
    Spec::object(&[Member::next(step), Member::tag("Array Iterator")]).inheriting(Intrinsic::IteratorPrototype);

/// `CreateArrayIterator`
pub fn new(vm: &mut Vm, source: Object, yields: Yields) -> Object {
    let internals = [source.into(), Value::raw(0), Value::raw(yields as u64)];
    Object::builtin(vm, &ARRAY_ITERATOR, Intrinsic::ArrayIteratorPrototype, &internals)
}

fn step(vm: &mut Vm, this: Value) -> Result<Option<Value>> {
    let iterator = this.receiver(vm, &ARRAY_ITERATOR, "Array Iterator.prototype.next")?;
    let Some(source) = iterator.internal(SOURCE).as_object() else { return Ok(None) };
    let index = iterator.internal(INDEX).as_raw();
    let source = match Value::from(source).cast::<TypedArray>() {
        Some(typed) => Sequence::typed(source, typed.validate(vm, "Array Iterator.prototype.next")?),
        None => Sequence::new(vm, source)?,
    };
    if index >= source.length {
        iterator.set_internal(vm, SOURCE, Value::UNDEFINED);
        return Ok(None);
    }
    iterator.set_internal(vm, INDEX, Value::raw(index + 1));
    let yields = |yields: Yields| iterator.internal(YIELDS).as_raw() == yields as u64;
    if yields(Yields::Keys) {
        return Ok(Some(index.into()));
    }
    let item = source.get(vm, index)?;
    Ok(Some(if yields(Yields::Values) { item } else { Array::from_values(vm, &[index.into(), item])?.into() }))
}
