//! The public interface, used as a host would.

mod asynchrony;
mod classes;
mod code_sharing;
mod compiled_files;
mod conversions;
mod errors;
mod globals;
mod handles;
mod host_functions;
mod limits;
mod memory;
mod modules;
#[cfg(feature = "jit")]
mod optimizer;
mod parallel_loading;
mod serde_values;
mod time_zones;

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use windlass::{Engine, FromJs, Jit, Runtime, RuntimeBuilder};

const TIERS: [Jit; 3] = [Jit::Off, Jit::Auto, Jit::Eager];

fn builder() -> RuntimeBuilder {
    Runtime::builder(&Engine::new())
}

/// A runtime that collects all the time, so that a value which is not rooted shows.
fn stressed() -> Runtime {
    builder().gc_stress(3).build()
}

/// The message of the error that evaluating the source as a `T` gives.
#[track_caller]
fn failure<T: FromJs>(rt: &mut Runtime, source: &str) -> String {
    let error = rt.eval::<T>(source).err().expect("it should fail");
    error.exception().map_or_else(|| error.to_string(), |it| format!("{}: {}", it.name(), it.message()))
}

/// Counts how often its tokens have been dropped.
#[derive(Clone, Default)]
struct Drops(Arc<AtomicUsize>);

struct Token(Drops);

impl Drops {
    fn token(&self) -> Token {
        Token(self.clone())
    }

    fn count(&self) -> usize {
        self.0.load(SeqCst)
    }
}

impl Drop for Token {
    fn drop(&mut self) {
        self.0.0.fetch_add(1, SeqCst);
    }
}
