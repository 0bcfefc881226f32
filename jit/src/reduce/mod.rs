//! Adds nodes to a block, leaving out what is already known. Both the graph builder and the simplifier go through
//! here, so constant folding, value numbering and the removal of checks and loads are written once.
//!
//! Facts about values hold in all the blocks that the one where they were learnt dominates. Facts about the heap
//! belong to a path.

mod conditions;
mod memory;
mod numbers;

pub use memory::Memory;

use crate::ir::*;
use hashbrown::HashMap;
use memory::Place;
use smallvec::SmallVec;

#[derive(Clone, Copy)]
struct Refinement {
    block: BlockId,
    ty: Type,
    range: Range,
}

type Operands = (Option<NodeId>, Option<NodeId>);

fn operands(inputs: &[NodeId]) -> Operands {
    (inputs.first().copied(), inputs.get(1).copied())
}

pub struct Reducer {
    pub graph: Graph,
    pub block: BlockId,
    pub memory: Memory,
    /// Lets comparisons narrow ranges. What follows from that holds only where it stands, so nothing may move later.
    narrows_ranges: bool,
    values: HashMap<(Op, Operands), (BlockId, NodeId)>,
    outcomes: HashMap<(Test, Operands), (BlockId, bool)>,
    refinements: HashMap<NodeId, SmallVec<[Refinement; 1]>>,
}

impl Reducer {
    pub fn new(graph: Graph, narrows_ranges: bool) -> Reducer {
        let (values, outcomes, refinements) = Default::default();
        Reducer { graph, block: BlockId(0), memory: Memory::default(), narrows_ranges, values, outcomes, refinements }
    }

    /// Starts on a block whose entries are finished, and learns from the branch that leads to it.
    pub fn enter(&mut self, block: BlockId, memory: Memory) {
        self.graph.find_dominator(block);
        (self.block, self.memory) = (block, memory);
        if let &[from] = self.graph.entries(block)
            && let Node { op: Op::Branch(test), inputs, .. } = &self.graph[self.graph.end(from)]
        {
            self.learn(*test, &inputs.clone(), self.graph[from].successors[0] == block);
        }
    }

    fn refinement_in(&self, block: BlockId, node: NodeId) -> Refinement {
        let own = Refinement { block, ty: self.graph[node].ty, range: self.graph[node].range };
        let mut learnt = self.refinements.get(&node).into_iter().flatten().rev().take(16);
        learnt.find(|it| self.graph.dominates(it.block, block)).copied().unwrap_or(own)
    }

    pub fn type_in(&self, block: BlockId, node: NodeId) -> Type {
        self.refinement_in(block, node).ty
    }

    pub fn type_of(&self, node: NodeId) -> Type {
        self.type_in(self.block, node)
    }

    pub fn range_of(&self, node: NodeId) -> Range {
        self.refinement_in(self.block, node).range
    }

    pub fn refine(&mut self, node: NodeId, ty: Type, range: Range) {
        let old = self.refinement_in(self.block, node);
        let new = Refinement { block: self.block, ty: old.ty & ty, range: old.range.intersect(range) };
        let possible = new.range.min <= new.range.max && self.graph[node].op.role() != Role::Floating;
        if possible && (new.ty, new.range) != (old.ty, old.range) {
            self.refinements.entry(node).or_default().push(new);
        }
    }

    pub fn known_load(&self, cell: NodeId, field: Field) -> Option<NodeId> {
        self.memory.get(&self.graph, Place(Op::Load(field), cell, None))
    }

    /// Adds a new node, and gives it or what stands for it.
    pub fn emit(&mut self, node: Node) -> NodeId {
        let id = self.graph.add(node);
        self.reduce(id)
    }

    /// Adds a pure node on behalf of another.
    fn derive(&mut self, from: NodeId, op: Op, inputs: &[NodeId]) -> NodeId {
        self.emit(Node::new(op, inputs, self.graph[from].origin))
    }

    /// Notes on a node what is known of its inputs.
    pub fn annotate(&mut self, id: NodeId) {
        for index in 0..self.graph[id].inputs.len().min(2) {
            let known = self.type_of(self.graph[id].inputs[index]);
            self.graph[id].given[index] &= known;
        }
    }

    /// Adds a node that is in no block, unless it is not needed. Gives it or what stands for it.
    pub fn reduce(&mut self, id: NodeId) -> NodeId {
        self.annotate(id);
        if let Some(replacement) = self.fold(id) {
            return replacement;
        }
        let Node { op, ref inputs, .. } = self.graph[id];
        let (key, inputs) = ((op, operands(inputs)), inputs.clone());
        match op.role() {
            Role::Floating => return id,
            Role::Pure | Role::Conversion if op.reads().is_empty() => match self.values.get(&key) {
                Some(&(block, same)) if self.graph.dominates(block, self.block) && self.stands_for(same, id) => {
                    return same;
                }
                _ => drop(self.values.insert(key, (self.block, id))),
            },
            Role::Pure if op != Op::LookUp => {
                let place = Place(op, inputs[0], inputs.get(1).copied());
                match self.memory.get(&self.graph, place) {
                    Some(known) => {
                        self.refine(known, self.graph[id].ty | Type::NUMBER, Range::ALL);
                        return known;
                    }
                    None => self.memory.set(place, id),
                }
            }
            _ => {}
        }
        self.graph[self.block].nodes.push(id);
        self.follow(id, op, &inputs);
        id
    }

    /// Whether an equal computation is also boxed in a way that the node's users allow for.
    fn stands_for(&self, same: NodeId, id: NodeId) -> bool {
        self.graph[id].rep != Rep::Float64 || self.graph[same].ty.is(self.graph[id].ty)
    }

    /// Learns from a node that was added.
    fn follow(&mut self, id: NodeId, op: Op, inputs: &[NodeId]) {
        match op {
            Op::Guard(test, when) => self.learn(test, inputs, when),
            Op::ToInt32 => self.refine(inputs[0], Type::INT32, Range::ALL),
            Op::ToExactInt32 | Op::ToFloat64 => self.refine(inputs[0], Type::NUMBER, Range::ALL),
            Op::ToNumber | Op::Truncate => self.refine(inputs[0], Type::NUMBER | Type::ODDBALL, Range::ALL),
            Op::Allocate(layout) => {
                self.memory.allocate(id);
                layout.shapes().into_iter().for_each(|shapes| self.memory.set_shapes(id, shapes));
            }
            Op::Store(field) => {
                self.memory.forget_in(&self.graph, inputs[0], op.writes(), Some(field.offset));
                self.memory.set(Place(Op::Load(field), inputs[0], None), inputs[1]);
            }
            Op::StoreElement => {
                self.memory.forget_in(&self.graph, inputs[0], op.writes(), None);
                self.memory.set(Place(Op::LoadElement, inputs[0], Some(inputs[1])), inputs[2]);
            }
            Op::StoreShape(shapes) => {
                self.memory.forget_in(&self.graph, inputs[0], op.writes(), None);
                self.memory.set_shapes(inputs[0], shapes);
            }
            Op::NoteElement => self.memory.forget_in(&self.graph, inputs[0], op.writes(), None),
            _ => self.memory.forget(op.writes()),
        }
    }

    /// Gives what stands for the node, if something does, or else may simplify it in place.
    fn fold(&mut self, id: NodeId) -> Option<NodeId> {
        let Node { op, ref inputs, given, .. } = self.graph[id];
        let inputs = inputs.clone();
        match op {
            Op::Test(..) | Op::Guard(..) => {
                let holds = self.decide_node(id)?;
                (holds || op.role() == Role::Pure).then(|| self.graph.boolean(holds))
            }
            Op::ToInt32 | Op::ToExactInt32 | Op::ToFloat64 | Op::ToNumber | Op::Truncate => self.fold_conversion(id),
            Op::AsDouble => self.graph[inputs[0]].ty.is(Type::DOUBLE).then_some(inputs[0]),
            Op::Unsigned => (self.range_of(inputs[0]).min >= 0).then(|| self.derive(id, Op::ToFloat64, &inputs)),
            Op::Int(int) | Op::Checked(int) => self.fold_int(id, int),
            Op::Float(float) => self.fold_float(float, &inputs).or_else(|| self.cheapen_float(id, float)),
            Op::Box => {
                let input = &self.graph[inputs[0]];
                let settled = input.rep == Rep::Int32 || (self.narrows_ranges && input.rep == Rep::Tagged);
                (settled || !given[0].intersects(Type::NUMBER)).then_some(inputs[0])
            }
            Op::Load(field) => match self.graph[inputs[0]].op {
                Op::Allocate(layout) if field == Field::CELL_WORDS => {
                    Some(self.graph.int(layout.words(self.graph[inputs[0]].inputs.len()) as i32))
                }
                Op::Allocate(layout) if field == Field::TAG => Some(self.graph.int(layout.tag as i32)),
                Op::Allocate(_) if field.region.is_empty() => self.known_load(inputs[0], field),
                _ => None,
            },
            Op::LoadElement | Op::StoreElement => {
                let index = self.graph.int_of(inputs[1]).filter(|index| (0..1 << 20).contains(index))?;
                let (field, node) = (Field::element(index as usize), &mut self.graph[id]);
                node.op = if op == Op::LoadElement { Op::Load(field) } else { Op::Store(field) };
                node.inputs.remove(1);
                node.given[1] = Type::ANY;
                self.annotate(id);
                None
            }
            Op::NoteElement => self.fold_note(id, inputs[0], given[1]),
            Op::ElementKind => crate::runtime::element_flags(given[0]).map(|flags| self.graph.int(flags.bits().into())),
            Op::CharCode => {
                self.graph[id].range = Range::new(0, u16::MAX.into());
                (self.graph[inputs[0]].op == Op::CharString).then(|| self.graph[inputs[0]].inputs[0])
            }
            _ => None,
        }
    }

    /// An element whose kind is known changes flags that are known into constant ones.
    fn fold_note(&mut self, id: NodeId, array: NodeId, element: Type) -> Option<NodeId> {
        let added = i32::from(crate::runtime::element_flags(element)?.bits());
        if added == 0 {
            return Some(array);
        }
        let Some(old) = self.known_load(array, Field::ARRAY_KINDS).and_then(|flags| self.graph.int_of(flags)) else {
            // Flags stay, so with a constant that stands for the kind, one note serves all the stores that it dominates.
            let is_double = element.is(Type::DOUBLE);
            let sample = if is_double { self.graph.float(0.5) } else { self.graph.immediate(windlass_vm::Value::NULL) };
            (self.graph[id].inputs[1], self.graph[id].given[1]) = (sample, self.graph[sample].ty);
            let key = (Op::NoteElement, (Some(array), Some(sample)));
            if self.values.get(&key).is_some_and(|&(block, _)| self.graph.dominates(block, self.block)) {
                return Some(array);
            }
            self.values.insert(key, (self.block, id));
            return None;
        };
        if old | added == old {
            return Some(array);
        }
        let new = self.graph.int(old | added);
        Some(self.derive(id, Op::Store(Field::ARRAY_KINDS), &[array, new]))
    }
}
