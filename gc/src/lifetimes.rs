//! Tells what a bigger nursery would have saved, without the long pause that trying one may take.
//!
//! Each young collection leaves a sample of what it promoted, and the next cycle's marks show how much of it has died.

use std::collections::VecDeque;

use crate::block::Bitmap;
use crate::cell::{Run, WORD};
use crate::nursery_policy::MAX_SIZE;

const MAX_SAMPLES: usize = 256;

/// What became of the cells that were promoted while `allocated` bytes were.
#[derive(Clone, Copy, Default)]
pub(crate) struct Verdict {
    pub allocated: usize,
    pub promoted: usize,
    pub alive: usize,
}

struct Sample {
    run: Run,
    /// The bytes that the collection promoted, and those allocated since the one before.
    promoted: usize,
    allocated: usize,
}

/// Samples since the last cycle began, from as much allocation as the biggest nursery holds.
#[derive(Default)]
pub(crate) struct Lifetimes {
    samples: VecDeque<Sample>,
    allocated: usize,
}

impl Lifetimes {
    /// Notes a young collection of `allocated` bytes, which promoted these runs.
    pub fn note(&mut self, allocated: usize, runs: &[Run]) {
        let run = runs.get(runs.len() / 2).copied().unwrap_or_default();
        self.samples.push_back(Sample { run, promoted: runs.iter().map(|run| run.bytes()).sum(), allocated });
        self.allocated += allocated;
        while self.samples.len() > MAX_SAMPLES || self.allocated - self.samples[0].allocated >= MAX_SIZE {
            self.allocated -= self.samples.pop_front().map_or(0, |oldest| oldest.allocated);
        }
    }

    /// Marking must be complete, and no cell have moved yet.
    pub fn judge(&self) -> Verdict {
        let mut verdict = Verdict { allocated: self.allocated, ..Verdict::default() };
        for Sample { run, promoted, .. } in self.samples.iter().filter(|sample| sample.promoted != 0) {
            let probes = (run.start..run.end).step_by(61 * WORD);
            verdict.promoted += promoted;
            verdict.alive += promoted * probes.clone().filter(|&word| Bitmap::Marks.get(word)).count() / probes.len();
        }
        verdict
    }
}
