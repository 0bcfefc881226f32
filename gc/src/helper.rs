//! The one thread that marks for all heaps of the process, in turn, and gets fresh pages for them. It starts when a
//! heap first needs it.
//!
//! The helper only ever speeds a cycle up. A heap that gets none of its time finishes marking in its own pauses.
//!
//! Neither thread sleeps through a short wait for the other. Waking takes longer than most pauses, and the system
//! tends to put threads that keep waking each other on one core.

use std::collections::VecDeque;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::mark::Marker;
use crate::pool;

/// How much the helper marks before it looks whether the mutator wants the marker.
const SLICE_BYTES: usize = 32 << 10;
/// How many slices it gives one heap before the next has its turn.
const SLICES_PER_TURN: usize = 128;
/// How long the helper stays awake for a pause to end, and the mutator for a slice to end.
const HELPER_PATIENCE: Duration = Duration::from_millis(1);
const MUTATOR_PATIENCE: Duration = Duration::from_micros(100);

enum Task {
    Mark(Arc<SharedMarker>),
    PrepareChunk,
}

static QUEUE: LazyLock<Sender<Task>> = LazyLock::new(|| {
    let (sender, receiver) = channel();
    // If the system refuses the thread, the receiver is dropped and nothing is ever queued.
    _ = std::thread::Builder::new().name("windlass-marker".into()).spawn(move || serve(receiver));
    sender
});

pub(crate) fn request_chunk() {
    _ = QUEUE.send(Task::PrepareChunk);
}

fn serve(queue: Receiver<Task>) {
    for first in &queue {
        let (mut tasks, mut last_worked) = (VecDeque::from([first]), Instant::now());
        while let Some(task) = tasks.pop_front().or_else(|| queue.try_recv().ok()) {
            let Task::Mark(shared) = task else {
                pool::prepare_chunk();
                continue;
            };
            if shared.take_turn() {
                last_worked = Instant::now();
            } else {
                std::thread::yield_now();
            }
            tasks.extend(queue.try_iter());
            if shared.progress().is_some() && last_worked.elapsed() < HELPER_PATIENCE {
                tasks.push_back(Task::Mark(shared));
            } else {
                shared.queued.store(false, SeqCst);
                // A pause that ended just now has found it queued.
                shared.offer();
            }
        }
    }
}

/// A marker that the mutator and the helper take turns to run.
pub(crate) struct SharedMarker {
    marker: Mutex<Marker>,
    /// The mutator has the marker or is waiting for it.
    wanted: AtomicBool,
    queued: AtomicBool,
    /// The marker's `work` when it was last let go of, or `usize::MAX` if it had run out.
    progress: AtomicUsize,
}

impl SharedMarker {
    pub fn new(marker: Marker) -> Arc<SharedMarker> {
        let (wanted, queued, progress) = Default::default();
        Arc::new(SharedMarker { marker: Mutex::new(marker), wanted, queued, progress })
    }

    /// Stops the helper, which stays away until the next `resume`.
    pub fn seize(&self) -> MutexGuard<'_, Marker> {
        self.wanted.store(true, SeqCst);
        let started = Instant::now();
        while started.elapsed() < MUTATOR_PATIENCE {
            if let Ok(marker) = self.marker.try_lock() {
                return marker;
            }
            std::hint::spin_loop();
        }
        self.marker.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Lets go of the marker, and hands it to the helper if `concurrent`.
    pub fn resume(self: &Arc<Self>, marker: MutexGuard<'_, Marker>, concurrent: bool) {
        self.publish(&marker);
        drop(marker);
        self.wanted.store(false, SeqCst);
        if concurrent {
            self.offer();
        }
    }

    /// The bytes scanned so far, or `None` if there is nothing left to scan.
    pub fn progress(&self) -> Option<usize> {
        Some(self.progress.load(Relaxed)).filter(|&work| work != usize::MAX)
    }

    fn publish(&self, marker: &Marker) {
        self.progress.store(if marker.is_done() { usize::MAX } else { marker.work }, Relaxed);
    }

    /// Queues this for the helper, if there is anything that it can do now.
    fn offer(self: &Arc<Self>) {
        if !self.wanted.load(SeqCst) && self.progress().is_some() && !self.queued.swap(true, SeqCst) {
            _ = QUEUE.send(Task::Mark(self.clone()));
        }
    }

    /// Marks for a while, and returns whether the marker was free.
    fn take_turn(&self) -> bool {
        let is_free = || !self.wanted.load(SeqCst);
        let Some(Ok(mut marker)) = is_free().then(|| self.marker.try_lock()) else { return false };
        for _ in (0..SLICES_PER_TURN).take_while(|_| is_free() && self.progress().is_some()) {
            marker.run(SLICE_BYTES);
            self.publish(&marker);
        }
        true
    }
}
