//! Modules. A runtime has one record for each, by the name that the host's [`Loader`] gives it.
//!
//! A graph is loaded, linked and evaluated by loops with stacks of their own, so a chain of imports can have any length.
//! Modules may arrive in any order, and the outcome, errors included, is as if they had come one by one.

mod evaluation;
mod import;
mod linking;
mod loading;
mod namespace;

pub(crate) use import::{get_export, import, import_meta};
pub use loading::kind_of;
pub use namespace::NAMESPACE;

use crate::{Array, CellType, Charge, Object, Result, Slots, Value, Vm};
use hashbrown::HashMap;
use std::sync::Arc;
use windlass_bytecode::CompileError;
use windlass_bytecode::module::Module;

/// What an import's `type` attribute asks for.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum ModuleKind {
    JavaScript,
    Json,
}

/// What a module consists of. The values in it are on the stack, like any others.
pub enum Definition {
    Code(Arc<Module>),
    /// JSON text, whose value is the default export.
    Json(String),
    /// The exports are copies of the object's own enumerable properties.
    Exports(Object),
}

/// Why a module cannot be had. The runtime adds who imported it.
pub enum LoadError {
    /// It cannot be found or read, for this reason.
    Missing(String),
    Compile(CompileError),
    Thrown(Value),
}

/// How the host finds modules.
pub trait Loader: Send + Sync {
    /// The name of the module that `specifier` means in the module or script called `referrer`.
    fn resolve(&self, vm: &mut Vm, specifier: &str, referrer: &str) -> std::result::Result<String, LoadError>;

    /// Gives a module, or `None` to answer with [`Vm::provide_module`] after this call has returned. It is asked once
    /// for each name and kind, unless that has failed.
    fn load(&self, vm: &mut Vm, name: &str, kind: ModuleKind) -> Option<std::result::Result<Definition, LoadError>>;

    /// Fills a module's `import.meta`.
    fn describe(&self, vm: &mut Vm, name: &str, meta: Object) -> Result<()>;
}

/// One of a runtime's modules.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct ModuleId(u32);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
enum Status {
    /// The loader is yet to be asked.
    Absent,
    Requested,
    /// The loader has failed, and nobody has been told yet.
    Failed,
    /// Its code is here, but not all that it imports.
    Defined,
    Loaded,
    Linked,
    Evaluating,
    EvaluatingAsync,
    Evaluated,
}

struct Record {
    name: Arc<str>,
    kind: ModuleKind,
    status: Status,
    /// `None` for a module that is only a list of exports, which is evaluated from the start.
    code: Option<Arc<Module>>,
    /// Why it failed, unless a value was thrown.
    failure: Option<Box<loading::Failure>>,
    /// What each request has resolved to. All have, once it is `Loaded`.
    dependencies: Vec<Option<ModuleId>>,
    progress: evaluation::Progress,
}

/// The values of a module, each of which starts as the hole.
#[derive(Clone, Copy)]
enum Part {
    Scope,
    /// A binding that holds the namespace.
    Namespace,
    Meta,
    /// What its loading or its evaluation threw.
    Error,
    /// The promise of a load that started here and has not ended.
    Loading,
    /// The promise of an evaluation that started here.
    Evaluation,
}

const PARTS: usize = Part::Evaluation as usize + 1;

#[derive(Default)]
struct Registry {
    loader: Option<Arc<dyn Loader>>,
    records: Vec<Record>,
    by_name: HashMap<(Arc<str>, ModuleKind), ModuleId>,
    /// By the address of the source, for `import.meta`.
    by_source: HashMap<usize, ModuleId>,
    /// Modules whose imports the loader has not been asked for.
    undiscovered: Vec<loading::Step>,
    loads: Vec<loading::Load>,
    /// Modules whose namespace objects are still empty.
    unfilled: Vec<ModuleId>,
    /// Numbers the visits of evaluation, and the modules that become asynchronous.
    clock: u64,
    bytes: usize,
    charge: Charge,
}

fn registry(vm: &mut Vm) -> &mut Registry {
    vm.extension()
}

impl ModuleId {
    /// The record of a name, which is made if there is none.
    fn named(vm: &mut Vm, name: &str, kind: ModuleKind) -> Result<ModuleId> {
        let key = (Arc::<str>::from(name), kind);
        if let Some(&id) = registry(vm).by_name.get(&key) {
            return Ok(id);
        }
        let all = vm.roots.modules.map_or_else(|| Array::empty(vm), Array::assume);
        vm.roots.modules = Some(all.into());
        let parts = Slots::of(vm, &[Value::HOLE; PARTS]);
        all.push(vm, parts)?;

        let modules = registry(vm);
        let id = ModuleId(modules.records.len() as u32);
        modules.by_name.insert(key.clone(), id);
        let (status, dependencies, progress) = (Status::Absent, Vec::new(), Default::default());
        modules.records.push(Record { name: key.0, kind, status, code: None, failure: None, dependencies, progress });
        modules.bytes += 2 * size_of::<Record>() + name.len();
        let (mut charge, bytes) = (std::mem::take(&mut modules.charge), modules.bytes);
        charge.record(vm, bytes);
        registry(vm).charge = charge;
        Ok(id)
    }

    fn record(self, vm: &mut Vm) -> &mut Record {
        &mut registry(vm).records[self.0 as usize]
    }

    fn status(self, vm: &mut Vm) -> Status {
        self.record(vm).status
    }

    fn code(self, vm: &mut Vm) -> Option<Arc<Module>> {
        self.record(vm).code.clone()
    }

    /// What a request of a loaded module leads to, or `None` after the last.
    fn dependency(self, vm: &mut Vm, request: usize) -> Option<ModuleId> {
        *self.record(vm).dependencies.get(request)?
    }

    fn parts(self, vm: &Vm) -> Slots {
        Slots::assume(Array::assume(vm.roots.modules.expect("there is a module")).values()[self.0 as usize])
    }

    fn get(self, vm: &Vm, part: Part) -> Option<Value> {
        self.parts(vm).get(part as usize).present()
    }

    fn set(self, vm: &mut Vm, part: Part, value: impl Into<Value>) {
        self.parts(vm).set(vm, part as usize, value);
    }

    /// The module as a value that a reaction can hold.
    fn to_value(self) -> Value {
        self.0.into()
    }

    fn from_value(value: Value) -> ModuleId {
        ModuleId(value.as_int32().expect("it was made of a module") as u32)
    }

    pub fn name(self, vm: &mut Vm) -> Arc<str> {
        self.record(vm).name.clone()
    }
}

impl Vm {
    pub fn set_module_loader(&mut self, loader: Arc<dyn Loader>) {
        registry(self).loader = Some(loader);
    }
}
