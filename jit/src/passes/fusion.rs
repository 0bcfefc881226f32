//! Joins checks with the nodes that can make them at no further cost. It runs last, since it blurs what is known.

use super::Need;
use crate::ir::*;

pub fn run(graph: &mut Graph, needs: &[Need]) {
    for block in graph.order.clone() {
        check_while_unboxing(graph, block, needs);
        drop_implied_hole_checks(graph, block);
    }
}

/// Unboxing a number tells an int32 from a double anyway, so it takes the place of the check that it is one of them.
fn check_while_unboxing(graph: &mut Graph, block: BlockId, needs: &[Need]) {
    let (mut nodes, mut checks) = (vec![], hashbrown::HashMap::new());
    for id in std::mem::take(&mut graph[block].nodes) {
        let node = &graph[id];
        if node.op == Op::Guard(Test::Is(Type::NUMBER), true) {
            checks.insert(node.inputs[0], nodes.len());
        } else if node.op == Op::ToFloat64
            && needs[id.index()] == Need::Always
            && let Some(position) = checks.remove(&node.inputs[0])
        {
            let Node { given, state, reason, origin, .. } = graph[std::mem::replace(&mut nodes[position], id)];
            graph[id] = Node { given, state, reason, origin, ..graph[id].clone() };
            continue;
        }
        nodes.push(id);
    }
    graph[block].nodes = nodes;
}

/// A check for the hole is not needed right before a check, with the same state, that the hole would fail too.
fn drop_implied_hole_checks(graph: &mut Graph, block: BlockId) {
    let mut nodes = std::mem::take(&mut graph[block].nodes);
    nodes.dedup_by(|next, previous| {
        let (first, second) = (&graph[*previous], &graph[*next]);
        let rejects_hole = match second.op {
            Op::Guard(Test::Is(ty), true) => !ty.contains(Type::HOLE),
            Op::Guard(Test::Shape(_), true) => true,
            op => op.role() == Role::Conversion,
        };
        let is_implied = first.op == Op::Guard(Test::Is(Type::HOLE), false)
            && rejects_hole
            && (first.state, &first.inputs) == (second.state, &second.inputs);
        if is_implied {
            graph[*next].given[0] |= Type::HOLE;
            *previous = *next;
        }
        is_implied
    });
    graph[block].nodes = nodes;
}
