//! The `class` attribute. The `windlass` crate exports and documents it.

mod attributes;
mod fields;
mod methods;

use proc_macro::TokenStream;
use syn::{Error, Item, parse_macro_input};

#[proc_macro_attribute]
pub fn class(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let mut options = attributes::Options::default();
    let parser = syn::meta::parser(|meta| options.parse(meta, &["name"]));
    parse_macro_input!(arguments with parser);
    let expanded = match parse_macro_input!(item as Item) {
        Item::Struct(item) => fields::expand(item, &options),
        Item::Impl(item) if options.name.is_none() => methods::expand(item),
        Item::Impl(item) => Err(Error::new_spanned(item.self_ty, "give the class its name on the struct")),
        item => Err(Error::new_spanned(item, "this attribute goes on a struct and on one of its `impl` blocks")),
    };
    expanded.unwrap_or_else(Error::into_compile_error).into()
}
