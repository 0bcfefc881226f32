//! Bytes as pairs of hexadecimal digits.

use super::text::Progress;
use windlass_vm::{Result, Vm};

pub fn encode(bytes: &[u8], out: &mut [u8]) {
    let digit = |value: u8| value + if value < 10 { b'0' } else { b'a' - 10 };
    out.as_chunks_mut().0.iter_mut().zip(bytes).for_each(|(pair, byte)| *pair = [digit(byte >> 4), digit(byte & 15)]);
}

/// `FromHex`, which stops when `out` is full.
pub fn decode<Unit: Copy + Into<u16>>(vm: &Vm, text: &[Unit], out: &mut [u8]) -> Result<Progress> {
    let invalid =
        Progress { error: Some("Input string must contain hex characters in even length"), ..Progress::default() };
    let (pairs, []) = text.as_chunks::<2>() else { return Ok(invalid) };
    let is_digit = |unit: u16| (unit.wrapping_sub(0x30) < 10) | ((unit | 0x20).wrapping_sub(0x61) < 6);
    let is_valid = |pair: &[Unit; 2]| is_digit(pair[0].into()) & is_digit(pair[1].into());
    let value = |unit: Unit| (unit.into() as u8 & 15) + 9 * (unit.into() as u8 >> 6);
    let written = pairs.len().min(out.len());
    // Checking and converting in passes of their own, without branches, compiles to vector instructions.
    for (pairs, out) in pairs[..written].chunks(4096).zip(out.chunks_mut(4096)) {
        let all_valid = pairs.as_flattened().iter().fold(true, |all, &unit| all & is_digit(unit.into()));
        let valid = if all_valid { pairs.len() } else { pairs.iter().take_while(|pair| is_valid(pair)).count() };
        out.iter_mut().zip(&pairs[..valid]).for_each(|(byte, &[high, low])| *byte = value(high) << 4 | value(low));
        if !all_valid {
            return Ok(invalid);
        }
        vm.check_termination()?;
    }
    Ok(Progress { read: 2 * written, written, error: None })
}
