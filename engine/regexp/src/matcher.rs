//! The interpreter of pattern programs: one attempt at one start position. It never recurses.

use crate::Folding;
use crate::program::{Class, Entry, Guard, Instruction, Label, Literal, Pair, Program, Run, RunMode, UNBOUNDED, UNSET};
use crate::search::{Host, POLL_INTERVAL, Scratch, Stopped};
use crate::subject::{Subject, Unit};

/// The position to go on from, or `None` to fail.
type Step = Result<Option<usize>, Stopped>;

pub(crate) struct Matcher<'a, U> {
    program: &'a Program,
    subject: Subject<'a, U>,
    scratch: &'a mut Scratch,
    host: &'a mut dyn Host,
    height: usize,
    ruled_out: usize,
}

impl<'a, U: Unit> Matcher<'a, U> {
    pub fn new(
        program: &'a Program,
        subject: Subject<'a, U>,
        scratch: &'a mut Scratch,
        host: &'a mut dyn Host,
    ) -> Self {
        Matcher { program, subject, scratch, host, height: 0, ruled_out: 0 }
    }

    /// After a failed attempt, the last position at which no match can start.
    pub fn ruled_out(&self) -> usize {
        self.ruled_out
    }

    #[inline]
    pub fn spend(&mut self, steps: usize) -> Result<(), Stopped> {
        self.scratch.spend(steps, self.host)
    }

    pub fn attempt(&mut self, start: usize) -> Result<bool, Stopped> {
        let (program, subject) = (self.program, self.subject);
        let (mut next, mut at): (Label, usize) = (0, start);
        self.ruled_out = start;
        loop {
            let label = next;
            next += 1;
            let moved = match program.code[label as usize] {
                Instruction::Unit(literal) => subject.unit(at).filter(|&unit| accepts(literal, unit)).map(|_| at + 1),
                Instruction::Text { start, length, backward } => {
                    self.text(&program.text[start as usize..][..length as usize], at, backward)?
                }
                Instruction::Class { class, backward } => subject.step(at, program.class(class), backward),
                Instruction::Run(ref run) => self.run(run, label, at)?,
                Instruction::Assert(assertion) => subject.holds(assertion, at).then_some(at),
                Instruction::BackReference { group, folding, backward } => {
                    self.back_reference(group, folding, at, backward)?
                }
                Instruction::Jump(target) => {
                    if target <= label {
                        self.spend((next - target) as usize)?;
                    }
                    next = target;
                    continue;
                }
                Instruction::Peek { guard, otherwise } => {
                    if !self.passes(guard, at) {
                        next = otherwise;
                    }
                    continue;
                }
                Instruction::Switch(table) => {
                    next =
                        program.switches[table as usize][subject.unit(at).map_or(257, |unit| unit.min(256)) as usize];
                    continue;
                }
                Instruction::Fork(_) => {
                    self.push(label, at as u32, 0)?;
                    continue;
                }
                Instruction::Save(register) => {
                    self.scratch.registers[register as usize] = at as u32;
                    continue;
                }
                Instruction::ResetGroup(pair) => {
                    self.replace(label, pair, UNSET, UNSET)?;
                    continue;
                }
                Instruction::StartLoop(pair) => {
                    self.replace(label, pair, 0, 0)?;
                    continue;
                }
                Instruction::TestCount { counter, min, max, body, exit } => {
                    let count = self.get(counter).0;
                    if count < min {
                        next = body;
                    } else if count == max {
                        next = exit;
                    }
                    continue;
                }
                Instruction::Iterate(pair) => {
                    self.replace(label, pair, self.get(pair).0.wrapping_add(1), at as u32)?;
                    continue;
                }
                Instruction::RequireProgress { counter, min } => {
                    let (count, began) = self.get(counter);
                    (began as usize != at || min > 0 && count <= min).then_some(at)
                }
                Instruction::EnterLook(pair) => {
                    self.set(pair, self.height as u32, at as u32);
                    continue;
                }
                Instruction::LeaveLook(pair) => {
                    let (height, position) = self.get(pair);
                    self.height = height as usize;
                    Some(position as usize)
                }
                Instruction::Fail => None,
                Instruction::Match => {
                    self.set(Pair(0), start as u32, at as u32);
                    return Ok(true);
                }
            };
            match moved {
                Some(position) => at = position,
                None => {
                    // Between two backward jumps or failures, no more instructions run than lie before this one.
                    self.spend(1 + label as usize / 8)?;
                    let Some(resumed) = self.backtrack()? else { return Ok(false) };
                    (next, at) = resumed;
                }
            }
        }
    }

    /// Pops entries until one offers another way, and gives its instruction and position.
    #[inline]
    fn backtrack(&mut self) -> Result<Option<(Label, usize)>, Stopped> {
        while self.height > 0 {
            self.height -= 1;
            let Entry { owner, first, second } = self.scratch.stack[self.height];
            match self.program.code[owner as usize] {
                Instruction::Fork(target) => return Ok(Some((target, first as usize))),
                Instruction::ResetGroup(pair) | Instruction::StartLoop(pair) | Instruction::Iterate(pair) => {
                    self.set(pair, first, second);
                }
                Instruction::Run(ref run) => {
                    let resumed = match run.mode {
                        RunMode::Lazy => self.advance(run, owner, first as usize, second, true)?,
                        _ => self.retreat(run, owner, first as usize, second as usize, true)?,
                    };
                    if let Some(at) = resumed {
                        return Ok(Some((owner + 1, at)));
                    }
                }
                _ => unreachable!("no other instruction pushes"),
            }
        }
        Ok(None)
    }

    #[inline]
    fn get(&self, pair: Pair) -> (u32, u32) {
        let registers = &self.scratch.registers[pair.first()..][..2];
        (registers[0], registers[1])
    }

    #[inline]
    fn set(&mut self, pair: Pair, first: u32, second: u32) {
        self.scratch.registers[pair.first()..][..2].copy_from_slice(&[first, second]);
    }

    #[inline]
    fn push(&mut self, owner: Label, first: u32, second: u32) -> Result<(), Stopped> {
        if self.height >= self.scratch.stack.len() {
            self.scratch.grow_stack(self.host)?;
        }
        self.scratch.stack[self.height] = Entry { owner, first, second };
        self.height += 1;
        Ok(())
    }

    /// Sets a pair so that failure restores it.
    #[inline]
    fn replace(&mut self, owner: Label, pair: Pair, first: u32, second: u32) -> Result<(), Stopped> {
        let old = self.get(pair);
        self.set(pair, first, second);
        self.push(owner, old.0, old.1)
    }

    #[inline]
    fn passes(&self, guard: Guard, at: usize) -> bool {
        self.subject.unit(at).map_or(guard.at_end, |unit| self.program.class(guard.class).contains(unit))
    }

    /// The start of the `length` units next to `at`, and the position beyond them.
    #[inline]
    fn stretch(&self, at: usize, length: usize, backward: bool) -> Option<(usize, usize)> {
        if backward {
            at.checked_sub(length).map(|start| (start, start))
        } else {
            (at + length <= self.subject.0.len()).then_some((at, at + length))
        }
    }

    #[inline]
    fn text(&mut self, text: &[Literal], at: usize, backward: bool) -> Step {
        let Some((start, beyond)) = self.stretch(at, text.len(), backward) else { return Ok(None) };
        let matched = text
            .iter()
            .zip(&self.subject.0[start..])
            .take_while(|&(&literal, &unit)| accepts(literal, unit.into()))
            .count();
        self.spend(matched)?;
        Ok((matched == text.len()).then_some(beyond))
    }

    fn back_reference(&mut self, group: Pair, folding: Option<Folding>, at: usize, backward: bool) -> Step {
        let (first, end) = self.get(group);
        if first == UNSET || end == UNSET {
            return Ok(Some(at));
        }
        let (first, length) = (first as usize, (end - first) as usize);
        let Some((start, beyond)) = self.stretch(at, length, backward) else { return Ok(None) };
        let mut done = 0;
        while done < length {
            let mut chunk = POLL_INTERVAL.min(length - done);
            chunk += usize::from(done + chunk < length && self.subject.splits_pair(first + done + chunk));
            self.spend(chunk)?;
            if !self.subject.repeats(first + done, start + done, chunk, folding) {
                return Ok(None);
            }
            done += chunk;
        }
        Ok((!(self.program.flags.is_unicode() && self.subject.splits_pair(beyond))).then_some(beyond))
    }

    /// [`Subject::span`], with polls.
    #[inline]
    fn span(&mut self, mut at: usize, class: &Class, most: u32, backward: bool) -> Result<(usize, u32), Stopped> {
        let mut left = most as usize;
        loop {
            let (reached, count) = self.subject.span(at, class, left.min(POLL_INTERVAL), backward);
            self.spend(count)?;
            (at, left) = (reached, left - count);
            if count < POLL_INTERVAL {
                return Ok((at, most - left as u32));
            }
        }
    }

    #[inline]
    fn run(&mut self, run: &Run, label: Label, at: usize) -> Step {
        let class = self.program.class(run.class);
        let most = if run.mode == RunMode::Lazy { run.min } else { run.max };
        let (end, count) = self.span(at, class, most, run.backward)?;
        if run.leads {
            self.ruled_out = end;
        }
        if count < run.min {
            return Ok(None);
        }
        match run.mode {
            RunMode::Possessive => Ok(Some(end)),
            RunMode::Lazy => {
                self.advance(run, label, end, if run.max == UNBOUNDED { UNBOUNDED } else { run.max - count }, false)
            }
            RunMode::Greedy => {
                let floor = match run.backward || U::WIDE && class.decodes {
                    true => self.span(at, class, run.min, run.backward)?.0,
                    false => at + run.min as usize,
                };
                self.retreat(run, label, end, floor, false)
            }
        }
    }

    /// Gives characters of a greedy run back until the rest could match. With `tried`, `at` itself is ruled out.
    #[inline]
    fn retreat(&mut self, run: &Run, owner: Label, mut at: usize, floor: usize, mut tried: bool) -> Step {
        let decodes = self.program.class(run.class).decodes;
        while tried || run.follow.is_some_and(|guard| !self.passes(guard, at)) {
            match self.subject.read(at, decodes, !run.backward) {
                Some((_, previous)) if at != floor => (at, tried) = (previous, false),
                _ => return Ok(None),
            }
            self.spend(1)?;
        }
        if at != floor {
            self.push(owner, at as u32, floor as u32)?;
        }
        Ok(Some(at))
    }

    /// Takes up to `left` more characters into a lazy run, until the rest could match.
    #[inline]
    fn advance(&mut self, run: &Run, owner: Label, mut at: usize, mut left: u32, mut tried: bool) -> Step {
        let class = self.program.class(run.class);
        while tried || run.follow.is_some_and(|guard| !self.passes(guard, at)) {
            match self.subject.step(at, class, run.backward) {
                Some(next) if left > 0 => (at, left, tried) = (next, left - 1, false),
                _ => return Ok(None),
            }
            self.spend(1)?;
        }
        if left > 0 {
            self.push(owner, at as u32, left)?;
        }
        Ok(Some(at))
    }
}

#[inline]
fn accepts(literal: Literal, unit: u32) -> bool {
    unit | u32::from(literal.ignored) == u32::from(literal.unit)
}
