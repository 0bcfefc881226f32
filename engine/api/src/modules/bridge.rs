//! The bridge from the host's loader, its modules written in Rust and its hook to the virtual machine's loader.

use super::prefetch::{self, Fetched, Prefetch};
use super::{Module, ModuleLoader, ModuleSource, compile, resolve_relative};
use crate::bundle::Recording;
use crate::entry::{call_host, fail};
use crate::event_loop::spawn;
use crate::state::State;
use crate::vm::modules::{Definition, LoadError, Loader, ModuleKind};
use crate::vm::{self, Charge, Vm};
use crate::{Context, Error, Object, Result};
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

/// Starts the name of a module that the hook has supplied for a specifier which the loader refused, so that such a
/// specifier can never reach one of the loader's own modules.
const SUPPLIED: &str = "supplied:";

type Fill = Box<dyn Fn(&mut Context, &Object) -> Result<()> + Send + Sync>;
type OnMissing = Box<dyn Fn(&str) -> Option<ModuleSource> + Send + Sync>;
type Answer = std::result::Result<Definition, LoadError>;

/// Where a runtime's modules come from.
#[derive(Default)]
pub(crate) struct Modules {
    pub in_rust: BTreeMap<String, Fill>,
    pub loader: Option<Arc<dyn ModuleLoader>>,
    pub on_missing: Option<OnMissing>,
}

#[derive(Default)]
struct Loading {
    modules: Option<Arc<Modules>>,
    prefetch: Option<Arc<Prefetch>>,
    /// What the hook has given when it was asked to resolve, until that is loaded.
    supplied: HashMap<String, Option<ModuleSource>>,
    /// A runtime keeps the modules that it has loaded for good.
    text_charges: Vec<Charge>,
}

impl Drop for Loading {
    fn drop(&mut self) {
        self.prefetch.iter().for_each(|prefetch| prefetch.cancel());
    }
}

fn loading(vm: &mut Vm) -> &mut Loading {
    vm.extension()
}

fn prefetch(vm: &mut Vm) -> Option<Arc<Prefetch>> {
    if loading(vm).prefetch.is_none() {
        let modules = loading(vm).modules.clone()?;
        let (loader, reserved) = (modules.loader.clone()?, modules.in_rust.keys().cloned().collect());
        let prefetch = Prefetch::new(State::of(vm).engine.clone(), loader, reserved, vm.memory_limit());
        loading(vm).prefetch = Some(Arc::new(prefetch));
    }
    loading(vm).prefetch.clone()
}

/// Starts to fetch what a module imports.
pub(super) fn follow(vm: &mut Vm, name: &str, module: &Module) -> vm::Result<()> {
    let Some(prefetch) = prefetch(vm) else { return Ok(()) };
    call_host(vm, |vm| {
        prefetch.follow(name, module, &|| vm.check_termination().is_ok());
        Ok(())
    })
}

/// Gives up all that was being loaded or evaluated when a script was ended.
pub(crate) fn abandon(vm: &mut Vm) {
    vm.abandon_modules();
    let max_bytes = vm.memory_limit();
    if let Some(prefetch) = &mut loading(vm).prefetch {
        *prefetch = Arc::new(prefetch.restart(max_bytes));
    }
}

impl Modules {
    pub fn install(self, vm: &mut Vm) {
        if self.loader.is_some() || !self.in_rust.is_empty() || self.on_missing.is_some() {
            let modules = Arc::new(self);
            loading(vm).modules = Some(modules.clone());
            vm.set_module_loader(modules);
        }
    }

    fn loader(&self) -> Result<&dyn ModuleLoader> {
        self.loader.as_deref().ok_or_else(|| Error::host("this runtime has no module of that name"))
    }

    /// What the hook has for a module that the loader has failed on. An exception of the loader's is meant as it is.
    fn supply(&self, name: &str, error: Error) -> Result<ModuleSource> {
        let hook = self.on_missing.as_ref().filter(|_| !matches!(error, Error::Exception(_)));
        hook.and_then(|hook| hook(name)).ok_or(error)
    }

    fn name_of(&self, vm: &mut Vm, specifier: &str, referrer: &str) -> Result<String> {
        let known = prefetch(vm).and_then(|prefetch| prefetch.take_resolution(specifier, referrer));
        known.unwrap_or_else(|| self.loader()?.resolve(specifier, referrer)).or_else(|error| {
            let referrer = referrer.strip_prefix(SUPPLIED).unwrap_or(referrer);
            let Ok(wanted) = resolve_relative(specifier, referrer) else { return Err(error) };
            let name = format!("{SUPPLIED}{wanted}");
            if !loading(vm).supplied.contains_key(&name) {
                let source = self.supply(&wanted, error)?;
                loading(vm).supplied.insert(name.clone(), Some(source));
            }
            Ok(name)
        })
    }

    fn fetch(&self, vm: &mut Vm, name: &str, kind: ModuleKind) -> vm::Result<Result<Fetched>> {
        if let Some(source) = loading(vm).supplied.get_mut(name).map(Option::take) {
            let again = || self.supply(&name[SUPPLIED.len()..], Error::host("the host no longer supplies it"));
            return Ok(source.map_or_else(again, Ok).map(Fetched::from));
        }
        let fetched = prefetch(vm).map(|prefetch| prefetch.take(vm, name, kind)).transpose()?.flatten();
        let fetched = fetched
            .unwrap_or_else(|| prefetch::load(&State::of(vm).engine, self.loader()?, name, kind).map(Fetched::from));
        Ok(fetched.or_else(|error| self.supply(name, error).map(Fetched::from)))
    }
}

/// Runs the host's code. An exception is the script's to catch as it is, and any other error says why the module is
/// missing.
fn ask<T>(vm: &mut Vm, code: impl FnOnce(&mut Vm) -> vm::Result<Result<T>>) -> std::result::Result<T, LoadError> {
    let answer = call_host(vm, |vm| match code(vm)? {
        Err(error @ Error::Exception(_)) => Err(fail(vm, error)),
        answer => Ok(answer),
    });
    answer.map_err(|throw| thrown(vm, throw))?.map_err(|error| LoadError::Missing(error.to_string()))
}

/// If the script is being ended, the loading notices at its next poll.
fn thrown(vm: &mut Vm, throw: vm::Throw) -> LoadError {
    vm.catch(throw).map_or_else(|_| LoadError::Missing("the script was stopped".into()), LoadError::Thrown)
}

fn charge_text(vm: &mut Vm, bytes: usize) -> vm::Result<Option<Charge>> {
    (bytes > 0).then(|| Charge::new(vm, bytes)).transpose()
}

fn define(vm: &mut Vm, name: &str, kind: ModuleKind, fetched: Fetched) -> vm::Result<Option<Definition>> {
    let record_text = |vm: &mut Vm, text: &str| Recording::of(vm).map(|recording| recording.loaded_text(name, text));
    let (charge, module) = match (fetched.source, kind) {
        (ModuleSource::Text(text), ModuleKind::Json) => {
            record_text(vm, &text);
            return Ok(Some(Definition::Json(text)));
        }
        (ModuleSource::Text(text), ModuleKind::JavaScript) => {
            (charge_text(vm, text.len())?, compile(vm, name, &text).inspect_err(|_| _ = record_text(vm, &text))?)
        }
        (ModuleSource::Compiled(module), ModuleKind::JavaScript) => (charge_text(vm, fetched.compiled_bytes)?, module),
        (ModuleSource::Compiled(_), ModuleKind::Json) => {
            return Err(vm.type_error(format_args!("Module '{name}' is not JSON")));
        }
        (ModuleSource::Later(future), _) => {
            let name = name.to_owned();
            return spawn(vm, future, move |vm, source| arrive(vm, &name, kind, source)).map(|()| None);
        }
    };
    loading(vm).text_charges.extend(charge);
    if let Some(recording) = Recording::of(vm) {
        recording.loaded_code(name, module.clone().into());
    }
    if !fetched.is_followed {
        follow(vm, name, &module)?;
    }
    Ok(Some(Definition::Code(module.0)))
}

/// Takes the answer that a loader had put off.
fn arrive(vm: &mut Vm, name: &str, kind: ModuleKind, source: Result<ModuleSource>) -> vm::Result<()> {
    let modules = loading(vm).modules.clone().expect("something has given the future");
    let fetch = |_: &mut Vm| Ok(source.or_else(|error| modules.supply(name, error)).map(Fetched::from));
    answer(vm, name, kind, fetch).map_or(Ok(()), |answer| vm.provide_module(name, kind, answer).map(drop))
}

fn answer(
    vm: &mut Vm,
    name: &str,
    kind: ModuleKind,
    fetch: impl FnOnce(&mut Vm) -> vm::Result<Result<Fetched>>,
) -> Option<Answer> {
    ask(vm, fetch).and_then(|fetched| define(vm, name, kind, fetched).map_err(|throw| thrown(vm, throw))).transpose()
}

impl Loader for Modules {
    fn resolve(&self, vm: &mut Vm, specifier: &str, referrer: &str) -> std::result::Result<String, LoadError> {
        if self.in_rust.contains_key(specifier) {
            return Ok(specifier.into());
        }
        let name = ask(vm, |vm| Ok(self.name_of(vm, specifier, referrer)))?;
        if let Some(recording) = Recording::of(vm) {
            recording.resolved(specifier, referrer, &name);
        }
        Ok(name)
    }

    fn load(&self, vm: &mut Vm, name: &str, kind: ModuleKind) -> Option<Answer> {
        let Some(fill) = self.in_rust.get(name) else { return answer(vm, name, kind, |vm| self.fetch(vm, name, kind)) };
        let object = vm::Object::plain(vm);
        let exports = Object::hold(vm, object);
        Some(ask(vm, |vm| Ok(fill(Context::of(vm), &exports))).map(|()| Definition::Exports(object)))
    }

    fn describe(&self, vm: &mut Vm, name: &str, meta: vm::Object) -> vm::Result<()> {
        let (Some(loader), meta) = (&self.loader, Object::hold(vm, meta)) else { return Ok(()) };
        call_host(vm, |vm| loader.import_meta(Context::of(vm), name, &meta).map_err(|error| fail(vm, error)))
    }
}
