//! Closing scopes: resolving references, hoisting functions out of blocks, and making the bindings that a function has
//! without declaring them.

use super::{Access, Binder, Facts, FunctionShape, Mark, NEVER, NONE, Origin, Reference, ScopeData};
use crate::ast::FunctionKind;
use crate::names::Name;
use crate::scope::{BindingKind, ScopeKind};

const EXISTS: u8 = 1;
const CAPTURED: u8 = 2;
const REASSIGNED: u8 = 4;

/// Which of its implicit bindings a function uses.
#[derive(Clone, Copy, Default)]
pub(crate) struct Implicit {
    pub this: bool,
    pub new_target: bool,
    pub home_object: bool,
    pub arguments: bool,
}

const INITIALIZER_BINDINGS: [(Name, BindingKind); 3] = [
    (Name::THIS, BindingKind::This),
    (Name::NEW_TARGET, BindingKind::NewTarget),
    (Name::HOME_OBJECT, BindingKind::HomeObject),
];

impl Binder {
    /// Closes any scope but a function's.
    pub(crate) fn close(&mut self) {
        self.hoist_aliases(false);
        self.close_declarations();
    }

    /// Closes the [`ScopeKind::Body`] of a function. Its `var`s start with the values of the parameters they hide.
    pub(crate) fn close_body(&mut self, has_arguments: bool) {
        self.hoist_aliases(has_arguments);
        let mut id = self.scope().first_binding;
        self.close_declarations();
        while let Some(binding) = self.bindings.get(id as usize) {
            let (name, next) = (binding.name, binding.next);
            if binding.kind == BindingKind::Var {
                let source = match self.own_binding(name) {
                    None if name == Name::ARGUMENTS && has_arguments => {
                        self.implicit_binding(name, BindingKind::Arguments)
                    }
                    parameter => parameter,
                };
                if let Some(source) = source {
                    let binding = &mut self.bindings[id as usize];
                    binding.copied_from = source;
                    binding.is_reassigned |= binding.has_value;
                }
            }
            id = next;
        }
    }

    /// Leaves a class initializer until it is resumed.
    pub(crate) fn suspend(&mut self) {
        for (name, kind) in INITIALIZER_BINDINGS {
            if self.is_wanted(name)
                && let Some(id) = self.implicit_binding(name, kind)
            {
                self.resolve_references(id);
            }
        }
        self.current = self.scope().parent;
    }

    pub(crate) fn close_function(&mut self, shape: FunctionShape) -> Implicit {
        use FunctionKind::{ClassInitializer, DerivedConstructor, Eval, Module, Script};
        let is_top_level = matches!(shape.kind, Script | Module | Eval);
        let has_arguments = !shape.inherits_this && !is_top_level && shape.kind != ClassInitializer;
        self.hoist_aliases(has_arguments);

        let mut implicit = Implicit::default();
        if !shape.inherits_this {
            let this = self.close_implicit(Name::THIS, BindingKind::This);
            implicit.this = this.is_some();
            implicit.new_target = self.close_implicit(Name::NEW_TARGET, BindingKind::NewTarget).is_some();
            implicit.home_object = self.close_implicit(Name::HOME_OBJECT, BindingKind::HomeObject).is_some();
            if shape.kind == DerivedConstructor {
                self.close_implicit(Name::ACTIVE_FUNCTION, BindingKind::ActiveFunction);
                if let Some(this) = this {
                    self.bindings[this as usize].initialized_at = NEVER;
                }
            }
        }
        let arguments = if has_arguments { self.close_implicit(Name::ARGUMENTS, BindingKind::Arguments) } else { None };
        implicit.arguments = arguments.is_some();
        if let Some(name) = shape.own_name.filter(|&name| name != Name::ARGUMENTS) {
            self.close_implicit(name, BindingKind::FunctionName);
        }
        let (first, is_strict) = (self.scope().first_binding, self.scope().is_strict);
        self.close_declarations();
        if let Some(arguments) = arguments.filter(|_| shape.has_simple_parameters && !is_strict) {
            self.map_parameters(first, arguments);
        }
        implicit
    }

    /// A sloppy arguments object reads and writes the parameters, unless no code could tell.
    fn map_parameters(&mut self, first: u32, arguments: u32) {
        let arguments = &self.bindings[arguments as usize];
        let mut bindings = std::iter::successors(self.bindings.get(first as usize), |binding| {
            self.bindings.get(binding.next as usize)
        });
        if !arguments.escapes
            && !arguments.is_captured
            && !bindings.any(|binding| binding.kind == BindingKind::Parameter && binding.is_reassigned)
        {
            return;
        }
        let mut id = first;
        while let Some(binding) = self.bindings.get_mut(id as usize) {
            if binding.kind == BindingKind::Parameter {
                (binding.is_captured, binding.is_reassigned) = (true, true);
            }
            id = binding.next;
        }
    }

    /// Whether the current scope has an unresolved reference to a name.
    fn is_wanted(&mut self, name: Name) -> bool {
        self.chains(name).reference >= self.scope().first_reference
    }

    /// Implicit bindings are at the front of their scope's list.
    fn find_implicit(&self, kind: BindingKind) -> Option<u32> {
        let first = self.scopes[self.current as usize].first_binding;
        std::iter::successors(Some(first), |&id| Some(self.bindings.get(id as usize)?.next))
            .take_while(|&id| self.bindings.get(id as usize).is_some_and(|binding| binding.origin == Origin::Implicit))
            .find(|&id| self.bindings[id as usize].kind == kind)
    }

    /// Finds or makes an implicit binding, unless a declaration has taken its name. `var arguments` only restates it.
    fn implicit_binding(&mut self, name: Name, kind: BindingKind) -> Option<u32> {
        if let Some(id) = self.own_binding(name) {
            let binding = &mut self.bindings[id as usize];
            let is_plain_var = binding.kind == BindingKind::Var && binding.origin == Origin::Declaration;
            return (kind == BindingKind::Arguments && is_plain_var).then(|| {
                binding.kind = kind;
                id
            });
        }
        Some(self.find_implicit(kind).unwrap_or_else(|| {
            let id = self.prepend_binding(name, kind);
            self.bindings[id as usize].origin = Origin::Implicit;
            id
        }))
    }

    fn close_implicit(&mut self, name: Name, kind: BindingKind) -> Option<u32> {
        let fact = self.replayed_fact();
        let start = self.scope().start;
        let is_named_by_eval = kind == BindingKind::FunctionName && self.has_eval_since(start);
        let id = if fact & EXISTS != 0 || is_named_by_eval || self.is_wanted(name) {
            self.implicit_binding(name, kind)
        } else {
            self.find_implicit(kind)
        };
        match id {
            Some(id) => self.close_binding(id, fact),
            None => self.record_fact(0),
        }
        id
    }

    fn replayed_fact(&mut self) -> u8 {
        match &mut self.facts {
            Facts::Recorded(_) => 0,
            Facts::Replayed { summaries, next } => {
                *next += 1;
                summaries.facts[*next - 1]
            }
        }
    }

    fn record_fact(&mut self, fact: u8) {
        if let Facts::Recorded(facts) = &mut self.facts {
            facts.push(fact);
        }
    }

    fn close_binding(&mut self, id: u32, fact: u8) {
        self.resolve_references(id);
        let ScopeData { start, kind, .. } = *self.scope();
        let is_open_to_eval = self.has_eval_since(start);
        let binding = &mut self.bindings[id as usize];
        binding.is_captured |= fact & CAPTURED != 0 || is_open_to_eval || kind == ScopeKind::ClassBody;
        binding.is_reassigned |= fact & REASSIGNED != 0 || is_open_to_eval && binding.kind.is_mutable();
        let fact = EXISTS | (u8::from(binding.is_captured) * CAPTURED) | (u8::from(binding.is_reassigned) * REASSIGNED);
        self.record_fact(fact);
    }

    /// Gives a binding of the current scope the references to its name since the scope opened.
    fn resolve_references(&mut self, id: u32) {
        let ScopeData { first_reference, function, .. } = *self.scope();
        let name = self.bindings[id as usize].name;
        let mut next = self.chains(name).reference;
        let binding = &mut self.bindings[id as usize];
        while next >= first_reference {
            let reference = &mut self.references[next as usize];
            (reference.binding, reference.is_pending) = (id, false);
            binding.is_captured |=
                self.scopes.get(reference.scope as usize).is_none_or(|scope| scope.function != function);
            binding.escapes |= reference.access != Access::Inspect;
            match reference.access {
                Access::Read | Access::Inspect | Access::Probe | Access::Declare | Access::Bind => {}
                Access::InitializeVar => {
                    binding.is_reassigned |= binding.has_value || binding.kind != BindingKind::Var;
                    binding.has_value = true;
                }
                Access::Assign => binding.is_reassigned |= binding.kind.is_mutable(),
            }
            next = reference.previous;
        }
        self.chains[name.index()].reference = next;
    }

    fn close_declarations(&mut self) {
        let ScopeData { kind, start, parent, first_binding, .. } = *self.scope();
        if matches!(kind, ScopeKind::Function | ScopeKind::Body) {
            while self.sloppy_evals.pop_if(|position| *position >= start).is_some() {
                self.scope().is_extensible = true;
            }
        }
        let mut id = first_binding;
        while let Some(binding) = self.bindings.get(id as usize) {
            let (name, shadowed, next) = (binding.name, binding.shadowed, binding.next);
            if binding.origin == Origin::Implicit {
                self.bindings[id as usize].is_captured |= kind == ScopeKind::ClassBody;
            } else {
                self.chains(name).binding = shadowed;
                if !self.lives_outside(id) {
                    let fact = self.replayed_fact();
                    self.close_binding(id, fact);
                }
            }
            id = next;
        }
        self.current = parent;
    }

    /// Whether a binding is only a declaration of a global, or of a variable in the caller of `eval`.
    pub(super) fn lives_outside(&self, id: u32) -> bool {
        let binding = &self.bindings[id as usize];
        let scope = &self.scopes[binding.scope as usize];
        match scope.kind {
            ScopeKind::Script => binding.origin != Origin::Implicit,
            ScopeKind::Eval => binding.kind == BindingKind::Var && !scope.is_strict,
            _ => false,
        }
    }

    /// Annex B: a function in a block is also a `var`, unless that would clash with a declaration or a parameter.
    fn hoist_aliases(&mut self, has_arguments: bool) {
        let ScopeData { kind, parent, var_scope, .. } = *self.scope();
        let first = self.aliases.iter().rposition(|alias| alias.block < self.current).map_or(0, |last| last + 1);
        if first == self.aliases.len() {
            return;
        }
        for alias in self.aliases.split_off(first) {
            let Reference { name, position, .. } = self.references[alias.reference as usize];
            let innermost = self.chains(name).binding;
            let is_blocked = self.bindings.get(innermost as usize).is_some_and(|binding| {
                if binding.scope == self.current {
                    alias.block != self.current
                        && !matches!(binding.kind, BindingKind::Var | BindingKind::CatchParameter)
                        || kind == ScopeKind::Body
                            && self.bindings.get(binding.shadowed as usize).is_some_and(|outer| outer.scope == parent)
                } else {
                    kind == ScopeKind::Body && binding.scope == parent
                }
            });
            if is_blocked || name == Name::ARGUMENTS && has_arguments {
                continue;
            }
            if var_scope != self.current {
                self.aliases.push(alias);
                continue;
            }
            let id = self.own_binding(name).unwrap_or_else(|| {
                let id = self.add_binding(name, BindingKind::Var, position);
                self.bindings[id as usize].origin = Origin::Alias;
                id
            });
            self.bindings[id as usize].is_reassigned = true;
            self.references[alias.reference as usize].binding = id;
        }
    }

    /// Moves the facts of the function that just closed to the end of `store`.
    pub(crate) fn take_facts(&mut self, mark: Mark, store: &mut Vec<u8>) {
        if let Facts::Recorded(facts) = &mut self.facts {
            store.extend(facts.drain(mark.facts as usize..));
        }
    }

    /// Forgets the function that just closed, but for one reference to each of its free names.
    pub(crate) fn forget(&mut self, mark: Mark) {
        let mut kept = mark.references as usize;
        for index in mark.references as usize..self.references.len() {
            let reference = self.references[index];
            if !reference.is_pending {
                continue;
            }
            let head = &mut self.chains[reference.name.index()].reference;
            if reference.previous < mark.references {
                *head = kept as u32;
                self.references[kept] = Reference { scope: NONE, ..reference };
                kept += 1;
            } else if reference.access == Access::Assign {
                self.references[*head as usize].access = Access::Assign;
            }
        }
        self.references.truncate(kept);
        self.scopes.truncate(mark.scopes as usize);
        self.bindings.truncate(mark.bindings as usize);
    }
}

impl BindingKind {
    fn is_mutable(self) -> bool {
        use BindingKind::{Arguments, CatchParameter, Function, Let, Parameter, Var};
        matches!(self, Var | Let | Function | Parameter | CatchParameter | Arguments)
    }
}
