//! A value is one word: a pointer as it is, an int32 under a high tag, a double offset into the range between, or a
//! small constant. No value is zero, so `Option<Value>` and [`Completion`] are one word too.

use crate::cell::{Cell, CellType, Kind};
use crate::{BigInt, JsString, Object, Symbol};
use std::num::NonZeroU64;

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Value(NonZeroU64);

/// Says that an exception, or the end of the script, is pending in the [`Vm`](crate::Vm).
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[must_use]
pub struct Throw;

pub type Result<T> = std::result::Result<T, Throw>;
/// In a register, a throw is the word zero.
pub type Completion = Result<Value>;

impl Value {
    /// All of these bits are set in an int32, and some in a double.
    pub const NUMBER_TAG: u64 = 0xfffe_0000_0000_0000;
    pub const DOUBLE_OFFSET: u64 = 1 << 49;
    /// None of these bits is set in a pointer.
    pub const NOT_CELL: u64 = windlass_gc::NOT_POINTER;

    pub const NULL: Value = Value::constant(0x02);
    /// Differs from `null` in one bit.
    pub const UNDEFINED: Value = Value::constant(0x0a);
    pub const FALSE: Value = Value::constant(0x06);
    pub const TRUE: Value = Value::constant(0x07);
    /// A missing element or an uninitialized binding. Scripts never see it.
    pub const HOLE: Value = Value::constant(0x12);
    /// The key of a deleted table entry.
    pub const TOMBSTONE: Value = Value::constant(windlass_gc::TOMBSTONE);
    pub const NAN: Value = Value::double(f64::NAN);

    const fn constant(bits: u64) -> Value {
        Value(NonZeroU64::new(bits).unwrap())
    }

    /// # Safety
    /// `bits` must be those of a value.
    #[inline(always)]
    pub const unsafe fn from_bits(bits: u64) -> Value {
        debug_assert!(bits != 0);
        // SAFETY: no value is zero.
        Value(unsafe { NonZeroU64::new_unchecked(bits) })
    }

    #[inline(always)]
    pub const fn bits(self) -> u64 {
        self.0.get()
    }

    #[inline(always)]
    pub const fn int32(value: i32) -> Value {
        Value::raw(value as u32 as u64)
    }

    /// Keeps 48 bits of engine data where a value is expected. The collector takes them for a number.
    #[inline(always)]
    pub const fn raw(data: u64) -> Value {
        // SAFETY: the tag makes it a non-zero immediate.
        unsafe { Value::from_bits(Value::NUMBER_TAG | data) }
    }

    #[inline(always)]
    pub const fn as_raw(self) -> u64 {
        self.bits() & !Value::NUMBER_TAG
    }

    /// Boxes the result of arithmetic on values as it is. Any other `f64` goes through `From`, since a NaN with a
    /// chosen payload could pose as a pointer.
    #[inline(always)]
    pub(crate) const fn double(value: f64) -> Value {
        // SAFETY: arithmetic makes only the default NaNs, and the offset takes no other double past the int32 tag.
        unsafe { Value::from_bits(value.to_bits().wrapping_add(Value::DOUBLE_OFFSET)) }
    }

    #[inline(always)]
    pub fn is_int32(self) -> bool {
        self.bits() >= Value::NUMBER_TAG
    }

    #[inline(always)]
    pub fn is_number(self) -> bool {
        self.bits() & Value::NUMBER_TAG != 0
    }

    /// The value if it is *encoded* as an int32. A double can hold a whole number too.
    #[inline(always)]
    pub fn as_int32(self) -> Option<i32> {
        self.is_int32().then_some(self.bits() as i32)
    }

    #[inline(always)]
    pub fn as_number(self) -> Option<f64> {
        if self.is_int32() {
            Some((self.bits() as i32).into())
        } else {
            self.is_number().then(|| f64::from_bits(self.bits().wrapping_sub(Value::DOUBLE_OFFSET)))
        }
    }

    #[inline(always)]
    pub fn as_boolean(self) -> Option<bool> {
        (self.bits() & !1 == Value::FALSE.bits()).then_some(self == Value::TRUE)
    }

    #[inline(always)]
    pub fn is_undefined(self) -> bool {
        self == Value::UNDEFINED
    }

    #[inline(always)]
    pub fn is_null(self) -> bool {
        self == Value::NULL
    }

    #[inline(always)]
    pub fn is_nullish(self) -> bool {
        self.bits() & !8 == Value::NULL.bits()
    }

    #[inline(always)]
    pub fn is_hole(self) -> bool {
        self == Value::HOLE
    }

    /// `None` for `undefined`.
    #[inline]
    pub fn defined(self) -> Option<Value> {
        (!self.is_undefined()).then_some(self)
    }

    /// `None` for the hole.
    #[inline(always)]
    pub fn present(self) -> Option<Value> {
        (!self.is_hole()).then_some(self)
    }

    #[inline(always)]
    pub fn is_cell(self) -> bool {
        self.bits() & Value::NOT_CELL == 0
    }

    #[inline(always)]
    pub fn as_cell(self) -> Option<Cell> {
        self.is_cell().then(|| Cell::at(self))
    }

    #[inline(always)]
    pub fn cast<T: CellType>(self) -> Option<T> {
        self.as_cell().filter(|cell| T::accepts(cell.kind())).map(T::wrap)
    }

    #[inline(always)]
    pub fn as_object(self) -> Option<Object> {
        self.cast()
    }

    #[inline(always)]
    pub fn as_string(self) -> Option<JsString> {
        self.cast()
    }

    #[inline]
    pub fn as_symbol(self) -> Option<Symbol> {
        self.cast()
    }

    #[inline]
    pub fn as_bigint(self) -> Option<BigInt> {
        self.cast()
    }

    #[inline(always)]
    pub fn as_callable(self) -> Option<Object> {
        self.as_cell().filter(|cell| cell.kind() >= Kind::FIRST_CALLABLE).map(Object::wrap)
    }

    #[inline(always)]
    pub fn is_object(self) -> bool {
        self.as_object().is_some()
    }

    #[inline(always)]
    pub fn is_string(self) -> bool {
        self.as_string().is_some()
    }

    #[inline(always)]
    pub fn is_callable(self) -> bool {
        self.as_callable().is_some()
    }
}

impl From<bool> for Value {
    #[inline(always)]
    fn from(value: bool) -> Value {
        if value { Value::TRUE } else { Value::FALSE }
    }
}

/// Gives an int32 where it can, and the one canonical NaN.
impl From<f64> for Value {
    #[inline]
    fn from(value: f64) -> Value {
        /// Adding this leaves a whole number in the low bits, which is cheaper than a saturating cast.
        const ALIGN: f64 = (3u64 << 51) as f64;
        let int = (value + ALIGN).to_bits() as i32;
        if f64::from(int).to_bits() == value.to_bits() {
            Value::int32(int)
        } else if value.is_nan() {
            Value::NAN
        } else {
            Value::double(value)
        }
    }
}

macro_rules! from_integers {
    ($($integer:ty),*) => {$(
        impl From<$integer> for Value {
            #[inline(always)]
            fn from(value: $integer) -> Value {
                let Ok(int) = i32::try_from(i128::from(value)) else {
                    std::hint::cold_path();
                    return Value::double(value as f64);
                };
                Value::int32(int)
            }
        }
    )*};
}
from_integers!(u8, i8, u16, i16, u32, i32, u64, i64);

impl From<usize> for Value {
    #[inline(always)]
    fn from(value: usize) -> Value {
        (value as u64).into()
    }
}

impl std::fmt::Debug for Value {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match *self {
            Value::UNDEFINED => f.write_str("undefined"),
            Value::NULL => f.write_str("null"),
            Value::TRUE => f.write_str("true"),
            Value::FALSE => f.write_str("false"),
            Value::HOLE => f.write_str("hole"),
            _ => match (self.as_number(), self.as_cell()) {
                (Some(number), _) => write!(f, "{number}"),
                (_, Some(cell)) => write!(f, "<{:?}>", cell.kind()),
                _ => write!(f, "<{:#x}>", self.bits()),
            },
        }
    }
}
