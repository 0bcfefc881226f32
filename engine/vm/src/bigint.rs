//! A BigInt is a sign and the 64-bit limbs of its magnitude, least significant first, with no leading zero.

use crate::cell::{Kind, cell_type};
use crate::operators::{Binary, Unary};
use crate::shape::BIGINT_SHAPE;
use crate::{JsString, Result, Vm, number};
use num_bigint::{BigInt as Big, Sign};
use num_traits::{FromPrimitive, Signed, ToPrimitive, Zero};
use std::cmp::Ordering;

cell_type!(BigInt);

impl BigInt {
    /// The word with the number of limbs, negated for a negative value.
    const SIZE: usize = 1;
    const LIMBS: usize = 2;
    /// The arithmetic cannot be interrupted, so sizes are kept where each operation is quick.
    pub const MAX_BITS: u64 = 1 << 20;

    pub fn new(vm: &mut Vm, value: &Big) -> Result<BigInt> {
        BigInt::check_size(vm, value.bits())?;
        let limbs = value.iter_u64_digits();
        let cell = vm.alloc_sized(Kind::BigInt, BIGINT_SHAPE, BigInt::LIMBS + limbs.len())?;
        cell.set_bits(BigInt::SIZE, if value.is_negative() { limbs.len().wrapping_neg() } else { limbs.len() } as u64);
        limbs.enumerate().for_each(|(index, limb)| cell.set_bits(BigInt::LIMBS + index, limb));
        Ok(BigInt(cell))
    }

    fn check_size(vm: &mut Vm, bits: u64) -> Result<()> {
        if bits > BigInt::MAX_BITS { Err(vm.range_error("Maximum BigInt size exceeded")) } else { Ok(()) }
    }

    #[inline]
    fn size(self) -> i64 {
        self.0.bits(BigInt::SIZE) as i64
    }

    #[inline]
    pub fn is_zero(self) -> bool {
        self.size() == 0
    }

    pub fn limbs(self) -> impl DoubleEndedIterator<Item = u64> {
        (0..self.size().unsigned_abs() as usize).map(move |index| self.0.bits(BigInt::LIMBS + index))
    }

    pub fn to_big(self) -> Big {
        let halves = self.limbs().flat_map(|limb| [limb as u32, (limb >> 32) as u32]).collect();
        Big::new(if self.size() < 0 { Sign::Minus } else { Sign::Plus }, halves)
    }

    /// `StringToBigInt`
    pub fn from_string(vm: &mut Vm, string: JsString) -> Result<Option<BigInt>> {
        let units = number::trim(string.units(vm)?);
        let (radix, skip) = match number::radix_prefix(units) {
            Some(radix) => (radix, 2),
            None => (10, usize::from(matches!(units.get(0), Some(0x2b | 0x2d)))),
        };
        let digits =
            units.slice(skip..).iter().map(|unit| char::from_u32(unit.into())?.to_digit(radix).map(|it| it as u8));
        if (skip > 0 && units.len() == skip) || digits.clone().any(|digit| digit.is_none()) {
            return Ok(None);
        }
        let digits = digits.flatten().skip_while(|&digit| digit == 0);
        BigInt::check_size(vm, digits.clone().count().saturating_sub(1) as u64 * u64::from(radix.ilog2()))?;
        let sign = if units.get(0) == Some(0x2d) { Sign::Minus } else { Sign::Plus };
        BigInt::new(vm, &Big::from_radix_be(sign, &digits.collect::<Vec<_>>(), radix).unwrap_or_default()).map(Some)
    }

    pub fn to_string(self, vm: &mut Vm, radix: u32) -> Result<JsString> {
        JsString::new(vm, &self.to_big().to_str_radix(radix))
    }

    pub fn compare(self, other: BigInt) -> Ordering {
        let magnitudes = || self.limbs().rev().cmp(other.limbs().rev());
        self.size().cmp(&other.size()).then_with(|| if self.size() < 0 { magnitudes().reverse() } else { magnitudes() })
    }

    pub fn compare_number(self, number: f64) -> Option<Ordering> {
        match Big::from_f64(number.trunc()) {
            Some(whole) => Some(self.to_big().cmp(&whole).then(0.0.partial_cmp(&number.fract())?)),
            None => 0.0.partial_cmp(&number),
        }
    }

    pub fn unary(self, vm: &mut Vm, operator: Unary) -> Result<BigInt> {
        let result = match operator {
            Unary::Negate => -self.to_big(),
            Unary::BitNot => !self.to_big(),
            Unary::Increment => self.to_big() + 1,
            Unary::Decrement => self.to_big() - 1,
            Unary::ToNumber | Unary::ToNumeric => return Ok(self),
        };
        BigInt::new(vm, &result)
    }

    pub fn binary(self, vm: &mut Vm, operator: Binary, right: BigInt) -> Result<BigInt> {
        let (left, right) = (self.to_big(), right.to_big());
        let amount = right.magnitude().to_u32().unwrap_or(u32::MAX);
        let result = match operator {
            Binary::Add => left + right,
            Binary::Subtract => left - right,
            Binary::Multiply => left * right,
            Binary::Divide | Binary::Remainder if right.is_zero() => return Err(vm.range_error("Division by zero")),
            Binary::Divide => left / right,
            Binary::Remainder => left % right,
            Binary::Power if right.is_negative() => return Err(vm.range_error("Exponent must be non-negative")),
            Binary::Power if left.bits() <= 1 && amount > 2 => left.pow(2 - u32::from(right.bit(0))),
            Binary::Power => {
                BigInt::check_size(vm, left.bits().saturating_sub(1) * u64::from(amount)).map(|()| left.pow(amount))?
            }
            Binary::BitAnd => left & right,
            Binary::BitOr => left | right,
            Binary::BitXor => left ^ right,
            Binary::ShiftLeft | Binary::ShiftRight
                if left.is_zero() || (operator == Binary::ShiftLeft) == right.is_negative() =>
            {
                left >> amount
            }
            Binary::ShiftLeft | Binary::ShiftRight => BigInt::check_size(vm, amount.into()).map(|()| left << amount)?,
            Binary::ShiftRightUnsigned => {
                return Err(vm.type_error("BigInts have no unsigned right shift, use >> instead"));
            }
        };
        BigInt::new(vm, &result)
    }
}
