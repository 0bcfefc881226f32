//! Instructions in memory: each is a packed struct that starts with its opcode, laid over 16-bit code units.

use crate::RuntimeFunction;
use crate::operand::*;

/// The struct of one opcode.
pub trait Op: Copy {
    const OPCODE: Opcode;
    /// The instruction's size in code units, with its opcode.
    const UNITS: usize = 1 + size_of::<Self>() / 2;
}

macro_rules! declare {
    ($($(#[$doc:meta])* $name:ident { $($field:ident: $kind:ident),* },)*) => {
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        #[repr(u16)]
        pub enum Opcode { $($name),* }

        impl Opcode {
            pub const ALL: &[Opcode] = &[$(Opcode::$name),*];

            /// The instruction's size in code units.
            pub fn units(self) -> usize {
                const UNITS: &[u8] = &[$(op::$name::UNITS as u8),*];
                UNITS[self as usize].into()
            }
        }

        /// The operands of each instruction, as they follow its opcode.
        pub mod op {
            use super::*;
            $(
                $(#[$doc])*
                #[derive(Clone, Copy, Debug)]
                #[repr(C, packed(2))]
                pub struct $name { $(pub $field: $kind),* }

                impl Op for $name {
                    const OPCODE: Opcode = Opcode::$name;
                }
            )*
        }

        /// A decoded instruction.
        #[derive(Clone, Copy, PartialEq, Debug)]
        pub enum Instruction { $($(#[$doc])* $name { $($field: $kind),* }),* }

        impl Instruction {
            /// Decodes the instruction at the start of `code`, or gives `None` if there is no valid one.
            pub fn decode(code: &[u16]) -> Option<Instruction> {
                let (&opcode, mut rest) = code.split_first()?;
                Some(match Opcode::ALL.get(usize::from(opcode))? {
                    $(Opcode::$name => Instruction::$name { $($field: Field::read(&mut rest)?),* }),*
                })
            }

            #[inline]
            pub fn encode(self, code: &mut Vec<u16>) {
                code.push(self.opcode() as u16);
                match self {
                    $(Instruction::$name { $($field),* } => { $($field.write(code);)* })*
                }
            }

            #[inline]
            pub fn opcode(&self) -> Opcode {
                match self {
                    $(Instruction::$name { .. } => Opcode::$name),*
                }
            }

            /// Visits each operand with its name, in order.
            pub fn operands(&self, visit: &mut dyn FnMut(&'static str, Operand)) {
                match *self {
                    $(Instruction::$name { $($field),* } => { $(visit(stringify!($field), Operand::$kind($field));)* })*
                }
            }
        }
    };
}

crate::opcodes!(declare);

impl Opcode {
    /// Whether the next instruction can run after this one.
    pub fn falls_through(self) -> bool {
        !matches!(self, Opcode::Goto | Opcode::Loop | Opcode::Return | Opcode::Throw)
    }
}

impl Instruction {
    /// Its jump, if it has one.
    pub fn jump(&self) -> Option<Jump> {
        let mut found = None;
        self.operands(&mut |_, operand| {
            if let Operand::Jump(jump) = operand {
                found = Some(jump);
            }
        });
        found
    }
}

/// Replaces the 32-bit operand that `code` ends in.
pub(crate) fn overwrite(code: &mut [u16], operand: u32) {
    let [a, b, c, d] = operand.to_ne_bytes();
    if let [.., first, second] = code {
        (*first, *second) = (u16::from_ne_bytes([a, b]), u16::from_ne_bytes([c, d]));
    }
}

/// An operand's encoding, which is its layout in memory.
trait Field: Sized {
    fn read(code: &mut &[u16]) -> Option<Self>;
    fn write(self, code: &mut Vec<u16>);
}

macro_rules! numbers {
    ($($number:ty),*) => {$(
        impl Field for $number {
            #[inline]
            fn read(code: &mut &[u16]) -> Option<Self> {
                let (units, mut bytes) = (code.split_off(..size_of::<Self>() / 2)?, [0; size_of::<Self>()]);
                for (index, unit) in units.iter().enumerate() {
                    [bytes[2 * index], bytes[2 * index + 1]] = unit.to_ne_bytes();
                }
                Some(Self::from_ne_bytes(bytes))
            }

            #[inline]
            fn write(self, code: &mut Vec<u16>) {
                code.extend(self.to_ne_bytes().as_chunks().0.iter().map(|&pair| u16::from_ne_bytes(pair)));
            }
        }
    )*};
}
numbers!(u16, u32, i32, f64);

macro_rules! wrappers {
    ($($wrapper:ident),*) => {$(
        impl Field for $wrapper {
            #[inline]
            fn read(code: &mut &[u16]) -> Option<Self> {
                Field::read(code).map($wrapper)
            }

            #[inline]
            fn write(self, code: &mut Vec<u16>) {
                self.0.write(code);
            }
        }
    )*};
}
wrappers!(Register, Jump, ConstantId, FunctionId, Slot, Cache, Flag);

macro_rules! enumerations {
    ($($enumeration:ident => $all:expr),*) => {$(
        impl Field for $enumeration {
            fn read(code: &mut &[u16]) -> Option<Self> {
                $all.get(usize::from(u16::read(code)?)).copied()
            }

            #[inline]
            fn write(self, code: &mut Vec<u16>) {
                code.push(self as u16);
            }
        }
    )*};
}
enumerations!(
    TypeName => {
        use TypeName::*;
        [Undefined, Object, Boolean, Number, String, Symbol, BigInt, Function]
    },
    Suspension => [Suspension::Start, Suspension::Yield, Suspension::Delegate, Suspension::Await],
    RuntimeFunction => RuntimeFunction::ALL
);

impl Field for Registers {
    fn read(code: &mut &[u16]) -> Option<Self> {
        Some(Registers { first: Field::read(code)?, count: Field::read(code)? })
    }

    #[inline]
    fn write(self, code: &mut Vec<u16>) {
        code.extend([self.first.0, self.count]);
    }
}
