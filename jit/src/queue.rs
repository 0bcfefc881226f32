//! The process's one compiler thread, which takes the hottest job first.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Condvar, LazyLock, Mutex, PoisonError};

/// Cranelift recurses on some large functions.
const STACK_SIZE: usize = 16 << 20;

/// After this long without a job, the thread gives its working memory back.
const IDLE: std::time::Duration = std::time::Duration::from_millis(200);

/// How badly a job is wanted. Its owner may raise this while it waits.
pub type Heat = Arc<AtomicU32>;
type Job = (Heat, Box<dyn FnOnce() + Send>);

static JOBS: Mutex<Vec<Job>> = Mutex::new(Vec::new());
static ARRIVED: Condvar = Condvar::new();

/// Starts the thread if need be, and says whether the system allows it.
pub fn is_available() -> bool {
    static STARTED: LazyLock<bool> = LazyLock::new(|| {
        std::thread::Builder::new().name("windlass-jit".into()).stack_size(STACK_SIZE).spawn(work).is_ok()
    });
    *STARTED
}

pub fn submit(heat: Heat, job: impl FnOnce() + Send + 'static) {
    if is_available() {
        JOBS.lock().unwrap_or_else(PoisonError::into_inner).push((heat, Box::new(job)));
        ARRIVED.notify_one();
    }
}

fn work() {
    loop {
        let jobs = JOBS.lock().unwrap_or_else(PoisonError::into_inner);
        let (mut jobs, _) =
            ARRIVED.wait_timeout_while(jobs, IDLE, |jobs| jobs.is_empty()).unwrap_or_else(PoisonError::into_inner);
        if jobs.is_empty() {
            drop(jobs);
            crate::backend::free_scratch();
            let empty = JOBS.lock().unwrap_or_else(PoisonError::into_inner);
            jobs = ARRIVED.wait_while(empty, |jobs| jobs.is_empty()).unwrap_or_else(PoisonError::into_inner);
        }
        let hottest = (0..jobs.len()).rev().max_by_key(|&index| jobs[index].0.load(Relaxed)).unwrap_or_default();
        let (_, job) = jobs.remove(hottest);
        drop(jobs);
        // A fault in the compiler leaves one function to the interpreter.
        drop(std::panic::catch_unwind(std::panic::AssertUnwindSafe(job)));
    }
}
