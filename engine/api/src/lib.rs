//! A fast, embeddable JavaScript engine with limits that no script can break.
//!
//! ```
//! use std::time::Duration;
//! use windlass::{Engine, Error, Function, Runtime};
//!
//! fn main() -> Result<(), Error> {
//!     let engine = Engine::new();
//!     let script = engine.compile("plugin.js", "function twice(x) { return add(x, x) }")?;
//!     let mut rt = Runtime::builder(&engine)
//!         .memory_limit(32 << 20)
//!         .time_limit(Duration::from_millis(50))
//!         .build();
//!     rt.set_function("add", |a: f64, b: f64| a + b)?;
//!     rt.run::<()>(&script)?;
//!     let twice: Function = rt.eval("twice")?;
//!     let n: f64 = twice.call(&mut rt, (21,))?;
//!     assert_eq!(n, 42.0);
//!     assert!(matches!(rt.eval::<()>("for (;;);"), Err(Error::TimeLimit)));
//!     assert!(matches!(rt.eval::<()>("new Uint8Array(1e9)"), Err(Error::MemoryLimit)));
//!     Ok(())
//! }
//! ```
//!
//! | Type | Is |
//! |---|---|
//! | [`Engine`] | What runtimes share. It compiles a [`Script`] once for all of them. |
//! | [`Bundle`] | A program with all its imports, which turns into the bytes of a compiled file and back. |
//! | [`Runtime`] | One heap and one global object. It is `Send`, and has no I/O unless its [`RuntimeBuilder`] gives it some. |
//! | [`Context`] | A runtime while it is in use on one thread. A `&mut Runtime` coerces to it, and host functions get one. |
//! | [`Value`], [`Object`], [`Function`], … | Owned handles with no lifetime. Each keeps its value alive, and works only with its own runtime. |
//! | [`Error`] | An exception with its position and stack, or the limit that ended a script. |

#![warn(missing_docs)]

mod buffer;
mod builder;
mod bundle;
mod cache;
mod class;
mod context;
mod convert;
mod engine;
mod entry;
mod error;
mod event_loop;
mod exception;
mod function;
mod globals;
mod handle;
mod host_function;
mod inspect;
mod modules;
mod object;
mod promise;
mod runtime;
mod serde;
mod state;
mod stats;
pub mod tools;
mod value;
mod watchdog;

pub use buffer::{ArrayBuffer, Bytes, TypedArray};
pub use builder::{Jit, RuntimeBuilder};
pub use bundle::{Bundle, FormatError};
pub use cache::CacheStats;
pub use class::{Class, Instance, Member, Members};
pub use context::{Context, MemoryCharge};
pub use convert::{FromJs, IntoJs};
pub use engine::{Code, CompileLimits, Engine, EngineOptions, Script};
pub use error::{Error, Result};
pub use event_loop::block_on;
pub use exception::{Exception, Frame, Position};
pub use function::{Function, IntoArgs};
pub use globals::console::Console;
pub use host_function::{HostFunction, Parameter, Rest, This};
pub use inspect::InspectOptions;
pub use modules::{FolderLoader, MemoryLoader, Module, ModuleLoader, ModuleSource};
pub use object::{Array, IntoKey, Object};
pub use promise::{Promise, Resolver};
pub use runtime::{Fault, InterruptHandle, Runtime};
pub use serde::Serde;
pub use stats::{HeapStats, TierStats};
pub use value::{BigInt, JsString, Symbol, Value};

/// Makes a struct a JavaScript class. It goes on the struct and on one `impl` block, all of whose functions scripts
/// can then call, under their names in camel case.
///
/// | On | Option | Effect |
/// |---|---|---|
/// | The struct | `#[windlass::class(name = "…")]` | Names the class. |
/// | A field | `#[js(get)]`, `#[js(get, set)]` | Makes it a property. Reading clones it. |
/// | A function | `#[js(constructor)]` | Lets scripts use `new`, and extend the class. |
/// | A method | `#[js(get)]`, `#[js(set)]` | Makes it an accessor. A setter's name loses its `set_`. |
/// | A function | `#[js(skip)]` | Hides it from scripts. |
/// | Either | `#[js(name = "…")]` | Names the property. |
///
/// Functions take and return what a [`HostFunction`] does, and also `&str`. One without `self` is static. A script that
/// reaches an instance while one of its `&mut self` methods is running gets a `TypeError`.
///
/// Keep a script's values in [`Member`] fields. They are traced, so the struct is collected even if they refer to it.
///
/// ```
/// use windlass::{Context, Engine, Function, Member, Result, Runtime};
///
/// #[windlass::class]
/// struct Counter {
///     #[js(get)]
///     count: u32,
///     listeners: Vec<Member<Function>>,
/// }
///
/// #[windlass::class]
/// impl Counter {
///     #[js(constructor)]
///     fn new(start: Option<u32>) -> Counter {
///         Counter { count: start.unwrap_or(0), listeners: Vec::new() }
///     }
///
///     fn on_change(&mut self, listener: Member<Function>) {
///         self.listeners.push(listener);
///     }
///
///     fn add(&mut self, cx: &mut Context, amount: u32) -> Result<()> {
///         self.count += amount;
///         self.listeners.iter().try_for_each(|listener| listener.get(cx)?.call(cx, (self.count,)))
///     }
/// }
///
/// let mut rt = Runtime::new(&Engine::new());
/// rt.set_class::<Counter>()?;
/// let script = "const c = new Counter(40); let seen; c.onChange(n => seen = n); c.add(2); [seen, c.count]";
/// assert_eq!(rt.eval::<(u32, u32)>(script)?, (42, 42));
/// # Ok::<(), windlass::Error>(())
/// ```
pub use windlass_macros::class;

/// What the code that [`class`](macro@class) writes refers to.
#[doc(hidden)]
pub mod __macros {
    pub use crate::class::{ClassBuilder, Field, Fields, HasMembers, HasNoMembers, Method, MethodMut, Visitor};
}

// The attribute's code names this crate, and is used in it.
extern crate self as windlass;

use windlass_vm as vm;

/// Runs the manual's examples as tests.
#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
#[doc = include_str!("../../../docs/embedding.md")]
struct Manual;
