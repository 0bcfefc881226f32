//! The `stack` property, in V8's format. Making an error only records a [`Trace`]; its text is made when first read,
//! from the name and the message that the error has by then.

use super::{call_site, summary};
use windlass_vm::stack_trace::{BUILTIN_PLACE, StackFrame, Trace, frame_line, stack_frames};
use windlass_vm::{
    Args, Array, Attributes, Completion, Descriptor, Intrinsic, Native, Object, Spec, StringBuilder, Value, Vm, key,
};

pub static GETTER: Spec = Spec::function(Native::new("", 0, get), &[]);
pub static SETTER: Spec = Spec::function(Native::new("", 1, set), &[]);

/// Whether `Error.prepareStackTrace` is running. The errors that it makes itself get the default format.
#[derive(Default)]
struct Preparing(bool);

fn get(vm: &mut Vm, this: Value, _: Args) -> Completion {
    let mut link = this.as_object();
    while let Some(object) = link {
        if let Some(trace) = Trace::of(vm, object) {
            let stack = trace.stack().map_or_else(|| prepare(vm, object, trace), Ok)?;
            trace.set_stack(vm, stack);
            return Ok(stack);
        }
        link = object.shape(vm).prototype();
    }
    Ok(Value::UNDEFINED)
}

fn set(vm: &mut Vm, this: Value, args: Args) -> Completion {
    let Some(object) = this.as_object() else { return Ok(Value::UNDEFINED) };
    match Trace::of(vm, object) {
        Some(trace) => trace.set_stack(vm, args.get(0)),
        None => {
            object.define_own_property(vm, key!("stack"), Descriptor::data(args.get(0), Attributes::HIDDEN))?;
        }
    }
    Ok(Value::UNDEFINED)
}

fn prepare(vm: &mut Vm, error: Object, trace: Trace) -> Completion {
    let constructor = vm.intrinsic(Intrinsic::Error);
    let hook = constructor.get(vm, key!("prepareStackTrace"))?.as_callable();
    let Some(hook) = hook.filter(|_| !vm.extension::<Preparing>().0) else { return format(vm, error, trace) };
    let sites = Array::empty(vm);
    for frame in stack_frames(trace.0) {
        let site = call_site::new(vm, frame);
        sites.push(vm, site)?;
        vm.poll()?;
    }
    vm.extension::<Preparing>().0 = true;
    let stack = hook.call(vm, constructor.into(), &[error.into(), sites.into()]);
    vm.extension::<Preparing>().0 = false;
    stack
}

fn format(vm: &mut Vm, error: Object, trace: Trace) -> Completion {
    let (header, mut text) = (summary(vm, error)?, StringBuilder::new());
    text.push(vm, header)?;
    let builtin = |frame: StackFrame| frame.builtin().map(|name| frame_line(&name, BUILTIN_PLACE));
    for line in stack_frames(trace.0).flat_map(|frame| builtin(frame).into_iter().chain([frame.line()])) {
        text.push_str(vm, "\n    at ")?;
        text.push_str(vm, &line)?;
        vm.poll()?;
    }
    text.finish(vm).map(Value::from)
}

/// `Error.captureStackTrace`
pub fn capture(vm: &mut Vm, _: Value, args: Args) -> Completion {
    let Some(object) = args.get(0).as_object().filter(|&object| !crate::proxy::is_proxy(vm, object)) else {
        return Err(vm.type_error_about("Invalid argument ", args.get(0), ""));
    };
    // The object must allow the property, which is then put there without asking again.
    let trial = Descriptor { configurable: Some(true), ..Descriptor::default() };
    object.define(vm, key!("stack"), trial)?;
    vm.attach_stack(object, args.get(1).as_callable())?;
    Ok(Value::UNDEFINED)
}
