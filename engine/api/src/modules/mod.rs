//! Modules: running them, and the bridge from the host's loader to the virtual machine's.

mod loaders;

pub use loaders::{FolderLoader, MemoryLoader, ModuleLoader, ModuleSource};

use crate::entry::{call_host, fail};
use crate::event_loop::{LongCall, spawn};
use crate::state::State;
use crate::vm::modules::{Definition, LoadError, Loader, ModuleId, ModuleKind};
use crate::vm::{self, Charge, Vm};
use crate::{Context, Error, FromJs, Object, Promise, Result, Runtime, block_on};
use std::collections::BTreeMap;
use std::sync::Arc;

/// A compiled module, which any runtime can [run](Runtime::run_module). Clones share one copy of the code.
#[derive(Clone)]
pub struct Module(pub(crate) Arc<windlass_bytecode::module::Module>);

impl Module {
    /// The name that it was compiled under.
    pub fn name(&self) -> &str {
        self.0.source().name()
    }

    /// The specifiers of its `import` and `export … from` declarations.
    pub fn imports(&self) -> impl Iterator<Item = String> {
        self.0.requests.iter().map(|request| request.specifier.to_string())
    }

    fn provide(&self, vm: &mut Vm) -> vm::Result<ModuleId> {
        vm.provide_module(self.name(), ModuleKind::JavaScript, Ok(Definition::Code(self.0.clone())))
    }
}

impl std::fmt::Debug for Module {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_tuple("Module").field(&self.name()).finish()
    }
}

fn compile(vm: &mut Vm, name: &str, source: &str) -> vm::Result<Module> {
    let engine = State::of(vm).engine.clone();
    vm.compile(|limits| engine.module(name, source, limits))
}

impl Context {
    /// Like [`Engine::compile_module`](crate::Engine::compile_module), within this runtime's limits.
    pub fn compile_module(&mut self, name: &str, source: &str) -> Result<Module> {
        self.enter(|vm| compile(vm, name, source))
    }
}

/// Each of these gives the module's namespace, whose properties are its exports. A runtime runs a name only once. Those
/// that are not `async` block the thread while the module waits for a loader or at a top-level `await`.
impl Runtime {
    /// Runs the module that the loader finds for a specifier.
    pub fn import(&mut self, specifier: &str) -> Result<Object> {
        block_on(self.import_async(specifier))
    }

    /// Runs the module that the loader finds for a specifier.
    pub async fn import_async(&mut self, specifier: &str) -> Result<Object> {
        evaluate(LongCall::new(self), |vm| vm.resolve_module(specifier, "", ModuleKind::JavaScript)).await
    }

    /// Runs source text as a module.
    pub fn eval_module(&mut self, name: &str, source: &str) -> Result<Object> {
        block_on(evaluate(LongCall::new(self), |vm| compile(vm, name, source)?.provide(vm)))
    }

    /// Runs a compiled module.
    pub fn run_module(&mut self, module: &Module) -> Result<Object> {
        block_on(self.run_module_async(module))
    }

    /// Runs a compiled module.
    pub async fn run_module_async(&mut self, module: &Module) -> Result<Object> {
        evaluate(LongCall::new(self), |vm| module.provide(vm)).await
    }

    /// Loads all that a module imports and checks that the names exist, but runs none of it.
    pub async fn link_module(&mut self, module: &Module) -> Result<Object> {
        let mut call = LongCall::new(self);
        let id = link(&mut call, |vm| module.provide(vm)).await?;
        call.step(|vm| namespace(vm, id))
    }
}

async fn link(call: &mut LongCall<'_>, find: impl FnOnce(&mut Vm) -> vm::Result<ModuleId>) -> Result<ModuleId> {
    let (id, loading) = call.step(|vm| {
        let id = find(vm)?;
        let loading = vm.load_module(id)?;
        Ok((id, Promise::from_raw(vm, loading.into())?))
    })?;
    call.settle::<()>(&loading, |_| "the module can never finish loading".into()).await?;
    call.step(|vm| vm.link_module(id)).map(|()| id)
}

async fn evaluate(mut call: LongCall<'_>, find: impl FnOnce(&mut Vm) -> vm::Result<ModuleId>) -> Result<Object> {
    let id = link(&mut call, find).await?;
    let evaluation =
        call.step(|vm| vm.evaluate_module(id).and_then(|promise| Promise::from_raw(vm, promise.into())))?;
    call.settle::<()>(&evaluation, explain_waits).await?;
    call.step(|vm| namespace(vm, id))
}

fn namespace(vm: &mut Vm, id: ModuleId) -> vm::Result<Object> {
    vm.module_namespace(id).map(|namespace| Object::hold(vm, namespace))
}

fn explain_waits(vm: &mut Vm) -> String {
    const MAX_NAMED: usize = 20;
    let waits = vm.unfinished_modules().into_iter().take(MAX_NAMED).map(|(module, imports)| {
        let imports: Vec<_> = imports.into_iter().take(MAX_NAMED).map(|import| import.name(vm)).collect();
        match imports.is_empty() {
            true => format!("{} is at an await", module.name(vm)),
            false => format!("{} waits for {}", module.name(vm), imports.join(" and ")),
        }
    });
    format!("a top-level await can never finish: {}", waits.collect::<Vec<_>>().join(", "))
}

type Fill = Box<dyn Fn(&mut Context, &Object) -> Result<()> + Send + Sync>;
type Answer = std::result::Result<Definition, LoadError>;

/// Where a runtime's modules come from.
#[derive(Default)]
pub(crate) struct Modules {
    pub in_rust: BTreeMap<String, Fill>,
    pub loader: Option<Box<dyn ModuleLoader>>,
}

/// A runtime keeps the modules that it has loaded for good.
#[derive(Default)]
struct TextCharges(Vec<Charge>);

impl Modules {
    pub fn install(self, vm: &mut Vm) {
        if self.loader.is_some() || !self.in_rust.is_empty() {
            vm.set_module_loader(Arc::new(self));
        }
    }

    fn loader(&self) -> Result<&dyn ModuleLoader> {
        self.loader.as_deref().ok_or_else(|| Error::host("this runtime has no module of that name"))
    }
}

/// Runs the host's code. An exception is the script's to catch as it is, and any other error says why the module is
/// missing.
fn ask<T>(vm: &mut Vm, code: impl FnOnce(&mut Context) -> Result<T>) -> std::result::Result<T, LoadError> {
    let answer = call_host(vm, |vm| match code(Context::of(vm)) {
        Err(error @ Error::Exception(_)) => Err(fail(vm, error)),
        answer => Ok(answer),
    });
    answer.map_err(|throw| thrown(vm, throw))?.map_err(|error| LoadError::Missing(error.to_string()))
}

/// If the script is being ended, the loading notices at its next poll.
fn thrown(vm: &mut Vm, throw: vm::Throw) -> LoadError {
    vm.catch(throw).map_or_else(|_| LoadError::Missing("the script was stopped".into()), LoadError::Thrown)
}

fn define(vm: &mut Vm, name: &str, kind: ModuleKind, source: ModuleSource) -> vm::Result<Option<Definition>> {
    Ok(Some(match (source, kind) {
        (ModuleSource::Text(text), ModuleKind::Json) => Definition::Json(text),
        (ModuleSource::Text(text), ModuleKind::JavaScript) => {
            let (charge, module) = (Charge::new(vm, text.len())?, compile(vm, name, &text)?);
            vm.extension::<TextCharges>().0.push(charge);
            Definition::Code(module.0)
        }
        (ModuleSource::Compiled(module), ModuleKind::JavaScript) => Definition::Code(module.0),
        (ModuleSource::Compiled(_), ModuleKind::Json) => {
            return Err(vm.type_error(format_args!("Module '{name}' is not JSON")));
        }
        (ModuleSource::Later(future), _) => {
            let name = name.to_owned();
            spawn(vm, future, move |vm, source| match answer(vm, &name, kind, |_| source) {
                Some(answer) => vm.provide_module(&name, kind, answer).map(drop),
                None => Ok(()),
            })?;
            return Ok(None);
        }
    }))
}

fn answer(
    vm: &mut Vm,
    name: &str,
    kind: ModuleKind,
    load: impl FnOnce(&mut Context) -> Result<ModuleSource>,
) -> Option<Answer> {
    ask(vm, load).and_then(|source| define(vm, name, kind, source).map_err(|throw| thrown(vm, throw))).transpose()
}

impl Loader for Modules {
    fn resolve(&self, vm: &mut Vm, specifier: &str, referrer: &str) -> std::result::Result<String, LoadError> {
        if self.in_rust.contains_key(specifier) {
            return Ok(specifier.into());
        }
        ask(vm, |_| self.loader()?.resolve(specifier, referrer))
    }

    fn load(&self, vm: &mut Vm, name: &str, kind: ModuleKind) -> Option<Answer> {
        let Some(fill) = self.in_rust.get(name) else { return answer(vm, name, kind, |_| self.loader()?.load(name)) };
        let object = vm::Object::plain(vm);
        let exports = Object::hold(vm, object);
        Some(ask(vm, |cx| fill(cx, &exports)).map(|()| Definition::Exports(object)))
    }

    fn describe(&self, vm: &mut Vm, name: &str, meta: vm::Object) -> vm::Result<()> {
        let (Some(loader), meta) = (&self.loader, Object::hold(vm, meta)) else { return Ok(()) };
        call_host(vm, |vm| loader.import_meta(Context::of(vm), name, &meta).map_err(|error| fail(vm, error)))
    }
}
