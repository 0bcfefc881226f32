//! Walks a function's bytecode once, from the top down. Every jump but a loop's goes forward, so all paths into an
//! instruction are known by the time that it is reached.
//!
//! Code that starts inside loops reaches their back edges without having seen their headers. It then goes back and
//! translates the whole loop as a proper one, so the first, partial iteration is peeled off.

use super::*;
use windlass_bytecode::{Instruction, Liveness, Operand, RegisterSet};

/// Beyond this many nodes, paths go back to the interpreter, whose loops can be compiled on their own.
const MAX_NODES: usize = 40_000;
/// Likewise for copies of registers, which bounds the time and memory that a function with many of them takes.
const MAX_COPIES: usize = 4_000_000;

const MAX_UNROLLED_NODES: usize = 72;
const MAX_UNROLLED_COPIES: usize = 4;

pub(super) struct Analysis {
    pub liveness: Liveness,
    /// The offsets of each loop's header and back edge. Outer loops come before the ones that they enclose.
    loops: Vec<(u32, u32)>,
}

impl Analysis {
    pub fn of(body: &Body) -> Analysis {
        let mut loops: Vec<(u32, u32)> = (body.instructions())
            .filter_map(|(offset, instruction)| match instruction {
                Instruction::Loop { target, .. } => Some((target.from(offset), offset)),
                _ => None,
            })
            .collect();
        loops.sort_by_key(|&(header, end)| (header, std::cmp::Reverse(end)));
        Analysis { liveness: Liveness::of(body), loops }
    }
}

pub(super) struct OpenLoop {
    end: u32,
    header: BlockId,
    phis: Vec<(Register, NodeId)>,
    /// How often the body has been translated.
    copies: usize,
}

/// The registers that some instructions write.
fn assigned(body: &Body, range: std::ops::Range<u32>) -> RegisterSet {
    let (mut set, mut offset) = (RegisterSet::default(), range.start);
    body.handlers.iter().filter(|handler| range.contains(&handler.target)).for_each(|it| set.insert(it.exception));
    while offset < range.end {
        let instruction = body.instruction(offset);
        instruction.operands(&mut |_, operand| match operand {
            Operand::Out(register) | Operand::InOut(register) => set.insert(register),
            Operand::Outs(registers) => registers.iter().for_each(|register| set.insert(register)),
            _ => {}
        });
        offset += instruction.opcode().units() as u32;
    }
    set
}

impl Builder<'_> {
    /// Translates the innermost frame, from its current instruction until no path is left.
    pub(super) fn run(&mut self) {
        let (body, mut offset) = (self.frame().body, self.frame().offset);
        // Whether a path runs into the next instruction, and the offset before which a loop that starts there must end.
        let (mut is_live, mut bound) = (true, u32::MAX);
        loop {
            if !is_live {
                let frame = self.frame();
                let next = frame.ahead.keys().next().into_iter().chain(frame.thrown.keys().next()).min();
                let Some(&next) = next else { break };
                offset = next;
            }
            (self.frame_mut().offset, self.frame_mut().origin) = (offset, None);
            self.abandon_loops(offset);
            self.gather(offset, is_live);
            self.open_loops(offset, std::mem::replace(&mut bound, u32::MAX));
            let instruction = body.instruction(offset);
            is_live = self.step(instruction).is_some();
            match instruction {
                Instruction::Loop { target, .. } if is_live => {
                    let is_unrolled = self.frame().loops.last().is_some_and(|open| open.end == offset);
                    (bound, offset) = (offset + u32::from(!is_unrolled), target.from(offset));
                }
                _ => offset += instruction.opcode().units() as u32,
            }
        }
        self.abandon_loops(u32::MAX);
    }

    fn step(&mut self, instruction: Instruction) -> Option<()> {
        let cases = if let Instruction::Switch { count, .. } = instruction { count as usize } else { 0 };
        let is_too_large =
            self.graph().nodes.len() + cases > MAX_NODES || self.copied + cases * self.registers.len() > MAX_COPIES;
        if is_too_large && self.frames.len() == 1 {
            return self.exit(Reason::TooLarge);
        }
        // These rely on nothing, so the check can wait, perhaps for good. It must wait until the arguments are gathered,
        // since an exit keeps only those that have a parameter.
        let gathers = matches!(instruction, Instruction::NewArguments { .. } | Instruction::NewRest { .. });
        if !gathers && !matches!(instruction, Instruction::Move { .. } | Instruction::Return { .. }) {
            self.check_validity();
        }
        self.translate_apart(instruction)
    }

    /// Merges the paths that lead to an instruction.
    fn gather(&mut self, offset: u32, is_live: bool) {
        let frame = self.frame_mut();
        let (ahead, thrown) = (frame.ahead.remove(&offset), frame.thrown.remove(&offset));
        if ahead.is_none() && thrown.is_none() {
            return;
        }
        let mut paths = Vec::from_iter(is_live.then(|| self.park()));
        paths.extend(ahead.into_iter().flatten());
        if let Some((register, thrown)) = thrown {
            self.merge_live(thrown, offset);
            self.catch(register);
            paths.push(self.park());
        }
        self.merge_live(paths, offset);
    }

    fn merge_live(&mut self, mut paths: Vec<Path>, offset: u32) {
        if paths.len() > 1 {
            let live = self.live_at(offset);
            let registers = paths[0].registers.iter_mut().zip(0..);
            registers.filter(|&(_, index)| !live.contains(Register(index))).for_each(|(value, _)| *value = None);
        }
        self.merge(paths);
    }

    /// The fixed registers count as live everywhere, since exits need them.
    fn live_at(&self, offset: u32) -> RegisterSet {
        let mut live = self.frame().analysis.liveness.before(self.frame().body, offset);
        [Register::UNDEFINED, Register::CALLEE, Register::SCOPE].into_iter().for_each(|fixed| live.insert(fixed));
        if self.frame().inlined.as_ref().is_some_and(|call| call.link.0 == CallKind::Construct) {
            live.insert(Register::THIS);
        }
        live
    }

    pub(super) fn jump_ahead(&mut self, target: u32, paths: impl IntoIterator<Item = Path>) {
        for path in paths {
            self.frame_mut().ahead.entry(target).or_default().push(path);
        }
    }

    /// Jumps if a test comes out as `when`.
    pub(super) fn jump_if(&mut self, test: Test, inputs: &[NodeId], when: bool, target: u32) -> Option<()> {
        let mut taken = vec![];
        let proceeds = self.proceed_if(test, inputs, !when, &mut taken);
        self.jump_ahead(target, taken);
        proceeds
    }

    /// `first` is the offset of the first of the `Goto` instructions.
    pub(super) fn switch(&mut self, value: NodeId, (low, count): (i32, u32), first: u32, default: u32) -> Option<()> {
        let (mut others, body) = (vec![], self.frame().body);
        let int = match self.hint().is_empty() {
            true => Some(self.expect_int32(value)),
            false => self.proceed_if(Test::Is(Type::NUMBER), &[value], true, &mut others).and_then(|()| {
                let (float, int) = (self.expect_float(value), self.truncate(value));
                let whole = self.expect_float(int);
                let same = Test::Float(windlass_vm::operators::Comparison::Equal);
                self.proceed_if(same, &[float, whole], true, &mut others).map(|()| int)
            }),
        };
        self.jump_ahead(default, others);
        let operands = [int?, self.int(low)];
        let index = self.emit(Op::Int(IntOp::Subtract), &operands);
        let target = |case: u32| {
            let offset = first + case * Opcode::Goto.units() as u32;
            (case < count).then(|| body.instruction(offset).jump()).flatten().map_or(default, |jump| jump.from(offset))
        };
        if let Some(case) = self.graph().int_of(index) {
            let path = self.park();
            self.jump_ahead(target(case as u32), [path]);
            return None;
        }
        for (path, case) in self.fork(Op::Switch, &[index], count as usize + 1).into_iter().zip(0..) {
            self.jump_ahead(target(case), [path]);
        }
        None
    }

    fn open_loops(&mut self, offset: u32, bound: u32) {
        let analysis = self.frame().analysis.clone();
        let loops = &analysis.loops[analysis.loops.partition_point(|&(header, _)| header < offset)..];
        for &(_, end) in loops.iter().take_while(|it| it.0 == offset).filter(|it| it.1 < bound) {
            self.open_loop(offset, end);
        }
    }

    fn open_loop(&mut self, offset: u32, end: u32) {
        self.check_validity();
        let hint = self.frame().feedback.hint(end);
        let assumable =
            [(Hint::ODDBALL, None), (Hint::DOUBLE, Some(Type::NUMBER))].into_iter().find(|it| hint.contains(it.0));
        let details = LoopHeader {
            entry: self.current_state(),
            origin: self.origin_at(end),
            hoists_guards: !hint.contains(Hint::EXITED),
            assumable: assumable.map_or(Some(Type::INT32), |it| it.1),
        };
        let (live, assigned) = (self.live_at(offset), assigned(self.frame().body, offset..end));
        let (header, mut phis) = (self.new_block(), vec![]);
        for register in (0..self.registers.len() as u16).map(Register) {
            self.registers[register.index()] = match self.registers[register.index()] {
                Some(value) if live.contains(register) && assigned.contains(register) => {
                    let phi = Node::new(Op::Phi, &[self.phi_input(value)], details.origin);
                    phis.push((register, self.graph().add(phi)));
                    phis.last().map(|&(_, phi)| phi)
                }
                value => value.filter(|_| live.contains(register)),
            };
        }
        self.jump_to(header);
        self.graph()[header].header = Some(details);
        self.graph()[header].phis = phis.iter().map(|&(_, phi)| phi).collect();
        let mut memory = std::mem::take(&mut self.reducer.memory);
        memory.forget(Regions::SCRIPT);
        self.reducer.enter(header, memory);
        self.checkpoint = None;
        self.frame_mut().loops.push(OpenLoop { end, header, phis, copies: 0 });
    }

    /// Whether the body of the innermost loop is so small that further copies of it should share one poll and jump back.
    fn should_unroll(&self) -> bool {
        let (graph, Some(open), false) = (&self.reducer.graph, self.frame().loops.last(), self.is_quick()) else {
            return false;
        };
        let blocks = graph.order.iter().rev().take_while(|&&block| block != open.header).chain([&open.header]);
        let mut nodes = 0;
        for block in blocks.map(|&block| &graph[block]) {
            nodes += block.nodes.len();
            let calls = !block.cold && block.nodes.iter().any(|&node| matches!(graph[node].op, Op::Call { .. }));
            if calls
                || nodes > MAX_UNROLLED_NODES
                || block.header.is_some() && !std::ptr::eq(block, &graph[open.header])
            {
                return false;
            }
        }
        open.copies < MAX_UNROLLED_COPIES && nodes + nodes / open.copies <= MAX_UNROLLED_NODES
    }

    /// Closes the loop and ends the path, unless the loop's header has not been translated yet or it is unrolled.
    pub(super) fn back_edge(&mut self) -> Option<()> {
        let offset = self.frame().offset;
        let Some(open) = self.frame_mut().loops.last_mut().filter(|open| open.end == offset) else { return Some(()) };
        open.copies += 1;
        if self.should_unroll() {
            return Some(());
        }
        let open = self.frame_mut().loops.pop().expect("the loop is open");
        for (register, phi) in open.phis {
            let value = self.phi_input(self.get(register));
            self.graph()[phi].inputs.push(value);
        }
        self.count_run();
        self.emit(Op::Poll, &[]);
        self.jump_to(open.header);
        None
    }

    /// Turns the loops that end before `offset`, and whose back edge no path has reached, into plain code.
    fn abandon_loops(&mut self, offset: u32) {
        while let Some(open) = self.frame_mut().loops.pop_if(|open| open.end < offset) {
            self.graph()[open.header].header = None;
        }
    }
}
