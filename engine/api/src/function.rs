//! Calls from Rust to a function.

use crate::convert::{list_of, take};
use crate::event_loop::LongCall;
use crate::handle::handle_type;
use crate::vm::{self, Completion, Vm};
use crate::{Context, FromJs, HostFunction, IntoJs, Rest, Result, Runtime, Value};

handle_type! {
    /// Anything that can be called.
    Function: "a function", |_, value| value.as_callable()
}

impl Function {
    /// Makes a function of a closure. See [`HostFunction`] for the forms that it can take.
    pub fn new<M>(cx: &mut Context, name: &str, function: impl HostFunction<M>) -> Result<Function> {
        cx.enter(|vm| crate::host_function::create(vm, name, function).map(|function| Function::hold(vm, function)))
    }

    /// Calls it with `undefined` as `this`. The arguments are a tuple, or a [`Rest`] of any length.
    ///
    /// ```
    /// # let mut rt = windlass::Runtime::new(&windlass::Engine::new());
    /// let repeat: windlass::Function = rt.eval("(text, times) => text.repeat(times)")?;
    /// assert_eq!(repeat.call::<String>(&mut rt, ("ab", 2))?, "abab");
    /// # Ok::<(), windlass::Error>(())
    /// ```
    #[inline]
    pub fn call<T: FromJs>(&self, cx: &mut Context, arguments: impl IntoArgs) -> Result<T> {
        self.call_on(cx, (), arguments)
    }

    /// Calls it with a value as `this`.
    #[inline]
    pub fn call_on<T: FromJs>(&self, cx: &mut Context, this: impl IntoJs, arguments: impl IntoArgs) -> Result<T> {
        cx.enter(|vm| self.invoke(vm, this, arguments).and_then(|result| take(vm, result)))
    }

    /// Like [`Function::call`], and waits for the result if it is a promise.
    pub async fn call_async<T: FromJs>(&self, runtime: &mut Runtime, arguments: impl IntoArgs) -> Result<T> {
        LongCall::new(runtime).complete(|vm| self.invoke(vm, (), arguments)).await
    }

    #[inline]
    fn invoke(&self, vm: &mut Vm, this: impl IntoJs, arguments: impl IntoArgs) -> Completion {
        let (function, this) = (self.raw(vm)?, this.into_raw(vm)?);
        arguments.pass(vm, |vm, arguments| function.call(vm, this, arguments))
    }

    /// `new function(...arguments)`
    pub fn construct<T: FromJs>(&self, cx: &mut Context, arguments: impl IntoArgs) -> Result<T> {
        cx.enter(|vm| {
            let function = self.raw(vm)?;
            let made = arguments.pass(vm, |vm, arguments| Ok(function.construct(vm, function, arguments)?.into()))?;
            take(vm, made)
        })
    }
}

/// The arguments of a call: a tuple of up to twelve values, a slice of [`Value`]s, or a [`Rest`].
pub trait IntoArgs {
    #[doc(hidden)]
    fn pass(self, vm: &mut Vm, call: impl FnOnce(&mut Vm, &[vm::Value]) -> Completion) -> Completion;
}

impl<T: IntoJs> IntoArgs for Rest<T> {
    fn pass(self, vm: &mut Vm, call: impl FnOnce(&mut Vm, &[vm::Value]) -> Completion) -> Completion {
        vm.check_argument_count(self.0.len())?;
        list_of(vm, self.0).and_then(|arguments| call(vm, &arguments))
    }
}

impl IntoArgs for &[Value] {
    fn pass(self, vm: &mut Vm, call: impl FnOnce(&mut Vm, &[vm::Value]) -> Completion) -> Completion {
        Rest(self.iter().collect()).pass(vm, call)
    }
}

macro_rules! tuple_arguments {
    ($($type:ident $value:ident)*) => {
        impl<$($type: IntoJs),*> IntoArgs for ($($type,)*) {
            #[inline]
            fn pass(self, vm: &mut Vm, call: impl FnOnce(&mut Vm, &[vm::Value]) -> Completion) -> Completion {
                let ($($value,)*) = self;
                let arguments = [$($value.into_raw(vm)?),*];
                call(vm, &arguments)
            }
        }
    };
}
tuple_arguments!();
crate::convert::for_each_arity!(tuple_arguments);
