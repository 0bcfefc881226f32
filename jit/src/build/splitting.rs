//! Takes back a merge when the next instruction would only tell its paths apart again: a branch on a merged constant,
//! a call of a merged method, or another access to an object whose shapes were just dispatched on.

use super::*;
use windlass_bytecode::Instruction;

const MAX_PATHS: usize = 6;
const MAX_TARGETS: usize = 4;

impl Builder<'_> {
    /// The paths into the current block, if it is a merge that nothing has been added to.
    fn merged_paths(&self) -> Option<&[Path]> {
        let (block, paths) = self.last_merge.as_ref()?;
        (*block == self.reducer.block && self.reducer.graph[*block].nodes.is_empty()).then_some(paths)
    }

    /// What a register holds on each path into the current block, if that differs.
    fn merged_values(&self, register: Register) -> Option<&Inputs> {
        let value = self.get(register);
        self.reducer.graph[self.reducer.block].phis.contains(&value).then(|| &self.node(value).inputs)
    }

    /// For each path, a key. The instruction is best translated once for the paths of each key.
    fn split_keys(&self, instruction: Instruction) -> Option<Vec<Option<NodeId>>> {
        use Instruction::*;
        let paths = self.merged_paths().filter(|paths| paths.len() <= MAX_PATHS)?;
        let is_constant = |value: &NodeId| matches!(self.node(*value).op, Op::Constant(_));
        let each = || (0..paths.len() as u32).map(|index| Some(NodeId(index))).collect();
        match instruction {
            JumpIfTruthy { src, .. } => {
                let values = self.merged_values(src)?;
                values.iter().any(|value| is_constant(value) || self.node(*value).rep == Rep::Bool).then(each)
            }
            JumpIfNullish { src, .. } | JumpIfUndefined { src, .. } | JumpIfNull { src, .. } => {
                self.merged_values(src)?.iter().any(is_constant).then(each)
            }
            Call0 { callee, .. } | Call1 { callee, .. } | Call2 { callee, .. } | Call3 { callee, .. } => {
                let keys: Vec<_> = self.merged_values(callee)?.iter().map(|it| Some(*it).filter(is_constant)).collect();
                let targets = HashSet::<_>::from_iter(&keys).len();
                (targets <= MAX_TARGETS).then_some(keys)
            }
            GetNamed { object, .. } | SetNamed { object, .. } => {
                let shapes: Vec<_> =
                    paths.iter().map(|path| path.memory.shapes(self.get(object))).collect::<Option<_>>()?;
                shapes.iter().any(|other| *other != shapes[0]).then(each)
            }
            _ => None,
        }
    }

    fn take_back_merge(&mut self) -> Vec<Path> {
        let (block, mut paths) = self.last_merge.take().expect("the block is a merge");
        let (phis, registers) = (std::mem::take(&mut self.graph()[block].phis), std::mem::take(&mut self.registers));
        let graph = self.graph();
        graph.order.retain(|&other| other != block);
        for (edge, path) in paths.iter_mut().enumerate() {
            graph[path.block].nodes.pop();
            graph[path.block].successors.clear();
            let on_edge = |value: NodeId| if phis.contains(&value) { graph[value].inputs[edge] } else { value };
            path.registers = registers.iter().map(|value| value.map(on_edge)).collect();
        }
        paths
    }

    /// Makes sure that the code is still valid, on just those of the paths that have merged on which it may not be.
    pub(super) fn check_validity(&mut self) {
        if !self.is_unchecked {
            return;
        }
        if self
            .merged_paths()
            .is_some_and(|paths| paths.len() <= 2 * MAX_PATHS && paths.iter().any(|path| !path.is_unchecked))
        {
            let checked = self
                .take_back_merge()
                .into_iter()
                .map(|path| {
                    self.resume(path);
                    self.check_validity();
                    self.park()
                })
                .collect();
            self.merge(checked);
        } else {
            self.guard(Test::Valid, &[], true, Reason::Invalidated);
            self.is_unchecked = false;
        }
    }

    /// Translates an instruction, on each of the paths that have just merged if that is better.
    pub(super) fn translate_apart(&mut self, instruction: Instruction) -> Option<()> {
        let Some(keys) = self.split_keys(instruction) else { return self.translate(instruction) };
        let mut groups: BTreeMap<Option<NodeId>, Vec<Path>> = BTreeMap::new();
        self.take_back_merge().into_iter().zip(keys).for_each(|(path, key)| groups.entry(key).or_default().push(path));
        let mut onward = vec![];
        for group in groups.into_values() {
            let proceeds = self.merge(group).and_then(|()| self.translate(instruction));
            onward.extend(proceeds.map(|()| self.park()));
        }
        self.merge(onward)
    }
}
