//! What scope analysis found: the scopes of the code that was kept, their bindings, and where each reference leads.
//!
//! A binding that no other function can see lives in a register. The others have a slot in their scope's record, which
//! is made each time the scope is entered; a scope without slots has no record. Records form a chain, and a record's
//! *level* is the length of the chain that ends in it, so a slot is `current level - slot.level` links away.
//! No record is ever searched by name: `with` and sloppy direct `eval` keep an ordinary object in slot 0.

use crate::enclosing::{Enclosing, Record};
use crate::names::Name;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ScopeId(pub(crate) u32);

/// Dense, from 0 to [`Scopes::binding_count`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BindingId(pub(crate) u32);

impl BindingId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ReferenceId(pub(crate) u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Slot {
    /// The level of the record, from 1.
    pub level: u32,
    pub index: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScopeKind {
    Script,
    Module,
    Eval,
    Function,
    /// The body of a function whose parameters contain expressions, or a class's static block.
    Body,
    Block,
    Switch,
    Catch,
    With,
    ClassName,
    ClassBody,
}

#[derive(Clone, Debug)]
pub struct Scope {
    pub kind: ScopeKind,
    /// The level of the innermost record inside this scope: its own, if it has one. 0 if there is none at all.
    pub level: u32,
    /// The size of its record. 0 means that it has none.
    pub slot_count: u32,
    /// Sloppy direct `eval` may add variables here. Slot 0 is to hold an object without a prototype for them.
    pub is_extensible: bool,
    pub is_strict: bool,
    /// It declares something with `using` or `await using`.
    pub has_using: bool,
    pub has_await_using: bool,
    pub(crate) first_binding: Option<BindingId>,
    /// The innermost record inside this scope.
    pub(crate) enclosing: Enclosing,
    /// That record is another function's, so the position in `enclosing` holds for all code in this scope.
    pub(crate) is_past_function: bool,
}

impl Scope {
    /// What surrounds the code at a position of this scope.
    pub(crate) fn enclosing_at(&self, position: u32) -> Enclosing {
        let position = if self.is_past_function { self.enclosing.position } else { position };
        Enclosing { record: self.enclosing.record.clone(), position }
    }
}

/// The kind says what to put in a binding on entering its scope.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BindingKind {
    /// Starts as `undefined`, or as [`Binding::copied_from`]. Functions at the top of a function or script are `Var`s.
    Var,
    Let,
    /// Also `using` and the inner name of a class.
    Const,
    /// A function declared in a block or at the top of a module. It is hoisted, so it is never uninitialized.
    Function,
    /// Of sloppy duplicates there is one binding; the last parameter wins.
    Parameter,
    /// The `e` of `catch (e)`. Those in a pattern are `Let`s.
    CatchParameter,
    /// A named import. Its slot leads to the exporter's variable, which may be uninitialized. Immutable.
    Import,
    /// `import * as name`. Its slot holds the namespace. Immutable.
    NamespaceImport,
    /// A function expression's own name: the callee. Assigning does nothing, or throws in strict code.
    FunctionName,
    /// The arguments object. Where code could tell that it is mapped, every parameter has a slot and is reassigned.
    Arguments,
    /// Starts uninitialized in a derived constructor. Top-level code other than direct `eval` has one too.
    This,
    NewTarget,
    HomeObject,
    /// The callee, for `super()`.
    ActiveFunction,
    /// Starts as a new private key.
    PrivateField,
    /// Holds the function. See [`Resolution::brand`].
    PrivateMethod {
        is_static: bool,
    },
    /// Takes two slots, for the getter and the setter; one that is missing stays `undefined`.
    PrivateAccessor {
        is_static: bool,
    },
    /// Starts as a new private key, which marks the objects that have the class's private methods.
    Brand,
    /// A computed field key or the instance initializer, stored while the class is defined.
    ClassValue,
}

#[derive(Clone, Debug)]
pub struct Binding {
    pub name: Name,
    pub kind: BindingKind,
    /// `None` unless it is captured.
    pub slot: Option<Slot>,
    /// It may be written after it got its first value. A `var` with one initializer outside any loop is not, so it
    /// is constant once it is not `undefined`.
    pub is_reassigned: bool,
    /// It is one of a module's local exports.
    pub is_exported: bool,
    /// Some reference may check it, so it must be marked uninitialized each time its scope is entered.
    pub starts_uninitialized: bool,
    /// For a `var` in a [`ScopeKind::Body`]: the parameter or arguments object of the same name.
    pub copied_from: Option<BindingId>,
    pub(crate) next: Option<BindingId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    /// A binding of the running function that is not captured.
    Local(BindingId),
    Slot(Slot),
    /// A global lexical variable or a property of the global object.
    Global,
    /// A property of the object in this slot. Only for the functions that sloppy direct `eval` declares.
    EvalVariable(Slot),
    /// Only where the syntax tree says so.
    Absent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Resolution {
    pub target: Target,
    /// `Var` unless the target is `Local` or `Slot`.
    pub kind: BindingKind,
    pub is_reassigned: bool,
    pub is_exported: bool,
    /// The binding may be uninitialized here. Means nothing where the reference declares it.
    pub needs_tdz_check: bool,
    /// The [`Scopes::dynamic_objects`] are to be asked before the target.
    pub is_dynamic: bool,
}

impl Resolution {
    /// Where the brand of a private method or accessor is.
    pub fn brand(&self) -> Option<Slot> {
        match (self.kind, self.target) {
            (
                BindingKind::PrivateMethod { is_static } | BindingKind::PrivateAccessor { is_static },
                Target::Slot(slot),
            ) => Some(Slot { level: slot.level, index: u32::from(is_static) }),
            _ => None,
        }
    }
}

/// An object that may have a property which hides a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DynamicObject {
    pub slot: Slot,
    /// A `with` object heeds `Symbol.unscopables` and is the `this` of calls. The others hold `eval`'s variables.
    pub is_with: bool,
}

/// A declaration of a script or of sloppy `eval` that lives outside it, and is made before the code runs.
#[derive(Clone, Copy, Debug)]
pub struct OuterDeclaration {
    pub name: Name,
    pub kind: OuterKind,
    /// The slot of the object to declare it on; `None` for a global.
    pub object: Option<Slot>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OuterKind {
    Var,
    Function,
    /// The `var` of a function in a block. Neither declared nor assigned if a global lexical variable has the name.
    BlockFunction,
    Let,
    Const,
}

/// A reference with its place in the code.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Site {
    pub resolution: Resolution,
    pub scope: ScopeId,
    pub position: u32,
    /// Only the dynamic objects of records above this level can hide the target.
    pub floor: u32,
}

#[derive(Debug, Default)]
pub struct Scopes {
    pub(crate) scopes: Vec<Scope>,
    pub(crate) bindings: Vec<Binding>,
    pub(crate) sites: Vec<Site>,
    pub(crate) outer_declarations: Vec<OuterDeclaration>,
    pub(crate) outer_level: u32,
}

impl Scopes {
    /// About how much memory the descriptions of the scope records take, which inner functions keep after the parse.
    pub fn record_bytes(&self) -> usize {
        let own = self.scopes.iter().filter(|scope| scope.slot_count > 0);
        own.filter_map(|scope| scope.enclosing.record.as_deref()).map(Record::bytes).sum()
    }

    pub fn scope(&self, id: ScopeId) -> &Scope {
        &self.scopes[id.0 as usize]
    }

    pub fn binding(&self, id: BindingId) -> &Binding {
        &self.bindings[id.index()]
    }

    pub fn binding_count(&self) -> usize {
        self.bindings.len()
    }

    /// A scope's bindings, without the [`outer_declarations`](Self::outer_declarations).
    pub fn bindings(&self, scope: ScopeId) -> impl Iterator<Item = (BindingId, &Binding)> {
        std::iter::successors(self.scope(scope).first_binding, |&id| self.binding(id).next)
            .map(|id| (id, self.binding(id)))
    }

    pub fn resolve(&self, reference: ReferenceId) -> Resolution {
        self.sites[reference.0 as usize].resolution
    }

    /// The objects between a dynamic reference and its target, innermost first.
    pub fn dynamic_objects(&self, reference: ReferenceId) -> Vec<DynamicObject> {
        let site = &self.sites[reference.0 as usize];
        let records = self.scope(site.scope).enclosing.records().map(|(record, _)| record);
        records
            .take_while(|record| record.dynamic_level > site.floor)
            .filter_map(|record| record.dynamic_object())
            .collect()
    }

    pub(crate) fn enclosing(&self, reference: ReferenceId) -> Enclosing {
        let site = &self.sites[reference.0 as usize];
        self.scope(site.scope).enclosing_at(site.position)
    }

    /// Each name once, in source order.
    pub fn outer_declarations(&self) -> &[OuterDeclaration] {
        &self.outer_declarations
    }

    /// The level of the record that the parsed function or `eval` code closes over.
    pub fn outer_level(&self) -> u32 {
        self.outer_level
    }
}
