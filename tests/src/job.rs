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

#[derive(Clone, Copy, Default, Serialize, Deserialize, clap::Args)]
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
}

#[derive(Clone, Copy, Default, Serialize, Deserialize, clap::ValueEnum)]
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
