//! Builds the graph from bytecode and feedback, on the script's thread. This is the only part of a compilation that
//! reads the heap. It runs no script and never collects, and what it assumes it registers with the runtime.
//!
//! Functions that give `None` have ended the current path, by an exit, a throw or a jump.

mod array_methods;
mod assumptions;
mod builtins;
mod calls;
mod collections;
mod control;
mod coroutines;
mod elements;
mod instructions;
mod iteration;
mod iterators;
mod literals;
mod math;
mod operators;
mod paths;
mod properties;
mod splitting;
mod states;
mod strings;
mod variables;
mod views;
mod warming;

use crate::admission::Effort;
pub use warming::can_gain;

use crate::ir::*;
use crate::reduce::Reducer;
use crate::runtime::Helper;
use control::Analysis;
use hashbrown::{HashMap, HashSet};
use paths::{Fallback, Path};
use std::collections::BTreeMap;
use std::rc::Rc;
use windlass_bytecode::{Body, Cache, Opcode, Register, Registers};
use windlass_vm::feedback::Hint;
use windlass_vm::frame::CallKind;
use windlass_vm::tier::{Code, MAX_DIRECT_PARAMETERS, Site, Start};
use windlass_vm::watch::Subject;
use windlass_vm::{CellType, Closure, Feedback, FunctionInfo, Value, Vm, cache};

/// A function that is being translated: the outermost, or an inlined one.
struct Frame<'a> {
    info: FunctionInfo,
    feedback: Feedback,
    body: &'a Body,
    analysis: Rc<Analysis>,
    /// The current instruction, and its origin once a node has needed that.
    offset: u32,
    origin: Option<OriginId>,
    inlined: Option<InlinedCall>,
    /// While a callee is being inlined: the registers, and the state to return to once an exit has needed that.
    waiting: Vec<Option<NodeId>>,
    return_state: Option<StateId>,
    /// The paths that have jumped ahead, by their target.
    ahead: BTreeMap<u32, Vec<Path>>,
    /// The paths that have thrown, by their handler.
    thrown: BTreeMap<u32, (Register, Vec<Path>)>,
    loops: Vec<control::OpenLoop>,
    returns: Vec<(Path, NodeId)>,
    /// About how often it runs for each run of the outermost function.
    frequency: f32,
}

struct InlinedCall {
    origin: OriginId,
    link: (CallKind, Register),
    arguments: Vec<NodeId>,
    new_target: NodeId,
}

struct Builder<'a> {
    vm: &'a mut Vm,
    code: Code,
    effort: Effort,
    reducer: Reducer,
    frames: Vec<Frame<'a>>,
    /// The rest of the current path, whose block and memory are the reducer's.
    registers: Vec<Option<NodeId>>,
    /// A state since which nothing has happened that could not be repeated.
    checkpoint: Option<StateId>,
    /// Something has run that may have invalidated the code.
    is_unchecked: bool,
    /// The latest merge and its paths, without their registers.
    last_merge: Option<(BlockId, Vec<Path>)>,
    analyses: HashMap<FunctionInfo, Rc<Analysis>>,
    /// The heap constants.
    cells: HashMap<NodeId, Value>,
    kept: Vec<Value>,
    subjects: HashSet<Subject>,
    /// The keys and bindings that have a region, by their address.
    numbers: HashMap<u64, u32>,
    /// What the coroutine had saved, if the code resumes one.
    restored: Vec<NodeId>,
    /// For each key of a `for`-`in` loop, the list that it is from and its index there.
    enumerated: HashMap<NodeId, [NodeId; 2]>,
    /// The code units of bytecode that were inlined.
    inlined_size: usize,
    /// How many registers were copied into paths and states.
    copied: usize,
}

/// A native frame has no stack probes, so its spills and lists must fit in the stack's reserve.
pub const MAX_REGISTERS: u16 = 2000;

/// Whether the native stack has room for the builder, or for one more level of its inlining.
pub fn has_stack(vm: &Vm) -> bool {
    const NEEDED: usize = if cfg!(debug_assertions) { 128 << 10 } else { 16 << 10 };
    windlass_vm::gc::platform::stack_pointer() > vm.stack_limit() + NEEDED
}

/// Gives the graph, and the site of each of its origins.
pub fn build(vm: &mut Vm, code: Code, closure: Closure, effort: Effort) -> (Graph, Box<[Site]>) {
    let mut builder = Builder {
        vm,
        code,
        effort,
        reducer: Reducer::new(Graph::default(), false),
        frames: vec![],
        registers: vec![],
        checkpoint: None,
        is_unchecked: false,
        last_merge: None,
        analyses: HashMap::new(),
        cells: HashMap::new(),
        kept: vec![],
        subjects: HashSet::new(),
        numbers: HashMap::new(),
        restored: vec![],
        enumerated: HashMap::new(),
        inlined_size: 0,
        copied: 0,
    };
    builder.begin(closure);
    builder.count_call();
    builder.run();
    let Builder { vm, reducer: Reducer { graph, .. }, kept, analyses, .. } = builder;
    code.keep(vm, &kept);
    let functions: HashMap<usize, FunctionInfo> = analyses.keys().map(|&info| (info.cell().address(), info)).collect();
    let sites = graph.origins.iter().zip(0..).map(|(origin, index)| Site {
        code,
        function: functions[&origin.function],
        offset: origin.offset,
        distance_to_caller: origin.caller.map_or(0, |caller| index - caller.0),
    });
    let sites = sites.collect();
    (graph, sites)
}

/// Whether a function is called with its arguments in registers.
fn has_direct_entry(body: &Body) -> bool {
    body.parameters <= MAX_DIRECT_PARAMETERS && !matches!(body.opcode(0), Opcode::NewArguments | Opcode::NewRest)
}

impl<'a> Builder<'a> {
    fn push_frame(&mut self, info: FunctionInfo, offset: u32, inlined: Option<InlinedCall>, frequency: f32) {
        let feedback = info.existing_feedback().expect("only a function that has run is compiled");
        let body = feedback.body();
        self.kept.push(info.into());
        let analysis = self.analyses.entry(info).or_insert_with(|| Rc::new(Analysis::of(body))).clone();
        self.registers = vec![None; body.registers.into()];
        self.registers[Register::UNDEFINED.index()] = Some(self.undefined());
        let (waiting, ahead, thrown, loops, returns) = Default::default();
        let (origin, return_state) = (None, None);
        self.frames.push(Frame {
            info,
            feedback,
            body,
            analysis,
            offset,
            origin,
            inlined,
            waiting,
            return_state,
            ahead,
            thrown,
            loops,
            returns,
            frequency,
        });
    }

    /// Reads the outermost function's registers from wherever its entry has them.
    fn begin(&mut self, closure: Closure) {
        let block = self.graph().add_block();
        self.graph().order.push(block);
        let (info, start) = (closure.info(), self.code.start());
        let offset = if let Start::Frame { offset, .. } | Start::Resume { offset, .. } = start { offset } else { 0 };
        self.push_frame(info, offset, None, 1.0);
        self.origin();
        let body = self.frame().body;
        let convention = match start {
            Start::Frame { .. } => Convention::Frame,
            Start::Resume { .. } => Convention::Resume,
            Start::Call if has_direct_entry(body) => Convention::Direct(body.parameters),
            Start::Call => Convention::Generic,
        };
        self.graph().convention = convention;
        let coroutine = (convention == Convention::Resume).then(|| self.emit_typed(Op::Parameter(1), &[], Type::PLAIN));
        let callee = match convention {
            _ if info.has_one_closure() => {
                self.depend(Subject::OnlyClosure(info));
                self.constant(closure.into())
            }
            Convention::Frame => self.emit_typed(Op::FrameRegister(Register::CALLEE.0), &[], Type::CLOSURE),
            _ if let Some(coroutine) = coroutine => self.load(coroutine, coroutines::CLOSURE, Type::CLOSURE),
            _ => self.emit_typed(Op::Parameter((convention == Convention::Generic).into()), &[], Type::CLOSURE),
        };
        self.bind_callee(callee);
        if let Some(coroutine) = coroutine {
            return self.begin_resumption(coroutine);
        } else if convention == Convention::Frame {
            let live = self.frame().analysis.liveness.before(body, offset);
            for register in live.iter().filter(|&register| register >= Register::THIS) {
                self.registers[register.index()] = Some(self.emit(Op::FrameRegister(register.0), &[]));
            }
            return;
        }
        let this = self.emit(Op::Parameter(1 + u16::from(convention == Convention::Generic)), &[]);
        self.set(Register::THIS, this);
        for index in 0..body.parameters {
            let value = match convention {
                Convention::Generic => self.listed_argument(index),
                _ => self.emit_typed(Op::Parameter(2 + index), &[], Type::VALUE),
            };
            self.set(Register(Register::FIRST_PARAMETER.0 + index), value);
        }
    }

    /// The number and the address of the arguments, in a function with the generic entry.
    fn argument_list(&mut self) -> [NodeId; 2] {
        [3, 4].map(|index| self.emit_node(Op::Parameter(index), &[], |node| node.rep = Rep::Word))
    }

    fn listed_argument(&mut self, index: u16) -> NodeId {
        let ([count, list], position) = (self.argument_list(), self.int(index.into()));
        let argument = self.choose(
            Test::Below,
            &[position, count],
            |this| Some(this.load(list, Field::constant("argument", index.into()), Type::VALUE)),
            |this| Some(this.undefined()),
        );
        argument.expect("neither path ends")
    }

    fn bind_callee(&mut self, callee: NodeId) {
        let scope = match self.cell_of::<Closure>(callee) {
            Some(closure) => self.constant(closure.scope()),
            None => self.load(callee, Field::SCOPE, Type::INTERNAL | Type::UNDEFINED),
        };
        self.set(Register::CALLEE, callee);
        self.set(Register::SCOPE, scope);
    }

    fn graph(&mut self) -> &mut Graph {
        &mut self.reducer.graph
    }

    fn node(&self, id: NodeId) -> &Node {
        &self.reducer.graph[id]
    }

    fn type_of(&self, node: NodeId) -> Type {
        self.reducer.type_of(node)
    }

    fn frame(&self) -> &Frame<'a> {
        self.frames.last().expect("a function is being translated")
    }

    fn frame_mut(&mut self) -> &mut Frame<'a> {
        self.frames.last_mut().expect("a function is being translated")
    }

    fn hint(&self) -> Hint {
        self.frame().feedback.hint(self.frame().offset)
    }

    /// Whether guards have kept failing at the current instruction.
    fn has_exited(&self) -> bool {
        self.hint().contains(Hint::EXITED)
    }

    /// The types of the first argument of the current call.
    fn first_argument_hint(&self) -> Hint {
        self.hint() - Hint::OVERFLOW
    }

    /// The current instruction's cache. Ends the path if it has never run.
    fn site(&mut self, cache: Cache) -> Option<cache::Site> {
        let site = cache::Site::new(self.frame().feedback, cache);
        if site.has_run() || self.has_exited() { Some(site) } else { self.exit(Reason::NeverRan) }
    }

    fn get(&self, register: Register) -> NodeId {
        self.registers[register.index()].expect("a register is written before it is read")
    }

    fn get_all(&self, registers: Registers) -> Vec<NodeId> {
        registers.iter().map(|register| self.get(register)).collect()
    }

    fn set(&mut self, register: Register, value: NodeId) {
        self.registers[register.index()] = Some(value);
    }

    fn int(&mut self, value: i32) -> NodeId {
        self.graph().int(value)
    }

    fn word(&mut self, bits: impl Into<u64>) -> NodeId {
        self.graph().word(bits.into())
    }

    fn undefined(&mut self) -> NodeId {
        self.graph().immediate(Value::UNDEFINED)
    }

    fn origin_at(&mut self, offset: u32) -> OriginId {
        let frame = self.frame();
        let caller = frame.inlined.as_ref().map(|call| call.origin);
        let origin = Origin { function: frame.info.cell().address(), offset, caller };
        self.graph().origins.push(origin);
        OriginId(self.graph().origins.len() as u32 - 1)
    }

    fn origin(&mut self) -> OriginId {
        let origin = self.frame().origin.unwrap_or_else(|| self.origin_at(self.frame().offset));
        self.frame_mut().origin = Some(origin);
        origin
    }

    fn emit_node(&mut self, op: Op, inputs: &[NodeId], adjust: impl FnOnce(&mut Node)) -> NodeId {
        let mut node = Node::new(op, inputs, self.origin());
        adjust(&mut node);
        if op.role() == Role::Effect && op != Op::Poll {
            self.checkpoint = None;
        }
        self.reducer.emit(node)
    }

    fn emit(&mut self, op: Op, inputs: &[NodeId]) -> NodeId {
        self.emit_node(op, inputs, |_| {})
    }

    fn emit_typed(&mut self, op: Op, inputs: &[NodeId], ty: Type) -> NodeId {
        self.emit_node(op, inputs, |node| node.ty = ty)
    }

    /// Adds a node that can fail. The instruction must have had no effect yet.
    fn emit_checked(&mut self, op: Op, inputs: &[NodeId], reason: Reason) -> NodeId {
        let state = self.checkpoint();
        self.emit_node(op, inputs, |node| (node.state, node.reason) = (Some(state), reason))
    }

    fn guard(&mut self, test: Test, inputs: &[NodeId], when: bool, reason: Reason) {
        if self.reducer.decide(test, inputs) != Some(when) {
            self.emit_checked(Op::Guard(test, when), inputs, reason);
        }
    }

    fn guard_type(&mut self, value: NodeId, ty: Type) {
        self.guard(Test::Is(ty), &[value], true, Reason::WrongType);
    }

    fn guard_class(&mut self, object: NodeId, class: &'static windlass_vm::Class) {
        self.assume_shape(object);
        let known = self.reducer.memory.shapes(object);
        if !known.is_some_and(|known| known.ids().all(|id| self.vm.shapes.get(id).class() == class)) {
            self.guard(Test::Class(class), &[object], true, Reason::WrongShape);
        }
    }

    fn int_operation(&mut self, op: IntOp, left: NodeId, right: i32) -> NodeId {
        let operands = [left, self.int(right)];
        self.emit(Op::Int(op), &operands)
    }

    fn test(&mut self, test: Test, inputs: &[NodeId], when: bool) -> NodeId {
        self.emit(Op::Test(test, when), inputs)
    }

    fn load(&mut self, cell: NodeId, field: Field, ty: Type) -> NodeId {
        self.emit_typed(Op::Load(field), &[cell], ty)
    }

    fn load_int(&mut self, cell: NodeId, field: Field) -> NodeId {
        self.emit(Op::Load(field), &[cell])
    }

    fn store(&mut self, cell: NodeId, field: Field, value: NodeId) {
        self.emit(Op::Store(field), &[cell, value]);
    }

    fn call_helper(&mut self, helper: &'static Helper, inputs: &[NodeId], ty: Type) -> NodeId {
        self.emit_call(Callee::Helper { helper, listed: None }, inputs, ty)
    }

    fn call_with_list(&mut self, helper: &'static Helper, fixed: &[NodeId], list: &[NodeId], ty: Type) -> NodeId {
        self.emit_call(Callee::Helper { helper, listed: Some(list.len() as u16) }, &[fixed, list].concat(), ty)
    }

    /// Calls a helper that takes a cache first.
    fn call_at_site(&mut self, helper: &'static Helper, site: cache::Site, inputs: &[NodeId], ty: Type) -> NodeId {
        let cache = [self.feedback(), self.word(site.cache.0)];
        self.call_helper(helper, &[&cache, inputs].concat(), ty)
    }

    fn feedback(&mut self) -> NodeId {
        self.word(self.frame().feedback.cell().address() as u64)
    }
}
