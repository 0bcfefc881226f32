//! Mutation fuzzing of the engine's parsers. Any input must be accepted or refused, within the limits of its runtime.
//!
//! A seed gives one input. That is written to a file before it is tried, so it is still there after a crash.

mod comparison;
mod compiled_file;
mod mutation;
mod patterns;
mod target;

use std::fs::File;
use std::io::{Seek, Write};
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result, bail};
use clap::{Parser, ValueEnum};
use windlass_tests::worker;

use crate::target::{TIME_LIMIT, Target};

/// Feeds mutated inputs to the parsers.
#[derive(Parser)]
struct Options {
    /// The parsers to fuzz, one after the other
    #[arg(default_values_t = Target::value_variants().to_vec(), value_enum)]
    targets: Vec<Target>,
    /// How long to fuzz each
    #[arg(long, default_value_t = 10)]
    seconds: u64,
    /// The first seed; each seed gives one input
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// The file that holds the input that is being tried
    #[arg(long, value_name = "PATH", default_value = "target/fuzz-input.txt")]
    out: PathBuf,
    /// The scripts from which sources and compiled files are made, such as test262's `test/language`
    #[arg(long, value_name = "FOLDER", default_value = concat!(env!("CARGO_MANIFEST_DIR"), "/scripts"))]
    samples: PathBuf,
    /// Instead, compare the results for sources, patterns and JSON with those of this Node (version 22.8 or later)
    #[arg(long, value_name = "PATH", num_args = 0..=1, default_missing_value = "node")]
    node: Option<PathBuf>,
    /// The parser that judges sources in Node
    #[arg(long, value_name = "PATH", default_value = "target/bench/npm/node_modules/acorn/dist/acorn.js")]
    acorn: PathBuf,
}

fn main() -> Result<()> {
    worker::serve_if_child();
    let options = Options::parse();
    options.targets.iter().try_for_each(|&target| match &options.node {
        Some(node) => comparison::compare(&options, node, target),
        None => fuzz(&options, target),
    })
}

fn fuzz(options: &Options, target: Target) -> Result<()> {
    let (inputs, mut check, start) = (target.inputs(&options.samples)?, target.checker()?, Instant::now());
    let mut file = File::create(&options.out).with_context(|| format!("cannot write {}", options.out.display()))?;
    let (mut seed, mut accepted) = (options.seed, 0);
    while start.elapsed().as_secs() < options.seconds {
        let input = inputs(&mut fastrand::Rng::with_seed(seed));
        file.rewind().and_then(|()| file.write_all(&input)).and_then(|()| file.set_len(input.len() as u64))?;
        // A busy machine can run out of time on any input.
        let started = Instant::now();
        match check(&input).or_else(|error| if started.elapsed() < TIME_LIMIT { Err(error) } else { check(&input) }) {
            Ok(is_valid) => accepted += u64::from(is_valid),
            Err(error) => {
                bail!("{target:?} fails with seed {seed}, whose input is in {}: {error}", options.out.display())
            }
        }
        seed += 1;
    }
    println!("{target:?}: {} inputs, of which {accepted} were valid", seed - options.seed);
    Ok(())
}
