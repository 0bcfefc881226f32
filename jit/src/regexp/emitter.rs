//! The state of the pattern machine in Cranelift's terms, and the small steps that all instructions are made of.
//!
//! Every integer is 64 bits wide, and positions count code units.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{Block, InstBuilder, JumpTableData, MemFlagsData, Value};
use cranelift_frontend::{FunctionBuilder, Variable};
use windlass_regexp::Program;
use windlass_regexp::machine_code::Outcome;
use windlass_regexp::program::{Entry, Label, Pair};

use super::Frame;
use super::class_tests::Tables;
use super::stack_top::{self, Top};

/// Fields of the frame, registers and entries are aligned; the subject is read at any offset.
pub const ALIGNED: MemFlagsData = MemFlagsData::trusted();
pub const UNALIGNED: MemFlagsData = MemFlagsData::new().with_notrap();
const ENTRY: i64 = size_of::<Entry>() as i64;

pub struct Emitter<'a> {
    pub builder: FunctionBuilder<'a>,
    pub program: &'a Program,
    pub wide: bool,
    pub tables: Tables,
    pub frame: Value,
    pub subject: Value,
    pub length: Value,
    registers: Value,
    pub position: Variable,
    /// The address just above the top entry.
    pub stack: Variable,
    pub fuel: Variable,
    /// The last start position that the current attempt rules out if it fails.
    pub ruled_out: Variable,
    /// The code of each instruction, and what it does when its entry is on top at a failure.
    pub labels: Vec<Block>,
    handlers: Vec<Option<Block>>,
    pub tops: Vec<Top>,
    pub attempt_failed: Block,
    any_handler: Block,
    pub deferred: Block,
    stack_full: Block,
}

impl<'a> Emitter<'a> {
    pub fn new(mut builder: FunctionBuilder<'a>, program: &'a Program, wide: bool) -> Emitter<'a> {
        let entry = builder.create_block();
        builder.append_block_params_for_function_params(entry);
        builder.switch_to_block(entry);
        let frame = builder.block_params(entry)[0];
        let [subject, length, registers] =
            [offset_of!(Frame, subject), offset_of!(Frame, length), offset_of!(Frame, registers)]
                .map(|field| builder.ins().load(I64, ALIGNED, frame, field as i32));
        let [position, stack, fuel, ruled_out] = [(); 4].map(|()| builder.declare_var(I64));
        let [attempt_failed, any_handler, deferred, stack_full] = [(); 4].map(|()| builder.create_block());
        let labels = program.code.iter().map(|_| builder.create_block()).collect();
        let handlers =
            program.code.iter().map(|&owner| stack_top::pushes(owner).then(|| builder.create_block())).collect();
        let (tops, tables) = (stack_top::analyse(program), Tables::default());
        Emitter {
            builder,
            program,
            wide,
            tables,
            frame,
            subject,
            length,
            registers,
            position,
            stack,
            fuel,
            ruled_out,
            labels,
            handlers,
            tops,
            attempt_failed,
            any_handler,
            deferred,
            stack_full,
        }
    }

    pub fn blocks<const N: usize>(&mut self) -> [Block; N] {
        [(); N].map(|()| self.builder.create_block())
    }

    pub fn open(&mut self, block: Block) {
        self.builder.switch_to_block(block);
    }

    pub fn jump(&mut self, target: Block) {
        self.builder.ins().jump(target, &[]);
    }

    /// Goes on into `block`, which other code jumps to as well.
    pub fn join(&mut self, block: Block) {
        self.jump(block);
        self.open(block);
    }

    pub fn branch(&mut self, condition: Value, then: Block, otherwise: Block) {
        self.builder.ins().brif(condition, then, &[], otherwise, &[]);
    }

    pub fn require(&mut self, condition: Value, otherwise: Block) {
        let [next] = self.blocks();
        self.branch(condition, next, otherwise);
        self.open(next);
    }

    pub fn jump_if(&mut self, condition: Value, target: Block) {
        let [next] = self.blocks();
        self.branch(condition, target, next);
        self.open(next);
    }

    pub fn compare(&mut self, a: Value, relation: IntCC, b: impl Operand) -> Value {
        let b = b.value(self);
        self.builder.ins().icmp(relation, a, b)
    }

    pub fn require_that(&mut self, a: Value, relation: IntCC, b: impl Operand, otherwise: Block) {
        let holds = self.compare(a, relation, b);
        self.require(holds, otherwise);
    }

    pub fn jump_when(&mut self, a: Value, relation: IntCC, b: impl Operand, target: Block) {
        let holds = self.compare(a, relation, b);
        self.jump_if(holds, target);
    }

    pub fn switch(&mut self, index: Value, targets: &[Block], default: Block) {
        let dfg = &mut self.builder.func.dfg;
        let calls: Vec<_> = targets.iter().map(|&target| dfg.block_call(target, &[])).collect();
        let data = JumpTableData::new(dfg.block_call(default, &[]), &calls);
        let table = self.builder.create_jump_table(data);
        let index = self.builder.ins().ireduce(I32, index);
        self.builder.ins().br_table(index, table);
    }

    pub fn add(&mut self, a: Value, b: impl Operand) -> Value {
        let b = b.value(self);
        self.builder.ins().iadd(a, b)
    }

    pub fn get(&mut self, variable: Variable) -> Value {
        self.builder.use_var(variable)
    }

    pub fn set(&mut self, variable: Variable, value: impl Operand) {
        let value = value.value(self);
        self.builder.def_var(variable, value);
    }

    pub fn variable(&mut self, initial: impl Operand) -> Variable {
        let variable = self.builder.declare_var(I64);
        self.set(variable, initial);
        variable
    }

    /// Adds to a variable, and gives its new value.
    pub fn bump(&mut self, variable: Variable, by: impl Operand) -> Value {
        let old = self.get(variable);
        let new = self.add(old, by);
        self.set(variable, new);
        new
    }

    pub fn field(&mut self, offset: usize) -> Value {
        self.builder.ins().load(I64, ALIGNED, self.frame, offset as i32)
    }

    pub fn set_field(&mut self, offset: usize, value: Value) {
        self.builder.ins().store(ALIGNED, value, self.frame, offset as i32);
    }

    pub fn register(&mut self, index: usize) -> Value {
        self.builder.ins().uload32(ALIGNED, self.registers, (index * size_of::<u32>()) as i32)
    }

    pub fn set_register(&mut self, index: usize, value: impl Operand) {
        let value = value.value(self);
        self.builder.ins().istore32(ALIGNED, value, self.registers, (index * size_of::<u32>()) as i32);
    }

    pub fn pair(&mut self, pair: Pair) -> (Value, Value) {
        (self.register(pair.first()), self.register(pair.second()))
    }

    pub fn set_pair(&mut self, pair: Pair, first: impl Operand, second: impl Operand) {
        self.set_register(pair.first(), first);
        self.set_register(pair.second(), second);
    }

    pub fn unit_bytes(&self) -> i32 {
        1 + i32::from(self.wide)
    }

    pub fn address(&mut self, position: Value) -> Value {
        let bytes = if self.wide { self.builder.ins().ishl_imm_u(position, 1) } else { position };
        self.add(self.subject, bytes)
    }

    /// The code unit `offset` units from `position`, which must be within the subject.
    pub fn unit(&mut self, position: Value, offset: i32) -> Value {
        let (address, offset) = (self.address(position), offset * self.unit_bytes());
        match self.wide {
            true => self.builder.ins().uload16(I64, ALIGNED, address, offset),
            false => self.builder.ins().uload8(I64, ALIGNED, address, offset),
        }
    }

    /// The code unit after or before `position`. Jumps to `at_edge` if there is none.
    pub fn neighbour(&mut self, position: Value, backward: bool, at_edge: Block) -> Value {
        if backward {
            self.require_that(position, IntCC::NotEqual, 0, at_edge);
        } else {
            self.require_that(position, IntCC::UnsignedLessThan, self.length, at_edge);
        }
        self.unit(position, -i32::from(backward))
    }

    /// Takes `steps` from the fuel, and leaves the attempt to the interpreter if it runs out.
    pub fn spend(&mut self, steps: impl Operand) {
        let (fuel, steps) = (self.get(self.fuel), steps.value(self));
        let left = self.builder.ins().isub(fuel, steps);
        self.set(self.fuel, left);
        self.require_that(left, IntCC::SignedGreaterThanOrEqual, 0, self.deferred);
    }

    pub fn push(&mut self, owner: Label, first: Value, second: Option<Value>) {
        let (entry, end) = (self.get(self.stack), self.field(offset_of!(Frame, stack_end)));
        self.require_that(entry, IntCC::UnsignedLessThan, end, self.stack_full);
        let owner = i64::from(owner).value(self);
        let fields = [offset_of!(Entry, owner), offset_of!(Entry, first), offset_of!(Entry, second)];
        for (value, field) in [owner, first].into_iter().chain(second).zip(fields) {
            self.builder.ins().istore32(ALIGNED, value, entry, field as i32);
        }
        self.bump(self.stack, ENTRY);
    }

    /// Starts the code that runs when the entry of `owner` is on top at a failure. Pops it and gives its values.
    pub fn open_handler(&mut self, owner: Label) -> (Value, Value) {
        self.open(self.handlers[owner as usize].expect("the instruction pushes"));
        let entry = self.bump(self.stack, -ENTRY);
        [offset_of!(Entry, first), offset_of!(Entry, second)]
            .map(|field| self.builder.ins().uload32(ALIGNED, entry, field as i32))
            .into()
    }

    /// Where the instruction at `label` goes when it fails.
    pub fn failure(&self, label: Label) -> Block {
        match self.tops[label as usize] {
            Top::Empty | Top::Unreached => self.attempt_failed,
            Top::Owner(owner) => self.handlers[owner as usize].expect("an owner pushes"),
            Top::Unknown => self.any_handler,
        }
    }

    pub fn leave(&mut self, outcome: Outcome) {
        let fuel = self.get(self.fuel);
        self.set_field(offset_of!(Frame, fuel), fuel);
        let outcome = self.builder.ins().iconst(I32, outcome as i64);
        self.builder.ins().return_(&[outcome]);
    }

    /// Emits the blocks that all instructions share.
    pub fn shared_blocks(&mut self) {
        self.open(self.any_handler);
        let (stack, base) = (self.get(self.stack), self.field(offset_of!(Frame, stack)));
        self.require_that(stack, IntCC::NotEqual, base, self.attempt_failed);
        let owner = self.builder.ins().uload32(ALIGNED, stack, offset_of!(Entry, owner) as i32 - ENTRY as i32);
        let targets: Vec<_> = self.handlers.iter().map(|handler| handler.unwrap_or(self.deferred)).collect();
        self.switch(owner, &targets, self.deferred);

        for (block, outcome) in [(self.deferred, Outcome::Deferred), (self.stack_full, Outcome::StackFull)] {
            self.builder.set_cold_block(block);
            self.open(block);
            self.leave(outcome);
        }
    }
}

/// A value or a constant.
pub trait Operand {
    fn value(self, emitter: &mut Emitter) -> Value;
}

impl Operand for Value {
    fn value(self, _: &mut Emitter) -> Value {
        self
    }
}

impl Operand for i64 {
    fn value(self, emitter: &mut Emitter) -> Value {
        emitter.builder.ins().iconst(I64, self)
    }
}
