//! What a module imports and exports, sorted as the specification's ParseModule sorts it.

use crate::ast::Identifier;
use crate::text::{Span, Text};

#[derive(Clone, Debug, Default)]
pub struct ModuleEntries<'a> {
    /// One for each declaration that names a module, in source order. The entries below index it.
    pub requests: Vec<ModuleRequest<'a>>,
    pub imports: Vec<ImportEntry<'a>>,
    pub local_exports: Vec<LocalExport<'a>>,
    pub indirect_exports: Vec<IndirectExport<'a>>,
    /// `export * from`
    pub star_exports: Vec<u32>,
}

#[derive(Clone, Copy, Debug)]
pub struct ModuleRequest<'a> {
    pub specifier: Text<'a>,
    /// Keys and values, in source order.
    pub attributes: &'a [(Text<'a>, Text<'a>)],
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub struct ImportEntry<'a> {
    pub request: u32,
    /// `None` for the namespace.
    pub imported: Option<Text<'a>>,
    /// Resolves to a slot of the module's record or, in the REPL, to a global constant.
    pub local: Identifier,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub struct LocalExport<'a> {
    pub exported: Text<'a>,
    /// Resolves to a slot of the module's record.
    pub local: Identifier,
}

/// `export .. from`, or the export of an import.
#[derive(Clone, Copy, Debug)]
pub struct IndirectExport<'a> {
    pub exported: Text<'a>,
    pub request: u32,
    /// `None` for the namespace.
    pub imported: Option<Text<'a>>,
    pub span: Span,
}
