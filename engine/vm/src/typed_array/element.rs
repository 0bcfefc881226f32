//! The types of elements, and how values turn into their bits and back. Bits are little-endian, in a `u64`.

use super::exotic::Indexed;
use crate::number::{from_half, to_half, to_int32};
use crate::{BigInt, Class, Intrinsic, Kind, Name, Result, Value, Vm};

macro_rules! element_types {
    ($($name:ident: $size:literal, $constructor:ident, $prototype:ident;)*) => {
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        #[repr(u8)]
        pub enum ElementType { $($name),* }

        static CLASSES: [Class; ElementType::ALL.len()] =
            [$(Class::new(stringify!($constructor), 6).of_kind(Kind::TypedArray).exotic(&Indexed)),*];

        impl ElementType {
            pub const ALL: &[ElementType] = &[$(ElementType::$name),*];

            /// The size in bytes.
            #[inline(always)]
            pub const fn size(self) -> usize {
                match self { $(ElementType::$name => $size),* }
            }

            /// The name of the constructor.
            pub const fn name(self) -> Name {
                match self { $(ElementType::$name => const { Name::of(stringify!($constructor)) }),* }
            }

            pub const fn constructor(self) -> Intrinsic {
                match self { $(ElementType::$name => Intrinsic::$constructor),* }
            }

            pub const fn prototype(self) -> Intrinsic {
                match self { $(ElementType::$name => Intrinsic::$prototype),* }
            }

            /// Reads elements that are numbers.
            pub fn read_numbers(self, bytes: &[u8], numbers: &mut [f64]) {
                match self {
                    $(ElementType::$name => for (element, number) in bytes.as_chunks::<$size>().0.iter().zip(numbers) {
                        *number = ElementType::$name.decode(bits_of(element));
                    }),*
                }
            }

            /// Writes the values up to the first that is no number, and counts them.
            pub fn write_values(self, values: &[Value], bytes: &mut [u8]) -> usize {
                match self {
                    $(ElementType::$name => {
                        let pairs = bytes.as_chunks_mut::<$size>().0.iter_mut().zip(values);
                        pairs.map_while(|(out, &value)| ElementType::$name.number_bits(value).map(|it| *out = bytes_of(it))).count()
                    })*
                }
            }

            /// Writes elements that are numbers.
            pub fn write_numbers(self, numbers: &[f64], bytes: &mut [u8]) {
                match self {
                    $(ElementType::$name => for (element, &number) in bytes.as_chunks_mut::<$size>().0.iter_mut().zip(numbers) {
                        *element = bytes_of(ElementType::$name.encode(number));
                    }),*
                }
            }
        }
    };
}

element_types! {
    Int8: 1, Int8Array, Int8ArrayPrototype;
    Uint8: 1, Uint8Array, Uint8ArrayPrototype;
    Uint8Clamped: 1, Uint8ClampedArray, Uint8ClampedArrayPrototype;
    Int16: 2, Int16Array, Int16ArrayPrototype;
    Uint16: 2, Uint16Array, Uint16ArrayPrototype;
    Int32: 4, Int32Array, Int32ArrayPrototype;
    Uint32: 4, Uint32Array, Uint32ArrayPrototype;
    Float32: 4, Float32Array, Float32ArrayPrototype;
    Float64: 8, Float64Array, Float64ArrayPrototype;
    Float16: 2, Float16Array, Float16ArrayPrototype;
    BigInt64: 8, BigInt64Array, BigInt64ArrayPrototype;
    BigUint64: 8, BigUint64Array, BigUint64ArrayPrototype;
}

/// The bits of an element's bytes.
#[inline(always)]
pub fn bits_of<const SIZE: usize>(bytes: &[u8; SIZE]) -> u64 {
    let mut all = [0; 8];
    *all.first_chunk_mut().expect("no element is bigger") = *bytes;
    u64::from_le_bytes(all)
}

/// The bytes of an element's bits.
#[inline(always)]
pub fn bytes_of<const SIZE: usize>(bits: u64) -> [u8; SIZE] {
    *bits.to_le_bytes().first_chunk().expect("no element is bigger")
}

impl ElementType {
    #[inline]
    pub fn class(self) -> &'static Class {
        &CLASSES[self as usize]
    }

    #[inline(always)]
    pub fn is_bigint(self) -> bool {
        matches!(self, ElementType::BigInt64 | ElementType::BigUint64)
    }

    #[inline(always)]
    pub fn is_float(self) -> bool {
        matches!(self, ElementType::Float16 | ElementType::Float32 | ElementType::Float64)
    }

    #[inline(always)]
    pub fn is_signed_integer(self) -> bool {
        matches!(self, ElementType::Int8 | ElementType::Int16 | ElementType::Int32 | ElementType::BigInt64)
    }

    /// Whether converting an element of another type to this one keeps its bits.
    pub(super) fn takes_bits_of(self, source: ElementType) -> bool {
        let wraps = !self.is_float() && (self != ElementType::Uint8Clamped || source == ElementType::Uint8);
        self == source || (self.size() == source.size() && wraps && !source.is_float())
    }

    /// The bits that stand for a number. Those beyond the element's size are arbitrary.
    #[inline(always)]
    pub fn encode(self, number: f64) -> u64 {
        match self {
            // Adding 2⁵² rounds to the nearest whole number, or the even one, and leaves that in the low bits.
            ElementType::Uint8Clamped if number > 0.0 => (number.min(255.0) + (1u64 << 52) as f64).to_bits(),
            ElementType::Uint8Clamped => 0,
            ElementType::Float16 => to_half(number).into(),
            ElementType::Float32 => (number as f32).to_bits().into(),
            ElementType::Float64 => number.to_bits(),
            _ => to_int32(number) as u64,
        }
    }

    /// The number that bits stand for.
    #[inline(always)]
    pub fn decode(self, bits: u64) -> f64 {
        match self {
            ElementType::Int8 => (bits as i8).into(),
            ElementType::Uint8 | ElementType::Uint8Clamped => (bits as u8).into(),
            ElementType::Int16 => (bits as i16).into(),
            ElementType::Uint16 => (bits as u16).into(),
            ElementType::Int32 => (bits as i32).into(),
            ElementType::Uint32 => (bits as u32).into(),
            ElementType::Float16 => from_half(bits as u16),
            ElementType::Float32 => f32::from_bits(bits as u32).into(),
            ElementType::Float64 => f64::from_bits(bits),
            ElementType::BigInt64 => bits as i64 as f64,
            ElementType::BigUint64 => bits as f64,
        }
    }

    /// The bits of a value, if both it and this type are numbers.
    #[inline(always)]
    fn number_bits(self, value: Value) -> Option<u64> {
        match value.as_int32() {
            _ if self.is_bigint() => None,
            Some(int) if self == ElementType::Uint8Clamped => Some(int.clamp(0, 255) as u64),
            Some(int) if !self.is_float() => Some(int as u64),
            _ => value.as_number().map(|number| self.encode(number)),
        }
    }

    /// `NumericToRawBytes` of any value, whose conversion may run a script.
    #[inline(always)]
    pub fn to_bits(self, vm: &mut Vm, value: Value) -> Result<u64> {
        self.number_bits(value).map_or_else(|| self.convert_to_bits(vm, value), Ok)
    }

    fn convert_to_bits(self, vm: &mut Vm, value: Value) -> Result<u64> {
        Ok(if self.is_bigint() { value.to_bigint(vm)?.low_bits() } else { self.encode(value.to_number(vm)?) })
    }

    /// `RawBytesToNumeric`. Never collects.
    #[inline(always)]
    pub fn to_value(self, vm: &mut Vm, bits: u64) -> Value {
        match self {
            ElementType::Uint32 => (bits as u32).into(),
            ElementType::Float16 | ElementType::Float32 | ElementType::Float64 => self.decode(bits).into(),
            ElementType::BigInt64 => BigInt::from_i128(vm, (bits as i64).into()).into(),
            ElementType::BigUint64 => BigInt::from_i128(vm, bits.into()).into(),
            _ => (self.decode(bits) as i32).into(),
        }
    }
}
