//! The time and memory of many runtimes that run the same code.

use crate::{Result, output_of, package, this_program};
use std::sync::Barrier;
use std::time::Instant;
use windlass::{Engine, MemoryLoader, Runtime};

const THREADS: usize = 4;
const USE_LODASH: &str = "_.sum(_.map(_.chunk(_.range(10), 3), _.max))";
const LODASH_RESULT: i32 = 24;

fn resident_kib() -> f64 {
    memory_stats::memory_stats().expect("this system tells a process its memory").physical_mem as f64 / 1024.0
}

/// The microseconds and the KiB for each of `count` runtimes that are all alive at once.
fn cost_of<R>(count: usize, create: impl Fn() -> R + Sync) -> (f64, f64) {
    // The first runtime pays for the pages of the engine's own code.
    drop(create());
    let (each, pause) = (count.div_ceil(THREADS), Barrier::new(THREADS + 1));
    let (before, start, count) = (resident_kib(), Instant::now(), (each * THREADS) as f64);
    std::thread::scope(|scope| {
        for _ in 0..THREADS {
            scope.spawn(|| {
                let _kept: Vec<R> = (0..each).map(|_| create()).collect();
                pause.wait();
                pause.wait();
            });
        }
        pause.wait();
        let cost = (start.elapsed().as_secs_f64() * 1e6 / count, (resident_kib() - before) / count);
        pause.wait();
        cost
    })
}

pub fn compare(count: &str) -> Result<()> {
    println!("| {count} runtimes with lodash on {THREADS} threads | Time for each | Memory for each |\n|---|---|---|");
    for engine in ["windlass"].into_iter().chain(cfg!(feature = "quickjs").then_some("rquickjs")) {
        println!("| {engine} | {} |", output_of(&mut this_program(&["runtimes", count, engine])?)?);
    }
    Ok(())
}

fn print_cost((time, memory): (f64, f64)) {
    println!("{time:.0} µs | {memory:.0} KiB");
}

pub fn windlass(count: usize) -> Result<()> {
    let (engine, source) = (Engine::new(), std::fs::read_to_string(package("lodash/lodash.js")?)?);
    let lodash = engine.compile("lodash.js", &source)?;
    print_cost(cost_of(count, || {
        let mut rt = Runtime::new(&engine);
        rt.run::<()>(&lodash).unwrap();
        assert_eq!(rt.eval::<i32>(USE_LODASH).unwrap(), LODASH_RESULT);
        rt
    }));
    Ok(())
}

#[cfg(feature = "quickjs")]
pub fn quickjs(count: usize) -> Result<()> {
    use rquickjs::{Context, Module, WriteOptions};
    let context = || Context::full(&rquickjs::Runtime::new().unwrap()).unwrap();
    let source = std::fs::read(package("lodash/lodash.js")?)?;
    // Without its source, which QuickJS would copy for each function in each runtime.
    let options = WriteOptions { strip_source: true, ..WriteOptions::default() };
    let bytecode = context().with(|cx| Module::declare(cx, "lodash.js", source)?.write(options))?;
    print_cost(cost_of(count, || {
        let context = context();
        context.with(|cx| {
            // SAFETY: the same library has just written the bytes.
            unsafe { Module::load(cx.clone(), &bytecode) }.unwrap().eval().unwrap().1.finish::<()>().unwrap();
            assert_eq!(cx.eval::<i32, _>(USE_LODASH).unwrap(), LODASH_RESULT);
        });
        context
    }));
    Ok(())
}

/// Functions with long bodies should cost a runtime what empty ones do.
pub fn uncalled() -> Result<()> {
    const FUNCTIONS: usize = 1000;
    const RUNTIMES: usize = 1000;
    let engine = Engine::new();
    let mut kept = Vec::new();
    println!("| Script | Memory for each runtime |\n|---|---|");
    for (functions, statements) in [(0, 0), (FUNCTIONS, 0), (FUNCTIONS, 40)] {
        let body = "a = a * b + String(a).length;\n".repeat(statements);
        let source: String = (0..functions).map(|index| format!("function f{index}(a, b) {{ {body} }}\n")).collect();
        let (script, before) = (engine.compile("uncalled.js", &source)?, resident_kib());
        for _ in 0..RUNTIMES {
            let mut rt = Runtime::new(&engine);
            rt.run::<()>(&script)?;
            kept.push(rt);
        }
        let each = (resident_kib() - before) / RUNTIMES as f64;
        println!("| {functions} functions in {} KB | {each:.0} KiB |", source.len() / 1000);
    }
    Ok(())
}

pub fn reloads() -> Result<()> {
    const RELOADS: u32 = 10_000;
    let (engine, library) = (Engine::new(), std::fs::read_to_string(package("lodash/core.js")?)?);
    let files = MemoryLoader::new().with("main.js", "export { default } from './plugin.js'");
    let mut running = std::collections::VecDeque::new();
    println!("| Reloads of a {} KB module | Resident memory |\n|---|---|", library.len() / 1000);
    for version in 1..=RELOADS {
        engine.replace_module("plugin.js", &format!("{library}\nexport default _.max([0, {version}])"))?;
        let mut rt = Runtime::builder(&engine).module_loader(files.clone()).build();
        assert_eq!(rt.import("main.js")?.get::<u32>(&mut rt, "default")?, version);
        // A few old versions are in use at any time.
        running.push_front(rt);
        running.truncate(8);
        if version == 100 || version % 2000 == 0 {
            println!("| {version} | {:.0} KiB |", resident_kib());
        }
    }
    Ok(())
}
