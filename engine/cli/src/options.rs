//! The command line, and the runtime that it describes.

use clap::{Parser, ValueEnum};
use std::path::Path;
use std::time::{Duration, Instant};
use windlass::{Engine, FolderLoader, Jit, Runtime};

/// Runs JavaScript.
#[derive(Parser)]
#[command(name = "windlass", version)]
pub struct Options {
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
    /// List the compiled code of the functions called NAME, or of all for *
    #[arg(long, value_name = "NAME")]
    dump: Option<String>,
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
    /// Leave the inline caches empty
    #[arg(long, help_heading = "Testing the engine")]
    no_caches: bool,
}

#[derive(Clone, Copy)]
pub enum Goal {
    Script,
    Module,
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
    /// Compilations, failed guards and invalidations
    #[value(aliases = ["tier", "deopt"])]
    Jit,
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
    let bytes = quantity(text, &[("", 1.0), ("K", 1024.0), ("M", 1024f64.powi(2)), ("G", 1024f64.powi(3))]);
    bytes.map(|bytes| bytes as usize).ok_or("expected a number of bytes, or a number and K, M or G")
}

/// Imports resolve against the real path of their file.
fn absolute(path: &Path) -> String {
    path.canonicalize().as_deref().unwrap_or(path).to_string_lossy().into_owned()
}

impl Options {
    fn inline_code(&self) -> Option<&String> {
        self.eval.as_ref().or(self.print.as_ref())
    }

    /// The name and the text of the code to run.
    pub fn source(&self) -> Result<(String, String), String> {
        match (self.inline_code(), self.command.first()) {
            (Some(code), _) => Ok((absolute(Path::new(".")) + "/[eval]", code.clone())),
            (None, Some(file)) => match std::fs::read_to_string(Path::new(file)) {
                Ok(text) => Ok((absolute(Path::new(file)), text)),
                Err(error) => Err(format!("cannot read {file}: {error}")),
            },
            (None, None) => Err("name a file to run, or use -e or -p".into()),
        }
    }

    /// How to read the code, unless that depends on what it contains.
    pub fn goal(&self, name: &str) -> Option<Goal> {
        if self.script || self.print.is_some() {
            return Some(Goal::Script);
        }
        (self.module || name.ends_with(".mjs")).then_some(Goal::Module)
    }

    /// What follows the file.
    pub fn arguments(&self) -> &[String] {
        self.command.get(usize::from(self.inline_code().is_none())..).unwrap_or_default()
    }

    pub fn runtime(&self, engine: &Engine) -> Runtime {
        let log = |line: &str| eprintln!("{line}");
        let files = FolderLoader::new("/").expect("the root folder exists");
        let mut builder = Runtime::builder(engine).console(std::io::stdout()).web_globals().module_loader(files);
        builder = match self.unhandled_rejections {
            Rejections::Throw => builder.on_unhandled_rejection(|cx, error| Err(cx.terminate(error))),
            Rejections::Warn => builder.on_unhandled_rejection(|_, error| {
                eprintln!("Unhandled rejection: {error:#}");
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
        if let Some(function) = &self.dump {
            builder = builder.dump_jit(function, log);
        }
        if self.trace.contains(&Trace::Jit) {
            builder = builder.trace_jit(log);
        }
        if self.trace.contains(&Trace::Gc) {
            builder = builder.trace_gc(log);
        }
        if self.perf_map {
            builder = builder.perf_map();
        }
        if self.no_caches {
            builder = builder.no_caches();
        }
        let mut rt = builder.build();
        rt.set_deadline(self.time_limit.and_then(|limit| Instant::now().checked_add(limit)));
        rt
    }
}
