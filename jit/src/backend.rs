//! Cranelift for the host, and executable memory. Nothing is set up until the first compilation.

use cranelift_codegen::Context;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Function, InstBuilder, MemFlagsData, UserFuncName};
use cranelift_codegen::isa::{CallConv, OwnedTargetIsa};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{Module, default_libcall_names};
use std::sync::{LazyLock, Mutex, PoisonError};

/// How many arguments the stub passes on.
pub const STUB_ARGUMENTS: usize = 6;

pub struct Backend {
    pub isa: OwnedTargetIsa,
    /// `(function, arguments)` calls the function with the words at `arguments`, and puts its result in the first. It
    /// changes no register.
    pub stub: Executable,
}

/// Machine code, which is never writable once it can run.
pub struct Executable {
    module: Mutex<Option<JITModule>>,
    pub address: usize,
    pub size: usize,
    pub listing: Option<String>,
}

impl Drop for Executable {
    fn drop(&mut self) {
        if let Some(module) = self.module.get_mut().unwrap_or_else(PoisonError::into_inner).take() {
            // SAFETY: whoever runs the code keeps this alive.
            unsafe { module.free_memory() };
        }
    }
}

impl Executable {
    /// Gives `None` if the system refuses the memory, or the function is beyond Cranelift's limits.
    pub fn new(isa: &OwnedTargetIsa, function: Function, wants_listing: bool) -> Option<Executable> {
        let mut module = JITModule::new(JITBuilder::with_isa(isa.clone(), default_libcall_names()));
        let id = module.declare_anonymous_function(&function.signature).ok()?;
        let mut context = Context::for_function(function);
        context.set_disasm(wants_listing);
        let defined = module.define_function(id, &mut context);
        if let Err(cranelift_module::ModuleError::Compilation(cranelift_codegen::CodegenError::Verifier(errors))) =
            &defined
        {
            panic!("{errors}\n{}", context.func);
        }
        let address = defined.and_then(|()| module.finalize_definitions()).map(|()| module.get_finalized_function(id));
        let mut executable = Executable { module: Some(module).into(), address: 0, size: 0, listing: None };
        let code = context.take_compiled_code()?;
        (executable.address, executable.size) = (address.ok()? as usize, code.code_buffer().len());
        executable.listing = code.vcode;
        Some(executable)
    }
}

/// `None` on a host that Cranelift does not know, or that allows no executable memory.
pub fn backend() -> Option<&'static Backend> {
    static BACKEND: LazyLock<Option<Backend>> = LazyLock::new(|| {
        let mut flags = settings::builder();
        let verifies = if cfg!(debug_assertions) { "true" } else { "false" };
        for (name, value) in [("opt_level", "none"), ("enable_verifier", verifies), ("unwind_info", "false")] {
            flags.set(name, value).expect("Cranelift has this setting");
        }
        let isa = cranelift_native::builder().ok()?.finish(settings::Flags::new(flags)).ok()?;
        Some(Backend { stub: Executable::new(&isa, stub(&isa), false)?, isa })
    });
    BACKEND.as_ref()
}

/// Whether the processor rounds floats itself.
pub fn has_rounding() -> bool {
    backend().is_some_and(|backend| backend.isa.has_round())
}

fn stub(isa: &OwnedTargetIsa) -> Function {
    let signature = crate::lower::signature(2, I64, CallConv::PreserveAll);
    let mut function = Function::with_name_signature(UserFuncName::default(), signature);
    let mut context = FunctionBuilderContext::new();
    let mut builder = FunctionBuilder::new(&mut function, &mut context);
    let entry = builder.create_block();
    builder.append_block_params_for_function_params(entry);
    builder.switch_to_block(entry);
    let (target, words) = (builder.block_params(entry)[0], builder.block_params(entry)[1]);
    let arguments: [_; STUB_ARGUMENTS] =
        std::array::from_fn(|index| builder.ins().load(I64, MemFlagsData::trusted(), words, 8 * index as i32));
    let called = builder.import_signature(crate::lower::signature(STUB_ARGUMENTS, I64, isa.default_call_conv()));
    let call = builder.ins().call_indirect(called, target, &arguments);
    let result = builder.inst_results(call)[0];
    builder.ins().store(MemFlagsData::trusted(), result, words, 0);
    builder.ins().return_(&[]);
    builder.seal_all_blocks();
    builder.finalize(isa.frontend_config());
    function
}
