//! Runs of characters of one class.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{Block, InstBuilder};
use cranelift_frontend::Variable;
use windlass_regexp::program::{Class, Label, Run, RunMode, UNBOUNDED};

use super::Frame;
use super::emitter::Emitter;

const MAX_UNROLLED: u32 = 4;

impl Emitter<'_> {
    pub fn run(&mut self, run: Run, label: Label, next: Block) {
        let (class, failure) = (self.program.class(run.class), self.failure(label));
        let optional = if run.max == UNBOUNDED { UNBOUNDED } else { run.max - run.min };
        self.steps(class, run.min, run.backward, failure);
        if run.mode == RunMode::Lazy {
            return self.lazy_run(run, optional, label, next);
        }

        let floor = self.get(self.position);
        if optional == UNBOUNDED && !run.backward && !(self.wide && class.decodes) {
            self.unbounded_span(class);
        } else {
            let [stopped] = self.blocks();
            self.steps(class, optional, run.backward, stopped);
            self.join(stopped);
        }
        if run.leads {
            let end = self.get(self.position);
            self.set(self.ruled_out, end);
        }
        if run.mode == RunMode::Possessive {
            return self.jump(next);
        }

        let floor = self.variable(floor);
        let offer = self.offer(run, label, floor, next);
        let (position, lowest) = (self.get(self.position), self.get(floor));
        self.require_that(position, IntCC::NotEqual, lowest, failure);
        let direction = if run.backward { 1 } else { -1 };
        let position = self.bump(self.position, direction);
        if self.wide && class.decodes {
            self.require_that(position, IntCC::NotEqual, lowest, offer);
            self.require_split_pair(position, offer);
            self.bump(self.position, direction);
        }
        self.jump(offer);
    }

    fn lazy_run(&mut self, run: Run, optional: u32, label: Label, next: Block) {
        let (left, failure) = (self.variable(i64::from(optional)), self.failure(label));
        let offer = self.offer(run, label, left, next);
        if optional != UNBOUNDED {
            let left = self.bump(left, -1);
            self.require_that(left, IntCC::SignedGreaterThanOrEqual, 0, failure);
        }
        self.spend(1);
        self.step(self.program.class(run.class), run.backward, failure);
        self.jump(offer);
    }

    /// Emits a block that lets the rest of the pattern try the current position, keeping `state` in the entry.
    /// Gives that block, and opens the one that is reached when the position will not do.
    fn offer(&mut self, run: Run, label: Label, state: Variable, next: Block) -> Block {
        let [offer, refused] = self.blocks();
        self.join(offer);
        if let Some(guard) = run.follow {
            self.require_guard(guard, refused);
        }
        let (position, kept) = (self.get(self.position), self.get(state));
        self.push(label, position, Some(kept));
        self.jump(next);

        let (position, kept) = self.open_handler(label);
        self.set(self.position, position);
        self.set(state, kept);
        self.spend_on_retry();
        self.join(refused);
        offer
    }

    /// Moves over `count` characters, or jumps to `stopped` at the first that is not in `class`.
    fn steps(&mut self, class: &Class, count: u32, backward: bool, stopped: Block) {
        if count <= MAX_UNROLLED {
            return (0..count).for_each(|_| self.step(class, backward, stopped));
        }
        let ([head], left) = (self.blocks(), self.variable(i64::from(count)));
        self.join(head);
        self.spend(1);
        self.step(class, backward, stopped);
        let left = self.bump(left, -1);
        self.jump_if(left, head);
    }

    /// Moves forward over all code units in `class`. The loop counts nothing, since the horizon bounds its time.
    fn unbounded_span(&mut self, class: &Class) {
        let [head, at_horizon, stopped] = self.blocks();
        let (start, horizon) = (self.get(self.position), self.field(offset_of!(Frame, horizon)));
        // Runs of a class that excludes only a few characters tend to be long.
        if let Some(set) = self.vector_ranges(class).filter(|set| set.inverted) {
            let last = self.add(horizon, -self.lanes());
            self.vector_scan(last, stopped, |emitter, position| {
                let members = emitter.vector_members(position, 0, &set);
                emitter.invert_lanes(members)
            });
        }
        self.join(head);
        let position = self.get(self.position);
        self.require_that(position, IntCC::UnsignedLessThan, horizon, at_horizon);
        let unit = self.unit(position, 0);
        self.require_member(unit, class, stopped);
        self.bump(self.position, 1);
        self.jump(head);

        self.open(at_horizon);
        self.require_that(position, IntCC::Equal, self.length, self.deferred);
        self.join(stopped);
        let end = self.get(self.position);
        let count = self.builder.ins().isub(end, start);
        self.spend(count);
    }
}
