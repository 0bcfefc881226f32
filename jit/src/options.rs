//! What a host can ask of the compiler.

use crate::Log;

#[derive(Clone, Default)]
pub struct Options {
    /// Compile on the script's thread after a couple of calls or iterations, for testing.
    pub eager: bool,
    /// Compile after this many calls, or their worth of iterations, for testing. An odd number starts with quick code.
    pub warm_up: Option<u16>,
    /// The names of functions that are only ever compiled as part of a caller, for testing.
    pub never_optimize: Vec<String>,
    /// Make every Nth guard that runs fail, for testing.
    pub deopt_every: Option<u32>,
    /// Is told of each compilation, failed guard and invalidation, with its position and reason.
    pub trace: Option<Log>,
    /// Name compiled code in `/tmp/perf-PID.map`.
    pub perf_map: bool,
    /// Is given the IR, the CLIF and the assembly of the functions of this name, or of all for `*`.
    pub dump: Option<(String, Log)>,
}
