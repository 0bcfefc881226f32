//! What keeps cells alive, and the weak tables that forget them.

use crate::cell::Cell;
use crate::host::Host;
use crate::intrinsics::CommonShape;
use crate::key::{self, Registry};
use crate::limits::Signals;
use crate::shape::Shapes;
use crate::string::ThinSlices;
use crate::tier::{Code, Compiler};
use crate::typed_array::Views;
use crate::watch::Watches;
use crate::{Intrinsic, JsString, Value, Vm};
use hashbrown::HashTable;
use windlass_gc::{Collection, platform};

/// Something outside the heap that holds values.
pub trait Trace {
    /// Visits each value's word, which the collector may rewrite.
    fn trace(&mut self, visit: &mut dyn FnMut(&mut u64));
}

impl Trace for Value {
    #[inline]
    fn trace(&mut self, visit: &mut dyn FnMut(&mut u64)) {
        if self.is_cell() {
            // SAFETY: a value is a word, and the collector replaces a pointer only by another.
            visit(unsafe { &mut *std::ptr::from_mut(self).cast() });
        }
    }
}

impl<T: Trace> Trace for Option<T> {
    #[inline]
    fn trace(&mut self, visit: &mut dyn FnMut(&mut u64)) {
        self.iter_mut().for_each(|item| item.trace(visit));
    }
}

impl<T: Trace, const N: usize> Trace for [T; N] {
    fn trace(&mut self, visit: &mut dyn FnMut(&mut u64)) {
        self.iter_mut().for_each(|item| item.trace(visit));
    }
}

macro_rules! roots {
    ($($(#[$doc:meta])* $name:ident: $type:ty = $initial:expr,)*) => {
        /// The values that a runtime itself holds.
        pub struct Roots { $($(#[$doc])* pub $name: $type),* }

        impl Default for Roots {
            #[inline]
            fn default() -> Roots {
                Roots { $($name: $initial),* }
            }
        }

        impl Trace for Roots {
            fn trace(&mut self, visit: &mut dyn FnMut(&mut u64)) {
                $(self.$name.trace(visit);)*
            }
        }
    };
}

roots! {
    intrinsics: [Option<Value>; Intrinsic::ALL.len()] = [None; _],
    shapes: [Option<Value>; CommonShape::COUNT] = [None; _],
    date_shape: Option<Value> = None,
    typed_array_shapes: [Option<Value>; crate::ElementType::ALL.len()] = [None; _],

    /// The object whose methods stand in for hot array methods.
    array_loops: Option<Value> = None,

    /// The megamorphic caches, which each full collection empties.
    megamorphic: [Option<Value>; 3] = [None; _],

    /// The patterns that were lately made from strings.
    patterns: Option<Value> = None,
    /// The global code that was lately made from strings.
    evaluated: Option<Value> = None,
    /// The pattern and subject of the latest match, and `RegExp.input`.
    last_match: [Option<Value>; 3] = [None; _],

    /// The async function that the running job has resumed.
    resumed: Option<Value> = None,
    /// The promises that had no handler when they were rejected.
    rejections: Option<Value> = None,
    /// The targets of weak references that the running job has seen.
    kept_targets: Option<Value> = None,
    /// Weak references to the finalization registries.
    registries: Option<Value> = None,

    /// The innermost array that is being joined, and the record of the one around it.
    joining: Option<Value> = None,

    /// The function, the offset and the value of the last `throw` of a value that has no stack of its own.
    last_throw: [Option<Value>; 3] = [None; _],

    /// An object with a unique shape, whose properties are the scripts' top-level `let`, `const` and classes.
    global_lexicals: Option<Value> = None,
    /// An array with the values of each module.
    modules: Option<Value> = None,
}

struct Visit<'a> {
    ranges: [std::ops::Range<*const u64>; 2],
    roots: &'a mut Roots,
    pending: [&'a mut Value; 2],
    running: Vec<u64>,
    compiler: &'a mut Option<Box<dyn Compiler>>,
    codes: &'a mut Vec<Code>,
    host: &'a mut Option<Box<dyn Host>>,
    names: &'a mut HashTable<JsString>,
    registry: &'a mut Registry,
    shapes: &'a mut Shapes,
    watches: &'a mut Watches,
    caches: &'a mut crate::cache::Caches,
    views: &'a mut Views,
    thin_slices: &'a mut ThinSlices,
    jobs: &'a mut crate::jobs::Jobs,
    /// Unless the script was stopped already, in which case the collection is the host's.
    signals: Option<&'a Signals>,
    released: usize,
    swept: bool,
}

impl windlass_gc::Roots for Visit<'_> {
    fn conservative(&mut self, scan: &mut dyn FnMut(*const u64, *const u64)) {
        self.ranges.iter().filter(|range| !range.is_empty()).for_each(|range| scan(range.start, range.end));
    }

    fn precise(&mut self, full: bool, visit: &mut dyn FnMut(&mut u64)) {
        if full {
            self.roots.megamorphic = [None; _];
        }
        self.roots.trace(visit);
        self.views.trace(visit);
        self.jobs.trace(full, visit);
        self.pending.iter_mut().for_each(|value| value.trace(visit));
        self.running.iter_mut().for_each(&mut *visit);
        self.compiler.iter_mut().for_each(|compiler| compiler.trace(visit));
        self.host.iter_mut().for_each(|host| host.trace(full, visit));
    }

    fn weak(&mut self, visit: &mut dyn FnMut(&mut u64)) {
        self.host.iter_mut().for_each(|host| host.trace_weak(visit));
    }

    fn sweep_young(&mut self, survivor: &dyn Fn(windlass_gc::Cell) -> Option<windlass_gc::Cell>) {
        self.views.sweep_young(survivor);
    }

    fn sweep_weak(&mut self, is_live: &dyn Fn(windlass_gc::Cell) -> bool, dead: &[windlass_gc::Cell]) {
        let (is_live, dead) = (|cell: Cell| is_live(cell.0), dead.iter().map(|&cell| Value::from(Cell(cell))));
        self.released += key::forget_names(self.names, dead.clone().filter_map(Value::cast), is_live);
        self.released += self.shapes.forget(dead.filter_map(Value::cast), is_live);
        self.thin_slices.sweep(is_live);
        self.swept = true;
        self.codes.retain(|code| is_live(code.0));
        self.registry.sweep(is_live);
        self.watches.sweep(is_live);
        self.caches.sweep(is_live);
        self.host.iter_mut().for_each(|host| host.sweep_weak(&is_live));
    }

    fn is_interrupted(&self) -> bool {
        self.signals.is_some_and(Signals::is_stopped)
    }
}

/// Clears the stack where the frames of a collection will lie, whose unused words would be taken for roots.
#[inline(never)]
fn wipe_below() {
    std::hint::black_box(&mut [0usize; 256]);
}

impl Vm {
    /// Collects garbage now. A full collection is cut short if the script is stopped meanwhile.
    ///
    /// [`Collection::Rest`] is for the end of the outermost call, when no value is in use but those in roots: a stale
    /// word on the stack would keep a whole block for one cell.
    pub fn collect(&mut self, kind: Collection) {
        let is_full = matches!(kind, Collection::Full | Collection::Shrink);
        loop {
            if is_full {
                wipe_below();
            }
            let has_detached = self.pause(kind) && self.detach_thin_slices();
            if !(is_full && has_detached) {
                return;
            }
        }
    }

    /// Returns whether it ended a cycle.
    #[inline(never)]
    fn pause(&mut self, kind: Collection) -> bool {
        assert!(self.stack_base != 0, "a collection needs the stack range of a call from the host");
        let observer = self.hooks.after_collection.map(|hook| (hook, std::time::Instant::now(), self.heap.footprint()));
        if let Some(prepare) = self.hooks.before_collection {
            prepare(self);
        }
        // SAFETY: an activation stays linked only while its native frame exists.
        let activations =
            std::iter::successors(unsafe { self.activation.as_ref() }, |it| unsafe { it.previous.as_ref() });
        let running = activations.map(|activation| activation.site().code.0.address() as u64).collect();
        let frames = self.registers.start.cast_const();
        let frames = frames.cast()..self.frame.existing().map_or(frames, |frame| frame.end()).cast();
        let (released, swept) = platform::with_registers_spilled(|lowest| {
            let lowest = if kind == Collection::Rest { self.stack_base } else { lowest };
            let mut visit = Visit {
                ranges: [lowest as *const u64..self.stack_base as *const u64, frames],
                roots: &mut self.roots,
                pending: [&mut self.exception, &mut self.new_target],
                running,
                compiler: &mut self.tiering.compiler,
                codes: &mut self.tiering.codes,
                host: &mut self.host,
                names: &mut self.names,
                registry: &mut self.registry,
                shapes: &mut self.shapes,
                watches: &mut self.watches,
                caches: &mut self.caches,
                views: &mut self.views,
                thin_slices: &mut self.thin_slices,
                jobs: &mut self.jobs,
                signals: Some(&self.signals).filter(|signals| !signals.is_stopped()),
                released: 0,
                swept: false,
            };
            // SAFETY: every value is on one of the two stacks, in a root or in a cell.
            unsafe { self.heap.collect(kind, &mut visit) };
            (visit.released, visit.swept)
        });
        self.heap.release_external(released);
        observer.inspect(|(hook, start, before)| hook(self, start.elapsed(), *before));
        self.enlist_promoted_views();
        self.jobs.note_promotions();
        if swept {
            self.schedule_cleanup();
        }
        swept
    }
}
