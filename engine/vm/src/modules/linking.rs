//! Linking gives each import the exporter's binding. No script runs meanwhile, so a whole graph is linked at once:
//! all scopes, then all imports, then all hoisted functions.

use super::loading::{Step, throw_along};
use super::{ModuleId, Part, Status, namespace};
use crate::{Binding, CellType, Intrinsic, Result, Scope, Value, Vm};
use hashbrown::{HashMap, HashSet};
use windlass_bytecode::Text;
use windlass_bytecode::module::Module;

pub(super) enum Resolved {
    Found(Binding),
    Missing,
    Ambiguous,
}

impl Vm {
    /// Links a loaded module and all that it imports. If that fails, none of them has been linked.
    pub fn link_module(&mut self, root: ModuleId) -> Result<()> {
        if root.status(self) < Status::Loaded {
            let name = root.name(self);
            return Err(self.type_error(format_args!("Module '{name}' has not been loaded")));
        }
        let (order, importers) = unlinked(self, root)?;
        for &id in &order {
            make_scope(self, id)?;
        }
        for &id in &order {
            link_imports(self, id, &importers)?;
        }
        namespace::fill_all(self)?;
        for &id in &order {
            let (code, scope) = code_and_scope(self, id);
            self.run_top_level(code.hoist.clone(), scope, Value::UNDEFINED)?;
        }
        order.into_iter().for_each(|id| id.record(self).status = Status::Linked);
        Ok(())
    }
}

/// The unlinked modules that `root` leads to, each after its dependencies, and the import that first led to each.
fn unlinked(vm: &mut Vm, root: ModuleId) -> Result<(Vec<ModuleId>, HashMap<ModuleId, Step>)> {
    let (mut order, mut importers) = (Vec::new(), HashMap::new());
    let mut path = Vec::from_iter((root.status(vm) == Status::Loaded).then_some((root, 0)));
    while let Some((id, index)) = path.pop() {
        let Some(next) = id.dependency(vm, index) else {
            order.push(id);
            continue;
        };
        path.push((id, index + 1));
        if next != root && next.status(vm) == Status::Loaded && importers.try_insert(next, (id, index)).is_ok() {
            path.push((next, 0));
        }
        vm.poll()?;
    }
    Ok((order, importers))
}

pub(super) fn code_and_scope(vm: &mut Vm, id: ModuleId) -> (std::sync::Arc<Module>, Value) {
    (id.code(vm).expect("only code is linked and run"), id.get(vm, Part::Scope).unwrap_or(Value::UNDEFINED))
}

fn make_scope(vm: &mut Vm, id: ModuleId) -> Result<()> {
    let (code, scope) = code_and_scope(vm, id);
    if code.scope_size == 0 || !scope.is_undefined() {
        return Ok(());
    }
    let scope = Scope::new(vm, Value::UNDEFINED, code.scope_size, Value::HOLE)?;
    for export in &code.local_exports {
        let binding = Binding::new(vm, Value::HOLE);
        scope.set(vm, export.slot, binding.into());
    }
    id.set(vm, Part::Scope, scope);
    vm.poll()
}

fn link_imports(vm: &mut Vm, id: ModuleId, importers: &HashMap<ModuleId, Step>) -> Result<()> {
    let (code, scope) = code_and_scope(vm, id);
    let find = |vm: &mut Vm, request: u32, name: Option<&Text>, position: u32| {
        let (exporter, specifier) = (exporter(vm, id, request), &code.requests[request as usize].specifier);
        let Some(name) = name else { return Ok(namespace::binding(vm, exporter)) };
        let problem = match resolve_export(vm, exporter, name)? {
            Resolved::Found(binding) => return Ok(binding),
            Resolved::Missing => "does not provide an export named",
            Resolved::Ambiguous => "contains conflicting star exports for name",
        };
        let mut path: Vec<Step> =
            std::iter::successors(importers.get(&id), |step| importers.get(&step.0)).copied().collect();
        path.reverse();
        let (message, at) =
            (format!("The requested module '{specifier}' {problem} '{name}'"), (code.source().clone(), position));
        Err(throw_along(vm, Intrinsic::SyntaxErrorPrototype, message, Some(at), &path))
    };
    for export in code.indirect_exports.iter().filter(|export| export.imported.is_some()) {
        find(vm, export.request, export.imported.as_ref(), export.position)?;
        vm.poll()?;
    }
    for import in &code.imports {
        vm.poll()?;
        let binding = find(vm, import.request, import.name.as_ref(), import.position)?;
        Scope::assume(scope).set(vm, import.slot, if import.name.is_some() { binding.into() } else { binding.get() });
    }
    Ok(())
}

pub(super) fn exporter(vm: &mut Vm, importer: ModuleId, request: u32) -> ModuleId {
    importer.dependency(vm, request as usize).expect("the module is loaded")
}

fn local_binding(vm: &mut Vm, id: ModuleId, slot: u32) -> Option<Binding> {
    id.get(vm, Part::Scope).map(|scope| Binding::assume(Scope::assume(scope).get(slot)))
}

/// ResolveExport: the one binding, if there is just one, that all the ways from a module's export lead to.
pub(super) fn resolve_export(vm: &mut Vm, id: ModuleId, name: &Text) -> Result<Resolved> {
    if let Some(slot) = id.code(vm).and_then(|code| code.local_export(name).map(|export| export.slot)) {
        return Ok(local_binding(vm, id, slot).map_or(Resolved::Missing, Resolved::Found));
    }
    let (mut pending, mut visited, mut found) = (vec![(id, name.clone())], HashSet::new(), None);
    while let Some((id, name)) = pending.pop() {
        vm.poll()?;
        if !visited.insert((id, name.clone())) {
            continue;
        }
        let binding = match id.code(vm) {
            None => namespace::listed_binding(vm, id, &name),
            Some(code) => match (code.local_export(&name), code.indirect_export(&name)) {
                (Some(export), _) => local_binding(vm, id, export.slot),
                (_, Some(export)) => {
                    let next = exporter(vm, id, export.request);
                    pending.extend(export.imported.clone().map(|imported| (next, imported)));
                    export.imported.is_none().then(|| namespace::binding(vm, next))
                }
                _ if name == "default".into() => None,
                _ => {
                    pending.extend(code.star_exports.iter().map(|&request| (exporter(vm, id, request), name.clone())));
                    None
                }
            },
        };
        if binding.is_some_and(|binding| *found.get_or_insert(binding) != binding) {
            return Ok(Resolved::Ambiguous);
        }
    }
    Ok(found.map_or(Resolved::Missing, Resolved::Found))
}
