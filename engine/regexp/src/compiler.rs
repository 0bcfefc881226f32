//! Turns a parsed pattern into a program.
//!
//! Each node is compiled knowing what must follow it. Wherever the next code unit settles a choice, the program
//! looks at that unit and pushes nothing.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::OnceLock;

use crate::char_set::CharSet;
use crate::limits::Budget;
use crate::program::{Class, ClassId, Guard, Instruction, Label, Literal, Pair, Probe, Program, Run, RunMode, Start};
use crate::program::{Switch, UNBOUNDED};
use crate::summary::Filter;
use crate::tree::{Kind, Look, Node, Repeat, Tree};
use crate::{Flags, Folding, Problem, prefilter, utf16};

/// From this many alternatives on, a table finds the first that can match.
const SWITCH_ALTERNATIVES: usize = 5;
/// The target of a jump until it is known.
const LATER: Label = Label::MAX;

type Compiled<T = ()> = Result<T, Problem>;

pub(crate) fn compile(tree: Tree, flags: Flags, budget: Budget) -> Compiled<Program> {
    let mut referenced = vec![false; tree.groups as usize];
    tree.references.iter().flatten().for_each(|&group| referenced[group as usize] = true);
    let mut compiler = Compiler {
        budget,
        references: &tree.references,
        referenced,
        open: vec![false; tree.groups as usize],
        pairs: tree.groups,
        code: Vec::new(),
        text: Vec::new(),
        switches: Vec::new(),
        classes: Vec::new(),
        class_ids: HashMap::new(),
        filter_ids: HashMap::new(),
    };
    compiler.node(&tree.root, Context::ending(false))?;
    compiler.emit(Instruction::Match)?;
    compiler.mark_leading_run();
    let start = compiler.start(&tree.root, flags)?;
    let Compiler { pairs, code, classes, text, switches, .. } = compiler;
    Ok(Program {
        flags,
        groups: tree.groups,
        names: tree.names,
        pairs,
        code,
        classes,
        text,
        switches,
        start,
        latin1_code: OnceLock::new(),
        utf16_code: OnceLock::new(),
    })
}

/// What a node needs to know of its surroundings.
#[derive(Clone, Copy)]
struct Context {
    backward: bool,
    /// What must be next for the rest of the pattern to match.
    follow: Filter,
    /// The rest matches whatever is next, so nothing backtracks into this node once it has matched.
    settled: bool,
    /// A match may bypass this node after having tried it, so its groups must unset themselves on failure.
    avoidable: bool,
}

impl Context {
    /// The context of a whole pattern or lookaround.
    fn ending(backward: bool) -> Context {
        Context { backward, follow: Filter::ANY, settled: true, avoidable: false }
    }

    /// What must be next for `node` and the rest to match. Nothing is known going backward.
    fn first(&self, node: &Node) -> Filter {
        if self.backward { Filter::ANY } else { node.summary().first(self.follow) }
    }
}

struct Compiler<'a> {
    budget: Budget<'a>,
    references: &'a [Vec<u32>],
    /// For each group, whether a back reference names it, and whether its body is being compiled.
    referenced: Vec<bool>,
    open: Vec<bool>,
    pairs: u32,
    code: Vec<Instruction>,
    text: Vec<Literal>,
    switches: Vec<Switch>,
    classes: Vec<Class>,
    class_ids: HashMap<(CharSet, bool), ClassId>,
    filter_ids: HashMap<Filter, ClassId>,
}

impl Compiler<'_> {
    fn here(&self) -> Label {
        self.code.len() as Label
    }

    fn emit(&mut self, instruction: Instruction) -> Compiled<Label> {
        self.budget.charge(size_of::<Instruction>())?;
        self.code.push(instruction);
        Ok(self.here() - 1)
    }

    /// Makes each of `jumps` lead to the next instruction.
    fn land(&mut self, jumps: impl IntoIterator<Item = Label>) {
        let here = self.here();
        for jump in jumps {
            match &mut self.code[jump as usize] {
                Instruction::Jump(target)
                | Instruction::Fork(target)
                | Instruction::Peek { otherwise: target, .. }
                | Instruction::TestCount { exit: target, .. } => *target = here,
                other => unreachable!("{other:?} has no target"),
            }
        }
    }

    fn new_pair(&mut self) -> Pair {
        self.pairs += 1;
        Pair(self.pairs - 1)
    }

    fn class(&mut self, chars: CharSet, decodes: bool) -> Compiled<ClassId> {
        let key = (chars, decodes);
        if let Some(&id) = self.class_ids.get(&key) {
            return Ok(id);
        }
        let (class, id) = (Class::new(&key.0, decodes), ClassId(self.classes.len() as u32));
        self.budget.charge(class.bytes() + key.0.bytes())?;
        self.classes.push(class);
        self.class_ids.insert(key, id);
        Ok(id)
    }

    fn filter_class(&mut self, filter: Filter) -> Compiled<ClassId> {
        if let Some(&id) = self.filter_ids.get(&filter) {
            return Ok(id);
        }
        let id = self.class(filter.units(), false)?;
        self.filter_ids.insert(filter, id);
        Ok(id)
    }

    fn guard(&mut self, filter: Filter) -> Compiled<Option<Guard>> {
        if filter == Filter::ANY {
            return Ok(None);
        }
        Ok(Some(Guard { class: self.filter_class(filter)?, at_end: filter.overlaps(Filter::END) }))
    }

    fn node(&mut self, node: &Node, context: Context) -> Compiled {
        self.budget.check_stack()?;
        let backward = context.backward;
        match node {
            _ if is_literal(node) => self.literals(std::slice::from_ref(node), backward),
            Node::Char(_) => unreachable!("a character is a literal"),
            Node::Set(set) => {
                let class = self.class(set.chars.clone(), set.decodes)?;
                self.emit(Instruction::Class { class, backward }).map(drop)
            }
            &Node::Assertion(assertion) => self.emit(Instruction::Assert(assertion)).map(drop),
            &Node::BackReference { reference, folding } => self.back_reference(reference, folding, backward),
            Node::Compound(compound) => match &compound.kind {
                Kind::Sequence(nodes) => self.sequence(nodes, context),
                Kind::Alternatives(nodes) => self.alternatives(nodes, context),
                Kind::Capture { group, body } => self.capture(*group, body, context),
                Kind::Repeat(repeat) => self.repeat(repeat, context),
                Kind::Look(look) => self.look(look),
            },
        }
    }

    fn literals(&mut self, nodes: &[Node], backward: bool) -> Compiled {
        let start = self.text.len();
        for node in nodes {
            match *node {
                Node::Char(c) => self.text.extend(utf16::encode(c).map(|unit| Literal { unit, ignored: 0 })),
                _ => self.text.extend(two_case_literal(node)),
            }
        }
        let length = self.text.len() - start;
        self.budget.charge(length * size_of::<Literal>())?;
        let instruction = match self.text.pop_if(|_| length == 1 && !backward) {
            Some(literal) => Instruction::Unit(literal),
            None => Instruction::Text { start: start as u32, length: length as u32, backward },
        };
        self.emit(instruction).map(drop)
    }

    fn sequence(&mut self, nodes: &[Node], mut context: Context) -> Compiled {
        let mut parts: Vec<_> = nodes.chunk_by(|a, b| is_literal(a) && is_literal(b)).collect();
        if !context.backward {
            parts.reverse();
        }
        self.budget.charge(parts.len() * size_of::<Context>())?;
        // Contexts are worked out from the part that is matched last to the part that is matched first.
        let mut contexts = Vec::with_capacity(parts.len());
        for part in &parts {
            contexts.push(context);
            context.follow = context.first(&part[0]);
            context.settled &= part[0].summary().infallible;
        }
        parts.into_iter().zip(contexts).rev().try_for_each(|(part, context)| match part {
            [node] => self.node(node, context),
            _ => self.literals(part, context.backward),
        })
    }

    /// Emits the choice of a way that needs `this` next over a later way that needs `other`.
    /// Gives the jumps to the later way.
    fn choose(&mut self, this: Filter, other: Filter) -> Compiled<impl Iterator<Item = Label> + use<>> {
        let peek =
            self.guard(this)?.map(|guard| self.emit(Instruction::Peek { guard, otherwise: LATER })).transpose()?;
        let fork = this.overlaps(other).then(|| self.emit(Instruction::Fork(LATER))).transpose()?;
        Ok(peek.into_iter().chain(fork))
    }

    fn alternatives(&mut self, nodes: &[Node], context: Context) -> Compiled {
        let context = Context { avoidable: true, ..context };
        self.budget.charge(nodes.len() * size_of::<Filter>())?;
        let mut later = vec![Filter::NONE; nodes.len()];
        for index in (1..nodes.len()).rev() {
            later[index - 1] = later[index] | context.first(&nodes[index]);
        }
        let switch = (nodes.len() >= SWITCH_ALTERNATIVES && !context.backward).then(|| self.switch()).transpose()?;
        let mut exits = Vec::new();
        for (index, node) in nodes.iter().enumerate() {
            let first = context.first(node);
            let start = self.here();
            let is_last = index == nodes.len() - 1;
            let to_next = (!is_last).then(|| self.choose(first, later[index])).transpose()?;
            if let Some(switch) = switch {
                // The table has done the work of the guard.
                let entry = start + u32::from(!is_last && first != Filter::ANY);
                for next in first.members() {
                    self.switches[switch][next] = self.switches[switch][next].min(entry);
                }
            }
            self.node(node, context)?;
            if let Some(to_next) = to_next {
                exits.push(self.emit(Instruction::Jump(LATER))?);
                self.land(to_next);
            }
        }
        if let Some(switch) = switch {
            exits.push(self.emit(Instruction::Jump(LATER))?);
            let fail = self.emit(Instruction::Fail)?;
            self.switches[switch].iter_mut().for_each(|target| *target = fail.min(*target));
        }
        self.land(exits);
        Ok(())
    }

    fn switch(&mut self) -> Compiled<usize> {
        self.budget.charge(size_of::<Switch>())?;
        self.emit(Instruction::Switch(self.switches.len() as u32))?;
        self.switches.push([LATER; _]);
        Ok(self.switches.len() - 1)
    }

    fn capture(&mut self, group: u32, body: &Node, context: Context) -> Compiled {
        let pair = Pair(group);
        if context.avoidable || self.referenced[group as usize] {
            self.emit(Instruction::ResetGroup(pair))?;
        }
        let (opening, closing) =
            if context.backward { (pair.second(), pair.first()) } else { (pair.first(), pair.second()) };
        self.emit(Instruction::Save(opening as u32))?;
        self.open[group as usize] = true;
        self.node(body, context)?;
        self.open[group as usize] = false;
        self.emit(Instruction::Save(closing as u32)).map(drop)
    }

    fn reset_groups(&mut self, groups: Range<u32>) -> Compiled {
        groups.into_iter().try_for_each(|group| self.emit(Instruction::ResetGroup(Pair(group))).map(drop))
    }

    /// Of groups that share a name all but one are unset, and match nothing. So does a group within itself.
    fn back_reference(&mut self, reference: u32, folding: Option<Folding>, backward: bool) -> Compiled {
        for &group in &self.references[reference as usize] {
            if !self.open[group as usize] {
                self.emit(Instruction::BackReference { group: Pair(group), folding, backward })?;
            }
        }
        Ok(())
    }

    fn look(&mut self, look: &Look) -> Compiled {
        // Leaving cuts off the entries that would unset the groups within, so these stand in for them.
        self.reset_groups(look.groups.clone())?;
        let pair = self.new_pair();
        self.emit(Instruction::EnterLook(pair))?;
        let context = Context { avoidable: look.negated, ..Context::ending(look.behind) };
        let to_after = look.negated.then(|| self.choose(context.first(&look.body), Filter::ANY)).transpose()?;
        self.node(&look.body, context)?;
        self.emit(Instruction::LeaveLook(pair))?;
        if let Some(to_after) = to_after {
            self.emit(Instruction::Fail)?;
            self.land(to_after);
        }
        Ok(())
    }

    fn repeat(&mut self, repeat: &Repeat, context: Context) -> Compiled {
        match (&repeat.body, repeat.min, repeat.max) {
            (_, _, 0) => Ok(()),
            (body, 1, 1) => self.node(body, context),
            (&Node::Char(c), ..) => self.run(repeat, CharSet::single(c), c > 0xFFFF, context),
            (Node::Set(set), ..) => self.run(repeat, set.chars.clone(), set.decodes, context),
            _ => self.general_loop(repeat, context),
        }
    }

    fn run(&mut self, repeat: &Repeat, chars: CharSet, decodes: bool, context: Context) -> Compiled {
        let &Repeat { min, max, greedy, .. } = repeat;
        // A run that stops early has a member next. If nothing that follows accepts one, it never stops early.
        let must_finish = !Filter::of_set(&chars).overlaps(context.follow);
        let mode = match greedy {
            _ if min == max || must_finish || greedy && context.settled => RunMode::Possessive,
            true => RunMode::Greedy,
            false => RunMode::Lazy,
        };
        let follow = if mode == RunMode::Possessive { None } else { self.guard(context.follow)? };
        let class = self.class(chars, decodes)?;
        self.emit(Instruction::Run(Run { class, min, max, mode, backward: context.backward, follow, leads: false }))
            .map(drop)
    }

    fn general_loop(&mut self, repeat: &Repeat, context: Context) -> Compiled {
        let &Repeat { ref body, min, max, greedy, ref groups } = repeat;
        let summary = body.summary();
        let (repeats, may_be_empty) = (max > 1, summary.min == 0);
        let counts = may_be_empty && min > 0 || min > 1 || repeats && max != UNBOUNDED;
        let counter = (counts || may_be_empty).then(|| self.new_pair());
        // An optional iteration must consume something.
        let enter = if context.backward { Filter::ANY } else { summary.consumes };
        let inner = Context {
            follow: if repeats { context.follow | enter } else { context.follow },
            settled: context.settled && min <= 1 && !may_be_empty,
            avoidable: !repeats,
            ..context
        };

        if let Some(counter) = counter.filter(|_| counts) {
            self.emit(Instruction::StartLoop(counter))?;
        }
        let to_body = (!counts && min == 1).then(|| self.emit(Instruction::Jump(LATER))).transpose()?;
        let head = self.here();
        let mut exits = Vec::new();
        let test = counter.filter(|_| counts).map(|counter| Instruction::TestCount {
            counter,
            min,
            max,
            body: LATER,
            exit: LATER,
        });
        exits.extend(test.map(|test| self.emit(test)).transpose()?);
        if min < max && greedy {
            exits.extend(self.choose(enter, context.follow)?);
        } else if min < max {
            let to_iteration = self.choose(context.follow, enter)?;
            exits.push(self.emit(Instruction::Jump(LATER))?);
            self.land(to_iteration);
        }
        self.land(to_body);
        let iteration = self.here();
        if counts && let Instruction::TestCount { body, .. } = &mut self.code[head as usize] {
            *body = iteration;
        }

        if let Some(counter) = counter {
            self.emit(Instruction::Iterate(counter))?;
        }
        if repeats {
            self.reset_groups(groups.clone())?;
        }
        self.node(body, inner)?;
        if let Some(counter) = counter.filter(|_| may_be_empty) {
            self.emit(Instruction::RequireProgress { counter, min })?;
        }
        if repeats {
            self.emit(Instruction::Jump(head))?;
        }
        self.land(exits);
        Ok(())
    }

    /// Without back references, whether the rest of a pattern matches depends only on where the first run stops.
    fn mark_leading_run(&mut self) {
        let first = self.code.iter_mut().find(|instruction| !matches!(instruction, Instruction::Save(_)));
        if let Some(Instruction::Run(run)) = first {
            run.leads = run.max == UNBOUNDED && run.mode != RunMode::Lazy && self.references.is_empty();
        }
    }

    fn start(&mut self, root: &Node, flags: Flags) -> Compiled<Start> {
        let (mut start, probes) = prefilter::analyse(root, flags);
        for (offset, filter) in probes {
            start.probes.push(Probe { offset, class: self.filter_class(filter)? });
        }
        Ok(start)
    }
}

fn is_literal(node: &Node) -> bool {
    matches!(node, Node::Char(_)) || two_case_literal(node).is_some()
}

/// A set of two code units that differ in one bit.
fn two_case_literal(node: &Node) -> Option<Literal> {
    let Node::Set(set) = node else { return None };
    match *set.chars.ranges() {
        [(a, a_last), (b, b_last)] if (a, b) == (a_last, b_last) && (a ^ b).is_power_of_two() && !set.decodes => {
            Some(Literal { unit: b.try_into().ok()?, ignored: (a ^ b) as u16 })
        }
        _ => None,
    }
}
