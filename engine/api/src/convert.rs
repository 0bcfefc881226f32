//! Conversions between Rust's types and JavaScript's values.
//!
//! They coerce nothing: `"1"` is not a number. The provided ones go straight to and from raw values, through hidden
//! methods that need a `Vm`, which no user of this crate has.

use crate::entry::fail;
use crate::state::State;
use crate::vm::collection::{Collection, SET};
use crate::vm::{self, Completion, List, Throw, Vm};
use crate::{Context, Error, Result, Value};
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::fmt::Display;
use std::hash::{BuildHasher, Hash};

/// A type that becomes a JavaScript value.
///
/// | Rust | JavaScript |
/// |---|---|
/// | `()`, `None` | `undefined` |
/// | `bool`, floats, integers | Booleans and numbers; an integer beyond ±2⁵³ becomes a BigInt |
/// | `String`, `&str`, `char` | Strings |
/// | `Vec`, slices, arrays, tuples, sets | Arrays |
/// | `HashMap`, `BTreeMap` | Objects |
/// | `Result` | Its value, or an exception |
pub trait IntoJs: Sized {
    /// Makes the value.
    fn into_js(self, cx: &mut Context) -> Result<Value>;

    #[doc(hidden)]
    fn into_raw(self, vm: &mut Vm) -> Completion {
        self.into_js(Context::of(vm)).map_err(|error| fail(vm, error))?.raw(vm)
    }
}

/// A type that can be made from a JavaScript value: those of [`IntoJs`], owned.
///
/// Nothing is coerced, and an integer must be whole and in range. `()` accepts anything, and `Option` accepts `null`
/// and `undefined`. Sequences also accept a typed array or a `Set`, and maps a `Map`. What one conversion copies may
/// not exceed the memory limit.
pub trait FromJs: Sized {
    /// Reads the value.
    fn from_js(cx: &mut Context, value: Value) -> Result<Self>;

    #[doc(hidden)]
    fn from_raw(vm: &mut Vm, value: vm::Value) -> vm::Result<Self> {
        let value = Value::hold(vm, value);
        Self::from_js(Context::of(vm), value).map_err(|error| fail(vm, error))
    }
}

macro_rules! into_js {
    ([$($generics:tt)*] $type:ty, |$this:pat_param, $vm:pat_param| $body:expr) => {
        impl<$($generics)*> $crate::IntoJs for $type {
            fn into_js(self, cx: &mut $crate::Context) -> $crate::Result<$crate::Value> {
                cx.enter(|vm| self.into_raw(vm).map(|raw| $crate::Value::hold(vm, raw)))
            }

            #[inline]
            fn into_raw(self, $vm: &mut $crate::vm::Vm) -> $crate::vm::Completion {
                let $this = self;
                $body
            }
        }
    };
}

macro_rules! from_js {
    ([$($generics:tt)*] $type:ty, |$vm:pat_param, $value:pat_param| $body:expr) => {
        impl<$($generics)*> $crate::FromJs for $type {
            fn from_js(cx: &mut $crate::Context, value: $crate::Value) -> $crate::Result<Self> {
                value.to(cx)
            }

            #[inline]
            fn from_raw($vm: &mut $crate::vm::Vm, $value: $crate::vm::Value) -> $crate::vm::Result<Self> {
                $body
            }
        }
    };
}

/// Calls a macro with one to twelve pairs of a type's name and a variable's.
macro_rules! for_each_arity {
    ($macro:ident) => {
        $crate::convert::for_each_arity!($macro: A a B b C c D d E e F f G g H h I i J j K k L l);
    };
    ($macro:ident:) => {};
    ($macro:ident: $type:ident $value:ident $($rest:ident)*) => {
        $macro!($type $value $($rest)*);
        $crate::convert::for_each_arity!($macro: $($rest)*);
    };
}
pub(crate) use {for_each_arity, from_js, into_js};

/// Converts the result of a call from the host.
#[inline]
pub(crate) fn take<T: FromJs>(vm: &mut Vm, value: vm::Value) -> vm::Result<T> {
    State::of(vm).copied = 0;
    T::from_raw(vm, value)
}

#[cold]
pub(crate) fn expected(vm: &mut Vm, what: &str, found: vm::Value) -> Throw {
    let found = mention(vm, found);
    fail(vm, Error::Conversion(format!("expected {what}, found {found}").into()))
}

/// A short text for a value in a message.
pub(crate) fn mention(vm: &mut Vm, value: vm::Value) -> String {
    let text = vm.describe(value);
    match value.as_object() {
        Some(object) if object.as_array().is_some() => "an array".into(),
        _ if value.is_string() => format!("{text:?}"),
        _ if value.as_bigint().is_some() => text + "n",
        _ => text,
    }
}

/// Adds to a failed conversion where it was.
#[cold]
pub(crate) fn locate(vm: &mut Vm, throw: Throw, place: impl Display) -> Throw {
    let failure = &mut State::of(vm).failure;
    *failure = failure.take().map(|error| error.within(place));
    throw
}

/// Counts bytes that leave the heap. A small value can stand for a vast one by sharing its parts, or by having holes.
#[inline]
pub(crate) fn count_copy(vm: &mut Vm, bytes: usize) -> vm::Result<()> {
    let limit = vm.memory_limit();
    let copied = &mut State::of(vm).copied;
    *copied = copied.saturating_add(bytes);
    if *copied > limit { Err(vm.out_of_memory()) } else { vm.check_stack() }
}

pub(crate) fn copy_text(vm: &mut Vm, string: vm::JsString) -> vm::Result<String> {
    count_copy(vm, string.len())?;
    string.to_rust(vm)
}

pub(crate) fn list_of(vm: &mut Vm, items: impl IntoIterator<Item: IntoJs>) -> vm::Result<List> {
    let items = items.into_iter();
    let mut list = List::with_capacity(vm, items.size_hint().0)?;
    for item in items {
        vm.check_stack()?;
        let value = item.into_raw(vm)?;
        list.push(vm, value)?;
    }
    Ok(list)
}

pub(crate) fn array_of(vm: &mut Vm, items: impl IntoIterator<Item: IntoJs>) -> Completion {
    list_of(vm, items).map(|list| vm::Array::from_list(vm, list).into())
}

fn object_of(vm: &mut Vm, entries: impl IntoIterator<Item = (impl IntoJs, impl IntoJs)>) -> Completion {
    let object = vm::Object::plain(vm);
    for (key, value) in entries {
        vm.check_stack()?;
        let (key, value) = (key.into_raw(vm)?.to_key(vm)?, value.into_raw(vm)?);
        object.create(vm, key, value)?;
    }
    Ok(object.into())
}

fn cloned<K: Clone, V: Clone>((key, value): (&K, &V)) -> (K, V) {
    (key.clone(), value.clone())
}

/// An array, a typed array or the items of a `Set`, with the length.
pub(crate) fn as_sequence(vm: &mut Vm, value: vm::Value) -> vm::Result<Option<(vm::Object, u64)>> {
    let Some(mut object) = value.as_object() else { return Ok(None) };
    if let Some(view) = value.cast::<vm::typed_array::TypedArray>() {
        return Ok(Some((object, view.length() as u64)));
    } else if object.is(vm, &SET) {
        let (pairs, items) = (pairs_of(vm, object)?.expect("it is a set"), vm::Array::empty(vm));
        pairs.values().iter().step_by(2).try_for_each(|&item| vm.poll().and_then(|()| items.push(vm, item)))?;
        object = items.object();
    } else if !windlass_builtins::is_array(vm, value)? {
        return Ok(None);
    }
    Ok(Some((object, object.length_of_array_like(vm)?)))
}

/// Each key of a `Map` or a `Set`, followed by its value.
pub(crate) fn pairs_of(vm: &mut Vm, object: vm::Object) -> vm::Result<Option<vm::Array>> {
    let Some(collection) = Collection::of(vm, object.into()) else { return Ok(None) };
    let (pairs, is_set) = (vm::Array::with_capacity(vm, 2 * collection.table().len())?, object.is(vm, &SET));
    for (key, value) in collection.cursor() {
        vm.poll()?;
        pairs.push(vm, key)?;
        pairs.push(vm, if is_set { key } else { value })?;
    }
    Ok(Some(pairs))
}

/// The entries of a `Map`, or the own enumerable properties of another object.
#[derive(Clone, Copy)]
pub(crate) struct Entries {
    pub object: vm::Object,
    /// A map's keys are each followed by their value.
    pub keys: vm::Slots,
    pub count: usize,
    pub is_map: bool,
}

impl Entries {
    pub fn of(vm: &mut Vm, object: vm::Object) -> vm::Result<Entries> {
        if let Some(pairs) = pairs_of(vm, object)? {
            let count = pairs.len() / 2;
            return Ok(Entries { object, count, keys: vm::Slots::new(vm, pairs.values(), 2 * count)?, is_map: true });
        }
        if let Some(shape) = object.plain_shape(vm) {
            let keys = shape.enumeration(vm);
            return Ok(Entries { object, count: keys.len(), keys, is_map: false });
        }
        let names = object.enumerable_keys(vm)?;
        Ok(Entries { object, count: names.len(), keys: names.into_slots(), is_map: false })
    }

    #[inline]
    pub fn key(self, index: usize) -> vm::Value {
        self.keys.get(index << u8::from(self.is_map))
    }

    pub fn value(self, vm: &mut Vm, index: usize) -> Completion {
        if self.is_map {
            return Ok(self.keys.get(2 * index + 1));
        }
        self.key(index).to_key(vm).and_then(|key| self.object.get(vm, key))
    }
}

/// `array[index]`, directly if it is an element of an array or a typed array.
#[inline]
pub(crate) fn item_at(vm: &mut Vm, array: vm::Object, index: u64) -> Completion {
    let item = match vm::Value::from(array).cast::<vm::TypedArray>() {
        Some(view) => view.load_quickly(index as usize),
        None => array.as_array().and_then(|array| array.values().get(index as usize)?.present()),
    };
    item.map_or_else(|| array.get(vm, index), Ok)
}

#[inline]
fn element<T: FromJs>(vm: &mut Vm, array: vm::Object, index: u64) -> vm::Result<T> {
    count_copy(vm, size_of::<T>())?;
    let value = item_at(vm, array, index)?;
    T::from_raw(vm, value).map_err(|throw| locate(vm, throw, format_args!("element {index}")))
}

fn elements<T: FromJs, C: FromIterator<T>>(vm: &mut Vm, value: vm::Value) -> vm::Result<C> {
    let (array, length) = as_sequence(vm, value)?.ok_or_else(|| expected(vm, "an array", value))?;
    (0..length).map(|index| element(vm, array, index)).collect()
}

fn exactly(vm: &mut Vm, value: vm::Value, count: usize) -> vm::Result<vm::Object> {
    match as_sequence(vm, value)? {
        Some((array, length)) if length == count as u64 => Ok(array),
        _ => Err(expected(vm, &format!("an array of length {count}"), value)),
    }
}

fn entries<K: FromJs, V: FromJs, C: FromIterator<(K, V)>>(vm: &mut Vm, value: vm::Value) -> vm::Result<C> {
    let object = value.as_object().ok_or_else(|| expected(vm, "an object", value))?;
    let entries = Entries::of(vm, object)?;
    let entry = |index| {
        count_copy(vm, size_of::<(K, V)>())?;
        let (key, value) = (entries.key(index), entries.value(vm, index)?);
        let value = V::from_raw(vm, value).map_err(|throw| {
            let key = vm.describe(key);
            locate(vm, throw, format_args!("property {key}"))
        })?;
        Ok((if entries.is_map { K::from_raw(vm, key)? } else { key_from_raw(vm, key)? }, value))
    };
    (0..entries.count).map(entry).collect()
}

/// A property's name is always a string, also where a map had numbers as keys.
fn key_from_raw<K: FromJs>(vm: &mut Vm, name: vm::Value) -> vm::Result<K> {
    K::from_raw(vm, name).or_else(|throw| match name.to_number(vm)? {
        number if !number.is_nan() && State::of(vm).failure.take().is_some() => K::from_raw(vm, number.into()),
        _ => Err(throw),
    })
}

into_js!([](), |(), _| Ok(vm::Value::UNDEFINED));
from_js!([](), |_, _| Ok(()));
into_js!([] bool, |boolean, _| Ok(boolean.into()));
from_js!([] bool, |vm, value| value.as_boolean().ok_or_else(|| expected(vm, "a boolean", value)));
into_js!([] f64, |number, _| Ok(number.into()));
from_js!([] f64, |vm, value| value.as_number().ok_or_else(|| expected(vm, "a number", value)));
into_js!([] f32, |number, _| Ok(f64::from(number).into()));
from_js!([] f32, |vm, value| f64::from_raw(vm, value).map(|number| number as f32));

/// A whole number or a BigInt, if it fits.
pub(crate) fn as_integer<T: TryFrom<i128> + for<'a> TryFrom<&'a num_bigint::BigInt>>(value: vm::Value) -> Option<T> {
    match value.as_number() {
        Some(number) if number.fract() == 0.0 && number.abs() < 2f64.powi(127) => T::try_from(number as i128).ok(),
        _ => T::try_from(&value.as_bigint()?.to_big()).ok(),
    }
}

macro_rules! integers {
    ($($type:ty),*) => {$(
        into_js!([] $type, |integer, vm| match TryInto::<i64>::try_into(integer) {
            Ok(small) if small.unsigned_abs() <= vm::convert::MAX_SAFE_INTEGER => Ok(small.into()),
            _ => Ok(vm::BigInt::new(vm, &integer.into())?.into()),
        });
        from_js!([] $type, |vm, value| {
            let integer = value.as_int32().map_or_else(|| as_integer(value), |int| i128::from(int).try_into().ok());
            integer.ok_or_else(|| expected(vm, concat!("an integer that fits ", stringify!($type)), value))
        });
    )*};
}
integers!(i8, u8, i16, u16, i32, u32, i64, u64, i128, u128, isize, usize);

into_js!([] & str, |text, vm| Ok(vm::JsString::new(vm, text)?.into()));
into_js!([] String, |text, vm| text.as_str().into_raw(vm));
into_js!([] & String, |text, vm| text.as_str().into_raw(vm));
into_js!([] Box<str>, |text, vm| (&*text).into_raw(vm));
into_js!([] std::sync::Arc<str>, |text, vm| (&*text).into_raw(vm));
into_js!([] std::borrow::Cow<'_, str>, |text, vm| (&*text).into_raw(vm));
into_js!([] char, |character, vm| (&*character.encode_utf8(&mut [0; 4])).into_raw(vm));
from_js!([] String, |vm, value| match value.as_string() {
    Some(string) => copy_text(vm, string),
    None => Err(expected(vm, "a string", value)),
});
from_js!([] Box<str>, |vm, value| String::from_raw(vm, value).map(Into::into));
from_js!([] char, |vm, value| String::from_raw(vm, value)?.parse().map_err(|_| expected(vm, "one character", value)));

into_js!([T: IntoJs] Option<T>, |option, vm| option.map_or(Ok(vm::Value::UNDEFINED), |value| value.into_raw(vm)));
from_js!([T: FromJs] Option<T>, |vm, value| (!value.is_nullish()).then(|| T::from_raw(vm, value)).transpose());
into_js!([T: IntoJs] Box<T>, |boxed, vm| (*boxed).into_raw(vm));
from_js!([T: FromJs] Box<T>, |vm, value| vm.check_stack().and_then(|()| T::from_raw(vm, value)).map(Box::new));
into_js!([T: IntoJs, E: Into<Box<dyn std::error::Error + Send + Sync>>] Result<T, E>, |result, vm| {
    result.map_err(|error| fail(vm, Error::host(error)))?.into_raw(vm)
});

into_js!([T: IntoJs] Vec<T>, |items, vm| array_of(vm, items));
into_js!([T: IntoJs] VecDeque<T>, |items, vm| array_of(vm, items));
into_js!([T: IntoJs] BTreeSet<T>, |items, vm| array_of(vm, items));
into_js!([T: IntoJs, S] HashSet<T, S>, |items, vm| array_of(vm, items));
into_js!([T: IntoJs + Clone] &[T], |items, vm| array_of(vm, items.iter().cloned()));
into_js!([T: IntoJs + Clone] &Vec<T>, |items, vm| items.as_slice().into_raw(vm));
into_js!([T: IntoJs, const N: usize] [T; N], |items, vm| array_of(vm, items));
into_js!([T: IntoJs + Clone, const N: usize] &[T; N], |items, vm| items.as_slice().into_raw(vm));
from_js!([T: FromJs] Vec<T>, |vm, value| elements(vm, value));
from_js!([T: FromJs] VecDeque<T>, |vm, value| elements(vm, value));
from_js!([T: FromJs + Ord] BTreeSet<T>, |vm, value| elements(vm, value));
from_js!([T: FromJs + Eq + Hash, S: BuildHasher + Default] HashSet<T, S>, |vm, value| elements(vm, value));
from_js!([T: FromJs, const N: usize] [T; N], |vm, value| {
    let array = exactly(vm, value, N)?;
    let items = (0..N as u64).map(|index| element(vm, array, index)).collect::<vm::Result<Vec<T>>>()?;
    Ok(items.try_into().ok().expect("there are this many"))
});

into_js!([K: IntoJs, V: IntoJs] BTreeMap<K, V>, |map, vm| object_of(vm, map));
into_js!([K: IntoJs, V: IntoJs, S] HashMap<K, V, S>, |map, vm| object_of(vm, map));
into_js!([K: IntoJs + Clone, V: IntoJs + Clone] &BTreeMap<K, V>, |map, vm| object_of(vm, map.iter().map(cloned)));
into_js!([K: IntoJs + Clone, V: IntoJs + Clone, S] &HashMap<K, V, S>, |map, vm| object_of(vm, map.iter().map(cloned)));
from_js!([K: FromJs + Ord, V: FromJs] BTreeMap<K, V>, |vm, value| entries(vm, value));
from_js!([K: FromJs + Eq + Hash, V: FromJs, S: BuildHasher + Default] HashMap<K, V, S>, |vm, value| entries(vm, value));

macro_rules! tuples {
    ($($type:ident $value:ident)*) => {
        into_js!([$($type: IntoJs),*] ($($type,)*), |($($value,)*), vm| {
            let values = [$($value.into_raw(vm)?),*];
            Ok(vm::Array::from_values(vm, &values)?.into())
        });
        from_js!([$($type: FromJs),*] ($($type,)*), |vm, value| {
            let array = exactly(vm, value, [$(stringify!($type)),*].len())?;
            let mut indices = 0..;
            Ok(($(element::<$type>(vm, array, indices.next().unwrap_or_default())?,)*))
        });
    };
}
for_each_arity!(tuples);
