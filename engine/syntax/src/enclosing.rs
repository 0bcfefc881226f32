//! The scopes around a lazy function or a direct `eval`, described without the parse that found them.
//!
//! Only scopes with a record are described, so the chain of descriptions mirrors the chain of records.

use std::sync::Arc;

use hashbrown::HashMap;

use crate::scope::{BindingKind, DynamicObject, Slot};

#[derive(Clone, Debug, Default)]
pub(crate) struct Enclosing {
    pub record: Option<Arc<Record>>,
    /// The earliest point of that record's own function at which the inner code can run.
    pub position: u32,
}

#[derive(Debug)]
pub(crate) struct Record {
    pub outer: Enclosing,
    pub level: u32,
    /// The level of the innermost record with a dynamic object, this one included; or 0.
    pub dynamic_level: u32,
    pub is_with: bool,
    /// It holds parameters that contain expressions. An `eval` in those may not declare their names.
    pub guards_parameters: bool,
    pub variables: HashMap<Box<str>, Variable>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Variable {
    pub index: u32,
    /// Code before this point may find it uninitialized.
    pub initialized_at: u32,
    pub kind: BindingKind,
    pub is_reassigned: bool,
    pub is_exported: bool,
}

impl Record {
    /// Leaves out the letters of the names, which are no longer than the source.
    pub(crate) fn bytes(&self) -> usize {
        const SMALLEST_ALLOCATION: usize = 32;
        size_of::<Record>() + self.variables.allocation_size() + (2 + self.variables.len()) * SMALLEST_ALLOCATION
    }

    pub(crate) fn dynamic_object(&self) -> Option<DynamicObject> {
        (self.dynamic_level == self.level).then_some(DynamicObject { slot: self.slot(0), is_with: self.is_with })
    }

    pub(crate) fn slot(&self, index: u32) -> Slot {
        Slot { level: self.level, index }
    }
}

/// Nested `eval`s can make a chain of any length, so it is not dropped by recursion.
impl Drop for Record {
    fn drop(&mut self) {
        let mut next = self.outer.record.take();
        while let Some(mut record) = next.and_then(Arc::into_inner) {
            next = record.outer.record.take();
        }
    }
}

impl Enclosing {
    /// The records from the innermost outwards, each with the position of the inner code in it.
    pub(crate) fn records(&self) -> impl Iterator<Item = (&Record, u32)> {
        std::iter::successors(Some(self), |link| Some(&link.record.as_ref()?.outer))
            .filter_map(|link| Some((link.record.as_deref()?, link.position)))
    }

    pub(crate) fn level(&self) -> u32 {
        self.record.as_ref().map_or(0, |record| record.level)
    }

    pub(crate) fn dynamic_level(&self) -> u32 {
        self.record.as_ref().map_or(0, |record| record.dynamic_level)
    }
}
