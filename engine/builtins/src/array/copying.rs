//! The methods that make a new array from the items of old ones.

use super::sequence::{check_length, wrap_receiver};
use super::{Output, Sequence, is_array};
use windlass_vm::{Args, Array, ArrayFlags, Completion, Object, Protector, Result, Value, Vm, key};

pub fn concat(vm: &mut Vm, this: Value, args: Args) -> Completion {
    let object = this.as_object().map_or_else(|| wrap_receiver(vm, this, "concat"), Ok)?;
    let parts = || std::iter::once(object.into()).chain(args.values.iter().copied());
    let (output, mut length) = (Output::for_species(vm, object, 0)?, 0);
    if let Some(array) = output.as_dense() {
        let expected = parts().map(|part: Value| part.cast().map_or(1, Array::len)).sum::<usize>();
        array.reserve(vm, expected.min(Array::MAX_DENSE))?;
    }
    for part in parts() {
        let start = length;
        if let Some(spread) = spreadable(vm, part)? {
            let source = Sequence::new(vm, spread)?;
            length = check_length(vm, start + source.length)?;
            output.copy(vm, start, source, 0..source.length)?;
        } else {
            length = check_length(vm, start + 1)?;
            output.put(vm, start, part)?;
        }
    }
    output.finish(vm, length)
}

/// The object, if `IsConcatSpreadable`.
fn spreadable(vm: &mut Vm, value: Value) -> Result<Option<Object>> {
    let Some(object) = value.as_object() else { return Ok(None) };
    if object.as_array().is_some_and(|array| array.has_initial_shape(vm)) && vm.is_intact(Protector::ARRAY_SPECIES) {
        return Ok(Some(object));
    }
    let wish = object.get(vm, key!("@@isConcatSpreadable"))?.defined();
    Ok(wish.map_or_else(|| is_array(vm, value), |wish| Ok(wish.is_truthy()))?.then_some(object))
}

impl Sequence {
    pub(super) fn slice(&self, vm: &mut Vm, args: Args) -> Completion {
        let range = self.range(vm, args.get(0), args.get(1))?;
        self.copy_range(vm, range)
    }

    /// A plain copy of the array, if it is regular and has no holes.
    fn packed_copy(&self, vm: &mut Vm) -> Result<Option<Array>> {
        let packed = self.as_regular(vm).filter(|array| !array.is(ArrayFlags::HOLES));
        packed.map(|array| array.slice(vm, 0..array.len())).transpose()
    }

    pub(super) fn reversed(&self, vm: &mut Vm, _: Args) -> Completion {
        match self.packed_copy(vm)? {
            Some(copy) => copy.reverse(vm).map(|()| copy.into()),
            None => tabulate(vm, self.length, |vm, index| self.get(vm, self.length - 1 - index)),
        }
    }

    pub(super) fn spliced(&self, vm: &mut Vm, args: Args) -> Completion {
        let ((range, length), items) = (self.spliced_range(vm, args)?, args.rest(2));
        if let Some(copy) = self.packed_copy(vm)? {
            return copy.splice(vm, range.start as usize..range.end as usize, items).map(|()| copy.into());
        }
        tabulate(vm, length, |vm, index| match index.checked_sub(range.start) {
            None => self.get(vm, index),
            Some(past) if past < items.len() as u64 => Ok(items[past as usize]),
            Some(past) => self.get(vm, range.end + past - items.len() as u64),
        })
    }

    pub(super) fn with(&self, vm: &mut Vm, args: Args) -> Completion {
        let Some(changed) = self.index(vm, args.get(0))? else {
            let index = vm.describe(args.get(0));
            return Err(vm.range_error(format_args!("Invalid index : {index}")));
        };
        if let Some(copy) = self.packed_copy(vm)? {
            copy.set(vm, changed as usize, args.get(1));
            return Ok(copy.into());
        }
        tabulate(vm, self.length, |vm, index| if index == changed { Ok(args.get(1)) } else { self.get(vm, index) })
    }
}

fn tabulate(vm: &mut Vm, length: u64, item: impl Fn(&mut Vm, u64) -> Completion) -> Completion {
    let output = Output::plain(vm, length)?;
    (0..length).try_for_each(|index| item(vm, index).and_then(|item| output.put(vm, index, item)))?;
    Ok(output.object.into())
}
