//! Resolving functions, and the means to settle a promise of any constructor.

use super::Promise;
use crate::jobs::Outcome;
use crate::{Arguments, CellType, Completion, Intrinsic, Native, NativeFunction, Object, Result, Slots, Value, Vm};

/// A resolve function holds its promise until either of the pair is called, and a reject function holds its twin.
static RESOLVE: Native = Native::new("", 1, |vm, _, args| settle_once(vm, args.callee, Ok(args.get(0))));
static REJECT: Native =
    Native::new("", 1, |vm, _, args| settle_once(vm, Object::assume(args.captured(0)), Err(args.get(0))));

fn settle_once(vm: &mut Vm, resolve: Object, outcome: Outcome) -> Completion {
    let captures = &Arguments { values: &[], callee: resolve };
    if let Some(promise) = captures.captured(0).defined() {
        captures.set_captured(vm, 0, Value::UNDEFINED);
        Promise::assume(promise).settle(vm, outcome)?;
    }
    Ok(Value::UNDEFINED)
}

impl Promise {
    /// `CreateResolvingFunctions`
    #[inline]
    pub fn resolving_functions(self, vm: &mut Vm) -> [Value; 2] {
        let resolve = NativeFunction::create(vm, &RESOLVE, &[self.into()]).into();
        [resolve, NativeFunction::create(vm, &REJECT, &[resolve]).into()]
    }

    /// Hands new resolving functions to an executor, whose exception goes to the reject function.
    #[inline]
    pub fn execute(self, vm: &mut Vm, executor: impl FnOnce(&mut Vm, [Value; 2]) -> Completion) -> Result<()> {
        let functions = self.resolving_functions(vm);
        if let Err(throw) = executor(vm, functions) {
            let error = vm.catch(throw)?;
            settle_once(vm, Object::assume(functions[0]), Err(error))?;
        }
        Ok(())
    }
}

#[derive(Clone, Copy)]
pub enum Capability {
    /// A standard promise whose holder settles it at most once.
    Direct(Promise),
    /// An object, and the resolve and reject functions that a script may have seen or made.
    Functions(Slots),
}

impl Capability {
    /// `NewPromiseCapability`
    pub fn new(vm: &mut Vm, constructor: Value) -> Result<Capability> {
        static EXECUTOR: Native = Native::new("", 2, |vm, _, args| {
            if !(args.captured(0).is_undefined() && args.captured(1).is_undefined()) {
                return Err(vm.type_error("Promise executor has already been invoked with non-undefined arguments"));
            }
            (0..2).for_each(|index| args.set_captured(vm, index, args.get(index)));
            Ok(Value::UNDEFINED)
        });
        if vm.is_intrinsic(constructor, Intrinsic::Promise) {
            return Ok(Capability::Direct(Promise::new(vm)));
        }
        let constructor = constructor.as_constructor(vm).ok_or_else(|| vm.not_a("a constructor", constructor))?;
        let executor = NativeFunction::create(vm, &EXECUTOR, &[]);
        let promise = constructor.construct(vm, constructor, &[executor.into()])?;
        let [resolve, reject] = [0, 1].map(|index| Arguments { values: &[], callee: executor }.captured(index));
        if !(resolve.is_callable() && reject.is_callable()) {
            return Err(vm.type_error("Promise resolve or reject function is not callable"));
        }
        Ok(Capability::Functions(Slots::of(vm, &[promise.into(), resolve, reject])))
    }

    /// The object and its two functions. From now on only those may settle it.
    pub fn expose(self, vm: &mut Vm) -> Slots {
        match self {
            Capability::Direct(promise) => {
                let [resolve, reject] = promise.resolving_functions(vm);
                Slots::of(vm, &[promise.into(), resolve, reject])
            }
            Capability::Functions(record) => record,
        }
    }

    #[inline]
    pub fn from_value(value: Value) -> Capability {
        value.cast().map_or_else(|| Capability::Direct(Promise::assume(value)), Capability::Functions)
    }

    #[inline]
    pub fn promise(self) -> Value {
        match self {
            Capability::Direct(promise) => promise.into(),
            Capability::Functions(record) => record.get(0),
        }
    }

    /// Calls the resolve or the reject function.
    #[inline]
    pub fn settle(self, vm: &mut Vm, outcome: Outcome) -> Result<()> {
        match self {
            Capability::Direct(promise) => promise.settle(vm, outcome),
            Capability::Functions(record) => {
                let (index, argument) = outcome.map_or_else(|reason| (2, reason), |value| (1, value));
                Object::assume(record.get(index)).call(vm, Value::UNDEFINED, &[argument]).map(drop)
            }
        }
    }
}

impl From<Capability> for Value {
    #[inline]
    fn from(capability: Capability) -> Value {
        match capability {
            Capability::Direct(promise) => promise.into(),
            Capability::Functions(record) => record.into(),
        }
    }
}
