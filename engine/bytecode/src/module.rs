//! A compiled module: what it imports and exports, and its code in two parts.
//!
//! Whoever links it makes its scope record, full of holes, and puts a binding cell in the slot of each local export and
//! of each named import (the exporter's), and the namespace in that of each namespace import. Both functions close over
//! that record.

use crate::{Function, Source, Text};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

#[derive(Debug)]
pub struct Module {
    /// In source order. The entries below index it.
    pub requests: Box<[Request]>,
    pub imports: Box<[Import]>,
    /// Sorted by name, as are the indirect ones.
    pub local_exports: Box<[LocalExport]>,
    pub indirect_exports: Box<[IndirectExport]>,
    /// `export * from`
    pub star_exports: Box<[u32]>,
    /// The size of the scope record. If it is 0 there is none.
    pub scope_size: u32,
    /// Creates the hoisted functions, which the other modules of a cycle may call before this one has run.
    pub hoist: Arc<Function>,
    /// Async if the module has a top-level `await`.
    pub body: Arc<Function>,
}

impl Module {
    pub fn source(&self) -> &Arc<Source> {
        &self.body.source
    }

    pub fn local_export(&self, name: &Text) -> Option<&LocalExport> {
        self.local_exports.get(self.local_exports.binary_search_by(|export| export.name.cmp(name)).ok()?)
    }

    pub fn indirect_export(&self, name: &Text) -> Option<&IndirectExport> {
        self.indirect_exports.get(self.indirect_exports.binary_search_by(|export| export.name.cmp(name)).ok()?)
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Request {
    pub specifier: Text,
    pub attributes: Box<[(Text, Text)]>,
    pub position: u32,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Import {
    pub request: u32,
    /// `None` for the namespace.
    pub name: Option<Text>,
    pub slot: u32,
    pub position: u32,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct LocalExport {
    pub name: Text,
    pub slot: u32,
}

/// `export … from`, or the export of an import.
#[derive(Debug, Serialize, Deserialize)]
pub struct IndirectExport {
    pub name: Text,
    pub request: u32,
    /// `None` for the namespace.
    pub imported: Option<Text>,
    pub position: u32,
}
