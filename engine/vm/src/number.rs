//! Numbers to and from text, and the arithmetic in which JavaScript differs from Rust.

use crate::{JsString, Units, Vm};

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
    if exponent.is_nan() || (base.abs() == 1.0 && exponent.is_infinite()) { f64::NAN } else { base.powf(exponent) }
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
    let string = JsString::short(vm, itoa::Buffer::new().format(index).as_bytes());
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
    JsString::short(vm, ryu_js::Buffer::new().format(number).as_bytes())
}

/// Whether a unit is white space or a line terminator.
#[inline]
pub fn is_space(unit: u16) -> bool {
    matches!(unit, 9..=13 | 32 | 0xa0 | 0x1680 | 0x2000..=0x200a | 0x2028 | 0x2029 | 0x202f | 0x205f | 0x3000 | 0xfeff)
}

pub fn trim(units: Units) -> Units {
    let start = units.iter().position(|unit| !is_space(unit)).unwrap_or(units.len());
    units.slice(start..units.iter().rposition(|unit| !is_space(unit)).map_or(start, |last| last + 1))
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
pub fn from_binary_digits(digits: impl Iterator<Item = u32>, radix: u32) -> f64 {
    let (mut leading, mut dropped) = (0u64, 0);
    for digit in digits {
        if leading >> 58 == 0 {
            leading = leading * u64::from(radix) + u64::from(digit);
        } else {
            // The lowest bit is below the rounding position, and remembers that something was left.
            leading |= u64::from(digit != 0);
            dropped = (dropped + radix.ilog2() as i32).min(2000);
        }
    }
    leading as f64 * 2f64.powi(dropped)
}

/// `StringToNumber`
pub fn from_string(units: Units) -> f64 {
    let units = trim(units);
    if let Some(radix) = radix_prefix(units) {
        let digits = units.slice(2..).iter().map(|unit| char::from_u32(unit.into())?.to_digit(radix));
        let valid = units.len() > 2 && digits.clone().all(|digit| digit.is_some());
        return if valid { from_binary_digits(digits.flatten(), radix) } else { f64::NAN };
    }
    let parse = |text: &str| match text.strip_prefix(['+', '-']).unwrap_or(text).as_bytes() {
        [] if text.is_empty() => Some(0.0),
        // Rust would also take "inf" and "nan", in any case.
        b"Infinity" | [b'0'..=b'9' | b'.', ..] => text.parse().ok(),
        _ => None,
    };
    match units {
        Units::Latin1(bytes) => str::from_utf8(bytes).ok().and_then(parse),
        Units::Utf16(_) => units.fits_latin1().then(|| parse(&units.to_string())).flatten(),
    }
    .unwrap_or(f64::NAN)
}
