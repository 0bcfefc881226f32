//! The interpreter's side of the optimizing tier: when to compile, and how compiled code is entered and given up.

use crate::cell::{Cell, Kind, cell_type};
use crate::frame::Frame;
use crate::watch::Subject;
use crate::{Closure, Completion, Entry, Feedback, FunctionInfo, Value, Vm};
use std::any::Any;
use windlass_bytecode::{Body, Slot};

/// What the optimizing compiler provides to one runtime.
pub trait Compiler: Send {
    /// Says that a function is hot. Must run no script and not collect.
    fn request(&mut self, vm: &mut Vm, closure: Closure, start: Start);
    /// Installs the code that has been compiled since the last call. The compiler thread asks for a call through
    /// [`Signals::wake`](crate::limits::Signals::wake).
    fn install_finished(&mut self, vm: &mut Vm);
    /// Says that a regular expression is hot, on UTF-16 subjects if `wide`. Its machine code goes into the program.
    fn request_pattern(&mut self, _program: std::sync::Arc<windlass_regexp::Program>, _wide: bool) {}
    /// Visits the cells that compilations in progress hold.
    fn trace(&mut self, visit: &mut dyn FnMut(&mut u64));
}

/// Where compiled code starts.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Start {
    Call,
    /// At `offset` of an interpreter frame: the start of a loop, or what follows a `Suspend`. The code goes in `slot`.
    Frame {
        offset: u32,
        slot: Slot,
    },
}

/// Runs the rest of an interpreter frame, whose registers it reads. Gives the function's result, or the hole if it has
/// written registers back and told the frame where to continue. An exception that it gives has left the function.
pub type FrameEntry = unsafe extern "C-unwind" fn(&mut Vm, Frame) -> Completion;

/// A compiled function's record of its place, on its native frame.
#[repr(C)]
pub struct Activation {
    pub site: *const Site,
    pub previous: *const Activation,
}

impl Activation {
    pub(crate) fn site(&self) -> &Site {
        // SAFETY: sites belong to their code, which its activations keep alive.
        unsafe { &*self.site }
    }
}

/// A place at which compiled code calls out.
pub struct Site {
    pub code: Code,
    /// The functions that are running there, innermost first, each with the offset of its instruction.
    pub frames: Box<[(FunctionInfo, u32)]>,
}

cell_type! {
    /// One compilation. Never moves. Its tag is one until it is invalidated, which running code tests.
    Code
}

const INFO: usize = 1;
const KEPT: usize = 2;
pub(crate) const TRACED_END: u32 = 3;

struct Data {
    start: Start,
    frame_entry: Option<FrameEntry>,
    /// The compiler's own: machine code, sites and exits.
    machine: Option<Box<dyn Any + Send>>,
}

pub(crate) unsafe fn drop_code(cell: windlass_gc::Cell) {
    // SAFETY: the collector calls this once for each such cell.
    unsafe { Cell(cell).word(TRACED_END as usize).cast::<Data>().drop_in_place() }
}

impl Code {
    pub fn new(vm: &mut Vm, info: FunctionInfo, start: Start) -> Code {
        let cell = vm.alloc_fixed(Kind::Code, 1, TRACED_END as usize + size_of::<Data>().div_ceil(8));
        // SAFETY: the cell has room for the data.
        unsafe {
            cell.word(TRACED_END as usize).cast::<Data>().write(Data { start, frame_entry: None, machine: None })
        };
        cell.set(vm, INFO, info);
        Code(cell)
    }

    fn data<'a>(self) -> &'a mut Data {
        // SAFETY: the data was written when the cell was made, and callers use the reference at once.
        unsafe { &mut *self.0.word(TRACED_END as usize).cast() }
    }

    pub fn info(self) -> FunctionInfo {
        self.0.load(INFO)
    }

    #[inline]
    pub fn is_valid(self) -> bool {
        self.0.tag() != 0
    }

    pub(crate) fn runs_in_frame(self) -> bool {
        self.data().start != Start::Call
    }

    pub(crate) fn frame_entry(self) -> FrameEntry {
        self.data().frame_entry.expect("only installed code is in a slot")
    }

    /// Keeps cells alive for as long as the code is.
    pub fn keep(self, vm: &mut Vm, cells: crate::Slots) {
        self.0.set(vm, KEPT, cells);
    }

    pub fn install(self, vm: &mut Vm, machine: Box<dyn Any + Send>, entry: Entry, direct: *const u8) {
        self.data().machine = Some(machine);
        self.info().install(vm, self, entry, direct);
    }

    pub fn install_in_frame(self, vm: &mut Vm, machine: Box<dyn Any + Send>, entry: FrameEntry) {
        (self.data().machine, self.data().frame_entry) = (Some(machine), Some(entry));
        if let (Start::Frame { slot, .. }, Some(feedback)) = (self.data().start, self.info().existing_feedback()) {
            feedback.set(vm, slot, self);
        }
    }

    pub(crate) fn invalidate(self, _vm: &mut Vm, _cause: Subject) {
        self.discard();
    }

    /// Stops the code from being entered, and tells its activations to leave it.
    pub fn discard(self) {
        self.0.set_tag(0);
        match (self.data().start, self.info().existing_feedback()) {
            (Start::Call, _) if self.info().code() == Some(self) => self.info().uninstall(),
            (Start::Frame { slot, .. }, Some(feedback)) if feedback.get(slot) == Some(self.into()) => {
                feedback.clear(slot)
            }
            _ => {}
        }
    }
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

#[derive(Default)]
pub struct Tiering {
    pub counters: Counters,
    pub compiler: Option<Box<dyn Compiler>>,
    /// Compile after a couple of calls or iterations, for testing.
    pub eager: bool,
}

impl Tiering {
    /// What a call takes from its function's budget. An iteration of a loop takes one.
    pub(crate) const CALL_COST: i32 = 4;

    pub(crate) fn first_budget(&self, body: &Body) -> i32 {
        if self.eager { 2 * Tiering::CALL_COST } else { 2000 + body.code.len() as i32 }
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

    /// Called when a function has used up its budget.
    pub(crate) fn note_hot(&mut self, feedback: Feedback, callee: Value, start: Start) {
        feedback.head().budget = self.tiering.first_budget(feedback.body());
        self.with_compiler(|compiler, vm| compiler.request(vm, crate::CellType::assume(callee), start));
    }
}
