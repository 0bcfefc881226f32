//! `performance.now`, which follows the host's clock if it has set one.

use super::{define_function, define_namespace};
use crate::vm::{Result, Vm};
use crate::{Context, watchdog};

pub(crate) fn install(vm: &mut Vm) -> Result<()> {
    let (performance, origin) = (define_namespace(vm, "performance")?, milliseconds(vm));
    define_function(vm, performance, "now", move |cx: &mut Context| milliseconds(&mut cx.vm) - origin)
}

pub(super) fn milliseconds(vm: &mut Vm) -> f64 {
    vm.hooks.clock.as_mut().map_or_else(|| watchdog::now() as f64 / 1e6, |clock| clock())
}
