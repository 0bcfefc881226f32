//! Rust data that a cell owns, and the charges that make outside memory count against a runtime.

use crate::cell::{Cell, Kind, cell_type};
use crate::{Result, Vm};
use std::any::Any;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

cell_type! {
    /// Owns a Rust value, and drops it when the cell dies or the runtime is dropped. The value must hold no cells.
    External
}

type Payload = Box<dyn Any + Send>;

impl External {
    pub fn new(vm: &mut Vm, payload: impl Any + Send) -> External {
        External::boxed(vm, Box::new(payload))
    }

    pub fn boxed(vm: &mut Vm, payload: Payload) -> External {
        let cell = vm.alloc(Kind::External, 0, 1 + size_of::<Payload>() / 8);
        // SAFETY: the cell has room for the box.
        unsafe { cell.word(1).cast::<Payload>().write(payload) };
        vm.heap.register_drop(cell.0);
        External(cell)
    }

    /// The payload, if it is a `T`. The reference does not keep the cell alive: use the owner again afterwards, or
    /// pass it to [`std::hint::black_box`].
    #[inline]
    pub fn get<'a, T: Any>(self) -> Option<&'a T> {
        // SAFETY: the box was written when the cell was made, and its contents never move.
        unsafe { (*self.0.word(1).cast::<Payload>()).downcast_ref() }
    }

    /// Like [`External::get`], without the check.
    ///
    /// # Safety
    /// The payload must be a `T`.
    #[inline(always)]
    pub unsafe fn get_unchecked<'a, T: Any>(self) -> &'a T {
        // SAFETY: as for `get`, and the caller knows the type.
        unsafe { &*(&raw const **self.0.word(1).cast::<Payload>()).cast() }
    }
}

pub(crate) unsafe fn drop_external(cell: windlass_gc::Cell) {
    // SAFETY: the collector calls this once for each external cell.
    unsafe { Cell(cell).word(1).cast::<Payload>().drop_in_place() }
}

/// Bytes outside the heap that count against a runtime's memory limit until this is dropped.
#[derive(Default)]
pub struct Charge {
    counter: Option<Arc<AtomicUsize>>,
    bytes: usize,
}

impl Charge {
    /// Charges for memory that is about to be allocated. May collect.
    pub fn new(vm: &mut Vm, bytes: usize) -> Result<Charge> {
        let mut charge = Charge::default();
        charge.resize(vm, bytes)?;
        Ok(charge)
    }

    /// Changes the amount. Growing may collect, or fail.
    pub fn resize(&mut self, vm: &mut Vm, bytes: usize) -> Result<()> {
        if bytes > self.bytes {
            vm.reserve(bytes - self.bytes)?;
        }
        self.record(vm, bytes);
        Ok(())
    }

    /// Changes the amount to what is already in use. The next poll judges it.
    pub fn record(&mut self, vm: &mut Vm, bytes: usize) {
        self.counter.get_or_insert_with(|| vm.heap.external_counter());
        if bytes > self.bytes {
            vm.heap.charge_external(bytes - self.bytes);
            vm.note_growth();
        } else {
            vm.heap.release_external(self.bytes - bytes);
        }
        self.bytes = bytes;
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        if let Some(counter) = &self.counter {
            counter.fetch_sub(self.bytes, Relaxed);
        }
    }
}
