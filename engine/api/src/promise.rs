//! Promises: those that the host waits for, and those that it settles.

use crate::convert::take;
use crate::entry::call_host;
use crate::event_loop::{LongCall, spawn};
use crate::handle::{Handle, handle_type};
use crate::vm::promise::Promise as Raw;
use crate::vm::{self, CellType, Vm};
use crate::{Context, FromJs, IntoJs, Result, Runtime};

handle_type! {
    /// A promise. Once the host has converted a value to this, its rejection counts as handled.
    Promise: "a promise", |vm, value| {
        Raw::of(vm, value)?.mark_handled();
        value.as_object()
    }
}

impl Promise {
    /// Makes a promise of a future, which runs while the host waits on the runtime. An `Err` rejects it.
    pub fn spawn(
        cx: &mut Context,
        future: impl Future<Output: IntoJs + Send + 'static> + Send + 'static,
    ) -> Result<Promise> {
        cx.enter(|vm| of_future(vm, future).map(|promise| Promise::hold(vm, promise.object())))
    }

    /// Makes a pending promise, and the means to settle it.
    pub fn with_resolver(cx: &mut Context) -> Result<(Promise, Resolver)> {
        cx.enter(|vm| {
            let promise = Raw::new(vm);
            Ok((Promise::hold(vm, promise.object()), Resolver(Handle::new(vm, promise))))
        })
    }

    /// Runs the runtime's timers and async host functions until the promise settles. If none is left before then,
    /// this fails with [`Error::Unsettled`](crate::Error::Unsettled).
    ///
    /// ```
    /// # use windlass::{Engine, Error, Promise, Runtime};
    /// # windlass::block_on(async {
    /// let mut rt = Runtime::builder(&Engine::new()).timers().build();
    /// let promise: Promise = rt.eval("new Promise(resolve => setTimeout(resolve, 1, 'late'))")?;
    /// assert_eq!(promise.wait::<String>(&mut rt).await?, "late");
    ///
    /// let stuck: Promise = rt.eval("new Promise(() => {})")?;
    /// assert!(matches!(stuck.wait::<()>(&mut rt).await, Err(Error::Unsettled(_))));
    /// # Ok::<(), windlass::Error>(()) }).unwrap();
    /// ```
    pub async fn wait<T: FromJs>(&self, runtime: &mut Runtime) -> Result<T> {
        LongCall::new(runtime).complete(|vm| self.into_raw(vm)).await
    }

    /// The value if it is fulfilled, `None` if it is pending, and the error if it is rejected.
    pub fn result<T: FromJs>(&self, cx: &mut Context) -> Result<Option<T>> {
        cx.enter(|vm| self.outcome(vm)?.map(|value| take(vm, value)).transpose())
    }

    /// Throws if it is rejected.
    pub(crate) fn outcome(&self, vm: &mut Vm) -> vm::Result<Option<vm::Value>> {
        Raw::assume(self.into_raw(vm)?).outcome().transpose().map_err(|reason| vm.throw(reason))
    }

    /// A promise for the host to wait on: the value itself if it is one.
    pub(crate) fn resolving(vm: &mut Vm, value: vm::Value) -> vm::Result<Promise> {
        let promise = Raw::of(vm, value).map_or_else(|| Raw::resolved(vm, value), Ok)?;
        Promise::from_raw(vm, promise.into())
    }
}

/// Settles one promise.
pub struct Resolver(Handle);

impl Resolver {
    /// Resolves the promise with a value, or rejects it if the value is an `Err`.
    pub fn settle(self, cx: &mut Context, outcome: impl IntoJs) -> Result<()> {
        cx.enter(|vm| self.settle_in(vm, outcome))
    }

    fn settle_in(self, vm: &mut Vm, outcome: impl IntoJs) -> vm::Result<()> {
        let promise = Raw::assume(self.0.get(vm)?);
        let completion = call_host(vm, |vm| outcome.into_raw(vm));
        vm.outcome_of(completion).and_then(|outcome| promise.settle(vm, outcome))
    }
}

impl std::fmt::Debug for Resolver {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_tuple("Resolver").finish_non_exhaustive()
    }
}

pub(crate) fn of_future(
    vm: &mut Vm,
    future: impl Future<Output: IntoJs + Send + 'static> + Send + 'static,
) -> vm::Result<Raw> {
    let promise = Raw::new(vm);
    let resolver = Resolver(Handle::new(vm, promise));
    spawn(vm, future, |vm, output| resolver.settle_in(vm, output)).map(|()| promise)
}
