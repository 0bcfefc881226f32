//! Property descriptors to and from the objects that scripts describe them with.

use windlass_vm::{Attributes, Completion, Descriptor, Key, Object, Property, Result, Value, Vm, key};

/// `ToPropertyDescriptor`
pub fn to_descriptor(vm: &mut Vm, value: Value) -> Result<Descriptor> {
    let Some(object) = value.as_object() else {
        return Err(vm.type_error_about("Property description must be an object: ", value, ""));
    };
    let function = |vm: &mut Vm, key: Key, complaint: &str| match object.get_if_present(vm, key)? {
        Some(value) if !value.is_callable() && !value.is_undefined() => Err(vm.type_error_about(complaint, value, "")),
        function => Ok(function),
    };
    let descriptor = Descriptor {
        enumerable: object.get_if_present(vm, key!("enumerable"))?.map(Value::is_truthy),
        configurable: object.get_if_present(vm, key!("configurable"))?.map(Value::is_truthy),
        value: object.get_if_present(vm, key!("value"))?,
        writable: object.get_if_present(vm, key!("writable"))?.map(Value::is_truthy),
        get: function(vm, key!("get"), "Getter must be a function: ")?,
        set: function(vm, key!("set"), "Setter must be a function: ")?,
    };
    if descriptor.is_accessor() && descriptor.is_data() {
        return Err(vm.type_error(
            "Invalid property descriptor. Cannot both specify accessors and a value or writable attribute",
        ));
    }
    Ok(descriptor)
}

/// `FromPropertyDescriptor`
pub fn from_descriptor(vm: &mut Vm, descriptor: Descriptor) -> Completion {
    let object = Object::plain(vm);
    let fields = [
        (key!("value"), descriptor.value),
        (key!("writable"), descriptor.writable.map(Value::from)),
        (key!("get"), descriptor.get),
        (key!("set"), descriptor.set),
        (key!("enumerable"), descriptor.enumerable.map(Value::from)),
        (key!("configurable"), descriptor.configurable.map(Value::from)),
    ];
    for (key, value) in fields {
        value.map_or(Ok(()), |value| object.put(vm, key, value, Attributes::DEFAULT))?;
    }
    Ok(object.into())
}

/// The descriptor object of an own property, or `undefined`.
pub fn own_descriptor(vm: &mut Vm, object: Object, key: Value) -> Completion {
    let key = key.to_key(vm)?;
    let describe = |vm: &mut Vm, property: Property| from_descriptor(vm, property.into());
    object.get_own_property(vm, key)?.map_or(Ok(Value::UNDEFINED), |property| describe(vm, property))
}
