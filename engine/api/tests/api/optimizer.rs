//! Shows each mechanism of the optimizing tier at work: not only that the answer is right, but how it came about.

use crate::{TIERS, builder, failure};
use std::sync::{Arc, Mutex};
use windlass::{FromJs, Jit, Runtime};

/// A runtime that compiles at once, and the IR of what it has compiled.
struct Eager {
    rt: Runtime,
    listings: Arc<Mutex<Vec<String>>>,
}

impl Eager {
    /// Runs the definitions, and then the call until it is hot. Only the function `f` is listed.
    fn warm(definitions: &str, call: &str) -> Eager {
        let listings = Arc::new(Mutex::new(vec![]));
        let kept = listings.clone();
        let keep = move |text: &str| kept.lock().unwrap().extend(text.starts_with("IR").then(|| text.into()));
        let mut eager = Eager { rt: builder().jit(Jit::Eager).dump_jit("f", keep).build(), listings };
        eager.eval::<()>(definitions);
        (0..20).for_each(|_| eager.eval::<()>(call));
        eager
    }

    fn eval<T: FromJs>(&mut self, source: &str) -> T {
        self.rt.eval(source).unwrap()
    }

    /// How many of the nodes in the last IR of `f` have this text.
    fn count(&self, text: &str) -> usize {
        let listings = self.listings.lock().unwrap();
        let nodes = listings.last().expect("f was compiled").lines().filter(|line| !line.starts_with("  ; "));
        nodes.map(|node| node.matches(text).count()).sum()
    }

    /// The value, and how many guards failed and how much code was invalidated on the way to it.
    fn observe<T: FromJs>(&mut self, source: &str) -> (T, u64, u64) {
        let (before, value, after) = (self.rt.tier_stats(), self.eval(source), self.rt.tier_stats());
        (value, after.deoptimizations - before.deoptimizations, after.invalidations - before.invalidations)
    }
}

#[test]
fn a_hot_function_is_compiled_in_the_background() {
    let mut rt = builder().jit(Jit::Auto).build();
    rt.eval::<()>("function area(r) { return r.w * r.h } area({ w: 1, h: 1 })").unwrap();
    assert_eq!(rt.tier_stats().optimized_functions, 0);
    let calls = format!("let sum = 0; {} sum", "sum += area({ w: 2, h: 3 });".repeat(1000));
    let compiled = (0..100_000).any(|_| {
        assert_eq!(rt.eval::<i32>(&format!("{{ {calls} }}")).unwrap(), 6000);
        rt.tier_stats().optimized_functions > 0
    });
    assert!(compiled);
}

#[test]
fn a_loop_enters_compiled_code_midway() {
    let mut eager =
        Eager::warm("function f(n) { let sum = 0.5; for (let i = 0; i < n; i++) sum += i; return sum }", "");
    assert_eq!(eager.eval::<f64>("f(1000)"), 499_500.5);
    assert_eq!(eager.rt.tier_stats().loop_entries, 1);
}

#[test]
fn a_failed_guard_in_an_inlined_call_repeats_no_effect() {
    let mut eager = Eager::warm(
        "var effects = 0; function inner(o, k) { effects++; const twice = k * 2; return twice + o.x }
         function f(o) { const kept = effects * 0.5; return kept + inner(o, 10) + 100 }",
        "f({ x: 1 })",
    );
    assert_eq!(eager.count("Call"), 0);
    assert_eq!(eager.observe::<f64>("f({ x: 1 })"), (131.0, 0, 0));
    assert_eq!(eager.observe::<f64>("f({ other: 0, x: 3 })"), (133.5, 1, 0));
    assert_eq!(eager.eval::<i32>("effects"), 22);
}

#[test]
fn a_failed_speculation_is_not_made_again() {
    let mut eager = Eager::warm("function f(a, b) { return a + b }", "f(1, 2)");
    assert_eq!(eager.observe::<f64>("f(2 ** 31 - 1, 1)"), (2_147_483_648.0, 1, 0));
    (0..50).for_each(|_| assert_eq!(eager.observe::<f64>("f(2 ** 31 - 1, 1)").1, 0));
    assert_eq!(eager.listings.lock().unwrap().len(), 2);
}

#[test]
fn a_changed_prototype_invalidates_code() {
    let definitions =
        "class A { m() { return 1 } } class B extends A {} const b = new B; function f(o) { return o.m() }";
    for change in
        ["A.prototype.m = () => 2", "B.prototype.m = () => 2", "Object.setPrototypeOf(B.prototype, { m: () => 2 })"]
    {
        let mut eager = Eager::warm(definitions, "f(b)");
        assert_eq!(eager.observe::<i32>("A.prototype.unrelated = 0; f(b)"), (1, 0, 0));
        assert_eq!(eager.observe::<i32>(&format!("{change}; f(b)")), (2, 0, 1), "{change}");
    }
}

#[test]
fn running_code_notices_that_it_was_invalidated() {
    let definitions = "let limit = 1; function f(g) { const before = limit; g(); return before * 10 + limit }";
    let mut eager = Eager::warm(definitions, "f(() => {}); f(function () {})");
    let (value, _, invalidations) = eager.observe::<i32>("f(() => { limit = 2 })");
    assert_eq!((value, invalidations), (12, 1));
}

#[test]
fn an_object_that_does_not_escape_is_made_only_if_a_guard_fails() {
    let definitions = "function f(x, o) { const p = { x, y: 2 }, q = p; p.y += x; return o.z + q.x * q.y }";
    let mut eager = Eager::warm(definitions, "f(3, { z: 1 })");
    assert_eq!(eager.count("Allocate"), 0);
    assert_eq!(eager.observe::<i32>("f(4, { w: 0, z: 1 })"), (25, 1, 0));
}

#[test]
fn a_shape_is_checked_once() {
    let mut eager = Eager::warm(
        "function f(o) { let n = 0; for (let i = 0; i < 4; i++) n += o.a + o.b; return n + o.a }",
        "f({ a: 1, b: 2 })",
    );
    assert_eq!(eager.count("Shape"), 1);
    assert_eq!(eager.eval::<String>("f({ a: 'a', b: 'b' })"), "0ababababa");
}

#[test]
fn a_stack_shows_inlined_frames() {
    let definitions =
        "function inner(o) { if (o.fail) throw new Error('no'); return 1 }\nfunction f(o) { return inner(o) + 1 }";
    let mut eager = Eager::warm(definitions, "f({ fail: false }); try { f({ fail: true }) } catch {}");
    let error = eager.rt.eval::<()>("f({ fail: true })").unwrap_err();
    let frames = error.exception().unwrap().stack().iter().map(|frame| (frame.function(), frame.position().line()));
    assert_eq!(frames.collect::<Vec<_>>(), [("inner", 1), ("f", 2), ("", 1)]);
}

#[test]
fn endless_recursion_is_a_range_error_in_every_tier_on_a_small_thread() {
    let programs = [
        "function f(n) { return f(n + 1) + 1 } f(0)",
        "class A { constructor() { new A } } new A",
        "const o = { get x() { return this.x } }; o.x",
        "function g() { [1].forEach(g) } g()",
        "function* h() { yield* h() } h().next()",
    ];
    for (jit, program) in TIERS.into_iter().flat_map(|jit| programs.map(|program| (jit, program))) {
        let run = move || failure::<()>(&mut builder().jit(jit).build(), program);
        let message = std::thread::Builder::new().stack_size(2 << 20).spawn(run).unwrap().join().unwrap();
        assert_eq!(message, "RangeError: Maximum call stack size exceeded", "{program} with {jit:?}");
    }
}
