//! Drops unused nodes, finds those that only exits need, and marks the blocks that rarely run.

use crate::ir::*;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Need {
    Never,
    /// Each exit that needs the value works it out, so it costs nothing until then.
    OnExit,
    Always,
}

/// Whether an exit can work a node out from its inputs. It does checked arithmetic in floating point.
fn can_wait(graph: &Graph, node: &Node) -> bool {
    match node.op {
        Op::Virtual(_) | Op::Unsigned | Op::AsDouble | Op::TypeOf => true,
        Op::Checked(op) => matches!(op, IntOp::Add | IntOp::Subtract | IntOp::Multiply),
        Op::Float(op) => matches!(op, FloatOp::Add | FloatOp::Subtract | FloatOp::Multiply | FloatOp::Divide),
        Op::ToFloat64 => graph[node.inputs[0]].rep == Rep::Int32,
        _ => false,
    }
}

pub fn run(graph: &mut Graph) -> Vec<Need> {
    let mut needs = vec![Need::Never; graph.nodes.len()];
    let mut is_saved = vec![false; graph.states.len()];
    let placed = graph.order.iter().flat_map(|&block| &graph[block].nodes);
    let mut pending: Vec<_> = placed.filter(|&&id| graph[id].is_required()).map(|&id| (id, Need::Always)).collect();
    while let Some((id, need)) = pending.pop() {
        let node = &graph[id];
        let need = if can_wait(graph, node) { need } else { Need::Always };
        if needs[id.index()] >= need {
            continue;
        }
        needs[id.index()] = need;
        let of_inputs = if node.op == Op::TypeOf { Need::Always } else { need };
        pending.extend(node.inputs.iter().map(|&input| (input, of_inputs)));
        let mut state = node.state.filter(|_| need == Need::Always);
        while let Some(frame) = state.filter(|frame| !std::mem::replace(&mut is_saved[frame.index()], true)) {
            pending.extend(graph[frame].values.iter().map(|&(_, value)| (value, Need::OnExit)));
            state = graph[frame].caller;
        }
    }
    for block in graph.order.clone() {
        graph[block].phis.retain(|phi| needs[phi.index()] != Need::Never);
        graph[block].nodes.retain(|node| needs[node.index()] != Need::Never);
        let entries = graph.entries(block);
        let follows_cold = !entries.is_empty() && entries.iter().all(|&from| graph[from].cold);
        let leaves = !entries.is_empty() && matches!(graph[graph.end(block)].op, Op::Exit | Op::Unwind);
        graph[block].cold |= follows_cold || leaves;
    }
    needs
}
