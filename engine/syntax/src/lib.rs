//! The parser of the Windlass JavaScript engine: source text in; a syntax tree with resolved scopes, or the first early
//! error, out.
//!
//! [`parse`] checks the whole source but keeps the code of few inner functions. Each of the others can be had later
//! from [`parse_lazy`], which reads only that function's own text.

#![forbid(unsafe_code)]

pub mod ast;
mod error;
mod lines;
pub mod module;
mod names;
pub mod scope;
mod summary;
mod text;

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
}

impl Parsed<'_> {
    /// The means to parse a function with a [`FunctionBody::Lazy`](ast::FunctionBody::Lazy) later.
    pub fn lazy_function(&self, _id: SummaryId) -> LazyFunction {
        LazyFunction {}
    }

    /// The surroundings of a call that may be a direct `eval`, given the reference of its callee.
    pub fn eval_context(&self, _callee: scope::ReferenceId) -> EvalContext {
        EvalContext {}
    }
}

/// Parses WTF-8 source text, such as the bytes of a `str`.
pub fn parse<'a>(
    _arena: &'a Arena,
    _source: &'a [u8],
    _goal: Goal,
    _keep: Keep,
    _limits: Limits,
) -> Result<Parsed<'a>, Error> {
    Err(Error { kind: ErrorKind::Aborted, message: String::new(), span: Span::default() })
}

/// Parses a function of `source` that an earlier parse of all of it dropped. Only the limits can make this fail.
pub fn parse_lazy<'a>(
    arena: &'a Arena,
    source: &'a [u8],
    _function: &LazyFunction,
    limits: Limits,
) -> Result<Parsed<'a>, Error> {
    parse(arena, source, Goal::Script, Keep::Invoked, limits)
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
