//! Branches in a row that compare one value with constants, as a `switch` on names or on variables makes. Integers
//! go through a search or a table, and a string has its key loaded once.

use super::*;
use crate::ir::{Test, Type as Ty};
use windlass_vm::JsString;
use windlass_vm::operators::Comparison;

const MIN_INTEGERS: usize = 6;
const MIN_NAMES: usize = 2;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Label {
    Int(i32),
    /// The address of an interned string.
    Name(u64),
}

/// The end of a block that compares a value with a label.
struct Link {
    value: NodeId,
    label: Label,
    equal: BlockId,
    unequal: BlockId,
}

fn link(graph: &Graph, block: BlockId) -> Option<Link> {
    let (end, next) = (&graph[graph.end(block)], &graph[block].successors);
    let (label, equal) = match (end.op, &end.inputs[..]) {
        (Op::Branch(Test::Int(Comparison::Equal)), &[_, right]) => (Label::Int(graph.int_of(right)?), 0),
        (Op::Branch(Test::Truthy), &[value]) if graph[value].rep == Rep::Int32 => (Label::Int(0), 1),
        (Op::Branch(Test::StrictEqual), &[_, right]) if graph.names.contains(&right) => {
            (Label::Name(graph.boxed_constant(right)?), 0)
        }
        _ => return None,
    };
    Some(Link { value: end.inputs[0], label, equal: next[equal], unequal: next[1 - equal] })
}

/// The block that compares the same value next, with nothing in between.
fn follower(graph: &Graph, previous: &Link) -> Option<Link> {
    let is_bare = graph[previous.unequal].nodes.len() == 1 && graph[previous.unequal].phis.is_empty();
    let is_alike = |next: &Link| std::mem::discriminant(&next.label) == std::mem::discriminant(&previous.label);
    link(graph, previous.unequal).filter(|next| is_bare && next.value == previous.value && is_alike(next))
}

impl Lowering<'_> {
    /// Takes the short way from the block at the head of such a row. Says whether the block's own branch is still needed.
    pub(super) fn shorten_chain(&mut self, block: BlockId) -> bool {
        let graph = self.graph;
        let previous = graph[block].predecessors.first().and_then(|&from| link(graph, from));
        if previous.is_some_and(|it| it.unequal == block && follower(graph, &it).is_some()) {
            return true;
        }
        let links: Vec<Link> = std::iter::successors(link(graph, block), |link| follower(graph, link)).collect();
        let Some(last) = links.last() else { return true };
        let (mut seen, otherwise) = (hashbrown::HashSet::new(), self.blocks[last.unequal.index()]);
        let cases: Vec<(Label, Block)> = links
            .iter()
            .filter(|link| seen.insert(link.label))
            .map(|link| (link.label, self.blocks[link.equal.index()]))
            .collect();
        match last.label {
            Label::Int(_) if cases.len() >= MIN_INTEGERS => {
                self.switch_on_int(last.value, &cases, otherwise);
                false
            }
            Label::Name(_) if cases.len() >= MIN_NAMES => {
                self.switch_on_key(last.value, &cases, otherwise);
                true
            }
            _ => true,
        }
    }

    fn switch_on_int(&mut self, value: NodeId, cases: &[(Label, Block)], otherwise: Block) {
        let mut switch = cranelift_frontend::Switch::new();
        for &(label, target) in cases {
            if let Label::Int(int) = label {
                switch.set_entry((int as u32).into(), target);
            }
        }
        let int = self.int(value);
        switch.emit(&mut self.builder, int, otherwise);
    }

    /// Goes on with a string that has no key yet.
    fn switch_on_key(&mut self, value: NodeId, cases: &[(Label, Block)], otherwise: Block) {
        let (string, keyless) = (self.tagged(value), self.builder.create_block());
        self.require_type(string, Ty::STRING, self.node.given[0], otherwise);
        let key = self.load(I64, string, JsString::KEY * 8);
        self.leave_if(key, false, keyless);
        for &(label, target) in cases {
            if let Label::Name(address) = label {
                let is_same = self.builder.ins().icmp_imm_s(IntCC::Equal, key, address as i64);
                self.leave_if(is_same, true, target);
            }
        }
        self.jump(otherwise, &[]);
        self.enter(keyless);
    }
}
