//! Putting strings together: short results are copied flat, and long ones become ropes.

use super::JsString;
use crate::cell::{CellType, Kind};
use crate::shape::STRING_SHAPE;
use crate::{Result, Value, Vm, number};

/// The number of characters in an int32's text.
#[inline(always)]
pub(super) fn text_length(int: i32) -> usize {
    int.unsigned_abs().checked_ilog10().unwrap_or(0) as usize + 1 + usize::from(int < 0)
}

/// Writes in place, since copying digits that were just written to a buffer stalls the processor.
#[inline(always)]
pub(super) fn write_text(int: i32, text: &mut [u8]) {
    let mut rest = int.unsigned_abs();
    for digit in text.iter_mut().rev() {
        (*digit, rest) = (b'0' + (rest % 10) as u8, rest / 10);
    }
    if int < 0 {
        text[0] = b'-';
    }
}

/// The length of a string or of an int32's text, and whether it is wide.
#[inline(always)]
fn measure(part: Value) -> Option<(usize, bool)> {
    match part.as_int32() {
        Some(int) => Some((text_length(int), false)),
        None => part.as_string().map(|string| (string.len(), string.is_wide())),
    }
}

fn part_string(vm: &mut Vm, part: Value) -> JsString {
    part.as_int32().map_or_else(|| JsString::assume(part), |int| number::to_string(vm, int.into()))
}

impl JsString {
    #[inline]
    pub fn from_int32(vm: &mut Vm, int: i32) -> JsString {
        if let Ok(digit @ 0..10) = u8::try_from(int) {
            return super::names::character(b'0' + digit);
        }
        let (kind, words) = JsString::flat_layout(text_length(int), false);
        let string = JsString::flat(vm.alloc(kind, STRING_SHAPE, words), text_length(int));
        write_text(int, string.buffer());
        string
    }

    #[inline]
    pub fn concat(self, vm: &mut Vm, right: JsString) -> Result<JsString> {
        if self.is_empty() {
            return Ok(right);
        } else if right.is_empty() {
            return Ok(self);
        }
        let (length, wide) = (self.len() + right.len(), self.is_wide() || right.is_wide());
        if length < JsString::MIN_INDIRECT {
            return JsString::join_flat(vm, &[self.into(), right.into()], None, length, wide);
        }
        JsString::check_length(vm, length)?;
        Ok(JsString::indirect(vm, length, wide, self, right.into()))
    }

    /// Joins values that are all strings or int32s.
    #[inline]
    pub fn join(vm: &mut Vm, parts: &[Value]) -> Result<JsString> {
        let (mut length, mut longest, mut wide) = (0, 0, false);
        for &part in parts {
            let (more, is_wide) = measure(part).unwrap_or_default();
            (length, longest, wide) = (length + more, longest.max(more), wide | is_wide);
        }
        // Copying a long part again and again, as in s = `${s}…`, would take quadratic time.
        if length <= 128 * parts.len() && longest <= 256 {
            JsString::join_flat(vm, parts, None, length, wide)
        } else {
            JsString::join_long(vm, parts)
        }
    }

    /// Joins a few values with a separator, if they are all short strings or int32s.
    pub fn join_few(vm: &mut Vm, items: &[Value], separator: JsString) -> Option<Result<JsString>> {
        const MAX_ITEMS: usize = 256;
        const MAX_LENGTH: usize = 1 << 16;
        let (mut length, mut wide) =
            (separator.len() * items.len().checked_sub(1).filter(|&gaps| gaps < MAX_ITEMS)?, separator.is_wide());
        for &item in items {
            let (more, is_wide) = measure(item)?;
            (length, wide) = (length + more, wide | is_wide);
        }
        let separator = Some(separator.into()).filter(|_| !separator.is_empty());
        (length <= MAX_LENGTH).then(|| JsString::join_flat(vm, items, separator, length, wide))
    }

    /// Makes a rope with as few nodes as the long parts allow.
    #[inline(never)]
    fn join_long(vm: &mut Vm, parts: &[Value]) -> Result<JsString> {
        let is_short = |part: &Value| part.as_string().is_none_or(|string| string.len() <= 128);
        parts.chunk_by(|left, right| is_short(left) && is_short(right)).try_fold(JsString::empty(), |joined, run| {
            let more = if let &[only] = run { part_string(vm, only) } else { JsString::join(vm, run)? };
            joined.concat(vm, more)
        })
    }

    #[inline(always)]
    fn join_flat(
        vm: &mut Vm,
        parts: &[Value],
        separator: Option<Value>,
        length: usize,
        wide: bool,
    ) -> Result<JsString> {
        // Flat parts are copied by whole words, the last of which needs this much more room.
        let (kind, words) = JsString::flat_layout(length + if wide { 0 } else { 7 }, wide);
        let (joined, mut start) = (JsString::flat(vm.alloc_sized(kind, STRING_SHAPE, words)?, length), 0);
        for (index, &part) in parts.iter().enumerate() {
            if let Some(separator) = separator.filter(|_| index > 0) {
                start += joined.append(vm, start, separator, wide)?;
            }
            start += joined.append(vm, start, part, wide)?;
        }
        Ok(joined)
    }

    /// Writes a part of a string from [`JsString::join_flat`], and gives its length.
    #[inline(always)]
    fn append(self, vm: &mut Vm, start: usize, part: Value, wide: bool) -> Result<usize> {
        match part.as_int32() {
            Some(int) if !wide => {
                write_text(int, &mut self.buffer()[start..][..text_length(int)]);
                Ok(text_length(int))
            }
            None if !wide && JsString::assume(part).0.kind() == Kind::Latin1 => {
                Ok(self.write_words(start, JsString::assume(part)))
            }
            _ => self.write_part(vm, start, part),
        }
    }

    /// Copies a flat Latin-1 string with its padding, and gives its length.
    #[inline(always)]
    fn write_words(self, start: usize, part: JsString) -> usize {
        let (to, mut at) = (self.0.word(JsString::UNITS).cast::<u8>().wrapping_add(start), 0);
        while at < part.len() {
            // SAFETY: the part is padded to whole words, and this string has room for seven bytes past its end. A
            // volatile write keeps the loop from becoming a call.
            unsafe {
                let word = part.0.word(JsString::UNITS + at / 8).cast::<Unaligned>().read();
                to.add(at).cast::<Unaligned>().write_volatile(word);
            }
            at += 8;
        }
        part.len()
    }

    #[inline(never)]
    fn write_part(self, vm: &mut Vm, start: usize, part: Value) -> Result<usize> {
        let units = part_string(vm, part).units(vm)?;
        self.write(start, units);
        Ok(units.len())
    }
}

#[repr(C, packed)]
struct Unaligned(std::mem::MaybeUninit<u64>);
