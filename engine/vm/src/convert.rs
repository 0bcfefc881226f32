//! The specification's type conversions and its kinds of sameness.

use crate::object::wrapper;
use crate::{BigInt, CellType, Completion, JsString, Key, Kind, Name, Object, Result, Value, Vm, key, name, number};
use windlass_bytecode::TypeName;

pub const MAX_SAFE_INTEGER: u64 = (1 << 53) - 1;

/// The type that `ToPrimitive` should prefer.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Preferred {
    Default,
    Number,
    String,
}

pub fn type_text(name: TypeName) -> Name {
    match name {
        TypeName::Undefined => const { Name::of("undefined") },
        TypeName::Object => const { Name::of("object") },
        TypeName::Boolean => const { Name::of("boolean") },
        TypeName::Number => const { Name::of("number") },
        TypeName::String => const { Name::of("string") },
        TypeName::Symbol => const { Name::of("symbol") },
        TypeName::BigInt => const { Name::of("bigint") },
        TypeName::Function => const { Name::of("function") },
    }
}

impl Value {
    /// `typeof`
    #[inline(always)]
    pub fn type_name(self) -> TypeName {
        match self.as_cell().map(|cell| cell.kind()) {
            Some(kind) if kind >= Kind::FIRST_CALLABLE => TypeName::Function,
            Some(kind) if kind >= Kind::FIRST_OBJECT => TypeName::Object,
            Some(kind) if kind <= Kind::LAST_STRING => TypeName::String,
            Some(Kind::Symbol) => TypeName::Symbol,
            Some(_) => TypeName::BigInt,
            None if self.is_number() => TypeName::Number,
            None if self.is_undefined() => TypeName::Undefined,
            None if self.is_null() => TypeName::Object,
            None => TypeName::Boolean,
        }
    }

    /// `ToBoolean`
    #[inline(always)]
    pub fn is_truthy(self) -> bool {
        if self.is_number() {
            return self.as_int32().map_or_else(|| self.as_number().is_some_and(|n| n.abs() > 0.0), |int| int != 0);
        }
        match self.as_cell() {
            None => self == Value::TRUE,
            Some(cell) if cell.kind() <= Kind::LAST_STRING => !JsString::wrap(cell).is_empty(),
            Some(cell) => cell.kind() != Kind::BigInt || !BigInt::wrap(cell).is_zero(),
        }
    }

    #[inline]
    pub fn to_primitive(self, vm: &mut Vm, preferred: Preferred) -> Completion {
        self.as_object().map_or(Ok(self), |object| object.to_primitive(vm, preferred))
    }

    #[inline]
    pub fn to_number(self, vm: &mut Vm) -> Result<f64> {
        self.as_number().map_or_else(|| self.convert_to_number(vm), Ok)
    }

    fn convert_to_number(self, vm: &mut Vm) -> Result<f64> {
        match self.type_name() {
            _ if self.is_object() => self.to_primitive(vm, Preferred::Number)?.to_number(vm),
            TypeName::String => JsString::assume(self).units(vm).and_then(|units| number::from_string(vm, units)),
            TypeName::Symbol => Err(vm.type_error("Cannot convert a Symbol value to a number")),
            TypeName::BigInt => Err(vm.type_error("Cannot convert a BigInt value to a number")),
            TypeName::Undefined => Ok(f64::NAN),
            _ => Ok((self == Value::TRUE).into()),
        }
    }

    /// Gives a number or a BigInt.
    #[inline]
    pub fn to_numeric(self, vm: &mut Vm) -> Completion {
        let primitive = self.to_primitive(vm, Preferred::Number)?;
        if primitive.is_number() || primitive.as_bigint().is_some() {
            return Ok(primitive);
        }
        primitive.convert_to_number(vm).map(Value::from)
    }

    #[inline]
    pub fn to_int32(self, vm: &mut Vm) -> Result<i32> {
        self.as_int32().map_or_else(|| self.to_number(vm).map(number::to_int32), Ok)
    }

    #[inline]
    pub fn to_uint32(self, vm: &mut Vm) -> Result<u32> {
        self.to_int32(vm).map(|int| int as u32)
    }

    /// `ToIntegerOrInfinity`
    #[inline]
    pub fn to_integer(self, vm: &mut Vm) -> Result<f64> {
        match self.as_int32() {
            Some(int) => Ok(int.into()),
            None => self.to_number(vm).map(|number| if number.is_nan() { 0.0 } else { number.trunc() + 0.0 }),
        }
    }

    #[inline]
    pub fn to_length(self, vm: &mut Vm) -> Result<u64> {
        Ok((self.to_integer(vm)? as u64).min(MAX_SAFE_INTEGER))
    }

    /// `ToIndex`. The error says "Invalid `what`".
    #[inline]
    pub fn to_index(self, vm: &mut Vm, what: &str) -> Result<u64> {
        self.as_int32().and_then(|int| int.try_into().ok()).map_or_else(|| self.convert_to_index(vm, what), Ok)
    }

    fn convert_to_index(self, vm: &mut Vm, what: &str) -> Result<u64> {
        let integer = self.to_integer(vm)?;
        if !(0.0..=MAX_SAFE_INTEGER as f64).contains(&integer) {
            return Err(vm.range_error(format_args!("Invalid {what}: {}", ryu_js::Buffer::new().format(integer))));
        }
        Ok(integer as u64)
    }

    /// A position within `0..=length` that counts from the end if negative, as `slice` and the like take it.
    #[inline]
    pub fn to_relative_index(self, vm: &mut Vm, length: u64, if_undefined: u64) -> Result<u64> {
        let relative = match self.as_int32() {
            Some(int) => int.into(),
            None if self.is_undefined() => return Ok(if_undefined),
            None => self.to_integer(vm)? as i64,
        };
        Ok(if relative < 0 { length.saturating_add_signed(relative) } else { length.min(relative as u64) })
    }

    #[inline]
    pub fn to_string(self, vm: &mut Vm) -> Result<JsString> {
        self.as_string().map_or_else(|| self.convert_to_string(vm), Ok)
    }

    fn convert_to_string(self, vm: &mut Vm) -> Result<JsString> {
        if let Some(number) = self.as_number() {
            return Ok(number::to_string(vm, number));
        }
        Ok(match self {
            Value::UNDEFINED => name!("undefined"),
            Value::NULL => name!("null"),
            Value::TRUE => name!("true"),
            Value::FALSE => name!("false"),
            _ if self.is_object() => self.to_primitive(vm, Preferred::String)?.to_string(vm)?,
            _ => match self.as_bigint() {
                Some(bigint) => bigint.to_string(vm, 10)?,
                None => return Err(vm.type_error("Cannot convert a Symbol value to a string")),
            },
        })
    }

    /// `ToPropertyKey`
    #[inline]
    pub fn to_key(self, vm: &mut Vm) -> Result<Key> {
        Key::known(self).map_or_else(|| self.convert_to_key(vm), Ok)
    }

    fn convert_to_key(self, vm: &mut Vm) -> Result<Key> {
        match self.as_number() {
            Some(number) if f64::from(number as u32) == number && number < u32::MAX.into() => {
                Ok(Key::index(number as u32))
            }
            _ if self.is_object() => self.to_primitive(vm, Preferred::String)?.to_key(vm),
            _ => self.to_string(vm)?.to_key(vm),
        }
    }

    #[inline]
    pub fn to_object(self, vm: &mut Vm) -> Result<Object> {
        self.as_object().map_or_else(|| self.wrap(vm), Ok)
    }

    fn wrap(self, vm: &mut Vm) -> Result<Object> {
        match wrapper::class_of(self) {
            Some((class, prototype)) => Ok(Object::builtin(vm, class, prototype, &[self])),
            None => Err(vm.type_error("Cannot convert undefined or null to object")),
        }
    }

    /// `===`, if that needs no look at the contents of strings or BigInts.
    #[inline(always)]
    pub fn strictly_equals_quickly(self, other: Value) -> Option<bool> {
        if self.is_number() {
            return Some(if self.is_int32() && other.is_int32() {
                self == other
            } else {
                self.as_number() == other.as_number()
            });
        }
        match (self.as_cell(), other.as_cell()) {
            (Some(left), Some(right)) if left.kind() <= Kind::LAST_STRING && right.kind() <= Kind::LAST_STRING => {
                JsString::wrap(left).equals_quickly(JsString::wrap(right))
            }
            (Some(left), Some(right)) if left.kind() == Kind::BigInt && right.kind() == Kind::BigInt => None,
            _ => Some(self == other),
        }
    }

    /// `===`
    #[inline]
    pub fn strictly_equals(self, vm: &mut Vm, other: Value) -> Result<bool> {
        match (self.strictly_equals_quickly(other), self.as_string()) {
            (Some(equal), _) => Ok(equal),
            (None, Some(string)) => string.equals(vm, JsString::assume(other)),
            (None, None) => {
                vm.check_termination().map(|()| BigInt::assume(self).compare(BigInt::assume(other)).is_eq())
            }
        }
    }

    #[inline]
    pub fn same_value_zero(self, vm: &mut Vm, other: Value) -> Result<bool> {
        let is_nan = |value: Value| value.as_number().is_some_and(f64::is_nan);
        Ok(self.strictly_equals(vm, other)? || is_nan(self) && is_nan(other))
    }

    pub fn same_value(self, vm: &mut Vm, other: Value) -> Result<bool> {
        match self.as_number().zip(other.as_number()) {
            Some((left, right)) => Ok(Value::from(left) == Value::from(right)),
            None => self.strictly_equals(vm, other),
        }
    }
}

impl Object {
    fn to_primitive(self, vm: &mut Vm, preferred: Preferred) -> Completion {
        if let Some(time) = crate::date::untouched_time(vm, self).filter(|_| preferred == Preferred::Number) {
            return Ok(time);
        }
        let Some(method) = Value::from(self).get_method(vm, key!("@@toPrimitive"))? else {
            return self.ordinary_to_primitive(vm, preferred);
        };
        let hint = match preferred {
            Preferred::Default => name!("default"),
            Preferred::Number => name!("number"),
            Preferred::String => name!("string"),
        };
        let result = method.call(vm, self.into(), &[hint.into()])?;
        if result.is_object() { Err(vm.type_error("Cannot convert object to primitive value")) } else { Ok(result) }
    }

    pub fn ordinary_to_primitive(self, vm: &mut Vm, preferred: Preferred) -> Completion {
        let (value_of, to_string) = (key!("valueOf"), key!("toString"));
        for key in if preferred == Preferred::String { [to_string, value_of] } else { [value_of, to_string] } {
            if let Some(method) = self.get(vm, key)?.as_callable() {
                let result = method.call(vm, self.into(), &[])?;
                if !result.is_object() {
                    return Ok(result);
                }
            }
        }
        Err(vm.type_error("Cannot convert object to primitive value"))
    }
}
