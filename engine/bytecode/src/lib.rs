//! The register bytecode of the Windlass JavaScript engine, and its generator. Nothing here sees a heap.

mod function;
mod instruction;
mod opcodes;
mod operand;
mod runtime_function;

pub use function::*;
pub use instruction::{Instruction, Op, Opcode, op};
pub use operand::*;
pub use runtime_function::RuntimeFunction;
