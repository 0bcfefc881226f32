//! Functions: closures, and a body's way in and way out.

use super::access::Arguments;
use super::control::Exit;
use super::emit::{Argument, LATER};
use super::patterns::Binding;
use super::variables::{Address, HOLDER_HOME, Place};
use super::{Generator, Unit};
use crate::Instruction::*;
use crate::function::Lazy;
use crate::{Body, CompileError, Constant, CoroutineKind, FunctionId, FunctionKind, Register, RuntimeFunction};
use crate::{Function, Suspension, Text};
use std::sync::{Arc, OnceLock};
use windlass_syntax::ast::{self, Code, FunctionBody, FunctionInfo, Pattern};
use windlass_syntax::scope::{BindingId, BindingKind, ScopeId, Target};

pub(super) fn code_of<'a>(function: &ast::Function<'a>) -> &'a Code<'a> {
    match function.body {
        FunctionBody::Parsed(code) => code,
        FunctionBody::Lazy(_) => unreachable!("the function that a parse is for keeps its code"),
    }
}

impl<'a> Unit<'a> {
    /// Generates the body of a function that was parsed on its own.
    pub fn lazy_body(&mut self, name: &Text) -> Result<Body, CompileError> {
        let (function, level) = (self.parsed.function, self.parsed.scopes.outer_level());
        let body = Generator::new(self, function.info, level).function_body(code_of(function), name);
        self.finish(body)
    }

    /// A function literal that has no body yet.
    pub(super) fn function(&self, info: FunctionInfo, name: Text) -> Function {
        use ast::FunctionKind as Syntax;
        let kind = match info.kind {
            Syntax::Script | Syntax::Module | Syntax::Eval => FunctionKind::TopLevel,
            Syntax::Normal => FunctionKind::Normal,
            Syntax::Arrow => FunctionKind::Arrow,
            Syntax::Method | Syntax::Getter | Syntax::Setter | Syntax::ClassInitializer => FunctionKind::Method,
            Syntax::BaseConstructor => FunctionKind::BaseConstructor,
            Syntax::DerivedConstructor => FunctionKind::DerivedConstructor,
        };
        let coroutine = match (info.is_async, info.is_generator) {
            (false, false) => None,
            (false, true) => Some(CoroutineKind::Generator),
            (true, false) => Some(CoroutineKind::Async),
            (true, true) => Some(CoroutineKind::AsyncGenerator),
        };
        Function {
            name,
            length: info.length,
            kind,
            coroutine,
            strict: info.is_strict,
            simple_parameters: info.has_simple_parameters,
            span: info.span.start..info.span.end,
            class_name: 0..0,
            source: self.source.clone(),
            lazy: None,
            body: OnceLock::new(),
        }
    }
}

/// The registers that a function's first instructions fill.
#[derive(Clone, Copy, Default)]
struct Entry {
    arguments: Option<Register>,
    rest: Option<Register>,
    new_target: Option<Register>,
}

impl<'a> Generator<'_, 'a> {
    pub(super) fn closure(
        &mut self,
        dst: Register,
        literal: &'a ast::Function<'a>,
        name: Text,
        holder: Option<Register>,
    ) {
        if !self.is_reachable() || !self.may_descend() {
            return;
        }
        let mut function = self.unit.function(literal.info, name);
        function.class_name = std::mem::take(&mut self.class_name);
        match literal.body {
            FunctionBody::Lazy(summary) => function.lazy = Some(Lazy::Source(self.unit.parsed.lazy_function(summary))),
            FunctionBody::Parsed(code) => {
                let level = self.level();
                let body = Generator::new(self.unit, literal.info, level).function_body(code, &function.name);
                function.body = Box::new(body).into();
            }
        }
        self.functions.push(Arc::new(function));
        let (mark, function, slot) = (self.next, FunctionId(self.functions.len() as u32 - 1), self.slot());
        let scope = holder.filter(|_| literal.info.uses_home_object).unwrap_or_else(|| self.current_scope());
        self.emit(NewClosure { dst, scope, function, slot });
        self.next = mark;
    }

    fn function_body(&mut self, code: &'a Code<'a>, name: &Text) -> Body {
        for _ in code.parameters {
            self.allocate();
        }
        let entry = self.enter(code, name);
        match (self.info.kind, entry.rest, entry.new_target) {
            (ast::FunctionKind::DerivedConstructor, Some(arguments), Some(new_target))
                if self.info.is_default_constructor =>
            {
                let parent = self.prototype_of(Register::CALLEE);
                self.construct(parent, parent, new_target, Arguments::Array(arguments));
                self.initialize_instance(parent, code.initializer);
                self.emit(Return { src: parent });
            }
            (ast::FunctionKind::DerivedConstructor, ..) => self.derived_constructor(code, entry),
            _ => self.settling(|this| {
                this.bind_implicit(code, entry);
                this.initialize_instance(Register::THIS, code.initializer);
                this.parameters_and_body(code, entry);
            }),
        }
        self.finish(code.parameters.len() as u16, entry.new_target.is_some())
    }

    fn find_binding(&self, scope: ScopeId, kind: BindingKind) -> Option<BindingId> {
        self.scopes.bindings(scope).find(|(_, binding)| binding.kind == kind).map(|(id, _)| id)
    }

    /// Takes what the caller left outside the registers.
    fn enter(&mut self, code: &'a Code<'a>, name: &Text) -> Entry {
        use ast::FunctionKind::{BaseConstructor, DerivedConstructor};
        let (info, skip) = (self.info, code.parameters.len() as u16);
        let is_class = matches!(info.kind, BaseConstructor | DerivedConstructor);
        let has_rest = code.rest.is_some() || info.is_default_constructor && info.kind == DerivedConstructor;
        let entry = Entry {
            arguments: self.find_binding(code.scope, BindingKind::Arguments).map(|_| self.allocate()),
            rest: has_rest.then(|| self.allocate()),
            new_target: (is_class || self.find_binding(code.scope, BindingKind::NewTarget).is_some())
                .then(|| self.allocate()),
        };
        match (entry.arguments, entry.rest) {
            (Some(dst), _) => self.emit(NewArguments { dst }),
            (None, Some(dst)) => self.emit(NewRest { dst, skip }),
            (None, None) => {}
        }
        if let Some(dst) = entry.new_target {
            self.emit(LoadNewTarget { dst });
        }
        if let (true, Some(src)) = (is_class, entry.new_target) {
            self.skip(JumpIfUndefined { src, when: false.into(), target: LATER }, |this| {
                this.throw_type_error(&format!("Class constructor {name} cannot be invoked without 'new'"));
            });
        }
        if let (Some(arguments), Some(rest)) = (entry.arguments, entry.rest) {
            self.runtime(rest, RuntimeFunction::RestOfArguments, &[arguments.into(), Argument::Int(skip.into())]);
        }
        entry
    }

    /// Generates `body`. In an async function, the way that it ends settles the promise.
    pub(super) fn settling(&mut self, body: impl FnOnce(&mut Self)) {
        if !self.info.is_async || self.info.is_generator {
            return body(self);
        }
        self.new_coroutine();
        let (coroutine, start) = (self.coroutine, self.begin_region());
        body(self);
        let (value, covered) = (self.end_body_region(), self.end_range(start));
        let settle = |this: &mut Self, function| {
            this.runtime(value, function, &[coroutine.into(), value.into()]);
            this.emit(Return { src: value });
        };
        settle(self, RuntimeFunction::ResolveAsync);
        self.begin_handler(covered, value);
        settle(self, RuntimeFunction::RejectAsync);
    }

    fn new_coroutine(&mut self) {
        self.coroutine = self.allocate();
        self.emit(NewCoroutine { dst: self.coroutine });
    }

    /// The result is checked in one place, outside all of the body's handlers.
    fn derived_constructor(&mut self, code: &'a Code<'a>, entry: Entry) {
        self.bind_implicit(code, entry);
        self.begin_region();
        self.parameters_and_body(code, entry);
        let (result, this) = (self.end_body_region(), self.this_place(code.scope));
        self.skip(JumpIfUndefined { src: result, when: true.into(), target: LATER }, |generator| {
            generator.skip(JumpIfObject { src: result, when: true.into(), target: LATER }, |generator| {
                generator.throw_type_error("Derived constructors may only return object or undefined");
            });
            generator.emit(Return { src: result });
        });
        self.return_this(this);
    }

    fn this_place(&self, scope: ScopeId) -> Place {
        self.find_binding(scope, BindingKind::This).map_or(Place::Register(Register::THIS), |id| self.binding_place(id))
    }

    fn return_this(&mut self, this: Place) {
        let src = self.place_operand(this);
        self.check_this(src);
        self.emit(Return { src });
    }

    /// Enters the function's scope, and fills the bindings that no declaration does.
    fn bind_implicit(&mut self, code: &'a Code<'a>, entry: Entry) {
        let scopes = self.scopes;
        let source_of = |kind| match kind {
            BindingKind::This => Some(Register::THIS),
            BindingKind::FunctionName | BindingKind::ActiveFunction => Some(Register::CALLEE),
            BindingKind::NewTarget => entry.new_target,
            BindingKind::Arguments => entry.arguments,
            _ => None,
        };
        // What arrives in a register stays there.
        for (id, binding) in scopes.bindings(code.scope) {
            self.unit.locals[id.index()] = match binding.kind {
                BindingKind::HomeObject => {
                    Place::Scoped(Address { scope: Register::SCOPE, depth: 0, index: HOLDER_HOME })
                }
                kind => source_of(kind).map_or(Place::Absent, Place::Register),
            };
        }
        let names = code.parameters.iter().map(|parameter| parameter.target).chain(code.rest);
        let registers = (0..code.parameters.len()).map(parameter_register).chain(entry.rest);
        for (target, register) in names.zip(registers) {
            if let Pattern::Identifier(identifier) = target
                && let Target::Local(id) = scopes.resolve(identifier.reference).target
                && !scopes.binding(id).starts_uninitialized
            {
                self.unit.locals[id.index()] = Place::Register(register);
            }
        }
        self.open_record(code.scope);
        self.allocate_variables(code.scope);
        if let Some(arguments) = entry.arguments {
            self.map_arguments(code, arguments);
        }

        let mark = self.next;
        for (id, binding) in scopes.bindings(code.scope) {
            if binding.kind == BindingKind::This && !self.info.is_strict {
                self.emit(CoerceThis { this: Register::THIS });
            }
            let value = match binding.kind {
                BindingKind::HomeObject if binding.slot.is_some() => {
                    Some(self.place_operand(self.unit.locals[id.index()]))
                }
                kind => source_of(kind),
            };
            if let Some(value) = value {
                self.store(self.binding_place(id), binding.name, value);
            }
            self.next = mark;
        }
    }

    fn parameters_and_body(&mut self, code: &'a Code<'a>, entry: Entry) {
        for (index, &parameter) in code.parameters.iter().enumerate() {
            let register = parameter_register(index);
            self.apply_default(register, parameter);
            // Of parameters with one name the last counts, and it is in place already.
            let is_placed = matches!(parameter.target, Pattern::Identifier(name)
                if self.info.has_simple_parameters && matches!(self.place_of(name.reference), Place::Register(_)));
            if !is_placed {
                self.bind_pattern(parameter.target, register, Binding::Initialize, None);
            }
        }
        if let (Some(pattern), Some(rest)) = (code.rest, entry.rest) {
            self.bind_pattern(pattern, rest, Binding::Initialize, None);
        }

        let entered = (code.body_scope != code.scope).then(|| self.enter_body_scope(code.body_scope));
        self.hoist_functions(code.body);
        if self.info.is_generator {
            self.new_coroutine();
            let ignored = self.top();
            self.pause(ignored, self.coroutine, Suspension::Start);
        }
        self.disposing(code.body_scope, |this| this.statements(code.body));
        self.at(self.info.span.end.saturating_sub(1));
        match self.info.kind {
            ast::FunctionKind::DerivedConstructor => self.finish_derived(code.scope),
            _ => self.leave(Exit::Return, Register::UNDEFINED),
        }
        entered.into_iter().for_each(|entered| self.leave_scope(entered));
    }

    fn finish_derived(&mut self, scope: ScopeId) {
        let this = self.this_place(scope);
        let target = self.find_binding(scope, BindingKind::This).map(|id| match self.scopes.binding(id).slot {
            Some(slot) => Target::Slot(slot),
            None => Target::Local(id),
        });
        if target.is_none_or(|target| self.note_initialized(target)) {
            return self.return_this(this);
        }
        let src = self.place_operand(this);
        self.emit(Return { src });
    }

    fn enter_body_scope(&mut self, scope: ScopeId) -> super::scopes::Entered {
        let (scopes, entered) = (self.scopes, self.enter_scope(scope));
        for (id, binding) in scopes.bindings(scope) {
            let Some(parameter) = binding.copied_from else { continue };
            let value = self.top();
            self.load(value, self.binding_place(parameter), binding.name, false);
            self.store(self.binding_place(id), binding.name, value);
        }
        entered
    }

    /// Links the arguments object to the parameters, if scope analysis has found that this could be noticed.
    fn map_arguments(&mut self, code: &'a Code<'a>, arguments: Register) {
        if self.info.is_strict || !self.info.has_simple_parameters || code.parameters.is_empty() {
            return;
        }
        let slot_of = |parameter: &ast::Element| {
            let Pattern::Identifier(name) = parameter.target else { return None };
            match self.place_of(name.reference) {
                Place::Scoped(address) if self.scopes.resolve(name.reference).is_reassigned => Some(address.index),
                _ => None,
            }
        };
        let Some(slots) = code.parameters.iter().map(slot_of).collect::<Option<Vec<u32>>>() else { return };
        let mut seen = hashbrown::HashSet::new();
        let mut slots: Box<[Option<u32>]> =
            slots.into_iter().rev().map(|slot| seen.insert(slot).then_some(slot)).collect();
        slots.reverse();
        let ([callee, slots], scope) = (self.constant_arguments(Constant::ParameterSlots(slots)), self.current_scope());
        self.runtime(arguments, RuntimeFunction::MapArguments, &[callee, slots, arguments.into(), scope.into()]);
    }

    pub(super) fn finish(&mut self, parameters: u16, uses_new_target: bool) -> Body {
        use std::mem::take;
        // Jumps and positions count in 31 bits.
        if self.code.len() >= 1 << 30 {
            self.too_deep();
        }
        self.handlers.sort_by_key(|handler| handler.range.end);
        let mut body = Body {
            code: take(&mut self.code).into(),
            registers: self.frame_size,
            parameters,
            slots: self.slots,
            uses_new_target,
            constants: take(&mut self.constants.list).into(),
            functions: take(&mut self.functions).into(),
            handlers: take(&mut self.handlers).into(),
            positions: take(&mut self.positions).finish(),
        };
        if self.coroutine != Register::UNDEFINED && self.unit.failure.is_none() {
            self.list_live_registers(&mut body);
        }
        self.unit.bytes += body.bytes();
        debug_assert!(self.unit.failure.is_some() || body.verify().is_ok(), "{:?} in\n{body}", body.verify());
        body
    }
}

fn parameter_register(index: usize) -> Register {
    Register(Register::FIRST_PARAMETER.0.saturating_add(index as u16))
}
