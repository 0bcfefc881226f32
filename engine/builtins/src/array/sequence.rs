//! An array-like object with the length that it had when a method began. Its accessors take an element directly where
//! they can, and poll where they cannot, so a loop over them needs no poll of its own.

use std::ops::Range;
use windlass_vm::convert::MAX_SAFE_INTEGER;
use windlass_vm::shape::ShapeFlags;
use windlass_vm::typed_array::TypedArray;
use windlass_vm::{Array, ArrayFlags, Completion, IntoKey, Intrinsic, Object, Protector, Result, Value, Vm, key};

#[derive(Clone, Copy)]
pub struct Sequence {
    pub object: Object,
    pub length: u64,
    /// Whether callbacks see every index, as with the methods of typed arrays, or only those that are present.
    pub(super) visits_holes: bool,
}

impl Sequence {
    /// The receiver of a method of `Array.prototype`.
    #[inline]
    pub fn of(vm: &mut Vm, this: Value, method: &str) -> Result<Sequence> {
        let object = this.as_object().map_or_else(|| wrap_receiver(vm, this, method), Ok)?;
        Sequence::new(vm, object)
    }

    #[inline]
    pub fn new(vm: &mut Vm, object: Object) -> Result<Sequence> {
        Ok(Sequence { object, length: object.length_of_array_like(vm)?, visits_holes: false })
    }

    /// The validated receiver of a method of `%TypedArray%.prototype`.
    pub fn typed(object: Object, length: usize) -> Sequence {
        Sequence { object, length: length as u64, visits_holes: true }
    }

    /// The array, if it is regular, or as good as that until a script runs, and still has this length.
    #[inline]
    pub(super) fn as_regular(&self, vm: &Vm) -> Option<Array> {
        self.object
            .as_array()
            .filter(|array| array.len() as u64 == self.length && (array.is_regular(vm) || acts_regularly(vm, *array)))
    }

    #[inline(always)]
    fn element(&self, index: u64) -> Option<Value> {
        self.object.as_array()?.values().get(index as usize)?.present()
    }

    /// `Get`
    #[inline(always)]
    pub fn get(&self, vm: &mut Vm, index: u64) -> Completion {
        self.element(index).map_or_else(|| get_slowly(vm, self.object, index), Ok)
    }

    /// `HasProperty`, then `Get`.
    #[inline(always)]
    pub(super) fn present(&self, vm: &mut Vm, index: u64) -> Result<Option<Value>> {
        self.element(index).map_or_else(|| get_if_present(vm, self.object, index), Ok).map(Value::present)
    }

    /// The item at an index, if a callback is to see it.
    #[inline(always)]
    pub(super) fn visited(&self, vm: &mut Vm, index: u64) -> Result<Option<Value>> {
        let slowly = if self.visits_holes { get_slowly } else { get_if_present };
        self.element(index).map_or_else(|| slowly(vm, self.object, index), Ok).map(Value::present)
    }

    /// Sets an item, or deletes it.
    pub(super) fn store(&self, vm: &mut Vm, index: u64, item: Option<Value>) -> Result<()> {
        vm.poll()?;
        match item {
            Some(item) => self.object.set(vm, index, item),
            None => self.object.delete_or_throw(vm, index),
        }
    }

    /// Copies items and holes to the indices from `to` on, starting with the last one if `backwards`.
    pub(super) fn move_items(&self, vm: &mut Vm, from: Range<u64>, to: u64, backwards: bool) -> Result<()> {
        let count = from.end - from.start;
        for step in 0..count {
            let offset = if backwards { count - 1 - step } else { step };
            let item = self.present(vm, from.start + offset)?;
            self.store(vm, to + offset, item)?;
        }
        Ok(())
    }

    pub(super) fn set_length(&self, vm: &mut Vm, length: u64) -> Result<()> {
        self.object.set(vm, key!("length"), length)
    }

    /// The positions that the arguments `start` and `end` give, which make no range if the end comes first.
    #[inline]
    pub fn range(&self, vm: &mut Vm, start: Value, end: Value) -> Result<Range<u64>> {
        let start = start.to_relative_index(vm, self.length, 0)?;
        Ok(start..end.to_relative_index(vm, self.length, self.length)?.max(start))
    }

    /// The index that `at` and `with` take, if it is in bounds.
    #[inline]
    pub(super) fn index(&self, vm: &mut Vm, relative: Value) -> Result<Option<u64>> {
        let relative = relative.to_integer(vm)? as i64;
        let index = if relative < 0 { self.length.checked_add_signed(relative) } else { Some(relative as u64) };
        Ok(index.filter(|&index| index < self.length))
    }
}

/// Finds out the long way what the flags cannot say of an instance of a subclass.
#[inline(never)]
fn acts_regularly(vm: &Vm, array: Array) -> bool {
    let shape = array.object().shape(vm);
    !array.is(ArrayFlags::SPECIAL - ArrayFlags::IRREGULAR)
        && !shape.is(ShapeFlags::NOT_EXTENSIBLE | ShapeFlags::UNIQUE)
        && Object::is_silent_chain(vm, shape.prototype())
}

#[cold]
pub(super) fn wrap_receiver(vm: &mut Vm, this: Value, method: &str) -> Result<Object> {
    if this.is_nullish() {
        return Err(vm.type_error(format_args!("Array.prototype.{method} called on null or undefined")));
    }
    this.to_object(vm)
}

/// Refuses to grow an array-like object past the integers that a number can count.
pub(super) fn check_length(vm: &mut Vm, length: u64) -> Result<u64> {
    if length > MAX_SAFE_INTEGER { Err(vm.type_error("Array length would exceed 2^53 - 1")) } else { Ok(length) }
}

/// An item that takes no search: an element of a typed array or an ordinary object, or the hole for one that is absent.
#[inline]
fn own_item(vm: &Vm, object: Object, index: u64) -> Option<Value> {
    match (object.as_array(), Value::from(object).cast::<TypedArray>()) {
        (Some(array), _) => (array.is_regular(vm) && index < u32::MAX.into()).then_some(Value::HOLE),
        (_, Some(typed)) => typed.load_quickly(index as usize),
        _ if let Some(exotic) = object.class(vm).exotic => {
            exotic.item(object, index.try_into().ok().filter(|&it| it < u32::MAX)?)
        }
        _ => object.element(index as usize).or_else(|| {
            // Only a dictionary has indices beside its elements.
            let shape = object.shape(vm);
            let plain = shape.prototype().is_some_and(|it| vm.is_intrinsic(it, Intrinsic::ObjectPrototype));
            let absent = plain && !shape.is(ShapeFlags::DICTIONARY) && vm.is_intact(Protector::NO_ELEMENTS);
            (absent && index < u32::MAX.into()).then_some(Value::HOLE)
        }),
    }
}

/// Like [`get_if_present`], this is for an index that is no element of an array.
#[inline(never)]
fn get_slowly(vm: &mut Vm, object: Object, index: u64) -> Completion {
    vm.poll()?;
    own_item(vm, object, index)
        .map_or_else(|| object.get(vm, index), |item| Ok(item.present().unwrap_or(Value::UNDEFINED)))
}

/// Gives the hole for an absent item.
#[inline(never)]
fn get_if_present(vm: &mut Vm, object: Object, index: u64) -> Completion {
    vm.poll()?;
    own_item(vm, object, index).map(Ok).unwrap_or_else(|| {
        let key = index.into_key(vm);
        Ok(object.get_if_present(vm, key)?.unwrap_or(Value::HOLE))
    })
}
