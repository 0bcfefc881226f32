//! `%TypedArray%` and its twelve subclasses: the ways to make a typed array.

mod base64;
mod hex;
mod prototype;
pub mod raw;
mod sort;
mod text;

pub use prototype::PROTOTYPE;

use crate::array::Sequence;
use crate::data_view::room_after;
use windlass_vm::{
    Args, Array, ArrayBuffer, ArrayFlags, Completion, ElementType, Intrinsic, IteratorRecord, Member, Name, Native,
    NativeFunction, Object, Protector, Result, Spec, TypedArray, Value, Vm, key,
};

pub static CONSTRUCTOR: Spec = Spec::function(
    Native::new("TypedArray", 0, |vm, _, _| is_abstract(vm)).constructor(|vm, _, _| is_abstract(vm)),
    &[
        Member::prototype(Intrinsic::TypedArrayPrototype),
        Member::method("of", 0, of),
        Member::method("from", 1, from),
        Member::species(),
    ],
);

macro_rules! subclasses {
    ($($element:ident: $name:ident $prototype:ident $({ $($static:expr),* } { $($method:expr),* })?)*) => {
        /// The table of a subclass or of its prototype.
        pub fn subclass(intrinsic: Intrinsic) -> &'static Spec {
            match intrinsic {
                $(
                    Intrinsic::$name => {
                        static SPEC: Spec = Spec::function(
                            Native::class(stringify!($name), 3, |vm, new_target, args| construct(vm, ElementType::$element, new_target, args)),
                            &[Member::prototype(Intrinsic::$prototype), size(ElementType::$element), $($($static),*)?],
                        )
                        .inheriting(Intrinsic::TypedArray);
                        &SPEC
                    }
                    Intrinsic::$prototype => {
                        static SPEC: Spec = Spec::object(&[
                            Member::intrinsic("constructor", Intrinsic::$name),
                            size(ElementType::$element),
                            $($($method),*)?
                        ])
                        .inheriting(Intrinsic::TypedArrayPrototype);
                        &SPEC
                    }
                )*
                _ => unreachable!("{intrinsic:?} is no kind of typed array"),
            }
        }

        /// Matches what [`subclass`] takes.
        macro_rules! any_subclass {
            () => { $(Intrinsic::$name | Intrinsic::$prototype)|* };
        }
        pub(crate) use any_subclass;
    };
}

subclasses! {
    Int8: Int8Array Int8ArrayPrototype
    Uint8: Uint8Array Uint8ArrayPrototype {
        Member::method("fromBase64", 1, text::from_base64),
        Member::method("fromHex", 1, text::from_hex)
    } {
        Member::method("toBase64", 0, text::to_base64),
        Member::method("setFromBase64", 1, text::set_from_base64),
        Member::method("toHex", 0, text::to_hex),
        Member::method("setFromHex", 1, text::set_from_hex)
    }
    Uint8Clamped: Uint8ClampedArray Uint8ClampedArrayPrototype
    Int16: Int16Array Int16ArrayPrototype
    Uint16: Uint16Array Uint16ArrayPrototype
    Int32: Int32Array Int32ArrayPrototype
    Uint32: Uint32Array Uint32ArrayPrototype
    Float16: Float16Array Float16ArrayPrototype
    Float32: Float32Array Float32ArrayPrototype
    Float64: Float64Array Float64ArrayPrototype
    BigInt64: BigInt64Array BigInt64ArrayPrototype
    BigUint64: BigUint64Array BigUint64ArrayPrototype
}

const fn size(element: ElementType) -> Member {
    Member::constant("BYTES_PER_ELEMENT", element.size() as f64)
}

fn is_abstract(vm: &mut Vm) -> Completion {
    Err(vm.type_error("Abstract class TypedArray not directly constructable"))
}

/// The prototype for a new array, unless it is made by its built-in constructor.
#[inline]
fn subclass_prototype(vm: &mut Vm, element: ElementType, new_target: Object) -> Result<Option<Object>> {
    let is_builtin = vm.is_intrinsic(new_target, element.constructor());
    (!is_builtin).then(|| new_target.prototype_for_new(vm, element.prototype())).transpose()
}

fn construct(vm: &mut Vm, element: ElementType, new_target: Object, args: Args) -> Completion {
    let Some(source) = args.get(0).as_object() else {
        let length = args.get(0).to_index(vm, "typed array length")?;
        let prototype = subclass_prototype(vm, element, new_target)?;
        return TypedArray::new(vm, element, prototype, length).map(Value::from);
    };
    let prototype = subclass_prototype(vm, element, new_target)?;
    if let Some(buffer) = ArrayBuffer::of(vm, source.into()) {
        return view_of(vm, element, prototype, buffer, args.get(1), args.get(2)).map(Value::from);
    } else if let Some(source) = args.get(0).cast::<TypedArray>() {
        let length = source.validate(vm, "Construct")?;
        let array = TypedArray::new(vm, element, prototype, length as u64)?;
        check_content(vm, array, source)?;
        return array.copy_from(vm, 0, source, 0..length).map(|()| array.into());
    }
    let items = items_of(vm, source.into(), true)?;
    let array = TypedArray::new(vm, element, prototype, items.length)?;
    store_all(vm, array, 0, items).map(|()| array.into())
}

/// `InitializeTypedArrayFromArrayBuffer`
fn view_of(
    vm: &mut Vm,
    element: ElementType,
    prototype: Option<Object>,
    buffer: ArrayBuffer,
    offset: Value,
    length: Value,
) -> Result<TypedArray> {
    let size = element.size();
    let check_aligned = |vm: &mut Vm, bytes: usize, what: &str| match bytes & (size - 1) {
        0 => Ok(()),
        _ => Err(vm.range_error(format_args!("{what} of {} should be a multiple of {size}", element.name().as_str()))),
    };
    let offset = offset.to_index(vm, "start offset")? as usize;
    check_aligned(vm, offset, "start offset")?;
    let length = length.defined().map(|length| length.to_index(vm, "typed array length")).transpose()?;
    let room = room_after(vm, buffer, offset)?;
    match length {
        Some(length) if length as usize * size > room => {
            return Err(vm.range_error(format_args!("Invalid typed array length: {length}")));
        }
        None if buffer.max_length().is_none() => check_aligned(vm, room, "byte length")?,
        _ => {}
    }
    Ok(TypedArray::over(vm, element, prototype, buffer, offset, length.map(|length| length as usize)))
}

/// What an iterable yields, or else the array-like object itself. If `used_at_once`, no script but the items' own
/// conversions runs before they are read.
fn items_of(vm: &mut Vm, source: Value, used_at_once: bool) -> Result<Sequence> {
    let is_inert = |array: &Array| used_at_once && array.flags().difference(ArrayFlags::DOUBLES).is_empty();
    let items = match source.as_untouched_array(vm).filter(is_inert) {
        Some(array) => array.object(),
        None => match source.get_method(vm, key!("@@iterator"))? {
            Some(method)
                if let Some(array) = source.cast::<TypedArray>()
                    && used_at_once
                    && iterates_plainly(vm, method) =>
            {
                return array.validate(vm, "%TypedArray%.from").map(|length| Sequence::typed(array.object(), length));
            }
            Some(method) => {
                let items = Array::empty(vm);
                IteratorRecord::from_method(vm, source, method)?.append_to(vm, items)?;
                items.object()
            }
            None => source.to_object(vm)?,
        },
    };
    Sequence::new(vm, items)
}

/// Whether a method gives an iterator that reads the elements of a typed array in turn and does nothing else.
fn iterates_plainly(vm: &Vm, method: Object) -> bool {
    let origin = Value::from(method).cast().and_then(NativeFunction::origin);
    origin == Some((Intrinsic::TypedArrayPrototype, const { Name::of("values") }))
        && vm.is_intact(Protector::ARRAY_ITERATION)
}

/// Stores items from a position on.
fn store_all(vm: &mut Vm, array: TypedArray, start: usize, items: Sequence) -> Result<()> {
    let values = items.object.as_array().map_or(&[][..], Array::values);
    let stored = raw::store_numbers(vm, array, start, values)?;
    for index in stored as u64..items.length {
        let item = items.get(vm, index)?;
        array.store(vm, start + index as usize, item)?;
        vm.poll()?;
    }
    Ok(())
}

fn check_content(vm: &mut Vm, array: TypedArray, other: TypedArray) -> Result<()> {
    if array.element_type().is_bigint() != other.element_type().is_bigint() {
        return Err(vm.type_error("Cannot mix BigInt and other types, use explicit conversions"));
    }
    Ok(())
}

/// `TypedArrayCreateFromCtor`
fn made_by(vm: &mut Vm, constructor: Object, arguments: &[Value], method: &str) -> Result<TypedArray> {
    let made = Value::from(constructor.construct(vm, constructor, arguments)?);
    let array = made.cast::<TypedArray>().ok_or_else(|| vm.not_a("a typed array", made))?;
    let length = array.validate(vm, method)?;
    if matches!(arguments, [wanted] if wanted.as_number() > Some(length as f64)) {
        return Err(vm.type_error("Derived TypedArray constructor created an array which was too small"));
    }
    Ok(array)
}

fn this_constructor(vm: &mut Vm, this: Value) -> Result<Object> {
    this.as_constructor(vm).ok_or_else(|| vm.not_a("a constructor", this))
}

fn of(vm: &mut Vm, this: Value, args: Args) -> Completion {
    let constructor = this_constructor(vm, this)?;
    let array = made_by(vm, constructor, &[args.len().into()], "%TypedArray%.of")?;
    args.values.iter().enumerate().try_for_each(|(index, &item)| array.store(vm, index, item))?;
    Ok(array.into())
}

fn from(vm: &mut Vm, this: Value, args: Args) -> Completion {
    let constructor = this_constructor(vm, this)?;
    let mapper = args.get(1).defined().map(|mapper| mapper.to_callable(vm)).transpose()?;
    let is_builtin = ElementType::ALL.iter().any(|element| vm.is_intrinsic(constructor, element.constructor()));
    let is_plain = is_builtin && mapper.is_none();
    let items = items_of(vm, args.get(0), is_plain)?;
    let array = made_by(vm, constructor, &[items.length.into()], "%TypedArray%.from")?;
    if let Some(source) = Value::from(items.object).cast::<TypedArray>().filter(|_| is_plain)
        && source.length() == array.length()
        && source.element_type().is_bigint() == array.element_type().is_bigint()
    {
        return array.copy_from(vm, 0, source, 0..source.length()).map(|()| array.into());
    }
    let Some(mapper) = mapper else { return store_all(vm, array, 0, items).map(|()| array.into()) };
    for index in 0..items.length {
        let item = items.get(vm, index)?;
        let mapped = mapper.call(vm, args.get(2), &[item, index.into()])?;
        array.store(vm, index as usize, mapped)?;
    }
    Ok(array.into())
}
