//! Compiles hot regular expressions to machine code, from the program that the matcher interprets.
//!
//! One function holds the whole search for one width of subject. It calls nothing and knows no runtime, so it needs
//! no installing and is never invalidated: the compiler thread leaves it in the program, which owns it from then on.

mod class_tests;
mod emitter;
mod instructions;
mod runs;
mod stack_top;
mod start;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{AbiParam, Function, Signature, UserFuncName};
use cranelift_codegen::isa::TargetIsa;
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use windlass_regexp::machine_code::{MachineCode, Outcome, Task};
use windlass_regexp::program::{Entry, Label};
use windlass_regexp::{Program, Unit};

use crate::backend::{Backend, Executable, backend};
use crate::queue;
use class_tests::Tables;
use emitter::Emitter;

/// Compile time grows faster than the program, and so does the work that an attempt may do without spending fuel.
const MAX_PROGRAM_SIZE: usize = 2000;
/// How far beyond its first start position one call scans without counting.
const HORIZON: usize = 1 << 20;
/// In the queue a pattern ranks with a function that has come back hot a few times.
const HEAT: u32 = 4;
const MAX_STACK_ENTRIES: usize = u32::MAX as usize / size_of::<Entry>();

/// The argument of the machine code.
#[repr(C)]
struct Frame {
    subject: *const u8,
    length: usize,
    /// Where runs stop, and defer to the interpreter unless it is the end of the subject.
    horizon: usize,
    start: usize,
    last: usize,
    fuel: isize,
    registers: *mut u32,
    stack: *mut Entry,
    stack_end: *mut Entry,
}

type Entrance = unsafe extern "C" fn(&mut Frame) -> Outcome;

struct CompiledPattern {
    code: Executable,
    registers: usize,
    min_length: usize,
    _tables: Tables,
}

/// Has a hot program compiled: on the compiler thread, or at once if `eager`.
pub fn request(program: Arc<Program>, wide: bool, eager: bool) {
    if program.code.len() + program.text.len() / 4 > MAX_PROGRAM_SIZE {
        return;
    }
    let compile = if wide { compile::<u16> } else { compile::<u8> };
    if eager {
        return compile(&program);
    }
    // A pattern that dies while it waits is neither kept nor compiled.
    let program = Arc::downgrade(&program);
    queue::submit(Arc::new(HEAT.into()), move || program.upgrade().iter().for_each(|program| compile(program)));
}

fn compile<U: Unit>(program: &Program) {
    let Some(Backend { isa, .. }) = backend() else { return };
    let (function, tables) = translate(program, U::WIDE, &**isa);
    let Some(code) = Executable::new(isa, "js:pattern", function, false) else { return };
    let (registers, min_length) = (2 * program.pairs as usize, program.start.min_length as usize);
    U::machine_code(program).get_or_init(|| Box::new(CompiledPattern { code, registers, min_length, _tables: tables }));
}

fn translate(program: &Program, wide: bool, isa: &dyn TargetIsa) -> (Function, Tables) {
    let (params, returns) = (vec![AbiParam::new(I64)], vec![AbiParam::new(I32)]);
    let signature = Signature { params, returns, call_conv: isa.default_call_conv() };
    let mut function = Function::with_name_signature(UserFuncName::default(), signature);
    let mut context = FunctionBuilderContext::new();
    let mut emitter = Emitter::new(FunctionBuilder::new(&mut function, &mut context), program, wide);
    emitter.search_loop();
    (0..program.code.len() as Label).for_each(|label| emitter.instruction(label));
    emitter.shared_blocks();
    let Emitter { mut builder, tables, .. } = emitter;
    builder.seal_all_blocks();
    builder.finalize(isa.frontend_config());
    (function, tables)
}

impl<U: Unit> MachineCode<U> for CompiledPattern {
    fn run(&self, subject: &[U], task: &mut Task) -> Outcome {
        assert!(task.last.saturating_add(self.min_length) <= subject.len() && subject.len() <= i32::MAX as usize);
        assert!(task.start <= task.last && task.registers.len() >= self.registers);
        if task.stack.len() > MAX_STACK_ENTRIES {
            return Outcome::Deferred;
        }
        let stack = task.stack.as_mut_ptr_range();
        let mut frame = Frame {
            subject: subject.as_ptr().cast(),
            length: subject.len(),
            horizon: subject.len().min(task.start + HORIZON),
            start: task.start,
            last: task.last,
            fuel: task.fuel,
            registers: task.registers.as_mut_ptr(),
            stack: stack.start,
            stack_end: stack.end,
        };
        // SAFETY: the code has this signature and was compiled for units of this size. It checks its pushes and its
        // reads of the subject, but for probes, which lie within `min_length` of a start. It has all its registers.
        let outcome = unsafe { std::mem::transmute::<usize, Entrance>(self.code.address)(&mut frame) };
        (task.start, task.fuel) = (frame.start, frame.fuel);
        outcome
    }
}
