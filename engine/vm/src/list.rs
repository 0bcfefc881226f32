//! Runs of values in the heap.
//!
//! The collector cannot see Rust's heap, so [`List`] is the only vector that may hold values.

use crate::cell::{Cell, Kind, cell_type};
use crate::{Result, Value, Vm};
use windlass_gc::Header;

cell_type! {
    /// A fixed number of values. The header's tag is that number.
    Slots
}

#[repr(C, align(8))]
pub(crate) struct EmptySlots(Header);
pub(crate) static EMPTY_SLOTS: EmptySlots = EmptySlots(Header::immortal(0, Kind::Slots as u8, 1));

impl Slots {
    /// The word of the first value.
    pub const FIRST: usize = 1;
    pub const MAX_LENGTH: usize = 1 << 30;
    /// The room that an empty array gets when it first grows.
    pub const FIRST_CAPACITY: usize = 4;
    const VAST: usize = 1 << 20;

    #[inline(always)]
    pub fn empty() -> Slots {
        Slots(Cell::of_static(&EMPTY_SLOTS))
    }

    /// Makes `capacity` slots: first `values`, then holes.
    #[inline]
    pub fn new(vm: &mut Vm, values: &[Value], capacity: usize) -> Result<Slots> {
        assert!(values.len() <= capacity);
        if capacity == 0 {
            return Ok(Slots::empty());
        }
        if capacity > Slots::VAST {
            return Slots::vast(vm, values, capacity);
        }
        let cell = vm.alloc_sized(Kind::Slots, capacity as u32, Slots::FIRST + capacity)?;
        if capacity <= 8 {
            (0..capacity).for_each(|i| cell.init(Slots::FIRST + i, values.get(i).copied().unwrap_or(Value::HOLE)));
        } else {
            cell.write(vm, Slots::FIRST, values);
            cell.fill(Slots::FIRST + values.len()..Slots::FIRST + capacity, Value::HOLE);
        }
        Ok(Slots(cell))
    }

    /// Writes a piece at a time, since touching this many new pages takes longer than a script may go on once it is ended.
    #[cold]
    fn vast(vm: &mut Vm, values: &[Value], capacity: usize) -> Result<Slots> {
        if capacity > Slots::MAX_LENGTH {
            return Err(vm.range_error("Invalid array length"));
        }
        let cell = vm.alloc_zeroed(Kind::Slots, capacity as u32, Slots::FIRST + capacity)?;
        cell.write_in_pieces(vm, Slots::FIRST, values)?;
        cell.fill_in_pieces(vm, Slots::FIRST + values.len()..Slots::FIRST + capacity, Value::HOLE)?;
        Ok(Slots(cell))
    }

    /// Makes a small record, whose size no script chooses.
    #[inline]
    pub fn of(vm: &mut Vm, values: &[Value]) -> Slots {
        assert!((1..=256).contains(&values.len()));
        let cell = vm.alloc(Kind::Slots, values.len() as u32, Slots::FIRST + values.len());
        values.iter().enumerate().for_each(|(i, &value)| cell.init(Slots::FIRST + i, value));
        Slots(cell)
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        self.0.tag() as usize
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// The values. Do not keep the slice across anything that could store to them.
    #[inline(always)]
    pub fn values<'a>(self) -> &'a [Value] {
        self.0.values(Slots::FIRST, self.len())
    }

    #[inline(always)]
    pub fn get(self, index: usize) -> Value {
        self.values()[index]
    }

    #[inline(always)]
    pub fn set(self, vm: &mut Vm, index: usize, value: impl Into<Value>) {
        assert!(index < self.len());
        self.0.set(vm, Slots::FIRST + index, value);
    }

    /// Copies values, which may be some of these, to the slots from `start` on.
    #[inline]
    pub fn write(self, vm: &mut Vm, start: usize, values: *const [Value]) {
        assert!(start + values.len() <= self.len());
        self.0.write(vm, Slots::FIRST + start, values);
    }

    /// A copy of the first `used` slots with room for at least `needed`, sized so that appending takes constant time.
    #[inline(never)]
    pub fn grown(self, vm: &mut Vm, used: usize, needed: usize) -> Result<Slots> {
        let roomy =
            if used < 1024 { (used * 2).max(Slots::FIRST_CAPACITY) } else { (used + used / 2).min(Slots::MAX_LENGTH) };
        Slots::new(vm, &self.values()[..used], needed.max(roomy))
    }
}

/// A growable vector of values. It lives on the native stack; its storage is a cell, so it is traced and charged.
pub struct List {
    slots: Slots,
    length: usize,
}

impl Default for List {
    fn default() -> List {
        List { slots: Slots::empty(), length: 0 }
    }
}

impl List {
    pub fn new() -> List {
        List::default()
    }

    pub fn with_capacity(vm: &mut Vm, capacity: usize) -> Result<List> {
        Ok(List { slots: Slots::new(vm, &[], capacity)?, length: 0 })
    }

    pub fn from_values(vm: &mut Vm, values: &[Value]) -> Result<List> {
        Ok(List { slots: Slots::new(vm, values, values.len())?, length: values.len() })
    }

    #[inline]
    pub fn push(&mut self, vm: &mut Vm, value: impl Into<Value>) -> Result<()> {
        if self.length == self.slots.len() {
            self.slots = self.slots.grown(vm, self.length, self.length + 1)?;
        }
        self.slots.set(vm, self.length, value);
        self.length += 1;
        Ok(())
    }

    pub fn extend(&mut self, vm: &mut Vm, values: &[Value]) -> Result<()> {
        if self.length + values.len() > self.slots.len() {
            self.slots = self.slots.grown(vm, self.length, self.length + values.len())?;
        }
        self.slots.write(vm, self.length, values);
        self.length += values.len();
        Ok(())
    }

    pub fn pop(&mut self) -> Option<Value> {
        let last = *self.last()?;
        self.truncate(self.length - 1);
        Some(last)
    }

    #[inline]
    pub fn truncate(&mut self, length: usize) {
        self.slots.0.fill(Slots::FIRST + length..Slots::FIRST + self.length, Value::HOLE);
        self.length = self.length.min(length);
    }

    #[inline]
    pub fn set(&mut self, vm: &mut Vm, index: usize, value: impl Into<Value>) {
        assert!(index < self.length);
        self.slots.set(vm, index, value);
    }

    /// The values for reordering in place. None of them may be a cell.
    pub(crate) fn immediates(&mut self) -> &mut [Value] {
        debug_assert!(!self.iter().any(|value| value.is_cell()));
        // SAFETY: the list owns these slots, and moving what is no pointer needs no barrier.
        unsafe { std::slice::from_raw_parts_mut(self.slots.0.word(Slots::FIRST).cast(), self.length) }
    }

    /// The storage, in which holes follow the values.
    pub fn into_slots(self) -> Slots {
        self.slots
    }
}

impl std::ops::Deref for List {
    type Target = [Value];

    #[inline]
    fn deref(&self) -> &[Value] {
        self.slots.0.values(Slots::FIRST, self.length)
    }
}
