//! Generators, async generators, and the constructors of their functions and of async functions.

use crate::promise::promising;
use windlass_bytecode::{CoroutineKind, Suspension};
use windlass_vm::coroutine::{ASYNC_GENERATOR, Coroutine, GENERATOR, Resumption, Status};
use windlass_vm::promise::async_generator;
use windlass_vm::{Attributes, Completion, Definition, Intrinsic, Member, Native, Result, Spec, Value, Vm};

/// The constructor of a kind of function, and that constructor's prototype.
pub struct FunctionSpecs {
    pub constructor: Spec,
    pub prototype: Spec,
}

const fn link(name: &str, intrinsic: Intrinsic) -> Member {
    Member::intrinsic(name, intrinsic).with(Attributes::CONFIGURABLE)
}

macro_rules! function_specs {
    ($name:literal, $kind:ident, $constructor:ident, $prototype:ident $(, $instances:ident)?) => {
        FunctionSpecs {
            constructor: Spec::function(
                Native::new($name, 1, |vm, _, args| {
                    vm.create_dynamic_function(Some(CoroutineKind::$kind), None, args.values)
                })
                .constructor(|vm, new_target, args| {
                    vm.create_dynamic_function(Some(CoroutineKind::$kind), Some(new_target), args.values)
                }),
                &[Member::prototype(Intrinsic::$prototype)],
            )
            .inheriting(Intrinsic::Function),
            prototype: Spec::object(&[
                $(link("prototype", Intrinsic::$instances),)?
                link("constructor", Intrinsic::$constructor),
                Member::tag($name),
            ])
            .inheriting(Intrinsic::FunctionPrototype),
        }
    };
}

pub static FUNCTION: FunctionSpecs =
    function_specs!("GeneratorFunction", Generator, GeneratorFunction, GeneratorFunctionPrototype, GeneratorPrototype);
pub static ASYNC_FUNCTION: FunctionSpecs =
    function_specs!("AsyncFunction", Async, AsyncFunction, AsyncFunctionPrototype);
pub static ASYNC_GENERATOR_FUNCTION: FunctionSpecs = function_specs!(
    "AsyncGeneratorFunction",
    AsyncGenerator,
    AsyncGeneratorFunction,
    AsyncGeneratorFunctionPrototype,
    AsyncGeneratorPrototype
);

const NEXT: Native = Native::new("next", 1, |vm, this, args| resume(vm, this, args.get(0), Resumption::Next));

pub static PROTOTYPE: Spec = Spec::object(&[
    link("constructor", Intrinsic::GeneratorFunctionPrototype),
    Member::new("next", Definition::Method(Native { step: Some(step), ..NEXT })),
    Member::method("return", 1, |vm, this, args| resume(vm, this, args.get(0), Resumption::Return)),
    Member::method("throw", 1, |vm, this, args| resume(vm, this, args.get(0), Resumption::Throw)),
    Member::tag("Generator"),
])
.inheriting(Intrinsic::IteratorPrototype);

pub static ASYNC_PROTOTYPE: Spec = Spec::object(&[
    link("constructor", Intrinsic::AsyncGeneratorFunctionPrototype),
    Member::method("next", 1, |vm, this, args| request(vm, this, args.get(0), Resumption::Next)),
    Member::method("return", 1, |vm, this, args| request(vm, this, args.get(0), Resumption::Return)),
    Member::method("throw", 1, |vm, this, args| request(vm, this, args.get(0), Resumption::Throw)),
    Member::tag("AsyncGenerator"),
])
.inheriting(Intrinsic::AsyncIteratorPrototype);

/// Runs a generator, and gives what it yields or returns with its status afterwards. While it delegates, it yields the
/// inner iterator's result objects.
#[inline]
fn advance(vm: &mut Vm, this: Value, value: Value, mode: Resumption) -> Result<(Value, Status)> {
    let method = ["[Generator].prototype.next", "[Generator].prototype.throw", "[Generator].prototype.return"];
    let generator = Coroutine(this.receiver(vm, &GENERATOR, method[mode as usize])?);
    match (generator.status(), mode) {
        (Status::Running, _) => Err(vm.type_error("Generator is already running")),
        (Status::Done, Resumption::Next) => Ok((Value::UNDEFINED, Status::Done)),
        (Status::Done | Status::Suspended(Suspension::Start), Resumption::Return | Resumption::Throw) => {
            generator.finish(vm);
            if mode == Resumption::Return { Ok((value, Status::Done)) } else { Err(vm.throw(value)) }
        }
        (Status::Suspended(_), _) => Ok((generator.resume(vm, value, mode)?, generator.status())),
    }
}

fn resume(vm: &mut Vm, this: Value, value: Value, mode: Resumption) -> Completion {
    Ok(match advance(vm, this, value, mode)? {
        (result, Status::Suspended(Suspension::Delegate)) => result,
        (value, status) => vm.iterator_result(value, status == Status::Done),
    })
}

fn step(vm: &mut Vm, this: Value) -> Result<Option<Value>> {
    match advance(vm, this, Value::UNDEFINED, Resumption::Next)? {
        (result, Status::Suspended(Suspension::Delegate)) => vm.read_iterator_result(result),
        (value, status) => Ok((status != Status::Done).then_some(value)),
    }
}

fn request(vm: &mut Vm, this: Value, value: Value, mode: Resumption) -> Completion {
    let method = ["next", "throw", "return"][mode as usize];
    match this.as_instance(vm, &ASYNC_GENERATOR) {
        Some(generator) => async_generator::request(vm, Coroutine(generator), value, mode).map(Value::from),
        None => {
            promising(vm, |vm, _| Err(vm.incompatible_receiver(this, &format!("[AsyncGenerator].prototype.{method}"))))
        }
    }
}
