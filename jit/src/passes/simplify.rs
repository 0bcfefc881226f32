//! Sends every node through the reducer again, now that each loop's effects and each phi's type are known, and drops
//! the blocks that turn out to be unreachable.

use crate::ir::*;
use crate::reduce::{Memory, Reducer};

pub fn run(graph: &mut Graph, narrows_ranges: bool) {
    let mut written = vec![Regions::empty(); graph.blocks.len()];
    for &header in graph.order.iter().filter(|&&block| graph[block].header.is_some()) {
        let nodes = graph.loop_blocks(header).into_iter().flat_map(|block| &graph[block].nodes);
        written[header.index()] = nodes.map(|&node| graph[node].op.writes()).collect();
    }
    let order = std::mem::take(&mut graph.order);
    let mut memories: Vec<Option<Memory>> = vec![None; graph.blocks.len()];
    let mut reducer = Reducer::new(std::mem::take(graph), narrows_ranges);
    let mut replacements = Replacements::default();
    for (position, &block) in order.iter().enumerate() {
        let graph = &mut reducer.graph;
        let entered = |from: &BlockId| memories[from.index()].is_some() && graph[*from].successors.contains(&block);
        let live: Vec<bool> = graph.entries(block).iter().map(entered).collect();
        if position > 0 && !live.contains(&true) {
            graph[block].successors.clear();
            continue;
        }
        keep_edges(graph, block, &live);
        let mut entries = graph.entries(block).iter().filter_map(|from| memories[from.index()].as_ref());
        let mut memory = entries.next().cloned().unwrap_or_default();
        entries.for_each(|other| memory.merge(other));
        memory.forget(written[block.index()]);
        graph.order.push(block);
        reducer.enter(block, memory);
        simplify_phis(&mut reducer, &mut replacements);
        simplify_nodes(&mut reducer, &mut replacements);
        memories[block.index()] = Some(std::mem::take(&mut reducer.memory));
    }
    *graph = reducer.graph;
    for block in graph.order.clone() {
        if graph[block].header.is_some() && !graph[graph[block].predecessors[1]].successors.contains(&block) {
            keep_edges(graph, block, &[true, false]);
            graph[block].header = None;
        }
    }
    graph.apply(&replacements);
}

/// Drops the edges into a block that are not live, with their inputs to its phis.
fn keep_edges(graph: &mut Graph, block: BlockId, live: &[bool]) {
    if live.contains(&false) {
        let flags = || live.iter().copied().chain(std::iter::repeat(true));
        let mut keep = flags();
        graph[block].predecessors.retain(|_| keep.next() == Some(true));
        for phi in graph[block].phis.clone() {
            let mut keep = flags();
            graph[phi].inputs.retain(|_| keep.next() == Some(true));
        }
    }
}

fn simplify_phis(reducer: &mut Reducer, replacements: &mut Replacements) {
    let (block, graph) = (reducer.block, &mut reducer.graph);
    let mut phis = std::mem::take(&mut graph[block].phis);
    phis.retain(|&phi| {
        let inputs: Inputs = graph[phi].inputs.iter().map(|&input| replacements.get(input)).collect();
        if inputs.iter().all(|&input| input == inputs[0] || input == phi) && graph[inputs[0]].rep == graph[phi].rep {
            replacements.set(phi, inputs[0]);
            return false;
        } else if graph[phi].rep == Rep::Int32 {
            graph[phi].range = match graph[block].header {
                Some(_) => induction_range(graph, phi, inputs[0], inputs[1]),
                None => inputs.iter().map(|&input| graph[input].range).reduce(Range::union).unwrap_or(Range::ALL),
            };
        }
        true
    });
    graph[block].phis = phis;
}

/// A variable that only moves one way, and never overflows, stays on that side of where it started.
fn induction_range(graph: &Graph, phi: NodeId, start: NodeId, next: NodeId) -> Range {
    let (start, mut step, mut link) = (graph[start].range, Range::new(0, 0), next);
    // An unrolled loop takes several steps.
    while link != phi {
        let node = &graph[link];
        let Op::Checked(op @ (IntOp::Add | IntOp::Subtract)) = node.op else { return start.union(graph[next].range) };
        let by = graph[node.inputs[1]].range;
        step = step.union(if op == IntOp::Add { by } else { Range::new(-by.max, -by.min) });
        link = node.inputs[0];
    }
    Range::new(
        if step.min >= 0 { start.min } else { Range::ALL.min },
        if step.max <= 0 { start.max } else { Range::ALL.max },
    )
}

fn simplify_nodes(reducer: &mut Reducer, replacements: &mut Replacements) {
    let block = reducer.block;
    for id in std::mem::take(&mut reducer.graph[block].nodes) {
        reducer.graph[id].inputs.iter_mut().for_each(|input| *input = replacements.get(*input));
        if reducer.graph[id].op.role() != Role::End {
            replacements.set(id, reducer.reduce(id));
            continue;
        }
        reducer.annotate(id);
        let decided = reducer.decide_node(id);
        let graph = &mut reducer.graph;
        let taken = match graph[id].op {
            Op::Switch => {
                let last = graph[block].successors.len() - 1;
                graph.int_of(graph[id].inputs[0]).map(|index| (index as u32 as usize).min(last))
            }
            _ => decided.map(|holds| usize::from(!holds)),
        };
        if let Some(taken) = taken {
            graph[block].successors = [graph[block].successors[taken]][..].into();
            graph[id] = Node::new(Op::Jump, &[], graph[id].origin);
        }
        graph[block].nodes.push(id);
    }
}
