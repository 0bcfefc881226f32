//! What a runner asks of the engine, and what it gets back.

use std::fmt;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct Job {
    pub mode: Mode,
    /// Classic scripts that run before `main`, in order.
    pub preludes: Vec<Source>,
    pub main: Source,
    pub is_module: bool,
}

impl Job {
    /// A classic script that is no file.
    pub fn script(mode: Mode, preludes: &[Source], text: String) -> Job {
        Job { mode, preludes: preludes.to_vec(), main: Source { path: "main.js".into(), text }, is_module: false }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Source {
    pub path: PathBuf,
    pub text: String,
}

impl Source {
    pub fn read(path: &Path) -> Result<Self> {
        let text = std::fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
        Ok(Source { path: path.to_owned(), text })
    }
}

/// The fields mean what the flags of the `windlass` command do.
#[derive(Clone, Default, Serialize, Deserialize, clap::Args)]
pub struct Mode {
    /// When functions are compiled to machine code
    #[arg(long, value_enum, default_value_t)]
    pub jit: Jit,
    /// Force a collection at this interval, as the command's flag does
    #[arg(long, value_name = "N")]
    pub gc_stress: Option<NonZeroU32>,
    /// Check the whole heap around every collection
    #[arg(long)]
    pub gc_verify: bool,
    /// Make every Nth guard of compiled code fail
    #[arg(long, value_name = "N")]
    pub deopt_every: Option<u32>,
    /// Compile a function after N calls
    #[arg(long, value_name = "N")]
    pub warm_up: Option<u16>,
    /// Compile the functions of these names only where they are inlined
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    pub never_optimize: Vec<String>,
    /// Leave the inline caches empty
    #[arg(long)]
    pub no_caches: bool,
}

impl Mode {
    pub fn with_jit(jit: Jit) -> Mode {
        Mode { jit, ..Mode::default() }
    }
}

/// As flags for the command.
impl fmt::Display for Mode {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let names = self.never_optimize.join(",");
        let flags = [
            Some(format!("--jit={:?}", self.jit).to_lowercase()),
            self.no_caches.then(|| "--no-caches".into()),
            self.gc_stress.map(|interval| format!("--gc-stress={interval}")),
            self.gc_verify.then(|| "--gc-verify".into()),
            self.deopt_every.map(|interval| format!("--deopt-every={interval}")),
            self.warm_up.map(|calls| format!("--warm-up={calls}")),
            (!names.is_empty()).then(|| format!("--never-optimize='{names}'")),
        ];
        f.write_str(&flags.into_iter().flatten().collect::<Vec<_>>().join(" "))
    }
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, clap::ValueEnum)]
pub enum Jit {
    #[default]
    Auto,
    Off,
    Eager,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Outcome {
    /// One entry for each call of `print` or `console.log`.
    pub output: Vec<String>,
    pub error: Option<Thrown>,
    #[serde(default)]
    pub tiers: Tiers,
}

/// What the optimizing tier did in a job.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Tiers {
    pub compilations: u64,
    pub loop_entries: u64,
    pub deoptimizations: u64,
    pub invalidations: u64,
}

/// An uncaught exception.
#[derive(Serialize, Deserialize)]
pub struct Thrown {
    pub phase: Phase,
    /// The name of the value's constructor, since test262's own error class has no `name` property.
    pub name: String,
    pub message: String,
}

impl fmt::Display for Thrown {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}: {}", self.name, self.message)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Phase {
    /// While parsing the main source.
    Parse,
    /// While loading, parsing or linking the modules that it imports.
    Resolution,
    Runtime,
}
