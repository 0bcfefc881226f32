//! Loading a graph. The loader is asked for a module's imports as soon as that module is here, so that a host can fetch
//! many at once. A [`Load`] follows behind, depth first, and waits wherever a module has yet to come; so the failure
//! that it reports is the first in source order, and its stack is the chain of imports that led there.

use super::{Definition, LoadError, Loader, ModuleId, ModuleKind, Part, Status, registry};
use crate::promise::Promise;
use crate::{CellType, Intrinsic, JsString, Object, Result, Throw, Value, Vm, key};
use hashbrown::HashSet;
use std::sync::Arc;
use windlass_bytecode::{CompileError, Source, Text};

/// How many importers an error message names.
const NAMED_IMPORTERS: usize = 10;

/// A [`LoadError`] that holds no value.
pub(super) enum Failure {
    Missing(String),
    Compile(CompileError),
}

/// A module, and which of its requests is being followed.
pub(super) type Step = (ModuleId, usize);

pub(super) struct Load {
    root: ModuleId,
    path: Vec<Step>,
    visited: HashSet<ModuleId>,
}

type Answer = std::result::Result<Definition, LoadError>;

impl Vm {
    /// The module that a specifier means to the module or script called `referrer`.
    pub fn resolve_module(&mut self, specifier: &str, referrer: &str, kind: ModuleKind) -> Result<ModuleId> {
        match resolve(self, specifier, referrer) {
            Ok(name) => ModuleId::named(self, &name, kind),
            Err(error) => Err(throw_failure(self, error, specifier, &[])),
        }
    }

    /// Answers for a module that the loader put off, or supplies one that nobody has asked for. A module that is here
    /// already stays as it is.
    pub fn provide_module(&mut self, name: &str, kind: ModuleKind, answer: Answer) -> Result<ModuleId> {
        let id = ModuleId::named(self, name, kind)?;
        if id.status(self) < Status::Defined {
            define(self, id, answer)?;
            advance_all(self)?;
        }
        Ok(id)
    }

    /// Loads a module and all that it imports. The promise is settled on return unless the loader has put one off.
    pub fn load_module(&mut self, root: ModuleId) -> Result<Promise> {
        if let Some(promise) = root.get(self, Part::Loading) {
            return Ok(Promise::assume(promise));
        }
        let promise = Promise::new(self);
        root.set(self, Part::Loading, promise);
        registry(self).loads.push(Load { root, path: Vec::new(), visited: HashSet::new() });
        advance_all(self).map(|()| promise)
    }
}

/// Gives up the loads in progress, so that the next import asks the loader again.
pub(super) fn abandon_loads(vm: &mut Vm) {
    let modules = registry(vm);
    // A load that needs one of these asks for its imports when it gets there.
    modules.undiscovered.clear();
    let requested = modules.records.iter_mut().filter(|record| record.status == Status::Requested);
    requested.for_each(|record| record.status = Status::Absent);
    std::mem::take(&mut modules.loads).into_iter().for_each(|load| load.root.set(vm, Part::Loading, Value::HOLE));
}

fn loader(vm: &mut Vm) -> std::result::Result<Arc<dyn Loader>, LoadError> {
    registry(vm).loader.clone().ok_or_else(|| LoadError::Missing("this runtime has no module loader".to_owned()))
}

fn resolve(vm: &mut Vm, specifier: &str, referrer: &str) -> std::result::Result<String, LoadError> {
    loader(vm)?.resolve(vm, specifier, referrer)
}

/// The kind of module that an import's attributes ask for, or the error for one that is not supported.
pub fn kind_of(attributes: &[(Text, Text)]) -> std::result::Result<ModuleKind, (Intrinsic, String)> {
    if let Some((key, _)) = attributes.iter().find(|(key, _)| *key != "type".into()) {
        return Err((Intrinsic::SyntaxErrorPrototype, format!("Import attribute \"{key}\" is not supported")));
    }
    match attributes.first() {
        None => Ok(ModuleKind::JavaScript),
        Some((_, value)) if *value == "json".into() => Ok(ModuleKind::Json),
        Some((_, value)) => {
            Err((Intrinsic::TypeErrorPrototype, format!("Import attribute type \"{value}\" is not supported")))
        }
    }
}

fn request(vm: &mut Vm, id: ModuleId) -> Result<()> {
    let record = id.record(vm);
    if record.status != Status::Absent {
        return Ok(());
    }
    record.status = Status::Requested;
    let (name, kind) = (record.name.clone(), record.kind);
    let answer = loader(vm).map_or_else(|error| Some(Err(error)), |loader| loader.load(vm, &name, kind));
    answer.map_or(Ok(()), |answer| define(vm, id, answer))
}

fn define(vm: &mut Vm, id: ModuleId, answer: Answer) -> Result<()> {
    // If the script is ended meanwhile, the next import asks again.
    id.record(vm).status = Status::Absent;
    id.set(vm, Part::Error, Value::HOLE);
    let exports = match answer {
        Ok(Definition::Code(code)) => {
            let modules = registry(vm);
            modules.by_source.insert(Arc::as_ptr(code.source()).addr(), id);
            modules.undiscovered.push((id, 0));
            let record = id.record(vm);
            (record.status, record.dependencies) = (Status::Defined, vec![None; code.requests.len()]);
            record.code = Some(code);
            return Ok(());
        }
        Ok(Definition::Json(text)) => json_exports(vm, id, &text),
        Ok(Definition::Exports(exports)) => Ok(exports),
        Err(error) => {
            fail(vm, id, error);
            return Ok(());
        }
    };
    match exports.and_then(|exports| super::namespace::of_exports(vm, id, exports)) {
        Ok(()) => id.record(vm).status = Status::Evaluated,
        Err(throw) => {
            let error = vm.catch(throw)?;
            fail(vm, id, LoadError::Thrown(error));
        }
    }
    Ok(())
}

fn json_exports(vm: &mut Vm, id: ModuleId, text: &str) -> Result<Object> {
    let text = JsString::new(vm, text)?;
    let value = vm.call_standard(Intrinsic::Json, key!("parse"), Value::UNDEFINED, &[text.into()]);
    let value = value.or_else(|throw| {
        // The parser does not know which file it reads.
        let error = vm.catch(throw)?.to_object(vm)?;
        let problem = error.get(vm, key!("message"))?.to_string(vm)?.to_rust(vm)?;
        let message = format!("Cannot load module '{}': {problem}", id.name(vm));
        let message = JsString::new(vm, &message)?;
        error.set(vm, key!("message"), message)?;
        Err(vm.throw(error.into()))
    })?;
    let exports = Object::plain(vm);
    exports.create(vm, key!("default"), value).map(|()| exports)
}

fn fail(vm: &mut Vm, id: ModuleId, error: LoadError) {
    id.record(vm).status = Status::Failed;
    id.record(vm).failure = match error {
        LoadError::Missing(reason) => Some(Box::new(Failure::Missing(reason))),
        LoadError::Compile(error) => Some(Box::new(Failure::Compile(error))),
        LoadError::Thrown(error) => {
            id.set(vm, Part::Error, error);
            None
        }
    };
}

/// Takes back a failure, so that the next import tries again.
fn take_failure(vm: &mut Vm, id: ModuleId) -> LoadError {
    id.record(vm).status = Status::Absent;
    match id.record(vm).failure.take().map(|failure| *failure) {
        Some(Failure::Missing(reason)) => LoadError::Missing(reason),
        Some(Failure::Compile(error)) => LoadError::Compile(error),
        None => LoadError::Thrown(id.get(vm, Part::Error).unwrap_or(Value::UNDEFINED)),
    }
}

/// Resolves the request at the end of `path`, unless that has been done, or throws why it cannot be.
fn follow(vm: &mut Vm, path: &[Step]) -> Result<ModuleId> {
    let &(importer, index) = path.last().expect("a request has an importer");
    if let Some(known) = importer.dependency(vm, index) {
        return Ok(known);
    }
    let (code, referrer) = (importer.code(vm).expect("only code has requests"), importer.name(vm));
    let request = &code.requests[index];
    let kind = kind_of(&request.attributes).map_err(|(class, message)| throw_along(vm, class, message, None, path))?;
    let specifier = request.specifier.to_string();
    let name = resolve(vm, &specifier, &referrer).map_err(|error| throw_failure(vm, error, &specifier, path))?;
    let id = ModuleId::named(vm, &name, kind)?;
    importer.record(vm).dependencies[index] = Some(id);
    Ok(id)
}

/// Asks for all that the modules which have arrived import. What fails is left for a load to find.
///
/// Going depth first spreads this thread's share of the work over the whole load, so that it is not left to the end
/// while other threads have nothing more to compile.
fn discover(vm: &mut Vm) -> Result<()> {
    while let Some((importer, index)) = registry(vm).undiscovered.pop() {
        if index < importer.record(vm).dependencies.len() {
            registry(vm).undiscovered.push((importer, index + 1));
            match follow(vm, &[(importer, index)]) {
                Ok(id) => request(vm, id)?,
                Err(throw) => drop(vm.catch(throw)?),
            }
            vm.poll()?;
        }
    }
    Ok(())
}

fn advance_all(vm: &mut Vm) -> Result<()> {
    let mut outcome = discover(vm);
    for mut load in std::mem::take(&mut registry(vm).loads) {
        let ended = outcome.and_then(|()| load.advance(vm));
        if ended == Ok(false) {
            registry(vm).loads.push(load);
            continue;
        }
        let promise = Promise::assume(load.root.get(vm, Part::Loading).expect("a load has a promise"));
        load.root.set(vm, Part::Loading, Value::HOLE);
        let settled = ended.and_then(|_| promise.resolve(vm, Value::UNDEFINED));
        outcome = super::import::reject_if_thrown(vm, promise, settled);
    }
    outcome
}

impl Load {
    /// Goes on as far as it can, and says whether it has ended.
    fn advance(&mut self, vm: &mut Vm) -> Result<bool> {
        loop {
            vm.poll()?;
            let id = match self.path.last() {
                None if self.visited.is_empty() => self.root,
                None => break,
                Some(&(importer, index)) if index < importer.record(vm).dependencies.len() => follow(vm, &self.path)?,
                Some(_) => {
                    self.path.pop();
                    continue;
                }
            };
            request(vm, id)?;
            discover(vm)?;
            match id.status(vm) {
                Status::Absent | Status::Requested => return Ok(false),
                Status::Failed => {
                    let (error, name) = (take_failure(vm, id), id.name(vm));
                    return Err(throw_failure(vm, error, &name, &self.path));
                }
                status if self.visited.insert(id) && status == Status::Defined => self.path.push((id, 0)),
                _ => self.path.last_mut().into_iter().for_each(|(_, index)| *index += 1),
            }
        }
        for id in self.visited.drain() {
            let record = id.record(vm);
            record.status = record.status.max(Status::Loaded);
        }
        Ok(true)
    }
}

fn throw_failure(vm: &mut Vm, error: LoadError, name: &str, path: &[Step]) -> Throw {
    match error {
        LoadError::Missing(reason) => {
            throw_along(vm, Intrinsic::ErrorPrototype, format!("Cannot load module '{name}': {reason}"), None, path)
        }
        LoadError::Compile(error) => vm.throw_compile_error(&error),
        LoadError::Thrown(error) => vm.throw(error),
    }
}

/// Throws an error about an import. Its message and its stack name the place `at`, and the imports along `path`.
pub(super) fn throw_along(
    vm: &mut Vm,
    class: Intrinsic,
    mut message: String,
    at: Option<(Arc<Source>, u32)>,
    path: &[Step],
) -> Throw {
    let imports = path
        .iter()
        .rev()
        .filter_map(|&(id, index)| id.code(vm).map(|code| (code.source().clone(), code.requests[index].position)));
    let places: Vec<(Arc<Source>, u32)> = at.into_iter().chain(imports).take(NAMED_IMPORTERS).collect();
    for (index, (source, position)) in places.iter().enumerate() {
        let (opening, line) = (if index == 0 { " (imported from" } else { ", from" }, source.location(*position).line);
        message += &format!("{opening} {}:{line}{}", source.name(), if index + 1 == places.len() { ")" } else { "" });
    }
    vm.throw_error_at(class, &message, &places)
}
