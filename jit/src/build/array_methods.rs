//! The methods of arrays that compiled code does itself.

use super::*;
use crate::runtime as rt;
use windlass_vm::Name;
use windlass_vm::intrinsics::CommonShape;
use windlass_vm::operators::Comparison;

impl Builder<'_> {
    /// Calls the loop that stands in for an array method, after the checks of [`Vm::run_array_loop`].
    pub(super) fn array_loop(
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

    pub(super) fn push(&mut self, array: NodeId, values: &[NodeId], exit: &mut Fallback) -> Option<NodeId> {
        self.guard_type(array, Type::ARRAY);
        self.require_regular(array, exit)?;
        values.iter().try_fold(self.load_int(array, Field::ARRAY_LENGTH), |length, &value| {
            let longer = self.lengthen(array, length)?;
            self.store_in_array(array, length, value);
            Some(longer)
        })
    }

    pub(super) fn pop(&mut self, array: NodeId, exit: &mut Fallback) -> Option<NodeId> {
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

    pub(super) fn array_at(&mut self, array: NodeId, index: NodeId, exit: &mut Fallback) -> Option<NodeId> {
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
}
