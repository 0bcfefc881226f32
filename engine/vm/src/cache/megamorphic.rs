//! The tables of cases by shape and key, one for each kind of access, that megamorphic sites share. A site that
//! misses looks here too before it works a case out. They are direct-mapped, start small and grow with collisions.

use super::{Access, Case};
use crate::{CellType, Key, Slots, Value, Vm};

const FIRST_SIZE: usize = 64;
const MAX_SIZE: usize = 8192;
/// A runtime that has worked out fewer cases has no table.
const MIN_MISSES: u64 = 48;
/// A table grows only once the runtime has missed this often for each entry, so code that runs once keeps it small.
const MISSES_PER_ENTRY: u64 = 8;
/// Until a runtime has missed this often, a megamorphic site with computed keys works out no cases. Such a site is most
/// likely copying properties, and never sees a key twice.
pub(super) const MIN_KEYED_MISSES: u64 = 4096;

/// The constants of [`index`].
pub const SHAPE_FACTOR: u32 = 0x9e37_79b1;
pub const SHAPE_SHIFT: u32 = 15;
pub const KEY_SHIFT: u32 = 3;

/// Where a case belongs in a table whose size is a power of two.
#[inline(always)]
pub fn index(shape: u32, key: Key, size: usize) -> usize {
    ((shape.wrapping_mul(SHAPE_FACTOR) >> SHAPE_SHIFT) ^ (key.word().bits() as u32 >> KEY_SHIFT)) as usize & (size - 1)
}

#[inline(always)]
fn table(vm: &Vm, access: Access) -> Option<Slots> {
    vm.roots.megamorphic[access as usize].map(Slots::assume)
}

/// The case may no longer be valid.
#[inline(always)]
pub fn find(vm: &Vm, access: Access, shape: u32, key: Key) -> Option<Case> {
    let table = table(vm, access)?;
    let case = Case::assume(table.0.get(Slots::FIRST + index(shape, key, table.len())).present()?);
    (case.shape_id() == shape && case.key() == key).then_some(case)
}

pub(super) fn insert(vm: &mut Vm, access: Access, case: Case) {
    if vm.hooks.no_caches || vm.caches.misses < MIN_MISSES {
        return;
    }
    let place = |table: Slots, case: Case| index(case.shape_id(), case.key(), table.len());
    let limit = MAX_SIZE.min(vm.memory_limit() / 1024);
    let table = match table(vm, access) {
        Some(old) if old.len() >= limit || old.get(place(old, case)).is_hole() => old,
        // Growing on every collision would make a big table for a handful of cases.
        Some(old) if !vm.caches.misses.is_multiple_of(8) || vm.caches.misses < old.len() as u64 * MISSES_PER_ENTRY => {
            old
        }
        old => {
            let size = old.map_or(FIRST_SIZE, |old| old.len() * 2);
            let new = Slots::wrap(vm.alloc_bounded(crate::Kind::Slots, size as u32, Slots::FIRST + size));
            new.0.fill(Slots::FIRST..Slots::FIRST + size, Value::HOLE);
            for kept in old.iter().flat_map(|old| old.values()).filter_map(|value| value.cast::<Case>()) {
                new.set(vm, place(new, kept), kept);
            }
            vm.roots.megamorphic[access as usize] = Some(new.into());
            new
        }
    };
    table.set(vm, place(table, case), case);
}
