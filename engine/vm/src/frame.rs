//! Interpreter frames, on a stack of their own that grows upwards and never moves.
//!
//! A frame is a header and then its registers, and starts where its caller's registers end. Registers start with
//! stale words, so the stack is scanned conservatively. Compiled code keeps no frame here: it links an [`Activation`] on
//! the native stack whenever it calls out.

use crate::tier::Activation;
use crate::{CellType, Closure, Feedback, Value};
use windlass_bytecode::{Register, Registers};

/// The address of a frame's first register.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[repr(transparent)]
pub struct Frame(pub(crate) *mut Value);

#[repr(C)]
pub(crate) struct Header {
    /// In a frame that native code entered, the innermost activation at that time.
    pub activation: *const Activation,
    pub caller: Frame,
    pub feedback: Feedback,
    /// The end of the running instruction, stored before anything that can call, throw or collect.
    pub pc: *const u16,
    pub link: Link,
}

/// How a frame was called, and so what its return does.
#[derive(Clone, Copy)]
#[repr(C, align(8))]
pub(crate) struct Link {
    pub argument_count: u32,
    /// The caller's register for the result.
    pub dst: Register,
    pub kind: CallKind,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[repr(u16)]
pub enum CallKind {
    Call,
    /// The result is `this` unless an object is returned.
    Construct,
    /// The result is dropped.
    Setter,
    /// The interpreter returns the result to the native code that entered it.
    Native,
}

impl Frame {
    pub(crate) const HEADER_WORDS: usize = size_of::<Header>() / 8;

    #[inline(always)]
    pub(crate) fn header<'a>(self) -> &'a mut Header {
        // SAFETY: a header precedes every frame, and callers use the reference at once.
        unsafe { &mut *self.0.cast::<Header>().sub(1) }
    }

    /// The address of the first register, for compiled code.
    pub fn registers(self) -> *mut Value {
        self.0
    }

    #[inline(always)]
    pub fn feedback(self) -> Feedback {
        self.header().feedback
    }

    #[inline(always)]
    pub fn callee(self) -> Closure {
        Closure::assume(self.get(Register::CALLEE))
    }

    /// Reads a register that has been written.
    #[inline(always)]
    pub fn get(self, register: Register) -> Value {
        // SAFETY: the bytecode names only registers of its frame, and writes each before it reads it.
        unsafe { self.0.add(register.index()).read() }
    }

    #[inline(always)]
    pub fn set(self, register: Register, value: impl Into<Value>) {
        // SAFETY: the bytecode names only registers of its frame.
        unsafe { self.0.add(register.index()).write(value.into()) }
    }

    #[inline(always)]
    pub(crate) fn values<'a>(self, registers: Registers) -> &'a [Value] {
        // SAFETY: as for `get`; the frame does not run while the slice is in use.
        unsafe { std::slice::from_raw_parts(self.0.add(registers.first.index()), registers.count.into()) }
    }

    /// All the arguments, until the frame's first instruction has run.
    #[inline(always)]
    pub(crate) fn arguments<'a>(self) -> &'a [Value] {
        let count = self.header().link.argument_count as usize;
        // SAFETY: the caller copied this many.
        unsafe { std::slice::from_raw_parts(self.0.add(Register::FIRST_PARAMETER.index()), count) }
    }

    /// An offset within the running instruction.
    pub fn offset(self) -> u32 {
        self.feedback().offset_of(self.header().pc).saturating_sub(1)
    }

    /// Makes the frame go on at an instruction when the interpreter next runs it.
    pub fn continue_at(self, offset: u32) {
        self.header().pc = self.feedback().pc_at(offset);
    }

    /// Where the frame of a call from this one starts.
    #[inline(always)]
    pub(crate) fn next(self, feedback: Feedback) -> Frame {
        Frame(self.0.wrapping_add(usize::from(feedback.head().registers) + Frame::HEADER_WORDS))
    }

    /// The end of the words that may hold live values.
    pub(crate) fn end(self) -> *const Value {
        let arguments = Register::FIRST_PARAMETER.index() + self.header().link.argument_count as usize;
        self.0.wrapping_add(arguments.max(self.feedback().head().registers.into()))
    }
}

/// The memory for frames. A runtime borrows one from its thread for the length of a call from the host.
pub(crate) struct RegisterStack(Box<[u64]>);

thread_local! {
    static SPARE: std::cell::RefCell<Vec<RegisterStack>> = const { std::cell::RefCell::new(Vec::new()) };
}

impl RegisterStack {
    /// Pages that no script reaches are never touched.
    const WORDS: usize = 1 << 19;

    #[inline]
    pub(crate) fn borrow() -> RegisterStack {
        let spare = SPARE.try_with(|spare| spare.borrow_mut().pop()).ok().flatten();
        spare.unwrap_or_else(|| RegisterStack(vec![0; RegisterStack::WORDS].into()))
    }

    #[inline]
    pub(crate) fn give_back(self) {
        // A thread that is ending just frees it.
        let _ = SPARE.try_with(|spare| spare.borrow_mut().push(self));
    }

    #[inline]
    pub(crate) fn range(&mut self) -> std::ops::Range<*mut Value> {
        let words = self.0.as_mut_ptr_range();
        words.start.cast()..words.end.cast()
    }
}
