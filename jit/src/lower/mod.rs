//! Translates the graph to Cranelift's IR, node by node. Cranelift only selects instructions and allocates registers.
//!
//! The runtime's address is a constant of its code. Each use of a constant gets its own copy, which costs no register.

mod calls;
mod chains;
mod conditions;
mod exits;
mod heap;
mod lookups;
mod loops;
mod numbers;
pub mod stubs;
mod tables;

use crate::backend::Backend;
use crate::ir::{self, BlockId, Convention, Graph, NodeId, Op, Regions, Rep};
use crate::passes::Need;
use crate::runtime::{self, ExitTable};
use cranelift_codegen::ir::condcodes::{CondCode, IntCC};

use cranelift_codegen::ir::types::{F64, I8, I32, I64};
use cranelift_codegen::ir::{
    AbiParam, Block, BlockArg, DebugTag, Function, InstBuilder, InstructionData, JumpTableData, MemFlagsData, SigRef,
    Signature, StackSlot, StackSlotData, StackSlotKind, Type, UserFuncName, Value,
};
use cranelift_codegen::isa::{CallConv, TargetIsa};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use hashbrown::HashMap;
use std::mem::offset_of;
use windlass_vm::Vm;
use windlass_vm::tier::Activation;

const TRUSTED: MemFlagsData = MemFlagsData::trusted();

/// The words of the native frame's buffer: the activation, a helper's second result, the arguments of a cold call,
/// and then a call's list of arguments or an exit's values.
const ACTIVATION: i32 = 0;
const SCRATCH: i32 = ACTIVATION + size_of::<Activation>() as i32;
const COLD_ARGUMENTS: i32 = SCRATCH + 8;
const LIST: i32 = COLD_ARGUMENTS + 8 * stubs::COLD_ARGUMENT_COUNT as i32;

/// The addresses that the code holds.
#[derive(Clone, Copy)]
pub struct Addresses {
    pub vm: usize,
    pub code: usize,
    /// The sites, one for each origin of the graph.
    pub sites: usize,
    pub hash_seed: u64,
    /// The word that counts down to a forced exit, if they are wanted.
    pub countdown: Option<usize>,
}

struct Lowering<'a> {
    graph: &'a Graph,
    needs: &'a [Need],
    addresses: Addresses,
    backend: &'a Backend,
    builder: FunctionBuilder<'a>,
    parameters: Vec<Value>,
    values: Vec<Option<Value>>,
    blocks: Vec<Block>,
    buffer: StackSlot,
    buffer_address: Option<(Block, Value)>,
    signatures: HashMap<(usize, Type, CallConv), SigRef>,
    exits: exits::Exits<'a>,
    /// The function's activation remembers the previous one from the start. Otherwise each call sees to that.
    keeps_activation: bool,
    is_cold: bool,
    loop_depths: Vec<u16>,
    loops: loops::Loops,
    /// The successor of the latest branch that stays in its loop.
    favoured: Option<Block>,
    /// The node that is being lowered.
    node: &'a ir::Node,
}

fn signature(parameters: usize, ty: Type, call_conv: CallConv) -> Signature {
    let returns = if call_conv == CallConv::PreserveAll { vec![] } else { vec![AbiParam::new(ty)] };
    Signature { params: vec![AbiParam::new(ty); parameters], returns, call_conv }
}

/// `exits` must stay at its address for as long as the code exists.
pub fn lower(
    graph: &Graph,
    needs: &[Need],
    addresses: Addresses,
    exits: &mut ExitTable,
    backend: &Backend,
    is_listed: bool,
) -> Function {
    let isa = &*backend.isa;
    let count = match graph.convention {
        Convention::Direct(parameters) => 3 + usize::from(parameters),
        Convention::Generic => 5,
        Convention::Frame => 2,
        Convention::Resume => 4,
    };
    let signature = signature(count, I64, isa.default_call_conv());
    let mut function = Function::with_name_signature(UserFuncName::default(), signature);
    let mut context = FunctionBuilderContext::new();
    let mut builder = FunctionBuilder::new(&mut function, &mut context);
    let entry = builder.create_block();
    builder.append_block_params_for_function_params(entry);
    builder.switch_to_block(entry);
    let calls = |cold_too: bool| {
        let blocks = graph.order.iter().filter(move |&&block| cold_too || !graph[block].cold);
        let ops = blocks.flat_map(|&block| &graph[block].nodes).map(|&node| graph[node].op);
        ops.filter(|op| matches!(op, Op::Call { .. }))
    };
    let mut lowering = Lowering {
        graph,
        needs,
        addresses,
        backend,
        parameters: builder.block_params(entry).to_vec(),
        values: vec![None; graph.nodes.len()],
        blocks: vec![entry; graph.blocks.len()],
        buffer: builder.create_sized_stack_slot(StackSlotData::new(StackSlotKind::ExplicitSlot, LIST as u32, 3)),
        buffer_address: None,
        signatures: HashMap::new(),
        exits: exits::Exits::new(exits),
        keeps_activation: calls(false).next().is_some(),
        is_cold: false,
        loop_depths: graph.loop_depths(),
        loops: loops::Loops::find(graph, needs),
        favoured: None,
        node: &graph[graph.end(graph.order[0])],
        builder,
    };
    lowering.prologue(calls(true).any(|op| op.writes().contains(Regions::SCRIPT)));
    lowering.body(is_listed);
    lowering.finish_exits();
    lowering.builder.seal_all_blocks();
    lowering.builder.finalize(isa.frontend_config());
    function
}

fn register_type(rep: Rep) -> Type {
    match rep {
        Rep::Int32 => I32,
        Rep::Float64 => F64,
        Rep::Bool => I8,
        Rep::Tagged | Rep::Word | Rep::None => I64,
    }
}

impl Lowering<'_> {
    fn prologue(&mut self, checks_stack: bool) {
        if self.keeps_activation {
            self.remember_activation();
        }
        if checks_stack && self.graph.convention != Convention::Frame {
            let (limit, top) = (self.signal_word(), self.builder.ins().get_stack_pointer(I64));
            let is_low = self.builder.ins().icmp(IntCC::UnsignedLessThan, top, limit);
            self.rarely(is_low, |this| this.call_rarely(&runtime::ATTEND, &[], ir::OriginId(0)));
        }
    }

    fn signal_word(&mut self) -> Value {
        let address = self.word(self.addresses.vm + offset_of!(Vm, signals.word));
        // Cranelift merges no loads at the level of optimization that it runs at here.
        self.load(I64, address, 0)
    }

    /// The usual path is the branch's first target, so that the jump back which follows folds into the branch.
    fn poll(&mut self) {
        let (word, next, rare) = (self.signal_word(), self.builder.create_block(), self.builder.create_block());
        let is_quiet = self.builder.ins().icmp_imm_s(IntCC::NotEqual, word, -1);
        self.split(is_quiet, (next, rare));
        self.cold(rare, |this| {
            this.call_rarely(&runtime::ATTEND, &[], this.node.origin);
            this.jump(next, &[]);
        });
        self.enter(next);
    }

    fn body(&mut self, is_listed: bool) {
        let graph = self.graph;
        for &id in &graph.order[1..] {
            let block = self.builder.create_block();
            for &phi in &graph[id].phis {
                self.values[phi.index()] = Some(self.builder.append_block_param(block, register_type(graph[phi].rep)));
            }
            self.blocks[id.index()] = block;
        }
        for (position, &block) in graph.order.iter().enumerate() {
            self.is_cold = graph[block].cold;
            self.switch_loop(self.loops.around(block));
            if position > 0 {
                self.enter(self.blocks[block.index()]);
            }
            let needed =
                Vec::from_iter(graph[block].nodes.iter().copied().filter(|id| self.needs[id.index()] == Need::Always));
            let allocates = |id: &NodeId| matches!(graph[*id].op, Op::Allocate(_));
            for run in needed.chunk_by(|first, second| allocates(first) && allocates(second)) {
                self.node = &graph[run[0]];
                if is_listed && self.node.has_source() {
                    let point = self.builder.ins().sequence_point();
                    self.builder.func.debug_tags.set(point, [DebugTag::User(self.node.origin.0)]);
                }
                match allocates(&run[0]) {
                    true => run.chunks(heap::MAX_FOLDED).for_each(|cells| self.allocate(cells)),
                    false => self.values[run[0].index()] = self.lower_node(block),
                }
            }
        }
    }

    fn lower_node(&mut self, block: BlockId) -> Option<Value> {
        let node = self.node;
        let successor = |this: &Self, index: usize| this.blocks[this.graph[block].successors[index].index()];
        match node.op {
            Op::Constant(_) | Op::Virtual(_) | Op::Scratch | Op::Phi => unreachable!("{:?} is in a block", node.op),
            Op::Parameter(index) => return Some(self.parameters[usize::from(index)]),
            Op::FrameRegister(index) => return Some(self.load(I64, self.parameters[1], usize::from(index) * 8)),
            Op::Test(test, when) => return Some(self.boolean(test, when)),
            Op::ToInt32 | Op::ToExactInt32 | Op::ToFloat64 | Op::ToNumber | Op::Truncate => {
                return Some(self.convert());
            }
            Op::AsDouble | Op::Unsigned | Op::Float(_) => return Some(self.float_operation(node)),
            Op::Box => return Some(self.tagged(node.inputs[0])),
            Op::Int(op) => return Some(self.int_operation(op)),
            Op::Checked(op) => return Some(self.checked_operation(op)),
            Op::Load(field) => return Some(self.load_field(field)),
            Op::LoadElement => return Some(self.load_element(windlass_vm::Slots::FIRST)),
            Op::LoadTyped(element) => return Some(self.load_typed(element, None)),
            Op::LoadView(element, is_big_endian) => return Some(self.load_typed(element, Some(is_big_endian))),
            Op::TypeOf => {
                let value = self.input(0);
                return Some(self.call_rarely(&runtime::TYPE_OF, &[value], node.origin));
            }
            Op::Rope => return Some(self.rope()),
            Op::Pick => return Some(self.pick()),
            Op::LoadInline => return Some(self.load_element(windlass_vm::Object::FIRST_INTERNAL)),
            Op::Find(keys) => return Some(self.find(keys)),
            Op::ElementKind => return Some(self.element_kind()),
            Op::CharCode => return Some(self.char_code()),
            Op::CharString => return Some(self.char_string()),
            Op::ShapeOf => return Some(self.shape_of_input()),
            Op::Inherits => return Some(self.inherits()),
            Op::LookUp => return Some(self.look_up()),
            Op::TryStore(access) => return Some(self.try_store(access)),
            Op::Allocate(_) => unreachable!("allocations are lowered in runs"),
            Op::Call { callee, caught } => return Some(self.call(callee, caught)),
            Op::Guard(test, when) => {
                self.force_exit_sometimes();
                let (passed, failed) = (self.builder.create_block(), self.exit());
                self.branch(test, if when { (passed, failed) } else { (failed, passed) });
                self.enter(passed);
            }
            Op::Store(field) => self.store_field(field),
            Op::StoreShape(shapes) => {
                let (object, id) =
                    (self.input(0), self.builder.ins().iconst(I32, i64::from(shapes.ids().sum::<u32>())));
                self.store_shape(object, id);
            }
            Op::StoreElement => self.store_element(),
            Op::NoteElement => self.note_element(),
            Op::StoreTyped(element) => self.store_typed(element, None),
            Op::StoreView(element, is_big_endian) => self.store_typed(element, Some(is_big_endian)),
            Op::Poll => self.poll(),
            Op::Jump => {
                let target = self.graph[block].successors[0];
                let next = &self.graph[target];
                let edge = next.predecessors.iter().position(|&from| from == block).expect("they are linked");
                let hand_over = |&phi: &NodeId| {
                    let value = self.phi_input(phi, edge);
                    self.across(target, self.graph[phi].inputs[edge], value)
                };
                let arguments: Vec<Value> = next.phis.iter().map(hand_over).collect();
                self.prepare_loop(target);
                self.jump(successor(self, 0), &arguments);
            }
            Op::Branch(_) if !self.shorten_chain(block) => {}
            Op::Branch(test) => {
                let [first, second] = [0, 1].map(|index| self.loop_depths[self.graph[block].successors[index].index()]);
                self.favoured = (first != second).then(|| successor(self, usize::from(second > first)));
                self.branch(test, (successor(self, 0), successor(self, 1)));
            }
            Op::Switch => {
                let index = self.int(node.inputs[0]);
                let targets: Vec<Block> =
                    (0..self.graph[block].successors.len()).map(|at| successor(self, at)).collect();
                let mut calls: Vec<_> = targets.iter().map(|&to| self.builder.func.dfg.block_call(to, &[])).collect();
                let default = calls.pop().expect("a switch has a default");
                let table = self.builder.create_jump_table(JumpTableData::new(default, &calls));
                self.builder.ins().br_table(index, table);
            }
            Op::Return => {
                let result = self.tagged(node.inputs[0]);
                self.builder.ins().return_(&[result]);
            }
            Op::Unwind => {
                let unwind = self.unwind();
                self.jump(unwind, &[]);
            }
            Op::Exit => {
                let exit = self.exit();
                self.jump(exit, &[]);
            }
        }
        None
    }

    fn phi_input(&mut self, phi: NodeId, edge: usize) -> Value {
        let (phi, input) = (&self.graph[phi], self.graph[phi].inputs[edge]);
        match phi.rep {
            Rep::Int32 => self.int(input),
            Rep::Float64 => self.float_of(input, phi.ty),
            Rep::Bool if self.graph[input].rep != Rep::Bool => {
                let word = self.tagged(input);
                self.is_word(word, windlass_vm::Value::TRUE)
            }
            Rep::Bool => self.raw(input),
            Rep::Tagged | Rep::Word | Rep::None => self.tagged(input),
        }
    }

    /// A node's value in its own representation.
    fn raw(&mut self, id: NodeId) -> Value {
        let node = &self.graph[id];
        match (node.op, node.rep) {
            (Op::Constant(bits), Rep::Float64) => self.builder.ins().f64const(f64::from_bits(bits)),
            (Op::Constant(bits), rep) => self.builder.ins().iconst(register_type(rep), bits as i64),
            (Op::Scratch, _) => self.builder.ins().stack_addr(I64, self.buffer, SCRATCH),
            _ => self.values[id.index()].expect("a node is lowered before its uses"),
        }
    }

    fn word(&mut self, bits: usize) -> Value {
        self.builder.ins().iconst(I64, bits as i64)
    }

    fn constant(&mut self, value: windlass_vm::Value) -> Value {
        self.word(value.bits() as usize)
    }

    fn is_word(&mut self, word: Value, value: windlass_vm::Value) -> Value {
        self.builder.ins().icmp_imm_s(IntCC::Equal, word, value.bits() as i64)
    }

    fn load(&mut self, ty: Type, base: Value, offset: usize) -> Value {
        self.builder.ins().load(ty, TRUSTED, base, offset as i32)
    }

    fn store(&mut self, value: Value, base: Value, offset: usize) {
        self.builder.ins().store(TRUSTED, value, base, offset as i32);
    }

    fn load_from_vm(&mut self, offset: usize) -> Value {
        let address = self.word(self.addresses.vm + offset);
        self.load(I64, address, 0)
    }

    fn enter(&mut self, block: Block) {
        if self.is_cold {
            self.builder.set_cold_block(block);
        }
        self.builder.switch_to_block(block);
    }

    fn jump(&mut self, block: Block, arguments: &[Value]) {
        let arguments: Vec<BlockArg> = arguments.iter().map(|&argument| argument.into()).collect();
        self.builder.ins().jump(block, &arguments);
    }

    /// Cranelift places the second target right after the branch, so a favoured one is made the second.
    fn split(&mut self, mut condition: Value, (mut holds, mut fails): (Block, Block)) {
        let dfg = &self.builder.func.dfg;
        if self.favoured == Some(holds)
            && let Some(InstructionData::IntCompare { cond, args, .. }) =
                dfg.value_def(condition).inst().map(|it| dfg.insts[it])
        {
            (condition, holds, fails) = (self.builder.ins().icmp(cond.complement(), args[0], args[1]), fails, holds);
        }
        self.builder.ins().brif(condition, holds, &[], fails, &[]);
    }

    /// Goes to `target` if the condition comes out as `when`, and otherwise goes on.
    fn leave_if(&mut self, condition: Value, when: bool, target: Block) {
        let next = self.builder.create_block();
        self.split(condition, if when { (target, next) } else { (next, target) });
        self.enter(next);
    }

    /// A block at which paths meet with a value.
    fn join(&mut self, ty: Type) -> Block {
        let block = self.builder.create_block();
        self.builder.append_block_param(block, ty);
        block
    }

    fn enter_join(&mut self, block: Block) -> Value {
        self.enter(block);
        self.builder.block_params(block)[0]
    }

    /// Fills a block that rarely runs.
    fn cold(&mut self, block: Block, fill: impl FnOnce(&mut Self)) {
        let was_cold = std::mem::replace(&mut self.is_cold, true);
        self.enter(block);
        fill(self);
        self.is_cold = was_cold;
    }

    fn rarely<T>(&mut self, condition: Value, work: impl FnOnce(&mut Self) -> T) {
        let (rare, next) = (self.builder.create_block(), self.builder.create_block());
        self.split(condition, (rare, next));
        self.cold(rare, |this| {
            work(this);
            this.jump(next, &[]);
        });
        self.enter(next);
    }

    /// Gives what `usual` does, unless it leaves for the block that it is given, where `rare` gives the value.
    fn usually(
        &mut self,
        ty: Type,
        usual: impl FnOnce(&mut Self, Block) -> Value,
        rare: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        let (otherwise, join) = (self.builder.create_block(), self.join(ty));
        let value = usual(self, otherwise);
        self.jump(join, &[value]);
        self.cold(otherwise, |this| {
            let value = rare(this);
            this.jump(join, &[value]);
        });
        self.enter_join(join)
    }

    /// Gives what one of two equally likely paths does.
    fn either(
        &mut self,
        ty: Type,
        condition: Value,
        holds: impl FnOnce(&mut Self) -> Value,
        fails: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        let (otherwise, join) = (self.builder.create_block(), self.join(ty));
        self.leave_if(condition, false, otherwise);
        let value = holds(self);
        self.jump(join, &[value]);
        self.enter(otherwise);
        let value = fails(self);
        self.jump(join, &[value]);
        self.enter_join(join)
    }
}
