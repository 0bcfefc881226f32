//! Runs patterns within a runtime's limits. The groups of the latest search stay readable until the next, so callers
//! make only the strings and arrays that they need.

use super::Pattern;
use crate::{CellType, Charge, JsString, Result, Throw, Vm, with_units};
use std::ops::Range;
use windlass_regexp::program::UNSET;
use windlass_regexp::{Host, Scratch, Stopped};

/// A backtrack stack larger than this is freed after its search.
const KEPT_SCRATCH: usize = 32 << 10;
/// What starting a search costs, in steps of the interpreter.
const STEPS_PER_SEARCH: usize = 16;

/// What is known of a subject of one unit.
const FAILS: u64 = 1;
const MATCHES: u64 = 2;

/// A runtime's state for searching, made on first use.
#[derive(Default)]
pub(crate) struct Searches {
    scratch: Scratch,
    charge: Charge,
    /// Where the match in `Roots::last_match` starts.
    last_start: usize,
}

struct Supervisor<'a> {
    vm: &'a mut Vm,
    charge: &'a mut Charge,
    bytes: usize,
}

impl Host for Supervisor<'_> {
    fn poll(&mut self) -> std::result::Result<(), Stopped> {
        self.vm.poll().map_err(|Throw| Stopped)
    }

    fn grow(&mut self, bytes: usize) -> std::result::Result<(), Stopped> {
        self.bytes += bytes;
        self.charge.resize(self.vm, self.bytes).map_err(|Throw| Stopped)
    }
}

impl Pattern {
    /// Finds the first match at or after `from`, or only at `from` if the pattern is sticky.
    pub fn search(self, vm: &mut Vm, subject: JsString, from: usize) -> Result<Option<Range<usize>>> {
        let (compiled, units) = (self.compiled(vm)?, subject.units(vm)?);
        let mut searches = vm.searches.take().unwrap_or_default();
        let Searches { scratch, charge, last_start } = &mut *searches;
        let steps_before = scratch.steps();
        let mut supervisor = Supervisor { vm, charge, bytes: scratch.bytes() };
        let found = with_units!(units, units => compiled.program.search(units, from, scratch, &mut supervisor));
        compiled.warm(vm, subject.is_wide(), STEPS_PER_SEARCH + scratch.steps() - steps_before);
        if scratch.bytes() > KEPT_SCRATCH {
            scratch.free_stack();
            charge.record(vm, scratch.bytes());
        }
        if found == Ok(true) {
            *last_start = scratch.registers()[0] as usize;
            vm.roots.last_match = [Some(self.into()), Some(subject.into()), Some(subject.into())];
        }
        vm.searches = Some(searches);
        std::hint::black_box(self);
        Ok(if found.map_err(|Stopped| Throw)? { vm.group(0) } else { None })
    }

    /// Searches a subject of this one unit, as scanners do with each that they read, and remembers the outcome.
    #[inline]
    pub(super) fn matches_unit(self, vm: &mut Vm, subject: JsString, unit: u8) -> Result<bool> {
        let (outcomes, shift) = (&self.compiled(vm)?.unit_outcomes[usize::from(unit / 32)], unit % 32 * 2);
        match (outcomes.get() >> shift & 3, &mut vm.searches) {
            (FAILS, _) => Ok(false),
            (MATCHES, Some(searches)) => {
                searches.last_start = 0;
                vm.roots.last_match = [Some(self.into()), Some(subject.into()), Some(subject.into())];
                Ok(true)
            }
            _ => {
                let found = self.search(vm, subject, 0)?.is_some();
                outcomes.set(outcomes.get() | if found { MATCHES } else { FAILS } << shift);
                std::hint::black_box(self);
                Ok(found)
            }
        }
    }

    /// The number of groups, counting the whole match.
    #[inline]
    pub fn group_count(self, vm: &mut Vm) -> Result<usize> {
        Ok(self.compiled(vm)?.program.groups as usize)
    }
}

impl Vm {
    /// Where a group of the latest search matched.
    #[inline]
    pub fn group(&self, index: usize) -> Option<Range<usize>> {
        let pair = &self.searches.as_ref()?.scratch.registers()[2 * index..][..2];
        (pair[0] != UNSET).then(|| pair[0] as usize..pair[1] as usize)
    }

    /// Makes the latest successful search again, for the legacy properties of `RegExp`. Gives its pattern and subject.
    pub fn repeat_last_match(&mut self) -> Result<Option<(Pattern, JsString)>> {
        let ([Some(pattern), Some(subject), input], Some(searches)) = (self.roots.last_match, &self.searches) else {
            return Ok(None);
        };
        let (pattern, subject) = (Pattern::assume(pattern), JsString::assume(subject));
        pattern.search(self, subject, searches.last_start)?;
        self.roots.last_match[2] = input;
        Ok(Some((pattern, subject)))
    }

    /// `RegExp.input`
    pub fn regexp_input(&self) -> JsString {
        self.roots.last_match[2].map_or(JsString::empty(), JsString::assume)
    }

    pub fn set_regexp_input(&mut self, input: JsString) {
        self.roots.last_match[2] = Some(input.into());
    }
}
