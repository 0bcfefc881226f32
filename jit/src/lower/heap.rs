//! Loads, stores with their barrier, and allocation.

use super::*;
use crate::ir::{Field, Layout, Type as Ty, Width};
use cranelift_codegen::ir::types::{F32, I16};
use windlass_vm::gc::{self, Header, Heap};
use windlass_vm::string::names::{STRINGS, StaticString};
use windlass_vm::typed_array::ElementType;
use windlass_vm::{ArrayFlags, JsString, Kind, Slots, Value as Word};

/// The most neighbouring allocations that share one bump of the pointer.
pub(super) const MAX_FOLDED: usize = 4;
const UNALIGNED: MemFlagsData = MemFlagsData::new().with_notrap();

fn storage_type(element: ElementType) -> Type {
    match element {
        ElementType::Int8 | ElementType::Uint8 | ElementType::Uint8Clamped => I8,
        ElementType::Int16 | ElementType::Uint16 | ElementType::Float16 => I16,
        ElementType::Int32 | ElementType::Uint32 => I32,
        ElementType::Float32 => F32,
        ElementType::Float64 => F64,
        ElementType::BigInt64 | ElementType::BigUint64 => I64,
    }
}

impl Lowering<'_> {
    pub(super) fn input(&mut self, index: usize) -> Value {
        self.tagged(self.node.inputs[index])
    }

    pub(super) fn load_field(&mut self, field: Field) -> Value {
        let (cell, offset) = (self.input(0), field.offset as usize);
        if field == Field::TYPED_DATA {
            // The address does not keep the elements alive, and polls and ropes collect. The collector scans the frame.
            let owner = self.builder.create_sized_stack_slot(StackSlotData::new(StackSlotKind::ExplicitSlot, 8, 3));
            self.builder.ins().stack_store(I64, cell, owner, 0);
        }
        match field.width {
            Width::Tagged => self.load(I64, cell, offset),
            Width::Raw => {
                let word = self.load(I64, cell, offset);
                self.builder.ins().band_imm_s(word, !Word::NUMBER_TAG as i64)
            }
            Width::Int32 if field == Field::TYPED_LENGTH => {
                let (length, most) =
                    (self.load(I32, cell, offset), self.builder.ins().iconst(I32, i64::from(i32::MAX)));
                self.builder.ins().umin(length, most)
            }
            Width::Int32 => self.load(I32, cell, offset),
            Width::Uint16 => self.builder.ins().uload16(I32, TRUSTED, cell, offset as i32),
            Width::Uint8 => self.builder.ins().uload8(I32, TRUSTED, cell, offset as i32),
        }
    }

    pub(super) fn store_field(&mut self, field: Field) {
        let (cell, offset, value) = (self.input(0), field.offset as usize, self.node.inputs[1]);
        match field.width {
            Width::Tagged => self.store_value(cell, (cell, offset), value, self.node.given[1]),
            Width::Raw => {
                let word = self.tagged(value);
                self.store(word, cell, offset);
            }
            Width::Int32 => {
                let int = self.int(value);
                self.store(int, cell, offset);
            }
            Width::Uint16 | Width::Uint8 => {
                let int = self.int(value);
                let narrow = self.builder.ins().ireduce(if field.width == Width::Uint8 { I8 } else { I16 }, int);
                self.store(narrow, cell, offset);
            }
        }
    }

    /// Not zero if the cell has this state bit.
    fn has_state(&mut self, cell: Value, bit: u8) -> Value {
        let state = self.load(I8, cell, offset_of!(Header, state));
        self.builder.ins().band_imm_u(state, i64::from(bit))
    }

    pub(super) fn store_value(&mut self, owner: Value, (base, offset): (Value, usize), value: NodeId, given: Ty) {
        let (word, given) = (self.tagged(value), given & self.graph[value].ty);
        if !given.intersects(Ty::CELL) || self.graph[value].rep != Rep::Tagged {
            return self.store(word, base, offset);
        }
        if cfg!(target_arch = "x86_64") {
            self.store(word, base, offset);
        } else {
            // The marker must see the target's header before the pointer.
            let slot = self.builder.ins().iadd_imm_s(base, offset as i64);
            self.builder.ins().atomic_store(TRUSTED, word, slot);
        }
        let (done, slow) = (self.builder.create_block(), self.builder.create_block());
        self.require_type(word, Ty::CELL, given, done);
        let owner_is_old = self.has_state(owner, gc::OLD);
        self.leave_if(owner_is_old, false, done);
        let target_is_old = self.has_state(word, gc::OLD);
        self.leave_if(target_is_old, false, slow);
        let is_marking = self.load_from_vm(offset_of!(Vm, heap) + Heap::MARKING_OFFSET);
        self.split(is_marking, (slow, done));
        self.cold(slow, |this| {
            let is_shaded = this.has_state(word, gc::SHADED);
            this.leave_if(is_shaded, true, done);
            let slot = this.builder.ins().iadd_imm_s(base, offset as i64);
            let (barrier, vm) = (this.word(this.backend.barrier.address), this.word(this.addresses.vm));
            this.call_with(barrier, &[vm, owner, slot], I64, CallConv::PreserveAll);
            this.jump(done, &[]);
        });
        self.enter(done);
    }

    pub(super) fn store_shape(&mut self, object: Value, id: Value) {
        self.store(id, object, 0);
        let is_marking = self.load_from_vm(offset_of!(Vm, heap) + Heap::MARKING_OFFSET);
        self.rarely(is_marking, |this| this.call_rarely(&runtime::SHAPE_BARRIER, &[object], this.node.origin));
    }

    /// The address of the item that an index, which is not negative, names.
    pub(super) fn indexed(&mut self, base: Value, index: Value, size: u32) -> Value {
        let wide = self.builder.ins().uextend(I64, index);
        let scaled = if size == 1 { wide } else { self.builder.ins().ishl_imm_u(wide, i64::from(size.ilog2())) };
        self.builder.ins().iadd(base, scaled)
    }

    fn element_address(&mut self, size: u32) -> Value {
        let (base, index) = (self.input(0), self.int(self.node.inputs[1]));
        self.indexed(base, index, size)
    }

    pub(super) fn load_element(&mut self, first: usize) -> Value {
        let address = self.element_address(8);
        self.load(I64, address, first * 8)
    }

    pub(super) fn pick(&mut self) -> Value {
        let (index, first) = (self.int(self.node.inputs[0]), self.input(1));
        (2..self.node.inputs.len()).fold(first, |picked, input| {
            let (value, is_wanted) =
                (self.input(input), self.builder.ins().icmp_imm_s(IntCC::Equal, index, input as i64 - 1));
            self.builder.ins().select(is_wanted, value, picked)
        })
    }

    pub(super) fn store_element(&mut self) {
        let (slots, address) = (self.input(0), self.element_address(8));
        self.store_value(slots, (address, Slots::FIRST * 8), self.node.inputs[2], Ty::ANY);
    }

    pub(super) fn note_element(&mut self) {
        let (array, given, offset) = (self.input(0), self.node.given[1], Field::ARRAY_KINDS.offset as usize);
        let flags = self.load(I8, array, offset);
        let possible = [(Ty::DOUBLE, ArrayFlags::DOUBLES), (Ty::VALUE - Ty::NUMBER, ArrayFlags::OTHERS)];
        for (ty, flag) in possible.into_iter().filter(|(ty, _)| given.intersects(*ty)) {
            let (done, lacks) = (self.builder.create_block(), self.builder.create_block());
            let has_flag = self.builder.ins().band_imm_u(flags, i64::from(flag.bits()));
            self.leave_if(has_flag, true, done);
            let word = self.input(1);
            self.branch_on_type(word, ty, given, (lacks, done));
            self.cold(lacks, |this| {
                let more = this.builder.ins().bor_imm_u(flags, i64::from(flag.bits()));
                this.store(more, array, offset);
                this.jump(done, &[]);
            });
            self.enter(done);
        }
    }

    pub(super) fn element_kind(&mut self) -> Value {
        let word = self.input(0);
        let flags = [ArrayFlags::empty(), ArrayFlags::DOUBLES, ArrayFlags::OTHERS];
        let [none, doubles, others] = flags.map(|flag| self.builder.ins().iconst(I32, i64::from(flag.bits())));
        let (is_int32, is_number) = (self.is_int32(word), self.builder.ins().band_imm_s(word, Word::NUMBER_TAG as i64));
        let flag = self.builder.ins().select(is_number, doubles, others);
        self.builder.ins().select(is_int32, none, flag)
    }

    /// `view` is given for a `DataView`, and says whether the bytes are big-endian.
    pub(super) fn load_typed(&mut self, element: ElementType, view: Option<bool>) -> Value {
        let ty = storage_type(element);
        let address = self.element_address(view.map_or(ty.bytes(), |_| 1));
        let value = self.builder.ins().load(ty, UNALIGNED, address, 0);
        let value = self.in_order(value, ty, view);
        match element {
            ElementType::Int8 | ElementType::Int16 => self.builder.ins().sextend(I32, value),
            ElementType::Float32 => {
                let double = self.builder.ins().fpromote(F64, value);
                self.canonical(double)
            }
            ElementType::Float64 => self.canonical(value),
            _ if ty.bytes() < 4 => self.builder.ins().uextend(I32, value),
            _ => value,
        }
    }

    fn in_order(&mut self, value: Value, ty: Type, view: Option<bool>) -> Value {
        if view != Some(true) || ty == I8 {
            return value;
        }
        let bits = if ty.is_float() { self.bitcast(ty.as_int(), value) } else { value };
        let swapped = self.builder.ins().bswap(bits);
        if ty.is_float() { self.bitcast(ty, swapped) } else { swapped }
    }

    pub(super) fn store_typed(&mut self, element: ElementType, view: Option<bool>) {
        let (ty, input) = (storage_type(element), self.node.inputs[2]);
        let address = self.element_address(view.map_or(ty.bytes(), |_| 1));
        let value = if ty.is_float() { self.float(input) } else { self.int(input) };
        let value = match ty {
            F32 => self.builder.ins().fdemote(F32, value),
            I8 | I16 => self.builder.ins().ireduce(ty, value),
            _ => value,
        };
        let value = self.in_order(value, ty, view);
        self.builder.ins().store(UNALIGNED, value, address, 0);
    }

    pub(super) fn char_code(&mut self) -> Value {
        let (string, index) = (self.input(0), self.int(self.node.inputs[1]));
        let [other, indirect, rope] = [(); 3].map(|()| self.builder.create_block());
        let join = self.join(I32);
        let unit = |this: &mut Self, flat: Value, index: Value, ty: Type| {
            let address = this.indexed(flat, index, ty.bytes());
            let unit = this.load(ty, address, JsString::UNITS * 8);
            let unit = this.builder.ins().uextend(I32, unit);
            this.jump(join, &[unit]);
        };
        let kind = self.kind(string);
        let is = |this: &mut Self, wanted: Kind| this.builder.ins().icmp_imm_u(IntCC::Equal, kind, wanted as i64);
        let is_narrow = is(self, Kind::Latin1);
        self.leave_if(is_narrow, false, other);
        unit(self, string, index, I8);
        self.enter(other);
        let is_wide = is(self, Kind::Utf16);
        self.leave_if(is_wide, false, indirect);
        unit(self, string, index, I16);
        self.enter(indirect);
        let start = self.load(I64, string, JsString::RIGHT * 8);
        let is_slice = self.is_int32(start);
        self.leave_if(is_slice, false, rope);
        let (base, start) = (self.load(I64, string, JsString::LEFT * 8), self.builder.ins().ireduce(I32, start));
        let (shifted, wide, is_narrow) =
            (self.builder.ins().iadd(start, index), self.builder.create_block(), is(self, Kind::IndirectLatin1));
        self.leave_if(is_narrow, false, wide);
        unit(self, base, shifted, I8);
        self.enter(wide);
        unit(self, base, shifted, I16);
        self.cold(rope, |this| {
            let index = this.builder.ins().uextend(I64, index);
            let word = this.call_rarely(&runtime::CHAR_CODE, &[string, index], this.node.origin);
            let unit = this.builder.ins().ireduce(I32, word);
            this.jump(join, &[unit]);
        });
        self.enter_join(join)
    }

    pub(super) fn char_string(&mut self) -> Value {
        let unit = self.int(self.node.inputs[0]);
        let unit = self.builder.ins().uextend(I64, unit);
        let usual = |this: &mut Self, wide: Block| {
            let is_narrow = this.builder.ins().icmp_imm_u(IntCC::UnsignedLessThan, unit, 256);
            this.leave_if(is_narrow, false, wide);
            let offset = this.builder.ins().imul_imm_s(unit, size_of::<StaticString>() as i64);
            this.builder.ins().iadd_imm_s(offset, STRINGS.as_ptr() as i64)
        };
        self.usually(I64, usual, |this| this.call_rarely(&runtime::CHAR_STRING, &[unit], this.node.origin))
    }

    /// Makes the cells of some `Allocate` nodes, with one check that there is room.
    pub(super) fn allocate(&mut self, nodes: &[NodeId]) {
        let graph = self.graph;
        let layouts = nodes.iter().map(|&id| match graph[id].op {
            Op::Allocate(layout) => (layout, layout.words(graph[id].inputs.len())),
            _ => unreachable!("the nodes allocate"),
        });
        let cells = self.bump(layouts.clone());
        nodes.iter().zip(cells).for_each(|(id, cell)| self.values[id.index()] = Some(cell));
        nodes.iter().zip(layouts).for_each(|(&id, (layout, words))| self.initialize(id, layout, words));
    }

    pub(super) fn rope(&mut self) -> Value {
        let layout = Layout::internal(Kind::IndirectLatin1, windlass_vm::shape::STRING_SHAPE as usize);
        let (rope, length) = (self.bump([(layout, JsString::RIGHT + 1)].into_iter())[0], self.int(self.node.inputs[2]));
        let words = [
            (JsString::LENGTH, self.builder.ins().uextend(I64, length)),
            (JsString::KEY, self.word(0)),
            (JsString::LEFT, self.input(0)),
            (JsString::RIGHT, self.input(1)),
        ];
        words.into_iter().for_each(|(word, value)| self.store(value, rope, word * 8));
        rope
    }

    /// Gives cells of these layouts and sizes, which have only their headers.
    fn bump(&mut self, layouts: impl Iterator<Item = (Layout, usize)> + Clone) -> Vec<Value> {
        let (full, join) = (self.builder.create_block(), self.builder.create_block());
        let heap = self.word(self.addresses.vm + offset_of!(Vm, heap));
        let (first, end) = (self.load(I64, heap, Heap::TOP_OFFSET), self.load(I64, heap, Heap::END_OFFSET));
        let top = self.builder.ins().iadd_imm_s(first, layouts.clone().map(|(_, words)| words as i64 * 8).sum::<i64>());
        let overflows = self.builder.ins().icmp(IntCC::UnsignedGreaterThan, top, end);
        self.leave_if(overflows, true, full);
        self.store(top, heap, Heap::TOP_OFFSET);
        let (mut cells, mut offset) = (vec![], 0);
        for (layout, words) in layouts.clone() {
            let header = self.word(gc::young_header(layout.tag, layout.kind as u8, words as u16) as usize);
            self.store(header, first, offset);
            cells.push(if offset == 0 { first } else { self.builder.ins().iadd_imm_s(first, offset as i64) });
            offset += words * 8;
        }
        self.jump(join, &cells);
        self.cold(full, |this| {
            let one = |(layout, words): (Layout, usize)| {
                let arguments = [layout.kind as usize, layout.tag as usize, words].map(|bits| this.word(bits));
                this.call_rarely(&runtime::ALLOCATE, &arguments, this.node.origin)
            };
            let cells = Vec::from_iter(layouts.clone().map(one));
            this.jump(join, &cells);
        });
        let cells = layouts.map(|_| self.builder.append_block_param(join, I64)).collect();
        self.enter(join);
        cells
    }

    fn array_state(&mut self, parts: [NodeId; 2]) -> Value {
        if let [Some(length), Some(flags)] = parts.map(|part| self.graph.int_of(part)) {
            return self.constant(Word::raw((flags as u64) << 32 | length as u64));
        }
        let [length, flags] = parts.map(|part| {
            let int = self.int(part);
            self.builder.ins().uextend(I64, int)
        });
        let flags = self.builder.ins().ishl_imm_u(flags, 32);
        let state = self.builder.ins().bor(length, flags);
        self.builder.ins().bor_imm_s(state, Word::NUMBER_TAG as i64)
    }

    fn initialize(&mut self, id: NodeId, layout: Layout, words: usize) {
        let (cell, inputs) = (self.raw(id), &self.graph[id].inputs);
        for word in 1..words {
            let value = if layout.kind == Kind::Array && word + 1 == words {
                self.array_state([inputs[word - 1], inputs[word]])
            } else {
                self.tagged(inputs[word - 1])
            };
            self.store(value, cell, word * 8);
        }
    }
}
