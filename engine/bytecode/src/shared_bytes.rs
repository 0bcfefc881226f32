//! Parts of one buffer. The sources and the bytecode of a compiled file stay where the file was read to.

use std::ops::{Deref, Range};
use std::sync::Arc;

#[derive(Clone)]
pub struct SharedBytes {
    whole: Arc<Vec<u8>>,
    range: Range<usize>,
}

impl SharedBytes {
    /// `part` must lie within these bytes.
    pub fn share(&self, part: &[u8]) -> SharedBytes {
        let start = part.as_ptr().addr().wrapping_sub(self.whole.as_ptr().addr());
        assert!(self.range.start <= start && start <= self.range.end && part.len() <= self.range.end - start);
        SharedBytes { whole: self.whole.clone(), range: start..start + part.len() }
    }
}

impl From<Vec<u8>> for SharedBytes {
    fn from(mut bytes: Vec<u8>) -> SharedBytes {
        bytes.shrink_to_fit();
        SharedBytes { range: 0..bytes.len(), whole: Arc::new(bytes) }
    }
}

impl Deref for SharedBytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.whole[self.range.clone()]
    }
}
