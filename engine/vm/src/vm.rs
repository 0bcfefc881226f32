//! One runtime: its heap, its tables, and the state of the calls that are running in it.

use crate::cell::LAYOUTS;
use crate::frame::{Frame, RegisterStack};
use crate::host::{Hooks, Host};
use crate::intrinsics::Library;
use crate::key::Registry;
use crate::limits::{Remote, Signals};
use crate::math::Random;
use crate::roots::Roots;
use crate::shape::Shapes;
use crate::tier::{Activation, Tiering};
use crate::typed_array::Views;
use crate::watch::Watches;
use crate::{JsString, Value};
use hashbrown::HashTable;
use std::any::{Any, TypeId};
use std::hash::BuildHasher;
use std::ops::Range;
use std::sync::PoisonError;
use windlass_gc::{Config, Heap, platform};

/// Always boxed, since compiled code and other threads hold its address. Compiled code uses the public fields.
#[repr(C)]
pub struct Vm {
    pub signals: Signals,
    /// The innermost interpreter frame, or null.
    pub(crate) frame: Frame,
    /// The memory for frames during a call from the host.
    pub(crate) registers: Range<*mut Value>,
    /// The innermost compiled function that has called out. Whoever calls compiled code restores this afterwards.
    pub activation: *const Activation,
    /// What the constructor that is being entered will read with `LoadNewTarget`. Otherwise `undefined`.
    pub new_target: Value,
    pub exception: Value,
    pub heap: Heap,
    pub shapes: Shapes,
    pub roots: Roots,
    pub tiering: Tiering,
    pub caches: crate::cache::Caches,
    pub(crate) jobs: crate::jobs::Jobs,
    pub(crate) watches: Watches,
    /// The interned strings. Weak.
    pub(crate) names: HashTable<JsString>,
    pub(crate) registry: Registry,
    pub(crate) library: &'static Library,
    pub hash_seed: u64,
    pub random: Random,
    pub(crate) views: Views,
    pub(crate) thin_slices: crate::string::ThinSlices,
    /// How many identity hashes were given out.
    pub(crate) identities: u64,
    pub(crate) stack_limit: usize,
    /// Where the outermost call from the host began on the native stack, or zero outside one.
    pub(crate) stack_base: usize,
    pub(crate) memory_limit: usize,
    /// What may be alive: the limit, or a little more after a script has run into it.
    pub(crate) memory_allowed: usize,
    /// The pressure at which the memory limit is next judged.
    pub(crate) memory_alarm: usize,
    /// The same for the bytes outside the heap's blocks.
    pub(crate) outside_alarm: usize,
    pub(crate) remote: Option<Remote>,
    /// Taken out while a pattern is being searched for.
    pub(crate) searches: Option<Box<crate::regexp::Searches>>,
    pub hooks: Hooks,
    pub host: Option<Box<dyn Host>>,
    extensions: Vec<(TypeId, Box<dyn Any + Send>)>,
}

// SAFETY: a runtime owns all that it points to, apart from immutable shared code, and between calls from the host
// it holds nothing of any thread.
unsafe impl Send for Vm {}

impl Vm {
    pub fn new(library: &'static Library, config: Config) -> Box<Vm> {
        Box::new(Vm {
            signals: Signals::default(),
            frame: Frame(std::ptr::null_mut()),
            registers: std::ptr::null_mut()..std::ptr::null_mut(),
            activation: std::ptr::null(),
            new_target: Value::UNDEFINED,
            exception: Value::UNDEFINED,
            heap: Heap::new(LAYOUTS, config).with_filler(crate::Object::empty_storage().0),
            shapes: Shapes::new(),
            roots: Roots::default(),
            tiering: Tiering::default(),
            caches: Default::default(),
            jobs: Default::default(),
            watches: Watches::new(),
            names: HashTable::new(),
            registry: Registry::default(),
            library,
            hash_seed: foldhash::fast::RandomState::default().hash_one(0),
            random: Random::new(foldhash::quality::RandomState::default().hash_one(1)),
            views: Views::default(),
            thin_slices: Default::default(),
            identities: 0,
            stack_limit: 0,
            stack_base: 0,
            memory_limit: usize::MAX,
            memory_allowed: usize::MAX,
            memory_alarm: usize::MAX,
            outside_alarm: usize::MAX,
            remote: None,
            searches: None,
            hooks: Hooks::default(),
            host: None,
            extensions: Vec::new(),
        })
    }

    /// Runs work on behalf of the host. Values are valid only in here, and calls that nest stay on one thread.
    #[inline]
    pub fn enter<T>(&mut self, work: impl FnOnce(&mut Vm) -> T) -> T {
        /// Keeps the work's values below the stack base.
        #[inline(never)]
        fn below<T>(vm: &mut Vm, work: impl FnOnce(&mut Vm) -> T) -> T {
            work(vm)
        }

        struct Leave<'a>(&'a mut Vm, Option<RegisterStack>);

        impl Drop for Leave<'_> {
            #[inline]
            fn drop(&mut self) {
                let vm = &mut *self.0;
                (vm.stack_base, vm.frame.0, vm.activation) = (0, std::ptr::null_mut(), std::ptr::null());
                (vm.exception, vm.new_target) = (Value::UNDEFINED, Value::UNDEFINED);
                self.1.take().into_iter().for_each(RegisterStack::give_back);
            }
        }

        if self.stack_base != 0 {
            return below(self, work);
        }
        let mut stack = RegisterStack::borrow();
        (self.registers, self.stack_base) = (stack.range(), platform::stack_pointer());
        let limit = crate::limits::stack_limit_below(self.stack_base);
        if limit != self.stack_limit {
            // The next poll installs the limit, and loses no request that has come in meanwhile.
            self.stack_limit = limit;
            self.signals.wake();
        }
        below(Leave(self, Some(stack)).0, work)
    }

    /// Whether a call from the host is running.
    #[inline]
    pub fn is_entered(&self) -> bool {
        self.stack_base != 0
    }

    /// This runtime's one value of a type, for state that another crate keeps. It must hold no cells.
    pub fn extension<T: Any + Send + Default>(&mut self) -> &mut T {
        let index = self.extensions.iter().position(|&(id, _)| id == TypeId::of::<T>()).unwrap_or_else(|| {
            self.extensions.push((TypeId::of::<T>(), Box::new(T::default())));
            self.extensions.len() - 1
        });
        self.extensions[index].1.downcast_mut().expect("it has this type")
    }
}

impl Drop for Vm {
    fn drop(&mut self) {
        if let Some(remote) = &self.remote {
            *remote.0.lock().unwrap_or_else(PoisonError::into_inner) = None;
        }
    }
}
