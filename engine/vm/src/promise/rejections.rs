//! The promises that were rejected while nothing was listening, kept for the host to report.

use super::Promise;
use crate::{Array, CellType, List, Result, Value, Vm};

fn is_unhandled(promise: Value) -> bool {
    !Promise::assume(promise).is_handled()
}

impl Vm {
    pub(super) fn note_rejection(&mut self, promise: Promise) -> Result<()> {
        let mut list = self.roots.rejections.map_or_else(|| Array::empty(self), Array::assume);
        // Most get a handler at once, and a script that never yields to the host must not pile those up.
        if list.len() == list.slots().len() {
            let kept = self.take_unhandled_rejections()?;
            list = Array::with_capacity(self, 2 * kept.len() + 8)?;
            kept.iter().try_for_each(|&promise| list.push(self, promise))?;
        }
        self.roots.rejections = Some(list.into());
        list.push(self, promise)
    }

    /// Whether [`Vm::take_unhandled_rejections`] could give any.
    #[inline]
    pub fn has_rejections(&self) -> bool {
        self.roots.rejections.is_some()
    }

    /// The promises that were rejected since the last call and still have no handler, oldest first.
    pub fn take_unhandled_rejections(&mut self) -> Result<List> {
        let (mut unhandled, list) = (List::new(), self.roots.rejections.take().map(Array::assume));
        for &promise in list.map_or(&[][..], |list| list.values()).iter().filter(|&&promise| is_unhandled(promise)) {
            unhandled.push(self, promise)?;
        }
        Ok(unhandled)
    }
}
