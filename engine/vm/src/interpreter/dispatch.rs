//! What a handler has at hand, and the ways in which it can end.
//!
//! A sibling call silently becomes a real one if the address of a local escapes. So a handler keeps nothing in memory,
//! and all that needs to runs in a function that it calls or jumps to.

use crate::cache::Site;
use crate::feedback::Hint;
use crate::frame::Frame;
use crate::{Cell, Feedback, Result, Value, Vm};
use std::marker::PhantomData;
use windlass_bytecode::{Cache, Jump, Op, Register};

/// What a chain of handlers tells the driver: a result, or one of two words that are no value.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub(super) struct Step(u64);

impl Step {
    /// Go on where the running frame's header says.
    pub const RESUME: Step = Step(Value::HOLE.bits());
    pub const THROW: Step = Step(0);

    #[inline(always)]
    pub fn result(value: Value) -> Step {
        Step(value.bits())
    }

    #[inline(always)]
    pub fn value(self) -> Value {
        // SAFETY: any other step was made from a value.
        unsafe { Value::from_bits(self.0) }
    }
}

pub(super) type Handler = fn(*const u16, Frame, *mut Vm, Feedback) -> Step;

/// Declares handlers. Each body gets a [`Cx`] and its instruction's operands, and gives a [`Step`].
macro_rules! handlers {
    ($($name:ident($cx:ident, $op:pat) $body:block)*) => {$(
        #[allow(non_snake_case, reason = "a handler has the name of its opcode")]
        pub(super) fn $name(pc: *const u16, frame: Frame, vm: *mut Vm, feedback: Feedback) -> Step {
            let $cx = Cx::<op::$name>::new(pc, frame, vm, feedback);
            let $op = $cx.operands();
            $body
        }
    )*};
}

macro_rules! table {
    ($($(#[$doc:meta])* $name:ident { $($operands:tt)* },)*) => {
        static HANDLERS: [Handler; windlass_bytecode::Opcode::ALL.len()] = {
            use super::{arithmetic::*, branches::*, calls::*, iteration::*, literals::*, properties::*, variables::*};
            [$($name),*]
        };
    };
}
windlass_bytecode::opcodes!(table);

/// # Safety
/// An instruction of type `T` must start at `pc`.
#[inline(always)]
pub(super) unsafe fn operands<'a, T: Op>(pc: *const u16) -> &'a T {
    // SAFETY: the operands follow the opcode, and are aligned to two bytes as their struct is.
    unsafe { &*pc.add(1).cast() }
}

#[inline(always)]
fn call_handler(pc: *const u16, frame: Frame, vm: *mut Vm, feedback: Feedback) -> Step {
    // SAFETY: an instruction starts at `pc`, and the table has every opcode.
    unsafe { HANDLERS.get_unchecked(usize::from(pc.read()))(pc, frame, vm, feedback) }
}

/// Runs handlers from where the running frame's header says.
#[inline(always)]
pub(super) fn run(vm: &mut Vm) -> Step {
    let frame = vm.frame;
    call_handler(frame.header().pc, frame, vm, frame.feedback())
}

/// Goes on with the instruction at `pc` of the running frame.
#[inline(always)]
pub(super) fn dispatch(pc: *const u16, frame: Frame, vm: *mut Vm, feedback: Feedback) -> Step {
    if cfg!(sibling_calls) {
        return call_handler(pc, frame, vm, feedback);
    }
    frame.header().pc = pc;
    Step::RESUME
}

/// The state of the interpreter at an instruction of type `T`: four machine registers.
#[derive(Clone, Copy)]
pub(super) struct Cx<T> {
    pub pc: *const u16,
    pub frame: Frame,
    pub vm: *mut Vm,
    pub feedback: Feedback,
    instruction: PhantomData<T>,
}

impl<T: Op> Cx<T> {
    #[inline(always)]
    pub fn new(pc: *const u16, frame: Frame, vm: *mut Vm, feedback: Feedback) -> Cx<T> {
        Cx { pc, frame, vm, feedback, instruction: PhantomData }
    }

    /// A reference, so that each operand is loaded where it is needed and takes no register before.
    #[inline(always)]
    pub fn operands<'a>(self) -> &'a T {
        // SAFETY: the table gives each opcode the handler for its type.
        unsafe { operands(self.pc) }
    }

    #[inline(always)]
    pub fn vm<'a>(self) -> &'a mut Vm {
        // SAFETY: the driver lent the runtime to its handlers, which use one reference at a time.
        unsafe { &mut *self.vm }
    }

    #[inline(always)]
    pub fn get(self, register: Register) -> Value {
        self.frame.get(register)
    }

    #[inline(always)]
    pub fn set(self, register: Register, value: impl Into<Value>) {
        self.frame.set(register, value);
    }

    #[inline(always)]
    pub fn site(self, cache: Cache) -> Site {
        Site::new(self.feedback, cache)
    }

    #[inline(always)]
    pub fn hint(self, hint: Hint) {
        self.feedback.add_hint_at(self.pc, hint);
    }

    #[inline(always)]
    pub fn offset(self) -> u32 {
        self.feedback.offset_of(self.pc)
    }

    #[inline(always)]
    pub fn following(self) -> *const u16 {
        self.pc.wrapping_add(T::UNITS)
    }

    #[inline(always)]
    pub fn target(self, jump: Jump) -> *const u16 {
        self.pc.wrapping_offset(jump.0 as isize)
    }

    #[inline(always)]
    pub fn goto(self, pc: *const u16) -> Step {
        dispatch(pc, self.frame, self.vm, self.feedback)
    }

    #[inline(always)]
    pub fn next(self) -> Step {
        self.goto(self.following())
    }

    /// Writes the result, and goes on.
    #[inline(always)]
    pub fn give(self, dst: Register, value: impl Into<Value>) -> Step {
        self.set(dst, value);
        self.next()
    }

    #[inline(always)]
    pub fn branch(self, taken: bool, jump: Jump) -> Step {
        if taken {
            // Two jumps that each predict their own target beat one that waits for a conditional move.
            // SAFETY: the block is empty.
            unsafe { std::arch::asm!("", options(nomem, nostack, preserves_flags)) };
            self.goto(self.target(jump))
        } else {
            self.next()
        }
    }

    /// Writes a word of a cell, and goes on, by way of the barrier if that has work to do.
    #[inline(always)]
    pub fn store(self, owner: Cell, word: usize, value: Value) -> Step {
        #[inline(never)]
        fn barrier(pc: *const u16, frame: Frame, vm: *mut Vm, feedback: Feedback, owner: Cell, word: usize) -> Step {
            // SAFETY: the word of this old cell was just given a pointer.
            unsafe { (*vm).heap.barrier_slow(owner.0, owner.word(word), owner.bits(word)) };
            dispatch(pc, frame, vm, feedback)
        }
        // SAFETY: the caller owns the layout. The marker may read the word, and must then find its cell filled in.
        unsafe { std::sync::atomic::AtomicU64::from_ptr(owner.word(word)) }
            .store(value.bits(), std::sync::atomic::Ordering::Release);
        if value.is_cell() && owner.0.is_old() {
            return barrier(self.following(), self.frame, self.vm, self.feedback, owner, word);
        }
        self.next()
    }

    /// Jumps to the rest of the handler, which is out of line so that its registers are not paid for up front. Like
    /// a handler, it keeps nothing in memory. The closure captures nothing.
    #[inline(always)]
    pub fn otherwise<F: FnOnce(Cx<T>, &T) -> Step>(self, rest: F) -> Step {
        #[inline(never)]
        fn out_of_line<T: Op, F: FnOnce(Cx<T>, &T) -> Step>(
            pc: *const u16,
            frame: Frame,
            vm: *mut Vm,
            feedback: Feedback,
            rest: F,
        ) -> Step {
            let cx = Cx::new(pc, frame, vm, feedback);
            rest(cx, cx.operands())
        }
        const { assert!(size_of::<F>() == 0) };
        out_of_line(self.pc, self.frame, self.vm, self.feedback, rest)
    }

    /// Does the instruction in ordinary Rust, which may call, throw and collect. Then the running frame goes on where
    /// its header says: after this instruction, unless the work has jumped or pushed a frame.
    #[inline(always)]
    pub fn slowly<F: FnOnce(&mut Vm, Cx<T>, &T) -> Result<()>>(self, work: F) -> Step {
        #[inline(never)]
        fn perform<T: Op, F: FnOnce(&mut Vm, Cx<T>, &T) -> Result<()>>(
            pc: *const u16,
            frame: Frame,
            vm: *mut Vm,
            feedback: Feedback,
            work: F,
        ) -> bool {
            let cx = Cx::new(pc, frame, vm, feedback);
            frame.header().pc = cx.following();
            work(cx.vm(), cx, cx.operands()).is_ok()
        }
        self.otherwise(move |cx, _| {
            if !perform(cx.pc, cx.frame, cx.vm, cx.feedback, work) {
                return Step::THROW;
            }
            // A call that has used up its budget comes this way, so the driver unwinds any lost jumps now and then.
            if cx.vm().frame != cx.frame {
                return Step::RESUME;
            }
            cx.goto(cx.frame.header().pc)
        })
    }

    /// Writes a result, within [`Cx::slowly`].
    #[inline(always)]
    pub fn put(self, dst: Register, value: impl Into<Value>) -> Result<()> {
        self.set(dst, value);
        Ok(())
    }

    /// Takes a jump, within [`Cx::slowly`].
    #[inline(always)]
    pub fn redirect(self, taken: bool, jump: Jump) -> Result<()> {
        if taken {
            self.frame.header().pc = self.target(jump);
        }
        Ok(())
    }
}

/// Writes registers or the words of a new cell in a plain loop. They are so few that a vectorized or unrolled one is slower.
///
/// # Safety
/// The words must be writable.
#[inline(always)]
pub(super) unsafe fn write_values(first: *mut Value, range: std::ops::Range<usize>, value: impl Fn(usize) -> Value) {
    let mut index = range.start;
    while index < range.end {
        // SAFETY: the caller promises the word, and the empty block only hides the index from the optimizer.
        unsafe {
            first.add(index).write(value(index));
            std::arch::asm!("/* {0} */", inout(reg) index, options(pure, nomem, nostack, preserves_flags));
        }
        index += 1;
    }
}

/// What every file of handlers uses.
pub(super) mod prelude {
    pub(in crate::interpreter) use super::{Cx, Step, write_values};
    pub use crate::frame::Frame;
    pub use crate::{CellType, Feedback, Value, Vm};
    pub use windlass_bytecode::op;
}
