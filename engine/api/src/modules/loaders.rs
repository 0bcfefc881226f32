//! How the host finds modules, and two loaders that come ready.

use crate::{Context, Error, Module, Object, Result};
use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};
use std::pin::Pin;
use std::sync::Arc;

/// Finds the modules that scripts import. Put one in an `Arc` to share it among runtimes.
///
/// An error's message becomes the reason in `Cannot load module 'x': …`, which also names the importers.
///
/// ```
/// use windlass::{Engine, ModuleLoader, ModuleSource, Result, Runtime};
///
/// struct Remote;
///
/// impl ModuleLoader for Remote {
///     fn load(&self, name: &str) -> Result<ModuleSource> {
///         let name = name.to_owned();
///         Ok(ModuleSource::later(async move { Ok(format!("export default {name:?}").into()) }))
///     }
/// }
///
/// let mut rt = Runtime::builder(&Engine::new()).module_loader(Remote).build();
/// let module = rt.eval_module("app/main.js", "export { default as name } from '../lib/a.js'")?;
/// assert_eq!(module.get::<String>(&mut rt, "name")?, "lib/a.js");
/// # Ok::<(), windlass::Error>(())
/// ```
pub trait ModuleLoader: Send + Sync + 'static {
    /// The name of the module that `specifier` means in the module or script called `referrer`, which is empty for the
    /// host's own import. By default `./` and `../` are relative to the referrer, and anything else is a name.
    fn resolve(&self, specifier: &str, referrer: &str) -> Result<String> {
        resolve_relative(specifier, referrer)
    }

    /// Gives the module of a name. A runtime asks once for each, unless that has failed.
    fn load(&self, name: &str) -> Result<ModuleSource>;

    /// Whether `resolve` and `load` may be called from the engine's threads, several at once and in any order. A loader
    /// that needs something of the runtime's own thread, such as an executor's context, says no.
    fn is_parallel(&self) -> bool {
        true
    }

    /// Fills a module's `import.meta`. By default its `url` is the module's name.
    fn import_meta(&self, cx: &mut Context, name: &str, meta: &Object) -> Result<()> {
        meta.set(cx, "url", name)
    }
}

impl<L: ModuleLoader + ?Sized> ModuleLoader for Arc<L> {
    fn resolve(&self, specifier: &str, referrer: &str) -> Result<String> {
        L::resolve(self, specifier, referrer)
    }

    fn load(&self, name: &str) -> Result<ModuleSource> {
        L::load(self, name)
    }

    fn is_parallel(&self) -> bool {
        L::is_parallel(self)
    }

    fn import_meta(&self, cx: &mut Context, name: &str, meta: &Object) -> Result<()> {
        L::import_meta(self, cx, name, meta)
    }
}

/// A loader's answer.
#[non_exhaustive]
pub enum ModuleSource {
    /// JavaScript or, for an import `with { type: "json" }`, JSON.
    Text(String),
    /// Code that is compiled already.
    Compiled(Module),
    /// An answer that is still to come. All of a module's imports are awaited at once.
    Later(Pin<Box<dyn Future<Output = Result<ModuleSource>> + Send>>),
}

impl ModuleSource {
    /// An answer that comes from a future, which runs while the host waits on the runtime.
    pub fn later(future: impl Future<Output = Result<ModuleSource>> + Send + 'static) -> ModuleSource {
        ModuleSource::Later(Box::pin(future))
    }
}

impl From<String> for ModuleSource {
    fn from(text: String) -> ModuleSource {
        ModuleSource::Text(text)
    }
}

impl From<Module> for ModuleSource {
    fn from(module: Module) -> ModuleSource {
        ModuleSource::Compiled(module)
    }
}

pub(crate) fn resolve_relative(specifier: &str, referrer: &str) -> Result<String> {
    if !specifier.starts_with("./") && !specifier.starts_with("../") {
        return Ok(specifier.into());
    }
    let mut path: Vec<&str> = referrer.split('/').collect();
    path.pop();
    for segment in specifier.split('/') {
        match segment {
            "" | "." => {}
            ".." => _ = path.pop_if(|folder| !folder.is_empty()).ok_or_else(outside)?,
            _ => path.push(segment),
        }
    }
    Ok(path.join("/"))
}

fn outside() -> Error {
    Error::host("it is outside the root folder")
}

/// Modules that the host lists by name.
///
/// ```
/// # use windlass::{Engine, MemoryLoader, Runtime};
/// let modules = MemoryLoader::new()
///     .with("main.js", "import { base } from './config.js'; export const total = base + 2")
///     .with("config.js", "export const base = 40");
/// let mut rt = Runtime::builder(&Engine::new()).module_loader(modules).build();
/// assert_eq!(rt.import("main.js")?.get::<i32>(&mut rt, "total")?, 42);
/// # Ok::<(), windlass::Error>(())
/// ```
#[derive(Clone, Default, Debug)]
pub struct MemoryLoader {
    texts: HashMap<String, String>,
    compiled: HashMap<String, Module>,
}

impl MemoryLoader {
    /// Makes a loader with no modules.
    pub fn new() -> MemoryLoader {
        MemoryLoader::default()
    }

    /// Adds JavaScript or JSON text.
    pub fn with(mut self, name: impl Into<String>, text: impl Into<String>) -> MemoryLoader {
        self.texts.insert(name.into(), text.into());
        self
    }

    /// Adds a module under the name that it was compiled with.
    pub fn with_compiled(mut self, module: Module) -> MemoryLoader {
        self.compiled.insert(module.name().into(), module);
        self
    }
}

impl ModuleLoader for MemoryLoader {
    fn load(&self, name: &str) -> Result<ModuleSource> {
        let compiled = self.compiled.get(name).cloned().map(ModuleSource::from);
        let source = compiled.or_else(|| self.texts.get(name).cloned().map(ModuleSource::from));
        source.ok_or_else(|| Error::host("there is no module of that name"))
    }
}

/// The files in a folder. No import leaves it, by `..`, an absolute path or a symbolic link.
///
/// Scripts see the folder as `/`, so a module's name is such as `/lib/a.js` and tells nothing of the host's paths.
#[derive(Clone, Debug)]
pub struct FolderLoader {
    root: PathBuf,
}

impl FolderLoader {
    /// Fails if the folder does not exist.
    pub fn new(folder: impl AsRef<Path>) -> std::io::Result<FolderLoader> {
        Ok(FolderLoader { root: folder.as_ref().canonicalize()? })
    }

    /// The real path of a file. One that is outside is as missing as one that does not exist, so neither can be probed.
    fn locate(&self, name: &str) -> Result<PathBuf> {
        let name = Path::new(name.trim_start_matches('/'));
        let real = || self.root.join(name).canonicalize().ok().filter(|it| it.starts_with(&self.root) && it.is_file());
        self.plain_file(name).or_else(real).ok_or_else(|| Error::host("there is no such file"))
    }

    /// A file that no link leads to. This spares asking the system about each folder above the root for each import,
    /// which would take longer than compiling.
    fn plain_file(&self, name: &Path) -> Option<PathBuf> {
        let (mut path, mut is_file) = (self.root.clone(), false);
        for component in name.components() {
            let Component::Normal(part) = component else { return None };
            path.push(part);
            is_file = path.symlink_metadata().ok().filter(|it| !it.is_symlink())?.is_file();
        }
        is_file.then_some(path)
    }
}

impl ModuleLoader for FolderLoader {
    fn resolve(&self, specifier: &str, referrer: &str) -> Result<String> {
        let name = resolve_relative(specifier, referrer)?;
        let path = self.locate(&resolve_relative(&format!("./{name}"), "/")?)?;
        let parts = path.strip_prefix(&self.root).map_err(|_| outside())?.iter();
        Ok(parts.fold(String::new(), |name, part| name + "/" + &part.to_string_lossy()))
    }

    fn load(&self, name: &str) -> Result<ModuleSource> {
        let text = std::fs::read_to_string(self.locate(name)?)?;
        Ok(text.strip_prefix('\u{feff}').map(str::to_owned).unwrap_or(text).into())
    }
}
