//! Tells a script from a module.

use windlass::{Code, Context, Error};

#[derive(Clone, Copy)]
pub enum Goal {
    Script,
    Module,
}

impl Goal {
    /// What a file's name says, if anything.
    pub fn of_name(name: &str) -> Option<Goal> {
        name.ends_with(".mjs").then_some(Goal::Module)
    }
}

/// Without a goal, code is a module if only a module can have it. If neither can, the error is that of the one
/// that got further.
pub fn compile(cx: &mut Context, goal: Option<Goal>, name: &str, source: &str) -> Result<Code, Error> {
    let place = |error: &Error| Some(error.exception()?.position()?).map(|at| (at.line(), at.column()));
    match goal {
        Some(Goal::Script) => cx.compile(name, source).map(Code::Script),
        Some(Goal::Module) => cx.compile_module(name, source).map(Code::Module),
        None => compile(cx, Some(Goal::Script), name, source).or_else(|as_script| {
            place(&as_script).ok_or_else(|| as_script.clone())?;
            let module = compile(cx, Some(Goal::Module), name, source);
            module.map_err(|as_module| if place(&as_module) > place(&as_script) { as_module } else { as_script })
        }),
    }
}
