//! Works out the case for a receiver and a key. Nothing here runs a script or collects.

use super::case::{Action, Plan};
use super::{Access, State};
use crate::object::Place;
use crate::shape::ShapeFlags;
use crate::watch::Record;
use crate::{Attributes, Intrinsic, Key, Kind, Object, Value, Vm, key};

/// A dictionary with this many properties that is read by name is taken for a namespace, and gets a unique shape.
const NAMESPACE_SIZE: usize = 16;

/// Looks along the prototypes from `link`, and marks them as observed. Gives `Err` if one of them has rules of its own,
/// or there are too many.
fn search_prototypes(
    vm: &mut Vm,
    mut link: Option<Object>,
    key: Key,
) -> Result<Option<(Object, usize, Attributes)>, ()> {
    for _ in 0..Object::MAX_QUICK_CHAIN {
        let Some(holder) = link else { return Ok(None) };
        let shape = holder.make_unique(vm);
        match holder.find(vm, key) {
            _ if holder.interceptor(vm, key).is_some() => return Err(()),
            Some((Place::Entry(entry), attributes)) => return Ok(Some((holder, entry, attributes))),
            Some(_) => return Err(()),
            None => shape.add_flags(ShapeFlags::OBSERVED),
        }
        link = shape.prototype();
    }
    Err(())
}

fn watched(vm: &mut Vm, key: Key, plan: Plan) -> Plan {
    Plan { watch: Some(vm.watch_name(key)), ..plan }
}

fn bound(vm: &mut Vm, key: Key, (holder, entry, attributes): (Object, usize, Attributes)) -> Plan {
    let action = if attributes.is_accessor() { Action::BindingAccessor } else { Action::Binding };
    let target = holder.bind(vm, entry).into();
    watched(vm, key, Plan { target, ..Plan::of(action) })
}

fn own_field(vm: &Vm, object: Object, index: usize) -> Plan {
    let (shape, field) = (object.shape(vm), object.shape(vm).field(index));
    let actions = match field.attributes.is_accessor() {
        true => [Action::InlineAccessor, Action::OverflowAccessor],
        false => [Action::Inline, Action::Overflow],
    };
    Plan::field(shape.location(index), actions, field.owner)
}

/// What a site's history says about how much a case is worth.
#[derive(Clone, Copy)]
pub(super) struct Context {
    pub named: bool,
    pub state: State,
}

impl Context {
    /// Whether the keys here are data, which would each cost a binding or a watch and never be seen again.
    fn sees_any_key(self) -> bool {
        !self.named && self.state == State::Megamorphic
    }
}

/// Gives `None` if a case would be a waste. May change the receiver's shape.
pub(super) fn load(vm: &mut Vm, receiver: Value, key: Key, context: Context) -> Option<Plan> {
    let mut start = receiver.lookup_start(vm);
    if let Some(object) = receiver.as_object() {
        // An export that is initialized stays so, and reads like any other property.
        let is_export = object.is(vm, &crate::modules::NAMESPACE)
            && object.ordinary_get_own_property(vm, key).is_some_and(|export| !export.value.is_hole());
        if is_export && let Some((_, entry)) = object.find_entry(vm, key) {
            return Some(bound(vm, key, (object, entry, Attributes::empty())));
        } else if object.interceptor(vm, key).is_some() {
            return Some(Plan::of(Action::Generic));
        }
        let found = object.find(vm, key);
        if let Some(table) = object.table().filter(|_| !matches!(found, Some((Place::ArrayLength, _)))) {
            let namespace = context.named && context.state != State::Megamorphic && table.len() >= NAMESPACE_SIZE;
            if context.sees_any_key() {
                return None;
            } else if !(object.shape(vm).is(ShapeFlags::UNIQUE) || namespace && found.is_some()) {
                return Some(Plan::of(Action::Dictionary));
            }
        } else {
            start = object.shape(vm).prototype();
        }
        match found {
            Some((Place::Field(index), _)) => return Some(own_field(vm, object, index)),
            Some((Place::ArrayLength, _)) => return Some(Plan::of(Action::ArrayLength)),
            None if key.is_private() => return None,
            _ => {}
        }
    } else if key.is_private() {
        return None;
    } else if receiver.is_string() && key == key!("length") {
        return Some(Plan::of(Action::StringLength));
    }
    match search_prototypes(vm, start, key) {
        Ok(Some(found)) => Some(bound(vm, key, found)),
        Ok(None) if context.sees_any_key() => None,
        Ok(None) => Some(watched(vm, key, Plan::of(Action::Missing))),
        Err(()) => Some(Plan::of(Action::Generic)),
    }
}

/// Like [`load`], and prepares the field's record for the value.
pub(super) fn store(
    vm: &mut Vm,
    object: Object,
    key: Key,
    value: Value,
    access: Access,
    context: Context,
) -> Option<Plan> {
    let generic = Some(Plan::of(Action::Generic)).filter(|_| !context.sees_any_key());
    if object.interceptor(vm, key).is_some() || object.kind() == Kind::Closure && key == key!("prototype") {
        return generic;
    }
    let shape = object.complete_function(vm);
    // Stores to the library's own objects must reach the protectors.
    let bindable = shape.is(ShapeFlags::UNIQUE) && shape.intrinsic().is_none_or(|it| it == Intrinsic::Global);
    let usable = |attributes: Attributes| match access {
        Access::Define => attributes == Attributes::DEFAULT && !key.is_private(),
        _ => attributes.is_writable() || attributes.is_accessor(),
    };
    match object.find(vm, key) {
        Some((Place::Field(index), attributes)) if usable(attributes) => {
            if !attributes.is_accessor() {
                shape.field(index).owner.widen(vm, Record::of(value) | Record::OVERWRITTEN);
            }
            return Some(own_field(vm, object, index));
        }
        Some((Place::Entry(entry), attributes)) if usable(attributes) && bindable && !context.sees_any_key() => {
            return Some(bound(vm, key, (object, entry, attributes)));
        }
        None if !shape.is(ShapeFlags::DICTIONARY) => {}
        _ => return generic,
    }
    if access == Access::Store {
        match search_prototypes(vm, shape.prototype(), key) {
            _ if key.is_private() => return None,
            Ok(Some(found)) if found.2.is_accessor() => return Some(bound(vm, key, found)),
            // Binding the property is what makes a change to its attributes expire the watch.
            Ok(Some((holder, entry, attributes))) if attributes.is_writable() => drop(holder.bind(vm, entry)),
            Ok(None) => {}
            _ => return generic,
        }
    }
    // A computed key is cached once it has led to a shape before.
    let known = shape.transition(key, Attributes::DEFAULT).is_some();
    if shape.is(ShapeFlags::NOT_EXTENSIBLE) && !key.is_private() || !known && shape.is_crowded() {
        return generic;
    } else if !known && !context.named && !key.is_private() {
        return None;
    }
    let next = shape.with(vm, key, Attributes::DEFAULT);
    next.widen(vm, Record::of(value));
    let plan = Plan::field(next.location(shape.field_count()), [Action::AddInline, Action::AddOverflow], next);
    Some(if access == Access::Store { watched(vm, key, plan) } else { plan })
}
