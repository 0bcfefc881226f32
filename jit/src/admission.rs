//! Decides which hot functions are compiled now, and how thoroughly.
//!
//! A large program has more hot functions than the compiler thread can keep up with. Only a few wait in its queue, so
//! that no graph is built long before it is compiled, or in vain. The others are turned away and ask again, the hottest
//! soonest. While many are asking, each gets *quick* code, which inlines little, and is compiled fully if it stays hot.

use windlass_vm::tier::History;

/// How many compilations may be pending when a function first asks. Asking often raises that, up to a limit.
const SHORT_QUEUE: usize = 3;
const LONGEST_QUEUE: usize = 12;
/// With more functions than this turned away, code is quick.
const CROWD: u32 = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effort {
    /// Asks to be compiled fully after this many calls and iterations.
    Quick(i32),
    Full,
}

#[derive(Default)]
pub struct Admission {
    /// About how many functions are still asking.
    waiting: u32,
}

impl Admission {
    const QUICK_RUNS: i32 = 50_000;

    /// Gives `None` if the function must ask again.
    pub fn decide(&mut self, pending: usize, history: &mut History) -> Option<Effort> {
        if pending >= LONGEST_QUEUE.min(SHORT_QUEUE + usize::from(history.refusals / 4)) {
            self.waiting += u32::from(history.refusals == 0);
            history.refusals = history.refusals.saturating_add(1);
            return None;
        }
        self.waiting = self.waiting.saturating_sub(1);
        history.refusals = 0;
        Some(if self.waiting > CROWD { Effort::Quick(Admission::QUICK_RUNS) } else { Effort::Full })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_function_that_keeps_asking_gets_into_a_longer_queue() {
        let (mut admission, mut history) = (Admission::default(), History::default());
        let refusals =
            std::iter::repeat_with(|| admission.decide(SHORT_QUEUE + 1, &mut history)).take_while(Option::is_none);
        assert_eq!(refusals.count(), 8);
        assert!((0..1000).all(|_| admission.decide(LONGEST_QUEUE, &mut history).is_none()));
    }

    #[test]
    fn code_is_quick_for_as_long_as_a_crowd_is_waiting() {
        let mut admission = Admission::default();
        (0..CROWD + 3).for_each(|_| assert!(admission.decide(SHORT_QUEUE, &mut History::default()).is_none()));
        let efforts = [(); 3].map(|()| admission.decide(0, &mut History::default()));
        assert!(matches!(efforts, [Some(Effort::Quick(_)), Some(Effort::Quick(_)), Some(Effort::Full)]));
    }
}
