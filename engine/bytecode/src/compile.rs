//! From source text to functions: the entry points, their limits and their errors.

use crate::{Body, Function, Source};
use std::sync::Arc;

/// What the caller allows one compilation.
pub struct Limits<'a> {
    /// The lowest native stack address that may be used.
    pub stack_limit: usize,
    /// Called now and then with the bytes of working memory in use. `false` aborts the compilation.
    pub proceed: &'a dyn Fn(usize) -> bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum CompileErrorKind {
    Syntax,
    /// The code nests too deeply for the stack.
    TooDeep,
    /// [`Limits::proceed`] said no.
    Aborted,
}

#[derive(Clone, Debug)]
pub struct CompileError {
    pub kind: CompileErrorKind,
    pub message: String,
    pub source: Arc<Source>,
    /// The bytes of the source that are at fault.
    pub span: std::ops::Range<u32>,
    /// More input could have completed the code, so a REPL asks for another line.
    pub ended_early: bool,
}

impl std::fmt::Display for CompileError {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for CompileError {}

/// Compiles a classic script. The function is called with the global `this` and no scope, and returns the script's
/// completion value.
pub fn compile_script(source: &Arc<Source>, _limits: &Limits) -> Result<Arc<Function>, CompileError> {
    Err(no_generator(source))
}

impl Function {
    /// The body, which is generated if no runtime has done so yet. No lock is held meanwhile: threads that race do the
    /// work twice and agree on the first result, and one caller's limits never fail another.
    pub fn compile(&self, _limits: &Limits) -> Result<&Body, CompileError> {
        self.body().ok_or_else(|| no_generator(&self.source))
    }
}

fn no_generator(source: &Arc<Source>) -> CompileError {
    let message = "there is no generator yet".to_owned();
    CompileError { kind: CompileErrorKind::Syntax, message, source: source.clone(), span: 0..0, ended_early: false }
}
