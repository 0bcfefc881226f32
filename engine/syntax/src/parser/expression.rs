//! Operators, calls and property accesses.
//!
//! A literal or a parenthesized list may turn out to be a pattern or the parameters of an arrow function. It is parsed
//! as an expression and converted afterwards; errors that depend on the outcome wait in `Shared::literal_errors`.

use super::{Parse, Parser};
use crate::ast::{AssignOp, BinaryOp, Expr, ExprKind, Identifier, LogicalOp, UnaryOp};
use crate::binder::Access;
use crate::context::Await;
use crate::names::Name;
use crate::token::{Operator, RELATIONAL_PRECEDENCE, TokenKind as T};

/// Whether `in` is an operator here. It is not in the head of a `for`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum In {
    Allowed,
    Excluded,
}

impl Expr<'_> {
    pub(super) fn may_be_pattern(&self) -> bool {
        matches!(self.kind, ExprKind::Array(_) | ExprKind::Object(_)) && !self.is_parenthesized()
    }

    fn bare_logical_operator(&self) -> Option<LogicalOp> {
        match self.kind {
            ExprKind::Logical { op, .. } if !self.is_parenthesized() => Some(op),
            _ => None,
        }
    }
}

impl<'a> Parser<'a, '_> {
    #[inline]
    pub(super) fn expression(&mut self, allow_in: In) -> Parse<&'a Expr<'a>> {
        let start = self.start();
        let first = self.assignment(allow_in)?;
        if self.at(T::Comma) { self.sequence(start, first, allow_in) } else { Ok(first) }
    }

    pub(super) fn sequence(&mut self, start: u32, first: &'a Expr<'a>, allow_in: In) -> Parse<&'a Expr<'a>> {
        let mut items = self.list();
        items.push(first);
        while self.eat(T::Comma) {
            items.push(self.assignment(allow_in)?);
        }
        Ok(self.node(start, ExprKind::Sequence(items.into_bump_slice())))
    }

    #[inline]
    pub(super) fn assignment(&mut self, allow_in: In) -> Parse<&'a Expr<'a>> {
        let start = self.start();
        let expression = self.assignment_or_pattern(allow_in)?;
        self.raise_literal_errors(start)?;
        Ok(expression)
    }

    /// What started at `start` is not a pattern.
    #[inline]
    pub(super) fn raise_literal_errors(&mut self, start: u32) -> Parse<()> {
        match self.shared.literal_errors.last() {
            Some(&(span, message)) if span.start >= start => Err(self.error(span, message)),
            _ => Ok(()),
        }
    }

    /// What started at `start` is a pattern.
    pub(super) fn dismiss_literal_errors(&mut self, start: u32) {
        while self.shared.literal_errors.pop_if(|(span, _)| span.start >= start).is_some() {}
    }

    /// An assignment expression. If it is just an array or object literal, the caller decides whether it is a pattern.
    pub(super) fn assignment_or_pattern(&mut self, allow_in: In) -> Parse<&'a Expr<'a>> {
        self.check_stack()?;
        let start = self.start();
        let mut left = match self.kind() {
            T::Identifier if self.token().is_keyword(Name::YIELD) && self.context.in_generator => {
                return self.yield_expression(allow_in);
            }
            T::Identifier if self.at_await_operator() => self.unary()?,
            T::Identifier | T::OpenParen => {
                let head = self.arrow_function_or_primary(allow_in)?;
                if head.is_bare_arrow_function() {
                    return Ok(head);
                }
                self.postfix(start, head)?
            }
            _ => self.operand(0, allow_in)?,
        };
        if self.kind().operator().is_some() {
            left = self.binary(start, left, 0, allow_in)?;
        }
        if self.at(T::Question) {
            left = self.conditional(start, left, allow_in)?;
        } else if let Some(op) = self.kind().assignment() {
            return self.assign(start, left, op, allow_in);
        }
        if !self.shared.literal_errors.is_empty() && !left.may_be_pattern() {
            self.raise_literal_errors(start)?;
        }
        Ok(left)
    }

    fn conditional(&mut self, start: u32, test: &'a Expr<'a>, allow_in: In) -> Parse<&'a Expr<'a>> {
        self.advance();
        let consequent = self.assignment(In::Allowed)?;
        self.expect(T::Colon)?;
        let alternate = self.assignment(allow_in)?;
        Ok(self.node(start, ExprKind::Conditional { test, consequent, alternate }))
    }

    fn assign(&mut self, start: u32, target: &'a Expr<'a>, op: AssignOp, allow_in: In) -> Parse<&'a Expr<'a>> {
        if op == AssignOp::Plain && target.may_be_pattern() {
            let pattern = &*self.arena.alloc(self.pattern_from(target)?);
            self.dismiss_literal_errors(start);
            self.advance();
            let value = self.assignment(allow_in)?;
            return Ok(self.node(start, ExprKind::Destructure { pattern, value }));
        }
        self.raise_literal_errors(start)?;
        self.simple_target(target, !matches!(op, AssignOp::Logical(_)), "Invalid left-hand side in assignment")?;
        self.advance();
        let value = self.assignment(allow_in)?;
        Ok(self.node(start, ExprKind::Assign { op, target, value }))
    }

    /// Checks that an expression can be assigned to, and notes that it is.
    pub(super) fn simple_target(&mut self, target: &Expr, allows_call: bool, message: &str) -> Parse<()> {
        match target.kind {
            ExprKind::Identifier(identifier) => {
                self.shared.binder.set_access(identifier.reference, Access::Assign);
                self.check_writable(identifier.name, identifier.start)
            }
            ExprKind::Member { .. } | ExprKind::Index { .. } => {
                self.set_access_to_arguments(target, Access::Read);
                Ok(())
            }
            ExprKind::PrivateMember { .. } | ExprKind::SuperMember { .. } | ExprKind::SuperIndex { .. } => Ok(()),
            ExprKind::Call { .. } if allows_call && !self.is_strict() => Ok(()),
            _ => Err(self.error(target.span, message)),
        }
    }

    /// If `member` is a property of `arguments`, notes how that uses the object.
    #[inline]
    fn set_access_to_arguments(&mut self, member: &Expr, access: Access) {
        if let ExprKind::Member { object, .. } | ExprKind::Index { object, .. } = member.kind
            && let ExprKind::Identifier(Identifier { name: Name::ARGUMENTS, reference, .. }) = object.kind
        {
            self.shared.binder.set_access(reference, access);
        }
    }

    fn yield_expression(&mut self, allow_in: In) -> Parse<&'a Expr<'a>> {
        let start = self.start();
        self.context.last_suspension = Some(start);
        self.advance();
        let is_closed = matches!(self.kind(), T::CloseParen | T::CloseBracket | T::Comma | T::Colon | T::In);
        let kind = if is_closed || self.at_statement_end() {
            ExprKind::Yield(None)
        } else if self.eat(T::Star) {
            ExprKind::YieldStar(self.assignment(allow_in)?)
        } else {
            ExprKind::Yield(Some(self.assignment(allow_in)?))
        };
        Ok(self.node(start, kind))
    }

    /// Continues `left` with the operators that bind tighter than `floor`.
    fn binary(&mut self, start: u32, mut left: &'a Expr<'a>, floor: u8, allow_in: In) -> Parse<&'a Expr<'a>> {
        while let Some((operator, precedence)) = self.kind().operator()
            && precedence > floor
            && (allow_in == In::Allowed || !self.at(T::In))
        {
            let is_power = operator == Operator::Binary(BinaryOp::Exp);
            if is_power && matches!(left.kind, ExprKind::Unary { .. } | ExprKind::Await(_)) && !left.is_parenthesized()
            {
                let message = "Unary operator used immediately before exponentiation expression. \
                               Parenthesis must be used to disambiguate operator precedence";
                return Err(self.error(left.span, message));
            }
            let operator_span = self.token().span();
            self.advance();
            let right = self.operation(precedence - u8::from(is_power), allow_in)?;
            let kind = match operator {
                Operator::Binary(op) => ExprKind::Binary { op, left, right },
                Operator::Logical(op) => {
                    if op == LogicalOp::Coalesce
                        && [left, right]
                            .iter()
                            .any(|side| side.bare_logical_operator().is_some_and(|other| other != op))
                    {
                        return Err(
                            self.error(operator_span, "'??' cannot be mixed with '&&' or '||' without parentheses")
                        );
                    }
                    ExprKind::Logical { op, left, right }
                }
            };
            left = self.node(start, kind);
        }
        Ok(left)
    }

    /// An expression whose operators all bind tighter than `floor`.
    fn operation(&mut self, floor: u8, allow_in: In) -> Parse<&'a Expr<'a>> {
        let start = self.start();
        let left = self.operand(floor, allow_in)?;
        if self.kind().operator().is_some() { self.binary(start, left, floor, allow_in) } else { Ok(left) }
    }

    #[inline]
    fn operand(&mut self, floor: u8, allow_in: In) -> Parse<&'a Expr<'a>> {
        if self.at(T::PrivateName) && floor < RELATIONAL_PRECEDENCE && allow_in == In::Allowed {
            self.private_in()
        } else {
            self.unary()
        }
    }

    fn private_in(&mut self) -> Parse<&'a Expr<'a>> {
        let name = self.private_reference();
        self.expect(T::In)?;
        let object = self.operation(RELATIONAL_PRECEDENCE, In::Allowed)?;
        Ok(self.node(name.start, ExprKind::PrivateIn { name, object }))
    }

    #[inline]
    pub(super) fn at_await_operator(&self) -> bool {
        self.token().is_keyword(Name::AWAIT) && self.context.await_is == Await::Operator
    }

    fn unary(&mut self) -> Parse<&'a Expr<'a>> {
        self.check_stack()?;
        let start = self.start();
        let op = match self.kind() {
            T::Minus => UnaryOp::Minus,
            T::Plus => UnaryOp::Plus,
            T::Not => UnaryOp::Not,
            T::Tilde => UnaryOp::BitNot,
            T::Typeof => UnaryOp::Typeof,
            T::Void => UnaryOp::Void,
            T::Delete => UnaryOp::Delete,
            T::Increment | T::Decrement => return self.prefix_update(),
            T::Identifier if self.at_await_operator() => return self.await_expression(),
            _ => {
                let primary = self.primary()?;
                return self.postfix(start, primary);
            }
        };
        self.prefix_operation(op)
    }

    fn prefix_operation(&mut self, op: UnaryOp) -> Parse<&'a Expr<'a>> {
        let start = self.start();
        self.advance();
        if self.at(T::Function) {
            self.shared.invoked_at = Some(self.start());
        }
        let operand = self.unary()?;
        if op == UnaryOp::Delete {
            let target = operand.without_chain();
            self.set_access_to_arguments(target, Access::Read);
            match target.kind {
                ExprKind::Identifier(_) if self.is_strict() => {
                    return Err(self.error(operand.span, "Delete of an unqualified identifier in strict mode."));
                }
                ExprKind::PrivateMember { .. } => {
                    return Err(self.error(operand.span, "Private fields can not be deleted"));
                }
                _ => {}
            }
        }
        Ok(self.node(start, ExprKind::Unary { op, operand }))
    }

    fn prefix_update(&mut self) -> Parse<&'a Expr<'a>> {
        let (start, increment) = (self.start(), self.at(T::Increment));
        self.advance();
        let target = self.unary()?;
        self.simple_target(target, true, "Invalid left-hand side expression in prefix operation")?;
        Ok(self.node(start, ExprKind::Update { increment, prefix: true, target }))
    }

    fn await_expression(&mut self) -> Parse<&'a Expr<'a>> {
        let start = self.start();
        self.context.last_suspension = Some(start);
        self.advance();
        let operand = self.unary()?;
        Ok(self.node(start, ExprKind::Await(operand)))
    }

    /// Continues a primary expression with accesses, calls and a postfix operator.
    #[inline]
    fn postfix(&mut self, start: u32, mut target: &'a Expr<'a>) -> Parse<&'a Expr<'a>> {
        if matches!(
            self.kind(),
            T::Dot | T::OpenParen | T::OpenBracket | T::QuestionDot | T::TemplatePart | T::TemplateEnd
        ) {
            target = self.accesses(start, target, true)?;
        }
        if matches!(self.kind(), T::Increment | T::Decrement) && !self.token().follows_newline {
            return self.postfix_update(start, target);
        }
        Ok(target)
    }

    fn postfix_update(&mut self, start: u32, target: &'a Expr<'a>) -> Parse<&'a Expr<'a>> {
        let increment = self.at(T::Increment);
        self.simple_target(target, true, "Invalid left-hand side expression in postfix operation")?;
        self.advance();
        Ok(self.node(start, ExprKind::Update { increment, prefix: false, target }))
    }

    /// Continues an expression with property accesses, tagged templates and, unless it follows `new`, calls.
    pub(super) fn accesses(&mut self, start: u32, mut object: &'a Expr<'a>, allows_calls: bool) -> Parse<&'a Expr<'a>> {
        let mut is_chain = false;
        loop {
            let optional = self.at(T::QuestionDot);
            if optional {
                if !allows_calls {
                    return Err(self.error_here("Invalid optional chain from new expression"));
                }
                is_chain = true;
                self.advance();
            }
            object = match self.kind() {
                T::Dot if !optional => {
                    self.advance();
                    self.member(start, object, false)?
                }
                T::OpenParen if allows_calls => {
                    let arguments = self.arguments()?;
                    self.call(start, object, arguments, optional)
                }
                T::OpenBracket => self.index(start, object, optional)?,
                T::TemplatePart | T::TemplateEnd if is_chain => {
                    return Err(self.error_here("Invalid tagged template on optional chain"));
                }
                T::TemplatePart | T::TemplateEnd => {
                    self.set_access_to_arguments(object.without_chain(), Access::Read);
                    self.tagged_template(start, object)?
                }
                _ if optional => self.member(start, object, true)?,
                _ if is_chain => return Ok(self.node(start, ExprKind::Chain(object))),
                _ => return Ok(object),
            };
        }
    }

    fn member(&mut self, start: u32, object: &'a Expr<'a>, optional: bool) -> Parse<&'a Expr<'a>> {
        if self.at(T::PrivateName) {
            let name = self.private_reference();
            return Ok(self.node(start, ExprKind::PrivateMember { object, name, optional }));
        }
        let name = self.property_name()?;
        let member = self.node(start, ExprKind::Member { object, name, optional });
        if name == Name::LENGTH {
            self.set_access_to_arguments(member, Access::Inspect);
        }
        Ok(member)
    }

    pub(super) fn bracketed_key(&mut self) -> Parse<&'a Expr<'a>> {
        self.advance();
        let key = self.expression(In::Allowed)?;
        self.expect(T::CloseBracket)?;
        Ok(key)
    }

    fn index(&mut self, start: u32, object: &'a Expr<'a>, optional: bool) -> Parse<&'a Expr<'a>> {
        let key = self.bracketed_key()?;
        let member = self.node(start, ExprKind::Index { object, key, optional });
        self.set_access_to_arguments(member, Access::Inspect);
        Ok(member)
    }

    pub(super) fn call(
        &mut self,
        start: u32,
        callee: &'a Expr<'a>,
        arguments: &'a [&'a Expr<'a>],
        optional: bool,
    ) -> &'a Expr<'a> {
        self.set_access_to_arguments(callee.without_chain(), Access::Read);
        let maybe_direct_eval =
            !optional && matches!(callee.kind, ExprKind::Identifier(Identifier { name: Name::EVAL, .. }));
        if maybe_direct_eval {
            self.note_direct_eval(callee.span.start);
        }
        self.node(start, ExprKind::Call { callee, arguments, optional, maybe_direct_eval })
    }

    /// The code handed to `eval` may use any implicit binding that is allowed here.
    #[cold]
    fn note_direct_eval(&mut self, position: u32) {
        let inherited = self.context.inherited;
        self.shared.binder.note_eval(position, !inherited.is_strict);
        for (name, is_allowed) in [
            (Name::THIS, true),
            (Name::NEW_TARGET, inherited.allows_new_target),
            (Name::ARGUMENTS, inherited.allows_new_target && !inherited.forbids_arguments),
            (Name::HOME_OBJECT, inherited.allows_super_property),
            (Name::ACTIVE_FUNCTION, inherited.constructor_depth > 0),
        ] {
            if is_allowed {
                self.shared.binder.reference(name, position, Access::Read);
            }
        }
        if self.is_kept {
            self.shared.evals.push((position, inherited));
        }
    }

    pub(super) fn arguments(&mut self) -> Parse<&'a [&'a Expr<'a>]> {
        self.advance();
        let mut arguments = self.list();
        while !self.eat(T::CloseParen) {
            let start = self.start();
            arguments.push(self.element()?);
            self.raise_literal_errors(start)?;
            if !self.at(T::CloseParen) && !self.eat(T::Comma) {
                return Err(self.error_here("missing ) after argument list"));
            }
        }
        Ok(arguments.into_bump_slice())
    }

    /// An item of an array literal or of a parenthesized list, which may be spread and may be a pattern.
    #[inline]
    pub(super) fn element(&mut self) -> Parse<&'a Expr<'a>> {
        if self.at(T::Ellipsis) { self.spread() } else { self.assignment_or_pattern(In::Allowed) }
    }

    fn spread(&mut self) -> Parse<&'a Expr<'a>> {
        let start = self.start();
        self.advance();
        let operand = self.assignment_or_pattern(In::Allowed)?;
        Ok(self.node(start, ExprKind::Spread(operand)))
    }
}

impl<'a> Expr<'a> {
    fn without_chain(&self) -> &Expr<'a> {
        match self.kind {
            ExprKind::Chain(inner) => inner,
            _ => self,
        }
    }
}
