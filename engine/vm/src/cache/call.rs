//! Call profiles. The first word of a call's cache counts its runs, and the second names what was called.

use super::Site;
use crate::{Closure, Feedback, FunctionInfo, Object, Value, Vm};
use windlass_bytecode::Instruction;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Target {
    /// The call has never run.
    None,
    /// Closures of one function literal.
    Function(FunctionInfo),
    /// One built-in, bound function or proxy.
    Object(Object),
    Many,
}

/// The count lies above the two low bits, which keep the word from looking like a pointer.
const RUN: u64 = 4;
const MANY: Value = Value::TRUE;

impl Site {
    pub fn call_count(self) -> u64 {
        self.first_word() / RUN
    }

    pub fn call_target(self) -> Target {
        match self.content() {
            None => Target::None,
            Some(target) => {
                (target.cast().map(Target::Function)).or(target.as_object().map(Target::Object)).unwrap_or(Target::Many)
            }
        }
    }

    /// Counts a call, unless the profile does not expect this function or object.
    #[inline(always)]
    pub(crate) fn count_expected_call(self, target: Value) -> bool {
        let expected = self.content() == Some(target) || self.content() == Some(MANY);
        if expected {
            self.set_first_word(self.first_word() + RUN);
        }
        expected
    }

    #[inline]
    pub fn count_call(self, vm: &mut Vm, callee: Object) {
        self.note_target(vm, callee);
        self.set_first_word((self.first_word() | 2) + RUN);
    }

    #[inline]
    pub(super) fn note_target(self, vm: &mut Vm, callee: Object) {
        let target = Value::from(callee).cast::<Closure>().map_or(callee.into(), |closure| closure.info().into());
        if self.content() != Some(target) && self.content() != Some(MANY) {
            vm.caches.register(self.feedback);
            self.set_content(vm, if self.content().is_none() { target } else { MANY });
        }
    }
}

impl Feedback {
    /// The profile of an instruction, if that is a call.
    pub fn call_site(self, instruction: &Instruction) -> Option<Site> {
        use Instruction::*;
        match *instruction {
            Call0 { cache, .. }
            | Call1 { cache, .. }
            | Call2 { cache, .. }
            | Call3 { cache, .. }
            | Call { cache, .. }
            | CallSpread { cache, .. }
            | Construct { cache, .. }
            | ConstructSpread { cache, .. } => Some(Site::new(self, cache)),
            _ => None,
        }
    }

    /// Throws "x is not `what`" about the callee or the iterable of an instruction, by its text in the source.
    #[cold]
    pub fn subject_is_not(self, vm: &mut Vm, offset: u32, what: &str, value: Value) -> crate::Throw {
        // A stack trace must not show the function that this call used to reach.
        let site = self.body().instruction_with_subject(offset).and_then(|instruction| self.call_site(&instruction));
        if let Some(site) = site.filter(|site| matches!(site.call_target(), Target::Object(_))) {
            site.set_content(vm, MANY);
        }
        match self.info().function().subject_text(offset) {
            Some(text) => vm.type_error(format_args!("{text} is not {what}")),
            None => vm.not_a(what, value),
        }
    }
}
