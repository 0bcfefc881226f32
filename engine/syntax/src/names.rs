//! Identifiers, interned for the length of one parse.

/// An identifier or a private name (with its `#`). Dense, from 0 to [`Names::count`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Name(pub(crate) u32);

impl Name {
    pub const UNDEFINED: Name = Name(0);
    pub const ARGUMENTS: Name = Name(1);
    pub const EVAL: Name = Name(2);
    /// The binding of an anonymous default export. Its text is `default`.
    pub const DEFAULT_EXPORT: Name = Name(3);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Debug, Default)]
pub struct Names {
    texts: Vec<String>,
}

impl Names {
    pub fn text(&self, name: Name) -> &str {
        &self.texts[name.index()]
    }

    pub fn count(&self) -> usize {
        self.texts.len()
    }
}
