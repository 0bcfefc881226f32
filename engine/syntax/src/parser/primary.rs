//! Literals and the other expressions that need no operator.

use super::expression::In;
use super::function::{Header, Modifiers};
use super::{Parse, Parser, Stop};
use crate::ast::{
    AssignOp, Expr, ExprKind, FunctionKind, Key, Property, RegExp, SuperBase, SuperCall, TaggedTemplate, Template,
    TemplateString,
};
use crate::binder::Access;
use crate::literal::{self, EscapeError, Reading};
use crate::names::Name;
use crate::scope::ReferenceId;
use crate::text::{Span, Text};
use crate::token::{Token, TokenKind as T};

/// The items between a pair of parentheses, which may yet be an expression, arguments or parameters.
pub(super) struct Parenthesized<'a> {
    pub items: &'a [&'a Expr<'a>],
    pub trailing_comma: Option<Span>,
}

impl Key<'_> {
    /// Whether it is the word or the string with this text.
    pub(super) fn spells(&self, name: Name, text: &str) -> bool {
        match *self {
            Key::Name(key) => key == name,
            Key::String(key) => key == Text::Latin1(text.as_bytes()),
            _ => false,
        }
    }
}

impl<'a> Parser<'a, '_> {
    pub(super) fn primary(&mut self) -> Parse<&'a Expr<'a>> {
        match self.kind() {
            T::Identifier if self.at_async_function() => self.function_expression(),
            T::Identifier => self.identifier_expression(),
            T::Function => self.function_expression(),
            T::Class => self.class_expression(),
            T::OpenParen => {
                let start = self.start();
                let list = self.parenthesized(true)?;
                self.group(start, list)
            }
            T::OpenBracket => self.array_literal(),
            T::OpenBrace => self.object_literal(),
            T::TemplatePart | T::TemplateEnd => self.template(),
            T::Slash | T::SlashAssign => self.regexp(),
            T::New => self.new_expression(),
            T::Super => self.super_expression(true),
            T::Import => self.import_expression(true),
            _ => self.single_token(),
        }
    }

    #[inline]
    pub(super) fn identifier_expression(&mut self) -> Parse<&'a Expr<'a>> {
        let identifier = self.identifier_reference()?;
        Ok(self.node(identifier.start, ExprKind::Identifier(identifier)))
    }

    pub(super) fn implicit(&mut self, name: Name, position: u32) -> ReferenceId {
        self.shared.binder.reference(name, position, Access::Read)
    }

    fn single_token(&mut self) -> Parse<&'a Expr<'a>> {
        let token = *self.token();
        let kind = match token.kind {
            T::This => ExprKind::This(self.implicit(Name::THIS, token.start)),
            T::Null => ExprKind::Null,
            T::True => ExprKind::Boolean(true),
            T::False => ExprKind::Boolean(false),
            T::Number => ExprKind::Number(self.number_value()?),
            T::BigInt => ExprKind::BigInt(literal::big_int(self.arena, self.source(token.span()))),
            T::String if self.is_kept || token.is_irregular => ExprKind::String(self.string_value(token.span())?),
            T::String => ExprKind::String(Text::Latin1(b"")),
            _ => return Err(self.unexpected()),
        };
        self.advance();
        Ok(self.node(token.start, kind))
    }

    fn number_value(&mut self) -> Parse<f64> {
        let text = self.source(self.token().span());
        if self.token().is_irregular && self.is_strict() {
            return Err(self.error_here(if text.iter().all(|digit| (b'0'..b'8').contains(digit)) {
                "Octal literals are not allowed in strict mode."
            } else {
                "Decimals with leading zeros are not allowed in strict mode."
            }));
        }
        Ok(if self.is_kept { literal::number(text) } else { 0.0 })
    }

    /// The value of a string token.
    pub(super) fn string_value(&mut self, token: Span) -> Parse<Text<'a>> {
        let reading = if self.is_strict() { Reading::StrictString } else { Reading::SloppyString };
        self.cook(Span { start: token.start + 1, end: token.end - 1 }, reading)
    }

    fn cook(&mut self, span: Span, reading: Reading) -> Parse<Text<'a>> {
        literal::text(self.arena, self.source(span), reading).map_err(|EscapeError { offset, message }| {
            let start = span.start + offset as u32;
            self.error(Span { start, end: start + 2 }, message)
        })
    }

    fn regexp(&mut self) -> Parse<&'a Expr<'a>> {
        let flags_start = self.lexer.extend_to_regexp().ok_or_else(|| self.unexpected())?;
        let span = self.token().span();
        let pattern = literal::raw_text(self.arena, self.source(Span { start: span.start + 1, end: flags_start - 1 }));
        let flags = str::from_utf8(self.source(Span { start: flags_start, end: span.end })).expect("flags are ASCII");
        if self.shared.replay.is_none()
            && let Err(error) =
                windlass_regexp::check(&pattern.units().collect::<Vec<_>>(), flags, self.shared.stack_limit)
        {
            return Err(if error.is_stack_overflow() { self.too_deep() } else { self.error(span, &error.to_string()) });
        }
        self.advance();
        Ok(self.node(span.start, ExprKind::RegExp(self.arena.alloc(RegExp { pattern, flags }))))
    }

    /// The strings of a template, as `read` makes them of their text, and its substitutions.
    fn template_parts<S>(&mut self, read: fn(&mut Self, Span) -> Parse<S>) -> Parse<(&'a [S], &'a [&'a Expr<'a>])> {
        let (mut strings, mut substitutions) = (self.list(), self.list());
        loop {
            let Token { kind, start, end, .. } = *self.token();
            let is_last = kind == T::TemplateEnd;
            strings.push(read(self, Span { start: start + 1, end: end - if is_last { 1 } else { 2 } })?);
            self.advance();
            if is_last {
                return Ok((strings.into_bump_slice(), substitutions.into_bump_slice()));
            }
            substitutions.push(self.expression(In::Allowed)?);
            if !self.at(T::CloseBrace) {
                return Err(self.error_here("Missing } in template expression"));
            }
            self.lexer.continue_template();
            if !self.kind().is_template() {
                return Err(self.unexpected());
            }
        }
    }

    fn template(&mut self) -> Parse<&'a Expr<'a>> {
        let start = self.start();
        let (strings, substitutions) = self.template_parts(|parser, span| parser.cook(span, Reading::Template))?;
        Ok(self.node(start, ExprKind::Template(self.arena.alloc(Template { strings, substitutions }))))
    }

    pub(super) fn tagged_template(&mut self, start: u32, tag: &'a Expr<'a>) -> Parse<&'a Expr<'a>> {
        let (strings, substitutions) = self.template_parts(|parser, span| {
            let (arena, text) = (parser.arena, parser.source(span));
            Ok(TemplateString {
                cooked: literal::text(arena, text, Reading::Template).ok(),
                raw: literal::raw_text(arena, text),
            })
        })?;
        Ok(self.node(start, ExprKind::TaggedTemplate(self.arena.alloc(TaggedTemplate { tag, strings, substitutions }))))
    }

    /// Unless `is_group`, the list follows `async`.
    pub(super) fn parenthesized(&mut self, is_group: bool) -> Parse<Parenthesized<'a>> {
        self.advance();
        if is_group {
            self.shared.invoked_at = Some(self.start());
        }
        let (mut items, mut trailing_comma) = (self.list(), None);
        while !self.eat(T::CloseParen) {
            items.push(self.element()?);
            trailing_comma = self.at(T::Comma).then(|| self.token().span());
            self.separator(T::CloseParen)?;
        }
        Ok(Parenthesized { items: items.into_bump_slice(), trailing_comma })
    }

    /// The expression that a list which was just read makes.
    pub(super) fn group(&mut self, start: u32, list: Parenthesized<'a>) -> Parse<&'a Expr<'a>> {
        self.raise_literal_errors(start)?;
        let spread = list.items.iter().find(|item| matches!(item.kind, ExprKind::Spread(_)));
        let expression = match *list.items {
            _ if self.at(T::Arrow) => {
                return Err(self.error(self.span_from(start), "Malformed arrow function parameter list"));
            }
            _ if spread.is_some() || list.trailing_comma.is_some() => return Err(self.not_a_group(spread)),
            [] => return Err(self.not_a_group(None)),
            [only] => only,
            [first, .., last] => {
                let span = Span { start: first.span.start, end: last.span.end };
                self.arena.alloc(Expr { kind: ExprKind::Sequence(list.items), span, parenthesized: true.into() })
            }
        };
        expression.parenthesized.set(true);
        Ok(expression)
    }

    /// The list could only be parameters, but no arrow follows.
    #[cold]
    fn not_a_group(&mut self, spread: Option<&&Expr>) -> Stop {
        let end = self.lexer.previous_end;
        match spread {
            _ if matches!(self.kind(), T::End | T::Invalid) => self.unexpected(),
            Some(spread) => self.error(spread.span, "Unexpected token '...'"),
            None => self.error(Span { start: end - 1, end }, "Unexpected token ')'"),
        }
    }

    fn array_literal(&mut self) -> Parse<&'a Expr<'a>> {
        let start = self.start();
        self.advance();
        let mut elements = self.list();
        while !self.eat(T::CloseBracket) {
            if self.eat(T::Comma) {
                elements.push(self.node(self.lexer.previous_end, ExprKind::Hole));
                continue;
            }
            let is_spread = self.at(T::Ellipsis);
            elements.push(self.element()?);
            self.literal_separator(T::CloseBracket, is_spread)?;
        }
        Ok(self.node(start, ExprKind::Array(elements.into_bump_slice())))
    }

    #[inline]
    fn literal_separator(&mut self, close: T, follows_spread: bool) -> Parse<()> {
        if !self.at(close) {
            self.expect(T::Comma)?;
            if follows_spread && self.at(close) {
                self.shared.commas_after_spread.push(self.lexer.token.end);
            }
        }
        Ok(())
    }

    fn object_literal(&mut self) -> Parse<&'a Expr<'a>> {
        let start = self.start();
        self.advance();
        let (mut properties, mut has_prototype) = (self.list(), false);
        while !self.eat(T::CloseBrace) {
            let first = self.token().span();
            let property = self.property()?;
            if matches!(property, Property::Prototype(_)) && std::mem::replace(&mut has_prototype, true) {
                self.shared
                    .literal_errors
                    .push((first, "Duplicate __proto__ fields are not allowed in object literals"));
            }
            properties.push(property);
            self.literal_separator(T::CloseBrace, matches!(property, Property::Spread(_)))?;
        }
        Ok(self.node(start, ExprKind::Object(properties.into_bump_slice())))
    }

    fn property(&mut self) -> Parse<Property<'a>> {
        if self.eat(T::Ellipsis) {
            return Ok(Property::Spread(self.assignment_or_pattern(In::Allowed)?));
        }
        let start = self.start();
        let modifiers = self.modifiers();
        let word = *self.token();
        let key = self.key()?;
        if modifiers != Modifiers::NONE || self.at(T::OpenParen) {
            return Ok(Property::Method { key, function: self.function(Header::method(start, modifiers))? });
        }
        if !self.eat(T::Colon) {
            return self.shorthand(word);
        }
        let value = self.assignment_or_pattern(In::Allowed)?;
        Ok(if key.spells(Name::PROTO, "__proto__") {
            Property::Prototype(value)
        } else {
            Property::Value { key, value }
        })
    }

    /// The word that was just read as a key stands alone.
    fn shorthand(&mut self, word: Token) -> Parse<Property<'a>> {
        self.reread_key(word)?;
        let identifier = self.identifier_reference()?;
        let mut value = self.node(word.start, ExprKind::Identifier(identifier));
        if self.at(T::Assign) {
            self.shared.literal_errors.push((self.lexer.token.span(), "Invalid shorthand property initializer"));
            self.simple_target(value, false, "")?;
            self.advance();
            let initializer = self.assignment(In::Allowed)?;
            value = self.node(word.start, ExprKind::Assign { op: AssignOp::Plain, target: value, value: initializer });
        }
        Ok(Property::Value { key: Key::Name(identifier.name), value })
    }

    /// Steps back to a key of one word, to read it as an identifier.
    pub(super) fn reread_key(&mut self, word: Token) -> Parse<()> {
        if !word.kind.is_word() || !matches!(self.kind(), T::Comma | T::CloseBrace | T::Assign) {
            return Err(self.unexpected());
        }
        self.lexer.token = word;
        Ok(())
    }

    /// Takes `get`, `set`, `async` and `*` before a key.
    pub(super) fn modifiers(&mut self) -> Modifiers {
        let mut modifiers = Modifiers::NONE;
        if let Token {
            kind: T::Identifier,
            name: name @ (Name::GET | Name::SET | Name::ASYNC),
            is_irregular: false,
            ..
        } = *self.token()
        {
            let next = self.lexer.peek().token;
            match name {
                Name::GET if next.kind.starts_key() => modifiers.kind = FunctionKind::Getter,
                Name::SET if next.kind.starts_key() => modifiers.kind = FunctionKind::Setter,
                Name::ASYNC if (next.kind.starts_key() || next.kind == T::Star) && !next.follows_newline => {
                    modifiers.is_async = true
                }
                _ => return modifiers,
            }
            self.advance();
        }
        modifiers.is_generator = modifiers.kind == FunctionKind::Method && self.eat(T::Star);
        modifiers
    }

    pub(super) fn key(&mut self) -> Parse<Key<'a>> {
        let span = self.token().span();
        let key = match self.kind() {
            T::String => Key::String(self.string_value(span)?),
            T::Number => Key::Number(self.number_value()?),
            T::BigInt => Key::BigInt(literal::big_int(self.arena, self.source(span))),
            T::OpenBracket => {
                self.advance();
                let key = self.assignment(In::Allowed)?;
                self.expect(T::CloseBracket)?;
                return Ok(Key::Computed(key));
            }
            _ => return Ok(Key::Name(self.property_name()?)),
        };
        self.advance();
        Ok(key)
    }

    fn new_expression(&mut self) -> Parse<&'a Expr<'a>> {
        self.check_stack()?;
        let start = self.start();
        self.advance();
        if self.eat(T::Dot) {
            self.expect_keyword(Name::TARGET)?;
            if !self.context.inherited.allows_new_target {
                return Err(self.error(self.span_from(start), "new.target expression is not allowed here"));
            }
            let reference = self.implicit(Name::NEW_TARGET, start);
            return Ok(self.node(start, ExprKind::NewTarget(reference)));
        }
        let callee_start = self.start();
        let head = match self.kind() {
            T::Super => self.super_expression(false)?,
            T::Import => self.import_expression(false)?,
            _ => self.primary()?,
        };
        let callee = self.accesses(callee_start, head, false)?;
        let arguments = if self.at(T::OpenParen) { self.arguments()? } else { &[] };
        Ok(self.node(start, ExprKind::New { callee, arguments }))
    }

    fn super_expression(&mut self, allows_call: bool) -> Parse<&'a Expr<'a>> {
        let span @ Span { start, .. } = self.token().span();
        let inherited = self.context.inherited;
        self.advance();
        let this = self.implicit(Name::THIS, start);
        let kind = match self.kind() {
            T::OpenParen if allows_call && inherited.constructor_depth > 0 => {
                let new_target = self.implicit(Name::NEW_TARGET, start);
                let active_function = self.implicit(Name::ACTIVE_FUNCTION, start);
                let initializer = self.instance_initializer(inherited.constructor_depth, start);
                let arguments = self.arguments()?;
                ExprKind::SuperCall(self.arena.alloc(SuperCall {
                    arguments,
                    this,
                    new_target,
                    active_function,
                    initializer,
                }))
            }
            T::Dot | T::OpenBracket if inherited.allows_super_property => {
                let base = SuperBase { this, home_object: self.implicit(Name::HOME_OBJECT, start) };
                if self.eat(T::Dot) {
                    ExprKind::SuperMember { base, name: self.property_name()? }
                } else {
                    ExprKind::SuperIndex { base, key: self.bracketed_key()? }
                }
            }
            T::End => return Err(self.unexpected()),
            _ => return Err(self.error(span, "'super' keyword unexpected here")),
        };
        Ok(self.node(start, kind))
    }

    fn import_expression(&mut self, allows_call: bool) -> Parse<&'a Expr<'a>> {
        let span @ Span { start, .. } = self.token().span();
        self.advance();
        if self.eat(T::Dot) {
            self.expect_keyword(Name::META)?;
            if !self.lexer.is_module {
                return Err(self.error(self.span_from(start), "Cannot use 'import.meta' outside a module"));
            }
            return Ok(self.node(start, ExprKind::ImportMeta));
        }
        if !allows_call {
            return Err(self.error(span, "Cannot use new with import"));
        }
        if !self.at(T::OpenParen) && !self.lexer.is_module {
            return Err(self.error(span, "Cannot use import statement outside a module"));
        }
        self.expect(T::OpenParen)?;
        let specifier = self.assignment(In::Allowed)?;
        let mut options = None;
        if self.eat(T::Comma) && !self.at(T::CloseParen) {
            options = Some(self.assignment(In::Allowed)?);
            self.eat(T::Comma);
        }
        self.expect(T::CloseParen)?;
        Ok(self.node(start, ExprKind::ImportCall { specifier, options }))
    }
}
