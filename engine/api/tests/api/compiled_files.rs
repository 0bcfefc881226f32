use windlass::{Bundle, Code, Engine, Error, FormatError, MemoryLoader, Result, Runtime, RuntimeBuilder, block_on};

const MAIN: &str = "
    import data from './data.json' with { type: 'json' };
    import * as shapes from 'shapes';
    import { version } from 'host';
    export const name = 'main';
    const late = async () => (await import('./late.js')).default;
    const absent = await import('./absent.js').catch(() => 'absent');
    function outer(x) { return () => eval('x + name') }
    const { groups } = /(?<word>é+)/u.exec(String.raw`aé${2n ** 70n}`);
    export default [data.n, shapes.area(), version, await late(), absent, outer(1)(), groups.word, late].join();";
const SHAPES: &str = "
    import { name } from 'app/main.js';
    class Square { #side = 3; *sides() { try { yield this.#side } finally { yield this.#side } } }
    export const area = () => name + [...new Square().sides()].reduce((a, b) => a * b);";
const RESULT: &str = "1,main9,3,late,absent,1main,é,async () => (await import('./late.js')).default";

/// The program above, as the first release wrote it. This file is never made again.
const VERSION_1: &[u8] = include_bytes!("../fixtures/version-1.wlc");
/// Where a file's checksum, its body and the fingerprint at the start of that are.
const CHECKSUM: std::ops::Range<usize> = 12..16;
const BODY: usize = 24;

fn with_host(engine: &Engine) -> RuntimeBuilder {
    Runtime::builder(engine).module("host", |cx, exports| exports.set(cx, "version", 3))
}

fn compile() -> Vec<u8> {
    let files = MemoryLoader::new()
        .with("app/data.json", r#"{ "n": 1 }"#)
        .with("app/late.js", "export { default } from './later.js'")
        .with("app/later.js", "export default 'late'")
        .with("shapes", SHAPES);
    let engine = Engine::new();
    let main = engine.compile_module("app/main.js", MAIN).unwrap();
    with_host(&engine).module_loader(files).bundle(main).unwrap().to_bytes().unwrap()
}

fn run(engine: &Engine, bundle: Bundle) -> Result<String> {
    let mut rt = with_host(engine).module_loader(bundle.clone()).build();
    match bundle.entry() {
        Code::Script(script) => block_on(rt.run_async(script)),
        Code::Module(module) => rt.run_module(module)?.get(&mut rt, "default"),
    }
}

fn open_trusted(engine: &Engine, bytes: &[u8]) -> Result<Bundle> {
    // SAFETY: the tests give bytes from `to_bytes`, changed only in ways that are found before any bytecode runs.
    unsafe { Bundle::from_trusted_bytes(engine, bytes) }
}

/// The result, and how many sources the engine compiled to open the file.
fn run_bytes(open: fn(&Engine, &[u8]) -> Result<Bundle>, bytes: &[u8]) -> Result<(String, u64)> {
    let engine = Engine::new();
    let bundle = open(&engine, bytes)?;
    let compiled = engine.cache_stats().misses;
    Ok((run(&engine, bundle)?, compiled))
}

fn reseal(bytes: &mut [u8]) {
    let checksum = crc32fast::hash(&bytes[BODY..]);
    bytes[CHECKSUM].copy_from_slice(&checksum.to_le_bytes());
}

fn replace(bytes: &mut [u8], old: &str, new: &str) {
    let start = bytes.windows(old.len()).position(|window| window == old.as_bytes()).unwrap();
    bytes[start..][..new.len()].copy_from_slice(new.as_bytes());
    reseal(bytes);
}

fn format_error(bytes: &[u8]) -> FormatError {
    open_trusted(&Engine::new(), bytes).unwrap_err().downcast_ref::<FormatError>().unwrap().clone()
}

#[test]
fn a_graph_runs_from_its_bytecode_and_from_its_sources() {
    let bytes = compile();
    assert_eq!(run_bytes(open_trusted, &bytes).unwrap(), (RESULT.into(), 0));
    assert_eq!(run_bytes(Bundle::from_bytes, &bytes).unwrap(), (RESULT.into(), 1));
}

#[test]
fn the_same_code_gives_the_same_bytes() {
    let bytes = compile();
    assert!(bytes == compile());
    assert!(bytes == Bundle::from_bytes(&Engine::new(), &bytes).unwrap().to_bytes().unwrap());
    assert!(bytes == open_trusted(&Engine::new(), &bytes).unwrap().to_bytes().unwrap());
}

#[test]
fn only_trusted_bytecode_of_this_build_is_used() {
    // The source comes before the bytecode, so only it is changed.
    let mut bytes = compile();
    replace(&mut bytes, "default 'late'", "default 'LATE'");
    let from_source = RESULT.replacen("late", "LATE", 1);
    assert_eq!(run_bytes(open_trusted, &bytes).unwrap().0, RESULT);
    assert_eq!(run_bytes(Bundle::from_bytes, &bytes).unwrap().0, from_source);
    bytes[BODY] ^= 1;
    reseal(&mut bytes);
    assert_eq!(run_bytes(open_trusted, &bytes).unwrap(), (from_source, 1));
}

#[test]
fn a_file_of_version_1_opens() {
    for open in [open_trusted, Bundle::from_bytes] {
        assert_eq!(run_bytes(open, VERSION_1).unwrap().0, RESULT);
    }
}

#[test]
fn a_script_keeps_its_imports_and_its_positions() {
    let engine = Engine::new();
    let script = engine.compile("dir/a.js", "import('./b.js').then(b => b.fail())").unwrap();
    let files = MemoryLoader::new().with("dir/b.js", "export function fail() {\n  null.x }");
    let bundle = with_host(&engine).module_loader(files).bundle(script).unwrap();
    assert_eq!(bundle.names().collect::<Vec<_>>(), ["dir/a.js", "dir/b.js"]);
    let bytes = bundle.to_bytes_renamed(|name| name.replace("dir/", "")).unwrap();
    let error = run_bytes(open_trusted, &bytes).unwrap_err();
    assert_eq!(error.exception().unwrap().position().unwrap().to_string(), "b.js:2:8");
}

#[test]
fn gathering_fails_as_a_run_would_and_runs_nothing() {
    let engine = Engine::new();
    let gather = |main: &str| {
        let files = MemoryLoader::new().with("a.js", "export const a = 1; throw 1");
        with_host(&engine).module_loader(files).bundle(engine.compile_module("main.js", main).unwrap())
    };
    gather("import { a } from './a.js'").unwrap();
    assert!(gather("import { b } from './a.js'").unwrap_err().to_string().contains("export named 'b'"));
    assert!(gather("\nimport './b.js'").unwrap_err().to_string().contains("imported from main.js:2"));
}

#[test]
fn every_truncation_and_every_changed_byte_is_refused() {
    let bytes = compile();
    assert_eq!(format_error(b""), FormatError::NotCompiled);
    assert_eq!(format_error(b"console.log(1)"), FormatError::NotCompiled);
    assert_eq!(format_error(&[&bytes[..], b"\n"].concat()), FormatError::Damaged("other data follows its end"));
    for index in 1..bytes.len() {
        assert_eq!(format_error(&bytes[..index]), FormatError::Truncated);
        let mut changed = bytes.clone();
        changed[index] ^= 2;
        match (index, format_error(&changed)) {
            (..8, FormatError::NotCompiled) | (8..12, FormatError::Version(_)) => {}
            (12.., FormatError::Damaged(_)) | (16..BODY, FormatError::Truncated) => {}
            (_, error) => panic!("byte {index}: {error}"),
        }
    }
}

#[test]
fn the_safe_loader_survives_any_byte_under_a_good_checksum() {
    let (bytes, engine) = (compile(), Engine::new());
    let outcomes = (BODY..bytes.len()).step_by(5).map(|index| {
        let mut changed = bytes.clone();
        changed[index] = changed[index].wrapping_add([1, 0x80, 0xff][index % 3]);
        reseal(&mut changed);
        Bundle::from_bytes(&engine, &changed).and_then(|bundle| run(&engine, bundle))
    });
    let errors: Vec<Error> = outcomes.filter_map(Result::err).collect();
    assert!(errors.iter().any(|error| error.downcast_ref::<FormatError>().is_some()));
    assert!(errors.iter().any(|error| error.exception().is_some()));
}
