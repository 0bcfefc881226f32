//! The ways to run a program, all of which must agree.

use std::fmt;
use std::num::NonZeroU32;
use std::path::Path;
use std::time::Duration;

use fastrand::Rng;
use windlass_tests::job::{Jit, Job, Mode, Outcome, Source};
use windlass_tests::worker::Worker;

use crate::generator::{COMMON, SCAFFOLDING};
use crate::program::Program;

pub const PRELUDE: &str = include_str!("prelude.js");

pub enum Way {
    Windlass(Mode),
    Node,
}

/// The first is the reference, since it has the least machinery. The seed picks the intervals.
pub fn for_seed(seed: u64, with_node: bool) -> Vec<Way> {
    let mut random = Rng::with_seed(!seed);
    let never_optimize: Vec<_> =
        SCAFFOLDING.split(',').chain(COMMON.split(',').filter(|_| seed % 4 != 1)).map(String::from).collect();
    // An odd warm-up compiles functions twice, quickly and then fully.
    let warm_up = Some(2 * random.u16(5..11) + u16::from(random.u8(..4) == 0));
    let eager = Mode { warm_up, never_optimize, ..Mode::with_jit(Jit::Eager) };
    let deoptimizing = Mode { deopt_every: Some(random.u32(5..200)), ..eager.clone() };
    let (gc_stress, gc_verify) = (NonZeroU32::new(random.u32(10..100)), random.u8(..4) == 0);
    let mut modes = vec![
        Mode { no_caches: true, ..Mode::with_jit(Jit::Off) },
        Mode::with_jit(Jit::Off),
        Mode { gc_verify: true, ..eager.clone() },
        Mode { gc_stress, gc_verify, ..deoptimizing.clone() },
    ];
    // These mostly repeat the work of the others.
    modes.extend(match seed % 16 {
        0 => Some(Mode { jit: Jit::Auto, ..eager }),
        1 => Some(Mode { warm_up: Some(2), ..eager }),
        2 => Some(Mode { gc_stress: NonZeroU32::new(random.u32(1..10)), ..Mode::with_jit(Jit::Off) }),
        3 => Some(deoptimizing),
        4 => Some(Mode { gc_stress, gc_verify, ..eager }),
        _ => None,
    });
    modes.into_iter().map(Way::Windlass).chain(with_node.then_some(Way::Node)).collect()
}

impl fmt::Display for Way {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Way::Windlass(mode) => write!(f, "windlass {mode}"),
            Way::Node => f.write_str("node"),
        }
    }
}

/// One thread's child processes.
pub struct Engines {
    windlass: Worker,
    node: Option<Worker>,
}

impl Engines {
    pub fn new(node: Option<&Path>, time_limit: Duration) -> Engines {
        Engines { windlass: Worker::new(time_limit), node: node.map(|node| Worker::node(node, time_limit)) }
    }

    pub fn run(&mut self, way: &Way, program: &Program) -> Run {
        let (worker, mode) = match way {
            Way::Windlass(mode) => (&mut self.windlass, mode.clone()),
            Way::Node => (self.node.as_mut().expect("Node is a way only if it was named"), Mode::default()),
        };
        let prelude = Source { path: "prelude.js".into(), text: PRELUDE.into() };
        let result = worker.run(&Job::script(mode, &[prelude], program.to_string()));
        Run(result.map_err(|error| format!("{error:#}")))
    }
}

/// An outcome, or how the engine died.
pub struct Run(pub Result<Outcome, String>);

#[derive(PartialEq, Debug)]
pub enum Fault {
    Died(String),
    /// Programs catch their exceptions, so this is a fault even if all modes agree on it.
    Threw(String),
    Differs(String),
}

impl Run {
    pub fn fault(&self, reference: &Run) -> Option<Fault> {
        match (&self.0, &reference.0) {
            (Err(reason), _) => Some(Fault::Died(reason.clone())),
            (Ok(Outcome { error: Some(thrown), .. }), _) => Some(Fault::Threw(thrown.to_string())),
            (Ok(actual), Ok(expected)) if actual.output != expected.output => {
                let same = actual.output.iter().zip(&expected.output).take_while(|(a, b)| a == b).count();
                let [actual, expected] =
                    [actual, expected].map(|run| run.output.get(same).map_or("nothing", |line| line));
                Some(Fault::Differs(format!("line {} is `{actual}`, not `{expected}`", same + 1)))
            }
            (Ok(_), _) => None,
        }
    }
}

impl Fault {
    /// Whether a smaller program still shows this fault, and not merely misses a declaration.
    pub fn is_like(&self, other: &Fault) -> bool {
        matches!((self, other), (Fault::Died(_), Fault::Died(_)) | (Fault::Differs(_), Fault::Differs(_)))
            || self == other
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (Fault::Died(text) | Fault::Threw(text) | Fault::Differs(text)) = self;
        f.write_str(&text.lines().take(2).collect::<Vec<_>>().join(" "))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_difference_or_a_shared_failure_is_a_fault() {
        let printed =
            |lines: [&str; 2]| Run(Ok(Outcome { output: lines.map(String::from).into(), ..Outcome::default() }));
        let (good, other, failed) = (printed(["a", "b"]), printed(["a", "c"]), Run(Err("crashed".into())));
        assert_eq!(good.fault(&good), None);
        assert_eq!(other.fault(&good), Some(Fault::Differs("line 2 is `c`, not `b`".into())));
        assert_eq!(failed.fault(&failed), Some(Fault::Died("crashed".into())));
    }
}
