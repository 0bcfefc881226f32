//! Runs the command as a user would.

mod compile;
#[cfg(target_os = "linux")]
mod confinement;
#[cfg(target_os = "linux")]
mod no_threads;
mod output;
#[cfg(unix)]
mod repl;

use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

/// A folder of files to run the command in.
struct Project(tempfile::TempDir);

impl Project {
    fn with(files: &[(&str, &[u8])]) -> Project {
        let project = Project(tempfile::tempdir().unwrap());
        for (name, contents) in files {
            let path = project.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, contents).unwrap();
        }
        project
    }

    fn path(&self) -> PathBuf {
        self.0.path().canonicalize().unwrap()
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path().join(name)).unwrap()
    }

    fn command(&self) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_windlass"));
        command.current_dir(self.path()).env("WINDLASS_HISTORY", self.path().join("history")).env("GREETING", "hello");
        command
    }

    /// The output, then the errors and a failing status, with the folder's path left out.
    fn feed(&self, arguments: &[&str], input: &str) -> String {
        let mut command = self.command();
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        let status = if output.status.success() { String::new() } else { format!("[{}]", output.status) };
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap() + &status;
        text.replace(&format!("{}/", self.path().display()), "")
    }

    fn run(&self, arguments: &[&str]) -> String {
        self.feed(arguments, "")
    }
}
