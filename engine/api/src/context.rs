//! A runtime in use.

use crate::convert::{locate, take};
use crate::state::State;
use crate::vm::gc::Collection;
use crate::vm::limits::Termination;
use crate::vm::{Charge, Key, Vm};
use crate::{Engine, Error, FromJs, Function, HostFunction, InterruptHandle, IntoJs, Object, Result, Script, Value};
use std::any::Any;
use std::marker::PhantomData;

/// The name that errors show for code given to [`Context::eval`].
pub(crate) const EVAL_NAME: &str = "<eval>";

/// A runtime while it is in use on one thread. A `&mut` [`Runtime`](crate::Runtime) coerces to one, and a host
/// function gets one by naming it as its first parameter.
///
/// Promise jobs run just before the outermost call from the host returns, never within a call that a host function
/// makes.
///
/// The collector scans one native stack, so a context stays on its thread:
///
/// ```compile_fail
/// fn elsewhere(cx: &mut windlass::Context) {
///     std::thread::scope(|scope| _ = scope.spawn(|| cx.eval::<()>("1")));
/// }
/// ```
#[repr(C)]
pub struct Context {
    pub(crate) vm: Vm,
    on_one_thread: PhantomData<*mut ()>,
    /// Keeps safe code from swapping two runtimes, whose addresses compiled code and other threads hold.
    unsized_tail: [()],
}

impl Context {
    #[inline(always)]
    pub(crate) fn of(vm: &mut Vm) -> &mut Context {
        // SAFETY: a context is laid out as a `Vm`, followed by nothing.
        unsafe { &mut *(std::ptr::slice_from_raw_parts_mut(std::ptr::from_mut(vm), 0) as *mut Context) }
    }

    #[inline(always)]
    pub(crate) fn of_shared(vm: &Vm) -> &Context {
        // SAFETY: as above.
        unsafe { &*(std::ptr::slice_from_raw_parts(std::ptr::from_ref(vm), 0) as *const Context) }
    }

    #[inline(always)]
    pub(crate) fn state(&self) -> &State {
        State::of_shared(&self.vm)
    }

    #[inline(always)]
    pub(crate) fn state_mut(&mut self) -> &mut State {
        State::of(&mut self.vm)
    }

    /// The engine that this runtime was made with.
    pub fn engine(&self) -> &Engine {
        &self.state().engine
    }

    /// Runs source text as a classic script and converts its last value. `()` accepts any.
    ///
    /// ```
    /// # let mut rt = windlass::Runtime::new(&windlass::Engine::new());
    /// let doubled: Vec<u32> = rt.eval("[1, 2, 3].map(x => x * 2)")?;
    /// assert_eq!(doubled, [2, 4, 6]);
    /// # Ok::<(), windlass::Error>(())
    /// ```
    pub fn eval<T: FromJs>(&mut self, source: &str) -> Result<T> {
        self.eval_named(EVAL_NAME, source)
    }

    /// Like [`Context::eval`], with the name that errors show and that `import()` resolves against.
    pub fn eval_named<T: FromJs>(&mut self, name: &str, source: &str) -> Result<T> {
        self.enter(|vm| {
            let script = compile(vm, name, source)?;
            vm.run_script(script.0).and_then(|value| take(vm, value))
        })
    }

    /// Like [`Engine::compile`], within this runtime's limits.
    pub fn compile(&mut self, name: &str, source: &str) -> Result<Script> {
        self.enter(|vm| compile(vm, name, source))
    }

    /// Runs a compiled script and converts its last value.
    pub fn run<T: FromJs>(&mut self, script: &Script) -> Result<T> {
        self.enter(|vm| vm.run_script(script.0.clone()).and_then(|value| take(vm, value)))
    }

    /// The global object.
    pub fn globals(&mut self) -> Object {
        self.vm.enter(|vm| {
            let global = vm.global();
            Object::hold(vm, global)
        })
    }

    /// Reads a global variable: a script's top-level `let`, `const` or class, or else a property of the global object.
    ///
    /// ```
    /// # let mut rt = windlass::Runtime::new(&windlass::Engine::new());
    /// rt.eval::<()>("let count = 1; const next = () => count + 1")?;
    /// rt.set("count", 41)?;
    /// let next: windlass::Function = rt.get("next")?;
    /// assert_eq!(next.call::<u32>(&mut rt, ())?, 42);
    /// # Ok::<(), windlass::Error>(())
    /// ```
    pub fn get<T: FromJs>(&mut self, name: &str) -> Result<T> {
        self.enter(|vm| {
            let key = Key::new(vm, name)?;
            let value = vm.holder_of_global(key)?.get(vm, key)?;
            take(vm, value).map_err(|throw| locate(vm, throw, format_args!("global {key}")))
        })
    }

    /// Sets the global variable that [`Context::get`] reads, and makes it if there is none.
    pub fn set(&mut self, name: &str, value: impl IntoJs) -> Result<()> {
        self.enter(|vm| {
            let (key, value) = (Key::new(vm, name)?, value.into_raw(vm)?);
            vm.holder_of_global(key)?.set(vm, key, value)
        })
    }

    /// Makes a closure a global function. See [`HostFunction`] for the forms that it can take.
    pub fn set_function<M>(&mut self, name: &str, function: impl HostFunction<M>) -> Result<()> {
        let function = Function::new(self, name, function)?;
        self.set(name, function)
    }

    /// Stores the host's one value of a type, for host functions to find. Gives the one that it replaces.
    ///
    /// ```
    /// # use windlass::{Context, Engine, Runtime};
    /// struct Visits(u32);
    ///
    /// let mut rt = Runtime::new(&Engine::new());
    /// rt.set_data(Visits(0));
    /// rt.set_function("visit", |cx: &mut Context| cx.data_mut::<Visits>().unwrap().0 += 1)?;
    /// rt.eval::<()>("visit(); visit()")?;
    /// assert_eq!(rt.data::<Visits>().unwrap().0, 2);
    /// # Ok::<(), windlass::Error>(())
    /// ```
    pub fn set_data<T: Any + Send>(&mut self, data: T) -> Option<T> {
        if let Some(existing) = self.data_mut() {
            return Some(std::mem::replace(existing, data));
        }
        self.state_mut().data.push(Box::new(data));
        None
    }

    /// The host's value of this type.
    pub fn data<T: Any>(&self) -> Option<&T> {
        self.state().data.iter().find_map(|data| data.downcast_ref())
    }

    /// The host's value of this type.
    pub fn data_mut<T: Any>(&mut self) -> Option<&mut T> {
        self.state_mut().data.iter_mut().find_map(|data| data.downcast_mut())
    }

    /// A handle by which any thread can stop this runtime's script.
    pub fn interrupt_handle(&self) -> InterruptHandle {
        InterruptHandle(self.state().shared.clone())
    }

    /// Ends the running script as a limit does: nothing can catch it, and the outermost call from the host fails
    /// with `reason`. Gives the error for a host function to return.
    pub fn terminate(&mut self, reason: Error) -> Error {
        if self.vm.is_entered() && self.vm.termination().is_none() {
            self.state_mut().stop_reason = Some(reason.clone());
            self.vm.signals.stop(Termination::Host);
        }
        reason
    }

    /// Fails if the script is being ended. A host function that works for long calls this now and then.
    pub fn check_limits(&mut self) -> Result<()> {
        self.enter(|_| Ok(()))
    }

    /// Counts memory that the host holds on a script's behalf against the memory limit, until the charge is dropped.
    pub fn charge(&mut self, bytes: usize) -> Result<MemoryCharge> {
        self.enter(|vm| Charge::new(vm, bytes)).map(|charge| MemoryCharge { _charge: charge })
    }

    /// Collects all garbage now, runs its destructors and gives free memory back to the system.
    pub fn collect_garbage(&mut self) {
        if !self.vm.is_entered() {
            crate::vm::limits::wipe_native_stack();
        }
        self.vm.enter(|vm| {
            vm.forget_caches();
            vm.collect(Collection::Shrink);
        });
    }

    /// A value as `console.log` shows it inside another.
    pub fn inspect(&mut self, value: &Value) -> Result<String> {
        self.inspect_with(value, crate::InspectOptions::default())
    }

    /// Like [`Context::inspect`], to another depth or in colour.
    pub fn inspect_with(&mut self, value: &Value, options: crate::InspectOptions) -> Result<String> {
        self.enter(|vm| value.into_raw(vm).and_then(|value| crate::inspect::inspect(vm, value, options)))
    }

    /// The line that `console.log` writes for these arguments.
    pub fn format(&mut self, values: &[Value]) -> Result<String> {
        self.enter(|vm| {
            crate::convert::list_of(vm, values)
                .and_then(|values| crate::inspect::format(vm, &values, Default::default()))
        })
    }
}

pub(crate) fn compile(vm: &mut Vm, name: &str, source: &str) -> crate::vm::Result<Script> {
    let engine = State::of(vm).engine.clone();
    vm.compile(|limits| engine.script(name, source, limits))
}

/// Memory of the host's that counts against a runtime's limit. See [`Context::charge`].
#[must_use = "the charge ends when this is dropped"]
pub struct MemoryCharge {
    _charge: Charge,
}
