//! Differential testing: every mode of the engine must print the same for a generated program. A program on which
//! two modes disagree is shrunk and saved.

mod generator;
mod grammar;
mod modes;
mod program;
mod themes;

use std::fs;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use clap::Parser;
use windlass_tests::job::Tiers;
use windlass_tests::{parallel, worker};

use crate::modes::{Engines, PRELUDE};

/// Shrinking a hang waits out the time limit at every step, so it has to be cut short.
const SHRINKING_TIME: Duration = Duration::from_secs(30);
/// Where the eager optimizer, with nothing to disturb it, stands among the modes.
const EAGER: usize = 2;

/// Runs generated programs in every mode of the engine and compares their output.
#[derive(Parser)]
struct Options {
    /// The first seed; each seed gives one program
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// How many programs to run
    #[arg(long, default_value_t = 1000)]
    count: usize,
    /// Compare with this Node too (version 22.8 or later)
    #[arg(long, value_name = "PATH", num_args = 0..=1, default_missing_value = "node")]
    node: Option<PathBuf>,
    /// How many programs run at once
    #[arg(long, default_value_t = parallel::default_threads())]
    threads: NonZeroUsize,
    /// The time limit of one run
    #[arg(long, default_value_t = 60, value_name = "SECONDS")]
    timeout: u64,
    /// Stop after this many failures
    #[arg(long, default_value_t = 10, value_name = "N")]
    max_failures: usize,
    /// Where failing programs are saved
    #[arg(long, value_name = "FOLDER", default_value = "target/differential")]
    out: PathBuf,
    /// Save failing programs whole
    #[arg(long)]
    no_shrink: bool,
    /// Print the first seed's program and run nothing
    #[arg(long)]
    print: bool,
}

fn main() -> Result<ExitCode> {
    worker::serve_if_child();
    let options = Options::parse();
    if options.print {
        print!("{PRELUDE}\n{}", generator::generate(options.seed));
        return Ok(ExitCode::SUCCESS);
    }
    fs::create_dir_all(&options.out).with_context(|| format!("cannot create {}", options.out.display()))?;
    let seeds: Vec<_> = (options.seed..=u64::MAX).take(options.count).collect();
    let failures = AtomicUsize::new(0);
    let engines = || Engines::new(options.node.as_deref(), Duration::from_secs(options.timeout));
    let passed = parallel::map(&seeds, options.threads, engines, |engines, &seed| {
        (failures.load(Relaxed) < options.max_failures).then_some(())?;
        test(&options, engines, seed)
            .inspect_err(|failure| {
                failures.fetch_add(1, Relaxed);
                println!("FAIL {failure:#}");
            })
            .ok()
    });
    let (passed, failures) = (passed.into_iter().flatten().collect::<Vec<_>>(), failures.into_inner());
    let count = |events: fn(&Tiers) -> u64| passed.iter().filter(|tiers| events(tiers) > 0).count();
    println!("{} passed, {failures} failed", passed.len());
    println!(
        "With the eager optimizer {} reached optimized code, {} entered it in a loop, {} deoptimized and {} had code invalidated",
        count(|tiers| tiers.compilations),
        count(|tiers| tiers.loop_entries),
        count(|tiers| tiers.deoptimizations),
        count(|tiers| tiers.invalidations),
    );
    Ok(if failures == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn test(options: &Options, engines: &mut Engines, seed: u64) -> Result<Tiers> {
    let ways = modes::for_seed(seed, options.node.is_some());
    let mut program = generator::generate(seed);
    let runs: Vec<_> = ways.iter().map(|way| engines.run(way, &program)).collect();
    let Some((suspect, fault)) = ways.iter().zip(&runs).find_map(|(way, run)| Some((way, run.fault(&runs[0])?))) else {
        return Ok(runs[EAGER].0.as_ref().expect("it has no fault").tiers);
    };
    let start = Instant::now();
    program.shrink(&mut |candidate| {
        let mut run = |way| engines.run(way, candidate);
        !options.no_shrink
            && start.elapsed() < SHRINKING_TIME
            && run(suspect).fault(&run(&ways[0])).is_some_and(|found| found.is_like(&fault))
    });
    let file = options.out.join(format!("seed-{seed}.js"));
    fs::write(&file, format!("{PRELUDE}\n// {suspect}\n{program}"))
        .with_context(|| format!("cannot write {}", file.display()))?;
    anyhow::bail!("{suspect} {}: {fault}", file.display())
}
