//! Defining classes and methods, private names, and property access through `super`.

use crate::object::PLAIN;
use crate::{Attributes, CellType, Completion, Descriptor, Intrinsic, JsString, Key, Object, Result, StringBuilder};
use crate::{Symbol, Value, Vm, key};

pub(super) fn define_class(vm: &mut Vm, constructor: Value, parent: Value) -> Completion {
    let constructor = Object::assume(constructor);
    let inherited = match parent {
        Value::HOLE => Some(vm.intrinsic(Intrinsic::ObjectPrototype)),
        Value::NULL => None,
        _ => inherit(vm, constructor, parent)?,
    };
    let prototype = Object::new_unique(vm, &PLAIN, inherited);
    prototype.put(vm, key!("constructor"), constructor, Attributes::HIDDEN)?;
    constructor.put(vm, key!("prototype"), prototype, Attributes::empty())?;
    Ok(prototype.into())
}

/// Links a constructor to its parent, and gives what its instances inherit from.
fn inherit(vm: &mut Vm, constructor: Object, value: Value) -> Result<Option<Object>> {
    let Some(parent) = value.as_constructor(vm) else {
        let parent = vm.describe(value);
        return Err(vm.type_error(format_args!("Class extends value {parent} is not a constructor or null")));
    };
    let prototype = parent.get(vm, key!("prototype"))?;
    if !prototype.is_object() && !prototype.is_null() {
        let prototype = vm.describe(prototype);
        return Err(
            vm.type_error(format_args!("Class extends value does not have valid prototype property {prototype}"))
        );
    }
    constructor.ordinary_set_prototype(vm, Some(parent));
    Ok(prototype.as_object())
}

fn define(vm: &mut Vm, object: Value, key: Value, descriptor: Descriptor) -> Completion {
    let key = key.to_key(vm)?;
    Object::assume(object).define(vm, key, descriptor)?;
    Ok(object)
}

pub(super) fn define_method(vm: &mut Vm, object: Value, key: Value, method: Value) -> Completion {
    define(vm, object, key, Descriptor::data(method, Attributes::HIDDEN))
}

fn accessor(enumerable: Value) -> Descriptor {
    Descriptor { enumerable: enumerable.as_boolean(), configurable: Some(true), ..Descriptor::default() }
}

pub(super) fn define_getter(vm: &mut Vm, object: Value, key: Value, getter: Value, enumerable: Value) -> Completion {
    define(vm, object, key, Descriptor { get: Some(getter), ..accessor(enumerable) })
}

pub(super) fn define_setter(vm: &mut Vm, object: Value, key: Value, setter: Value, enumerable: Value) -> Completion {
    define(vm, object, key, Descriptor { set: Some(setter), ..accessor(enumerable) })
}

pub(super) fn set_function_name(vm: &mut Vm, closure: Value, key: Value, prefix: Value) -> Completion {
    let mut name = StringBuilder::new();
    name.push(vm, JsString::assume(prefix))?;
    match key.as_symbol().map(Symbol::description) {
        Some(None) => {}
        Some(Some(description)) => {
            name.push_str(vm, "[")?;
            name.push(vm, description)?;
            name.push_str(vm, "]")?;
        }
        None => {
            let text = key.to_string(vm)?;
            name.push(vm, text)?;
        }
    }
    let name = name.finish(vm)?;
    Object::assume(closure).put(vm, key!("name"), name, Attributes::CONFIGURABLE)?;
    Ok(closure)
}

pub(super) fn new_private_name(vm: &mut Vm, description: Value) -> Completion {
    Symbol::new(vm, description.as_string(), Symbol::PRIVATE).map(Value::from)
}

pub(super) fn has_private(vm: &mut Vm, object: Value, key: Value) -> Completion {
    let key = Key::from(Symbol::assume(key));
    let Some(object) = object.as_object() else {
        let value = vm.describe(object);
        return Err(vm.type_error(format_args!("Cannot use 'in' operator to search for '{key}' in {value}")));
    };
    Ok(object.find(vm, key).is_some().into())
}

/// The object on which a reference starts its search, and its key.
fn resolve(vm: &mut Vm, object: Value, key: Value, verb: &str, participle: &str) -> Result<(Object, Key)> {
    let Some(start) = object.lookup_start(vm) else {
        let key = vm.describe(key);
        return Err(vm.type_error(format_args!("Cannot {verb} properties of {object:?} ({participle} '{key}')")));
    };
    Ok((start, key.to_key(vm)?))
}

pub(super) fn get_for(vm: &mut Vm, object: Value, key: Value, receiver: Value) -> Completion {
    let (object, key) = resolve(vm, object, key, "read", "reading")?;
    object.get_for(vm, key, receiver)
}

pub(super) fn set_for(
    vm: &mut Vm,
    object: Value,
    key: Value,
    value: Value,
    receiver: Value,
    strict: Value,
) -> Completion {
    let (object, key) = resolve(vm, object, key, "set", "setting")?;
    if !object.set_for(vm, key, value, receiver)? && strict.is_truthy() {
        return Err(vm.failed_assignment(receiver, key));
    }
    Ok(value)
}

pub(super) fn delete_strictly(vm: &mut Vm, object: Value, key: Value) -> Completion {
    let (object, key) = (object.to_object(vm)?, key.to_key(vm)?);
    object.delete_or_throw(vm, key).map(|()| Value::TRUE)
}
