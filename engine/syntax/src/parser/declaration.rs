//! Declarations of variables, functions and classes, and the `for` statements, whose heads may be declarations.

use super::expression::In;
use super::{Parse, Parser};
use crate::ast::{
    Declaration, DeclarationKind, Element, Expr, ExprKind, For, ForEach, ForEachKind, FunctionDeclaration, Identifier,
    Pattern, Stmt, StmtKind,
};
use crate::binder::{Access, LastBinding};
use crate::names::Name;
use crate::scope::{BindingKind, ScopeId, ScopeKind};
use crate::token::{Token, TokenKind as T};

impl DeclarationKind {
    fn is_using(self) -> bool {
        matches!(self, DeclarationKind::Using | DeclarationKind::AwaitUsing)
    }
}

/// What the head of a `for` has before `in` or `of`.
struct EachHead<'a> {
    scope: Option<(ScopeId, LastBinding)>,
    declaration: Option<DeclarationKind>,
    element: Element<'a>,
}

impl<'a> Parser<'a, '_> {
    /// The kind of the variable declaration that starts here, if one does.
    #[inline]
    pub(super) fn declaration_kind(&self) -> Option<DeclarationKind> {
        match *self.token() {
            Token { kind: T::Var, .. } => Some(DeclarationKind::Var),
            Token { kind: T::Const, .. } => Some(DeclarationKind::Const),
            Token {
                kind: T::Identifier,
                name: name @ (Name::LET | Name::USING | Name::AWAIT),
                is_irregular: false,
                ..
            } => self.contextual_declaration_kind(name),
            _ => None,
        }
    }

    fn contextual_declaration_kind(&self, keyword: Name) -> Option<DeclarationKind> {
        let is_name_on_line = |token: Token| token.kind == T::Identifier && !token.follows_newline;
        let ahead = self.lexer.peek();
        let next = ahead.token;
        match keyword {
            Name::LET => {
                matches!(next.kind, T::Identifier | T::OpenBracket | T::OpenBrace).then_some(DeclarationKind::Let)
            }
            Name::USING => is_name_on_line(next).then_some(DeclarationKind::Using),
            _ => (self.at_await_operator()
                && next.is_keyword(Name::USING)
                && !next.follows_newline
                && is_name_on_line(ahead.peek().token))
            .then_some(DeclarationKind::AwaitUsing),
        }
    }

    fn declaration_keywords(&mut self, kind: DeclarationKind) -> Parse<()> {
        if kind.is_using() {
            if matches!(self.shared.binder.current_kind(), ScopeKind::Script | ScopeKind::Eval | ScopeKind::Switch) {
                return Err(self.error_here(
                    "A using declaration is not allowed at the top level of a script or directly in a case",
                ));
            }
            self.shared.binder.note_using(kind == DeclarationKind::AwaitUsing);
        }
        if kind == DeclarationKind::AwaitUsing {
            self.context.last_suspension = Some(self.start());
            self.advance();
        }
        self.advance();
        Ok(())
    }

    fn declarator(&mut self, kind: DeclarationKind, allow_in: In) -> Parse<Element<'a>> {
        let target = match kind {
            DeclarationKind::Var => self.binding_pattern(BindingKind::Var)?,
            DeclarationKind::Let => self.binding_pattern(BindingKind::Let)?,
            DeclarationKind::Const => self.binding_pattern(BindingKind::Const)?,
            DeclarationKind::Using | DeclarationKind::AwaitUsing => {
                Pattern::Identifier(self.binding_identifier(BindingKind::Const)?)
            }
        };
        Ok(Element { target, initializer: self.initializer(allow_in)? })
    }

    /// Completes a declaration whose first declarator, which declared the bindings after `last`, was just read.
    fn declarators(
        &mut self,
        kind: DeclarationKind,
        mut last: LastBinding,
        mut element: Element<'a>,
        allow_in: In,
    ) -> Parse<StmtKind<'a>> {
        let mut declarators = self.list();
        loop {
            match (kind, element.initializer, element.target) {
                (DeclarationKind::Var, Some(_), target) => {
                    self.set_pattern_access(
                        target,
                        if self.context.in_loop { Access::Assign } else { Access::InitializeVar },
                    )?;
                }
                (DeclarationKind::Var, None, Pattern::Identifier(_)) => {}
                (_, Some(_), _) | (DeclarationKind::Let, None, Pattern::Identifier(_)) => {
                    self.shared.binder.initialize_after(last, self.lexer.previous_end);
                }
                (DeclarationKind::Const, None, Pattern::Identifier(_)) => {
                    return Err(self.error_here("Missing initializer in const declaration"));
                }
                (_, None, Pattern::Identifier(_)) => {
                    return Err(self.error_here("Missing initializer in using declaration"));
                }
                (_, None, _) => return Err(self.error_here("Missing initializer in destructuring declaration")),
            }
            if self.is_kept {
                declarators.push(element);
            }
            if !self.eat(T::Comma) {
                return Ok(StmtKind::Declaration(Declaration { kind, declarators: declarators.into_bump_slice() }));
            }
            last = self.shared.binder.last_binding();
            element = self.declarator(kind, allow_in)?;
        }
    }

    pub(super) fn variable_statement(&mut self, kind: DeclarationKind) -> Parse<StmtKind<'a>> {
        self.declaration_keywords(kind)?;
        let last = self.shared.binder.last_binding();
        let first = self.declarator(kind, In::Allowed)?;
        let declaration = self.declarators(kind, last, first, In::Allowed)?;
        self.semicolon()?;
        Ok(declaration)
    }

    /// With `is_default_export` the name may be missing.
    pub(super) fn function_declaration(&mut self, is_default_export: bool) -> Parse<StmtKind<'a>> {
        let mut header = self.function_keywords()?;
        header.created_at = self.shared.binder.current_start();
        if !self.at(T::OpenParen) {
            header.name = Some(self.function_name()?);
        } else if !is_default_export {
            return Err(self.error_here("Function statements require a function name"));
        }
        let (name, start) = header.name.map_or((Name::DEFAULT_EXPORT, header.start), |(name, span)| (name, span.start));
        let is_plain = !header.modifiers.is_async && !header.modifiers.is_generator;
        let declared = self.shared.binder.declare_function(name, start, is_plain);
        let (reference, var_alias) = declared.map_err(|_| self.redeclaration(name, start))?;
        let function = self.function(header)?;
        Ok(StmtKind::Function(self.arena.alloc(FunctionDeclaration {
            name: Identifier { name, reference, start },
            function,
            var_alias,
        })))
    }

    pub(super) fn class_declaration(&mut self, is_default_export: bool) -> Parse<StmtKind<'a>> {
        if !is_default_export && matches!(self.lexer.peek().token.kind, T::Extends | T::OpenBrace) {
            self.advance();
            return Err(self.unexpected());
        }
        let class = self.class()?;
        let (name, start) = class.name.map_or((Name::DEFAULT_EXPORT, class.span.start), |name| (name.name, name.start));
        Ok(StmtKind::Class { name: self.declare_initialized(name, start, BindingKind::Let)?, class })
    }

    /// Declares a name for the value that was just read.
    pub(super) fn declare_initialized(&mut self, name: Name, start: u32, kind: BindingKind) -> Parse<Identifier> {
        let last = self.shared.binder.last_binding();
        let identifier = self.declare(name, start, kind)?;
        self.shared.binder.initialize_after(last, self.lexer.previous_end);
        Ok(identifier)
    }

    fn at_in_or_of(&self) -> bool {
        self.at(T::In) || self.token().is_keyword(Name::OF)
    }

    pub(super) fn for_statement(&mut self) -> Parse<StmtKind<'a>> {
        self.advance();
        let is_await = self.at_await_operator();
        if is_await {
            self.context.last_suspension = Some(self.start());
            self.advance();
        }
        self.expect(T::OpenParen)?;
        // `for (using of ..)` assigns to `using`, but `for (using of = ..;;)` declares.
        let kind = self.declaration_kind().filter(|&kind| {
            let ahead = self.lexer.peek();
            kind != DeclarationKind::Using || !ahead.token.is_keyword(Name::OF) || ahead.peek().token.kind == T::Assign
        });
        match kind {
            Some(kind) => self.for_with_declaration(kind, is_await),
            None if self.at(T::Semicolon) => self.counted_loop(None, None, is_await),
            None => self.for_with_expression(is_await),
        }
    }

    fn for_with_declaration(&mut self, kind: DeclarationKind, is_await: bool) -> Parse<StmtKind<'a>> {
        let start = self.start();
        let scope = (kind != DeclarationKind::Var).then(|| self.open_scope(ScopeKind::Block));
        self.declaration_keywords(kind)?;
        let last = self.shared.binder.last_binding();
        let element = self.declarator(kind, In::Excluded)?;
        if !self.at_in_or_of() {
            let init = Stmt { kind: self.declarators(kind, last, element, In::Excluded)?, span: self.span_from(start) };
            return self.counted_loop(scope, Some(init), is_await);
        }
        let is_legacy = kind == DeclarationKind::Var
            && self.at(T::In)
            && !self.is_strict()
            && matches!(element.target, Pattern::Identifier(_));
        if element.initializer.is_some() && !is_legacy {
            let statement = if self.at(T::In) { "for-in" } else { "for-of" };
            return Err(self.error(
                self.span_from(start),
                &format!("{statement} loop variable declaration may not have an initializer."),
            ));
        }
        if kind.is_using() && self.at(T::In) {
            return Err(self.error(self.span_from(start), "Invalid 'using' in for-in loop"));
        }
        if kind == DeclarationKind::Var {
            self.set_pattern_access(element.target, Access::Assign)?;
        }
        self.each_loop(EachHead { scope: scope.map(|scope| (scope, last)), declaration: Some(kind), element }, is_await)
    }

    fn for_with_expression(&mut self, is_await: bool) -> Parse<StmtKind<'a>> {
        let first = *self.token();
        let mut left = self.assignment_or_pattern(In::Excluded)?;
        if self.at_in_or_of() {
            self.check_for_of_start(first, left, is_await)?;
            let target = if left.may_be_pattern() {
                self.pattern_from(left)?
            } else {
                self.simple_pattern(left, true, "Invalid left-hand side in for-loop")?
            };
            self.dismiss_literal_errors(first.start);
            return self.each_loop(
                EachHead { scope: None, declaration: None, element: Element { target, initializer: None } },
                is_await,
            );
        }
        self.raise_literal_errors(first.start)?;
        if self.at(T::Comma) {
            left = self.sequence(first.start, left, In::Excluded)?;
        }
        self.counted_loop(
            None,
            Some(Stmt { kind: StmtKind::Expression(left), span: self.span_from(first.start) }),
            is_await,
        )
    }

    fn check_for_of_start(&mut self, first: Token, left: &Expr, is_await: bool) -> Parse<()> {
        let is_bare_async = first.is_keyword(Name::ASYNC) && matches!(left.kind, ExprKind::Identifier(_));
        if !self.at(T::In) && (first.is_keyword(Name::LET) || is_bare_async && !is_await) {
            return Err(self.error_about(
                first.name,
                first.start,
                "The left-hand side of a for-of loop may not be '%'.",
            ));
        }
        Ok(())
    }

    fn counted_loop(&mut self, scope: Option<ScopeId>, init: Option<Stmt<'a>>, is_await: bool) -> Parse<StmtKind<'a>> {
        if is_await {
            return Err(self.unexpected());
        }
        self.expect(T::Semicolon)?;
        let test = self.expression_until(T::Semicolon)?;
        let update = self.expression_until(T::CloseParen)?;
        let body = self.loop_body()?;
        if scope.is_some() {
            self.shared.binder.close();
        }
        Ok(StmtKind::For(self.arena.alloc(For { scope, init, test, update, body })))
    }

    fn expression_until(&mut self, end: T) -> Parse<Option<&'a Expr<'a>>> {
        let expression = if self.at(end) { None } else { Some(self.expression(In::Allowed)?) };
        self.expect(end)?;
        Ok(expression)
    }

    fn each_loop(&mut self, head: EachHead<'a>, is_await: bool) -> Parse<StmtKind<'a>> {
        let kind = match (self.at(T::In), is_await) {
            (true, true) => return Err(self.unexpected()),
            (true, false) => ForEachKind::In,
            (false, true) => ForEachKind::AwaitOf,
            (false, false) => ForEachKind::Of,
        };
        self.advance();
        let subject =
            if kind == ForEachKind::In { self.expression(In::Allowed)? } else { self.assignment(In::Allowed)? };
        self.expect(T::CloseParen)?;
        if let Some((_, last)) = head.scope {
            self.shared.binder.initialize_after(last, self.lexer.previous_end);
        }
        let body = self.loop_body()?;
        if head.scope.is_some() {
            self.shared.binder.close();
        }
        let EachHead { scope, declaration, element: Element { target, initializer } } = head;
        let scope = scope.map(|(scope, _)| scope);
        Ok(StmtKind::ForEach(self.arena.alloc(ForEach {
            kind,
            scope,
            declaration,
            target,
            initializer,
            subject,
            body,
        })))
    }
}
