//! Checks what the interpreter and the optimizer take for granted about a body: that every operand is in range, that
//! control flow is as regular as promised, and that no register is read before it is written.
//!
//! It does not check the types of values, such as that a scope operand holds a record. It finds faults of the generator
//! and damage to a file; it does not make hostile bytecode safe.

use crate::{Body, Constant, Instruction, Liveness, Opcode, Operand, Register, Registers};

/// What is wrong with a body, and where.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Fault {
    pub offset: u32,
    pub problem: &'static str,
}

impl std::fmt::Display for Fault {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "invalid bytecode at offset {}: {}", self.offset, self.problem)
    }
}

impl std::error::Error for Fault {}

fn require(holds: bool, offset: u32, problem: &'static str) -> Result<(), Fault> {
    if holds { Ok(()) } else { Err(Fault { offset, problem }) }
}

impl Body {
    pub fn verify(&self) -> Result<(), Fault> {
        let mut starts = vec![false; self.code.len()];
        let (mut end, mut falls_through) = (0, true);
        for (offset, instruction) in self.instructions() {
            starts[offset as usize] = true;
            (end, falls_through) = (offset + instruction.opcode().units() as u32, instruction.opcode().falls_through());
        }
        require(end as usize == self.code.len(), end, "no instruction starts here")?;
        require(!falls_through, end, "the code runs off its end")?;
        let first_local = u32::from(Register::FIRST_PARAMETER.0) + u32::from(self.parameters);
        require(first_local <= self.registers.into(), 0, "the parameters lie outside the frame")?;

        let is_start = |offset: u32| starts.get(offset as usize) == Some(&true);
        for (offset, instruction) in self.instructions() {
            self.verify_operands(offset, instruction, &is_start)?;
        }
        self.verify_entry()?;
        require(self.handlers.is_sorted_by_key(|handler| handler.range.end), 0, "the handlers are out of order")?;
        for handler in &self.handlers {
            let (range, target) = (&handler.range, handler.target);
            require(
                [range.start, range.end, target].into_iter().all(is_start),
                target,
                "a handler splits an instruction",
            )?;
            require(range.start < range.end && range.end <= target, target, "a handler does not follow its range")?;
            require(self.is_writable(handler.exception), target, "an exception goes to a bad register")?;
        }
        let live = Liveness::of(self).before(self, 0);
        require(
            live.iter().all(|register| u32::from(register.0) < first_local),
            0,
            "a register is read before it is written",
        )
    }

    fn is_writable(&self, register: Register) -> bool {
        (Register::THIS.0..self.registers).contains(&register.0)
    }

    fn verify_operands(
        &self,
        offset: u32,
        instruction: Instruction,
        is_start: &dyn Fn(u32) -> bool,
    ) -> Result<(), Fault> {
        let fits =
            |it: Registers| u32::from(it.first.0) + u32::from(it.count) <= self.registers.into() || it.count == 0;
        let mut result = Ok(());
        instruction.operands(&mut |name, operand| {
            let (holds, problem) = match operand {
                Operand::In(register) => (register.0 < self.registers, "a register is outside the frame"),
                Operand::Ins(registers) => (fits(registers), "a register is outside the frame"),
                Operand::Out(register) | Operand::InOut(register) => {
                    (self.is_writable(register), "a bad register is written")
                }
                Operand::Outs(registers) => {
                    (fits(registers) && self.is_writable(registers.first), "a bad register is written")
                }
                Operand::Jump(jump) => (
                    is_start(jump.from(offset)) && (jump.0 <= 0) == (instruction.opcode() == Opcode::Loop),
                    "a jump goes astray",
                ),
                Operand::ConstantId(id) => (
                    self.constants.get(id.0 as usize).is_some_and(|constant| self.suits(constant, name, instruction)),
                    "a constant is missing or of the wrong kind",
                ),
                Operand::FunctionId(id) => ((id.0 as usize) < self.functions.len(), "a function is missing"),
                Operand::Slot(slot) => (slot.0 < self.slots, "a slot is outside the feedback"),
                Operand::Cache(cache) => (cache.0.saturating_add(1) < self.slots, "a cache is outside the feedback"),
                Operand::Flag(flag) => (flag.0 <= 1, "a flag is no boolean"),
                Operand::f64(value) => {
                    (!value.is_nan() || value.to_bits() == f64::NAN.to_bits(), "a NaN has a payload")
                }
                _ => return,
            };
            result = result.and(require(holds, offset, problem));
        });
        result?;
        match instruction {
            Instruction::CallRuntime { function, arguments, .. } => require(
                function.parameters().len() == arguments.count.into(),
                offset,
                "a runtime function lacks arguments",
            ),
            Instruction::Switch { count, .. } => {
                let table = self.code[offset as usize + Opcode::Switch.units()..].iter().step_by(Opcode::Goto.units());
                let entries = table.take(count as usize).take_while(|&&opcode| opcode == Opcode::Goto as u16).count();
                require(entries == count as usize, offset, "a jump table is too short")
            }
            _ => Ok(()),
        }
    }

    /// Whether a constant is what the operand `name` of an instruction needs.
    fn suits(&self, constant: &Constant, name: &str, instruction: Instruction) -> bool {
        match (constant, instruction) {
            (Constant::Keys(keys), Instruction::NewObject { values, .. }) => keys.len() == values.count.into(),
            (Constant::Registers(live), Instruction::Suspend { .. }) => live.iter().all(|&it| self.is_writable(it)),
            (Constant::BigInt(_), Instruction::LoadConstant { .. }) => true,
            (Constant::String(_), _) => matches!(name, "name" | "constant"),
            _ => false,
        }
    }

    /// The instructions that read what the caller left outside the registers come first, and only there.
    fn verify_entry(&self) -> Result<(), Fault> {
        let takes_arguments = |opcode| matches!(opcode, Opcode::NewArguments | Opcode::NewRest);
        let mut rest = self.instructions().map(|(offset, instruction)| (offset, instruction.opcode())).peekable();
        rest.next_if(|&(_, opcode)| takes_arguments(opcode));
        let loads_new_target = rest.next_if(|&(_, opcode)| opcode == Opcode::LoadNewTarget).is_some();
        require(loads_new_target == self.uses_new_target, 0, "`new.target` is not loaded as declared")?;
        rest.try_for_each(|(offset, opcode)| {
            require(
                !takes_arguments(opcode) && opcode != Opcode::LoadNewTarget,
                offset,
                "an entry instruction comes late",
            )
        })
    }
}
