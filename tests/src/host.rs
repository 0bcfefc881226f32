//! The one place where the runners touch the engine.

use std::io::{self, Write};
use std::sync::mpsc::{Sender, channel};

use windlass::{ArrayBuffer, Context, Engine, Error, FolderLoader, Object, Rest, Runtime, Value, block_on};

use crate::job::{Jit, Job, Outcome, Phase, Source, Thrown};

const MEMORY_LIMIT: usize = 1 << 30;

/// Runs a job in a fresh runtime, in the job's mode and under a memory limit, until the job queue is empty.
///
/// The runtime has test262's `print` and `$262` (`global`, `evalScript`, `detachArrayBuffer`, `gc`) and the command's
/// `console`; both printers append to the outcome's output. Imports are files relative to the importer. The
/// rejection of a module's evaluation is an error, and any other unhandled rejection is not. The worker's parent
/// enforces the time limit.
pub fn run(job: &Job) -> Outcome {
    let files = FolderLoader::new("/").expect("the root folder exists");
    let mut builder =
        Runtime::builder(&Engine::new()).module_loader(files).memory_limit(MEMORY_LIMIT).jit(match job.mode.jit {
            Jit::Auto => windlass::Jit::Auto,
            Jit::Off => windlass::Jit::Off,
            Jit::Eager => windlass::Jit::Eager,
        });
    if let Some(interval) = job.mode.gc_stress {
        builder = builder.gc_stress(interval.get());
    }
    if job.mode.gc_verify {
        builder = builder.gc_verify();
    }
    let (printer, printed) = channel();
    let (mut rt, mut phase) = (builder.console(Entries(printer.clone())).build(), Phase::Runtime);
    let result = define_globals(&mut rt, printer).and_then(|()| execute(&mut rt, job, &mut phase));
    let error = result.err().map(|error| describe(&mut rt, &error, phase));
    Outcome { output: printed.try_iter().collect(), error }
}

/// Takes what the console writes, which is one call's lines at a time.
struct Entries(Sender<String>);

impl Write for Entries {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let entry = String::from_utf8_lossy(bytes.strip_suffix(b"\n").unwrap_or(bytes));
        self.0.send(entry.into()).map(|()| bytes.len()).map_err(io::Error::other)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// The name that the loader gives the file, since a module may import itself.
fn name_of(source: &Source) -> String {
    source.path.canonicalize().as_ref().unwrap_or(&source.path).to_string_lossy().into_owned()
}

fn execute(rt: &mut Runtime, job: &Job, phase: &mut Phase) -> Result<(), Error> {
    job.preludes.iter().try_for_each(|prelude| rt.eval_named(&name_of(prelude), &prelude.text))?;
    *phase = Phase::Parse;
    if !job.is_module {
        let script = rt.compile(&name_of(&job.main), &job.main.text)?;
        *phase = Phase::Runtime;
        return rt.run(&script);
    }
    let module = rt.compile_module(&name_of(&job.main), &job.main.text)?;
    *phase = Phase::Resolution;
    block_on(rt.link_module(&module))?;
    *phase = Phase::Runtime;
    rt.run_module(&module).map(drop)
}

fn define_globals(rt: &mut Runtime, printer: Sender<String>) -> Result<(), Error> {
    let print =
        move |cx: &mut Context, Rest(values): Rest<Value>| printer.send(cx.format(&values)?).map_err(Error::host);
    let (host, global) = (Object::new(rt)?, rt.globals());
    host.set(rt, "global", &global)?;
    host.set_function(rt, "evalScript", |cx: &mut Context, source: String| cx.eval::<Value>(&source))?;
    host.set_function(rt, "detachArrayBuffer", |cx: &mut Context, buffer: ArrayBuffer| buffer.detach(cx).map(drop))?;
    host.set_function(rt, "gc", |cx: &mut Context| cx.collect_garbage())?;
    global.set_function(rt, "print", print)?;
    global.set(rt, "$262", host)
}

fn describe(rt: &mut Runtime, error: &Error, phase: Phase) -> Thrown {
    let Some(exception) = error.exception() else {
        return Thrown { phase, name: "Stopped".into(), message: error.to_string() };
    };
    let thrown = exception.value().and_then(Value::as_object);
    let name = thrown.and_then(|thrown| thrown.get::<Object>(rt, "constructor").ok()?.get(rt, "name").ok());
    Thrown { phase, name: name.unwrap_or_else(|| exception.name().into()), message: exception.message().into() }
}
