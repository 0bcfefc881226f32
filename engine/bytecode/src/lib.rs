//! The register bytecode of the Windlass JavaScript engine, and its generator. Nothing here sees a heap.

mod compile;
mod function;
mod instruction;
mod liveness;
mod opcodes;
mod operand;
mod positions;
mod runtime_function;
mod source;
mod subject;
mod text;

pub use compile::*;
pub use function::*;
pub use instruction::{Instruction, Op, Opcode, op};
pub use liveness::{Liveness, RegisterSet};
pub use operand::*;
pub use runtime_function::RuntimeFunction;
pub use source::{Location, Source};
pub use text::Text;
