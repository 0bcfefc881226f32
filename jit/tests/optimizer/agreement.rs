//! Compiled operators give what the interpreter gives, on the values at which their fast paths end.

use crate::builder;
use windlass::Jit;

const EXPRESSIONS: &str =
    "a + b; a - b; a * b; a / b; a % b; a ** b; a << b; a >> b; a >>> b; a & b; -a; ~a; +a; a + 1;
    a < b; a >= b; a == b; a === b; !a; a ? 1 : 2; (a + b) | 0; (a * b) | 0; (a / b) | 0; (a % b) | 0; a * 3 >>> 0;
    a / 7 | 0; a % 7; a % 8; (a >>> 0) < (b >>> 0); (a >>> 0) % (b >>> 0) | 0; Math.min(a, b); Math.max(a | 0, b | 0);
    Math.round(a); Math.floor(a); Math.abs(a | 0); Math.imul(a, b); [a, b][b]; ({ a, b }).a; 'xy'.charCodeAt(a)";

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
    let results =
        |builder: windlass::RuntimeBuilder| builder.build().eval::<Vec<String>>(include_str!("surprises.js")).unwrap();
    let expected = results(builder(Jit::Off));
    for eager in [builder(Jit::Eager), builder(Jit::Eager).deopt_every(17), builder(Jit::Eager).gc_stress(7)] {
        assert_eq!(results(eager), expected);
    }
}
