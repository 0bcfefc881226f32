//! `DataView`

use windlass_vm::typed_array::{bits_of, bytes_of};
use windlass_vm::{
    Args, ArrayBuffer, Completion, DataView, ElementType, Intrinsic, Member, Native, Object, Result, Spec, Value, Vm,
};

pub static CONSTRUCTOR: Spec =
    Spec::function(Native::class("DataView", 1, construct), &[Member::prototype(Intrinsic::DataViewPrototype)]);

macro_rules! prototype {
    ($($element:ident)*) => {
        Spec::object(&[
            Member::intrinsic("constructor", Intrinsic::DataView),
            Member::getter("buffer", |vm, this, _| Ok(receiver(vm, this, "DataView.prototype.buffer")?.buffer().into())),
            Member::getter("byteLength", |vm, this, _| Ok(valid(vm, this, "DataView.prototype.byteLength")?.1.into())),
            Member::getter("byteOffset", |vm, this, _| {
                Ok(valid(vm, this, "DataView.prototype.byteOffset")?.0.byte_offset().into())
            }),
            $(
                Member::method(concat!("get", stringify!($element)), 1, |vm, this, args| {
                    let method = concat!("DataView.prototype.get", stringify!($element));
                    get::<{ ElementType::$element.size() }>(vm, this, args, ElementType::$element, method)
                }),
                Member::method(concat!("set", stringify!($element)), 2, |vm, this, args| {
                    let method = concat!("DataView.prototype.set", stringify!($element));
                    set::<{ ElementType::$element.size() }>(vm, this, args, ElementType::$element, method)
                }),
            )*
            Member::tag("DataView"),
        ])
    };
}

pub static PROTOTYPE: Spec =
    prototype!(Int8 Uint8 Int16 Uint16 Int32 Uint32 Float16 Float32 Float64 BigInt64 BigUint64);

fn construct(vm: &mut Vm, new_target: Object, args: Args) -> Completion {
    let buffer = ArrayBuffer::of(vm, args.get(0))
        .ok_or_else(|| vm.type_error("First argument to DataView constructor must be an ArrayBuffer"))?;
    let offset = args.get(1).to_index(vm, "DataView offset")? as usize;
    let room = room_after(vm, buffer, offset)?;
    let length = args.get(2).defined().map(|length| length.to_index(vm, "DataView length")).transpose()?;
    let check_length = |vm: &mut Vm, room: usize| match length.filter(|&length| length > room as u64) {
        Some(length) => Err(vm.range_error(format_args!("Invalid DataView length {length}"))),
        None => Ok(()),
    };
    check_length(vm, room)?;
    let prototype = new_target.prototype_for_new(vm, Intrinsic::DataViewPrototype)?;
    room_after(vm, buffer, offset).and_then(|room| check_length(vm, room))?;
    Ok(DataView::new(vm, prototype, buffer, offset, length.map(|length| length as usize)).into())
}

/// How many bytes of a buffer follow the offset at which a new view is to start.
pub fn room_after(vm: &mut Vm, buffer: ArrayBuffer, offset: usize) -> Result<usize> {
    buffer.check_attached(vm, "Construct")?;
    let outside =
        |vm: &mut Vm| vm.range_error(format_args!("Start offset {offset} is outside the bounds of the buffer"));
    buffer.byte_length().checked_sub(offset).ok_or_else(|| outside(vm))
}

#[inline(always)]
fn receiver(vm: &mut Vm, this: Value, method: &str) -> Result<DataView> {
    DataView::of(vm, this).ok_or_else(|| vm.incompatible_receiver(this, method))
}

/// The receiver and its length, if it is in bounds.
fn valid(vm: &mut Vm, this: Value, method: &str) -> Result<(DataView, usize)> {
    let view = receiver(vm, this, method)?;
    Ok((view, view.bytes().ok_or_else(|| vm.view_out_of_bounds(method))?.len()))
}

#[inline(always)]
fn element<'a, const SIZE: usize>(vm: &mut Vm, view: DataView, index: u64, method: &str) -> Result<&'a mut [u8; SIZE]> {
    let bytes = view.bytes().ok_or_else(|| vm.view_out_of_bounds(method))?;
    let element = bytes.get_mut(index as usize..).and_then(|rest| rest.first_chunk_mut());
    element.ok_or_else(|| vm.range_error("Offset is outside the bounds of the DataView"))
}

#[inline(always)]
fn in_order<const SIZE: usize>(bits: u64, little_endian: Value) -> u64 {
    if little_endian.is_truthy() { bits } else { bits.swap_bytes() >> (64 - 8 * SIZE) }
}

/// `GetViewValue`
#[inline(always)]
fn get<const SIZE: usize>(vm: &mut Vm, this: Value, args: Args, kind: ElementType, method: &str) -> Completion {
    let view = receiver(vm, this, method)?;
    let index = args.get(0).to_index(vm, "DataView offset")?;
    let bits = bits_of(element::<SIZE>(vm, view, index, method)?);
    Ok(kind.to_value(vm, in_order::<SIZE>(bits, args.get(1))))
}

/// `SetViewValue`
#[inline(always)]
fn set<const SIZE: usize>(vm: &mut Vm, this: Value, args: Args, kind: ElementType, method: &str) -> Completion {
    let view = receiver(vm, this, method)?;
    let index = args.get(0).to_index(vm, "DataView offset")?;
    let bits = bits_of(&bytes_of::<SIZE>(kind.to_bits(vm, args.get(1))?));
    *element::<SIZE>(vm, view, index, method)? = bytes_of(in_order::<SIZE>(bits, args.get(2)));
    Ok(Value::UNDEFINED)
}
