//! `JSON`

mod parse;
mod revive;
mod scan;
mod stringify;
mod syntax_error;

use windlass_vm::{Args, Attributes, Class, Completion, Member, Object, Spec, Value, Vm, key};

/// Keeps its text in an internal slot as well as in its frozen property.
static RAW_JSON: Class = Class::new("Object", 1).with_fields(1);

pub static JSON: Spec = Spec::object(&[
    Member::method("parse", 2, parse),
    Member::method("stringify", 3, |vm, _, args| stringify::stringify(vm, args.get(0), args.get(1), args.get(2))),
    Member::method("rawJSON", 1, raw_json),
    Member::method("isRawJSON", 1, |vm, _, args| Ok(args.get(0).as_instance(vm, &RAW_JSON).is_some().into())),
    Member::tag("JSON"),
]);

fn parse(vm: &mut Vm, _: Value, args: Args) -> Completion {
    let text = args.get(0).to_string(vm)?;
    match args.get(1).as_callable() {
        Some(reviver) => revive::parse_with(vm, text, reviver),
        None => parse::parse(vm, text, &mut None),
    }
}

fn raw_json(vm: &mut Vm, _: Value, args: Args) -> Completion {
    let text = args.get(0).to_string(vm)?;
    let units = text.units(vm)?;
    let padded = [units.iter().next(), units.iter().next_back()].into_iter().flatten().any(scan::is_space);
    if padded || parse::parse(vm, text, &mut None)?.is_object() {
        return Err(vm.syntax_error("Invalid value for JSON.rawJSON"));
    }
    let object = Object::new(vm, &RAW_JSON, None, &[text.into()]);
    object.put(vm, key!("rawJSON"), text, Attributes::ENUMERABLE)?;
    object.ordinary_prevent_extensions(vm);
    Ok(object.into())
}
