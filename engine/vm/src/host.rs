//! What the embedder lends a runtime: its roots, and its say in what scripts can observe.

use crate::Vm;
use crate::cell::Cell;
use crate::limits::Termination;

/// The embedder's state, which may hold values.
pub trait Host: Send {
    /// Visits the values that it keeps alive. Unless `full`, old ones may be left out.
    fn trace(&mut self, full: bool, visit: &mut dyn FnMut(&mut u64));
    /// Forgets the cells that it held weakly and that have died.
    fn sweep_weak(&mut self, is_live: &dyn Fn(Cell) -> bool);
    /// Visits the others that it holds weakly, which may have moved.
    fn trace_weak(&mut self, visit: &mut dyn FnMut(&mut u64));
}

/// Receives one line at a time.
pub type Log = std::sync::Arc<dyn Fn(&str) + Send + Sync>;

#[derive(Default)]
pub struct Hooks {
    /// Makes `eval` and the `Function` constructors throw.
    pub forbid_eval: bool,
    /// Whether anyone will ask for the rejections that nothing handled.
    pub track_rejections: bool,
    /// Replaces the system's clock: milliseconds since 1970.
    pub clock: Option<Box<dyn FnMut() -> f64 + Send>>,
    /// Replaces the system's time zone: an IANA name.
    pub time_zone: Option<Box<str>>,
    /// Is told of each change in the state of a property cache.
    pub trace_caches: Option<Log>,
    /// Runs whenever a poll takes its slow path. It must neither run a script nor collect.
    pub on_poll: Option<fn(&mut Vm)>,
    /// Is given each pause's length, and the heap's footprint before it.
    pub after_collection: Option<fn(&mut Vm, std::time::Duration, usize)>,
    /// Leaves the inline caches empty, for testing.
    pub no_caches: bool,
    /// For testing, how many more polls and charges to let pass, and what the script is then ended for.
    pub fault: Option<(u64, Termination)>,
    /// Runs before each collection. It may allocate, but must neither run a script nor collect.
    pub before_collection: Option<fn(&mut Vm)>,
}
