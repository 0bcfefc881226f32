//! Serde in both directions, straight to and from the heap.
//!
//! A `Serialize` or `Deserialize` implementation may box whatever it is handed, out of the collector's sight. So the
//! containers in progress stay in a list on the native stack, and what is handed out only refers to that.

mod de;
mod ser;

use crate::convert::{from_js, into_js};
use crate::entry::{catch, fail};
use crate::vm::{self, List, Vm};
use crate::{Error, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::fmt::Display;

/// Converts a value through serde, wherever an [`IntoJs`](crate::IntoJs) or a [`FromJs`](crate::FromJs) is taken.
///
/// The mapping is that of `serde_json`, except that an integer beyond ±2⁵³ is a BigInt, bytes are a `Uint8Array`, and
/// `NaN` and the infinities stay numbers. A `Map`, a `Set` or a typed array can be read too. A cycle is an error.
///
/// ```
/// use serde::{Deserialize, Serialize};
/// use windlass::{Engine, Function, Runtime, Serde};
///
/// #[derive(Serialize, Deserialize, PartialEq, Debug)]
/// struct Order {
///     item: String,
///     count: u32,
/// }
///
/// let mut rt = Runtime::new(&Engine::new());
/// let double: Function = rt.eval("order => ({ ...order, count: order.count * 2 })")?;
/// let order = Order { item: "rope".into(), count: 2 };
/// let Serde(doubled): Serde<Order> = double.call(&mut rt, (Serde(&order),))?;
/// assert_eq!(doubled, Order { item: "rope".into(), count: 4 });
/// # Ok::<(), windlass::Error>(())
/// ```
#[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
pub struct Serde<T>(pub T);

into_js!([T: Serialize] Serde<T>, |Serde(value), vm| {
    ser::Writer::new(Values::new(vm)).write(&value).map_err(|error| fail(vm, error))
});
from_js!([T: DeserializeOwned] Serde<T>, |vm, value| {
    Values::new(vm).read(value, |reader| T::deserialize(reader)).map(Serde).map_err(|error| fail(vm, error))
});

/// The values that a conversion is in the middle of.
struct Values<'a> {
    vm: &'a mut Vm,
    stack: List,
}

impl<'a> Values<'a> {
    #[inline]
    fn new(vm: &'a mut Vm) -> Values<'a> {
        Values { vm, stack: List::new() }
    }

    #[inline(always)]
    fn with<T>(&mut self, work: impl FnOnce(&mut Vm, &mut List) -> vm::Result<T>) -> Result<T> {
        work(self.vm, &mut self.stack).map_err(|throw| catch(self.vm, throw))
    }
}

impl serde::ser::Error for Error {
    fn custom<T: Display>(message: T) -> Error {
        Error::Conversion(message.to_string().into())
    }
}

impl serde::de::Error for Error {
    fn custom<T: Display>(message: T) -> Error {
        Error::Conversion(message.to_string().into())
    }
}
