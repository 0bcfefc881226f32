//! The sum of any doubles, rounded once: a fixed-point number wide enough for all of them.

use windlass_vm::number;

/// The exponent of the smallest double.
const LOWEST: i32 = -1074;

pub struct ExactSum {
    /// Digits in base 2³², lowest first. They are so wide that carries can wait until the end.
    digits: [i128; 70],
    /// The sum of the zeros, infinities and NaNs.
    special: f64,
}

impl ExactSum {
    pub fn new() -> ExactSum {
        ExactSum { digits: [0; _], special: -0.0 }
    }

    #[inline]
    pub fn add(&mut self, number: f64) {
        if number == 0.0 || !number.is_finite() {
            self.special += number;
            return;
        }
        let (significand, exponent) = number::decompose(number);
        let position = (exponent - LOWEST) as usize;
        let term = i128::from(significand) << (position % 32);
        self.digits[position / 32] += if number < 0.0 { -term } else { term };
        self.special += 0.0;
    }

    /// Brings each digit into range, and tells whether the number is negative.
    fn carry(digits: &mut [i128]) -> bool {
        digits.iter_mut().fold(0, |carry, digit| {
            let sum = *digit + carry;
            *digit = sum & 0xffff_ffff;
            sum >> 32
        }) < 0
    }

    pub fn total(self) -> f64 {
        let mut digits = self.digits;
        let negative = ExactSum::carry(&mut digits);
        if negative {
            digits = self.digits.map(|digit| -digit);
            ExactSum::carry(&mut digits);
        }
        let top = digits.iter().rposition(|&digit| digit != 0).filter(|_| self.special.is_finite());
        let Some(top) = top else { return self.special };
        let (dropped, kept) = digits[..=top].split_at(top.saturating_sub(2));
        let leading = kept.iter().rev().fold(0, |leading, digit| leading << 32 | digit);
        let rounded = (leading | i128::from(dropped.iter().any(|&digit| digit != 0))) as f64;
        // The whole factor need not be a double.
        let root = 2f64.powi(16 * dropped.len() as i32 + LOWEST / 2);
        (if negative { -rounded } else { rounded }) * root * root
    }
}
