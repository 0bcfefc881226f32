//! Statements other than loops, `switch` and `try`.

use super::Generator;
use super::classes::Naming;
use super::control::{Control, Exit};
use super::emit::Label;
use super::patterns::Binding;
use super::variables::Place;
use crate::Instruction::*;
use crate::{Register, RuntimeFunction};
use windlass_syntax::ast::{Declaration, DeclarationKind, Element, Expr, ExprKind, FunctionDeclaration, Pattern};
use windlass_syntax::ast::{Stmt, StmtKind};

impl<'a> Generator<'_, 'a> {
    pub(super) fn statements(&mut self, statements: &'a [Stmt<'a>]) {
        statements.iter().for_each(|statement| self.statement(statement));
    }

    pub(super) fn statement(&mut self, statement: &'a Stmt<'a>) {
        if !self.is_reachable() || !self.may_descend() {
            return;
        }
        let mark = self.next;
        self.at(statement.span.start);
        if starts_as_undefined(statement) {
            self.reset_completion();
        }
        match statement.kind {
            StmtKind::Empty | StmtKind::Debugger => {}
            StmtKind::Expression(expr) => match self.completion {
                Some(completion) => self.evaluate(expr, completion),
                None => self.effect(expr),
            },
            StmtKind::Declaration(declaration) => self.declaration(declaration),
            StmtKind::Function(declaration) => self.alias_function(declaration),
            StmtKind::Class { name, class } => {
                let value = self.top();
                self.class(value, class, Naming::Text(self.unit.name(name.name)));
                self.allocate();
                self.initialize(name, value);
            }
            StmtKind::Block(block) => self.block(block),
            StmtKind::If { .. } => self.if_statement(statement),
            StmtKind::While { test, body } => self.while_loop(test, body),
            StmtKind::DoWhile { body, test } => self.do_while_loop(body, test),
            StmtKind::For(head) => self.for_loop(head),
            StmtKind::ForEach(head) => self.for_each_loop(head),
            StmtKind::Switch(switch) => self.switch(switch),
            StmtKind::Try(statement) => self.try_statement(statement),
            StmtKind::With { object, scope, body } => {
                let value = self.operand(object);
                let value = self.runtime_value(RuntimeFunction::ToObject, &[value.into()]);
                let entered = self.enter_scope(scope);
                let scope = self.current_scope();
                self.emit(SetScoped { scope, depth: 0, index: 0, value });
                self.statement(body);
                self.leave_scope(entered);
            }
            StmtKind::Labelled { label, body } => {
                let end = self.label();
                self.controls.push(Control::Labelled(label, end));
                self.statement(body);
                self.controls.pop();
                self.bind(end);
            }
            StmtKind::Break(name) => self.leave(self.exit_of(name, false), Register::UNDEFINED),
            StmtKind::Continue(name) => self.leave(self.exit_of(name, true), Register::UNDEFINED),
            StmtKind::Return(None) => self.leave(Exit::Return, Register::UNDEFINED),
            StmtKind::Return(Some(value)) => self.return_value(value),
            StmtKind::Throw(value) => {
                let src = self.operand(value);
                self.at(statement.span.start);
                self.emit(Throw { src });
            }
            StmtKind::Field(field) => self.field(field),
            StmtKind::Brand(brand) => {
                let (key, cache) = (self.implicit(brand), self.cache());
                self.emit(DefinePrivate { object: Register::THIS, key, value: Register::UNDEFINED, cache });
            }
        }
        self.next = mark;
    }

    pub(super) fn reset_completion(&mut self) {
        if let Some(completion) = self.completion {
            self.clear(completion);
        }
    }

    pub(super) fn declaration(&mut self, declaration: Declaration<'a>) {
        let binding = Binding::of(declaration.kind);
        for &Element { target, initializer } in declaration.declarators {
            let mark = self.next;
            match (target, initializer) {
                (Pattern::Identifier(identifier), Some(value)) => self.declare(identifier, value, binding),
                (_, Some(value)) => {
                    let source = self.stable_operand(value);
                    self.bind_pattern(target, source, binding, Some(value.span));
                }
                (_, None) if declaration.kind == DeclarationKind::Var => {}
                (_, None) => self.bind_pattern(target, Register::UNDEFINED, binding, None),
            }
            self.next = mark;
        }
    }

    /// Copies a function in a sloppy block to the `var` of the same name.
    fn alias_function(&mut self, declaration: &'a FunctionDeclaration<'a>) {
        let (name, place) = (declaration.name, declaration.var_alias.map(|alias| self.place_of(alias)));
        let Some(place) = place.filter(|&place| place != Place::Absent) else { return };
        let value = self.top();
        self.load(value, self.place_of(name.reference), name.name, false);
        self.allocate();
        if place == Place::Global {
            self.runtime_effect(RuntimeFunction::SetBlockFunction, &[self.name_argument(name.name), value.into()]);
        } else {
            self.store(place, name.name, value);
        }
    }

    fn if_statement(&mut self, mut statement: &'a Stmt<'a>) {
        let end = self.label();
        loop {
            let StmtKind::If { test, consequent, alternate } = statement.kind else { break self.statement(statement) };
            self.at(statement.span.start);
            if let Some(label) = self.as_jump(consequent) {
                self.branch(test, true, label);
            } else {
                let otherwise = self.label();
                self.branch(test, false, otherwise);
                self.statement(consequent);
                if alternate.is_some() {
                    self.goto(end);
                }
                self.bind(otherwise);
            }
            let Some(alternate) = alternate else { break };
            statement = alternate;
        }
        self.bind(end);
    }

    /// Where a statement goes that is nothing but `break` or `continue`.
    pub(super) fn as_jump(&mut self, statement: &'a Stmt<'a>) -> Option<Label> {
        let statement = match statement.kind {
            StmtKind::Block(block) if block.body.len() == 1 => &block.body[0],
            _ => statement,
        };
        let exit = match statement.kind {
            StmtKind::Break(name) => self.exit_of(name, false),
            StmtKind::Continue(name) => self.exit_of(name, true),
            _ => return None,
        };
        self.route(exit).map(|(label, _)| label)
    }

    fn return_value(&mut self, mut value: &'a Expr<'a>) {
        let mark = self.next;
        while let ExprKind::Conditional { test, consequent, alternate } = value.kind
            && self.may_descend()
        {
            let otherwise = self.label();
            self.branch(test, false, otherwise);
            self.return_value(consequent);
            self.bind(otherwise);
            value = alternate;
        }
        let mut result = match value.kind {
            ExprKind::Logical { op, .. } if self.may_descend() => {
                let dst = self.top();
                self.logical(dst, value, op, &|this, last, _| this.return_value(last));
                dst
            }
            _ => self.operand(value),
        };
        if self.is_async_generator() {
            let awaited = self.top();
            self.await_value(awaited, result);
            result = awaited;
        }
        self.leave(Exit::Return, result);
        self.next = mark;
    }
}

/// Whether the statement's completion value is `undefined` unless something inside it gives one.
pub(super) fn starts_as_undefined(statement: &Stmt) -> bool {
    use StmtKind::{DoWhile, For, ForEach, If, Switch, Try, While, With};
    matches!(
        statement.kind,
        If { .. } | While { .. } | DoWhile { .. } | For(_) | ForEach(_) | Switch(_) | Try(_) | With { .. }
    )
}
