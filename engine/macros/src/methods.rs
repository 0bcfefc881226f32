//! What an `impl` block gives: the constructor, methods, accessors and static functions.

use crate::attributes::Options;
use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Error, FnArg, ImplItem, ImplItemFn, ItemImpl, Result, Type};

pub fn expand(mut item: ItemImpl) -> Result<TokenStream> {
    if let Some((_, path, _)) = &item.trait_ {
        return Err(Error::new_spanned(path, "a class's methods go in a plain `impl` block"));
    }
    let functions = item.items.iter_mut().filter_map(|item| if let ImplItem::Fn(it) = item { Some(it) } else { None });
    let definitions = functions.map(define).collect::<Result<Vec<_>>>()?;
    let class = &item.self_ty;
    Ok(quote! {
        #item

        impl ::windlass::Class for #class {
            #[allow(unused_variables)]
            fn define_methods(class: &mut ::windlass::__macros::ClassBuilder) -> ::windlass::Result<()> {
                #(#definitions)*
                ::core::result::Result::Ok(())
            }
        }

        impl ::windlass::IntoJs for #class {
            fn into_js(self, cx: &mut ::windlass::Context) -> ::windlass::Result<::windlass::Value> {
                ::windlass::Instance::new(cx, self).map(::core::convert::Into::into)
            }
        }
    })
}

/// The statement that adds one function to the class.
fn define(function: &mut ImplItemFn) -> Result<TokenStream> {
    let options = Options::take(&mut function.attrs, &["constructor", "get", "set", "skip", "name"])?;
    if options.has("skip") {
        return Ok(TokenStream::new());
    }
    let (signature, closure) = (&function.sig, closure(function)?);
    let name = options.property(&signature.ident, if options.has("set") { "set_" } else { "" });
    let is_accessor = options.has("get") || options.has("set");
    let refuse = |message| Err(Error::new_spanned(&signature.ident, message));
    let call = match signature.receiver() {
        None if is_accessor => return refuse("an accessor takes `&self` or `&mut self`"),
        None if options.has("constructor") => quote!(constructor(#closure)),
        None => quote!(function(#name, #closure)),
        Some(_) if options.has("constructor") => return refuse("a constructor takes no `self`"),
        Some(_) if options.has("get") => quote!(getter(#name, #closure)),
        Some(_) if options.has("set") => quote!(setter(#name, #closure)),
        Some(_) => quote!(method(#name, #closure)),
    };
    let conditions = function.attrs.iter().filter(|attribute| attribute.path().is_ident("cfg"));
    Ok(quote_spanned!(signature.span()=> #(#conditions)* class.#call?;))
}

/// A host function that calls the Rust one.
fn closure(function: &ImplItemFn) -> Result<TokenStream> {
    let (signature, mut parameters, mut arguments) = (&function.sig, Vec::new(), Vec::new());
    for (index, input) in signature.inputs.iter().enumerate() {
        let FnArg::Typed(input) = input else {
            arguments.push(quote!(this));
            continue;
        };
        let (name, kind) = (format_ident!("argument{index}"), &input.ty);
        if is_reference_to(kind, "Context") {
            arguments.push(quote!(cx));
        } else if is_reference_to(kind, "str") {
            parameters.push(quote!(#name: ::std::string::String));
            arguments.push(quote!(&#name));
        } else {
            parameters.push(quote!(#name: #kind));
            arguments.push(quote!(#name));
        }
    }
    let ident = &signature.ident;
    let mut call = quote!(Self::#ident(#(#arguments),*));
    if borrows(signature.output.to_token_stream()) {
        call = quote!(::windlass::IntoJs::into_js(#call, cx));
    }
    let rest = quote!(cx: &mut ::windlass::Context, #(#parameters),*| #call);
    match signature.receiver().map(|receiver| (receiver, &*receiver.ty)) {
        None => Ok(quote!(|#rest)),
        Some((receiver, _)) if signature.asyncness.is_some() => Err(Error::new_spanned(
            receiver,
            "a future cannot borrow its instance: clone what it needs, and return `impl Future<Output = T> + use<>`",
        )),
        Some((_, Type::Reference(this))) if this.mutability.is_some() => {
            Ok(quote!(::windlass::__macros::MethodMut(|this: &mut Self, #rest)))
        }
        Some((_, Type::Reference(_))) => Ok(quote!(::windlass::__macros::Method(|this: &Self, #rest))),
        Some((receiver, _)) => Err(Error::new_spanned(receiver, "take `&self` or `&mut self`, or add `#[js(skip)]`")),
    }
}

fn is_reference_to(kind: &Type, name: &str) -> bool {
    let Type::Reference(reference) = kind else { return false };
    matches!(&*reference.elem, Type::Path(path) if path.path.segments.last().is_some_and(|last| last.ident == name))
}

/// Whether a result may borrow from the arguments, and so has to be converted before they go.
fn borrows(output: TokenStream) -> bool {
    let is_future = output.clone().into_iter().any(|token| matches!(token, TokenTree::Ident(it) if it == "Future"));
    !is_future
        && output.into_iter().any(|token| match token {
            TokenTree::Punct(punct) => matches!(punct.as_char(), '&' | '\''),
            TokenTree::Group(group) => borrows(group.stream()),
            TokenTree::Ident(_) | TokenTree::Literal(_) => false,
        })
}
