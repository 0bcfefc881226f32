//! Whatever a script does and wherever it is stopped, its runtime answers and still works.
//!
//! The tests are seeded and quick. `WINDLASS_EFFORT=100` makes them try a hundred times as much.

mod awkward;
mod faults;
mod jobs;
mod library;
mod threads;

use windlass::{ArrayBuffer, Context, Engine, Jit, Runtime, RuntimeBuilder};

const TIERS: [Jit; 3] = [Jit::Off, Jit::Auto, Jit::Eager];

fn effort() -> u64 {
    std::env::var("WINDLASS_EFFORT").map_or(1, |text| text.parse().expect("WINDLASS_EFFORT is a whole number"))
}

fn builder() -> RuntimeBuilder {
    Runtime::builder(&Engine::new()).web_globals().console(std::io::sink())
}

/// Builds a runtime whose scripts can call `collect()` and `detach(buffer)`.
fn equipped(builder: RuntimeBuilder) -> Runtime {
    let mut rt = builder.build();
    rt.set_function("collect", |cx: &mut Context| cx.collect_garbage()).unwrap();
    rt.set_function("detach", |cx: &mut Context, buffer: ArrayBuffer| buffer.detach(cx).map(drop)).unwrap();
    rt
}
