//! How a buffer finds its typed arrays when it is resized or detached, without keeping them alive.
//!
//! Most views die young, and a weak reference in the heap would carry them into the old space. So a new view is only
//! noted in the runtime's list, which each scavenge thins. It enters the weak list of its buffer if it grows old, or
//! when some buffer changes.

use crate::cell::{Cell, Kind};
use crate::roots::Trace;
use crate::{ArrayBuffer, CellType, TypedArray, Value, Vm};
use windlass_gc::Collection;

#[derive(Default)]
pub(crate) struct Views {
    young: Vec<windlass_gc::Cell>,
    /// Those that grew old in the collection that is under way.
    promoted: Vec<Value>,
    /// How many entries of weak lists were visited since a collection was last forced.
    visits: usize,
}

impl Views {
    pub fn sweep_young(&mut self, survivor: &dyn Fn(windlass_gc::Cell) -> Option<windlass_gc::Cell>) {
        self.young.retain_mut(|view| {
            let Some(moved) = survivor(*view) else { return false };
            *view = moved;
            self.promoted.extend(moved.is_old().then(|| Value::from(Cell(moved))));
            !moved.is_old()
        });
    }
}

impl Trace for Views {
    fn trace(&mut self, visit: &mut dyn FnMut(&mut u64)) {
        self.promoted.iter_mut().for_each(|view| view.trace(visit));
    }
}

/// The word of a weak list with the number of pairs in use. The header's tag is the number that fit.
const USED: usize = 1;
const FIRST: usize = 2;

fn members(list: Option<Cell>) -> impl Iterator<Item = TypedArray> {
    let keys = |list: Cell| (0..list.bits(USED) as usize).map(move |index| list.get(FIRST + 2 * index));
    list.into_iter().flat_map(keys).filter_map(Value::cast)
}

impl ArrayBuffer {
    fn views(self) -> Option<Cell> {
        self.0.internal(ArrayBuffer::VIEWS).as_cell()
    }

    pub(super) fn add_view(self, vm: &mut Vm, view: TypedArray) {
        if view.0.0.is_old() { self.enlist(vm, view) } else { vm.views.young.push(view.0.0) }
    }

    fn enlist(self, vm: &mut Vm, view: TypedArray) {
        let has_room = |list: &Cell| list.bits(USED) < list.tag().into();
        let list = self.views().filter(has_room).unwrap_or_else(|| self.rebuild_views(vm));
        let used = list.bits(USED);
        list.set(vm, FIRST + 2 * used as usize, view);
        list.set_bits(USED, used + 1);
    }

    /// Makes a list of the views that are not known to be dead, with room for as many again.
    fn rebuild_views(self, vm: &mut Vm) -> Cell {
        let old = self.views();
        let capacity = members(old).count() * 2 + 1;
        let list = vm.alloc_bounded(Kind::Ephemerons, capacity as u32, FIRST + 2 * capacity);
        list.set_bits(USED, 0);
        list.fill(FIRST..FIRST + 2 * capacity, Value::TOMBSTONE);
        self.0.set_internal(vm, ArrayBuffer::VIEWS, list);
        members(old).for_each(|view| self.enlist(vm, view));
        list
    }

    /// May collect.
    pub(crate) fn update_views(self, vm: &mut Vm) {
        vm.break_protectors(crate::Protector::FIXED_BUFFERS);
        while let Some(view) = vm.views.young.pop() {
            TypedArray(Cell(view)).enlist(vm);
        }
        members(self.views()).for_each(|view| view.follow(self));
        let count = self.views().map_or(0, |list| list.bits(USED) as usize);
        if self.is_detached() {
            self.0.set_internal(vm, ArrayBuffer::VIEWS, Value::UNDEFINED);
        } else if count > 16 {
            // Dead views are forgotten only by a full collection, so one is due when they may have cost as much.
            vm.views.visits += count;
            if vm.views.visits > vm.heap.live_bytes() / 4 + (1 << 16) {
                vm.views.visits = 0;
                vm.collect(Collection::Full);
                self.rebuild_views(vm);
            }
        }
    }
}

impl TypedArray {
    fn enlist(self, vm: &mut Vm) {
        self.known_buffer().expect("only views of a buffer are noted").enlist(vm, self);
    }
}

impl Vm {
    pub(crate) fn enlist_promoted_views(&mut self) {
        debug_assert!(self.views.young.iter().all(|view| !view.is_old()), "a view grew old unnoticed");
        while let Some(view) = self.views.promoted.pop() {
            TypedArray::assume(view).enlist(self);
        }
    }
}
