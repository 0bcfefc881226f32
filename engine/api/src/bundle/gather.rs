//! Finds all of a program's code by loading it as a run would, so that the errors are those of a run.

use super::{Bundle, Content, Unit};
use crate::event_loop::LongCall;
use crate::modules::link;
use crate::vm::Vm;
use crate::vm::modules::ModuleKind;
use crate::{Code, Error, Result, Runtime, RuntimeBuilder, block_on};
use std::collections::{BTreeMap, HashSet};
use std::sync::OnceLock;
use windlass_bytecode::stored::dynamic_imports;

/// What a runtime's loader has given. Only a runtime that gathers has one.
#[derive(Default)]
pub(crate) struct Recording {
    contents: BTreeMap<String, Content>,
    /// Names, by referrer and specifier.
    imports: BTreeMap<String, BTreeMap<String, String>>,
}

impl Recording {
    pub fn of(vm: &mut Vm) -> Option<&mut Recording> {
        vm.extension::<Option<Recording>>().as_mut()
    }

    pub fn resolved(&mut self, specifier: &str, referrer: &str, name: &str) {
        self.imports.entry(referrer.into()).or_default().insert(specifier.into(), name.into());
    }

    /// Text serves every kind of import, so it is kept if a name was loaded both as code and otherwise.
    pub fn loaded_text(&mut self, name: &str, text: &str) {
        self.contents.insert(name.into(), Content::Text(text.into()));
    }

    pub fn loaded_code(&mut self, name: &str, code: Code) {
        self.contents.entry(name.into()).or_insert(Content::Code(code));
    }
}

fn recording(rt: &mut Runtime) -> &mut Recording {
    rt.vm.extension::<Option<Recording>>().get_or_insert_default()
}

fn load(rt: &mut Runtime, specifier: &str, referrer: &str, is_json: bool) -> Result<()> {
    let kind = if is_json { ModuleKind::Json } else { ModuleKind::JavaScript };
    block_on(link(&mut LongCall::new(rt), |vm| vm.resolve_module(specifier, referrer, kind))).map(drop)
}

/// Loads what code gives to `import()` as a literal. If that throws it will do so in the run, where it can be caught.
fn load_dynamic_imports(rt: &mut Runtime, name: &str, code: &Code) -> Result<()> {
    let imports = rt.enter(|vm| vm.compile(|limits| dynamic_imports(&code.roots(), limits)))?;
    imports.into_iter().try_for_each(|(specifier, has_options)| match load(rt, &specifier, name, has_options) {
        Err(Error::Exception(_)) => Ok(()),
        outcome => outcome,
    })
}

impl RuntimeBuilder {
    /// Gathers a script or a module with all that it imports, as this runtime would find it, and runs none of it.
    ///
    /// An `import()` is followed if its argument is a string literal. Modules written in Rust are left out: the runtime
    /// that runs the bundle must have them too. A missing module or export fails as it would in a run.
    pub fn bundle(self, entry: impl Into<Code>) -> Result<Bundle> {
        self.bundle_including(entry, &[])
    }

    /// Like [`RuntimeBuilder::bundle`], with more modules, which the program imports by computed specifiers. They are
    /// found as the host's own imports are, and one that ends in `.json` is JSON.
    pub fn bundle_including(self, entry: impl Into<Code>, specifiers: &[String]) -> Result<Bundle> {
        let (entry, mut rt) = (entry.into(), self.build());
        recording(&mut rt);
        if let Code::Module(module) = &entry {
            block_on(rt.link_module(module))?;
        }
        specifiers.iter().try_for_each(|specifier| load(&mut rt, specifier, "", specifier.ends_with(".json")))?;
        let (mut pending, mut searched) = (vec![(entry.name().to_owned(), entry.clone())], HashSet::new());
        while !pending.is_empty() {
            pending.iter().try_for_each(|(name, code)| load_dynamic_imports(&mut rt, name, code))?;
            let code = recording(&mut rt).contents.iter().filter_map(|(name, content)| match content {
                Content::Code(code) if searched.insert(name.clone()) => Some((name.clone(), code.clone())),
                _ => None,
            });
            pending = code.collect();
        }
        let Recording { mut contents, imports } = std::mem::take(recording(&mut rt));
        if matches!(entry, Code::Module(_)) {
            contents.remove(entry.name());
        }
        let first = (entry.name().to_owned(), Content::Code(entry.clone()));
        let contents: Vec<_> = [first].into_iter().chain(contents).collect();
        let indexes: BTreeMap<String, usize> = contents.iter().map(|(name, _)| name.clone()).zip(0..).collect();
        let units = contents.into_iter().map(|(name, content)| {
            let found = imports.get(&name).into_iter().flatten();
            let imports =
                found.filter_map(|(specifier, name)| Some((specifier.clone(), *indexes.get(name)?))).collect();
            Unit { name, imports, content, compiled: OnceLock::new() }
        });
        Ok(Bundle::new(rt.engine(), entry, units.collect()))
    }
}
