//! Tests of the parser through its public interface.

mod errors;
mod limits;
mod literals;
mod outline;
mod scopes;

use windlass_syntax::{Arena, Error, Goal, Keep, Limits, Parsed, parse};

fn parse_unlimited<'a>(arena: &'a Arena, source: &'a [u8], goal: Goal, keep: Keep) -> Result<Parsed<'a>, Error> {
    parse(arena, source, goal, keep, Limits { stack_limit: 0, poll: &mut |_| true })
}

fn check(source: &str, goal: Goal) -> Result<(), Error> {
    parse_unlimited(&Arena::new(), source.as_bytes(), goal, Keep::Invoked).map(drop)
}
