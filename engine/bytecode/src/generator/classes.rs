//! Class definitions, and the names of closures.

use super::Generator;
use super::assignment::PropertyKey;
use super::emit::Argument;
use super::variables::Place;
use crate::Instruction::*;
use crate::{Register, RuntimeFunction};
use windlass_syntax::ast::{Class, ClassElement, Field, Function, FunctionKind, Identifier, Key};
use windlass_syntax::scope::{BindingKind, ReferenceId};
use windlass_syntax::{Name, Text};

/// What an anonymous function is called.
#[derive(Clone, Copy)]
pub(super) enum Naming<'a> {
    Text(Text<'a>),
    /// After a property key that is known only when the code runs.
    Key(Register),
}

impl Naming<'_> {
    pub const NONE: Self = Naming::Text(Text::Latin1(b""));
}

impl<'a> From<PropertyKey<'a>> for Naming<'a> {
    fn from(key: PropertyKey<'a>) -> Self {
        match key {
            PropertyKey::Name(name) => Naming::Text(name),
            PropertyKey::Value(key) => Naming::Key(key),
        }
    }
}

impl<'a> Generator<'_, 'a> {
    /// A closure that is named as SetFunctionName names it.
    pub(super) fn named_closure(
        &mut self,
        dst: Register,
        function: &'a Function<'a>,
        naming: Naming<'a>,
        holder: Option<Register>,
    ) {
        let prefix: &[u8] = match function.info.kind {
            FunctionKind::Getter => b"get ",
            FunctionKind::Setter => b"set ",
            _ => b"",
        };
        match naming {
            Naming::Text(name) if prefix.is_empty() => self.closure(dst, function, name.into(), holder),
            Naming::Text(name) => {
                let units: Vec<u16> = Text::Latin1(prefix).units().chain(name.units()).collect();
                self.closure(dst, function, crate::Text::from_units(&units), holder);
            }
            Naming::Key(key) => {
                let closure = self.allocate();
                self.closure(closure, function, crate::Text::default(), holder);
                let arguments = [closure.into(), key.into(), Argument::String(Text::Latin1(prefix))];
                self.runtime(dst, RuntimeFunction::SetFunctionName, &arguments);
                self.next = closure.0;
            }
        }
    }

    pub(super) fn class(&mut self, dst: Register, class: &'a Class<'a>, naming: Naming<'a>) {
        if !self.may_descend() {
            return;
        }
        let naming = class.name.map_or(naming, |name| Naming::Text(self.unit.name(name.name)));
        let was_strict = std::mem::replace(&mut self.strict, true);
        let (constructor, prototype) = (self.allocate(), self.allocate());
        let outer = self.enter_scope(class.scope);
        match class.heritage {
            Some(heritage) => self.evaluate(heritage, prototype),
            None => self.emit(LoadHole { dst: prototype }),
        }
        let inner = self.enter_scope(class.body_scope);
        self.make_private_names(class, naming);
        let [instance_holder, static_holder] =
            [false, true].map(|side| uses_home(class, side).then(|| self.new_holder()));

        let info = windlass_syntax::ast::FunctionInfo { span: class.span, ..class.constructor.info };
        self.named_closure(
            constructor,
            self.unit.arena.alloc(Function { info, ..*class.constructor }),
            naming,
            instance_holder,
        );
        self.at(class.heritage.map_or(class.span, |heritage| heritage.span).start);
        self.runtime(prototype, RuntimeFunction::DefineClass, &[constructor.into(), prototype.into()]);
        self.set_home(instance_holder, prototype);
        self.set_home(static_holder, constructor);

        let mark = self.next;
        for &element in class.elements {
            match element {
                ClassElement::Method { key, function, is_static: true } => {
                    self.method(class, constructor, key, function, static_holder);
                }
                ClassElement::Method { key, function, .. } => {
                    self.method(class, prototype, key, function, instance_holder)
                }
                ClassElement::FieldKey { key, store } => {
                    let key = self.property_key(Key::Computed(key));
                    let key = self.key_operand(key);
                    self.store(self.place_of(store), Name::UNDEFINED, key);
                }
            }
            self.next = mark;
        }

        let initializer = self.allocate();
        if let Some((function, store)) = class.instance_initializer {
            self.closure(initializer, function, "<instance_members_initializer>".into(), instance_holder);
            self.store(self.place_of(store), Name::UNDEFINED, initializer);
        }
        if let Some(name) = class.name {
            self.initialize(name, constructor);
        }
        if let Some(function) = class.static_initializer {
            self.closure(initializer, function, "<static_initializer>".into(), static_holder);
            let cache = self.cache();
            self.emit(Call0 { dst: initializer, callee: initializer, this: constructor, cache });
        }
        self.copy(dst, constructor);
        self.leave_scope(inner);
        self.leave_scope(outer);
        (self.next, self.strict) = (constructor.0, was_strict);
    }

    fn make_private_names(&mut self, class: &Class, naming: Naming<'a>) {
        let (scopes, key) = (self.scopes, self.top());
        for (id, binding) in scopes.bindings(class.body_scope) {
            let description = match (binding.kind, naming) {
                (BindingKind::PrivateField, _) => self.unit.name(binding.name),
                (BindingKind::Brand, Naming::Text(name)) if !name.is_empty() => name,
                (BindingKind::Brand, _) => Text::Latin1(b"anonymous"),
                _ => continue,
            };
            self.runtime(key, RuntimeFunction::NewPrivateName, &[Argument::String(description)]);
            self.store(self.binding_place(id), binding.name, key);
        }
    }

    fn method(
        &mut self,
        class: &Class,
        home: Register,
        key: Key<'a>,
        function: &'a Function<'a>,
        holder: Option<Register>,
    ) {
        let span_of = |name: Identifier| name.start..name.start + self.unit.parsed.names.text(name.name).len() as u32;
        let class_name = class.name.map_or(0..0, span_of);
        let Key::Private(name) = key else {
            let key = self.property_key(key);
            self.class_name = class_name;
            return self.define_method(home, key, function, holder, false);
        };
        let Place::Scoped(mut address) = self.place_of(name.reference) else {
            unreachable!("private names have slots")
        };
        address.index += u32::from(function.info.kind == FunctionKind::Setter);
        let closure = self.allocate();
        self.class_name = class_name;
        self.named_closure(closure, function, Naming::Text(self.unit.name(name.name)), holder);
        self.store(Place::Scoped(address), name.name, closure);
    }

    pub(super) fn field(&mut self, field: &'a Field<'a>) {
        let value = |this: &mut Self, naming| {
            field.value.map_or(Register::UNDEFINED, |value| this.named_operand(value, naming))
        };
        let key = match field.key {
            Key::Private(name) => {
                let value = value(self, Naming::Text(self.unit.name(name.name)));
                let (key, cache) = (self.implicit(name.reference), self.cache());
                return self.emit(DefinePrivate { object: Register::THIS, key, value, cache });
            }
            // It was converted when the class was defined.
            Key::Computed(stored) => PropertyKey::Value(self.operand(stored)),
            key => self.property_key(key),
        };
        let value = value(self, key.into());
        self.define(Register::THIS, key, value);
    }

    /// InitializeInstanceElements.
    pub(super) fn initialize_instance(&mut self, this: Register, initializer: Option<ReferenceId>) {
        let Some(initializer) = initializer.filter(|&reference| self.place_of(reference) != Place::Absent) else {
            return;
        };
        let mark = self.next;
        let (callee, cache) = (self.implicit(initializer), self.cache());
        self.next = mark;
        let dst = self.top();
        self.emit(Call0 { dst, callee, this, cache });
    }
}

/// Whether any function on the static side of a class, or on the other, uses `super`.
fn uses_home(class: &Class, side: bool) -> bool {
    let methods = class.elements.iter().filter_map(|element| match *element {
        ClassElement::Method { function, is_static, .. } if is_static == side => Some(function),
        _ => None,
    });
    let others = match side {
        true => [class.static_initializer, None],
        false => [class.instance_initializer.map(|(function, _)| function), Some(class.constructor)],
    };
    methods.chain(others.into_iter().flatten()).any(|function| function.info.uses_home_object)
}
