//! Moves what a loop would compute or check the same way each time in front of it, inner loops first.
//!
//! A check moves only if every iteration makes it. It then exits to the start of the loop, and its failure stops the
//! next compilation from moving checks out of that loop. No node names the checks that make it safe, so a value that
//! any test still inside the loop has looked at is *tainted*, and nothing that could rely on that test moves.

use crate::ir::*;

pub fn run(graph: &mut Graph) {
    for block in graph.order.clone().into_iter().rev() {
        if let Some(header) = graph[block].header {
            hoist_from(graph, block, header);
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Status {
    Invariant,
    Tainted,
    Inside,
}

fn hoist_from(graph: &mut Graph, start: BlockId, header: LoopHeader) {
    let blocks = graph.loop_blocks(start);
    let (before, latch) = (graph[start].predecessors[0], graph[start].predecessors[1]);
    let mut status = vec![Status::Invariant; graph.nodes.len()];
    let mut written = Regions::empty();
    for &node in blocks.iter().flat_map(|&block| graph[block].phis.iter().chain(&graph[block].nodes)) {
        status[node.index()] = Status::Inside;
        written |= graph[node].op.writes();
    }
    let mut bounds_are_inside = false;
    for block in blocks {
        let always = graph.dominates(block, latch);
        let mut nodes = std::mem::take(&mut graph[block].nodes);
        nodes.retain(|&id| {
            let node = &graph[id];
            let arithmetic = matches!(node.op, Op::Int(_) | Op::Checked(_) | Op::Float(_) | Op::Unsigned)
                || matches!(node.op, Op::Guard(Test::Int(_) | Test::Below | Test::Bits(_), _));
            let is_ready = |input: &NodeId| match status[input.index()] {
                Status::Invariant => true,
                Status::Tainted => arithmetic,
                Status::Inside => false,
            };
            let moves = always
                // An array's flags may claim more than there is.
&& (matches!(node.op.role(), Role::Pure | Role::Conversion | Role::Guard) || node.op == Op::NoteElement)
                && (node.state.is_none() || header.hoists_guards)
                && !node.op.reads().intersects(written)
                && !matches!(node.op, Op::Guard(Test::Valid, _) | Op::LookUp)
                && node.inputs.iter().all(is_ready)
                && !(is_indexed(node.op) && bounds_are_inside);
            if !moves {
                if node.op.role() != Role::Effect && node.is_required() {
                    let is_fixed = |input: &NodeId| status[input.index()] != Status::Inside;
                    bounds_are_inside |= matches!(node.op, Op::Guard(Test::Below, _) | Op::Branch(Test::Below))
                        && is_fixed(&node.inputs[0]);
                    node.inputs.iter().for_each(|&input| taint(graph, &mut status, input, 3));
                }
                return true;
            }
            status[id.index()] = Status::Invariant;
            let node = &mut graph[id];
            if node.state.is_some() {
                (node.state, node.origin, node.reason) = (Some(header.entry), header.origin, Reason::Hoisted);
            }
            graph.insert_before_end(before, id);
            false
        });
        graph[block].nodes = nodes;
    }
}

/// Whether the operation is safe only after a check of an index against a length, which is none of its inputs.
fn is_indexed(op: Op) -> bool {
    matches!(op, Op::LoadElement | Op::LoadTyped(_) | Op::LoadView(..) | Op::CharCode)
        || op.reads().contains(Regions::ELEMENTS)
}

/// Taints a value, or if it varies, the invariant ones that it was loaded from or converted from.
fn taint(graph: &Graph, status: &mut [Status], node: NodeId, depth: u32) {
    match (status[node.index()], graph[node].op) {
        (_, Op::Constant(_)) if graph[node].rep != Rep::Tagged => {}
        (Status::Inside, Op::Load(_) | Op::ShapeOf | Op::Box | Op::Test(..)) if depth > 0 => {
            graph[node].inputs.iter().for_each(|&input| taint(graph, status, input, depth - 1));
        }
        (Status::Inside, _) => {}
        _ => status[node.index()] = Status::Tainted,
    }
}
