//! Puts off each allocation until the cell escapes, which on many paths is never.
//!
//! Until then the cell is *virtual*: its words are values of the graph, loads and stores are gone, and exits are told
//! how to make it. Where it escapes it is allocated with the words that it has by then, so a constructor's stores and
//! shape changes fold into one allocation, with no barrier. A cell that is virtual on entry to a loop stays so, unless
//! it turns out to escape inside; the pass then starts again, and allocates it first.

mod phis;

use crate::ir::*;
use hashbrown::{HashMap, HashSet};
use std::rc::Rc;

/// The most virtual cells on one path.
const MAX_CELLS: usize = 48;
const MAX_ATTEMPTS: usize = 4;
/// The most elements among which an index that varies picks.
const MAX_PICKED: usize = 6;

#[derive(Clone, PartialEq)]
enum Cell {
    Virtual(Layout, Rc<Vec<NodeId>>),
    Allocated(NodeId),
}

/// The cells that a path has passed, by their original allocation.
type Cells = Vec<(NodeId, Cell)>;

/// Says whether the graph had any allocation.
pub fn run(graph: &mut Graph) -> bool {
    let mut placed = graph.order.iter().flat_map(|&block| &graph[block].nodes);
    if !placed.any(|&node| matches!(graph[node].op, Op::Allocate(_))) {
        return false;
    }
    let (last_uses, mut escapes) = (last_uses(graph), HashSet::new());
    for attempt in 1.. {
        let mut pass = Pass {
            graph: graph.clone(),
            last_uses: last_uses.clone(),
            escapes: &mut escapes,
            gives_up: attempt == MAX_ATTEMPTS,
            failed: false,
            replacements: Replacements::default(),
            at_end: vec![None; graph.blocks.len()],
            at_header: HashMap::new(),
            carried: HashMap::new(),
            original_phis: vec![],
            cells: vec![],
            block: BlockId(0),
            snapshot: None,
        };
        graph.order.iter().enumerate().for_each(|(position, &block)| pass.visit(position, block));
        if !pass.failed {
            pass.graph.apply(&pass.replacements);
            *graph = pass.graph;
            break;
        }
    }
    true
}

/// For each node, a position in the order of blocks after which nothing refers to it.
fn last_uses(graph: &Graph) -> Vec<usize> {
    let mut last = vec![0; graph.nodes.len()];
    for (position, &block) in graph.order.iter().enumerate() {
        // A loop's entry state belongs to the edge that leads in.
        for used in graph[block].header.iter().flat_map(|header| graph.state_values(header.entry)) {
            last[used.index()] = position - 1;
        }
        let mut states: Vec<_> = graph[block].nodes.iter().filter_map(|&node| graph[node].state).collect();
        states.dedup();
        let passed = graph[block].successors.iter().flat_map(|&next| {
            let edges = graph[next].predecessors.iter().enumerate().filter(move |(_, from)| **from == block);
            edges.flat_map(move |(edge, _)| graph[next].phis.iter().map(move |&phi| graph[phi].inputs[edge]))
        });
        let inputs = graph[block].nodes.iter().flat_map(|&node| graph[node].inputs.iter().copied()).chain(passed);
        let saved = states.into_iter().flat_map(|state| graph.state_values(state));
        inputs.chain(saved).for_each(|used| last[used.index()] = position);
    }
    last
}

/// These nodes, and the cells that they lead to.
fn reachable(cells: &Cells, mut used: Vec<NodeId>) -> Vec<NodeId> {
    let is_cell = |node: &NodeId| cells.iter().any(|cell| cell.0 == *node);
    let mut next = 0;
    while let Some(&node) = used.get(next) {
        if let Some((_, Cell::Virtual(_, words))) = cells.iter().find(|cell| cell.0 == node) {
            let inner: Vec<_> = words.iter().copied().filter(|word| is_cell(word) && !used.contains(word)).collect();
            used.extend(inner);
        }
        next += 1;
    }
    used.sort();
    used.dedup();
    used
}

struct Pass<'a> {
    graph: Graph,
    last_uses: Vec<usize>,
    /// The cells that must be allocated before the loop with this header.
    escapes: &'a mut HashSet<(BlockId, NodeId)>,
    /// Keeps no cell virtual across a loop, which cannot fail.
    gives_up: bool,
    failed: bool,
    replacements: Replacements,
    at_end: Vec<Option<Cells>>,
    at_header: HashMap<BlockId, Cells>,
    carried: HashMap<BlockId, Vec<phis::Carried>>,
    /// The phis that the current block had before the pass.
    original_phis: Vec<NodeId>,
    cells: Cells,
    block: BlockId,
    /// The last state that was rewritten and what it became, unless a cell has changed since.
    snapshot: Option<(StateId, StateId)>,
}

impl Pass<'_> {
    fn cell(&self, node: NodeId) -> Option<&Cell> {
        self.cells.iter().find(|cell| cell.0 == node).map(|cell| &cell.1)
    }

    fn set(&mut self, node: NodeId, cell: Cell) {
        self.snapshot = None;
        match self.cells.iter_mut().find(|cell| cell.0 == node) {
            Some(known) => known.1 = cell,
            None => self.cells.push((node, cell)),
        }
    }

    fn push(&mut self, node: Node) -> NodeId {
        let id = self.graph.add(node);
        let nodes = &self.graph[self.block].nodes;
        match nodes.last().is_some_and(|&last| self.graph[last].op.role() == Role::End) {
            true => self.graph.insert_before_end(self.block, id),
            false => self.graph[self.block].nodes.push(id),
        }
        id
    }

    /// The value that stands for a node where it is really needed.
    fn escape(&mut self, node: NodeId) -> NodeId {
        let node = self.replacements.get(node);
        let (layout, words) = match self.cell(node).cloned() {
            None => return node,
            Some(Cell::Allocated(allocated)) => return allocated,
            Some(Cell::Virtual(layout, words)) => (layout, words),
        };
        let origin = self.graph[node].origin;
        let (mut inputs, mut late) = (Inputs::new(), vec![]);
        // A word that may lead back to this cell is stored afterwards. Parents and scopes never do by themselves.
        let refers_back = |pass: &Self, word| layout.kind != windlass_vm::Kind::Closure && pass.reaches(word, node);
        for (index, &word) in words.iter().enumerate() {
            let is_late = refers_back(self, word) && !(layout.kind == windlass_vm::Kind::Scope && index == 0);
            late.extend(is_late.then_some((index, word)));
            inputs.push(if is_late { self.graph.immediate(windlass_vm::Value::UNDEFINED) } else { word });
        }
        self.set(node, Cell::Virtual(layout, Rc::new(inputs.to_vec())));
        inputs.iter_mut().for_each(|input| *input = self.escape(*input));
        let allocated = match self.cell(node) {
            Some(&Cell::Allocated(meanwhile)) => meanwhile,
            _ => self.push(Node::new(Op::Allocate(layout), &inputs, origin)),
        };
        self.set(node, Cell::Allocated(allocated));
        for (index, word) in late {
            let field = Field::mutable("word", index + 1, Regions::all());
            let value = self.escape(word);
            self.push(Node::new(Op::Store(field), &[allocated, value], origin));
        }
        allocated
    }

    /// Whether virtual cells lead from one node to another.
    fn reaches(&self, from: NodeId, target: NodeId) -> bool {
        let (mut seen, mut pending) = (vec![], vec![from]);
        while let Some(node) = pending.pop() {
            if let Some(Cell::Virtual(_, words)) = self.cell(node).filter(|_| !seen.contains(&node)) {
                seen.push(node);
                pending.extend(words.iter());
            }
        }
        seen.contains(&target)
    }

    fn describe(&mut self, node: NodeId, described: &mut HashMap<NodeId, NodeId>) -> NodeId {
        let node = self.replacements.get(node);
        match (self.cell(node).cloned(), described.get(&node)) {
            (None, _) => node,
            (Some(Cell::Allocated(value)), _) | (_, Some(&value)) => value,
            (Some(Cell::Virtual(layout, words)), None) => {
                let id = self.graph.add(Node::new(Op::Virtual(layout), &[], OriginId(0)));
                described.insert(node, id);
                self.graph[id].inputs = words.iter().map(|&word| self.describe(word, described)).collect();
                id
            }
        }
    }

    fn rewrite_frames(&mut self, id: StateId, described: &mut HashMap<NodeId, NodeId>) -> StateId {
        let mut state = self.graph[id].clone();
        state.caller = state.caller.map(|caller| self.rewrite_frames(caller, described));
        state.values.iter_mut().for_each(|(_, value)| *value = self.describe(*value, described));
        if state == self.graph[id] { id } else { self.graph.add_state(state) }
    }

    fn rewrite(&mut self, state: StateId) -> StateId {
        match self.snapshot {
            _ if self.cells.is_empty() => state,
            Some((old, new)) if old == state => new,
            _ => {
                let new = self.rewrite_frames(state, &mut HashMap::new());
                self.snapshot = Some((state, new));
                new
            }
        }
    }

    /// Works at the end of a block that was visited.
    fn at_end_of<T>(&mut self, block: BlockId, work: impl FnOnce(&mut Self) -> T) -> T {
        let cells = self.at_end[block.index()].take().expect("the block was visited");
        let outer = (std::mem::replace(&mut self.block, block), std::mem::replace(&mut self.cells, cells));
        self.snapshot = None;
        let result = work(self);
        self.at_end[block.index()] = Some(std::mem::replace(&mut self.cells, outer.1));
        (self.block, self.snapshot) = (outer.0, None);
        result
    }

    /// Makes the phi inputs of one edge real.
    fn cross(&mut self, from: BlockId, to: BlockId) {
        let edge = self.graph[to].predecessors.iter().position(|&it| it == from).expect("they are linked");
        self.at_end_of(from, |pass| {
            for phi in pass.graph[to].phis.clone() {
                if let Some(&input) = pass.graph[phi].inputs.get(edge) {
                    pass.graph[phi].inputs[edge] = pass.escape(input);
                }
            }
        });
    }

    fn phi(&mut self, inputs: &[NodeId], like: NodeId) -> NodeId {
        let phi = self.graph.add(Node::new(Op::Phi, inputs, self.graph[like].origin));
        self.graph[self.block].phis.push(phi);
        phi
    }

    fn visit(&mut self, position: usize, block: BlockId) {
        (self.block, self.snapshot) = (block, None);
        let entries = self.graph.entries(block).to_vec();
        self.original_phis = self.graph[block].phis.clone();
        let joined = match entries[..] {
            [from] if self.graph[block].header.is_some() => self.carry_cells(position, from),
            [] | [_] => vec![],
            _ => self.join_cells(position, &entries),
        };
        entries.iter().for_each(|&from| self.cross(from, block));
        self.cells = match entries[..] {
            [] => vec![],
            [from] if self.graph[block].header.is_some() => self.enter_loop(position, from),
            [from] => self.at_end[from.index()].clone().unwrap_or_default(),
            _ => self.merge(position, &entries),
        };
        self.cells.extend(joined);
        for id in std::mem::take(&mut self.graph[block].nodes) {
            if !self.absorb(id) {
                self.graph[id].inputs = self.graph[id].inputs.clone().into_iter().map(|it| self.escape(it)).collect();
                self.graph[id].state = self.graph[id].state.map(|state| self.rewrite(state));
                self.graph[block].nodes.push(id);
            }
        }
        self.at_end[block.index()] = Some(std::mem::take(&mut self.cells));
        if let [next] = self.graph[block].successors[..]
            && let Some(assumed) = self.at_header.remove(&next)
        {
            self.close_loop(next, assumed);
        }
    }

    /// Does to a virtual cell what the node would, if it can.
    fn absorb(&mut self, id: NodeId) -> bool {
        let inputs: Inputs = self.graph[id].inputs.iter().map(|&input| self.replacements.get(input)).collect();
        let op = self.graph[id].op;
        if let Op::Allocate(layout) = op {
            let has_room = self.cells.iter().filter(|cell| matches!(cell.1, Cell::Virtual(..))).count() < MAX_CELLS;
            if has_room {
                self.set(id, Cell::Virtual(layout, Rc::new(inputs.to_vec())));
            }
            return has_room;
        }
        let Some(Cell::Virtual(mut layout, mut words)) = inputs.first().and_then(|&it| self.cell(it)).cloned() else {
            return false;
        };
        let input = |field: Field| field.input().filter(|&index| index < words.len());
        match op {
            Op::Load(field) => {
                let tag = (field.offset == 0).then(|| self.graph.int(layout.tag as i32));
                let value = tag.or_else(|| input(field).map(|index| words[index]));
                let Some(value) = value else { return false };
                let last_use = self.last_uses[id.index()];
                self.last_uses.resize(self.graph.nodes.len(), 0);
                self.last_uses[value.index()] = last_use.max(self.last_uses[value.index()]);
                self.replacements.set(id, value);
                return true;
            }
            Op::LoadElement
                if layout.kind == windlass_vm::Kind::Slots
                    && words.len() <= MAX_PICKED
                    && words.iter().all(|&it| self.cell(it).is_none()) =>
            {
                let ty = words.iter().map(|&word| self.graph[word].ty).collect::<Type>();
                let pick = self
                    .push(Node::new(Op::Pick, &[&inputs[1..], &words[..]].concat(), self.graph[id].origin).typed(ty));
                self.replacements.set(id, pick);
                return true;
            }
            Op::Guard(Test::Shape(shapes), true) => return layout.shapes().is_some() && shapes.contains(layout.tag),
            Op::Guard(Test::Is(ty), when) => return Type::of_kind(layout.kind).is(ty) == when,
            Op::StoreShape(shapes) => (layout.tag, layout.stable) = (shapes.ids().sum(), shapes.stable),
            Op::Store(field) => match input(field) {
                Some(index) => Rc::make_mut(&mut words)[index] = inputs[1],
                None => return false,
            },
            _ => return false,
        }
        self.set(inputs[0], Cell::Virtual(layout, words));
        true
    }

    /// The one value that stands for a value on each edge.
    fn join_words(&mut self, entries: &[BlockId], values: &[NodeId], like: NodeId) -> NodeId {
        if values.iter().all(|&value| value == values[0]) {
            return values[0];
        }
        let inputs = self.on_edges(entries, values);
        self.phi(&inputs, like)
    }

    /// Makes a value real on each edge.
    fn on_edges(&mut self, entries: &[BlockId], values: &[NodeId]) -> Inputs {
        values.iter().zip(entries).map(|(&it, &from)| self.at_end_of(from, |pass| pass.escape(it))).collect()
    }

    /// The cells of a path that later blocks may still refer to.
    fn still_used(&self, cells: &Cells, position: usize) -> Vec<NodeId> {
        let is_used = |node: &NodeId| self.last_uses.get(node.index()).is_some_and(|&last| last >= position);
        reachable(cells, cells.iter().map(|cell| cell.0).filter(is_used).collect())
    }

    fn merge(&mut self, position: usize, entries: &[BlockId]) -> Cells {
        let versions = |pass: &Self, node: NodeId| -> Option<Vec<Cell>> {
            let of = |from: &BlockId| pass.at_end[from.index()].iter().flatten().find(|cell| cell.0 == node).cloned();
            entries.iter().map(|from| of(from).map(|cell| cell.1)).collect()
        };
        let mut common: Vec<NodeId> = vec![];
        for from in entries {
            common.extend(self.still_used(self.at_end[from.index()].as_ref().expect("it was visited"), position));
        }
        common.sort();
        common.dedup();
        common.retain(|&node| versions(self, node).is_some());

        // Allocating one cell allocates those that it refers to, so this goes on until the paths agree.
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &node in &common {
                let cells = versions(self, node).unwrap_or_default();
                for (cell, &from) in cells.iter().zip(entries) {
                    let Cell::Virtual(layout, words) = cell else { continue };
                    let agrees = |other: &Cell| matches!(other, Cell::Virtual(theirs, _) if theirs == layout);
                    let differs = |index: usize| {
                        cells.iter().any(|other| matches!(other, Cell::Virtual(_, it) if it[index] != words[index]))
                    };
                    let needed: Vec<NodeId> = match cells.iter().all(agrees) {
                        true => (0..words.len()).filter(|&index| differs(index)).map(|index| words[index]).collect(),
                        false => vec![node],
                    };
                    self.at_end_of(from, |pass| {
                        changed |= needed.iter().any(|&it| matches!(pass.cell(it), Some(Cell::Virtual(..))));
                        needed.iter().for_each(|&it| _ = pass.escape(it));
                    });
                }
            }
        }
        let mut merged = vec![];
        for node in common {
            let cells = versions(self, node).unwrap_or_default();
            let mut join = |values: Vec<NodeId>| self.join_words(entries, &values, node);
            let word = |index: usize| {
                let of = |cell: &Cell| match cell {
                    Cell::Virtual(_, words) => words[index],
                    Cell::Allocated(allocated) => *allocated,
                };
                cells.iter().map(of).collect()
            };
            merged.push(match &cells[0] {
                Cell::Allocated(_) => (node, Cell::Allocated(join(word(0)))),
                Cell::Virtual(layout, words) => {
                    (node, Cell::Virtual(*layout, Rc::new((0..words.len()).map(|index| join(word(index))).collect())))
                }
            });
        }
        merged
    }

    /// Gives a phi to each word of a virtual cell that the loop may store to.
    fn enter_loop(&mut self, position: usize, from: BlockId) -> Cells {
        let header = self.block;
        let used = self.still_used(self.at_end[from.index()].as_ref().expect("it was visited"), position);
        let mut stored: HashSet<(Option<NodeId>, usize)> = HashSet::new();
        for block in if used.is_empty() { vec![] } else { self.graph.loop_blocks(header) } {
            for node in self.graph[block].nodes.iter().map(|&node| &self.graph[node]) {
                let Op::Store(field) = node.op else { continue };
                let target = self.replacements.get(node.inputs[0]);
                let target = match self.graph[target].op {
                    Op::Allocate(_) | Op::Phi => Some(target),
                    Op::Load(_) => None,
                    _ => continue,
                };
                stored.extend(field.input().map(|index| (target, index)));
            }
        }
        let varies =
            |node: NodeId, index: usize| stored.contains(&(Some(node), index)) || stored.contains(&(None, index));
        let (mut cells, entry) = self.at_end_of(from, |pass| {
            for &node in &used {
                if pass.gives_up || pass.escapes.contains(&(header, node)) {
                    pass.escape(node);
                } else if let Some(Cell::Virtual(_, words)) = pass.cell(node).cloned() {
                    (0..words.len())
                        .filter(|&index| varies(node, index))
                        .for_each(|index| _ = pass.escape(words[index]));
                }
            }
            (pass.cells.clone(), pass.graph[header].header.map(|header| pass.rewrite(header.entry)))
        });
        self.graph[header].header.iter_mut().zip(entry).for_each(|(header, entry)| header.entry = entry);
        cells.retain(|cell| used.contains(&cell.0));
        for (node, cell) in &mut cells {
            let Cell::Virtual(_, words) = cell else { continue };
            for (_, word) in Rc::make_mut(words).iter_mut().enumerate().filter(|&(index, _)| varies(*node, index)) {
                let start = self.at_end_of(from, |pass| pass.escape(*word));
                *word = self.phi(&[start], *node);
            }
        }
        // The back edge needs to know what became of each, even after its last use.
        let latch = self.graph[header].predecessors[1];
        let end = self.graph.order.iter().position(|&block| block == latch).unwrap_or(position);
        self.last_uses.resize(self.graph.nodes.len(), 0);
        used.iter().for_each(|node| self.last_uses[node.index()] = end.max(self.last_uses[node.index()]));
        self.at_header.insert(header, cells.clone());
        cells
    }

    fn close_loop(&mut self, header: BlockId, assumed: Cells) {
        let latch = self.block;
        self.cross(latch, header);
        self.at_end_of(latch, |pass| {
            for (node, cell) in &assumed {
                let (Cell::Virtual(_, before), Some(Cell::Virtual(_, after))) = (cell, pass.cell(*node).cloned())
                else {
                    continue;
                };
                for (&phi, &word) in before.iter().zip(after.iter()) {
                    if pass.graph[header].phis.contains(&phi) && pass.graph[phi].inputs.len() == 1 {
                        let input = pass.escape(word);
                        pass.graph[phi].inputs.push(input);
                    }
                }
            }
            for (node, cell) in &assumed {
                let is_phi = |word: &NodeId| pass.graph[header].phis.contains(word);
                let holds = match (cell, pass.cell(*node)) {
                    (Cell::Virtual(layout, before), Some(Cell::Virtual(still, after))) => {
                        layout == still && before.iter().zip(after.iter()).all(|(old, new)| old == new || is_phi(old))
                    }
                    (before, _) => matches!(before, Cell::Allocated(_)),
                };
                if !holds {
                    pass.escapes.insert((header, *node));
                    pass.failed = true;
                }
            }
        });
        self.close_carried(header, &assumed);
    }
}
