//! BigInts to and from digits. Long ones are split at a power of the radix, so the work is that of multiplication.

use super::{BigInt, limbs, too_big};
use crate::number::{self, DIGITS, digit_value};
use crate::operators::Binary;
use crate::{JsString, Result, Units, Vm};

/// Up to this many limbs, digits are converted one limb's worth at a time.
const DIRECT_LIMBS: usize = 24;

/// A radix, and the powers at which its numerals are split.
struct Radix {
    radix: u32,
    /// The number of digits that a limb is sure to hold.
    digits: usize,
    /// The radix to the power of `digits << level`, once that is known.
    powers: [Option<BigInt>; 16],
}

impl Radix {
    fn new(radix: u32) -> Radix {
        Radix { radix, digits: if radix == 10 { 19 } else { u64::MAX.ilog(radix.into()) as usize }, powers: [None; _] }
    }

    fn limb_power(&self) -> u64 {
        u64::from(self.radix).pow(self.digits as u32)
    }

    fn power(&mut self, vm: &mut Vm, level: usize) -> Result<BigInt> {
        let power = match (self.powers[level], level) {
            (Some(known), _) => known,
            (None, 0) => BigInt::from_i128(vm, self.limb_power().into()),
            (None, _) => self.power(vm, level - 1).and_then(|root| root.binary(vm, Binary::Multiply, root))?,
        };
        Ok(*self.powers[level].insert(power))
    }

    /// The level whose power splits a numeral of some length near its middle, and the length of the low part.
    fn split(&self, length: usize) -> (usize, usize) {
        let level = (length * 2 / 3 / self.digits).max(1).ilog2() as usize;
        (level, self.digits << level)
    }

    /// Reads decimal digits.
    fn read(&mut self, vm: &mut Vm, digits: Units) -> Result<BigInt> {
        if digits.len() <= self.digits * DIRECT_LIMBS {
            let (groups, power) = (digits.len().div_ceil(self.digits), self.limb_power());
            return BigInt::build(vm, false, groups, |out| {
                for group in 0..groups {
                    let end = digits.len() - (groups - 1 - group) * self.digits;
                    let mut carry =
                        number::small_integer(digits.slice(end.saturating_sub(self.digits)..end)).unwrap_or(0);
                    out[..group].iter_mut().for_each(|limb| (*limb, carry) = limb.carrying_mul(power, carry));
                    out[group] = carry;
                }
            });
        }
        let (level, low) = self.split(digits.len());
        let middle = digits.len() - low;
        let (high, low) = (self.read(vm, digits.slice(..middle))?, self.read(vm, digits.slice(middle..))?);
        let power = self.power(vm, level)?;
        high.binary(vm, Binary::Multiply, power)?.binary(vm, Binary::Add, low)
    }

    /// Writes the digits of a magnitude at the end of `out`, which is full of zero digits.
    fn write(&mut self, vm: &mut Vm, value: BigInt, out: &mut [u8]) -> Result<()> {
        let magnitude = value.magnitude();
        if self.radix.is_power_of_two() {
            let (bits, limb) = (self.radix.ilog2() as usize, |at| u128::from(magnitude.get(at).copied().unwrap_or(0)));
            for (out, at) in out.iter_mut().rev().zip((0..).step_by(bits)) {
                *out = DIGITS
                    [(((limb(at / 64 + 1) << 64 | limb(at / 64)) >> (at % 64)) as u32 & (self.radix - 1)) as usize];
            }
        } else if magnitude.len() <= DIRECT_LIMBS {
            let (mut rest, mut length, power) = ([0; DIRECT_LIMBS], magnitude.len(), self.limb_power());
            rest[..length].copy_from_slice(magnitude);
            for group in out.rchunks_mut(self.digits) {
                let dividend = rest;
                let limb = limbs::divide_by_limb(&dividend[..length], power, |index, limb| rest[index] = limb);
                length = limbs::trimmed(&rest[..length]).len();
                self.write_limb(limb, group);
            }
        } else {
            let (level, low) = self.split(out.len());
            let (power, (high_digits, low_digits)) = (self.power(vm, level)?, out.split_at_mut(out.len() - low));
            let high = value.binary(vm, Binary::Divide, power)?;
            let taken = high.binary(vm, Binary::Multiply, power)?;
            let low = value.binary(vm, Binary::Subtract, taken)?;
            self.write(vm, high, high_digits)?;
            self.write(vm, low, low_digits)?;
        }
        Ok(())
    }

    fn write_limb(&self, mut limb: u64, out: &mut [u8]) {
        if self.radix == 10 {
            let mut buffer = itoa::Buffer::new();
            let (digits, length) = (buffer.format(limb).as_bytes(), out.len());
            return out[length - digits.len()..].copy_from_slice(digits);
        }
        for out in out.iter_mut().rev() {
            *out = DIGITS[(limb % u64::from(self.radix)) as usize];
            limb /= u64::from(self.radix);
        }
    }
}

impl BigInt {
    /// `StringToBigInt`
    pub fn from_string(vm: &mut Vm, string: JsString) -> Result<Option<BigInt>> {
        let units = string.units(vm).and_then(|units| number::trim(vm, units))?;
        let (radix, (negative, digits)) = match number::radix_prefix(units) {
            Some(radix) => (radix, (false, units.slice(2..))),
            None => (10, number::split_sign(units)),
        };
        if (digits.is_empty() && !units.is_empty()) || !number::split_digits(vm, digits, radix)?.1.is_empty() {
            return Ok(None);
        }
        let digits = number::without_leading_zeros(vm, digits)?;
        if digits.len().saturating_sub(1) as u64 * u64::from(radix.ilog2()) >= BigInt::MAX_BITS {
            return Err(too_big(vm));
        }
        let value =
            if radix == 10 { Radix::new(10).read(vm, digits)? } else { from_bit_groups(vm, digits, radix.ilog2())? };
        if negative { BigInt::from_limbs(vm, true, value.magnitude()).map(Some) } else { Ok(Some(value)) }
    }

    pub fn to_string(self, vm: &mut Vm, radix: u32) -> Result<JsString> {
        if let Some(small) = self.as_i128().filter(|_| radix == 10) {
            return Ok(JsString::short(vm, itoa::Buffer::new().format(small).as_bytes()));
        }
        // There is room for the sign, and for the error of the estimate.
        let mut text = vec![b'0'; (self.bits() as f64 / f64::from(radix).log2()) as usize + 3];
        Radix::new(radix).write(vm, self, &mut text)?;
        let mut start = text.iter().position(|&digit| digit != b'0').unwrap_or(text.len() - 1);
        if self.is_negative() {
            start -= 1;
            text[start] = b'-';
        }
        JsString::from_units(vm, &text[start..])
    }
}

/// Reads digits that each stand for some bits.
fn from_bit_groups(vm: &mut Vm, digits: Units, bits: u32) -> Result<BigInt> {
    BigInt::build(vm, false, digits.len() * bits as usize / 64 + 1, |out| {
        let (mut pending, mut count, mut filled) = (0u128, 0, 0);
        for unit in digits.iter().rev() {
            (pending, count) = (pending | u128::from(digit_value(unit)) << count, count + bits);
            if count >= 64 {
                (out[filled], pending, count) = (pending as u64, pending >> 64, count - 64);
                filled += 1;
            }
        }
        out[filled] = pending as u64;
    })
}
