//! The state of a generator, an async generator or an async function between its runs: the instruction at which it
//! stopped, and the registers that are live there.

use crate::intrinsics::CommonShape;
use crate::{CellType, Class, Closure, Completion, Intrinsic, Object, Result, Slots, Value, Vm};
use windlass_bytecode::{CoroutineKind, Suspension};

pub static GENERATOR: Class = Class::new("Generator", 3);
pub static ASYNC_GENERATOR: Class = Class::new("AsyncGenerator", 5);
pub static ASYNC_FUNCTION: Class = Class::new("AsyncFunction", 4);

/// An object of one of the three classes above.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Coroutine(pub Object);

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Status {
    Suspended(Suspension),
    Running,
    Done,
}

/// How a coroutine goes on. The bytecode tests these numbers.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Resumption {
    Next = 0,
    Throw = 1,
    Return = 2,
}

impl Coroutine {
    /// The internal slots. The state is raw: the status in its low byte, and the offset of the `Suspend` above that.
    pub const CLOSURE: usize = 0;
    pub const SAVED: usize = 1;
    pub const STATE: usize = 2;
    /// The first internal slot that belongs to the driver of an async function or generator.
    pub const DRIVER: usize = 3;

    pub const RUNNING: u64 = 4;
    pub const DONE: u64 = 5;

    /// Makes the running coroutine of a call.
    pub fn new(vm: &mut Vm, closure: Closure) -> Result<Coroutine> {
        let shape = match (closure.info().function().coroutine, closure.known_instance_shape()) {
            (Some(CoroutineKind::Async) | None, _) => vm.common_shape(CommonShape::AsyncCall),
            (_, Some(shape)) => shape,
            (Some(CoroutineKind::Generator), _) => {
                closure.generator_shape(vm, &GENERATOR, Intrinsic::GeneratorPrototype)?
            }
            _ => closure.generator_shape(vm, &ASYNC_GENERATOR, Intrinsic::AsyncGeneratorPrototype)?,
        };
        let coroutine = Object::with_shape(vm, shape);
        coroutine.0.init(Object::FIRST_INTERNAL + Coroutine::CLOSURE, closure);
        coroutine.0.init(Object::FIRST_INTERNAL + Coroutine::SAVED, Slots::empty());
        coroutine.0.init(Object::FIRST_INTERNAL + Coroutine::STATE, Value::raw(Coroutine::RUNNING));
        Ok(Coroutine(coroutine))
    }

    /// The state is never a pointer, so it needs no barrier.
    #[inline(always)]
    fn set_state(self, state: Value) {
        self.0.0.set_bits(Object::FIRST_INTERNAL + Coroutine::STATE, state.bits());
    }

    #[inline]
    pub fn closure(self) -> Closure {
        Closure::assume(self.0.internal(Coroutine::CLOSURE))
    }

    #[inline]
    pub fn status(self) -> Status {
        match self.0.internal(Coroutine::STATE).as_raw() & 0xff {
            0 => Status::Suspended(Suspension::Start),
            1 => Status::Suspended(Suspension::Yield),
            2 => Status::Suspended(Suspension::Delegate),
            3 => Status::Suspended(Suspension::Await),
            Coroutine::RUNNING => Status::Running,
            _ => Status::Done,
        }
    }

    /// The offset of the `Suspend` at which it has stopped.
    #[inline]
    pub(crate) fn offset(self) -> u32 {
        (self.0.internal(Coroutine::STATE).as_raw() >> 8) as u32
    }

    /// The state of a coroutine that stopped at the `Suspend` at `offset`.
    #[inline]
    pub fn suspended_state(offset: u32, reason: Suspension) -> Value {
        Value::raw(u64::from(offset) << 8 | reason as u64)
    }

    /// Stops the coroutine. The caller stores the `count` live registers, in order, in the slots that this gives.
    #[inline]
    pub fn suspend(self, vm: &mut Vm, offset: u32, reason: Suspension, count: usize) -> Result<Slots> {
        if self.saved().len() < count {
            self.make_room(vm, count)?;
        }
        self.set_state(Coroutine::suspended_state(offset, reason));
        Ok(self.saved())
    }

    #[inline]
    pub(crate) fn saved(self) -> Slots {
        Slots::assume(self.0.internal(Coroutine::SAVED))
    }

    /// Keeps what was saved, since compiled code does not save again what has not changed.
    pub fn make_room(self, vm: &mut Vm, count: usize) -> Result<()> {
        Slots::new(vm, self.saved().values(), count + 2).map(|saved| self.0.set_internal(vm, Coroutine::SAVED, saved))
    }

    /// Runs a suspended coroutine until it stops again or is done, which its status then tells.
    #[inline(always)]
    pub fn resume(self, vm: &mut Vm, value: Value, mode: Resumption) -> Completion {
        assert!(matches!(self.status(), Status::Suspended(_)));
        let offset = self.offset();
        self.set_state(Value::raw(Coroutine::RUNNING));
        let result = crate::interpreter::resume(vm, self, offset, value, mode);
        if self.status() == Status::Running {
            self.finish(vm);
        }
        result
    }

    /// Runs a generator, and gives what it yields or returns. While it delegates, it yields the inner iterator's result
    /// objects.
    #[inline(always)]
    pub fn advance(self, vm: &mut Vm, value: Value, mode: Resumption) -> Completion {
        match (self.status(), mode) {
            (Status::Running, _) => Err(vm.type_error("Generator is already running")),
            (Status::Done, Resumption::Next) => Ok(Value::UNDEFINED),
            (Status::Done | Status::Suspended(Suspension::Start), Resumption::Return | Resumption::Throw) => {
                self.finish(vm);
                if mode == Resumption::Return { Ok(value) } else { Err(vm.throw(value)) }
            }
            (Status::Suspended(_), _) => self.resume(vm, value, mode),
        }
    }

    /// `IteratorStepValue` of a generator.
    #[inline(always)]
    pub fn step(self, vm: &mut Vm) -> Result<Option<Value>> {
        let value = self.advance(vm, Value::UNDEFINED, Resumption::Next)?;
        match self.status() {
            Status::Suspended(Suspension::Delegate) => vm.read_iterator_result(value),
            status => Ok((status != Status::Done).then_some(value)),
        }
    }

    /// Marks the coroutine as done, and lets go of its registers.
    pub fn finish(self, vm: &mut Vm) {
        self.set_state(Value::raw(Coroutine::DONE));
        self.0.set_internal(vm, Coroutine::SAVED, Slots::empty());
    }
}
