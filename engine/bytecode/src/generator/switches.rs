//! `switch`. Runs of integer cases that lie close together become jump tables; all other cases are tested in order.

use super::Generator;
use super::emit::{LATER, Label};
use crate::Instruction::*;
use crate::Register;
use windlass_syntax::ast::{self, BinaryOp, Expr};

/// The fewest cases that are worth a table.
const SMALLEST_TABLE: usize = 3;
/// The widest gap between neighbouring cases in a table.
const WIDEST_GAP: i64 = 16;

impl<'a> Generator<'_, 'a> {
    pub(super) fn switch(&mut self, switch: &'a ast::Switch<'a>) {
        let tests: Vec<&Expr> = switch.cases.iter().filter_map(|case| case.test).collect();
        let integers: Option<Vec<i32>> = tests.iter().map(|test| self.fold_int(test)).collect();
        let value = self.operand_before(switch.discriminant, if integers.is_some() { &[] } else { &tests });
        let entered = self.enter_scope(switch.scope);
        self.hoist_functions(switch.cases.iter().flat_map(|case| case.body));
        self.breakable(|this, end| {
            this.disposing(switch.scope, |this| {
                let bodies: Vec<Label> = switch.cases.iter().map(|_| this.label()).collect();
                let cases = || switch.cases.iter().zip(bodies.iter().copied());
                let tested = cases().filter_map(|(case, body)| case.test.map(|_| body));
                let default = cases().find(|(case, _)| case.test.is_none()).map_or(end, |(_, body)| body);
                match integers {
                    Some(integers) => this.dispatch(value, integers.into_iter().zip(tested).collect(), default),
                    None => {
                        for (test, body) in tests.into_iter().zip(tested) {
                            let mark = this.next;
                            this.compare_and_branch(BinaryOp::StrictEq, value, test, true, body);
                            this.next = mark;
                        }
                    }
                }
                this.goto(default);
                for (case, body) in cases() {
                    this.bind(body);
                    this.statements(case.body);
                }
            });
        });
        self.leave_scope(entered);
    }

    /// Jumps to the case that equals `src`, or else goes on.
    fn dispatch(&mut self, src: Register, mut cases: Vec<(i32, Label)>, default: Label) {
        let in_order = cases.clone();
        cases.sort_by_key(|&(value, _)| value);
        cases.dedup_by_key(|&mut (value, _)| value);
        let runs = || cases.chunk_by(|low, high| i64::from(high.0) - i64::from(low.0) <= WIDEST_GAP);
        let has_table = runs().any(|run| run.len() >= SMALLEST_TABLE);
        for run in runs().filter(|run| run.len() >= SMALLEST_TABLE) {
            let (first, last) = (run[0].0, run[run.len() - 1].0);
            self.skip(Switch { src, first, count: last.abs_diff(first) + 1, target: LATER }, |this| {
                let (is_reachable, mut entries) = (this.is_reachable(), run.iter().peekable());
                for value in first..=last {
                    this.falls_through = is_reachable;
                    let body = entries.next_if(|entry| entry.0 == value).map_or(default, |entry| entry.1);
                    this.jump(Goto { target: LATER }, body);
                }
            });
        }
        let rest = runs().filter(|run| run.len() < SMALLEST_TABLE).flatten().copied();
        for (right, body) in if has_table { rest.collect() } else { in_order } {
            self.jump(JumpIfStrictEqualInt { left: src, right, when: true.into(), target: LATER }, body);
        }
    }
}
