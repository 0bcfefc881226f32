//! Finding one string in another, in time linear in both. UTF-16 is searched as bytes, at even offsets.

use super::{clamped, receiver, widened};
use crate::regexp::is_regexp;
use memchr::memmem;
use std::num::Wrapping;
use std::ops::Range;
use windlass_vm::limits::PIECE;
use windlass_vm::string::same_bytes;
use windlass_vm::{Args, Completion, JsString, Result, Units, Value, Vm};

/// How often the first byte of a needle may mislead before a full searcher is worth setting up.
const FALSE_STARTS: usize = 4;
const NEAR_WORDS: usize = 2;

/// A string to look for in one haystack.
pub struct Search<'a> {
    haystack: &'a [u8],
    /// In the width of the haystack, or `None` if it has units that the haystack cannot hold.
    needle: Option<&'a [u8]>,
    /// The logarithm of the size of a unit.
    shift: u8,
}

impl<'a> Search<'a> {
    #[inline(always)]
    pub fn new(vm: &mut Vm, haystack: JsString, needle: JsString) -> Result<Search<'a>> {
        let (haystack, needle) = (haystack.units(vm)?, needle.units(vm)?);
        let needle = match (haystack, needle) {
            (Units::Utf16(_), _) => Some(widened(vm, needle)?.into()),
            (_, Units::Latin1(_)) => Some(needle),
            _ if !needle.needs_utf16(vm)? => Some(JsString::from_units(vm, needle)?.units(vm)?),
            _ => None,
        };
        Ok(Search {
            haystack: haystack.bytes(),
            needle: needle.map(Units::bytes),
            shift: matches!(haystack, Units::Utf16(_)).into(),
        })
    }

    fn is_aligned(&self, offset: usize) -> bool {
        offset & usize::from(self.shift) == 0
    }

    /// The first occurrence at or after `from`.
    #[inline(always)]
    pub fn find(&self, vm: &mut Vm, from: usize) -> Result<Option<usize>> {
        match (self.needle, self.haystack.get(from..)) {
            (Some(needle), Some(rest)) if self.shift == 0 && (needle.len()..=PIECE).contains(&rest.len()) => {
                Ok(find_bytes(rest, needle).map(|found| from + found))
            }
            _ => self.find_in_pieces(vm, from),
        }
    }

    fn find_in_pieces(&self, vm: &mut Vm, from: usize) -> Result<Option<usize>> {
        let (Some(needle), mut at) = (self.needle, from << self.shift) else { return Ok(None) };
        if needle.len() > PIECE {
            return self.find_long(vm, needle, at..self.haystack.len(), false);
        }
        while at + needle.len() <= self.haystack.len() {
            let end = self.haystack.len().min(at + PIECE + 2 * needle.len());
            match find_bytes(&self.haystack[at..end], needle) {
                Some(found) if self.is_aligned(at + found) => return Ok(Some((at + found) >> self.shift)),
                Some(found) => at += found + 1,
                None => at = end - needle.len() + 1,
            }
            vm.poll()?;
        }
        Ok(None)
    }

    /// The last occurrence at or before `from`.
    fn find_last(&self, vm: &mut Vm, from: usize) -> Result<Option<usize>> {
        let Some(needle) = self.needle else { return Ok(None) };
        let mut end = self.haystack.len().min((from << self.shift) + needle.len());
        if needle.len() > PIECE {
            return self.find_long(vm, needle, 0..end, true);
        }
        while end >= needle.len() {
            let start = end.saturating_sub(PIECE + 2 * needle.len());
            match memmem::rfind(&self.haystack[start..end], needle) {
                Some(found) if self.is_aligned(start + found) => return Ok(Some((start + found) >> self.shift)),
                found => end = start + found.unwrap_or(0) + needle.len() - 1,
            }
            vm.poll()?;
        }
        Ok(None)
    }

    /// Searches by a rolling hash, since just setting up a searcher for a long needle cannot be ended.
    #[cold]
    fn find_long(&self, vm: &Vm, needle: &[u8], within: Range<usize>, backwards: bool) -> Result<Option<usize>> {
        let haystack = self.haystack.get(within.clone()).unwrap_or_default();
        let Some(last) = haystack.len().checked_sub(needle.len()) else { return Ok(None) };
        let byte =
            |bytes: &[u8], at: usize| Wrapping(u64::from(bytes[if backwards { bytes.len() - 1 - at } else { at }]));
        let (base, [mut wanted, mut hash, mut weight]) = (Wrapping(vm.hash_seed | 1), [0, 0, 1].map(Wrapping));
        for at in 0..needle.len() {
            (wanted, hash, weight) =
                (wanted * base + byte(needle, at), hash * base + byte(haystack, at), weight * base);
            vm.check_termination()?;
        }
        for passed in 0..=last {
            let start = if backwards { last - passed } else { passed };
            let candidate = Units::Latin1(&haystack[start..][..needle.len()]);
            if hash == wanted && self.is_aligned(start) && candidate.equals(vm, needle.into())? {
                return Ok(Some((within.start + start) >> self.shift));
            } else if passed < last {
                hash = hash * base + byte(haystack, passed + needle.len()) - weight * byte(haystack, passed);
            }
            vm.check_termination()?;
        }
        Ok(None)
    }
}

#[inline]
fn find_bytes(haystack: &[u8], needle: &[u8]) -> Option<usize> {
    let [first, rest @ ..] = needle else { return Some(0) };
    let starts = &haystack[..haystack.len() - rest.len()];
    let mut at = 0;
    for _ in 0..FALSE_STARTS {
        at += find_byte(&starts[at..], *first)?;
        let candidate = &haystack[at + 1..][..rest.len()];
        if same_bytes(candidate, rest) {
            return Some(at);
        }
        at += 1;
    }
    memmem::find(&haystack[at..], needle).map(|found| at + found)
}

/// Separators are mostly near, so the first bytes are tested as words before a vector search is set up.
#[inline]
fn find_byte(haystack: &[u8], byte: u8) -> Option<usize> {
    const ONES: u64 = u64::MAX / 255;
    let mut at = 0;
    for &word in haystack.as_chunks().0.iter().take(NEAR_WORDS) {
        let differences = u64::from_le_bytes(word) ^ (ONES * u64::from(byte));
        let zeros = differences.wrapping_sub(ONES) & !differences & ONES << 7;
        if zeros != 0 {
            return Some(at + zeros.trailing_zeros() as usize / 8);
        }
        at += 8;
    }
    let rest = &haystack[at..];
    Some(at + if rest.len() < 8 { rest.iter().position(|&other| other == byte) } else { memchr::memchr(byte, rest) }?)
}

fn index_value(index: Option<usize>) -> Value {
    index.map_or(Value::from(-1), Value::from)
}

pub fn index_of(vm: &mut Vm, this: Value, args: Args) -> Completion {
    let (string, needle) = (receiver(vm, this, "indexOf")?, args.get(0).to_string(vm)?);
    let from = clamped(vm, args.get(1), string.len(), 0)?;
    Search::new(vm, string, needle)?.find(vm, from).map(index_value)
}

pub fn last_index_of(vm: &mut Vm, this: Value, args: Args) -> Completion {
    let (string, needle) = (receiver(vm, this, "lastIndexOf")?, args.get(0).to_string(vm)?);
    let from = args.get(1).to_number(vm)?;
    let from = if from.is_nan() { string.len() } else { string.len().min(from as usize) };
    Search::new(vm, string, needle)?.find_last(vm, from).map(index_value)
}

/// The receiver and the first argument of a method that refuses regular expressions.
#[inline(always)]
fn operands(vm: &mut Vm, this: Value, args: Args, method: &str) -> Result<(JsString, JsString)> {
    let string = receiver(vm, this, method)?;
    if args.get(0).is_object() && is_regexp(vm, args.get(0))? {
        return Err(
            vm.type_error(format_args!("First argument to String.prototype.{method} must not be a regular expression"))
        );
    }
    Ok((string, args.get(0).to_string(vm)?))
}

pub fn includes(vm: &mut Vm, this: Value, args: Args) -> Completion {
    let (string, needle) = operands(vm, this, args, "includes")?;
    let from = clamped(vm, args.get(1), string.len(), 0)?;
    Ok(Search::new(vm, string, needle)?.find(vm, from)?.is_some().into())
}

pub fn starts_with(vm: &mut Vm, this: Value, args: Args) -> Completion {
    let (string, prefix) = operands(vm, this, args, "startsWith")?;
    let start = clamped(vm, args.get(1), string.len(), 0)?;
    string.has_at(vm, prefix, start).map(Value::from)
}

pub fn ends_with(vm: &mut Vm, this: Value, args: Args) -> Completion {
    let (string, suffix) = operands(vm, this, args, "endsWith")?;
    let end = clamped(vm, args.get(1), string.len(), string.len())?;
    Ok((suffix.len() <= end && string.has_at(vm, suffix, end - suffix.len())?).into())
}
