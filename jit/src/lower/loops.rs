//! Gives each innermost loop that makes no call its own copies of the values that it shares with the rest of the function.
//!
//! Cranelift's allocator decides about a value and all the phis that it flows through together. Once calls elsewhere
//! have split that range a few times it lives on the stack, in hot loops too. A copy starts a range of its own.

use super::*;

/// Copies of more values than this could not all have registers anyway.
const MAX_COPIES: usize = 24;

#[derive(Default)]
pub(super) struct Loops {
    /// The header of such a loop, for each block in it and each node that it defines.
    of_block: HashMap<BlockId, BlockId>,
    of_node: HashMap<NodeId, BlockId>,
    /// By header: what the loop reads from outside, each with the value that is not in use at the moment.
    outside: HashMap<BlockId, Vec<(NodeId, Option<Value>)>>,
    pub current: Option<BlockId>,
}

impl Loops {
    pub(super) fn find(graph: &Graph, needs: &[Need]) -> Loops {
        let mut loops = Loops::default();
        let calls = |block: BlockId| {
            !graph[block].cold && graph[block].nodes.iter().any(|&node| matches!(graph[node].op, Op::Call { .. }))
        };
        for &header in graph.order.iter().filter(|&&block| graph[block].header.is_some()) {
            let blocks = graph.loop_blocks(header);
            if blocks.iter().any(|&block| calls(block) || block != header && graph[block].header.is_some()) {
                continue;
            }
            let nodes = blocks.iter().flat_map(|&block| graph[block].phis.iter().chain(&graph[block].nodes));
            loops.of_block.extend(blocks.iter().map(|&block| (block, header)));
            loops.of_node.extend(nodes.map(|&node| (node, header)));
            let hot = blocks.iter().filter(|&&block| !graph[block].cold).flat_map(|&block| &graph[block].nodes);
            let readers = hot.filter(|&&node| needs[node.index()] == Need::Always);
            let is_outside = |input: &NodeId| {
                loops.of_node.get(input) != Some(&header) && graph[*input].op.role() != ir::Role::Floating
            };
            let mut outside: Vec<NodeId> =
                readers.flat_map(|&node| graph[node].inputs.iter().copied()).filter(is_outside).collect();
            outside.sort();
            outside.dedup();
            loops.outside.insert(header, outside.into_iter().take(MAX_COPIES).map(|node| (node, None)).collect());
        }
        loops
    }

    pub(super) fn around(&self, block: BlockId) -> Option<BlockId> {
        self.of_block.get(&block).copied()
    }
}

impl Lowering<'_> {
    /// An operation that the allocator cannot see through, and that the processor does nearly for free.
    fn copy(&mut self, value: Value) -> Value {
        match self.builder.func.dfg.value_type(value) {
            F64 => self.builder.ins().bor(value, value),
            _ => self.builder.ins().iadd_imm_s(value, 0),
        }
    }

    /// Makes the copies of the loop that starts at this block, if it is such a loop and is not running yet.
    pub(super) fn prepare_loop(&mut self, header: BlockId) {
        if self.loops.current != Some(header)
            && let Some(outside) = self.loops.outside.remove(&header)
        {
            let copy = |(node, _): (NodeId, _)| (node, self.values[node.index()].map(|value| self.copy(value)));
            let copies = outside.into_iter().map(copy).collect();
            self.loops.outside.insert(header, copies);
        }
    }

    /// The value that an edge hands to a phi of `block`.
    pub(super) fn across(&mut self, block: BlockId, input: NodeId, value: Value) -> Value {
        let is_variable = self.graph[input].op.role() != ir::Role::Floating;
        if is_variable && self.loops.of_node.get(&input).copied() != self.loops.around(block) {
            self.copy(value)
        } else {
            value
        }
    }

    /// Makes nodes stand for the copies of this loop, or for their own values again.
    pub(super) fn switch_loop(&mut self, header: Option<BlockId>) {
        if header != self.loops.current {
            for header in [std::mem::replace(&mut self.loops.current, header), header].into_iter().flatten() {
                let outside = self.loops.outside.get_mut(&header).expect("it is such a loop");
                outside.iter_mut().for_each(|(node, other)| std::mem::swap(&mut self.values[node.index()], other));
            }
        }
    }
}
