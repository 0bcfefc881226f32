//! The array that a method fills in ascending order. Where no script can see it meanwhile, it starts empty and is
//! appended to, so that it never has holes that the result lacks.

use super::{Sequence, is_array};
use std::ops::Range;
use windlass_vm::{Array, ArrayFlags, Completion, Intrinsic, Object, Protector, Result, Value, Vm, key};

#[derive(Clone, Copy)]
pub struct Output {
    pub object: Object,
    /// It is a plain array that no script has seen.
    private: bool,
}

impl Output {
    /// A length is no promise that so many items will come, so only this much is allocated for it beforehand.
    const MAX_RESERVED: u64 = 1 << 20;

    #[inline]
    pub(super) fn check_length(vm: &mut Vm, length: u64) -> Result<()> {
        if length > u32::MAX.into() { Err(vm.range_error("Invalid array length")) } else { Ok(()) }
    }

    /// `ArrayCreate`
    #[inline]
    pub fn plain(vm: &mut Vm, length: u64) -> Result<Output> {
        Output::check_length(vm, length)?;
        let array = Array::with_capacity(vm, length.min(Output::MAX_RESERVED) as usize)?;
        Ok(Output { object: array.object(), private: true })
    }

    /// `ArraySpeciesCreate`
    #[inline]
    pub(super) fn for_species(vm: &mut Vm, original: Object, length: u64) -> Result<Output> {
        let species = array_species(vm, original)?;
        Output::made_by(vm, species, Some(length))
    }

    /// What `Array.from` and its like make, given their `this` and the length if they know it.
    pub fn from_constructor(vm: &mut Vm, this: Value, length: Option<u64>) -> Result<Output> {
        let constructor = this.as_constructor(vm).filter(|&this| !vm.is_intrinsic(this, Intrinsic::Array));
        Output::made_by(vm, constructor, length)
    }

    #[inline]
    pub(super) fn made_by(vm: &mut Vm, constructor: Option<Object>, length: Option<u64>) -> Result<Output> {
        let Some(constructor) = constructor else { return Output::plain(vm, length.unwrap_or(0)) };
        let object = constructor.construct(vm, constructor, length.map(Value::from).as_slice())?;
        Ok(Output { object, private: false })
    }

    /// The array, if it can be appended to directly.
    #[inline(always)]
    pub(super) fn as_dense(self) -> Option<Array> {
        self.object.as_array().filter(|array| self.private && !array.is(ArrayFlags::SPARSE))
    }

    /// `CreateDataPropertyOrThrow`
    #[inline(always)]
    pub fn put(self, vm: &mut Vm, index: u64, item: Value) -> Result<()> {
        match self.as_dense() {
            Some(array) if array.len() as u64 == index => array.push(vm, item),
            _ => self.put_slowly(vm, index, item),
        }
    }

    #[inline(never)]
    fn put_slowly(self, vm: &mut Vm, index: u64, item: Value) -> Result<()> {
        vm.poll()?;
        self.object.create(vm, index, item)
    }

    /// Puts some items of a sequence at the indices from `start` on. Holes stay holes.
    pub(super) fn copy(self, vm: &mut Vm, start: u64, source: Sequence, range: Range<u64>) -> Result<()> {
        if let Some((array, source)) = self.as_dense().zip(source.as_regular(vm))
            && array.len() as u64 == start
        {
            array.extend(vm, &source.values()[range.start as usize..range.end as usize], source.flags())?;
            return vm.poll();
        }
        for (to, from) in (start..).zip(range) {
            source.present(vm, from)?.map_or(Ok(()), |item| self.put(vm, to, item))?;
        }
        Ok(())
    }

    /// Sets the length, and gives the array.
    #[inline]
    pub fn finish(self, vm: &mut Vm, length: u64) -> Completion {
        if self.as_dense().is_none_or(|array| array.len() as u64 != length) {
            self.object.set(vm, key!("length"), length)?;
        }
        Ok(self.object.into())
    }

    /// Gives the array, with the length that it was made for.
    #[inline]
    pub(super) fn finish_as_made(self, vm: &mut Vm, length: u64) -> Completion {
        if self.private { self.finish(vm, length) } else { Ok(self.object.into()) }
    }
}

/// The constructor that `ArraySpeciesCreate` would call, unless it makes a plain array.
#[inline]
pub(super) fn array_species(vm: &mut Vm, object: Object) -> Result<Option<Object>> {
    let untouched = object.as_array().is_some_and(|array| array.has_initial_shape(vm));
    if untouched && vm.is_intact(Protector::ARRAY_SPECIES) { Ok(None) } else { look_up_array_species(vm, object) }
}

fn look_up_array_species(vm: &mut Vm, object: Object) -> Result<Option<Object>> {
    if !is_array(vm, object.into())? {
        return Ok(None);
    }
    let mut species = object.get(vm, key!("constructor"))?;
    if let Some(constructor) = species.as_object() {
        species = constructor.get(vm, key!("@@species"))?;
        if species.is_null() || vm.is_intrinsic(species, Intrinsic::Array) {
            return Ok(None);
        }
    }
    species
        .defined()
        .map(|species| species.as_constructor(vm).ok_or_else(|| vm.not_a("a constructor", species)))
        .transpose()
}
