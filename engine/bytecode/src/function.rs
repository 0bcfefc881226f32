//! Compiled code. All of it is immutable, so any number of runtimes on any threads share one copy.

use crate::positions::{Origin, Positions, PositionsBuilder};
use crate::stored::StoredBody;
use crate::{ConstantId, Instruction, Opcode, Register, Slot, Source, Text};
use serde::{Deserialize, Serialize};
use std::ops::Range;
use std::sync::{Arc, OnceLock};
use windlass_syntax::{EvalContext, LazyFunction};

const MAX_SHOWN_NAME: usize = 256;

#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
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

#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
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
    /// It has no default, pattern or rest parameter.
    pub simple_parameters: bool,
    /// The bytes of the source that `toString` gives.
    pub span: Range<u32>,
    /// For a method, the bytes of the source that name its class, if any do.
    pub(crate) class_name: Range<u32>,
    pub source: Arc<Source>,
    /// `None` if its body was generated with its parent's.
    pub(crate) lazy: Option<Lazy>,
    pub(crate) body: OnceLock<Box<Body>>,
}

/// Where a body comes from when it is first needed.
#[derive(Debug)]
pub(crate) enum Lazy {
    Source(LazyFunction),
    Stored(StoredBody),
}

impl Function {
    /// Top-level code that does nothing, all of it at `position`. It lets a stack trace point at a place where no code
    /// has run, such as a syntax error or an import.
    pub fn marker(source: Arc<Source>, position: u32) -> Arc<Function> {
        let (mut code, mut positions) = (Vec::new(), PositionsBuilder::default());
        Instruction::Return { src: Register::UNDEFINED }.encode(&mut code);
        positions.add(0, Origin { position, subject: None });
        let (code, registers, positions) = (code.into(), Register::FIRST_PARAMETER.0, positions.finish());
        Arc::new(Function {
            name: Text::default(),
            length: 0,
            kind: FunctionKind::TopLevel,
            coroutine: None,
            strict: true,
            simple_parameters: true,
            span: position..position,
            class_name: 0..0,
            source,
            lazy: None,
            body: Box::new(Body { code, registers, positions, ..Body::default() }).into(),
        })
    }

    /// The body, if it has been generated.
    pub fn body(&self) -> Option<&Body> {
        self.body.get().map(|body| &**body)
    }

    /// Its name, or the start of a very long one.
    pub fn short_name(&self) -> String {
        String::from_utf16_lossy(&self.name.units().take(MAX_SHOWN_NAME).collect::<Vec<_>>())
    }

    /// What traces and profiles call it: its name, after that of its class or `Object` for a method, or else the
    /// property that its literal is assigned to. It is empty for an anonymous function.
    pub fn shown_name(&self) -> String {
        let name = self.short_name();
        match self.kind {
            FunctionKind::TopLevel => name,
            _ if name.is_empty() => {
                crate::subject::assignment_target(&self.source.bytes()[..self.span.start as usize]).unwrap_or_default()
            }
            FunctionKind::Method if !name.contains([' ', '<', '[']) => match self.class_name.len() {
                1..=MAX_SHOWN_NAME => format!("{}.{name}", self.source.shown_text(self.class_name.clone())),
                _ => format!("Object.{name}"),
            },
            _ => name,
        }
    }

    /// Whether a person could mean this function by a name, as `Point.move` or as `move`.
    pub fn is_called(&self, name: &str) -> bool {
        self.shown_name().strip_suffix(name).is_some_and(|owner| owner.is_empty() || owner.ends_with('.'))
    }

    /// The callee or the iterable of the instruction that covers `offset`, as an error message names it.
    pub fn subject_text(&self, offset: u32) -> Option<String> {
        let subject = self.body()?.positions.get(offset).subject?;
        Some(crate::subject::abbreviate(&self.source.text(subject).to_string()))
    }
}

/// Functions nest as deeply as their source, and the last reference may go when little stack is left.
impl Drop for Function {
    fn drop(&mut self) {
        let inner = |function: &mut Function| function.body.take().map(|body| body.functions).unwrap_or_default();
        let mut pending = inner(self).into_vec();
        while let Some(function) = pending.pop() {
            pending.extend(Arc::into_inner(function).iter_mut().flat_map(inner));
        }
    }
}

#[derive(Clone, Default, Debug, Serialize, Deserialize)]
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
    #[serde(skip)]
    pub functions: Box<[Arc<Function>]>,
    /// In the order in which their ranges end, and inner handlers before the ones that enclose them.
    pub handlers: Box<[Handler]>,
    pub(crate) positions: Positions,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Constant {
    String(Text),
    /// The digits of a literal, with its radix prefix and without separators or `n`.
    BigInt(Box<str>),
    /// The property names of an object literal.
    Keys(Box<[Text]>),
    /// The registers that outlive a suspension.
    Registers(Box<[Register]>),
    /// A pattern and its flags. `slot` keeps what all objects of the literal share.
    RegExp {
        literal: Box<(Text, Text)>,
        slot: Slot,
    },
    /// The cooked and raw strings of a tagged template. `slot` keeps its object.
    Template {
        strings: Box<[(Option<Text>, Text)]>,
        slot: Slot,
    },
    /// The global variables that top-level code declares.
    Declarations {
        names: Box<[(Text, Declared)]>,
        code: GlobalCode,
    },
    /// The scope slot of each parameter, or `None` if a later one has its name.
    ParameterSlots(Box<[Option<u32>]>),
    /// The string literal in an `import()`, for whoever gathers a program's modules. No instruction refers to it.
    Import {
        specifier: Text,
        has_options: bool,
    },
    /// The surroundings of a call of `eval`. `slot` keeps the code that it last ran.
    ///
    /// It cannot be stored. A variant that is skipped must come last, or the later ones are numbered wrongly.
    #[serde(skip)]
    Eval {
        context: Box<EvalContext>,
        slot: Slot,
    },
}

#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub enum Declared {
    Var,
    Function,
    /// The `var` of a function in a sloppy block, which gives way to a lexical variable.
    BlockFunction,
    Let,
    Const,
}

/// Code that can declare global variables.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub enum GlobalCode {
    Script,
    /// Its variables can be deleted.
    Eval,
    /// Input at a prompt, which may declare a lexical variable again.
    Repl,
}

impl Constant {
    fn bytes(&self) -> usize {
        match self {
            Constant::String(text) | Constant::Import { specifier: text, .. } => text.bytes(),
            Constant::BigInt(digits) => digits.len(),
            Constant::Keys(keys) => keys.iter().map(|key| size_of::<Text>() + key.bytes()).sum(),
            Constant::Registers(registers) => size_of_val(&**registers),
            Constant::RegExp { literal, .. } => size_of_val(&**literal) + literal.0.bytes(),
            Constant::Template { strings, .. } => strings.iter().map(|it| size_of_val(it) + 2 * it.1.bytes()).sum(),
            Constant::Declarations { names, .. } => names.iter().map(|it| size_of_val(it) + it.0.bytes()).sum(),
            Constant::ParameterSlots(slots) => size_of_val(&**slots),
            Constant::Eval { context, .. } => size_of_val(&**context),
        }
    }
}

/// An exception thrown within `range` is stored in `exception`, and execution goes on at `target`, which lies after it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Handler {
    pub range: Range<u32>,
    pub target: u32,
    pub exception: Register,
}

impl Body {
    pub fn instruction(&self, offset: u32) -> Instruction {
        Instruction::decode(&self.code[offset as usize..]).expect("an instruction starts at the offset")
    }

    pub fn opcode(&self, offset: u32) -> Opcode {
        Opcode::ALL[usize::from(self.code[offset as usize])]
    }

    /// The byte of the source to report for the instruction that covers `offset`.
    pub fn position(&self, offset: u32) -> u32 {
        self.positions.get(offset).position
    }

    /// The memory that the body takes, with its inner functions but not their bodies.
    pub fn bytes(&self) -> usize {
        let constants = self.constants.iter().map(|constant| size_of::<Constant>() + constant.bytes());
        let functions = self.functions.iter().map(|function| size_of::<Function>() + function.name.bytes());
        let tables = size_of_val(&*self.code) + size_of_val(&*self.handlers) + self.positions.bytes();
        size_of::<Body>() + tables + constants.chain(functions).sum::<usize>()
    }

    /// Each instruction with its offset.
    pub fn instructions(&self) -> impl Iterator<Item = (u32, Instruction)> {
        self.instructions_from(0)
    }

    /// The instruction that covers `offset`, if it has a callee or an iterable for errors to name.
    pub fn instruction_with_subject(&self, offset: u32) -> Option<Instruction> {
        let (start, origin) = self.positions.entry(offset);
        let nearby = self.instructions_from(origin.subject.map(|_| start as usize)?);
        nearby.take_while(|&(start, _)| start <= offset).last().map(|(_, instruction)| instruction)
    }

    fn instructions_from(&self, mut next: usize) -> impl Iterator<Item = (u32, Instruction)> {
        std::iter::from_fn(move || {
            let (offset, instruction) = (next, Instruction::decode(&self.code[next..])?);
            next += instruction.opcode().units();
            Some((offset as u32, instruction))
        })
    }

    #[inline]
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
        let passed = self.handlers.partition_point(|handler| handler.range.end <= offset);
        self.handlers[passed..].iter().find(|handler| handler.range.start <= offset)
    }
}
