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

#[inline(always)]
fn receiver(vm: &mut Vm, this: Value, mode: Resumption) -> Result<Coroutine> {
    let method = ["[Generator].prototype.next", "[Generator].prototype.throw", "[Generator].prototype.return"];
    this.receiver(vm, &GENERATOR, method[mode as usize]).map(Coroutine)
}

fn resume(vm: &mut Vm, this: Value, value: Value, mode: Resumption) -> Completion {
    let generator = receiver(vm, this, mode)?;
    Ok(match (generator.advance(vm, value, mode)?, generator.status()) {
        (result, Status::Suspended(Suspension::Delegate)) => result,
        (value, status) => vm.iterator_result(value, status == Status::Done),
    })
}

fn step(vm: &mut Vm, this: Value) -> Result<Option<Value>> {
    receiver(vm, this, Resumption::Next)?.step(vm)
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
