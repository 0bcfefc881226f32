//! A *window* is a header in the middle of a fixed cell, which lets the rest of that cell pass for a cell of its own.
//!
//! The collector takes a window for an immortal cell, so a pointer to one keeps nothing alive, and takes its header
//! for a word that is no pointer. Only the barrier needs the real cell. The window's `shape` counts the words after
//! its header, and the word after those points at that cell.

use std::sync::atomic::Ordering::Relaxed;

use crate::cell::{Cell, IMMORTAL, LARGE, OLD, SHADED, header_word};

/// No small cell is this big, and a word with these bits is no pointer.
pub const WINDOW_WORDS: u16 = u16::MAX;

impl Cell {
    /// Makes word `index` of a fixed cell, or of a window on one, the header of a window on the `words` after it.
    ///
    /// # Safety
    /// The word after those points at the fixed cell, which must be kept alive for as long as the window is pointed at.
    /// The header must never be overwritten, since the marker may still read it.
    #[inline]
    pub unsafe fn open_window(self, index: usize, words: u32) -> Cell {
        let state = OLD | IMMORTAL | SHADED | (self.state() & LARGE);
        self.slot(index).atomic().store(header_word(words, self.header().kind, state, WINDOW_WORDS), Relaxed);
        Cell::at(self.slot(index).0)
    }

    #[inline(always)]
    pub fn is_window(self) -> bool {
        self.header().words == WINDOW_WORDS
    }

    /// The cell that this is a window on, or else itself.
    #[inline(always)]
    pub(crate) fn whole(self) -> Cell {
        if !self.is_window() {
            return self;
        }
        Cell::at(self.slot(1 + self.header().shape.load(Relaxed) as usize).get() as usize)
    }
}
