//! A typed graph in static single assignment form. It holds heap addresses as plain numbers, so the compiler thread
//! can work on it without touching the heap.
//!
//! Blocks are listed so that every edge goes forward, except the one back edge of each loop. No edge leads from a
//! block with several successors to one with several predecessors. No node boxes a value: lowering does that at each
//! use that wants a tagged word.

mod memory;
mod op;
mod print;
mod types;
mod verify;

pub use memory::{Field, Layout, Regions, Width};
pub use op::{Callee, FloatOp, IntOp, Keys, Op, Reason, Role, Test};
pub use types::{Range, Rep, Shapes, Type};

use hashbrown::{HashMap, HashSet};
use smallvec::SmallVec;
use windlass_bytecode::Register;
use windlass_vm::Value;
use windlass_vm::frame::CallKind;

macro_rules! ids {
    ($($id:ident => $list:ident: $item:ty),*) => {$(
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug, Default)]
        pub struct $id(pub u32);

        impl $id {
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl std::ops::Index<$id> for Graph {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$list[id.index()]
            }
        }

        impl std::ops::IndexMut<$id> for Graph {
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$list[id.index()]
            }
        }
    )*};
}
ids!(NodeId => nodes: Node, BlockId => blocks: Block, StateId => states: State, OriginId => origins: Origin);

pub type Inputs = SmallVec<[NodeId; 4]>;

#[derive(Clone)]
pub struct Node {
    pub op: Op,
    pub inputs: Inputs,
    pub rep: Rep,
    pub ty: Type,
    pub range: Range,
    /// What is known of the first two inputs where the node stands.
    pub given: [Type; 2],
    /// Where the interpreter goes on if the node fails.
    pub state: Option<StateId>,
    pub reason: Reason,
    pub origin: OriginId,
}

impl Node {
    pub fn new(op: Op, inputs: &[NodeId], origin: OriginId) -> Node {
        use Op::*;
        let (rep, ty) = match op {
            Test(..) | TryStore(_) => (Rep::Bool, Type::BOOLEAN),
            ToInt32 | ToExactInt32 | Truncate | Int(_) | Checked(_) | CharCode | ElementKind | Find(_) => {
                (Rep::Int32, Type::INT32)
            }
            AsDouble => (Rep::Float64, Type::DOUBLE),
            ToFloat64 | ToNumber | Unsigned | Float(_) | LoadTyped(_) | LoadView(..) => (Rep::Float64, Type::NUMBER),
            Load(field) if field.rep() == Rep::Int32 => (Rep::Int32, Type::INT32),
            Load(field) => (field.rep(), Type::ANY),
            Virtual(layout) | Allocate(layout) => (Rep::Tagged, Type::of_kind(layout.kind)),
            CharString | TypeOf | Rope => (Rep::Tagged, Type::STRING),
            ShapeOf => (Rep::Tagged, Type::INTERNAL),
            Inherits => (Rep::Tagged, Type::BOOLEAN | Type::HOLE),
            Scratch => (Rep::Word, Type::ANY),
            Constant(_)
            | Parameter(_)
            | FrameRegister(_)
            | Phi
            | Box
            | Pick
            | LoadElement
            | LoadInline
            | LookUp
            | Call { .. } => (Rep::Tagged, Type::ANY),
            Guard(..) | Store(_) | StoreShape(_) | StoreElement | NoteElement | StoreTyped(_) | StoreView(..)
            | Poll | Jump | Branch(_) | Switch | Return | Unwind | Exit => (Rep::None, Type::empty()),
        };
        let range = if let Load(field) = op { field.range() } else { Range::ALL };
        let (given, reason) = ([Type::ANY; 2], Reason::WrongType);
        Node { op, inputs: inputs.into(), rep, ty, range, given, state: None, reason, origin }
    }

    pub fn typed(self, ty: Type) -> Node {
        Node { ty, ..self }
    }

    /// Whether its origin tells a reader anything.
    pub fn has_source(&self) -> bool {
        !matches!(self.op, Op::Parameter(_) | Op::FrameRegister(_) | Op::Phi | Op::Jump)
    }

    /// Whether the node must stay although nothing uses it.
    pub fn is_required(&self) -> bool {
        match self.op.role() {
            Role::Guard | Role::Effect | Role::End => true,
            Role::Conversion => self.state.is_some(),
            Role::Floating | Role::Fixed | Role::Pure => false,
        }
    }
}

#[derive(Clone, Default)]
pub struct Block {
    pub phis: Vec<NodeId>,
    /// The last one ends the block.
    pub nodes: Vec<NodeId>,
    pub predecessors: SmallVec<[BlockId; 2]>,
    pub successors: SmallVec<[BlockId; 2]>,
    pub cold: bool,
    /// A loop's header is entered from its first predecessor. The second is its back edge.
    pub header: Option<LoopHeader>,
    depth: u32,
    dominator: BlockId,
    /// A further dominator, spaced so that any is found in logarithmic time.
    skip: BlockId,
}

#[derive(Clone, Copy)]
pub struct LoopHeader {
    /// The state on entry, for the checks that move in front of the loop.
    pub entry: StateId,
    /// The loop's back edge, at which their failures are noted.
    pub origin: OriginId,
    pub hoists_guards: bool,
    /// The narrowest type that a variable may be assumed to start with.
    pub assumable: Option<Type>,
}

/// An instruction of a function that may be inlined.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Origin {
    /// The address of the function's info.
    pub function: usize,
    pub offset: u32,
    pub caller: Option<OriginId>,
}

/// What the interpreter needs to go on with one frame.
#[derive(Clone, PartialEq)]
pub struct State {
    pub caller: Option<StateId>,
    pub offset: u32,
    /// How the frame was called, and the caller's register for its result.
    pub link: (CallKind, Register),
    /// The register that takes the pending exception, if the frame goes on at a handler.
    pub catches: Option<Register>,
    pub values: Vec<(Register, NodeId)>,
}

/// How the code is entered.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub enum Convention {
    /// `(callee, this, arguments…, vm)`
    Direct(u16),
    /// `(vm, callee, this, count, arguments)`
    Generic,
    /// `(vm, coroutine, value, mode)`
    Resume,
    /// `(vm, frame)`
    #[default]
    Frame,
}

#[derive(Clone, Default)]
pub struct Graph {
    pub nodes: Vec<Node>,
    pub blocks: Vec<Block>,
    /// The blocks that can be reached.
    pub order: Vec<BlockId>,
    pub states: Vec<State>,
    pub origins: Vec<Origin>,
    pub convention: Convention,
    /// The constants that are interned strings, and so their own keys.
    pub names: HashSet<NodeId>,
    constants: HashMap<(u64, Rep), NodeId>,
}

impl Graph {
    pub fn add(&mut self, node: Node) -> NodeId {
        self.nodes.push(node);
        NodeId(self.nodes.len() as u32 - 1)
    }

    pub fn add_block(&mut self) -> BlockId {
        self.blocks.push(Block::default());
        BlockId(self.blocks.len() as u32 - 1)
    }

    pub fn add_state(&mut self, state: State) -> StateId {
        if self.states.last() != Some(&state) {
            self.states.push(state);
        }
        StateId(self.states.len() as u32 - 1)
    }

    pub fn link(&mut self, from: BlockId, to: BlockId) {
        self[from].successors.push(to);
        self[to].predecessors.push(from);
    }

    /// The node that ends a block.
    pub fn end(&self, block: BlockId) -> NodeId {
        *self[block].nodes.last().expect("the block is finished")
    }

    /// Adds a node to a finished block.
    pub fn insert_before_end(&mut self, block: BlockId, node: NodeId) {
        let nodes = &mut self[block].nodes;
        nodes.insert(nodes.len() - 1, node);
    }

    pub fn constant(&mut self, bits: u64, rep: Rep, ty: Type) -> NodeId {
        if let Some(&known) = self.constants.get(&(bits, rep)) {
            return known;
        }
        let range = if rep == Rep::Int32 { Range::new((bits as i32).into(), (bits as i32).into()) } else { Range::ALL };
        let node = self.add(Node { rep, ty, range, ..Node::new(Op::Constant(bits), &[], OriginId(0)) });
        self.constants.insert((bits, rep), node);
        node
    }

    pub fn int(&mut self, value: i32) -> NodeId {
        self.constant(u64::from(value as u32), Rep::Int32, Type::INT32)
    }

    /// A number that is boxed as an int32 if it is one.
    pub fn float(&mut self, value: f64) -> NodeId {
        let value = if value.is_nan() { f64::NAN } else { value };
        self.constant(value.to_bits(), Rep::Float64, Type::of(value.into()))
    }

    pub fn boolean(&mut self, value: bool) -> NodeId {
        self.constant(value.into(), Rep::Bool, Type::BOOLEAN)
    }

    pub fn word(&mut self, bits: u64) -> NodeId {
        self.constant(bits, Rep::Word, Type::ANY)
    }

    /// A value that is no cell.
    pub fn immediate(&mut self, value: Value) -> NodeId {
        match (value.as_int32(), value.as_number(), value.as_boolean()) {
            (Some(int), ..) => self.int(int),
            (_, Some(number), _) => self.float(number),
            (.., Some(boolean)) => self.boolean(boolean),
            _ => self.constant(value.bits(), Rep::Tagged, Type::of(value)),
        }
    }

    /// The number, if the node is a constant one.
    pub fn number_of(&self, node: NodeId) -> Option<f64> {
        match (self[node].op, self[node].rep) {
            (Op::Constant(bits), Rep::Int32) => Some((bits as i32).into()),
            (Op::Constant(bits), Rep::Float64) => Some(f64::from_bits(bits)),
            _ => None,
        }
    }

    pub fn int_of(&self, node: NodeId) -> Option<i32> {
        self.number_of(node).filter(|_| self[node].rep == Rep::Int32).map(|number| number as i32)
    }

    /// The boxed word of a constant.
    pub fn boxed_constant(&self, node: NodeId) -> Option<u64> {
        let Op::Constant(bits) = self[node].op else { return None };
        Some(match (self.number_of(node), self[node].rep) {
            (Some(number), _) => Value::from(number).bits(),
            (_, Rep::Bool) => Value::from(bits != 0).bits(),
            _ => bits,
        })
    }

    /// The values of a state and of its callers' states.
    pub fn state_values(&self, state: StateId) -> impl Iterator<Item = NodeId> {
        let frames = std::iter::successors(Some(state), |&state| self[state].caller);
        frames.flat_map(|state| self[state].values.iter().map(|&(_, value)| value))
    }

    /// The predecessors, without a back edge.
    pub fn entries(&self, block: BlockId) -> &[BlockId] {
        let all = &self[block].predecessors[..];
        if self[block].header.is_some() { &all[..all.len().min(1)] } else { all }
    }

    /// Places a block in the dominator tree, in which its entries already are.
    pub fn find_dominator(&mut self, block: BlockId) {
        let common = |mut common: BlockId, other: BlockId| {
            while !self.dominates(common, other) {
                common = self[common].dominator;
            }
            common
        };
        let Some(dominator) = self.entries(block).iter().copied().reduce(common) else { return };
        let (depth, first) = (self[dominator].depth, self[dominator].skip);
        let even = depth - self[first].depth == self[first].depth - self[self[first].skip].depth;
        let skip = if even { self[first].skip } else { dominator };
        let block = &mut self[block];
        (block.dominator, block.depth, block.skip) = (dominator, depth + 1, skip);
    }

    pub fn dominates(&self, upper: BlockId, mut lower: BlockId) -> bool {
        let depth = self[upper].depth;
        while self[lower].depth > depth {
            let skip = self[lower].skip;
            lower = if self[skip].depth >= depth { skip } else { self[lower].dominator };
        }
        lower == upper
    }

    /// The blocks of the loop with this header, in order.
    pub fn loop_blocks(&self, header: BlockId) -> Vec<BlockId> {
        let mut inside = vec![false; self.blocks.len()];
        inside[header.index()] = true;
        let mut pending = self[header].predecessors[1..].to_vec();
        while let Some(block) = pending.pop() {
            if !std::mem::replace(&mut inside[block.index()], true) {
                pending.extend(&self[block].predecessors);
            }
        }
        self.order.iter().copied().filter(|block| inside[block.index()]).collect()
    }

    /// How many loops each block is in.
    pub fn loop_depths(&self) -> Vec<u16> {
        let mut depths = vec![0; self.blocks.len()];
        let headers = self.order.iter().filter(|&&block| self[block].header.is_some());
        headers.flat_map(|&header| self.loop_blocks(header)).for_each(|block| depths[block.index()] += 1);
        depths
    }

    /// Makes all uses of each replaced node uses of its replacement.
    pub fn apply(&mut self, replacements: &Replacements) {
        let inputs = self.nodes.iter_mut().flat_map(|node| &mut node.inputs);
        let values = self.states.iter_mut().flat_map(|state| &mut state.values).map(|(_, value)| value);
        inputs.chain(values).for_each(|node| *node = replacements.get(*node));
    }
}

/// The nodes that a pass has found to be others.
#[derive(Default)]
pub struct Replacements(Vec<Option<NodeId>>);

impl Replacements {
    pub fn get(&self, mut node: NodeId) -> NodeId {
        while let Some(&Some(next)) = self.0.get(node.index()) {
            node = next;
        }
        node
    }

    pub fn set(&mut self, node: NodeId, replacement: NodeId) {
        if self.0.len() <= node.index() {
            self.0.resize(node.index() + 1, None);
        }
        self.0[node.index()] = (node != replacement).then_some(replacement);
    }
}
