//! Keeps a small part of a huge string from holding all of it for ever.
//!
//! A short part is copied at once. Copying a longer one would make `slice` slow, and many that overlap would take far
//! more room than their base. So such a *thin* slice is listed, and after each cycle of the collector those that are left
//! get copies of their own, if together they are still a small part of their base.

use super::JsString;
use crate::cell::Cell;
use crate::shape::STRING_SHAPE;
use crate::{Units, Value, Vm};
use hashbrown::HashMap;

/// A part is small if its base is this many times as long.
const THINNESS: usize = 64;
const MAX_COPIED_UNITS: usize = 4096;

/// Weak. They are fixed cells.
#[derive(Default)]
pub(crate) struct ThinSlices(Vec<JsString>);

impl ThinSlices {
    pub fn sweep(&mut self, is_live: impl Fn(Cell) -> bool) {
        self.0.retain(|slice| is_live(slice.0));
        self.0.shrink_to(2 * self.0.len());
    }
}

impl JsString {
    /// Whether `length` units are a small part of this string.
    #[inline]
    pub(super) fn dwarfs(self, length: usize) -> bool {
        length < self.len() / THINNESS
    }

    /// A small part of this flat string: the `units` from `start` on.
    pub(super) fn small_part(self, vm: &mut Vm, start: usize, units: Units) -> crate::Result<JsString> {
        if units.len() < MAX_COPIED_UNITS {
            return JsString::from_units(vm, units);
        }
        let cell = vm.alloc_fixed(JsString::indirect_kind(self.is_wide()), STRING_SHAPE, JsString::RIGHT + 1);
        let slice = JsString::flat(cell, units.len());
        slice.point_at(vm, self, start);
        vm.thin_slices.0.push(slice);
        Ok(slice)
    }

    /// Makes this indirect string a slice of a flat one.
    pub(super) fn point_at(self, vm: &mut Vm, base: JsString, start: usize) {
        self.0.set(vm, JsString::LEFT, base);
        self.0.set_bits(JsString::RIGHT, Value::from(start).bits());
    }
}

impl Vm {
    /// To be called after a cycle. Says whether any slice let go of its base. Never fails or collects.
    #[inline(never)]
    pub(crate) fn detach_thin_slices(&mut self) -> bool {
        let base = |slice: JsString| slice.0.load::<JsString>(JsString::LEFT);
        let mut slices = std::mem::take(&mut self.thin_slices.0);
        let (count, mut used) = (slices.len(), HashMap::<JsString, usize>::new());
        slices.iter().for_each(|&slice| *used.entry(base(slice)).or_default() += slice.len());
        for slice in slices.extract_if(.., |&mut slice| used[&base(slice)] < base(slice).len() / 8) {
            let (kind, words) = JsString::flat_layout(slice.len(), slice.is_wide());
            let copy = JsString::flat(self.alloc_bounded(kind, STRING_SHAPE, words), slice.len());
            slice.point_at(self, copy.with(slice.flat_units().expect("a slice is no rope")), 0);
        }
        self.thin_slices.0 = slices;
        self.thin_slices.0.len() < count
    }
}
