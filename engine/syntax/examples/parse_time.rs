//! Prints how long it takes to parse a script and resolve its scopes, with and without keeping inner functions.

use std::time::{Duration, Instant};

use windlass_syntax::{Arena, Goal, Keep, Limits, parse};

const RUNS: usize = 10;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let source = std::fs::read(std::env::args_os().nth(1).ok_or("usage: parse_time SCRIPT")?)?;
    let stack_limit = (&raw const source).addr() - 768 * 1024;
    for keep in [Keep::Invoked, Keep::All] {
        let (mut fastest, mut peak) = (Duration::MAX, 0);
        for _ in 0..RUNS {
            let poll = &mut |bytes: usize| {
                peak = peak.max(bytes);
                true
            };
            let start = Instant::now();
            parse(&Arena::new(), &source, Goal::Script, keep, Limits { stack_limit, poll })?;
            fastest = fastest.min(start.elapsed());
        }
        println!("Keep::{keep:?}: {fastest:.1?} (fastest of {RUNS}), {:.1} MB held", peak as f64 / 1e6);
    }
    Ok(())
}
