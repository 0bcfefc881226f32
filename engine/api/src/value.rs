//! Any value, and the handles to primitives that live in the heap.

use crate::convert::{copy_text, from_js, into_js, take};
use crate::handle::handle_type;
use crate::vm::{self, CellType, Vm};
use crate::{Context, FromJs, IntoJs, Object, Result};

/// Any JavaScript value. Those in the heap are handles: owned, cheap to clone, and valid only with their own runtime.
#[derive(Clone, Default, Debug)]
pub enum Value {
    /// `undefined`
    #[default]
    Undefined,
    /// `null`
    Null,
    /// `true` or `false`
    Bool(bool),
    /// A number.
    Number(f64),
    /// A BigInt.
    BigInt(BigInt),
    /// A string.
    JsString(JsString),
    /// A symbol.
    Symbol(Symbol),
    /// Any object, functions and arrays included.
    Object(Object),
}

impl Value {
    /// Converts a Rust value.
    pub fn new(cx: &mut Context, value: impl IntoJs) -> Result<Value> {
        value.into_js(cx)
    }

    /// Converts this to a Rust value, or to a handle of one kind.
    pub fn to<T: FromJs>(&self, cx: &mut Context) -> Result<T> {
        cx.enter(|vm| self.raw(vm).and_then(|value| take(vm, value)))
    }

    /// Whether this is `null` or `undefined`.
    pub fn is_nullish(&self) -> bool {
        matches!(self, Value::Null | Value::Undefined)
    }

    /// The object, if this is one.
    pub fn as_object(&self) -> Option<&Object> {
        if let Value::Object(object) = self { Some(object) } else { None }
    }

    /// `typeof`
    pub fn type_of(&self, cx: &mut Context) -> Result<&'static str> {
        cx.enter(|vm| Ok(vm::convert::type_text(self.raw(vm)?.type_name()).as_str()))
    }

    /// `===`
    pub fn strictly_equals(&self, cx: &mut Context, other: impl IntoJs) -> Result<bool> {
        cx.enter(|vm| {
            let other = other.into_raw(vm)?;
            self.raw(vm)?.strictly_equals(vm, other)
        })
    }

    pub(crate) fn hold(vm: &mut Vm, raw: vm::Value) -> Value {
        use windlass_bytecode::TypeName;
        match raw.type_name() {
            _ if raw.is_null() => Value::Null,
            TypeName::Undefined => Value::Undefined,
            TypeName::Boolean => Value::Bool(raw.is_truthy()),
            TypeName::Number => Value::Number(raw.as_number().expect("it has this type")),
            TypeName::BigInt => BigInt::hold(vm, CellType::assume(raw)).into(),
            TypeName::String => JsString::hold(vm, CellType::assume(raw)).into(),
            TypeName::Symbol => Symbol::hold(vm, CellType::assume(raw)).into(),
            TypeName::Object | TypeName::Function => Object::hold(vm, CellType::assume(raw)).into(),
        }
    }

    /// The raw value, unless it is another runtime's.
    pub(crate) fn peek(&self, vm: &Vm) -> Option<vm::Value> {
        match self {
            Value::Undefined => Some(vm::Value::UNDEFINED),
            Value::Null => Some(vm::Value::NULL),
            Value::Bool(boolean) => Some((*boolean).into()),
            Value::Number(number) => Some((*number).into()),
            Value::BigInt(BigInt(handle))
            | Value::JsString(JsString(handle))
            | Value::Symbol(Symbol(handle))
            | Value::Object(Object(handle)) => handle.peek(vm),
        }
    }

    pub(crate) fn raw(&self, vm: &mut Vm) -> vm::Completion {
        self.peek(vm).ok_or_else(|| crate::entry::fail(vm, crate::Error::WrongRuntime))
    }
}

from_js!([] Value, |vm, value| Ok(Value::hold(vm, value)));
into_js!([] Value, |value, vm| value.raw(vm));
into_js!([] & Value, |value, vm| value.raw(vm));

impl From<bool> for Value {
    fn from(boolean: bool) -> Value {
        Value::Bool(boolean)
    }
}

impl From<f64> for Value {
    fn from(number: f64) -> Value {
        Value::Number(number)
    }
}

handle_type! {
    /// A string that stays in the heap. Use it to pass text on without copying, or to keep lone surrogates.
    JsString(vm::JsString): "a string", |_, value| value.as_string()
}

impl JsString {
    /// Copies text into the heap.
    pub fn new(cx: &mut Context, text: &str) -> Result<JsString> {
        cx.enter(|vm| vm::JsString::new(vm, text).map(|string| JsString::hold(vm, string)))
    }

    /// Copies UTF-16 code units, which need not be well formed.
    pub fn from_utf16(cx: &mut Context, units: &[u16]) -> Result<JsString> {
        cx.enter(|vm| vm::JsString::from_units(vm, units).map(|string| JsString::hold(vm, string)))
    }

    /// The text, with U+FFFD for each lone surrogate.
    pub fn to_string(&self, cx: &mut Context) -> Result<String> {
        cx.enter(|vm| self.raw(vm).and_then(|string| copy_text(vm, string)))
    }

    /// The code units.
    pub fn to_utf16(&self, cx: &mut Context) -> Result<Vec<u16>> {
        cx.enter(|vm| Ok(self.raw(vm)?.units(vm)?.iter().collect()))
    }
}

handle_type! {
    /// A symbol. It can be the key of a property.
    Symbol(vm::Symbol): "a symbol", |_, value| value.as_symbol()
}

impl Symbol {
    /// Makes a symbol that equals no other.
    pub fn new(cx: &mut Context, description: &str) -> Result<Symbol> {
        cx.enter(|vm| {
            let description = vm::JsString::new(vm, description)?;
            vm::Symbol::new(vm, Some(description), 0).map(|symbol| Symbol::hold(vm, symbol))
        })
    }

    /// What it was made with.
    pub fn description(&self, cx: &mut Context) -> Result<Option<String>> {
        cx.enter(|vm| self.raw(vm)?.description().map(|text| text.to_rust(vm)).transpose())
    }
}

handle_type! {
    /// A BigInt of any size. One that fits converts to Rust's integers directly.
    BigInt(vm::BigInt): "a BigInt", |_, value| value.as_bigint()
}

impl BigInt {
    /// Reads digits as `BigInt(text)` does.
    pub fn parse(cx: &mut Context, text: &str) -> Result<BigInt> {
        cx.enter(|vm| {
            let digits = vm::JsString::new(vm, text)?;
            match vm::BigInt::from_string(vm, digits)? {
                Some(bigint) => Ok(BigInt::hold(vm, bigint)),
                None => Err(crate::convert::expected(vm, "the digits of an integer", digits.into())),
            }
        })
    }

    /// The decimal digits.
    pub fn to_string(&self, cx: &mut Context) -> Result<String> {
        cx.enter(|vm| self.raw(vm)?.to_string(vm, 10)?.to_rust(vm))
    }
}
