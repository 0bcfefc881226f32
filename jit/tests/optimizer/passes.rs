//! What the passes leave of small functions.

use crate::{Lines, Traced, builder};
use insta::assert_snapshot;
use windlass::Jit;

/// The optimized graph of the function `f`, when `call` has made it hot.
fn graph(source: &str, call: &str) -> String {
    let listings = Lines::default();
    Traced::hot_in(builder(Jit::Eager).dump_jit("f", listings.log()), source, call);
    let last = listings.take().into_iter().rfind(|listing| listing.starts_with("IR of f")).expect("f was compiled");
    last.split_inclusive('\n').skip(1).filter(|line| !line.starts_with("  ; ")).collect()
}

#[test]
fn one_shape_check_serves_all_loads() {
    assert_snapshot!(graph("function f(p) { return p.x * p.x + p.y }", "f({ x: 1.5, y: 2.5 })"));
}

#[test]
fn a_loop_keeps_no_invariant_check_and_no_bounds_check() {
    let source = "function f(a) { let s = 0; for (let i = 0; i < a.length; i++) s += a[i]; return s }";
    assert_snapshot!(graph(source, "f([1, 2])"));
}

#[test]
fn an_element_is_checked_as_it_is_unboxed() {
    assert_snapshot!(graph("function f(a) { return a[0] * a[1] }", "f([1.5, 2])"));
}

#[test]
fn a_truncated_sum_is_not_checked() {
    assert_snapshot!(graph("function f(a, b) { return (a + b + a * 31) | 0 }", "f(2 ** 30, 2 ** 30)"));
}

#[test]
fn objects_closures_and_arguments_that_do_not_escape_are_not_made() {
    let source = "function P(x) { this.x = x } function make() { return new P(arguments[0]) }
                  function f(x) { const p = make(x), get = () => p.x; return get() }";
    assert_snapshot!(graph(source, "f(1)"));
}

#[test]
fn a_constructor_folds_into_one_allocation() {
    let source =
        "class A { constructor(x) { this.x = x } } class B extends A { constructor(x) { super(x); this.y = 2 } }
                  function f(x) { return new B(x) }";
    assert_snapshot!(graph(source, "f(1)"));
}

#[test]
fn each_method_of_a_polymorphic_call_is_inlined() {
    let source = "class A { m() { return 1 } } class B { m() { return 2 } } function f(o) { return o.m() }";
    assert_snapshot!(graph(source, "f(new A) + f(new B)"));
}

#[test]
fn a_loop_variable_stays_unboxed_after_one_check_on_entry() {
    let source =
        "function f(x, n) { while (n-- > 0) { x = x * 1.5; g() } return x } function g() { throw_away = Date.now() }";
    assert_snapshot!(graph(source, "f(0.5, 2)"));
}

#[test]
fn a_hash_goes_round_its_loop_as_an_int32() {
    let source = "function f(n) { let h = 0x811c9dc5; while (n-- > 0) h = Math.imul(h ^ n, 16777619) >>> 0; return h }";
    assert_snapshot!(graph(source, "f(3)"));
}

#[test]
fn cells_from_two_branches_are_not_made() {
    let source =
        "function pair(c) { return c ? [1, 2] : [3, 4] } function f(c) { const [a, b] = pair(c); return a * b }";
    assert_snapshot!(graph(source, "f(true) + f(false)"));
}

#[test]
fn an_object_that_each_iteration_replaces_is_made_once() {
    let source = "function f(n) { let sum = { x: 0, y: 0 }; for (let i = 0; i < n; i++) sum = { x: sum.y + 1, y: sum.x }; return sum }";
    let graph = graph(source, "f(9)");
    assert!(graph.matches("Allocate").count() == 1 && graph.rfind("Poll") < graph.find("Allocate"), "{graph}");
}

#[test]
fn a_rest_parameter_that_is_only_indexed_is_not_made() {
    let source = "function nth(i, ...all) { return all[i] } function f(i, x) { return nth(i, x, 2, 3) }";
    assert_snapshot!(graph(source, "f(0, 1) + f(2, 1)"));
}

#[test]
fn has_and_get_share_one_search() {
    assert_snapshot!(graph(
        "const m = new Map([[1, 2]]); function f(k) { return m.has(k) ? m.get(k) : 0 }",
        "f(1) + f(2)"
    ));
}

#[test]
fn a_loop_over_a_map_makes_no_iterator_and_no_entries() {
    let source = "function f(m) { let s = 0; for (const [k, v] of m) s += k * v; return s }";
    let graph = graph(source, "f(new Map([[1, 2], [3, 4]]))");
    assert!(graph.contains("Load used") && !graph.contains("Allocate") && !graph.contains("_ITERATOR"), "{graph}");
}

#[test]
fn a_for_in_loop_reads_fields_by_their_place() {
    let graph = graph("function f(o) { let s = 0; for (const k in o) s += o[k]; return s }", "f({ a: 1, b: 2 })");
    assert!(graph.contains("LoadInline") && !graph.contains("LOAD_KEYED"), "{graph}");
}

#[test]
fn an_async_function_that_never_waits_is_just_its_promise() {
    assert_snapshot!(graph("async function next(x) { return x + 1 } function f(x) { return next(x) }", "f(1)"));
}

#[test]
fn a_stored_typeof_is_tested_without_its_string() {
    assert_snapshot!(graph("function f(x) { const t = typeof x; return t === 'string' ? 1 : 2 }", "f(1) + f('')"));
}
