//! The methods that look for an item, or take one by its position.

use super::Sequence;
use std::ops::Range;
use windlass_vm::{Args, ArrayFlags, Completion, Result, Units, Value, Vm};

/// How many elements are compared between two polls.
const STRETCH: u64 = 1 << 16;

impl Sequence {
    pub fn at(&self, vm: &mut Vm, args: Args) -> Completion {
        self.index(vm, args.get(0))?.map_or(Ok(Value::UNDEFINED), |index| self.get(vm, index))
    }

    pub fn includes(&self, vm: &mut Vm, args: Args) -> Completion {
        let (wanted, range) = (args.get(0), self.range_from(vm, args.get(1))?);
        // Only for these does `includes` differ from `indexOf` on a regular array.
        let peculiar = wanted.is_undefined() || wanted.as_number().is_some_and(f64::is_nan);
        if !peculiar && (self.as_regular(vm).is_some() || self.visits_holes) {
            return Ok(self.position::<false>(vm, wanted, range)?.is_some().into());
        }
        for index in range {
            if self.get(vm, index)?.same_value_zero(vm, wanted)? {
                return Ok(Value::TRUE);
            }
            vm.poll()?;
        }
        Ok(Value::FALSE)
    }

    pub fn index_of(&self, vm: &mut Vm, args: Args) -> Completion {
        let range = self.range_from(vm, args.get(1))?;
        self.position::<false>(vm, args.get(0), range).map(index_or_minus_one)
    }

    pub fn last_index_of(&self, vm: &mut Vm, args: Args) -> Completion {
        let end = match args.values.get(1).filter(|_| self.length > 0) {
            Some(from) => match from.to_integer(vm)? as i64 {
                from @ 0.. => self.length.min(from as u64 + 1),
                from => (self.length + 1).saturating_add_signed(from),
            },
            None => self.length,
        };
        self.position::<true>(vm, args.get(0), 0..end).map(index_or_minus_one)
    }

    /// The indices from a `fromIndex` argument on, which is not even converted if there are no items.
    #[inline]
    fn range_from(&self, vm: &mut Vm, from: Value) -> Result<Range<u64>> {
        if self.length == 0 { Ok(0..0) } else { self.range(vm, from, Value::UNDEFINED) }
    }

    /// The first or last index in a range whose item is strictly equal to `wanted`.
    #[inline]
    fn position<const LAST: bool>(&self, vm: &mut Vm, wanted: Value, mut range: Range<u64>) -> Result<Option<u64>> {
        if let Some(typed) = Value::from(self.object).cast().filter(|_| self.visits_holes) {
            return crate::typed_array::raw::position(vm, typed, wanted, range, LAST);
        }
        let regular = self.as_regular(vm);
        // Most arrays that are searched are short.
        if let Some(array) = regular.filter(|array| !LAST && self.length <= 16 && !array.is(ArrayFlags::DOUBLES)) {
            let values = &array.values()[range.start as usize..range.end as usize];
            if wanted.is_int32() || wanted.is_object() {
                return Ok(values.iter().position(|&item| item == wanted).map(|offset| range.start + offset as u64));
            }
            let differs = |item: &&Value| wanted.strictly_equals_quickly(**item) == Some(false);
            let skipped = values.iter().take_while(differs).count();
            range.start += skipped as u64;
            if values.get(skipped).is_some_and(|&item| wanted.strictly_equals_quickly(item) == Some(true)) {
                return Ok(Some(range.start));
            }
        }
        while !range.is_empty() {
            let count = (range.end - range.start).min(if regular.is_some() { STRETCH } else { 1 });
            let start = if LAST { range.end - count } else { range.start };
            let found = match regular {
                Some(array) => {
                    find::<LAST>(vm, &array.values()[start as usize..][..count as usize], array.flags(), wanted)?
                }
                None => {
                    self.present(vm, start)?.map_or(Ok(false), |item| item.strictly_equals(vm, wanted))?.then_some(0)
                }
            };
            if let Some(offset) = found {
                return Ok(Some(start + offset as u64));
            }
            range = if LAST { range.start..start } else { start + count..range.end };
            vm.poll()?;
        }
        Ok(None)
    }
}

/// Searches elements of the given kinds.
#[inline]
fn find<const LAST: bool>(
    vm: &mut Vm,
    mut values: &[Value],
    kinds: ArrayFlags,
    wanted: Value,
) -> Result<Option<usize>> {
    // A whole number has two encodings, and zero has three.
    match wanted.as_number() {
        Some(number) if kinds.contains(ArrayFlags::DOUBLES) => {
            return Ok(locate::<LAST>(values, |item| item.as_number() == Some(number)));
        }
        Some(number) => return Ok(locate_word::<LAST>(values, (number + 0.0).into())),
        None if !wanted.is_string() && wanted.as_bigint().is_none() => return Ok(locate_word::<LAST>(values, wanted)),
        None => {}
    }
    let summary = wanted.as_string().map(|string| string.units(vm).map(Summary::of)).transpose()?;
    let may_equal = |item: Value| match item.as_string() {
        Some(item) => summary.is_some() && item.flat_units().is_none_or(|units| Some(Summary::of(units)) == summary),
        None => summary.is_none(),
    };
    let mut skipped = 0;
    while let Some(at) = locate::<LAST>(values, may_equal) {
        if values[at].strictly_equals(vm, wanted)? {
            return Ok(Some(skipped + at));
        }
        (values, skipped) = if LAST { (&values[..at], 0) } else { (&values[at + 1..], skipped + at + 1) };
        vm.poll()?;
    }
    Ok(None)
}

/// A string's length and its last unit, which tell most strings apart.
#[derive(Clone, Copy, PartialEq)]
struct Summary(usize, Option<u16>);

impl Summary {
    #[inline(always)]
    fn of(units: Units) -> Summary {
        Summary(units.len(), units.get(units.len().wrapping_sub(1)))
    }
}

#[inline(always)]
fn locate<const LAST: bool>(values: &[Value], matches: impl Fn(Value) -> bool) -> Option<usize> {
    if LAST { values.iter().rposition(|&item| matches(item)) } else { values.iter().position(|&item| matches(item)) }
}

/// Skips groups of words that it compares without a branch, which compiles to vector instructions.
#[inline]
fn locate_word<const LAST: bool>(values: &[Value], word: Value) -> Option<usize> {
    let lacks = |group: &&[Value; 8]| !group.iter().fold(false, |found, &value| found | (value == word));
    let rest = match LAST {
        true => 0..values.len() - values.as_rchunks().1.iter().rev().take_while(lacks).count() * 8,
        false => values.as_chunks().0.iter().take_while(lacks).count() * 8..values.len(),
    };
    locate::<LAST>(&values[rest.clone()], |value| value == word).map(|offset| rest.start + offset)
}

fn index_or_minus_one(index: Option<u64>) -> Value {
    index.map_or(Value::int32(-1), Value::from)
}
