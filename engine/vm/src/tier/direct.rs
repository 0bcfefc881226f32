//! Between the two ways to call a closure. The direct entry of a function with `n` parameters is
//! `(callee, this, argument 1, …, argument n, vm)`; compiled code knows its runtime, so that comes last.

use crate::{Closure, Completion, Entry, Value, Vm};

pub const MAX_DIRECT_PARAMETERS: u16 = 8;

macro_rules! arities {
    ($([$($argument:ident)*])*) => {
        /// The direct entry that leads to the generic one.
        pub(crate) fn bridge(parameters: u16) -> *const u8 {
            let bridges = [$({
                extern "C-unwind" fn bridge(callee: Closure, this: Value, $($argument: Value,)* vm: &mut Vm) -> Completion {
                    callee.call(vm, this, &[$($argument),*])
                }
                bridge as *const u8
            }),*];
            bridges.get(usize::from(parameters)).copied().unwrap_or(std::ptr::null())
        }

        /// The generic entry that leads to the direct one.
        pub(super) fn adapter(parameters: u16) -> Entry {
            let adapters: [Entry; MAX_DIRECT_PARAMETERS as usize + 1] = [$({
                unsafe extern "C-unwind" fn adapter(
                    vm: &mut Vm,
                    callee: Closure,
                    this: Value,
                    count: usize,
                    arguments: *const Value,
                ) -> Completion {
                    type Direct = extern "C-unwind" fn(Closure, Value, $(arities!(@type $argument),)* &mut Vm) -> Completion;
                    // SAFETY: the caller passes `count` arguments.
                    let read = |at| if at < count { unsafe { arguments.add(at).read() } } else { Value::UNDEFINED };
                    let [$($argument),*] = std::array::from_fn(read);
                    // SAFETY: this is the entry only of functions with as many parameters.
                    let direct = unsafe { std::mem::transmute::<*const u8, Direct>(callee.info().direct_entry()) };
                    direct(callee, this, $($argument,)* vm)
                }
                adapter
            }),*];
            adapters[usize::from(parameters)]
        }
    };
    (@type $argument:ident) => { Value };
}

arities!([] [a] [a b] [a b c] [a b c d] [a b c d e] [a b c d e f] [a b c d e f g] [a b c d e f g h]);
