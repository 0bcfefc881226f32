//! The part of a typed array that element access needs: where its elements are, how many, and of which type.
//!
//! Whatever detaches or resizes a buffer brings these words of its views up to date, so an access checks one bound.

use crate::cell::cell_type;
use crate::{Value, number};

cell_type!(TypedArray);

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[repr(u8)]
pub enum ElementType {
    Int8,
    Uint8,
    Uint8Clamped,
    Int16,
    Uint16,
    Int32,
    Uint32,
    Float32,
    Float64,
    Float16,
    BigInt64,
    BigUint64,
}

impl TypedArray {
    /// A raw word with the address of the first element, which lies outside the heap or in a cell that never moves.
    pub const DATA: usize = 2;
    /// A raw word with the number of elements: zero while the view is detached or out of bounds.
    pub const LENGTH: usize = 3;
    /// An int32 with the [`ElementType`], which the object's class, and so its shape, also fixes.
    pub const ELEMENT_TYPE: usize = 4;

    #[inline(always)]
    pub fn length(self) -> usize {
        self.0.get(TypedArray::LENGTH).as_raw() as usize
    }

    #[inline(always)]
    pub fn element_type(self) -> ElementType {
        // SAFETY: the word was filled from an `ElementType`.
        unsafe { std::mem::transmute(self.0.bits(TypedArray::ELEMENT_TYPE) as u8) }
    }

    #[inline(always)]
    fn element<T>(self, index: usize) -> *mut T {
        (self.0.get(TypedArray::DATA).as_raw() as *mut T).wrapping_add(index)
    }

    /// Reads an element, unless it is out of bounds or of a type that takes more work.
    #[inline(always)]
    pub fn load_quickly(self, index: usize) -> Option<Value> {
        if index >= self.length() {
            return None;
        }
        // SAFETY: the index is in bounds, and the view keeps its buffer alive.
        Some(unsafe {
            match self.element_type() {
                ElementType::Int8 => self.element::<i8>(index).read().into(),
                ElementType::Uint8 | ElementType::Uint8Clamped => self.element::<u8>(index).read().into(),
                ElementType::Int16 => self.element::<i16>(index).read_unaligned().into(),
                ElementType::Uint16 => self.element::<u16>(index).read_unaligned().into(),
                ElementType::Int32 => self.element::<i32>(index).read_unaligned().into(),
                ElementType::Uint32 => self.element::<u32>(index).read_unaligned().into(),
                ElementType::Float32 => f64::from(self.element::<f32>(index).read_unaligned()).into(),
                ElementType::Float64 => self.element::<f64>(index).read_unaligned().into(),
                ElementType::Float16 | ElementType::BigInt64 | ElementType::BigUint64 => return None,
            }
        })
    }

    /// Stores a number. Gives false, having done nothing, if that is out of bounds or takes more work.
    #[inline(always)]
    pub fn store_quickly(self, index: usize, value: Value) -> bool {
        let Some(number) = value.as_number().filter(|_| index < self.length()) else { return false };
        let int = || value.as_int32().unwrap_or_else(|| number::to_int32(number));
        // SAFETY: the index is in bounds, and the view keeps its buffer alive.
        unsafe {
            match self.element_type() {
                ElementType::Int8 | ElementType::Uint8 => self.element::<u8>(index).write(int() as u8),
                ElementType::Uint8Clamped if value.is_int32() => self.element::<u8>(index).write(number as u8),
                ElementType::Int16 | ElementType::Uint16 => self.element::<u16>(index).write_unaligned(int() as u16),
                ElementType::Int32 | ElementType::Uint32 => self.element::<i32>(index).write_unaligned(int()),
                ElementType::Float32 => self.element::<f32>(index).write_unaligned(number as f32),
                ElementType::Float64 => self.element::<f64>(index).write_unaligned(number),
                _ => return false,
            }
        }
        true
    }
}
