//! The commands that start with a dot.

use super::Session;
use crate::dump::Stage;
use crate::outcome::Failure;
use crate::{files, host};
use std::ops::ControlFlow;
use std::path::Path;
use std::time::Instant;

/// Each command with its argument and what it does.
pub const COMMANDS: &[(&str, &str, &str)] = &[
    ("help", "", "Show this list"),
    ("exit", "", "Leave, as Ctrl-D does"),
    ("load", "FILE", "Run a file as if it had been typed"),
    ("save", "FILE", "Write the inputs that have run without an error"),
    ("time", "EXPR", "Run an expression, and say how long it took"),
    ("bytecode", "FUNCTION", "Show the interpreter's instructions"),
    ("ir", "FUNCTION", "Show the optimizer's graph, once the function is hot"),
    ("clif", "FUNCTION", "Show what Cranelift is given for it"),
    ("asm", "FUNCTION", "Show its machine code"),
    ("caches", "FUNCTION", "Show each inline cache's state and shapes"),
    ("shape", "OBJECT", "Show the transitions that led to its shape, and its slots"),
];

/// Splits `.name argument`. A number such as `.5` is no command.
pub fn parse(input: &str) -> Option<(&str, &str)> {
    let rest = input.trim().strip_prefix('.').filter(|rest| rest.starts_with(char::is_alphabetic))?;
    Some(rest.split_once(char::is_whitespace).map_or((rest, ""), |(name, argument)| (name, argument.trim())))
}

impl Session<'_> {
    pub(super) fn command(&mut self, name: &str, argument: &str) -> Result<ControlFlow<()>, Failure> {
        let Some((_, wanted, _)) = COMMANDS.iter().find(|command| command.0 == name) else {
            return Err(Failure::Usage(format!("There is no command .{name}. Type .help for the list.")));
        };
        if argument.is_empty() && !wanted.is_empty() {
            return Err(Failure::Usage(format!("Usage: .{name} {wanted}")));
        }
        let text = match name {
            "exit" => return Ok(ControlFlow::Break(())),
            "help" => {
                let line = |(name, argument, help): &(&str, &str, &str)| {
                    format!("{:20}{help}\n", format!(".{name} {argument}"))
                };
                COMMANDS.iter().map(line).collect::<String>()
                    + "\n_ is the last value and _error the last error. Ctrl-C stops running code, Ctrl-R searches the history.\n"
            }
            "load" => {
                let (path, source) = (files::name_of(Path::new(argument)), files::read_text(Path::new(argument))?);
                let value = windlass::block_on(self.rt.eval_interactive(&path, &source))?;
                self.inputs.push(source);
                self.show(&value).map(|()| String::new())?
            }
            "save" => {
                files::write(Path::new(argument), transcript(&self.inputs).as_bytes())?;
                format!("Saved to {argument}.\n")
            }
            "time" => {
                let start = Instant::now();
                let (value, elapsed) = (self.evaluate(argument)?, start.elapsed());
                self.show(&value).map(|()| format!("took {elapsed:.3?}\n"))?
            }
            "bytecode" => self.evaluate(argument).and_then(|function| self.rt.bytecode_of(&function))?,
            "ir" => self.listing(Stage::Ir, argument)?,
            "clif" => self.listing(Stage::Clif, argument)?,
            "asm" => self.listing(Stage::Asm, argument)?,
            "caches" => self.evaluate(argument).and_then(|function| self.rt.caches_of(&function))?,
            _ => self.evaluate(argument).and_then(|object| self.rt.shape_of(&object))?,
        };
        host::print(&text);
        Ok(ControlFlow::Continue(()))
    }

    /// One stage of the machine code that a function has now, for its calls and for its loops.
    fn listing(&mut self, stage: Stage, function: &str) -> Result<String, Failure> {
        let titles = self.evaluate(function).and_then(|function| self.rt.compilations_of(&function))?;
        let listings = self.listings.lock().expect("it only appends");
        let latest = |title: &String| listings.iter().rfind(|listing| stage.title(listing) == Some(title)).cloned();
        let text: String = titles.iter().filter_map(latest).collect();
        Ok(match titles.len() {
            0 => format!("{function} has not run often enough to be compiled, since it was defined or deoptimized.\n"),
            _ if text.is_empty() => format!("{function} was compiled too long ago to be listed.\n"),
            _ => text,
        })
    }
}

/// Joins inputs so that none can be read as going on with the one before.
fn transcript(inputs: &[String]) -> String {
    let guard = |input: &str| if input.trim_start().starts_with(['(', '[', '`', '+', '-', '/']) { ";" } else { "" };
    inputs.iter().map(|input| format!("{}{}\n", guard(input), input.trim_end())).collect()
}
