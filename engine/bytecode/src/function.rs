//! Compiled code. All of it is immutable, so any number of runtimes on any threads share one copy.

use crate::{ConstantId, Instruction, Register};
use std::ops::Range;
use std::sync::{Arc, OnceLock};

/// A JavaScript string outside any heap. It is UTF-16 only if it has a unit above 255.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum Text {
    Latin1(Box<[u8]>),
    Utf16(Box<[u16]>),
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum FunctionKind {
    /// A `function`, which is a constructor unless it is a coroutine.
    Normal,
    Arrow,
    /// A method, accessor or class initializer.
    Method,
    BaseConstructor,
    DerivedConstructor,
    /// The code of a script, a module or an `eval`.
    TopLevel,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum CoroutineKind {
    Generator,
    Async,
    AsyncGenerator,
}

/// A function literal. Its body is generated when some runtime first calls it.
#[derive(Debug)]
pub struct Function {
    pub name: Text,
    /// The value of its `length` property.
    pub length: u32,
    pub kind: FunctionKind,
    pub coroutine: Option<CoroutineKind>,
    pub strict: bool,
    /// The bytes of the source that `toString` gives.
    pub span: Range<u32>,
    body: OnceLock<Box<Body>>,
}

impl Function {
    /// The body, if it has been generated.
    pub fn body(&self) -> Option<&Body> {
        self.body.get().map(|body| &**body)
    }
}

#[derive(Debug)]
pub struct Body {
    pub code: Box<[u16]>,
    /// The size of a frame, with the fixed registers and the parameters.
    pub registers: u16,
    /// How many arguments arrive in registers.
    pub parameters: u16,
    /// The number of feedback words.
    pub slots: u32,
    pub uses_new_target: bool,
    pub constants: Box<[Constant]>,
    pub functions: Box<[Arc<Function>]>,
    /// Inner handlers come before the ones that enclose them.
    pub handlers: Box<[Handler]>,
}

#[derive(Debug)]
pub enum Constant {
    String(Text),
    /// The digits of a literal, with its radix prefix and without separators or `n`.
    BigInt(Box<str>),
    /// The property names of an object literal.
    Keys(Box<[Text]>),
    /// The registers that outlive a suspension.
    Registers(Box<[Register]>),
}

/// An exception thrown within `range` is stored in `exception`, and execution goes on at `target`, which lies after it.
#[derive(Clone, Debug)]
pub struct Handler {
    pub range: Range<u32>,
    pub target: u32,
    pub exception: Register,
}

impl Body {
    pub fn instruction(&self, offset: u32) -> Instruction {
        Instruction::decode(&self.code[offset as usize..]).expect("an instruction starts at the offset")
    }

    /// Each instruction with its offset.
    pub fn instructions(&self) -> impl Iterator<Item = (u32, Instruction)> {
        let mut next = 0;
        std::iter::from_fn(move || {
            let (offset, instruction) = (next, Instruction::decode(&self.code[next..])?);
            next += instruction.opcode().units();
            Some((offset as u32, instruction))
        })
    }

    pub fn constant(&self, id: ConstantId) -> &Constant {
        &self.constants[id.0 as usize]
    }

    pub fn text(&self, id: ConstantId) -> &Text {
        match self.constant(id) {
            Constant::String(text) => text,
            other => unreachable!("{other:?} is not a string"),
        }
    }

    /// The handler for the instruction that covers `offset`.
    pub fn handler(&self, offset: u32) -> Option<&Handler> {
        self.handlers.iter().find(|handler| handler.range.contains(&offset))
    }
}
