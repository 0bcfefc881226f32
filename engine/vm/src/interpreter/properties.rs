//! Property access: the quick ways through a cache. The whole way is in [`crate::cache`].

use super::calls::call_slowly;
use super::dispatch::prelude::*;
use crate::cache::{Access, Action, Case, ElementProfile, Loaded, Site};
use crate::frame::CallKind;
use crate::typed_array::TypedArray;
use crate::{Array, ArrayFlags, Binding, Cell, Key, Object, Result, Slots, key, operations};
use windlass_bytecode::{Op, Register};

/// Reads through the first case of a named site.
#[inline(always)]
fn load_first(site: Site, receiver: Value) -> Option<Value> {
    let (cell, handler) = (receiver.as_cell()?, site.first_handler());
    if cell.tag() != handler.shape_id() {
        return None;
    } else if handler.action() == Action::Inline {
        return Some(cell.get(handler.word()));
    }
    let case = site.only_case().filter(|case| handler.action() == Action::Binding && case.is_valid())?;
    Some(case.binding().get())
}

#[inline(always)]
fn load_cached(vm: &Vm, site: Site, receiver: Value) -> Option<Value> {
    site.find_named(vm, Access::Load, receiver.as_cell()?.tag())?.load_quickly(receiver)
}

/// The case of a keyed site, for a key that is known already.
#[inline(always)]
fn keyed_case(vm: &Vm, site: Site, access: Access, receiver: Value, key: Value) -> Option<Case> {
    site.find(vm, access, receiver.as_cell()?.tag(), Key::known(key)?)
}

/// Gives a value, or calls a getter in a frame that will.
#[inline(always)]
fn deliver(vm: &mut Vm, frame: Frame, dst: Register, loaded: Loaded, receiver: Value) -> Result<()> {
    match loaded {
        Loaded::Accessor(accessor) => match accessor.getter().as_object() {
            Some(getter) => return call_slowly(vm, getter, receiver, &[], dst, CallKind::Call),
            None => frame.set(dst, Value::UNDEFINED),
        },
        Loaded::Value(value) => frame.set(dst, value),
    }
    Ok(())
}

/// Prepares a store through a case, if that takes no call: gives the cell and the word to write.
#[inline(always)]
fn place_for(case: Case, target: Value, value: Value) -> Option<(Cell, usize)> {
    let (handler, cell) = (case.handler(), Cell::at(target));
    match handler.action() {
        Action::Inline if handler.admits(value) => Some((cell, handler.word())),
        Action::AddInline if handler.admits(value) && !cell.0.is_old() => {
            cell.set_tag(case.owner().id());
            Some((cell, handler.word()))
        }
        Action::Overflow if handler.admits(value) => Some((Object(cell).storage(), handler.word())),
        Action::Binding if case.binding().expects(value) => Some((case.binding().0, Binding::VALUE)),
        _ => None,
    }
}

/// Ends a handler with a store through a case, or else with `slowly`.
#[inline(always)]
fn store_or<T: Op>(
    cx: Cx<T>,
    case: Option<Case>,
    target: Value,
    value: Value,
    slowly: impl FnOnce(&mut Vm, Cx<T>, &T) -> Result<()>,
) -> Step {
    match case.and_then(|case| place_for(case, target, value)) {
        Some((cell, word)) => cx.store(cell, word, value),
        None => cx.slowly(slowly),
    }
}

handlers! {
    GetNamed(cx, op) {
        if let Some(value) = load_first(cx.site(op.cache), cx.get(op.object)) {
            return cx.give(op.dst, value);
        }
        cx.otherwise(|cx, op| match load_cached(cx.vm(), cx.site(op.cache), cx.get(op.object)) {
            Some(value) => cx.give(op.dst, value),
            None => cx.slowly(|vm, cx, op| {
                let (site, object) = (cx.site(op.cache), cx.get(op.object));
                let key = site.name(vm, op.name);
                let loaded = site.look_up_named(vm, object, key)?;
                deliver(vm, cx.frame, op.dst, loaded, object)
            }),
        })
    }

    GetLength(cx, op) {
        let (object, handler) = (cx.get(op.object), cx.site(op.cache).first_handler());
        if object.as_cell().is_some_and(|cell| cell.tag() == handler.shape_id()) && handler.action() == Action::ArrayLength {
            return cx.give(op.dst, Array::assume(object).length());
        }
        cx.otherwise(|cx, op| match load_cached(cx.vm(), cx.site(op.cache), cx.get(op.object)) {
            Some(value) => cx.give(op.dst, value),
            None => cx.slowly(|vm, cx, op| {
                let loaded = cx.site(op.cache).look_up_named(vm, cx.get(op.object), key!("length"))?;
                deliver(vm, cx.frame, op.dst, loaded, cx.get(op.object))
            }),
        })
    }

    GetNamedFor(cx, op) {
        match load_first(cx.site(op.cache), cx.get(op.object)) {
            Some(value) => cx.give(op.dst, value),
            None => cx.slowly(|vm, cx, op| {
                let key = cx.site(op.cache).name(vm, op.name);
                cx.put(op.dst, cx.site(op.cache).load_named(vm, cx.get(op.object), key, cx.get(op.receiver))?)
            }),
        }
    }

    SetNamed(cx, op) {
        let (value, handler) = (cx.get(op.value), cx.site(op.cache).first_handler());
        if let Some(cell) = cx.get(op.object).as_cell()
            && cell.tag() == handler.shape_id()
            && handler.action() == Action::Inline
            && handler.admits(value)
        {
            return cx.store(cell, handler.word(), value);
        }
        cx.otherwise(|cx, op| {
            let target = cx.get(op.object);
            let case = target.as_cell().and_then(|cell| cx.site(op.cache).find_named(cx.vm(), Access::Store, cell.tag()));
            store_or(cx, case, target, cx.get(op.value), |vm, cx, op| {
                let (site, target, value) = (cx.site(op.cache), cx.get(op.object), cx.get(op.value));
                let key = site.name(vm, op.name);
                match site.begin_store_named(vm, target, key, value)? {
                    Some(setter) => call_slowly(vm, setter, target, &[value], Register::UNDEFINED, CallKind::Setter),
                    None => Ok(()),
                }
            })
        })
    }

    DefineNamed(cx, op) {
        let target = cx.get(op.object);
        let case = cx.site(op.cache).find_named(cx.vm(), Access::Define, Object::assume(target).shape_id());
        store_or(cx, case, target, cx.get(op.value), |vm, cx, op| {
            let key = cx.site(op.cache).name(vm, op.name);
            cx.site(op.cache).define_named(vm, cx.get(op.object), key, cx.get(op.value))
        })
    }

    GetKeyed(cx, op) {
        if let Some(array) = cx.get(op.object).cast::<Array>()
            && let Some(index) = cx.get(op.key).as_int32()
            && let Some(value) = array.values().get(index as u32 as usize).and_then(|value| value.present())
        {
            cx.site(op.cache).note(ElementProfile::of_array(array));
            return cx.give(op.dst, value);
        }
        cx.otherwise(|cx, op| {
            let (site, target, key) = (cx.site(op.cache), cx.get(op.object), cx.get(op.key));
            let found = match key.as_int32() {
                Some(index) => site.load_element_quickly(target, index as usize),
                None => keyed_case(cx.vm(), site, Access::Load, target, key).and_then(|case| case.load_quickly(target)),
            };
            match found {
                Some(value) => cx.give(op.dst, value),
                None => cx.slowly(|vm, cx, op| {
                    let loaded = cx.site(op.cache).look_up_keyed(vm, cx.get(op.object), cx.get(op.key))?;
                    deliver(vm, cx.frame, op.dst, loaded, cx.get(op.object))
                }),
            }
        })
    }

    SetKeyed(cx, op) {
        if let Some(array) = cx.get(op.object).cast::<Array>()
            && let Some(index) = cx.get(op.key).as_int32()
            && array.values().get(index as u32 as usize).is_some_and(|old| !old.is_hole())
            && !array.is(ArrayFlags::FROZEN)
        {
            let value = cx.get(op.value);
            cx.site(op.cache).note(ElementProfile::of_array(array));
            if !value.is_int32() {
                array.add_flags(if value.is_number() { ArrayFlags::DOUBLES } else { ArrayFlags::OTHERS });
            }
            return cx.store(array.slots().0, Slots::FIRST + index as usize, value);
        }
        cx.otherwise(|cx, op| {
            let (site, target, key, value) = (cx.site(op.cache), cx.get(op.object), cx.get(op.key), cx.get(op.value));
            if let Some(typed) = target.cast::<TypedArray>()
                && let Some(index) = key.as_int32()
                && typed.store_quickly(index as usize, value)
            {
                site.note(ElementProfile::of_type(typed.element_type()));
                return cx.next();
            }
            let case = keyed_case(cx.vm(), site, Access::Store, target, key).filter(|_| !key.is_int32());
            store_or(cx, case, target, value, |vm, cx, op| {
                cx.site(op.cache).write_keyed(vm, Access::Store, cx.get(op.object), cx.get(op.key), cx.get(op.value))
            })
        })
    }

    DefineKeyed(cx, _) {
        cx.slowly(|vm, cx, op| cx.site(op.cache).write_keyed(vm, Access::Define, cx.get(op.object), cx.get(op.key), cx.get(op.value)))
    }

    GetPrivate(cx, op) {
        let target = cx.get(op.object);
        match keyed_case(cx.vm(), cx.site(op.cache), Access::Load, target, cx.get(op.key)).and_then(|case| case.load_quickly(target)) {
            Some(value) => cx.give(op.dst, value),
            None => cx.slowly(|vm, cx, op| cx.put(op.dst, cx.site(op.cache).load_private(vm, cx.get(op.object), cx.get(op.key))?)),
        }
    }

    SetPrivate(cx, op) {
        let case = keyed_case(cx.vm(), cx.site(op.cache), Access::Store, cx.get(op.object), cx.get(op.key));
        store_or(cx, case, cx.get(op.object), cx.get(op.value), |vm, cx, op| {
            cx.site(op.cache).store_private(vm, cx.get(op.object), cx.get(op.key), cx.get(op.value))
        })
    }

    DefinePrivate(cx, op) {
        let case = keyed_case(cx.vm(), cx.site(op.cache), Access::Define, cx.get(op.object), cx.get(op.key));
        store_or(cx, case, cx.get(op.object), cx.get(op.value), |vm, cx, op| {
            cx.site(op.cache).define_private(vm, cx.get(op.object), cx.get(op.key), cx.get(op.value))
        })
    }

    HasKeyed(cx, _) { cx.slowly(|vm, cx, op| cx.put(op.dst, cx.site(op.cache).has_keyed(vm, cx.get(op.object), cx.get(op.key))?)) }

    InstanceOf(cx, _) {
        cx.slowly(|vm, cx, op| cx.put(op.dst, cx.site(op.cache).instance_of(vm, cx.get(op.value), cx.get(op.constructor))?))
    }

    Delete(cx, _) {
        cx.slowly(|vm, cx, op| {
            let strict = cx.feedback.info().function().strict;
            cx.put(op.dst, operations::delete(vm, cx.get(op.object), cx.get(op.key), strict)?)
        })
    }

    GetPrototype(cx, op) {
        cx.site(op.cache).note_run();
        cx.give(op.dst, Object::assume(cx.get(op.object)).shape(cx.vm()).0.get(crate::Shape::PROTOTYPE))
    }
}
