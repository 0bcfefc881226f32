//! Bytecode as text.

use crate::{Body, Constant, Function, Instruction, Operand, Register, Source};
use std::fmt::{self, Display, Formatter};
use std::ops::Range;

/// The most characters of a source line that are shown.
const LINE_WIDTH: u32 = 100;

/// A listing of a function's body, if it has been generated.
pub struct Disassembly<'f> {
    function: &'f Function,
    with_source: bool,
}

impl Function {
    /// `with_source` puts each line of the source above its instructions.
    pub fn disassemble(&self, with_source: bool) -> Disassembly<'_> {
        Disassembly { function: self, with_source }
    }
}

impl Source {
    /// A line, or of a minified one what follows the position.
    fn listed_part(&self, position: u32) -> Range<u32> {
        let line = self.line_around(position);
        let start = if line.len() > LINE_WIDTH as usize { position } else { line.start };
        start..line.end.min(start + LINE_WIDTH)
    }

    /// What a listing puts above the code that came from a position.
    pub fn listing_comment(&self, position: u32) -> String {
        format!("; {}: {}", self.location(position).line, self.shown_text(self.listed_part(position)).trim())
    }
}

impl Display for Disassembly<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let (Function { source, span, .. }, name) = (self.function, self.function.shown_name());
        let (name, line) = (if name.is_empty() { "<anonymous>" } else { &name }, source.location(span.start).line);
        write!(f, "function {name} ({}:{line})", source.name())?;
        let Some(body) = self.function.body() else { return writeln!(f, ": not compiled") };
        writeln!(f, ": {} parameters, {} registers", body.parameters, body.registers)?;
        list(f, body, self.with_source.then_some(source))
    }
}

impl Display for Body {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        list(f, self, None)
    }
}

impl Display for Register {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match *self {
            Register::UNDEFINED => f.write_str("undefined"),
            Register::CALLEE => f.write_str("callee"),
            Register::SCOPE => f.write_str("scope"),
            Register::THIS => f.write_str("this"),
            Register(index) => write!(f, "r{index}"),
        }
    }
}

fn list(f: &mut Formatter, body: &Body, source: Option<&Source>) -> fmt::Result {
    let mut shown = 0..0;
    for (offset, instruction) in body.instructions() {
        if let Some(source) = source
            && let position = body.position(offset)
            && !shown.contains(&position)
        {
            shown = source.listed_part(position);
            writeln!(f, "      {}", source.listing_comment(position))?;
        }
        writeln!(f, "{offset:>4}  {}", body.describe(offset, instruction))?;
    }
    body.handlers
        .iter()
        .try_for_each(|it| writeln!(f, "      {:?} throws to @{} in {}", it.range, it.target, it.exception))
}

impl Body {
    /// One instruction as text. Feedback slots are left out, and a flag is shown by its name, if it is set.
    pub fn describe(&self, offset: u32, instruction: Instruction) -> String {
        let mut operands = Vec::new();
        instruction.operands(&mut |name, operand| {
            operands.push(match operand {
                Operand::In(register) | Operand::Out(register) | Operand::InOut(register) => register.to_string(),
                Operand::Ins(registers) | Operand::Outs(registers) => bracketed(registers.iter()),
                Operand::Jump(jump) => format!("@{}", jump.from(offset)),
                Operand::ConstantId(id) => self.constants.get(id.0 as usize).map_or("?".to_owned(), describe_constant),
                Operand::FunctionId(id) => {
                    self.functions.get(id.0 as usize).map_or("?".to_owned(), |it| format!("<{}>", it.name))
                }
                Operand::Flag(flag) if matches!(name, "when" | "value") => flag.get().to_string(),
                Operand::Flag(flag) if flag.get() => name.to_owned(),
                Operand::Flag(_) | Operand::Slot(_) | Operand::Cache(_) => return,
                Operand::TypeName(name) => format!("{name:?}"),
                Operand::Suspension(reason) => format!("{reason:?}"),
                Operand::RuntimeFunction(function) => format!("{function:?}"),
                Operand::u16(number) => format!("{name} {number}"),
                Operand::u32(number) => format!("{name} {number}"),
                Operand::i32(number) => number.to_string(),
                Operand::f64(number) => format!("{number:?}"),
            });
        });
        format!("{:?} {}", instruction.opcode(), operands.join(", "))
    }
}

fn bracketed(items: impl Iterator<Item = impl Display>) -> String {
    format!("[{}]", items.map(|item| item.to_string()).collect::<Vec<_>>().join(" "))
}

fn describe_constant(constant: &Constant) -> String {
    match constant {
        Constant::String(text) => format!("{:?}", text.to_string()),
        Constant::BigInt(digits) => format!("{digits}n"),
        Constant::Keys(keys) => bracketed(keys.iter()),
        Constant::Registers(registers) => bracketed(registers.iter()),
        other => format!("{other:?}"),
    }
}
