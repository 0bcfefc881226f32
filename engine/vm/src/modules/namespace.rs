//! Namespace objects. Each export is an entry of the object's own table that holds the exporter's binding, in the order
//! of the names, so an ordinary read gives its current value.

use super::linking::{Resolved, exporter, resolve_export};
use super::{ModuleId, Part, Status, registry};
use crate::{Attributes, Binding, CellType, Class, Descriptor, Exotic, Key, List, Object, Property, Result, Value, Vm};
use crate::{key, name};
use hashbrown::{HashMap, HashSet};
use windlass_bytecode::Text;

pub static NAMESPACE: Class = Class::new("Module", 0).exotic(&Namespace);

struct Namespace;

impl Vm {
    /// The namespace object of a linked module.
    pub fn module_namespace(&mut self, id: ModuleId) -> Result<Object> {
        if id.status(self) < Status::Linked {
            let name = id.name(self);
            return Err(self.type_error(format_args!("Module '{name}' has not been linked")));
        }
        let namespace = binding(self, id);
        fill_all(self).map(|()| Object::assume(namespace.get()))
    }
}

/// The binding that holds a module's namespace. A new namespace stays empty until [`fill_all`], since it may hold others.
pub(super) fn binding(vm: &mut Vm, id: ModuleId) -> Binding {
    id.get(vm, Part::Namespace).map(Binding::assume).unwrap_or_else(|| {
        registry(vm).unfilled.push(id);
        create(vm, id)
    })
}

fn create(vm: &mut Vm, id: ModuleId) -> Binding {
    let namespace = Object::new_unique(vm, &NAMESPACE, None);
    let binding = Binding::new(vm, namespace.into());
    id.set(vm, Part::Namespace, binding);
    binding
}

pub(super) fn fill_all(vm: &mut Vm) -> Result<()> {
    while let Some(id) = registry(vm).unfilled.pop() {
        fill(vm, id).inspect_err(|_| registry(vm).unfilled.push(id))?;
    }
    Ok(())
}

fn fill(vm: &mut Vm, id: ModuleId) -> Result<()> {
    let (namespace, providers) = (Object::assume(binding(vm, id).get()), exported_names(vm, id)?);
    add_exports(vm, namespace, providers.keys().cloned().collect(), |vm, name| {
        Ok(if let Resolved::Found(binding) = resolve_export(vm, providers[name], name)? { Some(binding) } else { None })
    })
}

fn add_exports(
    vm: &mut Vm,
    namespace: Object,
    mut names: Vec<Text>,
    resolve: impl Fn(&mut Vm, &Text) -> Result<Option<Binding>>,
) -> Result<()> {
    names.sort_unstable_by(|left, right| left.units().cmp(right.units()));
    for name in &names {
        let key = Key::intern(vm, name);
        if let Some(binding) = resolve(vm, name)?.filter(|_| namespace.find_entry(vm, key).is_none()) {
            namespace.add_entry(vm, key, Property::data(binding, Attributes::WRITABLE | Attributes::ENUMERABLE))?;
        }
    }
    namespace.put(vm, key!("@@toStringTag"), name!("Module"), Attributes::empty())?;
    namespace.shape(vm).add_flags(crate::shape::ShapeFlags::ENUMERATES);
    namespace.ordinary_prevent_extensions(vm);
    Ok(())
}

fn string_keys(vm: &mut Vm, keys: List) -> Result<Vec<Text>> {
    let strings = keys.iter().filter(|key| key.as_symbol().is_none());
    strings.map(|&key| Ok(Key::from_word(key).to_value(vm).to_string(vm)?.units(vm)?.to_text())).collect()
}

/// Makes the namespace of a module that is only a list of exports, which is also where its bindings are kept.
pub(super) fn of_exports(vm: &mut Vm, id: ModuleId, exports: Object) -> Result<()> {
    let keys = exports.enumerable_keys(vm)?;
    let (names, namespace) = (string_keys(vm, keys)?, Object::assume(create(vm, id).get()));
    add_exports(vm, namespace, names, |vm, name| {
        let key = Key::intern(vm, name);
        exports.get(vm, key).map(|value| Some(Binding::new(vm, value)))
    })
}

pub(super) fn listed_binding(vm: &mut Vm, id: ModuleId, name: &Text) -> Option<Binding> {
    let (namespace, key) = (Object::assume(binding(vm, id).get()), Key::intern(vm, name));
    namespace.find_entry(vm, key).map(|(table, entry)| Binding::assume(table.value(entry)))
}

/// GetExportedNames, each with the module to resolve it from: the only one that has it, which saves a search through
/// all the star exports, or else the root.
fn exported_names(vm: &mut Vm, root: ModuleId) -> Result<HashMap<Text, ModuleId>> {
    let (mut providers, mut pending, mut visited) = (HashMap::new(), vec![root], HashSet::<ModuleId>::from([root]));
    let default = Text::from("default");
    while let Some(id) = pending.pop() {
        let names = if let Some(code) = id.code(vm) {
            let stars = code.star_exports.iter().map(|&request| exporter(vm, id, request));
            pending.extend(stars.filter(|&star| visited.insert(star)));
            let indirect = code.indirect_exports.iter().map(|export| export.name.clone());
            code.local_exports.iter().map(|export| export.name.clone()).chain(indirect).collect()
        } else {
            let keys = Object::assume(binding(vm, id).get()).own_keys(vm)?;
            string_keys(vm, keys)?
        };
        for name in names.into_iter().filter(|name| id == root || *name != default) {
            providers.entry(name).and_modify(|provider| *provider = root).or_insert(id);
        }
        vm.poll()?;
    }
    Ok(providers)
}

impl Exotic for Namespace {
    fn intercepts(&self, key: Key) -> bool {
        key.as_symbol().is_none()
    }

    fn get_own_property(&self, vm: &mut Vm, object: Object, key: Key) -> Result<Option<Property>> {
        match object.ordinary_get_own_property(vm, key) {
            Some(property) if property.value.is_hole() => {
                Err(vm.reference_error(format_args!("Cannot access '{key}' before initialization")))
            }
            property => Ok(property),
        }
    }

    fn define_own_property(&self, vm: &mut Vm, object: Object, key: Key, descriptor: Descriptor) -> Result<bool> {
        let Some(current) = self.get_own_property(vm, object, key)? else { return Ok(false) };
        Ok(descriptor.writable != Some(false)
            && descriptor.is_compatible(vm, false, Some(current))?
            && descriptor.value.unwrap_or(current.value).same_value(vm, current.value)?)
    }

    fn has_property(&self, vm: &mut Vm, object: Object, key: Key) -> Result<bool> {
        Ok(object.find_entry(vm, key).is_some())
    }

    fn set(&self, _: &mut Vm, _: Object, _: Key, _: Value, _: Value) -> Result<bool> {
        Ok(false)
    }

    fn own_keys(&self, vm: &mut Vm, object: Object) -> Result<List> {
        let (mut keys, table) = (List::new(), object.table().expect("a unique object has a table"));
        for key in table.entries().map(|entry| table.key(entry)).filter(|&key| !Key::from_word(key).is_private()) {
            keys.push(vm, key)?;
        }
        Ok(keys)
    }
}
