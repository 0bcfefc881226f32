use crate::{TIERS, builder, failure};
use std::time::{Duration, Instant};
use windlass::{CompileLimits, Context, Engine, Error, Function, Jit, Member, Runtime, Serde, Value};

/// Each runs for ever, or for years.
const ENDLESS: &[&str] = &[
    "for (;;);",
    "for (;;) try { for (;;); } catch {} finally { continue }",
    "(function f() { try { f() } finally { f() } })()",
    r"/^(\w+\s?)+$/.test('please send the quarterly figures to the accounting department today!')",
    "Array.prototype.lastIndexOf.call({ length: 2 ** 50 }, 1)",
    "Array.prototype.reverse.call({ length: 2 ** 50 })",
    "for (let n = 3n ** 300000n; ; ) String(n * n / n)",
    "for (const numbers = new Float64Array(3e5); ; ) numbers.fill(1, 9).reverse().sort().indexOf(2)",
    "for (const text = '1+'.repeat(1e5) + 1; ; ) eval(text)",
    "(function* () { for (;;) yield })().drop(Infinity).next()",
    "new Promise(() => { for (;;); }).catch(() => {})",
    "(function again() { Promise.resolve().then(again, again) })()",
    "(async () => { for (;;) try { await 0 } catch {} })()",
    "var set = new Set([0]); set.forEach(key => { set.delete(key); set.add(key) })",
    "swallow(() => { for (;;); }); globalThis.escaped = true",
];

#[test]
fn the_time_limit_stops_everything_and_the_runtime_goes_on() {
    for jit in TIERS {
        let mut rt = builder().jit(jit).build();
        rt.set_function("swallow", |cx: &mut Context, f: Function| f.call::<()>(cx, ()).is_ok()).unwrap();
        for source in ENDLESS {
            rt.set_time_limit(Some(Duration::from_millis(15)));
            assert!(matches!(rt.eval::<()>(source), Err(Error::TimeLimit)), "{source}");
            rt.set_time_limit(None);
            assert_eq!(rt.eval::<String>("typeof escaped").unwrap(), "undefined");
        }
    }
}

#[test]
fn a_stopped_generator_is_closed() {
    let mut rt = builder().build();
    let stop = rt.interrupt_handle();
    rt.set_function("stop", move || stop.interrupt()).unwrap();
    assert!(matches!(rt.eval::<()>("var g = function* () { stop(); yield 1 }(); g.next()"), Err(Error::Interrupted)));
    assert!(rt.eval::<bool>("g.next().done").unwrap());
}

#[test]
fn an_async_generator_whose_job_was_dropped_is_closed() {
    for start in ["g.next()", "g.return(1)"] {
        let mut rt = builder().build();
        let stop = rt.interrupt_handle();
        rt.set_function("stop", move || stop.interrupt()).unwrap();
        let source = format!("var done, g = async function* () {{ await 0; yield 1 }}(); {start}; stop()");
        assert!(matches!(rt.eval::<()>(&source), Err(Error::Interrupted)));
        rt.eval::<()>("g.next().then(result => done = result.done)").unwrap();
        assert_eq!(rt.get::<Option<bool>>("done").unwrap(), Some(true), "{start}");
    }
}

#[test]
fn an_interrupt_between_calls_stops_the_next_one_only() {
    let mut rt = builder().build();
    let handle = rt.interrupt_handle();
    handle.interrupt();
    assert!(matches!(rt.eval::<()>("globalThis.ran = true"), Err(Error::Interrupted)));
    assert_eq!(rt.get::<Option<bool>>("ran").unwrap(), None);
    drop(rt);
    handle.interrupt();
}

#[test]
fn a_deadline_that_comes_late_never_stops_the_next_call() {
    let mut rt = builder().build();
    let spin: Function = rt.eval("n => { while (n--); }").unwrap();
    for round in 0..3000 {
        rt.set_time_limit(Some(Duration::from_micros(20)));
        assert!(matches!(spin.call::<()>(&mut rt, (round % 300,)), Ok(()) | Err(Error::TimeLimit)));
        rt.set_time_limit(None);
        spin.call::<()>(&mut rt, (10,)).unwrap();
    }
}

#[test]
fn a_call_in_a_dense_stream_is_stopped_and_never_early() {
    let limit = Duration::from_millis(5);
    let mut rt = builder().time_limit(limit).build();
    let spin: Function = rt.eval("n => { while (n--); }").unwrap();
    for _ in 0..10 {
        (0..3000).for_each(|_| _ = spin.call::<()>(&mut rt, (0,)));
        let start = Instant::now();
        assert!(matches!(spin.call::<()>(&mut rt, (f64::INFINITY,)), Err(Error::TimeLimit)));
        assert!(start.elapsed() >= limit);
    }
}

#[test]
fn a_deadline_covers_all_calls_until_it_is_lifted() {
    let mut rt = builder().build();
    rt.set_deadline(Some(Instant::now() + Duration::from_millis(5)));
    assert!(matches!(rt.eval::<()>("for (;;);"), Err(Error::TimeLimit)));
    assert!(matches!(rt.eval::<()>("1"), Err(Error::TimeLimit)));
    rt.set_deadline(None);
    rt.eval::<()>("1").unwrap();
}

/// The partly filled blocks of a heap, which show at the smallest limits.
const BLOCKS: usize = 96 << 10;

/// Each keeps ever more alive in `kept`, or within one call.
const GROWING: &[&str] = &[
    "for (;;) try { kept = { kept } } catch {}",
    "for (kept = []; ; ) kept.push(0.5)",
    "for (kept = ''; ; ) kept += 'x'",
    "kept = {}; for (let n = 0; ; n++) kept['key' + n] = n",
    "kept = []; for (let n = 0; ; n++) kept.push({ ['shape' + n]: n })",
    "kept = new Map; for (let n = 0; ; n++) kept.set(n, n)",
    "for (kept = []; ; ) kept.push(new Uint8Array(10000))",
    "kept = []; for (let n = 0; ; n++) kept.push(Function('return ' + n))",
    "kept = []; for (let n = 0; ; n++) kept.push(RegExp('a' + n))",
    "for (kept = []; ; ) kept.push(1n << 9000n)",
    "for (;;) Promise.resolve().then(() => {})",
    "for (;;) setTimeout(() => {}, 1e6)",
    "for (;;) never()",
    "Array.from({ length: 3e8 }, () => 0.5)",
    "'x'.repeat(5e8).split('')",
    "JSON.stringify(Array(1e5).fill('x'.repeat(1e4)))",
    "new Uint8Array(1e9)",
    "for (kept = []; ; ) kept.push(new Float32Array(3))",
    "kept = new ArrayBuffer(0, { maxByteLength: 1e9 }); for (;;) kept.resize(kept.byteLength + 999)",
    "for (kept = new ArrayBuffer(1); ; ) kept = kept.transfer(kept.byteLength * 2)",
];

#[test]
fn the_memory_limit_holds_at_every_size_and_the_runtime_goes_on() {
    // Near the least limit, what happens depends on where it falls within a block.
    let small = (256..384).step_by(7).map(|kib| (kib << 10, Jit::Off));
    for (limit, jit) in small.chain([(256 << 10, Jit::Eager), (700 << 10, Jit::Auto), (4 << 20, Jit::Off)]) {
        let most = limit * 3 / 2 + BLOCKS;
        let mut rt = builder().jit(jit).timers().memory_limit(limit).build();
        rt.set_function("never", std::future::pending::<()>).unwrap();
        rt.eval::<()>("var kept").unwrap();
        for source in GROWING {
            let result = rt.eval::<()>(source);
            assert!(matches!(result, Err(Error::MemoryLimit)), "{limit}: {source}: {result:?}");
            assert!(rt.heap_stats().footprint <= most, "{limit}: {source}: {:?}", rt.heap_stats());
            let result = rt.eval::<()>("kept = null; Array(1000).fill('a').join()");
            assert!(result.is_ok(), "{limit}: {source}: {result:?}");
        }
    }
}

/// Keeps one of every 400 values, fills the blocks between them with garbage, and then asks for memory of another kind.
fn scatter(keep: &str, make: &str) -> String {
    format!(
        "var kept = [], all = [];
        for (let n = 0; n < 80000; n++) {{ all.push({make}); if (n % 400 == 0) kept.push(({keep})(all[n])) }}
        all.length = 0;
        var buffers = Array.from({{ length: 64 }}, () => new Uint8Array(100 << 10));"
    )
}

#[test]
fn members_and_the_constants_of_compiled_code_hold_no_blocks() {
    #[windlass::class]
    struct Holder {
        #[js(get)]
        value: Member<Value>,
    }

    #[windlass::class]
    impl Holder {
        fn of(value: Member<Value>) -> Holder {
            Holder { value }
        }
    }

    let compile = "it => { globalThis['it' + it[0]] = it; const f = Function('return it' + it[0]);
        for (let n = 0; n < 5; n++) f(); return { get value() { return f() } } }";
    for (keep, jit) in [("Holder.of", Jit::Off), (compile, Jit::Eager)] {
        let mut rt = builder().jit(jit).memory_limit(10 << 20).build();
        rt.set_class::<Holder>().unwrap();
        rt.eval::<()>(&scatter(keep, "[n, n, n, n, n]")).unwrap();
        assert!(rt.heap_stats().footprint < 12 << 20, "{:?}", rt.heap_stats());
        assert!(rt.eval::<bool>("kept.every((it, index) => it.value[4] == index * 400)").unwrap());
    }
}

#[test]
fn blocks_that_cannot_be_emptied_count_against_the_limit() {
    let (limit, mut rt) = (8 << 20, builder().build());
    rt.eval::<()>(&scatter("it => it", "new Uint8Array(100)").replace("64", "0")).unwrap();
    rt.set_memory_limit(limit);
    assert!(matches!(rt.eval::<()>("for (;;) buffers.push(new Uint8Array(1e5))"), Err(Error::MemoryLimit)));
    let stats = rt.heap_stats();
    assert!(stats.live_bytes < limit * 3 / 4 && stats.footprint < limit * 3 / 2 + BLOCKS, "{stats:?}");
    rt.set("kept", ()).unwrap();
    rt.eval::<()>("new Uint8Array(3e6)").unwrap();
}

#[test]
fn garbage_alone_never_trips_it() {
    let source = "var ring = Array(100), shared = new ArrayBuffer(64);
        for (let n = 0; n < 5000; n++) {
            ring[n % 100] = { ['key' + n]: [n, 'text' + n] };
            new Uint8Array(shared, n & 7).slice();
            if (n % 50 == 0) new Uint8Array(50000), eval('(' + n + ')'), RegExp('a' + n).test('a');
        }";
    for jit in TIERS {
        builder().jit(jit).memory_limit(256 << 10).build().eval::<()>(source).unwrap();
    }
}

#[test]
fn a_script_near_its_limit_does_not_just_collect() {
    let mut rt = builder().memory_limit(8 << 20).time_limit(Duration::from_secs(100)).build();
    let source = "const registry = new FinalizationRegistry(() => {}); for (;;) registry.register(globalThis, 1, {})";
    assert!(matches!(rt.eval::<()>(source), Err(Error::MemoryLimit)));
    assert!(rt.heap_stats().full_collections < 100, "{:?}", rt.heap_stats());
}

#[test]
fn the_scopes_of_evaluated_code_are_charged() {
    let mut rt = builder().build();
    let source = "var names = Array.from({ length: 1000 }, (_, n) => '_' + n.toString(36));
        var kept = Function(`var ${names}; return () => eval(0)`)()";
    rt.eval::<()>(source).unwrap();
    assert!(rt.heap_stats().external_bytes > 1000 * 64, "{:?}", rt.heap_stats());
}

#[test]
fn calling_again_and_again_gains_a_script_nothing() {
    let (limit, source) = (1 << 20, "for (;;) kept = { kept }");
    let mut rt = builder().memory_limit(limit).build();
    rt.eval::<()>("var kept").unwrap();
    for _ in 0..30 {
        assert!(matches!(rt.eval::<()>(source), Err(Error::MemoryLimit)));
    }
    assert!(rt.heap_stats().footprint <= limit * 3 / 2 + BLOCKS, "{:?}", rt.heap_stats());
    rt.set("kept", ()).unwrap();
    rt.eval::<()>("Array(10000).fill(0)").unwrap();
}

#[test]
fn a_small_value_cannot_become_a_vast_one_in_the_host() {
    let mut rt = builder().memory_limit(1 << 20).build();
    let shared = "Array(1e4).fill('x'.repeat(1e5))";
    assert!(matches!(rt.eval::<Vec<String>>(shared), Err(Error::MemoryLimit)));
    assert!(matches!(rt.eval::<Vec<Option<f64>>>("Array(2 ** 32 - 1)"), Err(Error::MemoryLimit)));
    let doubling = "let tree = []; for (let n = 0; n < 60; n++) tree = [tree, tree]; tree";
    assert!(matches!(rt.eval::<Serde<serde_json::Value>>(doubling), Err(Error::MemoryLimit)));
}

#[test]
fn the_bytecode_of_text_that_a_script_makes_is_charged() {
    let mut rt = builder().build();
    rt.eval::<()>("var kept = eval('[' + 'a=>a,'.repeat(2000) + ']'); kept.forEach(f => f())").unwrap();
    rt.collect_garbage();
    let charged = rt.heap_stats().external_bytes;
    assert!(charged > 2000 * 400, "{charged}");
    rt.eval::<()>("kept = null").unwrap();
    rt.collect_garbage();
    assert!(rt.heap_stats().external_bytes < charged / 10);
}

#[test]
fn the_host_can_charge_its_own_memory() {
    let mut rt = builder().memory_limit(1 << 20).build();
    let charge = rt.charge(700 << 10).unwrap();
    assert!(matches!(rt.eval::<()>("new Uint8Array(600000)"), Err(Error::MemoryLimit)));
    drop(charge);
    rt.eval::<()>("new Uint8Array(600000)").unwrap();
}

const DEEP: &[&str] = &[
    "(function f() { f() })()",
    "(function f() { relay(f) })()",
    "(function f() { [0].map(f) })()",
    "eval('['.repeat(1e5))",
    "JSON.stringify(nest([], it => [it]))",
    "structuredClone(nest({}, it => ({ it })))",
    "nest({}, it => new Proxy(it, { get: Reflect.get })).x",
    // An optimized build forwards through these with no stack at all.
    "nest({}, it => new Proxy(it, {})).x; throw new RangeError",
    "nest([], it => [it]).flat(Infinity)",
    "RegExp('('.repeat(3e4) + ')'.repeat(3e4))",
];

fn recurse_on(stack_size: usize, mut rt: Runtime) {
    let thread = std::thread::Builder::new().stack_size(stack_size).spawn(move || {
        rt.set_function("relay", |cx: &mut Context, f: Function| f.call::<()>(cx, ())).unwrap();
        rt.eval::<()>("function nest(it, wrap) { for (let n = 0; n < 5e4; n++) it = wrap(it); return it }").unwrap();
        for source in DEEP {
            let name: String = rt.eval(&format!("try {{ {source}; 'none' }} catch (error) {{ error.name }}")).unwrap();
            assert!(name == "RangeError" || name == "SyntaxError", "{source}: {name}");
        }
        assert!(failure::<Serde<serde_json::Value>>(&mut rt, "nest([], it => [it])").starts_with("RangeError"));
    });
    thread.unwrap().join().unwrap();
}

#[test]
fn depth_is_a_catchable_error_on_any_thread() {
    for (stack_size, jit) in [192 << 10, 512 << 10, 2 << 20].into_iter().zip(TIERS) {
        recurse_on(stack_size, builder().jit(jit).structured_clone().build());
    }
}

#[test]
fn the_engine_compiles_within_limits_of_its_own() {
    let source = "f([1, 2, 3]);".repeat(50_000);
    let compile = |limits| Engine::with_limits(limits).compile("big.js", &source);
    assert!(matches!(compile(CompileLimits { memory: 1 << 20, ..Default::default() }), Err(Error::MemoryLimit)));
    assert!(matches!(compile(CompileLimits { time: Duration::ZERO, ..Default::default() }), Err(Error::TimeLimit)));
    let deep = Engine::new().compile("deep.js", &"(".repeat(1_000_000)).unwrap_err();
    assert_eq!(deep.exception().unwrap().name(), "RangeError");
}
