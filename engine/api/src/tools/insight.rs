//! What a runtime has learnt about its functions and objects.

use crate::vm::cache::State;
use crate::vm::feedback::Hint;
use crate::vm::shape::ShapeFlags;
use crate::vm::{Feedback, Shape, Vm};
use crate::{Context, Frame, Position};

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
        let position = |offset| Frame::new((info, offset)).position().clone();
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
        let exits = feedback.body().instructions().filter(|&(offset, _)| feedback.hint(offset).contains(Hint::EXITED));
        marks.extend(exits.map(|(offset, _)| Mark {
            position: position(offset),
            kind: MarkKind::Deoptimized,
            details: vec![],
        }));
        let last_line = info.function().source.location(info.function().span.end).line;
        FunctionInsight { frame: Frame::at_start(info.function()), last_line, optimized: feedback.has_code(), marks }
    }
}

impl ShapeNode {
    fn of(shape: Shape, label: String) -> ShapeNode {
        let mut children = shape.children();
        children.sort_by_key(|child| child.id());
        let node = |child: Shape| ShapeNode::of(child, child.field(child.field_count() - 1).key.to_string());
        let history = shape.parent().map(|_| super::listing::history(shape.record())).unwrap_or_default();
        ShapeNode { label, history, children: children.into_iter().map(node).collect() }
    }
}

impl Context {
    /// The live functions that have filled a cache or were sampled by the profiler.
    pub fn function_insights(&mut self) -> Vec<FunctionInsight> {
        self.vm.enter(|vm| {
            let functions: Vec<_> = vm.caches.functions().collect();
            functions.into_iter().map(|feedback| FunctionInsight::of(vm, feedback)).collect()
        })
    }

    /// The trees of shapes that have fields.
    pub fn shape_trees(&mut self) -> Vec<ShapeNode> {
        self.vm.enter(|vm| {
            let is_root = |shape: &Shape| shape.parent().is_none() && !shape.is(ShapeFlags::DICTIONARY);
            let roots: Vec<_> = vm.shapes.iter().filter(is_root).filter(|root| !root.children().is_empty()).collect();
            roots.into_iter().map(|root| ShapeNode::of(root, root.summary(vm).replace(" {}", ""))).collect()
        })
    }
}
