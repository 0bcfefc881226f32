//! Caches and shapes in plain words, for the tools that show why code is fast or slow.

use super::call::Target;
use super::{Action, Case, ElementProfile, MAX_CASES, Site, State};
use crate::shape::{self, ShapeFlags};
use crate::tier::Code;
use crate::{ArrayFlags, Feedback, Object, Shape, Vm, key};
use windlass_bytecode::{Instruction, Opcode, Operand};

impl Feedback {
    /// The function's machine code: that for its calls, and then any that goes on in a frame.
    pub fn codes(self) -> impl Iterator<Item = Code> {
        let in_frame = move |(_, instruction)| match instruction {
            Instruction::Loop { slot, .. } | Instruction::Suspend { slot, .. } => self.get(slot)?.cast(),
            _ => None,
        };
        self.info().code().into_iter().chain(self.body().instructions().filter_map(in_frame))
    }

    /// Each instruction that has a cache, with its offset.
    pub fn sites(self) -> impl Iterator<Item = (u32, Instruction, Site)> {
        self.body().instructions().filter_map(move |(offset, instruction)| {
            let mut site = None;
            instruction.operands(&mut |_, operand| {
                if let Operand::Cache(cache) = operand {
                    site = Some(Site::new(self, cache));
                }
            });
            Some((offset, instruction, site?))
        })
    }
}

impl Shape {
    /// Such as `Point#17 {x, y}`.
    pub fn summary(self, vm: &mut Vm) -> String {
        let constructor = self.prototype().and_then(|it| it.peek(vm, key!("constructor"))?.as_object());
        let name = constructor.and_then(|it: Object| it.peek(vm, key!("name"))).filter(|name| name.is_truthy());
        let name = name.map_or(self.class().name.into(), |name| vm.describe(name));
        let mut keys: Vec<_> = self.fields().take(8).map(|field| field.key.to_string()).collect();
        keys.extend((self.field_count() > 8).then(|| format!("{} more", self.field_count() - 8)));
        match self.is(ShapeFlags::DICTIONARY) {
            true => format!("{name}#{} (dictionary)", self.id()),
            false => format!("{name}#{} {{{}}}", self.id(), keys.join(", ")),
        }
    }
}

impl Case {
    pub fn explain(self, vm: &mut Vm) -> String {
        let receiver = match self.shape_id() {
            shape::STRING_SHAPE => "a string".into(),
            shape::SYMBOL_SHAPE => "a symbol".into(),
            shape::BIGINT_SHAPE => "a BigInt".into(),
            shape::NUMBER_SHAPE => "a number".into(),
            shape::BOOLEAN_SHAPE => "a boolean".into(),
            id => vm.shapes.get(id).summary(vm),
        };
        let action = match self.action() {
            Action::Inline | Action::Overflow => "is an own field",
            Action::Binding => "is on a prototype or namespace",
            Action::Missing => "is missing",
            Action::ArrayLength | Action::StringLength => "is built in",
            Action::InlineAccessor | Action::OverflowAccessor | Action::BindingAccessor => "is an accessor",
            Action::AddInline | Action::AddOverflow => "is added",
            Action::Dictionary => "is looked up in a table",
            Action::Generic => "cannot be cached",
            Action::Copy => return format!("{receiver} is copied"),
        };
        format!("{} of {receiver} {action}", self.key())
    }
}

impl Site {
    /// The line for a trace, after a case has been added.
    #[cold]
    pub(super) fn explain_change(self, vm: &mut Vm, case: Case) -> String {
        let offset = self.feedback.sites().find(|(.., site)| site.cache == self.cache).map_or(0, |(offset, ..)| offset);
        let source = &self.feedback.info().function().source;
        let (at, state) = (source.location(self.feedback.body().position(offset)), format!("{:?}", self.state()));
        format!("[ic] {}:{}:{} is {}: {}", source.name(), at.line, at.column, state.to_lowercase(), case.explain(vm))
    }

    /// The shapes that the site makes, or has cases for.
    pub fn shapes(self, vm: &Vm, instruction: &Instruction) -> Vec<Shape> {
        match instruction {
            Instruction::NewObject { .. } => self.literal_shape().into_iter().collect(),
            _ if self.feedback.call_site(instruction).is_some() => vec![],
            _ => {
                let shape = |case: Case| match case.action() {
                    Action::AddInline | Action::AddOverflow => Some(case.owner()),
                    _ => (case.shape_id() >= shape::FIRST_OBJECT_SHAPE).then(|| vm.shapes.get(case.shape_id())),
                };
                self.cases().filter_map(shape).collect()
            }
        }
    }

    /// The site's state, and a line for each thing that it has seen.
    pub fn explain(self, vm: &mut Vm, opcode: Opcode) -> (State, Vec<String>) {
        use Opcode::*;
        let one = |text: String| (State::Monomorphic, vec![text]);
        match opcode {
            Call0 | Call1 | Call2 | Call3 | Call | CallSpread | Construct | ConstructSpread | IteratorStep => {
                match self.call_target() {
                    Target::None => (State::Empty, vec![]),
                    Target::Function(info) => one(format!("calls function {}", info.function().shown_name())),
                    Target::Object(object) => one(format!("calls {}", vm.describe(object.into()))),
                    Target::Many => (State::Megamorphic, vec!["calls several functions".into()]),
                }
            }
            NewObject => {
                self.literal_shape().map_or((State::Empty, vec![]), |it| one(format!("makes {}", it.summary(vm))))
            }
            _ => {
                let mut seen: Vec<_> = self.cases().map(|case| case.explain(vm)).collect();
                let keyed = matches!(opcode, GetKeyed | SetKeyed | DefineKeyed | HasKeyed);
                if self.state() == State::Megamorphic {
                    seen.push(format!("has met more than {MAX_CASES} shapes{}", if keyed { " or keys" } else { "" }));
                }
                let indexed = keyed && self.element_profile().has_indices();
                seen.extend(indexed.then(|| self.element_profile().explain()));
                (if indexed && self.state() == State::Empty { State::Monomorphic } else { self.state() }, seen)
            }
        }
    }
}

impl ElementProfile {
    fn explain(self) -> String {
        let seen = [
            (self.contains(ElementProfile::ARRAY), "arrays"),
            (self.element_types() != 0, "typed arrays"),
            (self.contains(ElementProfile::OBJECT), "objects"),
            (self.contains(ElementProfile::STRING), "strings"),
            (self.contains(ElementProfile::HOLE), "missing elements"),
            (self.contains(ElementProfile::APPEND), "appending"),
            (self.array_flags().contains(ArrayFlags::SPARSE), "sparse arrays"),
            (self.contains(ElementProfile::OTHER), "the slow path"),
        ];
        let seen: Vec<_> = seen.into_iter().filter_map(|(seen, what)| seen.then_some(what)).collect();
        format!("indexing has met {}", seen.join(", "))
    }
}
