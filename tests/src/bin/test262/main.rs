//! The test262 runner. A file counts as one test, which passes only if it passes in each strictness that applies.

mod known_failures;
mod metadata;
mod scope;
mod suite;

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;
use std::{fmt, fs};

use anyhow::{Context, Result};
use clap::Parser;
use windlass_tests::job::{Mode, Source};
use windlass_tests::parallel;
use windlass_tests::worker::{self, Worker};

use crate::known_failures::KnownFailures;
use crate::suite::{Suite, Verdict};

/// Runs test262 and compares the failures with the known ones. A new failure or a stale entry exits 1.
#[derive(Parser)]
struct Options {
    /// A checkout of test262: the folder that holds `test` and `harness`
    suite: PathBuf,
    /// Run only the tests whose path contains one of these
    filters: Vec<String>,
    #[command(flatten)]
    mode: Mode,
    /// How many tests run at once
    #[arg(long, default_value_t = parallel::default_threads())]
    threads: NonZeroUsize,
    /// The time limit of one test
    #[arg(long, default_value_t = 30, value_name = "SECONDS")]
    timeout: u64,
    /// The list of known failures
    #[arg(long, value_name = "FILE", default_value = concat!(env!("CARGO_MANIFEST_DIR"), "/test262-failures.txt"))]
    known: PathBuf,
    /// Rewrite the entries of the tests that ran. A new entry gets its error as its cause
    #[arg(long)]
    update: bool,
    /// Print the known failures too
    #[arg(long)]
    all: bool,
    /// Summarize the folders that have failures, down to this depth
    #[arg(long, default_value_t = 2)]
    depth: usize,
}

fn main() -> ExitCode {
    worker::serve_if_child();
    run(&Options::parse()).unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::from(2)
    })
}

fn run(options: &Options) -> Result<ExitCode> {
    let suite = Suite::open(&options.suite)?;
    let names = suite.tests(&options.filters)?;
    let mut known = KnownFailures::parse(&Source::read(&options.known)?.text)
        .with_context(|| format!("in {}", options.known.display()))?;
    let new_worker = || Worker::new(Duration::from_secs(options.timeout));
    let verdicts = parallel::map(&names, options.threads, new_worker, |worker, name| {
        suite.run(name, options.mode.clone(), |job| worker.run(job))
    });

    let (mut total, mut folders) = (Tally::default(), BTreeMap::<_, Tally>::new());
    let mut surprises = 0;
    for (name, verdict) in names.iter().zip(&verdicts) {
        total.count(verdict);
        folders.entry(folder(name, options.depth)).or_default().count(verdict);
        let surprised = known.record(name, verdict);
        surprises += usize::from(surprised);
        match verdict {
            Verdict::Failed(reason) if surprised => println!("FAIL {name}: {reason}"),
            Verdict::Failed(reason) if options.all => println!("KNOWN {name}: {reason}"),
            _ if surprised => println!("STALE {name}: listed as a known failure, but it did not fail"),
            _ => {}
        }
    }
    // Only a whole run can tell that a listed test is gone.
    if options.filters.is_empty() {
        for name in known.remove_absent(&names) {
            surprises += 1;
            println!("STALE {name}: listed as a known failure, but not in the suite");
        }
    }
    for (folder, tally) in folders.iter().filter(|(_, tally)| tally.failed > 0) {
        println!("{folder:48} {:6.2}%  {tally}", tally.percentage());
    }
    if options.update {
        fs::write(&options.known, known.to_string())?;
    }
    if surprises > 0 {
        let verb = if options.update { "written to" } else { "not in" };
        println!("{surprises} changes {verb} {}", options.known.display());
    }
    println!("{total}");
    Ok(if surprises == 0 || options.update { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn folder(name: &str, depth: usize) -> &str {
    &name[..name.match_indices('/').take(depth).last().map_or(0, |(at, _)| at)]
}

#[derive(Default)]
struct Tally {
    passed: u32,
    failed: u32,
    skipped: u32,
}

impl Tally {
    fn count(&mut self, verdict: &Verdict) {
        match verdict {
            Verdict::Passed => self.passed += 1,
            Verdict::Failed(_) => self.failed += 1,
            Verdict::Skipped => self.skipped += 1,
        }
    }

    fn percentage(&self) -> f64 {
        100.0 * f64::from(self.passed) / f64::from(self.passed + self.failed)
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} passed, {} failed, {} skipped", self.passed, self.failed, self.skipped)
    }
}
