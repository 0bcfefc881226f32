//! The interpreter: a function for each opcode, ending in a sibling call to the next one's.
//!
//! A handler does the common case with no call, so it needs no prologue, and otherwise jumps to a slower function of
//! the same signature. Calls between interpreted functions do not recurse natively. Handlers return to the driver here
//! for exceptions and whenever a budget runs out, so a jump that the compiler failed to make costs speed and cannot
//! overflow the host's stack. An unoptimized build returns to it after every instruction.

#[macro_use]
mod dispatch;
mod arithmetic;
mod branches;
mod calls;
mod iteration;
mod literals;
mod properties;
mod variables;

use crate::coroutine::{Coroutine, Resumption};
use crate::frame::{CallKind, Frame, Header, Link};
use crate::tier::{Code, Start, Tiering};
use crate::{Closure, Completion, Feedback, Result, Throw, Value, Vm};
use dispatch::{Step, write_values};
use windlass_bytecode::{Constant, Op, Register, op};

/// The end of the register stack is kept for frames that compiled code hands back, which must not fail.
const RESERVED_WORDS: usize = 1 << 16;

impl Frame {
    /// Fills in the header and the fixed registers, and makes this the running frame.
    #[inline(always)]
    fn begin(self, vm: &mut Vm, callee: Closure, feedback: Feedback, this: Value, link: Link) {
        let header: &mut Header = self.header();
        (header.caller, header.feedback, header.link) = (vm.frame, feedback, link);
        self.set(Register::UNDEFINED, Value::UNDEFINED);
        self.set(Register::CALLEE, callee);
        self.set(Register::SCOPE, callee.scope());
        self.set(Register::THIS, this);
        feedback.head().calls = feedback.head().calls.wrapping_add(1);
        vm.frame = self;
    }

    #[inline(always)]
    fn fits(self, vm: &Vm, feedback: Feedback, arguments: usize, reserved: usize) -> bool {
        self.0.wrapping_add(usize::from(feedback.head().registers) + arguments + reserved) <= vm.registers.end
    }

    /// Copies the arguments, and pads them to the number of parameters.
    #[inline(always)]
    fn receive(self, feedback: Feedback, arguments: &[Value]) {
        let first = self.0.wrapping_add(Register::FIRST_PARAMETER.index());
        // SAFETY: the frame fits.
        unsafe {
            write_values(first, 0..arguments.len(), |index| *arguments.get_unchecked(index));
            write_values(first, arguments.len()..feedback.head().parameters.into(), |_| Value::UNDEFINED);
        }
    }
}

impl Vm {
    /// Pushes the frame of a call, ready to run from its start.
    #[inline(always)]
    fn push(
        &mut self,
        callee: Closure,
        feedback: Feedback,
        this: Value,
        arguments: &[Value],
        link: Link,
        reserved: usize,
    ) -> Result<Frame> {
        let frame = match self.frame.existing() {
            Some(caller) => caller.next(caller.feedback()),
            None => Frame(self.registers.start.wrapping_add(Frame::HEADER_WORDS)),
        };
        if !frame.fits(self, feedback, arguments.len(), reserved) {
            return Err(self.stack_overflow());
        }
        frame.receive(feedback, arguments);
        frame.begin(self, callee, feedback, this, link);
        (frame.header().activation, frame.header().pc) = (self.activation, feedback.head().code);
        Ok(frame)
    }

    /// Pushes a frame for compiled code that is handing a call back. The caller sets the live registers and
    /// [`Frame::continue_at`]. `kind` and `dst` say what the return does in the frame below, which must continue after
    /// its call; the outermost frame is [`CallKind::Native`], unless the code was entered in that frame.
    pub fn push_frame(
        &mut self,
        callee: Closure,
        this: Value,
        arguments: &[Value],
        kind: CallKind,
        dst: Register,
    ) -> Result<Frame> {
        let feedback = callee.info().existing_feedback().expect("a compiled function has run");
        self.push(callee, feedback, this, arguments, Link { argument_count: arguments.len() as u32, dst, kind }, 0)
    }

    /// Runs the frames from the innermost until one of [`CallKind::Native`] returns. With an exception pending, they
    /// start by unwinding from the instruction before the place at which the innermost would continue.
    pub fn run_frames(&mut self, pending: Result<()>) -> Completion {
        drive(self, if pending.is_ok() { Step::RESUME } else { Step::THROW })
    }
}

#[inline(always)]
fn drive(vm: &mut Vm, mut step: Step) -> Completion {
    loop {
        step = match step {
            Step::RESUME => dispatch::run(vm),
            Step::THROW => unwind(vm).map(|()| Step::RESUME)?,
            result => return Ok(result.value()),
        };
    }
}

/// Pops frames until one has a handler, or the one that native code entered is gone.
#[cold]
fn unwind(vm: &mut Vm) -> Result<()> {
    loop {
        let frame = vm.frame;
        if let Some(handler) = frame.feedback().body().handler(frame.offset())
            && let Ok(exception) = vm.catch(Throw)
        {
            frame.set(handler.exception, exception);
            frame.continue_at(handler.target);
            frame.feedback().add_hint(handler.target, crate::feedback::Hint::EXITED);
            return Ok(());
        }
        vm.frame = frame.header().caller;
        if frame.header().link.kind == CallKind::Native {
            return Err(Throw);
        }
    }
}

/// Pops the running frame, which has ended as `outcome` says.
#[inline(always)]
fn leave(vm: &mut Vm, outcome: Completion) -> Step {
    let frame = vm.frame;
    let Link { dst, kind, .. } = frame.header().link;
    match outcome {
        Err(Throw) => return abandon(frame),
        Ok(result) if kind == CallKind::Native => {
            vm.frame = frame.header().caller;
            return Step::result(result);
        }
        Ok(result) if kind == CallKind::Construct && !result.is_object() => {
            frame.header().caller.set(dst, frame.get(Register::THIS))
        }
        Ok(result) if kind != CallKind::Setter => frame.header().caller.set(dst, result),
        Ok(_) => {}
    }
    vm.frame = frame.header().caller;
    Step::RESUME
}

/// Has the driver unwind past a frame whose handlers have had their turn, by moving it to just past its code.
#[cold]
fn abandon(frame: Frame) -> Step {
    frame.continue_at(frame.feedback().body().code.len() as u32 + 1);
    Step::THROW
}

/// Runs the rest of the running frame as compiled code.
#[inline(never)]
fn run_compiled(vm: &mut Vm, code: Code) -> Step {
    if vm.check_stack().is_err() {
        return Step::THROW;
    } else if !code.is_valid() {
        return Step::RESUME;
    }
    let activation = vm.activation;
    // SAFETY: the code was compiled for this place of this frame's function.
    let outcome = unsafe { code.frame_entry()(vm, vm.frame) };
    vm.activation = activation;
    if outcome == Ok(Value::HOLE) { Step::RESUME } else { leave(vm, outcome) }
}

fn native_link(arguments: usize) -> Link {
    Link { argument_count: arguments as u32, dst: Register::UNDEFINED, kind: CallKind::Native }
}

/// The [`Entry`](crate::Entry) of a function that has no compiled code.
///
/// # Safety
/// `arguments` must point at `count` values.
pub unsafe extern "C-unwind" fn enter(
    vm: &mut Vm,
    callee: Closure,
    this: Value,
    count: usize,
    arguments: *const Value,
) -> Completion {
    vm.check_stack()?;
    let feedback = callee.info().feedback(vm)?;
    // SAFETY: the caller promises this.
    let arguments = unsafe { std::slice::from_raw_parts(arguments, count) };
    if feedback.spend(Tiering::CALL_COST) {
        vm.note_hot(feedback, callee.into(), Start::Call);
    }
    vm.push(callee, feedback, this, arguments, native_link(count), RESERVED_WORDS)?;
    drive(vm, Step::RESUME)
}

#[inline(always)]
fn suspension<'a>(feedback: Feedback, offset: u32) -> &'a op::Suspend {
    // SAFETY: a coroutine's offset is that of the instruction that suspended it.
    unsafe { dispatch::operands(feedback.pc_at(offset)) }
}

/// Goes on with a coroutine after the `Suspend` at `offset`.
#[inline(always)]
pub(crate) fn resume(vm: &mut Vm, coroutine: Coroutine, offset: u32, value: Value, mode: Resumption) -> Completion {
    vm.check_stack()?;
    let feedback = coroutine.closure().info().feedback(vm)?;
    let Some(code) = feedback.load::<Code>(suspension(feedback, offset).slot) else {
        return resume_in_frame(vm, coroutine, feedback, offset, value, mode);
    };
    let activation = vm.activation;
    // SAFETY: the code was compiled to go on after this instruction.
    let result = unsafe { code.resume_entry()(vm, coroutine.0, value, (mode as i32).into()) };
    vm.activation = activation;
    result
}

#[inline(never)]
fn resume_in_frame(
    vm: &mut Vm,
    coroutine: Coroutine,
    feedback: Feedback,
    offset: u32,
    value: Value,
    mode: Resumption,
) -> Completion {
    let (callee, op) = (coroutine.closure(), suspension(feedback, offset));
    if feedback.spend(Tiering::CALL_COST) {
        vm.note_hot(feedback, callee.into(), Start::Resume { offset, slot: op.slot });
    }
    let frame = vm.push(callee, feedback, Value::UNDEFINED, &[], native_link(0), RESERVED_WORDS)?;
    for (&register, &saved) in live_registers(feedback, op.live).iter().zip(coroutine.saved().values()) {
        frame.set(register, saved);
    }
    frame.set(op.received, value);
    frame.set(op.mode, mode as i32);
    frame.continue_at(offset + op::Suspend::UNITS as u32);
    drive(vm, Step::RESUME)
}

/// The registers that a `Suspend` saves.
#[inline]
pub fn live_registers<'a>(feedback: Feedback, live: windlass_bytecode::ConstantId) -> &'a [Register] {
    let Constant::Registers(registers) = feedback.body().constant(live) else {
        unreachable!("the constant lists registers")
    };
    registers
}

impl Feedback {
    /// Takes from the budget, and says whether it has run out.
    #[inline(always)]
    fn spend(self, cost: i32) -> bool {
        self.head().budget -= cost;
        self.head().budget < 0
    }
}
