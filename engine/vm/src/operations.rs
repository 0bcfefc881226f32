//! The instructions that are neither operators nor cached accesses, as every tier performs them.

use crate::shape::Shape;
use crate::{
    Array, BigInt, CellType, Completion, Feedback, FunctionInfo, IteratorRecord, JsString, Key, Object, Result, Slots,
    Throw, Value, Vm, key,
};
use windlass_bytecode::{Constant, ConstantId, FunctionId, Slot};

impl Feedback {
    /// `LoadConstant`
    pub fn constant(self, vm: &mut Vm, constant: ConstantId, slot: Slot) -> Completion {
        if let Some(value) = self.get(slot) {
            return Ok(value);
        }
        let value = match self.body().constant(constant) {
            Constant::BigInt(digits) => {
                let digits = JsString::new(vm, digits)?;
                BigInt::from_string(vm, digits)?.expect("the parser checked the digits").into()
            }
            // Interning makes equal literals compare in one step, and is wasted on long texts.
            _ => match crate::Units::from(self.body().text(constant)) {
                units if units.len() <= 64 => Key::intern(vm, units).to_value(vm),
                units => JsString::from_units(vm, units)?.into(),
            },
        };
        self.set(vm, slot, value);
        Ok(value)
    }

    /// The function that a `NewClosure` makes closures of.
    #[inline]
    pub fn inner_function(self, vm: &mut Vm, function: FunctionId, slot: Slot) -> FunctionInfo {
        self.load(slot).unwrap_or_else(|| {
            let info = FunctionInfo::new(vm, self.body().functions[function.0 as usize].clone());
            self.set(vm, slot, info);
            info
        })
    }

    /// The error of a failed `CheckInitialized`.
    #[cold]
    pub fn uninitialized(self, vm: &mut Vm, name: ConstantId) -> Throw {
        let name = crate::Units::from(self.body().text(name));
        if name == "this" {
            return vm.reference_error(
                "Must call super constructor in derived class before accessing 'this' or returning from derived constructor",
            );
        }
        vm.reference_error(format_args!("Cannot access '{name}' before initialization"))
    }
}

/// `AppendSpread`. Only an error needs to know which instruction it is.
#[inline]
pub fn append_spread(
    vm: &mut Vm,
    array: Array,
    iterable: Value,
    at: impl FnOnce(&Vm) -> (Feedback, u32),
) -> Result<()> {
    match IteratorRecord::try_open(vm, iterable)? {
        Some(record) => record.append_to(vm, array),
        None => {
            let (feedback, offset) = at(vm);
            Err(feedback.subject_is_not(vm, offset, "iterable", iterable))
        }
    }
}

impl crate::cache::Site {
    /// `GetIteratorMethod`. Only an error asks for the instruction's offset.
    pub fn iterator_method(self, vm: &mut Vm, iterable: Value, offset: impl FnOnce(&Vm) -> u32) -> Result<Object> {
        let method =
            if iterable.is_nullish() { iterable } else { self.load_named(vm, iterable, key!("@@iterator"), iterable)? };
        method.as_callable().ok_or_else(|| {
            let offset = offset(vm);
            self.feedback.subject_is_not(vm, offset, "iterable", iterable)
        })
    }

    /// `GetNextMethod`
    pub fn next_method(self, vm: &mut Vm, iterator: Value) -> Completion {
        vm.check_iterator(iterator)?;
        let next = self.load_named(vm, iterator, key!("next"), iterator)?;
        Ok(if next.is_callable() { next } else { Value::UNDEFINED })
    }
}

/// `CoerceThis`
#[inline]
pub fn coerce_this(vm: &mut Vm, this: Value) -> Result<Object> {
    if this.is_nullish() { Ok(vm.global()) } else { this.to_object(vm) }
}

/// The text that a value adds to a string.
pub fn addend_to_string(vm: &mut Vm, value: Value) -> Result<JsString> {
    value.to_primitive(vm, crate::Preferred::Default)?.to_string(vm)
}

/// `ToKey`
pub fn to_key(vm: &mut Vm, key: Value, object: Value) -> Result<Value> {
    if object.is_nullish() { Ok(key) } else { key.to_primitive(vm, crate::Preferred::String) }
}

/// `Delete`
pub fn delete(vm: &mut Vm, target: Value, key: Value, strict: bool) -> Result<bool> {
    let (object, key) = (target.to_object(vm)?, key.to_key(vm)?);
    if strict { object.delete_or_throw(vm, key).map(|()| true) } else { object.delete(vm, key) }
}

/// `ForInOpen`: the object and its keys.
#[inline]
pub fn open_for_in(vm: &mut Vm, source: Value) -> Result<(Value, Slots)> {
    // Only the shape of an ordinary object with fields has its keys cached.
    if let Some(object) = source.as_object()
        && let Some(keys) = object.shape(vm).0.load_optional(Shape::ENUMERATION)
        && object.elements().is_empty()
        && Object::is_silent_chain(vm, object.shape(vm).prototype())
    {
        return Ok((source, keys));
    } else if source.is_nullish() {
        return Ok((source, Slots::empty()));
    }
    let object = source.to_object(vm)?;
    Ok((object.into(), object.for_in_keys(vm)?))
}

/// Whether the keys of a `for`-`in` loop are those of the object's present shape, so that it still has them all.
#[inline(always)]
pub fn has_all_keys(vm: &Vm, object: Object, keys: Slots) -> bool {
    object.shape(vm).0.bits(Shape::ENUMERATION) == Value::from(keys).bits()
}

/// `ForInStep`: the next key that the object still has, and the index after it.
pub fn step_for_in(vm: &mut Vm, object: Value, keys: Slots, mut index: usize) -> Result<Option<(Value, usize)>> {
    while let Some(name) = keys.values().get(index).and_then(|name| name.present()) {
        let (object, key) = (Object::assume(object), name.to_key(vm)?);
        index += 1;
        let opaque = object.class(vm).exotic.is_some_and(|exotic| exotic.is_opaque());
        if opaque || has_all_keys(vm, object, keys) || object.has_property(vm, key)? {
            return Ok(Some((name, index)));
        }
        vm.poll()?;
    }
    Ok(None)
}
