//! Splitting and merging the paths through a function. A path that is set aside keeps its block open.

use super::*;
use crate::reduce::Memory;

pub(super) struct Path {
    pub block: BlockId,
    pub memory: Memory,
    pub registers: Vec<Option<NodeId>>,
    checkpoint: Option<StateId>,
    pub is_unchecked: bool,
}

/// What happens when a fast path does not apply: an exit, or else the path is set aside for the generic operation.
pub(super) struct Fallback(Option<Vec<Path>>);

impl Fallback {
    pub fn new(is_generic: bool) -> Fallback {
        Fallback(is_generic.then(Vec::new))
    }

    pub fn into_paths(self) -> Vec<Path> {
        self.0.unwrap_or_default()
    }

    pub fn is_generic(&self) -> bool {
        self.0.is_some()
    }
}

/// Paths that each have a result.
pub(super) type Outcomes = Vec<(Path, NodeId)>;

impl Builder<'_> {
    pub(super) fn park(&mut self) -> Path {
        Path {
            block: self.reducer.block,
            memory: std::mem::take(&mut self.reducer.memory),
            registers: std::mem::take(&mut self.registers),
            checkpoint: self.checkpoint,
            is_unchecked: self.is_unchecked,
        }
    }

    pub(super) fn resume(&mut self, path: Path) {
        (self.reducer.block, self.reducer.memory, self.registers) = (path.block, path.memory, path.registers);
        (self.checkpoint, self.is_unchecked) = (path.checkpoint, path.is_unchecked);
    }

    pub(super) fn mark_cold(&mut self) {
        let block = self.reducer.block;
        self.graph()[block].cold = true;
    }

    pub(super) fn end_block(&mut self, op: Op, inputs: &[NodeId]) -> NodeId {
        let (node, block) = (Node::new(op, inputs, self.origin()), self.reducer.block);
        let id = self.graph().add(node);
        self.reducer.annotate(id);
        self.graph()[block].nodes.push(id);
        id
    }

    pub(super) fn new_block(&mut self) -> BlockId {
        let block = self.graph().add_block();
        self.graph().order.push(block);
        block
    }

    /// Ends the current block, and gives a path for each of its successors.
    pub(super) fn fork(&mut self, op: Op, inputs: &[NodeId], count: usize) -> Vec<Path> {
        self.end_block(op, inputs);
        let from = self.park();
        self.copied += count * from.registers.len();
        let successor = |_| {
            let block = self.new_block();
            self.graph().link(from.block, block);
            self.reducer.enter(block, from.memory.clone());
            Path { block, memory: std::mem::take(&mut self.reducer.memory), registers: from.registers.clone(), ..from }
        };
        (0..count).map(successor).collect()
    }

    /// The paths on which a test holds and fails, as far as they are possible.
    pub(super) fn branch(&mut self, mut test: Test, inputs: &[NodeId]) -> [Option<Path>; 2] {
        let mut inputs = Inputs::from(inputs);
        let is_negated = self.reducer.simplify_test(&mut test, &mut inputs);
        let mut paths = match self.reducer.decide(test, &inputs) {
            Some(true) => [Some(self.park()), None],
            Some(false) => [None, Some(self.park())],
            None => {
                let mut paths = self.fork(Op::Branch(test), &inputs, 2).into_iter();
                [paths.next(), paths.next()]
            }
        };
        if is_negated {
            paths.reverse();
        }
        paths
    }

    /// Goes on where a test comes out as `when`, if it can, and gives the other path to `other`.
    pub(super) fn proceed_if(
        &mut self,
        test: Test,
        inputs: &[NodeId],
        when: bool,
        other: &mut Vec<Path>,
    ) -> Option<()> {
        let [holds, fails] = self.branch(test, inputs);
        let (wanted, unwanted) = if when { (holds, fails) } else { (fails, holds) };
        other.extend(unwanted);
        wanted.map(|path| self.resume(path))
    }

    /// Sets the current path aside with its result, if it has one.
    pub(super) fn conclude(&mut self, result: Option<NodeId>, outcomes: &mut Outcomes) {
        outcomes.extend(result.map(|result| (self.park(), result)));
    }

    pub(super) fn choose(
        &mut self,
        test: Test,
        inputs: &[NodeId],
        holds: impl FnOnce(&mut Self) -> Option<NodeId>,
        fails: impl FnOnce(&mut Self) -> Option<NodeId>,
    ) -> Option<NodeId> {
        let ([first, second], mut outcomes) = (self.branch(test, inputs), vec![]);
        let result = first.map(|path| self.resume(path)).and_then(|()| holds(self));
        self.conclude(result, &mut outcomes);
        let result = second.map(|path| self.resume(path)).and_then(|()| fails(self));
        self.conclude(result, &mut outcomes);
        self.merge_outcomes(outcomes)
    }

    pub(super) fn require(
        &mut self,
        fallback: &mut Fallback,
        test: Test,
        inputs: &[NodeId],
        when: bool,
        reason: Reason,
    ) -> Option<()> {
        match &mut fallback.0 {
            Some(paths) => self.proceed_if(test, inputs, when, paths),
            None if self.reducer.decide(test, inputs) == Some(!when) => self.exit(reason),
            None => {
                self.guard(test, inputs, when, reason);
                Some(())
            }
        }
    }

    pub(super) fn fall_back<T>(&mut self, fallback: &mut Fallback, reason: Reason) -> Option<T> {
        match &mut fallback.0 {
            Some(paths) => paths.push(self.park()),
            None => return self.exit(reason),
        }
        None
    }

    /// Runs the generic operation on the paths that fell back, and merges all that have a result.
    pub(super) fn finish(
        &mut self,
        mut outcomes: Outcomes,
        fallback: Fallback,
        is_rare: bool,
        generic: impl FnOnce(&mut Self) -> NodeId,
    ) -> Option<NodeId> {
        if self.merge(fallback.into_paths()).is_some() {
            if is_rare && !outcomes.is_empty() {
                self.mark_cold();
            }
            let result = generic(self);
            self.conclude(Some(result), &mut outcomes);
        }
        self.merge_outcomes(outcomes)
    }

    pub(super) fn merge_outcomes(&mut self, outcomes: Outcomes) -> Option<NodeId> {
        let paths = outcomes.into_iter().map(|(mut path, result)| {
            path.registers.push(Some(result));
            path
        });
        self.merge(paths.collect())?;
        self.registers.pop()?
    }

    /// Goes on with all these paths as one. A register that some of them lack is dead.
    pub(super) fn merge(&mut self, mut paths: Vec<Path>) -> Option<()> {
        if paths.len() <= 1 {
            return paths.pop().map(|path| self.resume(path));
        }
        let (block, mut registers) = (self.new_block(), std::mem::take(&mut paths[0].registers));
        for (index, register) in registers.iter_mut().enumerate() {
            if paths[1..].iter().any(|path| path.registers[index] != *register) {
                let values: Option<Inputs> =
                    [*register].into_iter().chain(paths[1..].iter().map(|path| path.registers[index])).collect();
                *register = values.map(|values| self.phi(block, &paths, values));
            }
        }
        let mut memory = paths[0].memory.clone();
        paths[1..].iter().for_each(|path| memory.merge(&path.memory));
        for path in &paths {
            self.reducer.block = path.block;
            self.jump_to(block);
        }
        self.checkpoint =
            paths[0].checkpoint.filter(|_| paths.iter().all(|path| path.checkpoint == paths[0].checkpoint));
        (self.registers, self.is_unchecked) = (registers, paths.iter().any(|path| path.is_unchecked));
        self.reducer.enter(block, memory);
        self.last_merge = Some((block, paths));
        Some(())
    }

    pub(super) fn jump_to(&mut self, block: BlockId) {
        self.end_block(Op::Jump, &[]);
        let from = self.reducer.block;
        self.graph().link(from, block);
    }

    /// A value as an edge hands it to a phi: unboxed, if the path has found it to be an int32.
    pub(super) fn phi_input(&mut self, value: NodeId) -> NodeId {
        if self.type_of(value) == Type::INT32 { self.emit(Op::ToInt32, &[value]) } else { value }
    }

    fn phi(&mut self, block: BlockId, paths: &[Path], mut values: Inputs) -> NodeId {
        let mut ty = Type::empty();
        for (path, value) in paths.iter().zip(&mut values) {
            self.reducer.block = path.block;
            *value = self.phi_input(*value);
            ty |= self.type_of(*value);
        }
        let mut phi = Node::new(Op::Phi, &values, self.origin()).typed(ty);
        let reps = || values.iter().map(|&value| self.node(value).rep);
        if ty.is(Type::NUMBER) && reps().any(|rep| rep == Rep::Float64) && ty != Type::INT32 {
            phi.rep = Rep::Float64;
        } else if reps().all(|rep| rep == self.node(values[0]).rep) {
            phi.rep = self.node(values[0]).rep;
        }
        let phi = self.graph().add(phi);
        self.graph()[block].phis.push(phi);
        phi
    }
}
