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
//! | [`Runtime`] | One heap and one global object. It is `Send`, and has no I/O unless its [`RuntimeBuilder`] gives it some. |
//! | [`Context`] | A runtime while it is in use on one thread. A `&mut Runtime` coerces to it, and host functions get one. |
//! | [`Value`], [`Object`], [`Function`], … | Owned handles with no lifetime. Each keeps its value alive, and works only with its own runtime. |
//! | [`Error`] | An exception with its position and stack, or the limit that ended a script. |

#![warn(missing_docs)]

mod builder;
mod context;
mod convert;
mod engine;
mod entry;
mod error;
mod exception;
mod function;
mod globals;
mod handle;
mod host_function;
mod inspect;
mod object;
mod runtime;
mod state;
mod stats;
mod value;
mod watchdog;

pub use builder::{Jit, RuntimeBuilder};
pub use context::{Context, MemoryCharge};
pub use convert::{FromJs, IntoJs};
pub use engine::{CompileLimits, Engine, Script};
pub use error::{Error, Result};
pub use exception::{Exception, Frame, Position};
pub use function::{Function, IntoArgs};
pub use host_function::{HostFunction, Parameter, Rest, This};
pub use object::{Array, IntoKey, Object};
pub use runtime::{InterruptHandle, Runtime};
pub use stats::{HeapStats, TierStats};
pub use value::{BigInt, JsString, Symbol, Value};

use windlass_vm as vm;
