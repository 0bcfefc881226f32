//! The parts of the language that are too rare to have instructions of their own: what `CallRuntime` reaches, and the
//! ways to run source text.
//!
//! A runtime function trusts its arguments to be what the generator passes.

mod classes;
mod coroutines;
pub mod disposal;
mod dynamic_scope;
mod errors;
mod eval;
mod globals;
mod literals;
mod mapped_arguments;

pub use mapped_arguments::MAPPED_ARGUMENTS;

use crate::modules::{get_export, import, import_meta};
use crate::{CellType, Closure, Completion, Feedback, Result, Value, Vm};
use windlass_bytecode::{Constant, RuntimeFunction};

pub(crate) use eval::charge_code;
use {classes::*, coroutines::*, disposal::*, dynamic_scope::*, errors::*, eval::*, globals::*};
use {literals::*, mapped_arguments::*};

macro_rules! dispatch {
    ($($(#[$doc:meta])* $name:ident => $function:ident($($parameter:ident),*),)*) => {
        /// Runs a runtime function. It reads its arguments before anything else, and looks at no frame.
        pub fn call(vm: &mut Vm, function: RuntimeFunction, arguments: &[Value]) -> Completion {
            match (function, arguments) {
                $((RuntimeFunction::$name, &[$($parameter),*]) => $function(vm, $($parameter),*),)*
                _ => unreachable!("{function:?} has its own number of arguments"),
            }
        }
    };
}

windlass_bytecode::runtime_functions!(dispatch);

/// A constant of a running closure, and that closure's feedback.
fn constant_of<'a>(vm: &mut Vm, function: Value, index: Value) -> Result<(&'a Constant, Feedback)> {
    let feedback = Closure::assume(function).info().feedback(vm)?;
    Ok((&feedback.body().constants[integer(index)], feedback))
}

/// A count or an index that the generator passes.
fn integer(value: Value) -> usize {
    value.as_number().expect("the generator passes a number") as usize
}
