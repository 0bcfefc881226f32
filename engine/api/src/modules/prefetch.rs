//! Resolves, reads and compiles a graph's modules on several threads, ahead of the runtime that will ask for them.
//!
//! The runtime asks in its own order, and only then does an answer have any effect, so what it runs and the error that
//! it reports do not depend on timing. Only success counts here: text that fails to compile is handed over as it is, and
//! the runtime compiles it again under its own limits. The runtime's thread never waits while there is work, so a busy
//! pool slows a load and cannot block it.

use super::{ModuleLoader, ModuleSource};
use crate::vm::modules::{ModuleKind, kind_of};
use crate::vm::{self, Vm, gc::platform, limits::stack_limit_below};
use crate::{Engine, Module, Result};
use hashbrown::{HashMap, HashSet};
use rayon_core::{ThreadPool, ThreadPoolBuilder};
use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Condvar, LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use windlass_bytecode::Limits;

const MAX_THREADS: usize = 8;
/// What a module takes beside its text.
const MODULE_BYTES: usize = 1024;
/// How often a waiting runtime looks whether it has been stopped.
const PATIENCE: Duration = Duration::from_millis(1);

static CORES: LazyLock<usize> = LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));

/// One for the process. Without it, each runtime's own thread does all the work.
static POOL: LazyLock<Option<ThreadPool>> = LazyLock::new(|| {
    let pool = ThreadPoolBuilder::new().num_threads((*CORES).clamp(2, MAX_THREADS) - 1);
    pool.thread_name(|index| format!("windlass-load-{index}")).build().ok()
});

type Key = (Arc<str>, ModuleKind);
/// The answers of [`ModuleLoader::resolve`] for one module, by specifier.
type Resolutions = HashMap<String, Result<String>>;

/// A loader's answer, with its text compiled if that could be done.
pub(super) struct Fetched {
    pub source: ModuleSource,
    /// The length of the text, if it was compiled.
    pub compiled_bytes: usize,
    /// Whether its imports are on their way.
    pub is_followed: bool,
}

impl From<ModuleSource> for Fetched {
    fn from(source: ModuleSource) -> Fetched {
        Fetched { source, compiled_bytes: 0, is_followed: false }
    }
}

enum Slot {
    Queued,
    Running,
    Done(Box<std::thread::Result<Result<Fetched>>>),
    /// The runtime has it, or has asked the loader itself.
    Taken,
}

#[derive(Default)]
struct Work {
    slots: HashMap<Key, Slot>,
    /// It may name modules that are no longer queued.
    queue: VecDeque<Key>,
    resolutions: HashMap<Arc<str>, Resolutions>,
    helpers: usize,
    is_runtime_waiting: bool,
    /// The size of all that is `Done`.
    bytes: usize,
}

/// One runtime's work in progress.
pub(super) struct Prefetch {
    engine: Engine,
    loader: Arc<dyn ModuleLoader>,
    /// The modules written in Rust, which the loader is never asked for.
    reserved: HashSet<String>,
    /// Bounds what is fetched and not yet charged to the runtime, and the working memory of each compilation.
    max_bytes: usize,
    is_cancelled: AtomicBool,
    work: Mutex<Work>,
    finished: Condvar,
}

/// Asks a loader, unless the host has replaced the module.
pub(super) fn load(engine: &Engine, loader: &dyn ModuleLoader, name: &str, kind: ModuleKind) -> Result<ModuleSource> {
    let replacement = engine.replacement(name).filter(|_| kind == ModuleKind::JavaScript);
    replacement.map_or_else(|| loader.load(name), |module| Ok(module.into()))
}

fn weight(outcome: &std::thread::Result<Result<Fetched>>) -> usize {
    MODULE_BYTES
        + match outcome {
            Ok(Ok(Fetched { source: ModuleSource::Text(text), .. })) => text.len(),
            Ok(Ok(fetched)) => fetched.compiled_bytes,
            _ => 0,
        }
}

impl Prefetch {
    pub fn new(engine: Engine, loader: Arc<dyn ModuleLoader>, reserved: HashSet<String>, max_bytes: usize) -> Prefetch {
        let (is_cancelled, work, finished) = Default::default();
        Prefetch { engine, loader, reserved, max_bytes, is_cancelled, work, finished }
    }

    fn lock(&self) -> MutexGuard<'_, Work> {
        self.work.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Lets the helpers go.
    pub fn cancel(&self) {
        self.is_cancelled.store(true, Relaxed);
    }

    /// A fresh start after a stop, which knows only what the runtime has.
    pub fn restart(&self, max_bytes: usize) -> Prefetch {
        self.cancel();
        let fresh = Prefetch::new(self.engine.clone(), self.loader.clone(), self.reserved.clone(), max_bytes);
        fresh.lock().slots = self.lock().slots.extract_if(|_, slot| matches!(slot, Slot::Taken)).collect();
        fresh
    }

    /// Starts on the imports of a module that the runtime has come by itself.
    pub fn follow(self: &Arc<Self>, name: &str, module: &Module, is_wanted: &dyn Fn() -> bool) {
        self.lock().slots.insert((name.into(), ModuleKind::JavaScript), Slot::Taken);
        self.discover(name.into(), module, is_wanted);
    }

    /// What the loader has said a specifier means, if it has been asked since the runtime last did.
    pub fn take_resolution(&self, specifier: &str, referrer: &str) -> Option<Result<String>> {
        let mut work = self.lock();
        let resolutions = work.resolutions.get_mut(referrer)?;
        let resolution = resolutions.remove(specifier);
        if resolutions.is_empty() {
            work.resolutions.remove(referrer);
        }
        resolution
    }

    /// The loader's answer, or `None` if the runtime is to ask for it. A panic of the loader's is resumed here.
    pub fn take(self: &Arc<Self>, vm: &Vm, name: &str, kind: ModuleKind) -> vm::Result<Option<Result<Fetched>>> {
        let key: Key = (name.into(), kind);
        loop {
            vm.check_termination()?;
            let mut work = self.lock();
            if !matches!(work.slots.get(&key), Some(Slot::Running)) {
                let Some(Slot::Done(outcome)) = work.slots.insert(key, Slot::Taken) else { return Ok(None) };
                work.bytes -= weight(&outcome);
                drop(work);
                return Ok(Some(outcome.unwrap_or_else(|panic| resume_unwind(panic))));
            }
            if let Some(other) = self.claim(&mut work) {
                drop(work);
                self.run(other, vm.stack_limit(), &|| vm.check_termination().is_ok());
            } else {
                work.is_runtime_waiting = true;
                drop(self.finished.wait_timeout(work, PATIENCE));
            }
        }
    }

    /// The oldest module in the queue, which is about the one that the runtime will need next.
    fn claim(&self, work: &mut Work) -> Option<Key> {
        while work.bytes < self.max_bytes && !self.is_cancelled.load(Relaxed) {
            let key = work.queue.pop_front()?;
            if let Some(slot @ Slot::Queued) = work.slots.get_mut(&key) {
                *slot = Slot::Running;
                return Some(key);
            }
        }
        None
    }

    fn help(self: Arc<Self>) {
        let stack_limit = stack_limit_below(platform::stack_pointer());
        loop {
            let mut work = self.lock();
            let Some(key) = self.claim(&mut work) else { return work.helpers -= 1 };
            drop(work);
            self.run(key, stack_limit, &|| !self.is_cancelled.load(Relaxed));
        }
    }

    fn run(self: &Arc<Self>, key: Key, stack_limit: usize, is_wanted: &dyn Fn() -> bool) {
        let limits = Limits { stack_limit, proceed: &|bytes| bytes <= self.max_bytes && is_wanted() };
        let outcome = catch_unwind(AssertUnwindSafe(|| self.fetch(&key, &limits)));
        let mut work = self.lock();
        work.bytes += weight(&outcome);
        work.slots.insert(key, Slot::Done(Box::new(outcome)));
        if std::mem::take(&mut work.is_runtime_waiting) {
            self.finished.notify_one();
        }
    }

    fn fetch(self: &Arc<Self>, (name, kind): &Key, limits: &Limits) -> Result<Fetched> {
        let mut fetched = Fetched::from(load(&self.engine, &*self.loader, name, *kind)?);
        if let (ModuleSource::Text(text), ModuleKind::JavaScript) = (&fetched.source, kind)
            && let Ok(module) = self.engine.module(name, text, limits)
        {
            (fetched.compiled_bytes, fetched.source) = (text.len(), module.into());
        }
        if let (ModuleSource::Compiled(module), ModuleKind::JavaScript) = (&fetched.source, kind) {
            self.discover(name.clone(), module, &|| (limits.proceed)(0));
            fetched.is_followed = true;
        }
        Ok(fetched)
    }

    /// Each import is queued as soon as it is resolved, so that helpers need not wait for the end of a long list.
    fn discover(self: &Arc<Self>, referrer: Arc<str>, module: &Module, is_wanted: &dyn Fn() -> bool) {
        let mut resolutions = Resolutions::new();
        for request in module.0.requests.iter().take_while(|_| is_wanted()) {
            let specifier = request.specifier.to_string();
            let Some(kind) = kind_of(&request.attributes).ok().filter(|_| !self.reserved.contains(&specifier)) else {
                continue;
            };
            let resolution = resolutions.entry(specifier).or_insert_with_key(|it| self.loader.resolve(it, &referrer));
            if let Some(name) = resolution.as_ref().ok().filter(|&name| !self.reserved.contains(name)) {
                self.enqueue((name.as_str().into(), kind));
            }
        }
        if !resolutions.is_empty() {
            self.lock().resolutions.insert(referrer, resolutions);
        }
    }

    fn enqueue(self: &Arc<Self>, key: Key) {
        let mut work = self.lock();
        if work.slots.try_insert(key.clone(), Slot::Queued).is_err() {
            return;
        }
        while work.queue.front().is_some_and(|first| !matches!(work.slots.get(first), Some(Slot::Queued))) {
            work.queue.pop_front();
        }
        work.queue.push_back(key);
        // The runtime takes the first itself, so a chain of imports starts no thread.
        let threads = || self.engine.options().load_threads.unwrap_or_else(|| *CORES).min(MAX_THREADS);
        if work.helpers + 1 < work.queue.len() && self.loader.is_parallel() && work.helpers + 1 < threads() {
            work.helpers += 1;
            drop(work);
            if let Some(pool) = &*POOL {
                let this = self.clone();
                pool.spawn(|| this.help());
            }
        }
    }
}
