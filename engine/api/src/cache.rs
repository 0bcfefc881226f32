//! The code that an engine has compiled lately, so that the same source is neither parsed nor kept twice.
//!
//! A name has one module, which a new text displaces. Scripts often share a name, as all that `eval` runs do, so they
//! are found by their text too. Hashes only find an entry: its name and text are compared before it is used.

use crate::{Code, Module};
use hashbrown::DefaultHashBuilder;
use lru::LruCache;
use std::collections::HashMap;
use std::hash::BuildHasher;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Bytecode grows as functions are called, so an entry is weighed by its source: about what it comes to with all its
/// functions compiled.
const BYTES_PER_SOURCE_BYTE: usize = 4;
const BYTES_PER_ENTRY: usize = 2048;

/// What an engine's code cache holds, and how it has served.
#[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct CacheStats {
    /// Scripts and modules, without those given to [`Engine::replace_module`](crate::Engine::replace_module).
    pub entries: usize,
    /// Their estimated size, which [`EngineOptions::cache_bytes`](crate::EngineOptions::cache_bytes) bounds.
    pub bytes: usize,
    /// How often a source was found compiled.
    pub hits: u64,
    /// How often a source was compiled.
    pub misses: u64,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Goal {
    Script,
    Module,
}

pub(crate) struct Cache {
    capacity: usize,
    hasher: DefaultHashBuilder,
    state: Mutex<State>,
}

struct State {
    recent: LruCache<(Goal, u64), Code>,
    /// What the host has put in place of the loaders' modules.
    replacements: HashMap<Box<str>, Module>,
    stats: CacheStats,
}

fn weight(code: &Code) -> usize {
    BYTES_PER_ENTRY + code.name().len() + code.source().bytes().len() * BYTES_PER_SOURCE_BYTE
}

impl State {
    /// Gives the code back, so that it is freed once the lock is released.
    fn remove(&mut self, key: (Goal, u64)) -> Option<Code> {
        self.recent.pop(&key).inspect(|code| self.stats.bytes -= weight(code))
    }
}

impl Cache {
    pub fn new(capacity: usize) -> Cache {
        let state = State { recent: LruCache::unbounded(), replacements: HashMap::new(), stats: CacheStats::default() };
        Cache { capacity, hasher: DefaultHashBuilder::default(), state: Mutex::new(state) }
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// No lock is held during `compile`. Threads that race do the work twice, and all get the first one's result.
    pub fn get_or_compile<E>(
        &self,
        goal: Goal,
        name: &str,
        text: &str,
        compile: impl FnOnce() -> Result<Code, E>,
    ) -> Result<Code, E> {
        let key = (goal, self.hasher.hash_one((name, (goal == Goal::Script).then_some(text))));
        let is_same = |code: &Code| code.name() == name && code.source().bytes() == text.as_bytes();
        let found = self.lock().recent.get(&key).cloned();
        if let Some(code) = found.filter(is_same) {
            self.lock().stats.hits += 1;
            return Ok(code);
        }
        let (code, mut displaced) = (compile()?, Vec::new());
        let mut state = self.lock();
        state.stats.misses += 1;
        if let Some(first) = state.recent.get(&key).filter(|code| is_same(code)) {
            return Ok(first.clone());
        }
        displaced.extend(state.remove(key));
        if let Some(room) = self.capacity.checked_sub(weight(&code)) {
            while let Some((&oldest, _)) = state.recent.peek_lru().filter(|_| state.stats.bytes > room) {
                displaced.extend(state.remove(oldest));
            }
            state.stats.bytes += weight(&code);
            state.recent.put(key, code.clone());
        }
        Ok(code)
    }

    pub fn replace(&self, module: Module) {
        let _old = self.lock().replacements.insert(module.name().into(), module);
    }

    pub fn replacement(&self, name: &str) -> Option<Module> {
        self.lock().replacements.get(name).cloned()
    }

    pub fn evict(&self, name: &str) -> bool {
        let mut state = self.lock();
        let keys: Vec<_> = state.recent.iter().filter(|(_, code)| code.name() == name).map(|(&key, _)| key).collect();
        let mut evicted: Vec<Code> = keys.into_iter().filter_map(|key| state.remove(key)).collect();
        evicted.extend(state.replacements.remove(name).map(Code::Module));
        drop(state);
        !evicted.is_empty()
    }

    pub fn stats(&self) -> CacheStats {
        let state = self.lock();
        CacheStats { entries: state.recent.len(), ..state.stats }
    }
}
