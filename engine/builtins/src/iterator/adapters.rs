//! The helpers that draw on one iterator at a time: how each is made, and its step.

use super::flattenable;
use super::helper::{Behavior, Helper};
use windlass_vm::{Args, Array, CellType, Completion, IteratorRecord, List, Object, Result, Throw, Value, Vm, key};

type Step = Result<Option<Value>>;

impl Helper {
    fn number(self, slot: usize) -> f64 {
        self.0.internal(slot).as_number().expect("the behavior keeps a number here")
    }

    /// Adds to the number in `PROGRESS`, and gives what it was.
    #[inline]
    fn advance(self, vm: &mut Vm, by: i32) -> Value {
        let count = self.0.internal(Helper::PROGRESS);
        let sum = count.as_int32().and_then(|count| count.checked_add(by)).map(Value::int32);
        let sum = sum.unwrap_or_else(|| (self.number(Helper::PROGRESS) + f64::from(by)).into());
        self.0.set_internal(vm, Helper::PROGRESS, sum);
        count
    }

    /// Calls the function in `ARGUMENT` with a value and the counter.
    #[inline]
    fn call_back(self, vm: &mut Vm, value: Value) -> Completion {
        let (callback, counter) = (Object::assume(self.0.internal(Helper::ARGUMENT)), self.advance(vm, 1));
        callback.call(vm, Value::UNDEFINED, &[value, counter]).map_err(|throw| self.source().abort(vm, throw))
    }

    /// The next value of the inner iterator, if there is one that has any.
    fn step_inner(self, vm: &mut Vm) -> Step {
        let Some(mut inner) = self.open(Helper::INNER) else { return Ok(None) };
        let value = inner.step(vm)?;
        match value {
            Some(_) => self.0.set_internal(vm, Helper::INNER + 1, inner.next),
            None => self.0.set_internal(vm, Helper::INNER, Value::UNDEFINED),
        }
        Ok(value)
    }
}

pub(super) fn map(vm: &mut Vm, source: IteratorRecord, mapper: Object) -> Completion {
    Ok(Helper::create(vm, Behavior::Map, Some(source), mapper.into(), 0.into()))
}

pub(super) fn step_map(vm: &mut Vm, helper: Helper) -> Step {
    helper.source().step(vm)?.map(|value| helper.call_back(vm, value)).transpose()
}

pub(super) fn filter(vm: &mut Vm, source: IteratorRecord, predicate: Object) -> Completion {
    Ok(Helper::create(vm, Behavior::Filter, Some(source), predicate.into(), 0.into()))
}

pub(super) fn step_filter(vm: &mut Vm, helper: Helper) -> Step {
    while let Some(value) = helper.source().step(vm)? {
        if helper.call_back(vm, value)?.is_truthy() {
            return Ok(Some(value));
        }
    }
    Ok(None)
}

fn out_of_range(vm: &mut Vm, number: f64, complaint: &str) -> Throw {
    let number = vm.describe(number.into());
    vm.range_error(format_args!("{number} {complaint}"))
}

/// A number of values to take or skip, which may be infinite.
pub(super) fn check_count(vm: &mut Vm, count: f64) -> Result<f64> {
    const MAX_SAFE_INTEGER: f64 = ((1u64 << 53) - 1) as f64;
    if count.is_nan() || count.trunc() < 0.0 {
        return Err(out_of_range(vm, count, "must be positive"));
    } else if count.is_finite() && count > MAX_SAFE_INTEGER {
        return Err(out_of_range(vm, count, "is not a safe integer"));
    }
    Ok(count.trunc().abs())
}

pub(super) fn limit(vm: &mut Vm, args: Args) -> Result<f64> {
    args.get(0).to_number(vm).and_then(|count| check_count(vm, count))
}

pub(super) fn take(vm: &mut Vm, source: IteratorRecord, limit: f64) -> Completion {
    Ok(Helper::create(vm, Behavior::Take, Some(source), Value::UNDEFINED, limit.into()))
}

pub(super) fn step_take(vm: &mut Vm, helper: Helper) -> Step {
    if helper.advance(vm, -1) == 0.into() { helper.source().close(vm).map(|()| None) } else { helper.source().step(vm) }
}

pub(super) fn drop(vm: &mut Vm, source: IteratorRecord, limit: f64) -> Completion {
    Ok(Helper::create(vm, Behavior::Drop, Some(source), Value::UNDEFINED, limit.into()))
}

pub(super) fn step_drop(vm: &mut Vm, helper: Helper) -> Step {
    while helper.0.internal(Helper::PROGRESS) != 0.into() {
        helper.advance(vm, -1);
        if !helper.source().skip(vm)? {
            return Ok(None);
        }
    }
    helper.source().step(vm)
}

pub(super) fn flat_map(vm: &mut Vm, source: IteratorRecord, mapper: Object) -> Completion {
    Ok(Helper::create(vm, Behavior::FlatMap, Some(source), mapper.into(), 0.into()))
}

pub(super) fn step_flat_map(vm: &mut Vm, helper: Helper) -> Step {
    loop {
        if let Some(value) = helper.step_inner(vm).map_err(|throw| helper.source().abort(vm, throw))? {
            return Ok(Some(value));
        }
        let Some(mapped) = step_map(vm, helper)? else { return Ok(None) };
        flattenable(vm, mapped).map_err(|throw| helper.source().abort(vm, throw))?.store(vm, helper.0, Helper::INNER);
    }
}

/// The size of a chunk or a window.
pub(super) fn size(vm: &mut Vm, args: Args) -> Result<f64> {
    let size = args
        .get(0)
        .as_number()
        .filter(|size| size.fract() == 0.0)
        .ok_or_else(|| vm.not_a("an integer", args.get(0)))?;
    if (1.0..=u32::MAX.into()).contains(&size) { Ok(size) } else { Err(out_of_range(vm, size, "is an invalid size")) }
}

/// Appends the source's values until there are as many as `ARGUMENT` says, and tells whether there were enough.
fn fill(vm: &mut Vm, helper: Helper, array: Array) -> Result<bool> {
    while array.len() < helper.number(Helper::ARGUMENT) as usize {
        let Some(value) = helper.source().step(vm)? else {
            helper.0.set_internal(vm, Helper::SOURCE, Value::UNDEFINED);
            return Ok(false);
        };
        array.push(vm, value)?;
    }
    Ok(true)
}

pub(super) fn chunks(vm: &mut Vm, source: IteratorRecord, size: f64) -> Completion {
    Ok(Helper::create(vm, Behavior::Chunks, Some(source), size.into(), Value::UNDEFINED))
}

pub(super) fn step_chunks(vm: &mut Vm, helper: Helper) -> Step {
    let chunk = Array::empty(vm);
    if helper.open(Helper::SOURCE).is_some() {
        fill(vm, helper, chunk)?;
    }
    Ok((!chunk.is_empty()).then_some(chunk.into()))
}

/// The size, and whether a window may be smaller.
pub(super) fn window_options(vm: &mut Vm, args: Args) -> Result<(f64, bool)> {
    let size = size(vm, args)?;
    Ok((size, super::zip::choice(vm, args.get(1), &["only-full", "allow-partial"])? == 1))
}

/// `PROGRESS` says whether a partial window is allowed until there has been a whole one, and is then the last window.
pub(super) fn windows(vm: &mut Vm, source: IteratorRecord, (size, allows_partial): (f64, bool)) -> Completion {
    Ok(Helper::create(vm, Behavior::Windows, Some(source), size.into(), allows_partial.into()))
}

pub(super) fn step_windows(vm: &mut Vm, helper: Helper) -> Step {
    if helper.open(Helper::SOURCE).is_none() {
        return Ok(None);
    }
    let progress = helper.0.internal(Helper::PROGRESS);
    let window = progress.cast::<Array>().unwrap_or_else(|| Array::empty(vm));
    if !window.is_empty() {
        window.remove_first(vm)?;
    }
    if !fill(vm, helper, window)? {
        return Ok((progress == Value::TRUE && !window.is_empty()).then_some(window.into()));
    }
    helper.0.set_internal(vm, Helper::PROGRESS, window);
    window.slice(vm, 0..window.len()).map(|copy| Some(copy.into()))
}

/// `Iterator.concat`. `ARGUMENT` lists each iterable and its method.
pub(super) fn concat(vm: &mut Vm, _: Value, args: Args) -> Completion {
    let mut iterables = List::with_capacity(vm, 2 * args.len())?;
    for &item in args.values {
        let method = if item.is_object() { item.get_method(vm, key!("@@iterator"))? } else { None };
        let method = method.ok_or_else(|| vm.not_a("an iterable object", item))?;
        iterables.extend(vm, &[item, method.into()])?;
    }
    let iterables = Array::from_list(vm, iterables);
    Ok(Helper::create(vm, Behavior::Concat, None, iterables.into(), 0.into()))
}

pub(super) fn step_concat(vm: &mut Vm, helper: Helper) -> Step {
    loop {
        if let Some(value) = helper.step_inner(vm)? {
            return Ok(Some(value));
        }
        let (iterables, index) =
            (Array::assume(helper.0.internal(Helper::ARGUMENT)), helper.number(Helper::PROGRESS) as usize);
        let Some(&[item, method]) = iterables.values()[index..].first_chunk() else { return Ok(None) };
        helper.advance(vm, 2);
        IteratorRecord::from_method(vm, item, Object::assume(method))?.store(vm, helper.0, Helper::INNER);
    }
}
