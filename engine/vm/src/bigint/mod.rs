//! A BigInt is a sign and the 64-bit limbs of its magnitude, least significant first, with no leading zero.
//!
//! Results are computed straight into their cells. Only where an algorithm better than the schoolbook's pays for the
//! conversion is the work handed to `num-bigint`.

mod arithmetic;
mod limbs;
mod text;

use crate::cell::{Kind, cell_type};
use crate::convert::Preferred;
use crate::shape::BIGINT_SHAPE;
use crate::{Result, Throw, Value, Vm, number};
use num_bigint::{BigInt as Big, BigUint, Sign};
use std::cmp::Ordering;

cell_type!(BigInt);

impl BigInt {
    /// The word with the number of limbs, negated for a negative value.
    pub const SIZE: usize = 1;
    /// The word of the first limb.
    pub const LIMBS: usize = 2;
    /// The arithmetic cannot be interrupted, so sizes are kept where each operation is quick.
    pub const MAX_BITS: u64 = 1 << 20;
    const MAX_LIMBS: usize = BigInt::MAX_BITS as usize / 64;

    /// Makes a BigInt whose magnitude `fill` writes, all of it. Leading zeros are dropped.
    #[inline(always)]
    fn build(vm: &mut Vm, negative: bool, length: usize, fill: impl FnOnce(&mut [u64])) -> Result<BigInt> {
        if length > BigInt::MAX_LIMBS + 1 {
            return Err(too_big(vm));
        }
        let cell = vm.alloc_sized(Kind::BigInt, BIGINT_SHAPE, BigInt::LIMBS + length)?;
        // SAFETY: the new cell has this many words, which the collector never reads.
        let magnitude = unsafe { std::slice::from_raw_parts_mut(cell.word(BigInt::LIMBS), length) };
        fill(magnitude);
        let length = limbs::trimmed(magnitude).len();
        cell.set_bits(BigInt::SIZE, if negative { length.wrapping_neg() } else { length } as u64);
        if length > BigInt::MAX_LIMBS { Err(too_big(vm)) } else { Ok(BigInt(cell)) }
    }

    pub fn from_limbs(vm: &mut Vm, negative: bool, magnitude: &[u64]) -> Result<BigInt> {
        BigInt::build(vm, negative, magnitude.len(), |out| out.copy_from_slice(magnitude))
    }

    /// Never fails or collects.
    #[inline]
    pub fn from_u128(vm: &mut Vm, negative: bool, magnitude: u128) -> BigInt {
        let (low, high) = (magnitude as u64, (magnitude >> 64) as u64);
        let length = if high == 0 { u64::from(low != 0) } else { 2 };
        let cell = vm.alloc(Kind::BigInt, BIGINT_SHAPE, BigInt::LIMBS + 2);
        cell.set_bits(BigInt::SIZE, if negative { length.wrapping_neg() } else { length });
        cell.set_bits(BigInt::LIMBS, low);
        cell.set_bits(BigInt::LIMBS + 1, high);
        BigInt(cell)
    }

    /// Never fails or collects.
    #[inline]
    pub fn from_i128(vm: &mut Vm, value: i128) -> BigInt {
        BigInt::from_u128(vm, value < 0, value.unsigned_abs())
    }

    pub fn new(vm: &mut Vm, value: &Big) -> Result<BigInt> {
        BigInt::from_library(vm, value.sign() == Sign::Minus, value.magnitude())
    }

    fn from_library(vm: &mut Vm, negative: bool, magnitude: &BigUint) -> Result<BigInt> {
        let limbs = magnitude.iter_u64_digits();
        BigInt::build(vm, negative, limbs.len(), |out| out.iter_mut().zip(limbs).for_each(|(out, limb)| *out = limb))
    }

    /// `NumberToBigInt`
    #[inline]
    pub fn from_number(vm: &mut Vm, number: f64) -> Result<BigInt> {
        if number.abs() < i64::MAX as f64 && number as i64 as f64 == number {
            return Ok(BigInt::from_i128(vm, (number as i64).into()));
        } else if number.abs() < i64::MAX as f64 || !number.is_finite() {
            let text = vm.describe(number.into());
            return Err(vm.range_error(format_args!(
                "The number {text} cannot be converted to a BigInt because it is not an integer"
            )));
        }
        let (significand, exponent) = number::decompose(number);
        BigInt::from_u128(vm, number < 0.0, significand.into()).shift_left(vm, exponent as u64)
    }

    #[inline(always)]
    fn size(self) -> i64 {
        self.0.bits(BigInt::SIZE) as i64
    }

    #[inline]
    pub fn is_zero(self) -> bool {
        self.size() == 0
    }

    #[inline]
    pub fn is_negative(self) -> bool {
        self.size() < 0
    }

    /// The slice keeps the cell alive and in place, as any pointer on the stack does.
    #[inline(always)]
    pub fn magnitude<'a>(self) -> &'a [u64] {
        // SAFETY: the cell has this many limbs, which never change.
        unsafe { std::slice::from_raw_parts(self.0.word(BigInt::LIMBS), self.size().unsigned_abs() as usize) }
    }

    pub fn limbs(self) -> impl DoubleEndedIterator<Item = u64> {
        self.magnitude().iter().copied()
    }

    /// The number of bits in the magnitude.
    #[inline]
    fn bits(self) -> u64 {
        self.magnitude().last().map_or(0, |top| 64 * self.size().unsigned_abs() - u64::from(top.leading_zeros()))
    }

    /// The value modulo 2⁶⁴.
    #[inline]
    pub fn low_bits(self) -> u64 {
        let low = self.limbs().next().unwrap_or(0);
        if self.is_negative() { low.wrapping_neg() } else { low }
    }

    /// The value, if its magnitude is less than 2¹²⁷.
    #[inline(always)]
    pub fn as_i128(self) -> Option<i128> {
        let magnitude = match *self.magnitude() {
            [] => 0,
            [low] => low.into(),
            [low, high] if high >> 63 == 0 => i128::from(high) << 64 | i128::from(low),
            _ => return None,
        };
        Some(if self.is_negative() { -magnitude } else { magnitude })
    }

    fn to_library(self) -> BigUint {
        BigUint::new(self.limbs().flat_map(|limb| [limb as u32, (limb >> 32) as u32]).collect())
    }

    pub fn to_big(self) -> Big {
        Big::from_biguint(if self.is_negative() { Sign::Minus } else { Sign::Plus }, self.to_library())
    }

    /// The top 64 bits of the magnitude, of which the last is set if any lower one is, and how many lower ones there are.
    fn leading_bits(self) -> (u64, u64) {
        let (dropped, limbs) = (self.bits().saturating_sub(64), self.magnitude());
        let [lower @ .., low, high] = limbs else { return (self.limbs().next().unwrap_or(0), 0) };
        let top = (u128::from(*high) << 64 | u128::from(*low)) << high.leading_zeros();
        ((top >> 64) as u64 | u64::from(top as u64 != 0 || lower.iter().any(|&limb| limb != 0)), dropped)
    }

    /// The nearest number.
    pub fn to_number(self) -> f64 {
        let (leading, dropped) = self.leading_bits();
        let magnitude = leading as f64 * f64::from_bits((1023 + dropped.min(1024)) << 52);
        if self.is_negative() { -magnitude } else { magnitude }
    }

    #[inline]
    pub fn compare(self, other: BigInt) -> Ordering {
        let magnitudes = || limbs::compare(self.magnitude(), other.magnitude());
        self.size().cmp(&other.size()).then_with(|| if self.size() < 0 { magnitudes().reverse() } else { magnitudes() })
    }

    pub fn compare_number(self, number: f64) -> Option<Ordering> {
        let rounded = self.to_number();
        if rounded != number {
            return rounded.partial_cmp(&number);
        }
        // Rounding keeps the order, so all that is left to find is which way it went.
        let (leading, _) = self.leading_bits();
        let magnitudes = match number.is_finite() {
            true => u128::from(leading).cmp(&(leading as f64 as u128)),
            false => Ordering::Less,
        };
        Some(if self.is_negative() { magnitudes.reverse() } else { magnitudes })
    }
}

#[cold]
fn too_big(vm: &mut Vm) -> Throw {
    vm.range_error("Maximum BigInt size exceeded")
}

impl Value {
    /// `ToBigInt`
    #[inline]
    pub fn to_bigint(self, vm: &mut Vm) -> Result<BigInt> {
        self.as_bigint().map_or_else(|| self.convert_to_bigint(vm), Ok)
    }

    fn convert_to_bigint(self, vm: &mut Vm) -> Result<BigInt> {
        let primitive = self.to_primitive(vm, Preferred::Number)?;
        let converted = match (primitive.as_boolean(), primitive.as_string()) {
            (Some(boolean), _) => Some(BigInt::from_i128(vm, boolean.into())),
            (_, Some(string)) => BigInt::from_string(vm, string)?,
            _ => primitive.as_bigint(),
        };
        converted.ok_or_else(|| {
            let message = format!("Cannot convert {} to a BigInt", vm.describe(primitive));
            if primitive.is_string() { vm.syntax_error(message) } else { vm.type_error(message) }
        })
    }
}
