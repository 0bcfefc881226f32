//! Checks the rules that passes rely on.

use super::{BlockId, Graph, NodeId, Op, Rep, Role};

impl Graph {
    /// Panics, naming the pass and showing the graph, if a rule is broken.
    pub fn verify(&mut self, pass: &str) {
        self.order.clone().into_iter().for_each(|block| self.find_dominator(block));
        if let Err(fault) = self.check() {
            panic!("after {pass}: {fault}\n{self}");
        }
    }

    fn check(&self) -> Result<(), String> {
        let require = |holds: bool, block: BlockId, what: &str| match holds {
            true => Ok(()),
            false => Err(format!("b{}: {what}", self.order.iter().take_while(|&&it| it != block).count())),
        };
        let mut homes = vec![None; self.nodes.len()];
        for &block in &self.order {
            let this = &self[block];
            for &next in &this.successors {
                require(self[next].predecessors.contains(&block), block, "a successor does not list it")?;
                require(this.successors.len() == 1 || self[next].predecessors.len() == 1, block, "a critical edge")?;
            }
            require(this.header.is_none() || this.predecessors.len() == 2, block, "a loop without two edges")?;
            this.phis.iter().for_each(|phi| homes[phi.index()] = Some(block));
            for &id in &this.nodes {
                let node = &self[id];
                require((node.op.role() == Role::End) == (id == self.end(block)), block, "a misplaced end")?;
                let exits = matches!(node.op, Op::Guard(..) | Op::Checked(_) | Op::Exit);
                require(!exits || node.state.is_some(), block, "an exit without a state")?;
                let saved = node.state.into_iter().flat_map(|state| self.state_values(state));
                let mut used = node.inputs.iter().copied().chain(saved);
                let available = used.all(|input| self.is_available(input, block, &homes, 0));
                require(available, block, &format!("{:?} uses a value that does not dominate it", node.op))?;
                require(homes[id.index()].replace(block).is_none(), block, "a node is placed twice")?;
            }
        }
        for &block in &self.order {
            for &phi in &self[block].phis {
                let (inputs, predecessors) = (&self[phi].inputs, &self[block].predecessors);
                require(inputs.len() == predecessors.len(), block, "a phi lacks an input for each edge")?;
                let mut edges = inputs.iter().zip(predecessors);
                require(
                    edges.all(|(&input, &from)| self.is_available(input, from, &homes, 0)),
                    block,
                    "a stray phi input",
                )?;
            }
        }
        Ok(())
    }

    fn is_available(&self, node: NodeId, at: BlockId, homes: &[Option<BlockId>], depth: u32) -> bool {
        match self[node].op {
            // Virtual cells can refer to each other in a cycle.
            Op::Virtual(_) => {
                depth > 2 || self[node].inputs.iter().all(|&it| self.is_available(it, at, homes, depth + 1))
            }
            Op::Constant(_) | Op::Scratch => true,
            _ => self[node].rep != Rep::None && homes[node.index()].is_some_and(|home| self.dominates(home, at)),
        }
    }
}
