//! A compilation, from its request until the collector frees its machine code.

use super::{Start, direct};
use crate::cell::{Cell, Kind, cell_type};
use crate::frame::Frame;
use crate::watch::Subject;
use crate::{Completion, Entry, Feedback, FunctionInfo, Slots, Value, Vm};
use std::any::Any;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Runs the rest of an interpreter frame, whose registers it reads. Gives the function's result, or the hole if it has
/// written registers back and told the frame where to continue. An exception that it gives has left the function.
pub type FrameEntry = unsafe extern "C-unwind" fn(&mut Vm, Frame) -> Completion;

/// `(vm, coroutine, value, mode)` runs a coroutine until it stops again or is done. The mode is an int32.
pub type ResumeEntry = unsafe extern "C-unwind" fn(&mut Vm, crate::Object, Value, Value) -> Completion;

pub enum Entrance {
    Direct(*const u8),
    Generic(Entry),
    Frame(FrameEntry),
    Resume(ResumeEntry),
}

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

/// An instruction in compiled code.
pub struct Site {
    pub code: Code,
    pub function: FunctionInfo,
    pub offset: u32,
    /// If the function is inlined, how many places earlier its call stands in the code's list of sites. Else zero.
    pub distance_to_caller: u32,
}

impl Site {
    pub fn feedback(&self) -> Feedback {
        self.function.existing_feedback().expect("a compiled function has run")
    }

    /// This site, then those of the calls that it is inlined in.
    pub fn frames(&self) -> impl Iterator<Item = &Site> {
        std::iter::successors(Some(self), |&site| {
            // SAFETY: the caller's site is in the same list.
            let caller = unsafe { &*std::ptr::from_ref(site).sub(site.distance_to_caller as usize) };
            (site.distance_to_caller != 0).then_some(caller)
        })
    }

    /// Discards the code for a guard that has failed here, and keeps the reason for the tools.
    pub fn deoptimize(&self, vm: &mut Vm, reason: &'static str) {
        vm.tiering.counters.deoptimizations += 1;
        let at = || place(self.function, self.feedback().body().position(self.offset));
        vm.tiering.trace(|| format!("deoptimized {} at {}: {reason}", self.code.describe(), at()));
        let reasons = &mut self.function.history().reasons;
        reasons.extend(Some((self.offset, reason)).filter(|entry| !reasons.contains(entry)));
        vm.caches.register(self.feedback());
        self.code.discard(vm);
    }
}

fn place(info: FunctionInfo, position: u32) -> String {
    let source = &info.function().source;
    let location = source.location(position);
    format!("{}:{}:{}", source.name(), location.line, location.column)
}

cell_type! {
    /// Never moves. Its tag is one until it is invalidated, which running code tests.
    Code
}

const INFO: usize = 1;
const KEPT: usize = 2;
pub(crate) const TRACED_END: u32 = 3;

struct Data {
    start: Start,
    frame_entry: Option<FrameEntry>,
    resume_entry: Option<ResumeEntry>,
    machine: Option<Machine>,
}

/// The compiler's own data, and what it was charged.
struct Machine {
    _owned: Box<dyn Any + Send>,
    bytes: usize,
    account: Arc<AtomicUsize>,
}

impl Drop for Machine {
    fn drop(&mut self) {
        self.account.fetch_sub(self.bytes, Relaxed);
    }
}

pub(crate) unsafe fn drop_code(cell: windlass_gc::Cell) {
    // SAFETY: the collector calls this once for each such cell.
    unsafe { Cell(cell).word(TRACED_END as usize).cast::<Data>().drop_in_place() }
}

impl Code {
    pub fn new(vm: &mut Vm, info: FunctionInfo, start: Start) -> Code {
        let cell = vm.alloc_fixed(Kind::Code, 1, TRACED_END as usize + size_of::<Data>().div_ceil(8));
        let data = Data { start, frame_entry: None, resume_entry: None, machine: None };
        // SAFETY: the cell has room for the data.
        unsafe { cell.word(TRACED_END as usize).cast::<Data>().write(data) };
        cell.set(vm, INFO, info);
        vm.tiering.codes.push(Code(cell));
        Code(cell)
    }

    fn data<'a>(self) -> &'a mut Data {
        // SAFETY: the data was written when the cell was made, and callers use the reference at once.
        unsafe { &mut *self.0.word(TRACED_END as usize).cast() }
    }

    pub fn info(self) -> FunctionInfo {
        self.0.load(INFO)
    }

    pub fn start(self) -> Start {
        self.data().start
    }

    #[inline]
    pub fn is_valid(self) -> bool {
        self.0.tag() != 0
    }

    pub(crate) fn frame_entry(self) -> FrameEntry {
        self.data().frame_entry.expect("only installed code is in a slot")
    }

    #[inline]
    pub(crate) fn resume_entry(self) -> ResumeEntry {
        self.data().resume_entry.expect("only installed code is in a slot")
    }

    /// The function's name, and where the code starts.
    pub fn describe(self) -> String {
        let (info, function) = (self.info(), self.info().function());
        let name = Some(function.shown_name()).filter(|name| !name.is_empty());
        let name = name.as_deref().unwrap_or("<anonymous>");
        match (self.start(), function.body()) {
            (Start::Frame { offset, .. } | Start::Resume { offset, .. }, Some(body)) => {
                format!("{name} (from {})", place(info, body.position(offset)))
            }
            _ => format!("{name} ({})", place(info, function.span.start)),
        }
    }

    /// Keeps cells alive and in place for as long as the code is. Never collects.
    pub fn keep(self, vm: &mut Vm, cells: &[Value]) {
        let kept = vm.alloc_bounded(Kind::Slots, cells.len() as u32, (Slots::FIRST + cells.len()).max(2));
        kept.set_bits(Slots::FIRST, 0);
        kept.write(vm, Slots::FIRST, cells);
        self.0.set(vm, KEPT, kept);
        self.pin_constants(vm);
    }

    fn pin_constants(self, vm: &mut Vm) {
        let kept = self.0.load_optional(KEPT).map_or(&[][..], Slots::values);
        kept.iter().filter_map(|value| value.as_cell()).for_each(|cell| vm.heap.pin(cell.0));
        vm.tiering.has_pins = true;
    }

    /// Sends calls, or the loop or resumption that asked, to the machine code. `owned` takes `bytes` of memory.
    pub fn install(self, vm: &mut Vm, entrance: Entrance, owned: Box<dyn Any + Send>, bytes: usize) {
        vm.heap.charge_external(bytes);
        self.data().machine = Some(Machine { _owned: owned, bytes, account: vm.heap.external_counter() });
        let (info, feedback) = (self.info(), self.info().existing_feedback().expect("a compiled function has run"));
        let parameters = feedback.body().parameters;
        match (entrance, self.start()) {
            (Entrance::Direct(entry), _) => info.install(vm, self, direct::adapter(parameters), entry),
            (Entrance::Generic(entry), _) => info.install(vm, self, entry, direct::bridge(parameters)),
            (Entrance::Frame(entry), Start::Frame { slot, .. }) => {
                self.data().frame_entry = Some(entry);
                feedback.set(vm, slot, self);
            }
            (Entrance::Resume(entry), Start::Resume { slot, .. }) => {
                self.data().resume_entry = Some(entry);
                feedback.set(vm, slot, self);
            }
            (Entrance::Frame(_) | Entrance::Resume(_), _) => unreachable!("the entrance suits the start"),
        }
    }

    pub(crate) fn invalidate(self, vm: &mut Vm, cause: Subject) {
        if self.is_valid() {
            vm.tiering.counters.invalidations += 1;
            vm.tiering.trace(|| format!("invalidated {}: {}", self.describe(), cause.describe_change()));
            self.discard(vm);
        }
    }

    /// Stops the code from being entered, and tells its activations to leave it.
    pub fn discard(self, vm: &Vm) {
        self.0.set_tag(0);
        if self.data().machine.is_none() {
            // It will never run, but may wait long in the compiler's queue.
            self.0.set_bits(KEPT, 0);
        }
        let (info, feedback) = (self.info(), self.info().existing_feedback().expect("a compiled function has run"));
        info.history().discards = info.history().discards.saturating_add(1);
        vm.tiering.refill(feedback);
        match self.start() {
            Start::Call if info.code() == Some(self) => info.uninstall(),
            Start::Frame { slot, .. } | Start::Resume { slot, .. } if feedback.get(slot) == Some(self.into()) => {
                feedback.clear(slot)
            }
            _ => {}
        }
    }
}

impl Vm {
    /// Gives up all compiled code, so that its constants can move again. Only those of code that is running stay pinned.
    pub(crate) fn release_constants(&mut self) {
        for index in 0..self.tiering.codes.len() {
            let code = self.tiering.codes[index];
            if code.is_valid() {
                code.discard(self);
            }
        }
        self.collect(windlass_gc::Collection::Full);
        self.heap.unpin_all();
        self.tiering.has_pins = false;
        (0..self.tiering.codes.len()).for_each(|index| self.tiering.codes[index].pin_constants(self));
    }
}
