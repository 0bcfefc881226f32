//! Work on the bytes of elements, compiled once for each size. None of it runs a script, and all of it can be ended.

use std::ops::Range;
use windlass_vm::typed_array::{bits_of, bytes_of};
use windlass_vm::{ElementType, Result, TypedArray, Value, Vm};

/// Evaluates an expression with the elements of an array as a slice of byte arrays.
macro_rules! with_elements {
    ($array:expr, $elements:ident => $work:expr) => {
        match $array.element_type().size() {
            1 => with_elements!(1, $array, $elements, $work),
            2 => with_elements!(2, $array, $elements, $work),
            4 => with_elements!(4, $array, $elements, $work),
            _ => with_elements!(8, $array, $elements, $work),
        }
    };
    ($size:literal, $array:expr, $elements:ident, $work:expr) => {{
        let $elements = $array.bytes().as_chunks_mut::<$size>().0;
        $work
    }};
}
pub(super) use with_elements;

pub(super) fn fill(vm: &Vm, array: TypedArray, range: Range<usize>, bits: u64) -> Result<()> {
    if bits == 0 || array.element_type().size() == 1 {
        let size = array.element_type().size();
        let bytes = &mut array.bytes()[range.start * size..range.end * size];
        return vm.in_pieces(bytes.len(), |piece| bytes[piece].fill(bits as u8));
    }
    with_elements!(array, elements => {
        let elements = &mut elements[range];
        vm.in_pieces(elements.len(), |piece| elements[piece].fill(bytes_of(bits)))
    })
}

pub(super) fn reverse(vm: &Vm, array: TypedArray) -> Result<()> {
    with_elements!(array, elements => {
        let (front, back) = elements.split_at_mut(elements.len() / 2);
        vm.in_pieces(front.len(), |piece| {
            let mirror = back.len() - piece.end..back.len() - piece.start;
            front[piece].iter_mut().zip(back[mirror].iter_mut().rev()).for_each(|(left, right)| std::mem::swap(left, right));
        })
    })
}

/// Copies elements to the start of `target` as if one by one, which shows if the two share a buffer.
pub(super) fn copy_forwards(vm: &mut Vm, target: TypedArray, source: TypedArray, range: Range<usize>) -> Result<()> {
    let range = range.start..range.end.min(range.start + target.length());
    if target.known_buffer().is_none_or(|buffer| Some(buffer) != source.known_buffer()) {
        return target.copy_from(vm, 0, source, range);
    }
    range.enumerate().try_for_each(|(to, from)| target.copy_from(vm, to, source, from..from + 1))
}

/// Stores the values up to the first that is no number or out of bounds, and counts them.
pub(super) fn store_numbers(vm: &Vm, array: TypedArray, start: usize, values: &[Value]) -> Result<usize> {
    let element = array.element_type();
    let room = if element.is_bigint() { 0 } else { array.length().saturating_sub(start) };
    let mut stored = 0;
    for group in values[..values.len().min(room)].chunks(1 << 16) {
        let count = element.write_values(group, &mut array.bytes()[(start + stored) * element.size()..]);
        stored += count;
        vm.check_termination()?;
        if count < group.len() {
            break;
        }
    }
    Ok(stored)
}

/// The bits of the elements that are strictly equal to a value, and a mask of those that count.
fn pattern(element: ElementType, wanted: Value) -> Option<(u64, u64)> {
    if element.is_bigint() {
        let wanted = wanted.as_bigint()?.as_i128()?;
        let fits =
            if element.is_signed_integer() { i64::try_from(wanted).is_ok() } else { u64::try_from(wanted).is_ok() };
        return fits.then_some((wanted as u64, u64::MAX));
    }
    let wanted = wanted.as_number().filter(|&wanted| element.decode(element.encode(wanted)) == wanted)?;
    let ignores_sign = wanted == 0.0 && element.is_float();
    Some((element.encode(wanted + 0.0), u64::MAX >> (64 - 8 * element.size() + usize::from(ignores_sign))))
}

/// The first or last index in a range whose element is strictly equal to `wanted`.
pub fn position(vm: &Vm, array: TypedArray, wanted: Value, range: Range<u64>, last: bool) -> Result<Option<u64>> {
    let Some((bits, mask)) = pattern(array.element_type(), wanted) else { return Ok(None) };
    let mut rest = range.start as usize..array.length().min(range.end as usize);
    while !rest.is_empty() {
        let count = rest.len().min(1 << 18);
        let start = if last { rest.end - count } else { rest.start };
        if let Some(at) =
            with_elements!(array, elements => locate(&elements[start..][..count], bits & mask, mask, last))
        {
            return Ok(Some((start + at) as u64));
        }
        rest = if last { rest.start..start } else { start + count..rest.end };
        vm.check_termination()?;
    }
    Ok(None)
}

fn locate<const SIZE: usize>(elements: &[[u8; SIZE]], bits: u64, mask: u64, last: bool) -> Option<usize> {
    if SIZE == 1 && elements.len() > 32 {
        let bytes = elements.as_flattened();
        return if last { memchr::memrchr(bits as u8, bytes) } else { memchr::memchr(bits as u8, bytes) };
    }
    // Comparing whole words would not use the baseline's vector instructions.
    let matches = |element: &[u8; SIZE]| {
        let difference = (bits_of(element) & mask) ^ bits;
        difference as u32 | if SIZE == 8 { (difference >> 32) as u32 } else { 0 } == 0
    };
    // A group that is compared without a branch compiles to vector instructions.
    let lacks = |group: &&[[u8; SIZE]; 32]| !group.iter().fold(false, |found, element| found | matches(element));
    if last {
        let skipped = elements.as_rchunks().1.iter().rev().take_while(lacks).count() * 32;
        return elements[..elements.len() - skipped].iter().rposition(matches);
    }
    let skipped = elements.as_chunks().0.iter().take_while(lacks).count() * 32;
    elements[skipped..].iter().position(matches).map(|at| skipped + at)
}
