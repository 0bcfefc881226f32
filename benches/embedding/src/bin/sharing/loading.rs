//! How soon a new process has code ready.

use crate::{Result, built, output_of, package, this_program};
use std::path::Path;
use std::process::Command;
use std::time::Instant;
use windlass::{Bundle, Code, Engine, EngineOptions, FolderLoader, Runtime};

const ROUNDS: usize = 15;

fn milliseconds_since(start: Instant) -> f64 {
    start.elapsed().as_secs_f64() * 1e3
}

fn reported_time(command: &mut Command) -> Result<f64> {
    Ok(output_of(command)?.parse()?)
}

fn whole_time(command: &mut Command) -> Result<f64> {
    let start = Instant::now();
    output_of(command).map(|_| milliseconds_since(start))
}

/// The commands take turns, so that a busy moment does not fall on one alone.
fn print_table(title: &str, time: fn(&mut Command) -> Result<f64>, rows: Vec<(&str, Command)>) -> Result<()> {
    let mut rows: Vec<_> = rows.into_iter().map(|(name, command)| (name, command, Vec::new())).collect();
    for _ in 0..ROUNDS {
        for (_, command, times) in &mut rows {
            times.push(time(command)?);
        }
    }
    println!("| {title} | Median | Best |\n|---|---|---|");
    for (name, _, mut times) in rows {
        times.sort_by(f64::total_cmp);
        println!("| {name} | {:.1} ms | {:.1} ms |", times[ROUNDS / 2], times[0]);
    }
    Ok(())
}

pub fn compare_threads() -> Result<()> {
    let script =
        "const start = performance.now(); await import(process.argv[1]); console.log(performance.now() - start)";
    let mut node = Command::new("node");
    node.args(["--input-type=module", "-e", script]).arg(package("lodash-es/lodash.js")?);
    let rows = vec![
        ("windlass, one thread", this_program(&["modules", "1"])?),
        ("windlass, two threads", this_program(&["modules", "2"])?),
        ("node", node),
    ];
    print_table("Import lodash-es", reported_time, rows)
}

pub fn import_lodash(threads: usize) -> Result<()> {
    let (files, start) = (FolderLoader::new(package("lodash-es")?)?, Instant::now());
    let engine = Engine::with_options(EngineOptions { load_threads: Some(threads), ..EngineOptions::default() });
    let mut rt = Runtime::builder(&engine).module_loader(files).build();
    let lodash = rt.import("./lodash.js")?;
    println!("{}", milliseconds_since(start));
    rt.set("_", lodash)?;
    assert_eq!(rt.eval::<String>("_.camelCase('two threads')")?, "twoThreads");
    Ok(())
}

pub fn compare_compiled() -> Result<()> {
    let (source, compiled) = (package("typescript/lib/typescript.js")?, built("bench")?.join("typescript.wlc"));
    let engine = Engine::new();
    let script = engine.compile("typescript.js", &std::fs::read_to_string(&source)?)?;
    std::fs::write(&compiled, Runtime::builder(&engine).bundle(script)?.to_bytes()?)?;
    let start = |file: &Path| this_program(&["compiled", &file.to_string_lossy()]);
    let rows = vec![("from source", start(&source)?), ("from a compiled file", start(&compiled)?)];
    print_table("Read and run typescript.js", reported_time, rows)
}

pub fn start_typescript(file: &Path) -> Result<()> {
    let (start, engine) = (Instant::now(), Engine::new());
    let script = match file.extension().is_some_and(|extension| extension == "wlc") {
        // SAFETY: `compare_compiled` has written the file.
        true => unsafe { Bundle::from_trusted_vec(&engine, std::fs::read(file)?) }?.entry().clone(),
        false => engine.compile("typescript.js", &std::fs::read_to_string(file)?)?.into(),
    };
    let (Code::Script(script), mut rt) = (script, Runtime::new(&engine)) else { return Err("it is no script".into()) };
    rt.run::<()>(&script)?;
    println!("{}", milliseconds_since(start));
    assert_eq!(rt.eval::<String>("ts.transpile('let a: number = 1').trim()")?, "var a = 1;");
    Ok(())
}

pub fn compare_executable() -> Result<()> {
    const CODE: &str = "console.log(6 * 7)";
    let (windlass, program) = (built("release/windlass")?, built("bench")?.join("answer"));
    let source = program.with_extension("js");
    std::fs::write(&source, CODE)?;
    output_of(Command::new(&windlass).args(["compile", "--exe", "-o"]).args([&program, &source]))?;
    std::fs::remove_file(source)?;
    let mut eval = Command::new(windlass);
    eval.args(["-e", CODE]);
    print_table(
        "Start, print and end",
        whole_time,
        vec![("windlass -e", eval), ("an executable", Command::new(program))],
    )
}
