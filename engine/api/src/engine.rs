//! What runtimes share: the compiler's limits, and the code that it makes.

use crate::vm::{gc::platform, limits::stack_limit_below};
use crate::{Error, Exception, Module, Result};
use std::sync::Arc;
use std::time::{Duration, Instant};
use windlass_bytecode::{CompileError, CompileErrorKind, Function, Limits, Source};

/// Compiles code for any number of runtimes on any threads. Clones are cheap and share everything.
#[derive(Clone, Default, Debug)]
pub struct Engine(Arc<Inner>);

#[derive(Default, Debug)]
struct Inner {
    limits: CompileLimits,
}

/// What one call of [`Engine::compile`] may use. Nesting is limited by the calling thread's stack.
#[derive(Clone, Copy, Debug)]
pub struct CompileLimits {
    /// Ten seconds by default.
    pub time: Duration,
    /// Bytes of working memory: 1 GiB by default.
    pub memory: usize,
}

impl Default for CompileLimits {
    fn default() -> CompileLimits {
        CompileLimits { time: Duration::from_secs(10), memory: 1 << 30 }
    }
}

/// A compiled classic script, which any runtime can [run](crate::Context::run). Clones share one copy of the code.
#[derive(Clone)]
pub struct Script(pub(crate) Arc<Function>);

impl Script {
    /// The name that it was compiled under.
    pub fn name(&self) -> &str {
        self.0.source.name()
    }
}

impl std::fmt::Debug for Script {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_tuple("Script").field(&self.name()).finish()
    }
}

impl Engine {
    /// Makes an engine with the default limits.
    pub fn new() -> Engine {
        Engine::default()
    }

    /// Makes an engine whose compilations have these limits.
    pub fn with_limits(limits: CompileLimits) -> Engine {
        Engine(Arc::new(Inner { limits }))
    }

    /// Compiles a classic script. `name` is what errors show, and what `import()` resolves against.
    ///
    /// ```
    /// let error = windlass::Engine::new().compile("broken.js", "let a = 1;\nlet a = 2;").unwrap_err();
    /// let exception = error.exception().unwrap();
    /// assert_eq!(exception.name(), "SyntaxError");
    /// assert_eq!(exception.position().unwrap().to_string(), "broken.js:2:5");
    /// ```
    pub fn compile(&self, name: &str, source: &str) -> Result<Script> {
        self.within_limits(|limits| self.script(name, source, limits))
    }

    /// Every script of the host's is compiled here, under the engine's limits or a runtime's.
    pub(crate) fn script(&self, name: &str, source: &str, limits: &Limits) -> Result<Script, CompileError> {
        windlass_bytecode::compile_script(&Source::new(name, source), limits).map(Script)
    }

    /// Compiles a module, without what it imports. `name` is what its imports resolve against.
    pub fn compile_module(&self, name: &str, source: &str) -> Result<Module> {
        self.within_limits(|limits| self.module(name, source, limits))
    }

    /// As [`Engine::script`], for every module.
    pub(crate) fn module(&self, name: &str, source: &str, limits: &Limits) -> Result<Module, CompileError> {
        windlass_bytecode::compile_module(&Source::new(name, source), limits).map(Module)
    }

    pub(crate) fn within_limits<T>(&self, compile: impl FnOnce(&Limits) -> Result<T, CompileError>) -> Result<T> {
        let (CompileLimits { time, memory }, start) = (self.0.limits, Instant::now());
        let proceed = |bytes| bytes <= memory && start.elapsed() < time;
        let limits = Limits { stack_limit: stack_limit_below(platform::stack_pointer()), proceed: &proceed };
        compile(&limits).map_err(|error| match error.kind {
            CompileErrorKind::Aborted if start.elapsed() < time => Error::MemoryLimit,
            CompileErrorKind::Aborted => Error::TimeLimit,
            CompileErrorKind::Syntax | CompileErrorKind::TooDeep => Exception::of_compile_error(&error).into(),
        })
    }
}
