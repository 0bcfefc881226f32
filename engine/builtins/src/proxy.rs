//! `Proxy`. Each internal method calls its trap, then checks the result against what the target has promised for good.

use crate::descriptor::{from_descriptor, to_descriptor};
use crate::object::prototype_value;
use std::fmt::Display;
use windlass_vm::{
    Args, Array, Attributes, Class, Completion, Descriptor, Exotic, Key, Kind, List, Member, Native, NativeFunction,
    Object, Property, Result, Spec, Table, Throw, Value, Vm, key,
};

static PROXY: Class = Class::new("Proxy", 3).exotic(&Traps);
static CALLABLE_PROXY: Class = Class::new("Proxy", 3).of_kind(Kind::Callable).exotic(&Traps);

/// The target and the handler are `null` once the proxy is revoked.
const TARGET: usize = 0;
const HANDLER: usize = 1;
const IS_CONSTRUCTOR: usize = 2;

pub static CONSTRUCTOR: Spec = Spec::function(
    Native::class("Proxy", 2, |vm, _, args| create(vm, args)),
    &[Member::method("revocable", 2, revocable)],
);

/// `ProxyCreate`
fn create(vm: &mut Vm, args: Args) -> Completion {
    let Some((target, handler)) = args.get(0).as_object().zip(args.get(1).as_object()) else {
        return Err(vm.type_error("Cannot create proxy with a non-object as target or handler"));
    };
    let class = if target.is_callable() { &CALLABLE_PROXY } else { &PROXY };
    let internals = [target.into(), handler.into(), target.is_constructor(vm).into()];
    Ok(Object::new(vm, class, None, &internals).into())
}

fn revocable(vm: &mut Vm, _: Value, args: Args) -> Completion {
    static REVOKE: Native = Native::new("", 0, |vm, _, args| {
        if let Some(proxy) = args.captured(0).as_object() {
            args.set_captured(vm, 0, Value::NULL);
            proxy.set_internal(vm, TARGET, Value::NULL);
            proxy.set_internal(vm, HANDLER, Value::NULL);
        }
        Ok(Value::UNDEFINED)
    });
    let (proxy, result) = (create(vm, args)?, Object::plain(vm));
    let revoke = NativeFunction::create(vm, &REVOKE, &[proxy]);
    result.put(vm, key!("proxy"), proxy, Attributes::DEFAULT)?;
    result.put(vm, key!("revoke"), revoke, Attributes::DEFAULT)?;
    Ok(result.into())
}

#[inline]
pub fn is_proxy(vm: &Vm, object: Object) -> bool {
    object.is(vm, &PROXY) || object.is(vm, &CALLABLE_PROXY)
}

/// The target and the handler of a proxy that is not revoked.
#[inline]
pub fn parts(vm: &Vm, object: Object) -> Option<(Object, Object)> {
    is_proxy(vm, object).then(|| live_parts(object))?
}

#[inline(always)]
fn live_parts(proxy: Object) -> Option<(Object, Object)> {
    Some((proxy.internal(TARGET).as_object()?, proxy.internal(HANDLER).as_object()?))
}

/// The target of a proxy, for an operation that fails if it is revoked.
pub fn target(vm: &mut Vm, proxy: Object, operation: &str) -> Result<Object> {
    proxy.internal(TARGET).as_object().ok_or_else(|| revoked(vm, &operation))
}

#[cold]
fn revoked(vm: &mut Vm, operation: &dyn Display) -> Throw {
    vm.type_error(format_args!("Cannot perform '{operation}' on a proxy that has been revoked"))
}

/// One operation on a proxy.
#[derive(Clone, Copy)]
struct Trap {
    name: Key,
    target: Object,
    handler: Object,
    function: Option<Object>,
}

impl Trap {
    #[inline(always)]
    fn find(vm: &mut Vm, proxy: Object, name: Key) -> Result<Trap> {
        let Some((target, handler)) = live_parts(proxy) else { return Err(revoked(vm, &name)) };
        let function = handler.get_for(vm, name, handler.into())?;
        let function = if function.is_nullish() { None } else { Some(function.to_callable(vm)?) };
        Ok(Trap { name, target, handler, function })
    }

    /// Calls the trap with the target and up to three more arguments. Gives `None` if the handler has no such trap.
    #[inline(always)]
    fn call<const N: usize>(
        self,
        vm: &mut Vm,
        more: impl FnOnce(&mut Vm) -> Result<[Value; N]>,
    ) -> Result<Option<Value>> {
        let Some(function) = self.function else { return Ok(None) };
        let more = more(vm)?;
        let at = |index: usize| more.get(index).copied().unwrap_or(Value::UNDEFINED);
        let arguments = [self.target.into(), at(0), at(1), at(2)];
        function.call(vm, self.handler.into(), &arguments[..=N]).map(Some)
    }

    #[cold]
    fn violation(self, vm: &mut Vm, complaint: impl Display) -> Throw {
        vm.type_error(format_args!("'{}' on proxy: {complaint}", self.name))
    }

    /// Throws "trap `did` for property `key` `which`".
    #[cold]
    fn violation_for(self, vm: &mut Vm, did: &str, key: Key, which: &str) -> Throw {
        self.violation(vm, format_args!("trap {did} for property '{key}' {which}"))
    }

    /// Checks the trap's claim that the target lacks a property, given the one that it has.
    fn check_absence(self, vm: &mut Vm, did: &str, key: Key, actual: Option<Property>) -> Result<()> {
        match actual {
            Some(actual) if !actual.attributes.is_configurable() => {
                Err(self.violation_for(vm, did, key, "which is non-configurable in the proxy target"))
            }
            Some(_) if !self.target.is_extensible(vm)? => {
                Err(self.violation_for(vm, did, key, "which exists in the non-extensible proxy target"))
            }
            _ => Ok(()),
        }
    }

    /// Checks the trap's claim that a property fits a descriptor, given the one that the target has.
    fn check_descriptor(
        self,
        vm: &mut Vm,
        key: Key,
        claimed: Descriptor,
        actual: Option<Property>,
        extensible: bool,
    ) -> Result<()> {
        let fixed = actual.map(|actual| actual.attributes).filter(|attributes| !attributes.is_configurable());
        let (did, which) = match fixed {
            _ if !claimed.is_compatible(vm, extensible, actual)? => {
                ("reported a descriptor", "which is incompatible with the proxy target")
            }
            None if claimed.configurable == Some(false) => {
                ("reported non-configurability", "which is either non-existent or configurable in the proxy target")
            }
            Some(fixed) if fixed.is_writable() && claimed.writable == Some(false) => {
                ("reported non-writability", "which is non-configurable and writable in the proxy target")
            }
            _ => return Ok(()),
        };
        Err(self.violation_for(vm, did, key, which))
    }

    /// Checks a value that was read or written against the target, where that can never change.
    #[inline(always)]
    fn check_value(self, vm: &mut Vm, key: Key, value: Value, writing: bool) -> Result<()> {
        let field = self.target.data_field(vm, key);
        let settled = field.is_some_and(|field| field.attributes.intersects(Attributes::HIDDEN));
        if settled { Ok(()) } else { self.check_value_slowly(vm, key, value, writing) }
    }

    #[inline(never)]
    fn check_value_slowly(self, vm: &mut Vm, key: Key, value: Value, writing: bool) -> Result<()> {
        let actual = self.target.get_own_property(vm, key)?;
        let Some(fixed) = actual.filter(|actual| !actual.attributes.intersects(Attributes::HIDDEN)) else {
            return Ok(());
        };
        let which = match fixed.accessor() {
            None if !value.same_value(vm, fixed.value)? => {
                "which is read-only and non-configurable in the proxy target"
            }
            Some(accessor) if writing && accessor.setter().is_undefined() => {
                "which is a non-configurable accessor without a setter in the proxy target"
            }
            Some(accessor) if !writing && accessor.getter().is_undefined() && !value.is_undefined() => {
                "which is a non-configurable accessor without a getter in the proxy target"
            }
            _ => return Ok(()),
        };
        Err(self.violation_for(vm, if writing { "accepted a new value" } else { "returned another value" }, key, which))
    }

    /// Checks that a prototype is the target's own, unless that can still change.
    fn check_prototype(self, vm: &mut Vm, prototype: Option<Object>) -> Result<()> {
        if self.target.is_extensible(vm)? || self.target.get_prototype(vm)? == prototype {
            return Ok(());
        }
        Err(self.violation(vm, "proxy target is non-extensible but the trap did not keep to its actual prototype"))
    }

    /// The keys in what an `ownKeys` trap returned, in order and as a set.
    fn listed_keys(self, vm: &mut Vm, result: Value) -> Result<(List, Table)> {
        let result = result.as_object().ok_or_else(|| vm.type_error("CreateListFromArrayLike called on non-object"))?;
        let (mut keys, mut set, mut duplicate) = (List::new(), Table::new(vm, 0), None);
        for index in 0..result.length_of_array_like(vm)? {
            let item = result.get(vm, index)?;
            if !item.is_string() && item.as_symbol().is_none() {
                return Err(vm.not_a("a valid property name", item));
            }
            let key = item.to_key(vm)?;
            if set.add_word(vm, key.word(), Value::TRUE)? {
                keys.push(vm, key.word())?;
            } else {
                duplicate = duplicate.or(Some(key));
            }
            vm.poll()?;
        }
        match duplicate {
            Some(key) => Err(self.violation(vm, format_args!("trap returned duplicate entries: '{key}'"))),
            None => Ok((keys, set)),
        }
    }
}

struct Traps;

impl Exotic for Traps {
    fn intercepts(&self, _: Key) -> bool {
        true
    }

    fn is_opaque(&self) -> bool {
        true
    }

    fn get_prototype(&self, vm: &mut Vm, proxy: Object) -> Result<Option<Object>> {
        let trap = Trap::find(vm, proxy, key!("getPrototypeOf"))?;
        let Some(result) = trap.call(vm, |_| Ok([]))? else { return trap.target.get_prototype(vm) };
        if !result.is_object() && !result.is_null() {
            return Err(trap.violation(vm, "trap returned neither object nor null"));
        }
        trap.check_prototype(vm, result.as_object()).map(|()| result.as_object())
    }

    fn set_prototype(&self, vm: &mut Vm, proxy: Object, prototype: Option<Object>) -> Result<bool> {
        let trap = Trap::find(vm, proxy, key!("setPrototypeOf"))?;
        match trap.call(vm, |_| Ok([prototype_value(prototype)]))?.map(Value::is_truthy) {
            None => trap.target.set_prototype(vm, prototype),
            Some(true) => trap.check_prototype(vm, prototype).map(|()| true),
            Some(false) => Ok(false),
        }
    }

    fn is_extensible(&self, vm: &mut Vm, proxy: Object) -> Result<bool> {
        let trap = Trap::find(vm, proxy, key!("isExtensible"))?;
        let (claimed, actual) = (trap.call(vm, |_| Ok([]))?, trap.target.is_extensible(vm)?);
        if claimed.is_some_and(|claimed| claimed.is_truthy() != actual) {
            let complaint =
                format_args!("trap result does not reflect extensibility of proxy target (which is '{actual}')");
            return Err(trap.violation(vm, complaint));
        }
        Ok(actual)
    }

    fn prevent_extensions(&self, vm: &mut Vm, proxy: Object) -> Result<bool> {
        let trap = Trap::find(vm, proxy, key!("preventExtensions"))?;
        match trap.call(vm, |_| Ok([]))?.map(Value::is_truthy) {
            None => trap.target.prevent_extensions(vm),
            Some(true) if trap.target.is_extensible(vm)? => {
                Err(trap.violation(vm, "trap returned truish but the proxy target is extensible"))
            }
            Some(done) => Ok(done),
        }
    }

    fn get_own_property(&self, vm: &mut Vm, proxy: Object, key: Key) -> Result<Option<Property>> {
        let trap = Trap::find(vm, proxy, key!("getOwnPropertyDescriptor"))?;
        let result = trap.call(vm, |vm| Ok([key.to_value(vm)]))?;
        if result.is_some_and(|result| !result.is_object() && !result.is_undefined()) {
            return Err(
                trap.violation(vm, format_args!("trap returned neither object nor undefined for property '{key}'"))
            );
        }
        let actual = trap.target.get_own_property(vm, key)?;
        match result {
            None => Ok(actual),
            Some(Value::UNDEFINED) => trap.check_absence(vm, "returned undefined", key, actual).map(|()| None),
            Some(result) => {
                let extensible = trap.target.is_extensible(vm)?;
                let claimed = to_descriptor(vm, result)?.apply(vm, None);
                trap.check_descriptor(vm, key, claimed.into(), actual, extensible).map(|()| Some(claimed))
            }
        }
    }

    fn define_own_property(&self, vm: &mut Vm, proxy: Object, key: Key, descriptor: Descriptor) -> Result<bool> {
        let trap = Trap::find(vm, proxy, key!("defineProperty"))?;
        match trap.call(vm, |vm| Ok([key.to_value(vm), from_descriptor(vm, descriptor)?]))?.map(Value::is_truthy) {
            None => trap.target.define_own_property(vm, key, descriptor),
            Some(true) => {
                let (actual, extensible) = (trap.target.get_own_property(vm, key)?, trap.target.is_extensible(vm)?);
                trap.check_descriptor(vm, key, descriptor, actual, extensible).map(|()| true)
            }
            Some(false) => Ok(false),
        }
    }

    fn has_property(&self, vm: &mut Vm, proxy: Object, key: Key) -> Result<bool> {
        let trap = Trap::find(vm, proxy, key!("has"))?;
        match trap.call(vm, |vm| Ok([key.to_value(vm)]))?.map(Value::is_truthy) {
            None => trap.target.has_property(vm, key),
            Some(true) => Ok(true),
            Some(false) => {
                let actual = trap.target.get_own_property(vm, key)?;
                trap.check_absence(vm, "returned falsish", key, actual).map(|()| false)
            }
        }
    }

    fn get(&self, vm: &mut Vm, proxy: Object, key: Key, receiver: Value) -> Completion {
        let trap = Trap::find(vm, proxy, key!("get"))?;
        match trap.call(vm, |vm| Ok([key.to_value(vm), receiver]))? {
            None => trap.target.get_for(vm, key, receiver),
            Some(value) => trap.check_value(vm, key, value, false).map(|()| value),
        }
    }

    fn set(&self, vm: &mut Vm, proxy: Object, key: Key, value: Value, receiver: Value) -> Result<bool> {
        let trap = Trap::find(vm, proxy, key!("set"))?;
        match trap.call(vm, |vm| Ok([key.to_value(vm), value, receiver]))?.map(Value::is_truthy) {
            None => trap.target.set_for(vm, key, value, receiver),
            Some(true) => trap.check_value(vm, key, value, true).map(|()| true),
            Some(false) => Ok(false),
        }
    }

    fn delete(&self, vm: &mut Vm, proxy: Object, key: Key) -> Result<bool> {
        let trap = Trap::find(vm, proxy, key!("deleteProperty"))?;
        match trap.call(vm, |vm| Ok([key.to_value(vm)]))?.map(Value::is_truthy) {
            None => trap.target.delete(vm, key),
            Some(true) => {
                let actual = trap.target.get_own_property(vm, key)?;
                trap.check_absence(vm, "returned truish", key, actual).map(|()| true)
            }
            Some(false) => Ok(false),
        }
    }

    fn own_keys(&self, vm: &mut Vm, proxy: Object) -> Result<List> {
        let trap = Trap::find(vm, proxy, key!("ownKeys"))?;
        let Some(result) = trap.call(vm, |_| Ok([]))? else { return trap.target.own_keys(vm) };
        let (keys, listed) = trap.listed_keys(vm, result)?;
        let (extensible, actual) = (trap.target.is_extensible(vm)?, trap.target.own_keys(vm)?);
        let mut missing = None;
        for key in actual.iter().map(|&word| Key::from_word(word)) {
            let fixed = trap.target.get_own_property(vm, key)?.is_some_and(|it| !it.attributes.is_configurable());
            if (fixed || !extensible) && listed.find_word(vm, key.word()).is_none() {
                missing = missing.or(Some(key));
            }
            vm.poll()?;
        }
        match missing {
            Some(key) => Err(trap.violation(vm, format_args!("trap result did not include '{key}'"))),
            None if !extensible && keys.len() != actual.len() => {
                Err(trap.violation(vm, "trap returned extra keys but proxy target is non-extensible"))
            }
            None => Ok(keys),
        }
    }

    fn call(&self, vm: &mut Vm, this: Value, args: Args) -> Completion {
        let trap = Trap::find(vm, args.callee, key!("apply"))?;
        let result = trap.call(vm, |vm| Ok([this, Array::from_values(vm, args.values)?.into()]))?;
        result.map_or_else(|| trap.target.call(vm, this, args.values), Ok)
    }

    fn check_realm(&self, vm: &mut Vm, proxy: Object) -> Result<()> {
        target(vm, proxy, "GetFunctionRealm")?.check_realm(vm)
    }

    fn is_constructor(&self, _: &Vm, proxy: Object) -> bool {
        proxy.internal(IS_CONSTRUCTOR) == Value::TRUE
    }

    fn construct(&self, vm: &mut Vm, new_target: Object, args: Args) -> Completion {
        let trap = Trap::find(vm, args.callee, key!("construct"))?;
        match trap.call(vm, |vm| Ok([Array::from_values(vm, args.values)?.into(), new_target.into()]))? {
            None => trap.target.construct(vm, new_target, args.values).map(Value::from),
            Some(result) if result.is_object() => Ok(result),
            Some(_) => Err(vm.type_error("proxy [[Construct]] must return an object")),
        }
    }
}
