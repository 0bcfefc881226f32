use crate::{TIERS, builder};
use windlass::{Engine, Error, Jit};

#[test]
fn the_stack_is_the_same_through_optimized_and_inlined_frames() {
    let source = "function inner(n) {
  if (n == 30000) throw new TypeError('at last');
  return n;
}
function outer(n) { return inner(n) + 1 }
for (let n = 0; ; n++) outer(n);";
    for jit in TIERS {
        let mut rt = builder().jit(jit).build();
        let error = rt.eval_named::<()>("hot.js", source).unwrap_err();
        let expected = "TypeError: at last\n    at inner (hot.js:2:25)\n    at outer (hot.js:5:28)\n    at hot.js:6:24";
        assert_eq!(format!("{error:#}"), expected);
        assert_eq!(error.to_string(), "TypeError: at last at hot.js:2:25");
        if cfg!(feature = "jit") && jit != Jit::Auto {
            assert_eq!(rt.tier_stats().optimized_functions > 0, jit == Jit::Eager);
        }
    }
}

#[test]
fn a_syntax_error_has_its_place_from_the_engine_and_from_a_runtime() {
    let source = "let é = 1;\nf(é, ];";
    let errors = [Engine::new().compile("bad.js", source).err(), builder().build().compile("bad.js", source).err()];
    for error in errors.map(Option::unwrap) {
        let exception = error.exception().unwrap();
        let position = exception.position().unwrap();
        assert_eq!((exception.name(), position.to_string()), ("SyntaxError", "bad.js:2:6".into()));
        let (line, span) = position.excerpt();
        assert_eq!(&line[span.start..], "];");
    }
}

#[test]
fn causes_form_a_chain_that_ends() {
    let mut rt = builder().build();
    let error = rt.eval::<()>("const a = Error('a'), b = Error('b', { cause: a }); a.cause = b; throw b").unwrap_err();
    let chain = std::iter::successors(Some(&error), |error| error.exception()?.cause());
    let messages: String = chain.map(|error| error.exception().unwrap().message()).collect();
    assert_eq!(messages, "babababab");
}

#[test]
fn describing_a_thrown_value_runs_no_script() {
    let mut rt = builder().build();
    let described = |error: Error| error.exception().map(|it| format!("{}|{}", it.name(), it.message())).unwrap();
    for (thrown, expected) in [
        ("42", "|42"),
        ("'text'", "|text"),
        ("new (class Odd { get message() { for (;;); } })", "Odd|#<Odd>"),
        ("new Proxy({}, new Proxy({}, { get() { for (;;); } }))", "|#<Object>"),
    ] {
        assert_eq!(described(rt.eval::<()>(&format!("throw {thrown}")).unwrap_err()), expected);
    }
}

#[test]
fn a_thrown_primitive_has_a_position() {
    let error = builder().build().eval_named::<()>("plain.js", "\n  throw 'text'").unwrap_err();
    assert_eq!(error.to_string(), "text at plain.js:2:3");
}

#[test]
fn a_stack_names_classes_built_ins_and_awaiting_functions_in_every_tier() {
    let source = "class Shelf { fill(n) { return [n].map(check) } }
function check(n) { if (n == 30000) JSON.parse('{') }
async function work() { await 0; for (let n = 0; ; n++) new Shelf().fill(n) }
async function relay() { await work().then(() => {}) }
async function main() { await relay() }
main().catch(error => error.stack)";
    for jit in TIERS {
        let stack: String = windlass::block_on(builder().jit(jit).build().eval_async(source)).unwrap();
        let labels: Vec<_> = stack.lines().skip(1).map(|line| &line[7..line.find(" (").unwrap()]).collect();
        assert_eq!(labels, ["JSON.parse", "check", "Array.map", "Shelf.fill", "work", "async relay", "async main"]);
    }
}

#[test]
fn a_failed_call_does_not_show_the_built_in_that_it_used_to_reach() {
    let source = "function twice(list) { return list.map(n => 2 * n) } twice([1]); twice({})";
    let error = builder().build().eval::<()>(source).unwrap_err();
    assert!(!format!("{error:#}").contains("Array.map"), "{error:#}");
}
