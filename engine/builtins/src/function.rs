//! `Function`, and `%ThrowTypeError%`.

use std::ops::ControlFlow;
use windlass_bytecode::{Function, FunctionKind};
use windlass_vm::operators::ordinary_has_instance;
use windlass_vm::{
    Accessor, Args, Attributes, BoundFunction, Closure, Completion, Definition, Intrinsic, JsString, Member, Name,
    Native, NativeFunction, Object, Result, Spec, Value, Vm, key, name,
};

pub static CONSTRUCTOR: Spec = Spec::function(
    Native::new("Function", 1, |vm, _, args| vm.create_dynamic_function(None, None, args.values))
        .constructor(|vm, new_target, args| vm.create_dynamic_function(None, Some(new_target), args.values)),
    &[Member::prototype(Intrinsic::FunctionPrototype)],
);

pub static PROTOTYPE: Spec = Spec::function(
    Native::new("", 0, |_, _, _| Ok(Value::UNDEFINED)),
    &[
        Member::intrinsic("constructor", Intrinsic::Function),
        Member::method("apply", 2, apply),
        Member::method("bind", 1, bind),
        Member::method("call", 1, |vm, this, args| this.to_callable(vm)?.call(vm, args.get(0), args.rest(1))),
        Member::method("toString", 0, to_string),
        restricted("arguments"),
        restricted("caller"),
        Member::method("@@hasInstance", 1, has_instance).with(Attributes::empty()),
    ],
)
.inheriting(Intrinsic::ObjectPrototype);

pub static THROW_TYPE_ERROR: Spec = Spec::function(
    Native::new("", 0, throw_type_error),
    &[Member::constant("length", 0.0), Member::new("name", Definition::Name(Name::of(""))).with(Attributes::empty())],
);

const fn restricted(name: &str) -> Member {
    let accessor = |vm: &mut Vm| {
        let thrower = vm.intrinsic(Intrinsic::ThrowTypeError).into();
        Accessor::new(vm, thrower, thrower).into()
    };
    Member::new(name, Definition::Computed(accessor)).with(Attributes::CONFIGURABLE.union(Attributes::ACCESSOR))
}

fn throw_type_error(vm: &mut Vm, this: Value, args: Args) -> Completion {
    // Old libraries read `caller` and `arguments` of a sloppy function. They are null unless it is running, as in V8.
    // While it runs they are left out, which those libraries cope with, unlike an exception.
    let is_sloppy = |it: &Function| !it.strict && it.kind == FunctionKind::Normal && it.coroutine.is_none();
    if let Some(info) =
        this.cast::<Closure>().map(Closure::info).filter(|info| args.is_empty() && is_sloppy(info.function()))
    {
        let search = vm
            .walk_stack(|running, _| if running == info { ControlFlow::Break(()) } else { ControlFlow::Continue(()) });
        return Ok(if search.is_break() { Value::UNDEFINED } else { Value::NULL });
    }
    Err(vm.type_error(
        "'caller', 'callee', and 'arguments' properties may not be accessed on strict mode functions or the arguments \
         objects for calls to them",
    ))
}

fn apply(vm: &mut Vm, this: Value, args: Args) -> Completion {
    let function = this.to_callable(vm)?;
    if args.get(1).is_nullish() {
        return function.call(vm, args.get(0), &[]);
    }
    let arguments = args.get(1).to_arguments(vm)?;
    function.call(vm, args.get(0), &arguments)
}

fn bind(vm: &mut Vm, this: Value, args: Args) -> Completion {
    let target = this.as_callable().ok_or_else(|| vm.type_error("Bind must be called on a function"))?;
    if let Some(bound) = BoundFunction::of_fresh(vm, target, args.get(0), args.rest(1))? {
        return Ok(bound.into());
    }
    let bound = BoundFunction::create(vm, target, args.get(0), args.rest(1))?;
    let (length, name) = length_and_name(vm, target)?;
    let name = name!("bound ").concat(vm, name)?;
    bound.put(
        vm,
        key!("length"),
        (length.trunc() - args.rest(1).len() as f64).max(0.0) + 0.0,
        Attributes::CONFIGURABLE,
    )?;
    bound.put(vm, key!("name"), name, Attributes::CONFIGURABLE)?;
    Ok(bound.into())
}

/// What a bound function takes over from its target.
fn length_and_name(vm: &mut Vm, target: Object) -> Result<(f64, JsString)> {
    let has_length = target.has_own_property(vm, key!("length"))?;
    let length = if has_length { target.get(vm, key!("length"))?.as_number() } else { None };
    Ok((length.unwrap_or(0.0), target.get(vm, key!("name"))?.as_string().unwrap_or(JsString::empty())))
}

fn to_string(vm: &mut Vm, this: Value, _: Args) -> Completion {
    if let Some(closure) = this.cast::<Closure>() {
        let function = closure.info().function();
        return JsString::from_text(vm, &function.source.text(function.span.clone())).map(Value::from);
    } else if !this.is_callable() {
        return Err(vm.type_error("Function.prototype.toString requires that 'this' be a Function"));
    }
    let name = this.cast::<NativeFunction>().map(|function| function.length_and_name(vm).1);
    let name = name.map_or(Ok(String::new()), |name| name.to_string(vm)?.to_rust(vm))?;
    // The text must parse as a native function, which rules out names such as "get $&".
    let name = if name.contains('$') { "" } else { &name };
    JsString::new(vm, &format!("function {name}() {{ [native code] }}")).map(Value::from)
}

fn has_instance(vm: &mut Vm, this: Value, args: Args) -> Completion {
    this.as_object().map_or(Ok(false), |function| ordinary_has_instance(vm, function, args.get(0))).map(Value::from)
}
