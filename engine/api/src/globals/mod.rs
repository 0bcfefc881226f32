//! The globals beyond ECMAScript that a host can opt into.

mod console;
mod performance;

use crate::vm::{self, Attributes, Key, Object, Vm};
use crate::{Context, HostFunction};
use std::io::Write;

#[derive(Default)]
pub(crate) struct Globals {
    pub console: Option<Box<dyn Write + Send>>,
    pub performance: bool,
}

impl Globals {
    /// The host's limits are for its scripts, so they do not apply here.
    pub fn install(self, cx: &mut Context) {
        if self.console.is_none() && !self.performance {
            return;
        }
        let limit = cx.vm.memory_limit();
        cx.vm.set_memory_limit(usize::MAX);
        cx.vm.enter(|vm| self.define_all(vm)).expect("nothing can stop a runtime that is not built yet");
        cx.vm.set_memory_limit(limit);
    }

    fn define_all(self, vm: &mut Vm) -> vm::Result<()> {
        if let Some(output) = self.console {
            console::install(vm, output)?;
        }
        if self.performance {
            performance::install(vm)?;
        }
        Ok(())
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

/// Makes a global such as `console`.
fn define_namespace(vm: &mut Vm, name: &str) -> vm::Result<Object> {
    let (global, namespace) = (vm.global(), Object::plain(vm));
    define(vm, global, name, namespace).map(|()| namespace)
}
