//! Damaged compiled files. Most get a checksum and a length that fit again, or no damage would get past the header.

use std::ops::Range;

use anyhow::{Result, ensure};
use fastrand::Rng;
use windlass::{Bundle, Code, CompileLimits, Engine, EngineOptions, Error, MemoryLoader, ModuleLoader, Runtime};

use crate::mutation::span;
use crate::target::{MEMORY_LIMIT, TIME_LIMIT};

/// As `docs/compiled-files.md` specifies them.
const CHECKSUM: Range<usize> = 12..16;
const LENGTH: Range<usize> = 16..24;

const IMPORTER: &str = "import data from './data.json' with { type: 'json' }; import * as all from './part.js';
    export * from './part.js'; export { all as again } from './part.js'; export default () => [data, import('./part.js')];";

/// Each source that is valid as a script, and each that is valid as a module among others.
pub fn samples(sources: &[String]) -> Vec<Vec<u8>> {
    let engine = Engine::new();
    let file = |entry: Result<Code, Error>, files| {
        Runtime::builder(&engine).module_loader(files).bundle(entry.ok()?).ok()?.to_bytes().ok()
    };
    let both = |source: &String| {
        let files = MemoryLoader::new().with("data.json", "[1]").with("part.js", format!("export let all; {source}"));
        let script = file(engine.compile("main.js", source).map(Code::from), MemoryLoader::new());
        [script, file(engine.compile_module("main.js", IMPORTER).map(Code::from), files)]
    };
    sources.iter().filter(|source| source.len() < 2000).flat_map(both).flatten().collect()
}

pub fn damage(rng: &mut Rng, files: &[Vec<u8>]) -> Vec<u8> {
    let mut bytes = files[rng.usize(..files.len())].clone();
    for _ in 0..=rng.u8(..3) {
        let (range, other) = (span(rng, bytes.len()), &files[rng.usize(..files.len())]);
        // Most edits keep the length, since the counts of the envelope would give the others away.
        let (kept, replacement): (bool, Vec<u8>) = match rng.u8(..16) {
            0..4 => (true, bytes[range.clone()].iter().take(1).map(|byte| byte ^ 1 << rng.u8(..8)).collect()),
            4..7 => (
                true,
                bytes[range.clone()]
                    .iter()
                    .take(1)
                    .map(|byte| byte.wrapping_add(rng.u8(..5)).wrapping_sub(2))
                    .collect(),
            ),
            7..9 => (true, vec![rng.u8(..)]),
            9..12 => (true, vec![[0, 1, 0x7f, 0x80, 0xff][rng.usize(..5)]; range.len()]),
            12..15 => (true, other[span(rng, other.len())].to_vec()),
            _ => (false, other[span(rng, other.len())].to_vec()),
        };
        let end = if kept { bytes.len().min(range.start + replacement.len()) } else { range.end };
        bytes.splice(range.start..end, replacement);
    }
    if rng.u8(..32) == 0 {
        bytes.truncate(rng.usize(..=bytes.len()));
    }
    if bytes.len() >= LENGTH.end && rng.u8(..32) > 0 {
        let (header, body) = bytes.split_at_mut(LENGTH.end);
        header[CHECKSUM].copy_from_slice(&crc32fast::hash(body).to_le_bytes());
        header[LENGTH].copy_from_slice(&(body.len() as u64).to_le_bytes());
    }
    bytes
}

/// Opens a file in both ways, and says whether all of its bytecode passes the verifier.
pub fn open(bytes: &[u8]) -> Result<bool> {
    let limits = CompileLimits { time: TIME_LIMIT, memory: MEMORY_LIMIT };
    let engine = Engine::with_options(EngineOptions { cache_bytes: 0, limits, ..EngineOptions::default() });
    // Writing a bundle out again reads every function in it.
    let read_all = |bundle: Result<Bundle, Error>| {
        let result = bundle.and_then(|bundle| {
            bundle.names().for_each(|name| _ = (bundle.resolve("./part.js", name), bundle.load(name)));
            bundle.to_bytes()
        });
        ensure!(!matches!(result, Err(Error::TimeLimit | Error::MemoryLimit)), "reading it runs away");
        Ok(result.ok())
    };
    if let Some(rewritten) = read_all(Bundle::from_bytes(&engine, bytes))? {
        Bundle::from_bytes(&engine, &rewritten)?;
    }
    // SAFETY: the bytes are not to be trusted, but their bytecode is only decoded and verified, and never runs.
    Ok(read_all(unsafe { Bundle::from_trusted_bytes(&engine, bytes) })?.is_some())
}
