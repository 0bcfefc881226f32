//! From Rust to the heap. Serializing a value leaves it on top of the stack.

use super::Values;
use crate::vm::{self, Array, CellType, Key, Object};
use crate::{Error, IntoJs, Result};
use serde::ser::{self, Serialize};

impl Values<'_> {
    pub(super) fn serialize(&mut self, value: &(impl Serialize + ?Sized)) -> Result<vm::Value> {
        self.with(|vm, _| vm.check_stack())?;
        let height = self.stack.len();
        let result = value.serialize(&mut *self).map(|Pushed| self.stack[self.stack.len() - 1]);
        self.stack.truncate(height);
        result
    }

    fn push(&mut self, value: impl IntoJs) -> Result<Pushed> {
        self.with(|vm, stack| value.into_raw(vm).and_then(|value| stack.push(vm, value))).map(|()| Pushed)
    }

    fn push_raw(&mut self, value: impl Into<vm::Value>) -> Result<Pushed> {
        self.with(|vm, stack| stack.push(vm, value)).map(|()| Pushed)
    }

    fn open_array(&mut self, variant: Option<&'static str>) -> Result<usize> {
        let array = Array::empty(self.vm);
        self.open(array.into(), variant)
    }

    fn open_object(&mut self, variant: Option<&'static str>) -> Result<usize> {
        let object = Object::plain(self.vm);
        self.open(object.into(), variant)
    }

    /// Pushes the result, which is a container or, for a variant, an object around it; and then the container, whose
    /// place it gives.
    fn open(&mut self, container: vm::Value, variant: Option<&'static str>) -> Result<usize> {
        let result = variant.map_or(Ok(container), |variant| self.tagged(variant, container))?;
        self.with(|vm, stack| stack.extend(vm, &[result, container]).map(|()| stack.len() - 1))
    }

    fn tagged(&mut self, variant: &str, content: vm::Value) -> Result<vm::Value> {
        self.with(|vm, _| {
            let (object, key) = (Object::plain(vm), Key::new(vm, variant)?);
            object.create(vm, key, content).map(|()| object.into())
        })
    }
}

/// Shows that a value is on the stack.
pub(super) struct Pushed;

/// An array or an object that is being filled.
pub(super) struct Container<'a, 'v> {
    values: &'a mut Values<'v>,
    place: usize,
}

macro_rules! primitives {
    ($($method:ident: $type:ty),*) => {$(
        fn $method(self, value: $type) -> Result<Pushed> {
            self.push(value)
        }
    )*};
}

impl<'a, 'v> ser::Serializer for &'a mut Values<'v> {
    type Ok = Pushed;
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

    fn serialize_bytes(self, bytes: &[u8]) -> Result<Pushed> {
        self.push(crate::Bytes(bytes.to_vec()))
    }

    fn serialize_none(self) -> Result<Pushed> {
        self.serialize_unit()
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<Pushed> {
        Values::serialize(self, value).and_then(|value| self.push_raw(value))
    }

    fn serialize_unit(self) -> Result<Pushed> {
        self.push_raw(vm::Value::NULL)
    }

    fn serialize_unit_struct(self, _: &'static str) -> Result<Pushed> {
        self.serialize_unit()
    }

    fn serialize_unit_variant(self, _: &'static str, _: u32, variant: &'static str) -> Result<Pushed> {
        self.push(variant)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &'static str, value: &T) -> Result<Pushed> {
        self.serialize_some(value)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        value: &T,
    ) -> Result<Pushed> {
        let content = Values::serialize(self, value)?;
        self.tagged(variant, content).and_then(|object| self.push_raw(object))
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Container<'a, 'v>> {
        Ok(Container { place: self.open_array(None)?, values: self })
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
        _: usize,
    ) -> Result<Container<'a, 'v>> {
        Ok(Container { place: self.open_array(Some(name))?, values: self })
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Container<'a, 'v>> {
        Ok(Container { place: self.open_object(None)?, values: self })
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
        Ok(Container { place: self.open_object(Some(name))?, values: self })
    }
}

impl Container<'_, '_> {
    fn append(&mut self, value: &(impl Serialize + ?Sized)) -> Result<()> {
        let value = self.values.serialize(value)?;
        self.values.with(|vm, stack| Array::assume(stack[self.place]).push(vm, value))
    }

    fn insert(&mut self, key: Key, value: &(impl Serialize + ?Sized)) -> Result<()> {
        let value = self.values.serialize(value)?;
        self.values.with(|vm, stack| Object::assume(stack[self.place]).create(vm, key, value))
    }

    fn insert_field(&mut self, name: &str, value: &(impl Serialize + ?Sized)) -> Result<()> {
        let key = self.values.with(|vm, _| Key::new(vm, name))?;
        self.insert(key, value)
    }

    fn close(self) -> Result<Pushed> {
        self.values.stack.truncate(self.place);
        Ok(Pushed)
    }
}

macro_rules! containers {
    ($($trait:ident::$method:ident($($name:ident)?) => $add:ident,)*) => {$(
        impl ser::$trait for Container<'_, '_> {
            type Ok = Pushed;
            type Error = Error;

            fn $method<T: Serialize + ?Sized>(&mut self, $($name: &'static str,)? value: &T) -> Result<()> {
                self.$add($($name,)? value)
            }

            fn end(self) -> Result<Pushed> {
                self.close()
            }
        }
    )*};
}
containers! {
    SerializeSeq::serialize_element() => append,
    SerializeTuple::serialize_element() => append,
    SerializeTupleStruct::serialize_field() => append,
    SerializeTupleVariant::serialize_field() => append,
    SerializeStruct::serialize_field(name) => insert_field,
    SerializeStructVariant::serialize_field(name) => insert_field,
}

impl ser::SerializeMap for Container<'_, '_> {
    type Ok = Pushed;
    type Error = Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<()> {
        let key = self.values.serialize(key)?;
        self.values.with(|vm, stack| match key.is_object() || key.is_null() {
            true => Err(crate::convert::expected(vm, "a string or a number as a key", key)),
            false => stack.push(vm, key),
        })
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
        assert_eq!(self.values.stack.len(), self.place + 2, "each value of a map follows one key");
        let key = self.values.with(|vm, stack| stack.pop().expect("it was just counted").to_key(vm))?;
        self.insert(key, value)
    }

    fn end(self) -> Result<Pushed> {
        self.close()
    }
}
