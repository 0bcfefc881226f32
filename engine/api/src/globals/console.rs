//! `console`, to a writer of the host's choice.

use super::{define, define_namespace};
use crate::entry::{call_host, fail};
use crate::host_function::named;
use crate::state::Owned;
use crate::vm::{Args, CellType, Completion, External, Native, Result, Value, Vm};
use std::cell::RefCell;
use std::io::Write;

type Output = Owned<RefCell<Box<dyn Write + Send>>>;

pub(super) fn install(vm: &mut Vm, output: Box<dyn Write + Send>) -> Result<()> {
    static LOG: Native = Native::new("", 0, log);
    let (console, output) = (define_namespace(vm, "console")?, External::new(vm, Output::new(output.into())));
    ["log", "info", "debug", "warn", "error"].into_iter().try_for_each(|name| {
        let function = named(vm, &LOG, name, &[output.into()])?;
        define(vm, console, name, function)
    })
}

fn log(vm: &mut Vm, _: Value, args: Args) -> Completion {
    call_host(vm, |vm| {
        let line = crate::inspect::format(vm, args.values)? + "\n";
        let output = External::assume(args.captured(0)).get::<Output>().expect("it was made with one");
        let written = output.borrow_mut().write_all(line.as_bytes());
        written.map(|()| Value::UNDEFINED).map_err(|error| fail(vm, error.into()))
    })
}
