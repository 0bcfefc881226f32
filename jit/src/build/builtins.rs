//! The built-in functions that compiled code does itself. Each guards its arguments, so a call at which guards have
//! kept failing goes to the real function.

use super::*;
use crate::runtime as rt;
use windlass_vm::collection::{MAP, SET};

use windlass_vm::{ArrayFlags, Intrinsic, Key, NativeFunction, Protector, Shape};

impl Builder<'_> {
    /// Gives `None`, having done nothing, if the function must be called.
    pub(super) fn call_builtin(
        &mut self,
        function: NativeFunction,
        this: NodeId,
        arguments: &[NodeId],
        link: (CallKind, Register),
        frequency: f32,
    ) -> Option<Option<NodeId>> {
        let (owner, name) = function.origin().filter(|_| !self.has_exited() && has_stack(self.vm))?;
        if let Some(iterator) = self.new_iterator(owner, name.as_str(), this) {
            return Some(Some(iterator));
        }
        let (exit, first) = (&mut Fallback::new(false), self.first_argument_hint());
        let is_numeric = !first.is_empty() && (Hint::INT32 | Hint::DOUBLE).contains(first);
        Some(match (owner, name.as_str(), arguments) {
            (Intrinsic::MapPrototype, name, _) => self.collection_method(&MAP, name, this, arguments)?,
            (Intrinsic::SetPrototype, name, _) => self.collection_method(&SET, name, this, arguments)?,
            (Intrinsic::DataViewPrototype, name, _) => self.view_method(name, this, arguments)?,
            (
                Intrinsic::MapIteratorPrototype | Intrinsic::SetIteratorPrototype | Intrinsic::StringIteratorPrototype,
                "next",
                _,
            ) => {
                let stepper = self.stepper(function, cache::ElementProfile::empty())?;
                self.call_next(stepper, this)
            }
            (Intrinsic::Object, "Object", &[value, ..]) if first == Hint::REFERENCE => {
                self.guard_type(value, Type::OBJECT);
                Some(value)
            }
            (Intrinsic::Boolean, "Boolean", &[value, ..]) => Some(self.test(Test::Truthy, &[value], true)),
            (Intrinsic::String, "String", &[value, ..]) if !first.contains(Hint::REFERENCE) => {
                self.stringify_primitive(value)
            }
            (Intrinsic::Number, "Number", &[value, ..]) if is_numeric => {
                self.guard_type(value, Type::NUMBER);
                Some(value)
            }
            (Intrinsic::Number, "Number", &[value, ..]) if first == Hint::STRING => {
                self.guard_type(value, Type::STRING);
                Some(self.call_helper(&rt::STRING_TO_NUMBER, &[value], Type::NUMBER))
            }
            (Intrinsic::Number, test @ ("isNaN" | "isFinite" | "isInteger" | "isSafeInteger"), &[value, ..]) => {
                self.classify_number(test, value)
            }
            (Intrinsic::Global, test @ ("isNaN" | "isFinite"), &[value, ..]) if is_numeric => {
                self.guard_type(value, Type::NUMBER);
                self.classify_number(test, value)
            }
            (Intrinsic::Object, "is", &[left, right]) => self.same_value(function, [left, right]),
            (Intrinsic::ObjectPrototype, "hasOwnProperty", &[key]) => {
                self.has_own(this, key, |it| it.call_native(function, this, arguments))
            }
            (Intrinsic::Object, "hasOwn", &[object, key]) => {
                self.has_own(object, key, |it| it.call_native(function, this, arguments))
            }
            (Intrinsic::ArrayPrototype, "at", &[index]) if first == Hint::INT32 => self.array_at(this, index, exit),
            (Intrinsic::StringPrototype, name, _) => self.string_method(name, this, arguments)?,
            (Intrinsic::Math, ..) => Some(self.math(name, arguments)?),
            (Intrinsic::FunctionPrototype, "call", _) if self.type_of(this).is(Type::CALLABLE) => {
                let receiver = arguments.first().copied().unwrap_or_else(|| self.undefined());
                self.call_value(this, receiver, arguments.get(1..).unwrap_or_default(), link, frequency)
            }
            (Intrinsic::FunctionPrototype, "apply", &[receiver, list]) if self.type_of(this).is(Type::CALLABLE) => {
                match self.known_elements(list) {
                    Some(arguments) => self.call_value(this, receiver, &arguments, link, frequency),
                    None => self.apply(function, [this, receiver, list]),
                }
            }
            (Intrinsic::Array, "isArray", &[value]) => self.is_array(function, value),
            (Intrinsic::ArrayPrototype, "push", [_, ..]) if arguments.len() <= 4 => self.push(this, arguments, exit),
            (Intrinsic::ArrayPrototype, "pop", _) => self.pop(this, exit),
            (Intrinsic::ArrayPrototype, _, [_, ..]) => {
                let stand_in = self.vm.array_loop(name, arguments.len())?;
                self.rely_on(Protector::ARRAY_SPECIES).then_some(())?;
                self.array_loop(stand_in, name, this, arguments, link, frequency)
            }

            (Intrinsic::String, "fromCharCode", &[code]) => {
                let operands = [self.truncate(code), self.int(u16::MAX.into())];
                let unit = self.emit(Op::Int(IntOp::And), &operands);
                Some(self.emit(Op::CharString, &[unit]))
            }
            (Intrinsic::TypedArrayPrototype, "length", _) => {
                self.guard_type(this, Type::TYPED_ARRAY);
                Some(self.exact_typed_length(this))
            }
            _ => return None,
        })
    }

    /// A closure copies its arguments before it does anything else, so it can be given the elements of an array in place.
    fn apply(&mut self, function: NativeFunction, [callee, this, list]: [NodeId; 3]) -> Option<NodeId> {
        let (mut outcomes, mut fallback) = (vec![], Fallback::new(true));
        let result = self
            .require_passable(callee, list, &mut fallback)
            .map(|()| self.call_helper(&rt::CALL_SPREAD, &[callee, this, list], Type::VALUE));
        self.conclude(result, &mut outcomes);
        self.finish(outcomes, fallback, false, |it| it.call_native(function, callee, &[this, list]))
    }

    pub(super) fn require_passable(&mut self, callee: NodeId, list: NodeId, fallback: &mut Fallback) -> Option<()> {
        self.require(fallback, Test::Is(Type::CLOSURE), &[callee], true, Reason::WrongType)?;
        self.require(fallback, Test::Is(Type::ARRAY), &[list], true, Reason::WrongType)?;
        let (flags, gaps) = (self.load_int(list, Field::ARRAY_FLAGS), ArrayFlags::HOLES | ArrayFlags::SPARSE);
        self.require(fallback, Test::Bits(gaps.bits().into()), &[flags], false, Reason::Hole)
    }

    /// `Object.is`. Only doubles, strings and BigInts can be the same value without being the same word.
    fn same_value(&mut self, function: NativeFunction, operands: [NodeId; 2]) -> Option<NodeId> {
        let (mut outcomes, mut fallback) = (vec![], Fallback::new(true));
        let is_plain = operands.iter().any(|&it| self.type_of(it).is(Type::IDENTICAL))
            || operands.iter().all(|&it| {
                self.require(&mut fallback, Test::Is(Type::IDENTICAL | Type::INT32), &[it], true, Reason::WrongType)
                    .is_some()
            });
        let same = is_plain.then(|| self.test(Test::Same, &operands, true));
        self.conclude(same, &mut outcomes);
        self.finish(outcomes, fallback, false, |it| it.call_native(function, operands[0], &operands))
    }

    fn has_own(&mut self, object: NodeId, key: NodeId, call: impl FnOnce(&mut Self) -> NodeId) -> Option<NodeId> {
        let name = self.cells.get(&key).and_then(|&key| Key::known(key)).filter(|key| key.as_index().is_none());
        if let Some((name, shapes)) = name.zip(self.reducer.memory.shapes(object)) {
            let answer = |id| {
                Some(self.vm.shapes.get(id))
                    .filter(|shape| shape.lists_all_names())
                    .map(|shape| shape.find(name).is_some())
            };
            if let Some(answer) = [true, false].into_iter().find(|&it| shapes.ids().all(|id| answer(id) == Some(it))) {
                return Some(self.graph().boolean(answer));
            }
        }
        let (mut outcomes, mut others) = (vec![], vec![]);
        let listed = self.if_enumerated(object, key, &mut others).map(|_| self.graph().boolean(true));
        self.conclude(listed, &mut outcomes);
        let called = self.merge(others).map(|()| call(self));
        self.conclude(called, &mut outcomes);
        self.merge_outcomes(outcomes)
    }

    /// `Array.isArray`, which looks through proxies.
    fn is_array(&mut self, function: NativeFunction, value: NodeId) -> Option<NodeId> {
        const IS_EXOTIC: Field = Field::part("is_exotic", Shape::IS_EXOTIC_OFFSET, Width::Uint8, Regions::empty());
        let no = |it: &mut Self| Some(it.graph().boolean(false));
        let object = |it: &mut Self| {
            let shape = it.emit(Op::ShapeOf, &[value]);
            let is_exotic = it.load_int(shape, IS_EXOTIC);
            let call = |it: &mut Self| {
                it.mark_cold();
                Some(it.call_native(function, value, &[value]))
            };
            it.choose(Test::Truthy, &[is_exotic], call, no)
        };
        let other = |it: &mut Self| it.choose(Test::Is(Type::PLAIN | Type::OTHER_CALLABLE), &[value], object, no);
        self.choose(Test::Is(Type::ARRAY), &[value], |it| Some(it.graph().boolean(true)), other)
    }
}
