//! The `arguments` object as a function first gets it: an ordinary object with elements.

use crate::intrinsics::CommonShape;
use crate::{Accessor, Class, Closure, Intrinsic, Object, Result, Slots, Value, Vm};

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
    let object = Object::with_fields(vm, shape, &[values.len().into(), callee, iterator.into()]);
    object.set_elements(vm, elements);
    Ok(object)
}
