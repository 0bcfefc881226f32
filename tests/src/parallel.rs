//! Spreads work over threads that each keep some state, such as a worker process.

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

pub fn default_threads() -> NonZeroUsize {
    thread::available_parallelism().unwrap_or(NonZeroUsize::MIN)
}

/// Applies `work` to every item and returns the results in the items' order, with progress on stderr at each tenth
/// of a long run.
pub fn map<Item: Sync, State, Output: Send>(
    items: &[Item],
    threads: NonZeroUsize,
    new_state: impl Fn() -> State + Sync,
    work: impl Fn(&mut State, &Item) -> Output + Sync,
) -> Vec<Output> {
    let next = AtomicUsize::new(0);
    let step = items.len().div_ceil(10).max(1000);
    let drain = || {
        let (mut state, mut done) = (new_state(), Vec::new());
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(item) = items.get(index) else { return done };
            if index > 0 && index.is_multiple_of(step) {
                eprintln!("[{index}/{}]", items.len());
            }
            done.push((index, work(&mut state, item)));
        }
    };
    let mut results: Vec<_> = thread::scope(|scope| {
        let handles: Vec<_> = (0..threads.get()).map(|_| scope.spawn(drain)).collect();
        handles.into_iter().flat_map(|handle| handle.join().expect("a runner thread panicked")).collect()
    });
    results.sort_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, output)| output).collect()
}
