//! Timers and `queueMicrotask`.

use super::define_native;
use crate::event_loop::{clear_timer, set_timer};
use crate::vm::{Args, Completion, List, Native, Result, Value, Vm};

/// The longest delay, as on the web. A longer one is taken as none.
const MAX_MILLISECONDS: f64 = i32::MAX as f64;

#[derive(Default)]
struct LastId(u64);

pub(crate) fn install(vm: &mut Vm) -> Result<()> {
    static SET_TIMEOUT: Native = Native::new("", 1, |vm, _, args| set(vm, args, false));
    static SET_INTERVAL: Native = Native::new("", 1, |vm, _, args| set(vm, args, true));
    static CLEAR: Native = Native::new("", 0, clear);
    define_native(vm, "setTimeout", &SET_TIMEOUT)?;
    define_native(vm, "setInterval", &SET_INTERVAL)?;
    define_native(vm, "clearTimeout", &CLEAR)?;
    define_native(vm, "clearInterval", &CLEAR)
}

pub(crate) fn install_queue_microtask(vm: &mut Vm) -> Result<()> {
    static QUEUE: Native = Native::new("", 1, |vm, _, args| {
        let callback = args.callback(vm, 0)?;
        vm.enqueue_call(callback);
        Ok(Value::UNDEFINED)
    });
    define_native(vm, "queueMicrotask", &QUEUE)
}

fn set(vm: &mut Vm, args: Args, repeats: bool) -> Completion {
    let (callback, delay) = (args.callback(vm, 0)?, args.get(1).to_number(vm)?);
    let nanoseconds = if (0.0..=MAX_MILLISECONDS).contains(&delay) { delay as u64 * 1_000_000 } else { 0 };
    let mut call = List::from_values(vm, &[callback.into()])?;
    call.extend(vm, args.rest(2))?;
    let LastId(id) = vm.extension();
    *id += 1;
    let id = *id;
    set_timer(vm, id, nanoseconds, repeats, &call).map(|()| id.into())
}

fn clear(vm: &mut Vm, _: Value, args: Args) -> Completion {
    let id = args.get(0).to_number(vm)?;
    clear_timer(vm, id as u64);
    Ok(Value::UNDEFINED)
}
