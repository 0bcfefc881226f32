//! The one place where the runners touch the engine.

use crate::job::{Job, Outcome, Phase, Thrown};

/// Runs a job in a fresh runtime, in the job's mode and under a memory limit, until the job queue is empty.
///
/// The runtime has test262's `print` and `$262` (`global`, `evalScript`, `detachArrayBuffer`, `gc`) and the command's
/// `console.log`; both printers append to the outcome's output. Imports are files relative to the importer. The
/// rejection of a module's evaluation is an error, and any other unhandled rejection is not. The worker's parent
/// enforces the time limit.
pub fn run(job: &Job) -> Outcome {
    let message = format!("cannot run {}: the `windlass` crate has no API yet", job.main.path.display());
    Outcome { output: Vec::new(), error: Some(Thrown { phase: Phase::Runtime, name: "NoEngine".into(), message }) }
}
