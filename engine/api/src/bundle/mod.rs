//! A whole program as one value, and as the bytes of a compiled file.

mod envelope;
mod gather;

pub use envelope::FormatError;
pub(crate) use gather::Recording;

use crate::modules::resolve_relative;
use crate::{Code, Engine, Error, Module, ModuleLoader, ModuleSource, Result, Script};
use envelope::{Entry, Envelope, Kind};
use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, OnceLock};
use windlass_bytecode::{SharedBytes, Source, stored};

/// A script or a module with all that it imports. It is the [`ModuleLoader`] for its own code, and clones share that
/// code among any number of runtimes.
///
/// ```
/// use windlass::{Bundle, Code, Engine, MemoryLoader, Runtime};
///
/// let engine = Engine::new();
/// let files = MemoryLoader::new().with("answer.js", "export default 42");
/// let main = engine.compile_module("main.js", "export { default } from './answer.js'")?;
/// let bytes = Runtime::builder(&engine).module_loader(files).bundle(main)?.to_bytes()?;
///
/// let bundle = Bundle::from_bytes(&engine, &bytes)?;
/// let Code::Module(main) = bundle.entry() else { unreachable!() };
/// let mut rt = Runtime::builder(&engine).module_loader(bundle.clone()).build();
/// assert_eq!(rt.run_module(main)?.get::<i32>(&mut rt, "default")?, 42);
/// # Ok::<(), windlass::Error>(())
/// ```
#[derive(Clone)]
pub struct Bundle(Arc<Inner>);

struct Inner {
    engine: Engine,
    entry: Code,
    /// The entry's is the first.
    units: Vec<Unit>,
    by_name: HashMap<String, usize>,
}

struct Unit {
    name: String,
    /// The unit that each specifier leads to.
    imports: BTreeMap<String, usize>,
    content: Content,
    /// What its content has given when it was first imported.
    compiled: OnceLock<Module>,
}

enum Content {
    Code(Code),
    /// A module's source, and its bytecode if that is to be used.
    Stored(Arc<Source>, Option<SharedBytes>),
    Text(String),
}

fn text_of(source: &Source) -> &str {
    str::from_utf8(source.bytes()).expect("only `eval` makes sources that are not UTF-8")
}

impl Bundle {
    fn new(engine: &Engine, entry: Code, units: Vec<Unit>) -> Bundle {
        let by_name = units.iter().map(|unit| unit.name.clone()).zip(0..).collect();
        Bundle(Arc::new(Inner { engine: engine.clone(), entry, units, by_name }))
    }

    /// Opens a compiled file by its sources, and ignores its bytecode. Any bytes are safe: they can do no more than
    /// a script can.
    ///
    /// If they are no compiled file, the error [holds](Error::downcast_ref) a [`FormatError`].
    pub fn from_bytes(engine: &Engine, bytes: &[u8]) -> Result<Bundle> {
        Bundle::open(engine, bytes, None)
    }

    /// Opens a compiled file and uses its bytecode, each function of which is decoded and verified when it is first
    /// called. If a build with other bytecode wrote the file, this is [`Bundle::from_bytes`].
    ///
    /// # Safety
    ///
    /// The bytes must come from [`Bundle::to_bytes`]. The checksum and the verifier find accidents, but bytecode that
    /// is made to pass them can do whatever native code can.
    pub unsafe fn from_trusted_bytes(engine: &Engine, bytes: &[u8]) -> Result<Bundle> {
        // SAFETY: the caller's promise.
        unsafe { Bundle::from_trusted_vec(engine, bytes.to_vec()) }
    }

    /// Like [`Bundle::from_trusted_bytes`], and quicker for a large file, since the code stays in these bytes.
    ///
    /// # Safety
    ///
    /// As for [`Bundle::from_trusted_bytes`].
    pub unsafe fn from_trusted_vec(engine: &Engine, bytes: Vec<u8>) -> Result<Bundle> {
        let file = SharedBytes::from(bytes);
        Bundle::open(engine, &file, Some(&file))
    }

    /// `trusted` holds the bytes, if their bytecode may be used.
    fn open(engine: &Engine, bytes: &[u8], trusted: Option<&SharedBytes>) -> Result<Bundle> {
        let Envelope { fingerprint, entries } = Envelope::read(bytes).map_err(Error::host)?;
        let file = trusted.filter(|_| fingerprint == stored::FINGERPRINT);
        let Entry { kind, name, text, bytecode, .. } = entries[0];
        let stored = file.map(|file| (Source::within(name, file, text), file.share(bytecode)));
        let entry: Code = engine.within_limits(|limits| match (kind, &stored) {
            (Kind::Script, Some((source, code))) => stored::decode_script(source, code).map(|it| Script(it).into()),
            (_, Some((source, code))) => stored::decode_module(source, code).map(|it| Module(it).into()),
            (Kind::Script, None) => engine.script(name, text, limits).map(Code::from),
            (_, None) => engine.module(name, text, limits).map(Code::from),
        })?;
        let units = entries.into_iter().enumerate().map(|(index, Entry { kind, name, text, imports, bytecode })| {
            let content = match kind {
                _ if index == 0 => Content::Code(entry.clone()),
                Kind::Module if let Some(file) = file => {
                    Content::Stored(Source::within(name, file, text), Some(file.share(bytecode)))
                }
                Kind::Module => Content::Stored(Source::new(name, text), None),
                Kind::Script | Kind::Text => Content::Text(text.into()),
            };
            let imports = imports.into_iter().map(|(specifier, target)| (specifier.into(), target)).collect();
            Unit { name: name.into(), imports, content, compiled: OnceLock::new() }
        });
        Ok(Bundle::new(engine, entry.clone(), units.collect()))
    }

    /// Where the program starts.
    pub fn entry(&self) -> &Code {
        &self.0.entry
    }

    /// The names of its script and modules, the entry's first.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.units.iter().map(|unit| &*unit.name)
    }

    /// The content of a compiled file. The same code always gives the same bytes. Every function is compiled for this,
    /// each script or module within the engine's limits.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        self.to_bytes_renamed(str::to_owned)
    }

    /// Like [`Bundle::to_bytes`], with other names, such as paths without the folders of this machine. They should
    /// differ from each other as the old ones do.
    pub fn to_bytes_renamed(&self, mut rename: impl FnMut(&str) -> String) -> Result<Vec<u8>> {
        let encode = |unit: &Unit| {
            let bytecode = self.0.engine.within_limits(|limits| match self.code(unit, limits)? {
                Some(Code::Script(script)) => stored::encode_script(&script.0, limits),
                Some(Code::Module(module)) => stored::encode_module(&module.0, limits),
                None => Ok(Vec::new()),
            })?;
            Ok((rename(&unit.name), bytecode))
        };
        let encoded = self.0.units.iter().map(encode).collect::<Result<Vec<_>>>()?;
        let entries = self.0.units.iter().zip(&encoded).map(|(unit, (name, bytecode))| {
            let kind = match unit.content {
                Content::Code(Code::Script(_)) => Kind::Script,
                Content::Code(Code::Module(_)) | Content::Stored(..) => Kind::Module,
                Content::Text(_) => Kind::Text,
            };
            let imports = unit.imports.iter().map(|(specifier, &target)| (&**specifier, target)).collect();
            Entry { kind, name, text: unit.text(), imports, bytecode }
        });
        Ok(Envelope { fingerprint: stored::FINGERPRINT, entries: entries.collect() }.write())
    }

    fn code(
        &self,
        unit: &Unit,
        limits: &windlass_bytecode::Limits,
    ) -> Result<Option<Code>, windlass_bytecode::CompileError> {
        let module = match (&unit.content, unit.compiled.get()) {
            (Content::Code(code), _) => return Ok(Some(code.clone())),
            (Content::Text(_), _) => return Ok(None),
            (_, Some(module)) => module.0.clone(),
            (Content::Stored(source, Some(bytecode)), None) => stored::decode_module(source, bytecode)?,
            (Content::Stored(source, None), None) => windlass_bytecode::compile_module(source, limits)?,
        };
        Ok(Some(unit.compiled.get_or_init(|| Module(module)).clone().into()))
    }

    fn unit(&self, name: &str) -> Result<&Unit> {
        let index = self.0.by_name.get(name).ok_or_else(|| Error::host("it is not in the compiled program"))?;
        Ok(&self.0.units[*index])
    }
}

impl Unit {
    fn text(&self) -> &str {
        match &self.content {
            Content::Code(code) => text_of(code.source()),
            Content::Stored(source, _) => text_of(source),
            Content::Text(text) => text,
        }
    }
}

/// A specifier means what it did when the bundle was made. Any other is taken as a path among the bundle's names.
impl ModuleLoader for Bundle {
    fn resolve(&self, specifier: &str, referrer: &str) -> Result<String> {
        match self.unit(referrer).ok().and_then(|unit| unit.imports.get(specifier)) {
            Some(&target) => Ok(self.0.units[target].name.clone()),
            None => resolve_relative(specifier, referrer),
        }
    }

    fn load(&self, name: &str) -> Result<ModuleSource> {
        let unit = self.unit(name)?;
        match (self.0.engine.within_limits(|limits| self.code(unit, limits)), &unit.content) {
            (Ok(Some(Code::Module(module))), _) => Ok(module.into()),
            (Err(error), Content::Stored(_, Some(_))) => Err(error),
            // A runtime that compiles the text reports an error in it as it would for a file.
            _ => Ok(unit.text().to_owned().into()),
        }
    }
}

impl std::fmt::Debug for Bundle {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Bundle").field("entry", self.entry()).finish_non_exhaustive()
    }
}
