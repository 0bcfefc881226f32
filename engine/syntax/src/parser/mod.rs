//! A recursive-descent parser that reads each token once, reports the first early error, and drives scope analysis.
//!
//! The body of a function that is not kept is parsed by a parser of its own into a scratch arena, which is reset
//! afterwards. A parse ends at its first error, so no rule restores anything on its way out.

mod class;
mod declaration;
mod expression;
mod function;
mod module;
mod pattern;
mod primary;
mod program;
mod statement;

use std::ops::Range;
use std::sync::Arc;

use bumpalo::Bump;

pub(crate) use program::{parse_function, parse_source};

use crate::Keep;
use crate::ast::{Expr, ExprKind, Identifier};
use crate::binder::{Access, Binder};
use crate::context::{Await, Context, Inherited};
use crate::error::{Error, ErrorKind};
use crate::lexer::Lexer;
use crate::literal::decode_word;
use crate::names::{Name, Names};
use crate::summary::Summaries;
use crate::text::Span;
use crate::token::{Token, TokenKind as T};

/// The parse has failed; [`Shared::error`] says why. It has no size, so results fit in registers.
struct Stop;

type Parse<V> = Result<V, Stop>;
type List<'a, V> = bumpalo::collections::Vec<'a, V>;

/// Bytes of source between two polls.
const POLL_DISTANCE: u32 = 16 * 1024;

/// The state that outlives any one arena.
struct Shared {
    names: Names,
    binder: Binder,
    error: Option<Error>,
    keep: Keep,
    stack_limit: usize,
    scratch_arenas: Vec<Bump>,
    /// The size of the arenas other than the current parser's.
    other_arena_bytes: usize,
    summaries: Summaries,
    /// The summaries of the finished functions whose parent is not finished.
    orphans: Vec<u32>,
    /// In a later parse: the summaries, and which of their children are still to be skipped.
    replay: Option<(Arc<Summaries>, Range<u32>)>,
    labels: Vec<statement::Label>,
    /// Errors in literals that vanish if those turn out to be patterns, in source order.
    literal_errors: Vec<(Span, &'static str)>,
    /// The ends of the literals in which a comma follows a final spread, in order. They cannot be patterns.
    commas_after_spread: Vec<u32>,
    /// What the kept calls of `eval` inherit, by position.
    evals: Vec<(u32, Inherited)>,
    /// A function that starts here is probably called at once.
    invoked_at: Option<u32>,
    /// Where the next function's parameters must end.
    parameters_end: Option<u32>,
}

struct Parser<'a, 's> {
    arena: &'a Bump,
    lexer: Lexer<'a>,
    context: Context,
    /// Whether anyone will see the tree. If not, literals get no values and statements are not listed.
    is_kept: bool,
    next_poll: u32,
    shared: &'s mut Shared,
    poll: &'s mut dyn FnMut(usize) -> bool,
}

impl<'a> Parser<'a, '_> {
    #[inline]
    fn token(&self) -> &Token {
        &self.lexer.token
    }

    #[inline]
    fn kind(&self) -> T {
        self.lexer.token.kind
    }

    #[inline]
    fn at(&self, kind: T) -> bool {
        self.lexer.token.kind == kind
    }

    #[inline]
    fn start(&self) -> u32 {
        self.lexer.token.start
    }

    #[inline]
    fn is_strict(&self) -> bool {
        self.context.inherited.is_strict
    }

    #[inline]
    fn span_from(&self, start: u32) -> Span {
        Span { start, end: self.lexer.previous_end }
    }

    fn source(&self, span: Span) -> &'a [u8] {
        &self.lexer.source[span.range()]
    }

    #[inline]
    fn advance(&mut self) {
        self.lexer.advance();
        if self.lexer.token.end > self.next_poll {
            self.poll();
        }
    }

    #[cold]
    fn poll(&mut self) {
        self.next_poll = self.lexer.token.end.saturating_add(POLL_DISTANCE);
        if !(self.poll)(self.arena.allocated_bytes() + self.shared.allocated_bytes()) {
            self.stop(ErrorKind::Aborted, self.token().span(), "Parsing was aborted".into());
            self.lexer.token.kind = T::Invalid;
        }
    }

    #[inline]
    fn check_stack(&mut self) -> Parse<()> {
        let local = 0u8;
        if (&raw const local).addr() < self.shared.stack_limit { Err(self.too_deep()) } else { Ok(()) }
    }

    #[inline]
    fn eat(&mut self, kind: T) -> bool {
        let is_there = self.at(kind);
        if is_there {
            self.advance();
        }
        is_there
    }

    fn eat_keyword(&mut self, name: Name) -> bool {
        self.token().is_keyword(name) && self.eat(T::Identifier)
    }

    #[inline]
    fn expect(&mut self, kind: T) -> Parse<()> {
        if self.eat(kind) { Ok(()) } else { Err(self.unexpected()) }
    }

    fn expect_keyword(&mut self, name: Name) -> Parse<()> {
        if self.eat_keyword(name) { Ok(()) } else { Err(self.unexpected()) }
    }

    /// After an item of a list that `close` ends: takes the comma, if one is needed.
    #[inline]
    fn separator(&mut self, close: T) -> Parse<()> {
        if self.at(close) { Ok(()) } else { self.expect(T::Comma) }
    }

    fn at_statement_end(&self) -> bool {
        matches!(self.kind(), T::Semicolon | T::CloseBrace | T::End) || self.token().follows_newline
    }

    fn semicolon(&mut self) -> Parse<()> {
        if self.eat(T::Semicolon) || self.at_statement_end() { Ok(()) } else { Err(self.unexpected()) }
    }

    #[cold]
    fn stop(&mut self, kind: ErrorKind, span: Span, message: String) -> Stop {
        self.shared.error.get_or_insert(Error { kind, message, span });
        Stop
    }

    #[cold]
    fn too_deep(&mut self) -> Stop {
        self.stop(ErrorKind::TooDeep, self.token().span(), "Maximum call stack size exceeded".into())
    }

    #[cold]
    fn error(&mut self, span: Span, message: &str) -> Stop {
        self.stop(ErrorKind::Syntax, span, message.into())
    }

    /// An error whose message has `%` where a name goes.
    #[cold]
    fn error_about(&mut self, name: Name, start: u32, message: &str) -> Stop {
        let text = self.shared.names.text(name);
        let end = (start + text.len() as u32).min(self.lexer.source.len() as u32);
        self.stop(ErrorKind::Syntax, Span { start, end }, message.replace('%', text))
    }

    #[cold]
    fn redeclaration(&mut self, name: Name, start: u32) -> Stop {
        self.error_about(name, start, "Identifier '%' has already been declared")
    }

    /// An error at the current token, unless the lexer has one of its own there.
    #[cold]
    fn error_here(&mut self, message: &str) -> Stop {
        match self.kind() {
            T::Invalid => self.unexpected(),
            T::End => self.stop(ErrorKind::UnexpectedEnd, self.token().span(), message.into()),
            _ => self.error(self.token().span(), message),
        }
    }

    #[cold]
    fn unexpected(&mut self) -> Stop {
        let span = self.token().span();
        let text = String::from_utf8_lossy(self.source(span));
        let (kind, message) = match self.kind() {
            T::End => (ErrorKind::UnexpectedEnd, "Unexpected end of input"),
            T::Invalid => self.lexer.fault.describe(),
            T::Number | T::BigInt => (ErrorKind::Syntax, "Unexpected number"),
            T::String => (ErrorKind::Syntax, "Unexpected string"),
            T::TemplatePart | T::TemplateEnd => (ErrorKind::Syntax, "Unexpected template string"),
            T::EscapedKeyword => (ErrorKind::Syntax, "Keyword must not contain escaped characters"),
            T::Enum => (ErrorKind::Syntax, "Unexpected reserved word"),
            T::Identifier | T::PrivateName => return self.error(span, &format!("Unexpected identifier '{text}'")),
            _ => return self.error(span, &format!("Unexpected token '{text}'")),
        };
        self.stop(kind, span, message.into())
    }

    #[inline]
    fn list<V>(&self) -> List<'a, V> {
        List::new_in(self.arena)
    }

    /// An expression that ends with the previous token.
    #[inline]
    fn node(&self, start: u32, kind: ExprKind<'a>) -> &'a Expr<'a> {
        self.arena.alloc(Expr { kind, span: self.span_from(start), parenthesized: false.into() })
    }

    /// Takes the current word or private name.
    #[inline]
    fn take_name(&mut self) -> Name {
        let name = self.name_of(*self.token());
        self.advance();
        name
    }

    #[inline]
    fn name_of(&mut self, token: Token) -> Name {
        match token.name {
            Name::UNKNOWN if token.is_irregular => self.shared.names.intern(&decode_word(self.source(token.span()))),
            Name::UNKNOWN => self.shared.names.intern(self.source(token.span())),
            known => known,
        }
    }

    /// Takes any word as the name of a property. In dropped code only the fixed names are told apart.
    #[inline]
    fn property_name(&mut self) -> Parse<Name> {
        if !self.kind().is_word() {
            return Err(self.unexpected());
        }
        if self.is_kept {
            return Ok(self.take_name());
        }
        let name = self.token().name;
        self.advance();
        Ok(name)
    }

    /// Takes a word that is not reserved here.
    #[inline]
    fn identifier_name(&mut self) -> Parse<Name> {
        if !self.at(T::Identifier) {
            return Err(self.unexpected());
        }
        if self.token().name.is_restricted() {
            self.check_identifier(self.token().name, self.start())?;
        }
        Ok(self.take_name())
    }

    fn check_identifier(&mut self, name: Name, start: u32) -> Parse<()> {
        if self.is_strict() && name.is_reserved_in_strict_code() {
            return Err(self.error_about(name, start, "Unexpected strict mode reserved word"));
        }
        if name == Name::YIELD && self.context.in_generator
            || name == Name::AWAIT && self.context.await_is != Await::Identifier
        {
            return Err(self.error_about(name, start, "Unexpected reserved word"));
        }
        if name == Name::AWAIT {
            self.context.last_await_identifier = Some(start);
        }
        Ok(())
    }

    /// Checks a name that is declared or assigned to.
    #[inline]
    fn check_writable(&mut self, name: Name, start: u32) -> Parse<()> {
        if (name == Name::EVAL || name == Name::ARGUMENTS) && self.is_strict() {
            return Err(self.error_about(name, start, "Unexpected eval or arguments in strict mode"));
        }
        Ok(())
    }

    fn binding_name(&mut self) -> Parse<Name> {
        let start = self.start();
        let name = self.identifier_name()?;
        self.check_writable(name, start)?;
        Ok(name)
    }

    #[inline]
    fn identifier_reference(&mut self) -> Parse<Identifier> {
        let start = self.start();
        let name = self.identifier_name()?;
        if name == Name::ARGUMENTS && self.context.inherited.forbids_arguments {
            return Err(self.error_about(
                name,
                start,
                "'%' is not allowed in class field initializer or static initialization block",
            ));
        }
        Ok(Identifier { name, reference: self.shared.binder.reference(name, start, Access::Read), start })
    }

    fn private_reference(&mut self) -> Identifier {
        let start = self.start();
        let name = self.take_name();
        Identifier { name, reference: self.shared.binder.reference(name, start, Access::Read), start }
    }

    /// Runs a rule whose tree is not wanted, in a scratch arena.
    fn in_scratch_arena(&mut self, rule: impl for<'b, 't> FnOnce(&mut Parser<'b, 't>) -> Parse<()>) -> Parse<()> {
        let mut arena = self.shared.scratch_arenas.pop().unwrap_or_default();
        let other_bytes = self.shared.other_arena_bytes - arena.allocated_bytes();
        self.shared.other_arena_bytes = other_bytes + self.arena.allocated_bytes();
        let Parser { lexer, context, next_poll, .. } = *self;
        let mut inner =
            Parser { arena: &arena, lexer, context, is_kept: false, next_poll, shared: self.shared, poll: self.poll };
        rule(&mut inner)?;
        (self.context, self.next_poll) = (inner.context, inner.next_poll);
        self.lexer.follow(&inner.lexer);
        arena.reset();
        self.shared.other_arena_bytes =
            self.shared.other_arena_bytes - self.arena.allocated_bytes() + arena.allocated_bytes();
        self.shared.scratch_arenas.push(arena);
        Ok(())
    }
}
