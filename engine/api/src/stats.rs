//! What a runtime tells about its heap and its tiers.

use crate::Context;
use std::time::Duration;

/// A heap's sizes now, in bytes, and its totals so far.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct HeapStats {
    /// All that the runtime holds, garbage and free space included.
    pub footprint: usize,
    /// What the last full collection left. The memory limit applies to this.
    pub live_bytes: usize,
    /// Memory outside the heap that is charged to it: buffers, code and the host's charges.
    pub external_bytes: usize,
    /// All cells made so far.
    pub allocated_bytes: usize,
    /// Collections of the young cells.
    pub scavenges: usize,
    /// Completed collections of the whole heap.
    pub full_collections: usize,
    /// The times that the collector held up a script.
    pub pauses: usize,
    /// Their sum.
    pub total_pause: Duration,
    /// Their median, rounded up by at most an eighth.
    pub median_pause: Duration,
    /// Their 99th percentile, rounded likewise.
    pub p99_pause: Duration,
    /// The longest of them.
    pub longest_pause: Duration,
}

/// What the optimizing tier has done for a runtime.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct TierStats {
    /// Compilations that were installed.
    pub optimized_functions: u64,
    /// Times that a running loop entered compiled code.
    pub loop_entries: u64,
    /// Times that compiled code fell back to the interpreter.
    pub deoptimizations: u64,
    /// Compilations that were given up because something they relied on changed.
    pub invalidations: u64,
    /// The time that compiling took, on all threads.
    pub compile_time: Duration,
}

impl Context {
    /// The heap's sizes and the collector's totals.
    pub fn heap_stats(&self) -> HeapStats {
        let heap = self.vm.heap.stats();
        HeapStats {
            footprint: heap.footprint,
            live_bytes: heap.live_bytes,
            external_bytes: heap.external_bytes,
            allocated_bytes: heap.allocated_bytes,
            scavenges: heap.scavenges + heap.tenurings,
            full_collections: heap.cycles,
            pauses: heap.pauses,
            total_pause: heap.total_pause,
            median_pause: heap.median_pause,
            p99_pause: heap.p99_pause,
            longest_pause: heap.longest_pause,
        }
    }

    /// The optimizing tier's totals.
    pub fn tier_stats(&self) -> TierStats {
        let counters = self.vm.tiering.counters;
        TierStats {
            optimized_functions: counters.optimized_functions,
            loop_entries: counters.loop_entries,
            deoptimizations: counters.deoptimizations,
            invalidations: counters.invalidations,
            compile_time: counters.compile_time,
        }
    }
}
