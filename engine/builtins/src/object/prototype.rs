//! `Object.prototype`, with the accessor methods of Annex B.

use super::{prototype_value, set_prototype_or_throw};
use crate::array::is_array;
use windlass_vm::{
    Accessor, Args, Completion, Descriptor, Intrinsic, JsString, Member, Object, Property, Spec, Value, Vm, key, name,
};

pub static PROTOTYPE: Spec = Spec {
    prototype: None,
    ..Spec::object(&[
        Member::intrinsic("constructor", Intrinsic::Object),
        Member::method("__defineGetter__", 2, |vm, this, args| {
            define_accessor(vm, this, args, Descriptor { get: Some(args.get(1)), ..Descriptor::default() })
        }),
        Member::method("__defineSetter__", 2, |vm, this, args| {
            define_accessor(vm, this, args, Descriptor { set: Some(args.get(1)), ..Descriptor::default() })
        }),
        Member::method("hasOwnProperty", 1, |vm, this, args| {
            let key = args.get(0).to_key(vm)?;
            this.to_object(vm)?.has_own_property(vm, key).map(Value::from)
        }),
        Member::method("__lookupGetter__", 1, |vm, this, args| look_up_accessor(vm, this, args, Accessor::getter)),
        Member::method("__lookupSetter__", 1, |vm, this, args| look_up_accessor(vm, this, args, Accessor::setter)),
        Member::method("isPrototypeOf", 1, |vm, this, args| {
            let Some(object) = args.get(0).as_object() else { return Ok(Value::FALSE) };
            let prototype = this.to_object(vm)?;
            object.inherits_from(vm, prototype).map(Value::from)
        }),
        Member::method("propertyIsEnumerable", 1, |vm, this, args| {
            let key = args.get(0).to_key(vm)?;
            this.to_object(vm)?.is_enumerable(vm, key).map(Value::from)
        }),
        Member::method("toString", 0, |vm, this, _| to_string(vm, this)),
        Member::method("valueOf", 0, |vm, this, _| this.to_object(vm).map(Value::from)),
        Member::accessor(
            "__proto__",
            |vm, this, _| this.to_object(vm)?.get_prototype(vm).map(prototype_value),
            Some(set_proto),
        ),
        Member::method("toLocaleString", 0, |vm, this, _| this.invoke(vm, key!("toString"), &[])),
    ])
};

fn define_accessor(vm: &mut Vm, this: Value, args: Args, half: Descriptor) -> Completion {
    let object = this.to_object(vm)?;
    args.callback(vm, 1)?;
    let key = args.get(0).to_key(vm)?;
    object.define(vm, key, Descriptor { enumerable: Some(true), configurable: Some(true), ..half })?;
    Ok(Value::UNDEFINED)
}

fn look_up_accessor(vm: &mut Vm, this: Value, args: Args, half: fn(Accessor) -> Value) -> Completion {
    let (mut link, key) = (Some(this.to_object(vm)?), args.get(0).to_key(vm)?);
    while let Some(object) = link {
        if let Some(property) = object.get_own_property(vm, key)? {
            return Ok(Property::accessor(property).map_or(Value::UNDEFINED, half));
        }
        link = object.get_prototype(vm)?;
        vm.poll()?;
    }
    Ok(Value::UNDEFINED)
}

fn set_proto(vm: &mut Vm, this: Value, args: Args) -> Completion {
    let prototype = args.get(0);
    if this.is_nullish() {
        return Err(vm.type_error("set Object.prototype.__proto__ called on null or undefined"));
    }
    if let Some(object) = this.as_object().filter(|_| prototype.is_object() || prototype.is_null()) {
        set_prototype_or_throw(vm, object, prototype.as_object())?;
    }
    Ok(Value::UNDEFINED)
}

/// `Object.prototype.toString`
pub fn to_string(vm: &mut Vm, this: Value) -> Completion {
    if this.is_nullish() {
        return Ok(if this.is_null() { name!("[object Null]") } else { name!("[object Undefined]") }.into());
    }
    let object = this.to_object(vm)?;
    let builtin = if is_array(vm, this)? { name!("[object Array]") } else { builtin_text(vm, object) };
    match object.get(vm, key!("@@toStringTag"))?.as_string() {
        Some(tag) => JsString::join(vm, &[name!("[object "), tag, name!("]")].map(Value::from)).map(Value::from),
        None => Ok(builtin.into()),
    }
}

fn builtin_text(vm: &Vm, object: Object) -> JsString {
    match object.class(vm).name {
        _ if object.is_callable() => name!("[object Function]"),
        "Arguments" => name!("[object Arguments]"),
        "Boolean" => name!("[object Boolean]"),
        "Date" => name!("[object Date]"),
        "Error" => name!("[object Error]"),
        "Number" => name!("[object Number]"),
        "RegExp" => name!("[object RegExp]"),
        "String" => name!("[object String]"),
        _ => name!("[object Object]"),
    }
}
