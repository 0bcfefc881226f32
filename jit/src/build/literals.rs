//! Objects, arrays, closures and `arguments`, each as an allocation with all its words.

use super::*;
use crate::runtime as rt;
use windlass_bytecode::{Constant, ConstantId, FunctionId, Instruction, Slot};
use windlass_vm::cache::{Action, State};
use windlass_vm::intrinsics::CommonShape;
use windlass_vm::watch::Protector;
use windlass_vm::{ArrayFlags, Intrinsic, Kind, Object, Shape, Slots};

/// The most elements that compiled code allocates itself.
const MAX_INLINE_ELEMENTS: usize = 32;

impl Builder<'_> {
    /// An object whose words after its storage start with these.
    pub(super) fn allocate_object(&mut self, shape: Shape, storage: Option<NodeId>, first: &[NodeId]) -> NodeId {
        let storage = storage.unwrap_or_else(|| self.constant(Object::empty_storage().into()));
        let mut words = [&[storage], first].concat();
        words.resize(shape.object_words() - 1, self.undefined());
        let layout = self.layout(shape);
        self.emit(Op::Allocate(layout), &words)
    }

    pub(super) fn allocate_slots(&mut self, values: &[NodeId]) -> NodeId {
        match values.len() {
            0 => self.constant(Slots::empty().into()),
            length => self.emit(Op::Allocate(Layout::internal(Kind::Slots, length)), values),
        }
    }

    pub(super) fn new_object(
        &mut self,
        cache: Cache,
        keys: ConstantId,
        values: &[NodeId],
        spare: u16,
    ) -> Option<NodeId> {
        let site = self.site(cache)?;
        let (mut fallback, mut outcomes) = (Fallback::new(self.has_exited()), vec![]);
        let object = match site.literal_shape() {
            Some(shape) => (shape.fields().zip(values))
                .map(|(field, &value)| self.admit(value, field.owner.record(), &mut fallback))
                .collect::<Option<Vec<NodeId>>>()
                .map(|values| self.allocate_object(shape, None, &values)),
            None => self.fall_back(&mut fallback, Reason::NeverRan),
        };
        self.conclude(object, &mut outcomes);
        self.finish(outcomes, fallback, true, |this| {
            let fixed = [this.feedback(), this.word(cache.0), this.word(u64::from(spare) << 32 | u64::from(keys.0))];
            this.call_with_list(&rt::NEW_OBJECT, &fixed, values, Type::PLAIN)
        })
    }

    pub(super) fn clone_object(&mut self, cache: Cache, source: NodeId) -> Option<NodeId> {
        let site = cache::Site::new(self.frame().feedback, cache);
        let case =
            site.cases().next().filter(|case| site.state() == State::Monomorphic && case.action() == Action::Copy);
        let shape = case.map(|case| self.vm.shapes.get(case.shape_id()));
        let Some(shape) = shape.filter(|shape| shape.field_count() <= shape.inline_capacity() && !self.has_exited())
        else {
            return Some(self.call_at_site(&rt::CLONE_OBJECT, site, &[source], Type::PLAIN));
        };
        let shapes = self.shapes(shape);
        self.guard(Test::Shape(shapes), &[source], true, Reason::WrongShape);
        let storages =
            [self.load(source, Field::STORAGE, Type::INTERNAL), self.constant(Object::empty_storage().into())];
        self.guard(Test::Same, &storages, true, Reason::WrongShape);
        let fields = shape.fields().enumerate();
        let values: Vec<NodeId> =
            fields.map(|(index, it)| self.load_field(source, it.owner, shape.location(index))).collect();
        Some(self.allocate_object(shape, None, &values))
    }

    pub(super) fn new_array(&mut self, values: &[NodeId]) -> NodeId {
        if values.len() > MAX_INLINE_ELEMENTS {
            let skip = self.word(0u8);
            return self.call_with_list(&rt::NEW_ARRAY, &[skip], values, Type::ARRAY);
        }
        // Flags may claim more than there is.
        let (mut known, mut flags) = (ArrayFlags::empty(), self.int(0));
        for &value in values {
            known |= rt::element_flags(self.type_of(value)).unwrap_or(match self.node(value).rep {
                Rep::Float64 => ArrayFlags::DOUBLES,
                _ => ArrayFlags::empty(),
            });
        }
        for &value in values {
            if rt::element_flags(self.type_of(value)).is_none() && self.node(value).rep != Rep::Float64 {
                let inputs = [flags, self.element_kind(value)];
                flags = self.emit(Op::Int(IntOp::Or), &inputs);
            }
        }
        let inputs = [flags, self.int(known.bits().into())];
        let (flags, length) = (self.emit(Op::Int(IntOp::Or), &inputs), self.int(values.len() as i32));
        let slots = self.allocate_slots(values);
        self.allocate_array(slots, length, flags)
    }

    fn element_kind(&mut self, value: NodeId) -> NodeId {
        self.emit_node(Op::ElementKind, &[value], |node| node.range = Range::new(0, ArrayFlags::OTHERS.bits().into()))
    }

    fn allocate_array(&mut self, slots: NodeId, length: NodeId, flags: NodeId) -> NodeId {
        let shape = self.vm.common_shape(CommonShape::Array);
        let (layout, storage) = (self.layout(shape), self.constant(Object::empty_storage().into()));
        self.emit(Op::Allocate(layout), &[storage, slots, length, flags])
    }

    /// The elements of a new array or arguments object that nothing can have changed.
    pub(super) fn known_elements(&mut self, object: NodeId) -> Option<Vec<NodeId>> {
        let Op::Allocate(layout) = self.node(object).op else { return None };
        let known = |this: &Self, cell, field| this.reducer.known_load(cell, field);
        let (slots, length) = if layout.kind == Kind::Array {
            (known(self, object, Field::ARRAY_SLOTS)?, known(self, object, Field::ARRAY_LENGTH)?)
        } else {
            let shape = self.vm.shapes.get(layout.tag);
            let is_arguments = shape.class() == &windlass_vm::arguments::ARGUMENTS;
            let owner = is_arguments.then(|| shape.field(0).owner)?;
            self.depend(Subject::Field(owner));
            let length = self.property_field(owner, shape.location(0));
            (known(self, known(self, object, Field::STORAGE)?, Field::OBJECT_SLOTS)?, known(self, object, length)?)
        };
        let indices = 0..self.reducer.graph.int_of(length)? as usize;
        let present = |element: &NodeId| self.type_of(*element) != Type::HOLE;
        indices.map(|index| known(self, slots, Field::element(index)).filter(present)).collect()
    }

    pub(super) fn append_spread(&mut self, array: NodeId, iterable: NodeId) -> Option<()> {
        let is_array = self.type_of(iterable) == Type::ARRAY
            && self
                .reducer
                .memory
                .shapes(iterable)
                .is_some_and(|known| known.ids().eq([self.vm.common_shape(CommonShape::Array).id()]));
        let parts = self.known_elements(array).zip(self.known_elements(iterable)).filter(|_| is_array);
        let all = parts.map(|(old, more)| [old, more].concat()).filter(|all| all.len() <= MAX_INLINE_ELEMENTS);
        let Some(all) = all.filter(|_| self.rely_on(Protector::ARRAY_ITERATION)) else {
            return self.spread_unknown(array, iterable);
        };
        // Only registers refer to a literal under construction.
        let longer = self.new_array(&all);
        self.registers.iter_mut().filter(|value| **value == Some(array)).for_each(|value| *value = Some(longer));
        Some(())
    }

    /// In `f(...list)`, a closure needs no copy of a plain array.
    fn spread_unknown(&mut self, array: NodeId, iterable: NodeId) -> Option<()> {
        let Frame { body, offset, .. } = *self.frame();
        let (mut passed, mut fallback) = (vec![], Fallback::new(true));
        if let Instruction::CallSpread { callee, arguments, .. } =
            body.instruction(offset + Opcode::AppendSpread.units() as u32)
            && self.get(arguments) == array
            && self.known_elements(array).is_some_and(|all| all.is_empty())
            && self.rely_on(Protector::ARRAY_ITERATION)
        {
            let shape = self.vm.common_shape(CommonShape::Array);
            let test = Test::Shape(self.shapes(shape));
            if self
                .require(&mut fallback, test, &[iterable], true, Reason::WrongShape)
                .and_then(|()| self.require_passable(self.get(callee), iterable, &mut fallback))
                .is_some()
            {
                self.set(arguments, iterable);
                passed.push(self.park());
            }
        } else {
            self.fall_back::<()>(&mut fallback, Reason::WrongType);
        }
        if self.merge(fallback.into_paths()).is_some() {
            self.run_helper(&rt::APPEND_SPREAD, &[array, iterable]);
            passed.push(self.park());
        }
        self.merge(passed)
    }

    /// A regular-expression literal, if it has run before.
    pub(super) fn new_regexp(&mut self, constant: NodeId) -> Option<NodeId> {
        let index = ConstantId(self.graph().int_of(constant)? as u32);
        let Constant::RegExp { slot, .. } = *self.frame().body.constant(index) else { return None };
        let pattern = self.frame().feedback.get(slot)?;
        let (shape, words) = (
            self.vm.common_shape(CommonShape::RegExp),
            [self.constant(pattern), self.graph().boolean(false), self.int(0)],
        );
        Some(self.allocate_object(shape, None, &words))
    }

    pub(super) fn new_closure(&mut self, scope: NodeId, function: FunctionId, slot: Slot) -> NodeId {
        let info = self.frame().feedback.inner_function(self.vm, function, slot);
        let function = self.constant(info.into());
        if !info.has_many_closures() {
            return self.call_helper(&rt::NEW_CLOSURE, &[function, scope], Type::CLOSURE);
        }
        let shape = Closure::fresh_shape(self.vm, info);
        self.allocate_object(shape, None, &[function, scope])
    }

    pub(super) fn new_rest(&mut self, skip: u16) -> NodeId {
        if let Some(call) = &self.frame().inlined {
            let rest = call.arguments.get(skip.into()..).unwrap_or_default().to_vec();
            return self.new_array(&rest);
        }
        let (skip, [count, list]) = (self.word(skip), self.argument_list());
        self.call_helper(&rt::NEW_ARRAY, &[skip, count, list], Type::ARRAY)
    }

    pub(super) fn new_arguments(&mut self) -> NodeId {
        let (callee, function) = (self.get(Register::CALLEE), self.frame().info.function());
        let Some(arguments) = self.frame().inlined.as_ref().map(|call| call.arguments.clone()) else {
            let [count, list] = self.argument_list();
            return self.call_helper(&rt::NEW_ARGUMENTS, &[callee, count, list], Type::PLAIN);
        };
        let (shape, callee) = if function.strict || !function.simple_parameters {
            let thrower = self.vm.intrinsic(Intrinsic::ThrowTypeError).into();
            let accessor = windlass_vm::Accessor::new(self.vm, thrower, thrower);
            (CommonShape::StrictArguments, self.constant(accessor.into()))
        } else {
            (CommonShape::SloppyArguments, callee)
        };
        let (shape, iterator) = (self.vm.common_shape(shape), self.vm.intrinsic(Intrinsic::ArrayValues));
        let slots = self.allocate_slots(&arguments);
        let storage = self.emit(Op::Allocate(Layout::internal(Kind::Storage, 0)), &[slots]);
        let fields = [self.int(arguments.len() as i32), callee, self.constant(iterator.into())];
        self.allocate_object(shape, Some(storage), &fields)
    }
}
