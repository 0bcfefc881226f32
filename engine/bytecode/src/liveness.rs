//! Which registers hold a value that may still be read.
//!
//! Any instruction may throw, so what its handler reads is live throughout the handler's range. The generator writes
//! every register before it can be read on any such path, so a live register never holds a stale word.
//!
//! Only the set at the start of each block is stored, and equal sets are stored once. Blocks are short, so the set at
//! any instruction takes a few steps back from the end of its block.

use crate::{Body, Instruction, Opcode, Operand, Register};
use hashbrown::HashSet;
use std::sync::Arc;

/// The most instructions in a block.
const BLOCK_LENGTH: usize = 24;

/// A set of registers. It has no trailing zero words, so equal sets compare equal.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct RegisterSet(Vec<u64>);

impl RegisterSet {
    pub fn contains(&self, register: Register) -> bool {
        self.0.get(register.index() / 64).is_some_and(|word| word >> (register.0 % 64) & 1 != 0)
    }

    pub fn insert(&mut self, register: Register) {
        let word = register.index() / 64;
        if word >= self.0.len() {
            self.0.resize(word + 1, 0);
        }
        self.0[word] |= 1 << (register.0 % 64);
    }

    pub fn remove(&mut self, register: Register) {
        if let Some(word) = self.0.get_mut(register.index() / 64) {
            *word &= !(1 << (register.0 % 64));
            while self.0.pop_if(|word| *word == 0).is_some() {}
        }
    }

    pub fn union(&mut self, other: &RegisterSet) {
        if other.0.len() > self.0.len() {
            self.0.resize(other.0.len(), 0);
        }
        self.0.iter_mut().zip(&other.0).for_each(|(word, other)| *word |= other);
    }

    /// The registers in ascending order.
    pub fn iter(&self) -> impl Iterator<Item = Register> {
        self.0.iter().enumerate().flat_map(|(index, &word)| {
            std::iter::successors(Some(word), |word| Some(word & word.wrapping_sub(1)))
                .take_while(|&word| word != 0)
                .map(move |word| Register(index as u16 * 64 + word.trailing_zeros() as u16))
        })
    }
}

impl std::fmt::Debug for RegisterSet {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_set().entries(self.iter().map(|register| register.0)).finish()
    }
}

struct Block {
    start: u32,
    /// The offset of its last instruction.
    last: u32,
    /// The block of its exception handler, and the register that receives the exception.
    handler: Option<(u32, Register)>,
    is_loop_header: bool,
    live: Arc<RegisterSet>,
}

/// The liveness of one body's registers, the fixed ones included.
pub struct Liveness {
    blocks: Vec<Block>,
}

impl Liveness {
    pub fn of(body: &Body) -> Liveness {
        Liveness::for_as_long_as(body, &mut || true)
    }

    /// Asks `proceed` after each pass, of which there can be as many as loops nest. If it says no, the sets are incomplete.
    pub(crate) fn for_as_long_as(body: &Body, proceed: &mut dyn FnMut() -> bool) -> Liveness {
        let mut liveness = Liveness { blocks: split_into_blocks(body) };
        for handler in body.handlers.iter().rev() {
            let target = liveness.block_at(handler.target) as u32;
            let first = liveness.block_at(handler.range.start);
            for block in liveness.blocks[first..].iter_mut().take_while(|block| block.start < handler.range.end) {
                block.handler = Some((target, handler.exception));
            }
        }
        liveness.solve(body, proceed);
        liveness
    }

    /// The registers that are live when the instruction at `offset` starts.
    pub fn before(&self, body: &Body, offset: u32) -> RegisterSet {
        let mut live = RegisterSet::default();
        self.walk_back(body, self.block_at(offset), offset, &mut live);
        live
    }

    /// The registers that are live when the instruction at `offset` has completed, wherever it goes next.
    pub fn after(&self, body: &Body, offset: u32) -> RegisterSet {
        let mut live = RegisterSet::default();
        self.walk_back(body, self.block_at(offset), offset + 1, &mut live);
        live
    }

    /// Every edge but a loop's goes forward, so one pass from the end settles all that does not cross a back edge.
    fn solve(&mut self, body: &Body, proceed: &mut dyn FnMut() -> bool) {
        let mut distinct: HashSet<Arc<RegisterSet>> = HashSet::new();
        let mut live = RegisterSet::default();
        let mut unsettled = true;
        while std::mem::take(&mut unsettled) {
            for index in (0..self.blocks.len()).rev() {
                self.walk_back(body, index, 0, &mut live);
                let block = &mut self.blocks[index];
                if *block.live != live {
                    block.live = distinct.get_or_insert_with(&live, |live| Arc::new(live.clone())).clone();
                    unsettled |= block.is_loop_header;
                }
            }
            distinct.retain(|set| Arc::strong_count(set) > 1);
            unsettled = unsettled && proceed();
        }
    }

    fn block_at(&self, offset: u32) -> usize {
        self.blocks.partition_point(|block| block.start <= offset) - 1
    }

    /// Sets `live` to what is live before those of a block's instructions that start at `from` or later.
    fn walk_back(&self, body: &Body, index: usize, from: u32, live: &mut RegisterSet) {
        let block = &self.blocks[index];
        live.0.clear();
        let last = body.instruction(block.last);
        let following = match last {
            Instruction::Switch { count, .. } => count as usize,
            _ => last.opcode().falls_through().into(),
        };
        self.blocks[index + 1..].iter().take(following).for_each(|next| live.union(&next.live));
        if let Some(jump) = last.jump() {
            live.union(&self.blocks[self.block_at(jump.from(block.last))].live);
        }

        let caught = block.handler.map(|(handler, exception)| {
            let mut caught = RegisterSet::clone(&self.blocks[handler as usize].live);
            caught.remove(exception);
            caught
        });
        let (mut offsets, mut count, mut offset) = ([0; BLOCK_LENGTH], 0, block.start);
        while offset <= block.last {
            offsets[count] = offset;
            count += 1;
            offset += body.opcode(offset).units() as u32;
        }
        for &offset in offsets[..count].iter().rev().take_while(|&&offset| offset >= from) {
            step_back(body.instruction(offset), live);
            if let Some(caught) = &caught {
                live.union(caught);
            }
        }
    }
}

fn step_back(instruction: Instruction, live: &mut RegisterSet) {
    instruction.operands(&mut |_, operand| match operand {
        Operand::Out(register) => live.remove(register),
        Operand::Outs(registers) => registers.iter().for_each(|register| live.remove(register)),
        _ => {}
    });
    instruction.operands(&mut |_, operand| match operand {
        Operand::In(register) | Operand::InOut(register) => live.insert(register),
        Operand::Ins(registers) => registers.iter().for_each(|register| live.insert(register)),
        _ => {}
    });
}

fn split_into_blocks(body: &Body) -> Vec<Block> {
    #[derive(Clone, Copy, PartialEq, PartialOrd, Eq, Ord)]
    enum Start {
        No,
        Block,
        Loop,
    }
    let mut starts = vec![Start::No; body.code.len() + 1];
    let mut mark = |offset: u32, start: Start| starts[offset as usize] = starts[offset as usize].max(start);
    mark(0, Start::Block);
    for handler in &body.handlers {
        [handler.range.start, handler.range.end, handler.target].into_iter().for_each(|at| mark(at, Start::Block));
    }
    for (offset, instruction) in body.instructions() {
        let (opcode, jump) = (instruction.opcode(), instruction.jump());
        if let Some(jump) = jump {
            mark(jump.from(offset), if opcode == Opcode::Loop { Start::Loop } else { Start::Block });
        }
        if jump.is_some() || !opcode.falls_through() {
            mark(offset + opcode.units() as u32, Start::Block);
        }
    }

    let empty = Arc::new(RegisterSet::default());
    let (mut blocks, mut length, mut offset) = (Vec::<Block>::new(), 0, 0);
    while (offset as usize) < body.code.len() {
        let start = starts[offset as usize];
        match blocks.last_mut() {
            Some(block) if start == Start::No && length < BLOCK_LENGTH => (block.last, length) = (offset, length + 1),
            _ => {
                let is_loop_header = start == Start::Loop;
                blocks.push(Block { start: offset, last: offset, handler: None, is_loop_header, live: empty.clone() });
                length = 1;
            }
        }
        offset += body.opcode(offset).units() as u32;
    }
    blocks
}
