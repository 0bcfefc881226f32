//! Once all scopes are closed: lays out their records and settles where each reference of the kept code leads.

use std::sync::Arc;

use hashbrown::HashMap;

use super::{Access, Binder, NONE, Origin, Reference};
use crate::enclosing::{Enclosing, Record, Variable};
use crate::error::{Error, ErrorKind};
use crate::names::{Name, Names};
use crate::scope::{
    Binding, BindingId, BindingKind, OuterDeclaration, OuterKind, Resolution, Scope, ScopeId, ScopeKind, Scopes, Site,
    Slot, Target,
};
use crate::text::Span;

fn unbound(target: Target) -> Resolution {
    Resolution {
        target,
        kind: BindingKind::Var,
        is_reassigned: true,
        is_exported: false,
        needs_tdz_check: false,
        is_dynamic: false,
    }
}

/// A function's own name lies outside its scope, so the variables that `eval` adds to that scope hide it.
fn floor(level: u32, kind: BindingKind, is_extensible: bool) -> u32 {
    level - u32::from(kind == BindingKind::FunctionName && is_extensible)
}

fn error(names: &Names, name: Name, start: u32, message: impl Fn(&str) -> String) -> Error {
    let text = names.text(name);
    Error { kind: ErrorKind::Syntax, message: message(text), span: Span { start, end: start + text.len() as u32 } }
}

/// The outer record's slot for a name that the parsed code does not declare.
fn find_outside(outer: &Enclosing, name: &str) -> (Resolution, u32) {
    for (record, position) in outer.records() {
        if let Some(variable) = record.variables.get(name) {
            let resolution = Resolution {
                target: Target::Slot(record.slot(variable.index)),
                kind: variable.kind,
                is_reassigned: variable.is_reassigned,
                is_exported: variable.is_exported,
                needs_tdz_check: position < variable.initialized_at,
                is_dynamic: false,
            };
            return (resolution, floor(record.level, variable.kind, record.dynamic_object().is_some()));
        }
    }
    (unbound(Target::Global), 0)
}

/// Where a `var` of a script or of sloppy `eval` goes; `None` if a lexical declaration is in its way.
fn find_home(outer: &Enclosing, name: &str) -> Option<Target> {
    for (record, _) in outer.records() {
        match record.variables.get(name).map(|variable| (variable.kind, variable.index)) {
            None | Some((BindingKind::CatchParameter | BindingKind::FunctionName, _)) => {}
            Some((BindingKind::Var | BindingKind::Parameter | BindingKind::Arguments, index))
                if !record.guards_parameters =>
            {
                return Some(Target::Slot(record.slot(index)));
            }
            Some(_) => return None,
        }
        if let Some(object) = record.dynamic_object().filter(|object| !object.is_with) {
            return Some(Target::EvalVariable(object.slot));
        }
    }
    Some(Target::Global)
}

/// Counts the steps of the work here, and now and then asks whether to go on.
struct Pace<'p> {
    steps: usize,
    /// The size of the tables that are being made.
    bytes: usize,
    poll: &'p mut dyn FnMut(usize) -> bool,
}

impl Pace<'_> {
    #[inline]
    fn step(&mut self) -> Result<(), Error> {
        self.steps += 1;
        if self.steps.is_multiple_of(1024) && !(self.poll)(self.bytes) {
            return Err(Error {
                kind: ErrorKind::Aborted,
                message: "Parsing was aborted".into(),
                span: Span::default(),
            });
        }
        Ok(())
    }
}

impl Binder {
    pub(crate) fn finish(
        self,
        names: &Names,
        outer: &Enclosing,
        poll: &mut dyn FnMut(usize) -> bool,
    ) -> Result<Scopes, Error> {
        let bytes = self.bindings.len() * size_of::<Binding>()
            + self.scopes.len() * size_of::<Scope>()
            + self.references.len() * size_of::<Site>();
        let pace = &mut Pace { steps: 0, bytes, poll };
        let bindings = self.bindings.iter().map(|binding| Binding {
            name: binding.name,
            kind: binding.kind,
            slot: None,
            is_reassigned: binding.is_reassigned,
            is_exported: binding.is_exported,
            starts_uninitialized: binding.is_captured
                && binding.initialized_at > 0
                && binding.kind != BindingKind::Import,
            copied_from: (binding.copied_from != NONE).then_some(BindingId(binding.copied_from)),
            next: None,
        });
        let mut result = Scopes { bindings: bindings.collect(), outer_level: outer.level(), ..Scopes::default() };
        self.lay_out_scopes(names, outer, &mut result, pace)?;
        let homes = self.declare_outside(names, outer, &mut result, pace)?;

        let mut outside = vec![None; names.count()];
        result.sites.reserve_exact(self.references.len());
        for reference in &self.references {
            pace.step()?;
            let Reference { name, position, scope, binding, .. } = *reference;
            let (mut resolution, floor) = if reference.is_pending {
                let is_private = names.text(name).starts_with('#');
                if scope == NONE && !is_private {
                    (unbound(Target::Absent), NONE)
                } else {
                    match *outside[name.index()].get_or_insert_with(|| find_outside(outer, names.text(name))) {
                        (Resolution { target: Target::Global, .. }, _) if is_private => {
                            let message =
                                |name: &str| format!("Private field '{name}' must be declared in an enclosing class");
                            return Err(error(names, name, position, message));
                        }
                        (Resolution { target: Target::Global, .. }, _) if reference.access == Access::Probe => {
                            (unbound(Target::Absent), NONE)
                        }
                        found => found,
                    }
                }
            } else if binding == NONE || scope == NONE {
                (unbound(Target::Absent), NONE)
            } else if self.lives_outside(binding) {
                (unbound(homes[binding as usize]), NONE)
            } else {
                self.resolve_inside(reference, &mut result)
            };
            let dynamic_level = result.scopes.get(scope as usize).map_or(0, |scope| scope.enclosing.dynamic_level());
            resolution.is_dynamic = dynamic_level > floor && resolution.kind.is_named_by_identifiers();
            result.sites.push(Site { resolution, scope: ScopeId(scope), position, floor });
        }
        Ok(result)
    }

    fn resolve_inside(&self, reference: &Reference, result: &mut Scopes) -> (Resolution, u32) {
        let data = &self.bindings[reference.binding as usize];
        let binding = &mut result.bindings[reference.binding as usize];
        let is_declaration = matches!(reference.access, Access::Declare | Access::Bind);
        let needs_tdz_check = !is_declaration
            && data.initialized_at > 0
            && self.earliest_run(reference, data.scope) < data.initialized_at;
        binding.starts_uninitialized |= needs_tdz_check && data.kind != BindingKind::Import;
        let resolution = Resolution {
            target: binding.slot.map_or(Target::Local(BindingId(reference.binding)), Target::Slot),
            kind: data.kind,
            is_reassigned: data.is_reassigned,
            is_exported: data.is_exported,
            needs_tdz_check,
            is_dynamic: false,
        };
        let scope = &result.scopes[data.scope as usize];
        (
            resolution,
            if reference.access == Access::Bind { NONE } else { floor(scope.level, data.kind, scope.is_extensible) },
        )
    }

    /// The earliest point of the function that `scope` is in at which a reference can run.
    fn earliest_run(&self, reference: &Reference, scope: u32) -> u32 {
        let owner = self.scopes[scope as usize].function;
        let (mut position, mut function) = (reference.position, self.scopes[reference.scope as usize].function);
        while function != owner {
            let inner = &self.scopes[function as usize];
            (position, function) = (inner.created_at, self.scopes[inner.parent as usize].function);
        }
        position
    }

    fn binding_ids(&self, scope: u32) -> impl Iterator<Item = u32> {
        let first = self.scopes[scope as usize].first_binding;
        std::iter::successors(Some(first), |&id| Some(self.bindings.get(id as usize)?.next))
            .take_while(|&id| id != NONE)
    }

    /// Lays out each scope after its parent.
    fn lay_out_scopes(
        &self,
        names: &Names,
        outer: &Enclosing,
        result: &mut Scopes,
        pace: &mut Pace,
    ) -> Result<(), Error> {
        let mut scopes: Vec<Option<Scope>> = vec![None; self.scopes.len()];
        let mut waiting = Vec::new();
        for first in 0..scopes.len() {
            let mut id = first;
            while let Some(None) = scopes.get(id) {
                waiting.push(id);
                id = self.scopes[id].parent as usize;
            }
            while let Some(id) = waiting.pop() {
                let data = &self.scopes[id];
                let (enclosing, is_past_function) = match scopes.get(data.parent as usize) {
                    Some(Some(parent)) => {
                        (parent.enclosing_at(data.created_at), parent.is_past_function || data.function == id as u32)
                    }
                    _ => (outer.clone(), true),
                };
                scopes[id] =
                    Some(self.lay_out(id as u32, enclosing, is_past_function, names, &mut result.bindings, pace)?);
            }
        }
        result.scopes = scopes.into_iter().flatten().collect();
        Ok(())
    }

    fn lay_out(
        &self,
        id: u32,
        outer: Enclosing,
        is_past_function: bool,
        names: &Names,
        bindings: &mut [Binding],
        pace: &mut Pace,
    ) -> Result<Scope, Error> {
        pace.step()?;
        let data = &self.scopes[id as usize];
        let is_with = data.kind == ScopeKind::With;
        let is_dynamic = is_with || data.is_extensible;
        let level = outer.level() + 1;
        let mut slot_count = u32::from(is_dynamic);
        let mut variables = HashMap::new();
        let (mut first_binding, mut last) = (None, NONE);
        for id in self.binding_ids(id).filter(|&id| !self.lives_outside(id)) {
            pace.step()?;
            match std::mem::replace(&mut last, id) {
                NONE => first_binding = Some(BindingId(id)),
                previous => bindings[previous as usize].next = Some(BindingId(id)),
            }
            let super::BindingData { name, kind, initialized_at, is_captured, is_reassigned, is_exported, .. } =
                self.bindings[id as usize];
            if is_captured {
                bindings[id as usize].slot = Some(Slot { level, index: slot_count });
                variables.insert(
                    names.text(name).into(),
                    Variable { index: slot_count, initialized_at, kind, is_reassigned, is_exported },
                );
                slot_count += if matches!(kind, BindingKind::PrivateAccessor { .. }) { 2 } else { 1 };
            }
        }
        let enclosing = if slot_count == 0 {
            outer
        } else {
            let dynamic_level = if is_dynamic { level } else { outer.dynamic_level() };
            let guards_parameters = data.has_parameter_expressions;
            let record = Record { outer, level, dynamic_level, is_with, guards_parameters, variables };
            Enclosing { record: Some(Arc::new(record)), position: 0 }
        };
        Ok(Scope {
            kind: data.kind,
            level: enclosing.level(),
            slot_count,
            is_extensible: data.is_extensible,
            is_strict: data.is_strict,
            has_using: data.has_using,
            has_await_using: data.has_await_using,
            first_binding,
            enclosing,
            is_past_function: is_past_function && slot_count == 0,
        })
    }

    /// Lists the declarations that live outside the parsed code, and returns the targets of their bindings.
    fn declare_outside(
        &self,
        names: &Names,
        outer: &Enclosing,
        result: &mut Scopes,
        pace: &mut Pace,
    ) -> Result<Vec<Target>, Error> {
        let mut homes = Vec::new();
        for id in self.binding_ids(0).filter(|&id| self.lives_outside(id)) {
            pace.step()?;
            let binding = &self.bindings[id as usize];
            let kind = match (binding.kind, binding.origin) {
                (BindingKind::Var, Origin::Alias) => OuterKind::BlockFunction,
                (BindingKind::Var, Origin::PlainFunction | Origin::OtherFunction) => OuterKind::Function,
                (BindingKind::Var, _) => OuterKind::Var,
                (BindingKind::Let, _) => OuterKind::Let,
                _ => OuterKind::Const,
            };
            let home = match find_home(outer, names.text(binding.name)) {
                Some(home) => home,
                None if kind == OuterKind::BlockFunction => Target::Absent,
                None => {
                    let message = |name: &str| format!("Identifier '{name}' has already been declared");
                    return Err(error(names, binding.name, binding.position, message));
                }
            };
            homes.resize(self.bindings.len(), Target::Absent);
            homes[id as usize] = home;
            let object = match home {
                Target::Global => None,
                Target::EvalVariable(slot) => Some(slot),
                _ => continue,
            };
            result.outer_declarations.push(OuterDeclaration { name: binding.name, kind, object });
        }
        Ok(homes)
    }
}

impl BindingKind {
    /// Whether a property of a dynamic object can hide such a binding.
    fn is_named_by_identifiers(self) -> bool {
        use BindingKind::*;
        matches!(
            self,
            Var | Let
                | Const
                | Function
                | Parameter
                | CatchParameter
                | Import
                | NamespaceImport
                | FunctionName
                | Arguments
        )
    }
}
