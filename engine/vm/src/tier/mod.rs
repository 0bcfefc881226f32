//! The interpreter's side of the optimizing tier: when to compile, and how compiled code is entered and given up.

mod code;
mod direct;

pub use code::{Activation, Code, Entrance, FrameEntry, ResumeEntry, Site};
pub(crate) use code::{TRACED_END, drop_code};
pub use direct::MAX_DIRECT_PARAMETERS;
pub(crate) use direct::bridge;

use crate::frame::Frame;
use crate::{CellType, Closure, Feedback, Value, Vm};
use std::sync::Arc;
use windlass_bytecode::{Body, Slot};

/// What the optimizing compiler provides to one runtime.
pub trait Compiler: Send {
    /// Says that a function is hot. Must run no script and not collect.
    fn request(&mut self, vm: &mut Vm, closure: Closure, start: Start);
    /// Installs the code that has been compiled since the last call. The compiler thread asks for a call through
    /// [`Signals::wake`](crate::limits::Signals::wake).
    fn install_finished(&mut self, vm: &mut Vm);
    /// Says that a regular expression is hot, on UTF-16 subjects if `wide`. Its machine code goes into the program.
    fn request_pattern(&mut self, program: std::sync::Arc<windlass_regexp::Program>, wide: bool);
    /// Visits the cells that compilations in progress hold.
    fn trace(&mut self, visit: &mut dyn FnMut(&mut u64));
}

/// Where compiled code starts.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Start {
    Call,
    /// At the start of a loop, at `offset` of an interpreter frame. The code goes in `slot`.
    Frame {
        offset: u32,
        slot: Slot,
    },
    /// After the `Suspend` at `offset`, with the registers that a coroutine has saved. The code goes in `slot`.
    Resume {
        offset: u32,
        slot: Slot,
    },
}

/// What the optimizing tier has done for one runtime.
#[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
pub struct Counters {
    /// Compilations that were installed, whether for calls, loops or resumptions.
    pub optimized_functions: u64,
    /// Times that a running loop entered compiled code.
    pub loop_entries: u64,
    /// Times that compiled code failed a guard or reached code that had never run.
    pub deoptimizations: u64,
    /// Compilations that were given up because something they relied on changed.
    pub invalidations: u64,
    /// The time that compiling took, on all threads.
    pub compile_time: std::time::Duration,
}

/// Receives one line, or one listing, at a time.
pub type Log = Arc<dyn Fn(&str) + Send + Sync>;

#[derive(Default)]
pub struct Tiering {
    pub counters: Counters,
    pub compiler: Option<Box<dyn Compiler>>,
    /// Every compilation that may still run. Weak.
    pub(crate) codes: Vec<Code>,
    /// Whether any has pinned a cell since they were last let go.
    pub(crate) has_pins: bool,
    /// Compile after a couple of calls or iterations, for testing.
    pub eager: bool,
    /// How many calls make a function hot, in place of the usual budget, for testing.
    pub warm_up: Option<u16>,
    pub log: Option<Log>,
    /// Every how many guards compiled code exits on purpose, for testing, and how many are left until then.
    pub forced_exits: Option<u32>,
    pub countdown: u32,
    /// How many budgets have run out, up to [`Tiering::PROBATION`].
    spent_budgets: u8,
}

impl Tiering {
    /// What a call takes from its function's budget. An iteration of a loop takes one.
    pub(crate) const CALL_COST: i32 = 4;
    /// How many budgets a runtime uses up before it compiles anything. The first compilation also costs it stubs and
    /// code pages, which a runtime that only loads a library and answers a request never earns back.
    const PROBATION: u8 = 6;

    pub(crate) fn first_budget(&self, body: &Body) -> i32 {
        match self.warm_up {
            Some(calls) => i32::from(calls) * Tiering::CALL_COST,
            None => 1200 + body.code.len().min(1 << 20) as i32,
        }
    }

    /// Code that keeps being discarded has to earn each further compilation with more time in the interpreter.
    fn refill(&self, feedback: Feedback) {
        let doublings = feedback.info().history().discards.saturating_sub(4).min(20);
        let budget = i64::from(self.first_budget(feedback.body())) << doublings;
        feedback.head().budget = budget.try_into().unwrap_or(i32::MAX);
    }

    pub fn trace(&self, line: impl FnOnce() -> String) {
        if let Some(log) = &self.log {
            log(&line());
        }
    }
}

/// How a function has fared in compiled code.
#[derive(Default)]
pub struct History {
    /// The instructions at which a guard has failed.
    exits: Box<[u32]>,
    /// Where and why compiled code was given up, for people.
    pub reasons: Vec<(u32, &'static str)>,
    /// The number of calls when the function was last found hot.
    calls: u32,
    discards: u8,
    /// How often the compiler has been too busy for it since it last took it.
    pub refusals: u8,
    is_given_up: bool,
}

impl History {
    pub fn has_exit(&self, offset: u32) -> bool {
        self.exits.contains(&offset)
    }

    /// Says whether a guard has failed at this instruction before.
    pub fn note_exit(&mut self, offset: u32) -> bool {
        let known = self.has_exit(offset);
        if !known {
            self.exits = self.exits.iter().copied().chain([offset]).collect();
        }
        known
    }

    /// Leaves the function to the interpreter for good.
    pub fn give_up(&mut self) {
        self.is_given_up = true;
    }
}

impl Vm {
    /// Lends out the compiler, if there is one.
    pub(crate) fn with_compiler(&mut self, work: impl FnOnce(&mut dyn Compiler, &mut Vm)) {
        if let Some(mut compiler) = self.tiering.compiler.take() {
            work(&mut *compiler, self);
            self.tiering.compiler = Some(compiler);
        }
    }

    /// Called when a function has used up its budget. A loop gets code of its own only if one call has stayed in it
    /// for a whole budget; otherwise the next call is soon enough.
    pub(crate) fn note_hot(&mut self, feedback: Feedback, callee: Value, mut start: Start) {
        self.tiering.refill(feedback);
        let (info, calls) = (feedback.info(), feedback.calls());
        let is_called = std::mem::replace(&mut info.history().calls, calls) != calls && calls > 1;
        if let Start::Frame { slot, .. } = start
            && info.function().coroutine.is_none()
            && is_called
            && (!self.tiering.eager || feedback.get(slot).is_some())
        {
            start = Start::Call;
        }
        if self.tiering.spent_budgets < Tiering::PROBATION && self.tiering.warm_up.is_none() && !self.tiering.eager {
            self.tiering.spent_budgets += 1;
            return;
        }
        let has_code = match start {
            Start::Call => info.code().is_some(),
            Start::Frame { slot, .. } | Start::Resume { slot, .. } => feedback.get(slot).is_some(),
        };
        if !has_code && !info.history().is_given_up {
            self.with_compiler(|compiler, vm| compiler.request(vm, Closure::assume(callee), start));
        }
    }

    /// Called by code that was compiled in haste, after each so many runs.
    pub fn note_still_hot(&mut self, callee: Closure, runs: i32) {
        let info = callee.info();
        info.existing_feedback().expect("a compiled function has run").set_budget(runs);
        if !info.history().is_given_up {
            self.with_compiler(|compiler, vm| compiler.request(vm, callee, Start::Call));
        }
    }

    /// Counts an entry into compiled code from a loop, which brings the compilation of the whole function nearer.
    pub(crate) fn note_loop_entry(&mut self, feedback: Feedback) {
        self.tiering.counters.loop_entries += 1;
        feedback.head().budget = feedback.head().budget.min(self.tiering.first_budget(feedback.body())) / 2 - 1;
    }

    /// The innermost interpreter frame, which is null if there is none.
    pub fn running_frame(&self) -> Frame {
        self.frame
    }

    /// Drops the frames that were pushed since [`Vm::running_frame`] gave this one.
    pub fn unwind_to(&mut self, frame: Frame) {
        self.frame = frame;
    }

    /// The instruction of the compiled code that has called a helper.
    pub fn calling_instruction(&self) -> (Feedback, u32) {
        // SAFETY: an activation stays linked only while its native frame exists.
        let site = unsafe { self.activation.as_ref() }.expect("compiled code is calling").site();
        (site.feedback(), site.offset)
    }
}
