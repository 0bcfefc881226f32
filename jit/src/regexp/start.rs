//! The loop over start positions, which skips those that the program's probes rule out.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{Block, InstBuilder};
use windlass_regexp::machine_code::Outcome;

use super::Frame;
use super::emitter::Emitter;

/// Two rare units leave few false candidates, and each further one slows the scan.
const VECTOR_PROBES: usize = 2;

impl Emitter<'_> {
    pub fn search_loop(&mut self) {
        for (variable, field) in [
            (self.position, offset_of!(Frame, start)),
            (self.stack, offset_of!(Frame, stack)),
            (self.fuel, offset_of!(Frame, fuel)),
        ] {
            let value = self.field(field);
            self.set(variable, value);
        }
        let [scan, candidate, rejected, exhausted] = self.blocks();
        self.join(scan);
        self.skip_by_vectors(candidate);
        self.join(candidate);
        let (start, last) = (self.get(self.position), self.field(offset_of!(Frame, last)));
        self.require_that(start, IntCC::UnsignedLessThanOrEqual, last, exhausted);
        for probe in &self.program.start.probes {
            let unit = self.unit(start, probe.offset as i32);
            self.require_member(unit, self.program.class(probe.class), rejected);
        }
        if self.wide && self.program.flags.is_unicode() {
            let [whole] = self.blocks();
            self.require_split_pair(start, whole);
            self.jump(rejected);
            self.open(whole);
        }
        self.set_field(offset_of!(Frame, start), start);
        self.set(self.ruled_out, start);
        self.jump(self.labels[0]);

        self.open(self.attempt_failed);
        let ruled_out = self.get(self.ruled_out);
        self.set(self.position, ruled_out);
        self.join(rejected);
        self.bump(self.position, 1);
        self.jump(scan);

        self.open(exhausted);
        self.set_field(offset_of!(Frame, start), start);
        self.leave(Outcome::Failed);
    }

    fn skip_by_vectors(&mut self, candidate: Block) {
        let probes = self.program.start.probes.iter();
        let probes =
            probes.filter_map(|probe| Some((probe.offset, self.vector_ranges(self.program.class(probe.class))?)));
        let probes: Vec<_> = probes.take(VECTOR_PROBES).collect();
        let Some(reach) = probes.iter().map(|probe| i64::from(probe.0) + self.lanes()).max() else { return };
        let (fitting, last) = (self.add(self.length, -reach), self.field(offset_of!(Frame, last)));
        let last = self.builder.ins().smin(fitting, last);
        self.vector_scan(last, candidate, |emitter, position| {
            let passed: Vec<_> =
                probes.iter().map(|(offset, set)| emitter.vector_members(position, *offset, set)).collect();
            passed.into_iter().reduce(|a, b| emitter.builder.ins().band(a, b)).expect("there is a probe")
        });
    }
}
