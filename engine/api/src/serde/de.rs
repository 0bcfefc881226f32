//! From the heap to Rust. The stack holds the arrays and objects that are being read, the innermost on top.

use super::Values;
use crate::convert::{Entries, as_integer, as_sequence, copy_text, count_copy, expected, item_at};
use crate::vm::{self, CellType};
use crate::{Bytes, Error, FromJs, Result};
use serde::de::{self, DeserializeSeed, Error as _, IntoDeserializer, Visitor};
use serde::forward_to_deserialize_any;

/// What a value is taken to cost in Rust, at the least.
const BYTES_PER_VALUE: usize = 16;
/// Longer text is copied in a way that can be ended.
const LONGEST_LENT: usize = 4096;

/// Deserializes one value. It borrows the runtime, so nothing can collect until one of its methods runs.
pub(super) struct Reader<'a, 'v> {
    values: &'a mut Values<'v>,
    value: vm::Value,
    /// A property's name is a string even where Rust wants a number.
    is_name: bool,
}

impl Reader<'_, '_> {
    /// The value, for a method that may collect. The reader may still lie in a box, where it must not be read again.
    #[inline(always)]
    fn take(&self) -> vm::Value {
        std::hint::black_box(self.value)
    }
}

impl<'v> Values<'v> {
    #[inline]
    pub(super) fn read<T>(&mut self, value: vm::Value, read: impl FnOnce(Reader<'_, 'v>) -> Result<T>) -> Result<T> {
        self.with(|vm, _| count_copy(vm, BYTES_PER_VALUE + size_of::<T>()))?;
        read(Reader { values: self, value, is_name: false })
    }

    /// Keeps a container on the stack while it is read, with the cell that its parts are found in.
    fn inside<T>(&mut self, pair: [vm::Value; 2], read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let height = self.stack.len();
        if self.stack.iter().step_by(2).any(|&outer| outer == pair[0]) {
            return Err(Error::custom("the value contains itself"));
        }
        self.with(|vm, stack| stack.extend(vm, &pair))?;
        let result = read(self);
        self.stack.truncate(height);
        result
    }

    #[inline]
    fn innermost(&self) -> [vm::Value; 2] {
        *self.stack.last_chunk().expect("a container is being read")
    }

    fn refuse<T>(&mut self, what: &str, value: vm::Value) -> Result<T> {
        self.with(|vm, _| Err(expected(vm, what, value)))
    }

    fn properties<T>(&mut self, object: vm::Object, read: impl FnOnce(Properties<'_, 'v>) -> Result<T>) -> Result<T> {
        let Entries { keys, count, is_map, .. } = self.with(|vm, _| Entries::of(vm, object))?;
        self.inside([object.into(), keys.into()], |values| read(Properties { values, count, is_map, next: 0 }))
    }

    fn visit_text<'de, V: Visitor<'de>>(&mut self, string: vm::JsString, visitor: V) -> Result<V::Value> {
        self.with(|vm, _| count_copy(vm, string.len().min(LONGEST_LENT)))?;
        match string.flat_units().filter(|units| units.len() <= LONGEST_LENT).and_then(vm::Units::as_ascii) {
            Some(text) => visitor.visit_str(text),
            None => visitor.visit_string(self.with(|vm, _| copy_text(vm, string))?),
        }
    }

    #[inline(never)]
    fn visit_other<'de, V: Visitor<'de>>(&mut self, value: vm::Value, visitor: V) -> Result<V::Value> {
        if value.is_object() {
            if let Some((array, length)) = self.with(|vm, _| as_sequence(vm, value))? {
                return self.inside([value, array.into()], |values| {
                    let mut elements = Elements { values, next: 0, length };
                    let result = visitor.visit_seq(&mut elements)?;
                    if elements.next < length {
                        return Err(Error::invalid_length(length as usize, &"fewer elements"));
                    }
                    Ok(result)
                });
            } else if let Some(object) = value.as_object().filter(|_| !value.is_callable()) {
                return self.properties(object, |properties| visitor.visit_map(properties));
            }
        } else if let Some(integer) = as_integer(value).filter(|_| value != vm::Value::from(-0.0)) {
            return visitor.visit_u64(integer);
        } else if let Some(integer @ ..0) = as_integer(value) {
            return visitor.visit_i64(integer);
        } else if let Some(number) = value.as_number() {
            return visitor.visit_f64(number);
        } else if let Some(integer) = as_integer(value) {
            return visitor.visit_i128(integer);
        } else if let Some(integer) = as_integer(value) {
            return visitor.visit_u128(integer);
        }
        self.refuse("data", value)
    }
}

macro_rules! parsing_names {
    ($($method:ident: $visit:ident),*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
            let Some(name) = self.take().as_string().filter(|_| self.is_name) else {
                return self.deserialize_any(visitor);
            };
            let name = self.values.with(|vm, _| copy_text(vm, name))?;
            match name.parse() {
                Ok(parsed) => visitor.$visit(parsed),
                Err(_) => visitor.visit_string(name),
            }
        }
    )*};
}

impl<'de> de::Deserializer<'de> for Reader<'_, '_> {
    type Error = Error;

    #[inline]
    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let value = self.take();
        if let Some(integer) = value.as_int32() {
            if integer < 0 { visitor.visit_i64(integer.into()) } else { visitor.visit_u64(integer as u64) }
        } else if let Some(number) =
            value.as_number().filter(|&number| number as i64 as f64 != number && number.abs() < 1e18)
        {
            visitor.visit_f64(number)
        } else if let Some(string) = value.as_string() {
            self.values.visit_text(string, visitor)
        } else if let Some(boolean) = value.as_boolean() {
            visitor.visit_bool(boolean)
        } else if value.is_nullish() {
            visitor.visit_unit()
        } else {
            self.values.visit_other(value, visitor)
        }
    }

    #[inline]
    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        if self.value.is_nullish() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &'static str, visitor: V) -> Result<V::Value> {
        let value = self.take();
        self.values.with(|vm, _| vm.check_stack())?;
        visitor.visit_newtype_struct(Reader { value, ..self })
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: &'static str, _: &'static [&str], visitor: V) -> Result<V::Value> {
        const EXPECTED: &str = "a variant's name, or an object with one property";
        let value = self.take();
        if let Some(string) = value.as_string() {
            return visitor.visit_enum(self.values.with(|vm, _| copy_text(vm, string))?.into_deserializer());
        }
        let Some(object) = value.as_object() else { return self.values.refuse(EXPECTED, value) };
        self.values.properties(object, |entries| match entries.count {
            1 => visitor.visit_enum(de::value::MapAccessDeserializer::new(entries)),
            count => Err(Error::invalid_length(count, &EXPECTED)),
        })
    }

    fn deserialize_bytes<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let value = self.take();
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

/// Reads the innermost array.
struct Elements<'a, 'v> {
    values: &'a mut Values<'v>,
    next: u64,
    length: u64,
}

impl<'de> de::SeqAccess<'de> for Elements<'_, '_> {
    type Error = Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        let (array, index) = (vm::Object::assume(self.values.innermost()[1]), self.next);
        if index == self.length {
            return Ok(None);
        }
        self.next += 1;
        let element = self.values.with(|vm, _| item_at(vm, array, index))?;
        let read = self.values.read(element, |reader| seed.deserialize(reader));
        read.map(Some).map_err(|error| error.within(format_args!("element {index}")))
    }

    fn size_hint(&self) -> Option<usize> {
        (self.length - self.next).try_into().ok()
    }
}

/// Reads the innermost object, which is paired with its [`Entries::keys`].
struct Properties<'a, 'v> {
    values: &'a mut Values<'v>,
    count: usize,
    is_map: bool,
    next: usize,
}

impl Properties<'_, '_> {
    #[inline]
    fn entries(&self) -> Entries {
        let [object, keys] = self.values.innermost();
        Entries {
            object: CellType::assume(object),
            keys: CellType::assume(keys),
            count: self.count,
            is_map: self.is_map,
        }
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
        self.values.read(key, |reader| seed.deserialize(Reader { is_name, ..reader })).map(Some)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value> {
        let (entries, index) = (self.entries(), self.next.checked_sub(1).expect("a value follows its key"));
        let value = self.values.with(|vm, _| entries.value(vm, index))?;
        let read = self.values.read(value, |reader| seed.deserialize(reader));
        read.map_err(|error| error.within(format_args!("property {}", self.values.vm.describe(entries.key(index)))))
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.count - self.next)
    }
}
