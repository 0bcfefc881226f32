//! Where the harness finds its sources and tools. All that it installs or generates stays under `target/bench`.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, ensure};

pub fn sources() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

pub fn root() -> &'static Path {
    sources().parent().expect("the crate lies in the workspace")
}

pub fn output() -> PathBuf {
    root().join("target/bench")
}

pub fn read(path: &Path) -> Result<String> {
    fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))
}

/// A command that prefers the programs of `install-peers` to those on `PATH`.
pub fn command(program: impl AsRef<OsStr>) -> Command {
    let inherited = env::var_os("PATH").unwrap_or_default();
    let folders = [output().join("tools/bin")].into_iter().chain(env::split_paths(&inherited));
    let mut command = Command::new(program);
    command.env("PATH", env::join_paths(folders).unwrap_or(inherited)).stdin(Stdio::null());
    command
}

/// Runs a build tool and returns what it printed.
pub fn run_tool(command: &mut Command) -> Result<String> {
    let name = command.get_program().display().to_string();
    let output = command.output().with_context(|| format!("cannot run {name}"))?;
    ensure!(output.status.success(), "{name} failed:\n{}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?)
}

/// Returns the `node_modules` folder of the pinned packages, after installing them if the lock file has changed.
pub fn npm_packages() -> Result<PathBuf> {
    let (from, to) = (sources().join("npm"), output().join("npm"));
    let lock = read(&from.join("package-lock.json"))?;
    let stamp = to.join("installed-lock.json");
    if read(&stamp).ok().as_ref() != Some(&lock) {
        eprintln!("installing npm packages in {}", to.display());
        fs::create_dir_all(&to)?;
        for file in ["package.json", "package-lock.json", ".npmrc"] {
            fs::copy(from.join(file), to.join(file))?;
        }
        run_tool(command("npm").args(["ci", "--ignore-scripts", "--no-audit", "--no-fund"]).current_dir(&to))?;
        fs::write(stamp, lock)?;
    }
    Ok(to.join("node_modules"))
}
