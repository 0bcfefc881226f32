//! `import()` and `import.meta`.

use super::loading::kind_of;
use super::{ModuleId, Part, registry};
use crate::jobs::{Job, Reaction};
use crate::object::PLAIN;
use crate::promise::Promise;
use crate::{CellType, Closure, Completion, Object, Result, Value, Vm, key};
use std::sync::Arc;
use windlass_bytecode::Text;

fn start(vm: &mut Vm, id: ModuleId, promise: Promise) -> Result<()> {
    vm.load_module(id)?.react(vm, Reaction::new(on_loaded, [id.to_value(), promise.into()]));
    Ok(())
}

/// Takes the next step of an import. If the last one has failed, or this one does, the promise is rejected.
fn go_on(vm: &mut Vm, job: &Job, step: impl FnOnce(&mut Vm, ModuleId, Promise) -> Result<()>) -> Result<()> {
    let (id, promise) = (ModuleId::from_value(job.data[0]), Promise::assume(job.data[1]));
    let stepped = job.outcome.map_err(|error| vm.throw(error)).and_then(|_| step(vm, id, promise));
    reject_if_thrown(vm, promise, stepped)
}

pub(super) fn reject_if_thrown(vm: &mut Vm, promise: Promise, result: Result<()>) -> Result<()> {
    result.or_else(|throw| vm.catch(throw).and_then(|error| promise.reject(vm, error)))
}

fn on_loaded(vm: &mut Vm, job: &Job) -> Result<()> {
    go_on(vm, job, |vm, id, _| {
        vm.evaluate_module(id)?.react(vm, Reaction::new(on_evaluated, job.data));
        Ok(())
    })
}

fn on_evaluated(vm: &mut Vm, job: &Job) -> Result<()> {
    go_on(vm, job, |vm, id, promise| vm.module_namespace(id).and_then(|it| promise.resolve(vm, it.into())))
}

/// A loader cannot be interrupted, and it and its errors make several copies of a specifier.
const LONGEST_SPECIFIER: usize = 1 << 20;
const BYTES_PER_SPECIFIER_UNIT: usize = 16;

pub(crate) fn import(vm: &mut Vm, function: Value, specifier: Value, options: Value) -> Completion {
    let (promise, source) = (Promise::new(vm), Closure::assume(function).info().function().source.clone());
    let begin = |vm: &mut Vm| {
        let specifier = specifier.to_string(vm)?;
        if specifier.len() > LONGEST_SPECIFIER {
            return Err(vm.range_error("The module specifier is too long"));
        }
        vm.reserve(specifier.len() * BYTES_PER_SPECIFIER_UNIT)?;
        let specifier = specifier.to_rust(vm)?;
        let kind = kind_of(&attributes(vm, options)?).map_err(|(_, message)| vm.type_error(message))?;
        let id = vm.resolve_module(&specifier, source.referrer(), kind)?;
        start(vm, id, promise)
    };
    let begun = begin(vm);
    reject_if_thrown(vm, promise, begun).map(|()| promise.into())
}

/// The first few attributes in the options of `import()`, which are enough to judge them.
fn attributes(vm: &mut Vm, options: Value) -> Result<Vec<(Text, Text)>> {
    let object = |vm: &mut Vm, value: Value, what: &str| match value.as_object() {
        None if !value.is_undefined() => Err(vm.type_error(format_args!("The {what} of import() must be an object"))),
        object => Ok(object),
    };
    let Some(options) = object(vm, options, "second argument")? else { return Ok(Vec::new()) };
    let with = options.get(vm, key!("with"))?;
    let Some(with) = object(vm, with, "'with' option")? else { return Ok(Vec::new()) };
    let (mut attributes, mut are_strings) = (Vec::new(), true);
    with.for_each_enumerable(
        vm,
        |_, key| key.as_symbol().is_none(),
        |vm, key, value| {
            are_strings &= value.is_string();
            if attributes.len() < 2 {
                attributes.push((key.to_string().as_str().into(), vm.describe(value).as_str().into()));
            }
            Ok(())
        },
    )?;
    if are_strings { Ok(attributes) } else { Err(vm.type_error("Import attribute values must be strings")) }
}

pub(crate) fn import_meta(vm: &mut Vm, function: Value) -> Completion {
    let source = Arc::as_ptr(&Closure::assume(function).info().function().source);
    let id = registry(vm).by_source[&source.addr()];
    if let Some(meta) = id.get(vm, Part::Meta) {
        return Ok(meta);
    }
    let (meta, name) = (Object::new(vm, &PLAIN, None, &[]), id.name(vm));
    id.set(vm, Part::Meta, meta);
    registry(vm).loader.clone().map_or(Ok(()), |loader| loader.describe(vm, &name, meta))?;
    Ok(meta.into())
}

pub(crate) fn get_export(vm: &mut Vm, namespace: Value, name: Value) -> Completion {
    let (namespace, key) = (namespace.to_object(vm)?, name.to_key(vm)?);
    if !namespace.has_property(vm, key)? {
        return Err(vm.syntax_error(format_args!("The requested module does not provide an export named '{key}'")));
    }
    namespace.get(vm, key)
}
