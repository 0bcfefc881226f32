//! What the command lends a script: standard output, and the module `windlass:host`.

use crate::files;
use std::collections::BTreeMap;
use std::io::{self, IsTerminal, Write};
use std::path::Path;
use windlass::{Bytes, Context, Error, Object, Result, Value};

pub const MODULE: &str = "windlass:host";

/// Standard output. When its reader has gone, as `head` does, the program ends quietly.
pub struct Output;

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut output = io::stdout().lock();
        match output.write_all(bytes).and_then(|()| output.flush()) {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => std::process::exit(0),
            written => written.map(|()| bytes.len()),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Writes the command's own output.
pub fn print(text: &str) {
    if let Err(error) = Output.write_all(text.as_bytes()) {
        eprintln!("windlass: cannot write to standard output: {error}");
        std::process::exit(1);
    }
}

/// Whether a stream should get colours.
pub fn wants_colors(stream: impl IsTerminal) -> bool {
    stream.is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}

/// The reason for which a script that called `exit` ends.
#[derive(Debug)]
pub struct Exit(pub u8);

impl std::fmt::Display for Exit {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "the script exited with status {}", self.0)
    }
}

impl std::error::Error for Exit {}

pub fn fill_module(cx: &mut Context, exports: &Object, arguments: &[String]) -> Result<()> {
    let text = |text: std::ffi::OsString| text.to_string_lossy().into_owned();
    exports.set(cx, "args", arguments)?;
    exports.set(
        cx,
        "env",
        std::env::vars_os().map(|(name, value)| (text(name), text(value))).collect::<BTreeMap<_, _>>(),
    )?;
    exports.set_function(cx, "readText", |path: String| files::read_text(Path::new(&path)).map_err(Error::from))?;
    exports.set_function(cx, "readBytes", |path: String| {
        files::read_bytes(Path::new(&path)).map(Bytes).map_err(Error::from)
    })?;
    exports.set_function(cx, "readInput", || files::read_standard_input().map_err(Error::from))?;
    exports.set_function(cx, "writeFile", |cx: &mut Context, path: String, data: Value| -> Result<()> {
        Ok(files::write(Path::new(&path), &bytes_of(cx, &data)?)?)
    })?;
    exports.set_function(cx, "write", |cx: &mut Context, data: Value| -> Result<()> {
        Ok(Output.write_all(&bytes_of(cx, &data)?)?)
    })?;
    exports.set_function(cx, "exit", |cx: &mut Context, status: Option<u8>| -> Result<()> {
        Err(cx.terminate(Error::host(Exit(status.unwrap_or(0)))))
    })
}

fn bytes_of(cx: &mut Context, data: &Value) -> Result<Vec<u8>> {
    if data.as_object().is_some() {
        data.to::<Bytes>(cx).map(|bytes| bytes.0)
    } else {
        data.to::<String>(cx).map(String::into_bytes)
    }
}
