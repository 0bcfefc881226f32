//! The layout of the iterators over arrays, strings, maps and sets, which compiled code makes and steps too. Each has a
//! source, a position in it, and what it yields.

use crate::intrinsics::CommonShape;
use crate::{Class, Object, Value, Vm};

pub static ARRAY_ITERATOR: Class = Class::new("Array Iterator", 3);
pub static STRING_ITERATOR: Class = Class::new("String Iterator", 3);
pub static MAP_ITERATOR: Class = Class::new("Map Iterator", 3);
pub static SET_ITERATOR: Class = Class::new("Set Iterator", 3);

/// The internal slot with the object or the string, or with the table that a collection had at the last step.
pub const SOURCE: usize = 0;
/// The internal slot with the next index as a number, or `undefined` once the iterator is done.
pub const POSITION: usize = 1;
pub const YIELDS: usize = 2;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Yields {
    Keys,
    Values,
    Entries,
}

impl Yields {
    #[inline]
    pub fn of(iterator: Object) -> Yields {
        match iterator.internal(YIELDS).as_int32() {
            Some(0) => Yields::Keys,
            Some(1) => Yields::Values,
            _ => Yields::Entries,
        }
    }
}

/// Makes an iterator of one of the four classes, by its shape.
#[inline]
pub fn new(vm: &mut Vm, shape: CommonShape, source: impl Into<Value>, position: usize, yields: Yields) -> Object {
    let shape = vm.common_shape(shape);
    Object::with_internals(vm, shape, &[source.into(), position.into(), (yields as i32).into()])
}

/// The next index, unless the iterator is done.
#[inline]
pub fn position(iterator: Object) -> Option<usize> {
    let position = iterator.internal(POSITION);
    position.as_int32().map(|index| index as usize).or_else(|| Some(position.as_number()? as usize))
}
