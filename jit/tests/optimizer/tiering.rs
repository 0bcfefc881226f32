//! Entering compiled code, and leaving it.

use crate::{Lines, Traced, builder};
use windlass::Jit;

#[test]
fn a_hot_function_is_compiled_and_stays_so() {
    let mut run = Traced::hot("function area(r) { return r.w * r.h }", "area({ w: 2, h: 3 })");
    run.expect("area({ w: 4, h: 5 })", "20", "");
    assert_eq!((run.0.tier_stats().optimized_functions, run.0.tier_stats().deoptimizations), (1, 0));
}

#[test]
fn a_runtime_may_be_dropped_while_it_is_being_compiled_for() {
    for _ in 0..20 {
        let source = "let s = 0; for (let i = 0; i < 2500; i++) s += i; s";
        assert_eq!(builder(Jit::Auto).build().eval::<i32>(source).unwrap(), 3_123_750);
    }
}

#[test]
fn a_running_inner_loop_is_entered_and_left_without_blame() {
    let mut runtime = builder(Jit::Eager).build();
    let source = "(function () { let s = 0; for (let i = 0; i < 30; i++) for (let j = 0; j < 30; j++) s += i * j;
                  return [s].length + s })()";
    assert_eq!(runtime.eval::<i32>(source).unwrap(), 189_226);
    let stats = runtime.tier_stats();
    assert_eq!((stats.optimized_functions, stats.loop_entries, stats.deoptimizations), (1, 1, 0));
}

#[test]
fn an_exit_makes_the_objects_that_were_never_allocated() {
    let source = "function f(x) { const a = { x, next: null }, b = { a, get: () => a }; a.next = b;
                  const y = x * 2; return a.next === b && b.get() === b.a && b.a.x + y }";
    Traced::hot(source, "f(1)").expect("f(2 ** 30)", "3221225472", "a result is no 32-bit integer");
}

#[test]
fn a_check_that_outlives_a_call_is_given_up_when_the_shape_changes() {
    let source = "const o = { a: 1, b: 2 }, run = eval.bind(null); o.b = 3;
                  function f(p, text) { const a = p.a; run(text); return a + p.b }";
    Traced::hot(source, "f(o, '')").expect("f(o, 'delete o.a; o.b = 10')", "11", "invalidated f");
}

#[test]
fn a_detached_buffer_invalidates_the_code_that_knew_its_address() {
    let mut run = Traced::hot("const bytes = new Uint8Array(1000).fill(7); function f(i) { return bytes[i] }", "f(1)");
    run.expect("(bytes.buffer.transfer(), f(1))", "undefined", "invalidated f");
}

#[test]
fn a_check_that_fails_in_front_of_a_loop_goes_back_inside() {
    let source = "function f(o, n) { let s = 0; for (let i = 0; i < n; i++) s += o.x; return s }";
    let mut run = Traced::hot(source, "f({ x: 1 }, 2)");
    run.expect("f(null, 0)", "0", "a check that was moved out of this loop failed");
    (0..12).for_each(|_| drop(run.run("f({ x: 1 }, 2)")));
    run.expect("f(null, 0)", "0", "");
}

#[test]
fn a_site_that_keeps_failing_stops_exiting() {
    let mut run = Traced::hot("function f(a, i) { return a[i] }", "f([1], 0)");
    let calls = ["f([1], -1)", "f('ab', 5)", "f({}, 'x')", "f([1.5], 0.5)", "f(new Int8Array(1), 3)", "f([, 1], 0)"];
    (0..20).flat_map(|_| calls).for_each(|call| drop(run.run(call)));
    calls.into_iter().for_each(|call| run.expect(call, "undefined", ""));
}

#[test]
fn a_handler_is_compiled_once_it_has_run() {
    let source = "function check(x) { if (x < 0) throw x; return x }
                  function f(x) { let y = x * 2; try { y += check(x) } catch (e) { y -= e } return y }";
    let mut run = Traced::hot(source, "f(1)");
    run.expect("f(-3)", "-3", "a handler that had never run");
    (0..12).for_each(|_| drop(run.run("f(-3)")));
    run.expect("f(-4)", "-4", "");
}

#[test]
fn objects_with_hundreds_of_fields_share_their_code() {
    let source = "const Big = new Function(Array.from({ length: 600 }, (_, i) => `this.p${i} = ${i}`).join(';'));
                  const spare = new Big; function f(o) { return o.p599 }";
    Traced::hot(source, "f(new Big)").expect("f(spare)", "599", "");
}

#[test]
fn a_list_that_applies_itself_is_not_inlined_without_end() {
    let source = "const apply = Function.prototype.apply;
                  function f() { const list = [apply, 0]; list[1] = list; return apply.apply(apply, list) }
                  function g() { try { f() } catch (error) { return error.name } }";
    assert_eq!(Traced::hot(source, "g()").run("g()").0, "RangeError");
}

#[test]
fn quick_code_is_compiled_again_when_it_stays_hot() {
    let source = "function f(n) { let s = 0; while (n > 0) s += n--; return s }";
    let lines = Lines::default();
    let mut run = Traced(builder(Jit::Eager).warm_up(5).trace_jit(lines.log()).build(), lines);
    run.0.eval::<()>(source).unwrap();
    let events: Vec<String> = (0..20).map(|_| run.run("f(0)").1).filter(|trace| !trace.is_empty()).collect();
    assert!(
        matches!(&events[..], [quick, full] if quick.contains(" quickly: ") && !full.contains("quickly")),
        "{events:?}"
    );
}

#[test]
fn a_generator_resumes_in_compiled_code() {
    let source = "function* count() { for (let i = 0; ; i++) yield i * i } const squares = count()";
    let mut run = Traced::hot(source, "squares.next()");
    run.expect("squares.next().value", "144", "");
}

#[test]
fn quick_code_that_is_left_at_its_start_keeps_all_its_arguments() {
    for gathered in ["rest.length", "arguments.length - 1"] {
        let mut runtime = builder(Jit::Eager).warm_up(3).deopt_every(1).never_optimize("").build();
        let source = format!(
            "function twice(n) {{ let sum = 0; for (let i = 0; i < 2; i++) sum += n; return sum }}
             function count(first, ...rest) {{ return twice({gathered}) }}
             let total = 0;
             for (let i = 0; i < 100; i++) total += count(1, 2, 3);
             total"
        );
        assert_eq!(runtime.eval::<i32>(&source).unwrap(), 400);
    }
}
