//! No pattern or subject may take more stack, time or memory than it is allowed.

use windlass_regexp::{Flags, Limits, Problem, Program, Scratch, Stopped};

use crate::{AMPLE, Allowance, compile, units};

fn problem(pattern: &str, limits: Limits) -> Problem {
    Program::compile(&units(pattern), Flags::UNICODE_SETS, limits).err().unwrap().problem()
}

#[test]
fn deep_nesting_stops_at_the_stack_limit() {
    let marker = 0u8;
    let limits = Limits { stack_limit: (&raw const marker).addr() - (256 << 10), ..Limits::default() };
    for opening in ["(?:", "(?=", "["] {
        assert_eq!(problem(&opening.repeat(100_000), limits), Problem::StackOverflow);
    }
}

#[test]
fn big_patterns_stop_at_the_budget() {
    assert_eq!(problem(&"a*".repeat(1 << 20), Limits::default()), Problem::TooLarge);
    assert_eq!(
        problem(&r"\p{L}".repeat(100), Limits { proceed: &|bytes| bytes < 100_000, ..Limits::default() }),
        Problem::Aborted
    );
}

#[test]
fn counts_do_not_grow_the_program() {
    assert!(compile("(((a{1000000}b){1000}){1000}){1000}", "").code.len() < 40);
}

#[test]
fn long_searches_poll() {
    let subject = vec![b'a'; 1 << 20];
    for pattern in ["(a*)*[bc]", "^a*$", "^a*?$", "b", "[b-f]", "(?:){2000000000}", r"^(a{9})\1*$"] {
        let mut host = Allowance { polls: 3, ..AMPLE };
        assert_eq!(
            compile(pattern, "").search(&subject, 0, &mut Scratch::default(), &mut host),
            Err(Stopped),
            "{pattern}"
        );
    }
}

#[test]
fn the_stack_is_charged_and_the_scratch_survives_a_refusal() {
    let (program, subject) = (compile("(?:a|ab)*$", ""), vec![b'a'; 100_000]);
    let (mut scratch, mut host) = (Scratch::default(), Allowance { bytes: 10_000, ..AMPLE });
    assert_eq!(program.search(&subject, 0, &mut scratch, &mut host), Err(Stopped));
    assert_eq!(scratch.bytes(), 10_000 - host.bytes);
    assert_eq!(program.search(&subject, 99_990, &mut scratch, &mut host), Ok(true));
}
