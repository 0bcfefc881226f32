//! Functions, and calls from Rust.
//!
//! A new function has no own properties, and a `FRESH` shape that says so. Its `length`, `name` and `prototype` are made
//! when anything could first notice them, which for most closures is never.

mod bound;
mod closure;
pub mod info;
mod native;

pub(crate) use bound::BOUND;
pub use bound::BoundFunction;
pub use closure::{CLOSURE, Closure};
pub use info::{Entry, FunctionInfo};
pub use native::{Args, Arguments, CallFn, ConstructFn, NATIVE, Native, NativeFunction};

use crate::shape::ShapeFlags;
use crate::{Attributes, Completion, Key, Kind, Object, Property, Result, Shape, Value, Vm, key};

/// The most arguments that one call can pass.
pub const MAX_ARGUMENTS: usize = 250_000;

impl Object {
    /// `Call`. It polls, since compiled code that calls nothing does not, and so a loop of calls needs no poll of its own.
    #[inline]
    pub fn call(self, vm: &mut Vm, this: Value, arguments: &[Value]) -> Completion {
        if self.kind() == Kind::Closure {
            vm.check_stack()?;
            return Closure(self.0).call(vm, this, arguments);
        }
        self.call_builtin(vm, this, arguments)
    }

    /// Calls anything but a closure.
    #[inline]
    pub(crate) fn call_builtin(self, vm: &mut Vm, this: Value, arguments: &[Value]) -> Completion {
        vm.check_stack()?;
        let args = &Arguments { values: arguments, callee: self };
        match self.kind() {
            Kind::Native => (NativeFunction(self.0).native().call)(vm, this, args),
            _ => match self.class(vm).exotic.filter(|_| self.is_callable()) {
                Some(exotic) => exotic.call(vm, this, args),
                None => Err(vm.not_a("a function", self.into())),
            },
        }
    }

    #[inline]
    pub fn is_constructor(self, vm: &Vm) -> bool {
        match self.kind() {
            Kind::Closure => Closure(self.0).info().is_constructor(),
            Kind::Native => NativeFunction(self.0).native().construct.is_some(),
            _ => self.class(vm).exotic.is_some_and(|exotic| exotic.is_constructor(vm, self)),
        }
    }

    /// `Construct`
    pub fn construct(self, vm: &mut Vm, new_target: Object, arguments: &[Value]) -> Result<Object> {
        vm.check_stack()?;
        let args = &Arguments { values: arguments, callee: self };
        let result = match (self.kind(), self.class(vm).exotic) {
            _ if !self.is_constructor(vm) => return Err(vm.not_a("a constructor", self.into())),
            (Kind::Closure, _) => {
                let this = Closure(self.0).begin_construct(vm, new_target)?;
                Some(Closure(self.0).call(vm, this, arguments)?).filter(|result| result.is_object()).unwrap_or(this)
            }
            (_, Some(exotic)) => exotic.construct(vm, new_target, args)?,
            _ => NativeFunction(self.0).native().construct.expect("it is a constructor")(vm, new_target, args)?,
        };
        Ok(result.as_object().expect("a constructor gives an object"))
    }

    /// Gives a fresh function its own properties. Returns the object's shape, whatever it is.
    #[inline(always)]
    pub fn complete_function(self, vm: &mut Vm) -> Shape {
        if self.shape(vm).is(ShapeFlags::FRESH) {
            self.add_function_properties(vm);
        }
        self.shape(vm)
    }

    #[inline(never)]
    fn add_function_properties(self, vm: &mut Vm) {
        let fresh = self.shape(vm);
        let root = Shape::root(vm, fresh.prototype(), fresh.class(), 0, ShapeFlags::empty());
        self.set_shape(vm, root);
        let closure = Value::from(self).cast::<Closure>();
        let (length, name) = match (closure.map(|closure| closure.info().function()), BoundFunction::of(vm, self)) {
            (Some(function), _) => (function.length, Key::intern(vm, &function.name).to_value(vm)),
            (_, Some(bound)) => bound.length_and_name(vm),
            _ => NativeFunction(self.0).length_and_name(vm),
        };
        self.add_field(vm, key!("length"), Property::data(length, Attributes::CONFIGURABLE));
        self.add_field(vm, key!("name"), Property::data(name, Attributes::CONFIGURABLE));
        if let Some(prototype) = closure.and_then(|closure| closure.default_prototype(vm)) {
            self.add_field(vm, key!("prototype"), Property::data(prototype, Attributes::WRITABLE));
        }
    }
}

impl Value {
    #[inline]
    pub fn to_callable(self, vm: &mut Vm) -> Result<Object> {
        self.as_callable().ok_or_else(|| vm.not_a("a function", self))
    }

    #[inline]
    pub fn as_constructor(self, vm: &Vm) -> Option<Object> {
        self.as_object().filter(|object| object.is_constructor(vm))
    }
}

impl Vm {
    #[inline]
    pub fn check_argument_count(&mut self, count: usize) -> Result<()> {
        if count > MAX_ARGUMENTS {
            return Err(self.range_error(format_args!("Too many arguments in one call: the limit is {MAX_ARGUMENTS}")));
        }
        Ok(())
    }
}
