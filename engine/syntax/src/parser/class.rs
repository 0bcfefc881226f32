//! Classes. Fields and static blocks are gathered into two functions that the source does not spell.

use hashbrown::HashMap;

use super::expression::In;
use super::function::{Header, Modifiers};
use super::{List, Parse, Parser};
use crate::ast::{
    Block, Class, ClassElement, Code, Expr, ExprKind, Field, Function, FunctionBody, FunctionInfo, FunctionKind,
    Identifier, Key, Stmt, StmtKind,
};
use crate::binder::Access;
use crate::context::Await;
use crate::names::Name;
use crate::scope::{BindingKind, ReferenceId, ScopeId, ScopeKind};
use crate::text::Span;
use crate::token::TokenKind as T;

/// The instance or the static side of a class.
struct Side<'a> {
    /// The scope of its initializer, once it has one.
    scope: Option<ScopeId>,
    statements: List<'a, Stmt<'a>>,
    has_private_methods: bool,
}

struct Body<'a> {
    start: u32,
    is_derived: bool,
    constructor: Option<&'a Function<'a>>,
    elements: List<'a, ClassElement<'a>>,
    /// Indexed by whether it is static.
    sides: [Side<'a>; 2],
    /// The private getters and setters whose other half has not come.
    lone_accessors: HashMap<Name, FunctionKind>,
}

impl<'a> Parser<'a, '_> {
    pub(super) fn class_expression(&mut self) -> Parse<&'a Expr<'a>> {
        let class = self.class()?;
        Ok(self.node(class.span.start, ExprKind::Class(class)))
    }

    /// A class with or without a name.
    pub(super) fn class(&mut self) -> Parse<&'a Class<'a>> {
        self.check_stack()?;
        let start = self.start();
        let outer = self.context.inherited;
        self.context.inherited.is_strict = true;
        self.advance();
        let scope = self.shared.binder.open(ScopeKind::ClassName, start, true);
        let last = self.shared.binder.last_binding();
        let is_named = !matches!(self.kind(), T::Extends | T::OpenBrace);
        let name = if is_named { Some(self.binding_identifier(BindingKind::Const)?) } else { None };
        let heritage = if self.eat(T::Extends) { Some(self.heritage()?) } else { None };

        let body_scope = self.shared.binder.open(ScopeKind::ClassBody, self.start(), true);
        self.context.inherited.class_depth += 1;
        self.expect(T::OpenBrace)?;
        let mut body = Body {
            start,
            is_derived: heritage.is_some(),
            constructor: None,
            elements: self.list(),
            sides: [(); 2].map(|()| Side { scope: None, statements: self.list(), has_private_methods: false }),
            lone_accessors: HashMap::new(),
        };
        while !self.eat(T::CloseBrace) {
            if !self.eat(T::Semicolon) {
                self.class_element(&mut body)?;
            }
        }
        let class = self.end_class(body, scope, name, heritage, body_scope);
        self.shared.binder.close();
        self.shared.binder.initialize_after(last, class.span.end);
        self.shared.binder.close();
        self.context.inherited = outer;
        Ok(class)
    }

    fn heritage(&mut self) -> Parse<&'a Expr<'a>> {
        let start = self.start();
        let head = self.primary()?;
        self.raise_literal_errors(start)?;
        self.accesses(start, head, true)
    }

    /// Each depth of nested classes has its own name for the initializer, so that a constructor finds its own or none.
    fn initializer_name(&mut self, class_depth: u32) -> Name {
        self.shared.names.intern(format!(".initializer{class_depth}").as_bytes())
    }

    pub(super) fn instance_initializer(&mut self, class_depth: u32, position: u32) -> ReferenceId {
        let name = self.initializer_name(class_depth);
        self.shared.binder.reference(name, position, Access::Probe)
    }

    fn class_element(&mut self, body: &mut Body<'a>) -> Parse<()> {
        let is_static = self.token().is_keyword(Name::STATIC) && {
            let next = self.lexer.peek().token.kind;
            next.starts_key() || matches!(next, T::Star | T::OpenBrace)
        };
        if is_static {
            self.advance();
            if self.at(T::OpenBrace) {
                return self.in_initializer(body, true, Self::static_block);
            }
        }
        let start = self.start();
        let mut modifiers = self.modifiers();
        let key_span = self.token().span();
        let key = if self.at(T::PrivateName) { self.private_key(body, modifiers, is_static)? } else { self.key()? };
        let is_method = modifiers != Modifiers::NONE || self.at(T::OpenParen);
        if is_static && key.spells(Name::PROTOTYPE, "prototype") {
            return Err(self.error(key_span, "Classes may not have a static property named 'prototype'"));
        }
        let is_constructor = key.spells(Name::CONSTRUCTOR, "constructor") && !(is_static && is_method);
        if is_constructor {
            let problem = match modifiers {
                _ if !is_method => Some("Classes may not have a field named 'constructor'"),
                Modifiers { is_async: true, .. } => Some("Class constructor may not be an async method"),
                Modifiers { is_generator: true, .. } => Some("Class constructor may not be a generator"),
                Modifiers::NONE => body.constructor.map(|_| "A class may only have one constructor"),
                _ => Some("Class constructor may not be an accessor"),
            };
            if let Some(message) = problem {
                return Err(self.error(key_span, message));
            }
            modifiers.kind = body.constructor_kind();
        }
        if !is_method {
            return self.field(body, start, key, is_static);
        }
        let function = self.function(Header::method(start, modifiers))?;
        if is_constructor {
            body.constructor = Some(function);
        } else {
            body.elements.push(ClassElement::Method { key, function, is_static });
        }
        Ok(())
    }

    fn private_key(&mut self, body: &mut Body<'a>, modifiers: Modifiers, is_static: bool) -> Parse<Key<'a>> {
        let start = self.start();
        let name = self.take_name();
        if self.shared.names.text(name) == "#constructor" {
            return Err(self.error_about(name, start, "Classes may not have a field named '%'"));
        }
        let (kind, completes_pair) = match modifiers.kind {
            FunctionKind::Getter | FunctionKind::Setter => {
                let other = body.lone_accessors.remove(&name);
                if other.is_none() {
                    body.lone_accessors.insert(name, modifiers.kind);
                }
                (BindingKind::PrivateAccessor { is_static }, other.is_some_and(|other| other != modifiers.kind))
            }
            _ if self.at(T::OpenParen) => (BindingKind::PrivateMethod { is_static }, false),
            _ => (BindingKind::PrivateField, false),
        };
        body.sides[usize::from(is_static)].has_private_methods |= kind != BindingKind::PrivateField;
        let declared = self.shared.binder.declare_private(name, kind, start, completes_pair);
        Ok(Key::Private(Identifier { name, reference: declared.map_err(|_| self.redeclaration(name, start))?, start }))
    }

    fn field(&mut self, body: &mut Body<'a>, start: u32, key: Key<'a>, is_static: bool) -> Parse<()> {
        let key =
            match key {
                Key::Computed(key) => {
                    let store = self.shared.binder.declare_hidden(Name::FIELD_KEY, BindingKind::ClassValue, start);
                    body.elements.push(ClassElement::FieldKey { key, store });
                    Key::Computed(self.node(
                        start,
                        ExprKind::Identifier(Identifier { name: Name::FIELD_KEY, reference: store, start }),
                    ))
                }
                _ => key,
            };
        self.in_initializer(body, is_static, |parser| {
            let value = parser.initializer(In::Allowed)?;
            Ok(StmtKind::Field(parser.arena.alloc(Field { key, value })))
        })?;
        if let Some(statement) = body.sides[usize::from(is_static)].statements.last_mut() {
            statement.span.start = start;
        }
        self.semicolon()
    }

    fn static_block(&mut self) -> Parse<StmtKind<'a>> {
        self.context.await_is = Await::Reserved;
        let scope = self.shared.binder.open(ScopeKind::Body, self.start(), true);
        self.advance();
        let body = self.statements_into(self.list())?;
        self.shared.binder.close();
        Ok(StmtKind::Block(Block { scope, body }))
    }

    fn resume_initializer(&mut self, side: &mut Side, class_start: u32) -> ScopeId {
        let binder = &mut self.shared.binder;
        let scope =
            *side.scope.get_or_insert_with(|| binder.open_function(binder.mark(), class_start, class_start, true));
        binder.resume(scope);
        scope
    }

    /// Adds the statement that `rule` parses to an initializer.
    fn in_initializer(
        &mut self,
        body: &mut Body<'a>,
        is_static: bool,
        rule: impl FnOnce(&mut Self) -> Parse<StmtKind<'a>>,
    ) -> Parse<()> {
        let (start, side) = (self.start(), &mut body.sides[usize::from(is_static)]);
        let inner = self.inner_context(Modifiers::plain(FunctionKind::ClassInitializer));
        let outer = std::mem::replace(&mut self.context, inner);
        self.resume_initializer(side, body.start);
        let kind = rule(self)?;
        side.statements.push(Stmt { kind, span: self.span_from(start) });
        self.shared.binder.suspend();
        self.context = outer;
        Ok(())
    }

    #[inline(never)]
    fn end_class(
        &mut self,
        body: Body<'a>,
        scope: ScopeId,
        name: Option<Identifier>,
        heritage: Option<&'a Expr<'a>>,
        body_scope: ScopeId,
    ) -> &'a Class<'a> {
        let span = self.span_from(body.start);
        let constructor = body.constructor.unwrap_or_else(|| self.default_constructor(span, body.constructor_kind()));
        let [instance, statics] = body.sides;

        // Hidden bindings go to the front, so these end up in slots 0 and 1.
        let mut brand = |is_needed: bool| {
            is_needed.then(|| self.shared.binder.declare_hidden(Name::BRAND, BindingKind::Brand, span.start))
        };
        let static_brand = brand(statics.has_private_methods);
        let instance_brand =
            brand(instance.has_private_methods || statics.has_private_methods).filter(|_| instance.has_private_methods);

        let static_initializer = self.end_initializer(statics, static_brand, span);
        let instance_initializer = self.end_initializer(instance, instance_brand, span).map(|function| {
            let name = self.initializer_name(self.context.inherited.class_depth);
            let declared = self.shared.binder.declare_private(name, BindingKind::ClassValue, span.start, false);
            (function, declared.unwrap_or_else(|_| unreachable!("no source can declare this name")))
        });
        let elements = body.elements.into_bump_slice();
        self.arena.alloc(Class {
            span,
            scope,
            name,
            heritage,
            body_scope,
            constructor,
            elements,
            instance_initializer,
            static_initializer,
        })
    }

    fn end_initializer(
        &mut self,
        mut side: Side<'a>,
        brand: Option<ReferenceId>,
        span: Span,
    ) -> Option<&'a Function<'a>> {
        if let Some(brand) = brand {
            side.statements.insert(0, Stmt { kind: StmtKind::Brand(brand), span });
        }
        if side.statements.is_empty() {
            return None;
        }
        let scope = self.resume_initializer(&mut side, span.start);
        let info = FunctionInfo::new(span, Modifiers::plain(FunctionKind::ClassInitializer), true);
        Some(self.end_synthetic(info, Code::new(scope, side.statements.into_bump_slice()), false))
    }

    fn default_constructor(&mut self, span: Span, kind: FunctionKind) -> &'a Function<'a> {
        let binder = &mut self.shared.binder;
        let scope = binder.open_function(binder.mark(), span.end, span.start, true);
        let initializer = Some(self.instance_initializer(self.context.inherited.class_depth, span.start));
        let info =
            FunctionInfo { is_default_constructor: true, ..FunctionInfo::new(span, Modifiers::plain(kind), true) };
        self.end_synthetic(info, Code { initializer, ..Code::new(scope, &[]) }, false)
    }

    /// Ends a function that has no summary, because it is never parsed alone.
    pub(super) fn end_synthetic(
        &mut self,
        mut info: FunctionInfo,
        code: Code<'a>,
        inherits_this: bool,
    ) -> &'a Function<'a> {
        self.close_function(&mut info, None, inherits_this);
        self.arena.alloc(Function { info, name: None, body: FunctionBody::Parsed(self.arena.alloc(code)) })
    }
}

impl Body<'_> {
    fn constructor_kind(&self) -> FunctionKind {
        if self.is_derived { FunctionKind::DerivedConstructor } else { FunctionKind::BaseConstructor }
    }
}
