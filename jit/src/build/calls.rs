//! Calls and `new`: inlined where that pays, direct where the function is known, and otherwise through its entry.

use super::variables::new_target_field;
use super::*;
use crate::runtime as rt;
use windlass_bytecode::{FunctionKind, Instruction, Suspension};
use windlass_vm::cache::call::Target;
use windlass_vm::{BoundFunction, NativeFunction, Object};

/// Sizes are in code units of bytecode. A small function is cheaper to inline than to call.
const SMALL_FUNCTION: usize = 80;
/// Quick code inlines only functions that take no more code than a call of them.
const TINY_FUNCTION: usize = 40;
const MAX_FUNCTION: usize = 600;
const MAX_INLINED: usize = 1500;
/// Beyond this, not even small functions are inlined.
const MAX_NODES: usize = 6000;
const MAX_DEPTH: usize = 8;
const MAX_ARGUMENTS: usize = 16;
/// How often a call must run, for each run of the outermost function, to be worth inlining.
const MIN_FREQUENCY: f32 = 0.15;
const MAX_TARGETS: usize = 4;

pub(super) type Link = (CallKind, Register);

/// How much of a function a call runs. That of a generator stops at its start.
fn inlined_size(body: &Body) -> usize {
    let starts = |(_, it): &(u32, Instruction)| matches!(it, Instruction::Suspend { reason: Suspension::Start, .. });
    let head = body.instructions().take_while(|&(offset, _)| offset as usize <= SMALL_FUNCTION).find(starts);
    head.map_or(body.code.len(), |(offset, _)| offset as usize)
}

impl Builder<'_> {
    /// How often a call runs for each run of its function.
    fn frequency(&self, site: cache::Site) -> f32 {
        site.call_count() as f32 / site.feedback.calls().max(1) as f32
    }

    /// The function of a node that is known to be a closure of one.
    fn known_function(&self, callee: NodeId) -> Option<FunctionInfo> {
        let allocated = || {
            self.cell_of(
                self.reducer.known_load(callee, Field::INFO).filter(|_| self.type_of(callee) == Type::CLOSURE)?,
            )
        };
        self.cell_of::<Closure>(callee).map(Closure::info).or_else(allocated)
    }

    /// Checks that the callee is what the profile has seen. Gives it, and its function if it is a closure.
    fn expect_target(&mut self, site: cache::Site, callee: NodeId) -> (NodeId, Option<FunctionInfo>) {
        let known = self.known_function(callee);
        match site.call_target() {
            _ if known.is_some() || self.cells.contains_key(&callee) || self.has_exited() => (callee, known),
            Target::Function(info) => {
                self.guard_type(callee, Type::CLOSURE);
                let functions = [self.load(callee, Field::INFO, Type::INTERNAL), self.constant(info.into())];
                self.guard(Test::Same, &functions, true, Reason::WrongValue);
                (callee, Some(info))
            }
            Target::Object(object) => {
                let expected = self.constant(object.into());
                self.guard(Test::Same, &[callee, expected], true, Reason::WrongValue);
                (expected, None)
            }
            Target::None | Target::Many => (callee, None),
        }
    }

    pub(super) fn call(
        &mut self,
        site: cache::Site,
        callee: NodeId,
        this: NodeId,
        arguments: &[NodeId],
        dst: Register,
    ) -> Option<NodeId> {
        let (link, frequency) = ((CallKind::Call, dst), self.frequency(site));
        self.offer_sample();
        match self.expect_target(site, callee) {
            (callee, Some(info)) => self.call_function(info, [callee, this], None, arguments, link, frequency),
            (callee, None) => self.call_value(callee, this, arguments, link, frequency),
        }
    }

    /// Calls a value by what the graph knows of it.
    pub(super) fn call_value(
        &mut self,
        callee: NodeId,
        this: NodeId,
        arguments: &[NodeId],
        link: Link,
        frequency: f32,
    ) -> Option<NodeId> {
        if let Some(info) = self.known_function(callee) {
            return self.call_function(info, [callee, this], None, arguments, link, frequency);
        } else if let Some(native) = self.cell_of::<NativeFunction>(callee) {
            let inline = self.call_builtin(native, this, arguments, link, frequency);
            return inline.unwrap_or_else(|| Some(self.call_native(native, this, arguments)));
        } else if let Some(bound) = self.cell_of::<Object>(callee).and_then(|object| BoundFunction::of(self.vm, object))
            && bound.arguments.len() <= MAX_ARGUMENTS
            && Value::from(bound.target).cast::<Closure>().is_some()
        {
            let [target, this] = [bound.target.into(), bound.this].map(|value| self.constant(value));
            let mut all: Vec<NodeId> = bound.arguments.values().iter().map(|&value| self.constant(value)).collect();
            all.extend(arguments);
            return self.call_value(target, this, &all, link, frequency);
        } else if let Some(targets) = self.possible_targets(callee) {
            let (mut outcomes, mut rest) = (vec![], vec![self.park()]);
            for (index, &target) in targets.iter().enumerate() {
                let result = self.merge(std::mem::take(&mut rest)).and_then(|()| {
                    if index + 1 < targets.len() {
                        self.proceed_if(Test::Same, &[callee, target], true, &mut rest)?;
                    }
                    self.call_value(target, this, arguments, link, frequency / 2.0)
                });
                self.conclude(result, &mut outcomes);
            }
            return self.merge_outcomes(outcomes);
        }
        let inputs = [&[callee, this], arguments].concat();
        self.choose(
            Test::Is(Type::CLOSURE),
            &[callee],
            |it| Some(it.emit_call(Callee::Closure, &inputs, Type::VALUE)),
            |it| Some(it.call_with_list(&rt::CALL, &[callee, this], arguments, Type::VALUE)),
        )
    }

    pub(super) fn call_native(&mut self, function: NativeFunction, this: NodeId, arguments: &[NodeId]) -> NodeId {
        let callee = self.constant(function.into());
        self.call_with_list(&rt::CALL_NATIVE, &[callee, this], arguments, Type::VALUE)
    }

    /// The few constant closures that a callee is chosen from, as by a method look-up on several shapes.
    fn possible_targets(&self, callee: NodeId) -> Option<Vec<NodeId>> {
        let node = self.node(callee);
        let mut targets = node.inputs.to_vec();
        targets.sort();
        targets.dedup();
        let is_merge = node.op == Op::Phi && node.ty == Type::CLOSURE;
        (is_merge && targets.len() <= MAX_TARGETS && targets.iter().all(|it| self.cells.contains_key(it)))
            .then_some(targets)
    }

    fn should_inline(&self, info: FunctionInfo, body: &Body, arguments: usize, frequency: f32) -> bool {
        let (size, depth) = (inlined_size(body), self.frames.iter().filter(|frame| frame.info == info).count());
        let is_possible = arguments <= MAX_ARGUMENTS
            && self.frames.len() <= MAX_DEPTH
            && has_stack(self.vm)
            && self.reducer.graph.nodes.len() < MAX_NODES
            && depth <= usize::from(size <= 2 * SMALL_FUNCTION);
        // Calls in loops get what is left when others have used up their share.
        let budget = if frequency >= 4.0 { 2 * MAX_INLINED } else { MAX_INLINED };
        let is_worthwhile = match size {
            _ if self.is_quick() => size <= TINY_FUNCTION && self.frames.len() <= 2 && frequency >= MIN_FREQUENCY,
            ..=SMALL_FUNCTION => frequency >= MIN_FREQUENCY / 16.0,
            _ => size <= MAX_FUNCTION && self.inlined_size + size <= budget && frequency >= MIN_FREQUENCY,
        };
        is_possible && is_worthwhile
    }

    fn call_function(
        &mut self,
        info: FunctionInfo,
        [callee, this]: [NodeId; 2],
        new_target: Option<NodeId>,
        arguments: &[NodeId],
        link: Link,
        frequency: f32,
    ) -> Option<NodeId> {
        let (body, frequency) = (info.existing_feedback().map(Feedback::body), frequency * self.frame().frequency);
        if body.is_some_and(|body| self.should_inline(info, body, arguments.len(), frequency)) {
            let (origin, new_target) = (self.origin(), new_target.unwrap_or_else(|| self.undefined()));
            let call = InlinedCall { origin, link, arguments: arguments.to_vec(), new_target };
            return self.inline(info, [callee, this], call, frequency);
        }
        if let Some(new_target) = new_target.filter(|_| body.is_some_and(|body| body.uses_new_target)) {
            let vm = self.runtime();
            self.store(vm, new_target_field(Width::Raw), new_target);
        }
        let mut inputs = [&[callee, this], arguments].concat();
        let Some(body) = body.filter(|body| has_direct_entry(body)) else {
            return Some(self.emit_call(Callee::Closure, &inputs, Type::VALUE));
        };
        inputs.resize(2 + usize::from(body.parameters), self.undefined());
        self.kept.push(info.into());
        Some(self.emit_call(Callee::Direct(info.cell().address()), &inputs, Type::VALUE))
    }

    fn inline(
        &mut self,
        info: FunctionInfo,
        [callee, this]: [NodeId; 2],
        call: InlinedCall,
        frequency: f32,
    ) -> Option<NodeId> {
        let (registers, arguments) = (std::mem::take(&mut self.registers), call.arguments.clone());
        (self.frame_mut().waiting, self.frame_mut().return_state) = (registers, None);
        self.last_merge = None;
        self.push_frame(info, 0, Some(call), frequency);
        let body = self.frame().body;
        self.inlined_size += inlined_size(body).saturating_sub(SMALL_FUNCTION / 2);
        self.bind_callee(callee);
        self.set(Register::THIS, this);
        for index in 0..body.parameters {
            let argument = arguments.get(usize::from(index)).copied().unwrap_or_else(|| self.undefined());
            self.set(Register(Register::FIRST_PARAMETER.0 + index), argument);
        }
        self.run();
        let mut returns = self.frames.pop().map(|frame| frame.returns).unwrap_or_default();
        let registers = std::mem::take(&mut self.frame_mut().waiting);
        returns.iter_mut().for_each(|(path, _)| path.registers = registers.clone());
        self.merge_outcomes(returns)
    }

    /// Returns from the innermost function.
    /// A profiler takes its samples at polls. With one on each side of a call, time goes to the function that spent it.
    fn offer_sample(&mut self) {
        if self.vm.hooks.on_poll.is_some() {
            self.emit(Op::Poll, &[]);
        }
    }

    pub(super) fn leave(&mut self, result: NodeId) -> Option<()> {
        self.offer_sample();
        if self.frame().inlined.is_some() {
            let path = self.park();
            self.frame_mut().returns.push((path, result));
        } else {
            self.end_block(Op::Return, &[result]);
        }
        None
    }

    pub(super) fn construct(
        &mut self,
        site: cache::Site,
        callee: NodeId,
        new_target: NodeId,
        arguments: &[NodeId],
        dst: Register,
    ) -> Option<NodeId> {
        let (checked, info) = self.expect_target(site, callee);
        let new_target = if new_target == callee { checked } else { new_target };
        let is_array = |it: Object| self.vm.is_intrinsic(it, windlass_vm::Intrinsic::Array);
        if arguments.len() != 1 && new_target == checked && self.cell_of(checked).is_some_and(is_array) {
            return Some(self.new_array(arguments));
        }
        let info = info.filter(|info| info.is_constructor() && info.existing_feedback().is_some());
        let is_derived = info.is_some_and(|info| info.function().kind == FunctionKind::DerivedConstructor);
        let Some(info) = info else {
            return Some(self.call_with_list(&rt::CONSTRUCT, &[checked, new_target], arguments, Type::OBJECT));
        };
        let this = if is_derived {
            self.constant(Value::HOLE)
        } else if let Some(shape) = self.instance_shape(new_target) {
            shape.settle();
            self.allocate_object(shape, None, &[])
        } else if self.has_exited() {
            return Some(self.call_with_list(&rt::CONSTRUCT, &[checked, new_target], arguments, Type::OBJECT));
        } else {
            self.guard_type(new_target, Type::CLOSURE);
            let shape = self.load(
                new_target,
                Field::mutable("instances", Closure::INSTANCES, Regions::empty()),
                Type::INTERNAL | Type::UNDEFINED,
            );
            self.guard_type(shape, Type::INTERNAL);
            self.call_helper(&rt::INSTANTIATE, &[shape], Type::PLAIN)
        };
        let (link, frequency) = ((CallKind::Construct, dst), self.frequency(site));
        let result = self.call_function(info, [checked, this], Some(new_target), arguments, link, frequency)?;
        if is_derived {
            self.reducer.refine(result, Type::OBJECT, Range::ALL);
            return Some(result);
        }
        self.choose(Test::Is(Type::OBJECT), &[result], |_| Some(result), |_| Some(this))
    }
}
