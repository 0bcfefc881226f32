use windlass::{Engine, EngineOptions, MemoryLoader, Result, Runtime};

fn default_export(engine: &Engine, files: &MemoryLoader, name: &str) -> Result<i32> {
    let mut rt = Runtime::builder(engine).module_loader(files.clone()).build();
    rt.import(name)?.get(&mut rt, "default")
}

#[test]
fn runtimes_on_many_threads_compile_a_graph_once() {
    let files = MemoryLoader::new()
        .with("main.js", "import { next } from './count.js'; next(); export default next()")
        .with("count.js", "let n = 0; export const next = () => ++n");
    let engine = Engine::new();
    assert_eq!(default_export(&engine, &files, "main.js").unwrap(), 2);
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| (0..25).for_each(|_| assert_eq!(default_export(&engine, &files, "main.js").unwrap(), 2)));
        }
    });
    let stats = engine.cache_stats();
    assert_eq!((stats.entries, stats.misses, stats.hits), (2, 2, 200));
}

#[test]
fn a_cached_script_is_a_new_evaluation_each_time() {
    let engine = Engine::new();
    let mut rt = Runtime::new(&engine);
    rt.eval::<()>("var seen = new Set").unwrap();
    let sizes = [(); 2].map(|()| rt.eval::<u32>("seen.add((strings => strings)`a`).size").unwrap());
    assert_eq!((sizes, engine.cache_stats().hits), ([1, 2], 1));
}

#[test]
fn names_texts_and_goals_are_kept_apart() {
    let engine = Engine::new();
    let mut rt = Runtime::new(&engine);
    assert_eq!(["1", "2", "1"].map(|text| rt.eval_named::<i32>("a.js", text).unwrap()), [1, 2, 1]);
    assert_eq!(engine.compile("b.js", "1").unwrap().name(), "b.js");
    engine.compile_module("a.js", "1").unwrap();
    assert_eq!((engine.cache_stats().entries, engine.cache_stats().hits), (4, 1));
    assert!(engine.evict("a.js") && !engine.evict("a.js"));
    assert_eq!(engine.cache_stats().entries, 1);
}

#[test]
fn the_cache_is_bounded_and_keeps_what_is_used() {
    let engine = Engine::with_options(EngineOptions { cache_bytes: 20_000, ..EngineOptions::default() });
    for round in 0..100 {
        engine.compile("hot.js", "1").unwrap();
        engine.compile("cold.js", &round.to_string()).unwrap();
        assert!(engine.cache_stats().bytes <= 20_000);
    }
    let before = engine.cache_stats();
    assert_eq!(before.hits, 99);
    engine.compile("large.js", &" ".repeat(20_000)).unwrap();
    assert_eq!(engine.cache_stats().bytes, before.bytes);
}

#[test]
fn a_changed_file_displaces_its_old_code() {
    let engine = Engine::new();
    for version in 0..50 {
        let files = MemoryLoader::new().with("a.js", format!("export default {version}"));
        assert_eq!(default_export(&engine, &files, "a.js").unwrap(), version);
    }
    assert_eq!(engine.cache_stats().entries, 1);
}

#[test]
fn a_replacement_serves_new_runtimes_until_it_is_evicted() {
    let files = MemoryLoader::new()
        .with("main.js", "import { rate } from './rate.js'; globalThis.late = () => rate(); export default rate.length")
        .with("rate.js", "export const rate = () => 'old'");
    let engine = Engine::new();
    let mut running = Runtime::builder(&engine).module_loader(files.clone()).build();
    running.import("main.js").unwrap();

    engine.replace_module("rate.js", "export const rate = a => 'new'").unwrap();
    assert!(engine.replace_module("rate.js", "export broken").is_err());
    assert_eq!(default_export(&engine, &files, "main.js").unwrap(), 1);
    // The old function has not been compiled yet, so this needs the old source.
    assert_eq!(running.eval::<String>("late()").unwrap(), "old");

    assert!(engine.evict("rate.js"));
    assert_eq!(default_export(&engine, &files, "main.js").unwrap(), 0);
}

#[test]
fn a_runtime_that_has_been_set_up_gives_up_its_nursery_once() {
    let mut rt = Runtime::new(&Engine::new());
    let churn = "var kept = { last: null }; for (let i = 0; i < 2e4; i++) kept.last = [i, `${i}`]; kept.last[1]";
    assert_eq!(rt.eval::<String>(churn).unwrap(), "19999");
    assert!(rt.heap_stats().footprint < 200 << 10, "{:?}", rt.heap_stats());
    assert_eq!(rt.eval::<String>(churn).unwrap(), "19999");
    assert!(rt.heap_stats().footprint > 200 << 10, "{:?}", rt.heap_stats());
}

#[test]
fn a_long_function_fills_its_caches_when_it_runs_again() {
    let stores: String = (0..200).map(|index| format!("space.p{index} = {index};")).collect();
    let mut rt = Runtime::new(&Engine::new());
    let set_up = rt.eval(&format!("function setUp(space) {{ {stores} return space }} setUp")).unwrap();
    let first = rt.eval("setUp({})").unwrap();
    assert!(!rt.caches_of(&set_up).unwrap().contains("monomorphic"));
    assert!(rt.shape_of(&first).unwrap().contains("dictionary"));
    assert_eq!(rt.eval::<i32>("setUp({}).p199").unwrap(), 199);
    assert_eq!(rt.caches_of(&set_up).unwrap().matches("monomorphic").count(), 200);
}
