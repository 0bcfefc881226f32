//! What the command lends a script: standard output, and the module `windlass:host`.

use crate::files;
use std::collections::BTreeMap;
use std::io::{self, IsTerminal, Write};
use std::path::Path;
use windlass::{Bytes, Context, Error, Object, Result, Value};

pub const MODULE: &str = "windlass:host";

/// Standard output or standard error. When its reader has gone, as `head` does, the program ends quietly.
pub struct Stream<W>(fn() -> W);

pub const OUTPUT: Stream<io::Stdout> = Stream(io::stdout);
pub const ERRORS: Stream<io::Stderr> = Stream(io::stderr);

impl<W: Write> Stream<W> {
    fn send(&self, bytes: &[u8]) -> io::Result<()> {
        let mut stream = self.0();
        match stream.write_all(bytes).and_then(|()| stream.flush()) {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => std::process::exit(0),
            written => written,
        }
    }
}

impl<W: Write> Write for Stream<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.send(bytes).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Writes the command's own output.
pub fn print(text: &str) {
    if let Err(error) = OUTPUT.send(text.as_bytes()) {
        note(format_args!("windlass: cannot write to standard output: {error}"));
        std::process::exit(1);
    }
}

/// Writes a line to standard error. If that fails there is nowhere to say so, and the exit status must stay as it is.
pub fn note(line: impl std::fmt::Display) {
    let _ = io::stderr().write_all(format!("{line}\n").as_bytes());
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
        Ok(OUTPUT.send(&bytes_of(cx, &data)?)?)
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
