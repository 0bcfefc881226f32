//! Reading and writing files, with errors that say which file and why.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

fn failed(verb: &str, what: &Path, error: io::Error) -> io::Error {
    let reason = match error.kind() {
        io::ErrorKind::NotFound => "there is no such file or folder".into(),
        io::ErrorKind::IsADirectory => "it is a folder".into(),
        _ => error.to_string(),
    };
    io::Error::new(error.kind(), format!("cannot {verb} {}: {reason}", what.display()))
}

/// Takes UTF-8, or what a byte-order mark says.
fn decode(bytes: Vec<u8>) -> io::Result<String> {
    match encoding_rs::UTF_8.decode(&bytes) {
        // Most files need no copy.
        (Cow::Borrowed(text), _, false) if text.len() == bytes.len() => {
            String::from_utf8(bytes).map_err(io::Error::other)
        }
        (text, _, false) => Ok(text.into_owned()),
        (_, encoding, true) => {
            Err(io::Error::new(io::ErrorKind::InvalidData, format!("it is not {} text", encoding.name())))
        }
    }
}

pub fn read_bytes(path: &Path) -> io::Result<Vec<u8>> {
    std::fs::read(path).map_err(|error| failed("read", path, error))
}

pub fn read_text(path: &Path) -> io::Result<String> {
    decode(read_bytes(path)?).map_err(|error| failed("read", path, error))
}

pub fn read_standard_input() -> io::Result<String> {
    let mut bytes = vec![];
    let text = io::stdin().read_to_end(&mut bytes).and_then(|_| decode(bytes));
    text.map_err(|error| failed("read", Path::new("standard input"), error))
}

pub fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    std::fs::write(path, bytes).map_err(|error| failed("write", path, error))
}

/// Writes a file beside `path` and then renames it, so that a reader finds the old content or all of the new.
pub fn replace(path: &Path, write: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<()> {
    let attempt = || {
        if path.exists() && !path.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        let folder = path.parent().unwrap_or(Path::new(""));
        let mut file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        write(file.as_file_mut())?;
        file.as_file().sync_all()?;
        Ok(file.into_temp_path().persist(path)?)
    };
    attempt().map_err(|error| failed("write", path, error))
}

/// The name under which a file's code is compiled. Imports resolve against it, so it is the real path.
pub fn name_of(path: &Path) -> String {
    path.canonicalize().as_deref().unwrap_or(path).to_string_lossy().into_owned()
}

/// The name for code that comes from no file, and imports from the working folder.
pub fn name_for(label: &str) -> String {
    Path::new(&name_of(Path::new("."))).join(format!("[{label}]")).to_string_lossy().into_owned()
}

/// A file that is opened before a run and written after it, so that a bad path does not cost the run.
pub struct Destination(PathBuf, File);

impl Destination {
    pub fn create(path: &Path) -> io::Result<Destination> {
        let file = File::create(path).map_err(|error| failed("write", path, error))?;
        Ok(Destination(path.into(), file))
    }

    pub fn write(mut self, text: &str) -> io::Result<()> {
        self.1.write_all(text.as_bytes()).map_err(|error| failed("write", &self.0, error))
    }
}
