//! The iterator over a string's code points.

use super::{code_point_at, receiver};
use windlass_vm::{Args, Class, Completion, Intrinsic, JsString, Member, Object, Result, Spec, Value, Vm};

static ITERATOR: Class = Class::new("String Iterator", 2);

const STRING: usize = 0;
const INDEX: usize = 1;

pub(crate) static ITERATOR_PROTOTYPE: Spec =
    Spec::object(&[Member::next(step), Member::tag("String Iterator")]).inheriting(Intrinsic::IteratorPrototype);

pub fn iterate(vm: &mut Vm, this: Value, _: Args) -> Completion {
    let string = receiver(vm, this, "[Symbol.iterator]")?;
    Ok(Object::builtin(vm, &ITERATOR, Intrinsic::StringIteratorPrototype, &[string.into(), 0.into()]).into())
}

fn step(vm: &mut Vm, this: Value) -> Result<Option<Value>> {
    let iterator = this.receiver(vm, &ITERATOR, "String Iterator.prototype.next")?;
    let units = iterator.internal(STRING).as_string().expect("the slot holds a string").units(vm)?;
    let index = iterator.internal(INDEX).as_int32().expect("the slot holds an index") as usize;
    let Some((_, length)) = code_point_at(units, index) else { return Ok(None) };
    iterator.set_internal(vm, INDEX, index + length);
    Ok(Some(JsString::from_units(vm, units.slice(index..index + length))?.into()))
}
