//! The object that `Error.prepareStackTrace` gets for one frame of a stack trace.
//!
//! A trace keeps no receivers and no closures, so a call site answers as V8's does for a frame of strict code.

use windlass_bytecode::{FunctionKind, Location};
use windlass_vm::stack_trace::StackFrame;
use windlass_vm::{
    Args, CellType, Class, Completion, FunctionInfo, Intrinsic, JsString, Member, Object, Result, Spec, Value, Vm,
};

static CALL_SITE: Class = Class::new("CallSite", 3);

pub static PROTOTYPE: Spec = Spec::object(&[
    Member::method("getColumnNumber", 0, |vm, this, _| Ok(location(vm, this)?.column.into())),
    Member::method("getEvalOrigin", 0, |_, _, _| Ok(Value::UNDEFINED)),
    Member::method("getFileName", 0, file_name),
    Member::method("getFunction", 0, |_, _, _| Ok(Value::UNDEFINED)),
    Member::method("getFunctionName", 0, function_name),
    Member::method("getLineNumber", 0, |vm, this, _| Ok(location(vm, this)?.line.into())),
    Member::method("getMethodName", 0, |vm, this, args| match frame(vm, this)?.info.function().kind {
        FunctionKind::Method => function_name(vm, this, args),
        _ => Ok(Value::NULL),
    }),
    Member::method("getPromiseIndex", 0, |_, _, _| Ok(Value::NULL)),
    Member::method("getScriptNameOrSourceURL", 0, file_name),
    Member::method("getThis", 0, |_, _, _| Ok(Value::UNDEFINED)),
    Member::method("getTypeName", 0, type_name),
    Member::method("isAsync", 0, |vm, this, _| Ok(frame(vm, this)?.is_awaiting.into())),
    Member::method("isConstructor", 0, |vm, this, _| Ok(frame(vm, this)?.is_constructor().into())),
    Member::method("isEval", 0, |vm, this, _| {
        let source = &frame(vm, this)?.info.function().source;
        Ok((source.name() != source.referrer()).into())
    }),
    Member::method("isNative", 0, |_, _, _| Ok(Value::FALSE)),
    Member::method("isPromiseAll", 0, |_, _, _| Ok(Value::FALSE)),
    Member::method("isToplevel", 0, |vm, this, _| {
        let site = frame(vm, this)?;
        Ok((site.info.function().kind != FunctionKind::Method && !site.is_constructor()).into())
    }),
    Member::method("toString", 0, |vm, this, _| {
        let text = frame(vm, this)?.line();
        JsString::new(vm, &text).map(Value::from)
    }),
]);

pub fn new(vm: &mut Vm, StackFrame { info, offset, is_awaiting }: StackFrame) -> Object {
    Object::builtin(
        vm,
        &CALL_SITE,
        Intrinsic::CallSitePrototype,
        &[info.into(), Value::raw(offset.into()), is_awaiting.into()],
    )
}

fn file_name(vm: &mut Vm, this: Value, _: Args) -> Completion {
    let source = &frame(vm, this)?.info.function().source;
    JsString::new(vm, source.name()).map(Value::from)
}

fn function_name(vm: &mut Vm, this: Value, _: Args) -> Completion {
    let name = &frame(vm, this)?.info.function().name;
    JsString::from_text(vm, name).map(|name| if name.is_empty() { Value::NULL } else { name.into() })
}

fn frame(vm: &mut Vm, this: Value) -> Result<StackFrame> {
    let site = this.receiver(vm, &CALL_SITE, "of CallSite")?;
    let (info, offset) = (FunctionInfo::assume(site.internal(0)), site.internal(1).as_raw() as u32);
    Ok(StackFrame { info, offset, is_awaiting: site.internal(2).is_truthy() })
}

fn location(vm: &mut Vm, this: Value) -> Result<Location> {
    frame(vm, this).map(|frame| frame.info.function().source.location(frame.position()))
}

fn type_name(vm: &mut Vm, this: Value, _: Args) -> Completion {
    let shown = frame(vm, this)?.info.function().shown_name();
    shown.split_once('.').map_or(Ok(Value::NULL), |(owner, _)| JsString::new(vm, owner).map(Value::from))
}
