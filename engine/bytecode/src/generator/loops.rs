//! Loops. Each has one header, at its top, and one back edge, at its end.

use super::Generator;
use super::control::Control;
use super::emit::{LATER, Label};
use super::patterns::Binding;
use crate::Instruction::*;
use crate::{Register, RuntimeFunction};
use windlass_syntax::ast::{DeclarationKind, Expr, For, ForEach, ForEachKind, Pattern, Stmt, StmtKind};

impl<'a> Generator<'_, 'a> {
    /// Generates a statement that `break` leaves, and passes it the label of its end.
    pub(super) fn breakable(&mut self, statement: impl FnOnce(&mut Self, Label)) {
        let end = self.label();
        self.controls.push(Control::Break(end));
        statement(self, end);
        self.controls.pop();
        self.bind(end);
    }

    fn continuable(&mut self, body: impl FnOnce(&mut Self)) {
        let next = self.label();
        self.controls.push(Control::Continue(next));
        body(self);
        self.controls.pop();
        self.bind(next);
    }

    pub(super) fn while_loop(&mut self, test: &'a Expr<'a>, body: &'a Stmt<'a>) {
        self.breakable(|this, end| {
            let header = this.offset();
            this.branch(test, false, end);
            this.continuable(|this| this.statement(body));
            this.at(test.span.start);
            this.loop_back(header);
        });
    }

    pub(super) fn do_while_loop(&mut self, body: &'a Stmt<'a>, test: &'a Expr<'a>) {
        self.breakable(|this, end| {
            let header = this.offset();
            this.continuable(|this| this.statement(body));
            this.at(test.span.start);
            this.branch(test, false, end);
            this.loop_back(header);
        });
    }

    pub(super) fn for_loop(&mut self, head: &'a For<'a>) {
        let Some(scope) = head.scope else { return self.for_iterations(head, None) };
        let entered = self.enter_scope(scope);
        let size = self.scopes.scope(scope).slot_count;
        let is_let = |init: Stmt| matches!(init.kind, StmtKind::Declaration(it) if it.kind == DeclarationKind::Let);
        let copy = (size > 0 && head.init.is_some_and(is_let)).then(|| {
            let record = self.current_scope();
            CopyScope { dst: record, scope: record, size }
        });
        self.disposing(scope, |this| this.for_iterations(head, copy));
        self.leave_scope(entered);
    }

    /// `copy` gives an iteration its own variables.
    fn for_iterations(&mut self, head: &'a For<'a>, copy: Option<crate::Instruction>) {
        match head.init.map(|init| init.kind) {
            Some(StmtKind::Declaration(declaration)) => self.declaration(declaration),
            Some(StmtKind::Expression(expr)) => self.effect(expr),
            _ => {}
        }
        copy.inspect(|&copy| self.emit(copy));
        self.breakable(|this, end| {
            let header = this.offset();
            head.test.inspect(|test| this.branch(test, false, end));
            this.continuable(|this| this.statement(&head.body));
            copy.inspect(|&copy| this.emit(copy));
            if let Some(update) = head.update {
                this.at(update.span.start);
                this.effect(update);
            }
            this.loop_back(header);
        });
    }

    pub(super) fn for_each_loop(&mut self, head: &'a ForEach<'a>) {
        if let (Pattern::Identifier(identifier), Some(value)) = (head.target, head.initializer) {
            self.declare(identifier, value, Binding::Assign);
        }
        let (first, second) = (self.allocate(), self.allocate());
        let third = (head.kind == ForEachKind::In).then(|| self.allocate());
        let mark = self.next;
        let entered = head.scope.map(|scope| self.enter_scope(scope));
        let subject = self.operand(head.subject);
        self.about(head.subject.span.start, head.subject.span);
        match third {
            Some(index) => self.emit(ForInOpen { object: first, keys: second, index, src: subject }),
            None if head.kind == ForEachKind::Of => {
                self.open_iterator_or_array(first, second, subject);
            }
            None => self.open_iterator(first, second, subject, true),
        }
        entered.into_iter().for_each(|entered| self.leave_scope(entered));
        self.next = mark;

        self.breakable(|this, done| {
            let header = this.offset();
            let entered = head.scope.map(|scope| this.enter_scope(scope));
            let own_register = match (head.target, head.scope) {
                (Pattern::Identifier(identifier), Some(_)) => this.register_of(identifier.reference),
                _ => None,
            };
            let value = own_register.unwrap_or_else(|| this.allocate());
            this.at(head.subject.span.start);
            if let Some(index) = third {
                this.jump(ForInStep { dst: value, object: first, keys: second, index, done: LATER }, done);
                this.iteration(head, value, header);
            } else {
                this.for_of_iteration(head, value, (first, second), (header, done));
            }
            entered.into_iter().for_each(|entered| this.leave_scope(entered));
        });
    }

    fn for_of_iteration(
        &mut self,
        head: &'a ForEach<'a>,
        value: Register,
        (iterator, next): (Register, Register),
        (header, done): (u32, Label),
    ) {
        let is_async = head.kind == ForEachKind::AwaitOf;
        if is_async {
            self.call_next(value, iterator, next, true, done);
        } else {
            let stepped = self.label();
            self.skip(JumpIfScripted { next, when: false.into(), target: LATER }, |this| {
                this.call_next(value, iterator, next, false, done);
                this.goto(stepped);
            });
            self.step_iterator(value, iterator, next, true, done);
            self.bind(stepped);
        }
        let start = self.begin_region();
        self.iteration(head, value, header);
        let region = self.end_region(start);
        self.clean_up_after(region, &|this, quiet| {
            this.at(head.subject.span.start);
            if is_async {
                this.close_iterator(iterator, true, quiet);
            } else {
                this.emit(IteratorClose { iterator, next, quiet: quiet.into() });
            }
        });
    }

    /// Binds the value, runs the body and jumps back.
    fn iteration(&mut self, head: &'a ForEach<'a>, value: Register, header: u32) {
        let body = |this: &mut Self| {
            this.bind_pattern(head.target, value, head.declaration.map_or(Binding::Assign, Binding::of), None);
            this.statement(&head.body);
        };
        self.continuable(|this| match head.scope {
            Some(scope) => this.disposing(scope, body),
            None => body(this),
        });
        self.at(head.subject.span.start);
        self.loop_back(header);
    }

    /// GetIterator, without the short cut that `IteratorOpen` takes for arrays.
    pub(super) fn open_iterator(&mut self, iterator: Register, next: Register, iterable: Register, is_async: bool) {
        if is_async {
            self.runtime(iterator, RuntimeFunction::GetAsyncIterator, &[iterable.into()]);
            return self.get_known(next, iterator, "next");
        }
        let caches = [(); 3].map(|()| self.cache());
        self.emit(GetIteratorMethod { dst: next, iterable, cache: caches[0] });
        self.emit(Call0 { dst: iterator, callee: next, this: iterable, cache: caches[1] });
        self.emit(GetNextMethod { dst: next, iterator, cache: caches[2] });
    }

    pub(super) fn open_iterator_or_array(&mut self, iterator: Register, next: Register, iterable: Register) {
        self.skip(IteratorOpen { iterator, next, iterable, opened: LATER }, |this| {
            this.open_iterator(iterator, next, iterator, false)
        });
    }

    pub(super) fn step_iterator(
        &mut self,
        dst: Register,
        iterator: Register,
        next: Register,
        in_loop: bool,
        done: Label,
    ) {
        let cache = self.cache();
        self.jump(IteratorStep { dst, iterator, next, in_loop: in_loop.into(), done: LATER, cache }, done);
    }

    /// IteratorStepValue, spelt out.
    fn call_next(&mut self, dst: Register, iterator: Register, next: Register, is_async: bool, done: Label) {
        let (result, cache) = (self.allocate(), self.cache());
        self.emit(Call0 { dst: result, callee: next, this: iterator, cache });
        self.check_iterator_result(result, is_async);
        self.jump_if_done(result, done);
        self.get_known(dst, result, "value");
        self.next = result.0;
    }

    /// Awaits what an iterator's method returned, if need be, and makes sure that it is an object.
    pub(super) fn check_iterator_result(&mut self, result: Register, is_async: bool) {
        if is_async {
            self.await_value(result, result);
        }
        self.skip(JumpIfObject { src: result, when: true.into(), target: LATER }, |this| {
            this.throw_new(RuntimeFunction::NewIteratorResultError, result.into());
        });
    }

    pub(super) fn jump_if_done(&mut self, result: Register, done: Label) {
        let flag = self.top();
        self.get_known(flag, result, "done");
        self.jump(JumpIfTruthy { src: flag, when: true.into(), target: LATER }, done);
    }

    /// IteratorClose or AsyncIteratorClose, spelt out. If `quiet`, whatever goes wrong is ignored.
    pub(super) fn close_iterator(&mut self, iterator: Register, is_async: bool, quiet: bool) {
        let (start, end, result, cache) = (self.begin_range(), self.label(), self.allocate(), self.cache());
        self.get_known(result, iterator, "return");
        self.jump(JumpIfNullish { src: result, when: true.into(), target: LATER }, end);
        self.emit(Call0 { dst: result, callee: result, this: iterator, cache });
        self.check_iterator_result(result, is_async);
        if quiet {
            let covered = self.end_range(start);
            self.goto(end);
            self.begin_handler(covered, result);
        }
        self.bind(end);
        self.next = result.0;
    }
}
