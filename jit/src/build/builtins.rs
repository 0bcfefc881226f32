//! The built-in functions that compiled code does itself. Each guards its arguments, so a call at which guards have
//! kept failing goes to the real function.

use super::*;
use crate::runtime as rt;
use windlass_vm::intrinsics::CommonShape;
use windlass_vm::operators::Comparison;
use windlass_vm::{Intrinsic, Name, NativeFunction, Protector, math};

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
        let exit = &mut Fallback::new(false);
        Some(match (owner, name.as_str(), arguments) {
            (Intrinsic::Math, ..) => Some(self.math(name, arguments)?),
            (Intrinsic::FunctionPrototype, "call", _) if self.type_of(this).is(Type::CALLABLE) => {
                let receiver = arguments.first().copied().unwrap_or_else(|| self.undefined());
                self.call_value(this, receiver, arguments.get(1..).unwrap_or_default(), link, frequency)
            }
            (Intrinsic::FunctionPrototype, "apply", &[receiver, list]) if self.type_of(this).is(Type::CALLABLE) => {
                let arguments = self.known_elements(list)?;
                self.call_value(this, receiver, &arguments, link, frequency)
            }
            (Intrinsic::Array, "isArray", &[value]) if !self.type_of(value).intersects(Type::PLAIN) => {
                Some(self.test(Test::Is(Type::ARRAY), &[value], true))
            }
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
                let lengths = [self.typed_length(this), self.int(i32::MAX)];
                self.guard(Test::Int(Comparison::Less), &lengths, true, Reason::Overflow);
                Some(lengths[0])
            }
            _ => return None,
        })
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
        inputs.extend((name.as_str() == "map").then(|| self.call_helper(&rt::ROOM_FOR, &[array], Type::ARRAY)));
        let (callee, this) = (self.constant(stand_in.into()), self.undefined());
        self.call_value(callee, this, &inputs, link, frequency)
    }

    fn math(&mut self, name: Name, arguments: &[NodeId]) -> Option<NodeId> {
        let are_ints = arguments.iter().all(|&argument| self.type_of(argument).is(Type::INT32));
        let (op, count) = match (name.as_str(), arguments) {
            ("random", _) => return Some(self.call_helper(&rt::RANDOM, &[], Type::NUMBER)),
            ("floor" | "ceil" | "round" | "trunc", &[int]) if are_ints => return Some(int),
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
        let convert = |&argument: &NodeId| {
            if let Op::Int(_) = op { self.truncate(argument) } else { self.expect_float(argument) }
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
