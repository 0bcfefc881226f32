//! The command line, and the runtime that it describes.

use crate::host::note;
use crate::imports::Imports;
use crate::program::Goal;
use crate::{compile, dump, files, host};
use clap::{Args, Parser, Subcommand, ValueEnum};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use windlass::{Console, Engine, Jit, Runtime, RuntimeBuilder};

const EXAMPLES: &str = "\
Examples:
  windlass                               Start the REPL
  windlass app.js one two                Run a script or a module, with arguments
  windlass -p '2 ** 10'                  Print a value
  echo 'console.log(1)' | windlass       Run standard input
  windlass --time-limit 200ms --memory-limit 16M untrusted.js
  windlass --report=report.html app.js   See why a program is fast or slow
  windlass compile app.js -o app.wlc     Compile a program with its imports; --exe makes it an executable
  windlass dump bytecode app.js --function main";

/// Runs JavaScript. With no code to run, starts a REPL.
#[derive(Parser)]
#[command(name = "windlass", version, after_help = EXAMPLES, args_conflicts_with_subcommands = true)]
#[command(disable_help_subcommand = true)]
pub struct Options {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub run: RunOptions,
}

#[derive(Subcommand)]
pub enum Command {
    /// Write a program and all that it imports to one compiled file, or to an executable
    Compile(compile::Request),
    /// Show a file's code at one stage of compilation
    Dump(dump::Request),
    /// Print the completion script for a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Args, Default)]
pub struct RunOptions {
    /// The file to run, and its arguments
    #[arg(value_name = "FILE [ARGS]", trailing_var_arg = true)]
    command: Vec<String>,
    /// Run CODE
    #[arg(short, long, value_name = "CODE", allow_hyphen_values = true)]
    eval: Option<String>,
    /// Print the value of EXPR
    #[arg(short, long, value_name = "EXPR", allow_hyphen_values = true, conflicts_with = "eval")]
    pub print: Option<String>,
    /// Run the code as a classic script
    #[arg(long)]
    script: bool,
    /// Run the code as a module, as .mjs files and those with import or export declarations are
    #[arg(long, conflicts_with_all = ["script", "print"])]
    module: bool,
    /// What a rejection with no handler does
    #[arg(long, value_enum, default_value_t, value_name = "MODE")]
    unhandled_rejections: Rejections,
    /// End the run after this long, such as 200ms or 5s, with status 3
    #[arg(long, value_name = "TIME", value_parser = duration)]
    time_limit: Option<Duration>,
    /// End the run once this much is alive, such as 16M or 1G, with status 4
    #[arg(long, value_name = "SIZE", value_parser = size)]
    memory_limit: Option<usize>,
    /// When functions are compiled to machine code
    #[arg(long, value_enum, default_value_t)]
    jit: JitMode,
    /// Print the heap's and the compiler's totals at the end
    #[arg(long)]
    pub stats: bool,
    /// Describe events as they happen
    #[arg(long, value_enum, value_delimiter = ',', value_name = "KINDS")]
    trace: Vec<Trace>,
    /// List the compiled code of the functions called NAME, or of all for *, on standard error
    #[arg(long, value_name = "NAME", help_heading = "Testing the engine")]
    dump: Option<String>,
    /// Write a sampling profile in Chrome's .cpuprofile format
    #[arg(long, value_name = "FILE")]
    pub profile: Option<PathBuf>,
    /// Write a page that shows the hot functions, the slow sites, the shapes and the heap
    #[arg(long, value_name = "FILE.html")]
    pub report: Option<PathBuf>,
    /// Name compiled code for Linux's perf
    #[arg(long)]
    perf_map: bool,
    /// Collect garbage at every Nth allocation
    #[arg(long, value_name = "N", num_args = 0..=1, require_equals = true, default_missing_value = "100")]
    #[arg(help_heading = "Testing the engine")]
    gc_stress: Option<u32>,
    /// Check the whole heap around every collection
    #[arg(long, help_heading = "Testing the engine")]
    gc_verify: bool,
    /// Make every Nth guard of compiled code fail
    #[arg(long, value_name = "N", help_heading = "Testing the engine")]
    deopt_every: Option<u32>,
    /// Compile a function after N calls
    #[arg(long, value_name = "N", help_heading = "Testing the engine")]
    warm_up: Option<u16>,
    /// Compile the functions of these names only where they are inlined
    #[arg(long, value_name = "NAMES", value_delimiter = ',', help_heading = "Testing the engine")]
    never_optimize: Vec<String>,
    /// Leave the inline caches empty
    #[arg(long, help_heading = "Testing the engine")]
    no_caches: bool,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Rejections {
    /// Ends the run as an uncaught error does
    #[default]
    Throw,
    /// Is reported
    Warn,
    /// Nothing
    None,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum JitMode {
    /// In the background, once they are hot
    #[default]
    Auto,
    /// Never
    Off,
    /// At once after a couple of calls, for testing
    Eager,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Trace {
    /// Functions that get machine code
    Tier,
    /// Machine code that is given up, for a failed guard or a changed assumption
    Deopt,
    /// Both of those
    Jit,
    /// Inline caches that change their state
    Ic,
    /// The collector's pauses
    Gc,
}

/// Reads a number and one of the units.
fn quantity(text: &str, units: &[(&str, f64)]) -> Option<f64> {
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let (_, scale) = units.iter().find(|(name, _)| name.eq_ignore_ascii_case(unit))?;
    number.parse::<f64>().ok().filter(|number| *number >= 0.0).map(|number| number * scale)
}

fn duration(text: &str) -> Result<Duration, &'static str> {
    let seconds = quantity(text, &[("ms", 1e-3), ("s", 1.0), ("m", 60.0), ("h", 3600.0)]);
    seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()).ok_or("expected a number and ms, s, m or h")
}

fn size(text: &str) -> Result<usize, &'static str> {
    let text = ["iB", "B", "b"].iter().find_map(|unit| text.strip_suffix(unit)).unwrap_or(text);
    let bytes = quantity(text, &[("", 1.0), ("K", 1024.0), ("M", 1024f64.powi(2)), ("G", 1024f64.powi(3))]);
    bytes.map(|bytes| bytes as usize).ok_or("expected a number of bytes, or a number and K, M or G")
}

impl RunOptions {
    /// A self-contained program has no options: all its arguments are the script's.
    pub fn of_executable() -> RunOptions {
        let command = std::env::args_os().map(|argument| argument.to_string_lossy().into_owned()).collect();
        RunOptions { command, ..RunOptions::default() }
    }

    /// The file to run, unless the code comes from elsewhere.
    pub fn file(&self) -> Option<&str> {
        self.command.first().filter(|&file| file != "-" && self.inline_code().is_none()).map(String::as_str)
    }

    pub fn has_no_code(&self) -> bool {
        self.inline_code().is_none() && self.command.is_empty()
    }

    fn inline_code(&self) -> Option<&String> {
        self.eval.as_ref().or(self.print.as_ref())
    }

    /// The name and the text of the code to run.
    pub fn source(&self) -> std::io::Result<(String, String)> {
        Ok(match (self.inline_code(), self.file()) {
            (Some(code), _) => (files::name_for("eval"), code.clone()),
            (None, Some(file)) => (files::name_of(Path::new(file)), files::read_text(Path::new(file))?),
            (None, None) => (files::name_for("stdin"), files::read_standard_input()?),
        })
    }

    pub fn deadline(&self) -> Option<Instant> {
        self.time_limit.and_then(|limit| Instant::now().checked_add(limit))
    }

    /// How to read the code, unless that depends on what it contains.
    pub fn goal(&self, name: &str) -> Option<Goal> {
        if self.script || self.print.is_some() {
            return Some(Goal::Script);
        }
        self.module.then_some(Goal::Module).or(Goal::of_name(name))
    }

    /// What follows the file.
    pub fn arguments(&self) -> &[String] {
        self.command.get(usize::from(self.inline_code().is_none())..).unwrap_or_default()
    }

    pub fn builder(&self, engine: &Engine) -> RuntimeBuilder {
        let log = |line: &str| note(line);
        let console = Console::new(host::OUTPUT).errors(host::ERRORS).colors(host::wants_colors(std::io::stdout()));
        let mut builder =
            Runtime::builder(engine).console_with(console).web_globals().module_loader(Imports::default());
        let arguments = self.arguments().to_vec();
        builder = builder.module(host::MODULE, move |cx, exports| host::fill_module(cx, exports, &arguments));
        builder = match self.unhandled_rejections {
            Rejections::Throw => builder.on_unhandled_rejection(|cx, error| Err(cx.terminate(error))),
            Rejections::Warn => builder.on_unhandled_rejection(|_, error| {
                note(format_args!("Unhandled rejection: {error:#}"));
                Ok(())
            }),
            Rejections::None => builder,
        };
        builder = builder.jit(match self.jit {
            JitMode::Auto => Jit::Auto,
            JitMode::Off => Jit::Off,
            JitMode::Eager => Jit::Eager,
        });
        if let Some(bytes) = self.memory_limit {
            builder = builder.memory_limit(bytes);
        }
        if let Some(interval) = self.gc_stress {
            builder = builder.gc_stress(interval);
        }
        if self.gc_verify {
            builder = builder.gc_verify();
        }
        if let Some(interval) = self.deopt_every {
            builder = builder.deopt_every(interval);
        }
        if let Some(calls) = self.warm_up {
            builder = builder.warm_up(calls);
        }
        for function in &self.never_optimize {
            builder = builder.never_optimize(function);
        }
        if let Some(function) = &self.dump {
            builder = builder.dump_jit(function, log);
        }
        let [tier, deopt] =
            [Trace::Tier, Trace::Deopt].map(|kind| self.trace.iter().any(|&it| it == kind || it == Trace::Jit));
        if tier || deopt {
            builder = builder.trace_jit(move |line| match line.starts_with("optimized") {
                true if tier => note(format_args!("[tier] {line}")),
                false if deopt => note(format_args!("[deopt] {line}")),
                _ => {}
            });
        }
        if self.trace.contains(&Trace::Gc) {
            builder = builder.trace_gc(|line| note(format_args!("[gc] {line}")));
        }
        if self.trace.contains(&Trace::Ic) {
            builder = builder.trace_caches(log);
        }
        if self.perf_map {
            builder = builder.perf_map();
        }
        if self.no_caches {
            builder = builder.no_caches();
        }
        builder
    }
}
