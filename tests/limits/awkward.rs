//! Every function that can be reached from the global object, called with the values of `awkward.js`.

use std::time::Duration;

use windlass::{Error, Fault, Function, RuntimeBuilder};

use crate::{builder, effort, equipped};

const HEALTH_CHECK: &str =
    "JSON.stringify([...new Set('b a b'.split(/ /))].sort().map(key => ({ [key]: [1, 2].join() })))";

/// Names the call that was running if the engine panics.
struct Attempt(String, u64);

impl Drop for Attempt {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("while calling {} with seed {}", self.0, self.1);
        }
    }
}

fn call_every_built_in(builder: RuntimeBuilder, seeds: std::ops::Range<u64>) {
    let mut rt = equipped(builder.memory_limit(8 << 20));
    let (names, attempt): (Vec<String>, Function) = rt.eval_named("awkward.js", include_str!("awkward.js")).unwrap();
    assert!(names.len() > 500, "only {} functions were found", names.len());
    let mut returned = 0;
    for (index, name) in (0u32..).zip(&names) {
        rt.set_time_limit(Some(Duration::from_millis(200)));
        for seed in seeds.clone() {
            let _attempt = Attempt(name.clone(), seed);
            // Counting checks ends most endless calls at the same point on any machine.
            rt.inject(Some(Fault::InterruptAfter(3000)));
            match attempt.call::<bool>(&mut rt, (index, seed as f64)) {
                Ok(has_returned) => returned += usize::from(has_returned),
                Err(Error::Interrupted | Error::TimeLimit | Error::MemoryLimit) => {}
                // A job may throw, but only what a script can.
                Err(error) => assert!(error.exception().is_some(), "{error:?}"),
            }
        }
        rt.inject(None);
        rt.set_time_limit(None);
        assert_eq!(rt.eval::<String>(HEALTH_CHECK).unwrap(), r#"[{"a":"1,2"},{"b":"1,2"}]"#, "after {name}");
    }
    assert!(returned as u64 * 5 > names.len() as u64 * (seeds.end - seeds.start), "only {returned} calls returned");
}

#[test]
fn every_built_in_answers_awkward_calls() {
    call_every_built_in(builder(), 0..8 * effort());
}

#[test]
fn every_built_in_keeps_its_values_alive() {
    call_every_built_in(builder().gc_stress(40), 1 << 20..(1 << 20) + 2 * effort());
}
