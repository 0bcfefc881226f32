//! What is refused, with which message and span, and the near misses that are not.

use windlass_syntax::{Arena, ErrorKind, Goal, Keep, dynamic_function_source};

use crate::{check, parse_unlimited};

/// In each source, «» mark the span of the error.
fn assert_errors(goal: Goal, cases: &[(&str, &str)]) {
    for (marked, message) in cases {
        let source = marked.replace(['«', '»'], "");
        let error = check(&source, goal).expect_err(marked);
        let range = error.span.range();
        let found = format!("{}«{}»{}", &source[..range.start], &source[range.clone()], &source[range.end..]);
        assert_eq!((found.as_str(), error.message.as_str()), (*marked, *message));
    }
}

#[test]
fn scripts() {
    assert_errors(
        Goal::Script,
        &[
            ("a «b»", "Unexpected identifier 'b'"),
            ("f(1 «2»)", "missing ) after argument list"),
            ("«a\\é»", "Invalid Unicode escape sequence"),
            ("«1_»_0", "Numeric separators are only allowed between two digits"),
            ("«v\\u0061r» a", "Keyword must not contain escaped characters"),
            ("«/(/»", "Invalid regular expression: /(/: Unterminated group"),
            ("function f() { '«\\1»'; 'use strict' }", "Octal escape sequences are not allowed in strict mode."),
            ("function «eval»() { 'use strict' }", "Unexpected eval or arguments in strict mode"),
            ("function f(a, «a») { 'use strict' }", "Duplicate parameter name not allowed in this context"),
            ("let a; { var «a» }", "Identifier 'a' has already been declared"),
            ("{ { var a } let «a» }", "Identifier 'a' has already been declared"),
            ("function f(a = 1) { let «a» }", "Identifier 'a' has already been declared"),
            ("try {} catch ([a]) { var «a» }", "Identifier 'a' has already been declared"),
            ("[{ a «=» 1 }.b] = c", "Invalid shorthand property initializer"),
            ("«[...a,]» = b", "Rest element must be last element"),
            ("([(«a»)]) => 1", "Invalid destructuring assignment target"),
            ("«f()» ??= 1", "Invalid left-hand side in assignment"),
            ("a + «(b)» => 1", "Malformed arrow function parameter list"),
            ("function* f() { «(a = yield)» => 1 }", "Formal parameters cannot contain yield or await expressions"),
            ("async (a = «await») => 1", "'await' is not a valid identifier name in an async function"),
            ("a || b «??» c", "'??' cannot be mixed with '&&' or '||' without parentheses"),
            ("a: { for (;;) continue «a» }", "Illegal continue statement: 'a' does not denote an iteration statement"),
            ("a: for (;;) () => { break «a» }", "Undefined label 'a'"),
            ("class A { m() { this.«#a» } }", "Private field '#a' must be declared in an enclosing class"),
            ("class A extends b.«#a» { #a }", "Private field '#a' must be declared in an enclosing class"),
            ("class A { get #a() {} static set «#a»(v) {} }", "Identifier '#a' has already been declared"),
            ("class A { constructor() { «super»() } }", "'super' keyword unexpected here"),
            ("«import» a from 'a'", "Cannot use import statement outside a module"),
            ("«await» a", "await is only valid in async functions and the top level bodies of modules"),
        ],
    );
}

#[test]
fn modules() {
    assert_errors(
        Goal::Module,
        &[
            ("export { «a» }", "Export 'a' is not defined in module"),
            ("export let a; export { «a» }", "Duplicate export of 'a'"),
            ("import 'a' with { type: 'a', «'type'»: 'b' }", "Import attribute has duplicate key 'type'"),
            ("function f() {} function «f»() {}", "Identifier 'f' has already been declared"),
            ("function f() { «await» }", "Unexpected reserved word"),
            ("«-->» a", "HTML comments are not allowed in modules"),
        ],
    );
}

#[test]
fn near_misses() {
    for source in [
        "#!/bin/sh\n<!-- a\n--> b",
        "f() = 1; for (f() in a); for (var b = 1 in a);",
        "{ function f() {} function f() {} } if (a) function g() {} b: function h() {}",
        "try {} catch (a) { var a } try {} catch ([let]) {}",
        "({ __proto__: a, __proto__: b, c = 1 } = d)",
        "let\nlet_; if (a) let\nb; for (let in a);",
        "async => async; async\n(a); for (async of => 1;;); for (using of a);",
        "{ using a = b; for (using of = c;;); } using\nb",
        "() => {}\n/a/g; a ? (b) : c => d; a?.5:1",
        "class A { get\n*a() {} static; async\nb() {} static { () => { let await } } }",
        "a`\\u\\01`",
    ] {
        assert_eq!(check(source, Goal::Script), Ok(()), "{source}");
    }
}

#[test]
fn the_repl_learns_whether_more_input_could_help() {
    for source in ["f(1,", "`a${b}", "/* a", "if (a) {", "(a, ...b)", "try {}", "import { a }"] {
        assert_eq!(check(source, Goal::Repl).unwrap_err().kind, ErrorKind::UnexpectedEnd, "{source}");
    }
    for source in ["f(1 2", "'a", "}", "export let a"] {
        assert_eq!(check(source, Goal::Repl).unwrap_err().kind, ErrorKind::Syntax, "{source}");
    }
    let arena = Arena::new();
    let parsed = parse_unlimited(&arena, b"import a from 'a'; await a", Goal::Repl, Keep::Invoked).unwrap();
    assert!(parsed.function.info.is_async);
    assert_eq!(parsed.module.imports.len(), 1);
}

#[test]
fn parameters_and_body_of_a_dynamic_function_stand_alone() {
    let is_valid = |parameters: &str, body: &str| {
        let (source, goal) = dynamic_function_source(false, false, parameters.as_bytes(), body.as_bytes());
        check(str::from_utf8(&source).unwrap(), goal).is_ok()
    };
    assert!(is_valid("a, b // c", "return a // d"));
    assert!(!is_valid("/*", "*/) {"));
    assert!(!is_valid("a) { (function (", "})"));
    assert!(!is_valid("a = `", "`) {"));
    assert!(!is_valid("", "} {"));
}
