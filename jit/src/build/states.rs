//! What the interpreter needs to take over, and where exceptions go.
//!
//! A guard may go back to any earlier point since which nothing has had an effect, so many guards share one state.

use super::*;
use crate::runtime;
use windlass_bytecode::{Handler, RegisterSet};

impl Builder<'_> {
    /// The state of one frame, with those of its callers.
    fn state(&mut self, depth: usize, offset: u32, mut live: RegisterSet, catches: Option<Register>) -> StateId {
        let caller = depth.checked_sub(1).map(|caller| self.return_state(caller));
        let frame = &self.frames[depth];
        let link = frame.inlined.as_ref().map_or((CallKind::Native, Register::UNDEFINED), |call| call.link);
        if link.0 == CallKind::Construct {
            live.insert(Register::THIS);
        }
        // A frame is made from its callee, and gets its scope from that.
        live.insert(Register::CALLEE);
        let registers = if depth + 1 == self.frames.len() { &self.registers } else { &frame.waiting };
        let saved =
            live.iter().filter(|&it| ![Some(Register::UNDEFINED), Some(Register::SCOPE), catches].contains(&Some(it)));
        let values = saved.filter_map(|register| Some((register, registers[register.index()]?))).collect();
        self.copied += self.registers.len();
        self.graph().add_state(State { caller, offset, link, catches, values })
    }

    /// The state of a frame that waits for an inlined call.
    fn return_state(&mut self, depth: usize) -> StateId {
        let Frame { body, offset, return_state, ref analysis, .. } = self.frames[depth];
        if let Some(known) = return_state {
            return known;
        }
        let next = offset + body.opcode(offset).units() as u32;
        let mut live = analysis.liveness.before(body, next);
        if let Some(InlinedCall { link: (CallKind::Call | CallKind::Construct, dst), .. }) =
            self.frames[depth + 1].inlined
        {
            live.remove(dst);
        }
        if let Some(handler) = body.handler(offset) {
            let mut caught = analysis.liveness.before(body, handler.target);
            caught.remove(handler.exception);
            live.union(&caught);
        }
        let state = self.state(depth, next, live, None);
        self.frames[depth].return_state = Some(state);
        state
    }

    /// The state at the start of the current instruction.
    pub(super) fn current_state(&mut self) -> StateId {
        let Frame { body, offset, ref analysis, .. } = *self.frame();
        self.state(self.frames.len() - 1, offset, analysis.liveness.before(body, offset), None)
    }

    pub(super) fn checkpoint(&mut self) -> StateId {
        let state = self.checkpoint.unwrap_or_else(|| self.current_state());
        *self.checkpoint.insert(state)
    }

    /// Ends the path. The instruction must have had no effect yet.
    pub(super) fn exit<T>(&mut self, reason: Reason) -> Option<T> {
        if reason == Reason::TooLarge {
            self.checkpoint = None;
        }
        let state = self.checkpoint();
        self.exit_to(state, reason);
        None
    }

    fn exit_to(&mut self, state: StateId, reason: Reason) {
        let end = self.end_block(Op::Exit, &[]);
        (self.graph()[end].state, self.graph()[end].reason) = (Some(state), reason);
    }

    /// The innermost handler with the depth of its frame, and whether it has ever run.
    fn handler(&self) -> Option<(usize, Handler, bool)> {
        self.frames.iter().enumerate().rev().find_map(|(depth, frame)| {
            let handler = frame.body.handler(frame.offset)?;
            Some((depth, handler.clone(), frame.feedback.hint(handler.target).contains(Hint::EXITED)))
        })
    }

    fn handler_state(&mut self, depth: usize, handler: &Handler) -> StateId {
        let live = self.frames[depth].analysis.liveness.before(self.frames[depth].body, handler.target);
        self.state(depth, handler.target, live, Some(handler.exception))
    }

    /// Sends the current path, on which an exception is pending, to a handler that has run before.
    fn unwind_to(&mut self, depth: usize, handler: &Handler) {
        let mut path = self.park();
        if depth + 1 < self.frames.len() {
            path.registers = self.frames[depth].waiting.clone();
        }
        self.frames[depth].thrown.entry(handler.target).or_insert((handler.exception, vec![])).1.push(path);
    }

    pub(super) fn emit_call(&mut self, callee: Callee, inputs: &[NodeId], ty: Type) -> NodeId {
        let may_throw = !matches!(callee, Callee::Helper { helper, .. } if !helper.may_throw);
        let handler = self.handler().filter(|_| may_throw);
        let caught = handler.as_ref().is_some_and(|handler| handler.2);
        let state = handler.as_ref().filter(|_| !caught).map(|(depth, handler, _)| self.handler_state(*depth, handler));
        let (op, checkpoint) = (Op::Call { callee, caught }, self.checkpoint);
        let result =
            self.emit_node(op, inputs, |node| (node.ty, node.state, node.reason) = (ty, state, Reason::Caught));
        self.is_unchecked |= op.writes().contains(Regions::SCRIPT);
        if !may_throw {
            self.checkpoint = checkpoint;
        } else if let Some((depth, handler, true)) = handler {
            let [Some(thrown), Some(returned)] = self.branch(Test::Threw, &[result]) else {
                unreachable!("it is never known")
            };
            self.resume(thrown);
            self.mark_cold();
            self.unwind_to(depth, &handler);
            self.resume(returned);
        }
        result
    }

    /// Ends the path with a helper that always throws.
    pub(super) fn throw<T>(&mut self, helper: &'static Helper, inputs: &[NodeId]) -> Option<T> {
        self.emit(Op::Call { callee: Callee::Helper { helper, listed: None }, caught: true }, inputs);
        self.is_unchecked |= helper.writes.contains(Regions::SCRIPT);
        match self.handler() {
            Some((depth, handler, true)) => self.unwind_to(depth, &handler),
            Some((depth, handler, false)) => {
                let state = self.handler_state(depth, &handler);
                self.exit_to(state, Reason::Caught);
            }
            None => drop(self.end_block(Op::Unwind, &[])),
        }
        None
    }

    /// Takes the pending exception at a handler. The end of a script is passed on.
    pub(super) fn catch(&mut self, register: Register) {
        let callee = Callee::Helper { helper: &runtime::CATCH, listed: None };
        let exception = self.emit_typed(Op::Call { callee, caught: false }, &[], Type::VALUE);
        self.set(register, exception);
    }
}
