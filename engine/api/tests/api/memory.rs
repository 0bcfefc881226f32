//! What a runtime frees. Each test compares what is alive before and after work that leaves nothing reachable.

use crate::{TIERS, builder};
use windlass::{Jit, Runtime};

const KIB: usize = 1 << 10;
const MIB: usize = 1 << 20;

fn live_after(rt: &mut Runtime, source: &str) -> usize {
    rt.eval::<()>(source).unwrap();
    // Another call overwrites the stale words that the first left on the stacks.
    rt.eval::<()>("[[], {}, 'a'.repeat(2), (() => [])()].join()").unwrap();
    rt.collect_garbage();
    rt.heap_stats().live_bytes
}

/// Each leaves behind something of its own for every `n`, unless the runtime frees it.
const CHURN: &[&str] = &[
    "({ ['key' + n]: 1, other: 2 })",
    "Object.create({ n }).own = 1",
    "new (class { #field = n; method() { return this.#field } })().method()",
    "({ [Symbol('symbol ' + n)]: 1, [Symbol.for('registered ' + n)]: 2 })",
    "(0, eval)(`(o) => o.name${n}`)({})",
    "new RegExp('a+' + n).test('aaa')",
    "attached.set({}, [n])",
    "new Uint8Array(1000)",
    "globalThis['global' + n] = 1, delete globalThis['global' + n]",
];

#[test]
fn shapes_names_feedback_and_evaluated_code_are_freed() {
    for statement in CHURN {
        let mut rt = builder().jit(Jit::Off).build();
        let setup =
            format!("var n = 0, attached = new WeakMap; function churn() {{ do {statement}; while (++n % 500) }}");
        rt.eval::<()>(&setup).unwrap();
        let settled = (0..2).map(|_| live_after(&mut rt, "churn()")).max().unwrap();
        let later = (0..6).map(|_| live_after(&mut rt, "churn()")).skip(4).min().unwrap();
        assert!(later < settled + 16 * KIB, "{statement}: {settled} bytes grew to {later}");
    }
}

#[test]
fn a_small_slice_lets_a_huge_string_go() {
    let mut rt = builder().build();
    let live = live_after(&mut rt, "var piece = 'abcdefgh'.repeat(1 << 19).toUpperCase().slice(1000, 1100)");
    assert!(live < MIB, "{live}");
    assert_eq!(rt.eval::<String>("piece.slice(0, 4)").unwrap(), "ABCD");
}

#[test]
fn long_slices_share_a_huge_string_until_few_are_left() {
    for (text, expected) in [("abcdefgh", "BCDE"), ("αβγδεζηθ", "ΒΓΔΕ")] {
        // A compilation that is still waiting would hold the string as a constant.
        let mut rt = builder().jit(Jit::Off).build();
        let cut = format!(
            "var pieces = (function () {{
                const huge = '{text}'.repeat(1 << 18).toUpperCase();
                return Array.from({{ length: 1000 }}, (_, i) => huge.slice(i, i + 20000));
            }})()"
        );
        let shared = live_after(&mut rt, &cut);
        assert!((2 * MIB..5 * MIB).contains(&shared), "{shared}");
        let detached = live_after(&mut rt, "pieces.length = 2");
        assert!(detached < MIB, "{detached}");
        assert_eq!(rt.eval::<String>("pieces[1].slice(-8, -4)").unwrap(), expected);
    }
}

#[test]
fn a_chain_of_weak_entries_lives_as_long_as_its_first_key() {
    for tier in TIERS {
        let mut rt = builder().jit(tier).build();
        let build = "var map = new WeakMap, first = {};
            (function () { for (let key = first, i = 0; i < 4000; i++) map.set(key, key = { load: Array(100).fill(i) }) })()";
        assert!(live_after(&mut rt, build) > 3 * MIB);
        let count = "(function () { let n = 0; for (let key = first; key = map.get(key); ) n++; return n })()";
        assert_eq!(rt.eval::<u32>(count).unwrap(), 4000);
        assert!(live_after(&mut rt, "first = null") < MIB);
    }
}

#[test]
fn a_pending_timer_keeps_its_callback_and_a_cleared_one_does_not() {
    let mut rt = builder().timers().build();
    let pending = live_after(&mut rt, "var timer = (load => setTimeout(() => load, 1e6))(new Uint8Array(4 << 20))");
    let cleared = live_after(&mut rt, "clearTimeout(timer)");
    assert!(pending > 4 * MIB && cleared < MIB, "{pending}, {cleared}");
}

#[test]
fn a_fragmented_heap_gives_its_memory_back() {
    let mut rt = builder().build();
    live_after(
        &mut rt,
        "var all = []; for (let i = 0; i < 40000; i++) all.push([i, i, i, i, i, i, i, i].concat(all[0]))",
    );
    let full = rt.heap_stats().footprint;
    // The old list is emptied, since a stale word on the stack may keep it alive.
    live_after(&mut rt, "var old = all; all = old.filter((_, index) => index % 10 == 0); old.fill(0); old = null");
    assert!(rt.heap_stats().footprint < full / 5, "{full}: {:?}", rt.heap_stats());
    assert!(rt.eval::<bool>("all.every((item, index) => item[7] == index * 10)").unwrap());
}
