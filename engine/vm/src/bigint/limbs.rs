//! Schoolbook arithmetic on magnitudes: slices of 64-bit limbs, least significant first.

use std::cmp::Ordering;

/// Leaves out leading zeros.
#[inline]
pub fn trimmed(mut limbs: &[u64]) -> &[u64] {
    while let [rest @ .., 0] = limbs {
        limbs = rest;
    }
    limbs
}

/// Orders trimmed magnitudes.
#[inline]
pub fn compare(left: &[u64], right: &[u64]) -> Ordering {
    left.len().cmp(&right.len()).then_with(|| left.iter().rev().cmp(right.iter().rev()))
}

/// Fills `out`, as long as `left`, by combining limbs under a carry, which it gives. `right` may be shorter.
#[inline(always)]
fn chain(out: &mut [u64], left: &[u64], right: &[u64], step: impl Fn(u64, u64, bool) -> (u64, bool)) -> bool {
    let ((out, out_rest), (left, left_rest)) = (out.split_at_mut(right.len()), left.split_at(right.len()));
    let ((out_blocks, out), (left_blocks, left)) = (out.as_chunks_mut::<4>(), left.as_chunks::<4>());
    let (right_blocks, right) = right.as_chunks::<4>();
    let mut carry = false;
    // Within a block the carry stays in the processor's flag.
    for ((out, left), right) in out_blocks.iter_mut().zip(left_blocks).zip(right_blocks) {
        (0..4).for_each(|index| (out[index], carry) = step(left[index], right[index], carry));
    }
    for ((out, &left), &right) in out.iter_mut().zip(left).zip(right) {
        (*out, carry) = step(left, right, carry);
    }
    for (out, &left) in out_rest.iter_mut().zip(left_rest) {
        (*out, carry) = step(left, 0, carry);
    }
    carry
}

/// `out` has one limb more than `left`, which is at least as long as `right`.
pub fn add(out: &mut [u64], left: &[u64], right: &[u64]) {
    out[left.len()] = chain(out, left, right, u64::carrying_add).into();
}

/// `out` is as long as `left`, which is not less than `right`.
pub fn subtract(out: &mut [u64], left: &[u64], right: &[u64]) {
    chain(out, left, right, u64::borrowing_sub);
}

/// Adds one, and drops the last carry.
pub fn increment(limbs: &mut [u64]) {
    for limb in limbs {
        *limb = limb.wrapping_add(1);
        if *limb != 0 {
            break;
        }
    }
}

/// Takes the two's complement.
pub fn negate(limbs: &mut [u64]) {
    limbs.iter_mut().for_each(|limb| *limb = !*limb);
    increment(limbs);
}

/// Adds a multiple of `left` to as many limbs of `out`, and gives the carry.
#[inline]
fn add_multiple(out: &mut [u64], left: &[u64], factor: u64) -> u64 {
    let mut carry = 0;
    for (out, &left) in out.iter_mut().zip(left) {
        (*out, carry) = left.carrying_mul_add(factor, *out, carry);
    }
    carry
}

/// `out` is as long as both together, and `right` is not empty.
pub fn multiply(out: &mut [u64], left: &[u64], right: &[u64]) {
    let mut carry = 0;
    for (out, &left) in out.iter_mut().zip(left) {
        (*out, carry) = left.carrying_mul(right[0], carry);
    }
    out[left.len()] = carry;
    for (row, &factor) in right.iter().enumerate().skip(1) {
        out[row + left.len()] = add_multiple(&mut out[row..], left, factor);
    }
}

/// Shifts by less than a limb, into as many limbs, and gives the bits that are left over.
pub fn shift_left(out: &mut [u64], limbs: &[u64], bits: u32) -> u64 {
    let mut carry = 0;
    for (out, &limb) in out.iter_mut().zip(limbs) {
        (*out, carry) = (limb << bits | carry, limb >> 1 >> (63 - bits));
    }
    carry
}

/// Shifts by less than a limb, into as many limbs.
pub fn shift_right(out: &mut [u64], limbs: &[u64], bits: u32) {
    let mut carry = 0;
    for (out, &limb) in out.iter_mut().zip(limbs).rev() {
        (*out, carry) = (limb >> bits | carry, limb << 1 << (63 - bits));
    }
}

/// A limb with its top bit set, and the reciprocal that turns division by it into multiplication (Möller and Granlund).
#[derive(Clone, Copy)]
struct Divisor(u64, u64);

impl Divisor {
    fn new(divisor: u64) -> Divisor {
        Divisor(divisor, ((u128::from(!divisor) << 64 | u128::from(u64::MAX)) / u128::from(divisor)) as u64)
    }

    /// The quotient and remainder of two limbs, of which the high one is less than the divisor.
    #[inline(always)]
    fn divide(self, high: u64, low: u64) -> (u64, u64) {
        let Divisor(divisor, reciprocal) = self;
        let estimate = u128::from(reciprocal) * u128::from(high) + (u128::from(high) << 64 | u128::from(low));
        let mut quotient = ((estimate >> 64) as u64).wrapping_add(1);
        let mut rest = low.wrapping_sub(quotient.wrapping_mul(divisor));
        if rest > estimate as u64 {
            (quotient, rest) = (quotient.wrapping_sub(1), rest.wrapping_add(divisor));
        }
        if rest >= divisor { (quotient + 1, rest - divisor) } else { (quotient, rest) }
    }
}

/// Divides by one limb, passes each limb of the quotient with its position to `put`, and gives the remainder.
#[inline]
pub fn divide_by_limb(limbs: &[u64], divisor: u64, mut put: impl FnMut(usize, u64)) -> u64 {
    let shift = divisor.leading_zeros();
    let (divisor, mut rest) = (Divisor::new(divisor << shift), 0);
    for (index, &limb) in limbs.iter().enumerate().rev() {
        let quotient;
        (quotient, rest) = divisor.divide(rest | limb >> 1 >> (63 - shift), limb << shift);
        put(index, quotient);
    }
    rest >> shift
}

/// Knuth's long division. `divisor` has at least two limbs and its top bit set, and the top limb of `dividend` is less
/// than its. The remainder is left in the low limbs of `dividend`, and the quotient in the others.
pub fn divide(dividend: &mut [u64], divisor: &[u64]) {
    let length = divisor.len();
    let (top, second) = (Divisor::new(divisor[length - 1]), divisor[length - 2]);
    for position in (0..dividend.len() - length).rev() {
        let (window, [high]) = dividend[position..=position + length].split_at_mut(length) else { unreachable!() };
        let mut guess = u64::MAX;
        if *high < top.0 {
            let rest;
            (guess, rest) = top.divide(*high, window[length - 1]);
            let too_big =
                u128::from(guess) * u128::from(second) > u128::from(rest) << 64 | u128::from(window[length - 2]);
            guess -= u64::from(too_big);
        }
        let mut owed = 0;
        for (limb, &part) in window.iter_mut().zip(divisor) {
            let (low, carry) = part.carrying_mul(guess, owed);
            (*limb, owed) = (limb.wrapping_sub(low), carry + u64::from(*limb < low));
        }
        while owed > *high {
            owed -= add_multiple(window, divisor, 1);
            guess -= 1;
        }
        *high = guess;
    }
}
