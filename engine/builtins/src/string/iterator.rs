//! The iterator over a string's code points.

use super::{code_point_at, receiver};
use windlass_vm::intrinsics::CommonShape;
use windlass_vm::iterators::{self, POSITION, SOURCE, STRING_ITERATOR, Yields};
use windlass_vm::{Args, CellType, Completion, Intrinsic, JsString, Member, Result, Spec, Value, Vm};

pub(crate) static ITERATOR_PROTOTYPE: Spec =
    Spec::object(&[Member::next(step), Member::tag("String Iterator")]).inheriting(Intrinsic::IteratorPrototype);

pub fn iterate(vm: &mut Vm, this: Value, _: Args) -> Completion {
    let string = receiver(vm, this, "[Symbol.iterator]")?;
    Ok(iterators::new(vm, CommonShape::StringIterator, string, 0, Yields::Values).into())
}

fn step(vm: &mut Vm, this: Value) -> Result<Option<Value>> {
    let iterator = this.receiver(vm, &STRING_ITERATOR, "String Iterator.prototype.next")?;
    let Some(index) = iterators::position(iterator) else { return Ok(None) };
    let units = JsString::assume(iterator.internal(SOURCE)).units(vm)?;
    let Some((_, length)) = code_point_at(units, index) else { return Ok(None) };
    iterator.set_internal(vm, POSITION, index + length);
    Ok(Some(JsString::from_units(vm, units.slice(index..index + length))?.into()))
}
