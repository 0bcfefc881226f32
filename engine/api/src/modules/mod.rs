//! Modules, and the ways to run them.

mod bridge;
mod loaders;
mod prefetch;

pub(crate) use bridge::{Modules, abandon};
pub(crate) use loaders::resolve_relative;
pub use loaders::{FolderLoader, MemoryLoader, ModuleLoader, ModuleSource};

use crate::event_loop::LongCall;
use crate::state::State;
use crate::vm::modules::{Definition, ModuleId, ModuleKind};
use crate::vm::{self, Vm};
use crate::{Context, FromJs, Object, Promise, Result, Runtime, block_on};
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
        bridge::follow(vm, self.name(), self)?;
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

pub(crate) async fn link(
    call: &mut LongCall<'_>,
    find: impl FnOnce(&mut Vm) -> vm::Result<ModuleId>,
) -> Result<ModuleId> {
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
