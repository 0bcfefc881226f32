//! Calls from a script to a Rust closure.
//!
//! Each closure type gets a native function of its own, so a call converts its arguments and runs the closure with no
//! dispatch and no allocation.

use crate::entry::call_host;
use crate::state::Owned;
use crate::vm::{self, Args, Attributes, CellType, Completion, External, Native, NativeFunction, Vm, key};
use crate::{Context, FromJs, IntoJs};
use std::cell::UnsafeCell;

/// A closure that scripts can call.
///
/// - Its parameters, up to twelve, are [`FromJs`] types. A missing argument is `undefined`, which an `Option` accepts.
///   [`Rest`] takes all that remain and [`This`] takes the receiver.
/// - If its first parameter is `&mut` [`Context`], it can call back into scripts. Those can call it again, so it is
///   then `Fn` rather than `FnMut`.
/// - It returns an [`IntoJs`] type. An `Err` is thrown in the script, and stays the source of the host's error.
/// - If it returns a future of such a type, the script gets a promise. The future runs while the host
///   [waits](crate::Promise::wait) on the runtime.
/// - A panic ends the script, and goes on where the host called it.
///
/// ```
/// # use windlass::{Context, Engine, Function, Rest, Runtime};
/// let mut rt = Runtime::new(&Engine::new());
/// let mut count = 0;
/// rt.set_function("next", move |step: Option<i32>| {
///     count += step.unwrap_or(1);
///     count
/// })?;
/// rt.set_function("sum", |Rest(numbers): Rest<f64>| numbers.iter().sum::<f64>())?;
/// rt.set_function("parse", |text: String| text.parse::<u8>())?;
/// rt.set_function("twice", |cx: &mut Context, f: Function, x: f64| {
///     let once: f64 = f.call(cx, (x,))?;
///     f.call::<f64>(cx, (once,))
/// })?;
/// assert_eq!(rt.eval::<f64>("twice(x => x * 2, sum(next(), next(5), parse('3')))")?, 40.0);
/// # Ok::<(), windlass::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "scripts cannot call this closure",
    note = "it must be `Send + 'static`, with typed `FromJs` parameters and an `IntoJs` result",
    note = "one that takes `&mut Context` takes it first, and must be `Fn`"
)]
pub trait HostFunction<Signature>: Send + Sized + 'static {
    #[doc(hidden)]
    const LENGTH: u8;

    #[doc(hidden)]
    fn invoke(closure: &UnsafeCell<Self>, call: &mut Arguments, vm: &mut Vm) -> Completion;
}

/// The receiver of a call, and the arguments that no parameter has taken yet.
pub struct Arguments<'a> {
    pub(crate) this: vm::Value,
    args: &'a Args<'a>,
    taken: usize,
}

/// Says in a failed conversion which argument it was for.
#[cold]
fn blame(vm: &mut Vm, throw: vm::Throw, callee: vm::Object, number: usize) -> vm::Throw {
    let name = callee.peek(vm, key!("name")).map(|name| vm.describe(name)).unwrap_or_default();
    crate::convert::locate(vm, throw, format_args!("argument {number} of {name}"))
}

/// What a [`HostFunction`] can take: any [`FromJs`] type, [`Rest`] and [`This`].
pub trait Parameter: Sized {
    /// What it adds to the function's `length`.
    #[doc(hidden)]
    const COUNT: u8 = 0;

    #[doc(hidden)]
    fn take(call: &mut Arguments, vm: &mut Vm) -> vm::Result<Self>;
}

impl<T: FromJs> Parameter for T {
    const COUNT: u8 = 1;

    #[inline(always)]
    fn take(call: &mut Arguments, vm: &mut Vm) -> vm::Result<T> {
        call.taken += 1;
        T::from_raw(vm, call.args.get(call.taken - 1)).map_err(|throw| blame(vm, throw, call.args.callee, call.taken))
    }
}

/// Any number of arguments: the last parameter of a [`HostFunction`], or all the arguments of a call.
#[derive(Clone, Default, Debug)]
pub struct Rest<T>(pub Vec<T>);

impl<T: FromJs> Parameter for Rest<T> {
    fn take(call: &mut Arguments, vm: &mut Vm) -> vm::Result<Rest<T>> {
        (call.taken..call.args.len()).map(|_| T::take(call, vm)).collect::<vm::Result<_>>().map(Rest)
    }
}

/// The `this` of a call, as a parameter of a [`HostFunction`].
#[derive(Clone, Debug)]
pub struct This<T>(pub T);

impl<T: FromJs> Parameter for This<T> {
    fn take(call: &mut Arguments, vm: &mut Vm) -> vm::Result<This<T>> {
        T::from_raw(vm, call.this).map(This).map_err(|throw| crate::convert::locate(vm, throw, "this"))
    }
}

/// What a [`HostFunction`] can return: an [`IntoJs`] type, or a future of one.
pub trait Outcome<When> {
    #[doc(hidden)]
    fn deliver(self, vm: &mut Vm) -> Completion;
}

pub struct Now;
pub struct Later;

impl<T: IntoJs> Outcome<Now> for T {
    #[inline(always)]
    fn deliver(self, vm: &mut Vm) -> Completion {
        self.into_raw(vm)
    }
}

impl<F: Future<Output: IntoJs + Send + 'static> + Send + 'static> Outcome<Later> for F {
    fn deliver(self, vm: &mut Vm) -> Completion {
        crate::promise::of_future(vm, self).map(Into::into)
    }
}

macro_rules! host_functions {
    ($($type:ident $value:ident)*) => {
        impl<Closure, Output, When, $($type),*> HostFunction<fn(($($type,)*), When) -> Output> for Closure
        where
            Closure: FnMut($($type),*) -> Output + Send + 'static,
            Output: Outcome<When>,
            $($type: Parameter,)*
        {
            const LENGTH: u8 = 0 $(+ $type::COUNT)*;

            #[inline(always)]
            fn invoke(closure: &UnsafeCell<Closure>, _call: &mut Arguments, vm: &mut Vm) -> Completion {
                $(let $value = $type::take(_call, vm)?;)*
                // SAFETY: the closure has no way to reach its runtime, so nothing can call it while it runs.
                let output = unsafe { (*closure.get())($($value),*) };
                output.deliver(vm)
            }
        }

        impl<Closure, Output, When, $($type),*> HostFunction<fn(&mut Context, ($($type,)*), When) -> Output> for Closure
        where
            Closure: Fn(&mut Context, $($type),*) -> Output + Send + 'static,
            Output: Outcome<When>,
            $($type: Parameter,)*
        {
            const LENGTH: u8 = 0 $(+ $type::COUNT)*;

            #[inline(always)]
            fn invoke(closure: &UnsafeCell<Closure>, _call: &mut Arguments, vm: &mut Vm) -> Completion {
                $(let $value = $type::take(_call, vm)?;)*
                // SAFETY: a closure of this kind is never borrowed mutably.
                let closure = unsafe { &*closure.get() };
                closure(Context::of(vm), $($value),*).deliver(vm)
            }
        }
    };
}
host_functions!();
crate::convert::for_each_arity!(host_functions);

pub(crate) fn create<M, F: HostFunction<M>>(vm: &mut Vm, name: &str, closure: F) -> vm::Result<vm::Object> {
    let closure = External::new(vm, Owned::new(UnsafeCell::new(closure)));
    named(vm, const { &Native::new("", F::LENGTH, trampoline::<M, F>) }, name, &[closure.into()])
}

/// Makes a native function whose name is not a built-in one.
pub(crate) fn named(
    vm: &mut Vm,
    native: &'static Native,
    name: &str,
    captured: &[vm::Value],
) -> vm::Result<vm::Object> {
    let function = NativeFunction::create(vm, native, captured);
    let name = vm::Key::new(vm, name)?.to_value(vm);
    function.define(vm, key!("name"), vm::Descriptor::data(name, Attributes::CONFIGURABLE))?;
    Ok(function)
}

fn trampoline<M, F: HostFunction<M>>(vm: &mut Vm, this: vm::Value, args: Args) -> Completion {
    let owner = External::assume(args.captured(0));
    // SAFETY: `create` paired this function with a payload of this type.
    let closure = unsafe { owner.get_unchecked::<Owned<UnsafeCell<F>>>() };
    let result = call_host(vm, |vm| F::invoke(closure, &mut Arguments { this, args: &args, taken: 0 }, vm));
    std::hint::black_box(owner);
    result
}
