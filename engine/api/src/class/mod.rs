//! Rust structs as JavaScript classes. An instance is an ordinary object whose internal slot owns the struct.

mod builder;
mod member;

pub use builder::{ClassBuilder, Method, MethodMut};
pub(crate) use member::{Changed, adopt_members};
pub use member::{Field, HasMembers, HasNoMembers, Member, Members, Visitor};

use crate::convert::{expected, from_js, into_js};
use crate::entry::fail;
use crate::handle::Handle;
use crate::state::Owned;
use crate::vm::{self, Charge, External, Vm};
use crate::{Context, Error, Function, Object, Result, Value};
use std::cell::{Cell, RefCell};
use std::marker::PhantomData;

/// A struct that scripts can use as a class. The [`class`](macro@crate::class) attribute implements it.
#[diagnostic::on_unimplemented(note = "put `#[windlass::class]` on the struct and on one `impl` block")]
pub trait Class: Fields + Members + Send + Sized + 'static {
    #[doc(hidden)]
    fn define_methods(class: &mut ClassBuilder) -> Result<()>;
}

/// What the attribute on a struct implements.
#[diagnostic::on_unimplemented(note = "put `#[windlass::class]` on the struct too")]
pub trait Fields {
    /// The constructor's name.
    const NAME: &'static str;

    /// Adds the accessors of fields.
    fn define_fields(class: &mut ClassBuilder) -> Result<()>;
}

pub(crate) static INSTANCE: vm::Class = vm::Class::new("Object", 2);
const DATA: usize = 0;
/// The values of the members that the instance has adopted.
const MEMBER_VALUES: usize = 1;

struct Data<T> {
    value: RefCell<T>,
    adopted: RefCell<Vec<Handle>>,
    /// Whether it has been borrowed mutably since it last adopted its members.
    is_changed: Cell<bool>,
    _charge: Charge,
}

/// An instance on the native stack.
pub(crate) struct RawInstance<'a, T> {
    object: vm::Object,
    data: &'a Data<T>,
}

impl<'a, T: Class> RawInstance<'a, T> {
    #[inline]
    fn cast(vm: &Vm, value: vm::Value) -> Option<RawInstance<'a, T>> {
        let object = value.as_instance(vm, &INSTANCE)?;
        Some(RawInstance { object, data: object.internal(DATA).cast::<External>()?.get::<Owned<Data<T>>>()? })
    }

    #[inline]
    pub fn of(vm: &mut Vm, value: vm::Value) -> vm::Result<RawInstance<'a, T>> {
        RawInstance::cast(vm, value).ok_or_else(|| expected(vm, &format!("an instance of {}", T::NAME), value))
    }

    #[inline]
    pub fn with<R>(self, vm: &mut Vm, work: impl FnOnce(&T, &mut Vm) -> vm::Result<R>) -> vm::Result<R> {
        let value = self.data.value.try_borrow().map_err(|_| in_use(vm, T::NAME))?;
        work(&value, vm)
    }

    #[inline]
    pub fn with_mut<R>(self, vm: &mut Vm, work: impl FnOnce(&mut T, &mut Vm) -> vm::Result<R>) -> vm::Result<R> {
        let mut value = self.data.value.try_borrow_mut().map_err(|_| in_use(vm, T::NAME))?;
        self.note_change(vm);
        work(&mut value, vm)
    }
}

/// Keeps the owner of the data on the stack for as long as the data is borrowed.
impl<T> Drop for RawInstance<'_, T> {
    #[inline]
    fn drop(&mut self) {
        std::hint::black_box(self.object);
    }
}

#[cold]
fn in_use(vm: &mut Vm, class: &str) -> vm::Throw {
    fail(vm, Error::type_error(format_args!("This {class} is in use by a call that has not returned")))
}

/// A handle to an object that owns a `T`.
pub struct Instance<T>(Object, PhantomData<fn() -> T>);

impl<T: Class> Instance<T> {
    /// Moves a value into a new object of its class.
    pub fn new(cx: &mut Context, value: T) -> Result<Instance<T>> {
        cx.enter(|vm| {
            let has_members = Visitor::finds_any(&value);
            let prototype = builder::objects_of::<T>(vm)?.prototype;
            let _charge = Charge::new(vm, size_of::<Data<T>>())?;
            let data = Data { value: value.into(), adopted: RefCell::default(), is_changed: false.into(), _charge };
            let data = External::new(vm, Owned::new(data));
            let object = vm::Object::new(vm, &INSTANCE, Some(prototype), &[data.into()]);
            if has_members {
                RawInstance::<T>::of(vm, object.into())?.note_change(vm);
            }
            Ok(Instance(Object::hold(vm, object), PhantomData))
        })
    }

    /// Lends out the value. Fails while it is lent mutably, as during one of its `&mut self` methods.
    pub fn with<R>(&self, cx: &mut Context, work: impl FnOnce(&T, &mut Context) -> R) -> Result<R> {
        cx.enter(|vm| self.open(vm)?.with(vm, |value, vm| Ok(work(value, Context::of(vm)))))
    }

    /// Lends out the value mutably. Fails while it is lent at all.
    pub fn with_mut<R>(&self, cx: &mut Context, work: impl FnOnce(&mut T, &mut Context) -> R) -> Result<R> {
        cx.enter(|vm| self.open(vm)?.with_mut(vm, |value, vm| Ok(work(value, Context::of(vm)))))
    }

    fn open<'a>(&self, vm: &mut Vm) -> vm::Result<RawInstance<'a, T>> {
        self.raw(vm).and_then(|object| RawInstance::of(vm, object.into()))
    }
}

impl<T> Clone for Instance<T> {
    fn clone(&self) -> Instance<T> {
        Instance(self.0.clone(), PhantomData)
    }
}

impl<T: Class> std::fmt::Debug for Instance<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_tuple(T::NAME).finish_non_exhaustive()
    }
}

impl<T> std::ops::Deref for Instance<T> {
    type Target = Object;

    fn deref(&self) -> &Object {
        &self.0
    }
}

impl<T> From<Instance<T>> for Value {
    fn from(instance: Instance<T>) -> Value {
        instance.0.into()
    }
}

into_js!([T] Instance<T>, |instance, vm| instance.0.into_raw(vm));
into_js!([T] &Instance<T>, |instance, vm| (&instance.0).into_raw(vm));
from_js!([T: Class] Instance<T>, |vm, value| {
    let object = RawInstance::<T>::of(vm, value)?.object;
    Ok(Instance(Object::hold(vm, object), PhantomData))
});

impl Context {
    /// The constructor of a class. It is made once for each runtime.
    pub fn class<T: Class>(&mut self) -> Result<Function> {
        self.enter(|vm| builder::objects_of::<T>(vm).map(|class| Function::hold(vm, class.constructor)))
    }

    /// Makes a class's constructor a global variable.
    pub fn set_class<T: Class>(&mut self) -> Result<()> {
        let constructor = self.class::<T>()?;
        self.set(T::NAME, constructor)
    }
}
