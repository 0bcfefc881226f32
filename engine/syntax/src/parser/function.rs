//! Functions of all kinds: their contexts, parameters and bodies, and whether they are kept, dropped or skipped.

use super::expression::In;
use super::pattern::Part;
use super::primary::Parenthesized;
use super::{List, Parse, Parser};
use crate::Keep;
use crate::ast::{
    Code, Element, Expr, ExprKind, Function, FunctionBody, FunctionInfo, FunctionKind, Pattern, Stmt, StmtKind,
};
use crate::binder::{FunctionShape, Mark};
use crate::context::{Await, Context, Inherited};
use crate::names::Name;
use crate::scope::{BindingKind, ScopeId, ScopeKind};
use crate::summary::{Summary, SummaryId};
use crate::text::Span;
use crate::token::TokenKind as T;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Modifiers {
    pub kind: FunctionKind,
    pub is_async: bool,
    pub is_generator: bool,
}

impl Modifiers {
    pub(super) const NONE: Modifiers = Modifiers::plain(FunctionKind::Method);

    pub(super) const fn plain(kind: FunctionKind) -> Modifiers {
        Modifiers { kind, is_async: false, is_generator: false }
    }
}

/// What comes before a function's parameters.
#[derive(Clone, Copy)]
pub(super) struct Header {
    pub start: u32,
    pub modifiers: Modifiers,
    pub name: Option<(Name, Span)>,
    /// It is a function expression, whose name is visible inside it.
    pub binds_name: bool,
    /// The earliest point of the outer function at which its closure exists.
    pub created_at: u32,
    pub is_invoked: bool,
}

impl Header {
    pub(super) fn method(start: u32, modifiers: Modifiers) -> Header {
        Header { start, modifiers, name: None, binds_name: false, created_at: start, is_invoked: false }
    }
}

/// A function from its parameters to its end.
struct Unfinished<'a> {
    header: Header,
    /// As [`Summary::entry`].
    entry: u32,
    mark: Mark,
    outer_context: Context,
    outer_is_kept: bool,
    code: Code<'a>,
    has_simple_parameters: bool,
}

impl FunctionInfo {
    pub(super) fn new(span: Span, modifiers: Modifiers, is_strict: bool) -> FunctionInfo {
        FunctionInfo {
            span,
            length: 0,
            kind: modifiers.kind,
            is_async: modifiers.is_async,
            is_generator: modifiers.is_generator,
            is_strict,
            has_simple_parameters: true,
            uses_this: false,
            uses_arguments: false,
            uses_new_target: false,
            uses_home_object: false,
            contains_direct_eval: false,
            is_default_constructor: false,
        }
    }
}

impl<'a> Code<'a> {
    pub(super) fn new(scope: ScopeId, body: &'a [Stmt<'a>]) -> Self {
        Code { scope, parameters: &[], rest: None, body_scope: scope, body, initializer: None }
    }
}

impl Expr<'_> {
    pub(super) fn is_bare_arrow_function(&self) -> bool {
        matches!(self.kind, ExprKind::Function(function) if function.info.kind == FunctionKind::Arrow)
            && !self.is_parenthesized()
    }
}

impl<'a> Parser<'a, '_> {
    #[inline]
    pub(super) fn at_async_function(&self) -> bool {
        self.token().is_keyword(Name::ASYNC) && {
            let next = self.lexer.peek().token;
            next.kind == T::Function && !next.follows_newline
        }
    }

    /// Takes `async`, `function` and `*`.
    pub(super) fn function_keywords(&mut self) -> Parse<Header> {
        let start = self.start();
        let is_async = self.eat_keyword(Name::ASYNC);
        self.expect(T::Function)?;
        Ok(Header::method(start, Modifiers { kind: FunctionKind::Normal, is_async, is_generator: self.eat(T::Star) }))
    }

    pub(super) fn function_name(&mut self) -> Parse<(Name, Span)> {
        let span = self.token().span();
        Ok((self.binding_name()?, span))
    }

    pub(super) fn function_expression(&mut self) -> Parse<&'a Expr<'a>> {
        let mut header = self.function_keywords()?;
        header.is_invoked = self.shared.invoked_at == Some(header.start);
        if !self.at(T::OpenParen) {
            let inner = self.inner_context(header.modifiers);
            let outer = std::mem::replace(&mut self.context, inner);
            (header.name, header.binds_name) = (Some(self.function_name()?), true);
            self.context = outer;
        }
        let function = self.function(header)?;
        Ok(self.node(header.start, ExprKind::Function(function)))
    }

    /// The context that a function's code starts in.
    pub(super) fn inner_context(&self, modifiers: Modifiers) -> Context {
        let outer = self.context.inherited;
        let inherited = match modifiers.kind {
            FunctionKind::Arrow => outer,
            kind => Inherited {
                allows_new_target: true,
                allows_super_property: kind != FunctionKind::Normal,
                forbids_arguments: kind == FunctionKind::ClassInitializer,
                constructor_depth: if kind == FunctionKind::DerivedConstructor { outer.class_depth } else { 0 },
                ..outer
            },
        };
        Context {
            inherited,
            await_is: match (modifiers.is_async, self.lexer.is_module) {
                (true, _) => Await::Operator,
                (false, true) => Await::Reserved,
                (false, false) => Await::Identifier,
            },
            in_generator: modifiers.is_generator,
            allows_return: modifiers.kind != FunctionKind::ClassInitializer,
            first_label: self.shared.labels.len() as u32,
            ..Context::default()
        }
    }

    /// In a later parse, jumps over the inner function whose entry is here.
    #[inline]
    fn skip_function(&mut self, name: Option<Name>, created_at: u32) -> Option<&'a Function<'a>> {
        let (summaries, children) = self.shared.replay.as_mut()?;
        let index = *summaries.children[..children.end as usize].get(children.start as usize)?;
        let Summary { info, entry, .. } = summaries.functions[index as usize];
        if entry != self.lexer.token.start {
            return None;
        }
        children.start += 1;
        if info.contains_direct_eval {
            self.shared.binder.note_eval(entry, false);
        }
        self.lexer.token.end = info.span.end;
        self.advance();
        let body = FunctionBody::Lazy(SummaryId { index, site: self.shared.binder.site(created_at) });
        Some(self.arena.alloc(Function { info, name, body }))
    }

    fn begin_function(&mut self, header: Header, entry: u32, mark: Mark) -> Unfinished<'a> {
        let inner = self.inner_context(header.modifiers);
        let outer_context = std::mem::replace(&mut self.context, inner);
        let outer_is_kept = self.is_kept;
        // A later parse skips every function but the one that it is for.
        self.is_kept &= header.is_invoked || self.shared.keep == Keep::All || self.shared.replay.is_some();
        let scope = self.shared.binder.open_function(mark, entry, header.created_at, inner.inherited.is_strict);
        Unfinished {
            header,
            entry,
            mark,
            outer_context,
            outer_is_kept,
            code: Code::new(scope, &[]),
            has_simple_parameters: true,
        }
    }

    /// Parses a function other than an arrow function from its parameters on.
    pub(super) fn function(&mut self, header: Header) -> Parse<&'a Function<'a>> {
        if let Some(skipped) = self.skip_function(header.name.map(|(name, _)| name), header.created_at) {
            return Ok(skipped);
        }
        self.check_stack()?;
        let mut function = self.begin_function(header, self.start(), self.shared.binder.mark());
        self.parameters(&mut function)?;
        self.body(&mut function, In::Allowed)?;
        Ok(self.end_function(&function))
    }

    fn parameters(&mut self, function: &mut Unfinished<'a>) -> Parse<()> {
        let expected_end = self.shared.parameters_end.take();
        self.expect(T::OpenParen)?;
        let mut parameters = self.list();
        while !self.at(T::CloseParen) {
            let last = self.shared.binder.last_binding();
            if self.eat(T::Ellipsis) {
                function.code.rest = Some(self.binding_pattern(BindingKind::Parameter)?);
                if !self.at(T::CloseParen) {
                    return Err(self.error_here("Rest parameter must be last formal parameter"));
                }
            } else {
                parameters.push(self.binding_element(BindingKind::Parameter)?);
            }
            self.shared.binder.initialize_after(last, self.lexer.previous_end);
            self.separator(T::CloseParen)?;
        }
        if expected_end.is_some_and(|end| end != self.start()) {
            return Err(self.error_here("Arg string terminates parameters early"));
        }
        self.advance();
        let span = self.span_from(function.entry);
        let message = match (function.header.modifiers.kind, parameters.len(), function.code.rest.is_some()) {
            _ if self.context.last_suspension.is_some() => {
                "Formal parameters cannot contain yield or await expressions"
            }
            (FunctionKind::Getter, 1.., _) | (FunctionKind::Getter, _, true) => {
                "Getter must not have any formal parameters."
            }
            (FunctionKind::Setter, 0, true) => "Setter function argument must not be a rest parameter",
            (FunctionKind::Setter, 0 | 2.., _) | (FunctionKind::Setter, _, true) => {
                "Setter must have exactly one formal parameter."
            }
            _ => return self.end_parameters(function, parameters),
        };
        Err(self.error(span, message))
    }

    fn end_parameters(&mut self, function: &mut Unfinished<'a>, parameters: List<'a, Element<'a>>) -> Parse<()> {
        let code = &mut function.code;
        code.parameters = parameters.into_bump_slice();
        let is_simple =
            |parameter: &Element| matches!(parameter, Element { target: Pattern::Identifier(_), initializer: None });
        function.has_simple_parameters = code.rest.is_none() && code.parameters.iter().all(is_simple);
        let mut has_expressions = false;
        if !function.has_simple_parameters {
            let rest = code.rest.map(|target| Element { target, initializer: None });
            for &parameter in code.parameters.iter().chain(&rest) {
                self.walk_pattern(parameter, &mut |_, part| {
                    has_expressions |= matches!(part, Part::Expression);
                    Ok(())
                })?;
            }
        }
        self.shared.binder.end_parameters(has_expressions);
        if has_expressions {
            code.body_scope =
                self.shared.binder.open(ScopeKind::Body, self.lexer.previous_end, self.context.inherited.is_strict);
        }
        Ok(())
    }

    fn body(&mut self, function: &mut Unfinished<'a>, allow_in: In) -> Parse<()> {
        let is_simple = function.has_simple_parameters;
        if function.header.modifiers.kind == FunctionKind::Arrow && !self.at(T::OpenBrace) {
            let start = self.start();
            if self.is_kept {
                let kind = StmtKind::Return(Some(self.assignment(allow_in)?));
                function.code.body = self.arena.alloc([Stmt { kind, span: self.span_from(start) }]);
            } else {
                self.in_scratch_arena(|parser| parser.assignment(allow_in).map(drop))?;
            }
        } else if self.is_kept {
            function.code.body = self.braced_body(is_simple)?;
        } else {
            self.in_scratch_arena(|parser| parser.braced_body(is_simple).map(drop))?;
        }
        self.check_names(function)
    }

    fn braced_body(&mut self, has_simple_parameters: bool) -> Parse<&'a [Stmt<'a>]> {
        self.expect(T::OpenBrace)?;
        let mut statements = self.list();
        self.directives(&mut statements, has_simple_parameters)?;
        self.statements_into(statements)
    }

    /// Checks the function's name and parameters now that its strictness is known.
    fn check_names(&mut self, function: &Unfinished) -> Parse<()> {
        let allows_duplicates = function.header.modifiers.kind == FunctionKind::Normal
            && function.has_simple_parameters
            && !self.is_strict();
        if let Some((name, start)) = self.context.duplicate_parameter.filter(|_| !allows_duplicates) {
            return Err(self.error_about(name, start, "Duplicate parameter name not allowed in this context"));
        }
        if self.is_strict() && !function.outer_context.inherited.is_strict {
            let parameters = function.code.parameters.iter().filter_map(|parameter| match parameter.target {
                Pattern::Identifier(identifier) => Some((identifier.name, identifier.start)),
                _ => None,
            });
            for (name, start) in
                function.header.name.map(|(name, span)| (name, span.start)).into_iter().chain(parameters)
            {
                self.check_writable(name, start)?;
                if name.is_reserved_in_strict_code() {
                    self.check_identifier(name, start)?;
                }
            }
        }
        Ok(())
    }

    /// Closes the current function's scope and completes its description.
    pub(super) fn close_function(&mut self, info: &mut FunctionInfo, own_name: Option<Name>, inherits_this: bool) {
        let binder = &mut self.shared.binder;
        info.contains_direct_eval = binder.has_eval_since(info.span.start);
        let shape = FunctionShape {
            kind: info.kind,
            own_name,
            has_simple_parameters: info.has_simple_parameters,
            inherits_this,
        };
        let implicit = binder.close_function(shape);
        (info.uses_this, info.uses_arguments) = (implicit.this, implicit.arguments);
        (info.uses_new_target, info.uses_home_object) = (implicit.new_target, implicit.home_object);
    }

    #[inline(never)]
    fn end_function(&mut self, function: &Unfinished<'a>) -> &'a Function<'a> {
        let Unfinished { header, entry, mark, mut code, has_simple_parameters, .. } = *function;
        let is_arrow = header.modifiers.kind == FunctionKind::Arrow;
        if code.body_scope != code.scope {
            self.shared.binder.close_body(!is_arrow);
        }
        if header.modifiers.kind == FunctionKind::BaseConstructor {
            code.initializer = Some(self.instance_initializer(self.context.inherited.class_depth, entry));
        }
        let length = code.parameters.iter().take_while(|parameter| parameter.initializer.is_none()).count() as u32;
        let mut info = FunctionInfo {
            length,
            has_simple_parameters,
            ..FunctionInfo::new(self.span_from(header.start), header.modifiers, self.is_strict())
        };
        let own_name = header.name.filter(|_| header.binds_name);
        self.close_function(&mut info, own_name.map(|(name, _)| name), is_arrow);
        self.context = function.outer_context;
        let is_kept = std::mem::replace(&mut self.is_kept, function.outer_is_kept);

        let index = self.shared.summaries.functions.len() as u32;
        if self.shared.replay.is_none() {
            let super::Shared { summaries, orphans, binder, .. } = &mut *self.shared;
            let is_outside = |&orphan: &u32| summaries.functions[orphan as usize].entry < entry;
            let first_orphan = orphans.iter().rposition(is_outside).map_or(0, |last| last + 1);
            let (first_child, first_fact) = (summaries.children.len() as u32, summaries.facts.len() as u32);
            summaries.children.extend(orphans.drain(first_orphan..));
            binder.take_facts(mark, &mut summaries.facts);
            let own_name = own_name.map_or(Span::default(), |(_, span)| span);
            let children = first_child..summaries.children.len() as u32;
            summaries.functions.push(Summary {
                info,
                entry,
                own_name,
                inherited: self.context.inherited,
                children,
                first_fact,
            });
            orphans.push(index);
        }
        let body = if is_kept {
            FunctionBody::Parsed(self.arena.alloc(code))
        } else {
            self.shared.binder.forget(mark);
            FunctionBody::Lazy(SummaryId { index, site: self.shared.binder.site(header.created_at) })
        };
        self.arena.alloc(Function { info, name: header.name.map(|(name, _)| name), body })
    }

    /// At the start of an assignment expression, at an identifier or a parenthesis.
    #[inline]
    pub(super) fn arrow_function_or_primary(&mut self, allow_in: In) -> Parse<&'a Expr<'a>> {
        let start = self.start();
        if let Some(skipped) = self.skip_function(None, start) {
            return Ok(self.node(start, ExprKind::Function(skipped)));
        }
        if self.at(T::OpenParen) || self.token().is_keyword(Name::ASYNC) && self.lexer.peek().token.kind != T::Arrow {
            return self.possible_arrow_function(allow_in);
        }
        let identifier = self.identifier_expression()?;
        if !self.at(T::Arrow) {
            return Ok(identifier);
        }
        let list = Parenthesized { items: self.arena.alloc([identifier]), trailing_comma: None };
        self.arrow_function(
            self.arrow_header(start, false),
            self.shared.binder.mark_before_last_reference(),
            list,
            allow_in,
        )
    }

    fn arrow_header(&self, start: u32, is_async: bool) -> Header {
        let header = Header::method(start, Modifiers { kind: FunctionKind::Arrow, is_async, is_generator: false });
        Header { is_invoked: self.shared.invoked_at == Some(start), ..header }
    }

    fn possible_arrow_function(&mut self, allow_in: In) -> Parse<&'a Expr<'a>> {
        let (start, mark) = (self.start(), self.shared.binder.mark());
        let header = self.arrow_header(start, self.at(T::Identifier));
        let list = if self.at(T::OpenParen) {
            let list = self.parenthesized(true)?;
            if !self.at(T::Arrow) {
                return self.group(start, list);
            }
            list
        } else {
            match self.async_head()? {
                Ok(list) => list,
                Err(expression) => return Ok(expression),
            }
        };
        self.arrow_function(header, mark, list, allow_in)
    }

    /// At `async`: the parameters of an async arrow function, or else the primary expression or call that is there.
    fn async_head(&mut self) -> Parse<Result<Parenthesized<'a>, &'a Expr<'a>>> {
        let start = self.start();
        let ahead = self.lexer.peek();
        match ahead.token.kind {
            _ if ahead.token.follows_newline => {}
            T::Identifier if ahead.peek().token.kind == T::Arrow => {
                self.advance();
                let parameter = self.identifier_expression()?;
                return Ok(Ok(Parenthesized { items: self.arena.alloc([parameter]), trailing_comma: None }));
            }
            T::OpenParen => {
                let callee = self.identifier_expression()?;
                let list = self.parenthesized(false)?;
                if self.at(T::Arrow) {
                    return Ok(Ok(list));
                }
                self.raise_literal_errors(start)?;
                return Ok(Err(self.call(start, callee, list.items, false)));
            }
            _ => {}
        }
        Ok(Err(self.primary()?))
    }

    fn arrow_function(
        &mut self,
        header: Header,
        mark: Mark,
        list: Parenthesized<'a>,
        allow_in: In,
    ) -> Parse<&'a Expr<'a>> {
        let start = header.start;
        if self.token().follows_newline {
            return Err(self.unexpected());
        }
        if self.context.last_suspension >= Some(start) {
            return Err(
                self.error(self.span_from(start), "Formal parameters cannot contain yield or await expressions")
            );
        }
        if let Some(position) =
            self.context.last_await_identifier.filter(|&at| at >= start && header.modifiers.is_async)
        {
            return Err(self.error_about(
                Name::AWAIT,
                position,
                "'%' is not a valid identifier name in an async function",
            ));
        }
        self.dismiss_literal_errors(start);
        let mut function = self.begin_function(header, start, mark);
        self.arrow_parameters(&mut function, list)?;
        self.advance();
        self.body(&mut function, allow_in)?;
        let function = self.end_function(&function);
        Ok(self.node(start, ExprKind::Function(function)))
    }

    fn arrow_parameters(&mut self, function: &mut Unfinished<'a>, list: Parenthesized<'a>) -> Parse<()> {
        let mut parameters = self.list();
        for (index, item) in list.items.iter().enumerate() {
            let last = self.shared.binder.last_binding();
            let element = match item.kind {
                ExprKind::Spread(target) if index + 1 == list.items.len() && list.trailing_comma.is_none() => {
                    Element { target: *function.code.rest.insert(self.pattern_from(target)?), initializer: None }
                }
                ExprKind::Spread(_) => {
                    return Err(self.error(item.span, "Rest parameter must be last formal parameter"));
                }
                _ => {
                    parameters.push(self.element_from(item)?);
                    parameters[index]
                }
            };
            self.parameter_from(element)?;
            self.shared.binder.initialize_after(last, item.span.end);
        }
        self.end_parameters(function, parameters)
    }
}
