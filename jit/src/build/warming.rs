//! Quick code counts its calls and iterations in its function's budget, and asks to be compiled fully when that runs out.

use super::*;
use crate::runtime as rt;
use windlass_bytecode::Instruction;
use windlass_vm::operators::Comparison;

const BUDGET: Field =
    Field::part("budget", Feedback::BUDGET_OFFSET, Width::Int32, Regions::INTERNAL.union(Regions::SCRIPT));

/// Whether compiling a function fully could give anything that quick code lacks.
pub fn can_gain(body: &Body) -> bool {
    use Instruction::*;
    body.instructions().any(|(_, it)| {
        matches!(
            it,
            Loop { .. } | Call0 { .. } | Call1 { .. } | Call2 { .. } | Call3 { .. } | Call { .. } | Construct { .. }
        )
    })
}

impl Builder<'_> {
    pub(super) fn is_quick(&self) -> bool {
        self.effort != Effort::Full
    }

    /// Takes one from the budget of quick code, and gives what is left.
    pub(super) fn count_run(&mut self) -> Option<NodeId> {
        self.is_quick().then(|| {
            let feedback = self.word(self.frames[0].feedback.cell().address() as u64);
            let budget = self.load_int(feedback, BUDGET);
            let left = self.int_operation(IntOp::Subtract, budget, 1);
            self.store(feedback, BUDGET, left);
            left
        })
    }

    pub(super) fn count_call(&mut self) {
        let (Some(left), Effort::Quick(runs)) = (self.count_run(), self.effort) else { return };
        let (sign, inputs) = ([left, self.int(0)], [self.get(Register::CALLEE), self.word(runs as u32)]);
        let ask = |it: &mut Self| {
            it.mark_cold();
            it.run_helper(&rt::STAYED_HOT, &inputs).map(|()| left)
        };
        self.choose(Test::Int(Comparison::Less), &sign, ask, |_| Some(left));
    }
}
