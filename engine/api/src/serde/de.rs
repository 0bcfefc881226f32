//! From the heap to Rust. The stack holds the value that is being read, on top of all that contain it.

use super::Values;
use crate::convert::{Entries, as_integer, as_sequence, copy_text, count_copy, expected};
use crate::vm;
use crate::{Bytes, Error, FromJs, Result};
use serde::de::{self, DeserializeSeed, Error as _, IntoDeserializer, Visitor};
use serde::forward_to_deserialize_any;

/// What a value is taken to cost in Rust, at the least.
const BYTES_PER_VALUE: usize = 16;

/// Deserializes the value on top of the stack.
pub(super) struct Top<'a, 'v> {
    values: &'a mut Values<'v>,
    /// A property's name is a string even where Rust wants a number.
    is_name: bool,
}

impl<'v> Values<'v> {
    pub(super) fn descend<T>(&mut self, value: vm::Value, read: impl FnOnce(Top<'_, 'v>) -> Result<T>) -> Result<T> {
        let height = self.stack.len();
        self.with(|vm, stack| count_copy(vm, BYTES_PER_VALUE).and_then(|()| stack.push(vm, value)))?;
        let result = read(Top { values: self, is_name: false });
        self.stack.truncate(height);
        result
    }

    fn top(&self) -> vm::Value {
        self.stack[self.stack.len() - 1]
    }

    /// Fails if the object on top is inside itself.
    fn check_cycle(&self) -> Result<()> {
        let (top, outer) = self.stack.split_last().expect("a value is being read");
        if outer.contains(top) { Err(Error::custom("the value contains itself")) } else { Ok(()) }
    }

    fn refuse<T>(&mut self, what: &str) -> Result<T> {
        let value = self.top();
        self.with(|vm, _| Err(expected(vm, what, value)))
    }

    /// Pushes the entries of the object on top.
    fn entries(&mut self) -> Result<Properties<'_, 'v>> {
        self.check_cycle()?;
        let object = self.top().as_object().expect("only an object has entries");
        let entries = self.with(|vm, stack| {
            let entries = Entries::of(vm, object)?;
            stack.push(vm, entries.keys).map(|()| entries)
        })?;
        Ok(Properties { values: self, count: entries.count, is_map: entries.is_map, next: 0 })
    }
}

macro_rules! parsing_names {
    ($($method:ident: $visit:ident),*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
            let value = self.values.top();
            let name = value.as_string().filter(|_| self.is_name);
            let name = name.map(|name| self.values.with(|vm, _| copy_text(vm, name))).transpose()?;
            match name.and_then(|name| name.parse().ok()) {
                Some(parsed) => visitor.$visit(parsed),
                None => self.deserialize_any(visitor),
            }
        }
    )*};
}

impl<'de> de::Deserializer<'de> for Top<'_, '_> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let (value, values) = (self.values.top(), self.values);
        if value.is_nullish() {
            visitor.visit_unit()
        } else if let Some(boolean) = value.as_boolean() {
            visitor.visit_bool(boolean)
        } else if let Some(string) = value.as_string() {
            visitor.visit_string(values.with(|vm, _| copy_text(vm, string))?)
        } else if let Some(integer) = as_integer(value).filter(|_| value != vm::Value::from(-0.0)) {
            visitor.visit_u64(integer)
        } else if let Some(integer @ ..0) = as_integer(value) {
            visitor.visit_i64(integer)
        } else if let Some(number) = value.as_number() {
            visitor.visit_f64(number)
        } else if let Some(integer) = as_integer(value) {
            visitor.visit_i128(integer)
        } else if let Some(integer) = as_integer(value) {
            visitor.visit_u128(integer)
        } else if let Some((array, length)) = values.with(|vm, _| as_sequence(vm, value))? {
            values.check_cycle()?;
            values.with(|vm, stack| stack.push(vm, array))?;
            let mut elements = Elements { values, next: 0, length };
            let result = visitor.visit_seq(&mut elements)?;
            if elements.next < length {
                return Err(Error::invalid_length(length as usize, &"fewer elements"));
            }
            Ok(result)
        } else if value.is_object() && !value.is_callable() {
            visitor.visit_map(values.entries()?)
        } else {
            values.refuse("data")
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        if self.values.top().is_nullish() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &'static str, visitor: V) -> Result<V::Value> {
        self.values.with(|vm, _| vm.check_stack())?;
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: &'static str, _: &'static [&str], visitor: V) -> Result<V::Value> {
        let value = self.values.top();
        if let Some(string) = value.as_string() {
            return visitor.visit_enum(self.values.with(|vm, _| copy_text(vm, string))?.into_deserializer());
        }
        const EXPECTED: &str = "a variant's name, or an object with one property";
        if !value.is_object() {
            return self.values.refuse(EXPECTED);
        }
        match self.values.entries()? {
            entries if entries.count == 1 => visitor.visit_enum(de::value::MapAccessDeserializer::new(entries)),
            entries => Err(Error::invalid_length(entries.count, &EXPECTED)),
        }
    }

    fn deserialize_bytes<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let value = self.values.top();
        if crate::buffer::bytes_of(self.values.vm, value).is_none() {
            return self.deserialize_any(visitor);
        }
        visitor.visit_byte_buf(self.values.with(|vm, _| Bytes::from_raw(vm, value))?.0)
    }

    fn deserialize_byte_buf<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.deserialize_bytes(visitor)
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_unit()
    }

    parsing_names! {
        deserialize_bool: visit_bool, deserialize_f32: visit_f32, deserialize_f64: visit_f64,
        deserialize_i8: visit_i8, deserialize_i16: visit_i16, deserialize_i32: visit_i32, deserialize_i64: visit_i64,
        deserialize_u8: visit_u8, deserialize_u16: visit_u16, deserialize_u32: visit_u32, deserialize_u64: visit_u64,
        deserialize_i128: visit_i128, deserialize_u128: visit_u128
    }

    forward_to_deserialize_any!(char str string unit unit_struct seq tuple tuple_struct map struct identifier);
}

/// Reads the array on top of the stack.
struct Elements<'a, 'v> {
    values: &'a mut Values<'v>,
    next: u64,
    length: u64,
}

impl<'de> de::SeqAccess<'de> for Elements<'_, '_> {
    type Error = Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        let (array, index) = (self.values.top().as_object().expect("it was pushed"), self.next);
        if index == self.length {
            return Ok(None);
        }
        self.next += 1;
        let element =
            self.values.with(|vm, _| count_copy(vm, size_of::<S::Value>()).and_then(|()| array.get(vm, index)))?;
        let read = self.values.descend(element, |top| seed.deserialize(top));
        read.map(Some).map_err(|error| error.within(format_args!("element {index}")))
    }

    fn size_hint(&self) -> Option<usize> {
        (self.length - self.next).try_into().ok()
    }
}

/// Reads the object that is under its [`Entries::keys`] on top of the stack.
struct Properties<'a, 'v> {
    values: &'a mut Values<'v>,
    count: usize,
    is_map: bool,
    next: usize,
}

impl Properties<'_, '_> {
    fn entries(&self) -> Entries {
        let pushed = self.values.stack.last_chunk().and_then(|[object, keys]| object.as_object().zip(keys.cast()));
        let (object, keys) = pushed.expect("both were pushed");
        Entries { object, keys, count: self.count, is_map: self.is_map }
    }
}

impl<'de> de::MapAccess<'de> for Properties<'_, '_> {
    type Error = Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        if self.next == self.count {
            return Ok(None);
        }
        let (key, is_name) = (self.entries().key(self.next), !self.is_map);
        self.next += 1;
        self.values.descend(key, |top| seed.deserialize(Top { is_name, ..top })).map(Some)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value> {
        let (entries, index) = (self.entries(), self.next.checked_sub(1).expect("a value follows its key"));
        let value =
            self.values.with(|vm, _| count_copy(vm, size_of::<S::Value>()).and_then(|()| entries.value(vm, index)))?;
        let read = self.values.descend(value, |top| seed.deserialize(top));
        read.map_err(|error| error.within(format_args!("property {}", self.values.vm.describe(entries.key(index)))))
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.count - self.next)
    }
}
