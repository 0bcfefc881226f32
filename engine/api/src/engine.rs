//! What runtimes share: the compiler's limits, and the code that it makes.

use crate::cache::{Cache, CacheStats, Goal};
use crate::vm::{gc::platform, limits::stack_limit_below};
use crate::{Error, Exception, Module, Result};
use std::sync::Arc;
use std::time::{Duration, Instant};
use windlass_bytecode::{CompileError, CompileErrorKind, Function, Limits, Source};

/// Compiles code for any number of runtimes on any threads. Clones are cheap and share everything.
///
/// It remembers what it and its runtimes have compiled lately, so the same text under the same name is neither parsed
/// nor kept twice.
#[derive(Clone)]
pub struct Engine(Arc<Inner>);

struct Inner {
    options: EngineOptions,
    cache: Cache,
}

/// The choices that are made once for an [`Engine`].
#[derive(Clone, Copy, Debug)]
pub struct EngineOptions {
    /// What one call of [`Engine::compile`] may use.
    pub limits: CompileLimits,
    /// How much code the cache may keep alive: 64 MiB by default. 0 turns it off.
    pub cache_bytes: usize,
    /// How many threads load one runtime's modules, with the runtime's own. By default one for each core, up to eight.
    pub load_threads: Option<usize>,
}

impl Default for EngineOptions {
    fn default() -> EngineOptions {
        EngineOptions { limits: CompileLimits::default(), cache_bytes: 64 << 20, load_threads: None }
    }
}

impl Default for Engine {
    fn default() -> Engine {
        Engine::with_options(EngineOptions::default())
    }
}

impl std::fmt::Debug for Engine {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_tuple("Engine").field(self.options()).finish()
    }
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

/// A compiled script or module.
#[derive(Clone, Debug)]
pub enum Code {
    /// See [`Context::run`](crate::Context::run).
    Script(Script),
    /// See [`Runtime::run_module`](crate::Runtime::run_module).
    Module(Module),
}

impl Code {
    /// The name that it was compiled under.
    pub fn name(&self) -> &str {
        self.source().name()
    }

    pub(crate) fn source(&self) -> &Source {
        match self {
            Code::Script(script) => &script.0.source,
            Code::Module(module) => module.0.source(),
        }
    }

    /// The functions that all the others are inside.
    pub(crate) fn roots(&self) -> Vec<&Function> {
        match self {
            Code::Script(script) => vec![&script.0],
            Code::Module(module) => vec![&module.0.hoist, &module.0.body],
        }
    }
}

impl From<Script> for Code {
    fn from(script: Script) -> Code {
        Code::Script(script)
    }
}

impl From<Module> for Code {
    fn from(module: Module) -> Code {
        Code::Module(module)
    }
}

impl Engine {
    /// Makes an engine with the default limits.
    pub fn new() -> Engine {
        Engine::default()
    }

    /// Makes an engine whose compilations have these limits.
    pub fn with_limits(limits: CompileLimits) -> Engine {
        Engine::with_options(EngineOptions { limits, ..EngineOptions::default() })
    }

    /// Makes an engine with these options.
    pub fn with_options(options: EngineOptions) -> Engine {
        Engine(Arc::new(Inner { options, cache: Cache::new(options.cache_bytes) }))
    }

    /// What it was made with.
    pub fn options(&self) -> &EngineOptions {
        &self.0.options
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
        let compile =
            || windlass_bytecode::compile_script(&Source::new(name, source), limits).map(|it| Script(it).into());
        match self.0.cache.get_or_compile(Goal::Script, name, source, compile)? {
            Code::Script(script) => Ok(script),
            Code::Module(_) => unreachable!("the goal is part of the cache's key"),
        }
    }

    /// Compiles a module, without what it imports. `name` is what its imports resolve against.
    pub fn compile_module(&self, name: &str, source: &str) -> Result<Module> {
        self.within_limits(|limits| self.module(name, source, limits))
    }

    /// As [`Engine::script`], for every module.
    pub(crate) fn module(&self, name: &str, source: &str, limits: &Limits) -> Result<Module, CompileError> {
        let compile =
            || windlass_bytecode::compile_module(&Source::new(name, source), limits).map(|it| Module(it).into());
        match self.0.cache.get_or_compile(Goal::Module, name, source, compile)? {
            Code::Module(module) => Ok(module),
            Code::Script(_) => unreachable!("the goal is part of the cache's key"),
        }
    }

    /// Compiles a module that takes the place of whatever a loader has under its name, until it is replaced again or
    /// [evicted](Engine::evict). Runtimes that have the old code keep it, and it is freed with the last of them. If the
    /// source has an error, nothing changes.
    ///
    /// ```
    /// # use windlass::{Engine, MemoryLoader, Runtime};
    /// let engine = Engine::new();
    /// let files = MemoryLoader::new().with("rate.js", "export default 1");
    /// let runtime = || Runtime::builder(&engine).module_loader(files.clone()).build();
    /// let rate = |rt: &mut Runtime| rt.import("rate.js")?.get::<i32>(rt, "default");
    ///
    /// let mut old = runtime();
    /// assert_eq!(rate(&mut old)?, 1);
    /// engine.replace_module("rate.js", "export default 2")?;
    /// assert_eq!((rate(&mut old)?, rate(&mut runtime())?), (1, 2));
    /// # Ok::<(), windlass::Error>(())
    /// ```
    pub fn replace_module(&self, name: &str, source: &str) -> Result<Module> {
        self.compile_module(name, source).inspect(|module| self.0.cache.replace(module.clone()))
    }

    pub(crate) fn replacement(&self, name: &str) -> Option<Module> {
        self.0.cache.replacement(name)
    }

    /// Forgets the scripts, the module and the replacement of this name, and says whether there was any. The code is
    /// freed with its last user.
    pub fn evict(&self, name: &str) -> bool {
        self.0.cache.evict(name)
    }

    /// What the code cache holds, and how it has served.
    pub fn cache_stats(&self) -> CacheStats {
        self.0.cache.stats()
    }

    pub(crate) fn within_limits<T>(&self, compile: impl FnOnce(&Limits) -> Result<T, CompileError>) -> Result<T> {
        let (CompileLimits { time, memory }, start) = (self.0.options.limits, Instant::now());
        let proceed = |bytes| bytes <= memory && start.elapsed() < time;
        let limits = Limits { stack_limit: stack_limit_below(platform::stack_pointer()), proceed: &proceed };
        compile(&limits).map_err(|error| match error.kind {
            CompileErrorKind::Aborted if start.elapsed() < time => Error::MemoryLimit,
            CompileErrorKind::Aborted => Error::TimeLimit,
            CompileErrorKind::Syntax | CompileErrorKind::TooDeep => Exception::of_compile_error(&error).into(),
        })
    }
}
