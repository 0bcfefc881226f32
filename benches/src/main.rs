//! The benchmark harness. It links no engine: each case becomes one classic script, and every engine runs that same
//! file as a command. Engines take turns within a round, so a change in the machine's load falls on all alike.

mod chart;
mod engine;
mod report;
mod suite;
mod workspace;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::Parser;

use crate::engine::Engine;
use crate::report::Report;
use crate::suite::{Case, Suite};

/// Times Windlass beside the other JavaScript engines found in target/bench/tools/bin or on PATH.
#[derive(Parser)]
struct Options {
    suite: Suite,
    /// Run only the cases whose name contains one of these
    cases: Vec<String>,
    /// The windlass command [default: target/release/windlass]
    #[arg(long, value_name = "PATH")]
    windlass: Option<PathBuf>,
    /// Flags for Windlass, such as "--jit=eager --gc-stress=1000"
    #[arg(long, allow_hyphen_values = true, value_delimiter = ' ')]
    flags: Vec<String>,
    /// Run only these engines [default: all that are installed]
    #[arg(long, value_delimiter = ',', value_parser = engine::names())]
    engines: Vec<String>,
    /// The engine that ratios are relative to [default: the first peer]
    #[arg(long, value_parser = engine::names())]
    baseline: Option<String>,
    /// How many times each engine runs each case
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
    /// The time limit of one run
    #[arg(long, default_value_t = 300, value_name = "SECONDS")]
    timeout: u64,
    /// Time nothing: run each case briefly, by default on Windlass alone, and check its result
    #[arg(long, conflicts_with_all = ["json", "chart", "rounds", "baseline"])]
    check: bool,
    /// Only write the scripts, for profiling by hand, and print their paths
    #[arg(long, conflicts_with_all = ["json", "chart"])]
    prepare: bool,
    /// Print JSON instead of a table
    #[arg(long)]
    json: bool,
    /// Also draw the ratios in this file
    #[arg(long, value_name = "SVG")]
    chart: Option<PathBuf>,
}

fn main() -> ExitCode {
    match run(&Options::parse()) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::from(2)
        }
    }
}

/// Returns whether every run that matters passed.
fn run(options: &Options) -> Result<bool> {
    if options.prepare {
        for case in options.suite.prepare(&options.cases, options.check)? {
            println!("{}", case.script.display());
        }
        return Ok(true);
    }
    let windlass = options.windlass.clone().unwrap_or_else(|| workspace::root().join("target/release/windlass"));
    let wanted = if options.check && options.engines.is_empty() { &["windlass".into()][..] } else { &options.engines };
    let engines = engine::find(wanted, &windlass, &options.flags, Duration::from_secs(options.timeout))?;
    if let Some(baseline) = &options.baseline {
        ensure!(engines.iter().any(|engine| engine.name == baseline), "the baseline {baseline} is not being run");
    }
    let cases = options.suite.prepare(&options.cases, options.check)?;
    if options.check { Ok(check(&cases, &engines)) } else { compare(options, &cases, &engines) }
}

fn check(cases: &[Case], engines: &[Engine]) -> bool {
    let mut failed = 0;
    for case in cases {
        for engine in engines {
            match case.check(engine) {
                Ok(elapsed) => println!("ok      {} on {} ({elapsed:.1?})", case.name, engine.name),
                Err(error) => {
                    failed += 1;
                    println!("FAILED  {} on {}: {error:#}", case.name, engine.name);
                }
            }
        }
    }
    println!("{} passed, {failed} failed", cases.len() * engines.len() - failed);
    failed == 0
}

/// A peer's failure is shown in the report, but only a failure of Windlass fails the run.
fn compare(options: &Options, cases: &[Case], engines: &[Engine]) -> Result<bool> {
    let position = |wanted: &dyn Fn(&Engine) -> bool| engines.iter().position(wanted);
    let baseline = match &options.baseline {
        Some(name) => position(&|engine| engine.name == name),
        None => position(&|engine| engine.is_peer),
    };
    let versions = engines.iter().map(|engine| (engine.name, engine.version.clone())).collect();
    let mut report = Report::new(options.suite, options.rounds, versions, baseline.unwrap_or(0));
    let mut passed = true;
    for (index, case) in cases.iter().enumerate() {
        eprintln!("[{}/{}] {}", index + 1, cases.len(), case.name);
        let mut samples = vec![Ok(Vec::new()); engines.len()];
        for _ in 0..options.rounds {
            for (engine, sample) in engines.iter().zip(&mut samples) {
                let Ok(scores) = sample else { continue };
                match case.score(engine) {
                    Ok(score) => scores.push(score),
                    Err(error) => {
                        eprintln!("  {} failed: {error:#}", engine.name);
                        passed &= engine.is_peer;
                        *sample = Err(format!("{error:#}"));
                    }
                }
            }
        }
        report.add(&case.name, samples);
    }
    if options.json {
        println!("{}", serde_json::to_string_pretty(&report)?);
    } else {
        print!("{report}");
    }
    if let Some(path) = &options.chart {
        std::fs::write(path, chart::Chart(&report).to_string())
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(passed)
}
