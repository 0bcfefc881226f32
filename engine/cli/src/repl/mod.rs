//! The REPL. The line editor has a thread of its own and sends requests to this one, which owns the runtime and runs
//! its timers for as long as there is no request.

mod commands;
mod editor;
mod highlight;

use crate::files;
use crate::host::{self, Exit};
use crate::options::RunOptions;
use crate::outcome::{self, Failure};
use editor::Request;
use futures_util::StreamExt;
use futures_util::future::{Either, select};
use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::pin::pin;
use std::sync::{Arc, Mutex};
use windlass::{Console, Engine, Error, InspectOptions, Runtime, Value, block_on};

const MAX_LISTINGS: usize = 600;

struct Session<'a> {
    rt: &'a mut Runtime,
    /// The inputs that have run without an error, for `.save`.
    inputs: Vec<String>,
    /// The optimizer's latest listings, oldest first.
    listings: Arc<Mutex<VecDeque<String>>>,
    count: usize,
    colors: bool,
}

pub fn run(options: &RunOptions) -> Result<(), Failure> {
    let (engine, colors) = (Engine::new(), host::wants_colors(std::io::stdout()));
    let (editor, printer) = editor::Editor::new(&engine, colors).map_err(std::io::Error::other)?;
    let notices = printer.clone();
    let builder = options.builder(&engine).console_with(Console::new(printer.clone()).colors(colors));
    let listings = Arc::new(Mutex::new(VecDeque::new()));
    let kept = listings.clone();
    let rt = builder
        .dump_jit("*", move |listing| {
            let mut kept = kept.lock().expect("it only appends");
            kept.push_back(listing.to_owned());
            if kept.len() > MAX_LISTINGS {
                kept.pop_front();
            }
        })
        .on_unhandled_rejection(move |cx, error| {
            notices.line(&outcome::describe(Some(cx), &error, false).replacen("Uncaught", "Uncaught (in promise)", 1));
            Ok(())
        })
        .build();
    let interrupt = rt.interrupt_handle();
    // While code runs the terminal is in its usual mode, so Ctrl-C arrives as a signal.
    ctrlc::set_handler(move || interrupt.interrupt()).map_err(std::io::Error::other)?;
    host::print(&format!("Windlass {}. Type .help for commands, Ctrl-D to leave.\n", env!("CARGO_PKG_VERSION")));
    let mut requests = editor.start(rt.interrupt_handle());
    crate::observe(options, rt, |rt| {
        let mut session = Session { rt, inputs: vec![], listings, count: 0, colors };
        loop {
            let event = block_on(async {
                let idle = match select(requests.next(), pin!(session.rt.run_until_idle())).await {
                    Either::Left((request, _)) => return Ok(request),
                    Either::Right((idle, _)) => idle,
                };
                idle?;
                Ok(requests.next().await)
            });
            let outcome = match event {
                Ok(None) => return Ok(()),
                Ok(Some(Request::Complete(path, reply))) => {
                    let _ = reply.send(session.rt.completions(&path.iter().map(String::as_str).collect::<Vec<_>>()));
                    continue;
                }
                Ok(Some(Request::Run(input, done))) => {
                    match session.handle(&input).or_else(|error| session.recover(error, &printer))? {
                        ControlFlow::Continue(()) => done.send(()),
                        ControlFlow::Break(()) => return Ok(()),
                    }
                }
                Err(error) => session.recover(Failure::Script(error), &printer).map(|_| Ok(()))?,
            };
            outcome.map_err(std::io::Error::other)?;
        }
    })
}

impl Session<'_> {
    fn handle(&mut self, input: &str) -> Result<ControlFlow<()>, Failure> {
        // An interrupt that came while nothing ran is not meant for this input.
        let _ = self.rt.check_limits();
        match commands::parse(input) {
            Some((command, argument)) => return self.command(command, argument),
            None if input.trim().is_empty() => {}
            None => {
                self.evaluate(input).and_then(|value| self.show(&value))?;
                self.inputs.push(input.into());
            }
        }
        Ok(ControlFlow::Continue(()))
    }

    fn evaluate(&mut self, input: &str) -> Result<Value, Error> {
        self.count += 1;
        block_on(self.rt.eval_interactive(&files::name_for(&format!("repl {}", self.count)), input))
    }

    fn show(&mut self, value: &Value) -> Result<(), Error> {
        host::print(
            &(self.rt.inspect_with(value, InspectOptions { colors: self.colors, ..Default::default() })? + "\n"),
        );
        self.rt.set("_", value)
    }

    /// Reports a failure and goes on, unless the script has asked to exit.
    fn recover(&mut self, failure: Failure, printer: &editor::Printer) -> Result<ControlFlow<()>, Failure> {
        match &failure {
            Failure::Script(error) if error.downcast_ref::<Exit>().is_some() => return Err(failure),
            Failure::Script(Error::Interrupted) => printer.line("Interrupted."),
            Failure::Script(error) => {
                let is_syntax = error.exception().is_some_and(|exception| exception.name() == "SyntaxError");
                let folder = files::name_for("");
                printer.line(
                    &outcome::describe(Some(self.rt), error, is_syntax).replace(folder.trim_end_matches(']'), "["),
                );
                if let Some(value) = error.exception().and_then(|exception| exception.value()) {
                    let _ = self.rt.set("_error", value);
                }
            }
            Failure::Usage(message) | Failure::Uncaught(message) => printer.line(message),
        }
        Ok(ControlFlow::Continue(()))
    }
}
