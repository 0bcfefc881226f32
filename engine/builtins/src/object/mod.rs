//! The `Object` constructor and its functions.

mod prototype;

pub use prototype::{PROTOTYPE, to_string};

use crate::descriptor::{from_descriptor, own_descriptor, to_descriptor};
use windlass_vm::ArrayFlags;
use windlass_vm::cache::Access;
use windlass_vm::object::PLAIN;
use windlass_vm::{
    Args, Array, Completion, Descriptor, Intrinsic, IteratorRecord, Key, List, Member, Native, Object, Result, Spec,
    Value, Vm,
};

pub static CONSTRUCTOR: Spec = Spec::function(
    Native::new("Object", 1, |vm, _, args| construct(vm, args.callee, args)).constructor(construct),
    &[
        Member::prototype(Intrinsic::ObjectPrototype),
        Member::method("assign", 2, assign),
        Member::method("create", 2, create),
        Member::method("defineProperties", 2, |vm, _, args| {
            let object = target(vm, args, "defineProperties")?;
            define_properties(vm, object, args.get(1))
        }),
        Member::method("defineProperty", 3, define_property),
        Member::method("entries", 1, |vm, _, args| {
            collect_enumerable(vm, args.get(0), |vm, key, value| {
                let key = key.to_value(vm);
                Ok(Array::pair(vm, key, value).into())
            })
        }),
        Member::method("freeze", 1, |vm, _, args| set_integrity_level(vm, args.get(0), true)),
        Member::method("fromEntries", 1, from_entries),
        Member::method("getOwnPropertyDescriptor", 2, |vm, _, args| {
            let object = args.get(0).to_object(vm)?;
            own_descriptor(vm, object, args.get(1))
        }),
        Member::method("getOwnPropertyDescriptors", 1, get_own_property_descriptors),
        Member::method("getOwnPropertyNames", 1, |vm, _, args| {
            let object = args.get(0).to_object(vm)?;
            key_array(vm, object, |key| key.as_symbol().is_none())
        }),
        Member::method("getOwnPropertySymbols", 1, |vm, _, args| {
            let object = args.get(0).to_object(vm)?;
            key_array(vm, object, |key| key.as_symbol().is_some())
        }),
        Member::method("getPrototypeOf", 1, |vm, _, args| {
            args.get(0).to_object(vm)?.get_prototype(vm).map(prototype_value)
        }),
        Member::method("groupBy", 2, group_into_object),
        Member::method("hasOwn", 2, |vm, _, args| {
            let (object, key) = (args.get(0).to_object(vm)?, args.get(1).to_key(vm)?);
            object.has_own_property(vm, key).map(Value::from)
        }),
        Member::method("is", 2, |vm, _, args| args.get(0).same_value(vm, args.get(1)).map(Value::from)),
        Member::method("isExtensible", 1, |vm, _, args| {
            args.get(0).as_object().map_or(Ok(false), |object| object.is_extensible(vm)).map(Value::from)
        }),
        Member::method("isFrozen", 1, |vm, _, args| test_integrity_level(vm, args.get(0), true).map(Value::from)),
        Member::method("isSealed", 1, |vm, _, args| test_integrity_level(vm, args.get(0), false).map(Value::from)),
        Member::method("keys", 1, |vm, _, args| {
            let keys = args.get(0).to_object(vm)?.enumerable_keys(vm)?;
            let length = keys.len();
            Ok(Array::with_slots(vm, keys.into_slots(), length, ArrayFlags::OTHERS).into())
        }),
        Member::method("preventExtensions", 1, |vm, _, args| match args.get(0).as_object() {
            Some(object) if !object.prevent_extensions(vm)? => Err(vm.type_error("Cannot prevent extensions")),
            _ => Ok(args.get(0)),
        }),
        Member::method("seal", 1, |vm, _, args| set_integrity_level(vm, args.get(0), false)),
        Member::method("setPrototypeOf", 2, set_prototype_of),
        Member::method("values", 1, |vm, _, args| collect_enumerable(vm, args.get(0), |_, _, value| Ok(value))),
    ],
);

fn construct(vm: &mut Vm, new_target: Object, args: Args) -> Completion {
    if new_target != args.callee {
        let prototype = new_target.prototype_for_new(vm, Intrinsic::ObjectPrototype)?;
        return Ok(Object::new(vm, &PLAIN, Some(prototype), &[]).into());
    }
    Ok(if args.get(0).is_nullish() { Object::plain(vm) } else { args.get(0).to_object(vm)? }.into())
}

fn target(vm: &mut Vm, args: Args, method: &str) -> Result<Object> {
    args.get(0).as_object().ok_or_else(|| vm.type_error(format_args!("Object.{method} called on non-object")))
}

pub fn prototype_value(prototype: Option<Object>) -> Value {
    prototype.map_or(Value::NULL, Value::from)
}

pub fn to_prototype(vm: &mut Vm, value: Value) -> Result<Option<Object>> {
    if value.is_object() || value.is_null() {
        return Ok(value.as_object());
    }
    Err(vm.type_error_about("Object prototype may only be an Object or null: ", value, ""))
}

fn assign(vm: &mut Vm, _: Value, args: Args) -> Completion {
    let target = args.get(0).to_object(vm)?;
    for source in args.rest(1).iter().filter(|source| !source.is_nullish()) {
        let source = source.to_object(vm)?;
        let has_fields = source.plain_shape(vm).is_some();
        source.for_each_enumerable(
            vm,
            |_, _| true,
            |vm, key, value| {
                if has_fields && vm.write_by_case(Access::Store, target, key, value) {
                    Ok(())
                } else {
                    target.set(vm, key, value)
                }
            },
        )?;
        vm.poll()?;
    }
    Ok(target.into())
}

fn create(vm: &mut Vm, _: Value, args: Args) -> Completion {
    let prototype = to_prototype(vm, args.get(0))?;
    let object = Object::new(vm, &PLAIN, prototype, &[]);
    args.get(1).defined().map_or(Ok(object.into()), |properties| define_properties(vm, object, properties))
}

fn define_property(vm: &mut Vm, _: Value, args: Args) -> Completion {
    let (object, key) = (target(vm, args, "defineProperty")?, args.get(1).to_key(vm)?);
    let descriptor = to_descriptor(vm, args.get(2))?;
    object.define(vm, key, descriptor).map(|()| object.into())
}

/// `ObjectDefineProperties`
fn define_properties(vm: &mut Vm, object: Object, properties: Value) -> Completion {
    // Each key, then the fields of its descriptor with holes for the absent ones.
    let mut pending = List::new();
    properties.to_object(vm)?.for_each_enumerable(
        vm,
        |_, _| true,
        |vm, key, description| {
            let Descriptor { value, get, set, writable, enumerable, configurable } = to_descriptor(vm, description)?;
            let [writable, enumerable, configurable] =
                [writable, enumerable, configurable].map(|it| it.map(Value::from));
            let row = [Some(key.word()), value, get, set, writable, enumerable, configurable];
            pending.extend(vm, &row.map(|field| field.unwrap_or(Value::HOLE)))
        },
    )?;
    for &[key, value, get, set, writable, enumerable, configurable] in pending.as_chunks().0 {
        let [value, get, set] = [value, get, set].map(Value::present);
        let [writable, enumerable, configurable] = [writable, enumerable, configurable].map(Value::as_boolean);
        object.define(vm, Key::from_word(key), Descriptor { value, get, set, writable, enumerable, configurable })?;
        vm.poll()?;
    }
    Ok(object.into())
}

/// `EnumerableOwnProperties`, with what `item` makes of each.
fn collect_enumerable(vm: &mut Vm, value: Value, item: impl Fn(&mut Vm, Key, Value) -> Completion) -> Completion {
    let object = value.to_object(vm)?;
    if let Some((keys, values)) = object.direct_fields(vm) {
        let items = Array::from_values(vm, values)?;
        for (index, (&key, &value)) in keys.iter().zip(values).enumerate() {
            item(vm, Key::from_word(key), value).map(|item| {
                if item != value {
                    items.set(vm, index, item)
                }
            })?;
        }
        return Ok(items.into());
    }
    let items = Array::with_capacity(vm, object.shape(vm).field_count())?;
    object.for_each_enumerable(
        vm,
        |_, key| key.as_symbol().is_none(),
        |vm, key, value| item(vm, key, value).and_then(|item| items.push(vm, item)),
    )?;
    Ok(items.into())
}

/// An array of the own keys that are `wanted`.
pub fn key_array(vm: &mut Vm, object: Object, wanted: fn(Key) -> bool) -> Completion {
    let (mut keys, mut kept) = (object.own_keys(vm)?, 0);
    for index in 0..keys.len() {
        let key = Key::from_word(keys[index]);
        if wanted(key) {
            let value = key.to_value(vm);
            keys.set(vm, kept, value);
            kept += 1;
        }
        vm.poll()?;
    }
    keys.truncate(kept);
    Ok(Array::from_list(vm, keys).into())
}

fn get_own_property_descriptors(vm: &mut Vm, _: Value, args: Args) -> Completion {
    let (object, descriptors) = (args.get(0).to_object(vm)?, Object::plain(vm));
    for key in object.own_keys(vm)?.iter().map(|&word| Key::from_word(word)) {
        if let Some(property) = object.get_own_property(vm, key)? {
            let descriptor = from_descriptor(vm, property.into())?;
            descriptors.create(vm, key, descriptor)?;
        }
        vm.poll()?;
    }
    Ok(descriptors.into())
}

/// `AddEntriesFromIterable`
pub fn for_each_entry(
    vm: &mut Vm,
    iterable: Value,
    mut add: impl FnMut(&mut Vm, Value, Value) -> Result<()>,
) -> Result<()> {
    IteratorRecord::open(vm, iterable)?.for_each(vm, |vm, entry| {
        let Some(entry) = entry.as_object() else {
            return Err(vm.type_error_about("Iterator value ", entry, " is not an entry object"));
        };
        let (key, value) = (entry.get(vm, 0u32)?, entry.get(vm, 1u32)?);
        add(vm, key, value)
    })
}

fn from_entries(vm: &mut Vm, _: Value, args: Args) -> Completion {
    let object = Object::plain(vm);
    for_each_entry(vm, args.get(0), |vm, key, value| key.to_key(vm).and_then(|key| object.create(vm, key, value)))?;
    Ok(object.into())
}

/// `GroupBy`. `group` gives the array for what the callback returned.
pub fn group_by(vm: &mut Vm, args: Args, mut group: impl FnMut(&mut Vm, Value) -> Result<Array>) -> Result<()> {
    let (callback, mut index) = (args.callback(vm, 1)?, 0u64);
    IteratorRecord::open(vm, args.get(0))?.for_each(vm, |vm, item| {
        let key = callback.call(vm, Value::UNDEFINED, &[item, index.into()])?;
        index += 1;
        group(vm, key)?.push(vm, item)
    })
}

fn group_into_object(vm: &mut Vm, _: Value, args: Args) -> Completion {
    let groups = Object::new(vm, &PLAIN, None, &[]);
    group_by(vm, args, |vm, key| {
        let key = key.to_key(vm)?;
        if let Some(group) = groups.get(vm, key)?.cast() {
            return Ok(group);
        }
        let group = Array::empty(vm);
        groups.create(vm, key, group).map(|()| group)
    })?;
    Ok(groups.into())
}

fn set_integrity_level(vm: &mut Vm, value: Value, freeze: bool) -> Completion {
    match value.as_object() {
        Some(object) if !object.set_integrity_level(vm, freeze)? => {
            Err(vm.type_error(if freeze { "Cannot freeze" } else { "Cannot seal" }))
        }
        _ => Ok(value),
    }
}

/// `TestIntegrityLevel`: frozen, or else sealed.
fn test_integrity_level(vm: &mut Vm, value: Value, frozen: bool) -> Result<bool> {
    let Some(object) = value.as_object() else { return Ok(true) };
    if object.is_extensible(vm)? {
        return Ok(false);
    }
    for &word in object.own_keys(vm)?.iter() {
        let attributes = object.get_own_property(vm, Key::from_word(word))?.map(|property| property.attributes);
        if attributes.is_some_and(|attributes| attributes.is_configurable() || frozen && attributes.is_writable()) {
            return Ok(false);
        }
        vm.poll()?;
    }
    Ok(true)
}

fn set_prototype_of(vm: &mut Vm, _: Value, args: Args) -> Completion {
    if args.get(0).is_nullish() {
        return Err(vm.type_error("Object.setPrototypeOf called on null or undefined"));
    }
    let prototype = to_prototype(vm, args.get(1))?;
    args.get(0).as_object().map_or(Ok(()), |object| set_prototype_or_throw(vm, object, prototype))?;
    Ok(args.get(0))
}

fn set_prototype_or_throw(vm: &mut Vm, object: Object, prototype: Option<Object>) -> Result<()> {
    if object.set_prototype(vm, prototype)? {
        Ok(())
    } else if crate::proxy::is_proxy(vm, object) {
        Err(vm.type_error("'setPrototypeOf' on proxy: trap returned falsish"))
    } else if vm.is_intrinsic(object, Intrinsic::ObjectPrototype) {
        Err(vm.type_error("Immutable prototype object 'Object.prototype' cannot have their prototype set"))
    } else if object.is_extensible(vm)? {
        Err(vm.type_error("Cyclic __proto__ value"))
    } else {
        Err(vm.type_error_about("", object.into(), " is not extensible"))
    }
}
