//! Compiled operators give what the interpreter gives, on the values at which their fast paths end.

use crate::builder;
use windlass::Jit;

const EXPRESSIONS: &str =
    "a + b; a - b; a * b; a / b; a % b; a ** b; a << b; a >> b; a >>> b; a & b; -a; ~a; +a; a + 1;
    a < b; a >= b; a == b; a === b; !a; a ? 1 : 2; (a + b) | 0; (a * b) | 0; (a / b) | 0; (a % b) | 0; a * 3 >>> 0;
    a / 7 | 0; a % 7; a % 8; (a >>> 0) < (b >>> 0); (a >>> 0) % (b >>> 0) | 0; Math.min(a, b); Math.max(a | 0, b | 0);
    Math.round(a); Math.floor(a); Math.abs(a | 0); Math.imul(a, b); [a, b][b]; ({ a, b }).a; 'xy'.charCodeAt(a);
    a * 1; a / 4; Math.floor(a / 4); Math.floor(a / 7); 'abc'.slice(a, b); 'abc'.substring(a, b); 'a1'.startsWith('1', a); a - 1; (a & 255) + b; Math.sign(a); Math.max(a, b, 1); Number.isInteger(a); isNaN(a);
    Number.isSafeInteger(a); Object.is(a, b); [1, 2].at(a); Number(a); String(a); a + ':' + b; a % 2.5; (a + 0.5) % b;
    (c => (c[0] = a, c[0]))(new Uint8ClampedArray(1))";

/// Trains a fresh function on each pair, and then tries it on the others.
const SCRIPT: &str = "(text => {
    const values = [0, -0, 1, -1, 7, -14, 2 ** 31 - 1, -(2 ** 31), 2 ** 32, 0.5, -2.5, 1e20, NaN, true, undefined, '1', 'a'];
    const results = [];
    for (const [x, y] of [[6, 3], [2 ** 31 - 1, 2 ** 30], [1.5, 2], [true, null], ['1', 'b']]) {
        const f = new Function('a', 'b', 'return ' + text);
        for (let i = 0; i < 4; i++) f(x, y);
        for (const a of values) for (const b of values) { const r = f(a, b); results.push(Object.is(r, -0) ? '-0' : r) }
    }
    return results.join();
})";

#[test]
fn operators_agree_with_the_interpreter() {
    let mut runtimes = [Jit::Off, Jit::Eager].map(|mode| builder(mode).build());
    runtimes.iter_mut().for_each(|runtime| runtime.eval::<()>(&format!("const all = {SCRIPT}")).unwrap());
    for expression in EXPRESSIONS.split(';').map(str::trim) {
        let [expected, actual] =
            runtimes.each_mut().map(|it| it.eval::<String>(&format!("all({expression:?})")).unwrap());
        assert!(expected == actual, "the tiers differ on {expression}");
    }
}

#[test]
fn passes_agree_with_the_interpreter_when_their_assumptions_break() {
    agree(include_str!("surprises.js"));
}

#[test]
fn inlined_built_ins_agree_with_the_interpreter_when_their_assumptions_break() {
    agree(include_str!("library_surprises.js"));
}

fn agree(cases: &str) {
    let source = format!("{}{cases} results", include_str!("run.js"));
    let results = |builder: windlass::RuntimeBuilder| builder.build().eval::<Vec<String>>(&source).unwrap();
    let (expected, eager) = (results(builder(Jit::Off)), || builder(Jit::Eager));
    for mode in [eager(), eager().deopt_every(17), eager().gc_stress(7), eager().warm_up(11), eager().warm_up(20)] {
        let differing = results(mode).into_iter().zip(&expected).find(|(actual, expected)| actual != *expected);
        assert_eq!(differing, None);
    }
}
