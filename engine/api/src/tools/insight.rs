//! What a runtime has learnt about its functions and objects.

use crate::vm::cache::State;
use crate::vm::{Feedback, Kind, Shape, Vm};
use crate::{Context, Frame, Position};
use std::collections::HashSet;

/// A function that has run.
#[derive(Clone, Debug)]
pub struct FunctionInsight {
    /// Its name, and where it starts.
    pub frame: Frame,
    /// The last line of its source.
    pub last_line: u32,
    /// Whether it has machine code, for its calls or for a loop.
    pub optimized: bool,
    /// The places in it that cost speed.
    pub marks: Vec<Mark>,
}

/// A place that costs speed.
#[derive(Clone, Debug)]
pub struct Mark {
    /// Where it is.
    pub position: Position,
    /// What is slow about it.
    pub kind: MarkKind,
    /// What it has seen.
    pub details: Vec<String>,
}

/// What is slow about a [`Mark`].
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum MarkKind {
    /// A property access has met a few shapes.
    Polymorphic,
    /// A property access has met too many shapes to keep, or a call several functions.
    Megamorphic,
    /// Machine code failed a guard here, and went back to the interpreter.
    Deoptimized,
}

/// A shape, and those that add a field to it.
#[derive(Clone, Debug)]
pub struct ShapeNode {
    /// The class of a root, or the key that any other shape adds.
    pub label: String,
    /// What has been stored in the field.
    pub history: String,
    /// The shapes with one more field.
    pub children: Vec<ShapeNode>,
}

impl FunctionInsight {
    fn of(vm: &mut Vm, feedback: Feedback) -> FunctionInsight {
        let (info, mut marks) = (feedback.info(), vec![]);
        let position = |offset| Position::in_code((info, offset));
        for (offset, instruction, site) in feedback.sites() {
            match site.explain(vm, instruction.opcode()) {
                (State::Polymorphic, details) => {
                    marks.push(Mark { position: position(offset), kind: MarkKind::Polymorphic, details })
                }
                (State::Megamorphic, details) => {
                    marks.push(Mark { position: position(offset), kind: MarkKind::Megamorphic, details })
                }
                _ => {}
            }
        }
        // A polymorphic method's call adds nothing to what its look-up says.
        marks.dedup_by(|call, load| call.position == load.position);
        marks.extend(info.history().reasons.iter().map(|&(offset, reason)| Mark {
            position: position(offset),
            kind: MarkKind::Deoptimized,
            details: vec![reason.into()],
        }));
        let last_line = info.function().source.location(info.function().span.end).line;
        FunctionInsight {
            frame: Frame::at_start(info.function()),
            last_line,
            optimized: feedback.codes().next().is_some(),
            marks,
        }
    }
}

impl ShapeNode {
    fn of(shape: Shape, label: String, shown: &HashSet<Shape>) -> ShapeNode {
        let mut children = shape.children();
        // A branch in use is shown whole, since megamorphic sites do not remember their shapes.
        children.retain(|child| shape.parent().is_some() || shown.contains(child));
        children.sort_by_key(|child| child.id());
        let node = |child: Shape| ShapeNode::of(child, child.field(child.field_count() - 1).key.to_string(), shown);
        let history = shape.parent().map(|_| super::listing::history(shape.record())).unwrap_or_default();
        ShapeNode { label, history, children: children.into_iter().map(node).collect() }
    }
}

fn functions_of_scripts(vm: &Vm) -> impl Iterator<Item = Feedback> {
    vm.caches.functions().filter(|feedback| !feedback.info().function().source.is_internal())
}

/// The shapes of plain objects that scripts' caches know, with those on the way to them.
fn shapes_in_use(vm: &Vm) -> HashSet<Shape> {
    let known = functions_of_scripts(vm)
        .flat_map(Feedback::sites)
        .flat_map(|(_, instruction, site)| site.shapes(vm, &instruction));
    let mut shapes = HashSet::new();
    for shape in known.filter(|shape| shape.class().kind == Kind::Object) {
        std::iter::successors(Some(shape), |shape| shape.parent()).all(|shape| shapes.insert(shape));
    }
    shapes
}

impl Context {
    /// The live functions that have filled a cache, were deoptimized or were sampled by the profiler.
    pub fn function_insights(&mut self) -> Vec<FunctionInsight> {
        self.vm.enter(|vm| {
            let functions: Vec<_> = functions_of_scripts(vm).collect();
            functions.into_iter().map(|feedback| FunctionInsight::of(vm, feedback)).collect()
        })
    }

    /// The trees of the shapes with fields that scripts have used.
    pub fn shape_trees(&mut self) -> Vec<ShapeNode> {
        self.vm.enter(|vm| {
            let shown = shapes_in_use(vm);
            let roots: Vec<_> =
                vm.shapes.iter().filter(|shape| shape.parent().is_none() && shown.contains(shape)).collect();
            let trees = roots.into_iter().map(|root| ShapeNode::of(root, root.summary(vm).replace(" {}", ""), &shown));
            trees.filter(|tree| !tree.children.is_empty()).collect()
        })
    }
}
