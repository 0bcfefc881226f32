//! Describes what scope analysis found in a source, parsing its lazy functions as it meets them.

use std::fmt::Write;

use windlass_syntax::ast::*;
use windlass_syntax::scope::{BindingKind, ReferenceId, ScopeId, Target};
use windlass_syntax::{Arena, EvalContext, Limits, Parsed, parse_lazy};

#[derive(Default)]
pub struct Outline {
    /// A line for each function, scope with bindings and reference, indented by function.
    pub text: String,
    pub evals: Vec<EvalContext>,
    pub lazy_functions: usize,
}

impl Outline {
    pub fn new(source: &[u8], parsed: &Parsed) -> Outline {
        let mut outline = Outline::default();
        let mut walk = Walk { source, parsed, outline: &mut outline, depth: 0 };
        for declaration in parsed.scopes.outer_declarations() {
            let home =
                declaration.object.map_or("global".into(), |slot| format!("object {}.{}", slot.level, slot.index));
            walk.line(format!("declare {:?} {}: {home}", declaration.kind, parsed.names.text(declaration.name)));
        }
        walk.code(parsed.function);
        outline
    }
}

struct Walk<'w> {
    source: &'w [u8],
    parsed: &'w Parsed<'w>,
    outline: &'w mut Outline,
    depth: usize,
}

fn flags(flags: &[(bool, &str)]) -> String {
    flags.iter().filter(|(is_set, _)| *is_set).map(|(_, name)| format!(" {name}")).collect()
}

impl Walk<'_> {
    fn line(&mut self, line: String) {
        writeln!(self.outline.text, "{}{line}", "  ".repeat(self.depth)).unwrap();
    }

    fn function(&mut self, function: &Function) {
        let info = function.info;
        let uses = flags(&[
            (info.is_strict, "strict"),
            (info.uses_this, "this"),
            (info.uses_arguments, "arguments"),
            (info.uses_new_target, "new.target"),
            (info.uses_home_object, "home"),
            (info.contains_direct_eval, "eval"),
        ]);
        self.line(format!("{:?}{uses}", info.kind));
        self.depth += 1;
        self.code(function);
        self.depth -= 1;
    }

    fn code(&mut self, function: &Function) {
        match function.body {
            FunctionBody::Lazy(id) => {
                let (arena, lazy) = (Arena::new(), self.parsed.lazy_function(id));
                let parsed =
                    parse_lazy(&arena, self.source, &lazy, Limits { stack_limit: 0, poll: &mut |_| true }).unwrap();
                assert_eq!(format!("{:?}", parsed.function.info), format!("{:?}", function.info));
                self.outline.lazy_functions += 1;
                Walk { source: self.source, parsed: &parsed, outline: self.outline, depth: self.depth }
                    .code(parsed.function);
            }
            FunctionBody::Parsed(code) => {
                self.scope(code.scope);
                code.parameters.iter().for_each(|parameter| self.element(parameter));
                code.rest.iter().for_each(|rest| self.pattern(rest));
                if code.body_scope != code.scope {
                    self.scope(code.body_scope);
                }
                code.initializer.iter().for_each(|&initializer| self.reference(".initializer", initializer));
                self.statements(code.body);
            }
        }
    }

    fn scope(&mut self, id: ScopeId) {
        let Parsed { scopes, names, .. } = self.parsed;
        let bindings: Vec<_> = scopes
            .bindings(id)
            .map(|(_, binding)| {
                let slot = binding.slot.map_or(String::new(), |slot| format!(" {}.{}", slot.level, slot.index));
                let flags = flags(&[
                    (binding.is_reassigned, "reassigned"),
                    (binding.starts_uninitialized, "uninitialized"),
                    (binding.copied_from.is_some(), "copied"),
                    (binding.is_exported, "exported"),
                ]);
                format!("{:?} {}{slot}{flags}", binding.kind, names.text(binding.name))
            })
            .collect();
        let scope = scopes.scope(id);
        if !bindings.is_empty() || scope.slot_count > 0 {
            self.line(format!(
                "{:?}{} [{}]",
                scope.kind,
                flags(&[(scope.is_extensible, "extensible")]),
                bindings.join(", ")
            ));
        }
    }

    fn reference(&mut self, name: &str, reference: ReferenceId) {
        let resolution = self.parsed.scopes.resolve(reference);
        let mut line = format!("{name}:");
        if resolution.is_dynamic {
            for object in self.parsed.scopes.dynamic_objects(reference) {
                write!(line, " {} {},", if object.is_with { "with" } else { "eval" }, object.slot.level).unwrap();
            }
        }
        line += &match resolution.target {
            Target::Local(_) => " local".into(),
            Target::Slot(slot) => format!(" {}.{}", slot.level, slot.index),
            Target::Global => " global".into(),
            Target::EvalVariable(slot) => format!(" object {}.{}", slot.level, slot.index),
            Target::Absent => " absent".into(),
        };
        if let Some(brand) = resolution.brand() {
            write!(line, " brand {}.{}", brand.level, brand.index).unwrap();
        }
        self.line(
            line + &flags(&[
                (resolution.needs_tdz_check, "checked"),
                (resolution.kind == BindingKind::Import, "import"),
            ]),
        );
    }

    fn identifier(&mut self, identifier: Identifier) {
        self.reference(self.parsed.names.text(identifier.name), identifier.reference);
    }

    fn key(&mut self, key: Key) {
        match key {
            Key::Computed(key) => self.expression(key),
            Key::Private(name) => self.identifier(name),
            Key::Name(_) | Key::String(_) | Key::Number(_) | Key::BigInt(_) => {}
        }
    }

    fn element(&mut self, element: &Element) {
        self.pattern(&element.target);
        self.expressions(element.initializer.as_slice());
    }

    fn pattern(&mut self, pattern: &Pattern) {
        let rest = match *pattern {
            Pattern::Identifier(identifier) => return self.identifier(identifier),
            Pattern::Target(target) => return self.expression(target),
            Pattern::Array(array) => {
                array.elements.iter().flatten().for_each(|element| self.element(element));
                array.rest
            }
            Pattern::Object(object) => {
                for (key, element) in object.properties {
                    self.key(*key);
                    self.element(element);
                }
                object.rest
            }
        };
        rest.iter().for_each(|rest| self.pattern(rest));
    }

    fn class(&mut self, class: &Class) {
        self.scope(class.scope);
        self.expressions(class.heritage.as_slice());
        self.scope(class.body_scope);
        self.function(class.constructor);
        for element in class.elements {
            match *element {
                ClassElement::Method { key, function, .. } => self.method(key, function),
                ClassElement::FieldKey { key, .. } => self.expression(key),
            }
        }
        let instance = class.instance_initializer.map(|(function, _)| function);
        instance.into_iter().chain(class.static_initializer).for_each(|function| self.function(function));
    }

    fn method(&mut self, key: Key, function: &Function) {
        self.key(key);
        self.function(function);
    }

    fn super_base(&mut self, base: SuperBase) {
        self.reference("this", base.this);
        self.reference(".home_object", base.home_object);
    }

    fn expressions(&mut self, expressions: &[&Expr]) {
        expressions.iter().for_each(|expression| self.expression(expression));
    }

    fn expression(&mut self, expression: &Expr) {
        use ExprKind::*;
        match expression.kind {
            Null | Boolean(_) | Number(_) | BigInt(_) | String(_) | RegExp(_) | ImportMeta | Hole | Yield(None) => {}
            Identifier(identifier) => self.identifier(identifier),
            This(reference) => self.reference("this", reference),
            NewTarget(reference) => self.reference("new.target", reference),
            Template(template) => self.expressions(template.substitutions),
            TaggedTemplate(template) => self.expressions(&[&[template.tag], template.substitutions].concat()),
            Array(items) | Sequence(items) => self.expressions(items),
            Object(properties) => {
                for property in properties {
                    match *property {
                        Property::Value { key, value } => {
                            self.key(key);
                            self.expression(value);
                        }
                        Property::Prototype(value) | Property::Spread(value) => self.expression(value),
                        Property::Method { key, function } => self.method(key, function),
                    }
                }
            }
            Function(function) => self.function(function),
            Class(class) => self.class(class),
            Spread(only) | Chain(only) | Await(only) | Yield(Some(only)) | YieldStar(only) => self.expression(only),
            Member { object: only, .. } | Unary { operand: only, .. } | Update { target: only, .. } => {
                self.expression(only)
            }
            Index { object: left, key: right, .. }
            | Binary { left, right, .. }
            | Logical { left, right, .. }
            | Assign { target: left, value: right, .. } => self.expressions(&[left, right]),
            PrivateMember { object, name, .. } | PrivateIn { name, object } => {
                self.expression(object);
                self.identifier(name);
            }
            SuperMember { base, .. } => self.super_base(base),
            SuperIndex { base, key } => {
                self.super_base(base);
                self.expression(key);
            }
            SuperCall(call) => {
                self.reference("this", call.this);
                self.reference("new.target", call.new_target);
                self.reference(".function", call.active_function);
                self.reference(".initializer", call.initializer);
                self.expressions(call.arguments);
            }
            Call { callee, arguments, .. } | New { callee, arguments } => {
                if let (Call { maybe_direct_eval: true, .. }, Identifier(eval)) = (expression.kind, callee.kind) {
                    self.outline.evals.push(self.parsed.eval_context(eval.reference));
                }
                self.expressions(&[&[callee], arguments].concat());
            }
            ImportCall { specifier, options } => self.expressions(&[&[specifier], options.as_slice()].concat()),
            Conditional { test, consequent, alternate } => self.expressions(&[test, consequent, alternate]),
            Destructure { pattern, value } => self.element(&Element { target: *pattern, initializer: Some(value) }),
        }
    }

    fn statements<'t>(&mut self, statements: impl IntoIterator<Item = &'t Stmt<'t>>) {
        statements.into_iter().for_each(|statement| self.statement(statement));
    }

    fn block(&mut self, block: &Block) {
        self.scope(block.scope);
        self.statements(block.body);
    }

    fn statement(&mut self, statement: &Stmt) {
        use StmtKind::*;
        match statement.kind {
            Empty | Debugger | Break(_) | Continue(_) | Return(None) => {}
            Expression(value) | Return(Some(value)) | Throw(value) => self.expression(value),
            Declaration(declaration) => declaration.declarators.iter().for_each(|declarator| self.element(declarator)),
            Function(declaration) => {
                self.identifier(declaration.name);
                declaration.var_alias.iter().for_each(|&alias| self.reference("alias", alias));
                self.function(declaration.function);
            }
            Class { name, class } => {
                self.identifier(name);
                self.class(class);
            }
            Block(block) => self.block(&block),
            If { test, consequent, alternate } => {
                self.expression(test);
                self.statements([consequent].into_iter().chain(alternate));
            }
            While { test, body } | DoWhile { body, test } => {
                self.expression(test);
                self.statement(body);
            }
            For(statement) => {
                statement.scope.iter().for_each(|&scope| self.scope(scope));
                self.statements(&statement.init);
                self.expressions(&[statement.test.as_slice(), statement.update.as_slice()].concat());
                self.statement(&statement.body);
            }
            ForEach(statement) => {
                statement.scope.iter().for_each(|&scope| self.scope(scope));
                self.element(&Element { target: statement.target, initializer: statement.initializer });
                self.expression(statement.subject);
                self.statement(&statement.body);
            }
            Switch(statement) => {
                self.expression(statement.discriminant);
                self.scope(statement.scope);
                for case in statement.cases {
                    self.expressions(case.test.as_slice());
                    self.statements(case.body);
                }
            }
            Try(statement) => {
                self.block(&statement.block);
                if let Some(handler) = statement.handler {
                    self.scope(handler.scope);
                    handler.parameter.iter().for_each(|parameter| self.pattern(parameter));
                    self.block(&handler.body);
                }
                statement.finalizer.iter().for_each(|finalizer| self.block(finalizer));
            }
            With { object, scope, body } => {
                self.expression(object);
                self.scope(scope);
                self.statement(body);
            }
            Labelled { body, .. } => self.statement(body),
            Field(field) => {
                self.key(field.key);
                self.expressions(field.value.as_slice());
            }
            Brand(brand) => self.reference(".brand", brand),
        }
    }
}
