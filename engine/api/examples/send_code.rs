//! One process compiles a program and sends it down a pipe. Another, which has none of its files, runs it.

use std::io::{Read, Write};
use std::process::{Command, Stdio};
use windlass::{Bundle, Code, Engine, MemoryLoader, Result, Runtime};

const MAIN: &str = "import { primes } from './primes.js'; console.log('the worker found', primes(30))";
const PRIMES: &str = "
    export function primes(limit) {
        const found = [];
        for (let n = 2; n < limit; n++) if (found.every(prime => n % prime)) found.push(n);
        return found;
    }";

fn send() -> Result<()> {
    let engine = Engine::new();
    let files = MemoryLoader::new().with("primes.js", PRIMES);
    let bundle = Runtime::builder(&engine).module_loader(files).bundle(engine.compile_module("main.js", MAIN)?)?;
    let bytes = bundle.to_bytes()?;
    println!("sending {} modules in {} bytes", bundle.names().count(), bytes.len());

    let mut worker = Command::new(std::env::current_exe()?).arg("worker").stdin(Stdio::piped()).spawn()?;
    worker.stdin.take().expect("it is piped").write_all(&bytes)?;
    assert!(worker.wait()?.success());
    Ok(())
}

fn work() -> Result<()> {
    let (engine, mut bytes) = (Engine::new(), Vec::new());
    std::io::stdin().read_to_end(&mut bytes)?;
    // SAFETY: the pipe comes from this program's own `send`. For bytes from anyone else there is `Bundle::from_bytes`.
    let bundle = unsafe { Bundle::from_trusted_vec(&engine, bytes) }?;
    let mut rt = Runtime::builder(&engine).console(std::io::stdout()).module_loader(bundle.clone()).build();
    match bundle.entry() {
        Code::Script(script) => rt.run(script),
        Code::Module(module) => rt.run_module(module).map(drop),
    }
}

fn main() -> Result<()> {
    if std::env::args().any(|argument| argument == "worker") { work() } else { send() }
}
