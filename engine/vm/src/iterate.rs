//! The iteration protocol. An array whose iteration is untouched needs no iterator object, and a built-in iterator
//! makes no result objects.

use crate::intrinsics::CommonShape;
use crate::{
    Args, Array, ArrayFlags, CellType, Completion, Definition, Intrinsic, Kind, Member, Native, NativeFunction, Object,
    Protector, Result, Throw, Value, Vm, key,
};

/// The words of an object of [`CommonShape::IteratorResult`].
const RESULT_VALUE: usize = Object::FIRST_INTERNAL;
const RESULT_DONE: usize = Object::FIRST_INTERNAL + 1;

/// Advances a built-in iterator, which it gets as `this`, and gives its next value if it has one.
pub type StepFn = fn(&mut Vm, Value) -> Result<Option<Value>>;

#[derive(Clone, Copy)]
pub struct IteratorRecord {
    /// The iterator, or the array itself.
    pub iterator: Object,
    /// The `next` method, `undefined` if that is not callable, or the array's next index as an int32.
    pub next: Value,
}

impl IteratorRecord {
    /// `GetIterator`
    #[inline]
    pub fn open(vm: &mut Vm, iterable: Value) -> Result<IteratorRecord> {
        IteratorRecord::try_open(vm, iterable)?.ok_or_else(|| vm.not_a("iterable", iterable))
    }

    /// Gives `None` if the value is not iterable.
    #[inline]
    pub fn try_open(vm: &mut Vm, iterable: Value) -> Result<Option<IteratorRecord>> {
        if let Some(array) = iterable.as_untouched_array(vm) {
            return Ok(Some(IteratorRecord { iterator: array.object(), next: Value::int32(0) }));
        } else if iterable.is_nullish() {
            return Ok(None);
        }
        let method = iterable.get(vm, key!("@@iterator"))?.as_callable();
        method.map(|method| IteratorRecord::from_method(vm, iterable, method)).transpose()
    }

    /// `GetIteratorFromMethod`
    pub fn from_method(vm: &mut Vm, iterable: Value, method: Object) -> Result<IteratorRecord> {
        let standard = vm.is_intrinsic(method, Intrinsic::ArrayValues) && vm.is_intact(Protector::ARRAY_ITERATION);
        if let Some(array) = iterable.cast::<Array>().filter(|_| standard) {
            return Ok(IteratorRecord { iterator: array.object(), next: Value::int32(0) });
        }
        let iterator = method.call(vm, iterable, &[]).and_then(|iterator| vm.check_iterator(iterator))?;
        IteratorRecord::direct(vm, iterator)
    }

    /// `GetIteratorDirect`
    pub fn direct(vm: &mut Vm, iterator: Object) -> Result<IteratorRecord> {
        let next = iterator.get(vm, key!("next"))?;
        Ok(IteratorRecord { iterator, next: if next.is_callable() { next } else { Value::UNDEFINED } })
    }

    /// `IteratorStepValue`. Not to be called again once it has given `None` or failed.
    #[inline]
    pub fn step(&mut self, vm: &mut Vm) -> Result<Option<Value>> {
        if let Some(index) = self.next.as_int32().map(|index| index as u32) {
            if index >= Array::wrap(self.iterator.0).length() {
                return Ok(None);
            }
            self.next = Value::int32((index + 1) as i32);
            return self.iterator.get(vm, index).map(Some);
        }
        match self.next.cast::<NativeFunction>().and_then(|next| next.native().step) {
            Some(step) => vm.check_stack().and_then(|()| step(vm, self.iterator.into())),
            None => self.step_by_protocol(vm),
        }
    }

    fn step_by_protocol(self, vm: &mut Vm) -> Result<Option<Value>> {
        self.call_next(vm, &[]).and_then(|result| vm.read_iterator_result(result))
    }

    /// `IteratorStep`, which reads no result's value. Says whether there was one.
    pub fn skip(&mut self, vm: &mut Vm) -> Result<bool> {
        if self.next.is_int32() {
            return Ok(self.step(vm)?.is_some());
        }
        let result = self.call_next(vm, &[])?;
        Ok(!vm.check_iterator_result(result)?.get(vm, key!("done"))?.is_truthy())
    }

    /// Calls the `next` of a record that has an iterator object.
    #[inline]
    pub fn call_next(self, vm: &mut Vm, arguments: &[Value]) -> Completion {
        let next = self.next.as_object().ok_or_else(|| vm.type_error("The iterator's 'next' is not a function"))?;
        next.call(vm, self.iterator.into(), arguments)
    }

    /// Reads a record from two internal slots of an object.
    #[inline]
    pub fn load(owner: Object, slot: usize) -> IteratorRecord {
        IteratorRecord { iterator: Object::assume(owner.internal(slot)), next: owner.internal(slot + 1) }
    }

    #[inline]
    pub fn store(self, vm: &mut Vm, owner: Object, slot: usize) {
        owner.set_internal(vm, slot, self.iterator);
        owner.set_internal(vm, slot + 1, self.next);
    }

    /// The object whose `return` or `throw` is to be called. An array gets its iterator only now.
    pub fn iterator_object(self, vm: &mut Vm) -> Completion {
        let iterator = self.iterator.into();
        if self.next.is_int32() { vm.intrinsic(Intrinsic::ArrayValues).call(vm, iterator, &[]) } else { Ok(iterator) }
    }

    /// `IteratorClose`, when the loop ends early without an exception.
    #[inline]
    pub fn close(self, vm: &mut Vm) -> Result<()> {
        if self.next.is_int32() && vm.is_intact(Protector::ARRAY_ITERATION) {
            return Ok(());
        }
        let iterator = self.iterator_object(vm)?;
        if let Some(method) = iterator.get_method(vm, key!("return"))? {
            let result = method.call(vm, iterator, &[])?;
            vm.check_iterator_result(result)?;
        }
        Ok(())
    }

    /// Closes the iterator, and ignores any exception from that.
    pub fn close_quietly(self, vm: &mut Vm) -> Result<()> {
        self.close(vm).or_else(|throw| vm.catch(throw).map(drop))
    }

    /// `IteratorClose` on the way out with the pending exception, which stays the one that is thrown.
    #[cold]
    pub fn abort(self, vm: &mut Vm, throw: Throw) -> Throw {
        match vm.catch(throw).and_then(|exception| self.close_quietly(vm).map(|()| exception)) {
            Ok(exception) => vm.throw(exception),
            Err(throw) => throw,
        }
    }

    /// Visits all the remaining values, and closes the iterator if `visit` fails.
    #[inline]
    pub fn for_each(mut self, vm: &mut Vm, mut visit: impl FnMut(&mut Vm, Value) -> Result<()>) -> Result<()> {
        while let Some(value) = self.step(vm)? {
            visit(vm, value).map_err(|throw| self.abort(vm, throw))?;
            vm.poll()?;
        }
        Ok(())
    }

    /// Appends all the remaining values to an array that is not sparse.
    pub fn append_to(self, vm: &mut Vm, array: Array) -> Result<()> {
        let source = self.iterator.as_array().filter(|_| self.next == Value::int32(0));
        match source.filter(|source| !source.is(ArrayFlags::HOLES | ArrayFlags::SPARSE)) {
            Some(source) => array.extend(vm, source.values(), source.flags()),
            None => self.for_each(vm, |vm, value| array.push(vm, value)),
        }
    }
}

impl Value {
    /// The array, if iterating over it is known to read its indices in turn and do nothing else.
    #[inline(always)]
    pub fn as_untouched_array(self, vm: &Vm) -> Option<Array> {
        self.cast::<Array>().filter(|array| array.has_initial_shape(vm) && vm.is_intact(Protector::ARRAY_ITERATION))
    }
}

impl Vm {
    /// `CreateIteratorResultObject`
    #[inline]
    pub fn iterator_result(&mut self, value: Value, done: bool) -> Value {
        // The records of the shape's fields allow any value and any boolean.
        let shape = self.common_shape(CommonShape::IteratorResult);
        let cell = self.alloc(Kind::Object, shape.id(), RESULT_DONE + 1);
        cell.init(Object::STORAGE, Object::empty_storage());
        cell.init(RESULT_VALUE, value);
        cell.init(RESULT_DONE, done);
        cell.into()
    }

    pub(crate) fn check_iterator(&mut self, iterator: Value) -> Result<Object> {
        iterator.as_object().ok_or_else(|| self.type_error("Result of the Symbol.iterator method is not an object"))
    }

    /// The value of an iterator's result, unless that says it is done.
    pub fn read_iterator_result(&mut self, result: Value) -> Result<Option<Value>> {
        let result = self.check_iterator_result(result)?;
        if self.has_common_shape(result, CommonShape::IteratorResult) {
            return Ok((!result.0.get(RESULT_DONE).is_truthy()).then_some(result.0.get(RESULT_VALUE)));
        }
        if result.get(self, key!("done"))?.is_truthy() { Ok(None) } else { result.get(self, key!("value")).map(Some) }
    }

    #[inline]
    pub fn check_iterator_result(&mut self, result: Value) -> Result<Object> {
        result.as_object().ok_or_else(|| {
            let result = self.describe(result);
            self.type_error(format_args!("Iterator result {result} is not an object"))
        })
    }
}

impl Member {
    /// The `next` method of a built-in iterator.
    pub const fn next(step: StepFn) -> Member {
        fn call(vm: &mut Vm, this: Value, args: Args) -> Completion {
            let value = NativeFunction::wrap(args.callee.0).native().step.expect("it was made with one")(vm, this)?;
            Ok(vm.iterator_result(value.unwrap_or(Value::UNDEFINED), value.is_none()))
        }
        Member::new("next", Definition::Method(Native { step: Some(step), ..Native::new("next", 0, call) }))
    }
}
