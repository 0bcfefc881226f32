//! A class's constructor and prototype, made when a runtime first needs them.

use super::{Class, RawInstance};
use crate::convert::{for_each_arity, locate};
use crate::handle::Handle;
use crate::host_function::{self, Arguments, Outcome, named};
use crate::state::State;
use crate::vm::{self, Args, Attributes, CellType, Completion, Descriptor, Intrinsic, Key, Native, Object, Vm, key};
use crate::{Context, Function, HostFunction, Parameter, Result};
use std::any::TypeId;
use std::cell::UnsafeCell;

pub(super) struct ClassObjects {
    pub constructor: Object,
    pub prototype: Object,
}

/// What the attribute's code adds a class's parts to.
pub struct ClassBuilder<'a> {
    cx: &'a mut Context,
    name: &'static str,
    constructor: Function,
    prototype: crate::Object,
}

pub(super) fn objects_of<T: Class>(vm: &mut Vm) -> vm::Result<ClassObjects> {
    let known = State::of_shared(vm).classes.iter().find(|(class, _)| *class == TypeId::of::<T>());
    let constructor = match known.and_then(|(_, constructor)| constructor.peek(vm)) {
        Some(constructor) => Object::assume(constructor),
        None => {
            let constructor =
                build(vm, T::NAME, |class| T::define_fields(class).and_then(|()| T::define_methods(class)))?;
            let handle = Handle::new(vm, constructor);
            State::of(vm).classes.push((TypeId::of::<T>(), handle));
            constructor
        }
    };
    Ok(ClassObjects {
        constructor,
        prototype: Object::assume(windlass_vm::Arguments { values: &[], callee: constructor }.captured(PROTOTYPE)),
    })
}

/// The constructor captures its prototype, and the function that makes an instance.
const PROTOTYPE: usize = 0;
const MAKER: usize = 1;

fn build(vm: &mut Vm, name: &'static str, define: fn(&mut ClassBuilder) -> Result<()>) -> vm::Result<Object> {
    static CONSTRUCTOR: Native = Native::new("", 0, call_without_new).constructor(construct);
    let prototype = Object::plain(vm);
    let constructor = named(vm, &CONSTRUCTOR, name, &[prototype.into()])?;
    constructor.put(vm, key!("prototype"), prototype, Attributes::empty())?;
    prototype.put(vm, key!("constructor"), constructor, Attributes::HIDDEN)?;
    let tag = vm::JsString::new(vm, name)?;
    prototype.put(vm, key!("@@toStringTag"), tag, Attributes::CONFIGURABLE)?;
    let (handle, prototype) = (Function::hold(vm, constructor), crate::Object::hold(vm, prototype));
    let defined = define(&mut ClassBuilder { cx: Context::of(vm), name, constructor: handle, prototype });
    defined.map(|()| constructor).map_err(|error| crate::entry::fail(vm, error))
}

fn class_name(vm: &mut Vm, constructor: Object) -> String {
    constructor.peek(vm, key!("name")).map(|name| vm.describe(name)).unwrap_or_default()
}

fn call_without_new(vm: &mut Vm, _: vm::Value, args: Args) -> Completion {
    let name = class_name(vm, args.callee);
    Err(vm.type_error(format_args!("Class constructor {name} cannot be invoked without 'new'")))
}

fn construct(vm: &mut Vm, new_target: Object, args: Args) -> Completion {
    let Some(maker) = args.captured(MAKER).as_callable() else {
        let name = class_name(vm, args.callee);
        return Err(vm.type_error(format_args!("Scripts cannot construct a {name}")));
    };
    let derived = (new_target != args.callee).then(|| new_target.prototype_for_new(vm, Intrinsic::ObjectPrototype));
    let (derived, made) = (derived.transpose()?, maker.call(vm, vm::Value::UNDEFINED, args.values)?);
    let instance = made.as_object().ok_or_else(|| vm.not_a("an object", made))?;
    if derived.is_some() {
        instance.set_prototype(vm, derived)?;
    }
    Ok(made)
}

impl ClassBuilder<'_> {
    /// Lets scripts use `new`.
    pub fn constructor<M, F: HostFunction<M>>(&mut self, make: F) -> Result<()> {
        self.cx.enter(|vm| {
            let (constructor, maker) = (self.constructor.raw(vm)?, host_function::create(vm, self.name, make)?);
            windlass_vm::Arguments { values: &[], callee: constructor }.set_captured(vm, MAKER, maker);
            constructor.define(vm, key!("length"), Descriptor::data(F::LENGTH, Attributes::CONFIGURABLE))
        })
    }

    /// Adds a static function.
    pub fn function<M>(&mut self, name: &str, function: impl HostFunction<M>) -> Result<()> {
        add(self.cx, &self.constructor, name, function, |function| Descriptor::data(function, Attributes::HIDDEN))
    }

    /// Adds a method.
    pub fn method<M>(&mut self, name: &str, method: impl HostFunction<M>) -> Result<()> {
        add(self.cx, &self.prototype, name, method, |method| Descriptor::data(method, Attributes::HIDDEN))
    }

    /// Adds a getter.
    pub fn getter<M>(&mut self, name: &str, getter: impl HostFunction<M>) -> Result<()> {
        add(self.cx, &self.prototype, name, getter, |getter| Descriptor { get: Some(getter), ..accessor() })
    }

    /// Adds a setter.
    pub fn setter<M>(&mut self, name: &str, setter: impl HostFunction<M>) -> Result<()> {
        add(self.cx, &self.prototype, name, setter, |setter| Descriptor { set: Some(setter), ..accessor() })
    }
}

fn accessor() -> Descriptor {
    Descriptor { configurable: Some(true), ..Descriptor::default() }
}

fn add<M>(
    cx: &mut Context,
    owner: &crate::Object,
    name: &str,
    function: impl HostFunction<M>,
    describe: fn(vm::Value) -> Descriptor,
) -> Result<()> {
    cx.enter(|vm| {
        let (function, key) = (host_function::create(vm, name, function)?, Key::new(vm, name)?);
        owner.raw(vm)?.define(vm, key, describe(function.into()))
    })
}

/// A host function whose first parameter borrows its receiver's struct.
pub struct Method<F>(pub F);

/// Like [`Method`], with a mutable borrow.
pub struct MethodMut<F>(pub F);

macro_rules! methods {
    ($($type:ident $value:ident)*) => {
        methods!(@ Method, with, [], $($type $value)*);
        methods!(@ MethodMut, with_mut, [mut], $($type $value)*);
    };
    (@ $wrapper:ident, $with:ident, [$($mut:tt)?], $($type:ident $value:ident)*) => {
        impl<T: Class, Closure, Output, When, $($type),*> HostFunction<fn(T, ($($type,)*), When) -> Output>
            for $wrapper<Closure>
        where
            Closure: Fn(&$($mut)? T, &mut Context, $($type),*) -> Output + Send + 'static,
            Output: Outcome<When>,
            $($type: Parameter,)*
        {
            const LENGTH: u8 = 0 $(+ $type::COUNT)*;

            #[inline(always)]
            fn invoke(closure: &UnsafeCell<Self>, call: &mut Arguments, vm: &mut Vm) -> Completion {
                let this = RawInstance::<T>::of(vm, call.this).map_err(|throw| locate(vm, throw, "this"))?;
                $(let $value = $type::take(call, vm)?;)*
                // SAFETY: a closure of this kind is never borrowed mutably.
                let $wrapper(closure) = unsafe { &*closure.get() };
                this.$with(vm, |this, vm| Ok(closure(this, Context::of(vm), $($value),*)))?.deliver(vm)
            }
        }
    };
}
methods!();
for_each_arity!(methods);
