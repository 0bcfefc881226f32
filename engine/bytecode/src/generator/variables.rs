//! Reading and writing variables.
//!
//! A method that uses `super` closes over a *holder*: a record of its own with the home object, put between the closure
//! and the scope that it was written in. No other function has the holder in its chain, so levels do not count it.

use super::Generator;
use super::constants::SlotUse;
use super::emit::{Argument, LATER};
use crate::Instruction::*;
use crate::{Register, RuntimeFunction};
use windlass_syntax::Name;
use windlass_syntax::ast::Identifier;
use windlass_syntax::scope::{BindingKind, ReferenceId, Resolution, Slot, Target};

/// The slots of a holder.
pub(super) const HOLDER_HOME: u32 = 0;
pub(super) const HOLDER_SCOPE: u32 = 1;

/// A search through more records than this keeps its place, since starting anew for each would take quadratic time.
const MAX_HOPS: u16 = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Address {
    pub scope: Register,
    pub depth: u16,
    pub index: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    Register(Register),
    Scoped(Address),
    /// In the binding cell at the address.
    Cell(Address),
    /// A property of the object at the address.
    Property(Address),
    Global,
    Absent,
}

/// A variable that has been looked up.
#[derive(Clone, Copy)]
pub(super) struct Variable {
    pub identifier: Identifier,
    /// Under `with` or sloppy `eval`: holds the object that hides the variable, or `undefined`.
    pub object: Option<Register>,
}

impl<'a> Generator<'_, 'a> {
    pub(super) fn address(&self, slot: Slot) -> Address {
        match slot.level.checked_sub(self.outer_level + 1) {
            Some(own) => Address { scope: self.records[own as usize], depth: 0, index: slot.index },
            None => {
                let depth = self.outer_level - slot.level + u32::from(self.info.uses_home_object);
                Address { scope: Register::SCOPE, depth: depth as u16, index: slot.index }
            }
        }
    }

    pub(super) fn place_of(&self, reference: ReferenceId) -> Place {
        let resolution = self.scopes.resolve(reference);
        match resolution.target {
            Target::Local(binding) => self.unit.locals[binding.index()],
            Target::Slot(slot) if resolution.is_exported || resolution.kind == BindingKind::Import => {
                Place::Cell(self.address(slot))
            }
            Target::Slot(slot) => Place::Scoped(self.address(slot)),
            Target::EvalVariable(slot) => Place::Property(self.address(slot)),
            Target::Global => Place::Global,
            Target::Absent => Place::Absent,
        }
    }

    /// The register of a variable that nothing can hide.
    pub(super) fn register_of(&self, reference: ReferenceId) -> Option<Register> {
        let resolution = self.scopes.resolve(reference);
        match resolution.target {
            Target::Local(binding) if !resolution.is_dynamic => match self.unit.locals[binding.index()] {
                Place::Register(register) => Some(register),
                _ => None,
            },
            _ => None,
        }
    }

    /// The register of a variable to which an assignment is no more than a move.
    pub(super) fn assignable_register(&self, reference: ReferenceId) -> Option<Register> {
        let resolution = self.scopes.resolve(reference);
        self.register_of(reference).filter(|_| !resolution.needs_tdz_check && is_mutable(resolution))
    }

    pub(super) fn get_scoped(&mut self, dst: Register, Address { scope, depth, index }: Address, constant: bool) {
        self.emit(GetScoped { dst, scope, depth, index, constant: constant.into() });
    }

    /// A new temporary with what is at an address that is written once.
    pub(super) fn constant_at(&mut self, address: Address) -> Register {
        let dst = self.allocate();
        self.get_scoped(dst, address, true);
        dst
    }

    /// Reads a place, which may give the hole.
    pub(super) fn load(&mut self, dst: Register, place: Place, name: Name, constant: bool) {
        let mark = self.next;
        match place {
            Place::Register(src) => self.copy(dst, src),
            Place::Scoped(address) => self.get_scoped(dst, address, constant),
            Place::Cell(address) => {
                let cell = self.constant_at(address);
                self.emit(GetCell { dst, cell });
            }
            Place::Property(address) => {
                let object = self.constant_at(address);
                self.get_named(dst, object, self.unit.name(name));
            }
            Place::Global => self.load_global(dst, name, false),
            Place::Absent => self.clear(dst),
        }
        self.next = mark;
    }

    fn load_global(&mut self, dst: Register, name: Name, for_typeof: bool) {
        let (name, slot) = self.string_with_slot(self.unit.name(name), SlotUse::GetGlobal);
        self.emit(GetGlobal { dst, name, slot, for_typeof: for_typeof.into() });
    }

    /// Writes a place, whatever it holds and whatever its kind.
    pub(super) fn store(&mut self, place: Place, name: Name, value: Register) {
        let mark = self.next;
        match place {
            Place::Register(dst) => self.copy(dst, value),
            Place::Scoped(Address { scope, depth, index }) => self.emit(SetScoped { scope, depth, index, value }),
            Place::Cell(address) => {
                let cell = self.constant_at(address);
                self.emit(SetCell { cell, value });
            }
            Place::Property(address) => {
                let (object, name, cache) = (self.constant_at(address), self.name(name), self.cache());
                self.emit(SetNamed { object, value, name, cache });
            }
            Place::Global if self.strict != self.info.is_strict => {
                self.runtime_effect(RuntimeFunction::SetGlobalStrictly, &[self.name_argument(name), value.into()]);
            }
            Place::Global => {
                let (name, slot) = self.string_with_slot(self.unit.name(name), SlotUse::SetGlobal);
                self.emit(SetGlobal { value, name, slot });
            }
            Place::Absent => {}
        }
        self.next = mark;
    }

    /// Gives a lexical variable its first value.
    pub(super) fn initialize(&mut self, identifier: Identifier, value: Register) {
        match self.place_of(identifier.reference) {
            Place::Global => {
                let name = self.name_argument(identifier.name);
                self.runtime_effect(RuntimeFunction::InitializeGlobal, &[name, value.into()]);
            }
            place => self.store(place, identifier.name, value),
        }
    }

    /// Whether a variable must be checked here. If so, the caller checks it, and later code need not.
    pub(super) fn needs_check(&mut self, resolution: Resolution) -> bool {
        if !resolution.needs_tdz_check {
            return false;
        }
        // A scope of this function may be entered again, which makes its variables anew.
        let is_outer = matches!(resolution.target, Target::Slot(slot) if slot.level <= self.outer_level);
        !is_outer && resolution.kind != BindingKind::This || self.note_initialized(resolution.target)
    }

    /// Notes that a variable is initialized from here on, and says whether that is news.
    pub(super) fn note_initialized(&mut self, variable: Target) -> bool {
        let known = self.tracked.iter().position(|&target| target == variable);
        let Some(bit) = 1_u64.checked_shl(known.unwrap_or(self.tracked.len()) as u32) else { return true };
        if known.is_none() {
            self.tracked.push(variable);
        }
        let was_initialized = self.initialized & bit != 0;
        self.initialized |= bit;
        !was_initialized
    }

    fn check_initialized(&mut self, src: Register, identifier: Identifier) {
        let name = self.name(identifier.name);
        self.at(identifier.start);
        self.emit(CheckInitialized { src, name });
    }

    /// Finds the object, if any, that hides a variable. It takes a temporary only if there can be one.
    pub(super) fn look_up(&mut self, identifier: Identifier) -> Variable {
        self.look_up_with_receiver(identifier, None)
    }

    /// Also sets `receiver` to the `this` of a call to the variable.
    pub(super) fn look_up_with_receiver(&mut self, identifier: Identifier, receiver: Option<Register>) -> Variable {
        if !self.scopes.resolve(identifier.reference).is_dynamic {
            return Variable { identifier, object: None };
        }
        let (object, key) = (self.allocate(), self.allocate());
        let cursor = (self.outer_level > MAX_HOPS.into()).then(|| self.allocate());
        let (found, end, mut from, mut passed) = (self.top(), self.label(), Register::SCOPE, 0);
        self.load_string(key, self.unit.name(identifier.name));
        self.at(identifier.start);
        for dynamic in self.scopes.dynamic_objects(identifier.reference) {
            // Each counts as a node, since there can be as many as statements nest.
            if !self.may_descend() {
                break;
            }
            let mut address = self.address(dynamic.slot);
            if let Some(cursor) = cursor.filter(|_| address.scope == Register::SCOPE) {
                if address.depth - passed > MAX_HOPS {
                    let hops = Argument::Int((address.depth - passed).into());
                    self.runtime(cursor, RuntimeFunction::GetOuterScope, &[from.into(), hops]);
                    (from, passed) = (cursor, address.depth);
                }
                address = Address { scope: from, depth: address.depth - passed, ..address };
            }
            self.get_scoped(object, address, true);
            if let Some(receiver) = receiver {
                self.copy(receiver, if dynamic.is_with { object } else { Register::UNDEFINED });
            }
            if dynamic.is_with {
                self.runtime(found, RuntimeFunction::HasWithBinding, &[object.into(), key.into()]);
            } else {
                let cache = self.cache();
                self.emit(HasKeyed { dst: found, object, key, cache });
            }
            self.jump(JumpIfTruthy { src: found, when: true.into(), target: LATER }, end);
        }
        [object].into_iter().chain(receiver).for_each(|register| self.clear(register));
        self.bind(end);
        self.next = key.0;
        Variable { identifier, object: Some(object) }
    }

    /// Generates `hidden` for the case that an object hides the variable, and `visible` for the other.
    fn either(
        &mut self,
        variable: Variable,
        hidden: impl FnOnce(&mut Self, Register),
        visible: impl FnOnce(&mut Self),
    ) {
        let Some(object) = variable.object else { return visible(self) };
        let end = self.label();
        self.skip(JumpIfUndefined { src: object, when: true.into(), target: LATER }, |this| {
            hidden(this, object);
            this.goto(end);
        });
        visible(self);
        self.bind(end);
    }

    pub(super) fn read_variable(&mut self, dst: Register, variable: Variable, for_typeof: bool) {
        let identifier = variable.identifier;
        let hidden = |this: &mut Self, object: Register| {
            let arguments = [object.into(), this.name_argument(identifier.name), Argument::Boolean(this.strict)];
            this.runtime(dst, RuntimeFunction::GetBinding, &arguments);
        };
        self.either(variable, hidden, |this| {
            let resolution = this.scopes.resolve(identifier.reference);
            match this.place_of(identifier.reference) {
                Place::Global => {
                    this.at(identifier.start);
                    this.load_global(dst, identifier.name, for_typeof);
                }
                place if this.needs_check(resolution) => {
                    // An error must not leave the hole in a variable.
                    let src = match place {
                        Place::Register(register) => register,
                        _ if this.try_depth == 0 => dst,
                        _ => this.top(),
                    };
                    this.load(src, place, identifier.name, !resolution.is_reassigned);
                    this.check_initialized(src, identifier);
                    this.copy(dst, src);
                }
                place => this.load(dst, place, identifier.name, !resolution.is_reassigned),
            }
        });
    }

    /// A register with the value of a variable: its own if it has one.
    pub(super) fn variable_operand(&mut self, identifier: Identifier, for_typeof: bool) -> Register {
        if let Some(register) = self.register_of(identifier.reference) {
            if self.scopes.resolve(identifier.reference).needs_tdz_check {
                self.check_initialized(register, identifier);
            }
            return register;
        }
        let dst = self.top();
        let variable = self.look_up(identifier);
        self.read_variable(dst, variable, for_typeof);
        self.next = dst.0;
        self.allocate()
    }

    /// `was_read` says that the variable is known to be initialized.
    pub(super) fn assign_variable(&mut self, variable: Variable, value: Register, was_read: bool) {
        let identifier = variable.identifier;
        let hidden = |this: &mut Self, object: Register| {
            let (name, strict) = (this.name_argument(identifier.name), Argument::Boolean(this.strict));
            this.runtime_effect(RuntimeFunction::SetBinding, &[object.into(), name, value.into(), strict]);
        };
        self.either(variable, hidden, |this| {
            let (resolution, place) = (this.scopes.resolve(identifier.reference), this.place_of(identifier.reference));
            if !was_read && resolution.kind != BindingKind::Import && this.needs_check(resolution) {
                let current = this.top();
                this.load(current, place, identifier.name, false);
                this.check_initialized(current, identifier);
            }
            if is_mutable(resolution) {
                this.store(place, identifier.name, value);
            } else if resolution.kind != BindingKind::FunctionName || this.strict {
                this.throw_type_error("Assignment to constant variable.");
            }
        });
    }

    pub(super) fn delete_variable(&mut self, dst: Register, identifier: Identifier) {
        let delete_from = |this: &mut Self, object: Register| {
            let key = this.top();
            this.load_string(key, this.unit.name(identifier.name));
            this.emit(Delete { dst, object, key });
        };
        let variable = self.look_up(identifier);
        self.either(variable, delete_from, |this| match this.place_of(identifier.reference) {
            Place::Global => this.runtime(dst, RuntimeFunction::DeleteGlobal, &[this.name_argument(identifier.name)]),
            Place::Property(address) => {
                let object = this.constant_at(address);
                delete_from(this, object);
            }
            _ => this.emit(LoadBoolean { dst, value: false.into() }),
        });
    }

    /// A register with a binding that has no name in the source, such as `new.target`. It may hold the hole.
    pub(super) fn implicit(&mut self, reference: ReferenceId) -> Register {
        self.place_operand(self.place_of(reference))
    }

    /// A register with the value of a place that is written once.
    pub(super) fn place_operand(&mut self, place: Place) -> Register {
        if let Place::Register(register) = place {
            return register;
        }
        let dst = self.allocate();
        self.load(dst, place, Name::UNDEFINED, true);
        dst
    }

    pub(super) fn this(&mut self, reference: ReferenceId) -> Register {
        let this = self.implicit(reference);
        if self.needs_check(self.scopes.resolve(reference)) {
            self.check_this(this);
        }
        this
    }

    pub(super) fn check_this(&mut self, this: Register) {
        self.skip(JumpIfHole { src: this, when: false.into(), target: LATER }, |generator| {
            generator.throw_reference_error(
                "Must call super constructor in derived class before accessing 'this' or returning from derived constructor",
            );
        });
    }
}

fn is_mutable(resolution: Resolution) -> bool {
    use BindingKind::{Const, FunctionName, Import, NamespaceImport};
    !matches!(resolution.kind, Const | FunctionName | Import | NamespaceImport)
}
