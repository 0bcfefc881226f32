//! The parser of the Windlass JavaScript engine: source text in; a syntax tree with resolved scopes, or the first early
//! error, out.
//!
//! [`parse`] checks the whole source but keeps the code of few inner functions. Each of the others can be had later
//! from [`parse_lazy`], which reads only that function's own text.

#![forbid(unsafe_code)]

pub mod ast;
mod binder;
mod context;
mod enclosing;
mod error;
mod lexer;
mod lines;
mod literal;
pub mod module;
mod names;
mod parser;
pub mod scope;
mod summary;
mod text;
mod token;
mod tree_text;

use std::sync::Arc;

pub use bumpalo::Bump as Arena;
pub use error::{Error, ErrorKind, Limits};
pub use lines::{LineIndex, Position};
pub use names::{Name, Names};
pub use summary::{EvalContext, LazyFunction, SummaryId};
pub use text::{Span, Text, decode_wtf8, encode_wtf8};

/// What the source is.
#[derive(Clone, Copy, Debug)]
pub enum Goal<'g> {
    Script,
    Module,
    /// A script that may have `await` and `import` declarations at its top level.
    Repl,
    IndirectEval,
    DirectEval(&'g EvalContext),
    /// Text from [`dynamic_function_source`]. It parses as a script whose one statement is the function expression.
    DynamicFunction {
        parameters_end: u32,
    },
}

/// Which inner functions keep their code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keep {
    /// Those that look as if they are called at once. Class initializers and default constructors are always kept.
    Invoked,
    All,
}

/// A parsed script, module, `eval` code or function.
#[derive(Debug)]
pub struct Parsed<'a> {
    /// Its body is never lazy.
    pub function: &'a ast::Function<'a>,
    pub names: Names,
    pub scopes: scope::Scopes,
    /// Empty but for modules and the REPL.
    pub module: module::ModuleEntries<'a>,
    summaries: Arc<summary::Summaries>,
    /// What the calls of `eval` inherit, by position.
    evals: Vec<(u32, context::Inherited)>,
}

impl Parsed<'_> {
    /// The means to parse a function with a [`FunctionBody::Lazy`](ast::FunctionBody::Lazy) later.
    pub fn lazy_function(&self, id: SummaryId) -> LazyFunction {
        LazyFunction { summaries: self.summaries.clone(), index: id.index, enclosing: self.scopes.enclosing(id.site) }
    }

    /// The surroundings of a call that may be a direct `eval`, given the reference of its callee.
    pub fn eval_context(&self, callee: scope::ReferenceId) -> EvalContext {
        let position = self.scopes.sites[callee.0 as usize].position;
        let (_, inherited) = self.evals[self.evals.partition_point(|&(start, _)| start < position)];
        EvalContext { inherited, enclosing: self.scopes.enclosing(callee) }
    }
}

/// Parses WTF-8 source text, such as the bytes of a `str`.
pub fn parse<'a>(
    arena: &'a Arena,
    source: &'a [u8],
    goal: Goal,
    keep: Keep,
    limits: Limits,
) -> Result<Parsed<'a>, Error> {
    parser::parse_source(arena, source, goal, keep, limits)
}

/// Parses a function of `source` that an earlier parse of all of it dropped. Only the limits can make this fail.
pub fn parse_lazy<'a>(
    arena: &'a Arena,
    source: &'a [u8],
    function: &LazyFunction,
    limits: Limits,
) -> Result<Parsed<'a>, Error> {
    parser::parse_function(arena, source, function, limits)
}

/// The text of the function that `Function` and its siblings make, and the goal to parse it with, which makes sure
/// that the parameters (already joined by commas) and the body are each valid alone.
pub fn dynamic_function_source(
    is_async: bool,
    is_generator: bool,
    parameters: &[u8],
    body: &[u8],
) -> (Vec<u8>, Goal<'static>) {
    let prefix = if is_async { "async " } else { "" };
    let star = if is_generator { "*" } else { "" };
    let mut source = format!("{prefix}function{star} anonymous(").into_bytes();
    source.extend_from_slice(parameters);
    let parameters_end = source.len() as u32 + 1;
    source.extend_from_slice(b"\n) {\n");
    source.extend_from_slice(body);
    source.extend_from_slice(b"\n}");
    (source, Goal::DynamicFunction { parameters_end })
}
