//! The instances of `Date`, which scripts often subtract and compare.

use crate::{CellType, Class, Intrinsic, Object, Protector, Shape, Value, Vm};

/// Its one internal slot is the time value.
pub static DATE: Class = Class::new("Date", 1);

/// Makes a date with the built-in prototype.
#[inline]
pub fn new(vm: &mut Vm, time: Value) -> Object {
    if let Some(shape) = vm.roots.date_shape {
        return Object::with_internals(vm, Shape::assume(shape), &[time]);
    }
    let date = Object::builtin(vm, &DATE, Intrinsic::DatePrototype, &[time]);
    vm.roots.date_shape = Some(date.shape(vm).into());
    date
}

/// The time value, if the object is a date whose conversion to a number no script has changed.
#[inline]
pub(crate) fn untouched_time(vm: &Vm, object: Object) -> Option<Value> {
    let is_untouched = vm.roots.date_shape == Some(object.shape(vm).into()) && vm.is_intact(Protector::DATE_VALUE);
    is_untouched.then(|| object.internal(0))
}
