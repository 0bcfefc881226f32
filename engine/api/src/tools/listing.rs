//! Code, caches and shapes as text.

use crate::vm::shape::{Location, ShapeFlags};
use crate::vm::watch::Record;
use crate::vm::{self, Closure, Feedback, Vm};
use crate::{Code, Context, Engine, IntoJs, Module, Result, Script, Value};
use std::fmt::Write;
use windlass_bytecode::{CompileError, Function, Limits};
use windlass_syntax::{Arena, Goal, Keep};

/// The functions in some code, or those of one name, in the order of the source.
fn functions<'a>(code: &'a Code, only: Option<&str>, limits: &Limits) -> Result<Vec<&'a Function>, CompileError> {
    let (mut pending, mut found) = (code.roots(), vec![]);
    pending.reverse();
    while let Some(function) = pending.pop() {
        pending.extend(function.compile(limits)?.functions.iter().rev().map(|inner| &**inner));
        found.extend(only.is_none_or(|name| function.is_called(name)).then_some(function));
    }
    Ok(found)
}

impl Code {
    /// The syntax tree, or that of the functions of one name. Takes stack in proportion to the tree's depth.
    pub fn syntax_tree(&self, function: Option<&str>) -> String {
        // The code has been compiled, so it is known to be valid and not too deep.
        let named = |name| functions(self, Some(name), &Limits { stack_limit: 0, proceed: &|_| true });
        let starts: Option<Vec<_>> =
            function.map(|name| named(name).iter().flatten().map(|it| it.span.start).collect());
        let (arena, limits) = (Arena::new(), windlass_syntax::Limits { stack_limit: 0, poll: &mut |_| true });
        let (source, goal) = (self.source(), if matches!(self, Code::Script(_)) { Goal::Script } else { Goal::Module });
        let place = |offset| format!("{}:{}", source.location(offset).line, source.location(offset).column);
        let parsed = windlass_syntax::parse(&arena, source.bytes(), goal, Keep::All, limits);
        parsed.map(|parsed| parsed.tree_text(starts.as_deref(), &place)).unwrap_or_default()
    }

    /// The bytecode of all functions, or of those of one name, with their source lines.
    pub fn bytecode(&self, engine: &Engine, function: Option<&str>) -> Result<String> {
        let found = engine.within_limits(|limits| functions(self, function, limits))?;
        Ok(found.iter().map(|function| function.disassemble(true).to_string()).collect::<Vec<_>>().join("\n"))
    }
}

macro_rules! listings {
    ($($code:ty)*) => {$(
        impl $code {
            /// As [`Code::syntax_tree`].
            pub fn syntax_tree(&self, function: Option<&str>) -> String {
                Code::from(self.clone()).syntax_tree(function)
            }

            /// As [`Code::bytecode`].
            pub fn bytecode(&self, engine: &Engine, function: Option<&str>) -> Result<String> {
                Code::from(self.clone()).bytecode(engine, function)
            }
        }
    )*};
}
listings!(Script Module);

fn feedback_of(vm: &mut Vm, function: &Value) -> vm::Result<Feedback> {
    let value = function.into_raw(vm)?;
    value.cast::<Closure>().ok_or_else(|| vm.not_a("a function written in JavaScript", value))?.info().feedback(vm)
}

impl Context {
    /// A function's bytecode, with its source lines.
    pub fn bytecode_of(&mut self, function: &Value) -> Result<String> {
        self.enter(|vm| Ok(feedback_of(vm, function)?.info().function().disassemble(true).to_string()))
    }

    /// The titles under which `RuntimeBuilder::dump_jit` has listed the machine code that a function has now.
    pub fn compilations_of(&mut self, function: &Value) -> Result<Vec<String>> {
        self.enter(|vm| {
            vm.poll()?;
            Ok(feedback_of(vm, function)?.codes().map(|code| code.describe()).collect())
        })
    }

    /// The state of each of a function's inline caches, and the shapes that it has seen.
    pub fn caches_of(&mut self, function: &Value) -> Result<String> {
        self.enter(|vm| {
            let (feedback, mut text) = (feedback_of(vm, function)?, String::new());
            for (offset, instruction, site) in feedback.sites() {
                let (state, seen) = site.explain(vm, instruction.opcode());
                let at = feedback.info().function().source.location(feedback.body().position(offset));
                let state = format!("{state:?}").to_lowercase();
                let _ = writeln!(text, "{}:{} {:?}: {state}", at.line, at.column, instruction.opcode());
                seen.iter().for_each(|line| _ = writeln!(text, "    {line}"));
            }
            Ok(text)
        })
    }

    /// An object's shape: the transitions that led to it, and where each field is.
    pub fn shape_of(&mut self, object: &Value) -> Result<String> {
        self.enter(|vm| {
            let value = object.into_raw(vm)?;
            let shape = value.as_object().ok_or_else(|| vm.not_a("an object", value))?.shape(vm);
            let mut text = format!("{}, {} bytes\n", shape.summary(vm), shape.object_words() * 8);
            if !shape.is(ShapeFlags::DICTIONARY) {
                let root = shape.fields().next().and_then(|field| field.owner.parent()).unwrap_or(shape);
                let _ = writeln!(text, "  #{} is the root, with room for {} fields", root.id(), root.inline_capacity());
            }
            for (index, field) in shape.fields().enumerate() {
                let place = match shape.location(index) {
                    Location::Inline(word) => format!("word {word}"),
                    Location::Overflow(word) => format!("word {word} of the storage"),
                };
                let _ = writeln!(
                    text,
                    "  #{} adds {} at {place}: {}",
                    field.owner.id(),
                    field.key,
                    history(field.owner.record())
                );
            }
            Ok(text)
        })
    }
}

/// What has been stored in a field.
pub(super) fn history(record: Record) -> String {
    let types = [
        (Record::INT32, "int32"),
        (Record::DOUBLE, "double"),
        (Record::CELL, "reference"),
        (Record::ODDBALL, "boolean or nullish"),
    ];
    let types: Vec<_> = types.into_iter().filter_map(|(bit, name)| record.contains(bit).then_some(name)).collect();
    types.join(" or ") + if record.contains(Record::OVERWRITTEN) { "" } else { ", never overwritten" }
}
