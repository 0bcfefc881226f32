//! Runs every script below this folder in each mode. What it prints must equal its `// expect: ` comments, in order.
//! An `.mjs` file is a module, and a file whose name starts with `_` is only there to be imported.
//! A `// gc-stress: N` line sets the interval between collections, for a script that makes each one slow.

use std::num::NonZeroU32;
use std::path::Path;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use libtest_mimic::{Arguments, Trial};
use walkdir::WalkDir;
use windlass_tests::job::{Jit, Job, Mode, Source};
use windlass_tests::worker::{self, Worker};

/// Only there to end a hang.
const TIME_LIMIT: Duration = Duration::from_secs(120);

fn modes() -> [(&'static str, Mode); 3] {
    [
        ("interpreter", Mode::with_jit(Jit::Off)),
        ("eager", Mode::with_jit(Jit::Eager)),
        ("gc-stress", Mode { gc_stress: NonZeroU32::new(50), gc_verify: true, ..Mode::with_jit(Jit::Eager) }),
    ]
}

fn main() -> Result<ExitCode> {
    worker::serve_if_child();
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("scripts");
    let mut trials = Vec::new();
    for entry in WalkDir::new(&root).sort_by_file_name() {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy();
        if name.starts_with('_') || !(name.ends_with(".js") || name.ends_with(".mjs")) {
            continue;
        }
        for (label, mode) in modes() {
            let path = entry.path().to_owned();
            let name = format!("{}::{label}", path.strip_prefix(&root)?.display());
            trials.push(Trial::test(name, move || Ok(check(&path, mode)?)));
        }
    }
    Ok(libtest_mimic::run(&Arguments::from_args(), trials).exit_code())
}

fn check(path: &Path, mode: Mode) -> Result<()> {
    let is_module = path.extension().is_some_and(|extension| extension == "mjs");
    let main = Source::read(path)?;
    let interval =
        main.text.lines().find_map(|line| line.strip_prefix("// gc-stress: ")).map(str::parse).transpose()?;
    let mode = Mode { gc_stress: mode.gc_stress.and(interval.or(mode.gc_stress)), ..mode };
    let job = Job { mode, preludes: Vec::new(), main, is_module };
    let expected = expectations(&job.main.text);
    ensure!(!expected.is_empty(), "the script has no `// expect: ` comment");

    let outcome = Worker::new(TIME_LIMIT).run(&job)?;
    let mut printed = outcome.output.iter().flat_map(|text| text.split('\n'));
    for (number, text) in expected {
        let place = format!("{}:{number}: expected `{text}`", path.display());
        match (printed.next(), &outcome.error) {
            (Some(line), _) => ensure!(line == text, "{place}, got `{line}`"),
            (None, Some(thrown)) => bail!("{place}, but the script threw {thrown}"),
            (None, None) => bail!("{place}, but the script printed no more"),
        }
    }
    match (printed.next(), &outcome.error) {
        (Some(line), _) => bail!("unexpected output `{line}`"),
        (None, Some(thrown)) => bail!("uncaught {thrown}"),
        (None, None) => Ok(()),
    }
}

/// Each expected line, with the number of the line that asks for it.
fn expectations(source: &str) -> Vec<(usize, &str)> {
    let comments =
        (1..).zip(source.lines()).filter_map(|(number, line)| Some((number, line.split_once("// expect:")?.1)));
    comments.map(|(number, text)| (number, text.strip_prefix(' ').unwrap_or(text))).collect()
}
