//! Sorts elements by their numeric value, in place.
//!
//! Each type's bits map to an unsigned key of the same order. A long array is dealt out by the bytes of the keys, which
//! can be ended at any step, until the parts are short enough for the standard library.

use super::raw::with_elements;
use windlass_vm::typed_array::{bits_of, bytes_of};
use windlass_vm::{Result, TypedArray, Vm};

/// The standard library sorts this many elements in a few milliseconds.
const SHORT: usize = 1 << 17;

#[derive(Clone, Copy)]
struct Order {
    /// The sign bit, if there is one.
    sign: u64,
    /// The bits that run backwards in a negative element.
    magnitude: u64,
}

impl Order {
    #[inline(always)]
    fn key(self, bits: u64) -> u64 {
        bits ^ self.sign ^ if bits & self.sign == 0 { 0 } else { self.magnitude }
    }

    #[inline(always)]
    fn bits(self, key: u64) -> u64 {
        key ^ self.sign ^ if key & self.sign == 0 { self.magnitude } else { 0 }
    }
}

pub fn sort(vm: &Vm, array: TypedArray) -> Result<()> {
    let element = array.element_type();
    let sign = u64::from(element.is_float() || element.is_signed_integer()) << (8 * element.size() - 1);
    let order = Order { sign, magnitude: if element.is_float() { sign - 1 } else { 0 } };
    let infinity = element.encode(f64::INFINITY);
    with_elements!(array, elements => {
        if element.is_float() {
            // Every NaN belongs at the end, whatever its sign.
            vm.in_pieces(elements.len(), |piece| {
                let nans = elements[piece].iter_mut().filter(|it| bits_of(it) & order.magnitude > infinity);
                nans.for_each(|nan| *nan = bytes_of(bits_of(nan) & order.magnitude));
            })?;
        }
        sort_from(vm, elements, order, element.size() - 1)
    })
}

/// Sorts elements whose keys agree above a byte.
fn sort_from<const SIZE: usize>(vm: &Vm, elements: &mut [[u8; SIZE]], order: Order, byte: usize) -> Result<()> {
    if elements.len() <= if byte == 0 { 128 } else { SHORT } {
        elements.iter_mut().for_each(|element| *element = bytes_of(order.key(bits_of(element))));
        elements.sort_unstable_by_key(bits_of);
        elements.iter_mut().for_each(|element| *element = bytes_of(order.bits(bits_of(element))));
        return vm.check_termination();
    }
    let digit = |element: &[u8; SIZE]| usize::from((order.key(bits_of(element)) >> (8 * byte)) as u8);
    let mut counts = [0; 256];
    vm.in_pieces(elements.len(), |piece| elements[piece].iter().for_each(|element| counts[digit(element)] += 1))?;
    let mut total = 0;
    let parts = counts.map(|count| {
        total += count;
        total - count..total
    });
    if byte == 0 {
        let above = order.key(bits_of(&elements[0])) & !0xff;
        return parts.into_iter().zip(above..=above | 0xff).try_for_each(|(part, key)| {
            let part = &mut elements[part];
            vm.in_pieces(part.len(), |piece| part[piece].fill(bytes_of(order.bits(key))))
        });
    }
    // Each swap puts one element in its part. Going on to the next place, rather than following the one that came in,
    // lets the processor overlap the cache misses.
    let mut open = parts.clone();
    while open.iter().filter(|places| !places.is_empty()).count() > 1 {
        for part in 0..256 {
            let places = open[part].clone();
            vm.in_pieces(places.len(), |piece| {
                for place in places.start + piece.start..places.start + piece.end {
                    let home = &mut open[digit(&elements[place])].start;
                    elements.swap(place, *home);
                    *home += 1;
                }
            })?;
        }
    }
    parts.into_iter().try_for_each(|part| sort_from(vm, &mut elements[part], order, byte - 1))
}
