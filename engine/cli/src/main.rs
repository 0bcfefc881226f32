//! The `windlass` command.

mod compile;
mod dump;
mod executable;
mod files;
mod host;
mod imports;
mod options;
mod outcome;
mod program;
mod repl;
mod report;

use clap::{CommandFactory, Parser};
use options::{Command, Options, RunOptions};
use outcome::Failure;
use std::io::IsTerminal;
use std::path::Path;
use std::process::ExitCode;
use std::time::Duration;
use windlass::{Code, Engine, Runtime, Value, block_on};

/// How deeply scripts can recurse must not depend on the shell's limits.
const STACK_SIZE: usize = 6 << 20;
const SAMPLE_INTERVAL: Duration = Duration::from_micros(500);

// With the unwinder linked in, the command has one library fewer to load, and its executables one fewer to need.
#[cfg(all(target_os = "linux", target_env = "gnu", not(target_feature = "crt-static")))]
#[link(name = "gcc_eh", kind = "static", modifiers = "-bundle,+whole-archive")]
unsafe extern "C" {}

fn main() -> ExitCode {
    if let Some(bytes) = executable::embedded() {
        return with_stack(STACK_SIZE, || {
            let options = RunOptions::of_executable();
            run_compiled(&options, Path::new(options.file().unwrap_or_default()), bytes?)
        });
    }
    let options = Options::parse();
    let size = if matches!(options.command, Some(Command::Dump(_))) { dump::STACK_SIZE } else { STACK_SIZE };
    with_stack(size, || dispatch(options))
}

/// Starting a thread takes a tenth of a short run, so the main one does the work if its stack can grow this far. It
/// also has to do where the system refuses a thread.
fn with_stack(size: usize, work: impl FnOnce() -> Result<(), Failure> + Send) -> ExitCode {
    let mut work = Some(work);
    let mut run = || work.take().expect("it runs once")().map_or_else(|failure| failure.report(), |()| 0);
    if main_stack_size() >= size {
        return run().into();
    }
    let ended = std::thread::scope(|scope| {
        std::thread::Builder::new().stack_size(size).spawn_scoped(scope, &mut run).map(|thread| thread.join())
    });
    ended.unwrap_or_else(|_| Ok(run())).unwrap_or_else(|panic| std::panic::resume_unwind(panic)).into()
}

fn main_stack_size() -> usize {
    #[cfg(unix)]
    {
        let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
        // SAFETY: the call only fills in the limit, and leaves it at zero if it fails.
        unsafe { libc::getrlimit(libc::RLIMIT_STACK, &mut limit) };
        if limit.rlim_cur != libc::RLIM_INFINITY {
            return limit.rlim_cur as usize;
        }
    }
    0
}

fn dispatch(Options { command, run: options }: Options) -> Result<(), Failure> {
    match command {
        Some(Command::Compile(request)) => compile::compile(&request),
        Some(Command::Dump(request)) => dump::dump(&request),
        Some(Command::Completions { shell }) => {
            clap_complete::generate(shell, &mut Options::command(), "windlass", &mut { host::OUTPUT });
            Ok(())
        }
        None if options.has_no_code() && std::io::stdin().is_terminal() => repl::run(&options),
        None if let Some(file) = options.file().map(Path::new).filter(|file| compile::is_compiled(file)) => {
            run_compiled(&options, file, files::read_bytes(file)?)
        }
        None => {
            let (name, source) = options.source()?;
            observe(&options, options.builder(&Engine::new()).build(), |rt| {
                let program = program::compile(rt, options.goal(&name), &name, &source)?;
                execute(rt, &program, options.print.is_some())
            })
        }
    }
}

fn run_compiled(options: &RunOptions, file: &Path, bytes: Vec<u8>) -> Result<(), Failure> {
    let engine = Engine::new();
    let bundle = compile::open(&engine, file, bytes)?;
    observe(options, options.builder(&engine).module_loader(bundle.clone()).build(), |rt| {
        execute(rt, bundle.entry(), false)
    })
}

/// Does some work in a runtime, under the deadline and with the profile, report and totals that were asked for.
fn observe(
    options: &RunOptions,
    mut rt: Runtime,
    work: impl FnOnce(&mut Runtime) -> Result<(), Failure>,
) -> Result<(), Failure> {
    let create = |path: &Option<_>| path.as_deref().map(files::Destination::create).transpose();
    let (profile_file, report_file) = (create(&options.profile)?, create(&options.report)?);
    rt.set("scriptArgs", options.arguments())?;
    if profile_file.is_some() || report_file.is_some() {
        rt.start_profiling(SAMPLE_INTERVAL)?;
    }
    rt.set_deadline(options.deadline());
    let result = work(&mut rt).map_err(|failure| failure.described(&mut rt));
    let profile = rt.stop_profiling();
    profile_file.map(|file| file.write(&profile.to_cpuprofile())).transpose()?;
    report_file
        .map(|file| file.write(&report::page(&mut rt, options.file().unwrap_or("a run"), &profile)))
        .transpose()?;
    if options.stats {
        outcome::print_stats(&rt);
    }
    // The system frees the heap sooner than its destructors would.
    std::mem::forget(rt);
    result
}

fn execute(rt: &mut Runtime, program: &Code, print: bool) -> Result<(), Failure> {
    match program {
        Code::Script(script) => {
            let value: Value = rt.run(script)?;
            if print {
                host::print(&(rt.format(&[value])? + "\n"));
            }
        }
        Code::Module(module) => drop(rt.run_module(module)?),
    }
    Ok(block_on(rt.run_until_idle())?)
}
