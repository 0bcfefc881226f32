//! Whole parses: of a source for some goal, or of one function of it again.

use std::sync::Arc;

use bumpalo::Bump;

use super::expression::In;
use super::function::{Header, Modifiers};
use super::module::ModuleBuilder;
use super::statement::Place;
use super::{POLL_DISTANCE, Parse, Parser, Shared};
use crate::ast::{Code, ExprKind, Function, FunctionInfo, FunctionKind, Stmt, StmtKind};
use crate::binder::Binder;
use crate::context::{Await, Context};
use crate::enclosing::Enclosing;
use crate::error::{Error, ErrorKind, Limits};
use crate::lexer::Lexer;
use crate::module::ModuleEntries;
use crate::names::Names;
use crate::scope::ScopeKind;
use crate::summary::{LazyFunction, Summaries, Summary};
use crate::text::Span;
use crate::token::TokenKind as T;
use crate::{Goal, Keep, Parsed};

/// Offsets are 32 bits, and one past the end must fit.
const MAX_SOURCE_LENGTH: usize = u32::MAX as usize - 1;

type Root<'a> = (&'a Function<'a>, ModuleEntries<'a>);

pub(crate) fn parse_source<'a>(
    arena: &'a Bump,
    source: &'a [u8],
    goal: Goal,
    keep: Keep,
    limits: Limits,
) -> Result<Parsed<'a>, Error> {
    if source.len() > MAX_SOURCE_LENGTH {
        return Err(Error { kind: ErrorKind::Syntax, message: "Source is too long".into(), span: Span::default() });
    }
    let lexer = Lexer::new(source, 0, matches!(goal, Goal::Module));
    let outer = match goal {
        Goal::DirectEval(caller) => &caller.enclosing,
        _ => &Enclosing::default(),
    };
    run(arena, lexer, Shared::new(keep, None), outer, limits, &|parser| parser.program(goal))
}

pub(crate) fn parse_function<'a>(
    arena: &'a Bump,
    source: &'a [u8],
    function: &LazyFunction,
    limits: Limits,
) -> Result<Parsed<'a>, Error> {
    let summary = &function.summaries.functions[function.index as usize];
    let start = if summary.own_name == Span::default() { summary.entry } else { summary.own_name.start };
    let lexer = Lexer::new(&source[..summary.info.span.end as usize], start, function.summaries.is_module);
    let shared = Shared::new(Keep::Invoked, Some((&function.summaries, summary)));
    run(arena, lexer, shared, &function.enclosing, limits, &|parser| {
        Ok((parser.function_again(summary)?, ModuleEntries::default()))
    })
}

fn run<'a>(
    arena: &'a Bump,
    lexer: Lexer<'a>,
    mut shared: Shared,
    outer: &Enclosing,
    limits: Limits,
    rule: &dyn Fn(&mut Parser<'a, '_>) -> Parse<Root<'a>>,
) -> Result<Parsed<'a>, Error> {
    (shared.stack_limit, shared.summaries.is_module) = (limits.stack_limit, lexer.is_module);
    let next_poll = lexer.token.start.saturating_add(POLL_DISTANCE);
    let root = rule(&mut Parser {
        arena,
        lexer,
        context: Context::default(),
        is_kept: true,
        next_poll,
        shared: &mut shared,
        poll: limits.poll,
    });
    let held = arena.allocated_bytes() + shared.allocated_bytes();
    let Shared { names, binder, error, mut summaries, replay, mut evals, .. } = shared;
    // An error's span takes in whole characters.
    let widen = |mut error: Error| {
        let rest = lexer.source.iter().skip(error.span.end as usize);
        error.span.end += rest.take(3).take_while(|&byte| byte & 0xC0 == 0x80).count() as u32;
        error
    };
    let (function, module) = match (root, error) {
        (Ok(root), None) => root,
        (_, error) => return Err(widen(error.expect("a rule that fails says why"))),
    };
    let scopes = binder.finish(&names, outer, &mut |bytes| (limits.poll)(held + bytes)).map_err(widen)?;
    summaries.shrink_to_fit();
    let summaries = replay.map_or_else(|| Arc::new(summaries), |(summaries, _)| summaries);
    evals.sort_unstable_by_key(|&(position, _)| position);
    Ok(Parsed { function, names, scopes, module, summaries, evals })
}

impl Shared {
    pub(super) fn allocated_bytes(&self) -> usize {
        self.other_arena_bytes
            + self.names.allocated_bytes()
            + self.binder.allocated_bytes()
            + self.summaries.allocated_bytes()
    }

    fn new(keep: Keep, replay: Option<(&Arc<Summaries>, &Summary)>) -> Shared {
        Shared {
            names: Names::default(),
            binder: Binder::new(replay.map(|(summaries, summary)| (summaries.clone(), summary.first_fact))),
            error: None,
            keep,
            stack_limit: 0,
            scratch_arenas: Vec::new(),
            other_arena_bytes: 0,
            summaries: Summaries::default(),
            orphans: Vec::new(),
            replay: replay.map(|(summaries, summary)| (summaries.clone(), summary.children.clone())),
            labels: Vec::new(),
            literal_errors: Vec::new(),
            commas_after_spread: Vec::new(),
            evals: Vec::new(),
            invoked_at: None,
            parameters_end: None,
        }
    }
}

impl<'a> Parser<'a, '_> {
    fn program(&mut self, goal: Goal) -> Parse<Root<'a>> {
        let (kind, scope_kind) = match goal {
            Goal::Script | Goal::Repl | Goal::DynamicFunction { .. } => (FunctionKind::Script, ScopeKind::Script),
            Goal::Module => (FunctionKind::Module, ScopeKind::Module),
            Goal::IndirectEval | Goal::DirectEval(_) => (FunctionKind::Eval, ScopeKind::Eval),
        };
        let is_module_like = matches!(goal, Goal::Module | Goal::Repl);
        if let Goal::DirectEval(caller) = goal {
            self.context.inherited = caller.inherited;
        }
        self.context.inherited.is_strict |= kind == FunctionKind::Module;
        self.context.await_is = if is_module_like { Await::Operator } else { Await::Identifier };
        let scope = self.shared.binder.open(scope_kind, 0, self.context.inherited.is_strict);

        let (mut statements, mut module) = (self.list(), ModuleBuilder::default());
        if let Goal::DynamicFunction { parameters_end } = goal {
            statements.push(self.dynamic_function(parameters_end)?);
        }
        self.directives(&mut statements, true)?;
        while !self.at(T::End) {
            let start = self.start();
            let kind = match self.kind() {
                T::Import if is_module_like && self.at_import_declaration() => self.import_declaration(&mut module)?,
                T::Export if kind == FunctionKind::Module => self.export_declaration(&mut module)?,
                _ => self.statement(Place::List)?.kind,
            };
            statements.push(Stmt { kind, span: self.span_from(start) });
        }
        let module = self.end_module(module)?;
        let modifiers = Modifiers { kind, is_async: self.context.last_suspension.is_some(), is_generator: false };
        let info = FunctionInfo::new(Span { start: 0, end: self.token().end }, modifiers, self.is_strict());
        Ok((
            self.end_synthetic(
                info,
                Code::new(scope, statements.into_bump_slice()),
                matches!(goal, Goal::DirectEval(_)),
            ),
            module,
        ))
    }

    /// The function must end where the text does, and does not bind its name.
    fn dynamic_function(&mut self, parameters_end: u32) -> Parse<Stmt<'a>> {
        self.shared.parameters_end = Some(parameters_end);
        let header = self.function_keywords()?;
        let name = Some(self.function_name()?);
        let function = self.function(Header { name, is_invoked: true, ..header })?;
        if !self.at(T::End) {
            return Err(self.unexpected());
        }
        Ok(Stmt { kind: StmtKind::Expression(self.node(0, ExprKind::Function(function))), span: function.info.span })
    }

    fn function_again(&mut self, summary: &Summary) -> Parse<&'a Function<'a>> {
        self.context.inherited = summary.inherited;
        // Stands for the code around the function, in which an arrow function's parameters are first read.
        self.open_scope(ScopeKind::Script);
        let FunctionInfo { span, kind, is_async, is_generator, .. } = summary.info;
        if kind == FunctionKind::Arrow {
            return match self.assignment(In::Allowed)?.kind {
                ExprKind::Function(arrow) => Ok(arrow),
                // An abort has hidden the arrow.
                _ => Err(self.unexpected()),
            };
        }
        let name = self.at(T::Identifier).then(|| (self.take_name(), summary.own_name));
        self.function(Header {
            name,
            binds_name: true,
            ..Header::method(span.start, Modifiers { kind, is_async, is_generator })
        })
    }
}
