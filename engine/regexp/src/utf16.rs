//! Surrogate pairs, for text that may hold lone surrogates too.

#[inline]
pub(crate) fn is_lead(unit: u32) -> bool {
    unit & !0x3FF == 0xD800
}

#[inline]
pub(crate) fn is_trail(unit: u32) -> bool {
    unit & !0x3FF == 0xDC00
}

#[inline]
pub(crate) fn combine(lead: u32, trail: u32) -> u32 {
    0x1_0000 + ((lead & 0x3FF) << 10) + (trail & 0x3FF)
}

/// The one or two code units of a code point.
pub(crate) fn encode(c: u32) -> impl DoubleEndedIterator<Item = u16> {
    let units = match c.checked_sub(0x1_0000) {
        Some(offset) => [Some(0xD800 | offset >> 10), Some(0xDC00 | offset & 0x3FF)],
        None => [Some(c), None],
    };
    units.into_iter().flatten().map(|unit| unit as u16)
}
