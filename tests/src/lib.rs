//! What the test runners share. Only [`host`] touches the engine; the runners reach it through a [`worker`] process,
//! so a crash or a hang costs one test and not the run.

pub mod host;
pub mod job;
pub mod parallel;
pub mod worker;
