//! Differential testing: every mode of the engine must print the same for a generated program. A program on which
//! two modes disagree is shrunk and saved.

mod generator;
mod grammar;
mod modes;
mod program;

use std::fs;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::Parser;
use windlass_tests::parallel;

use crate::modes::{Mode, Run};
use crate::program::Program;

/// Runs generated programs in every mode of the windlass command and compares their output.
#[derive(Parser)]
struct Options {
    /// The first seed; each seed gives one program
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// How many programs to run
    #[arg(long, default_value_t = 100)]
    count: u64,
    /// The windlass command
    #[arg(long, value_name = "PATH", default_value = "target/release/windlass")]
    windlass: PathBuf,
    /// Compare with this Node too (version 22 or later)
    #[arg(long, value_name = "PATH", num_args = 0..=1, default_missing_value = "node")]
    node: Option<PathBuf>,
    /// How many programs run at once
    #[arg(long, default_value_t = parallel::default_threads())]
    threads: NonZeroUsize,
    /// The time limit of one run
    #[arg(long, default_value_t = 20, value_name = "SECONDS")]
    timeout: u64,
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

struct Verdict {
    passed: bool,
    optimized: bool,
}

fn main() -> Result<ExitCode> {
    let options = Options::parse();
    if options.print {
        print!("{}", generator::generate(options.seed));
        return Ok(ExitCode::SUCCESS);
    }
    fs::create_dir_all(&options.out).with_context(|| format!("cannot create {}", options.out.display()))?;
    let seeds: Vec<_> = (options.seed..=u64::MAX).take(options.count.try_into()?).collect();
    let verdicts = parallel::map(&seeds, options.threads, || (), |(), &seed| test(&options, seed));
    let verdicts = verdicts.into_iter().collect::<Result<Vec<_>>>()?;
    let passed = verdicts.iter().filter(|verdict| verdict.passed).count();
    let optimized = verdicts.iter().filter(|verdict| verdict.optimized).count();
    println!("{passed} passed, {} failed, {optimized} reached optimized code", verdicts.len() - passed);
    Ok(if passed == verdicts.len() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn test(options: &Options, seed: u64) -> Result<Verdict> {
    let file = options.out.join(format!("seed-{seed}.js"));
    let save = |program: &Program| fs::write(&file, program.to_string());
    let run = |mode: &Mode| mode.run(&file, Duration::from_secs(options.timeout));
    let modes = modes::for_seed(seed, &options.windlass, options.node.as_deref());
    let mut program = generator::generate(seed);
    save(&program)?;
    let runs = modes.iter().map(run).collect::<Result<Vec<_>>>()?;
    let optimized = runs.iter().any(|run| run.optimized_functions > 0);
    let Some((suspect, fault)) = modes.iter().zip(&runs).find_map(|(mode, run)| Some((mode, run.fault(&runs[0])?)))
    else {
        fs::remove_file(&file)?;
        return Ok(Verdict { passed: true, optimized });
    };
    println!("FAIL {} under `{suspect}`: {fault}", file.display());
    // Shrinking a hang would wait out the time limit at every step.
    if !options.no_shrink && !runs.iter().any(Run::timed_out) {
        program.shrink(&mut |candidate| {
            save(candidate)?;
            Ok(run(suspect)?.fault(&run(&modes[0])?).is_some())
        })?;
        save(&program)?;
    }
    Ok(Verdict { passed: false, optimized })
}
