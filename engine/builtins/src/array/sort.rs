//! Sorting: a stable merge sort that makes use of runs, and ends with a permutation whatever the comparator does.
//!
//! The items stay where they are, in a [`List`] that no script can reach. What is moved about holds no cell: a number
//! itself, or an item's position. So merging needs no barrier, and the collector need not see its buffers.

use super::{Output, Sequence};
use windlass_vm::{
    Args, Array, ArrayFlags, CellType, Charge, Completion, JsString, List, Object, Result, Units, Value, Vm, with_units,
};

pub(super) fn sort(vm: &mut Vm, this: Value, args: Args) -> Completion {
    let comparator = comparator(vm, args.get(0))?;
    let sequence = Sequence::of(vm, this, "sort")?;
    let items = sequence.sorted_items(vm, comparator)?;
    match sequence.as_regular(vm).filter(|array| array.len() == items.len()) {
        Some(array) => array.write(vm, 0, &*items, ArrayFlags::of_many(vm, &items))?,
        None => (0..sequence.length).try_for_each(|at| sequence.store(vm, at, items.get(at as usize).copied()))?,
    }
    Ok(sequence.object.into())
}

pub(super) fn to_sorted(vm: &mut Vm, this: Value, args: Args) -> Completion {
    let comparator = comparator(vm, args.get(0))?;
    let sequence = Sequence::of(vm, this, "toSorted")?;
    Output::check_length(vm, sequence.length)?;
    let items = Sequence { visits_holes: true, ..sequence }.sorted_items(vm, comparator)?;
    Ok(Array::from_list(vm, items).into())
}

/// Checks the argument of a sorting method.
pub fn comparator(vm: &mut Vm, value: Value) -> Result<Option<Object>> {
    if value.is_undefined() || value.is_callable() {
        return Ok(value.as_object());
    }
    Err(vm.type_error_about("The comparison function must be either a function or undefined: ", value, ""))
}

impl Sequence {
    /// `SortIndexedProperties`
    fn sorted_items(&self, vm: &mut Vm, comparator: Option<Object>) -> Result<List> {
        let mut items = List::with_capacity(vm, self.object.as_array().map_or(0, Array::len))?;
        let mut undefined = 0u64;
        for index in 0..self.length {
            match self.visited(vm, index)? {
                Some(Value::UNDEFINED) => undefined += 1,
                Some(item) => items.push(vm, item)?,
                None => {}
            }
            vm.check_termination()?;
        }
        match comparator {
            _ if items.len() < 2 => {}
            Some(comparator) => sort_with(vm, &mut items, comparator)?,
            None => sort_as_strings(vm, &mut items)?,
        }
        (0..undefined).try_for_each(|_| items.push(vm, Value::UNDEFINED).and_then(|()| vm.poll()))?;
        Ok(items)
    }
}

/// Sorts by a script's function.
pub fn sort_with(vm: &mut Vm, items: &mut List, comparator: Object) -> Result<()> {
    let _charge = charge::<Value>(vm, items.len())?;
    let by_position = ArrayFlags::of_many(vm, items).contains(ArrayFlags::OTHERS);
    let mut order = entries(vm, items.len(), |at| if by_position { Value::raw(at as u64) } else { items[at] })?;
    let unsorted = &**items;
    let item = |entry: Value| if by_position { unsorted[entry.as_raw() as usize] } else { entry };
    merge_sort(&mut order, |left, right| {
        let result = comparator.call(vm, Value::UNDEFINED, &[item(left), item(right)])?;
        result.as_int32().map_or_else(|| Ok(result.to_number(vm)? < 0.0), |result| Ok(result < 0))
    })?;
    *items = collect(vm, order.into_iter().map(item))?;
    Ok(())
}

/// Sorts in the default order, converting each item to a string once.
fn sort_as_strings(vm: &mut Vm, items: &mut List) -> Result<()> {
    let (mut strings, mut wide) = (List::with_capacity(vm, items.len())?, false);
    for item in items.iter() {
        let string = item.to_string(vm)?;
        wide |= matches!(string.units(vm)?, Units::Utf16(_));
        strings.push(vm, string)?;
        vm.poll()?;
    }
    let _charge = charge::<(u64, usize)>(vm, items.len())?;
    let units = |at: usize| JsString::assume(strings[at]).flat_units().expect("it was flattened");
    let mut order = entries(vm, items.len(), |at| (leading_units(units(at), wide), at))?;
    merge_sort(&mut order, |left, right| {
        vm.check_termination()?;
        Ok(if left.0 == right.0 { units(left.1).compare(vm, units(right.1))?.is_lt() } else { left.0 < right.0 })
    })?;
    *items = collect(vm, order.into_iter().map(|(_, at)| items[at]))?;
    Ok(())
}

/// As many units as fit in a word, which decides most comparisons without a look at the strings.
fn leading_units(units: Units, wide: bool) -> u64 {
    let bits = 8 << u8::from(wide);
    let (mut word, mut shift) = (0, 64);
    with_units!(units, units => for &unit in units.iter().take(64 / bits) {
        shift -= bits;
        word |= u64::from(unit) << shift;
    });
    word
}

/// Pays for sorting so many entries.
fn charge<T>(vm: &mut Vm, count: usize) -> Result<Option<Charge>> {
    (count > 256).then(|| Charge::new(vm, 2 * count * size_of::<T>())).transpose()
}

fn entries<T>(vm: &Vm, count: usize, entry: impl Fn(usize) -> T) -> Result<Vec<T>> {
    let mut entries = Vec::with_capacity(count);
    vm.in_pieces(count, |piece| entries.extend(piece.map(&entry))).map(|()| entries)
}

fn collect(vm: &mut Vm, mut items: impl ExactSizeIterator<Item = Value>) -> Result<List> {
    let mut list = List::with_capacity(vm, items.len())?;
    items.try_for_each(|item| list.push(vm, item).and_then(|()| vm.check_termination()))?;
    Ok(list)
}

/// Sorts entries that hold no cells. `is_less` gets the later of two entries first.
///
/// Fewer than 64 entries are compared in the order in which V8 compares them, so that the many comparators that are
/// not consistent give the same result there.
pub fn merge_sort<T: Copy>(entries: &mut [T], mut is_less: impl FnMut(T, T) -> Result<bool>) -> Result<()> {
    let shortest_run = entries.len().div_ceil(1 << (entries.len() >> 5).max(1).ilog2());
    // The runs that wait to be merged, each with the depth in a balanced tree at which it meets the next one.
    let (mut waiting, mut buffer) = (Vec::<(usize, u32)>::new(), Vec::new());
    let (mut start, mut end) = (0, sort_run(entries, shortest_run, &mut is_less)?);
    loop {
        let next_end = end + sort_run(&mut entries[end..], shortest_run, &mut is_less)?;
        let depth = if next_end == end { 0 } else { meeting_depth(start + end, end + next_end, entries.len()) };
        while let Some((left, _)) = waiting.pop_if(|run| run.1 >= depth) {
            merge(&mut entries[left..end], start - left, &mut buffer, &mut is_less)?;
            start = left;
        }
        if next_end == end {
            return Ok(());
        }
        waiting.push((start, depth));
        (start, end) = (end, next_end);
    }
}

/// The first binary digit in which two midpoints, given doubled, differ as fractions of the length.
fn meeting_depth(left: usize, right: usize, length: usize) -> u32 {
    let scale = (1u64 << 62).div_ceil(length as u64);
    ((left as u64 * scale) ^ (right as u64 * scale)).leading_zeros()
}

/// Sorts the first entries, at least `shortest` and as many more as are in order already, and gives their number.
fn sort_run<T: Copy>(
    entries: &mut [T],
    shortest: usize,
    is_less: &mut impl FnMut(T, T) -> Result<bool>,
) -> Result<usize> {
    let [first, second, ..] = *entries else { return Ok(entries.len()) };
    let (descending, mut sorted) = (is_less(second, first)?, 2);
    while sorted < entries.len() && is_less(entries[sorted], entries[sorted - 1])? == descending {
        sorted += 1;
    }
    if descending {
        entries[..sorted].reverse();
    }
    while sorted < shortest.min(entries.len()) {
        let (entry, mut low, mut high) = (entries[sorted], 0, sorted);
        while low < high {
            let middle = (low + high) / 2;
            let before = is_less(entry, entries[middle])?;
            (low, high) = std::hint::select_unpredictable(before, (low, middle), (middle + 1, high));
        }
        entries.copy_within(low..sorted, low + 1);
        entries[low] = entry;
        sorted += 1;
    }
    Ok(sorted)
}

/// Merges the sorted entries before and from `middle`.
fn merge<T: Copy>(
    entries: &mut [T],
    middle: usize,
    buffer: &mut Vec<T>,
    is_less: &mut impl FnMut(T, T) -> Result<bool>,
) -> Result<()> {
    buffer.clear();
    buffer.extend_from_slice(&entries[..middle]);
    let (mut left, mut right) = (0, middle);
    while left < buffer.len() && right < entries.len() {
        let (first, second) = (buffer[left], entries[right]);
        let swap = is_less(second, first)?;
        entries[left + right - middle] = std::hint::select_unpredictable(swap, second, first);
        (left, right) = (left + usize::from(!swap), right + usize::from(swap));
    }
    entries[left + right - middle..right].copy_from_slice(&buffer[left..]);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::merge_sort;

    #[test]
    fn agrees_with_a_stable_sort_on_runs_and_noise() {
        let mut random = fastrand::Rng::with_seed(1);
        for length in (0..200).chain([1000, 5000]) {
            let mut entries: Vec<_> = (0..length).map(|at| (random.u8(..40), at)).collect();
            entries.chunks_mut(random.usize(1..300)).step_by(2).for_each(<[_]>::sort);
            let mut expected = entries.clone();
            expected.sort_by_key(|entry| entry.0);
            merge_sort(&mut entries, |left, right| Ok(left.0 < right.0)).unwrap();
            assert_eq!(entries, expected);
        }
    }

    #[test]
    fn a_random_comparator_loses_nothing() {
        let mut random = fastrand::Rng::with_seed(2);
        let mut entries: Vec<_> = (0..3000).collect();
        merge_sort(&mut entries, |_, _| Ok(random.bool())).unwrap();
        entries.sort();
        assert!(entries.into_iter().eq(0..3000));
    }
}
