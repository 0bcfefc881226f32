//! The methods of arrays, objects and JSON obey the limits of their runtime, whatever length a script claims.

use std::time::Duration;

use windlass::{Engine, Error, Fault, Function, Runtime};

#[test]
fn loops_over_a_claimed_length_can_be_stopped() {
    let mut runtime = Runtime::builder(&Engine::new()).build();
    let setup = "var huge = { length: 2 ** 50, [Symbol.isConcatSpreadable]: true }, sparse = new Array(4e9)";
    runtime.set_time_limit(Some(Duration::from_millis(10)));
    let with_callback = ["every", "filter", "findLast", "flatMap", "forEach", "reduce", "reduceRight", "sort"];
    let with_numbers = ["concat", "copyWithin", "fill", "flat", "includes", "indexOf", "lastIndexOf", "reverse"];
    let calls = (with_callback.map(|method| format!("[].{method}.call(huge, Object.isExtensible)")).into_iter())
        .chain(with_numbers.map(|method| format!("[].{method}.call(huge, 1, -2e14)")))
        .chain(["shift", "splice", "unshift"].map(|method| format!("[].{method}.call(huge, 0, 1)")))
        .chain(
            ["join('')", "map(Object)", "slice()", "toReversed()", "toSorted()"].map(|call| format!("sparse.{call}")),
        )
        .chain(["Array.from(sparse)", "JSON.stringify(sparse)", "JSON.stringify({}, sparse)"].map(String::from));
    for call in calls {
        let outcome = runtime.eval::<()>(&format!("{setup}; {call}"));
        assert!(matches!(outcome, Err(Error::TimeLimit)), "{call} gave {outcome:?}");
    }
}

#[test]
fn registered_symbols_and_shifted_elements_are_released() {
    let mut runtime = Runtime::builder(&Engine::new()).memory_limit(4 << 20).build();
    let script = "
        const kept = Symbol.for('kept'), padding = 'x'.repeat(1000), queue = Array(100).fill(0);
        for (let i = 0; i < 10000; i++) {
          queue.push(Symbol.for(padding + i));
          queue.shift();
        }
        kept === Symbol.for('kept') && queue[99] === Symbol.for(padding + 9999)";
    assert!(runtime.eval::<bool>(script).unwrap());
}

/// Straight-line code has no poll, so it would reach its end if the operation did not check.
#[test]
fn an_operation_on_a_big_value_notices_the_end_by_itself() {
    let setup = "
        var text = '1'.repeat(1e4), twin = '1'.repeat(1e4), big = 1n << 9999n, same = 1n << 9999n, reached;
        var list = Array(1e4).fill(0), chain = {};
        for (let n = 0; n < 300; n++) chain = Object.create(chain);";
    let operations = ["+text", "text < twin", "text == twin", "big < text", "big < same", "big == same", "big * same"];
    for operation in operations.into_iter().chain(["[...list]", "chain.x", "chain[0]", "chain instanceof Array"]) {
        let mut rt = Runtime::new(&Engine::new());
        rt.eval::<()>(setup).unwrap();
        let run: Function = rt.eval(&format!("() => {{ reached = 0; {operation}; reached = 1 }}")).unwrap();
        let stops_within = (0..20).any(|checks| {
            run.call::<()>(&mut rt, ()).unwrap();
            rt.inject(Some(Fault::InterruptAfter(checks)));
            let _ = run.call::<()>(&mut rt, ());
            rt.inject(None);
            rt.get::<u8>("reached").unwrap() == 0
        });
        assert!(stops_within, "{operation}");
    }
}

/// Injected faults come only at polls and charges, so a stop between two pieces of one pass needs a real deadline.
#[test]
fn a_pass_that_is_cut_short_leaves_its_values_sound() {
    let setup =
        "var marker = {}, base = Array.from({ length: 6e5 }, () => 1), list, text = 'ab€'.repeat(4e5), keyed = {}";
    // A copy of an array that is taken to have no holes would keep them, where this one has `undefined`.
    let check = "list.toReversed().flat().length == list.length && list.flat().every(it => it === 1 || it === marker)
        && Object.keys(keyed).every(key => key === text)";
    for operation in [
        "list.unshift(marker)",
        "list.splice(1, 3e5)",
        "list.shift(), list.splice(0, 3e5)",
        "list.fill(marker).reverse()",
        "list.length = 1e5",
        "keyed[('x' + text).slice(1)] = 1",
    ] {
        let mut rt = Runtime::builder(&Engine::new()).gc_verify().build();
        rt.eval::<()>(setup).unwrap();
        let run: Function = rt.eval(&format!("() => {{ for (;;) list = base.slice(), {operation} }}")).unwrap();
        for round in 0..5 * crate::effort() {
            rt.eval::<()>("list = []").unwrap();
            rt.set_time_limit(Some(Duration::from_micros(1000 + round * 1370 % 9000)));
            assert!(matches!(run.call::<()>(&mut rt, ()), Err(Error::TimeLimit)), "{operation}");
            rt.set_time_limit(None);
            assert!(rt.eval::<bool>(check).unwrap(), "{operation}");
        }
    }
}
