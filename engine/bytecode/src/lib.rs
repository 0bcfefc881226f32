//! The register bytecode of the Windlass JavaScript engine, and its generator. Nothing here sees a heap.

mod compile;
mod disassembly;
mod function;
mod generator;
mod instruction;
mod liveness;
pub mod module;
mod opcodes;
mod operand;
mod positions;
mod runtime_function;
mod shared_bytes;
mod source;
pub mod stored;
mod subject;
mod text;
mod verifier;

pub use compile::*;
pub use disassembly::Disassembly;
pub use function::*;
pub use instruction::{Instruction, Op, Opcode, op};
pub use liveness::{Liveness, RegisterSet};
pub use operand::*;
pub use runtime_function::RuntimeFunction;
pub use shared_bytes::SharedBytes;
pub use source::{Location, Source};
pub use text::Text;
pub use verifier::Fault;
pub use windlass_syntax::EvalContext;
