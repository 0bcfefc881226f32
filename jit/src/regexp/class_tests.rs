//! Tests of membership in a class: of one character, or of a vector of code units at once.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8X16, I16X8, I64};
use cranelift_codegen::ir::{Block, InstBuilder, Value};
use windlass_regexp::CharRange;
use windlass_regexp::program::{Class, Guard};

use super::emitter::{ALIGNED, Emitter, Operand, UNALIGNED};

const MAX_COMPARED_RANGES: usize = 2;
const MAX_VECTOR_RANGES: usize = 4;
const VECTOR_BYTES: i32 = 16;

/// The data that machine code reads. Each table stays where it is for as long as this lives.
#[derive(Default)]
pub struct Tables(Vec<Box<[u32]>>);

impl Tables {
    fn address_of(&mut self, table: Box<[u32]>) -> i64 {
        let index = self.0.iter().position(|known| *known == table).unwrap_or_else(|| {
            self.0.push(table);
            self.0.len() - 1
        });
        self.0[index].as_ptr() as i64
    }
}

/// The part of a set between two bounds: its ranges, or its gaps if those are fewer.
pub struct Ranges {
    ranges: Vec<CharRange>,
    pub inverted: bool,
}

impl Ranges {
    pub fn new(set: &[CharRange], low: u32, high: u32) -> Ranges {
        let clipped = set.iter().map(|&(first, last)| (first.max(low), last.min(high)));
        let members: Vec<_> = clipped.filter(|(first, last)| first <= last).collect();
        let starts = [low].into_iter().chain(members.iter().map(|range| range.1 + 1));
        let ends = members.iter().map(|range| range.0).chain([high + 1]);
        let gaps: Vec<_> =
            starts.zip(ends).filter(|(start, end)| start < end).map(|(start, end)| (start, end - 1)).collect();
        let inverted = gaps.len() < members.len();
        Ranges { ranges: if inverted { gaps } else { members }, inverted }
    }
}

impl Emitter<'_> {
    fn highest_unit(&self) -> u32 {
        if self.wide { 0xFFFF } else { 0xFF }
    }

    /// Goes on if the character `c` is in `class`.
    pub fn require_member(&mut self, c: Value, class: &Class, otherwise: Block) {
        let highest = if self.wide && class.decodes { char::MAX.into() } else { self.highest_unit() };
        self.require_in(c, &class.ranges, highest, otherwise);
    }

    /// Goes on if `c`, which is at most `highest`, is in `set`.
    pub fn require_in(&mut self, c: Value, set: &[CharRange], highest: u32, otherwise: Block) {
        let [member] = self.blocks();
        let all = Ranges::new(set, 0, highest);
        if all.ranges.len() <= MAX_COMPARED_RANGES {
            self.compare_ranges(c, &all, member, otherwise);
        } else if highest > 0xFF {
            let [beyond] = self.blocks();
            self.require_that(c, IntCC::UnsignedLessThan, 0x100, beyond);
            self.look_up(c, set, member, otherwise);
            self.builder.set_cold_block(beyond);
            self.open(beyond);
            match Ranges::new(set, 0x100, highest) {
                few if few.ranges.len() <= 2 * MAX_COMPARED_RANGES => self.compare_ranges(c, &few, member, otherwise),
                _ => self.bisect(c, set, member, otherwise),
            }
        } else {
            self.look_up(c, set, member, otherwise);
        }
        self.open(member);
    }

    pub fn require_unit_in(&mut self, unit: Value, set: &[CharRange], otherwise: Block) {
        self.require_in(unit, set, self.highest_unit(), otherwise);
    }

    fn compare_ranges(&mut self, c: Value, set: &Ranges, member: Block, other: Block) {
        let (within, outside) = if set.inverted { (other, member) } else { (member, other) };
        for &(first, last) in &set.ranges {
            if first == last {
                self.jump_when(c, IntCC::Equal, i64::from(first), within);
            } else {
                let offset = self.add(c, -i64::from(first));
                self.jump_when(offset, IntCC::UnsignedLessThanOrEqual, i64::from(last - first), within);
            }
        }
        self.jump(outside);
    }

    /// Reads a table with a byte for each Latin-1 character.
    fn look_up(&mut self, c: Value, set: &[CharRange], member: Block, other: Block) {
        let mut bytes = [0u8; 256];
        set.iter().flat_map(|&(first, last)| first..=last).take_while(|&c| c < 256).for_each(|c| bytes[c as usize] = 1);
        let table = self.tables.address_of(bytes.as_chunks().0.iter().copied().map(u32::from_ne_bytes).collect());
        let address = self.add(c, table);
        let is_member = self.builder.ins().uload8(I64, ALIGNED, address, 0);
        self.branch(is_member, member, other);
    }

    /// Counts the edges of ranges at or below `c` by a binary search without branches. An odd count is a member.
    fn bisect(&mut self, c: Value, set: &[CharRange], member: Block, other: Block) {
        let mut edges: Vec<u32> = set.iter().flat_map(|&(first, last)| [first, last + 1]).collect();
        edges.resize((edges.len() + 1).next_power_of_two(), u32::MAX);
        let halvings = edges.len().ilog2();
        let table = self.tables.address_of(edges.into());
        let mut cursor = table.value(self);
        for step in (0..halvings).rev().map(|power| 4 << power) {
            let edge = self.builder.ins().uload32(ALIGNED, cursor, step - 4);
            let (passed, further) =
                (self.compare(edge, IntCC::UnsignedLessThanOrEqual, c), self.add(cursor, i64::from(step)));
            cursor = self.builder.ins().select(passed, further, cursor);
        }
        let bytes = self.add(cursor, -table);
        let is_odd = self.builder.ins().band_imm_u(bytes, 4);
        self.branch(is_odd, member, other);
    }

    pub fn require_guard(&mut self, guard: Guard, otherwise: Block) {
        let [passed] = self.blocks();
        let position = self.get(self.position);
        let unit = self.neighbour(position, false, if guard.at_end { passed } else { otherwise });
        self.require_member(unit, self.program.class(guard.class), otherwise);
        self.join(passed);
    }

    /// Goes on if `unit` is a surrogate of the kind that starts at `first`.
    fn require_surrogate(&mut self, unit: Value, first: i64, otherwise: Block) -> Value {
        let offset = self.add(unit, -first);
        self.require_that(offset, IntCC::UnsignedLessThan, 0x400, otherwise);
        offset
    }

    /// Goes on if `position` is between the halves of a surrogate pair, and gives its code point.
    pub fn require_split_pair(&mut self, position: Value, otherwise: Block) -> Value {
        let lead = self.neighbour(position, true, otherwise);
        let high = self.require_surrogate(lead, 0xD800, otherwise);
        let trail = self.neighbour(position, false, otherwise);
        let low = self.require_surrogate(trail, 0xDC00, otherwise);
        let high = self.builder.ins().ishl_imm_u(high, 10);
        let offset = self.add(high, low);
        self.add(offset, 0x1_0000)
    }

    /// Moves over one character of `class`, or jumps to `otherwise` without moving.
    pub fn step(&mut self, class: &Class, backward: bool, otherwise: Block) {
        let (position, direction) = (self.get(self.position), if backward { -1 } else { 1 });
        let (mut c, mut next) = (self.neighbour(position, backward, otherwise), self.add(position, direction));
        if self.wide && class.decodes {
            let [decoded] = self.blocks();
            let (character, beyond) = (self.variable(c), self.variable(next));
            let code_point = self.require_split_pair(next, decoded);
            self.set(character, code_point);
            self.bump(beyond, direction);
            self.join(decoded);
            (c, next) = (self.get(character), self.get(beyond));
        }
        self.require_member(c, class, otherwise);
        self.set(self.position, next);
    }

    pub fn lanes(&self) -> i64 {
        (VECTOR_BYTES / self.unit_bytes()).into()
    }

    /// The code units of `class`, if they are few enough ranges for [`Emitter::vector_members`].
    pub fn vector_ranges(&self, class: &Class) -> Option<Ranges> {
        Some(Ranges::new(&class.ranges, 0, self.highest_unit())).filter(|set| set.ranges.len() <= MAX_VECTOR_RANGES)
    }

    /// A bit for each of the units from `offset` after `position`, set where it is in `set`.
    pub fn vector_members(&mut self, position: Value, offset: u32, set: &Ranges) -> Value {
        let (kind, address, offset) =
            (if self.wide { I16X8 } else { I8X16 }, self.address(position), offset as i32 * self.unit_bytes());
        let units = self.builder.ins().load(kind, UNALIGNED, address, offset);
        let splat = |emitter: &mut Self, unit: u32| {
            let lane = &unit.to_le_bytes()[..emitter.unit_bytes() as usize];
            let constant =
                emitter.builder.func.dfg.constants.insert(lane.repeat(VECTOR_BYTES as usize / lane.len()).into());
            emitter.builder.ins().vconst(kind, constant)
        };
        let mut within = None;
        for &(first, last) in &set.ranges {
            let base = splat(self, first);
            let hits = if first == last {
                self.compare(units, IntCC::Equal, base)
            } else {
                let (offsets, width) = (self.builder.ins().isub(units, base), splat(self, last - first));
                self.compare(offsets, IntCC::UnsignedLessThanOrEqual, width)
            };
            within = Some(within.map_or(hits, |earlier| self.builder.ins().bor(earlier, hits)));
        }
        let within = within.unwrap_or_else(|| splat(self, 0));
        let bits = self.builder.ins().vhigh_bits(I64, within);
        if set.inverted { self.invert_lanes(bits) } else { bits }
    }

    pub fn invert_lanes(&mut self, bits: Value) -> Value {
        let all = (1 << self.lanes()) - 1;
        self.builder.ins().bxor_imm_u(bits, all)
    }

    /// Moves a vector at a time until `stops` sets a bit, then to that unit, and jumps to `found`.
    /// Goes on instead once the position is past `last`.
    pub fn vector_scan(&mut self, last: Value, found: Block, stops: impl FnOnce(&mut Self, Value) -> Value) {
        let [head, hit, tail] = self.blocks();
        self.join(head);
        let position = self.get(self.position);
        self.require_that(position, IntCC::SignedLessThanOrEqual, last, tail);
        let bits = stops(self, position);
        self.jump_if(bits, hit);
        self.bump(self.position, self.lanes());
        self.jump(head);

        self.open(hit);
        let lane = self.builder.ins().ctz(bits);
        self.bump(self.position, lane);
        self.jump(found);
        self.open(tail);
    }
}
