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
