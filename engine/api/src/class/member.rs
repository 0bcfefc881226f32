//! Values that a struct holds without making them roots.
//!
//! The collector never looks inside Rust data. A member is a root like any handle until, just before a collection, the
//! instance that holds it *adopts* it: the instance's own cell then points at the value, and the handle holds it weakly.
//! An instance that has been borrowed mutably is a root until it has adopted anew, so a member that was moved out of it
//! is never lost. Nothing here trusts the tracing code: a mistake in it can leak a value or make `get` fail, no more.

use super::{Class, MEMBER_VALUES, RawInstance};
use crate::convert::{from_js, into_js, take};
use crate::entry::fail;
use crate::handle::Handle;
use crate::state::State;
use crate::vm::{self, Slots, Vm};
use crate::{Context, Error, FromJs, IntoJs, Result};
use std::collections::{BTreeMap, HashMap, VecDeque};
use std::marker::PhantomData;

/// A field of a [class](macro@crate::class) that holds a script's value, such as a `Member<Function>`.
///
/// An ordinary handle is a root, so a struct that keeps a callback which refers back to it would never be collected.
/// A member lives only as long as the instance that holds it. Anywhere else it is a root too.
pub struct Member<T>(Handle, PhantomData<fn() -> T>);

impl<T: FromJs> Member<T> {
    /// Holds a value.
    pub fn new(cx: &mut Context, value: T) -> Result<Member<T>>
    where
        T: IntoJs,
    {
        cx.enter(|vm| value.into_raw(vm).map(|value| Member(Handle::new(vm, value), PhantomData)))
    }

    /// An ordinary handle to the value.
    pub fn get(&self, cx: &mut Context) -> Result<T> {
        cx.enter(|vm| self.into_raw(vm).and_then(|value| take(vm, value)))
    }
}

impl<T> std::fmt::Debug for Member<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_tuple("Member").finish_non_exhaustive()
    }
}

from_js!([T: FromJs] Member<T>, |vm, value| T::from_raw(vm, value).map(|_| Member(Handle::new(vm, value), PhantomData)));
into_js!([T] Member<T>, |member, vm| (&member).into_raw(vm));
into_js!([T] &Option<Member<T>>, |member, vm| member.as_ref().into_raw(vm));
into_js!([T] &Member<T>, |member, vm| {
    let value = member.0.get(vm)?.present();
    value.ok_or_else(|| fail(vm, Error::host("the member was collected with its instance")))
});

/// Collects the members of one struct.
pub struct Visitor(Vec<Handle>);

impl Visitor {
    #[inline]
    pub(super) fn finds_any(value: &impl Members) -> bool {
        let mut found = Visitor(Vec::new());
        value.visit(&mut found);
        !found.0.is_empty()
    }
}

/// A type in which [`Member`]s can be found: a member, a struct with the [`class`](macro@crate::class) attribute, or a
/// standard container or tuple of those and of plain data.
#[diagnostic::on_unimplemented(
    message = "the members in `{Self}` cannot be traced",
    note = "use `Option`, `Box`, `Vec`, `VecDeque`, maps, tuples, and structs with `#[windlass::class]`"
)]
pub trait Members {
    #[doc(hidden)]
    fn visit(&self, visitor: &mut Visitor);
}

impl<T> Members for Member<T> {
    fn visit(&self, visitor: &mut Visitor) {
        visitor.0.push(self.0.clone());
    }
}

macro_rules! containers {
    ($([$($generics:tt)*] $type:ty => $items:ident,)*) => {$(
        impl<T: Members, $($generics)*> Members for $type {
            fn visit(&self, visitor: &mut Visitor) {
                self.$items().for_each(|item| item.visit(visitor));
            }
        }
    )*};
}
containers! {
    [] Option<T> => iter,
    [] Vec<T> => iter,
    [] VecDeque<T> => iter,
    [] [T] => iter,
    [const N: usize] [T; N] => iter,
    [K] BTreeMap<K, T> => values,
    [K, S] HashMap<K, T, S> => values,
}

impl<T: Members + ?Sized> Members for Box<T> {
    fn visit(&self, visitor: &mut Visitor) {
        T::visit(self, visitor);
    }
}

macro_rules! tuples {
    ($($type:ident $value:ident)*) => {
        impl<$($type: Members),*> Members for ($($type,)*) {
            fn visit(&self, visitor: &mut Visitor) {
                let ($($value,)*) = self;
                $($value.visit(visitor);)*
            }
        }
    };
}
crate::convert::for_each_arity!(tuples);

macro_rules! plain_data {
    ($($type:ty),*) => {$(
        impl Members for $type {
            fn visit(&self, _: &mut Visitor) {}
        }
    )*};
}
plain_data!(bool, char, f32, f64, i8, u8, i16, u16, i32, u32, i64, u64, i128, u128, isize, usize);
plain_data!(str, &str, String, std::time::Duration, std::time::Instant);

/// A field of any type. Method lookup picks [`HasMembers`] for it if it can, and else [`HasNoMembers`].
pub struct Field<'a, T>(pub &'a T);

/// See [`Field`].
pub trait HasMembers {
    /// Visits the field.
    fn visit_field(&self, visitor: &mut Visitor);
}

impl<T: Members> HasMembers for Field<'_, T> {
    fn visit_field(&self, visitor: &mut Visitor) {
        self.0.visit(visitor);
    }
}

/// See [`Field`].
pub trait HasNoMembers {
    /// Does nothing.
    fn visit_field(&self, _: &mut Visitor) {}
}

impl<T> HasNoMembers for &Field<'_, T> {}

/// An instance that must adopt its members anew.
pub(crate) struct Changed {
    instance: Handle,
    /// Gives false if the instance is still lent out.
    adopt: fn(&mut Vm, vm::Value) -> bool,
}

impl<T: Class> RawInstance<'_, T> {
    #[inline]
    pub(super) fn note_change(&self, vm: &mut Vm) {
        if !self.data.is_changed.replace(true) {
            let instance = Handle::new(vm, self.object);
            State::of(vm).changed.push(Changed { instance, adopt: adopt::<T> });
        }
    }
}

pub(crate) fn adopt_members(vm: &mut Vm) {
    let mut changed = std::mem::take(&mut State::of(vm).changed);
    changed.retain(|Changed { instance, adopt }| instance.peek(vm).is_some_and(|instance| !adopt(vm, instance)));
    State::of(vm).changed = changed;
}

fn adopt<T: Class>(vm: &mut Vm, instance: vm::Value) -> bool {
    let instance = RawInstance::<T>::cast(vm, instance).expect("it was noted with its own type");
    let (Ok(value), mut found) = (instance.data.value.try_borrow(), Visitor(Vec::new())) else { return false };
    State::of(vm).shared.guard(|| value.visit(&mut found));
    replace_members(vm, instance.object, &mut instance.data.adopted.borrow_mut(), found.0);
    instance.data.is_changed.set(false);
    true
}

fn replace_members(vm: &mut Vm, instance: vm::Object, adopted: &mut Vec<Handle>, mut found: Vec<Handle>) {
    /// A cell of this many values can be made without the chance of a collection. Each list links to the next.
    const CHUNK: usize = 255;
    found.retain(|member| member.peek(vm).is_some_and(vm::Value::is_cell));
    let values = found.chunks(CHUNK).fold(vm::Value::UNDEFINED, |next, members| {
        let values: Vec<_> = members.iter().map(Handle::weaken).chain([next]).collect();
        Slots::of(vm, &values).into()
    });
    instance.set_internal(vm, MEMBER_VALUES, values);
    std::mem::replace(adopted, found).iter().for_each(Handle::strengthen);
}
