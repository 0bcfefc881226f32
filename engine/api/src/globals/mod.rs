//! The globals beyond ECMAScript that a host can opt into.

pub(crate) mod base64;
pub(crate) mod console;
pub(crate) mod performance;
pub(crate) mod structured_clone;
pub(crate) mod text_encoding;
pub(crate) mod timers;

use crate::convert::from_js;
use crate::vm::{self, Attributes, Key, Native, Object, Vm};
use crate::{Context, HostFunction, JsString};

pub(crate) type Install = fn(&mut Vm) -> vm::Result<()>;

#[derive(Default)]
pub(crate) struct Globals {
    pub console: Option<console::Console>,
    /// Only what a host asks for is linked into its program.
    pub others: Vec<Install>,
}

impl Globals {
    /// The host's limits are for its scripts, so they do not apply here.
    pub fn install(self, cx: &mut Context) {
        if self.console.is_none() && self.others.is_empty() {
            return;
        }
        let limit = cx.vm.memory_limit();
        cx.vm.set_memory_limit(usize::MAX);
        let installed = cx.vm.enter(|vm| {
            self.console.map_or(Ok(()), |output| console::install(vm, output))?;
            self.others.into_iter().try_for_each(|install| install(vm))
        });
        installed.expect("the thread's stack is too small for a runtime");
        cx.vm.set_memory_limit(limit);
    }
}

fn define(vm: &mut Vm, object: Object, name: &str, value: impl Into<vm::Value>) -> vm::Result<()> {
    let key = Key::new(vm, name)?;
    object.put(vm, key, value, Attributes::HIDDEN)
}

fn define_function<M>(vm: &mut Vm, object: Object, name: &str, function: impl HostFunction<M>) -> vm::Result<()> {
    let function = crate::host_function::create(vm, name, function)?;
    define(vm, object, name, function)
}

/// Makes a global function.
fn define_native(vm: &mut Vm, name: &str, native: &'static Native) -> vm::Result<()> {
    let (global, function) = (vm.global(), crate::host_function::named(vm, native, name, &[])?);
    define(vm, global, name, function)
}

/// Makes a global such as `console`.
fn define_namespace(vm: &mut Vm, name: &str) -> vm::Result<Object> {
    let (global, namespace) = (vm.global(), Object::plain(vm));
    define(vm, global, name, namespace).map(|()| namespace)
}

/// A parameter that is converted to a string, as the web's functions do it.
struct Coerced(JsString);

from_js!([] Coerced, |vm, value| value.to_string(vm).map(|string| Coerced(JsString::hold(vm, string))));
