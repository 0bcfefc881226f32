//! What a REPL, a profiler or any other window into the engine needs. The `windlass` command is built on this.
//!
//! The listings are for people, and their wording may change in any release.

mod insight;
mod listing;
mod profile;
mod prompt;

pub use insight::{FunctionInsight, Mark, MarkKind, ShapeNode};
pub use profile::{Pause, Profile, ProfileNode};
