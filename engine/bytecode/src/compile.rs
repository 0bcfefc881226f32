//! From source text to functions: the entry points, their limits and their errors.

use crate::function::Lazy;
use crate::generator::Unit;
use crate::module::Module;
use crate::source::EVALUATED;
use crate::{Body, CoroutineKind, Function, GlobalCode, Source};
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use windlass_syntax::{Arena, ErrorKind, EvalContext, Goal, Keep, LazyFunction};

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
    pub span: Range<u32>,
    /// More input could have completed the code, so a REPL asks for another line.
    pub ended_early: bool,
}

impl std::fmt::Display for CompileError {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for CompileError {}

impl CompileError {
    pub(crate) fn from_limit(kind: CompileErrorKind, source: &Arc<Source>, span: Range<u32>) -> CompileError {
        let message = match kind {
            CompileErrorKind::Aborted => "Compilation was stopped",
            _ => "Maximum call stack size exceeded",
        };
        CompileError { kind, message: message.to_owned(), source: source.clone(), span, ended_early: false }
    }

    fn from_parser(error: windlass_syntax::Error, source: &Arc<Source>) -> CompileError {
        let kind = match error.kind {
            ErrorKind::Syntax | ErrorKind::UnexpectedEnd => CompileErrorKind::Syntax,
            ErrorKind::TooDeep => CompileErrorKind::TooDeep,
            ErrorKind::Aborted => CompileErrorKind::Aborted,
        };
        let (span, ended_early) = (error.span.start..error.span.end, error.kind == ErrorKind::UnexpectedEnd);
        CompileError { kind, message: error.message, source: source.clone(), span, ended_early }
    }
}

/// What to parse.
#[derive(Clone, Copy)]
enum Input<'i> {
    Whole(Goal<'i>),
    Function(&'i LazyFunction),
}

fn compile<T>(
    source: &Arc<Source>,
    input: Input,
    limits: &Limits,
    generate: impl FnOnce(&mut Unit) -> Result<T, CompileError>,
) -> Result<T, CompileError> {
    let arena = Arena::new();
    let parser_limits =
        windlass_syntax::Limits { stack_limit: limits.stack_limit, poll: &mut |bytes| (limits.proceed)(bytes) };
    let parsed = match input {
        Input::Whole(goal) => windlass_syntax::parse(&arena, source.bytes(), goal, Keep::Invoked, parser_limits),
        Input::Function(function) => windlass_syntax::parse_lazy(&arena, source.bytes(), function, parser_limits),
    };
    let parsed = parsed.map_err(|error| CompileError::from_parser(error, source))?;
    let generated = generate(&mut Unit::new(&arena, &parsed, source, limits))?;
    source.record_bytes.fetch_add(parsed.scopes.record_bytes(), Relaxed);
    Ok(generated)
}

fn compile_global(
    source: &Arc<Source>,
    goal: Goal,
    code: GlobalCode,
    limits: &Limits,
) -> Result<Arc<Function>, CompileError> {
    compile(source, Input::Whole(goal), limits, |unit| unit.script(code))
}

/// Compiles a classic script. The function is called with the global `this` and no scope, and returns the script's
/// completion value.
pub fn compile_script(source: &Arc<Source>, limits: &Limits) -> Result<Arc<Function>, CompileError> {
    compile_global(source, Goal::Script, GlobalCode::Script, limits)
}

/// Compiles input at a prompt, which is called like a script. If it has `await` or `import` declarations, the function
/// is async, and its promise gets an array with the completion value.
pub fn compile_repl(source: &Arc<Source>, limits: &Limits) -> Result<Arc<Function>, CompileError> {
    compile_global(source, Goal::Repl, GlobalCode::Repl, limits)
}

/// Compiles the code of an indirect `eval` or, given its surroundings, of a direct one, which then closes over the
/// scope of its call.
pub fn compile_eval(
    source: &Arc<Source>,
    context: Option<&EvalContext>,
    limits: &Limits,
) -> Result<Arc<Function>, CompileError> {
    compile_global(source, context.map_or(Goal::IndirectEval, Goal::DirectEval), GlobalCode::Eval, limits)
}

/// Compiles a script that gives the function which `Function` or one of its siblings makes. The parameters are joined
/// by commas.
pub fn compile_dynamic_function(
    coroutine: Option<CoroutineKind>,
    mut parameters: impl Iterator<Item = u16>,
    mut body: impl Iterator<Item = u16>,
    caller: Option<&Source>,
    limits: &Limits,
) -> Result<Arc<Function>, CompileError> {
    let is_async = matches!(coroutine, Some(CoroutineKind::Async | CoroutineKind::AsyncGenerator));
    let is_generator = matches!(coroutine, Some(CoroutineKind::Generator | CoroutineKind::AsyncGenerator));
    let encode = |text: &mut dyn Iterator<Item = u16>| {
        let wanted = text.enumerate().take_while(|&(at, _)| at % (1 << 16) != 0 || (limits.proceed)(0));
        windlass_syntax::encode_wtf8(wanted.map(|(_, unit)| unit))
    };
    let (parameters, body) = (encode(&mut parameters), encode(&mut body));
    if !(limits.proceed)(0) {
        return Err(CompileError::from_limit(CompileErrorKind::Aborted, &Source::new(EVALUATED, ""), 0..0));
    }
    let (text, goal) = windlass_syntax::dynamic_function_source(is_async, is_generator, &parameters, &body);
    compile_global(&Source::from_wtf8(EVALUATED, text, caller), goal, GlobalCode::Script, limits)
}

pub fn compile_module(source: &Arc<Source>, limits: &Limits) -> Result<Arc<Module>, CompileError> {
    compile(source, Input::Whole(Goal::Module), limits, |unit| unit.module().map(Arc::new))
}

impl Function {
    /// The body, which is generated if no runtime has done so yet. No lock is held meanwhile: threads that race do the
    /// work twice and agree on the first result, and one caller's limits never fail another.
    pub fn compile(&self, limits: &Limits) -> Result<&Body, CompileError> {
        if let Some(body) = self.body() {
            return Ok(body);
        }
        let body = match self.lazy.as_ref().expect("a function without a body knows how to get one") {
            Lazy::Source(lazy) => {
                compile(&self.source, Input::Function(lazy), limits, |unit| unit.lazy_body(&self.name))?
            }
            Lazy::Stored(stored) => stored.decode(limits)?,
        };
        Ok(self.body.get_or_init(|| Box::new(body)))
    }
}
