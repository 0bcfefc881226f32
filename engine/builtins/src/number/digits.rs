//! The digits of finite numbers that are not negative. Rounding is of the exact value, and a tie goes up.

use std::fmt::Write;
use windlass_vm::math;
use windlass_vm::number::{DIGITS, decompose};

/// ASCII on the stack.
pub struct Text<const CAPACITY: usize = 128> {
    bytes: [u8; CAPACITY],
    length: usize,
}

impl<const CAPACITY: usize> Text<CAPACITY> {
    pub fn new() -> Self {
        Text { bytes: [0; _], length: 0 }
    }

    #[inline]
    pub fn push(&mut self, bytes: &[u8]) {
        self.bytes[self.length..][..bytes.len()].copy_from_slice(bytes);
        self.length += bytes.len();
    }

    pub fn push_zeros(&mut self, count: usize) {
        (0..count).for_each(|_| self.push(b"0"));
    }
}

impl<const CAPACITY: usize> std::ops::Deref for Text<CAPACITY> {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.bytes[..self.length]
    }
}

impl<const CAPACITY: usize> Write for Text<CAPACITY> {
    fn write_str(&mut self, text: &str) -> std::fmt::Result {
        self.push(text.as_bytes());
        Ok(())
    }
}

/// Significant digits, and the power of ten of the first.
struct Decimal {
    digits: Text,
    exponent: i32,
}

impl Decimal {
    /// Reads a numeral, with or without an exponent.
    fn read(numeral: &[u8]) -> Decimal {
        let mut parts = numeral.split(|&byte| byte == b'e');
        let mantissa = parts.next().unwrap_or_default();
        let exponent = parts.next().and_then(|exponent| str::from_utf8(exponent).ok()?.parse().ok()).unwrap_or(0);
        let mut digits = Text::new();
        mantissa.split(|&byte| byte == b'.').for_each(|part| digits.push(part));
        let whole = mantissa.iter().take_while(|&&byte| byte != b'.').count();
        Decimal { digits, exponent: exponent + whole as i32 - 1 }
    }

    /// The digits that `toString` writes, without the zeros around them.
    fn shortest(number: f64) -> Decimal {
        let padded = Decimal::read(ryu_js::Buffer::new().format(number).as_bytes());
        let is_significant = |&digit: &u8| digit != b'0';
        let first = padded.digits.iter().position(is_significant).unwrap_or(0);
        let mut digits = Text::new();
        digits.push(&padded.digits[first..=padded.digits.iter().rposition(is_significant).unwrap_or(0)]);
        Decimal { digits, exponent: padded.exponent - first as i32 }
    }

    /// So many digits, of which the standard library rounds a tie to even.
    fn printed(number: f64, count: usize) -> Decimal {
        let mut text = <Text>::new();
        write!(text, "{number:.*e}", count - 1).expect("the text has room");
        Decimal::read(&text)
    }

    fn rounded(number: f64, count: usize) -> Decimal {
        // The power of ten of the first digit is this or the next.
        let guess = ((decompose(number).1 + 52) * 78_913) >> 18;
        for exponent in [guess, guess + 1] {
            let Some(whole) = scaled(number, count as i32 - 1 - exponent) else { break };
            let mut decimal = Decimal { digits: Text::new(), exponent };
            decimal.digits.push(itoa::Buffer::new().format(whole).as_bytes());
            if decimal.digits.len() == count {
                return decimal;
            }
        }
        let to_even = Decimal::printed(number, count);
        if !is_tie(number, to_even.exponent + 1 - count as i32) {
            return to_even;
        }
        let mut exact = Decimal::printed(number, count + 1);
        exact.round_to(count);
        exact
    }

    /// Keeps at most `count` digits.
    fn round_to(&mut self, count: usize) {
        let is_up = self.digits.get(count).is_some_and(|&next| next >= b'5');
        self.digits.length = self.digits.length.min(count);
        if is_up {
            let place = self.digits.iter().rposition(|&digit| digit != b'9');
            self.digits.bytes[place.map_or(0, |place| place + 1)..count].fill(b'0');
            self.digits.bytes[place.unwrap_or(0)] = place.map_or(b'1', |place| self.digits[place] + 1);
            self.exponent += i32::from(place.is_none());
            self.digits.length = self.digits.length.max(1);
        }
    }
}

/// The whole number nearest to a number times ten to the power of `places`, if that is easy to compute.
fn scaled(number: f64, places: i32) -> Option<u64> {
    let (significand, exponent) = decompose(number);
    let product = u128::from(significand) * u128::from(10u64.checked_pow(places.try_into().ok()?)?);
    product.checked_shr((-exponent - 1).try_into().ok()?)?.div_ceil(2).try_into().ok()
}

/// Whether a number is halfway between two multiples of ten to the power of `place`.
fn is_tie(number: f64, place: i32) -> bool {
    let (significand, exponent) = decompose(number);
    let divides = || 5u64.checked_pow(place as u32).is_some_and(|power| significand.is_multiple_of(power));
    number != 0.0 && exponent + significand.trailing_zeros() as i32 + 1 == place && (place <= 0 || divides())
}

impl<const CAPACITY: usize> Text<CAPACITY> {
    /// Writes digits whose first has the power of ten `exponent`.
    fn positional(&mut self, digits: &[u8], exponent: i32) {
        let whole = (exponent + 1).max(0) as usize;
        let (before, after) = digits.split_at(whole.min(digits.len()));
        self.push(before);
        self.push_zeros(whole.max(1) - before.len());
        if !after.is_empty() {
            self.push(b".");
            self.push_zeros((-exponent - 1).max(0) as usize);
            self.push(after);
        }
    }

    fn scientific(&mut self, decimal: &Decimal) {
        self.positional(&decimal.digits, 0);
        self.push(if decimal.exponent < 0 { b"e" } else { b"e+" });
        self.push(itoa::Buffer::new().format(decimal.exponent).as_bytes());
    }

    pub fn exponential(&mut self, number: f64, count: Option<usize>) {
        self.scientific(&count.map_or_else(|| Decimal::shortest(number), |count| Decimal::rounded(number, count)));
    }

    pub fn significant(&mut self, number: f64, count: usize) {
        match Decimal::rounded(number, count) {
            decimal if (-6..count as i32).contains(&decimal.exponent) => {
                self.positional(&decimal.digits, decimal.exponent)
            }
            decimal => self.scientific(&decimal),
        }
    }

    /// The number is less than 10²¹.
    pub fn fixed(&mut self, number: f64, fraction: usize) {
        if let Some(whole) = scaled(number, fraction as i32) {
            let mut buffer = itoa::Buffer::new();
            let digits = buffer.format(whole).as_bytes();
            return self.positional(digits, digits.len() as i32 - 1 - fraction as i32);
        }
        self.push(ryu_js::Buffer::new().format_to_fixed(number, fraction as u8).as_bytes());
    }

    pub fn whole(&mut self, mut number: u64, radix: u32) {
        let (start, radix) = (self.length, u64::from(radix));
        while number > 0 || self.length == start {
            let rest = if radix.is_power_of_two() { number >> radix.trailing_zeros() } else { number / radix };
            self.push(&[DIGITS[(number - rest * radix) as usize]]);
            number = rest;
        }
        self.bytes[start..self.length].reverse();
    }

    /// Writes as many digits as it takes to tell the number from its neighbours.
    pub fn in_radix(&mut self, number: f64, radix: u32) {
        let (base, mut whole) = (f64::from(radix), math::floor(number));
        let (mut rest, mut margin) = (number - whole, ((number.next_up() - number) / 2.0).max(f64::from_bits(1)));
        let mut fraction = Vec::new();
        while rest >= margin {
            (rest, margin) = (rest * base, margin * base);
            let digit = rest as u8;
            rest -= f64::from(digit);
            fraction.push(digit);
            if (rest > 0.5 || (rest == 0.5 && digit % 2 == 1)) && rest + margin > 1.0 {
                while fraction.pop_if(|digit| u32::from(*digit) + 1 == radix).is_some() {}
                fraction.last_mut().map_or_else(|| whole += 1.0, |digit| *digit += 1);
                break;
            }
        }
        // Digits beyond a double's precision are written as zeros. A power of two has no others there.
        let mut zeros = 0;
        while whole / base >= (1u64 << 53) as f64 {
            (whole, zeros) = (whole / base, zeros + 1);
        }
        self.whole(whole as u64, radix);
        self.push_zeros(zeros);
        if !fraction.is_empty() {
            self.push(b".");
            fraction.iter().for_each(|&digit| self.push(&[DIGITS[usize::from(digit)]]));
        }
    }
}

/// The shortest digits, rounded to at most three decimals, with commas between the thousands.
pub fn localized(number: f64) -> String {
    let (mut decimal, mut text) = (Decimal::shortest(number), Text::<320>::new());
    match usize::try_from(decimal.exponent + 4) {
        Ok(count) => decimal.round_to(count),
        Err(_) => decimal.digits.length = 0,
    }
    let significant = decimal.digits.iter().rposition(|&digit| digit != b'0').map_or(0, |last| last + 1);
    text.positional(&decimal.digits[..significant], decimal.exponent);
    group_thousands(&String::from_utf8_lossy(&text))
}

/// Puts commas between the thousands of a numeral.
pub fn group_thousands(numeral: &str) -> String {
    let (point, mut grouped) = (numeral.find('.').unwrap_or(numeral.len()), String::new());
    for (index, character) in numeral.char_indices() {
        if index < point && (point - index) % 3 == 0 && grouped.ends_with(|last: char| last.is_ascii_digit()) {
            grouped.push(',');
        }
        grouped.push(character);
    }
    grouped
}
