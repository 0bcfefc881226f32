//! `windlass dump`: a file's code at one stage of compilation.

use crate::outcome::Failure;
use crate::program::{self, Goal};
use crate::{files, host, options::RunOptions};
use clap::{Args, ValueEnum};
use std::path::PathBuf;
use windlass::{Code, Engine};

/// Printing a syntax tree recurses on chains such as `a + b + …`, which the parser reads in a loop.
pub const STACK_SIZE: usize = 1 << 30;

#[derive(Args)]
pub struct Request {
    stage: Stage,
    file: PathBuf,
    /// Show only the functions of this name
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, ValueEnum)]
pub enum Stage {
    /// The syntax tree
    Ast,
    /// The interpreter's instructions
    Bytecode,
}

pub fn dump(Request { stage, file, function }: &Request) -> Result<(), Failure> {
    let (engine, name, function) = (Engine::new(), files::name_of(file), function.as_deref());
    let mut rt = RunOptions::default().builder(&engine).build();
    let program = program::compile(&mut rt, Goal::of_name(&name), &name, &files::read_text(file)?)?;
    let text = match (stage, &program) {
        (Stage::Ast, Code::Script(script)) => script.syntax_tree(function),
        (Stage::Ast, Code::Module(module)) => module.syntax_tree(function),
        (Stage::Bytecode, Code::Script(script)) => script.bytecode(&engine, function)?,
        (Stage::Bytecode, Code::Module(module)) => module.bytecode(&engine, function)?,
    };
    if let Some(function) = function.filter(|_| text.is_empty()) {
        return Err(Failure::Usage(format!("{} has no function called {function}", file.display())));
    }
    host::print(&text);
    Ok(())
}
