//! Literals that make something: arrays, objects, templates, regular expressions and BigInts.

use super::Generator;
use super::access::is_spread;
use super::assignment::{PropertyKey, is_primitive};
use super::classes::Naming;
use super::emit::Argument;
use super::folding::{Known, is_array_index};
use crate::Instruction::*;
use crate::{Constant, Register, RuntimeFunction};
use windlass_syntax::Text;
use windlass_syntax::ast::{self, Expr, ExprKind, FunctionKind, Key, Property, Template};

/// The most values that one instruction takes. Longer literals grow a piece at a time, which keeps frames small.
const CHUNK: usize = 64;
/// Room in `{}`, which is nearly always filled afterwards.
const EMPTY_OBJECT_SPARE: usize = 4;

impl<'a> Generator<'_, 'a> {
    pub(super) fn big_int(&mut self, dst: Register, literal: &ast::BigInt) {
        let prefix = match literal.radix {
            2 => "0b",
            8 => "0o",
            16 => "0x",
            _ => "",
        };
        let constant = self.constants.add(Constant::BigInt([prefix, literal.digits].concat().into()));
        let slot = self.slot();
        self.emit(LoadConstant { dst, constant, slot });
    }

    pub(super) fn regexp(&mut self, dst: Register, literal: &ast::RegExp) {
        let (literal, slot) = (Box::new((literal.pattern.into(), literal.flags.into())), self.slot());
        self.runtime_with_constant(dst, RuntimeFunction::NewRegExp, Constant::RegExp { literal, slot });
    }

    pub(super) fn template(&mut self, dst: Register, template: &'a Template<'a>) {
        let first = self.top();
        if let ([Text::Latin1([]), Text::Latin1([])], [only]) = (template.strings, template.substitutions) {
            let src = self.operand(only);
            return self.emit(ToString { dst, src });
        }
        for (index, &text) in template.strings.iter().enumerate() {
            if !text.is_empty() {
                self.argument(Argument::String(text));
            }
            let Some(substitution) = template.substitutions.get(index) else { break };
            self.part(first, substitution, substitution.span.start, false);
        }
        self.emit(Concat { dst, parts: self.since(first.0) });
    }

    /// Adds a part to the list for a `Concat` that starts at `first`.
    fn part(&mut self, first: Register, expr: &'a Expr<'a>, position: u32, is_addend: bool) {
        let dst = self.top();
        if let Some(Known::String(text)) = self.fold(expr) {
            self.argument(Argument::String(text));
        } else {
            let src = self.operand(expr);
            self.at(position);
            self.emit(ToPart { dst, src, is_addend: is_addend.into() });
        }
        self.next = dst.0 + 1;
        if usize::from(self.since(first.0).count) >= CHUNK {
            self.emit(Concat { dst: first, parts: self.since(first.0) });
            self.next = first.0 + 1;
        }
    }

    /// Generates a sum as one `Concat` if a string literal makes two or more of its additions join strings, and says
    /// whether it did.
    pub(super) fn string_sum(&mut self, dst: Register, expr: &'a Expr<'a>) -> bool {
        let is_text = |expr: &Expr| matches!(expr.kind, ExprKind::String(_));
        let sums = std::iter::successors(Some(expr), |sum| {
            if let ExprKind::Binary { left, .. } = sum.kind { Some(left) } else { None }
        });
        let operands = sums.map_while(|sum| match sum.kind {
            ExprKind::Binary { op: ast::BinaryOp::Add, left, right } => Some((left, right)),
            _ => None,
        });
        let joining = operands.clone().enumerate().filter(|(_, (left, right))| is_text(left) || is_text(right)).last();
        let Some((innermost @ 1.., (start, _))) = joining else { return false };
        let (first, additions) = (self.top(), Vec::from_iter(operands.take(innermost + 1)));
        self.part(first, start, self.after(start.span), true);
        additions.into_iter().rev().for_each(|(left, right)| self.part(first, right, self.after(left.span), true));
        self.emit(Concat { dst, parts: self.since(first.0) });
        true
    }

    pub(super) fn array(&mut self, dst: Register, literal: &Expr<'a>, elements: &'a [&'a Expr<'a>]) {
        let is_whole = elements.len() <= CHUNK && !elements.iter().any(|element| is_spread(element));
        let array = if is_whole { dst } else { self.workspace(dst, literal) };
        self.build_array(array, elements);
        self.copy(dst, array);
    }

    /// An array of the values in a new temporary.
    pub(super) fn collect(&mut self, values: &'a [&'a Expr<'a>]) -> Register {
        let array = self.allocate();
        self.build_array(array, values);
        array
    }

    fn build_array(&mut self, dst: Register, elements: &'a [&'a Expr<'a>]) {
        let mark = self.next;
        let leading = elements.iter().take(CHUNK).take_while(|element| !is_spread(element)).count();
        let values = self.list(&elements[..leading]);
        self.emit(NewArray { dst, values });
        self.next = mark;
        self.append(dst, &elements[leading..]);
    }

    pub(super) fn append(&mut self, array: Register, elements: &'a [&'a Expr<'a>]) {
        let mark = self.next;
        for element in elements {
            if let ExprKind::Spread(operand) = element.kind {
                let iterable = self.operand(operand);
                self.about(operand.span.start, operand.span);
                self.emit(AppendSpread { array, iterable });
            } else {
                let value = self.operand(element);
                self.emit(Append { array, value });
            }
            self.next = mark;
        }
    }

    fn key_name(&self, key: Key<'a>) -> Option<Text<'a>> {
        match key {
            Key::Name(name) => Some(self.unit.name(name)),
            Key::String(text) => Some(text).filter(|&text| !is_array_index(text)),
            Key::Computed(expr) => self.as_name(expr),
            Key::Number(_) | Key::BigInt(_) | Key::Private(_) => None,
        }
    }

    /// Evaluates a key that is not private. Unless it is a name, it takes a temporary.
    pub(super) fn property_key(&mut self, key: Key<'a>) -> PropertyKey<'a> {
        if let Some(name) = self.key_name(key) {
            return PropertyKey::Name(name);
        }
        let dst = self.top();
        match key {
            Key::String(text) => self.load_string(dst, text),
            Key::Number(number) => self.load_known(dst, Known::Number(number)),
            Key::BigInt(literal) => self.big_int(dst, literal),
            Key::Computed(expr) if is_primitive(expr) => self.evaluate(expr, dst),
            Key::Computed(expr) => {
                let src = self.operand(expr);
                self.at(expr.span.start);
                self.emit(ToKey { dst, src, object: Register::CALLEE });
            }
            Key::Name(_) | Key::Private(_) => unreachable!("it is neither a name nor private"),
        }
        self.next = dst.0;
        PropertyKey::Value(self.allocate())
    }

    pub(super) fn define(&mut self, object: Register, key: PropertyKey<'a>, value: Register) {
        let cache = self.cache();
        let instruction = match key {
            PropertyKey::Name(name) => DefineNamed { object, value, name: self.string(name), cache },
            PropertyKey::Value(key) => DefineKeyed { object, key, value, cache },
        };
        self.emit(instruction);
    }

    /// The names of the first properties, as far as one instruction can make them.
    fn leading_names(&self, properties: &[Property<'a>]) -> Vec<Text<'a>> {
        let mut names = Vec::with_capacity(properties.len().min(CHUNK));
        for property in properties.iter().take(CHUNK) {
            let name = match *property {
                Property::Value { key, .. } => self.key_name(key),
                Property::Method { key, function } if function.info.kind == FunctionKind::Method => self.key_name(key),
                _ => None,
            };
            match name {
                Some(name) if !names.contains(&name) => names.push(name),
                _ => break,
            }
        }
        names
    }

    pub(super) fn object(&mut self, dst: Register, literal: &Expr<'a>, properties: &'a [Property<'a>]) {
        // So long a literal is a table, which will be a dictionary. Shapes for its first keys would go to waste.
        let shaped = if properties.len() > 2 * CHUNK { &[] } else { properties };
        let names = self.leading_names(shaped);
        let uses_home = |property: &Property| matches!(property, Property::Method { function, .. } if function.info.uses_home_object);
        let needs_holder = properties.iter().any(uses_home);
        let is_whole = names.len() == properties.len() && !needs_holder;
        let object = if is_whole { dst } else { self.workspace(dst, literal) };
        let holder = needs_holder.then(|| self.new_holder());
        let mark = self.next;

        let rest = if let [Property::Spread(source), rest @ ..] = properties {
            let (src, cache) = (self.operand(source), self.cache());
            self.emit(CloneObject { dst: object, src, cache });
            rest
        } else {
            let (leading, rest) = properties.split_at(names.len());
            let spare = if shaped.is_empty() { EMPTY_OBJECT_SPARE } else { rest.len().min(CHUNK) };
            self.new_object(object, leading, &names, spare as u16, holder);
            rest
        };
        self.set_home(holder, object);
        for &property in rest {
            self.next = mark;
            self.add_property(object, property, holder);
        }
        self.copy(dst, object);
    }

    fn new_object(
        &mut self,
        dst: Register,
        properties: &[Property<'a>],
        names: &[Text<'a>],
        spare: u16,
        holder: Option<Register>,
    ) {
        let plain = properties.iter().map_while(|property| match *property {
            Property::Value { value, .. } => Some(value),
            _ => None,
        });
        let values = self.consecutive(plain).filter(|values| usize::from(values.count) == names.len());
        let values = values.unwrap_or_else(|| {
            let mark = self.next;
            for (property, &name) in properties.iter().zip(names) {
                let dst = self.top();
                match *property {
                    Property::Value { value, .. } => self.evaluate_named(value, dst, Naming::Text(name)),
                    Property::Method { function, .. } => self.named_closure(dst, function, Naming::Text(name), holder),
                    Property::Prototype(_) | Property::Spread(_) => unreachable!("these have no name"),
                }
                self.allocate();
            }
            self.since(mark)
        });
        let keys = self.constants.add(Constant::Keys(names.iter().map(|&name| name.into()).collect()));
        let cache = self.cache();
        self.emit(NewObject { dst, keys, values, spare, cache });
    }

    fn add_property(&mut self, object: Register, property: Property<'a>, holder: Option<Register>) {
        match property {
            Property::Value { key, value } => {
                let key = self.property_key(key);
                let value = self.named_operand(value, key.into());
                self.define(object, key, value);
            }
            Property::Method { key, function } => {
                let key = self.property_key(key);
                self.define_method(object, key, function, holder, true);
            }
            Property::Prototype(value) | Property::Spread(value) => {
                let function = match property {
                    Property::Spread(_) => RuntimeFunction::CopyProperties,
                    _ => RuntimeFunction::SetLiteralPrototype,
                };
                let value = self.operand(value);
                self.runtime_effect(function, &[object.into(), value.into()]);
            }
        }
    }

    pub(super) fn define_method(
        &mut self,
        object: Register,
        key: PropertyKey<'a>,
        function: &'a ast::Function<'a>,
        holder: Option<Register>,
        enumerable: bool,
    ) {
        let closure = self.top();
        self.named_closure(closure, function, key.into(), holder);
        self.allocate();
        let (object_argument, key_argument) = (object.into(), Self::key_argument(key));
        let accessor = [object_argument, key_argument, closure.into(), Argument::Boolean(enumerable)];
        match function.info.kind {
            FunctionKind::Getter => self.runtime_effect(RuntimeFunction::DefineGetter, &accessor),
            FunctionKind::Setter => self.runtime_effect(RuntimeFunction::DefineSetter, &accessor),
            _ if enumerable => self.define(object, key, closure),
            _ => self.runtime_effect(RuntimeFunction::DefineMethod, &accessor[..3]),
        }
    }
}
