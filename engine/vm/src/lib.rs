//! Values, objects and the interpreter of the Windlass JavaScript engine.
//!
//! This crate is internal to the engine, and its safe functions rely on one rule that the compiler cannot check:
//! **across anything that may collect, a value must be on the native stack, in a cell or in a root.** A `Vec<Value>`
//! or a boxed closure is none of these; use a [`List`]. Whatever takes `&mut Vm` and returns a [`Result`] may collect.

pub mod arguments;
pub mod array;
pub mod array_buffer;
mod array_edits;
pub mod bigint;
pub mod cache;
pub mod cell;
pub mod collection;
pub mod convert;
pub mod coroutine;
pub mod data_view;
pub mod date;
pub mod error;
mod external;
pub mod feedback;
pub mod finalization;
pub mod frame;
pub mod function;
pub mod host;
pub mod interpreter;
pub mod intrinsics;
pub mod iterate;
pub mod jobs;
mod key;
pub mod language;
pub mod limits;
mod list;
pub mod math;
pub mod modules;
pub mod number;
pub mod object;
pub mod operations;
pub mod operators;
pub mod promise;
pub mod regexp;
pub mod roots;
mod scope;
pub mod shape;
pub mod stack_trace;
pub mod string;
pub mod table;
pub mod tier;
pub mod typed_array;
mod value;
mod vm;
pub mod watch;
pub mod weak;

pub use array::{Array, ArrayFlags};
pub use array_buffer::ArrayBuffer;
pub use bigint::BigInt;
pub use cell::{Cell, CellType, Kind};
pub use convert::Preferred;
pub use data_view::DataView;
pub use external::{Charge, External};
pub use feedback::Feedback;
pub use function::{Args, BoundFunction, Closure, Entry, FunctionInfo, Native, NativeFunction};
pub use intrinsics::{Definition, Intrinsic, Library, Member, Shell, Spec};
pub use iterate::IteratorRecord;
pub use key::{IntoKey, Key, Symbol};
pub use list::{Bytes, List, Slots};
pub use object::{Accessor, Attributes, Class, Descriptor, Exotic, Object, Property};
pub use promise::Promise;
pub use scope::Scope;
pub use shape::Shape;
pub use string::names::Name;
pub use string::{JsString, StringBuilder, Units};
pub use table::Table;
pub use typed_array::{ElementType, TypedArray};
pub use value::{Completion, Result, Throw, Value};
pub use vm::Vm;
pub use watch::{Binding, Protector};
pub use windlass_gc as gc;
