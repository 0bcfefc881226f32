//! Finds, for each instruction, who owns the top of the backtrack stack. Where that is certain, as it mostly is
//! outside loops, failing is a direct jump.

use windlass_regexp::Program;
use windlass_regexp::program::{Instruction, Label, RunMode};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Top {
    Unreached,
    Empty,
    Owner(Label),
    Unknown,
}

/// In machine code a run that can backtrack pushes an entry even if it has no choice left.
pub fn pushes(instruction: Instruction) -> bool {
    match instruction {
        Instruction::Fork(_) | Instruction::ResetGroup(_) | Instruction::StartLoop(_) | Instruction::Iterate(_) => true,
        Instruction::Run(run) => run.mode != RunMode::Possessive,
        _ => false,
    }
}

/// The top of the stack before each instruction.
pub fn analyse(program: &Program) -> Vec<Top> {
    let mut tops = vec![Top::Unreached; program.code.len()];
    let mut pending = vec![(0, Top::Empty)];
    while let Some((label, incoming)) = pending.pop() {
        let known = &mut tops[label as usize];
        let top = if *known == Top::Unreached || *known == incoming { incoming } else { Top::Unknown };
        if std::mem::replace(known, top) == top {
            continue;
        }
        let instruction = program.code[label as usize];
        let next = (label + 1, if pushes(instruction) { Top::Owner(label) } else { top });
        match instruction {
            Instruction::Jump(target) => pending.push((target, top)),
            Instruction::Peek { otherwise: target, .. } | Instruction::Fork(target) => {
                pending.extend([(target, top), next])
            }
            Instruction::TestCount { body, exit, .. } => pending.extend([(exit, top), (body, top), next]),
            Instruction::Switch(table) => pending.extend(program.switches[table as usize].map(|target| (target, top))),
            Instruction::EnterLook(pair) => {
                let leave = program.code.iter().position(|&other| other == Instruction::LeaveLook(pair));
                pending.extend([(leave.expect("a lookaround ends") as Label + 1, top), next]);
            }
            Instruction::LeaveLook(_) | Instruction::Fail | Instruction::Match => {}
            _ => pending.push(next),
        }
    }
    tops
}
