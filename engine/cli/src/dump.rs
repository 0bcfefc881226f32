//! `windlass dump`: a file's code at one stage of compilation.

use crate::outcome::Failure;
use crate::program::{self, Goal};
use crate::{files, host, options::RunOptions};
use clap::{Args, ValueEnum};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use windlass::{Engine, Jit};

/// Printing a syntax tree recurses on chains such as `a + b + …`, which the parser reads in a loop.
pub const STACK_SIZE: usize = 1 << 30;

#[derive(Args)]
pub struct Request {
    stage: Stage,
    file: PathBuf,
    /// Show only the functions of this name, such as move or Point.move
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Stage {
    /// The syntax tree
    Ast,
    /// The interpreter's instructions
    Bytecode,
    /// The optimizer's graph. The file runs, and each hot function is listed as it is compiled
    Ir,
    /// What Cranelift is given, likewise
    Clif,
    /// The machine code, likewise
    Asm,
}

impl Stage {
    /// The title of one of the optimizer's listings, if that is of this stage.
    pub fn title(self, listing: &str) -> Option<&str> {
        listing.lines().next()?.strip_prefix(match self {
            Stage::Ast | Stage::Bytecode => return None,
            Stage::Ir => "IR of ",
            Stage::Clif => "CLIF of ",
            Stage::Asm => "Assembly of ",
        })
    }
}

pub fn dump(Request { stage, file, function }: &Request) -> Result<(), Failure> {
    let (engine, name, function) = (Engine::new(), files::name_of(file), function.as_deref());
    let (wanted, listed) = (*stage, Arc::new(Mutex::new(String::new())));
    let listings = listed.clone();
    let keep = move |listing: &str| {
        listings.lock().expect("it only appends").extend(wanted.title(listing).map(|_| listing));
    };
    // Compiling at once lists a function however short the run is. Its output would be in the way.
    let builder = RunOptions::default().builder(&engine).console(host::ERRORS).jit(Jit::Eager);
    let mut rt = builder.dump_jit(function.unwrap_or("*"), keep).build();
    let program = program::compile(&mut rt, Goal::of_name(&name), &name, &files::read_text(file)?)?;
    let text = match stage {
        Stage::Ast => program.syntax_tree(function),
        Stage::Bytecode => program.bytecode(&engine, function)?,
        Stage::Ir | Stage::Clif | Stage::Asm => {
            rt.set("scriptArgs", [""; 0])?;
            crate::execute(&mut rt, &program, false)?;
            let listed = std::mem::take(&mut *listed.lock().expect("it only appends"));
            if listed.is_empty() {
                let which = function.map_or("no function".into(), |name| format!("no function called {name}"));
                return Err(Failure::Usage(format!("{which} ran often enough to be compiled")));
            }
            listed
        }
    };
    if let Some(function) = function.filter(|_| text.is_empty()) {
        return Err(Failure::Usage(format!("{} has no function called {function}", file.display())));
    }
    host::print(&text);
    Ok(())
}
