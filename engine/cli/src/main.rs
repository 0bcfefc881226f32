//! The `windlass` command.

mod options;
mod report;

use clap::Parser;
use options::{Goal, Options};
use std::process::ExitCode;
use windlass::{Engine, Error, Module, Runtime, Script, Value, block_on};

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
    match compile(rt, options.goal(name), name, source)? {
        Program::Script(script) => {
            let value: Value = rt.run(&script)?;
            if options.print.is_some() {
                println!("{}", rt.format(&[value])?);
            }
        }
        Program::Module(module) => drop(rt.run_module(&module)?),
    }
    block_on(rt.run_until_idle())
}

enum Program {
    Script(Script),
    Module(Module),
}

/// Without a goal, code is a module if only a module can have it. If neither can, the error is that of the one that
/// got further.
fn compile(rt: &mut Runtime, goal: Option<Goal>, name: &str, source: &str) -> Result<Program, Error> {
    let place = |error: &Error| Some(error.exception()?.position()?).map(|at| (at.line(), at.column()));
    match goal {
        Some(Goal::Script) => rt.compile(name, source).map(Program::Script),
        Some(Goal::Module) => rt.compile_module(name, source).map(Program::Module),
        None => compile(rt, Some(Goal::Script), name, source).or_else(|as_script| {
            place(&as_script).ok_or_else(|| as_script.clone())?;
            let module = compile(rt, Some(Goal::Module), name, source);
            module.map_err(|as_module| if place(&as_module) > place(&as_script) { as_module } else { as_script })
        }),
    }
}
