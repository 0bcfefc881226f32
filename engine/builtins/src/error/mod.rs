//! `Error` and its kinds.

pub mod call_site;
pub mod stack;

use windlass_vm::error::ERROR;
use windlass_vm::{
    Args, Array, Attributes, Completion, Definition, Intrinsic, IteratorRecord, JsString, Member, Name, Native, Object,
    Result, Spec, Value, Vm, key, name,
};

/// The [`Native`] of an error constructor, which does the same with and without `new`.
macro_rules! native {
    ($name:literal, $length:literal, $prototype:ident, $construct:ident) => {
        Native::new($name, $length, |vm, _, args| $construct(vm, args.callee, Intrinsic::$prototype, args))
            .constructor(|vm, new_target, args| $construct(vm, new_target, Intrinsic::$prototype, args))
    };
}

pub static CONSTRUCTOR: Spec = Spec::function(
    native!("Error", 1, ErrorPrototype, construct),
    &[
        Member::prototype(Intrinsic::ErrorPrototype),
        Member::method("captureStackTrace", 2, stack::capture),
        Member::method("isError", 1, |vm, _, args| Ok(args.get(0).as_instance(vm, &ERROR).is_some().into())),
        Member::constant("stackTraceLimit", windlass_vm::stack_trace::DEFAULT_LIMIT as f64).with(Attributes::DEFAULT),
    ],
);

pub static PROTOTYPE: Spec = Spec::object(&[
    Member::intrinsic("constructor", Intrinsic::Error),
    text("name", "Error"),
    text("message", ""),
    Member::method("toString", 0, to_string),
]);

/// The constructor and the prototype of a kind of error.
pub struct ErrorKind {
    pub constructor: Spec,
    pub prototype: Spec,
}

macro_rules! kinds {
    ($($kind:ident: $name:literal, $length:literal, $constructor:ident, $prototype:ident, $construct:ident;)*) => {$(
        pub static $kind: ErrorKind = ErrorKind {
            constructor: Spec::function(
                native!($name, $length, $prototype, $construct),
                &[Member::prototype(Intrinsic::$prototype)],
            )
            .inheriting(Intrinsic::Error),
            prototype: Spec::object(&[
                Member::intrinsic("constructor", Intrinsic::$constructor),
                text("name", $name),
                text("message", ""),
            ])
            .inheriting(Intrinsic::ErrorPrototype),
        };
    )*};
}

kinds! {
    EVAL: "EvalError", 1, EvalError, EvalErrorPrototype, construct;
    RANGE: "RangeError", 1, RangeError, RangeErrorPrototype, construct;
    REFERENCE: "ReferenceError", 1, ReferenceError, ReferenceErrorPrototype, construct;
    SYNTAX: "SyntaxError", 1, SyntaxError, SyntaxErrorPrototype, construct;
    TYPE: "TypeError", 1, TypeError, TypeErrorPrototype, construct;
    URI: "URIError", 1, UriError, UriErrorPrototype, construct;
    AGGREGATE: "AggregateError", 2, AggregateError, AggregateErrorPrototype, construct_aggregate;
    SUPPRESSED: "SuppressedError", 3, SuppressedError, SuppressedErrorPrototype, construct_suppressed;
}

const fn text(name: &str, text: &str) -> Member {
    Member::new(name, Definition::Name(Name::of(text)))
}

fn create(vm: &mut Vm, new_target: Object, default: Intrinsic, message: Value, options: Value) -> Result<Object> {
    let prototype = new_target.prototype_for_new(vm, default)?;
    let message = message.defined().map(|message| message.to_string(vm)).transpose()?;
    let error = vm.new_error_below(prototype, message, Some(new_target))?;
    if let Some(options) = options.as_object()
        && let Some(cause) = options.get_if_present(vm, key!("cause"))?
    {
        error.put(vm, key!("cause"), cause, Attributes::HIDDEN)?;
    }
    Ok(error)
}

fn construct(vm: &mut Vm, new_target: Object, default: Intrinsic, args: Args) -> Completion {
    create(vm, new_target, default, args.get(0), args.get(1)).map(Value::from)
}

fn construct_aggregate(vm: &mut Vm, new_target: Object, default: Intrinsic, args: Args) -> Completion {
    let (error, errors) = (create(vm, new_target, default, args.get(1), args.get(2))?, Array::empty(vm));
    IteratorRecord::open(vm, args.get(0))?.append_to(vm, errors)?;
    error.put(vm, key!("errors"), errors, Attributes::HIDDEN)?;
    Ok(error.into())
}

fn construct_suppressed(vm: &mut Vm, new_target: Object, default: Intrinsic, args: Args) -> Completion {
    let error = create(vm, new_target, default, args.get(2), Value::UNDEFINED)?;
    error.put(vm, key!("error"), args.get(0), Attributes::HIDDEN)?;
    error.put(vm, key!("suppressed"), args.get(1), Attributes::HIDDEN)?;
    Ok(error.into())
}

fn to_string(vm: &mut Vm, this: Value, _: Args) -> Completion {
    let error = this.as_object().ok_or_else(|| vm.incompatible_receiver(this, "Error.prototype.toString"))?;
    summary(vm, error).map(Value::from)
}

/// "name: message".
fn summary(vm: &mut Vm, error: Object) -> Result<JsString> {
    let mut part = |key, default| error.get(vm, key)?.defined().map_or(Ok(default), |value| value.to_string(vm));
    let (name, message) = (part(key!("name"), name!("Error"))?, part(key!("message"), name!(""))?);
    let separator = if name.is_empty() || message.is_empty() { name!("") } else { name!(": ") };
    JsString::join(vm, &[name, separator, message].map(Value::from))
}
