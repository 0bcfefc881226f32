//! Searches that run inline: the megamorphic tables and prototype chains.

use super::*;
use crate::ir::Type as Ty;
use cranelift_codegen::ir::types::I16;
use windlass_vm::cache::{Access, Action, Case, Handler, megamorphic};
use windlass_vm::watch::Record;
use windlass_vm::{Object, Shape, Slots, Value as Word};

const fn handler_part(shift: u32) -> usize {
    Case::HANDLER * 8 + shift as usize / 8
}

impl Lowering<'_> {
    pub(super) fn shape_of(&mut self, object: Value) -> Value {
        let (table, id) = (self.load_from_vm(offset_of!(Vm, shapes.by_id)), self.load(I32, object, 0));
        let entry = self.indexed(table, id, 8);
        self.load(I64, entry, 0)
    }

    pub(super) fn shape_of_input(&mut self) -> Value {
        let object = self.input(0);
        self.shape_of(object)
    }

    fn give(&mut self, block: Block, value: Word, join: Block) {
        self.enter(block);
        let value = self.constant(value);
        self.jump(join, &[value]);
    }

    pub(super) fn inherits(&mut self) -> Value {
        let (value, prototype) = (self.input(0), self.input(1));
        let [found, absent, exotic] = [(); 3].map(|()| self.builder.create_block());
        let (step, join) = (self.join(I64), self.join(I64));
        self.require_type(value, Ty::OBJECT, self.node.given[0], absent);
        self.jump(step, &[value]);
        let object = self.enter_join(step);
        let shape = self.shape_of(object);
        let is_exotic = self.load(I8, shape, Shape::IS_EXOTIC_OFFSET);
        self.leave_if(is_exotic, true, exotic);
        let link = self.load(I64, shape, Shape::PROTOTYPE * 8);
        let is_found = self.builder.ins().icmp(IntCC::Equal, link, prototype);
        self.leave_if(is_found, true, found);
        let is_end = self.is_word(link, Word::NULL);
        self.leave_if(is_end, true, absent);
        self.jump(step, &[link]);
        for (block, outcome) in [(found, Word::TRUE), (absent, Word::FALSE), (exotic, Word::HOLE)] {
            self.give(block, outcome, join);
        }
        self.enter_join(join)
    }

    /// The case for the first two inputs, as in [`megamorphic::find`].
    fn find_case(&mut self, access: Access, miss: Block) -> Value {
        let (object, key) = (self.input(0), self.input(1));
        self.require_type(object, Ty::CELL, self.node.given[0], miss);
        let table = self.load_from_vm(offset_of!(Vm, roots.megamorphic) + access as usize * 8);
        self.leave_if(table, false, miss);
        let (shape, size) = (self.load(I32, object, 0), self.load(I32, table, 0));
        let mixed = self.builder.ins().imul_imm_u(shape, i64::from(megamorphic::SHAPE_FACTOR));
        let mixed = self.builder.ins().ushr_imm_u(mixed, i64::from(megamorphic::SHAPE_SHIFT));
        let index = match self.graph.boxed_constant(self.node.inputs[1]) {
            Some(key) => self.builder.ins().bxor_imm_u(mixed, i64::from(key as u32 >> megamorphic::KEY_SHIFT)),
            None => {
                let low = self.builder.ins().ireduce(I32, key);
                let low = self.builder.ins().ushr_imm_u(low, i64::from(megamorphic::KEY_SHIFT));
                self.builder.ins().bxor(mixed, low)
            }
        };
        let mask = self.builder.ins().iadd_imm_s(size, -1);
        let index = self.builder.ins().band(index, mask);
        let entry = self.indexed(table, index, 8);
        let case = self.load(I64, entry, Slots::FIRST * 8);
        let is_empty = self.is_word(case, Word::HOLE);
        self.leave_if(is_empty, true, miss);
        for (ty, word, wanted) in [(I32, 0, shape), (I64, Case::KEY, key)] {
            let actual = self.load(ty, case, word * 8);
            let matches = self.builder.ins().icmp(IntCC::Equal, wanted, actual);
            self.leave_if(matches, false, miss);
        }
        case
    }

    fn require_action(&mut self, case: Value, action: Action, otherwise: Block) {
        let actual = self.load(I8, case, handler_part(Handler::ACTION_SHIFT));
        let matches = self.builder.ins().icmp_imm_u(IntCC::Equal, actual, action as i64);
        self.leave_if(matches, false, otherwise);
    }

    fn require_watch(&mut self, case: Value, otherwise: Block) {
        let watch = self.load(I64, case, Case::WATCH * 8);
        let is_valid = self.load(I32, watch, 0);
        self.leave_if(is_valid, false, otherwise);
    }

    fn field_address(&mut self, case: Value, holder: Value) -> Value {
        let word = self.load(I16, case, handler_part(Handler::WORD_SHIFT));
        self.indexed(holder, word, 8)
    }

    pub(super) fn look_up(&mut self) -> Value {
        let (miss, join) = (self.builder.create_block(), self.join(I64));
        let (case, object) = (self.find_case(Access::Load, miss), self.input(0));
        let action = self.load(I8, case, handler_part(Handler::ACTION_SHIFT));
        let is_load = self.builder.ins().icmp_imm_u(IntCC::UnsignedLessThanOrEqual, action, Action::Missing as i64);
        self.leave_if(is_load, false, miss);
        self.require_watch(case, miss);
        // The actions differ only in whose word they read, and a site that sees many shapes could not predict which.
        let holders = [
            (Action::Binding, self.load(I64, case, Case::TARGET * 8)),
            (Action::Overflow, self.load(I64, object, Object::STORAGE * 8)),
            (Action::Inline, object),
        ];
        let holder = holders.into_iter().fold(case, |other, (wanted, holder)| {
            let matches = self.builder.ins().icmp_imm_u(IntCC::Equal, action, wanted as i64);
            self.builder.ins().select(matches, holder, other)
        });
        let address = self.field_address(case, holder);
        let value = self.load(I64, address, 0);
        self.jump(join, &[value]);
        self.builder.set_cold_block(miss);
        self.give(miss, Word::HOLE, join);
        self.enter_join(join)
    }

    pub(super) fn try_store(&mut self, access: Access) -> Value {
        let value = self.node.inputs[2];
        let usual = |this: &mut Self, miss: Block| {
            let (case, object) = (this.find_case(access, miss), this.input(0));
            let record = this.load(I8, case, handler_part(Handler::RECORD_SHIFT));
            let (word, mut given) = (this.tagged(value), this.graph[value].ty & Ty::VALUE);
            let admitted = this.builder.create_block();
            for bit in [Record::CELL, Record::INT32, Record::ODDBALL, Record::DOUBLE] {
                let (ty, next) = (Ty::of_record(bit), this.builder.create_block());
                if given.intersects(ty) {
                    this.require_type(word, ty, given, next);
                    let admits = this.builder.ins().band_imm_u(record, i64::from(bit.bits()));
                    this.split(admits, (admitted, miss));
                    this.enter(next);
                    given -= ty;
                }
            }
            this.jump(miss, &[]);
            this.enter(admitted);
            let (adding, store) = (this.builder.create_block(), this.builder.create_block());
            this.require_action(case, Action::Inline, adding);
            this.jump(store, &[]);
            this.enter(adding);
            this.require_action(case, Action::AddInline, miss);
            this.require_watch(case, miss);
            // Code that depends on the old shape being stable is invalidated by the first departure, which made the case.
            let next = this.load(I64, case, Case::TARGET * 8);
            let id = this.load(I32, next, 0);
            this.store_shape(object, id);
            this.jump(store, &[]);
            this.enter(store);
            let address = this.field_address(case, object);
            this.store_value(object, (address, 0), value, Ty::ANY);
            this.builder.ins().iconst(I8, 1)
        };
        self.usually(I8, usual, |this| this.builder.ins().iconst(I8, 0))
    }
}
