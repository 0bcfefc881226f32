//! Prints a table of what it costs to embed each engine. Each is measured in a process of its own, so that none sees
//! another's freed memory. Name engines to measure only those.

mod engines;

use engines::Embedded;
use std::hint::black_box;
use std::process::Command;
use std::time::{Duration, Instant};

const KEPT_RUNTIMES: usize = 2000;
const ROUNDS: usize = 7;
const ROUND_TIME: Duration = Duration::from_millis(50);

type Measure = fn() -> String;

const ENGINES: &[(&str, Measure)] = &[
    ("windlass", row::<engines::Windlass<false>>),
    ("windlass-limited", row::<engines::Windlass<true>>),
    #[cfg(feature = "lua")]
    ("mlua", row::<mlua::Lua>),
    #[cfg(feature = "quickjs")]
    ("rquickjs", row::<rquickjs::Context>),
    #[cfg(feature = "boa")]
    ("boa", row::<boa_engine::Context>),
];

/// The nanoseconds for each of `count` repetitions, in the best of several rounds.
fn time(mut repeat: impl FnMut(u32)) -> f64 {
    let mut once = |count| {
        let start = Instant::now();
        repeat(count);
        start.elapsed()
    };
    let count = (4..31).map(|power| 1 << power).find(|&count| once(count) > ROUND_TIME).expect("work takes time");
    (0..ROUNDS).map(|_| once(count)).min().unwrap_or_default().as_secs_f64() * 1e9 / f64::from(count)
}

fn resident_bytes() -> usize {
    memory_stats::memory_stats().expect("this system tells a process its memory").physical_mem
}

fn row<E: Embedded>() -> String {
    // The first runtime pays for the pages of the engine's own code.
    let (first, before) = (E::create_and_evaluate(), resident_bytes());
    let kept: Vec<E> = (0..KEPT_RUNTIMES).map(|_| E::create_and_evaluate()).collect();
    let memory = (resident_bytes() - before) as f64 / KEPT_RUNTIMES as f64 / 1024.0;
    drop((first, kept));
    let create = time(|count| (0..count).for_each(|_| drop(black_box(E::create_and_evaluate())))) / 1e3;
    let [to_script, to_rust] = [E::call_script, E::call_rust].map(|calls| {
        let mut runtime = E::create_and_evaluate();
        runtime.define_functions();
        time(|count| assert_eq!(calls(&mut runtime, count), f64::from(count) * engines::STEP))
    });
    format!("{create:.1} µs | {memory:.1} KiB | {to_script:.1} ns | {to_rust:.1} ns")
}

fn main() -> std::io::Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let chosen = ENGINES.iter().filter(|(name, _)| arguments.is_empty() || arguments.iter().any(|it| it == name));
    if arguments.iter().any(|argument| argument == "--row") {
        chosen.for_each(|(name, row)| println!("| {name} | {} |", row()));
        return Ok(());
    }
    println!(
        "| Engine | Create, evaluate, drop | Each of {KEPT_RUNTIMES} | Rust calls a script | A script calls Rust |"
    );
    println!("|---|---|---|---|---|");
    for (name, _) in chosen {
        assert!(Command::new(std::env::current_exe()?).args([name, "--row"]).status()?.success(), "{name} failed");
    }
    Ok(())
}
