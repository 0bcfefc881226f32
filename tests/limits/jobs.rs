//! Promises, iterators and collections obey the limits of their runtime.

use std::time::Duration;

use windlass::{Engine, Error, Runtime};

const SETUP: &str = "
    var endless = { __proto__: Iterator.prototype, next: Object.bind(null, { value: 1 }) };
    var never = new Promise(() => {});";

fn run(runtime: &mut Runtime, script: &str) -> Result<(), Error> {
    runtime.eval(&format!("{SETUP} {script}"))
}

#[test]
fn endless_jobs_and_iterations_can_be_stopped() {
    let scripts = [
        "(async () => { for (;;) await 0 })()",
        "var thenable = { then(resolve) { resolve(thenable) } }; Promise.resolve(thenable)",
        "Promise.race(endless).catch(Object)",
        "Array.fromAsync(endless)",
        "endless.drop(Infinity).next()",
        "endless.filter(Array.isArray).next()",
        "endless.flatMap(Object.keys).includes(0)",
        "new Set(endless)",
        "new Set().union({ size: 1, has() {}, keys: () => endless })",
        "var set = new Set([0]); set.forEach((key) => { set.delete(key); set.add(key) })",
        // Once they are compiled, these callbacks have no poll of their own.
        "var map = new Map([[0, 0]]); map.forEach((key) => { map.delete(key); map.set(key, key) })",
        "Iterator.from({ next: () => endless }).forEach(() => {})",
        "Iterator.from({ next: () => endless }).reduce((sum) => sum)",
        "Array.prototype.some.call(new Proxy([], { get: () => 2 ** 50, has: () => true }), () => false)",
    ];
    for jit in crate::TIERS {
        let mut runtime = Runtime::builder(&Engine::new()).jit(jit).time_limit(Duration::from_millis(10)).build();
        for script in scripts {
            let outcome = run(&mut runtime, script);
            assert!(matches!(outcome, Err(Error::TimeLimit)), "{jit:?}: {script} gave {outcome:?}");
        }
    }
}

#[test]
fn what_grows_is_charged() {
    for script in [
        "for (var ready = Promise.resolve();;) ready.then()",
        "for (;;) never.then()",
        "Promise.all(endless)",
        "for (var generator = (async function* () { await never })();;) generator.next()",
        "for (var map = new Map();;) map.set(map.size, 0)",
        "for (var weak = new WeakMap(), key = never;;) weak.set(key, key = {})",
        "for (var registry = new FinalizationRegistry(Object);;) registry.register(never)",
        "endless.chunks(2 ** 32 - 1).next()",
    ] {
        let outcome = run(&mut Runtime::builder(&Engine::new()).memory_limit(2 << 20).build(), script);
        assert!(matches!(outcome, Err(Error::MemoryLimit)), "{script} gave {outcome:?}");
    }
}

#[test]
fn what_is_done_with_is_released() {
    for script in [
        "(async () => { for (let i = 0; i < 1e5; i++) await Promise.reject(i).catch(Object) })()",
        "for (let i = 0, weak = new WeakMap(); i < 1e5; i++) weak.set({}, [i])",
        "for (let i = 0, reference = new WeakRef(never); i < 5e5; i++) reference.deref()",
        "var registry = new FinalizationRegistry(Object);
         for (let i = 0; i < 1e5; i++) { registry.register(never, i, endless); registry.unregister(endless) }",
    ] {
        let outcome = run(&mut Runtime::builder(&Engine::new()).memory_limit(2 << 20).build(), script);
        assert!(outcome.is_ok(), "{script} gave {outcome:?}");
    }
}

#[test]
fn ending_a_script_drops_its_jobs_and_closes_its_running_generators() {
    let mut runtime = Runtime::builder(&Engine::new()).build();
    let setup = "
        var log = [];
        var sync = (function* () { try { for (;;); } finally { log.push('finally') } })();
        var async = (async function* () { sync.next() })();";
    run(&mut runtime, setup).unwrap();
    runtime.set_time_limit(Some(Duration::from_millis(100)));
    let outcome = run(
        &mut runtime,
        "Promise.resolve().then(() => log.push('job')); async.next().catch(() => log.push('caught'))",
    );
    assert!(matches!(outcome, Err(Error::TimeLimit)));
    runtime.set_time_limit(None);
    run(&mut runtime, "log.push(sync.next().done); async.next().then((result) => log.push(result.done))").unwrap();
    assert_eq!(runtime.eval::<String>("log.join()").unwrap(), "true,true");
}

#[test]
fn long_chains_use_no_stack() {
    let mut runtime = Runtime::builder(&Engine::new()).build();
    let script = "
        var { promise, resolve } = Promise.withResolvers(), chained = promise, followed = promise, inOrder = 0, outcome;
        var generator = (async function* () { yield 1 })(), requests = [];
        for (let i = 0; i < 50000; i++) {
          chained = chained.then((sum) => sum + 1);
          followed = new Promise((resolve) => resolve(followed));
          promise.then(() => (inOrder += inOrder === i));
          requests.push(generator.next());
        }
        resolve(7);
        Promise.all([chained, followed, ...requests]).then(([chained, followed, ...results]) => {
          outcome = [chained, followed, inOrder, results.filter((result) => result.done).length].join();
        })";
    run(&mut runtime, script).unwrap();
    assert_eq!(runtime.eval::<String>("outcome").unwrap(), "50007,7,50000,49999");
}

#[test]
fn deep_nesting_overflows_the_stack_with_an_error() {
    for script in [
        "function* dive() { yield* dive() } dive().next()",
        "async function dive() { await dive() } await dive()",
        "async function* dive() { yield* dive() } await dive().next()",
        "for (var i = 0, helper = endless; i < 1e5; i++) helper = helper.drop(0); helper.next()",
        "for (var i = 0, helper = endless; i < 1e5; i++) helper = Iterator.zip([helper]); helper.return()",
    ] {
        let mut runtime = Runtime::builder(&Engine::new()).build();
        run(&mut runtime, &format!("var name; (async () => {{ {script} }})().catch((error) => name = error.name)"))
            .unwrap();
        assert_eq!(runtime.eval::<String>("name").unwrap(), "RangeError", "{script}");
    }
}
