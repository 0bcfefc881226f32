//! The fast ways of matching are chosen where they apply.

use windlass_regexp::Scratch;
use windlass_regexp::program::{Instruction, RunMode};

use crate::{AMPLE, Allowance, compile};

#[test]
fn runs_give_nothing_back_when_that_cannot_help() {
    let modes = |pattern| -> Vec<_> {
        let mode = |instruction| if let Instruction::Run(run) = instruction { Some(run.mode) } else { None };
        compile(pattern, "").code.into_iter().filter_map(mode).collect()
    };
    assert_eq!(modes(r"\d+?\.(\w*)"), [RunMode::Possessive; 2]);
    assert_eq!(modes(r"\w+\d.*?x"), [RunMode::Greedy, RunMode::Lazy]);
}

#[test]
fn choices_that_the_next_unit_settles_push_nothing() {
    let code = compile(r#""(?:[^"\\]|\\.)*"|if|else|for|while"#, "").code;
    assert!(matches!(code[0], Instruction::Switch(_)));
    assert!(!code.iter().any(|instruction| matches!(instruction, Instruction::Fork(_))));
}

#[test]
fn the_start_of_a_match_is_described() {
    assert!(compile("^a|(^b)", "").start.anchored);
    assert_eq!(compile(r"\.jsx?$", "").start.max_distance, 4);
    assert_eq!(compile("https?:", "").start.prefix.unwrap().needle(), b"http");
    assert_eq!(compile(r"\d\d:\d", "").start.probes[0].offset, 2);
    assert_eq!(compile(r"\w+@\w+", "").start.required, Some(b'@'.into()));
}

#[test]
fn a_leading_run_is_scanned_once() {
    let mut subject = vec![b' '; 100_000];
    subject.push(b'x');
    let mut host = Allowance { polls: 10, ..AMPLE };
    assert_eq!(compile(r"\s+$", "").search(&subject, 0, &mut Scratch::default(), &mut host), Ok(false));
}
