//! Rooted values. A handle shares a slot with its runtime, which updates the slot when the cell moves and lets go of it
//! once no handle is left. So cloning and dropping need neither a lock nor the runtime, in any order and on any thread.

use crate::Error;
use crate::entry::fail;
use crate::state::State;
use crate::vm::{self, Cell, Vm};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

#[derive(Clone)]
pub(crate) struct Handle(Arc<Slot>);

struct Slot {
    runtime: u64,
    /// Only the thread that is using the runtime touches it.
    bits: AtomicU64,
    /// How many instances have adopted the value. While any has, the slot is weak.
    owners: AtomicUsize,
}

impl Handle {
    pub fn new(vm: &mut Vm, value: impl Into<vm::Value>) -> Handle {
        let state = State::of(vm);
        let slot = Arc::new(Slot { runtime: state.id, bits: value.into().bits().into(), owners: 0.into() });
        state.handles.add(slot.clone());
        Handle(slot)
    }

    /// The value, if this is its runtime.
    #[inline]
    pub fn peek(&self, vm: &Vm) -> Option<vm::Value> {
        (self.0.runtime == State::of_shared(vm).id).then(|| self.0.value())
    }

    #[inline]
    pub fn get(&self, vm: &mut Vm) -> vm::Result<vm::Value> {
        self.peek(vm).ok_or_else(|| fail(vm, Error::WrongRuntime))
    }

    /// Leaves it to the caller to keep the value alive, and gives it. If it dies, it becomes the hole.
    pub fn weaken(&self) -> vm::Value {
        self.0.owners.fetch_add(1, Relaxed);
        self.0.value()
    }

    /// Undoes one [`Handle::weaken`].
    pub fn strengthen(&self) {
        self.0.owners.fetch_sub(1, Relaxed);
    }
}

impl Slot {
    #[inline]
    fn value(&self) -> vm::Value {
        // SAFETY: the bits were a value's, and the collector keeps them so.
        unsafe { vm::Value::from_bits(self.bits.load(Relaxed)) }
    }

    /// Visits the value, unless no handle is left.
    fn trace(self: &Arc<Slot>, full: bool, visit: &mut dyn FnMut(&mut u64)) -> bool {
        let is_held = Arc::strong_count(self) > 1;
        if is_held && !(full && self.is_weak()) {
            self.visit(visit);
        }
        is_held
    }

    fn is_weak(&self) -> bool {
        self.owners.load(Relaxed) > 0
    }

    fn visit(&self, visit: &mut dyn FnMut(&mut u64)) {
        let mut bits = self.bits.load(Relaxed);
        visit(&mut bits);
        self.bits.store(bits, Relaxed);
    }
}

/// A runtime's slots. A scavenge visits only those whose cells may be young.
#[derive(Default)]
pub(crate) struct Handles {
    young: Vec<Arc<Slot>>,
    old: Vec<Arc<Slot>>,
}

impl Handles {
    fn add(&mut self, slot: Arc<Slot>) {
        add_slot(&mut self.young, slot);
    }

    pub fn trace(&mut self, full: bool, visit: &mut dyn FnMut(&mut u64)) {
        self.young.retain(|slot| slot.trace(full, visit));
        if full {
            self.old.retain(|slot| slot.trace(full, visit));
        } else {
            let is_old = |slot: &mut Arc<Slot>| slot.value().as_cell().is_none_or(|cell| cell.0.is_old());
            self.young.extract_if(.., is_old).for_each(|slot| add_slot(&mut self.old, slot));
        }
    }

    fn weak(&self) -> impl Iterator<Item = &Arc<Slot>> {
        self.young.iter().chain(&self.old).filter(|slot| slot.is_weak())
    }

    pub fn trace_weak(&mut self, visit: &mut dyn FnMut(&mut u64)) {
        self.weak().for_each(|slot| slot.visit(visit));
    }

    pub fn sweep_weak(&mut self, is_live: &dyn Fn(Cell) -> bool) {
        let dead = self.weak().filter(|slot| slot.value().as_cell().is_some_and(|cell| !is_live(cell)));
        dead.for_each(|slot| slot.bits.store(vm::Value::HOLE.bits(), Relaxed));
    }
}

/// A host can make and drop any number of handles between two collections, so a full list sheds those before it grows.
fn add_slot(slots: &mut Vec<Arc<Slot>>, slot: Arc<Slot>) {
    if slots.len() == slots.capacity() {
        slots.retain(|slot| Arc::strong_count(slot) > 1);
        slots.reserve(slots.len());
    }
    slots.push(slot);
}

/// Declares a handle to one kind of value, with its conversions. One that wraps [`Object`](crate::Object) derefs to it.
macro_rules! handle_type {
    ($(#[$doc:meta])* $name:ident($raw:ty): $what:literal, $test:expr) => {
        $(#[$doc])*
        #[derive(Clone)]
        pub struct $name(pub(crate) $crate::handle::Handle);

        impl $name {
            pub(crate) fn hold(vm: &mut $crate::vm::Vm, raw: $raw) -> $name {
                $name($crate::handle::Handle::new(vm, raw))
            }

            #[inline]
            pub(crate) fn raw(&self, vm: &mut $crate::vm::Vm) -> $crate::vm::Result<$raw> {
                self.0.get(vm).map($crate::vm::CellType::assume)
            }
        }

        impl From<$name> for $crate::Value {
            fn from(handle: $name) -> $crate::Value {
                $crate::Value::$name(handle)
            }
        }

        $crate::handle::handle_type!(@conversions $name, $what, $test);
    };
    ($(#[$doc:meta])* $name:ident: $what:literal, $test:expr) => {
        $(#[$doc])*
        #[derive(Clone)]
        pub struct $name(pub(crate) $crate::Object);

        impl $name {
            pub(crate) fn hold(vm: &mut $crate::vm::Vm, raw: $crate::vm::Object) -> $name {
                $name($crate::Object::hold(vm, raw))
            }
        }

        impl std::ops::Deref for $name {
            type Target = $crate::Object;

            fn deref(&self) -> &$crate::Object {
                &self.0
            }
        }

        impl From<$name> for $crate::Object {
            fn from(handle: $name) -> $crate::Object {
                handle.0
            }
        }

        impl From<$name> for $crate::Value {
            fn from(handle: $name) -> $crate::Value {
                $crate::Value::Object(handle.0)
            }
        }

        $crate::handle::handle_type!(@conversions $name, $what, $test);
    };
    (@conversions $name:ident, $what:literal, $test:expr) => {
        $crate::convert::from_js!([] $name, |vm, value| {
            let test: fn(&mut $crate::vm::Vm, $crate::vm::Value) -> Option<_> = $test;
            match test(vm, value) {
                Some(raw) => Ok($name::hold(vm, raw)),
                None => Err($crate::convert::expected(vm, $what, value)),
            }
        });
        $crate::convert::into_js!([] $name, |handle, vm| handle.raw(vm).map(Into::into));
        $crate::convert::into_js!([] &$name, |handle, vm| handle.raw(vm).map(Into::into));

        impl std::fmt::Debug for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                f.debug_tuple(stringify!($name)).finish_non_exhaustive()
            }
        }
    };
}
pub(crate) use handle_type;
