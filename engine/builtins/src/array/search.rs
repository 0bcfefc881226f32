//! The methods that look for an item, or take one by its position.

use super::Sequence;
use std::ops::Range;
use windlass_vm::{Args, ArrayFlags, Completion, Result, Value, Vm};

/// How many elements are compared between two polls.
const STRETCH: usize = 1 << 16;

impl Sequence {
    pub fn at(self, vm: &mut Vm, args: Args) -> Completion {
        self.index(vm, args.get(0))?.map_or(Ok(Value::UNDEFINED), |index| self.get(vm, index))
    }

    pub fn includes(self, vm: &mut Vm, args: Args) -> Completion {
        let (wanted, range) = (args.get(0), self.range_from(vm, args.get(1))?);
        // Only for these does `includes` differ from `indexOf` on a regular array.
        let peculiar = wanted.is_undefined() || wanted.as_number().is_some_and(f64::is_nan);
        if !peculiar && self.as_regular(vm).is_some() {
            return Ok(self.position(vm, wanted, range)?.is_some().into());
        }
        for index in range {
            if self.get(vm, index)?.same_value_zero(vm, wanted)? {
                return Ok(Value::TRUE);
            }
            vm.poll()?;
        }
        Ok(Value::FALSE)
    }

    pub fn index_of(self, vm: &mut Vm, args: Args) -> Completion {
        let range = self.range_from(vm, args.get(1))?;
        self.position(vm, args.get(0), range).map(index_or_minus_one)
    }

    pub fn last_index_of(self, vm: &mut Vm, args: Args) -> Completion {
        let end = match args.values.get(1).filter(|_| self.length > 0) {
            Some(from) => match from.to_integer(vm)? as i64 {
                from @ 0.. => self.length.min(from as u64 + 1),
                from => (self.length + 1).saturating_add_signed(from),
            },
            None => self.length,
        };
        self.first_equal(vm, args.get(0), (0..end).rev()).map(index_or_minus_one)
    }

    /// The indices from a `fromIndex` argument on, which is not even converted if there are no items.
    #[inline]
    fn range_from(self, vm: &mut Vm, from: Value) -> Result<Range<u64>> {
        if self.length == 0 { Ok(0..0) } else { self.range(vm, from, Value::UNDEFINED) }
    }

    fn first_equal(self, vm: &mut Vm, wanted: Value, indices: impl Iterator<Item = u64>) -> Result<Option<u64>> {
        for index in indices {
            if self.present(vm, index)?.map_or(Ok(false), |item| item.strictly_equals(vm, wanted))? {
                return Ok(Some(index));
            }
            vm.poll()?;
        }
        Ok(None)
    }

    /// The first index in a range whose item is strictly equal to `wanted`.
    fn position(self, vm: &mut Vm, wanted: Value, range: Range<u64>) -> Result<Option<u64>> {
        let by_contents = wanted.is_string() || wanted.as_bigint().is_some();
        let Some(array) = self.as_regular(vm).filter(|_| !by_contents) else {
            return self.first_equal(vm, wanted, range);
        };
        // A whole number has two encodings, and zero has three.
        let number = wanted.as_number().filter(|_| array.is(ArrayFlags::DOUBLES));
        let word = wanted.as_number().map_or(wanted, |number| (number + 0.0).into());
        for start in (range.start as usize..range.end as usize).step_by(STRETCH) {
            let stretch = &array.values()[start..array.len().min(start + STRETCH)];
            let found = match number {
                Some(number) => stretch.iter().position(|item| item.as_number() == Some(number)),
                None => position_of_word(stretch, word),
            };
            if let Some(offset) = found {
                return Ok(Some((start + offset) as u64));
            }
            vm.poll()?;
        }
        Ok(None)
    }
}

/// Compares a group of words at a time without a branch, which compiles to vector instructions.
fn position_of_word(values: &[Value], word: Value) -> Option<usize> {
    let lacks = |group: &&[Value; 8]| !group.iter().fold(false, |found, &value| found | (value == word));
    let skipped = values.as_chunks().0.iter().take_while(lacks).count() * 8;
    values[skipped..].iter().position(|&value| value == word).map(|offset| skipped + offset)
}

fn index_or_minus_one(index: Option<u64>) -> Value {
    index.map_or(Value::int32(-1), Value::from)
}
