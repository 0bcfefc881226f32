//! `Symbol`

use windlass_vm::object::wrapper::SYMBOL;
use windlass_vm::{
    Args, Attributes, Completion, Definition, Intrinsic, JsString, Member, Name, Native, Result, Spec, Symbol, Value,
    Vm, name,
};

pub static CONSTRUCTOR: Spec = Spec::function(
    Native::new("Symbol", 0, call).constructor(|vm, _, _| Err(vm.type_error("Symbol is not a constructor"))),
    &[
        Member::prototype(Intrinsic::SymbolPrototype),
        Member::method("for", 1, registered),
        Member::method("keyFor", 1, key_for),
        well_known("@@asyncDispose"),
        well_known("@@asyncIterator"),
        well_known("@@dispose"),
        well_known("@@hasInstance"),
        well_known("@@isConcatSpreadable"),
        well_known("@@iterator"),
        well_known("@@match"),
        well_known("@@matchAll"),
        well_known("@@replace"),
        well_known("@@search"),
        well_known("@@species"),
        well_known("@@split"),
        well_known("@@toPrimitive"),
        well_known("@@toStringTag"),
        well_known("@@unscopables"),
    ],
);

pub static PROTOTYPE: Spec = Spec::object(&[
    Member::intrinsic("constructor", Intrinsic::Symbol),
    Member::method("toString", 0, |vm, this, _| {
        let symbol = this_symbol(vm, this, "toString")?;
        descriptive_string(vm, symbol).map(Value::from)
    }),
    Member::method("valueOf", 0, |vm, this, _| this_symbol(vm, this, "valueOf").map(Value::from)),
    Member::getter("description", |vm, this, _| {
        Ok(this_symbol(vm, this, "description")?.description().map_or(Value::UNDEFINED, Value::from))
    }),
    Member::method("@@toPrimitive", 1, |vm, this, _| this_symbol(vm, this, "[Symbol.toPrimitive]").map(Value::from))
        .with(Attributes::CONFIGURABLE),
    Member::tag("Symbol"),
]);

const fn well_known(spelling: &str) -> Member {
    Member::new(spelling.split_at("@@".len()).1, Definition::Name(Name::of(spelling))).with(Attributes::empty())
}

fn call(vm: &mut Vm, _: Value, args: Args) -> Completion {
    let description = args.get(0).defined().map(|description| description.to_string(vm)).transpose()?;
    Symbol::new(vm, description, 0).map(Value::from)
}

fn registered(vm: &mut Vm, _: Value, args: Args) -> Completion {
    let description = args.get(0).to_string(vm)?;
    Symbol::registered(vm, description).map(Value::from)
}

fn key_for(vm: &mut Vm, _: Value, args: Args) -> Completion {
    let symbol = args.get(0).as_symbol().ok_or_else(|| vm.not_a("a symbol", args.get(0)))?;
    Ok(symbol.description().filter(|_| symbol.is_registered()).map_or(Value::UNDEFINED, Value::from))
}

fn this_symbol(vm: &mut Vm, this: Value, method: &str) -> Result<Symbol> {
    let value = this.as_instance(vm, &SYMBOL).map_or(this, |wrapper| wrapper.internal(0));
    value
        .as_symbol()
        .ok_or_else(|| vm.type_error(format_args!("Symbol.prototype.{method} requires that 'this' be a Symbol")))
}

/// `SymbolDescriptiveString`
pub fn descriptive_string(vm: &mut Vm, symbol: Symbol) -> Result<JsString> {
    let description = symbol.description().unwrap_or(JsString::empty());
    JsString::join(vm, &[name!("Symbol("), description, name!(")")].map(Value::from))
}
