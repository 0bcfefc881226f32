//! What a heap tells about itself. Pause times go into a histogram of fixed size, so a long run costs no more memory.

use std::fmt;
use std::time::Duration;

use crate::heap::Heap;

/// What a pause did.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Pause {
    /// Copied the young cells that were alive.
    Scavenge,
    /// Promoted all young cells where they lay.
    Tenure,
    /// Marked the roots and left the rest for later.
    MarkStart,
    /// Marked or swept a little.
    Step,
    /// Completed marking, and compacted.
    MarkEnd,
    /// Did a whole cycle.
    Full,
    /// Did a whole cycle, compacted thoroughly and gave memory back.
    Shrink,
}

/// One pause, as an observer is told of it. It displays as one line.
#[derive(Clone, Copy, Debug)]
pub struct Event {
    pub pause: Pause,
    pub duration: Duration,
    pub footprint_before: usize,
    pub footprint_after: usize,
    pub old_bytes: usize,
    pub nursery_size: usize,
}

impl fmt::Display for Event {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let name = match self.pause {
            Pause::Scavenge => "scavenge",
            Pause::Tenure => "tenure",
            Pause::MarkStart => "mark start",
            Pause::Step => "step",
            Pause::MarkEnd => "mark end",
            Pause::Full => "full",
            Pause::Shrink => "shrink",
        };
        let sizes = [self.footprint_before, self.footprint_after, self.old_bytes, self.nursery_size];
        let [before, after, old, nursery] = sizes.map(|bytes| bytes as f64 / f64::from(1 << 20));
        let time = self.duration.as_secs_f64() * 1e3;
        write!(f, "{name:<10} {time:7.3} ms, held {before:.1} -> {after:.1} MiB, old {old:.1}, nursery {nursery:.1}")
    }
}

/// A heap's totals so far and its sizes now, in bytes. Percentiles are rounded up by at most an eighth.
#[derive(Clone, Copy, Default, Debug)]
pub struct Stats {
    pub pauses: usize,
    /// The pauses that only scavenged.
    pub scavenges: usize,
    /// The pauses that only promoted the whole nursery.
    pub tenurings: usize,
    /// The completed cycles of the old space.
    pub cycles: usize,
    /// Those of them that took more than one pause.
    pub concurrent_cycles: usize,
    pub total_pause: Duration,
    pub median_pause: Duration,
    pub p99_pause: Duration,
    pub longest_pause: Duration,
    /// All young cells so far.
    pub allocated_bytes: usize,
    /// Moved by scavenges.
    pub copied_bytes: usize,
    /// Moved by compaction.
    pub compacted_bytes: usize,
    /// How much is allocated between scavenges.
    pub nursery_size: usize,
    /// Old cells, alive or not yet found dead.
    pub old_bytes: usize,
    /// Large cells, young or old.
    pub large_bytes: usize,
    pub external_bytes: usize,
    pub live_bytes: usize,
    pub footprint: usize,
}

const BUCKETS_PER_DOUBLING: usize = 8;

type Observer = Box<dyn FnMut(&Event) + Send>;

#[derive(Default)]
pub(crate) struct Counts {
    pub allocated_bytes: usize,
    pub copied_bytes: usize,
    pub compacted_bytes: usize,
    pub cycles: usize,
    by_pause: [usize; Pause::Shrink as usize + 1],
    total: Duration,
    longest: Duration,
    /// Pauses by the logarithm of their microseconds.
    histogram: Vec<u64>,
    observer: Option<Observer>,
}

impl Counts {
    fn percentile(&self, percent: u64) -> Duration {
        let rank = (self.histogram.iter().sum::<u64>() * percent).div_ceil(100);
        let mut seen = 0;
        let bucket = self.histogram.iter().position(|count| {
            seen += count;
            seen >= rank
        });
        let micros = (bucket.unwrap_or(0) as f64 / BUCKETS_PER_DOUBLING as f64).exp2();
        Duration::from_secs_f64(micros / 1e6).min(self.longest)
    }
}

impl Heap {
    /// Has `observer` called after every pause.
    pub fn set_observer(&mut self, observer: impl FnMut(&Event) + Send + 'static) {
        self.counts.observer = Some(Box::new(observer));
    }

    pub fn stats(&self) -> Stats {
        let counts = &self.counts;
        Stats {
            pauses: counts.by_pause.iter().sum(),
            scavenges: counts.by_pause[Pause::Scavenge as usize],
            tenurings: counts.by_pause[Pause::Tenure as usize],
            cycles: counts.cycles,
            concurrent_cycles: counts.by_pause[Pause::MarkEnd as usize],
            total_pause: counts.total,
            median_pause: counts.percentile(50),
            p99_pause: counts.percentile(99),
            longest_pause: counts.longest,
            allocated_bytes: counts.allocated_bytes + self.nursery.used_bytes() + self.young_large,
            copied_bytes: counts.copied_bytes,
            compacted_bytes: counts.compacted_bytes,
            nursery_size: self.policy.nursery.size,
            old_bytes: self.old.bytes,
            large_bytes: self.large.used_bytes,
            external_bytes: self.external_bytes(),
            live_bytes: self.live_bytes,
            footprint: self.footprint(),
        }
    }

    pub(crate) fn record_pause(&mut self, pause: Pause, duration: Duration, footprint_before: usize) {
        let (footprint_after, old_bytes, nursery_size) = (self.footprint(), self.old.bytes, self.policy.nursery.size);
        let counts = &mut self.counts;
        counts.by_pause[pause as usize] += 1;
        counts.total += duration;
        counts.longest = counts.longest.max(duration);
        let bucket = ((duration.as_secs_f64() * 1e6).log2() * BUCKETS_PER_DOUBLING as f64).ceil() as usize;
        if counts.histogram.len() <= bucket {
            counts.histogram.resize(bucket + 1, 0);
        }
        counts.histogram[bucket] += 1;
        if let Some(observer) = &mut counts.observer {
            observer(&Event { pause, duration, footprint_before, footprint_after, old_bytes, nursery_size });
        }
    }
}
