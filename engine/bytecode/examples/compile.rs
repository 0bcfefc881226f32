//! Compiles files, with all the functions in them, and prints their size or, with `--list`, their bytecode.

use std::sync::Arc;
use windlass_bytecode::{CompileError, Function, Limits, Source, compile_module, compile_script};

fn main() -> std::io::Result<()> {
    let marker = 0_u8;
    let limits = Limits { stack_limit: (&raw const marker).addr() - (1 << 20), proceed: &|_| true };
    let (options, paths): (Vec<String>, Vec<String>) = std::env::args().skip(1).partition(|it| it.starts_with("--"));
    for path in paths {
        let source = Source::new(&path, std::fs::read_to_string(&path)?);
        match compile_all(&source, &limits, options.iter().any(|option| option == "--list")) {
            Ok((functions, bytes)) => println!("{path}: {functions} functions in {bytes} bytes"),
            Err(error) => println!("{path}:{}: {error}", source.location(error.span.start).line),
        }
    }
    Ok(())
}

fn compile_all(source: &Arc<Source>, limits: &Limits, list: bool) -> Result<(usize, usize), CompileError> {
    let mut pending: Vec<Arc<Function>> = match compile_script(source, limits) {
        Ok(script) => vec![script],
        Err(error) => {
            compile_module(source, limits).map(|it| vec![it.body.clone(), it.hoist.clone()]).map_err(|_| error)?
        }
    };
    let (mut functions, mut bytes) = (0, 0);
    while let Some(function) = pending.pop() {
        let body = function.compile(limits)?;
        pending.extend(body.functions.iter().rev().cloned());
        (functions, bytes) = (functions + 1, bytes + body.bytes());
        if list {
            println!("{}", function.disassemble(true));
        }
    }
    Ok((functions, bytes))
}
