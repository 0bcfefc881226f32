//! Removes the phis that merge one value, and gives the others their types and representations.
//!
//! A loop variable that is a number on the back edge, but of unknown type on entry, gets a check in front of the loop,
//! so that it can stay unboxed inside.

use crate::ir::*;
use hashbrown::HashMap;

pub fn run(graph: &mut Graph) {
    remove_redundant(graph);
    let phis: Vec<NodeId> = graph.order.iter().flat_map(|&block| graph[block].phis.iter().copied()).collect();
    let bounds: Vec<Type> = phis.iter().map(|&phi| graph[phi].ty).collect();
    infer_types(graph, &phis, &bounds);
    if check_entries(graph) {
        infer_types(graph, &phis, &bounds);
    }
    for &phi in &phis {
        graph[phi].rep = match graph[phi].ty {
            ty if ty.is(Type::INT32) => Rep::Int32,
            Type::BOOLEAN => Rep::Bool,
            Type::DOUBLE => Rep::Float64,
            _ => graph[phi].rep,
        };
    }
    // Numbers that are only passed along stay as they are.
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &phi in &phis {
            let Node { rep, ty, ref inputs, .. } = graph[phi];
            if rep == Rep::Tagged && ty.is(Type::NUMBER) && inputs.iter().any(|&it| graph[it].rep == Rep::Float64) {
                (graph[phi].rep, changed) = (Rep::Float64, true);
            }
        }
    }
}

/// Gives a float variable whose low bits are wanted, as those of a hash are, an int32 twin. Going round a loop then
/// takes no conversion there and back.
pub fn add_truncated_twins(graph: &mut Graph) {
    let (mut twins, mut replacements) = (HashMap::new(), Replacements::default());
    let homes: HashMap<NodeId, BlockId> =
        graph.order.iter().flat_map(|&block| graph[block].phis.iter().map(move |&phi| (phi, block))).collect();
    let nodes = graph.order.iter().flat_map(|&block| &graph[block].nodes);
    for id in Vec::from_iter(nodes.copied().filter(|&id| graph[id].op == Op::Truncate)) {
        let Some(web) = integer_web(graph, &homes, &twins, graph[id].inputs[0]) else { continue };
        for &phi in &web {
            let twin =
                graph.add(Node { rep: Rep::Int32, ..Node::new(Op::Phi, &[], graph[phi].origin).typed(Type::INT32) });
            graph[homes[&phi]].phis.push(twin);
            twins.insert(phi, twin);
        }
        for phi in web {
            for (input, from) in graph[phi].inputs.clone().into_iter().zip(graph[homes[&phi]].predecessors.clone()) {
                let bits = twins.get(&input).copied().unwrap_or_else(|| {
                    let bits = graph.add(Node::new(Op::Truncate, &[input], graph[phi].origin));
                    graph.insert_before_end(from, bits);
                    bits
                });
                graph[twins[&phi]].inputs.push(bits);
            }
        }
        replacements.set(id, twins[&graph[id].inputs[0]]);
        graph[id].state = None;
    }
    graph.apply(&replacements);
}

/// The float phis without twins that feed one, if all else that they get, except on entry to a loop, was an integer.
fn integer_web(
    graph: &Graph,
    homes: &HashMap<NodeId, BlockId>,
    twins: &HashMap<NodeId, NodeId>,
    first: NodeId,
) -> Option<Vec<NodeId>> {
    const MAX_PHIS: usize = 32;
    let is_float_phi = |node: NodeId| homes.contains_key(&node) && graph[node].rep == Rep::Float64;
    let (mut web, mut pending) = (vec![], vec![Some(first).filter(|&it| is_float_phi(it))?]);
    while let Some(phi) = pending.pop() {
        if web.contains(&phi) || twins.contains_key(&phi) {
            continue;
        } else if web.len() == MAX_PHIS {
            return None;
        }
        web.push(phi);
        for &input in &graph[phi].inputs[usize::from(graph[homes[&phi]].header.is_some())..] {
            match graph[input].op {
                _ if is_float_phi(input) => pending.push(input),
                Op::Unsigned | Op::Constant(_) => {}
                _ if graph[input].rep == Rep::Int32 => {}
                _ => return None,
            }
        }
    }
    Some(web)
}

fn remove_redundant(graph: &mut Graph) {
    let mut replacements = Replacements::default();
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for position in (0..graph.order.len()).rev() {
            let block = graph.order[position];
            let mut phis = std::mem::take(&mut graph[block].phis);
            phis.retain(|&phi| {
                let mut others = graph[phi].inputs.iter().map(|&it| replacements.get(it)).filter(|&it| it != phi);
                let only = others.next().filter(|&first| others.all(|other| other == first));
                let only = only.filter(|&only| graph[phi].rep == Rep::Tagged || graph[only].rep == graph[phi].rep);
                only.inspect(|&only| replacements.set(phi, only));
                changed |= only.is_some();
                only.is_none()
            });
            graph[block].phis = phis;
        }
    }
    graph.apply(&replacements);
}

/// Finds the least types that cover all inputs, within what was known already.
fn infer_types(graph: &mut Graph, phis: &[NodeId], bounds: &[Type]) {
    phis.iter().for_each(|&phi| graph[phi].ty = Type::empty());
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for (&phi, &bound) in phis.iter().zip(bounds) {
            let ty = graph[phi].inputs.iter().map(|&input| graph[input].ty).collect::<Type>() & bound;
            changed |= std::mem::replace(&mut graph[phi].ty, ty) != ty;
        }
    }
}

/// The type that a loop itself gives a variable.
fn type_from_inside(graph: &Graph, phi: NodeId) -> Type {
    let (mut ty, mut seen, mut pending) = (Type::empty(), vec![phi], vec![graph[phi].inputs[1]]);
    while let Some(node) = pending.pop() {
        if seen.contains(&node) {
            continue;
        } else if graph[node].op == Op::Phi && !graph[node].ty.is(Type::NUMBER) && seen.len() < 64 {
            seen.push(node);
            pending.extend(&graph[node].inputs);
        } else {
            ty |= graph[node].ty;
        }
    }
    ty
}

fn check_entries(graph: &mut Graph) -> bool {
    let mut changed = false;
    for block in graph.order.clone() {
        let Some(LoopHeader { entry, origin, assumable: Some(assumable), .. }) = graph[block].header else { continue };
        for phi in graph[block].phis.clone() {
            let (start, inside) = (graph[phi].inputs[0], type_from_inside(graph, phi));
            let ty = graph[start].ty;
            if inside.is_empty() || !inside.is(Type::NUMBER) || ty.is(Type::NUMBER) || !ty.intersects(Type::NUMBER) {
                continue;
            }
            let (op, reason) = match (inside | assumable).is(Type::INT32) {
                true => (Op::ToInt32, Reason::EnteredWithoutInt32),
                false => (Op::ToFloat64, Reason::EnteredWithoutNumber),
            };
            let check = graph.add(Node { state: Some(entry), reason, ..Node::new(op, &[start], origin) });
            graph.insert_before_end(graph[block].predecessors[0], check);
            graph[phi].inputs[0] = check;
            graph[phi].ty = inside | graph[check].ty;
            changed = true;
        }
    }
    changed
}
