//! `String`: the constructor, and the table of methods.

mod case;
mod collation;
mod html;
mod iterator;
mod normalization;
mod patterns;
mod pieces;
pub(crate) mod replacement;
mod search;

pub(crate) use iterator::ITERATOR_PROTOTYPE;
pub(crate) use patterns::split_limit;

use windlass_vm::object::wrapper::STRING;
use windlass_vm::{
    Args, Completion, Intrinsic, JsString, Member, Native, Object, Result, Shell, Spec, StringBuilder, Units, Value,
    Vm, key,
};

pub(crate) static CONSTRUCTOR: Spec = Spec::function(
    Native::new("String", 1, call).constructor(construct),
    &[
        Member::prototype(Intrinsic::StringPrototype),
        Member::method("fromCharCode", 1, from_char_code),
        Member::method("fromCodePoint", 1, from_code_point),
        Member::method("raw", 1, raw),
    ],
);

/// A method that wraps its receiver in a tag, with its argument as the value of an attribute.
macro_rules! tag {
    ($name:literal, $tag:literal) => {
        Member::method($name, 0, |vm, this, _| html::wrap(vm, this, $name, $tag, None))
    };
    ($name:literal, $tag:literal, $attribute:literal) => {
        Member::method($name, 1, |vm, this, args| html::wrap(vm, this, $name, $tag, Some(($attribute, args.get(0)))))
    };
}

pub(crate) static PROTOTYPE: Spec = Spec {
    shell: Shell::Instance(&STRING, || JsString::empty().into()),
    ..Spec::object(&[
        Member::intrinsic("constructor", Intrinsic::String),
        Member::method("at", 1, pieces::at),
        Member::method("charAt", 1, pieces::char_at),
        Member::method("charCodeAt", 1, pieces::char_code_at),
        Member::method("codePointAt", 1, pieces::code_point_at),
        Member::method("concat", 1, pieces::concat),
        Member::method("endsWith", 1, search::ends_with),
        Member::method("includes", 1, search::includes),
        Member::method("indexOf", 1, search::index_of),
        Member::method("isWellFormed", 0, normalization::is_well_formed),
        Member::method("lastIndexOf", 1, search::last_index_of),
        Member::method("localeCompare", 1, collation::locale_compare),
        Member::method("match", 1, patterns::match_),
        Member::method("matchAll", 1, patterns::match_all),
        Member::method("normalize", 0, normalization::normalize),
        Member::method("padEnd", 1, pieces::pad_end),
        Member::method("padStart", 1, pieces::pad_start),
        Member::method("repeat", 1, pieces::repeat),
        Member::method("replace", 2, patterns::replace),
        Member::method("replaceAll", 2, patterns::replace_all),
        Member::method("search", 1, patterns::search),
        Member::method("slice", 2, pieces::slice),
        Member::method("split", 2, patterns::split),
        Member::method("startsWith", 1, search::starts_with),
        Member::method("substr", 2, pieces::substr),
        Member::method("substring", 2, pieces::substring),
        Member::method("toLocaleLowerCase", 0, |vm, this, _| case::to_lower(vm, this, "toLocaleLowerCase")),
        Member::method("toLocaleUpperCase", 0, |vm, this, _| case::to_upper(vm, this, "toLocaleUpperCase")),
        Member::method("toLowerCase", 0, |vm, this, _| case::to_lower(vm, this, "toLowerCase")),
        Member::method("toString", 0, |vm, this, _| this_string_value(vm, this, "toString")),
        Member::method("toUpperCase", 0, |vm, this, _| case::to_upper(vm, this, "toUpperCase")),
        Member::method("toWellFormed", 0, normalization::to_well_formed),
        Member::method("trim", 0, |vm, this, _| pieces::trim(vm, this, "trim", (true, true))),
        Member::method("trimStart", 0, |vm, this, _| pieces::trim(vm, this, "trimStart", (true, false))),
        Member::method("trimEnd", 0, |vm, this, _| pieces::trim(vm, this, "trimEnd", (false, true))),
        Member::alias("trimLeft", "trimStart"),
        Member::alias("trimRight", "trimEnd"),
        Member::method("valueOf", 0, |vm, this, _| this_string_value(vm, this, "valueOf")),
        tag!("anchor", "a", "name"),
        tag!("big", "big"),
        tag!("blink", "blink"),
        tag!("bold", "b"),
        tag!("fixed", "tt"),
        tag!("fontcolor", "font", "color"),
        tag!("fontsize", "font", "size"),
        tag!("italics", "i"),
        tag!("link", "a", "href"),
        tag!("small", "small"),
        tag!("strike", "strike"),
        tag!("sub", "sub"),
        tag!("sup", "sup"),
        Member::method("@@iterator", 0, iterator::iterate),
    ])
};

#[inline]
fn require_coercible(vm: &mut Vm, this: Value, method: &str) -> Result<()> {
    #[cold]
    fn refuse(vm: &mut Vm, method: &str) -> Result<()> {
        Err(vm.type_error(format_args!("String.prototype.{method} called on null or undefined")))
    }
    if this.is_nullish() { refuse(vm, method) } else { Ok(()) }
}

/// The receiver of a generic method, as a string.
#[inline]
fn receiver(vm: &mut Vm, this: Value, method: &str) -> Result<JsString> {
    this.as_string().map_or_else(|| require_coercible(vm, this, method).and_then(|()| this.to_string(vm)), Ok)
}

/// An index argument, held within `0..=length`.
#[inline]
fn clamped(vm: &mut Vm, value: Value, length: usize, if_undefined: usize) -> Result<usize> {
    match value.as_int32() {
        Some(index) => Ok(length.min(index.max(0) as usize)),
        None if value.is_undefined() => Ok(if_undefined),
        None => Ok(length.min(value.to_integer(vm)? as usize)),
    }
}

/// The code point that starts at `index`, which may be a lone surrogate, and its length.
#[inline]
pub(crate) fn code_point_at(units: Units, index: usize) -> Option<(u32, usize)> {
    match (units.get(index)?, units.get(index + 1)) {
        (lead @ 0xD800..=0xDBFF, Some(trail @ 0xDC00..=0xDFFF)) => {
            Some((0x1_0000 + (u32::from(lead & 0x3FF) << 10 | u32::from(trail & 0x3FF)), 2))
        }
        (unit, _) => Some((unit.into(), 1)),
    }
}

pub(crate) fn code_points(units: Units) -> impl Iterator<Item = u32> {
    let mut index = 0;
    std::iter::from_fn(move || code_point_at(units, index).inspect(|found| index += found.1).map(|found| found.0))
}

/// `AdvanceStringIndex`
#[inline]
pub(crate) fn advance_index(units: Units, index: usize, unicode: bool) -> usize {
    index + code_point_at(units, index).filter(|_| unicode).map_or(1, |found| found.1)
}

/// The units as UTF-16, copied if need be. Like any units, they stay valid while they are on the stack.
fn widened<'a>(vm: &mut Vm, units: Units<'a>) -> Result<&'a [u16]> {
    match units {
        Units::Utf16(wide) => Ok(wide),
        Units::Latin1(_) => JsString::widened(vm, units)?.units(vm).and_then(|wide| widened(vm, wide)),
    }
}

fn call(vm: &mut Vm, _: Value, args: Args) -> Completion {
    let Some(&value) = args.values.first() else { return Ok(JsString::empty().into()) };
    let Some(symbol) = value.as_symbol() else { return Ok(value.to_string(vm)?.into()) };
    crate::symbol::descriptive_string(vm, symbol).map(Value::from)
}

fn construct(vm: &mut Vm, new_target: Object, args: Args) -> Completion {
    let string = args.values.first().map_or(Ok(JsString::empty()), |value| value.to_string(vm))?;
    let prototype = new_target.prototype_for_new(vm, Intrinsic::StringPrototype)?;
    Ok(Object::new(vm, &STRING, Some(prototype), &[string.into()]).into())
}

fn this_string_value(vm: &mut Vm, this: Value, method: &str) -> Completion {
    match this.as_instance(vm, &STRING) {
        Some(wrapper) => Ok(wrapper.internal(0)),
        None if this.is_string() => Ok(this),
        None => Err(vm.type_error(format_args!("String.prototype.{method} requires that 'this' be a String"))),
    }
}

fn from_char_code(vm: &mut Vm, _: Value, args: Args) -> Completion {
    if let [code] = args.values {
        return code.to_uint32(vm).map(|code| JsString::from_unit(vm, code as u16).into());
    }
    let mut few = [0; 32];
    if args.len() <= few.len() {
        for (unit, code) in few.iter_mut().zip(args.values) {
            *unit = code.to_uint32(vm)? as u16;
        }
        return JsString::from_units(vm, &few[..args.len()]).map(Value::from);
    }
    let mut out = StringBuilder::new();
    out.reserve(vm, args.len())?;
    for code in args.values {
        let code = code.to_uint32(vm)?;
        out.push_unit(vm, code as u16)?;
    }
    Ok(out.finish(vm)?.into())
}

fn from_code_point(vm: &mut Vm, _: Value, args: Args) -> Completion {
    let mut out = StringBuilder::new();
    for &value in args.values {
        let number = value.to_number(vm)?;
        if number != f64::from(number as u32) || number as u32 > char::MAX.into() {
            let shown = vm.describe(value);
            return Err(vm.range_error(format_args!("Invalid code point {shown}")));
        }
        out.push_code_point(vm, number as u32)?;
    }
    Ok(out.finish(vm)?.into())
}

fn raw(vm: &mut Vm, _: Value, args: Args) -> Completion {
    let literals = args.get(0).to_object(vm)?.get(vm, key!("raw"))?.to_object(vm)?;
    let mut out = StringBuilder::new();
    for index in 0..literals.length_of_array_like(vm)? {
        vm.poll()?;
        if let Some(substitution) = args.values.get(index as usize).filter(|_| index > 0) {
            let text = substitution.to_string(vm)?;
            out.push(vm, text)?;
        }
        let text = literals.get(vm, index)?.to_string(vm)?;
        out.push(vm, text)?;
    }
    Ok(out.finish(vm)?.into())
}
