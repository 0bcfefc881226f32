//! A runtime can change threads, or be dropped, while the marker or the compiler is still working for it.

use std::thread;

use windlass::{Function, Jit, Runtime};

use crate::{TIERS, builder, effort};

/// Each call replaces part of a big tree, and makes a new function just hot enough to be sent to the compiler.
const WORKLOAD: &str = "
    const grow = depth => depth ? [grow(depth - 1), grow(depth - 1)] : new Uint8Array(1);
    const count = tree => tree.length == 2 ? count(tree[0]) + count(tree[1]) : 1;
    const forest = Array.from({ length: 16 }, () => grow(7));
    round => {
      forest[round % 16] = grow(7);
      Function('n', `let sum = ${round}; while (n--) sum += n % 7; return sum`)(3000);
      return count(forest[(round + 5) % 16]);
    }";

/// Stress keeps a marking cycle under way for most of the time.
fn start(jit: Jit, stress: u32) -> (Runtime, Function) {
    let mut rt = builder().jit(jit).gc_stress(stress).build();
    let step = rt.eval(WORKLOAD).unwrap();
    (rt, step)
}

#[test]
fn a_busy_runtime_moves_between_threads() {
    for jit in TIERS {
        let (mut rt, step) = start(jit, 300);
        for round in 0..20 * effort() as u32 {
            let leaves = thread::scope(|scope| scope.spawn(|| step.call::<u32>(&mut rt, (round,))).join());
            assert_eq!(leaves.unwrap().unwrap(), 128);
        }
        assert!(rt.heap_stats().full_collections > 0);
    }
}

#[test]
fn a_busy_runtime_is_dropped_and_others_go_on() {
    let (mut survivor, survivor_step) = start(Jit::Auto, 500);
    for round in 0..12 * effort() as u32 {
        let (mut rt, step) = start(TIERS[round as usize % 3], 200 + round * 37 % 400);
        for round in 0..=round % 4 {
            assert_eq!(step.call::<u32>(&mut rt, (round,)).unwrap(), 128);
        }
        let dropping = thread::spawn(move || drop(rt));
        assert_eq!(survivor_step.call::<u32>(&mut survivor, (round,)).unwrap(), 128);
        dropping.join().unwrap();
    }
}
