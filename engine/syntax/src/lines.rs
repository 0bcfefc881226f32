//! Turns byte offsets into lines and columns. Nothing is computed until a position is first asked for.

use std::sync::OnceLock;

use crate::text::first_code_point;

/// Both count from 1; the column counts UTF-16 code units.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

/// Belongs to one source text, which every call passes in.
#[derive(Debug, Default)]
pub struct LineIndex {
    /// Offsets with their positions, at even distances, so that a look-up reads little however long the lines are.
    marks: OnceLock<Vec<(usize, Position)>>,
}

const MARK_DISTANCE: usize = 256;

impl LineIndex {
    pub fn position(&self, source: &[u8], offset: u32) -> Position {
        let offset = source.len().min(offset as usize);
        let marks = self.marks.get_or_init(|| {
            let next = |&mark: &(usize, Position)| {
                (mark.0 < source.len()).then(|| advance(source, mark, source.len().min(mark.0 + MARK_DISTANCE)))
            };
            std::iter::successors(Some((0, Position { line: 1, column: 1 })), next).collect()
        });
        advance(source, marks[marks.partition_point(|mark| mark.0 <= offset) - 1], offset).1
    }
}

fn advance(source: &[u8], (mut offset, mut position): (usize, Position), end: usize) -> (usize, Position) {
    while offset < end {
        if (0x20..0x80).contains(&source[offset]) {
            (offset, position.column) = (offset + 1, position.column + 1);
            continue;
        }
        let (code_point, length) = first_code_point(&source[offset..]);
        offset += length;
        match code_point {
            0x0D if source.get(offset) == Some(&b'\n') => position.column += 1,
            0x0A | 0x0D | 0x2028 | 0x2029 => position = Position { line: position.line + 1, column: 1 },
            0x10000.. => position.column += 2,
            _ => position.column += 1,
        }
    }
    (offset, position)
}
