//! Binding a value to a name or a pattern.

use super::Generator;
use super::assignment::{PropertyKey, Reference};
use super::classes::Naming;
use super::emit::{LATER, Label};
use super::variables::Place;
use crate::Instruction::*;
use crate::{Register, Registers, RuntimeFunction};
use windlass_syntax::Span;
use windlass_syntax::ast::{ArrayPattern, DeclarationKind, Element, Expr, Identifier, Key, ObjectPattern, Pattern};

/// What storing into a name means.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Binding {
    Assign,
    Initialize,
    /// Initializes, and adds the value to the scope's resources.
    Using {
        is_async: bool,
    },
}

impl Binding {
    pub fn of(kind: DeclarationKind) -> Binding {
        match kind {
            DeclarationKind::Var => Binding::Assign,
            DeclarationKind::Let | DeclarationKind::Const => Binding::Initialize,
            DeclarationKind::Using => Binding::Using { is_async: false },
            DeclarationKind::AwaitUsing => Binding::Using { is_async: true },
        }
    }
}

/// An iterator that a pattern takes apart.
#[derive(Clone, Copy)]
struct Iteration {
    iterator: Register,
    next: Register,
    /// True once the iterator has ended or thrown, after which it is not closed.
    done: Register,
}

impl<'a> Generator<'_, 'a> {
    /// The register of a name to which binding is no more than a move.
    pub(super) fn direct_register(&self, identifier: Identifier, binding: Binding) -> Option<Register> {
        match binding {
            Binding::Assign => self.assignable_register(identifier.reference),
            Binding::Initialize => self.register_of(identifier.reference),
            Binding::Using { .. } => None,
        }
    }

    pub(super) fn bind_identifier(&mut self, identifier: Identifier, value: Register, binding: Binding) {
        match binding {
            Binding::Assign => {
                let variable = self.look_up(identifier);
                self.assign_variable(variable, value, false);
            }
            Binding::Initialize => self.initialize(identifier, value),
            Binding::Using { is_async } => {
                self.at(identifier.start);
                self.add_resource(value, is_async);
                self.initialize(identifier, value);
            }
        }
    }

    /// `value` is not changed by anything in the pattern. `subject` is the expression that it came from.
    pub(super) fn bind_pattern(
        &mut self,
        pattern: Pattern<'a>,
        value: Register,
        binding: Binding,
        subject: Option<Span>,
    ) {
        if !self.may_descend() {
            return;
        }
        let mark = self.next;
        match pattern {
            Pattern::Identifier(identifier) => self.bind_identifier(identifier, value, binding),
            Pattern::Target(target) => {
                let reference = self.reference(target, &[]);
                self.write(reference, value, false);
            }
            Pattern::Array(pattern) => self.array_pattern(pattern, value, binding, subject),
            Pattern::Object(pattern) => self.object_pattern(pattern, value, binding, subject),
        }
        self.next = mark;
    }

    /// Replaces `undefined` in `value` by a default.
    pub(super) fn apply_default(&mut self, value: Register, Element { target, initializer }: Element<'a>) {
        let Some(initializer) = initializer else { return };
        let naming =
            if let Pattern::Identifier(it) = target { Naming::Text(self.unit.name(it.name)) } else { Naming::NONE };
        self.skip(JumpIfUndefined { src: value, when: false.into(), target: LATER }, |this| {
            this.evaluate_named(initializer, value, naming);
        });
    }

    /// Evaluates an element's target, has `fetch` write the value as its last act, and binds that or the default.
    fn element(&mut self, element: Element<'a>, binding: Binding, fetch: &mut dyn FnMut(&mut Self, Register)) {
        let mark = self.next;
        let later: &[&Expr] = element.initializer.as_slice();
        let (direct, reference) = match element.target {
            Pattern::Identifier(identifier) => {
                // A variable that could be seen meanwhile must not hold the `undefined` that its default replaces.
                let is_hidden = |&register: &Register| {
                    element
                        .initializer
                        .is_none_or(|default| self.try_depth == 0 && !self.may_mention(register, default))
                };
                let direct = self.direct_register(identifier, binding).filter(is_hidden);
                (direct, (binding == Binding::Assign).then(|| Reference::Variable(self.look_up(identifier))))
            }
            Pattern::Target(target) => (None, Some(self.reference(target, later))),
            Pattern::Array(_) | Pattern::Object(_) => (None, None),
        };
        let value = direct.unwrap_or_else(|| self.allocate());
        fetch(self, value);
        self.apply_default(value, element);
        match reference {
            Some(reference) => self.write(reference, value, false),
            None => self.bind_pattern(element.target, value, binding, None),
        }
        self.next = mark;
    }

    fn at_pattern(&mut self, span: Span, subject: Option<Span>) {
        match subject {
            Some(subject) => self.about(span.start, subject),
            None => self.at(span.start),
        }
    }

    fn object_pattern(
        &mut self,
        pattern: &'a ObjectPattern<'a>,
        object: Register,
        binding: Binding,
        subject: Option<Span>,
    ) {
        // Reading the first property makes the check, unless something that can be noticed comes before that.
        let starts_with_read = pattern.properties.first().is_some_and(|(key, element)| {
            !matches!(key, Key::Computed(_)) && !matches!(element.target, Pattern::Target(_))
        });
        if !starts_with_read {
            self.skip(JumpIfNullish { src: object, when: false.into(), target: LATER }, |this| {
                this.at_pattern(pattern.span, subject);
                this.throw_new(RuntimeFunction::NewDestructuringError, object.into());
            });
        }
        let taken = pattern.rest.map(|_| self.collect(&[]));
        for &(key, element) in pattern.properties {
            let mark = self.next;
            let key = self.property_key(key);
            if let Some(array) = taken {
                let value = self.key_operand(key);
                self.emit(Append { array, value });
            }
            self.element(element, binding, &mut |this, dst| {
                this.at_pattern(pattern.span, subject.filter(|_| matches!(key, PropertyKey::Name(_))));
                this.get_property(dst, object, key);
            });
            self.next = mark;
        }
        if let (Some(target), Some(taken)) = (pattern.rest, taken) {
            self.element(Element { target, initializer: None }, binding, &mut |this, dst| {
                this.runtime(dst, RuntimeFunction::CopyRest, &[object.into(), taken.into()]);
            });
        }
    }

    fn array_pattern(
        &mut self,
        pattern: &'a ArrayPattern<'a>,
        iterable: Register,
        binding: Binding,
        subject: Option<Span>,
    ) {
        let (iterator, next) = (self.allocate(), self.allocate());
        self.at_pattern(pattern.span, subject);
        self.open_iterator_or_array(iterator, next, iterable);
        if let Some(names) = self.plain_names(pattern, binding) {
            return self.plain_array_pattern(&names, iterator, next);
        }
        let (done, end) = (self.allocate(), self.label());
        let iteration = Iteration { iterator, next, done };
        self.emit(LoadBoolean { dst: done, value: false.into() });
        let start = self.begin_region();
        for element in pattern.elements {
            match *element {
                Some(element) => self.element(element, binding, &mut |this, dst| this.step(dst, iteration)),
                None => {
                    let ignored = self.top();
                    self.step(ignored, iteration);
                }
            }
        }
        if let Some(target) = pattern.rest {
            self.element(Element { target, initializer: None }, binding, &mut |this, dst| this.drain(dst, iteration));
        }
        let region = self.end_region(start);
        let close = |this: &mut Self, quiet: bool| {
            this.skip(JumpIfTruthy { src: done, when: true.into(), target: LATER }, |this| {
                this.emit(IteratorClose { iterator, next, quiet: quiet.into() });
            });
        };
        close(self, false);
        self.goto(end);
        self.clean_up_after(region, &close);
        self.bind(end);
    }

    /// Where the elements go, if storing them cannot fail, so that only the iterator can throw.
    fn plain_names(&self, pattern: &ArrayPattern<'a>, binding: Binding) -> Option<Vec<Place>> {
        let place = |element: &Option<Element>| match *element {
            None => Some(Place::Absent),
            Some(Element { target: Pattern::Identifier(name), initializer: None }) => {
                match self.place_of(name.reference) {
                    place @ Place::Scoped(_) if binding == Binding::Initialize => Some(place),
                    _ => self.direct_register(name, binding).map(Place::Register),
                }
            }
            Some(_) => None,
        };
        pattern.rest.is_none().then(|| pattern.elements.iter().map(place).collect())?
    }

    fn plain_array_pattern(&mut self, places: &[Place], iterator: Register, next: Register) {
        let (spare, end, unnamed) = (self.allocate(), self.label(), windlass_syntax::Name::UNDEFINED);
        let ends: Vec<Label> = places.iter().map(|_| self.label()).collect();
        for (&place, &ended) in places.iter().zip(&ends) {
            let dst = if let Place::Register(register) = place { register } else { spare };
            self.step_iterator(dst, iterator, next, false, ended);
            self.store(place, unnamed, dst);
        }
        self.emit(IteratorClose { iterator, next, quiet: false.into() });
        self.goto(end);
        for (&place, &ended) in places.iter().zip(&ends) {
            self.bind(ended);
            self.store(place, unnamed, Register::UNDEFINED);
        }
        self.bind(end);
    }

    /// `dst = ` the next value, or `undefined`.
    fn step(&mut self, dst: Register, Iteration { iterator, next, done }: Iteration) {
        let end = self.label();
        self.skip(JumpIfTruthy { src: done, when: true.into(), target: LATER }, |this| {
            this.emit(LoadBoolean { dst: done, value: true.into() });
            this.step_iterator(dst, iterator, next, false, end);
            this.emit(LoadBoolean { dst: done, value: false.into() });
            this.goto(end);
        });
        self.clear(dst);
        self.bind(end);
    }

    /// `dst = ` an array of all remaining values.
    fn drain(&mut self, dst: Register, Iteration { iterator, next, done }: Iteration) {
        let (array, value, end) = (self.allocate(), self.allocate(), self.label());
        self.emit(NewArray { dst: array, values: Registers { first: array, count: 0 } });
        self.jump(JumpIfTruthy { src: done, when: true.into(), target: LATER }, end);
        self.emit(LoadBoolean { dst: done, value: true.into() });
        let header = self.offset();
        self.step_iterator(value, iterator, next, true, end);
        self.emit(Append { array, value });
        self.loop_back(header);
        self.bind(end);
        self.copy(dst, array);
    }
}
