//! From Rust to the heap. A serializer's result is a raw value, since nothing can collect until it has been handed back.

use super::Values;
use crate::vm::{self, Array, CellType, Key, List, Object};
use crate::{Error, IntoJs, Result};
use serde::ser::{self, Serialize};

/// A length is only a hint, so no more than this is allocated for it.
const MAX_RESERVED: usize = 1 << 20;

pub(super) struct Writer<'v> {
    values: Values<'v>,
    /// The keys of the open objects, whose values are on the stack.
    keys: List,
    /// The names of fields and variants that were met lately, by their address.
    names: [Option<(&'static str, Key)>; 32],
}

impl<'v> Writer<'v> {
    #[inline]
    pub fn new(values: Values<'v>) -> Writer<'v> {
        Writer { values, keys: List::new(), names: [None; _] }
    }

    #[inline]
    pub fn write(&mut self, value: &(impl Serialize + ?Sized)) -> Result<vm::Value> {
        self.values.with(|vm, _| vm.check_stack())?;
        let heights = (self.values.stack.len(), self.keys.len());
        // A container that failed has left its parts behind, and its caller may go on.
        value.serialize(&mut *self).inspect_err(|_| {
            self.values.stack.truncate(heights.0);
            self.keys.truncate(heights.1);
        })
    }

    #[inline]
    fn convert(&mut self, value: impl IntoJs) -> Result<vm::Value> {
        self.values.with(|vm, _| value.into_raw(vm))
    }

    #[inline]
    fn key(&mut self, name: &'static str) -> Result<Key> {
        let place = (self.values.vm.hash_word(name.as_ptr().addr() as u64) as usize) % self.names.len();
        match self.names[place] {
            Some((known, key)) if std::ptr::eq(known, name) => Ok(key),
            _ => self.values.with(|vm, _| Key::new(vm, name)).inspect(|&key| self.names[place] = Some((name, key))),
        }
    }

    fn open_array<'a>(&'a mut self, length: usize, variant: Option<&'static str>) -> Result<Container<'a, 'v>> {
        let container = self.open_object(variant);
        let reserve = |vm: &mut vm::Vm| Array::with_capacity(vm, length.min(MAX_RESERVED));
        container.writer.values.with(|vm, stack| reserve(vm).and_then(|array| stack.push(vm, array)))?;
        Ok(container)
    }

    fn open_object<'a>(&'a mut self, variant: Option<&'static str>) -> Container<'a, 'v> {
        Container { place: self.values.stack.len(), first_key: self.keys.len(), variant, writer: self }
    }

    /// The content of a variant, in an object with that one property.
    fn tagged(&mut self, variant: &'static str, content: vm::Value) -> Result<vm::Value> {
        let key = self.key(variant)?;
        self.values.with(|vm, _| Object::from_entries(vm, &[key.word()], &[content]).map(Into::into))
    }
}

/// An array on the stack, or an object whose values are.
pub(super) struct Container<'a, 'v> {
    writer: &'a mut Writer<'v>,
    place: usize,
    first_key: usize,
    variant: Option<&'static str>,
}

macro_rules! primitives {
    ($($method:ident: $type:ty),*) => {$(
        #[inline]
        fn $method(self, value: $type) -> Result<vm::Value> {
            self.convert(value)
        }
    )*};
}

impl<'a, 'v> ser::Serializer for &'a mut Writer<'v> {
    type Ok = vm::Value;
    type Error = Error;
    type SerializeSeq = Container<'a, 'v>;
    type SerializeTuple = Container<'a, 'v>;
    type SerializeTupleStruct = Container<'a, 'v>;
    type SerializeTupleVariant = Container<'a, 'v>;
    type SerializeMap = Container<'a, 'v>;
    type SerializeStruct = Container<'a, 'v>;
    type SerializeStructVariant = Container<'a, 'v>;

    primitives! {
        serialize_bool: bool, serialize_char: char, serialize_str: &str, serialize_f32: f32, serialize_f64: f64,
        serialize_i8: i8, serialize_i16: i16, serialize_i32: i32, serialize_i64: i64, serialize_i128: i128,
        serialize_u8: u8, serialize_u16: u16, serialize_u32: u32, serialize_u64: u64, serialize_u128: u128
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Result<vm::Value> {
        self.convert(crate::Bytes(bytes.to_vec()))
    }

    fn serialize_none(self) -> Result<vm::Value> {
        self.serialize_unit()
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<vm::Value> {
        self.write(value)
    }

    fn serialize_unit(self) -> Result<vm::Value> {
        Ok(vm::Value::NULL)
    }

    fn serialize_unit_struct(self, _: &'static str) -> Result<vm::Value> {
        self.serialize_unit()
    }

    fn serialize_unit_variant(self, _: &'static str, _: u32, variant: &'static str) -> Result<vm::Value> {
        self.key(variant).map(|key| key.to_value(self.values.vm))
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &'static str, value: &T) -> Result<vm::Value> {
        self.serialize_some(value)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        value: &T,
    ) -> Result<vm::Value> {
        self.write(value).and_then(|content| self.tagged(variant, content))
    }

    fn serialize_seq(self, length: Option<usize>) -> Result<Container<'a, 'v>> {
        self.open_array(length.unwrap_or(0), None)
    }

    fn serialize_tuple(self, length: usize) -> Result<Container<'a, 'v>> {
        self.serialize_seq(Some(length))
    }

    fn serialize_tuple_struct(self, _: &'static str, length: usize) -> Result<Container<'a, 'v>> {
        self.serialize_seq(Some(length))
    }

    fn serialize_tuple_variant(
        self,
        _: &'static str,
        _: u32,
        name: &'static str,
        length: usize,
    ) -> Result<Container<'a, 'v>> {
        self.open_array(length, Some(name))
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Container<'a, 'v>> {
        Ok(self.open_object(None))
    }

    fn serialize_struct(self, _: &'static str, length: usize) -> Result<Container<'a, 'v>> {
        self.serialize_map(Some(length))
    }

    fn serialize_struct_variant(
        self,
        _: &'static str,
        _: u32,
        name: &'static str,
        _: usize,
    ) -> Result<Container<'a, 'v>> {
        Ok(self.open_object(Some(name)))
    }
}

impl Container<'_, '_> {
    #[inline]
    fn append(&mut self, value: &(impl Serialize + ?Sized)) -> Result<()> {
        let value = self.writer.write(value)?;
        self.writer.values.with(|vm, stack| Array::assume(stack[self.place]).push(vm, value))
    }

    #[inline]
    fn add_key(&mut self, key: Key) -> Result<()> {
        self.writer.values.with(|vm, _| self.writer.keys.push(vm, key.word()))
    }

    #[inline]
    fn add_value(&mut self, value: vm::Value) -> Result<()> {
        self.writer.values.with(|vm, stack| stack.push(vm, value))
    }

    #[inline]
    fn add_field(&mut self, name: &'static str, value: &(impl Serialize + ?Sized)) -> Result<()> {
        self.writer.write(value).and_then(|value| self.add_value(value))?;
        self.writer.key(name).and_then(|key| self.add_key(key))
    }

    fn close_array(self) -> Result<vm::Value> {
        let array = self.writer.values.stack[self.place];
        self.close(array)
    }

    fn close_object(self) -> Result<vm::Value> {
        let keys = &self.writer.keys[self.first_key..];
        if keys.len() != self.writer.values.stack.len() - self.place {
            return Err(ser::Error::custom("a map's keys and values do not pair up"));
        }
        let object = self.writer.values.with(|vm, stack| Object::from_entries(vm, keys, &stack[self.place..]))?;
        self.writer.keys.truncate(self.first_key);
        self.close(object.into())
    }

    fn close(self, content: vm::Value) -> Result<vm::Value> {
        self.writer.values.stack.truncate(self.place);
        self.variant.map_or(Ok(content), |variant| self.writer.tagged(variant, content))
    }
}

macro_rules! containers {
    ($($trait:ident::$method:ident($($name:ident)?) => $add:ident, $close:ident;)*) => {$(
        impl ser::$trait for Container<'_, '_> {
            type Ok = vm::Value;
            type Error = Error;

            #[inline]
            fn $method<T: Serialize + ?Sized>(&mut self, $($name: &'static str,)? value: &T) -> Result<()> {
                self.$add($($name,)? value)
            }

            fn end(self) -> Result<vm::Value> {
                self.$close()
            }
        }
    )*};
}
containers! {
    SerializeSeq::serialize_element() => append, close_array;
    SerializeTuple::serialize_element() => append, close_array;
    SerializeTupleStruct::serialize_field() => append, close_array;
    SerializeTupleVariant::serialize_field() => append, close_array;
    SerializeStruct::serialize_field(name) => add_field, close_object;
    SerializeStructVariant::serialize_field(name) => add_field, close_object;
}

impl ser::SerializeMap for Container<'_, '_> {
    type Ok = vm::Value;
    type Error = Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<()> {
        let key = self.writer.write(key)?;
        let key = self.writer.values.with(|vm, _| match key.is_object() || key.is_null() {
            true => Err(crate::convert::expected(vm, "a string or a number as a key", key)),
            false => key.to_key(vm),
        })?;
        self.add_key(key)
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
        self.writer.write(value).and_then(|value| self.add_value(value))
    }

    fn end(self) -> Result<vm::Value> {
        self.close_object()
    }
}
