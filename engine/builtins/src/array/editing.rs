//! The methods that change an array in place.

use super::output::array_species;
use super::sequence::check_length;
use super::{Output, Sequence};
use std::ops::Range;
use windlass_vm::{Args, Array, ArrayFlags, Completion, Result, Value, Vm};

#[inline(always)]
fn regular(vm: &Vm, this: Value) -> Option<Array> {
    this.cast::<Array>().filter(|array| array.is_regular(vm))
}

pub fn push(vm: &mut Vm, this: Value, args: Args) -> Completion {
    if let (Some(array), &[item]) = (regular(vm, this), args.values) {
        return array.push(vm, item).map(|()| array.len().into());
    }
    let sequence = Sequence::of(vm, this, "push")?;
    sequence.replace(vm, sequence.length..sequence.length, args.values).map(Value::from)
}

pub fn pop(vm: &mut Vm, this: Value, _: Args) -> Completion {
    if let Some(array) = regular(vm, this)
        && let Some(last) = array.values().last().copied()
    {
        array.resize(vm, array.len() - 1)?;
        return Ok(last.present().unwrap_or(Value::UNDEFINED));
    }
    let sequence = Sequence::of(vm, this, "pop")?;
    sequence.take(vm, sequence.length.saturating_sub(1))
}

pub fn shift(vm: &mut Vm, this: Value, _: Args) -> Completion {
    match regular(vm, this).filter(|array| !array.is_empty()) {
        Some(array) => Ok(array.remove_first(vm)?.present().unwrap_or(Value::UNDEFINED)),
        None => Sequence::of(vm, this, "shift")?.take(vm, 0),
    }
}

impl Sequence {
    /// Removes an item, unless there are none, and gives it.
    fn take(&self, vm: &mut Vm, index: u64) -> Completion {
        if self.length == 0 {
            return self.set_length(vm, 0).map(|()| Value::UNDEFINED);
        }
        let item = self.get(vm, index)?;
        self.replace(vm, index..index + 1, &[]).map(|_| item)
    }

    /// Puts items in the place of a range, moves the rest accordingly, and gives the new length.
    fn replace(&self, vm: &mut Vm, range: Range<u64>, items: &[Value]) -> Result<u64> {
        let tail = range.start + items.len() as u64;
        let length = check_length(vm, tail + (self.length - range.end))?;
        if let Some(array) = self.as_regular(vm) {
            return array.splice(vm, range.start as usize..range.end as usize, items).map(|()| length);
        }
        if length != self.length {
            self.move_items(vm, range.end..self.length, tail, length > self.length)?;
        }
        (length..self.length).rev().try_for_each(|index| self.store(vm, index, None))?;
        (range.start..).zip(items).try_for_each(|(index, &item)| self.store(vm, index, Some(item)))?;
        self.set_length(vm, length).map(|()| length)
    }

    pub(super) fn unshift(&self, vm: &mut Vm, args: Args) -> Completion {
        self.replace(vm, 0..0, args.values).map(Value::from)
    }

    /// The range that `splice` and `toSpliced` remove, and the length that they leave.
    pub(super) fn spliced_range(&self, vm: &mut Vm, args: Args) -> Result<(Range<u64>, u64)> {
        let start = args.get(0).to_relative_index(vm, self.length, 0)?;
        let count = match args.len() {
            0 => 0,
            1 => self.length - start,
            _ => (args.get(1).to_integer(vm)? as u64).min(self.length - start),
        };
        Ok((start..start + count, check_length(vm, self.length - count + args.rest(2).len() as u64)?))
    }

    pub(super) fn splice(&self, vm: &mut Vm, args: Args) -> Completion {
        let (range, _) = self.spliced_range(vm, args)?;
        let removed = self.copy_range(vm, range.clone())?;
        self.replace(vm, range, args.rest(2)).map(|_| removed)
    }

    /// A new array of the object's species with some of its items.
    pub(super) fn copy_range(&self, vm: &mut Vm, range: Range<u64>) -> Completion {
        let (species, count) = (array_species(vm, self.object)?, range.end - range.start);
        if let Some(array) = self.as_regular(vm).filter(|_| species.is_none()) {
            return array.slice(vm, range.start as usize..range.end as usize).map(Value::from);
        }
        let output = Output::made_by(vm, species, Some(count))?;
        output.copy(vm, 0, *self, range)?;
        output.finish(vm, count)
    }

    pub(super) fn fill(&self, vm: &mut Vm, args: Args) -> Completion {
        let (item, mut range) = (args.get(0), self.range(vm, args.get(1), args.get(2))?);
        match self.as_regular(vm) {
            Some(array) => array.fill(vm, range.start as usize..range.end as usize, item)?,
            None => range.try_for_each(|index| self.store(vm, index, Some(item)))?,
        }
        Ok(self.object.into())
    }

    pub(super) fn copy_within(&self, vm: &mut Vm, args: Args) -> Completion {
        let to = args.get(0).to_relative_index(vm, self.length, 0)?;
        let Range { start, end } = self.range(vm, args.get(1), args.get(2))?;
        let end = end.min(start + (self.length - to));
        match self.as_regular(vm) {
            Some(array) => {
                array.write(vm, to as usize, &array.values()[start as usize..end as usize], ArrayFlags::empty())?
            }
            None => self.move_items(vm, start..end, to, start < to && to < end)?,
        }
        Ok(self.object.into())
    }

    pub(super) fn reverse(&self, vm: &mut Vm, _: Args) -> Completion {
        if let Some(array) = self.as_regular(vm) {
            return array.reverse(vm).map(|()| array.into());
        }
        for (lower, upper) in (0..self.length / 2).zip((0..self.length).rev()) {
            let items = (self.present(vm, lower)?, self.present(vm, upper)?);
            if items != (None, None) {
                self.store(vm, lower, items.1)?;
                self.store(vm, upper, items.0)?;
            }
        }
        Ok(self.object.into())
    }
}
