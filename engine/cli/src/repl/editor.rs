//! The line editor and its thread.

use super::{commands, highlight};
use futures_channel::mpsc::{UnboundedReceiver, UnboundedSender, unbounded};
use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::highlight::{CmdKind, Highlighter};
use rustyline::history::FileHistory;
use rustyline::validate::{ValidationContext, ValidationResult, Validator};
use rustyline::{ColorMode, CompletionType, Config, ExternalPrinter};
use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;
use windlass::{Engine, InterruptHandle};

/// A runtime that takes longer than this to answer is busy in a timer.
const PATIENCE: Duration = Duration::from_millis(300);

pub enum Request {
    /// The editor waits until the input has been dealt with.
    Run(String, mpsc::Sender<()>),
    /// Asks for the names that can follow a path of properties.
    Complete(Vec<String>, mpsc::Sender<Vec<String>>),
}

/// Writes above the prompt if there is one.
#[derive(Clone)]
pub struct Printer(Arc<Mutex<dyn ExternalPrinter + Send>>);

impl Printer {
    pub fn line(&self, text: &str) {
        let _ = std::io::Write::write_all(&mut self.clone(), format!("{text}\n").as_bytes());
    }
}

impl std::io::Write for Printer {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        let printed = self.0.lock().expect("printing does not panic").print(String::from_utf8_lossy(bytes).into());
        printed.map(|()| bytes.len()).map_err(std::io::Error::other)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

/// For a terminal that cannot redraw the prompt.
struct PlainPrinter;

impl ExternalPrinter for PlainPrinter {
    fn print(&mut self, text: String) -> rustyline::Result<()> {
        crate::host::print(&text);
        Ok(())
    }
}

struct Assistant {
    engine: Engine,
    requests: UnboundedSender<Request>,
}

impl Assistant {
    fn names(&self, path: Vec<String>) -> Option<Vec<String>> {
        let (reply, answer) = mpsc::channel();
        self.requests.unbounded_send(Request::Complete(path, reply)).ok()?;
        answer.recv_timeout(PATIENCE).ok()
    }
}

impl Completer for Assistant {
    type Candidate = String;

    fn complete(&self, line: &str, cursor: usize, _: &rustyline::Context) -> rustyline::Result<(usize, Vec<String>)> {
        let typed = &line[..cursor];
        let chain = &typed[typed.trim_end_matches(|c| highlight::is_name_part(c) || c == '.').len()..];
        let mut path: Vec<String> = chain.split('.').map(String::from).collect();
        let prefix = path.pop().unwrap_or_default();
        let mut names = match typed.strip_prefix('.') {
            Some(command) if command == prefix => commands::COMMANDS.iter().map(|command| command.0.into()).collect(),
            _ => self.names(path).unwrap_or_default(),
        };
        names.retain(|name| name.starts_with(&prefix) && name.chars().all(highlight::is_name_part));
        Ok((cursor - prefix.len(), names))
    }
}

impl Validator for Assistant {
    fn validate(&self, context: &mut ValidationContext) -> rustyline::Result<ValidationResult> {
        let code = match commands::parse(context.input()) {
            Some(("load" | "save", _)) => "",
            Some((_, argument)) => argument,
            None => context.input(),
        };
        Ok(if self.engine.is_incomplete(code) { ValidationResult::Incomplete } else { ValidationResult::Valid(None) })
    }
}

impl Highlighter for Assistant {
    fn highlight<'l>(&self, line: &'l str, _: usize) -> Cow<'l, str> {
        highlight::highlight(line).into()
    }

    fn highlight_char(&self, _: &str, _: usize, kind: CmdKind) -> bool {
        kind != CmdKind::MoveCursor
    }
}

impl rustyline::hint::Hinter for Assistant {
    type Hint = String;
}

impl rustyline::Helper for Assistant {}

pub struct Editor {
    lines: rustyline::Editor<Assistant, FileHistory>,
    requests: UnboundedReceiver<Request>,
}

fn history_file() -> Option<PathBuf> {
    let chosen = std::env::var_os("WINDLASS_HISTORY").map(PathBuf::from);
    chosen.or_else(|| Some(std::env::home_dir()?.join(".windlass_history"))).filter(|path| path != &PathBuf::new())
}

impl Editor {
    pub fn new(engine: &Engine, colors: bool) -> rustyline::Result<(Editor, Printer)> {
        let config = Config::builder().completion_type(CompletionType::List).max_history_size(1000)?;
        let mode = if colors { ColorMode::Enabled } else { ColorMode::Disabled };
        let mut lines = rustyline::Editor::with_config(config.color_mode(mode).auto_add_history(true).build())?;
        let (sender, requests) = unbounded();
        lines.set_helper(Some(Assistant { engine: engine.clone(), requests: sender }));
        // There is no history at the first start.
        let _ = history_file().map(|file| lines.load_history(&file));
        let printer = match lines.create_external_printer() {
            Ok(printer) => Printer(Arc::new(Mutex::new(printer))),
            Err(_) => Printer(Arc::new(Mutex::new(PlainPrinter))),
        };
        Ok((Editor { lines, requests }, printer))
    }

    /// Reads input until Ctrl-D, at which the requests end.
    pub fn start(self, interrupt: InterruptHandle) -> UnboundedReceiver<Request> {
        let Editor { mut lines, requests } = self;
        std::thread::spawn(move || {
            loop {
                let input = lines.readline("> ");
                let _ = history_file().map(|file| lines.append_history(&file));
                let assistant = lines.helper().expect("the editor has one");
                let (done, waiting) = mpsc::channel();
                match input {
                    Ok(input) => {
                        if assistant.requests.unbounded_send(Request::Run(input, done)).is_err()
                            || waiting.recv().is_err()
                        {
                            return;
                        }
                    }
                    Err(error) => {
                        // At the prompt Ctrl-C is a key. It drops the line, and stops a timer that does not end.
                        if assistant.names(vec![]).is_none() {
                            interrupt.interrupt();
                        }
                        if !matches!(error, ReadlineError::Interrupted) {
                            return;
                        }
                    }
                }
            }
        });
        requests
    }
}
