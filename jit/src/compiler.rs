//! One runtime's compilations: it builds each graph, has it compiled, and installs the code if that is still valid.

use crate::admission::{Admission, Effort};
use crate::backend::{Executable, backend};
use crate::ir::{Convention, Graph};
use crate::listing::Listing;
use crate::lower::{self, Addresses};
use crate::queue::{self, Heat};
use crate::runtime::ExitTable;
use crate::{Options, build, passes};
use std::io::Write;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};
use windlass_vm::tier::{self, Code, FrameEntry, ResumeEntry, Start};
use windlass_vm::{CellType, Closure, Entry, FunctionInfo, Value, Vm};

type Mailbox = Mutex<Vec<Finished>>;

pub struct Compiler {
    options: Options,
    pending: Vec<(Code, Heat)>,
    mailbox: Option<Arc<Mailbox>>,
    admission: Admission,
}

// SAFETY: the cells belong to the runtime that owns this.
unsafe impl Send for Compiler {}

struct Job {
    graph: Graph,
    effort: Effort,
    addresses: Addresses,
    exits: Box<ExitTable>,
    name: String,
    listing: Option<Listing>,
    perf_map: bool,
    verifies: bool,
}

/// What a [`Code`] owns.
struct Machine {
    executable: Executable,
    exits: Box<ExitTable>,
    convention: Convention,
    effort: Effort,
}

struct Finished {
    code: usize,
    machine: Option<Machine>,
    time: Duration,
}

impl Job {
    fn run(self) -> Finished {
        let (started, code) = (Instant::now(), self.addresses.code);
        Finished { code, machine: self.compile(), time: started.elapsed() }
    }

    fn compile(mut self) -> Option<Machine> {
        let backend = backend()?;
        let needs = passes::optimize(&mut self.graph, self.verifies);
        let function =
            lower::lower(&self.graph, &needs, self.addresses, &mut self.exits, backend, self.listing.is_some());
        if let Some(listing) = &self.listing {
            listing.ir(&self.name, &self.graph);
            listing.clif(&self.name, &function);
        }
        let symbol = format!("js:{}", self.name);
        let mut executable = Executable::new(&backend.isa, &symbol, function, self.listing.is_some())?;
        if let Some((listing, text)) = self.listing.zip(executable.listing.take()) {
            listing.assembly(&self.name, &text);
        }
        if self.perf_map {
            let line = format!("{:x} {:x} {symbol}\n", executable.address, executable.size);
            let path = format!("/tmp/perf-{}.map", std::process::id());
            // A profile without names is no reason to stop the script.
            let _ = std::fs::File::options()
                .create(true)
                .append(true)
                .open(path)
                .and_then(|mut file| file.write_all(line.as_bytes()));
        }
        Some(Machine { executable, exits: self.exits, convention: self.graph.convention, effort: self.effort })
    }
}

impl Compiler {
    pub fn new(options: Options) -> Compiler {
        Compiler { options, pending: vec![], mailbox: None, admission: Admission::default() }
    }

    /// Gives `None` if the function must ask again.
    fn effort(&mut self, info: FunctionInfo, start: Start) -> Option<Effort> {
        let effort = match self.options.warm_up {
            Some(calls) if calls % 2 == 1 => Effort::Quick(calls.into()),
            _ => self.admission.decide(self.pending.len(), info.history())?,
        };
        let is_first = start == Start::Call && info.code().is_none();
        Some(if is_first && info.function().body().is_some_and(build::can_gain) { effort } else { Effort::Full })
    }

    fn prepare(&self, vm: &mut Vm, code: Code, closure: Closure, effort: Effort) -> Job {
        let (graph, sites) = build::build(vm, code, closure, effort);
        let function = code.info().function();
        let dump = self.options.dump.as_ref().filter(|(name, _)| name == "*" || function.is_called(name));
        let is_named = dump.is_some() || self.options.perf_map;
        let address = std::ptr::from_mut(vm) as usize;
        Job {
            graph,
            effort,
            addresses: Addresses {
                vm: address,
                code: code.cell().address(),
                sites: sites.as_ptr() as usize,
                hash_seed: vm.hash_seed,
                countdown: vm.tiering.forced_exits.map(|_| address + std::mem::offset_of!(Vm, tiering.countdown)),
            },
            listing: dump.map(|(_, log)| Listing::new(log.clone(), &sites)),
            exits: Box::new(ExitTable::new(sites)),
            name: if is_named { code.describe() } else { String::new() },
            perf_map: self.options.perf_map,
            verifies: cfg!(debug_assertions) || self.options.eager,
        }
    }
}

fn install(vm: &mut Vm, code: Code, finished: Finished) {
    vm.tiering.counters.compile_time += finished.time;
    let Some(machine) = finished.machine else { return code.info().history().give_up() };
    if !code.is_valid() {
        return;
    }
    let (address, convention, size) = (machine.executable.address, machine.convention, machine.executable.size);
    vm.tiering.counters.optimized_functions += 1;
    let mut manner = "";
    if let (Effort::Quick(runs), Some(feedback)) = (machine.effort, code.info().existing_feedback()) {
        feedback.set_budget(runs);
        manner = " quickly";
    }
    vm.tiering.trace(|| format!("optimized {}{manner}: {size} bytes in {:.1?}", code.describe(), finished.time));
    let bytes = size.next_multiple_of(4096) + machine.exits.bytes();
    // SAFETY: lowering gave the function the signature of its convention, and the code owns it.
    let entrance = unsafe {
        match convention {
            Convention::Direct(_) => tier::Entrance::Direct(address as *const u8),
            Convention::Generic => tier::Entrance::Generic(std::mem::transmute::<usize, Entry>(address)),
            Convention::Frame => tier::Entrance::Frame(std::mem::transmute::<usize, FrameEntry>(address)),
            Convention::Resume => tier::Entrance::Resume(std::mem::transmute::<usize, ResumeEntry>(address)),
        }
    };
    code.install(vm, entrance, Box::new(machine), bytes);
}

impl tier::Compiler for Compiler {
    fn request(&mut self, vm: &mut Vm, closure: Closure, start: Start) {
        let info = closure.info();
        if let Some((_, heat)) = self.pending.iter().find(|(code, _)| code.info() == info && code.start() == start) {
            heat.fetch_add(1, Relaxed);
            return;
        } else if info.function().body().is_none_or(|body| body.registers > build::MAX_REGISTERS)
            || self.options.never_optimize.iter().any(|name| *name == info.function().name.to_string())
            || !self.options.eager && !queue::is_available()
        {
            return info.history().give_up();
        } else if !build::has_stack(vm) || self.pending.len() > vm.memory_limit() >> 20 {
            // The graphs that wait are not charged, so their number is bounded. The function will be hot again.
            return;
        }
        let heat = Heat::new(u32::from(info.history().refusals).into());
        let Some(effort) = self.effort(info, start) else { return };
        let (started, code) = (Instant::now(), Code::new(vm, info, start));
        let job = self.prepare(vm, code, closure, effort);
        vm.tiering.counters.compile_time += started.elapsed();
        if self.options.eager {
            // The script may have used nearly all of this thread's stack.
            let finished = std::thread::scope(|scope| {
                let thread = std::thread::Builder::new().stack_size(16 << 20).spawn_scoped(scope, || job.run());
                thread.ok().map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            });
            return finished.into_iter().for_each(|finished| install(vm, code, finished));
        }
        let remote = vm.remote();
        let mailbox = Arc::downgrade(self.mailbox.get_or_insert_default());
        self.pending.push((code, heat.clone()));
        queue::submit(heat, move || {
            if let Some(mailbox) = mailbox.upgrade() {
                let finished = job.run();
                mailbox.lock().unwrap_or_else(PoisonError::into_inner).push(finished);
                remote.with(|signals| signals.wake());
            }
        });
    }

    fn request_pattern(&mut self, program: Arc<windlass_regexp::Program>, wide: bool) {
        crate::regexp::request(program, wide, self.options.eager);
    }

    fn install_finished(&mut self, vm: &mut Vm) {
        let Some(mailbox) = &self.mailbox else { return };
        let all = std::mem::take(&mut *mailbox.lock().unwrap_or_else(PoisonError::into_inner));
        for finished in all {
            let position = self.pending.iter().position(|(code, _)| code.cell().address() == finished.code);
            install(vm, self.pending.swap_remove(position.expect("it was requested")).0, finished);
        }
    }

    fn trace(&mut self, visit: &mut dyn FnMut(&mut u64)) {
        self.pending.iter().for_each(|&(code, _)| visit(&mut Value::from(code).bits()));
    }
}
