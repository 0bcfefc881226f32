//! A search: choosing the start positions to try, and keeping the host in control meanwhile.

use crate::Flags;
use crate::machine_code::{MachineCode, Outcome, Task};
use crate::matcher::Matcher;
use crate::program::{Entry, Program, UNSET};
use crate::subject::{Subject, Unit};

/// The number of steps between polls. A step is a jump, a failure, or a code unit passed over.
pub(crate) const POLL_INTERVAL: usize = 1 << 15;
/// The steps that machine code may take at once, which last about a millisecond.
const FUEL: isize = 1 << 20;
/// For fewer start positions than this, setting up a vector search takes longer than it saves.
const SHORT: usize = 32;
const FIRST_STACK_ENTRIES: usize = 32;

/// Whoever runs a search, and may stop it.
pub trait Host {
    /// Called every few thousand steps.
    fn poll(&mut self) -> Result<(), Stopped>;

    /// Called before the scratch space grows by `bytes`.
    fn grow(&mut self, bytes: usize) -> Result<(), Stopped>;
}

/// The host stopped the search, and knows why.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stopped;

/// The working memory of searches. Reusing one means that a search allocates nothing.
#[derive(Debug, Default)]
pub struct Scratch {
    pub(crate) registers: Vec<u32>,
    pub(crate) stack: Vec<Entry>,
    /// These outlast a search, so that many short searches poll too.
    steps: usize,
    next_poll: usize,
}

impl Scratch {
    /// After a search that matched, starts with the start and end of each group, or [`UNSET`].
    #[inline]
    pub fn registers(&self) -> &[u32] {
        &self.registers
    }

    /// The steps that all searches have taken.
    #[inline]
    pub fn steps(&self) -> usize {
        self.steps
    }

    pub fn free_stack(&mut self) {
        self.stack = Vec::new();
    }

    /// The sum of what [`Host::grow`] has allowed, less what was freed.
    #[inline]
    pub fn bytes(&self) -> usize {
        size_of_val(&self.registers[..]) + size_of_val(&self.stack[..])
    }

    #[inline]
    pub(crate) fn spend(&mut self, steps: usize, host: &mut dyn Host) -> Result<(), Stopped> {
        self.steps += steps;
        if self.steps < self.next_poll {
            return Ok(());
        }
        self.next_poll = self.steps + POLL_INTERVAL;
        host.poll()
    }

    #[cold]
    pub(crate) fn grow_stack(&mut self, host: &mut dyn Host) -> Result<(), Stopped> {
        let more = self.stack.len().max(FIRST_STACK_ENTRIES);
        grow(&mut self.stack, more, host)
    }

    #[inline]
    fn prepare(&mut self, program: &Program, host: &mut dyn Host) -> Result<(), Stopped> {
        let missing = (2 * program.pairs as usize).saturating_sub(self.registers.len());
        if missing > 0 {
            grow(&mut self.registers, missing, host)?;
        }
        if program.groups > 1 {
            self.registers[2..2 * program.groups as usize].fill(UNSET);
        }
        Ok(())
    }
}

#[cold]
fn grow<T: Default + Clone>(items: &mut Vec<T>, more: usize, host: &mut dyn Host) -> Result<(), Stopped> {
    host.grow(more * size_of::<T>())?;
    items.reserve_exact(more);
    items.resize(items.len() + more, T::default());
    Ok(())
}

impl Program {
    /// Looks for the first match at or after `from`, or only at `from` with the `y` flag, and leaves its groups in
    /// [`Scratch::registers`]. The subject must be shorter than 2³¹ units.
    #[inline]
    pub fn search<U: Unit>(
        &self,
        units: &[U],
        from: usize,
        scratch: &mut Scratch,
        host: &mut dyn Host,
    ) -> Result<bool, Stopped> {
        let Some((at, last)) = self.start_range(units, from) else { return Ok(false) };
        if last - at > SHORT && !self.has_required_unit(&units[at..], scratch, host)? {
            return Ok(false);
        }
        scratch.prepare(self, host)?;
        match U::machine_code(self).get() {
            Some(code) => self.run_machine_code(&**code, units, (at, last), scratch, host),
            None => self.interpret(units, (at, last), scratch, host),
        }
    }

    #[inline]
    fn run_machine_code<U: Unit>(
        &self,
        code: &dyn MachineCode<U>,
        units: &[U],
        (mut at, last): (usize, usize),
        scratch: &mut Scratch,
        host: &mut dyn Host,
    ) -> Result<bool, Stopped> {
        while at <= last {
            let Scratch { registers, stack, .. } = scratch;
            let mut task = Task { start: at, last: last.min(at + POLL_INTERVAL), fuel: FUEL, registers, stack };
            let outcome = code.run(units, &mut task);
            let steps = task.start - at + FUEL.abs_diff(task.fuel) + 1;
            at = task.start;
            scratch.spend(steps, host)?;
            match outcome {
                Outcome::Matched => return Ok(true),
                Outcome::Failed => {}
                Outcome::StackFull => {
                    scratch.grow_stack(host)?;
                    scratch.prepare(self, host)?;
                }
                Outcome::Deferred => match self.take_over(units, at, scratch, host)? {
                    Some(next) => at = next,
                    None => return Ok(true),
                },
            }
        }
        Ok(false)
    }

    /// Makes an attempt that machine code gave up. Gives the next start position, unless it matches.
    #[cold]
    fn take_over<U: Unit>(
        &self,
        units: &[U],
        at: usize,
        scratch: &mut Scratch,
        host: &mut dyn Host,
    ) -> Result<Option<usize>, Stopped> {
        scratch.prepare(self, host)?;
        let mut matcher = Matcher::new(self, Subject(units), scratch, host);
        Ok((!matcher.attempt(at)?).then(|| matcher.ruled_out() + 1))
    }

    #[inline(never)]
    fn interpret<U: Unit>(
        &self,
        units: &[U],
        (mut at, last): (usize, usize),
        scratch: &mut Scratch,
        host: &mut dyn Host,
    ) -> Result<bool, Stopped> {
        let subject = Subject(units);
        let unicode = U::WIDE && self.flags.is_unicode();
        let mut matcher = Matcher::new(self, subject, scratch, host);
        while at <= last {
            let limit = last.min(at + POLL_INTERVAL);
            let candidate = self.next_candidate(units, at, limit);
            matcher.spend(candidate.unwrap_or(limit) - at + 1)?;
            at = match candidate {
                None => limit + 1,
                Some(start) if unicode && subject.splits_pair(start) => start + 1,
                Some(start) if matcher.attempt(start)? => return Ok(true),
                Some(_) => matcher.ruled_out() + 1,
            };
        }
        Ok(false)
    }

    /// The first and last position at which a match could start.
    #[inline]
    fn start_range<U: Unit>(&self, units: &[U], from: usize) -> Option<(usize, usize)> {
        let from = from - usize::from(self.flags.is_unicode() && Subject(units).splits_pair(from));
        let first = from.max(units.len().saturating_sub(self.start.max_distance as usize));
        let mut last = units.len().checked_sub(self.start.min_length as usize)?;
        if self.start.anchored {
            last = 0;
        } else if self.flags.has(Flags::STICKY) {
            last = last.min(from);
        }
        (first <= last).then_some((first, last))
    }

    /// A match ends after the unit that this finds, so repeated searches stay linear.
    #[inline(never)]
    fn has_required_unit<U: Unit>(
        &self,
        units: &[U],
        scratch: &mut Scratch,
        host: &mut dyn Host,
    ) -> Result<bool, Stopped> {
        let Some(required) = self.start.required else { return Ok(true) };
        for chunk in units.chunks(POLL_INTERVAL) {
            let found = match U::as_bytes(chunk) {
                Some(bytes) => u8::try_from(required).is_ok_and(|byte| memchr::memchr(byte, bytes).is_some()),
                None => chunk.iter().any(|&unit| unit.into() == u32::from(required)),
            };
            if found {
                return Ok(true);
            }
            scratch.spend(chunk.len(), host)?;
        }
        Ok(false)
    }

    /// The first position from `at` to `last` that the prefix or the probes allow.
    #[inline]
    fn next_candidate<U: Unit>(&self, units: &[U], mut at: usize, last: usize) -> Option<usize> {
        if let (Some(bytes), Some(prefix)) = (U::as_bytes(units), &self.start.prefix)
            && last - at > 2 * SHORT
        {
            return prefix.find(&bytes[at..last + prefix.needle().len()]).map(|found| at + found);
        }
        let [rarest, others @ ..] = &self.start.probes[..] else { return Some(at) };
        let class = self.class(rarest.class);
        let shifted = &units[rarest.offset as usize..][..=last];
        loop {
            at += match (U::as_bytes(&shifted[at..]), class.few_members) {
                (Some(bytes), Some(needles)) => needles.find(bytes)?,
                _ => shifted[at..].iter().position(|&unit| class.contains(unit.into()))?,
            };
            if others.iter().all(|probe| self.class(probe.class).contains(units[at + probe.offset as usize].into())) {
                return Some(at);
            }
            at += 1;
        }
    }
}
