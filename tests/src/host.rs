//! The one place where the runners touch the engine.

use std::io::{self, Write};
use std::sync::LazyLock;
use std::sync::mpsc::{Sender, channel};

use windlass::{
    ArrayBuffer, Context, Engine, Error, FolderLoader, Object, Rest, Runtime, RuntimeBuilder, TierStats, Value,
    block_on,
};

use crate::job::{Jit, Job, Mode, Outcome, Phase, Source, Thrown, Tiers};

const MEMORY_LIMIT: usize = 1 << 30;

/// Runs a job in a fresh runtime, in the job's mode and under a memory limit, until the job queue is empty.
///
/// The runtime has test262's `print` and `$262` (`global`, `evalScript`, `detachArrayBuffer`, `gc`) and the command's
/// `console`; both printers append to the outcome's output. Imports are files relative to the importer. The
/// rejection of a module's evaluation is an error, and any other unhandled rejection is not. The worker's parent
/// enforces the time limit.
pub fn run(job: &Job) -> Outcome {
    let (printer, printed) = channel();
    let (mut rt, mut phase) = (builder(&job.mode).console(Entries(printer.clone())).build(), Phase::Runtime);
    let result = define_globals(&mut rt, printer).and_then(|()| execute(&mut rt, job, &mut phase));
    let error = result.err().map(|error| describe(&mut rt, &error, phase));
    let TierStats { optimized_functions, loop_entries, deoptimizations, invalidations, .. } = rt.tier_stats();
    let tiers = Tiers { compilations: optimized_functions, loop_entries, deoptimizations, invalidations };
    Outcome { output: printed.try_iter().collect(), error, tiers }
}

fn builder(mode: &Mode) -> RuntimeBuilder {
    // Its cache spares each job the parsing of the preludes.
    static ENGINE: LazyLock<Engine> = LazyLock::new(Engine::new);
    let files = FolderLoader::new("/").expect("the root folder exists");
    let mut builder = Runtime::builder(&ENGINE).module_loader(files).memory_limit(MEMORY_LIMIT).jit(match mode.jit {
        Jit::Auto => windlass::Jit::Auto,
        Jit::Off => windlass::Jit::Off,
        Jit::Eager => windlass::Jit::Eager,
    });
    if let Some(interval) = mode.gc_stress {
        builder = builder.gc_stress(interval.get());
    }
    if mode.gc_verify {
        builder = builder.gc_verify();
    }
    if let Some(interval) = mode.deopt_every {
        builder = builder.deopt_every(interval);
    }
    if let Some(calls) = mode.warm_up {
        builder = builder.warm_up(calls);
    }
    if mode.no_caches {
        builder = builder.no_caches();
    }
    mode.never_optimize.iter().fold(builder, |builder, function| builder.never_optimize(function))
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
