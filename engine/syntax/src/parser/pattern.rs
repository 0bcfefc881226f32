//! Patterns: parsed as such in declarations, or converted from the expressions that covered them.

use super::expression::In;
use super::{Parse, Parser};
use crate::ast::{ArrayPattern, AssignOp, Element, Expr, ExprKind, Identifier, Key, ObjectPattern, Pattern, Property};
use crate::binder::Access;
use crate::names::Name;
use crate::scope::BindingKind;
use crate::token::TokenKind as T;

const INVALID_TARGET: &str = "Invalid destructuring assignment target";
const REST_NOT_LAST: &str = "Rest element must be last element";

/// A leaf of a pattern.
pub(super) enum Part<'a> {
    Identifier(Identifier),
    Target(&'a Expr<'a>),
    /// A default value or a computed key.
    Expression,
}

impl<'a> Parser<'a, '_> {
    /// Declares a name that was just read.
    pub(super) fn declare(&mut self, name: Name, start: u32, kind: BindingKind) -> Parse<Identifier> {
        let binder = &mut self.shared.binder;
        let declared = match kind {
            BindingKind::Var => binder.declare_var(name, start),
            BindingKind::Parameter => {
                self.declare_parameter(name, start);
                Ok(self.shared.binder.reference(name, start, Access::Declare))
            }
            _ => binder.declare_lexical(name, kind, start),
        };
        Ok(Identifier { name, reference: declared.map_err(|_| self.redeclaration(name, start))?, start })
    }

    pub(super) fn declare_parameter(&mut self, name: Name, start: u32) {
        if !self.shared.binder.declare_parameter(name, start) {
            self.context.duplicate_parameter.get_or_insert((name, start));
        }
    }

    pub(super) fn binding_identifier(&mut self, kind: BindingKind) -> Parse<Identifier> {
        let start = self.start();
        let name = self.binding_name()?;
        if name == Name::LET
            && matches!(kind, BindingKind::Let | BindingKind::Const)
            && !self.shared.binder.in_catch_parameter()
        {
            return Err(self.error_about(name, start, "let is disallowed as a lexically bound name"));
        }
        self.declare(name, start, kind)
    }

    #[inline]
    pub(super) fn binding_pattern(&mut self, kind: BindingKind) -> Parse<Pattern<'a>> {
        match self.kind() {
            T::OpenBracket => self.array_binding(kind),
            T::OpenBrace => self.object_binding(kind),
            _ => Ok(Pattern::Identifier(self.binding_identifier(kind)?)),
        }
    }

    #[inline]
    pub(super) fn initializer(&mut self, allow_in: In) -> Parse<Option<&'a Expr<'a>>> {
        Ok(if self.eat(T::Assign) { Some(self.assignment(allow_in)?) } else { None })
    }

    pub(super) fn binding_element(&mut self, kind: BindingKind) -> Parse<Element<'a>> {
        Ok(Element { target: self.binding_pattern(kind)?, initializer: self.initializer(In::Allowed)? })
    }

    fn expect_after_rest(&mut self, close: T) -> Parse<()> {
        if self.at(close) { Ok(()) } else { Err(self.error_here(REST_NOT_LAST)) }
    }

    fn array_binding(&mut self, kind: BindingKind) -> Parse<Pattern<'a>> {
        self.check_stack()?;
        let start = self.start();
        self.advance();
        let (mut elements, mut rest) = (self.list(), None);
        while !self.eat(T::CloseBracket) {
            if self.eat(T::Comma) {
                elements.push(None);
            } else if self.eat(T::Ellipsis) {
                rest = Some(self.binding_pattern(kind)?);
                self.expect_after_rest(T::CloseBracket)?;
            } else {
                elements.push(Some(self.binding_element(kind)?));
                self.separator(T::CloseBracket)?;
            }
        }
        Ok(Pattern::Array(self.arena.alloc(ArrayPattern {
            elements: elements.into_bump_slice(),
            rest,
            span: self.span_from(start),
        })))
    }

    fn object_binding(&mut self, kind: BindingKind) -> Parse<Pattern<'a>> {
        self.check_stack()?;
        let start = self.start();
        self.advance();
        let (mut properties, mut rest) = (self.list(), None);
        while !self.eat(T::CloseBrace) {
            if self.eat(T::Ellipsis) {
                rest = Some(Pattern::Identifier(self.binding_identifier(kind)?));
                self.expect_after_rest(T::CloseBrace)?;
                continue;
            }
            let word = *self.token();
            let key = self.key()?;
            if !self.eat(T::Colon) {
                self.reread_key(word)?;
            }
            properties.push((key, self.binding_element(kind)?));
            self.separator(T::CloseBrace)?;
        }
        let properties = properties.into_bump_slice();
        Ok(Pattern::Object(self.arena.alloc(ObjectPattern { properties, rest, span: self.span_from(start) })))
    }

    /// Converts an expression to an assignment pattern.
    pub(super) fn pattern_from(&mut self, expression: &'a Expr<'a>) -> Parse<Pattern<'a>> {
        self.check_stack()?;
        if !expression.may_be_pattern() {
            return self.simple_pattern(expression, false, INVALID_TARGET);
        }
        let span = expression.span;
        if self.shared.commas_after_spread.binary_search(&span.end).is_ok() {
            return Err(self.error(span, REST_NOT_LAST));
        }
        let mut rest = None;
        if let ExprKind::Array(items) = expression.kind {
            let mut elements = self.list();
            for (index, item) in items.iter().enumerate() {
                match item.kind {
                    ExprKind::Hole => elements.push(None),
                    ExprKind::Spread(target) if index + 1 == items.len() => rest = Some(self.pattern_from(target)?),
                    ExprKind::Spread(_) => return Err(self.error(item.span, REST_NOT_LAST)),
                    _ => elements.push(Some(self.element_from(item)?)),
                }
            }
            return Ok(Pattern::Array(self.arena.alloc(ArrayPattern {
                elements: elements.into_bump_slice(),
                rest,
                span,
            })));
        }
        let ExprKind::Object(items) = expression.kind else { unreachable!("only literals may be patterns") };
        let mut properties = self.list();
        for (index, item) in items.iter().enumerate() {
            match *item {
                Property::Value { key, value } => properties.push((key, self.element_from(value)?)),
                Property::Prototype(value) => properties.push((Key::Name(Name::PROTO), self.element_from(value)?)),
                Property::Method { function, .. } => return Err(self.error(function.info.span, INVALID_TARGET)),
                Property::Spread(target) if index + 1 == items.len() => {
                    let message = "`...` must be followed by an assignable reference in assignment contexts";
                    rest = Some(self.simple_pattern(target, false, message)?);
                }
                Property::Spread(target) => return Err(self.error(target.span, REST_NOT_LAST)),
            }
        }
        Ok(Pattern::Object(self.arena.alloc(ObjectPattern { properties: properties.into_bump_slice(), rest, span })))
    }

    pub(super) fn simple_pattern(
        &mut self,
        target: &'a Expr<'a>,
        allows_call: bool,
        message: &str,
    ) -> Parse<Pattern<'a>> {
        self.simple_target(target, allows_call, message)?;
        Ok(match target.kind {
            ExprKind::Identifier(identifier) if !target.is_parenthesized() => Pattern::Identifier(identifier),
            _ => Pattern::Target(target),
        })
    }

    pub(super) fn element_from(&mut self, expression: &'a Expr<'a>) -> Parse<Element<'a>> {
        let (target, initializer) = match expression.kind {
            _ if expression.is_parenthesized() => (self.pattern_from(expression)?, None),
            ExprKind::Assign { op: AssignOp::Plain, target, value } => (self.pattern_from(target)?, Some(value)),
            ExprKind::Destructure { pattern, value } => (*pattern, Some(value)),
            _ => (self.pattern_from(expression)?, None),
        };
        Ok(Element { target, initializer })
    }

    /// Visits the leaves of a pattern in source order.
    pub(super) fn walk_pattern(
        &mut self,
        element: Element<'a>,
        visit: &mut dyn FnMut(&mut Self, Part<'a>) -> Parse<()>,
    ) -> Parse<()> {
        self.check_stack()?;
        let rest = match element.target {
            Pattern::Identifier(identifier) => visit(self, Part::Identifier(identifier)).map(|()| None)?,
            Pattern::Target(target) => visit(self, Part::Target(target)).map(|()| None)?,
            Pattern::Array(array) => {
                array.elements.iter().flatten().try_for_each(|&element| self.walk_pattern(element, visit))?;
                array.rest
            }
            Pattern::Object(object) => {
                for &(key, element) in object.properties {
                    if let Key::Computed(_) = key {
                        visit(self, Part::Expression)?;
                    }
                    self.walk_pattern(element, visit)?;
                }
                object.rest
            }
        };
        if let Some(target) = rest {
            self.walk_pattern(Element { target, initializer: None }, visit)?;
        }
        if element.initializer.is_some() { visit(self, Part::Expression) } else { Ok(()) }
    }

    /// Notes how the `var`s of a pattern get their values.
    pub(super) fn set_pattern_access(&mut self, target: Pattern<'a>, access: Access) -> Parse<()> {
        self.walk_pattern(Element { target, initializer: None }, &mut |parser, part| {
            if let Part::Identifier(identifier) = part {
                parser.shared.binder.set_access(identifier.reference, access);
            }
            Ok(())
        })
    }

    /// Converts a covered parameter of an arrow function and declares its names.
    pub(super) fn parameter_from(&mut self, element: Element<'a>) -> Parse<()> {
        self.walk_pattern(element, &mut |parser, part| match part {
            Part::Identifier(Identifier { name, reference, start }) => {
                parser.shared.binder.set_access(reference, Access::Declare);
                parser.declare_parameter(name, start);
                Ok(())
            }
            Part::Target(target) => Err(parser.error(target.span, INVALID_TARGET)),
            Part::Expression => Ok(()),
        })
    }
}
