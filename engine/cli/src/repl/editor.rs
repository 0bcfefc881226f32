//! The line editor and its thread.

use super::{commands, highlight};
use futures_channel::mpsc::{UnboundedReceiver, UnboundedSender, unbounded};
use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::highlight::{CmdKind, Highlighter};
use rustyline::history::FileHistory;
use rustyline::validate::{ValidationContext, ValidationResult, Validator};
use rustyline::{ColorMode, CompletionType, Config};
use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;
use windlass::{Engine, InterruptHandle};

const PROMPT: &str = "> ";
/// A runtime that takes longer than this to answer is busy in a timer.
const PATIENCE: Duration = Duration::from_millis(300);

pub enum Request {
    /// The editor waits until the input has been dealt with.
    Run(String, mpsc::Sender<()>),
    /// Asks for the names that can follow a path of properties.
    Complete(Vec<String>, mpsc::Sender<Vec<String>>),
}

/// Writes above the prompt, if there is one. The editor's own printer is of no use: with it, keys that arrive together
/// are read one at each later key press.
#[derive(Clone, Default)]
pub struct Printer {
    /// What has been typed before and after the cursor, while the prompt waits.
    typed: Arc<Mutex<Option<(String, String)>>>,
}

impl Printer {
    fn note(&self, typed: Option<(&str, &str)>) {
        *self.typed.lock().expect("printing does not panic") =
            typed.map(|(before, after)| (before.into(), after.into()));
    }

    fn print(&self, text: &str) {
        let typed = self.typed.lock().expect("printing does not panic");
        let Some((before, after)) = &*typed else { return crate::host::print(text) };
        let up = "\x1b[A".repeat(before.matches('\n').count());
        crate::host::print(&format!("{up}\r\x1b[J{text}{PROMPT}{before}\x1b7{after}\x1b8"));
    }

    pub fn line(&self, text: &str) {
        self.print(&format!("{text}\n"));
    }
}

impl std::io::Write for Printer {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.print(&String::from_utf8_lossy(bytes));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

struct Assistant {
    printer: Printer,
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
        if path == [""] && typed[..typed.len() - chain.len()].ends_with(['"', '\'', '`']) {
            path = vec!["String".into(), "prototype".into()];
        }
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

    /// Gives no hint, but is the one place that hears of every edit.
    fn hint(&self, line: &str, cursor: usize, _: &rustyline::Context) -> Option<String> {
        self.printer.note(Some(line.split_at(cursor)));
        None
    }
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
        let printer = Printer::default();
        lines.set_helper(Some(Assistant { printer: printer.clone(), engine: engine.clone(), requests: sender }));
        // There is no history at the first start.
        let _ = history_file().map(|file| lines.load_history(&file));
        Ok((Editor { lines, requests }, printer))
    }

    /// Reads input until Ctrl-D, at which the requests end.
    pub fn start(self, interrupt: InterruptHandle) -> UnboundedReceiver<Request> {
        let Editor { mut lines, requests } = self;
        std::thread::spawn(move || {
            loop {
                let input = lines.readline(PROMPT);
                let _ = history_file().map(|file| lines.append_history(&file));
                let assistant = lines.helper().expect("the editor has one");
                assistant.printer.note(None);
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
