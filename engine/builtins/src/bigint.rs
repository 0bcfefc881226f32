//! `BigInt`

use crate::number::{group_thousands, to_radix};
use windlass_vm::object::wrapper::BIGINT;
use windlass_vm::{Args, BigInt, Completion, Intrinsic, JsString, Member, Native, Preferred, Result, Spec, Value, Vm};

pub static CONSTRUCTOR: Spec = Spec::function(
    Native::new("BigInt", 1, convert).constructor(|vm, _, _| Err(vm.type_error("BigInt is not a constructor"))),
    &[
        Member::prototype(Intrinsic::BigIntPrototype),
        Member::method("asUintN", 2, |vm, _, args| wrap(vm, args, false)),
        Member::method("asIntN", 2, |vm, _, args| wrap(vm, args, true)),
    ],
);

pub static PROTOTYPE: Spec = Spec::object(&[
    Member::intrinsic("constructor", Intrinsic::BigInt),
    Member::method("toLocaleString", 0, to_locale_string),
    Member::method("toString", 0, to_string),
    Member::method("valueOf", 0, |vm, this, _| this_bigint(vm, this, "valueOf").map(Value::from)),
    Member::tag("BigInt"),
]);

fn convert(vm: &mut Vm, _: Value, args: Args) -> Completion {
    let primitive = args.get(0).to_primitive(vm, Preferred::Number)?;
    match (primitive.as_int32(), primitive.as_number()) {
        (Some(int), _) => Ok(BigInt::from_i128(vm, int.into())),
        (_, Some(number)) => BigInt::from_number(vm, number),
        _ => primitive.to_bigint(vm),
    }
    .map(Value::from)
}

fn wrap(vm: &mut Vm, args: Args, signed: bool) -> Completion {
    let bits = args.get(0).to_index(vm, "number of bits")?;
    args.get(1).to_bigint(vm)?.wrap_to(vm, bits, signed).map(Value::from)
}

/// `ThisBigIntValue`
fn this_bigint(vm: &mut Vm, this: Value, method: &str) -> Result<BigInt> {
    let primitive = this.as_instance(vm, &BIGINT).map_or(this, |wrapper| wrapper.internal(0));
    primitive
        .as_bigint()
        .ok_or_else(|| vm.type_error(format_args!("BigInt.prototype.{method} requires that 'this' be a BigInt")))
}

fn to_string(vm: &mut Vm, this: Value, args: Args) -> Completion {
    let bigint = this_bigint(vm, this, "toString")?;
    let radix = to_radix(vm, args.get(0))?;
    bigint.to_string(vm, radix).map(Value::from)
}

/// Writes what the locale en-US does by default.
fn to_locale_string(vm: &mut Vm, this: Value, _: Args) -> Completion {
    let numeral = this_bigint(vm, this, "toLocaleString")?.to_string(vm, 10)?.to_rust(vm)?;
    JsString::new(vm, &group_thousands(&numeral)).map(Value::from)
}
