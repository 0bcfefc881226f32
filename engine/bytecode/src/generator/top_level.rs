//! The code of scripts, `eval` and modules.

use super::control::Exit;
use super::emit::Argument;
use super::functions::code_of;
use super::statements::starts_as_undefined;
use super::variables::Place;
use super::{Generator, Unit};
use crate::Instruction::*;
use crate::module::{Import, IndirectExport, LocalExport, Module, Request};
use crate::{CompileError, Constant, Declared, Function, GlobalCode, Register, Registers, RuntimeFunction, Text};
use std::sync::Arc;
use windlass_syntax::ast::{Code, FunctionInfo, Identifier, Stmt, StmtKind};
use windlass_syntax::scope::{BindingKind, OuterKind, Target};

impl<'a> Unit<'a> {
    fn top_level(
        &mut self,
        info: FunctionInfo,
        level: u32,
        body: impl FnOnce(&mut Generator<'_, 'a>),
    ) -> Arc<Function> {
        let mut generator = Generator::new(self, info, level);
        generator.settling(body);
        let (body, mut function) = (generator.finish(0, false), self.function(info, Text::default()));
        function.body = Box::new(body).into();
        Arc::new(function)
    }

    pub fn script(&mut self, kind: GlobalCode) -> Result<Arc<Function>, CompileError> {
        let parsed = self.parsed;
        let is_async = parsed.function.info.is_async || !parsed.module.requests.is_empty();
        let info = FunctionInfo { is_async, uses_home_object: false, ..parsed.function.info };
        let function = self.top_level(info, parsed.scopes.outer_level(), |generator| {
            generator.script(code_of(parsed.function), kind);
        });
        self.finish(function)
    }

    pub fn module(&mut self) -> Result<Module, CompileError> {
        let (parsed, code) = (self.parsed, code_of(self.parsed.function));
        let (info, scope, entries) = (parsed.function.info, parsed.scopes.scope(code.scope), &parsed.module);
        let hoist = self.top_level(FunctionInfo { is_async: false, ..info }, scope.level, |it| it.hoist_module(code));
        let body = self.top_level(info, scope.level, |generator| generator.module_body(code));

        let slot = |local: Identifier| match parsed.scopes.resolve(local.reference).target {
            Target::Slot(slot) => slot.index,
            _ => unreachable!("imports and exports have slots"),
        };
        let requests = entries.requests.iter().map(|request| Request {
            specifier: request.specifier.into(),
            attributes: request.attributes.iter().map(|&(key, value)| (key.into(), value.into())).collect(),
            position: request.span.start,
        });
        let imports = entries.imports.iter().map(|import| Import {
            request: import.request,
            name: import.imported.map(Into::into),
            slot: slot(import.local),
            position: import.span.start,
        });
        let local_exports = entries
            .local_exports
            .iter()
            .map(|export| LocalExport { name: export.exported.into(), slot: slot(export.local) });
        let indirect_exports = entries.indirect_exports.iter().map(|export| IndirectExport {
            name: export.exported.into(),
            request: export.request,
            imported: export.imported.map(Into::into),
            position: export.span.start,
        });
        let mut module = Module {
            requests: requests.collect(),
            imports: imports.collect(),
            local_exports: local_exports.collect(),
            indirect_exports: indirect_exports.collect(),
            star_exports: entries.star_exports.as_slice().into(),
            scope_size: scope.slot_count,
            hoist,
            body,
        };
        module.local_exports.sort_unstable_by(|left, right| left.name.cmp(&right.name));
        module.indirect_exports.sort_unstable_by(|left, right| left.name.cmp(&right.name));
        self.finish(module)
    }
}

impl<'a> Generator<'_, 'a> {
    fn script(&mut self, code: &'a Code<'a>, kind: GlobalCode) {
        let completion = self.allocate();
        self.clear(completion);
        let entered = self.enter_scope(code.scope);
        self.bind_top_level_this(code);
        self.declare_outer(kind);
        self.hoist_functions(code.body);
        self.import_at_prompt();

        // A statement that always has a value hides those before it.
        let has_value =
            |statement: &Stmt| matches!(statement.kind, StmtKind::Expression(_)) || starts_as_undefined(statement);
        let (hidden, visible) = code.body.split_at(code.body.iter().rposition(has_value).unwrap_or(0));
        self.disposing(code.scope, |this| {
            this.statements(hidden);
            this.completion = Some(completion);
            this.statements(visible);
        });
        self.leave_scope(entered);
        if self.info.is_async {
            self.emit(NewArray { dst: completion, values: Registers { first: completion, count: 1 } });
        }
        self.leave(Exit::Return, completion);
    }

    fn bind_top_level_this(&mut self, code: &Code) {
        let scopes = self.scopes;
        for (id, binding) in scopes.bindings(code.scope).filter(|(_, binding)| binding.kind == BindingKind::This) {
            self.store(self.binding_place(id), binding.name, Register::THIS);
        }
    }

    /// GlobalDeclarationInstantiation or EvalDeclarationInstantiation, but for the values of functions.
    fn declare_outer(&mut self, code: GlobalCode) {
        let mut names = Vec::new();
        for declaration in self.scopes.outer_declarations() {
            let Some(slot) = declaration.object else {
                let kind = match declaration.kind {
                    OuterKind::Var => Declared::Var,
                    OuterKind::Function => Declared::Function,
                    OuterKind::BlockFunction => Declared::BlockFunction,
                    OuterKind::Let => Declared::Let,
                    OuterKind::Const => Declared::Const,
                };
                names.push((self.unit.name(declaration.name).into(), kind));
                continue;
            };
            let object = self.constant_at(self.address(slot));
            self.runtime(
                object,
                RuntimeFunction::DeclareEvalVariable,
                &[object.into(), self.name_argument(declaration.name)],
            );
            self.next = object.0;
        }
        if !names.is_empty() {
            let (ignored, names) = (self.top(), names.into());
            self.runtime_with_constant(
                ignored,
                RuntimeFunction::DeclareGlobals,
                Constant::Declarations { names, code },
            );
        }
    }

    /// At a prompt, an `import` declaration awaits `import()` and copies from the namespace.
    fn import_at_prompt(&mut self) {
        let (entries, mark) = (&self.unit.parsed.module, self.next);
        for (index, request) in (0..).zip(&entries.requests) {
            let options = self.allocate();
            self.clear(options);
            if !request.attributes.is_empty() {
                let values = request.attributes.iter().map(|&(key, value)| (key, Argument::String(value)));
                self.literal_object(options, values);
                self.literal_object(options, [(windlass_syntax::Text::Latin1(b"with"), options.into())].into_iter());
            }
            self.at(request.span.start);
            let arguments = [Register::CALLEE.into(), Argument::String(request.specifier), options.into()];
            let namespace = self.runtime_value(RuntimeFunction::Import, &arguments);
            self.await_value(namespace, namespace);
            for import in entries.imports.iter().filter(|import| import.request == index) {
                let value = match import.imported {
                    Some(name) => {
                        self.runtime_value(RuntimeFunction::GetExport, &[namespace.into(), Argument::String(name)])
                    }
                    None => namespace,
                };
                self.initialize(import.local, value);
                self.next = namespace.0 + 1;
            }
            self.next = mark;
        }
    }

    fn literal_object(
        &mut self,
        dst: Register,
        properties: impl Iterator<Item = (windlass_syntax::Text<'a>, Argument<'a>)>,
    ) {
        let (object, keys, cache) = (self.allocate(), self.constants.add(Constant::Keys(Box::default())), self.cache());
        self.emit(NewObject { dst: object, keys, values: Registers { first: object, count: 0 }, spare: 1, cache });
        for (name, value) in properties {
            let (key, value) = (self.argument(Argument::String(name)), self.argument(value));
            self.define(object, super::assignment::PropertyKey::Value(key), value);
            self.next = object.0 + 1;
        }
        self.copy(dst, object);
    }

    /// The part of a module that runs when it is linked. The VM has made the record, full of holes, and the cells.
    fn hoist_module(&mut self, code: &'a Code<'a>) {
        let scopes = self.scopes;
        for (id, binding) in scopes.bindings(code.scope).filter(|(_, binding)| binding.slot.is_some()) {
            if matches!(binding.kind, BindingKind::Var | BindingKind::This) {
                self.store(self.binding_place(id), binding.name, Register::UNDEFINED);
            }
        }
        self.hoist_module_functions(code, true);
        self.leave(Exit::Return, Register::UNDEFINED);
    }

    fn hoist_module_functions(&mut self, code: &'a Code<'a>, captured: bool) {
        let scopes = self.scopes;
        let is_captured = |name: Identifier| matches!(scopes.resolve(name.reference).target, Target::Slot(_));
        let is_due =
            |statement: &&Stmt| statement.hoisted_function().is_some_and(|it| is_captured(it.name) == captured);
        self.hoist_functions(code.body.iter().filter(is_due));
    }

    fn module_body(&mut self, code: &'a Code<'a>) {
        for (id, binding) in self.scopes.bindings(code.scope) {
            if binding.kind == BindingKind::This {
                self.unit.locals[id.index()] = Place::Register(Register::UNDEFINED);
            }
        }
        self.allocate_variables(code.scope);
        self.hoist_module_functions(code, false);
        self.disposing(code.scope, |this| this.statements(code.body));
        self.leave(Exit::Return, Register::UNDEFINED);
    }
}
