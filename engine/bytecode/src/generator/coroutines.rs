//! `await`, `yield` and `yield*`. Each is a `Suspend`, followed by code for each way of being resumed.

use super::Generator;
use super::control::{Exit, unless_int};
use super::emit::LATER;
use crate::Instruction::*;
use crate::{Body, Constant, Liveness, Register, RuntimeFunction, Suspension};
use windlass_syntax::ast::Expr;

/// The modes of resumption.
const NEXT: i32 = 0;
const THROW: i32 = 1;
const RETURN: i32 = 2;

impl<'a> Generator<'_, 'a> {
    pub(super) fn is_async_generator(&self) -> bool {
        self.info.is_async && self.info.is_generator
    }

    fn suspend(&mut self, received: Register, mode: Register, value: Register, reason: Suspension) {
        // The list is filled in when the whole body is known.
        let (live, slot) = (self.constants.add(Constant::Registers(Box::default())), self.slot());
        self.emit(Suspend { received, mode, coroutine: self.coroutine, value, reason, live, slot });
    }

    /// Two temporaries for what a suspension receives and for its mode. The first is `dst` if nothing can tell.
    fn resumption(&mut self, dst: Register) -> (Register, Register) {
        (if dst.0 < self.next && self.try_depth == 0 { dst } else { self.allocate() }, self.allocate())
    }

    pub(super) fn await_value(&mut self, dst: Register, value: Register) {
        let mark = self.next;
        let promise = self.top();
        self.runtime(promise, RuntimeFunction::Await, &[self.coroutine.into(), value.into()]);
        let (received, mode) = self.resumption(dst);
        self.suspend(received, mode, promise, Suspension::Await);
        self.skip(unless_int(mode, THROW), |this| this.emit(Throw { src: received }));
        self.copy(dst, received);
        self.next = mark;
    }

    pub(super) fn yield_value(&mut self, dst: Register, mut value: Register) {
        if self.is_async_generator() {
            let awaited = self.top();
            self.await_value(awaited, value);
            value = awaited;
        }
        self.pause(dst, value, Suspension::Yield);
    }

    /// Hands `value` to whoever drives a generator.
    pub(super) fn pause(&mut self, dst: Register, value: Register, reason: Suspension) {
        let mark = self.next;
        let (received, mode) = self.resumption(dst);
        self.suspend(received, mode, value, reason);
        self.skip(JumpIfStrictEqualInt { left: mode, right: NEXT, when: true.into(), target: LATER }, |this| {
            this.skip(unless_int(mode, THROW), |this| this.emit(Throw { src: received }));
            this.return_received(received);
        });
        self.copy(dst, received);
        self.next = mark;
    }

    fn return_received(&mut self, received: Register) {
        if self.info.is_async {
            self.await_value(received, received);
        }
        self.leave(Exit::Return, received);
    }

    /// `yield*`
    pub(super) fn delegate(&mut self, dst: Register, operand: &'a Expr<'a>) {
        let is_async = self.info.is_async;
        let iterator = self.temporary(operand);
        let [next, received, mode, result] = [(); 4].map(|()| self.allocate());
        self.about(operand.span.start, operand.span);
        self.open_iterator(iterator, next, iterator, is_async);
        self.clear(received);
        self.emit(LoadInt { dst: mode, value: NEXT });

        let (header, called, done) = (self.offset(), self.label(), self.label());
        let call = |this: &mut Self, callee| {
            let cache = this.cache();
            this.emit(Call1 { dst: result, callee, this: iterator, cache, first: received });
            this.goto(called);
        };
        let call_if_present = |this: &mut Self, method| {
            this.get_known(result, iterator, method);
            this.skip(JumpIfNullish { src: result, when: true.into(), target: LATER }, |this| call(this, result));
        };
        self.at(operand.span.start);
        self.skip(unless_int(mode, NEXT), |this| call(this, next));
        self.skip(unless_int(mode, THROW), |this| {
            call_if_present(this, "throw");
            this.close_iterator(iterator, is_async, false);
            this.throw_type_error("The iterator does not provide a 'throw' method");
        });
        call_if_present(self, "return");
        self.return_received(received);

        self.bind(called);
        self.check_iterator_result(result, is_async);
        self.jump_if_done(result, done);
        if is_async {
            self.get_known(result, result, "value");
            self.suspend(received, mode, result, Suspension::Yield);
            self.await_returned(received, mode);
        } else {
            self.suspend(received, mode, result, Suspension::Delegate);
        }
        self.loop_back(header);

        self.bind(done);
        self.get_known(result, result, "value");
        self.skip(unless_int(mode, RETURN), |this| this.leave(Exit::Return, result));
        self.copy(dst, result);
    }

    /// AsyncGeneratorUnwrapYieldResumption: a returned value is awaited, and counts as thrown if that fails.
    fn await_returned(&mut self, received: Register, mode: Register) {
        let end = self.label();
        self.jump(unless_int(mode, RETURN), end);
        let start = self.begin_range();
        self.await_value(received, received);
        let covered = self.end_range(start);
        self.goto(end);
        self.begin_handler(covered, received);
        self.emit(LoadInt { dst: mode, value: THROW });
        self.bind(end);
    }

    /// Fills in the registers that outlive each suspension.
    pub(super) fn list_live_registers(&mut self, body: &mut Body) {
        let liveness = Liveness::for_as_long_as(body, &mut || self.unit.poll(0));
        let (mut lists, mut bytes) = (Vec::new(), 0);
        for (offset, instruction) in body.instructions() {
            let Suspend { received, mode, live, .. } = instruction else { continue };
            let is_saved = |register: &Register| *register >= Register::THIS && ![received, mode].contains(register);
            let registers: Box<[Register]> = liveness.after(body, offset).iter().filter(is_saved).collect();
            bytes += size_of_val(&*registers);
            lists.push((live, registers));
            if lists.len().is_multiple_of(256) && !self.unit.poll(bytes) {
                return;
            }
        }
        for (id, registers) in lists {
            body.constants[id.0 as usize] = Constant::Registers(registers);
        }
    }
}
