//! One frame of a stack trace: its line of text, and the object that `Error.prepareStackTrace` gets for it.
//!
//! A trace keeps no receivers and no closures, so a call site answers as V8's does for a frame of strict code.

use std::fmt::{Display, Formatter};
use windlass_bytecode::{FunctionKind, Location};
use windlass_vm::{
    Args, CellType, Class, Completion, FunctionInfo, Intrinsic, JsString, Member, Object, Result, Spec, Value, Vm,
};

static CALL_SITE: Class = Class::new("CallSite", 2);

pub static PROTOTYPE: Spec = Spec::object(&[
    Member::method("getColumnNumber", 0, |vm, this, _| Ok(CallSite::of(vm, this)?.location().column.into())),
    Member::method("getEvalOrigin", 0, |_, _, _| Ok(Value::UNDEFINED)),
    Member::method("getFileName", 0, file_name),
    Member::method("getFunction", 0, |_, _, _| Ok(Value::UNDEFINED)),
    Member::method("getFunctionName", 0, function_name),
    Member::method("getLineNumber", 0, |vm, this, _| Ok(CallSite::of(vm, this)?.location().line.into())),
    Member::method("getMethodName", 0, |vm, this, args| match CallSite::of(vm, this)?.kind() {
        FunctionKind::Method => function_name(vm, this, args),
        _ => Ok(Value::NULL),
    }),
    Member::method("getPromiseIndex", 0, |_, _, _| Ok(Value::NULL)),
    Member::method("getScriptNameOrSourceURL", 0, file_name),
    Member::method("getThis", 0, |_, _, _| Ok(Value::UNDEFINED)),
    Member::method("getTypeName", 0, |_, _, _| Ok(Value::NULL)),
    Member::method("isAsync", 0, |_, _, _| Ok(Value::FALSE)),
    Member::method("isConstructor", 0, |vm, this, _| Ok(CallSite::of(vm, this)?.is_constructor().into())),
    Member::method("isEval", 0, |vm, this, _| {
        let source = &CallSite::of(vm, this)?.info.function().source;
        Ok((source.name() != source.referrer()).into())
    }),
    Member::method("isNative", 0, |_, _, _| Ok(Value::FALSE)),
    Member::method("isPromiseAll", 0, |_, _, _| Ok(Value::FALSE)),
    Member::method("isToplevel", 0, |vm, this, _| {
        let site = CallSite::of(vm, this)?;
        Ok((site.kind() != FunctionKind::Method && !site.is_constructor()).into())
    }),
    Member::method("toString", 0, |vm, this, _| {
        let text = CallSite::of(vm, this)?.to_string();
        JsString::new(vm, &text).map(Value::from)
    }),
]);

pub fn new(vm: &mut Vm, info: FunctionInfo, offset: u32) -> Object {
    Object::builtin(vm, &CALL_SITE, Intrinsic::CallSitePrototype, &[info.into(), Value::raw(offset.into())])
}

fn file_name(vm: &mut Vm, this: Value, _: Args) -> Completion {
    let source = &CallSite::of(vm, this)?.info.function().source;
    JsString::new(vm, source.name()).map(Value::from)
}

fn function_name(vm: &mut Vm, this: Value, _: Args) -> Completion {
    let name = &CallSite::of(vm, this)?.info.function().name;
    JsString::from_text(vm, name).map(|name| if name.is_empty() { Value::NULL } else { name.into() })
}

/// A function that has run, and an offset in its bytecode.
#[derive(Clone, Copy)]
pub struct CallSite {
    pub info: FunctionInfo,
    pub offset: u32,
}

impl CallSite {
    fn of(vm: &mut Vm, this: Value) -> Result<CallSite> {
        let site = this.receiver(vm, &CALL_SITE, "of CallSite")?;
        Ok(CallSite { info: FunctionInfo::assume(site.internal(0)), offset: site.internal(1).as_raw() as u32 })
    }

    fn kind(self) -> FunctionKind {
        self.info.function().kind
    }

    fn is_constructor(self) -> bool {
        matches!(self.kind(), FunctionKind::BaseConstructor | FunctionKind::DerivedConstructor)
    }

    fn location(self) -> Location {
        let function = self.info.function();
        function.source.location(function.body().map_or(function.span.start, |body| body.position(self.offset)))
    }
}

impl Display for CallSite {
    fn fmt(&self, f: &mut Formatter) -> std::fmt::Result {
        let (function, Location { line, column }) = (self.info.function(), self.location());
        let place = format_args!("{}:{line}:{column}", function.source.name());
        match (self.is_constructor(), function.shown_name().as_str()) {
            (true, "") => write!(f, "new <anonymous> ({place})"),
            (true, name) => write!(f, "new {name} ({place})"),
            (false, "") => place.fmt(f),
            (false, name) => write!(f, "{name} ({place})"),
        }
    }
}
