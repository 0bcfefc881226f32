//! The graph as text. Nodes and blocks are numbered in order, and no address is shown, so the text is repeatable.

use super::{Callee, FloatOp, Graph, NodeId, Op, OriginId, Rep, Shapes, Test, Type};
use hashbrown::HashMap;
use std::fmt::{self, Debug, Display, Formatter};

impl Debug for Shapes {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{}{}", self.ids().count(), if self.stable { " stable" } else { "" })
    }
}

fn type_text(ty: Type) -> String {
    ty.iter_names().map(|(name, _)| name.to_lowercase()).collect::<Vec<_>>().join("|")
}

fn test_text(test: Test, when: bool) -> String {
    let test = match test {
        Test::Is(ty) => format!("Is({})", type_text(ty)),
        Test::Class(class) => format!("Class({})", class.name),
        _ => format!("{test:?}"),
    };
    if when { test } else { format!("not {test}") }
}

fn op_text(op: Op) -> String {
    match op {
        Op::Test(test, when) => test_text(test, when),
        Op::Guard(test, when) => format!("Guard {}", test_text(test, when)),
        Op::Branch(test) => format!("Branch {}", test_text(test, true)),
        Op::Load(field) => format!("Load {}@{}", field.name, field.offset),
        Op::Store(field) => format!("Store {}@{}", field.name, field.offset),
        Op::Allocate(layout) => format!("Allocate {:?}", layout.kind),
        Op::Float(FloatOp::Function(_)) => "Float(Function)".into(),
        Op::Call { callee: Callee::Helper { helper, .. }, .. } => format!("Call {}", helper.name),
        Op::Call { callee: Callee::Direct(_), .. } => "Call direct".into(),
        Op::Call { callee: Callee::Closure, .. } => "Call closure".into(),
        other => format!("{other:?}"),
    }
}

impl Graph {
    fn operand_text(&self, node: NodeId, numbers: &HashMap<NodeId, usize>) -> String {
        match (self[node].op, self.number_of(node), self[node].rep) {
            (_, Some(number), Rep::Int32) => format!("{number}"),
            (_, Some(number), _) => format!("{number:?}"),
            (Op::Constant(bits), _, Rep::Bool) => (bits != 0).to_string(),
            (Op::Constant(_), _, Rep::Word) | (Op::Scratch, ..) => "<word>".into(),
            (Op::Constant(_), ..) => format!("<{}>", type_text(self[node].ty)),
            _ => numbers.get(&node).map_or_else(|| format!("?{}", node.0), |number| format!("v{number}")),
        }
    }
}

impl Display for Graph {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        self.write(f, &mut |_| None)
    }
}

impl Graph {
    /// `comment` may give a line to put above a node of an origin.
    pub fn write(&self, f: &mut dyn fmt::Write, comment: &mut dyn FnMut(OriginId) -> Option<String>) -> fmt::Result {
        let nodes_of = |block: super::BlockId| self[block].phis.iter().chain(&self[block].nodes).copied();
        let values = self.order.iter().flat_map(|&block| nodes_of(block)).filter(|&node| self[node].rep != Rep::None);
        let numbers: HashMap<_, _> = values.zip(0..).collect();
        let blocks: HashMap<_, _> = self.order.iter().zip(0..).collect();
        for (number, &block) in self.order.iter().enumerate() {
            let (header, cold) = (self[block].header.map_or("", |_| " loop"), self[block].cold);
            writeln!(f, "b{number}:{header}{}", if cold { " cold" } else { "" })?;
            for id in nodes_of(block) {
                let node = &self[id];
                if node.has_source() {
                    comment(node.origin).into_iter().try_for_each(|line| writeln!(f, "  {line}"))?;
                }
                write!(f, "  ")?;
                match node.rep {
                    Rep::None => {}
                    Rep::Tagged => write!(f, "v{}: {} = ", numbers[&id], type_text(node.ty))?,
                    rep => write!(f, "v{}: {rep:?} = ", numbers[&id])?,
                }
                write!(f, "{}", op_text(node.op))?;
                node.inputs.iter().try_for_each(|&input| write!(f, " {}", self.operand_text(input, &numbers)))?;
                if node.state.is_some() && !matches!(node.op, Op::Guard(..) | Op::Checked(_)) {
                    write!(f, " or exit {:?}", node.reason)?;
                }
                if id == self.end(block) {
                    self[block].successors.iter().try_for_each(|next| write!(f, " -> b{}", blocks[next]))?;
                }
                writeln!(f)?;
            }
        }
        Ok(())
    }
}
