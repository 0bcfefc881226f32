//! Finds the runs of a string that read and write as they are, a word at a time.

use windlass_vm::limits::PIECE;
use windlass_vm::{Result, Units, Vm};

#[inline(always)]
pub fn is_space(unit: u16) -> bool {
    matches!(unit, 0x20 | 0x0a | 0x0d | 0x09)
}

pub trait Unit: Copy + Into<u16> {
    fn units(slice: &[Self]) -> Units<'_>;

    /// The number of units before the first quote, backslash, control character or surrogate.
    fn plain_run(slice: &[Self]) -> usize;
}

/// Like [`Unit::plain_run`]. A long search can be ended.
#[inline(always)]
pub fn plain_run<U: Unit>(vm: &Vm, units: &[U]) -> Result<usize> {
    #[cold]
    fn go_on<U: Unit>(vm: &Vm, units: &[U]) -> Result<usize> {
        let mut count = PIECE;
        loop {
            vm.check_termination()?;
            match U::plain_run(&units[count..units.len().min(count + PIECE)]) {
                PIECE => count += PIECE,
                more => return Ok(count + more),
            }
        }
    }
    match U::plain_run(&units[..units.len().min(PIECE)]) {
        PIECE => go_on(vm, units),
        count => Ok(count),
    }
}

#[inline(always)]
fn is_special(unit: u16) -> bool {
    matches!(unit, ..0x20 | 0x22 | 0x5c | 0xd800..0xe000)
}

impl Unit for u8 {
    #[inline(always)]
    fn units(slice: &[u8]) -> Units<'_> {
        Units::Latin1(slice)
    }

    #[inline(always)]
    fn plain_run(slice: &[u8]) -> usize {
        const EACH: u64 = u64::MAX / 0xff;
        // A borrow can mark a byte wrongly, but only after one that is marked rightly.
        let below = |word: u64, limit: u64| word.wrapping_sub(EACH * limit) & !word & (EACH * 0x80);
        let (words, rest) = slice.as_chunks();
        for (index, &bytes) in words.iter().enumerate() {
            let word = u64::from_le_bytes(bytes);
            let special = below(word, 0x20) | below(word ^ (EACH * 0x22), 1) | below(word ^ (EACH * 0x5c), 1);
            if special != 0 {
                return index * 8 + special.trailing_zeros() as usize / 8;
            }
        }
        words.len() * 8 + rest.iter().take_while(|&&byte| !is_special(byte.into())).count()
    }
}

impl Unit for u16 {
    #[inline(always)]
    fn units(slice: &[u16]) -> Units<'_> {
        Units::Utf16(slice)
    }

    #[inline]
    fn plain_run(slice: &[u16]) -> usize {
        let is_plain = |group: &&[u16; 8]| !group.iter().fold(false, |found, &unit| found | is_special(unit));
        let skipped = slice.as_chunks().0.iter().take_while(is_plain).count() * 8;
        skipped + slice[skipped..].iter().take_while(|&&unit| !is_special(unit)).count()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_byte_is_judged_alike_at_every_place() {
        for byte in 0..=u8::MAX {
            for place in 0..19 {
                let mut text = [b'a'; 19];
                text[place] = byte;
                let expected = if is_special(byte.into()) { place } else { text.len() };
                assert_eq!((u8::plain_run(&text), u16::plain_run(&text.map(u16::from))), (expected, expected));
            }
        }
    }
}
