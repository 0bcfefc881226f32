//! Measures what sharing code saves: among runtimes, among threads that load, and between processes.
//!
//! Each measurement runs in a process of its own, so that none sees another's freed memory or warm caches.

mod loading;
mod runtimes;

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;

type Result<T, E = Box<dyn Error>> = std::result::Result<T, E>;

const USAGE: &str = "usage: sharing runtimes [COUNT] | uncalled | reloads | modules | compiled | executable";

/// A file among what the workspace has built or installed.
fn built(path: &str) -> Result<PathBuf> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../target").join(path);
    path.canonicalize().map_err(|error| format!("{}: {error} (see docs/compiled-files.md)", path.display()).into())
}

fn package(path: &str) -> Result<PathBuf> {
    built(&format!("bench/npm/node_modules/{path}"))
}

fn this_program(arguments: &[&str]) -> Result<Command> {
    let mut command = Command::new(std::env::current_exe()?);
    command.args(arguments);
    Ok(command)
}

fn output_of(command: &mut Command) -> Result<String> {
    let output = command.output()?;
    match output.status.success() {
        true => Ok(String::from_utf8(output.stdout)?.trim().into()),
        false => Err(format!("{command:?} failed: {}", String::from_utf8_lossy(&output.stderr)).into()),
    }
}

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["runtimes"] => runtimes::compare("10000"),
        ["runtimes", count] => runtimes::compare(count),
        ["runtimes", count, "windlass"] => runtimes::windlass(count.parse()?),
        #[cfg(feature = "quickjs")]
        ["runtimes", count, "rquickjs"] => runtimes::quickjs(count.parse()?),
        ["uncalled"] => runtimes::uncalled(),
        ["reloads"] => runtimes::reloads(),
        ["modules"] => loading::compare_threads(),
        ["modules", threads] => loading::import_lodash(threads.parse()?),
        ["compiled"] => loading::compare_compiled(),
        ["compiled", file] => loading::start_typescript(Path::new(file)),
        ["executable"] => loading::compare_executable(),
        _ => Err(USAGE.into()),
    }
}
