//! What the command writes to standard error, and its exit statuses.

use windlass::{Error, Runtime};

const UNCAUGHT: u8 = 1;
pub const USAGE: u8 = 2;
const TIME_LIMIT: u8 = 3;
const MEMORY_LIMIT: u8 = 4;

/// Reports why the run failed, and gives the exit status.
pub fn error(error: &Error) -> u8 {
    match error {
        Error::Exception(exception) => eprintln!("Uncaught {exception:#}"),
        _ => eprintln!("windlass: {error}"),
    }
    match error {
        Error::TimeLimit => TIME_LIMIT,
        Error::MemoryLimit => MEMORY_LIMIT,
        _ => UNCAUGHT,
    }
}

pub fn stats(rt: &Runtime) {
    let (tiers, heap) = (rt.tier_stats(), rt.heap_stats());
    let mebibytes = |bytes: usize| bytes as f64 / f64::from(1 << 20);
    eprintln!("optimized functions: {}", tiers.optimized_functions);
    eprintln!("loop entries: {}", tiers.loop_entries);
    eprintln!("deoptimizations: {}", tiers.deoptimizations);
    eprintln!("invalidations: {}", tiers.invalidations);
    eprintln!("compile time: {:.1?}", tiers.compile_time);
    eprintln!("allocated: {:.1} MiB", mebibytes(heap.allocated_bytes));
    eprintln!("heap at the end: {:.1} MiB", mebibytes(heap.footprint));
    eprintln!("scavenges: {}", heap.scavenges);
    eprintln!("full collections: {}", heap.full_collections);
    eprintln!(
        "pauses: {:.1?} in all, median {:.1?}, 99th percentile {:.1?}, longest {:.1?}",
        heap.total_pause, heap.median_pause, heap.p99_pause, heap.longest_pause
    );
}
