//! The one thread that marks for all heaps of the process, in turn. It starts when a heap first needs it.
//!
//! The helper only ever speeds a cycle up. A heap that gets none of its time finishes marking in its own pauses.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard};

use crate::mark::Marker;

/// How much the helper marks before it looks whether the mutator wants the marker.
const SLICE_BYTES: usize = 16 << 10;
/// How many slices it gives one heap before the next has its turn.
const SLICES_PER_TURN: usize = 256;

static QUEUE: LazyLock<Sender<Arc<SharedMarker>>> = LazyLock::new(|| {
    let (sender, receiver) = channel();
    // If the system refuses the thread, the receiver is dropped and nothing is ever queued.
    _ = std::thread::Builder::new().name("windlass-marker".into()).spawn(move || serve(receiver));
    sender
});

fn serve(queue: Receiver<Arc<SharedMarker>>) {
    for shared in queue {
        shared.queued.store(false, SeqCst);
        if shared.take_turn() {
            shared.offer();
        }
    }
}

/// A marker that the mutator and the helper take turns to run.
pub(crate) struct SharedMarker {
    marker: Mutex<Marker>,
    /// The mutator has the marker or is waiting for it.
    wanted: AtomicBool,
    queued: AtomicBool,
    /// The marker's `work` as the helper last saw it, or `usize::MAX` once it has run out.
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
        self.marker.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
    }

    /// Lets go of the marker, and hands it to the helper if `concurrent`.
    pub fn resume(self: &Arc<Self>, marker: MutexGuard<'_, Marker>, concurrent: bool) {
        self.publish(&marker);
        let has_work = !marker.is_done();
        drop(marker);
        self.wanted.store(false, SeqCst);
        if concurrent && has_work {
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

    fn offer(self: &Arc<Self>) {
        if !self.queued.swap(true, SeqCst) {
            _ = QUEUE.send(self.clone());
        }
    }

    /// Marks for a while, and returns whether to come back unasked.
    fn take_turn(&self) -> bool {
        let Ok(mut marker) = self.marker.try_lock() else { return false };
        (0..SLICES_PER_TURN).all(|_| {
            !self.wanted.load(SeqCst) && {
                marker.run(SLICE_BYTES);
                self.publish(&marker);
                !marker.is_done()
            }
        })
    }
}
