//! Constants from the heap, and the facts about it that the code depends on instead of checking them.

use super::*;
use windlass_vm::watch::{Protector, Record};
use windlass_vm::{Binding, Shape};

impl Builder<'_> {
    pub(super) fn constant(&mut self, value: Value) -> NodeId {
        if !value.is_cell() {
            return self.graph().immediate(value);
        }
        let node = self.graph().constant(value.bits(), Rep::Tagged, Type::of(value));
        if self.cells.insert(node, value).is_none() {
            self.kept.push(value);
            if value.is_string() && windlass_vm::Key::known(value).is_some_and(|key| key.word() == value) {
                self.graph().names.insert(node);
            }
        }
        node
    }

    /// The cell, if the node is a constant one of this type.
    pub(super) fn cell_of<T: CellType>(&self, node: NodeId) -> Option<T> {
        self.cells.get(&node)?.cast()
    }

    pub(super) fn depend(&mut self, subject: Subject) {
        if self.subjects.insert(subject) {
            self.kept.extend(subject.cell().map(Value::from));
            self.vm.depend(self.code, subject);
        }
    }

    /// Depends on a protector, unless it is broken already.
    pub(super) fn rely_on(&mut self, protector: Protector) -> bool {
        let is_intact = self.vm.is_intact(protector);
        if is_intact {
            self.depend(Subject::Protector(protector));
        }
        is_intact
    }

    /// The number of a key or a binding, for its region.
    pub(super) fn number(&mut self, word: Value) -> u32 {
        let next = self.numbers.len() as u32;
        *self.numbers.entry(word.bits()).or_insert(next)
    }

    pub(super) fn shapes(&mut self, shape: Shape) -> Shapes {
        if shape.is_stable() {
            self.depend(Subject::Stable(shape));
        } else {
            self.kept.push(shape.into());
        }
        Shapes::one(shape.id(), Type::of_kind(shape.class().kind), shape.is_stable())
    }

    pub(super) fn layout(&mut self, shape: Shape) -> Layout {
        Layout { kind: shape.class().kind, tag: shape.id(), stable: self.shapes(shape).stable }
    }

    /// Learns the shape of a constant object, if that is stable.
    pub(super) fn assume_shape(&mut self, node: NodeId) {
        let shape = self.cell_of::<windlass_vm::Object>(node).map(|object| object.shape(self.vm));
        if let Some(shape) = shape.filter(|shape| shape.is_stable()) {
            let shapes = self.shapes(shape);
            self.reducer.memory.set_shapes(node, shapes);
        }
    }

    /// The value of a binding that holds one.
    pub(super) fn read_binding(&mut self, binding: Binding) -> NodeId {
        self.depend(Subject::Binding(binding));
        if !binding.record().contains(Record::OVERWRITTEN) {
            return self.constant(binding.get());
        }
        let (cell, field) = self.binding_field(binding);
        self.load(cell, field, Type::of_record(binding.record()))
    }

    fn binding_field(&mut self, binding: Binding) -> (NodeId, Field) {
        (self.constant(binding.into()), Field::binding(Some(self.number(binding.into()))))
    }

    /// Stores to a binding that holds a value.
    pub(super) fn write_binding(&mut self, binding: Binding, value: NodeId, fallback: &mut Fallback) -> Option<()> {
        if !binding.record().contains(Record::OVERWRITTEN) {
            return self.fall_back(fallback, Reason::WrongValue);
        }
        self.depend(Subject::Binding(binding));
        let value = self.admit(value, binding.record(), fallback)?;
        let (cell, field) = self.binding_field(binding);
        self.store(cell, field, value);
        Some(())
    }

    /// Makes sure that a value is one that a record allows for, and gives it in the form to store.
    pub(super) fn admit(&mut self, value: NodeId, record: Record, fallback: &mut Fallback) -> Option<NodeId> {
        let (admitted, is_float) = (Type::of_record(record), self.node(value).rep == Rep::Float64);
        if admitted == Type::INT32 && !self.has_exited() {
            return Some(self.expect_int32(value));
        } else if admitted == Type::DOUBLE && !self.has_exited()
            || is_float && admitted.contains(Type::DOUBLE) && admitted.is(Type::NUMBER)
        {
            let float = self.expect_float(value);
            return Some(self.emit(Op::AsDouble, &[float]));
        }
        let value = match admitted & Type::NUMBER {
            Type::INT32 | Type::DOUBLE => self.emit_typed(Op::Box, &[value], self.type_of(value) | Type::NUMBER),
            _ => value,
        };
        // No hole is ever stored to a field, so it need not be told from the oddballs.
        let admitted = if admitted.contains(Type::ODDBALL) { admitted | Type::HOLE } else { admitted };
        self.require(fallback, Test::Is(admitted), &[value], true, Reason::WrongType).map(|()| value)
    }
}
