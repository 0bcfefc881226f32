//! Arrays keep their elements and their length in internal slots, beside flags that say what kind the elements are.
//!
//! The kind is in the array and not in its shape. Every element is one tagged word whatever the kind, so a site that
//! sees several kinds stays monomorphic, and widening sets a bit and converts nothing. A *sparse* array has no elements:
//! its indices are in its table, and its length where another object's storage has the elements.

use crate::cell::{CellType, Kind, cell_type};
use crate::intrinsics::CommonShape;
use crate::limits::{PIECE, pieces};
use crate::watch::Protector;
use crate::{Attributes, Class, Descriptor, Key, List, Object, Property, Result, Slots, Value, Vm};

cell_type!(Array);

pub static ARRAY: Class = Class::new("Array", 2).of_kind(Kind::Array);

bitflags::bitflags! {
    /// Flags are only ever added, except when a sparse array becomes dense again.
    #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
    pub struct ArrayFlags: u8 {
        /// Some element may be a double.
        const DOUBLES = 1;
        /// Some element may be no number.
        const OTHERS = 2;
        const HOLES = 4;
        const SPARSE = 8;
        const FROZEN = 16;
        /// The length is read-only.
        const FIXED_LENGTH = 32;
        /// Filling a hole needs the full rules: the prototype is not `Array.prototype`, the array is not extensible,
        /// or it is a prototype itself.
        const IRREGULAR = 64;
    }
}

impl ArrayFlags {
    pub const KIND: ArrayFlags = ArrayFlags::DOUBLES.union(ArrayFlags::OTHERS).union(ArrayFlags::HOLES);
    pub const SPECIAL: ArrayFlags = ArrayFlags::KIND.complement();

    #[inline(always)]
    pub fn of(value: Value) -> ArrayFlags {
        match value {
            _ if value.is_int32() => ArrayFlags::empty(),
            _ if value.is_number() => ArrayFlags::DOUBLES,
            Value::HOLE => ArrayFlags::HOLES,
            _ => ArrayFlags::OTHERS,
        }
    }

    #[inline]
    pub fn of_all(values: &[Value]) -> ArrayFlags {
        values.iter().fold(ArrayFlags::empty(), |flags, &value| flags | ArrayFlags::of(value))
    }

    /// Like [`ArrayFlags::of_all`], for any number of values. Once the script is being ended it gives all kinds.
    #[inline]
    pub fn of_many(vm: &Vm, values: &[Value]) -> ArrayFlags {
        let mut flags = ArrayFlags::empty();
        vm.in_pieces(values.len(), |it| flags |= ArrayFlags::of_all(&values[it])).map_or(ArrayFlags::KIND, |()| flags)
    }
}

impl Array {
    pub const SLOTS: usize = 2;
    /// A raw word: the number of elements in its low 32 bits, and the flags in the next 8.
    pub const STATE: usize = 3;
    pub const WORDS: usize = 4;
    pub const MAX_DENSE: usize = 1 << 27;

    /// Makes an array that owns `slots`, in which only holes follow the first `length`.
    #[inline(always)]
    pub fn with_slots(vm: &mut Vm, slots: Slots, length: usize, flags: ArrayFlags) -> Array {
        assert!(length <= slots.len());
        let shape = vm.common_shape(CommonShape::Array);
        let array = Array(vm.alloc(Kind::Array, shape.id(), Array::WORDS));
        array.0.init(Object::STORAGE, Object::empty_storage());
        array.0.init(Array::SLOTS, slots);
        array.set_state(length, flags);
        array
    }

    #[inline]
    pub fn empty(vm: &mut Vm) -> Array {
        Array::with_slots(vm, Slots::empty(), 0, ArrayFlags::empty())
    }

    /// Makes an empty array with room for `capacity` elements.
    #[inline]
    pub fn with_capacity(vm: &mut Vm, capacity: usize) -> Result<Array> {
        Slots::new(vm, &[], capacity).map(|slots| Array::with_slots(vm, slots, 0, ArrayFlags::empty()))
    }

    /// `CreateArrayFromList`
    #[inline]
    pub fn from_values(vm: &mut Vm, values: &[Value]) -> Result<Array> {
        let slots = Slots::new(vm, values, values.len())?;
        Ok(Array::with_slots(vm, slots, values.len(), ArrayFlags::of_many(vm, values)))
    }

    /// An entry of a map or an object.
    #[inline]
    pub fn pair(vm: &mut Vm, key: Value, value: Value) -> Array {
        let slots = Slots::of(vm, &[key, value]);
        Array::with_slots(vm, slots, 2, ArrayFlags::of(key) | ArrayFlags::of(value))
    }

    /// Like [`Array::from_values`], without the copy.
    pub fn from_list(vm: &mut Vm, list: List) -> Array {
        let (length, flags) = (list.len(), ArrayFlags::of_many(vm, &list));
        Array::with_slots(vm, list.into_slots(), length, flags)
    }

    /// `ArrayCreate`, with `Array.prototype` by default.
    pub fn new(vm: &mut Vm, length: u64, prototype: Option<Object>) -> Result<Array> {
        let length = u32::try_from(length).map_err(|_| vm.range_error("Invalid array length"))?;
        let array = match prototype.filter(|&prototype| prototype != vm.intrinsic(crate::Intrinsic::ArrayPrototype)) {
            Some(prototype) => Array::adopt(Object::new(vm, &ARRAY, Some(prototype), &[])),
            None => Array::empty(vm),
        };
        array.set_length(vm, length)?;
        Ok(array)
    }

    /// Sets up a new object of the array class as an empty, irregular array.
    pub(crate) fn adopt(object: Object) -> Array {
        let array = Array(object.0);
        array.0.init(Array::SLOTS, Slots::empty());
        array.set_state(0, ArrayFlags::IRREGULAR);
        array
    }

    #[inline(always)]
    pub fn object(self) -> Object {
        Object(self.0)
    }

    #[inline(always)]
    pub fn slots(self) -> Slots {
        self.0.load(Array::SLOTS)
    }

    /// The number of elements, holes included: the length, unless the array is sparse.
    #[inline(always)]
    pub fn len(self) -> usize {
        self.0.bits(Array::STATE) as u32 as usize
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// The `length` property.
    #[inline(always)]
    pub fn length(self) -> u32 {
        if self.is(ArrayFlags::SPARSE) {
            self.object().storage().bits(Object::ELEMENTS) as u32
        } else {
            self.len() as u32
        }
    }

    #[inline(always)]
    pub fn flags(self) -> ArrayFlags {
        ArrayFlags::from_bits_retain((self.0.bits(Array::STATE) >> 32) as u8)
    }

    #[inline(always)]
    pub fn is(self, flags: ArrayFlags) -> bool {
        self.flags().intersects(flags)
    }

    #[inline(always)]
    pub fn add_flags(self, flags: ArrayFlags) {
        self.0.set_bits(Array::STATE, self.0.bits(Array::STATE) | u64::from(flags.bits()) << 32);
    }

    #[inline(always)]
    pub(crate) fn set_state(self, length: usize, flags: ArrayFlags) {
        self.0.set_bits(Array::STATE, Value::raw(u64::from(flags.bits()) << 32 | length as u64).bits());
    }

    /// Whether the elements are all there is to the indices: each can be set or deleted, more can be added, and a hole
    /// reads as `undefined`.
    #[inline(always)]
    pub fn is_regular(self, vm: &Vm) -> bool {
        !self.is(ArrayFlags::SPECIAL) && vm.is_intact(Protector::NO_ELEMENTS)
    }

    /// Whether the array has `Array.prototype` and no named property of its own, so that protectors speak for it.
    #[inline(always)]
    pub fn has_initial_shape(self, vm: &Vm) -> bool {
        vm.has_common_shape(self.object(), CommonShape::Array)
    }

    /// The elements, holes included. Do not keep the slice across anything that could change the array.
    #[inline(always)]
    pub fn values<'a>(self) -> &'a [Value] {
        self.slots().0.values(Slots::FIRST, self.len())
    }

    /// Stores a value or a hole below [`Array::len`], whatever the flags say.
    #[inline(always)]
    pub fn set(self, vm: &mut Vm, index: usize, value: Value) {
        assert!(index < self.len());
        self.add_flags(ArrayFlags::of(value));
        self.slots().0.set(vm, Slots::FIRST + index, value);
    }

    /// Stores values of the given kinds, which may be this array's own, below [`Array::len`].
    #[inline]
    pub fn write(self, vm: &mut Vm, start: usize, values: *const [Value], kinds: ArrayFlags) -> Result<()> {
        assert!(start + values.len() <= self.len());
        self.add_flags(kinds & ArrayFlags::KIND);
        let slots = self.slots();
        if values.len() > PIECE {
            return self.write_in_pieces(vm, start, values);
        } else if self.is(ArrayFlags::OTHERS) {
            slots.write(vm, start, values);
        } else {
            // SAFETY: the slots have room, and the flags say that no value is a pointer.
            unsafe {
                vm.heap.copy_immediates(slots.0.0, slots.0.word(Slots::FIRST + start), values.cast(), values.len())
            }
        }
        Ok(())
    }

    /// If the script is ended meanwhile, the holes that were to be overwritten stay.
    #[cold]
    fn write_in_pieces(self, vm: &mut Vm, start: usize, values: *const [Value]) -> Result<()> {
        let first = values.cast::<Value>();
        let write = |piece: std::ops::Range<usize>| {
            vm.check_termination().inspect_err(|_| self.add_flags(ArrayFlags::HOLES))?;
            let values = std::ptr::slice_from_raw_parts(first.wrapping_add(piece.start), piece.len());
            self.write(vm, start + piece.start, values, ArrayFlags::empty())
        };
        let mut pieces = pieces(0..values.len());
        if self.values()[start..].as_ptr() > first {
            pieces.rev().try_for_each(write)
        } else {
            pieces.try_for_each(write)
        }
    }

    /// Makes room for `length` elements in an array that is not sparse.
    #[inline(always)]
    pub fn reserve(self, vm: &mut Vm, length: usize) -> Result<()> {
        if length > self.slots().len() {
            let grown = self.slots().grown(vm, self.len(), length)?;
            self.replace_slots(vm, grown);
        }
        Ok(())
    }

    /// Appends to an array that is not sparse, whatever the other flags say.
    #[inline]
    pub fn push(self, vm: &mut Vm, value: impl Into<Value>) -> Result<()> {
        let (value, length) = (value.into(), self.len());
        self.reserve(vm, length + 1)?;
        self.set_state(length + 1, self.flags() | ArrayFlags::of(value));
        self.slots().0.set(vm, Slots::FIRST + length, value);
        Ok(())
    }

    /// Appends values of the given kinds, which may be this array's own.
    pub fn extend(self, vm: &mut Vm, values: &[Value], kinds: ArrayFlags) -> Result<()> {
        let length = self.len();
        self.reserve(vm, length + values.len())?;
        self.set_state(length + values.len(), self.flags());
        self.write(vm, length, values, kinds)
    }

    /// Drops elements or adds holes, in an array that is not sparse.
    #[inline]
    pub fn resize(self, vm: &mut Vm, length: usize) -> Result<()> {
        if length > self.len() {
            self.reserve(vm, length)?;
            self.add_flags(ArrayFlags::HOLES);
        } else if self.slots().len() > 256 && length < self.slots().len() / 8 {
            let smaller = Slots::new(vm, &self.values()[..length], length * 2)?;
            self.replace_slots(vm, smaller);
        } else if self.len() - length > PIECE {
            return self.shrink_in_pieces(vm, length);
        } else {
            self.slots().0.fill(Slots::FIRST + length..Slots::FIRST + self.len(), Value::HOLE);
        }
        self.set_state(length, self.flags());
        Ok(())
    }

    #[cold]
    fn shrink_in_pieces(self, vm: &mut Vm, length: usize) -> Result<()> {
        pieces(length..self.len())
            .rev()
            .try_for_each(|it| vm.check_termination().and_then(|()| self.resize(vm, it.start)))
    }

    /// Does `array[index] = value` if it overwrites an element or, in a regular array, fills a hole or appends.
    #[inline]
    pub fn try_store(self, vm: &mut Vm, index: usize, value: Value) -> Result<bool> {
        match self.values().get(index) {
            Some(old) if !old.is_hole() && !self.is(ArrayFlags::FROZEN) || self.is_regular(vm) => {
                self.set(vm, index, value)
            }
            None if index == self.len() && self.is_regular(vm) => self.push(vm, value)?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    pub(crate) fn length_attributes(self) -> Attributes {
        if self.is(ArrayFlags::FIXED_LENGTH) { Attributes::empty() } else { Attributes::WRITABLE }
    }

    /// `ArraySetLength`
    pub(crate) fn define_length(self, vm: &mut Vm, mut descriptor: Descriptor) -> Result<bool> {
        let length = match descriptor.value {
            Some(value) => Some(value.to_uint32(vm)?),
            None => None,
        };
        if let Some((value, length)) = descriptor.value.zip(length) {
            if value.to_number(vm)? != f64::from(length) {
                return Err(vm.range_error("Invalid array length"));
            }
            descriptor.value = Some(length.into());
        }
        if !descriptor.is_compatible(vm, false, Some(Property::data(self.length(), self.length_attributes())))? {
            return Ok(false);
        }
        let complete = length.map_or(Ok(true), |length| self.set_length(vm, length))?;
        if descriptor.writable == Some(false) {
            self.add_flags(ArrayFlags::FIXED_LENGTH);
        }
        Ok(complete)
    }

    /// Changes a writable length. Gives false if an element that cannot be deleted kept it from shrinking all the way.
    pub fn set_length(self, vm: &mut Vm, length: u32) -> Result<bool> {
        const MAX_HOLES: usize = 1 << 25;
        if !self.is(ArrayFlags::SPARSE) && length as usize <= self.slots().len().max(MAX_HOLES) {
            return self.resize(vm, length as usize).map(|()| true);
        }
        self.make_sparse(vm)?;
        let (object, old) = (self.object(), self.length());
        let mut reached = length;
        if length < old && old - length <= 16 {
            let mut kept =
                |index| object.ordinary_delete(vm, Key::index(index)).map(|gone| (!gone).then_some(index + 1));
            reached = (length..old).rev().find_map(|index| kept(index).transpose()).transpose()?.unwrap_or(length);
        } else if length < old {
            let keys = object.ordinary_own_keys(vm)?;
            for index in keys.iter().rev().filter_map(|&word| Key::from_word(word).as_index()) {
                if index < length || !object.ordinary_delete(vm, Key::index(index))? {
                    reached = length.max(index + 1);
                    break;
                }
                vm.check_termination()?;
            }
        }
        self.set_sparse_length(reached);
        Ok(reached == length)
    }

    fn set_sparse_length(self, length: u32) {
        self.object().storage().set_bits(Object::ELEMENTS, Value::raw(length.into()).bits());
    }

    pub(crate) fn make_sparse(self, vm: &mut Vm) -> Result<()> {
        if !self.is(ArrayFlags::SPARSE) {
            self.object().scatter_elements(vm, self.object().element_attributes())?;
            self.set_sparse_length(self.len() as u32);
            self.0.set(vm, Array::SLOTS, Slots::empty());
            self.set_state(0, self.flags() | ArrayFlags::SPARSE);
        }
        Ok(())
    }

    /// Follows the adding of an index to a sparse array, which becomes dense again if it has filled up.
    pub(crate) fn note_sparse_index(self, vm: &mut Vm, index: u32) -> Result<()> {
        self.set_sparse_length(self.length().max(index + 1));
        let (table, length) = (crate::Table::wrap(self.object().storage()), self.length() as usize);
        let indices =
            || table.entries().filter_map(|entry| Some((Key::from_word(table.key(entry)).as_index()?, entry)));
        let due = table.len().is_power_of_two() && table.len() * 16 >= length && length <= Array::MAX_DENSE;
        if !due
            || self.is(ArrayFlags::IRREGULAR)
            || indices().any(|(_, at)| table.attributes(at) != Attributes::DEFAULT.bits())
        {
            return Ok(());
        }
        let slots = Slots::new(vm, &[], length)?;
        let mut count = 0;
        for (index, entry) in indices() {
            slots.set(vm, index as usize, table.value(entry));
            count += 1;
            vm.check_termination()?;
        }
        let mut storage = table.0;
        if count < table.len() {
            storage = table.filtered(vm, table.len() - count, |key| Key::from_word(key).as_index().is_none())?.0;
        }
        self.0.set(vm, Array::SLOTS, slots);
        self.set_state(length, (self.flags() - ArrayFlags::SPARSE) | ArrayFlags::of_many(vm, slots.values()));
        if count == table.len() {
            storage = vm.alloc(Kind::Storage, table.0.tag(), Object::FIRST_OVERFLOW);
            let shape = vm.common_shape(CommonShape::Array);
            self.object().set_shape(vm, shape);
        }
        storage.set(vm, Object::ELEMENTS, Slots::empty());
        self.0.set(vm, Object::STORAGE, storage);
        Ok(())
    }
}

impl From<Array> for Object {
    #[inline(always)]
    fn from(array: Array) -> Object {
        array.object()
    }
}
