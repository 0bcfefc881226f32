//! Scope analysis, done while parsing.
//!
//! Each name heads two chains: its bindings in the open scopes, innermost first, and its unresolved references, latest
//! first. A scope that closes takes from the head of each of its names the references made since it opened. So
//! declaring and resolving take constant time, and no scope has a table.
//!
//! Open scopes have rising ids. An arrow function's scope opens after its parameters were read, and adopts what they
//! contain, so closed scopes are in no particular order.

mod close;
mod finish;

use std::sync::Arc;

use crate::ast::FunctionKind;
use crate::names::Name;
use crate::scope::{BindingKind, ReferenceId, ScopeId, ScopeKind};
use crate::summary::Summaries;

const NONE: u32 = u32::MAX;
/// As [`BindingData::initialized_at`]: every reference needs a check.
const NEVER: u32 = u32::MAX;

struct ScopeData {
    kind: ScopeKind,
    parent: u32,
    /// The outermost scope of its function.
    function: u32,
    var_scope: u32,
    start: u32,
    /// For a function's scope: the earliest point of the outer function at which its closure exists.
    created_at: u32,
    first_reference: u32,
    first_binding: u32,
    last_binding: u32,
    is_strict: bool,
    is_extensible: bool,
    has_parameter_expressions: bool,
    has_using: bool,
    has_await_using: bool,
}

struct BindingData {
    name: Name,
    kind: BindingKind,
    scope: u32,
    next: u32,
    /// The next binding in its name's chain.
    shadowed: u32,
    /// The position of its first declaration.
    position: u32,
    /// Code before this point may find it uninitialized.
    initialized_at: u32,
    /// The position of the latest `var` that declares it.
    last_var: Option<u32>,
    copied_from: u32,
    is_captured: bool,
    is_reassigned: bool,
    is_exported: bool,
    /// Some reference does more than [`Access::Inspect`].
    escapes: bool,
    has_value: bool,
    origin: Origin,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Origin {
    Declaration,
    /// A function declaration other than a generator or an async one.
    PlainFunction,
    OtherFunction,
    /// Nothing but the `var` of a function in a block.
    Alias,
    /// One of the implicit bindings, which are not in their names' chains.
    Implicit,
}

/// What a reference does to its binding.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Access {
    Read,
    /// Reads `arguments` only to get its length or an element.
    Inspect,
    /// Reads a binding that need not exist.
    Probe,
    /// Declares it, or gives it its first value.
    Declare,
    /// Is tied to it from the start, so no dynamic object comes between them.
    Bind,
    /// A `var`'s initializer outside any loop.
    InitializeVar,
    Assign,
}

#[derive(Clone, Copy)]
struct Reference {
    name: Name,
    position: u32,
    /// `NONE` if it stands for the references of a dropped function.
    scope: u32,
    /// The next reference in its name's chain, which ends in reference 0.
    previous: u32,
    binding: u32,
    access: Access,
    is_pending: bool,
}

#[derive(Clone, Copy)]
struct Chains {
    binding: u32,
    reference: u32,
}

/// A function in a sloppy block that may also be a `var`.
struct Alias {
    reference: u32,
    block: u32,
}

/// How much there was when a function started.
#[derive(Clone, Copy)]
pub(crate) struct Mark {
    scopes: u32,
    bindings: u32,
    references: u32,
    facts: u32,
}

/// The last binding of the current scope at some time.
#[derive(Clone, Copy)]
pub(crate) struct LastBinding(u32);

/// The name is declared already.
pub(crate) struct Conflict;

/// What inner functions do to the bindings of the functions being parsed.
enum Facts {
    Recorded(Vec<u8>),
    Replayed { summaries: Arc<Summaries>, next: usize },
}

pub(crate) struct Binder {
    scopes: Vec<ScopeData>,
    bindings: Vec<BindingData>,
    references: Vec<Reference>,
    chains: Vec<Chains>,
    current: u32,
    aliases: Vec<Alias>,
    last_eval: Option<u32>,
    /// The positions of the sloppy `eval` calls whose variable scope is open.
    sloppy_evals: Vec<u32>,
    facts: Facts,
}

impl Binder {
    /// With `replay`, for a later parse of the function whose facts start at that offset.
    pub(crate) fn new(replay: Option<(Arc<Summaries>, u32)>) -> Self {
        let mut binder = Binder {
            scopes: Vec::new(),
            bindings: Vec::new(),
            references: Vec::with_capacity(32),
            chains: Vec::new(),
            current: NONE,
            aliases: Vec::new(),
            last_eval: None,
            sloppy_evals: Vec::new(),
            facts: match replay {
                Some((summaries, first)) => Facts::Replayed { summaries, next: first as usize },
                None => Facts::Recorded(Vec::new()),
            },
        };
        binder.site(0);
        binder
    }

    pub(crate) fn allocated_bytes(&self) -> usize {
        self.scopes.capacity() * size_of::<ScopeData>()
            + self.bindings.capacity() * size_of::<BindingData>()
            + self.references.capacity() * size_of::<Reference>()
            + self.chains.capacity() * size_of::<Chains>()
    }

    #[inline]
    fn chains(&mut self, name: Name) -> &mut Chains {
        if name.index() >= self.chains.len() {
            self.chains.resize(name.index() + 64, Chains { binding: NONE, reference: 0 });
        }
        &mut self.chains[name.index()]
    }

    fn scope(&mut self) -> &mut ScopeData {
        &mut self.scopes[self.current as usize]
    }

    pub(crate) fn current_kind(&self) -> ScopeKind {
        self.scopes[self.current as usize].kind
    }

    pub(crate) fn in_catch_parameter(&self) -> bool {
        self.current_kind() == ScopeKind::Catch
    }

    pub(crate) fn current_start(&self) -> u32 {
        self.scopes[self.current as usize].start
    }

    #[inline]
    pub(crate) fn mark(&self) -> Mark {
        Mark {
            scopes: self.scopes.len() as u32,
            bindings: self.bindings.len() as u32,
            references: self.references.len() as u32,
            facts: match &self.facts {
                Facts::Recorded(facts) => facts.len() as u32,
                Facts::Replayed { .. } => 0,
            },
        }
    }

    /// For an arrow function whose one parameter was just read as a reference.
    pub(crate) fn mark_before_last_reference(&self) -> Mark {
        Mark { references: self.references.len() as u32 - 1, ..self.mark() }
    }

    pub(crate) fn open(&mut self, kind: ScopeKind, start: u32, is_strict: bool) -> ScopeId {
        let id = self.scopes.len() as u32;
        let (function, var_scope) = match kind {
            ScopeKind::Script | ScopeKind::Module | ScopeKind::Eval | ScopeKind::Function => (id, id),
            ScopeKind::Body => (self.scope().function, id),
            _ => (self.scope().function, self.scope().var_scope),
        };
        self.scopes.push(ScopeData {
            kind,
            parent: self.current,
            function,
            var_scope,
            start,
            created_at: start,
            first_reference: self.references.len() as u32,
            first_binding: NONE,
            last_binding: NONE,
            is_strict,
            is_extensible: false,
            has_parameter_expressions: false,
            has_using: false,
            has_await_using: false,
        });
        self.current = id;
        ScopeId(id)
    }

    /// Opens the scope of a function, to which all that came since `mark` belongs.
    pub(crate) fn open_function(&mut self, mark: Mark, start: u32, created_at: u32, is_strict: bool) -> ScopeId {
        let outer = self.current;
        let outer_function = self.scopes.get(outer as usize).map_or(NONE, |scope| scope.function);
        let id = self.open(ScopeKind::Function, start, is_strict).0;
        (self.scope().created_at, self.scope().first_reference) = (created_at, mark.references);
        for scope in &mut self.scopes[mark.scopes as usize..id as usize] {
            if scope.parent == outer {
                scope.parent = id;
            }
            if scope.function == outer_function {
                scope.function = id;
            }
        }
        for reference in &mut self.references[mark.references as usize..] {
            if reference.scope == outer {
                reference.scope = id;
            }
        }
        ScopeId(id)
    }

    /// Continues a class initializer, whose pieces lie among the other elements.
    pub(crate) fn resume(&mut self, scope: ScopeId) {
        self.current = scope.0;
        self.scope().first_reference = self.references.len() as u32;
    }

    pub(crate) fn become_strict(&mut self) {
        self.scope().is_strict = true;
    }

    pub(crate) fn note_using(&mut self, is_await: bool) {
        self.scope().has_using = true;
        self.scope().has_await_using |= is_await;
    }

    /// Notes that the code at `position` may call `eval` directly, and so may name any binding around it.
    pub(crate) fn note_eval(&mut self, position: u32, may_declare: bool) {
        self.last_eval = Some(position);
        if may_declare {
            self.sloppy_evals.push(position);
        }
    }

    pub(crate) fn has_eval_since(&self, position: u32) -> bool {
        self.last_eval >= Some(position)
    }

    #[inline]
    pub(crate) fn reference(&mut self, name: Name, position: u32, access: Access) -> ReferenceId {
        let id = self.references.len() as u32;
        let previous = std::mem::replace(&mut self.chains(name).reference, id);
        let scope = self.current;
        self.references.push(Reference { name, position, scope, previous, binding: NONE, access, is_pending: true });
        ReferenceId(id)
    }

    /// Changes what a reference does, before any scope around it has closed.
    pub(crate) fn set_access(&mut self, reference: ReferenceId, access: Access) {
        self.references[reference.0 as usize].access = access;
    }

    /// A reference that is in no chain.
    fn bound_reference(&mut self, name: Name, position: u32, binding: u32) -> ReferenceId {
        let (scope, access) = (self.current, Access::Bind);
        self.references.push(Reference { name, position, scope, previous: 0, binding, access, is_pending: false });
        ReferenceId(self.references.len() as u32 - 1)
    }

    /// A reference to nothing, which only records a place in the code.
    pub(crate) fn site(&mut self, position: u32) -> ReferenceId {
        self.bound_reference(Name::UNDEFINED, position, NONE)
    }

    fn new_binding(&mut self, scope: u32, name: Name, kind: BindingKind, position: u32) -> u32 {
        self.bindings.push(BindingData {
            name,
            kind,
            scope,
            next: NONE,
            shadowed: NONE,
            position,
            initialized_at: if matches!(kind, BindingKind::Let | BindingKind::Const | BindingKind::Import) {
                NEVER
            } else {
                0
            },
            last_var: None,
            copied_from: NONE,
            is_captured: false,
            is_reassigned: false,
            is_exported: false,
            escapes: false,
            has_value: false,
            origin: Origin::Declaration,
        });
        self.bindings.len() as u32 - 1
    }

    fn append_binding(&mut self, scope: u32, name: Name, kind: BindingKind, position: u32) -> u32 {
        let id = self.new_binding(scope, name, kind, position);
        let scope = &mut self.scopes[scope as usize];
        match std::mem::replace(&mut scope.last_binding, id) {
            NONE => scope.first_binding = id,
            last => self.bindings[last as usize].next = id,
        }
        id
    }

    fn prepend_binding(&mut self, name: Name, kind: BindingKind) -> u32 {
        let id = self.new_binding(self.current, name, kind, 0);
        match std::mem::replace(&mut self.scope().first_binding, id) {
            NONE => self.scope().last_binding = id,
            first => self.bindings[id as usize].next = first,
        }
        id
    }

    /// Adds a binding to the current scope and to the head of its name's chain.
    fn add_binding(&mut self, name: Name, kind: BindingKind, position: u32) -> u32 {
        let id = self.append_binding(self.current, name, kind, position);
        self.bindings[id as usize].shadowed = std::mem::replace(&mut self.chains(name).binding, id);
        id
    }

    /// The binding of a name in the current scope.
    fn own_binding(&mut self, name: Name) -> Option<u32> {
        let id = self.chains(name).binding;
        self.bindings.get(id as usize).is_some_and(|binding| binding.scope == self.current).then_some(id)
    }

    /// Follows a name's chain past the catch parameters of the current variable scope, which a `var` may cross.
    /// Returns the last of those and the binding after it.
    fn skip_catch_parameters(&mut self, name: Name) -> (u32, u32) {
        let var_scope = self.scope().var_scope;
        let (mut last, mut id) = (NONE, self.chains(name).binding);
        while let Some(binding) = self.bindings.get(id as usize)
            && binding.kind == BindingKind::CatchParameter
            && binding.scope > var_scope
        {
            (last, id) = (id, binding.shadowed);
        }
        (last, id)
    }

    fn var_binding(&mut self, name: Name, position: u32) -> Result<u32, Conflict> {
        let var_scope = self.scope().var_scope;
        let (above, id) = self.skip_catch_parameters(name);
        if let Some(binding) = self.bindings.get(id as usize).filter(|binding| binding.scope >= var_scope) {
            return if matches!(binding.kind, BindingKind::Var | BindingKind::Parameter) {
                Ok(id)
            } else {
                Err(Conflict)
            };
        }
        let new = self.append_binding(var_scope, name, BindingKind::Var, position);
        self.bindings[new as usize].shadowed = id;
        match above {
            NONE => self.chains(name).binding = new,
            _ => self.bindings[above as usize].shadowed = new,
        }
        Ok(new)
    }

    /// The reference may end up at a catch parameter or a `with` object rather than at the new variable.
    pub(crate) fn declare_var(&mut self, name: Name, position: u32) -> Result<ReferenceId, Conflict> {
        let id = self.var_binding(name, position)?;
        self.bindings[id as usize].last_var = Some(position);
        Ok(self.reference(name, position, Access::Declare))
    }

    fn lexical_binding(&mut self, name: Name, kind: BindingKind, position: u32) -> Result<u32, Conflict> {
        let ScopeData { kind: scope_kind, parent, var_scope, start, .. } = *self.scope();
        let innermost = self.chains(name).binding;
        if let Some(binding) = self.bindings.get(innermost as usize) {
            let is_parameter_of_this_body = binding.scope == parent
                && (scope_kind == ScopeKind::Body
                    || scope_kind == ScopeKind::Block && self.scopes[parent as usize].kind == ScopeKind::Catch);
            if binding.scope == self.current || is_parameter_of_this_body {
                return Err(Conflict);
            }
            let outer = self.skip_catch_parameters(name).1;
            if self
                .bindings
                .get(outer as usize)
                .is_some_and(|var| var.scope == var_scope && var.last_var >= Some(start))
            {
                return Err(Conflict);
            }
        }
        Ok(self.add_binding(name, kind, position))
    }

    pub(crate) fn declare_lexical(
        &mut self,
        name: Name,
        kind: BindingKind,
        position: u32,
    ) -> Result<ReferenceId, Conflict> {
        let id = self.lexical_binding(name, kind, position)?;
        self.bindings[id as usize].is_captured = matches!(kind, BindingKind::Import | BindingKind::NamespaceImport);
        Ok(self.bound_reference(name, position, id))
    }

    /// Returns whether the name is new.
    pub(crate) fn declare_parameter(&mut self, name: Name, position: u32) -> bool {
        let is_new = self.own_binding(name).is_none();
        if is_new {
            let id = self.add_binding(name, BindingKind::Parameter, position);
            self.bindings[id as usize].initialized_at = NEVER;
        }
        is_new
    }

    /// Ends the parameters. Without expressions among them, nothing can see them uninitialized.
    pub(crate) fn end_parameters(&mut self, has_expressions: bool) {
        self.scope().has_parameter_expressions = has_expressions;
        if !has_expressions {
            self.initialize_after(LastBinding(NONE), 0);
        }
    }

    /// Returns the references to its binding and to its Annex B `var`.
    pub(crate) fn declare_function(
        &mut self,
        name: Name,
        position: u32,
        is_plain: bool,
    ) -> Result<(ReferenceId, Option<ReferenceId>), Conflict> {
        let is_var = self.scope().var_scope == self.current && self.current_kind() != ScopeKind::Module;
        let is_legacy = !is_var && is_plain && !self.scope().is_strict;
        let id = match self.own_binding(name) {
            _ if is_var => self.var_binding(name, position)?,
            Some(id) if is_legacy && self.bindings[id as usize].origin == Origin::PlainFunction => id,
            _ => self.lexical_binding(name, BindingKind::Function, position)?,
        };
        let binding = &mut self.bindings[id as usize];
        binding.origin = if is_plain { Origin::PlainFunction } else { Origin::OtherFunction };
        binding.is_reassigned |= binding.has_value || binding.kind == BindingKind::Parameter;
        binding.has_value = true;
        let alias = is_legacy.then(|| self.bound_reference(name, position, NONE));
        self.aliases.extend(alias.map(|alias| Alias { reference: alias.0, block: self.current }));
        Ok((self.bound_reference(name, position, id), alias))
    }

    /// A getter and a setter may share a name: `completes_pair` says that the caller has seen just the other half.
    pub(crate) fn declare_private(
        &mut self,
        name: Name,
        kind: BindingKind,
        position: u32,
        completes_pair: bool,
    ) -> Result<ReferenceId, Conflict> {
        let id = match self.own_binding(name) {
            Some(id) if completes_pair && self.bindings[id as usize].kind == kind => id,
            Some(_) => return Err(Conflict),
            None => self.add_binding(name, kind, position),
        };
        Ok(self.bound_reference(name, position, id))
    }

    /// Declares a binding of a class body that only the returned reference, and copies of it, can reach.
    pub(crate) fn declare_hidden(&mut self, name: Name, kind: BindingKind, position: u32) -> ReferenceId {
        let id = self.prepend_binding(name, kind);
        self.bindings[id as usize].origin = Origin::Implicit;
        self.bound_reference(name, position, id)
    }

    /// Gives a slot to a module's binding.
    pub(crate) fn export(&mut self, name: Name, position: u32) -> Option<ReferenceId> {
        let id = self.own_binding(name)?;
        let binding = &mut self.bindings[id as usize];
        (binding.is_captured, binding.is_exported) = (true, true);
        Some(self.bound_reference(name, position, id))
    }

    pub(crate) fn last_binding(&mut self) -> LastBinding {
        LastBinding(self.scope().last_binding)
    }

    fn binding_after(&self, last: LastBinding) -> u32 {
        match last.0 {
            NONE => self.scopes[self.current as usize].first_binding,
            last => self.bindings[last as usize].next,
        }
    }

    /// The bindings declared in the current scope after `last` are initialized from `position` on. A `case` can be
    /// entered past a declaration, so there a position proves nothing.
    pub(crate) fn initialize_after(&mut self, last: LastBinding, position: u32) {
        if self.current_kind() == ScopeKind::Switch {
            return;
        }
        let mut id = self.binding_after(last);
        while let Some(binding) = self.bindings.get_mut(id as usize) {
            binding.initialized_at = binding.initialized_at.min(position);
            id = binding.next;
        }
    }
}

/// What [`Binder::close_function`] needs to know.
#[derive(Clone, Copy)]
pub(crate) struct FunctionShape {
    pub kind: FunctionKind,
    pub own_name: Option<Name>,
    pub has_simple_parameters: bool,
    /// It is direct `eval` code or an arrow function.
    pub inherits_this: bool,
}
