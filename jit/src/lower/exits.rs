//! The ways out to the interpreter. Each guard jumps, with its number, to a block that it shares with the other guards
//! of its state. That block stores the state's values as they are held, and a table tells the runtime what they mean.

use super::*;
use crate::ir::{Reason, StateId};
use crate::runtime::{Exit, FrameRecipe, Recipe, Source};

pub(super) struct Exits<'a> {
    table: &'a mut ExitTable,
    /// The block of each exit of the table.
    blocks: Vec<Block>,
    /// Each state that has an exit, in the order of the table's recipes, with the loop whose copies it saves.
    states: Vec<(StateId, Option<BlockId>)>,
    recipes: HashMap<(StateId, Option<BlockId>), u32>,
    unwind: Option<Block>,
}

impl<'a> Exits<'a> {
    pub(super) fn new(table: &'a mut ExitTable) -> Exits<'a> {
        Exits { table, blocks: vec![], states: vec![], recipes: HashMap::new(), unwind: None }
    }
}

#[derive(Default)]
struct Saved {
    sources: HashMap<NodeId, Source>,
    count: u32,
    cells: Vec<(ir::Layout, Box<[Source]>)>,
}

impl Lowering<'_> {
    /// The block that passes an exception on to the caller.
    pub(super) fn unwind(&mut self) -> Block {
        *self.exits.unwind.get_or_insert_with(|| self.builder.create_block())
    }

    /// The block to go to when the current node fails.
    pub(super) fn exit(&mut self) -> Block {
        self.exit_for(self.node.reason)
    }

    fn exit_for(&mut self, reason: Reason) -> Block {
        let (state, exits) =
            ((self.node.state.expect("a node that can fail has a state"), self.loops.current), &mut self.exits);
        let recipe = *exits.recipes.entry(state).or_insert_with(|| {
            exits.states.push(state);
            exits.states.len() as u32 - 1
        });
        let exit = Exit { recipe, site: self.node.origin.0, reason };
        if exits.table.exits.last() != Some(&exit) {
            exits.table.exits.push(exit);
            exits.blocks.push(self.builder.create_block());
        }
        exits.blocks[exits.blocks.len() - 1]
    }

    pub(super) fn force_exit_sometimes(&mut self) {
        let Some(countdown) = self.addresses.countdown else { return };
        let address = self.word(countdown);
        let left = self.load(I32, address, 0);
        let left = self.builder.ins().iadd_imm_s(left, -1);
        self.store(left, address, 0);
        let exit = self.exit_for(Reason::Forced);
        self.leave_if(left, false, exit);
    }

    pub(super) fn finish_exits(&mut self) {
        self.is_cold = true;
        if let Some(unwind) = self.exits.unwind {
            self.enter(unwind);
            let thrown = self.word(0);
            self.builder.ins().return_(&[thrown]);
        }
        if self.exits.states.is_empty() {
            return;
        }
        let states = std::mem::take(&mut self.exits.states);
        let shared: Vec<Block> = states.iter().map(|_| self.join(I64)).collect();
        for (number, block) in std::mem::take(&mut self.exits.blocks).into_iter().enumerate() {
            self.enter(block);
            let (target, number) = (shared[self.exits.table.exits[number].recipe as usize], self.word(number));
            self.jump(target, &[number]);
        }
        let last = self.join(I64);
        for ((state, header), block) in states.into_iter().zip(shared) {
            self.switch_loop(header);
            let number = self.enter_join(block);
            let recipe = self.save_state(state);
            self.exits.table.recipes.push(recipe);
            self.jump(last, &[number]);
        }
        let number = self.enter_join(last);
        if self.keeps_activation {
            self.restore_activation();
        }
        let table = std::ptr::from_mut(self.exits.table) as usize;
        let arguments = [self.word(self.addresses.vm), self.word(table), number, self.list_address()];
        let target = self.word(runtime::deoptimize as *const () as usize);
        let result = self.call_address(target, &arguments, I64);
        self.builder.ins().return_(&[result]);
    }

    fn save_state(&mut self, state: StateId) -> Recipe {
        let (graph, mut saved) = (self.graph, Saved::default());
        let states = std::iter::successors(Some(&graph[state]), |state| state.caller.map(|caller| &graph[caller]));
        let frames = states.map(|state| FrameRecipe {
            offset: state.offset,
            link: state.link,
            catches: state.catches,
            values: state.values.iter().map(|&(register, node)| (register, self.save(node, &mut saved))).collect(),
        });
        Recipe { frames: frames.collect(), cells: saved.cells.into() }
    }

    fn save(&mut self, id: NodeId, saved: &mut Saved) -> Source {
        let node = &self.graph[id];
        if let Some(bits) = self.graph.boxed_constant(id) {
            return Source::Constant(bits);
        } else if let Some(&source) = saved.sources.get(&id) {
            return source;
        } else if let Op::Virtual(layout) = node.op {
            let index = saved.cells.len();
            saved.cells.push((layout, Box::default()));
            saved.sources.insert(id, Source::Cell(index as u32));
            saved.cells[index].1 = node.inputs.iter().map(|&word| self.save(word, saved)).collect();
            return Source::Cell(index as u32);
        }
        let (value, rep) = match self.needs[id.index()] {
            Need::Always => (self.raw(id), node.rep),
            _ if node.op == Op::TypeOf => (self.tagged(node.inputs[0]), Rep::None),
            _ => (self.work_out(id, &mut HashMap::new()), Rep::Float64),
        };
        self.store_in_buffer(value, LIST + 8 * saved.count as i32);
        let source = match rep {
            Rep::Int32 => Source::Int32(saved.count),
            Rep::Bool => Source::Bool(saved.count),
            Rep::Float64 if node.ty.is(ir::Type::DOUBLE) => Source::Double(saved.count),
            Rep::Float64 => Source::Number(saved.count),
            Rep::None => Source::TypeOf(saved.count),
            Rep::Tagged | Rep::Word => Source::Tagged(saved.count),
        };
        saved.count += 1;
        saved.sources.insert(id, source);
        source
    }

    /// The float of a number that may have been left for exits to compute.
    fn work_out(&mut self, id: NodeId, known: &mut HashMap<NodeId, Value>) -> Value {
        let node = &self.graph[id];
        if self.needs[id.index()] == Need::Always {
            return self.float(id);
        } else if let Some(&value) = known.get(&id) {
            return value;
        }
        let operands: Vec<Value> = node.inputs.iter().map(|&input| self.work_out(input, known)).collect();
        let (left, right) = (operands[0], operands[operands.len() - 1]);
        let value = match node.op {
            Op::Checked(ir::IntOp::Add) | Op::Float(ir::FloatOp::Add) => self.builder.ins().fadd(left, right),
            Op::Checked(ir::IntOp::Subtract) | Op::Float(ir::FloatOp::Subtract) => self.builder.ins().fsub(left, right),
            Op::Checked(_) | Op::Float(ir::FloatOp::Multiply) => self.builder.ins().fmul(left, right),
            Op::Float(_) => self.builder.ins().fdiv(left, right),
            Op::Unsigned => self.float_operation(node),
            _ => left,
        };
        known.insert(id, value);
        value
    }
}
