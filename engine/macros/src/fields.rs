//! What a struct gives: the class's name, the tracing of its members, and accessors for the fields that ask.

use crate::attributes::Options;
use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Error, ItemStruct, Member, Result};

pub fn expand(mut item: ItemStruct, class: &Options) -> Result<TokenStream> {
    if !item.generics.params.is_empty() {
        return Err(Error::new_spanned(&item.generics, "a class cannot be generic"));
    }
    let (mut visits, mut accessors) = (Vec::new(), Vec::new());
    let places: Vec<Member> = item.fields.members().collect();
    for (field, place) in item.fields.iter_mut().zip(places) {
        let options = Options::take(&mut field.attrs, &["get", "set", "name"])?;
        let conditions: Vec<_> = field.attrs.iter().filter(|attribute| attribute.path().is_ident("cfg")).collect();
        let (kind, span) = (&field.ty, field.ty.span());
        // A member that cannot be reached would leak, so a type that names one has to be traceable.
        visits.push(match names_member(kind.to_token_stream()) {
            true => quote_spanned!(span=> #(#conditions)* ::windlass::Members::visit(&self.#place, visitor);),
            false => quote!(#(#conditions)* (&::windlass::__macros::Field(&self.#place)).visit_field(visitor);),
        });
        if !options.has("get") && !options.has("set") {
            continue;
        }
        let name = field.ident.as_ref().map(|ident| options.property(ident, "")).or(options.name.clone());
        let name = name.ok_or_else(|| Error::new(span, "this field needs a `name`"))?;
        if options.has("get") {
            let read = match names_member(kind.to_token_stream()) {
                true => quote_spanned!(span=> ::windlass::IntoJs::into_js(&this.#place, _cx)),
                false => quote_spanned!(span=> ::core::clone::Clone::clone(&this.#place)),
            };
            let getter = quote!(::windlass::__macros::Method(|this: &Self, _cx: &mut ::windlass::Context| #read));
            accessors.push(quote!(#(#conditions)* class.getter(#name, #getter)?;));
        }
        if options.has("set") {
            let setter = quote!(|this: &mut Self, _: &mut ::windlass::Context, value: #kind| this.#place = value);
            accessors.push(quote!(#(#conditions)* class.setter(#name, ::windlass::__macros::MethodMut(#setter))?;));
        }
    }
    let (ident, name) = (&item.ident, class.name.clone().unwrap_or_else(|| item.ident.to_string()));
    Ok(quote! {
        #item

        impl ::windlass::Members for #ident {
            #[allow(unused_imports, unused_variables)]
            fn visit(&self, visitor: &mut ::windlass::__macros::Visitor) {
                use ::windlass::__macros::{HasMembers as _, HasNoMembers as _};
                #(#visits)*
            }
        }

        impl ::windlass::__macros::Fields for #ident {
            const NAME: &'static str = #name;

            #[allow(unused_variables)]
            fn define_fields(class: &mut ::windlass::__macros::ClassBuilder) -> ::windlass::Result<()> {
                #(#accessors)*
                ::core::result::Result::Ok(())
            }
        }
    })
}

fn names_member(tokens: TokenStream) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Ident(ident) => ident == "Member",
        TokenTree::Group(group) => names_member(group.stream()),
        TokenTree::Punct(_) | TokenTree::Literal(_) => false,
    })
}
