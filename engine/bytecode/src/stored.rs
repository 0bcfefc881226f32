//! The bytecode of one script or module as bytes, which only a build with the same [`FINGERPRINT`] understands.
//!
//! The bytes are the tables of the unit, and then one record for each function. A record says where those of its inner
//! functions start, so a function is decoded and verified when some runtime first calls it, and never otherwise.
//!
//! A function that calls `eval` directly needs a description of all the scopes around it. Its record holds only its
//! place among the functions, and its first call compiles the source.

use crate::function::Lazy;
use crate::module::{Import, IndirectExport, LocalExport, Module, Request};
use crate::{
    Body, CompileError, CompileErrorKind, Constant, CoroutineKind, Function, FunctionKind, Limits, SharedBytes, Source,
    Text,
};
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

/// Differs between any two builds whose parser, generator or opcodes differ.
pub const FINGERPRINT: u64 = match u64::from_str_radix(env!("WINDLASS_FINGERPRINT"), 10) {
    Ok(fingerprint) => fingerprint,
    Err(_) => panic!("the build script gives a number"),
};

/// A function without its body.
#[derive(Serialize, Deserialize)]
struct Head<'a> {
    name: Cow<'a, Text>,
    length: u32,
    kind: FunctionKind,
    coroutine: Option<CoroutineKind>,
    strict: bool,
    simple_parameters: bool,
    span: Range<u32>,
    class_name: Range<u32>,
    /// Where its [`Record`] starts.
    record: usize,
}

#[derive(Serialize, Deserialize)]
enum Record<'a> {
    Body(Cow<'a, Body>, Vec<Head<'a>>),
    /// Which of the roots, which of its functions, which of that one's, and so on.
    Place(Vec<usize>),
}

/// What a module has beside its functions, in the order of its fields.
type Tables = (Box<[Request]>, Box<[Import]>, Box<[LocalExport]>, Box<[IndirectExport]>, Box<[u32]>, u32);

/// A function with its body, in a list in which parents come first and siblings are neighbours.
struct Node<'a> {
    function: &'a Function,
    body: &'a Body,
    /// `None` for a root.
    parent: Option<usize>,
    first_child: usize,
}

/// Generates every function below the roots.
fn flatten<'a>(roots: &[&'a Function], limits: &Limits) -> Result<Vec<Node<'a>>, CompileError> {
    let mut found: Vec<_> = roots.iter().map(|&root| (root, None)).collect();
    let mut nodes = Vec::new();
    while let Some(&(function, parent)) = found.get(nodes.len()) {
        let (body, first_child) = (function.compile(limits)?, found.len());
        found.extend(body.functions.iter().map(|child| (&**child, Some(nodes.len()))));
        nodes.push(Node { function, body, parent, first_child });
        if !(limits.proceed)(0) {
            return Err(CompileError::from_limit(CompileErrorKind::Aborted, &function.source, function.span.clone()));
        }
    }
    Ok(nodes)
}

/// The string literals that code gives to `import()`, each with whether it has options.
pub fn dynamic_imports(roots: &[&Function], limits: &Limits) -> Result<Vec<(String, bool)>, CompileError> {
    let constants = flatten(roots, limits)?.into_iter().flat_map(|node| &node.body.constants);
    let imports = constants.filter_map(|constant| match constant {
        Constant::Import { specifier, has_options } => Some((specifier.to_string(), *has_options)),
        _ => None,
    });
    Ok(imports.collect())
}

fn append(bytes: Vec<u8>, value: &impl Serialize) -> Vec<u8> {
    postcard::to_extend(value, bytes).expect("nothing that cannot be stored is written")
}

fn place_of(nodes: &[Node], index: usize) -> Vec<usize> {
    let ancestors = std::iter::successors(Some(index), |&index| nodes[index].parent);
    let among_siblings = |index: usize| index - nodes[index].parent.map_or(0, |parent| nodes[parent].first_child);
    let mut place: Vec<usize> = ancestors.map(among_siblings).collect();
    place.reverse();
    place
}

fn encode(tables: &impl Serialize, roots: &[&Function], limits: &Limits) -> Result<Vec<u8>, CompileError> {
    let nodes = flatten(roots, limits)?;
    let heads = |indexes: Range<usize>, starts: &[usize]| -> Vec<Head> {
        let head = |index: usize| {
            let &Function {
                ref name,
                length,
                kind,
                coroutine,
                strict,
                simple_parameters,
                ref span,
                ref class_name,
                ..
            } = nodes[index].function;
            let (name, span, record) = (Cow::Borrowed(name), span.clone(), starts[index]);
            Head {
                name,
                length,
                kind,
                coroutine,
                strict,
                simple_parameters,
                span,
                class_name: class_name.clone(),
                record,
            }
        };
        indexes.map(head).collect()
    };
    // Backwards, so that the inner functions' records have their places already.
    let (mut records, mut starts) = (Vec::new(), vec![0; nodes.len()]);
    for (index, &Node { body, first_child, .. }) in nodes.iter().enumerate().rev() {
        starts[index] = records.len();
        let record = match body.constants.iter().any(|constant| matches!(constant, Constant::Eval { .. })) {
            true => Record::Place(place_of(&nodes, index)),
            false => Record::Body(Cow::Borrowed(body), heads(first_child..first_child + body.functions.len(), &starts)),
        };
        records = append(records, &record);
    }
    Ok([append(Vec::new(), &(tables, heads(0..roots.len(), &starts))), records].concat())
}

/// The same script always gives the same bytes. All of its functions are generated for this.
pub fn encode_script(script: &Function, limits: &Limits) -> Result<Vec<u8>, CompileError> {
    encode(&(), &[script], limits)
}

/// As [`encode_script`].
pub fn encode_module(module: &Module, limits: &Limits) -> Result<Vec<u8>, CompileError> {
    let Module { requests, imports, local_exports, indirect_exports, star_exports, scope_size, hoist, body } = module;
    encode(&(requests, imports, local_exports, indirect_exports, star_exports, scope_size), &[hoist, body], limits)
}

/// What the functions of one decoded script or module share.
struct Unit {
    source: Arc<Source>,
    records: SharedBytes,
    is_module: bool,
    /// The roots as the source gives them.
    recompiled: OnceLock<Vec<Arc<Function>>>,
}

/// A body that is still bytes.
pub(crate) struct StoredBody {
    unit: Arc<Unit>,
    record: usize,
}

impl std::fmt::Debug for StoredBody {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "StoredBody({})", self.record)
    }
}

fn damaged(source: &Arc<Source>, problem: impl std::fmt::Display) -> CompileError {
    let message = format!("The stored bytecode of {} is damaged: {problem}", source.name());
    CompileError { kind: CompileErrorKind::Syntax, message, source: source.clone(), span: 0..0, ended_early: false }
}

impl Unit {
    fn open<'a, T: Deserialize<'a>, const ROOTS: usize>(
        source: &Arc<Source>,
        bytes: &'a SharedBytes,
        is_module: bool,
    ) -> Result<(T, [Arc<Function>; ROOTS]), CompileError> {
        let ((tables, heads), records) = postcard::take_from_bytes(bytes).map_err(|error| damaged(source, error))?;
        let unit =
            Unit { source: source.clone(), records: bytes.share(records), is_module, recompiled: OnceLock::new() };
        let roots = Arc::new(unit).functions(heads)?.try_into();
        Ok((tables, roots.map_err(|_| damaged(source, "it is of the wrong kind"))?))
    }

    fn functions(self: &Arc<Unit>, heads: Vec<Head>) -> Result<Vec<Arc<Function>>, CompileError> {
        let function =
            |Head { name, length, kind, coroutine, strict, simple_parameters, span, class_name, record }: Head| {
                let is_in_source =
                    |span: &Range<u32>| span.start <= span.end && span.end as usize <= self.source.bytes().len();
                if !is_in_source(&span) || !is_in_source(&class_name) || record >= self.records.len() {
                    return Err(damaged(&self.source, "a function lies outside it"));
                }
                let (name, source, body) = (name.into_owned(), self.source.clone(), OnceLock::new());
                let lazy = Some(Lazy::Stored(StoredBody { unit: self.clone(), record }));
                Ok(Arc::new(Function {
                    name,
                    length,
                    kind,
                    coroutine,
                    strict,
                    simple_parameters,
                    span,
                    class_name,
                    source,
                    lazy,
                    body,
                }))
            };
        heads.into_iter().map(function).collect()
    }

    fn recompile(&self, place: &[usize], limits: &Limits) -> Result<Body, CompileError> {
        let mut functions = match self.recompiled.get() {
            Some(roots) => &roots[..],
            None if self.is_module => {
                let module = crate::compile_module(&self.source, limits)?;
                self.recompiled.get_or_init(|| vec![module.hoist.clone(), module.body.clone()])
            }
            None => {
                let script = crate::compile_script(&self.source, limits)?;
                self.recompiled.get_or_init(|| vec![script])
            }
        };
        let (missing, mut found) = (|| damaged(&self.source, "a function is missing"), None);
        for &index in place {
            let body = functions.get(index).ok_or_else(missing)?.compile(limits)?;
            (functions, found) = (&body.functions, Some(body));
        }
        found.cloned().ok_or_else(missing)
    }
}

impl StoredBody {
    pub(crate) fn decode(&self, limits: &Limits) -> Result<Body, CompileError> {
        let Unit { source, records, .. } = &*self.unit;
        match postcard::from_bytes(&records[self.record..]).map_err(|error| damaged(source, error))? {
            Record::Place(place) => self.unit.recompile(&place, limits),
            // Inner functions are written first, so that none can contain itself.
            Record::Body(_, heads) if heads.iter().any(|head| head.record >= self.record) => {
                Err(damaged(source, "its functions are out of order"))
            }
            Record::Body(body, heads) => {
                let body = Body { functions: self.unit.functions(heads)?.into(), ..body.into_owned() };
                body.verify().map_err(|fault| damaged(source, fault)).map(|()| body)
            }
        }
    }
}

/// Decodes what [`encode_script`] made of the same source. The verifier finds damage, but the caller must trust the
/// bytes before it runs the result.
pub fn decode_script(source: &Arc<Source>, bytes: &SharedBytes) -> Result<Arc<Function>, CompileError> {
    Unit::open(source, bytes, false).map(|((), [script])| script)
}

/// As [`decode_script`].
pub fn decode_module(source: &Arc<Source>, bytes: &SharedBytes) -> Result<Arc<Module>, CompileError> {
    let (tables, [hoist, body]) = Unit::open::<Tables, 2>(source, bytes, true)?;
    let (requests, imports, local_exports, indirect_exports, star_exports, scope_size) = tables;
    let requested = imports.iter().map(|it| it.request).chain(indirect_exports.iter().map(|it| it.request));
    let mut slots = imports.iter().map(|it| it.slot).chain(local_exports.iter().map(|it| it.slot));
    if requested.chain(star_exports.iter().copied()).any(|request| request as usize >= requests.len())
        || slots.any(|slot| slot >= scope_size)
    {
        return Err(damaged(source, "an import or an export is out of range"));
    }
    Ok(Arc::new(Module { requests, imports, local_exports, indirect_exports, star_exports, scope_size, hoist, body }))
}
