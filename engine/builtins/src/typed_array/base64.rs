//! Base64 as the language defines it: white space is skipped, and decoding can stop at any whole chunk.

use super::text::Progress;
use windlass_vm::{Result, Vm};

pub struct Tables {
    digits: [u8; 64],
    /// The value of each Latin-1 unit, which is negative if that is no digit.
    values: [i8; 256],
}

pub type Alphabet = &'static Tables;

pub static STANDARD: Tables = Tables::ending_in(*b"+/");
pub static URL: Tables = Tables::ending_in(*b"-_");

impl Tables {
    const fn ending_in(last: [u8; 2]) -> Tables {
        let mut digits = *b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789  ";
        (digits[62], digits[63]) = (last[0], last[1]);
        let (mut values, mut value) = ([-1; _], 0);
        while value < 64 {
            values[digits[value] as usize] = value as i8;
            value += 1;
        }
        Tables { digits, values }
    }

    #[inline(always)]
    fn value(&self, unit: impl Into<u16>) -> i32 {
        self.values.get(usize::from(unit.into())).map_or(-1, |&value| value.into())
    }
}

/// What to do with a last chunk of fewer than four digits.
#[derive(Clone, Copy, PartialEq)]
pub enum LastChunk {
    Loose,
    Strict,
    Stop,
}

/// Pads if `out` has room for that.
pub fn encode(bytes: &[u8], alphabet: Alphabet, out: &mut [u8]) {
    let digits = |[a, b, c]: [u8; 3]| {
        let bits = u32::from_be_bytes([0, a, b, c]) as usize;
        [18, 12, 6, 0].map(|shift| alphabet.digits[bits >> shift & 63])
    };
    let (triples, rest) = bytes.as_chunks::<3>();
    let (whole, tail) = out.split_at_mut(4 * triples.len());
    whole.as_chunks_mut().0.iter_mut().zip(triples).for_each(|(chunk, &triple)| *chunk = digits(triple));
    if let [first, ..] = *rest {
        tail.copy_from_slice(&digits([first, rest.get(1).copied().unwrap_or(0), 0])[..tail.len()]);
        tail[rest.len() + 1..].fill(b'=');
    }
}

/// Decodes the chunks up to the first that is not four digits, and counts them.
#[inline]
fn decode_plain<Unit: Copy + Into<u16>>(text: &[Unit], alphabet: Alphabet, out: &mut [u8]) -> usize {
    let mut count = 0;
    for (&chunk, out) in text.as_chunks::<4>().0.iter().zip(out.as_chunks_mut::<3>().0).take(1 << 16) {
        let [a, b, c, d] = chunk.map(|unit| alphabet.value(unit));
        let bits @ 0.. = a << 18 | b << 12 | c << 6 | d else { break };
        *out = [(bits >> 16) as u8, (bits >> 8) as u8, bits as u8];
        count += 1;
    }
    count
}

const BAD_CHARACTER: &str = "Found a character that cannot be part of a valid base64 string.";
const BAD_END: &str = "The base64 input terminates with an incomplete chunk.";
const EXTRA_BITS: &str = "The base64 input terminates with non-zero padding bits.";

/// `FromBase64`. `out` has room for `limit` bytes, or else for all.
pub fn decode<Unit: Copy + Into<u16>>(
    vm: &Vm,
    text: &[Unit],
    alphabet: Alphabet,
    last: LastChunk,
    out: &mut [u8],
    limit: usize,
) -> Result<Progress> {
    let mut done = Progress::default();
    loop {
        vm.check_termination()?;
        let plain = decode_plain(&text[done.read..], alphabet, &mut out[done.written..]);
        (done.read, done.written) = (done.read + 4 * plain, done.written + 3 * plain);
        if done.written == limit {
            return Ok(done);
        }
        let units = text.iter().map(|&unit| unit.into()).enumerate().skip(done.read);
        // A long run of white space is cut short if the script is ended, which is reported below.
        let units = units.take_while(|_| vm.check_termination().is_ok());
        let mut units = units.filter(|&(_, unit)| !matches!(unit, 9 | 10 | 12 | 13 | 32)).peekable();
        let (mut bits, mut digits, mut end) = (0, 0, text.len());
        while let Some((at, unit)) = units.next_if(|&(_, unit)| digits < 4 && alphabet.value(unit) >= 0) {
            if digits > limit - done.written {
                return Ok(done);
            }
            (bits, digits, end) = (bits | alphabet.value(unit) << (18 - 6 * digits), digits + 1, at + 1);
        }
        let [_, triple @ ..] = bits.to_be_bytes();
        let (bytes, unused) = triple.split_at(digits.max(1) - 1);
        if digits < 4 {
            let padding = (digits.max(2)..4).take_while(|_| units.next_if(|&(_, unit)| unit == 0x3d).is_some()).count();
            done.error = match (digits, padding, last) {
                _ if units.peek().is_some() || (digits < 2 && padding > 0) => Some(BAD_CHARACTER),
                (0, ..) | (2.., 0, LastChunk::Loose) => None,
                _ if digits + padding == 4 => (last == LastChunk::Strict && unused[0] != 0).then_some(EXTRA_BITS),
                (_, _, LastChunk::Stop) => return Ok(done),
                _ => Some(BAD_END),
            };
            end = text.len();
        }
        vm.check_termination()?;
        if done.error.is_none() {
            out[done.written..][..bytes.len()].copy_from_slice(bytes);
            (done.read, done.written) = (end, done.written + bytes.len());
        }
        if digits < 4 {
            return Ok(done);
        }
    }
}
