//! The built-in functions that compiled code does itself. Each guards its arguments, so a call at which guards have
//! kept failing goes to the real function.

use super::*;
use crate::runtime as rt;
use windlass_vm::collection::{MAP, SET};
use windlass_vm::intrinsics::CommonShape;
use windlass_vm::operators::Comparison;
use windlass_vm::{Intrinsic, Key, Name, NativeFunction, Protector, Shape, math};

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
            (Intrinsic::StringPrototype, "codePointAt", &[index]) => {
                self.guard_type(this, Type::STRING);
                let bounds = [self.expect_exact_int32(index), self.string_length(this)];
                self.guard(Test::Below, &bounds, true, Reason::OutOfBounds);
                Some(self.whole_character(this, bounds[0]))
            }
            (Intrinsic::Math, ..) => Some(self.math(name, arguments)?),
            (Intrinsic::FunctionPrototype, "call", _) if self.type_of(this).is(Type::CALLABLE) => {
                let receiver = arguments.first().copied().unwrap_or_else(|| self.undefined());
                self.call_value(this, receiver, arguments.get(1..).unwrap_or_default(), link, frequency)
            }
            (Intrinsic::FunctionPrototype, "apply", &[receiver, list]) if self.type_of(this).is(Type::CALLABLE) => {
                let arguments = self.known_elements(list)?;
                self.call_value(this, receiver, &arguments, link, frequency)
            }
            (Intrinsic::Array, "isArray", &[value]) => self.is_array(function, value),
            (Intrinsic::ArrayPrototype, "push", [_, ..]) if arguments.len() <= 4 => self.push(this, arguments, exit),
            (Intrinsic::ArrayPrototype, "pop", _) => self.pop(this, exit),
            (Intrinsic::ArrayPrototype, _, [_, ..]) => {
                let stand_in = self.vm.array_loop(name, arguments.len())?;
                self.rely_on(Protector::ARRAY_SPECIES).then_some(())?;
                self.array_loop(stand_in, name, this, arguments, link, frequency)
            }
            (Intrinsic::StringPrototype, method @ ("charCodeAt" | "charAt"), [] | [_]) => {
                let index = arguments.first().copied().unwrap_or_else(|| self.int(0));
                self.character(this, index, method == "charAt")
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

    fn classify_number(&mut self, test: &str, value: NodeId) -> Option<NodeId> {
        let double = |it: &mut Self| {
            let float = it.expect_float(value);
            if test == "isNaN" {
                return Some(it.test(Test::Float(Comparison::Equal), &[float, float], false));
            }
            let limit = if test == "isSafeInteger" { (1u64 << 53) as f64 } else { f64::INFINITY };
            let bounds = [it.emit(Op::Float(FloatOp::Abs), &[float]), it.graph().float(limit)];
            let bounded = |it: &mut Self| {
                Some(match test {
                    "isFinite" => it.graph().boolean(true),
                    _ => {
                        let whole = it.emit(Op::Float(FloatOp::Trunc), &[float]);
                        it.test(Test::Float(Comparison::Equal), &[float, whole], true)
                    }
                })
            };
            it.choose(Test::Float(Comparison::Less), &bounds, bounded, |it| Some(it.graph().boolean(false)))
        };
        let other =
            |it: &mut Self| it.choose(Test::Is(Type::NUMBER), &[value], double, |it| Some(it.graph().boolean(false)));
        self.choose(Test::Is(Type::INT32), &[value], |it| Some(it.graph().boolean(test != "isNaN")), other)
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

    fn array_at(&mut self, array: NodeId, index: NodeId, exit: &mut Fallback) -> Option<NodeId> {
        self.guard_type(array, Type::ARRAY);
        self.require_regular(array, exit)?;
        let (sign, length) = ([self.expect_int32(index), self.int(0)], self.load_int(array, Field::ARRAY_LENGTH));
        let from_end = |it: &mut Self| Some(it.emit(Op::Int(IntOp::Add), &[length, sign[0]]));
        let index = self.choose(Test::Int(Comparison::Less), &sign, from_end, |_| Some(sign[0]))?;
        let inside = |it: &mut Self| {
            let element = it.array_element(array, index);
            it.hole_to_undefined(element)
        };
        self.choose(Test::Below, &[index, length], inside, |it| Some(it.undefined()))
    }

    /// A code unit in bounds, which must not start a surrogate pair.
    pub(super) fn whole_character(&mut self, string: NodeId, index: NodeId) -> NodeId {
        let unit = self.emit(Op::CharCode, &[string, index]);
        let operands = [self.int_operation(IntOp::Subtract, unit, 0xd800), self.int(0x400)];
        self.guard(Test::Below, &operands, false, Reason::WrongValue);
        unit
    }

    /// Calls the loop that stands in for an array method, after the checks of [`Vm::run_array_loop`].
    fn array_loop(
        &mut self,
        stand_in: Closure,
        name: Name,
        array: NodeId,
        arguments: &[NodeId],
        link: (CallKind, Register),
        frequency: f32,
    ) -> Option<NodeId> {
        let shape = self.vm.common_shape(CommonShape::Array);
        let shapes = self.shapes(shape);
        self.guard(Test::Shape(shapes), &[array], true, Reason::WrongShape);
        self.require_regular(array, &mut Fallback::new(false))?;
        self.guard_type(arguments[0], Type::CLOSURE);
        let mut inputs = [&[array], arguments].concat();
        match (name.as_str(), arguments.len()) {
            ("map", _) => inputs.push(self.call_helper(&rt::ROOM_FOR, &[array], Type::ARRAY)),
            ("reduce", 1) => {
                let bounds = [self.int(0), self.load_int(array, Field::ARRAY_LENGTH)];
                self.guard(Test::Below, &bounds, true, Reason::OutOfBounds);
                let first = self.array_element(array, bounds[0]);
                self.guard(Test::Is(Type::HOLE), &[first], false, Reason::Hole);
                inputs.extend([first, self.int(1)]);
            }
            ("reduce", _) => inputs.push(self.int(0)),
            _ => {}
        }
        let (callee, this) = (self.constant(stand_in.into()), self.undefined());
        self.call_value(callee, this, &inputs, link, frequency)
    }

    fn math(&mut self, name: Name, arguments: &[NodeId]) -> Option<NodeId> {
        let were_ints = self.hint() == Hint::INT32 && arguments.iter().all(|&it| self.node(it).rep != Rep::Float64);
        let are_ints = were_ints || arguments.iter().all(|&argument| self.type_of(argument).is(Type::INT32));
        let (op, count) = match (name.as_str(), arguments) {
            ("random", _) => return Some(self.call_helper(&rt::RANDOM, &[], Type::NUMBER)),
            ("floor" | "ceil" | "round" | "trunc", &[int]) if are_ints => return Some(self.expect_int32(int)),
            ("floor", &[quotient]) if let Some(int) = self.reducer.floored_quotient(quotient) => return Some(int),
            ("sign", &[int]) if are_ints => {
                let int = self.expect_int32(int);
                let bounded = self.int_operation(IntOp::Min, int, 1);
                return Some(self.int_operation(IntOp::Max, bounded, -1));
            }
            ("abs", &[int]) if are_ints => {
                let operands = [self.int(0), self.expect_int32(int)];
                let negated = self.emit_checked(Op::Checked(IntOp::Subtract), &operands, Reason::Overflow);
                return Some(
                    self.emit_node(Op::Int(IntOp::Max), &[operands[1], negated], |node| node.range = Range::NATURAL),
                );
            }
            ("imul", [_, _]) => (Op::Int(IntOp::Multiply), 2),
            ("clz32", [_]) => (Op::Int(IntOp::LeadingZeros), 1),
            ("min", [_, _, ..]) => (if are_ints { Op::Int(IntOp::Min) } else { Op::Float(FloatOp::Min) }, 2),
            ("max", [_, _, ..]) => (if are_ints { Op::Int(IntOp::Max) } else { Op::Float(FloatOp::Max) }, 2),
            ("pow", &[base, exponent]) => {
                let operands = [base, exponent].map(|operand| self.expect_float(operand));
                return Some(self.power(operands));
            }
            ("abs", [_]) => (Op::Float(FloatOp::Abs), 1),
            ("sqrt", [_]) => (Op::Float(FloatOp::SquareRoot), 1),
            ("floor", [_]) => (Op::Float(FloatOp::Floor), 1),
            ("ceil", [_]) => (Op::Float(FloatOp::Ceil), 1),
            ("trunc", [_]) => (Op::Float(FloatOp::Trunc), 1),
            ("round", [_]) => (Op::Float(FloatOp::Round), 1),
            ("fround", [_]) => (Op::Float(FloatOp::Fround), 1),
            (_, [_]) => (Op::Float(FloatOp::Function(math::unary(name)? as usize)), 1),
            (_, [_, _]) => (Op::Float(FloatOp::Function(math::binary(name)? as usize)), 2),
            _ => return None,
        };
        let convert = |&argument: &NodeId| match op {
            Op::Int(IntOp::Min | IntOp::Max) => self.expect_int32(argument),
            Op::Int(_) => self.truncate(argument),
            _ => self.expect_float(argument),
        };
        let operands: Vec<NodeId> = arguments.iter().map(convert).collect();
        let first = self.emit(op, &operands[..count]);
        Some(operands[count..].iter().fold(first, |result, &next| self.emit(op, &[result, next])))
    }

    fn push(&mut self, array: NodeId, values: &[NodeId], exit: &mut Fallback) -> Option<NodeId> {
        self.guard_type(array, Type::ARRAY);
        self.require_regular(array, exit)?;
        values.iter().try_fold(self.load_int(array, Field::ARRAY_LENGTH), |length, &value| {
            let longer = self.lengthen(array, length)?;
            self.store_in_array(array, length, value);
            Some(longer)
        })
    }

    fn pop(&mut self, array: NodeId, exit: &mut Fallback) -> Option<NodeId> {
        self.guard_type(array, Type::ARRAY);
        self.require_regular(array, exit)?;
        let length = self.load_int(array, Field::ARRAY_LENGTH);
        let take = |this: &mut Self| {
            let (operands, hole) = ([length, this.int(1)], this.constant(Value::HOLE));
            let last = this.emit(Op::Int(IntOp::Subtract), &operands);
            let (element, slots) =
                (this.array_element(array, last), this.load(array, Field::ARRAY_SLOTS, Type::INTERNAL));
            this.emit(Op::StoreElement, &[slots, last, hole]);
            this.store(array, Field::ARRAY_LENGTH, last);
            this.hole_to_undefined(element)
        };
        let bounds = [self.int(0), length];
        self.choose(Test::Below, &bounds, take, |this| Some(this.undefined()))
    }

    /// Scanners often read one past the end, which a site shows by having exited once.
    fn character(&mut self, string: NodeId, index: NodeId, as_string: bool) -> Option<NodeId> {
        self.guard_type(string, Type::STRING);
        let bounds = [self.expect_exact_int32(index), self.string_length(string)];
        let inside = |this: &mut Self| {
            let unit = this.emit(Op::CharCode, &[string, bounds[0]]);
            Some(if as_string { this.emit(Op::CharString, &[unit]) } else { unit })
        };
        if !self.frame().info.history().has_exit(self.frame().offset) {
            self.guard(Test::Below, &bounds, true, Reason::OutOfBounds);
            return inside(self);
        }
        let outside = if as_string { windlass_vm::JsString::empty().into() } else { Value::NAN };
        self.choose(Test::Below, &bounds, inside, |this| Some(this.constant(outside)))
    }
}
