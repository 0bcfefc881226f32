//! Finds modules as Node does for `import`: files by their path, and packages in `node_modules`.

use crate::files;
use oxc_resolver::{ModuleType, ResolveError, ResolveOptions, Resolver};
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use std::path::Path;
use std::sync::OnceLock;
use windlass::{Context, Engine, Error, ModuleLoader, ModuleSource, Object, Result};

const COMMON_JS: &str = "it is a CommonJS module, and only ES modules can be imported";
const NOT_IN_URL: &AsciiSet = &CONTROLS.add(b' ').add(b'"').add(b'#').add(b'%').add(b'<').add(b'>').add(b'?').add(b'`');

/// Most runs import nothing, so the resolver is made when it is first needed.
#[derive(Default)]
pub struct Imports(OnceLock<Resolver>);

fn resolver() -> Resolver {
    Resolver::new(ResolveOptions {
        condition_names: vec!["import".into()],
        fully_specified: true,
        builtin_modules: true,
        module_type: true,
        node_path: false,
        ..ResolveOptions::default()
    })
}

/// Whether a file that no `"type": "module"` covers is CommonJS. As in Node, module syntax says that it is not.
fn is_common_js(path: &Path) -> bool {
    let uses_exports =
        |text: &String| ["module.exports", "exports.", "require("].iter().any(|sign| text.contains(sign));
    files::read_text(path).ok().filter(uses_exports).is_some_and(|text| Engine::new().compile("", &text).is_ok())
}

impl ModuleLoader for Imports {
    fn resolve(&self, specifier: &str, referrer: &str) -> Result<String> {
        let folder = Path::new(referrer).parent().map_or_else(std::env::current_dir, |folder| Ok(folder.into()))?;
        let resolver = self.0.get_or_init(resolver);
        let found = resolver.resolve(&folder, specifier).map_err(|error| {
            // The file may be there when the REPL asks again.
            resolver.clear_cache();
            Error::host(match error {
                ResolveError::Builtin { resolved, .. } => {
                    format!(
                        "{resolved} is one of Node's own modules, which Windlass lacks; see {}",
                        crate::host::MODULE
                    )
                }
                ResolveError::NotFound(_) if specifier.starts_with(['.', '/']) => {
                    match Path::new(specifier).extension() {
                        Some(_) => "there is no such file".into(),
                        None => "there is no such file; an import needs the whole name, with its extension".into(),
                    }
                }
                ResolveError::NotFound(_) => "there is no such package or file in node_modules".into(),
                other => other.to_string(),
            })
        })?;
        let declared = found.path().extension().is_some_and(|extension| extension == "cjs");
        if declared || matches!(found.module_type(), None | Some(ModuleType::CommonJs)) && is_common_js(found.path()) {
            return Err(Error::host(COMMON_JS));
        }
        Ok(found.path().to_string_lossy().into_owned())
    }

    fn load(&self, name: &str) -> Result<ModuleSource> {
        Ok(files::read_text(Path::new(name))?.into())
    }

    fn import_meta(&self, cx: &mut Context, name: &str, meta: &Object) -> Result<()> {
        meta.set(cx, "url", format!("file://{}", utf8_percent_encode(name, NOT_IN_URL)))?;
        meta.set(cx, "filename", name)?;
        meta.set(cx, "dirname", Path::new(name).parent().map(|folder| folder.to_string_lossy().into_owned()))
    }
}
