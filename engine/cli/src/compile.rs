//! `windlass compile`, and opening what it has written.

use crate::options::RunOptions;
use crate::outcome::Failure;
use crate::program::{self, Goal};
use crate::{executable, files};
use clap::Args;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;
use windlass::{Bundle, CompileLimits, Engine, FormatError, Runtime};

const EXTENSION: &str = "wlc";

#[derive(Args)]
pub struct Request {
    /// The script or module that the program starts at
    entry: PathBuf,
    /// The file to write [default: the entry's name, with .wlc or as a program]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Write a program that runs with nothing installed
    #[arg(long)]
    exe: bool,
    /// Also store FILE, which the program imports by a computed path
    #[arg(long, value_name = "FILE")]
    include: Vec<PathBuf>,
    /// Read the entry as a classic script
    #[arg(long)]
    script: bool,
    /// Read the entry as a module, as .mjs files and those with import or export declarations are
    #[arg(long, conflicts_with = "script")]
    module: bool,
}

/// Bytecode is trusted as a program is, so only the name that the user gives can say that a file has some.
pub fn is_compiled(file: &Path) -> bool {
    file.extension().is_some_and(|extension| extension == EXTENSION)
}

pub fn open(engine: &Engine, file: &Path, bytes: Vec<u8>) -> Result<Bundle, Failure> {
    // SAFETY: the user has chosen to run this file as compiled code, and vouches for it as for any program.
    unsafe { Bundle::from_trusted_vec(engine, bytes) }.map_err(|error| match error.downcast_ref::<FormatError>() {
        Some(reason) => Failure::Usage(format!("cannot run {}: {reason}", file.display())),
        None => error.into(),
    })
}

impl Request {
    fn output(&self) -> Result<PathBuf, Failure> {
        let extension = if self.exe { std::env::consts::EXE_EXTENSION } else { EXTENSION };
        let default = || Path::new(self.entry.file_name().unwrap_or_default()).with_extension(extension);
        let output = self.output.clone().unwrap_or_else(default);
        match (self.exe, is_compiled(&output)) {
            (false, false) => Err(refuse(&output, "a compiled file's name must end in .wlc (use --exe for a program)")),
            (true, true) => Err(refuse(&output, "a program's name must not end in .wlc")),
            _ => Ok(output),
        }
    }

    fn gather(&self) -> Result<Bundle, Failure> {
        let engine = Engine::with_limits(CompileLimits { time: Duration::MAX, ..CompileLimits::default() });
        if is_compiled(&self.entry) && self.include.is_empty() {
            return open(&engine, &self.entry, files::read_bytes(&self.entry)?);
        }
        let name = files::name_of(&self.entry);
        let goal = self.script.then_some(Goal::Script).or(self.module.then_some(Goal::Module)).or(Goal::of_name(&name));
        let entry = program::compile(&mut Runtime::new(&engine), goal, &name, &files::read_text(&self.entry)?)?;
        let included: Vec<String> = self.include.iter().map(|file| files::name_of(file)).collect();
        Ok(RunOptions::default().builder(&engine).bundle_including(entry, &included)?)
    }
}

fn refuse(output: &Path, reason: &str) -> Failure {
    Failure::Usage(format!("cannot write {}: {reason}", output.display()))
}

/// Paths are stored from the deepest folder that holds them all, so the bytes do not depend on where the project is.
fn portable_bytes(bundle: &Bundle) -> Result<Vec<u8>, Failure> {
    let paths = || bundle.names().map(Path::new).filter(|path| path.is_absolute());
    let mut folders = Path::new(bundle.entry().name()).ancestors().skip(1);
    let root = folders.find(|folder| paths().all(|path| path.starts_with(folder))).unwrap_or(Path::new(""));
    Ok(bundle.to_bytes_renamed(|name| match Path::new(name).strip_prefix(root) {
        Ok(path) if root.is_absolute() => path.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/"),
        _ => name.into(),
    })?)
}

pub fn compile(request: &Request) -> Result<(), Failure> {
    let (output, bundle) = (request.output()?, request.gather()?);
    let real_name = files::name_of(&output);
    if output.exists() && bundle.names().any(|name| name == real_name) {
        return Err(refuse(&output, "it is one of the program's sources"));
    }
    let bytes = portable_bytes(&bundle)?;
    let write =
        |file: &mut std::fs::File| if request.exe { executable::write(file, &bytes) } else { file.write_all(&bytes) };
    Ok(files::replace(&output, write)?)
}
