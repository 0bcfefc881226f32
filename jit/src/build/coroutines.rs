//! Generators and async functions. Compiled code saves and restores their registers itself, with no frame between.

use super::*;
use crate::runtime as rt;
use windlass_bytecode::{ConstantId, CoroutineKind, Instruction, Suspension};
use windlass_vm::coroutine::Coroutine;
use windlass_vm::interpreter::live_registers;
use windlass_vm::intrinsics::CommonShape;
use windlass_vm::promise::{Promise, awaiting};
use windlass_vm::{Object, key};

pub(super) const CLOSURE: Field = Field::constant("closure", Object::FIRST_INTERNAL + Coroutine::CLOSURE);
const SAVED: Field = Field::internal("saved", Coroutine::SAVED);
const STATE: Field = Field::internal("state", Coroutine::STATE);
const PROMISE: Field = Field::internal("promise", awaiting::PROMISE);
/// The most registers for which a new coroutine gets room at once.
const MAX_ROOM: usize = 32;

impl Builder<'_> {
    /// Restores the registers of the `Suspend` that is the current instruction, and moves past it.
    pub(super) fn begin_resumption(&mut self, coroutine: NodeId) {
        let Frame { feedback, body, offset, .. } = *self.frame();
        let Instruction::Suspend { received, mode, coroutine: own, live, .. } = body.instruction(offset) else {
            unreachable!("a coroutine resumes at a suspension")
        };
        let saved = self.load(coroutine, SAVED, Type::INTERNAL);
        for (index, &register) in live_registers(feedback, live).iter().enumerate() {
            let value = if register == own { coroutine } else { self.load(saved, Field::element(index), Type::ANY) };
            self.set(register, value);
            self.restored.push(value);
        }
        let sent =
            [(2, Type::VALUE), (3, Type::INT32)].map(|(index, ty)| self.emit_typed(Op::Parameter(index), &[], ty));
        self.set(received, sent[0]);
        self.set(mode, sent[1]);
        self.frame_mut().offset += Opcode::Suspend.units() as u32;
    }

    pub(super) fn new_coroutine(&mut self) -> NodeId {
        let (Frame { feedback, body, info, .. }, callee) = (self.frame(), self.get(Register::CALLEE));
        let counts = body.instructions().filter_map(|(_, instruction)| match instruction {
            Instruction::Suspend { live, .. } => Some(live_registers(*feedback, live).len()),
            _ => None,
        });
        let room = counts.max().unwrap_or(0).min(MAX_ROOM);
        let shape = match info.function().coroutine {
            Some(CoroutineKind::Async) | None => Some(self.vm.common_shape(CommonShape::AsyncCall)),
            _ => self.cell_of(callee).and_then(Closure::known_instance_shape).inspect(|_| {
                let watch = self.vm.watch_name(key!("prototype"));
                self.depend(Subject::Name(watch));
            }),
        };
        let blanks = vec![self.undefined(); room];
        let saved = self.allocate_slots(&blanks);
        let Some(shape) = shape else {
            let coroutine = self.call_helper(&rt::NEW_COROUTINE, &[callee], Type::PLAIN);
            self.store(coroutine, SAVED, saved);
            return coroutine;
        };
        let running = self.int(Coroutine::RUNNING as i32);
        self.allocate_object(shape, None, &[callee, saved, running])
    }

    pub(super) fn suspend(
        &mut self,
        coroutine: NodeId,
        value: NodeId,
        reason: Suspension,
        live: ConstantId,
    ) -> Option<()> {
        let Frame { feedback, offset, .. } = *self.frame();
        let registers = live_registers(feedback, live);
        let Ok(state) = i32::try_from(Coroutine::suspended_state(offset, reason).as_raw()) else {
            return self.exit(Reason::TooLarge);
        };
        let restored = if self.frames.len() == 1 { self.restored.clone() } else { vec![] };
        if registers.len() > restored.len() {
            let saved = self.load(coroutine, SAVED, Type::INTERNAL);
            let (counts, needed) = (
                [self.load_int(saved, Field::TAG), self.int(registers.len() as i32)],
                self.word(registers.len() as u64),
            );
            let grow = |it: &mut Self| {
                it.mark_cold();
                it.run_helper(&rt::GROW_COROUTINE, &[coroutine, needed]).map(|()| saved)
            };
            self.choose(Test::Below, &counts, grow, |_| Some(saved))?;
        }
        let saved = self.load(coroutine, SAVED, Type::INTERNAL);
        for (index, &register) in registers.iter().enumerate() {
            if restored.get(index) != Some(&self.get(register)) {
                self.store(saved, Field::element(index), self.get(register));
            }
        }
        let state = self.int(state);
        self.store(coroutine, STATE, state);
        self.leave(value)
    }

    /// A function that has awaited nothing has no promise yet, and so needs no coroutine either.
    pub(super) fn resolve_async(&mut self, coroutine: NodeId, value: NodeId) -> Option<NodeId> {
        let promise = self.load(coroutine, PROMISE, Type::PLAIN | Type::UNDEFINED);
        let fulfilled = |it: &mut Self| {
            let (shape, flags) = (it.vm.common_shape(CommonShape::Promise), it.int(Promise::FULFILLED.into()));
            Some(it.allocate_object(shape, None, &[flags, value]))
        };
        let resolved = |it: &mut Self| Some(it.call_helper(&rt::NEW_RESOLVED, &[value], Type::PLAIN));
        self.choose(
            Test::Is(Type::UNDEFINED),
            &[promise],
            |it| it.choose(Test::Is(Type::OBJECT), &[value], resolved, fulfilled),
            |it| Some(it.call_helper(&rt::RESOLVE, &[promise, value], Type::PLAIN)),
        )
    }
}
