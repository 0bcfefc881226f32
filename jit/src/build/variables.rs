//! Constants, scopes, globals, `this` and `new.target`.

use super::*;
use crate::runtime as rt;
use windlass_bytecode::{Constant, ConstantId, Slot};
use windlass_vm::{Binding, Kind, Scope};

/// The most variables of a scope that compiled code allocates itself.
const MAX_INLINE_SCOPE: u32 = 32;

/// The runtime's `new.target`, which is a root and needs no barrier.
pub(super) fn new_target_field(width: Width) -> Field {
    Field::part("new_target", std::mem::offset_of!(Vm, new_target), width, Regions::KINDS | Regions::SCRIPT)
}

impl Builder<'_> {
    pub(super) fn runtime(&mut self) -> NodeId {
        let address = std::ptr::from_mut(self.vm) as u64;
        self.word(address)
    }

    pub(super) fn literal(&mut self, constant: ConstantId, slot: Slot) -> NodeId {
        let Frame { feedback, body, .. } = *self.frame();
        // Short strings are interned, which never collects.
        let is_short = matches!(body.constant(constant), Constant::String(text) if text.bytes() <= 64);
        let known = feedback.get(slot).or_else(|| is_short.then(|| feedback.constant(self.vm, constant, slot).ok())?);
        known.map(|value| self.constant(value)).unwrap_or_else(|| {
            let inputs = [self.feedback(), self.word(constant.0), self.word(slot.0)];
            self.call_helper(&rt::CONSTANT, &inputs, Type::STRING | Type::BIGINT)
        })
    }

    pub(super) fn new_target(&mut self) -> NodeId {
        if let Some(call) = &self.frame().inlined {
            return call.new_target;
        }
        let (vm, undefined) = (self.runtime(), self.undefined());
        let new_target = self.load(vm, new_target_field(Width::Tagged), Type::OBJECT | Type::UNDEFINED);
        self.store(vm, new_target_field(Width::Raw), undefined);
        new_target
    }

    pub(super) fn coerce_this(&mut self, this: NodeId) -> Option<NodeId> {
        let global = |builder: &mut Self| {
            let global = builder.vm.global();
            Some(builder.constant(global.into()))
        };
        if self.type_of(this).is(Type::NULLISH) {
            return global(self);
        } else if self.hint().is_empty() {
            self.guard_type(this, Type::OBJECT);
            return Some(this);
        }
        self.choose(
            Test::Is(Type::OBJECT),
            &[this],
            |_| Some(this),
            |builder| {
                if builder.hint() == Hint::ODDBALL {
                    builder.guard_type(this, Type::NULLISH);
                    return global(builder);
                }
                Some(builder.call_helper(&rt::COERCE_THIS, &[this], Type::OBJECT))
            },
        )
    }

    pub(super) fn new_scope(&mut self, parent: NodeId, size: u32, holes: bool) -> NodeId {
        let initial = self.constant(if holes { Value::HOLE } else { Value::UNDEFINED });
        if size > MAX_INLINE_SCOPE {
            let inputs = [parent, self.word(size), initial];
            return self.call_helper(&rt::NEW_SCOPE, &inputs, Type::INTERNAL);
        }
        let words: Inputs = [parent].into_iter().chain((0..size).map(|_| initial)).collect();
        self.emit(Op::Allocate(Layout::internal(Kind::Scope, size as usize)), &words)
    }

    pub(super) fn copy_scope(&mut self, scope: NodeId, size: u32) -> NodeId {
        if size > MAX_INLINE_SCOPE {
            return self.call_helper(&rt::COPY_SCOPE, &[scope], Type::INTERNAL);
        }
        let mut words = vec![self.ancestor(scope, 1)];
        words.extend((0..size).map(|index| self.load(scope, Field::variable(index), Type::ANY)));
        self.emit(Op::Allocate(Layout::internal(Kind::Scope, size as usize)), &words)
    }

    pub(super) fn ancestor(&mut self, scope: NodeId, depth: u16) -> NodeId {
        (0..depth).fold(scope, |scope, _| match self.cell_of::<Scope>(scope) {
            Some(known) => self.constant(known.parent()),
            None => self.load(scope, Field::PARENT, Type::INTERNAL | Type::UNDEFINED),
        })
    }

    pub(super) fn get_scoped(&mut self, scope: NodeId, depth: u16, index: u32, is_constant: bool) -> NodeId {
        let scope = self.ancestor(scope, depth);
        match self.cell_of::<Scope>(scope).map(|known| known.get(index)) {
            Some(value) if is_constant && !value.is_hole() && !value.is_undefined() => self.constant(value),
            _ => self.load(scope, Field::variable(index), Type::ANY),
        }
    }

    fn initialized_binding(&self, cell: NodeId) -> Option<Binding> {
        self.cell_of::<Binding>(cell).filter(|binding| !binding.get().is_hole())
    }

    pub(super) fn get_cell(&mut self, cell: NodeId) -> NodeId {
        match self.initialized_binding(cell) {
            Some(binding) => self.read_binding(binding),
            None => self.load(cell, Field::binding(None), Type::ANY),
        }
    }

    pub(super) fn set_cell(&mut self, cell: NodeId, value: NodeId) -> Option<()> {
        let binding = self.initialized_binding(cell);
        self.assign(binding, value, |this| this.call_helper(&rt::SET_BINDING, &[cell, value], Type::ANY))
    }

    fn assign(
        &mut self,
        binding: Option<Binding>,
        value: NodeId,
        generic: impl FnOnce(&mut Self) -> NodeId,
    ) -> Option<()> {
        let is_settled = |binding: &Binding| binding.record().contains(windlass_vm::watch::Record::OVERWRITTEN);
        let Some(binding) = binding.filter(is_settled) else {
            generic(self);
            return Some(());
        };
        let (mut fallback, mut outcomes) = (Fallback::new(self.has_exited()), vec![]);
        let stored = self.write_binding(binding, value, &mut fallback);
        self.conclude(stored.map(|()| value), &mut outcomes);
        self.finish(outcomes, fallback, true, generic).map(drop)
    }

    pub(super) fn check_initialized(&mut self, value: NodeId, name: ConstantId) -> Option<()> {
        if !self.has_exited() {
            return self.require(&mut Fallback::new(false), Test::Is(Type::HOLE), &[value], false, Reason::Hole);
        }
        let inputs = [self.feedback(), self.word(name.0)];
        let throw = |this: &mut Self| this.throw(&rt::UNINITIALIZED, &inputs);
        self.choose(Test::Is(Type::HOLE), &[value], throw, |_| Some(value)).map(drop)
    }

    /// The binding of a global, if it has one. Ends the path if the instruction has never run.
    fn global(&mut self, slot: Slot) -> Option<Option<Binding>> {
        match self.frame().feedback.load::<Binding>(slot) {
            None if !self.has_exited() => self.exit(Reason::NeverRan),
            binding => Some(binding.filter(|binding| !binding.get().is_hole())),
        }
    }

    pub(super) fn get_global(&mut self, name: ConstantId, slot: Slot, for_typeof: bool) -> Option<NodeId> {
        if let Some(binding) = self.global(slot)? {
            return Some(self.read_binding(binding));
        }
        let inputs = [self.feedback(), self.word(slot.0), self.word(name.0), self.word(for_typeof)];
        Some(self.call_helper(&rt::LOAD_GLOBAL, &inputs, Type::VALUE))
    }

    pub(super) fn set_global(&mut self, name: ConstantId, slot: Slot, value: NodeId) -> Option<()> {
        let binding = self.global(slot)?;
        let inputs = [self.feedback(), self.word(slot.0), self.word(name.0), value];
        self.assign(binding, value, |this| this.call_helper(&rt::STORE_GLOBAL, &inputs, Type::ANY))
    }
}
