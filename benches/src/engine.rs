//! The engines that the harness knows, and how each runs a file as a classic script.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use process_control::{ChildExt, Control};

use crate::workspace;

struct Known {
    name: &'static str,
    /// `None` is the Windlass command under test.
    program: Option<&'static str>,
    flags: &'static [&'static str],
    /// A file in `drivers/` to name before the script.
    driver: Option<&'static str>,
    /// Arguments that print the version on the first line.
    version: &'static [&'static str],
}

const WINDLASS: Known = Known { name: "windlass", program: None, flags: &[], driver: None, version: &["--version"] };
const NODE: Known = Known { name: "node", program: Some("node"), driver: Some("node-classic.cjs"), ..WINDLASS };
const SHELL: Known = Known { driver: Some("shell-globals.js"), ..WINDLASS };
const KNOWN: [Known; 7] = [
    WINDLASS,
    Known { name: "windlass-jitless", flags: &["--jit=off"], ..WINDLASS },
    NODE,
    Known { name: "node-jitless", flags: &["--jitless"], ..NODE },
    Known { name: "qjs", program: Some("qjs"), flags: &["--script"], driver: None, version: &["--help"] },
    Known { name: "jsc", program: Some("jsc"), version: &["-e", "print('reports no version')"], ..SHELL },
    Known { name: "boa", program: Some("boa"), ..SHELL },
];

pub fn names() -> [&'static str; KNOWN.len()] {
    KNOWN.map(|known| known.name)
}

impl Known {
    fn command(&self, program: &Path, extra_flags: &[String]) -> Command {
        let mut command = workspace::command(program);
        command.args(extra_flags).args(self.flags);
        command.args(self.driver.map(|file| workspace::sources().join("drivers").join(file)));
        command
    }
}

pub struct Engine {
    pub name: &'static str,
    pub version: String,
    pub is_peer: bool,
    known: Known,
    program: PathBuf,
    extra_flags: Vec<String>,
    time_limit: Duration,
}

/// Finds the engines named in `wanted` or, if it is empty, Windlass and every installed peer.
pub fn find(wanted: &[String], windlass: &Path, flags: &[String], time_limit: Duration) -> Result<Vec<Engine>> {
    let mut engines = Vec::new();
    for known in KNOWN.into_iter().filter(|known| wanted.is_empty() || wanted.iter().any(|name| name == known.name)) {
        let (name, is_peer) = (known.name, known.program.is_some());
        let program = known.program.map_or(windlass, Path::new).to_owned();
        let version = match workspace::command(&program).args(known.version).output() {
            Ok(output) => String::from_utf8_lossy(&output.stdout).lines().next().unwrap_or("unknown").to_owned(),
            Err(_) if is_peer && wanted.is_empty() => continue,
            Err(error) => {
                let remedy = if is_peer { "benches/install-peers" } else { "cargo build --release" };
                bail!("cannot run {}: {error}; `{remedy}` provides it", program.display());
            }
        };
        let extra_flags = if is_peer { Vec::new() } else { flags.to_vec() };
        engines.push(Engine { name, version, is_peer, known, program, extra_flags, time_limit });
    }
    Ok(engines)
}

/// What Node prints for a script, which is the right answer for a library's job.
pub fn reference_output(script: &Path) -> Result<String> {
    workspace::run_tool(NODE.command(Path::new("node"), &[]).arg(script))
}

impl Engine {
    /// Returns the script's output, and the time from the start of the process to its end.
    pub fn run(&self, script: &Path) -> Result<(String, Duration)> {
        let mut command = self.known.command(&self.program, &self.extra_flags);
        command.arg(script).stdout(Stdio::piped()).stderr(Stdio::piped());
        let start = Instant::now();
        let finished = command.spawn()?.controlled_with_output().time_limit(self.time_limit).terminate_for_timeout();
        let output = finished.wait()?.with_context(|| format!("no result after {:?}", self.time_limit))?;
        let elapsed = start.elapsed();
        ensure!(output.status.success(), "{}: {}", output.status, excerpt(&String::from_utf8_lossy(&output.stderr)));
        Ok((String::from_utf8_lossy(&output.stdout).into_owned(), elapsed))
    }
}

/// The start of a text, on one line.
pub fn excerpt(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ").chars().take(300).collect()
}
