//! Changes to many elements of a regular array at once.
//!
//! A long array that loses its first elements becomes a *queue*. Its elements move, once, to a cell that never moves,
//! and its slots are from then on a window on that cell: a header written over the last element that was removed. So
//! removal takes constant time, and whatever reads or writes elements sees no difference. The collector takes a window
//! for an immortal cell, so the array holds the real one where another object's storage has its elements.

use crate::cell::{Cell, Kind};
use crate::limits::pieces;
use crate::{Array, ArrayFlags, Object, Result, Slots, Value, Vm};
use std::ops::Range;

/// Moving up to this many elements is quicker than becoming a queue.
const MAX_MOVED: usize = 48;

impl Array {
    /// A plain array with some of the elements.
    #[inline]
    pub fn slice(self, vm: &mut Vm, range: Range<usize>) -> Result<Array> {
        let slots = Slots::new(vm, &self.values()[range.clone()], range.len())?;
        Ok(Array::with_slots(vm, slots, range.len(), self.flags() & ArrayFlags::KIND))
    }

    /// Puts items in the place of a range, and moves the rest accordingly.
    pub fn splice(self, vm: &mut Vm, range: Range<usize>, items: &[Value]) -> Result<()> {
        if range.start == 0 && items.len() < range.len() {
            self.drop_front(vm, range.len() - items.len())?;
        } else {
            self.move_tail(vm, range.end, range.start + items.len())?;
        }
        self.write(vm, range.start, items, ArrayFlags::of_all(items))
    }

    /// Removes the first element of an array that has one, and gives it.
    #[inline]
    pub fn remove_first(self, vm: &mut Vm) -> Result<Value> {
        let first = self.values()[0];
        self.drop_front(vm, 1).map(|()| first)
    }

    pub fn fill(self, vm: &mut Vm, range: Range<usize>, value: Value) -> Result<()> {
        assert!(range.end <= self.len());
        self.add_flags(ArrayFlags::of(value));
        let slots = self.slots();
        if !value.is_cell() {
            return slots.0.fill_in_pieces(vm, Slots::FIRST + range.start..Slots::FIRST + range.end, value);
        }
        pieces(range).try_for_each(|it| vm.check_termination().map(|()| it.for_each(|at| slots.set(vm, at, value))))
    }

    pub fn reverse(self, vm: &mut Vm) -> Result<()> {
        pieces(0..self.len() / 2).try_for_each(|piece| vm.check_termination().map(|()| self.mirror(vm, piece)))
    }

    /// Exchanges some elements of the first half with their counterparts in the second.
    fn mirror(self, vm: &mut Vm, lower: Range<usize>) {
        let (slots, upper) = (self.slots(), self.len() - lower.end..self.len() - lower.start);
        if !vm.heap.is_shared(slots.0.0) {
            let starts = [lower.start, upper.start].map(|start| slots.0.word(Slots::FIRST + start));
            let pointers = if self.is(ArrayFlags::OTHERS) { lower.len() } else { 0 };
            // SAFETY: the array owns both runs, which lie apart. Nothing else reads them, and the barrier covers any
            // pointers.
            return unsafe {
                let [front, back] = starts.map(|start| std::slice::from_raw_parts_mut(start, lower.len()));
                front.iter_mut().zip(back.iter_mut().rev()).for_each(|(left, right)| std::mem::swap(left, right));
                starts.into_iter().for_each(|start| vm.heap.barrier_range(slots.0.0, start, pointers));
            };
        }
        for (lower, upper) in lower.zip(upper.rev()) {
            let (first, second) = (slots.get(lower), slots.get(upper));
            slots.set(vm, lower, second);
            slots.set(vm, upper, first);
        }
    }

    /// Moves the elements from `from` on to `to`, and changes the length with them. A gap is for the caller to fill.
    fn move_tail(self, vm: &mut Vm, from: usize, to: usize) -> Result<()> {
        let (old, new) = (self.len(), self.len() - from + to);
        if new > old {
            self.reserve(vm, new)?;
            self.set_state(new, self.flags());
        }
        if from != to && from < old {
            self.write(vm, to, &self.values()[from..old], ArrayFlags::empty())?;
        }
        self.resize(vm, new)
    }

    #[inline]
    fn drop_front(self, vm: &mut Vm, count: usize) -> Result<()> {
        let left = self.len() - count;
        if !self.is_queue() {
            if left <= MAX_MOVED.max(count * 4) {
                return self.move_tail(vm, count, 0);
            }
            self.become_queue(vm)?;
        } else if left <= MAX_MOVED / 4 {
            let slots = Slots::new(vm, &self.values()[count..], MAX_MOVED / 2)?;
            self.replace_slots(vm, slots);
            self.set_state(left, self.flags());
            return Ok(());
        }
        if count > 1 {
            let cleared = self.slots().0.fill_in_pieces(vm, Slots::FIRST..count, Value::HOLE);
            cleared.inspect_err(|_| self.add_flags(ArrayFlags::HOLES))?;
        }
        self.open_window(vm, self.slots().0, count, self.slots().len() - count);
        self.set_state(left, self.flags());
        Ok(())
    }

    #[inline]
    fn is_queue(self) -> bool {
        self.slots().0.0.is_window()
    }

    #[inline(never)]
    fn become_queue(self, vm: &mut Vm) -> Result<()> {
        // After the cell's header come that of its first window, the elements, and the pointer that windows end with.
        let capacity = self.slots().len().min(self.len() * 2);
        vm.reserve((capacity + 3) * 8)?;
        let cell = vm.alloc_fixed(Kind::Slots, 0, capacity + 3);
        cell.write_in_pieces(vm, 2, self.values())?;
        cell.fill_in_pieces(vm, 2 + self.len()..2 + capacity, Value::HOLE)?;
        cell.set(vm, 2 + capacity, cell);
        self.object().own_storage(vm, 0).set(vm, Object::ELEMENTS, cell);
        self.open_window(vm, cell, 1, capacity);
        Ok(())
    }

    #[inline]
    fn open_window(self, vm: &mut Vm, base: Cell, word: usize, capacity: usize) {
        // SAFETY: the base is the fixed cell or its newest window, whose slots end at the cell's pointer to itself. The
        // array keeps that cell alive, and no word before its slots is written again.
        let window = unsafe { base.0.open_window(word, capacity as u32) };
        self.0.set(vm, Array::SLOTS, Cell(window));
    }

    /// Gives the array other slots, and lets go of the cell behind a queue.
    #[inline]
    pub(crate) fn replace_slots(self, vm: &mut Vm, slots: Slots) {
        if self.is_queue() {
            self.object().storage().set(vm, Object::ELEMENTS, Slots::empty());
        }
        self.0.set(vm, Array::SLOTS, slots);
    }
}
