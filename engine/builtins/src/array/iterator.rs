//! The iterator over arrays, typed arrays and other array-like objects.

use super::Sequence;
use windlass_vm::intrinsics::CommonShape;
use windlass_vm::iterators::{self, ARRAY_ITERATOR, POSITION, SOURCE, Yields};
use windlass_vm::typed_array::TypedArray;
use windlass_vm::{Array, CellType, Intrinsic, Member, Object, Result, Spec, Value, Vm};

pub static PROTOTYPE: Spec =
    Spec::object(&[Member::next(step), Member::tag("Array Iterator")]).inheriting(Intrinsic::IteratorPrototype);

/// `CreateArrayIterator`
pub fn new(vm: &mut Vm, source: Object, yields: Yields) -> Object {
    iterators::new(vm, CommonShape::ArrayIterator, source, 0, yields)
}

fn step(vm: &mut Vm, this: Value) -> Result<Option<Value>> {
    let iterator = this.receiver(vm, &ARRAY_ITERATOR, "Array Iterator.prototype.next")?;
    let Some(index) = iterators::position(iterator).map(|index| index as u64) else { return Ok(None) };
    let source = Object::assume(iterator.internal(SOURCE));
    let source = match Value::from(source).cast::<TypedArray>() {
        Some(typed) => Sequence::typed(source, typed.validate(vm, "Array Iterator.prototype.next")?),
        None => Sequence::new(vm, source)?,
    };
    if index >= source.length {
        iterator.set_internal(vm, POSITION, Value::UNDEFINED);
        return Ok(None);
    }
    iterator.set_internal(vm, POSITION, index + 1);
    Ok(Some(match Yields::of(iterator) {
        Yields::Keys => index.into(),
        Yields::Values => source.get(vm, index)?,
        Yields::Entries => source.get(vm, index).map(|item| Array::pair(vm, index.into(), item))?.into(),
    }))
}
