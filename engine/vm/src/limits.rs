//! How a script is kept within its stack, its time and its memory.
//!
//! One word is the native stack's limit and, when it is all ones, a request to look up: for a collection, finished
//! code or the end of the script. That end is no exception. It lasts until the outermost call from the host returns,
//! and nothing can catch it.
//!
//! Straight-line code has no polls, and neither has a loop over a call's arguments. So an operation whose time depends
//! on the size of a value checks for the end at least once, however it is reached.

use crate::{Result, Throw, Vm};
use std::ops::Range;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicU8, AtomicUsize};
use std::sync::{Arc, Mutex, PoisonError};
use windlass_bytecode::{CompileError, CompileErrorKind, Limits};
use windlass_gc::{Collection, platform};

/// The native stack that is kept free for work that does not check it: raising an error, a collection, a library call.
const STACK_RESERVE: usize = if cfg!(debug_assertions) { 96 << 10 } else { 48 << 10 };
/// More native stack than this only makes endless recursion slower to end.
const MAX_STACK: usize = 4 << 20;

/// A heap that has just shrunk takes a block for each of its spaces before it can do anything.
const MIN_MARGIN: usize = 112 << 10;
/// What the partly filled blocks of even the smallest heap may take.
const MIN_WASTE: usize = 64 << 10;
/// The least room that a host gets in which to clean up after a script that ran out of memory.
const MIN_RESERVE: usize = 16 << 10;

/// How many steps of simple work may pass without a check.
pub const PIECE: usize = 1 << 18;

/// The parts of a range, none longer than [`PIECE`].
#[inline]
pub fn pieces(range: Range<usize>) -> impl DoubleEndedIterator<Item = Range<usize>> {
    let end = range.end;
    range.step_by(PIECE).map(move |start| start..end.min(start + PIECE))
}

/// The lowest address of this thread's stack that work which begins at `base` may reach.
#[inline]
pub fn stack_limit_below(base: usize) -> usize {
    (platform::stack_bounds().start + STACK_RESERVE).max(base.saturating_sub(MAX_STACK))
}

/// Clears what earlier calls have left where the caller's next ones will put their frames.
#[inline(never)]
pub fn wipe_native_stack() {
    std::hint::black_box(&mut [0usize; 4 << 10]);
}

/// Why a script is being ended.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[repr(u8)]
pub enum Termination {
    TimeLimit = 1,
    MemoryLimit,
    Interrupted,
    /// The host has a reason of its own, such as a panic or an exit.
    Host,
}

/// The part of a runtime that other threads write.
#[derive(Default)]
#[repr(C)]
pub struct Signals {
    pub word: AtomicUsize,
    stop: AtomicU8,
}

impl Signals {
    pub const ATTENTION: usize = usize::MAX;

    /// Makes the script's next poll take its slow path.
    #[inline]
    pub fn wake(&self) {
        self.word.store(Signals::ATTENTION, SeqCst);
    }

    /// Ends the script. The first reason stands.
    pub fn stop(&self, reason: Termination) {
        let _ = self.stop.compare_exchange(0, reason as u8, SeqCst, SeqCst);
        self.wake();
    }

    #[inline(always)]
    pub(crate) fn is_stopped(&self) -> bool {
        self.stop.load(Relaxed) != 0
    }

    /// Lets scripts run again, if they were stopped for this reason.
    pub fn withdraw(&self, reason: Termination) {
        let _ = self.stop.compare_exchange(reason as u8, 0, SeqCst, SeqCst);
    }
}

/// Lets any thread signal a runtime, for as long as that exists.
#[derive(Clone)]
pub struct Remote(pub(crate) Arc<Mutex<Option<&'static Signals>>>);

impl Remote {
    pub fn with(&self, signal: impl FnOnce(&Signals)) {
        if let Some(signals) = *self.0.lock().unwrap_or_else(PoisonError::into_inner) {
            signal(signals);
        }
    }
}

impl Vm {
    pub fn remote(&mut self) -> Remote {
        // SAFETY: the runtime is boxed, and takes the reference back under the lock when it is dropped.
        let signals = unsafe { &*std::ptr::from_ref(&self.signals) };
        self.remote.get_or_insert_with(|| Remote(Arc::new(Mutex::new(Some(signals))))).clone()
    }

    /// Belongs in every loop whose length a script decides. May collect.
    #[inline(always)]
    pub fn poll(&mut self) -> Result<()> {
        if self.needs_attention() { self.attend() } else { Ok(()) }
    }

    #[inline(always)]
    pub(crate) fn needs_attention(&self) -> bool {
        self.signals.word.load(Relaxed) == Signals::ATTENTION
    }

    /// Belongs in every recursion, and polls as well. May collect.
    #[inline(always)]
    pub fn check_stack(&mut self) -> Result<()> {
        if platform::stack_pointer() < self.signals.word.load(Relaxed) { self.attend_or_overflow() } else { Ok(()) }
    }

    /// Like [`Vm::check_stack`], for a call from the host. A runtime that has kept too much to run any script still lets
    /// the host change its properties, and so free it.
    #[inline(always)]
    pub fn check_entry(&mut self, is_outermost: bool) -> Result<()> {
        if platform::stack_pointer() >= self.signals.word.load(Relaxed) {
            Ok(())
        } else if is_outermost && self.is_on_reserve() && self.memory_used() > self.memory_allowed {
            self.check_termination()
        } else {
            self.attend_or_overflow()
        }
    }

    /// Like [`Vm::poll`], for a loop that allocates nothing or must not collect.
    #[inline(always)]
    pub fn check_termination(&self) -> Result<()> {
        if self.signals.is_stopped() { Err(Throw) } else { Ok(()) }
    }

    /// Does simple work on `0..length` in pieces, between which the script can be ended. Never collects.
    #[inline]
    pub fn in_pieces(&self, length: usize, mut work: impl FnMut(Range<usize>)) -> Result<()> {
        let mut start = 0;
        while start < length {
            self.check_termination()?;
            work(start..length.min(start + PIECE));
            start += PIECE;
        }
        Ok(())
    }

    pub fn termination(&self) -> Option<Termination> {
        use Termination::*;
        [TimeLimit, MemoryLimit, Interrupted, Host].into_iter().find(|&it| it as u8 == self.signals.stop.load(SeqCst))
    }

    pub fn terminate(&mut self, reason: Termination) -> Throw {
        self.signals.stop(reason);
        Throw
    }

    /// The lowest native stack address that recursion may reach.
    pub fn stack_limit(&self) -> usize {
        self.stack_limit
    }

    #[cold]
    pub fn attend_or_overflow(&mut self) -> Result<()> {
        if platform::stack_pointer() < self.stack_limit { Err(self.stack_overflow()) } else { self.poll() }
    }

    #[cold]
    fn attend(&mut self) -> Result<()> {
        // A reason that arrives after this store raises the word again, and one from before it is seen below.
        self.signals.word.store(self.stack_limit, SeqCst);
        if self.termination().is_some() {
            self.signals.wake();
            return Err(Throw);
        }
        self.hooks.on_poll.inspect(|hook| hook(self));
        if self.heap.wants_collection() {
            self.collect(Collection::Auto);
            self.withdraw_reserve();
            if self.is_on_reserve() || self.heap.live_bytes() > self.memory_allowed {
                self.judge_memory(0)?;
            }
        }
        self.reserve(0)?;
        self.with_compiler(|compiler, vm| compiler.install_finished(vm));
        Ok(())
    }

    /// Asks for a collection at the next poll, if the heap has grown enough.
    #[inline]
    pub(crate) fn note_growth(&mut self) {
        if self.heap.wants_collection() || self.is_judgement_due(0) {
            self.signals.word.store(Signals::ATTENTION, Relaxed);
        }
    }

    /// Makes sure that the script may have `bytes` more, or ends it. May collect.
    #[inline]
    pub fn reserve(&mut self, bytes: usize) -> Result<()> {
        if self.is_judgement_due(bytes) { self.judge_memory(bytes) } else { Ok(()) }
    }

    #[inline]
    fn is_judgement_due(&self, bytes: usize) -> bool {
        self.heap.pressure().saturating_add(bytes) > self.memory_alarm
            || self.heap.outside_bytes().saturating_add(bytes) > self.outside_alarm
    }

    /// The limit applies to what is live, so garbage alone never trips it.
    #[cold]
    fn judge_memory(&mut self, bytes: usize) -> Result<()> {
        if bytes > self.memory_limit {
            return Err(self.out_of_memory());
        } else if let Some((steps, reason)) = self.hooks.fault {
            return self.approach_fault(steps, reason);
        }
        self.collect_for_script(Collection::Full)?;
        if self.heap.pressure().saturating_add(bytes) > self.memory_limit {
            self.shrink(bytes);
            self.check_termination()?;
        }
        self.withdraw_reserve();
        if self.memory_used().saturating_add(bytes) > self.memory_allowed {
            return Err(self.out_of_memory());
        }
        // The margin keeps a script that lives close to its limit from doing nothing but collect.
        let margin = MIN_MARGIN.max(self.memory_limit / if self.is_on_reserve() { 64 } else { 8 });
        self.memory_alarm = self.memory_limit.max(self.heap.pressure().saturating_add(bytes).saturating_add(margin));
        // The least margin is meant for blocks. Under a small limit, buffers that took it all would break the bound.
        let room = self.memory_allowed.saturating_sub(self.heap.live_bytes().max(self.excess()));
        self.outside_alarm = self.heap.outside_bytes().saturating_add(room.max(bytes + self.memory_limit / 8));
        Ok(())
    }

    /// What counts against the limit after a full collection. One cell that cannot move holds a whole block, so the
    /// heap can be far bigger than what is alive in it, and then that counts.
    fn memory_used(&self) -> usize {
        self.heap.live_bytes().max(self.excess_used())
    }

    fn excess_used(&self) -> usize {
        // Under the smallest limits, the few blocks that running code pins must not end a script that is well within.
        let is_well_within = self.heap.live_bytes() < self.memory_limit / 4 * 3;
        self.excess().saturating_sub(if is_well_within { 4 * MIN_WASTE } else { 0 })
    }

    /// The heap's footprint without the free space that it may have.
    fn excess(&self) -> usize {
        self.heap.footprint().saturating_sub(self.memory_limit / 3 + MIN_WASTE)
    }

    /// Frees all that it can. Compiled code goes too, if its constants may be what leaves no room for `bytes` more.
    fn shrink(&mut self, bytes: usize) {
        self.forget_caches();
        self.collect(Collection::Shrink);
        let (held, limit) = (self.heap.pressure(), self.memory_limit);
        if self.tiering.has_pins
            && !self.signals.is_stopped()
            && held.saturating_add(bytes) > limit.max(self.heap.live_bytes() + bytes + limit / 8)
        {
            self.release_constants();
            self.collect(Collection::Shrink);
        }
    }

    /// Collects in full, unless the script is stopped before or meanwhile.
    fn collect_for_script(&mut self, kind: Collection) -> Result<()> {
        self.check_termination()?;
        self.collect(kind);
        self.check_termination()
    }

    /// For testing, ends the script after a number of polls and charges. Until then every one of them takes its slow
    /// path, and live memory is not judged.
    pub fn plan_fault(&mut self, fault: Option<(u64, Termination)>) {
        (self.hooks.fault, self.memory_alarm) = (fault, if fault.is_some() { 0 } else { self.memory_limit });
        self.signals.wake();
    }

    fn approach_fault(&mut self, steps: u64, reason: Termination) -> Result<()> {
        self.plan_fault(steps.checked_sub(1).map(|steps| (steps, reason)));
        match reason {
            _ if steps > 0 => {}
            Termination::MemoryLimit => return Err(self.out_of_memory()),
            // Like one from another thread, this signal is seen by whatever looks next.
            _ => self.signals.stop(reason),
        }
        Ok(())
    }

    fn is_on_reserve(&self) -> bool {
        self.memory_allowed > self.memory_limit
    }

    /// What may be alive if the host is to have room beyond what is now. The footprint grows by whole blocks, however
    /// little is put in them.
    fn allowance_with_reserve(&self) -> usize {
        let used = self.heap.live_bytes().max(self.excess_used() + MIN_WASTE);
        self.memory_limit.max(used + MIN_RESERVE.max(self.memory_limit / 64))
    }

    /// Takes back the reserve as the script lets go of data.
    fn withdraw_reserve(&mut self) {
        if self.allowance_with_reserve() < self.memory_allowed {
            (self.memory_allowed, self.memory_alarm) = (self.allowance_with_reserve(), self.memory_limit);
        }
    }

    /// Frees what a script that ran out of memory has left behind, once its frames are gone. If it has kept more than
    /// the limit, the host gets a reserve in which to run code that lets go of it. A script that spends the reserve gets
    /// another, up to a ceiling.
    pub fn recover_memory(&mut self) {
        self.wipe_stacks();
        self.shrink(0);
        let limit = self.memory_limit;
        self.memory_allowed = self.allowance_with_reserve().min(limit.saturating_add(limit / 4 + MIN_MARGIN));
        self.memory_alarm = limit;
        self.note_growth();
    }

    /// Stale words on either stack would be taken for roots, and one is enough to keep a whole heap.
    fn wipe_stacks(&mut self) {
        assert!(self.frame.existing().is_none(), "no script is running");
        let words = (self.registers.end.addr() - self.registers.start.addr()) / size_of::<u64>();
        // SAFETY: the stack is this call's, and holds no frame.
        let registers = unsafe { std::slice::from_raw_parts_mut(self.registers.start.cast::<u64>(), words) };
        // No frame has reached a long run of zeros.
        registers.chunks_mut(1 << 10).take_while(|run| run.iter().any(|&word| word != 0)).for_each(|run| run.fill(0));
        wipe_native_stack();
    }

    #[cold]
    pub fn out_of_memory(&mut self) -> Throw {
        self.terminate(Termination::MemoryLimit)
    }

    pub fn memory_limit(&self) -> usize {
        self.memory_limit
    }

    pub fn set_memory_limit(&mut self, bytes: usize) {
        (self.memory_limit, self.memory_allowed, self.memory_alarm) = (bytes, bytes, bytes);
        self.outside_alarm = usize::MAX;
        self.heap.set_limit_hint(bytes);
    }

    /// Runs the parser or the generator within this runtime's limits, and throws its error.
    pub fn compile<T>(&mut self, run: impl Fn(&Limits) -> std::result::Result<T, CompileError>) -> Result<T> {
        let stack_limit = self.stack_limit;
        let attempt = |proceed: &dyn Fn(usize) -> bool| run(&Limits { stack_limit, proceed });
        let result = self.within_limits(attempt, |error| error.kind == CompileErrorKind::Aborted)?;
        result.map_err(|error| self.throw_compile_error(&error))
    }

    /// Runs work that cannot collect, and asks `proceed` about the bytes that it uses. If it has given up for lack of
    /// them, it gets a second try once the garbage is gone.
    pub(crate) fn within_limits<T, E>(
        &mut self,
        work: impl Fn(&dyn Fn(usize) -> bool) -> std::result::Result<T, E>,
        has_given_up: impl Fn(&E) -> bool,
    ) -> Result<std::result::Result<T, E>> {
        /// What the smallest compilation takes for a moment.
        const MIN_ROOM: usize = 64 << 10;
        let attempt = |vm: &Vm, used: usize| {
            let room = vm.memory_allowed.saturating_sub(used).max(MIN_ROOM);
            work(&|bytes| bytes <= room && vm.check_termination().is_ok())
        };
        let result = attempt(self, self.heap.pressure());
        if !result.as_ref().is_err_and(has_given_up) {
            return Ok(result);
        }
        self.collect_for_script(Collection::Shrink)?;
        Ok(attempt(self, self.heap.live_bytes()))
    }
}
