//! The choices that are made once for a runtime.

use crate::globals::{self, Globals};
use crate::modules::Modules;
use crate::state::{RejectionHook, State};
use crate::vm::gc::Config;
use crate::vm::{Vm, host::Hooks, math::Random};
use crate::{Context, Engine, Error, ModuleLoader, ModuleSource, Object, Result, Runtime};
use std::io::Write;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

const DEFAULT_MEMORY_LIMIT: usize = 2 << 30;

/// When functions are compiled to machine code. Without the `jit` feature they never are.
#[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
pub enum Jit {
    /// In the background, once they are hot.
    #[default]
    Auto,
    /// Never. The runtime maps no executable memory.
    Off,
    /// On the script's thread after a couple of calls, for testing.
    Eager,
}

type Log = Arc<dyn Fn(&str) + Send + Sync>;

/// Configures a [`Runtime`].
#[must_use]
pub struct RuntimeBuilder {
    engine: Engine,
    memory_limit: usize,
    time_limit: Option<Duration>,
    jit: Jit,
    #[cfg(feature = "jit")]
    compiler: windlass_jit::Options,
    heap: Config,
    trace_gc: Option<Log>,
    hooks: Hooks,
    random_seed: Option<u64>,
    clock: Option<Box<dyn FnMut() -> SystemTime + Send>>,
    on_unhandled_rejection: Option<RejectionHook>,
    globals: Globals,
    modules: Modules,
}

impl RuntimeBuilder {
    pub(crate) fn new(engine: &Engine) -> RuntimeBuilder {
        RuntimeBuilder {
            engine: engine.clone(),
            memory_limit: DEFAULT_MEMORY_LIMIT,
            time_limit: None,
            jit: Jit::Auto,
            #[cfg(feature = "jit")]
            compiler: windlass_jit::Options::default(),
            heap: Config::default(),
            trace_gc: None,
            hooks: Hooks::default(),
            random_seed: None,
            clock: None,
            on_unhandled_rejection: None,
            globals: Globals::default(),
            modules: Modules::default(),
        }
    }

    /// Ends a script with [`Error::MemoryLimit`](crate::Error::MemoryLimit) once it keeps more than this many bytes
    /// alive. The default is 2 GiB.
    pub fn memory_limit(mut self, bytes: usize) -> Self {
        self.memory_limit = bytes;
        self
    }

    /// Ends each call from the host with [`Error::TimeLimit`](crate::Error::TimeLimit) after this long, with the
    /// jobs that it queues and, if it is async, with its waits. There is none by default.
    pub fn time_limit(mut self, limit: Duration) -> Self {
        self.time_limit = Some(limit);
        self
    }

    /// Chooses when functions are compiled to machine code.
    pub fn jit(mut self, mode: Jit) -> Self {
        self.jit = mode;
        self
    }

    /// Gives scripts a `console` that writes to `output`.
    pub fn console(self, output: impl Write + Send + 'static) -> Self {
        self.console_with(crate::Console::new(output))
    }

    /// Gives scripts a `console` with colours, or with a writer of its own for errors.
    pub fn console_with(mut self, console: crate::Console) -> Self {
        self.globals.console = Some(console);
        self
    }

    /// Gives scripts `performance.now`.
    pub fn performance(mut self) -> Self {
        self.globals.others.push(globals::performance::install);
        self
    }

    /// Gives scripts `setTimeout`, `setInterval`, `clearTimeout` and `clearInterval`. Timers fire while the host
    /// [waits](Runtime::run_until_idle) on the runtime.
    pub fn timers(mut self) -> Self {
        self.globals.others.push(globals::timers::install);
        self
    }

    /// Gives scripts `queueMicrotask`.
    pub fn queue_microtask(mut self) -> Self {
        self.globals.others.push(globals::timers::install_queue_microtask);
        self
    }

    /// Gives scripts `structuredClone`.
    pub fn structured_clone(mut self) -> Self {
        self.globals.others.push(globals::structured_clone::install);
        self
    }

    /// Gives scripts `TextEncoder`, and a `TextDecoder` for all the encodings of the web.
    pub fn text_encoding(mut self) -> Self {
        self.globals.others.push(globals::text_encoding::install);
        self
    }

    /// Gives scripts `atob` and `btoa`.
    pub fn base64(mut self) -> Self {
        self.globals.others.push(globals::base64::install);
        self
    }

    /// Gives scripts all of the optional globals but `console`.
    pub fn web_globals(self) -> Self {
        self.performance().timers().queue_microtask().structured_clone().text_encoding().base64()
    }

    /// Lets scripts import what the loader finds.
    pub fn module_loader(mut self, loader: impl ModuleLoader) -> Self {
        self.modules.loader = Some(Arc::new(loader));
        self
    }

    /// Supplies modules that the loader cannot resolve or load. The hook gets the name that failed to load, or else the
    /// specifier, with `./` and `../` taken from the importer's name. If it gives `None`, the loader's error stands.
    ///
    /// ```
    /// # use windlass::{Engine, Runtime};
    /// let stub = |name: &str| name.ends_with(".css").then(|| format!("export default {name:?}").into());
    /// let mut rt = Runtime::builder(&Engine::new()).on_missing_module(stub).build();
    /// let main = rt.eval_module("app/main.js", "export { default } from './look.css'")?;
    /// assert_eq!(main.get::<String>(&mut rt, "default")?, "app/look.css");
    /// # Ok::<(), windlass::Error>(())
    /// ```
    pub fn on_missing_module(mut self, hook: impl Fn(&str) -> Option<ModuleSource> + Send + Sync + 'static) -> Self {
        self.modules.on_missing = Some(Box::new(hook));
        self
    }

    /// Adds a module written in Rust, which comes before any loader's. When a script first imports `name`, `fill` sets
    /// its exports as properties.
    ///
    /// ```
    /// # use windlass::{Engine, Runtime};
    /// let mut rt = Runtime::builder(&Engine::new())
    ///     .module("host:math", |cx, exports| exports.set_function(cx, "hypot", f64::hypot))
    ///     .build();
    /// let main = rt.eval_module("main.js", "import { hypot } from 'host:math'; export default hypot(3, 4)")?;
    /// assert_eq!(main.get::<f64>(&mut rt, "default")?, 5.0);
    /// # Ok::<(), windlass::Error>(())
    /// ```
    pub fn module(
        mut self,
        name: &str,
        fill: impl Fn(&mut Context, &Object) -> Result<()> + Send + Sync + 'static,
    ) -> Self {
        self.modules.in_rust.insert(name.into(), Box::new(fill));
        self
    }

    /// Is told of each rejection that has no handler once the job queue is empty. If it returns an error, the call
    /// from the host fails with that. Without this hook such rejections are ignored.
    pub fn on_unhandled_rejection(
        mut self,
        hook: impl FnMut(&mut Context, Error) -> Result<()> + Send + 'static,
    ) -> Self {
        self.on_unhandled_rejection = Some(Box::new(hook));
        self
    }

    /// Replaces the clock of `Date` and `performance.now`. Timers and the time limit keep to real time.
    pub fn clock(mut self, now: impl FnMut() -> SystemTime + Send + 'static) -> Self {
        self.clock = Some(Box::new(now));
        self
    }

    /// Replaces the system's time zone by one with an IANA name, such as `Europe/Oslo` or `UTC`.
    pub fn time_zone(mut self, name: &str) -> Result<Self> {
        jiff::tz::TimeZone::get(name).map_err(Error::host)?;
        self.hooks.time_zone = Some(name.into());
        Ok(self)
    }

    /// Makes `eval` and the `Function` constructors throw an `EvalError`. The host can still evaluate code.
    pub fn forbid_eval(mut self) -> Self {
        self.hooks.forbid_eval = true;
        self
    }

    /// Makes `Math.random` give the same sequence in every run.
    pub fn random_seed(mut self, seed: u64) -> Self {
        self.random_seed = Some(seed);
        self
    }

    /// For testing: collects garbage at every `interval`th allocation.
    pub fn gc_stress(mut self, interval: u32) -> Self {
        self.heap.stress = Some(interval.max(1));
        self
    }

    /// For testing: checks the whole heap around every collection, and panics if it is damaged.
    pub fn gc_verify(mut self) -> Self {
        self.heap.verify = true;
        self
    }

    /// For testing: leaves the inline caches empty.
    pub fn no_caches(mut self) -> Self {
        self.hooks.no_caches = true;
        self
    }

    /// Describes each change in the state of a property cache in one line.
    pub fn trace_caches(mut self, log: impl Fn(&str) + Send + Sync + 'static) -> Self {
        self.hooks.trace_caches = Some(Arc::new(log));
        self
    }

    /// Describes each pause of the collector in one line.
    pub fn trace_gc(mut self, log: impl Fn(&str) + Send + Sync + 'static) -> Self {
        self.trace_gc = Some(Arc::new(log));
        self
    }

    /// Makes the runtime.
    pub fn build(self) -> Runtime {
        let mut vm = Vm::new(&windlass_builtins::LIBRARY, self.heap);
        vm.set_memory_limit(self.memory_limit);
        vm.hooks = self.hooks;
        vm.hooks.before_collection = Some(crate::class::adopt_members);
        vm.hooks.track_rejections = self.on_unhandled_rejection.is_some();
        if let Some(seed) = self.random_seed {
            vm.random = Random::new(seed);
        }
        self.modules.install(&mut vm);
        let mut state = State::new(&mut vm, self.engine, self.time_limit);
        state.on_unhandled_rejection = self.on_unhandled_rejection;
        let shared = &state.shared;
        if let Some(mut now) = self.clock {
            let shared = shared.clone();
            vm.hooks.clock = Some(Box::new(move || shared.guard(&mut now).map_or(0.0, milliseconds_since_1970)));
        }
        let guarded = |log: Log| -> Log {
            let shared = shared.clone();
            Arc::new(move |line| _ = shared.guard(|| log(line)))
        };
        vm.hooks.trace_caches = vm.hooks.trace_caches.take().map(guarded);
        if let Some(log) = self.trace_gc.map(guarded) {
            vm.heap.set_observer(move |event| log(&event.to_string()));
        }
        #[cfg(feature = "jit")]
        if self.jit != Jit::Off {
            let mut options = self.compiler;
            options.eager = self.jit == Jit::Eager;
            options.trace = options.trace.map(guarded);
            options.dump = options.dump.map(|(name, log)| (name, guarded(log)));
            windlass_jit::attach(&mut vm, options);
        }
        let mut runtime = Runtime::from_parts(vm, state);
        self.globals.install(&mut runtime);
        runtime
    }
}

fn milliseconds_since_1970(time: SystemTime) -> f64 {
    let milliseconds = |span: Duration| span.as_micros() as f64 / 1e3;
    time.duration_since(SystemTime::UNIX_EPOCH).map_or_else(|before| -milliseconds(before.duration()), milliseconds)
}

#[cfg(feature = "jit")]
impl RuntimeBuilder {
    /// For testing: makes every `interval`th guard of compiled code fail.
    pub fn deopt_every(mut self, interval: u32) -> Self {
        self.compiler.deopt_every = Some(interval.max(1));
        self
    }

    /// For testing: compiles a function after this many calls, or four times as many iterations of its loops.
    pub fn warm_up(mut self, calls: u16) -> Self {
        self.compiler.warm_up = Some(calls.max(1));
        self
    }

    /// For testing: compiles the functions of this name only where they are inlined. Each call adds a name.
    pub fn never_optimize(mut self, function: &str) -> Self {
        self.compiler.never_optimize.push(function.into());
        self
    }

    /// Describes each compilation, failed guard and invalidation in one line, whose first word is `optimized`,
    /// `deoptimized` or `invalidated`.
    pub fn trace_jit(mut self, log: impl Fn(&str) + Send + Sync + 'static) -> Self {
        self.compiler.trace = Some(Arc::new(log));
        self
    }

    /// Lists the IR, the CLIF and the assembly of the functions of this name, or of all for `*`, as they are compiled.
    pub fn dump_jit(mut self, function: &str, log: impl Fn(&str) + Send + Sync + 'static) -> Self {
        self.compiler.dump = Some((function.into(), Arc::new(log)));
        self
    }

    /// Names compiled code in `/tmp/perf-PID.map`, where Linux's `perf` looks.
    pub fn perf_map(mut self) -> Self {
        self.compiler.perf_map = true;
        self
    }
}
