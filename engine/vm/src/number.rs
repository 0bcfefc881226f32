//! Numbers to and from text, and the arithmetic in which JavaScript differs from Rust.

use crate::{JsString, Result, Units, Vm};

/// `ToInt32`
#[inline(always)]
pub fn to_int32(number: f64) -> i32 {
    if number.abs() < (1u64 << 63) as f64 {
        // SAFETY: the number is finite and in range.
        return unsafe { number.to_int_unchecked::<i64>() } as i32;
    }
    let shift = (number.to_bits() >> 52 & 0x7ff) - 1075;
    let magnitude = if shift < 32 { (number.to_bits() << shift) as i32 } else { 0 };
    if number < 0.0 { magnitude.wrapping_neg() } else { magnitude }
}

/// `Number::exponentiate`
#[inline]
pub fn power(base: f64, exponent: f64) -> f64 {
    if exponent == 2.0 {
        base * base
    } else if exponent.is_nan() || (base.abs() == 1.0 && exponent.is_infinite()) {
        f64::NAN
    } else {
        base.powf(exponent)
    }
}

/// `Number::remainder`
#[inline]
pub fn remainder(left: f64, right: f64) -> f64 {
    // Whole numbers past int32 are common, in hashes and random generators, and `fmod` takes a step for each bit.
    let (whole_left, whole_right) = (left as i64, right as i64);
    if whole_left > 0
        && whole_left < i64::MAX
        && whole_right > 0
        && (whole_left as f64, whole_right as f64) == (left, right)
    {
        return (whole_left % whole_right) as f64;
    }
    left % right
}

pub fn index_to_string(vm: &mut Vm, index: u32) -> JsString {
    let string = match i32::try_from(index) {
        Ok(int) => JsString::from_int32(vm, int),
        Err(_) => JsString::short(vm, itoa::Buffer::new().format(index).as_bytes()),
    };
    if string.len() > 1 && index != u32::MAX {
        string.0.init(JsString::KEY, crate::Key::index(index).word());
    }
    string
}

/// `Number::toString` in base ten.
pub fn to_string(vm: &mut Vm, number: f64) -> JsString {
    if f64::from(number as u32) == number {
        return index_to_string(vm, number as u32);
    }
    with_text(number, |text| JsString::short(vm, text))
}

/// Hands the text of a number in base ten to `take`.
#[inline]
pub(crate) fn with_text<T>(number: f64, take: impl FnOnce(&[u8]) -> T) -> T {
    let (mut whole, mut short, mut long) = (itoa::Buffer::new(), [0; 20], ryu_js::Buffer::new());
    take(if f64::from(number as i32) == number {
        whole.format(number as i32).as_bytes()
    } else {
        short_decimal(number, &mut short).unwrap_or_else(|| long.format(number).as_bytes())
    })
}

/// The text of a number with up to 11 digits before the point and 1 to 4 after it, as prices have. No two decimals of
/// 15 digits round to the same number, so one that rounds to it is its shortest text.
#[inline]
fn short_decimal(number: f64, buffer: &mut [u8; 20]) -> Option<&[u8]> {
    const SCALE: i64 = 10_000;
    const POINT: usize = 15;
    let scaled = (number.abs() * SCALE as f64 + 0.5) as i64;
    let (mut whole, fraction, mut start) = (scaled / SCALE, scaled % SCALE, POINT);
    if scaled >= 10i64.pow(15) || fraction == 0 || scaled as f64 / SCALE as f64 != number.abs() {
        return None;
    }
    buffer[POINT] = b'.';
    buffer[POINT + 1..].copy_from_slice(&[1000, 100, 10, 1].map(|unit| b'0' + (fraction / unit % 10) as u8));
    let end = buffer.len() - [10, 100, 1000].iter().filter(|&&unit| fraction % unit == 0).count();
    loop {
        start -= 1;
        (buffer[start], whole) = (b'0' + (whole % 10) as u8, whole / 10);
        if whole == 0 {
            buffer[start - 1] = b'-';
            return Some(&buffer[start - usize::from(number < 0.0)..end]);
        }
    }
}

/// Whether a unit is white space or a line terminator.
#[inline]
pub fn is_space(unit: u16) -> bool {
    matches!(unit, 9..=13 | 32 | 0xa0 | 0x1680 | 0x2000..=0x200a | 0x2028 | 0x2029 | 0x202f | 0x205f | 0x3000 | 0xfeff)
}

#[inline]
pub fn trim<'a>(vm: &Vm, units: Units<'a>) -> Result<Units<'a>> {
    trim_end(vm, units.split_while(vm, is_space)?.1)
}

#[inline]
pub fn trim_end<'a>(vm: &Vm, mut units: Units<'a>) -> Result<Units<'a>> {
    while units.get(units.len().wrapping_sub(1)).is_some_and(is_space) {
        vm.check_termination()?;
        units = units.slice(..units.len() - 1);
    }
    Ok(units)
}

/// The radix that a `0x`, `0o` or `0b` prefix gives.
pub fn radix_prefix(units: Units) -> Option<u32> {
    match (units.get(0)?, units.get(1)? | 0x20) {
        (0x30, 0x78) => Some(16),
        (0x30, 0x6f) => Some(8),
        (0x30, 0x62) => Some(2),
        _ => None,
    }
}

/// The correctly rounded value of digits in a radix that is a power of two.
fn from_binary_digits(digits: impl Iterator<Item = u32>, radix: u32) -> f64 {
    let (mut leading, mut dropped) = (0u64, 0);
    for digit in digits {
        if leading >> 58 == 0 {
            leading = leading * u64::from(radix) + u64::from(digit);
        } else {
            // The lowest bit is below the rounding position, and remembers that something was left.
            leading |= u64::from(digit != 0);
            dropped = (dropped + u64::from(radix.ilog2())).min(1024);
        }
    }
    leading as f64 * f64::from_bits((1023 + dropped) << 52)
}

/// The value of at most 19 decimal digits.
#[inline]
pub fn small_integer(units: Units) -> Option<u64> {
    let append = |value: u64, unit: u16| (unit.wrapping_sub(0x30) < 10).then(|| value * 10 + u64::from(unit - 0x30));
    match units {
        _ if units.len() > 19 => None,
        Units::Latin1(bytes) => bytes.iter().try_fold(0, |value, &byte| append(value, byte.into())),
        Units::Utf16(units) => units.iter().copied().try_fold(0, append),
    }
}

/// The digits of a radix that the units start with, and the rest.
#[inline]
pub fn split_digits<'a>(vm: &Vm, units: Units<'a>, radix: u32) -> Result<(Units<'a>, Units<'a>)> {
    units.split_while(vm, |unit| digit_value(unit) < radix)
}

#[inline]
pub(crate) fn without_leading_zeros<'a>(vm: &Vm, digits: Units<'a>) -> Result<Units<'a>> {
    Ok(digits.split_while(vm, |unit| unit == 0x30)?.1)
}

/// Whether the units start with a minus sign, and what follows any sign.
#[inline]
pub fn split_sign(units: Units) -> (bool, Units) {
    match units.get(0) {
        Some(sign @ (0x2b | 0x2d)) => (sign == 0x2d, units.slice(1..)),
        _ => (false, units),
    }
}

/// More digits than this overflow in any radix, and after the point they only break a tie in rounding.
const MAX_DIGITS: usize = 1100;

/// The value of digits of a radix, or NaN if there are none.
pub fn from_digits(vm: &Vm, digits: Units, radix: u32) -> Result<f64> {
    let significant = without_leading_zeros(vm, digits)?;
    let values = significant.iter().map(digit_value);
    Ok(match radix {
        _ if digits.is_empty() => f64::NAN,
        _ if significant.len() > MAX_DIGITS => f64::INFINITY,
        10 => small_integer(significant).map_or_else(|| from_short_decimal(significant), |integer| integer as f64),
        _ if radix.is_power_of_two() => from_binary_digits(values, radix),
        _ => values.fold(0.0, |value, digit| value * f64::from(radix) + f64::from(digit)),
    })
}

/// `StringToNumber`
pub fn from_string(vm: &Vm, units: Units) -> Result<f64> {
    if let Some(integer) = small_integer(units) {
        return Ok(integer as f64);
    }
    let units = trim(vm, units)?;
    if let Some(radix) = radix_prefix(units) {
        let (digits, rest) = split_digits(vm, units.slice(2..), radix)?;
        return if rest.is_empty() { from_digits(vm, digits, radix) } else { Ok(f64::NAN) };
    }
    if units.len() <= MAX_DIGITS { Ok(from_short_decimal(units)) } else { from_long_decimal(vm, units) }
}

/// The value of a decimal literal with an optional sign, or NaN. It cannot be interrupted.
pub(crate) fn from_short_decimal(units: Units) -> f64 {
    let parse = |text: &str| match text.strip_prefix(['+', '-']).unwrap_or(text).as_bytes() {
        [] if text.is_empty() => Some(0.0),
        // Rust would also take "inf" and "nan", in any case.
        b"Infinity" | [b'0'..=b'9' | b'.', ..] => text.parse().ok(),
        _ => None,
    };
    match units {
        Units::Latin1(bytes) => str::from_utf8(bytes).ok().and_then(parse),
        Units::Utf16(_) => parse(&units.to_string()),
    }
    .unwrap_or(f64::NAN)
}

/// Reads a long literal by way of a short one that rounds alike.
#[cold]
fn from_long_decimal(vm: &Vm, units: Units) -> Result<f64> {
    let (negative, units) = split_sign(units);
    let (whole, rest) = split_digits(vm, units, 10)?;
    let (fraction, mut rest) = split_digits(vm, rest.slice(usize::from(rest.get(0) == Some(0x2e))..), 10)?;
    let mut exponent = 0.0;
    if rest.get(0).is_some_and(|unit| unit | 0x20 == 0x65) {
        let (negative, unsigned) = split_sign(rest.slice(1..));
        let (digits, after) = split_digits(vm, unsigned, 10)?;
        (exponent, rest) = (from_digits(vm, digits, 10)? * if negative { -1.0 } else { 1.0 }, after);
    }
    if !rest.is_empty() || exponent.is_nan() || whole.len() + fraction.len() == 0 {
        return Ok(f64::NAN);
    }
    let whole = without_leading_zeros(vm, whole)?;
    let kept = if whole.is_empty() { without_leading_zeros(vm, fraction)? } else { fraction };
    let exponent = (exponent + whole.len() as f64 - (fraction.len() - kept.len()) as f64).clamp(-9999.0, 9999.0);
    let (mut digits, mut is_exact) = (String::new(), true);
    for part in [whole, kept] {
        let room = part.len().min(MAX_DIGITS - digits.len());
        digits += &part.slice(..room).to_string();
        is_exact &= without_leading_zeros(vm, part.slice(room..))?.is_empty();
    }
    let text = format!("{}.{digits}{}e{exponent}", if negative { "-" } else { "" }, u8::from(!is_exact));
    Ok(from_short_decimal(text.as_bytes().into()))
}

/// The bits of the nearest half-precision number.
#[inline]
pub fn to_half(number: f64) -> u16 {
    let (sign, magnitude) = ((number.to_bits() >> 48) as u16 & 0x8000, number.abs());
    if magnitude.is_nan() {
        return 0x7e00;
    } else if magnitude >= 65520.0 {
        return sign | 0x7c00;
    }
    // Adding a power of two 42 places up rounds to the last place that a half keeps, and leaves the count of those.
    let exponent = (magnitude.to_bits() >> 52).max(1023 - 14);
    let steps = (magnitude + f64::from_bits((exponent + 42) << 52)).to_bits() as u16;
    sign | ((((exponent - (1023 - 14)) as u16) << 10) + steps)
}

#[inline]
pub fn from_half(bits: u16) -> f64 {
    let (exponent, fraction) = (u64::from(bits >> 10 & 31), bits & 0x3ff);
    let magnitude = match (exponent, fraction) {
        (0, _) => f64::from(fraction) / f64::from(1 << 24),
        (31, 0) => f64::INFINITY,
        (31, _) => f64::NAN,
        _ => f64::from_bits((exponent + 1023 - 15) << 52 | u64::from(fraction) << 42),
    };
    if bits >> 15 == 0 { magnitude } else { -magnitude }
}

/// The magnitude of a finite number as a whole significand and the power of two that it is multiplied by.
#[inline]
pub fn decompose(number: f64) -> (u64, i32) {
    let (exponent, fraction) = ((number.to_bits() >> 52 & 0x7ff) as i32, number.to_bits() & ((1 << 52) - 1));
    if exponent == 0 { (fraction, -1074) } else { (fraction | 1 << 52, exponent - 1075) }
}

/// The value of a digit in radix 36, or more than 35 for any other unit.
#[inline]
pub fn digit_value(unit: u16) -> u32 {
    match unit {
        0x30..=0x39 => u32::from(unit) - 0x30,
        _ => u32::from((unit | 0x20).wrapping_sub(0x61)) + 10,
    }
}

/// The characters of the digits in radix 36.
pub const DIGITS: &[u8; 36] = b"0123456789abcdefghijklmnopqrstuvwxyz";

#[cfg(test)]
mod tests {
    #[test]
    fn short_texts_are_the_shortest() {
        let digits = (0..20_000u64).map(|step| step.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (step % 64));
        let numbers = digits.flat_map(|digits| [1.0, -10.0, 100.0, -1e3, 1e4, 1e5].map(|scale| digits as f64 / scale));
        for number in numbers.chain([-0.0, f64::NAN, f64::INFINITY, 1e-7, i32::MIN.into(), 99_999_999_999.999_9]) {
            super::with_text(number, |text| assert_eq!(text, ryu_js::Buffer::new().format(number).as_bytes()));
        }
    }
}
