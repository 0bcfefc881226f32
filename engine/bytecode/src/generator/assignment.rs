//! References, which are evaluated once and then read, written or deleted; and the operators that assign to them.

use super::Generator;
use super::classes::Naming;
use super::emit::{Argument, LATER};
use super::expressions::short_circuit;
use super::patterns::Binding;
use super::variables::Variable;
use crate::Instruction::*;
use crate::{Register, RuntimeFunction};
use windlass_syntax::Text;
use windlass_syntax::ast::{AssignOp, Expr, ExprKind, Identifier};
use windlass_syntax::scope::{BindingKind, Slot, Target};

#[derive(Clone, Copy)]
pub(super) enum PropertyKey<'a> {
    /// Never an array index.
    Name(Text<'a>),
    Value(Register),
}

#[derive(Clone, Copy)]
pub(super) enum Reference<'a> {
    Variable(Variable),
    Property {
        object: Register,
        key: PropertyKey<'a>,
        position: u32,
    },
    Super {
        object: Register,
        key: PropertyKey<'a>,
        this: Register,
        position: u32,
    },
    Private {
        object: Register,
        name: Identifier,
    },
    /// A call as a target, which has already thrown.
    Invalid,
}

/// Whether the value is surely no object, so that converting it to a key has no effects.
pub(super) fn is_primitive(expr: &Expr) -> bool {
    use ExprKind::{BigInt, Binary, Boolean, Null, Number, String, Template, Unary, Update};
    matches!(
        expr.kind,
        Null | Boolean(_)
            | Number(_)
            | BigInt(_)
            | String(_)
            | Template(_)
            | Unary { .. }
            | Update { .. }
            | Binary { .. }
    )
}

impl<'a> Generator<'_, 'a> {
    /// Evaluates a target. Its registers hold while the `later` expressions are evaluated.
    pub(super) fn reference(&mut self, target: &'a Expr<'a>, later: &[&'a Expr<'a>]) -> Reference<'a> {
        let (object, key, optional) = match &target.kind {
            &ExprKind::Identifier(identifier) => return Reference::Variable(self.look_up(identifier)),
            ExprKind::SuperMember { base, .. } | ExprKind::SuperIndex { base, .. } => {
                self.at(target.span.start);
                let (this, key) = (self.this(base.this), self.key_of(target, later));
                let home = self.implicit(base.home_object);
                return Reference::Super {
                    object: self.prototype_of(home),
                    key,
                    this,
                    position: self.position_of(target),
                };
            }
            ExprKind::Member { object, optional, .. } | ExprKind::PrivateMember { object, optional, .. } => {
                (object, &[][..], optional)
            }
            ExprKind::Index { object, key, optional } => (object, std::slice::from_ref(key), optional),
            _ => {
                self.effect(target);
                self.throw_reference_error("Invalid left-hand side in assignment");
                return Reference::Invalid;
            }
        };
        let object = self.operand_before_both(object, key, later);
        if *optional {
            self.end_chain_if_nullish(object);
        }
        self.property_of(object, target, later)
    }

    /// The reference that a property access makes of its object's value.
    pub(super) fn property_of(
        &mut self,
        object: Register,
        access: &'a Expr<'a>,
        later: &[&'a Expr<'a>],
    ) -> Reference<'a> {
        match access.kind {
            ExprKind::PrivateMember { name, .. } => Reference::Private { object, name },
            _ => Reference::Property { object, key: self.key_of(access, later), position: self.position_of(access) },
        }
    }

    fn key_of(&mut self, access: &'a Expr<'a>, later: &[&'a Expr<'a>]) -> PropertyKey<'a> {
        match access.kind {
            ExprKind::Member { name, .. } | ExprKind::SuperMember { name, .. } => {
                PropertyKey::Name(self.unit.name(name))
            }
            ExprKind::Index { key, .. } | ExprKind::SuperIndex { key, .. } => match self.as_name(key) {
                Some(name) => PropertyKey::Name(name),
                None => PropertyKey::Value(self.operand_before(key, later)),
            },
            _ => unreachable!("it is a property access"),
        }
    }

    /// A reference that is both read and written: its key is converted once.
    fn reused_reference(&mut self, target: &'a Expr<'a>, later: &[&'a Expr<'a>]) -> Reference<'a> {
        let mut reference = self.reference(target, later);
        if let Reference::Property { object, key: PropertyKey::Value(key), position }
        | Reference::Super { object, key: PropertyKey::Value(key), position, .. } = &mut reference
            && let ExprKind::Index { key: expr, .. } | ExprKind::SuperIndex { key: expr, .. } = target.kind
            && !is_primitive(expr)
        {
            let dst = self.allocate();
            self.at(*position);
            self.emit(ToKey { dst, src: *key, object: *object });
            *key = dst;
        }
        reference
    }

    pub(super) fn key_argument(key: PropertyKey<'a>) -> Argument<'a> {
        match key {
            PropertyKey::Name(name) => Argument::String(name),
            PropertyKey::Value(register) => register.into(),
        }
    }

    /// A register with the key.
    pub(super) fn key_operand(&mut self, key: PropertyKey<'a>) -> Register {
        match key {
            PropertyKey::Value(register) => register,
            PropertyKey::Name(name) => self.argument(Argument::String(name)),
        }
    }

    pub(super) fn get_property(&mut self, dst: Register, object: Register, key: PropertyKey<'a>) {
        match key {
            PropertyKey::Name(name) => self.get_named(dst, object, name),
            PropertyKey::Value(key) => {
                let cache = self.cache();
                self.emit(GetKeyed { dst, object, key, cache });
            }
        }
    }

    pub(super) fn read(&mut self, dst: Register, reference: Reference<'a>) {
        let mark = self.next;
        match reference {
            Reference::Variable(variable) => self.read_variable(dst, variable, false),
            Reference::Property { object, key, position } => {
                self.at(position);
                self.get_property(dst, object, key);
            }
            Reference::Super { object, key: PropertyKey::Name(name), this, position } => {
                let (name, cache) = (self.string(name), self.cache());
                self.at(position);
                self.emit(GetNamedFor { dst, object, receiver: this, name, cache });
            }
            Reference::Super { object, key: PropertyKey::Value(key), this, position } => {
                self.at(position);
                self.runtime(dst, RuntimeFunction::GetFor, &[object.into(), key.into(), this.into()]);
            }
            Reference::Private { object, name } => self.read_private(dst, object, name),
            Reference::Invalid => {}
        }
        self.next = mark;
    }

    /// `was_read` says that the reference has been read without an error.
    pub(super) fn write(&mut self, reference: Reference<'a>, value: Register, was_read: bool) {
        let mark = self.next;
        match reference {
            Reference::Variable(variable) => self.assign_variable(variable, value, was_read),
            Reference::Property { object, key, .. } if self.strict != self.info.is_strict => {
                self.set_for(object, key, value, object);
            }
            Reference::Property { object, key, .. } => {
                let cache = self.cache();
                let instruction = match key {
                    PropertyKey::Name(name) => SetNamed { object, value, name: self.string(name), cache },
                    PropertyKey::Value(key) if self.unit.source.is_internal() => {
                        DefineKeyed { object, key, value, cache }
                    }
                    PropertyKey::Value(key) => SetKeyed { object, key, value, cache },
                };
                self.emit(instruction);
            }
            Reference::Super { object, key, this, .. } => self.set_for(object, key, value, this),
            Reference::Private { object, name } => self.write_private(object, name, value),
            Reference::Invalid => {}
        }
        self.next = mark;
    }

    fn set_for(&mut self, object: Register, key: PropertyKey<'a>, value: Register, receiver: Register) {
        let strict = Argument::Boolean(self.strict);
        let arguments = [object.into(), Self::key_argument(key), value.into(), receiver.into(), strict];
        self.runtime_effect(RuntimeFunction::SetFor, &arguments);
    }

    /// The private symbol that objects with the member have: a field's own, or the brand of its class.
    fn private_key(&mut self, name: Identifier) -> Register {
        match self.scopes.resolve(name.reference).brand() {
            Some(brand) => self.constant_at(self.address(brand)),
            None => self.implicit(name.reference),
        }
    }

    /// Checks that the object has a private method or accessor, and gives the function in one of its slots.
    fn private_function(&mut self, object: Register, name: Identifier, is_setter: bool) -> Register {
        let resolution = self.scopes.resolve(name.reference);
        let Target::Slot(Slot { level, index }) = resolution.target else { unreachable!("private names have slots") };
        let (key, cache) = (self.private_key(name), self.cache());
        self.emit(GetPrivate { dst: key, object, key, cache });
        self.next = key.0;
        let function = self.constant_at(self.address(Slot { level, index: index + u32::from(is_setter) }));
        if matches!(resolution.kind, BindingKind::PrivateAccessor { .. }) {
            let (name, part) = (self.unit.parsed.names.text(name.name), if is_setter { "setter" } else { "getter" });
            self.skip(JumpIfUndefined { src: function, when: false.into(), target: LATER }, |this| {
                this.throw_type_error(&format!("'{name}' was defined without a {part}"));
            });
        }
        function
    }

    fn read_private(&mut self, dst: Register, object: Register, name: Identifier) {
        self.at(name.start);
        match self.scopes.resolve(name.reference).kind {
            BindingKind::PrivateMethod { .. } => {
                let method = self.private_function(object, name, false);
                self.copy(dst, method);
            }
            BindingKind::PrivateAccessor { .. } => {
                let (callee, cache) = (self.private_function(object, name, false), self.cache());
                self.emit(Call0 { dst, callee, this: object, cache });
            }
            _ => {
                let (key, cache) = (self.private_key(name), self.cache());
                self.emit(GetPrivate { dst, object, key, cache });
            }
        }
    }

    fn write_private(&mut self, object: Register, name: Identifier, value: Register) {
        match self.scopes.resolve(name.reference).kind {
            BindingKind::PrivateMethod { .. } => {
                self.private_function(object, name, false);
                let name = self.unit.parsed.names.text(name.name);
                self.throw_type_error(&format!("Private method '{name}' is not writable"));
            }
            BindingKind::PrivateAccessor { .. } => {
                let (callee, cache) = (self.private_function(object, name, true), self.cache());
                self.emit(Call1 { dst: callee, callee, this: object, cache, first: value });
            }
            _ => {
                let (key, cache) = (self.private_key(name), self.cache());
                self.emit(SetPrivate { object, key, value, cache });
            }
        }
    }

    pub(super) fn private_in(&mut self, dst: Register, name: Identifier, object: &'a Expr<'a>) {
        let (object, key) = (self.temporary(object), self.private_key(name));
        self.at(name.start);
        self.runtime(dst, RuntimeFunction::HasPrivate, &[object.into(), key.into()]);
    }

    pub(super) fn delete(&mut self, dst: Register, target: &'a Expr<'a>) {
        let succeed = |this: &mut Self| this.emit(LoadBoolean { dst, value: true.into() });
        match target.kind {
            ExprKind::Identifier(identifier) => self.delete_variable(dst, identifier),
            ExprKind::Chain(chain) => self.optional_chain(|this| this.delete(dst, chain), succeed),
            ExprKind::Member { .. } | ExprKind::Index { .. } => {
                let Reference::Property { object, key, position } = self.reference(target, &[]) else { return };
                let key = self.key_operand(key);
                self.at(position);
                if self.strict == self.info.is_strict {
                    self.emit(Delete { dst, object, key });
                } else {
                    self.runtime(dst, RuntimeFunction::DeleteStrictly, &[object.into(), key.into()]);
                }
            }
            ExprKind::SuperMember { .. } | ExprKind::SuperIndex { .. } => {
                self.reference(target, &[]);
                self.throw_reference_error("Unsupported reference to 'super'");
            }
            _ => {
                self.effect(target);
                succeed(self);
            }
        }
    }

    /// A declarator whose target is a name.
    pub(super) fn declare(&mut self, identifier: Identifier, value: &'a Expr<'a>, binding: Binding) {
        let naming = Naming::Text(self.unit.name(identifier.name));
        match (self.direct_register(identifier, binding), binding) {
            (Some(register), _) => self.evaluate_named(value, register, naming),
            (None, Binding::Assign) => {
                let variable = self.look_up(identifier);
                let value = self.named_operand(value, naming);
                self.at(identifier.start);
                self.assign_variable(variable, value, false);
            }
            (None, _) => {
                let value = self.named_operand(value, naming);
                self.bind_identifier(identifier, value, binding);
            }
        }
    }

    fn target_register(&self, target: &Expr) -> Option<Register> {
        let ExprKind::Identifier(identifier) = target.kind else { return None };
        self.assignable_register(identifier.reference)
    }

    /// Gives a register with the value that was assigned.
    pub(super) fn assignment(&mut self, op: AssignOp, target: &'a Expr<'a>, value: &'a Expr<'a>) -> Register {
        let naming = match target.kind {
            ExprKind::Identifier(name) if !target.is_parenthesized() && value.is_anonymous_function() => {
                Naming::Text(self.unit.name(name.name))
            }
            _ => Naming::NONE,
        };
        let position = self.after(target.span);
        if let Some(variable) = self.target_register(target) {
            let mark = self.next;
            match op {
                AssignOp::Plain => self.evaluate_named(value, variable, naming),
                AssignOp::Binary(op) => {
                    let left = self.operand_before(target, &[value]);
                    self.apply(variable, op, left, value, position);
                }
                AssignOp::Logical(op) => {
                    self.skip(short_circuit(op, variable), |this| this.evaluate_named(value, variable, naming));
                }
            }
            self.next = mark;
            return variable;
        }
        if op == AssignOp::Plain {
            let reference = self.reference(target, &[value]);
            let result = self.named_operand(value, naming);
            self.at(position);
            self.write(reference, result, false);
            return result;
        }
        let reference = self.reused_reference(target, &[value]);
        let (result, end) = (self.allocate(), self.label());
        self.read(result, reference);
        match op {
            AssignOp::Binary(op) => self.apply(result, op, result, value, position),
            AssignOp::Logical(op) => {
                self.jump(short_circuit(op, result), end);
                self.evaluate_named(value, result, naming);
            }
            AssignOp::Plain => {}
        }
        self.next = result.0 + 1;
        self.at(position);
        self.write(reference, result, true);
        self.bind(end);
        result
    }

    /// `++` or `--`. Gives a register with the old value if that is wanted, else with the new one.
    pub(super) fn update(&mut self, target: &'a Expr<'a>, increment: bool, wants_old: bool) -> Register {
        let step = |dst, src| if increment { Increment { dst, src } } else { Decrement { dst, src } };
        if let Some(variable) = self.target_register(target) {
            let result = if wants_old { self.allocate() } else { variable };
            self.at(target.span.start);
            if wants_old {
                self.emit(ToNumeric { dst: result, src: variable });
            }
            self.emit(step(variable, result));
            return result;
        }
        let reference = self.reused_reference(target, &[]);
        let result = self.allocate();
        self.read(result, reference);
        let new = if wants_old {
            self.emit(ToNumeric { dst: result, src: result });
            self.allocate()
        } else {
            result
        };
        self.emit(step(new, result));
        self.write(reference, new, true);
        self.next = result.0 + 1;
        result
    }
}
