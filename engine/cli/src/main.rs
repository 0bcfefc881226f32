//! The `windlass` command.

mod options;
mod report;

use clap::Parser;
use options::Options;
use std::process::ExitCode;
use windlass::{Engine, Error, Runtime, Value};

/// Scripts recurse on this stack, whose size does not depend on the shell's limits.
const STACK_SIZE: usize = 8 << 20;

fn main() -> ExitCode {
    let options = Options::parse();
    let thread = std::thread::Builder::new().stack_size(STACK_SIZE).spawn(move || run(&options));
    thread.expect("a thread can be started").join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

fn run(options: &Options) -> ExitCode {
    let (name, source) = match options.source() {
        Ok(source) => source,
        Err(message) => {
            eprintln!("windlass: {message}");
            return ExitCode::from(report::USAGE);
        }
    };
    let mut rt = options.runtime(&Engine::new());
    let status = execute(&mut rt, options, &name, &source).map_or_else(|error| report::error(&error), |()| 0);
    if options.stats {
        report::stats(&rt);
    }
    // The system frees the heap sooner than its destructors would.
    std::mem::forget(rt);
    ExitCode::from(status)
}

fn execute(rt: &mut Runtime, options: &Options, name: &str, source: &str) -> Result<(), Error> {
    rt.set("scriptArgs", options.arguments())?;
    let value: Value = rt.eval_named(name, source)?;
    if options.print.is_some() {
        println!("{}", rt.format(&[value])?);
    }
    Ok(())
}
