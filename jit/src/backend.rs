//! Cranelift for the host, and executable memory. Nothing is set up until the first compilation.

use crate::lower::stubs;
use cranelift_codegen::Context;
use cranelift_codegen::ir::Function;
use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_codegen::settings::{self, Configurable};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{Linkage, Module, default_libcall_names};
use std::sync::{LazyLock, Mutex, PoisonError};

pub struct Backend {
    pub isa: OwnedTargetIsa,
    pub stub: Executable,
    pub barrier: Executable,
}

/// Machine code, which is never writable once it can run.
pub struct Executable {
    module: Mutex<Option<JITModule>>,
    pub address: usize,
    pub size: usize,
    pub listing: Option<String>,
}

thread_local! {
/// Cranelift's working memory, which is costly to get from the system anew for each function.
static SCRATCH: std::cell::Cell<Option<Context>> = const { std::cell::Cell::new(None) };
}

pub fn free_scratch() {
    SCRATCH.take();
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
    pub fn new(isa: &OwnedTargetIsa, name: &str, function: Function, wants_listing: bool) -> Option<Executable> {
        let mut module = JITModule::new(JITBuilder::with_isa(isa.clone(), default_libcall_names()));
        // Under `perf record`, Cranelift writes this name to the process's map of its own accord.
        let id = module.declare_function(name, Linkage::Local, &function.signature).ok()?;
        let mut context = SCRATCH.take().unwrap_or_else(Context::new);
        context.clear();
        context.func = function;
        context.set_disasm(wants_listing);
        let defined = module.define_function(id, &mut context);
        if let Err(cranelift_module::ModuleError::Compilation(cranelift_codegen::CodegenError::Verifier(errors))) =
            &defined
        {
            panic!("{errors}\n{}", context.func);
        }
        let is_ready = defined.is_ok() && module.finalize_definitions().is_ok();
        let address = is_ready.then(|| module.get_finalized_function(id));
        let mut executable = Executable { module: Some(module).into(), address: 0, size: 0, listing: None };
        let code = context.take_compiled_code()?;
        (executable.address, executable.size) = (address? as usize, code.code_buffer().len());
        executable.listing = code.vcode;
        SCRATCH.set(Some(context));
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
        let stub = Executable::new(&isa, "js:cold call", stubs::cold_call(&*isa), false)?;
        Some(Backend {
            barrier: Executable::new(&isa, "js:barrier", stubs::barrier(&*isa, stub.address), false)?,
            stub,
            isa,
        })
    });
    BACKEND.as_ref()
}
