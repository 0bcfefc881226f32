//! A phi of virtual cells that are alike, and that nothing else refers to any more, becomes a virtual cell itself.

use super::*;

/// A phi of a loop that stands for a new virtual cell in each iteration.
pub(super) struct Carried {
    phi: NodeId,
    layout: Layout,
    /// The phis of its words.
    words: Rc<Vec<NodeId>>,
}

impl Pass<'_> {
    /// Turns the phis of the current block into virtual cells where it can, and gives those.
    pub(super) fn join_cells(&mut self, position: usize, entries: &[BlockId]) -> Cells {
        let mut joined = vec![];
        for phi in self.original_phis.clone() {
            let inputs: Inputs = self.graph[phi].inputs.iter().map(|&it| self.replacements.get(it)).collect();
            if self.alike(entries, &inputs).is_none() {
                continue;
            }
            let shared: Vec<_> = entries
                .iter()
                .enumerate()
                .map(|(edge, &from)| self.shared_on_edge(position, from, edge, phi))
                .collect();
            if self.join_cell(phi, entries, &inputs, &shared, &mut joined) {
                self.graph[self.block].phis.retain(|&other| other != phi);
            }
        }
        joined
    }

    /// The layout and each edge's words, if the values are virtual cells of one layout.
    pub(super) fn alike(&self, entries: &[BlockId], values: &[NodeId]) -> Option<(Layout, Vec<Rc<Vec<NodeId>>>)> {
        let cell = |(from, value): (&BlockId, &NodeId)| match self.at_end[from.index()]
            .iter()
            .flatten()
            .find(|cell| cell.0 == *value)?
        {
            (_, Cell::Virtual(layout, words)) => Some((*layout, words.clone())),
            (_, Cell::Allocated(_)) => None,
        };
        let cells: Vec<_> = entries.iter().zip(values).map(cell).collect::<Option<_>>()?;
        let agree = cells.iter().all(|(layout, words)| (*layout, words.len()) == (cells[0].0, cells[0].1.len()));
        agree.then(|| (cells[0].0, cells.into_iter().map(|cell| cell.1).collect()))
    }

    /// Makes `name` stand for one cell on each edge. Only an array's slots come along; cells that refer to others are
    /// left alone.
    pub(super) fn join_cell(
        &mut self,
        name: NodeId,
        entries: &[BlockId],
        values: &[NodeId],
        shared: &[Vec<NodeId>],
        joined: &mut Cells,
    ) -> bool {
        let Some((layout, words)) = self.alike(entries, values) else { return false };
        let column = |index: usize| -> Inputs { words.iter().map(|words| words[index]).collect() };
        let is_virtual = |pass: &Self, index: usize| {
            entries.iter().zip(column(index)).any(|(&from, word)| pass.alike(&[from], &[word]).is_some())
        };
        let slots = Field::ARRAY_SLOTS
            .input()
            .filter(|&index| layout.kind == windlass_vm::Kind::Array && is_virtual(self, index));
        if values.iter().zip(shared).any(|(value, shared)| shared.contains(value))
            || (0..words[0].len()).any(|index| Some(index) != slots && is_virtual(self, index))
        {
            return false;
        }
        let inner =
            slots.map(|_| self.graph.add(Node::new(Op::Phi, &[], self.graph[name].origin).typed(Type::INTERNAL)));
        if slots
            .zip(inner)
            .is_some_and(|(index, inner)| !self.join_cell(inner, entries, &column(index), shared, joined))
        {
            return false;
        }
        let merged = (0..words[0].len()).map(|index| {
            inner.filter(|_| Some(index) == slots).unwrap_or_else(|| {
                let real = self.on_edges(entries, &column(index));
                self.join_words(entries, &real, name)
            })
        });
        joined.push((name, Cell::Virtual(layout, Rc::new(merged.collect()))));
        true
    }

    /// Likewise at the header of a loop, in the hope that the back edge brings a cell like the first.
    pub(super) fn carry_cells(&mut self, position: usize, from: BlockId) -> Cells {
        let (header, mut carried) = (self.block, vec![]);
        for phi in self.graph[header].phis.clone().into_iter().filter(|_| !self.gives_up).collect::<Vec<_>>() {
            let (first, next) = (self.replacements.get(self.graph[phi].inputs[0]), self.graph[phi].inputs[1]);
            let Some((layout, words)) =
                self.alike(&[from], &[first]).map(|(layout, mut words)| (layout, words.remove(0)))
            else {
                continue;
            };
            let is_flat = words.iter().all(|&word| self.alike(&[from], &[word]).is_none());
            let is_promising = matches!(self.graph[next].op, Op::Allocate(_)) && !self.escapes.contains(&(header, phi));
            if is_flat && is_promising && !self.shared_on_edge(position, from, 0, phi).contains(&first) {
                self.graph[header].phis.retain(|&other| other != phi);
                let word = |&word: &NodeId| {
                    let start = self.on_edges(&[from], &[word]);
                    self.phi(&start, phi)
                };
                carried.push(Carried { phi, layout, words: Rc::new(words.iter().map(word).collect()) });
            }
        }
        let cells = carried.iter().map(|it| (it.phi, Cell::Virtual(it.layout, it.words.clone()))).collect();
        self.carried.insert(header, carried);
        cells
    }

    /// Hands the words of the carried cells over the back edge, after all else has crossed it.
    pub(super) fn close_carried(&mut self, header: BlockId, assumed: &Cells) {
        let latch = self.block;
        let carried = self.carried.remove(&header).unwrap_or_default();
        let nexts: Vec<NodeId> = carried.iter().map(|it| self.replacements.get(self.graph[it.phi].inputs[1])).collect();
        let outer = reachable(
            self.at_end[latch.index()].as_ref().expect("it was visited"),
            assumed.iter().map(|cell| cell.0).collect(),
        );
        for (Carried { phi, layout, words }, &next) in carried.into_iter().zip(&nexts) {
            let is_alone = !outer.contains(&next) && nexts.iter().filter(|&&other| other == next).count() == 1;
            let last = self.alike(&[latch], &[next]).filter(|(other, last)| {
                is_alone
                    && *other == layout
                    && last[0].len() == words.len()
                    && last[0].iter().all(|&word| self.alike(&[latch], &[word]).is_none())
            });
            let Some((_, last)) = last else {
                self.escapes.insert((header, phi));
                self.failed = true;
                continue;
            };
            for (&word, &value) in words.iter().zip(last[0].iter()) {
                let real = self.on_edges(&[latch], &[value])[0];
                self.graph[word].inputs.push(real);
            }
        }
    }

    /// The cells that something other than a phi can still reach once an edge into the current block is taken.
    fn shared_on_edge(&self, position: usize, from: BlockId, edge: usize, phi: NodeId) -> Vec<NodeId> {
        let cells = self.at_end[from.index()].as_ref().expect("it was visited");
        let others = self.original_phis.iter().filter(|&&other| other != phi);
        let others = others.map(|&other| self.replacements.get(self.graph[other].inputs[edge]));
        reachable(cells, self.still_used(cells, position).into_iter().chain(others).collect())
    }
}
