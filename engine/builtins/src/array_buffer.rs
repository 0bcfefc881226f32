//! `ArrayBuffer`

use crate::array::Sequence;
use windlass_vm::{
    Args, ArrayBuffer, Completion, DataView, Intrinsic, Member, Native, Object, Result, Spec, TypedArray, Value, Vm,
    key,
};

pub static CONSTRUCTOR: Spec = Spec::function(
    Native::class("ArrayBuffer", 1, construct),
    &[Member::prototype(Intrinsic::ArrayBufferPrototype), Member::method("isView", 1, is_view), Member::species()],
);

/// A getter or method that starts by checking its receiver.
macro_rules! member {
    (get $name:literal, $get:expr) => {
        Member::getter($name, |vm, this, _| receiver(vm, this, member!($name)).map($get).map(Value::from))
    };
    ($name:literal, $length:literal, $method:expr) => {
        Member::method($name, $length, |vm, this, args| {
            receiver(vm, this, member!($name)).and_then(|buffer| $method(vm, buffer, args, member!($name)))
        })
    };
    ($name:literal) => {
        concat!("ArrayBuffer.prototype.", $name)
    };
}

pub static PROTOTYPE: Spec = Spec::object(&[
    Member::intrinsic("constructor", Intrinsic::ArrayBuffer),
    member!(get "byteLength", ArrayBuffer::byte_length),
    member!("slice", 2, slice),
    member!(get "maxByteLength", |it| it.max_length().filter(|_| !it.is_detached()).unwrap_or(it.byte_length() as u64)),
    member!(get "resizable", |it| it.max_length().is_some()),
    member!("resize", 1, resize),
    member!("transfer", 0, transfer::<true>),
    member!("transferToFixedLength", 0, transfer::<false>),
    member!(get "detached", ArrayBuffer::is_detached),
    Member::tag("ArrayBuffer"),
]);

#[inline]
fn receiver(vm: &mut Vm, this: Value, method: &str) -> Result<ArrayBuffer> {
    ArrayBuffer::of(vm, this).ok_or_else(|| vm.incompatible_receiver(this, method))
}

fn to_length(vm: &mut Vm, length: Value) -> Result<u64> {
    length.to_index(vm, "array buffer length")
}

fn check_within(vm: &mut Vm, length: u64, max_length: Option<u64>) -> Result<()> {
    match max_length.filter(|&max| length > max) {
        Some(max) => {
            Err(vm.range_error(format_args!("Invalid array buffer length: {length} exceeds the maximum of {max}")))
        }
        None => Ok(()),
    }
}

fn construct(vm: &mut Vm, new_target: Object, args: Args) -> Completion {
    let length = to_length(vm, args.get(0))?;
    let max_length = args.get(1).as_object().map(|options| options.get(vm, key!("maxByteLength"))).transpose()?;
    let max_length =
        max_length.and_then(Value::defined).map(|max| max.to_index(vm, "array buffer max length")).transpose()?;
    check_within(vm, length, max_length)?;
    let prototype = new_target.prototype_for_new(vm, Intrinsic::ArrayBufferPrototype)?;
    ArrayBuffer::new(vm, Some(prototype), length, max_length).map(Value::from)
}

fn is_view(vm: &mut Vm, _: Value, args: Args) -> Completion {
    Ok((args.get(0).cast::<TypedArray>().is_some() || DataView::of(vm, args.get(0)).is_some()).into())
}

fn slice(vm: &mut Vm, buffer: ArrayBuffer, args: Args, method: &str) -> Completion {
    buffer.check_attached(vm, method)?;
    let range = Sequence::typed(buffer.object(), buffer.byte_length()).range(vm, args.get(0), args.get(1))?;
    let (start, length) = (range.start as usize, (range.end - range.start) as usize);
    let constructor = buffer.object().species_constructor(vm, Intrinsic::ArrayBuffer)?;
    let made = constructor.construct(vm, constructor, &[length.into()])?;
    let copy = receiver(vm, made.into(), method)?;
    copy.check_attached(vm, method)?;
    if copy == buffer {
        return Err(vm.type_error("ArrayBuffer subclass returned this from species constructor"));
    } else if copy.byte_length() < length {
        return Err(vm.type_error("ArrayBuffer subclass returned a buffer which is too small"));
    }
    buffer.check_attached(vm, method)?;
    let source = buffer.bytes().get(start..).unwrap_or_default();
    vm.in_pieces(length.min(source.len()), |piece| copy.bytes()[piece.clone()].copy_from_slice(&source[piece]))?;
    Ok(copy.into())
}

fn resize(vm: &mut Vm, buffer: ArrayBuffer, args: Args, method: &str) -> Completion {
    if buffer.max_length().is_none() {
        return Err(vm.incompatible_receiver(buffer.into(), method));
    }
    let length = to_length(vm, args.get(0))?;
    buffer.check_attached(vm, method)?;
    check_within(vm, length, buffer.max_length())?;
    buffer.resize(vm, length as usize).map(|()| Value::UNDEFINED)
}

fn transfer<const STAYS_RESIZABLE: bool>(vm: &mut Vm, buffer: ArrayBuffer, args: Args, method: &str) -> Completion {
    let length = args.get(0).defined().map_or(Ok(buffer.byte_length() as u64), |length| to_length(vm, length))?;
    buffer.check_attached(vm, method)?;
    let max_length = buffer.max_length().filter(|_| STAYS_RESIZABLE);
    check_within(vm, length, max_length)?;
    buffer.transfer(vm, length, max_length).map(Value::from)
}
