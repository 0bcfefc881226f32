//! Where references lead. A slot is shown as `level.index`.

use insta::assert_snapshot;
use windlass_syntax::{Arena, EvalContext, Goal, Keep};

use crate::outline::Outline;
use crate::{check, parse_unlimited};

/// Also checks that parsing functions later finds the same as parsing them at once.
fn outline_as(source: &str, goal: Goal) -> Outline {
    let [lazy, eager] = [Keep::Invoked, Keep::All].map(|keep| {
        Outline::new(source.as_bytes(), &parse_unlimited(&Arena::new(), source.as_bytes(), goal, keep).unwrap())
    });
    assert_eq!((&lazy.text, eager.lazy_functions), (&eager.text, 0));
    lazy
}

fn outline(source: &str) -> String {
    format!("{source}\n\n{}", outline_as(source, Goal::Script).text)
}

fn caller(source: &str) -> EvalContext {
    outline_as(source, Goal::Script).evals.remove(0)
}

#[test]
fn functions_that_look_invoked_are_kept() {
    let lazy_functions = |source| outline_as(source, Goal::Script).lazy_functions;
    assert_eq!(lazy_functions("(function () { !function () { (() => 1)() }() })()"), 0);
    assert_eq!(lazy_functions("f(function () { (function () {})() }, a => b)"), 3);
}

#[test]
fn captures_and_reassignments() {
    assert_snapshot!(outline(
        "function f(a, b) { var c = 1, d = 2; for (;;) { var e = 3 } return () => () => d = a + c }"
    ));
}

#[test]
fn dead_zones() {
    assert_snapshot!(outline("{ a; let a = () => a; a; () => a; function f() { a } } switch (0) { case 0: let b; b }"));
}

#[test]
fn parameter_expressions() {
    assert_snapshot!(outline("function f(a = () => b, b) { var a, arguments; b } (c, d = class { [c] = c }) => d"));
}

#[test]
fn arguments_are_mapped_only_where_code_could_tell() {
    assert_snapshot!(outline(
        "function f(a) { arguments[arguments.length] } function g(a) { arguments[0]() } function h(a) { a++; arguments[0] }"
    ));
}

#[test]
fn functions_in_blocks() {
    assert_snapshot!(outline("function f(a) { { function a() {} function b() {} function c() {} } let c; b }"));
}

#[test]
fn dynamic_scopes() {
    assert_snapshot!(outline("(function f(a) { eval(a); f; with (a) { let b; () => [a, b, c, this] } })"));
}

#[test]
fn classes() {
    assert_snapshot!(outline(
        "class A extends B { #a = this; static #b() {} constructor() { () => class { [super()]() { super.c, A.#b } } } }"
    ));
}

#[test]
fn modules() {
    let source = "import a, * as b from 'a'; export { a, c }; let c, d; export default () => [a, b, c]";
    assert_snapshot!(outline_as(source, Goal::Module).text);
}

#[test]
fn sloppy_eval_declares_in_its_caller() {
    let caller = caller("function f(a) { try {} catch (b) { let c; eval('') } }");
    assert_snapshot!(outline_as("var a, b; function d() {} { function c() {} } this", Goal::DirectEval(&caller)).text);
}

#[test]
fn eval_is_bound_by_its_caller() {
    for (call, allowed, refused) in [
        ("function f() { let a; eval('') }", "'use strict'; var a", "var a"),
        ("function f(a = eval('')) { var b }", "var b", "var arguments"),
        ("({ m() { () => eval('') } })", "super.a, new.target", "super()"),
        ("class A { #a = eval('') }", "this.#a", "this.#b"),
        ("class A { a = eval('') }", "(function () { arguments })", "() => arguments"),
        ("class A extends eval('') {}", "this", "with (a);"),
        ("() => eval('')", "arguments", "new.target"),
    ] {
        let caller = caller(call);
        assert_eq!(check(allowed, Goal::DirectEval(&caller)), Ok(()), "{call}");
        assert!(check(refused, Goal::DirectEval(&caller)).is_err(), "{call}");
    }
}
