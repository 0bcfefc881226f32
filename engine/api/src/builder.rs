//! The choices that are made once for a runtime.

use crate::globals::Globals;
use crate::state::State;
use crate::vm::gc::Config;
use crate::vm::{Vm, host::Hooks};
use crate::{Engine, Runtime};
use std::io::Write;
use std::sync::Arc;
use std::time::Duration;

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
    pub(crate) hooks: Hooks,
    random_seed: Option<u64>,
    pub(crate) globals: Globals,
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
            globals: Globals::default(),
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
    pub fn console(mut self, output: impl Write + Send + 'static) -> Self {
        self.globals.console = Some(Box::new(output));
        self
    }

    /// Gives scripts `performance.now`.
    pub fn performance(mut self) -> Self {
        self.globals.performance = true;
        self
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
        if let Some(seed) = self.random_seed {
            vm.random = windlass_vm::math::Random::new(seed);
        }
        let state = State::new(&mut vm, self.engine, self.time_limit);
        let shared = state.shared.clone();
        let guarded = |log: Log| -> Log {
            let shared = shared.clone();
            Arc::new(move |line| _ = shared.guard(|| log(line)))
        };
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

#[cfg(feature = "jit")]
impl RuntimeBuilder {
    /// For testing: makes every `interval`th guard of compiled code fail.
    pub fn deopt_every(mut self, interval: u32) -> Self {
        self.compiler.deopt_every = Some(interval.max(1));
        self
    }

    /// Describes each compilation, failed guard and invalidation in one line.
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
