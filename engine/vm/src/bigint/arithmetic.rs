//! The operators on BigInts. Operands of one or two limbs take the processor's arithmetic.

use super::{BigInt, limbs, too_big};
use crate::operators::{Binary, Unary};
use crate::{Result, Vm};

/// Beyond this many limbs in both factors, or in both divisor and quotient, the library's algorithms win.
const SCHOOLBOOK_PRODUCT: usize = 64;
const SCHOOLBOOK_QUOTIENT: usize = 256;

/// Lends zeroed limbs, from the stack if they are few.
#[inline]
fn with_scratch<T>(length: usize, work: impl FnOnce(&mut [u64]) -> T) -> T {
    match [0; 32].get_mut(..length) {
        Some(scratch) => work(scratch),
        None => work(&mut vec![0; length]),
    }
}

/// The result, if it is certain to fit and is no error.
#[inline(always)]
fn on_i128(operator: Binary, left: i128, right: i128) -> Option<i128> {
    let narrow = || u64::try_from(left).ok().zip(u64::try_from(right).ok());
    match operator {
        Binary::Add => left.checked_add(right),
        Binary::Subtract => left.checked_sub(right),
        Binary::Divide => narrow().map_or_else(|| left.checked_div(right), |(l, r)| l.checked_div(r).map(i128::from)),
        Binary::Remainder => {
            narrow().map_or_else(|| left.checked_rem(right), |(l, r)| l.checked_rem(r).map(i128::from))
        }
        Binary::BitAnd => Some(left & right),
        Binary::BitOr => Some(left | right),
        Binary::BitXor => Some(left ^ right),
        Binary::ShiftLeft => {
            (0..left.unsigned_abs().leading_zeros().min(128).into()).contains(&right).then(|| left << right)
        }
        Binary::ShiftRight => (right >= 0).then(|| left >> right.min(127)),
        Binary::Multiply | Binary::Power | Binary::ShiftRightUnsigned => None,
    }
}

impl BigInt {
    pub fn unary(self, vm: &mut Vm, operator: Unary) -> Result<BigInt> {
        match (operator, self.as_i128()) {
            (Unary::ToNumber | Unary::ToNumeric, _) => Ok(self),
            (Unary::Increment, Some(small)) if small < i128::MAX => Ok(BigInt::from_i128(vm, small + 1)),
            (Unary::Decrement, Some(small)) => Ok(BigInt::from_i128(vm, small - 1)),
            (Unary::Negate, _) => BigInt::from_limbs(vm, !self.is_negative(), self.magnitude()),
            (Unary::Increment, _) => sum(vm, self.signed(), (false, &[1])),
            (Unary::Decrement, _) => sum(vm, self.signed(), (true, &[1])),
            (Unary::BitNot, _) => sum(vm, self.negated(), (true, &[1])),
        }
    }

    #[inline]
    pub fn binary(self, vm: &mut Vm, operator: Binary, right: BigInt) -> Result<BigInt> {
        if let (Binary::Multiply, &[a], &[b]) = (operator, self.magnitude(), right.magnitude()) {
            return Ok(BigInt::from_u128(vm, self.is_negative() != right.is_negative(), u128::from(a) * u128::from(b)));
        }
        match self.as_i128().zip(right.as_i128()).and_then(|(left, right)| on_i128(operator, left, right)) {
            Some(result) => Ok(BigInt::from_i128(vm, result)),
            None => self.binary_on_limbs(vm, operator, right),
        }
    }

    fn binary_on_limbs(self, vm: &mut Vm, operator: Binary, right: BigInt) -> Result<BigInt> {
        vm.check_termination()?;
        match operator {
            Binary::Add => sum(vm, self.signed(), right.signed()),
            Binary::Subtract => sum(vm, self.signed(), right.negated()),
            Binary::Multiply => self.multiply(vm, right),
            Binary::Divide | Binary::Remainder => self.divide(vm, right, operator == Binary::Remainder),
            Binary::Power => self.power(vm, right),
            Binary::BitAnd => self.bitwise(vm, right, |left, right| left & right),
            Binary::BitOr => self.bitwise(vm, right, |left, right| left | right),
            Binary::BitXor => self.bitwise(vm, right, |left, right| left ^ right),
            Binary::ShiftLeft | Binary::ShiftRight if (operator == Binary::ShiftLeft) == right.is_negative() => {
                self.shift_right(vm, right.amount())
            }
            Binary::ShiftLeft | Binary::ShiftRight => self.shift_left(vm, right.amount()),
            Binary::ShiftRightUnsigned => Err(vm.type_error("BigInts have no unsigned right shift, use >> instead")),
        }
    }

    fn signed<'a>(self) -> Signed<'a> {
        (self.is_negative(), self.magnitude())
    }

    fn negated<'a>(self) -> Signed<'a> {
        (!self.is_negative(), self.magnitude())
    }

    /// The magnitude as a count of bits or factors, cut off far beyond what any result has room for.
    fn amount(self) -> u64 {
        if self.bits() > 32 { 1 << 32 } else { self.limbs().next().unwrap_or(0) }
    }

    fn multiply(self, vm: &mut Vm, right: BigInt) -> Result<BigInt> {
        let (long, short) = if self.size().abs() < right.size().abs() { (right, self) } else { (self, right) };
        let negative = self.is_negative() != right.is_negative();
        let length = long.magnitude().len() + short.magnitude().len();
        if short.is_zero() {
            Ok(short)
        } else if short.magnitude().len() <= SCHOOLBOOK_PRODUCT || length > BigInt::MAX_LIMBS + 1 {
            BigInt::build(vm, negative, length, |out| limbs::multiply(out, long.magnitude(), short.magnitude()))
        } else {
            BigInt::from_library(vm, negative, &(long.to_library() * short.to_library()))
        }
    }

    fn divide(self, vm: &mut Vm, right: BigInt, remainder: bool) -> Result<BigInt> {
        let (dividend, divisor) = (self.magnitude(), right.magnitude());
        let negative = self.is_negative() != (right.is_negative() && !remainder);
        match *divisor {
            [] => Err(vm.range_error("Division by zero")),
            _ if limbs::compare(dividend, divisor).is_lt() => {
                Ok(if remainder { self } else { BigInt::from_i128(vm, 0) })
            }
            [limb] if remainder => {
                Ok(BigInt::from_u128(vm, negative, limbs::divide_by_limb(dividend, limb, |_, _| ()).into()))
            }
            [limb] => BigInt::build(vm, negative, dividend.len(), |out| {
                limbs::divide_by_limb(dividend, limb, |index, limb| out[index] = limb);
            }),
            _ if divisor.len().min(dividend.len() - divisor.len()) > SCHOOLBOOK_QUOTIENT => {
                let (dividend, divisor) = (self.to_library(), right.to_library());
                BigInt::from_library(vm, negative, &if remainder { dividend % divisor } else { dividend / divisor })
            }
            [.., top] => with_scratch(divisor.len() + dividend.len() + 1, |scratch| {
                let ((normal, work), shift) = (scratch.split_at_mut(divisor.len()), top.leading_zeros());
                limbs::shift_left(normal, divisor, shift);
                work[dividend.len()] = limbs::shift_left(work, dividend, shift);
                limbs::divide(work, normal);
                let (rest, quotient) = work.split_at(divisor.len());
                let (result, shift) = if remainder { (rest, shift) } else { (quotient, 0) };
                BigInt::build(vm, negative, result.len(), |out| limbs::shift_right(out, result, shift))
            }),
        }
    }

    fn power(self, vm: &mut Vm, exponent: BigInt) -> Result<BigInt> {
        let (count, is_odd) = (exponent.amount(), exponent.low_bits() & 1 == 1);
        if exponent.is_negative() {
            return Err(vm.range_error("Exponent must be non-negative"));
        } else if count == 0 || self.is_zero() {
            return Ok(BigInt::from_i128(vm, (count == 0).into()));
        } else if (self.bits() - 1) * count >= BigInt::MAX_BITS {
            return Err(too_big(vm));
        } else if matches!(self.magnitude(), [limb] if limb.is_power_of_two()) {
            return BigInt::from_u128(vm, self.is_negative() && is_odd, 1).shift_left(vm, (self.bits() - 1) * count);
        }
        let mut result = self;
        for bit in (0..count.ilog2()).rev() {
            result = result.binary(vm, Binary::Multiply, result)?;
            if count >> bit & 1 == 1 {
                result = result.binary(vm, Binary::Multiply, self)?;
            }
        }
        Ok(result)
    }

    pub(super) fn shift_left(self, vm: &mut Vm, amount: u64) -> Result<BigInt> {
        let (whole, magnitude) = (amount as usize / 64, self.magnitude());
        if self.is_zero() {
            return Ok(self);
        }
        BigInt::build(vm, self.is_negative(), whole + magnitude.len() + 1, |out| {
            out[..whole].fill(0);
            out[whole + magnitude.len()] = limbs::shift_left(&mut out[whole..], magnitude, amount as u32 % 64);
        })
    }

    fn shift_right(self, vm: &mut Vm, amount: u64) -> Result<BigInt> {
        if amount >= self.bits() {
            return Ok(BigInt::from_u128(vm, true, self.is_negative().into()));
        }
        let ((dropped, kept), bits) = (self.magnitude().split_at(amount as usize / 64), amount as u32 % 64);
        let rounds_away = self.is_negative() && (kept[0].trailing_zeros() < bits || dropped.iter().any(|&it| it != 0));
        BigInt::build(vm, self.is_negative(), kept.len() + 1, |out| {
            limbs::shift_right(out, kept, bits);
            out[kept.len()] = 0;
            if rounds_away {
                limbs::increment(out);
            }
        })
    }

    /// The limbs in two's complement, without end.
    #[inline]
    fn complement(self) -> impl Iterator<Item = u64> {
        let (flip, mut carry) = (if self.is_negative() { u64::MAX } else { 0 }, self.is_negative());
        self.limbs().chain(std::iter::repeat(0)).map(move |mut limb| {
            (limb, carry) = (limb ^ flip).overflowing_add(carry.into());
            limb
        })
    }

    #[inline]
    fn bitwise(self, vm: &mut Vm, right: BigInt, combine: impl Fn(u64, u64) -> u64) -> Result<BigInt> {
        let negative = combine(self.is_negative().into(), right.is_negative().into()) == 1;
        let longest = self.magnitude().len().max(right.magnitude().len()) + usize::from(negative);
        // The result of masking is no longer than the mask.
        let masks = [self, right].into_iter().filter(|it| combine(0, 1) == 0 && !it.is_negative());
        let length = masks.map(|mask| mask.magnitude().len()).min().unwrap_or(longest);
        BigInt::build(vm, negative, length, |out| {
            for ((out, left), right) in out.iter_mut().zip(self.complement()).zip(right.complement()) {
                *out = combine(left, right);
            }
            if negative {
                limbs::negate(out);
            }
        })
    }

    /// The value modulo 2 to the power of `bits`, read as a signed or an unsigned integer of that width.
    pub fn wrap_to(self, vm: &mut Vm, bits: u64, signed: bool) -> Result<BigInt> {
        if let 1..=64 = bits {
            let (top, spare) = (self.low_bits() << (64 - bits), 64 - bits);
            return Ok(BigInt::from_i128(
                vm,
                if signed { (top as i64 >> spare).into() } else { (top >> spare).into() },
            ));
        } else if bits == 0 {
            return Ok(BigInt::from_i128(vm, 0));
        } else if bits > self.bits() && (signed || !self.is_negative()) {
            return Ok(self);
        }
        let (top, top_bit) = ((bits as usize - 1) / 64, (bits - 1) % 64);
        let negative = signed && self.complement().nth(top).is_some_and(|limb| limb >> top_bit & 1 == 1);
        BigInt::build(vm, negative, top + 1, |out| {
            out.iter_mut().zip(self.complement()).for_each(|(out, limb)| *out = limb);
            if negative {
                limbs::negate(out);
            }
            out[top] &= u64::MAX >> (63 - top_bit);
        })
    }
}

/// Whether a value is negative, and its magnitude.
type Signed<'a> = (bool, &'a [u64]);

fn sum(vm: &mut Vm, left: Signed, right: Signed) -> Result<BigInt> {
    let ((negative, big), (_, small)) =
        if limbs::compare(left.1, right.1).is_lt() { (right, left) } else { (left, right) };
    if left.0 == right.0 {
        BigInt::build(vm, negative, big.len() + 1, |out| limbs::add(out, big, small))
    } else {
        BigInt::build(vm, negative, big.len(), |out| limbs::subtract(out, big, small))
    }
}
