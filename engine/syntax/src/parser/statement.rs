//! Statements, directives and labels.

use super::expression::In;
use super::{List, Parse, Parser};
use crate::ast::{Block, Case, Catch, DeclarationKind, Expr, ExprKind, Stmt, StmtKind, Switch, Try};
use crate::names::Name;
use crate::scope::{BindingKind, ScopeId, ScopeKind};
use crate::token::TokenKind as T;

pub(super) struct Label {
    name: Name,
    start: u32,
    body_start: u32,
    is_loop: bool,
}

/// Where a statement stands, which decides what it may declare.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    List,
    /// After a label in a list: a sloppy function declaration is allowed.
    Labelled,
    Nested,
}

impl<'a> Parser<'a, '_> {
    pub(super) fn open_scope(&mut self, kind: ScopeKind) -> ScopeId {
        self.shared.binder.open(kind, self.lexer.token.start, self.context.inherited.is_strict)
    }

    /// Parses the statements at the start of a function or script that begin with a string.
    pub(super) fn directives(&mut self, statements: &mut List<'a, Stmt<'a>>, has_simple_parameters: bool) -> Parse<()> {
        while self.at(T::String) {
            let span = self.token().span();
            let statement = self.statement(Place::List)?;
            statements.push(statement);
            if !matches!(statement.kind, StmtKind::Expression(Expr { kind: ExprKind::String(_), .. })) {
                break;
            }
            if matches!(self.source(span), b"'use strict'" | b"\"use strict\"") {
                if !has_simple_parameters {
                    return Err(
                        self.error(span, "Illegal 'use strict' directive in function with non-simple parameter list")
                    );
                }
                if !std::mem::replace(&mut self.context.inherited.is_strict, true) {
                    self.shared.binder.become_strict();
                    for earlier in statements.iter() {
                        if let StmtKind::Expression(directive) = earlier.kind {
                            self.string_value(directive.span)?;
                        }
                    }
                }
            }
        }
        Ok(())
    }

    /// Adds statements to a list up to and including `}`.
    pub(super) fn statements_into(&mut self, mut statements: List<'a, Stmt<'a>>) -> Parse<&'a [Stmt<'a>]> {
        while !self.eat(T::CloseBrace) {
            self.statement_into(&mut statements)?;
        }
        Ok(statements.into_bump_slice())
    }

    #[inline]
    pub(super) fn statement_into(&mut self, statements: &mut List<'a, Stmt<'a>>) -> Parse<()> {
        let statement = self.statement(Place::List)?;
        if self.is_kept {
            statements.push(statement);
        }
        Ok(())
    }

    fn nested_statement(&mut self) -> Parse<&'a Stmt<'a>> {
        Ok(self.arena.alloc(self.statement(Place::Nested)?))
    }

    pub(super) fn statement(&mut self, place: Place) -> Parse<Stmt<'a>> {
        self.check_stack()?;
        let start = self.start();
        let kind = match self.kind() {
            T::OpenBrace => self.block().map(StmtKind::Block),
            T::Semicolon | T::Debugger => self.empty_statement(),
            T::If => self.if_statement(),
            T::While => self.while_statement(),
            T::Do => self.do_statement(),
            T::For => self.for_statement(),
            T::Switch => self.switch_statement(),
            T::Try => self.try_statement(),
            T::With => self.with_statement(),
            T::Break | T::Continue => self.jump_statement(),
            T::Return => self.return_statement(),
            T::Throw => self.throw_statement(),
            T::Function => self.function_statement(place),
            T::Identifier if self.at_async_function() => self.function_statement(place),
            T::Class if place == Place::List => self.class_declaration(false),
            T::Class => Err(self.unexpected()),
            _ => match self.declaration_kind() {
                Some(kind) if place == Place::List || kind == DeclarationKind::Var => self.variable_statement(kind),
                Some(kind) if !self.is_lone_let(kind) => {
                    Err(self.error_here("Lexical declaration cannot appear in a single-statement context"))
                }
                _ => self.expression_statement(place),
            },
        };
        Ok(Stmt { kind: kind?, span: self.span_from(start) })
    }

    /// Where no declaration can stand, `let` at the end of a line is an identifier, unless `[` follows.
    fn is_lone_let(&self, kind: DeclarationKind) -> bool {
        let next = self.lexer.peek().token;
        kind == DeclarationKind::Let && next.follows_newline && next.kind != T::OpenBracket
    }

    fn function_statement(&mut self, place: Place) -> Parse<StmtKind<'a>> {
        let message = match place {
            Place::List => return self.function_declaration(false),
            _ if !self.at(T::Function) => "Async functions can only be declared at the top level or inside a block.",
            _ if self.lexer.peek().token.kind == T::Star => {
                "Generators can only be declared at the top level or inside a block."
            }
            _ if self.is_strict() => {
                "In strict mode code, functions can only be declared at top level or inside a block."
            }
            Place::Labelled => return self.function_declaration(false),
            Place::Nested => {
                "In non-strict mode code, functions can only be declared at top level, inside a block, \
                 or as the body of an if statement."
            }
        };
        Err(self.error_here(message))
    }

    fn empty_statement(&mut self) -> Parse<StmtKind<'a>> {
        let kind = if self.eat(T::Debugger) { StmtKind::Debugger } else { StmtKind::Empty };
        self.semicolon()?;
        Ok(kind)
    }

    fn expression_statement(&mut self, place: Place) -> Parse<StmtKind<'a>> {
        // A colon cannot follow an expression statement, so few statements need a look ahead for it.
        if self.at(T::Identifier) && self.lexer.may_precede_colon() && self.lexer.peek().token.kind == T::Colon {
            return self.labelled_statement(place);
        }
        let expression = self.expression(In::Allowed)?;
        if !self.at_statement_end()
            && matches!(expression.kind, ExprKind::Identifier(identifier) if identifier.name == Name::AWAIT)
        {
            return Err(self
                .error(expression.span, "await is only valid in async functions and the top level bodies of modules"));
        }
        self.semicolon()?;
        Ok(StmtKind::Expression(expression))
    }

    fn find_label(&self, name: Name) -> Option<&Label> {
        self.shared.labels[self.context.first_label as usize..].iter().find(|label| label.name == name)
    }

    fn labelled_statement(&mut self, place: Place) -> Parse<StmtKind<'a>> {
        let start = self.start();
        let label = self.identifier_name()?;
        if self.find_label(label).is_some() {
            return Err(self.error_about(label, start, "Label '%' has already been declared"));
        }
        self.expect(T::Colon)?;
        let mut body_start = self.start();
        self.shared.labels.push(Label { name: label, start, body_start, is_loop: false });
        if matches!(self.kind(), T::For | T::While | T::Do) {
            for outer in self.shared.labels.iter_mut().rev() {
                if outer.body_start != body_start {
                    break;
                }
                (outer.is_loop, body_start) = (true, outer.start);
            }
        }
        let body = self.statement(if place == Place::Nested { Place::Nested } else { Place::Labelled })?;
        self.shared.labels.pop();
        Ok(StmtKind::Labelled { label, body: self.arena.alloc(body) })
    }

    fn block(&mut self) -> Parse<Block<'a>> {
        let scope = self.open_scope(ScopeKind::Block);
        self.expect(T::OpenBrace)?;
        let body = self.statements_into(self.list())?;
        self.shared.binder.close();
        Ok(Block { scope, body })
    }

    /// A keyword and the parenthesized expression after it.
    fn keyword_and_subject(&mut self, keyword: T) -> Parse<&'a Expr<'a>> {
        self.expect(keyword)?;
        self.expect(T::OpenParen)?;
        let subject = self.expression(In::Allowed)?;
        self.expect(T::CloseParen)?;
        Ok(subject)
    }

    /// Reads a chain of `else if` with a loop, so that its length takes no stack.
    fn if_statement(&mut self) -> Parse<StmtKind<'a>> {
        let mut earlier = self.list();
        loop {
            let start = self.start();
            let test = self.keyword_and_subject(T::If)?;
            let consequent = self.branch()?;
            let has_else = self.eat(T::Else);
            if has_else && self.at(T::If) {
                earlier.push((start, test, consequent));
                continue;
            }
            let alternate = if has_else { Some(self.branch()?) } else { None };
            let mut last = Stmt { kind: StmtKind::If { test, consequent, alternate }, span: self.span_from(start) };
            while let Some((start, test, consequent)) = earlier.pop() {
                last = Stmt {
                    kind: StmtKind::If { test, consequent, alternate: Some(self.arena.alloc(last)) },
                    span: self.span_from(start),
                };
            }
            return Ok(last.kind);
        }
    }

    fn branch(&mut self) -> Parse<&'a Stmt<'a>> {
        if !self.at(T::Function) {
            return self.nested_statement();
        }
        let scope = self.open_scope(ScopeKind::Block);
        let body = self.arena.alloc([self.statement(Place::Labelled)?]);
        self.shared.binder.close();
        Ok(self.arena.alloc(Stmt { span: body[0].span, kind: StmtKind::Block(Block { scope, body }) }))
    }

    pub(super) fn loop_body(&mut self) -> Parse<Stmt<'a>> {
        let was_in_loop = std::mem::replace(&mut self.context.in_loop, true);
        let body = self.statement(Place::Nested);
        self.context.in_loop = was_in_loop;
        body
    }

    fn while_statement(&mut self) -> Parse<StmtKind<'a>> {
        let test = self.keyword_and_subject(T::While)?;
        Ok(StmtKind::While { test, body: self.arena.alloc(self.loop_body()?) })
    }

    fn do_statement(&mut self) -> Parse<StmtKind<'a>> {
        self.advance();
        let body = self.arena.alloc(self.loop_body()?);
        let test = self.keyword_and_subject(T::While)?;
        self.eat(T::Semicolon);
        Ok(StmtKind::DoWhile { body, test })
    }

    fn switch_statement(&mut self) -> Parse<StmtKind<'a>> {
        let discriminant = self.keyword_and_subject(T::Switch)?;
        let scope = self.open_scope(ScopeKind::Switch);
        self.expect(T::OpenBrace)?;
        let was_in_switch = std::mem::replace(&mut self.context.in_switch, true);
        let (mut cases, mut has_default) = (self.list(), false);
        while !self.eat(T::CloseBrace) {
            if self.at(T::Default) && std::mem::replace(&mut has_default, true) {
                return Err(self.error_here("More than one default clause in switch statement"));
            }
            let test = if self.eat(T::Default) {
                None
            } else {
                Some(self.expect(T::Case).and_then(|()| self.expression(In::Allowed))?)
            };
            self.expect(T::Colon)?;
            let mut body = self.list();
            while !matches!(self.kind(), T::Case | T::Default | T::CloseBrace) {
                self.statement_into(&mut body)?;
            }
            cases.push(Case { test, body: body.into_bump_slice() });
        }
        self.context.in_switch = was_in_switch;
        self.shared.binder.close();
        Ok(StmtKind::Switch(self.arena.alloc(Switch { discriminant, scope, cases: cases.into_bump_slice() })))
    }

    fn try_statement(&mut self) -> Parse<StmtKind<'a>> {
        self.advance();
        let block = self.block()?;
        let handler = if self.eat(T::Catch) { Some(self.catch_clause()?) } else { None };
        let finalizer = if self.eat(T::Finally) { Some(self.block()?) } else { None };
        if handler.is_none() && finalizer.is_none() {
            return Err(self.error_here("Missing catch or finally after try"));
        }
        Ok(StmtKind::Try(self.arena.alloc(Try { block, handler, finalizer })))
    }

    fn catch_clause(&mut self) -> Parse<Catch<'a>> {
        let scope = self.open_scope(ScopeKind::Catch);
        let mut parameter = None;
        if self.eat(T::OpenParen) {
            let last = self.shared.binder.last_binding();
            parameter = Some(self.binding_pattern(if self.at(T::Identifier) {
                BindingKind::CatchParameter
            } else {
                BindingKind::Let
            })?);
            self.shared.binder.initialize_after(last, self.lexer.previous_end);
            self.expect(T::CloseParen)?;
        }
        let body = self.block()?;
        self.shared.binder.close();
        Ok(Catch { scope, parameter, body })
    }

    fn with_statement(&mut self) -> Parse<StmtKind<'a>> {
        if self.is_strict() {
            return Err(self.error_here("Strict mode code may not include a with statement"));
        }
        let object = self.keyword_and_subject(T::With)?;
        let scope = self.open_scope(ScopeKind::With);
        let body = self.nested_statement()?;
        self.shared.binder.close();
        Ok(StmtKind::With { object, scope, body })
    }

    fn jump_statement(&mut self) -> Parse<StmtKind<'a>> {
        let (keyword, is_break) = (self.token().span(), self.at(T::Break));
        self.advance();
        let start = self.start();
        let label = if self.at_statement_end() { None } else { Some(self.identifier_name()?) };
        match label.map(|name| (name, self.find_label(name).map(|label| label.is_loop))) {
            Some((name, None)) => return Err(self.error_about(name, start, "Undefined label '%'")),
            Some((name, Some(false))) if !is_break => {
                return Err(self.error_about(
                    name,
                    start,
                    "Illegal continue statement: '%' does not denote an iteration statement",
                ));
            }
            Some(_) => {}
            None if self.context.in_loop || is_break && self.context.in_switch => {}
            None if is_break => return Err(self.error(keyword, "Illegal break statement")),
            None => return Err(self.error(keyword, "Illegal continue statement: no surrounding iteration statement")),
        }
        self.semicolon()?;
        Ok(if is_break { StmtKind::Break(label) } else { StmtKind::Continue(label) })
    }

    fn return_statement(&mut self) -> Parse<StmtKind<'a>> {
        if !self.context.allows_return {
            return Err(self.error_here("Illegal return statement"));
        }
        self.advance();
        let value = if self.at_statement_end() { None } else { Some(self.expression(In::Allowed)?) };
        self.semicolon()?;
        Ok(StmtKind::Return(value))
    }

    fn throw_statement(&mut self) -> Parse<StmtKind<'a>> {
        let keyword = self.token().span();
        self.advance();
        if self.token().follows_newline {
            return Err(self.error(keyword, "Illegal newline after throw"));
        }
        let value = self.expression(In::Allowed)?;
        self.semicolon()?;
        Ok(StmtKind::Throw(value))
    }
}
