//! The `arguments` object as a function first gets it: an ordinary object with elements.

use crate::intrinsics::CommonShape;
use crate::{Accessor, Class, Closure, Intrinsic, Kind, Object, Result, Slots, Value, Vm};

pub static ARGUMENTS: Class = Class::new("Arguments", 0);

/// `CreateUnmappedArgumentsObject`, but with the `callee` of a mapped one where the function is entitled to it.
pub fn new_arguments(vm: &mut Vm, callee: Closure, values: &[Value]) -> Result<Object> {
    let elements = Slots::new(vm, values, values.len())?;
    let function = callee.info().function();
    let (shape, callee) = if function.strict || !function.simple_parameters {
        let thrower = vm.intrinsic(Intrinsic::ThrowTypeError).into();
        (CommonShape::StrictArguments, Accessor::new(vm, thrower, thrower).into())
    } else {
        (CommonShape::SloppyArguments, callee.into())
    };
    let (shape, iterator) = (vm.common_shape(shape), vm.intrinsic(Intrinsic::ArrayValues));
    let storage = vm.alloc(Kind::Storage, 0, Object::FIRST_OVERFLOW);
    storage.init(Object::ELEMENTS, elements);
    // The shape's records were made for these fields.
    let words = [storage.into(), values.len().into(), callee, Value::from(iterator)];
    let object = vm.alloc(Kind::Object, shape.id(), Object::STORAGE + words.len());
    words.into_iter().enumerate().for_each(|(index, word)| object.init(Object::STORAGE + index, word));
    Ok(Object(object))
}
