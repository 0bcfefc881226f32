//! Entering and leaving scopes: records, the first values of bindings, hoisted functions and the disposal of resources.

use super::Generator;
use super::emit::{Argument, LATER};
use super::variables::{Address, HOLDER_HOME, HOLDER_SCOPE, Place};
use crate::Instruction::*;
use crate::{Register, Registers, RuntimeFunction};
use windlass_syntax::Name;
use windlass_syntax::ast::{Block, Stmt};
use windlass_syntax::scope::{Binding, BindingId, BindingKind, ScopeId};

/// Variables that would lie above this register go to a record instead, which keeps frames within their limit.
const LAST_VARIABLE: u16 = 8192;

/// What to restore on leaving a scope.
#[must_use]
pub(super) struct Entered {
    next: u16,
    records: usize,
}

/// What a binding holds before anything is stored in it.
#[derive(Clone, Copy, PartialEq)]
enum Start {
    Undefined,
    Hole,
    /// It is written before it is read.
    Anything,
}

fn start_of(binding: &Binding) -> Start {
    match binding.kind {
        BindingKind::Var | BindingKind::PrivateAccessor { .. } => Start::Undefined,
        BindingKind::This => Start::Anything,
        _ if binding.starts_uninitialized => Start::Hole,
        _ => Start::Anything,
    }
}

impl<'a> Generator<'_, 'a> {
    /// The innermost record, which inner closures and records lead to. It may take a temporary.
    pub(super) fn current_scope(&mut self) -> Register {
        match self.records.last() {
            Some(&record) => record,
            None if self.info.uses_home_object => {
                self.constant_at(Address { scope: Register::SCOPE, depth: 0, index: HOLDER_SCOPE })
            }
            None => Register::SCOPE,
        }
    }

    pub(super) fn level(&self) -> u32 {
        self.outer_level + self.records.len() as u32
    }

    /// Makes a holder in a new temporary. Its home object is set before any of its methods can run.
    pub(super) fn new_holder(&mut self) -> Register {
        let holder = self.allocate();
        let parent = self.current_scope();
        self.emit(NewScope { dst: holder, parent, size: 2, holes: true.into() });
        self.emit(SetScoped { scope: holder, depth: 0, index: HOLDER_SCOPE, value: parent });
        self.next = holder.0 + 1;
        holder
    }

    pub(super) fn set_home(&mut self, holder: Option<Register>, home: Register) {
        if let Some(scope) = holder {
            self.emit(SetScoped { scope, depth: 0, index: HOLDER_HOME, value: home });
        }
    }

    pub(super) fn binding_place(&self, id: BindingId) -> Place {
        let binding = self.scopes.binding(id);
        match binding.slot {
            Some(slot) if binding.is_exported => Place::Cell(self.address(slot)),
            Some(slot) => Place::Scoped(self.address(slot)),
            None => self.unit.locals[id.index()],
        }
    }

    pub(super) fn enter_scope(&mut self, scope: ScopeId) -> Entered {
        let entered = Entered { next: self.next, records: self.records.len() };
        for (id, _) in self.scopes.bindings(scope) {
            self.unit.locals[id.index()] = Place::Absent;
        }
        self.open_record(scope);
        self.allocate_variables(scope);
        entered
    }

    pub(super) fn leave_scope(&mut self, entered: Entered) {
        self.next = entered.next;
        self.records.truncate(entered.records);
    }

    /// Makes the scope's record, if it has one, with the first values of its slots.
    pub(super) fn open_record(&mut self, id: ScopeId) {
        let (scopes, scope) = (self.scopes, self.scopes.scope(id));
        if scope.slot_count == 0 {
            return;
        }
        if scope.level >= u32::from(u16::MAX) {
            self.too_deep();
        }
        let captured = || scopes.bindings(id).filter_map(|(_, binding)| Some((binding.slot?.index, binding)));
        let count = |start| captured().filter(|(_, binding)| start_of(binding) == start).count();
        let holes = count(Start::Hole) > count(Start::Undefined);

        let record = self.allocate();
        let parent = self.current_scope();
        self.emit(NewScope { dst: record, parent, size: scope.slot_count, holes: holes.into() });
        self.records.push(record);
        self.next = record.0 + 1;

        let set = |this: &mut Self, index, value| this.emit(SetScoped { scope: record, depth: 0, index, value });
        let mut hole = None;
        for (index, binding) in captured() {
            match start_of(binding) {
                Start::Undefined if holes => {
                    let slots = 1 + u32::from(matches!(binding.kind, BindingKind::PrivateAccessor { .. }));
                    (index..index + slots).for_each(|index| set(self, index, Register::UNDEFINED));
                }
                Start::Hole if !holes => {
                    let hole = *hole.get_or_insert_with(|| self.new_hole());
                    set(self, index, hole);
                }
                _ => {}
            }
        }
        if scope.is_extensible {
            let variables = self.runtime_value(RuntimeFunction::NewEvalVariables, &[]);
            set(self, 0, variables);
        }
        self.next = record.0 + 1;
    }

    pub(super) fn new_hole(&mut self) -> Register {
        let dst = self.allocate();
        self.emit(LoadHole { dst });
        dst
    }

    /// Finds a place for each uncaptured binding that has none yet, and gives it its first value.
    pub(super) fn allocate_variables(&mut self, scope: ScopeId) {
        let scopes = self.scopes;
        let mut spilled = Vec::new();
        for is_cleared in [true, false] {
            let first = self.next;
            for (id, binding) in scopes.bindings(scope) {
                let start = start_of(binding);
                let has_place = binding.slot.is_some() || self.unit.locals[id.index()] != Place::Absent;
                if has_place || is_cleared != (start == Start::Undefined) {
                    continue;
                }
                if self.next > LAST_VARIABLE {
                    spilled.push((id, start));
                    continue;
                }
                let register = if start == Start::Hole { self.new_hole() } else { self.allocate() };
                self.unit.locals[id.index()] = Place::Register(register);
            }
            if is_cleared && self.next > first {
                self.emit(Clear { registers: self.since(first) });
            }
        }
        if !spilled.is_empty() {
            self.spill(&spilled);
        }
    }

    /// Keeps variables in a record that is in no chain.
    #[cold]
    fn spill(&mut self, variables: &[(BindingId, Start)]) {
        let (scope, size) = (self.allocate(), variables.len() as u32);
        self.emit(NewScope { dst: scope, parent: Register::UNDEFINED, size, holes: false.into() });
        let hole = self.new_hole();
        for (index, &(id, start)) in (0..).zip(variables) {
            let place = Place::Scoped(Address { scope, depth: 0, index });
            self.unit.locals[id.index()] = place;
            if start == Start::Hole {
                self.store(place, Name::UNDEFINED, hole);
            }
        }
    }

    /// Makes the closures of the function declarations among `statements`.
    pub(super) fn hoist_functions(&mut self, statements: impl IntoIterator<Item = &'a Stmt<'a>>) {
        for declaration in statements.into_iter().filter_map(Stmt::hoisted_function) {
            let (mark, name) = (self.next, declaration.name.name);
            let place = self.place_of(declaration.name.reference);
            let closure = if let Place::Register(register) = place { register } else { self.allocate() };
            self.closure(closure, declaration.function, self.unit.name(name).into(), None);
            self.store(place, name, closure);
            self.next = mark;
        }
    }

    pub(super) fn block(&mut self, block: Block<'a>) {
        let entered = self.enter_scope(block.scope);
        self.hoist_functions(block.body);
        self.disposing(block.scope, |this| this.statements(block.body));
        self.leave_scope(entered);
    }

    /// Generates `body`, and then disposes of the scope's `using` declarations however that ends.
    pub(super) fn disposing(&mut self, scope: ScopeId, body: impl FnOnce(&mut Self)) {
        let scope = self.scopes.scope(scope);
        if !scope.has_using && !scope.has_await_using {
            return body(self);
        }
        let (mark, resources) = (self.next, self.allocate());
        self.emit(NewArray { dst: resources, values: Registers { first: resources, count: 0 } });
        let outer = std::mem::replace(&mut self.resources, resources);
        let guarded = self.begin_finally();
        body(self);
        self.resources = outer;
        let finally = self.enter_finally(guarded);
        self.dispose(resources, finally.exception(), scope.has_await_using);
        self.leave_finally(finally, true);
        self.next = mark;
    }

    /// DisposeResources. `thrown` is a jump that is taken unless an exception is on its way, and where that is.
    fn dispose(&mut self, resources: Register, thrown: (crate::Instruction, Register), may_await: bool) {
        let mark = self.next;
        let (error, (unless_thrown, exception)) = (self.new_hole(), thrown);
        self.skip(unless_thrown, |this| this.copy(error, exception));
        let (header, done, step) = (self.offset(), self.label(), self.allocate());
        let (start, next) = (self.begin_range(), self.label());
        self.runtime(step, RuntimeFunction::DisposeNext, &[resources.into()]);
        self.jump(JumpIfHole { src: step, when: true.into(), target: LATER }, done);
        if may_await {
            // A resource that is not asynchronous leaves the list itself, which no script has.
            let is_synchronous = JumpIfStrictEqual { left: step, right: resources, when: true.into(), target: LATER };
            self.skip(is_synchronous, |this| this.await_value(step, step));
        }
        self.goto(next);
        let range = self.end_range(start);
        self.begin_handler(range, step);
        self.runtime(error, RuntimeFunction::SuppressError, &[error.into(), step.into()]);
        self.bind(next);
        self.loop_back(header);
        self.bind(done);
        self.skip(JumpIfHole { src: error, when: true.into(), target: LATER }, |this| this.emit(Throw { src: error }));
        self.next = mark;
    }

    pub(super) fn add_resource(&mut self, value: Register, is_async: bool) {
        let arguments = [self.resources.into(), value.into(), Argument::Boolean(is_async)];
        self.runtime_effect(RuntimeFunction::AddResource, &arguments);
    }
}
