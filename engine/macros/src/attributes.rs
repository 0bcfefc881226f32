//! The `#[js(...)]` options of fields and methods.

use heck::ToLowerCamelCase;
use syn::ext::IdentExt;
use syn::meta::ParseNestedMeta;
use syn::{Attribute, Ident, LitStr, Result};

#[derive(Default)]
pub struct Options {
    pub name: Option<String>,
    flags: Vec<&'static str>,
}

impl Options {
    /// Reads the `js` attributes and removes them.
    pub fn take(attributes: &mut Vec<Attribute>, allowed: &[&'static str]) -> Result<Options> {
        let mut options = Options::default();
        for attribute in attributes.extract_if(.., |attribute| attribute.path().is_ident("js")) {
            attribute.parse_nested_meta(|meta| options.parse(meta, allowed))?;
        }
        Ok(options)
    }

    pub fn parse(&mut self, meta: ParseNestedMeta, allowed: &[&'static str]) -> Result<()> {
        match allowed.iter().find(|&word| meta.path.is_ident(word)) {
            Some(&"name") => self.name = Some(meta.value()?.parse::<LitStr>()?.value()),
            Some(flag) => self.flags.push(flag),
            None => return Err(meta.error(format_args!("expected one of: {}", allowed.join(", ")))),
        }
        Ok(())
    }

    pub fn has(&self, flag: &str) -> bool {
        self.flags.contains(&flag)
    }

    /// The name that scripts use for an item, whose Rust name may start with `prefix`.
    pub fn property(&self, item: &Ident, prefix: &str) -> String {
        let item = item.unraw().to_string();
        self.name.clone().unwrap_or_else(|| item.strip_prefix(prefix).unwrap_or(&item).to_lower_camel_case())
    }
}
