//! The map from instructions to the source. It is read only to report errors, so it is built for size: each entry is
//! a few variable-length differences from the one before, with a checkpoint now and then to bound a look-up.

use serde::{Deserialize, Serialize};
use std::ops::Range;

const ENTRIES_PER_CHECKPOINT: u32 = 64;

/// The state of a reader that is about to decode the entry at `byte`.
#[derive(Clone, Copy, Default, Debug, Serialize, Deserialize)]
struct Cursor {
    byte: u32,
    offset: u32,
    position: u32,
}

#[derive(Clone, Default, Debug, Serialize, Deserialize)]
pub struct Positions {
    bytes: Box<[u8]>,
    checkpoints: Box<[Cursor]>,
}

/// Where an instruction came from, in bytes of the source.
#[derive(Clone, Default, PartialEq, Eq, Debug)]
pub(crate) struct Origin {
    pub position: u32,
    /// The expression that an error message would name: a callee or an iterable.
    pub subject: Option<Range<u32>>,
}

impl Positions {
    pub(crate) fn get(&self, offset: u32) -> Origin {
        self.entry(offset).1
    }

    /// The last entry at or before `offset`, with the offset of its first instruction.
    pub(crate) fn entry(&self, offset: u32) -> (u32, Origin) {
        // A checkpoint holds the offset of the entry before it, so the entry after it may lie beyond `offset`.
        let passed = self.checkpoints.partition_point(|checkpoint| checkpoint.offset < offset);
        let mut cursor = passed.checked_sub(2).map_or(Cursor::default(), |index| self.checkpoints[index]);
        let mut bytes = &self.bytes[cursor.byte as usize..];
        let mut entry = (0, Origin::default());
        while !bytes.is_empty() {
            let head = read(&mut bytes);
            cursor.offset += head >> 1;
            if cursor.offset > offset {
                break;
            }
            cursor.position = cursor.position.wrapping_add(unzigzag(read(&mut bytes)));
            let subject = (head & 1 != 0).then(|| {
                let start = cursor.position.wrapping_add(unzigzag(read(&mut bytes)));
                start..start + read(&mut bytes)
            });
            entry = (cursor.offset, Origin { position: cursor.position, subject });
        }
        entry
    }

    pub(crate) fn bytes(&self) -> usize {
        self.bytes.len() + size_of_val(&*self.checkpoints)
    }
}

#[derive(Default)]
pub(crate) struct PositionsBuilder {
    bytes: Vec<u8>,
    checkpoints: Vec<Cursor>,
    cursor: Cursor,
    entries: u32,
    had_subject: bool,
}

impl PositionsBuilder {
    /// Notes the origin of the instructions from `offset` on. Offsets never decrease.
    pub fn add(&mut self, offset: u32, Origin { position, subject }: Origin) {
        if position == self.cursor.position && subject.is_none() && !self.had_subject {
            return;
        }
        self.entries += 1;
        if self.entries.is_multiple_of(ENTRIES_PER_CHECKPOINT) {
            self.checkpoints.push(Cursor { byte: self.bytes.len() as u32, ..self.cursor });
        }
        self.had_subject = subject.is_some();
        self.write((offset - self.cursor.offset) << 1 | u32::from(self.had_subject));
        self.write(zigzag(position.wrapping_sub(self.cursor.position)));
        if let Some(subject) = subject {
            self.write(zigzag(subject.start.wrapping_sub(position)));
            self.write(subject.end - subject.start);
        }
        (self.cursor.offset, self.cursor.position) = (offset, position);
    }

    pub fn finish(self) -> Positions {
        Positions { bytes: self.bytes.into(), checkpoints: self.checkpoints.into() }
    }

    fn write(&mut self, mut number: u32) {
        while number >= 0x80 {
            self.bytes.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.bytes.push(number as u8);
    }
}

fn read(bytes: &mut &[u8]) -> u32 {
    let (mut number, mut shift) = (0, 0);
    while let Some(&byte) = bytes.split_off_first() {
        number |= u32::from(byte & 0x7f).unbounded_shl(shift);
        shift += 7;
        if byte < 0x80 {
            break;
        }
    }
    number
}

/// Moves the sign of a wrapped difference to the lowest bit, so that small differences are small numbers.
fn zigzag(difference: u32) -> u32 {
    difference << 1 ^ (difference.cast_signed() >> 31).cast_unsigned()
}

fn unzigzag(number: u32) -> u32 {
    number >> 1 ^ (number & 1).wrapping_neg()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_offset_finds_the_entry_that_covers_it() {
        let origin = |i: u32| {
            let position = 1 + i * 7919 % 100_003;
            Origin { position, subject: i.is_multiple_of(3).then(|| position / 2..position + i) }
        };
        let mut builder = PositionsBuilder::default();
        (0..1000).for_each(|i| builder.add(i * 5, origin(i)));
        let positions = builder.finish();
        (0..5000).for_each(|offset| assert_eq!(positions.get(offset), origin(offset / 5)));
    }
}
