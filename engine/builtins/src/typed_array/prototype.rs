//! `%TypedArray%.prototype`. The methods that only read items are those of arrays.
//!
//! Converting an argument can shrink or detach the buffer, so each method that moves bytes checks its bounds after that.

use super::{check_content, made_by, raw, sort, store_all, view_of};
use crate::array::Sequence;
use crate::array::iterator;
use crate::array::sort::{comparator, sort_with};
use std::ops::Range;
use windlass_vm::iterators::Yields;
use windlass_vm::{Args, Completion, Intrinsic, List, Member, Object, Protector, Result, Spec, TypedArray, Value, Vm};

/// A method that starts by validating its receiver, and is written here or shared with arrays.
macro_rules! method {
    ($name:literal, $length:literal, Sequence::$method:ident) => {
        Member::method($name, $length, |vm, this, args| Receiver::of(vm, this, method!($name))?.items.$method(vm, args))
    };
    ($name:literal, $length:literal, Yields::$yields:ident) => {
        Member::method($name, $length, |vm, this, _| {
            let array = Receiver::of(vm, this, method!($name))?.array;
            Ok(iterator::new(vm, array.object(), Yields::$yields).into())
        })
    };
    ($name:literal, $length:literal, $method:ident) => {
        Member::method($name, $length, |vm, this, args| Receiver::of(vm, this, method!($name))?.$method(vm, args))
    };
    ($name:literal) => {
        concat!("%TypedArray%.prototype.", $name)
    };
}

pub static PROTOTYPE: Spec = Spec::object(&[
    Member::intrinsic("constructor", Intrinsic::TypedArray),
    Member::getter("buffer", |vm, this, _| Ok(this_array(vm, this)?.buffer(vm).into())),
    Member::getter("byteLength", |vm, this, _| Ok(this_array(vm, this)?.bytes().len().into())),
    Member::getter("byteOffset", |vm, this, _| {
        this_array(vm, this).map(|array| if array.is_out_of_bounds() { 0 } else { array.byte_offset() }.into())
    }),
    Member::getter("length", |vm, this, _| Ok(this_array(vm, this)?.length().into())),
    method!("entries", 0, Yields::Entries),
    method!("keys", 0, Yields::Keys),
    method!("values", 0, Yields::Values),
    method!("at", 1, Sequence::at),
    method!("copyWithin", 2, copy_within),
    method!("every", 1, Sequence::every),
    method!("fill", 1, fill),
    method!("find", 1, Sequence::find),
    method!("findIndex", 1, Sequence::find_index),
    method!("findLast", 1, Sequence::find_last),
    method!("findLastIndex", 1, Sequence::find_last_index),
    method!("includes", 1, Sequence::includes),
    method!("indexOf", 1, Sequence::index_of),
    method!("join", 1, Sequence::join),
    method!("lastIndexOf", 1, Sequence::last_index_of),
    method!("reverse", 0, reverse),
    Member::method("set", 1, set),
    method!("slice", 2, slice),
    method!("some", 1, Sequence::some),
    method!("sort", 1, sort),
    Member::method("subarray", 2, subarray),
    method!("toReversed", 0, to_reversed),
    method!("toSorted", 1, to_sorted),
    method!("with", 2, with),
    method!("filter", 1, filter),
    method!("forEach", 1, Sequence::for_each),
    method!("map", 1, map),
    method!("reduce", 1, Sequence::reduce),
    method!("reduceRight", 1, Sequence::reduce_right),
    method!("toLocaleString", 0, Sequence::localized),
    Member::intrinsic("toString", Intrinsic::ArrayToString),
    Member::getter("@@toStringTag", |_, this, _| {
        Ok(this.cast::<TypedArray>().map_or(Value::UNDEFINED, |array| array.element_type().name().string().into()))
    }),
    Member::alias("@@iterator", "values"),
]);

#[inline]
fn this_array(vm: &mut Vm, this: Value) -> Result<TypedArray> {
    this.cast().ok_or_else(|| vm.type_error("this is not a typed array."))
}

/// The constructor for arrays derived from this one, unless that is the built-in one of its type.
fn species(vm: &mut Vm, array: TypedArray) -> Result<Option<Object>> {
    if vm.is_intact(Protector::TYPED_ARRAY_SPECIES) && array.has_initial_shape(vm) {
        return Ok(None);
    }
    let default = array.element_type().constructor();
    Ok(Some(array.object().species_constructor(vm, default)?).filter(|&species| !vm.is_intrinsic(species, default)))
}

/// The rest of `TypedArraySpeciesCreate`, for a script's constructor.
fn derive(vm: &mut Vm, array: TypedArray, species: Object, arguments: &[Value], method: &str) -> Result<TypedArray> {
    let derived = made_by(vm, species, arguments, method)?;
    check_content(vm, array, derived).map(|()| derived)
}

fn subarray(vm: &mut Vm, this: Value, args: Args) -> Completion {
    let array = this_array(vm, this)?;
    let (element, buffer) = (array.element_type(), array.buffer(vm));
    let Range { start, end } = Sequence::typed(array.object(), array.length()).range(vm, args.get(0), args.get(1))?;
    let offset = (array.byte_offset() + start as usize * element.size()).into();
    let follows = array.fixed_length().is_none() && buffer.max_length().is_some() && args.get(1).is_undefined();
    let length = if follows { Value::UNDEFINED } else { (end - start).into() };
    match species(vm, array)? {
        Some(species) => derive(
            vm,
            array,
            species,
            &[buffer.into(), offset, length][..3 - usize::from(follows)],
            method!("subarray"),
        ),
        None => view_of(vm, element, None, buffer, offset, length),
    }
    .map(Value::from)
}

fn set(vm: &mut Vm, this: Value, args: Args) -> Completion {
    let array = this_array(vm, this)?;
    let start = args.get(1).defined().map_or(Ok(0.0), |start| start.to_integer(vm))?;
    let check_fits =
        |vm: &mut Vm, fits: bool| if fits { Ok(()) } else { Err(vm.range_error("offset is out of bounds")) };
    check_fits(vm, start >= 0.0)?;
    let room = array.validate(vm, method!("set"))? as f64 - start;
    if let Some(source) = args.get(0).cast::<TypedArray>() {
        let length = source.validate(vm, method!("set"))?;
        check_content(vm, array, source)?;
        check_fits(vm, length as f64 <= room)?;
        array.copy_from(vm, start as usize, source, 0..length)?;
    } else {
        let source = args.get(0).to_object(vm)?;
        let items = Sequence::new(vm, source)?;
        check_fits(vm, items.length as f64 <= room)?;
        store_all(vm, array, start as usize, items)?;
    }
    Ok(Value::UNDEFINED)
}

/// A validated receiver, with the length that it had then.
#[derive(Clone, Copy)]
struct Receiver {
    array: TypedArray,
    items: Sequence,
    method: &'static str,
}

impl Receiver {
    #[inline]
    fn of(vm: &mut Vm, this: Value, method: &'static str) -> Result<Receiver> {
        let array = this_array(vm, this)?;
        Ok(Receiver { array, items: Sequence::typed(array.object(), array.validate(vm, method)?), method })
    }

    /// What is left of a range in the array as it is now, which must still be valid.
    fn remaining(self, vm: &mut Vm, range: Range<u64>) -> Result<Range<usize>> {
        let length = self.array.validate(vm, self.method)?;
        Ok(length.min(range.start as usize)..length.min(range.end as usize))
    }

    /// `TypedArraySpeciesCreate`
    fn create_derived(self, vm: &mut Vm, length: u64) -> Result<TypedArray> {
        match species(vm, self.array)? {
            Some(species) => derive(vm, self.array, species, &[length.into()], self.method),
            None => TypedArray::new(vm, self.array.element_type(), None, length),
        }
    }

    /// A new array of the same type and the original length, with the elements that there are now.
    fn copy(self, vm: &mut Vm) -> Result<Receiver> {
        let array = TypedArray::new(vm, self.array.element_type(), None, self.items.length)?;
        array.copy_from(vm, 0, self.array, 0..array.length().min(self.array.length()))?;
        Receiver::of(vm, array.into(), self.method)
    }

    fn copy_within(self, vm: &mut Vm, args: Args) -> Completion {
        let to = args.get(0).to_relative_index(vm, self.items.length, 0)?;
        let from = self.items.range(vm, args.get(1), args.get(2))?;
        if !from.is_empty() && to < self.items.length {
            let (from, to) = (self.remaining(vm, from)?, self.remaining(vm, to..self.items.length)?);
            self.array.copy_from(vm, to.start, self.array, from.start..from.end.min(from.start + to.len()))?;
        }
        Ok(self.array.into())
    }

    fn fill(self, vm: &mut Vm, args: Args) -> Completion {
        let bits = self.array.element_type().to_bits(vm, args.get(0))?;
        let range = self.items.range(vm, args.get(1), args.get(2))?;
        let range = self.remaining(vm, range)?;
        raw::fill(vm, self.array, range, bits).map(|()| self.array.into())
    }

    fn reverse(self, vm: &mut Vm, _: Args) -> Completion {
        raw::reverse(vm, self.array).map(|()| self.array.into())
    }

    fn to_reversed(self, vm: &mut Vm, args: Args) -> Completion {
        self.copy(vm)?.reverse(vm, args)
    }

    fn slice(self, vm: &mut Vm, args: Args) -> Completion {
        let range = self.items.range(vm, args.get(0), args.get(1))?;
        let slice = self.create_derived(vm, range.end - range.start)?;
        if !range.is_empty() {
            let range = self.remaining(vm, range)?;
            raw::copy_forwards(vm, slice, self.array, range)?;
        }
        Ok(slice.into())
    }

    fn sort(self, vm: &mut Vm, args: Args) -> Completion {
        let Some(comparator) = comparator(vm, args.get(0))? else {
            return sort::sort(vm, self.array).map(|()| self.array.into());
        };
        let mut items = List::with_capacity(vm, self.array.length())?;
        (0..self.items.length).try_for_each(|index| self.items.get(vm, index).and_then(|item| items.push(vm, item)))?;
        sort_with(vm, &mut items, comparator)?;
        store_list(vm, self.array, &items)
    }

    fn to_sorted(self, vm: &mut Vm, args: Args) -> Completion {
        self.copy(vm)?.sort(vm, args)
    }

    fn with(self, vm: &mut Vm, args: Args) -> Completion {
        let relative = args.get(0).to_integer(vm)?;
        let index = if relative < 0.0 { self.items.length as f64 + relative } else { relative };
        let bits = self.array.element_type().to_bits(vm, args.get(1))?;
        if !(0.0..self.array.length() as f64).contains(&index) {
            return Err(vm.range_error("Invalid typed array index"));
        }
        let copy = self.copy(vm)?.array;
        if self.array.length() < copy.length() {
            let missing = copy.element_type().to_bits(vm, Value::UNDEFINED)?;
            raw::fill(vm, copy, self.array.length()..copy.length(), missing)?;
        }
        copy.set_bits(index as usize, bits);
        Ok(copy.into())
    }

    fn filter(self, vm: &mut Vm, args: Args) -> Completion {
        let mut kept = List::new();
        self.items.visit(vm, args, |vm, _, item, keep| if keep.is_truthy() { kept.push(vm, item) } else { Ok(()) })?;
        let filtered = self.create_derived(vm, kept.len() as u64)?;
        store_list(vm, filtered, &kept)
    }

    fn map(self, vm: &mut Vm, args: Args) -> Completion {
        args.callback(vm, 0)?;
        let mapped = self.create_derived(vm, self.items.length)?;
        self.items.visit(vm, args, |vm, index, _, result| mapped.store(vm, index as usize, result))?;
        Ok(mapped.into())
    }
}

fn store_list(vm: &mut Vm, array: TypedArray, items: &[Value]) -> Completion {
    for (index, &item) in items.iter().enumerate().skip(raw::store_numbers(vm, array, 0, items)?) {
        array.store(vm, index, item)?;
        vm.poll()?;
    }
    Ok(array.into())
}
