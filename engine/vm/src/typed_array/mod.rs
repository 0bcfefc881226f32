//! A typed array knows where its elements are, how many there are, and of which type.
//!
//! Whatever detaches or resizes a buffer brings these words of its views up to date, so an access checks one bound.
//! An array that was not made over a buffer owns its bytes, and gets a buffer only if that is asked for.

mod element;
mod exotic;
mod views;

pub use element::{ElementType, bits_of, bytes_of};
pub(crate) use views::Views;

use crate::array_buffer::Store;
use crate::cell::cell_type;
use crate::{ArrayBuffer, CellType, Object, Result, Shape, Throw, Value, Vm, number};
use std::ops::Range;

cell_type!(TypedArray);

impl TypedArray {
    /// A raw word with the address of the first element, which lies outside the heap or in a cell that never moves.
    pub const DATA: usize = 2;
    /// A raw word with the number of elements: zero while the view is detached or out of bounds.
    pub const LENGTH: usize = 3;
    /// An int32 with the [`ElementType`], which the object's class, and so its shape, also fixes.
    pub const ELEMENT_TYPE: usize = 4;

    /// The buffer, or else the cell that owns the bytes.
    const OWNER: usize = 5;
    /// A raw word with the position of the first element in the buffer.
    const OFFSET: usize = 6;
    /// A raw word with the number of elements that was asked for, or `undefined` if they reach to the buffer's end.
    const FIXED_LENGTH: usize = 7;

    /// Makes an array of zeros.
    pub fn new(vm: &mut Vm, element: ElementType, prototype: Option<Object>, length: u64) -> Result<TypedArray> {
        if length > ArrayBuffer::MAX_LENGTH {
            return Err(vm.range_error(format_args!("Invalid typed array length: {length}")));
        }
        let store = Store::zeroed(vm, length * element.size() as u64)?;
        let (data, length) = (Value::raw(store.data as u64), Value::raw(length));
        let internals = [data, length, (element as u8).into(), store.owner, Value::raw(0), length];
        Ok(TypedArray::with_internals(vm, element, prototype, &internals))
    }

    /// Makes a view of a buffer from a byte offset on. Without a length, it follows the end of the buffer.
    pub fn over(
        vm: &mut Vm,
        element: ElementType,
        prototype: Option<Object>,
        buffer: ArrayBuffer,
        offset: usize,
        length: Option<usize>,
    ) -> TypedArray {
        let (offset, length) = (Value::raw(offset as u64), length.map_or(Value::UNDEFINED, |it| Value::raw(it as u64)));
        let internals = [Value::raw(0), Value::raw(0), (element as u8).into(), buffer.into(), offset, length];
        let view = TypedArray::with_internals(vm, element, prototype, &internals);
        view.follow(buffer);
        buffer.add_view(vm, view);
        view
    }

    #[inline]
    fn with_internals(vm: &mut Vm, element: ElementType, prototype: Option<Object>, internals: &[Value]) -> TypedArray {
        if let Some(shape) = vm.roots.typed_array_shapes[element as usize].filter(|_| prototype.is_none()) {
            return TypedArray(Object::with_internals(vm, Shape::assume(shape), internals).0);
        }
        let chosen = prototype.unwrap_or_else(|| vm.intrinsic(element.prototype()));
        let object = Object::new(vm, element.class(), Some(chosen), internals);
        if prototype.is_none() {
            vm.roots.typed_array_shapes[element as usize] = Some(object.shape(vm).into());
        }
        TypedArray(object.0)
    }

    pub fn data_address(self) -> usize {
        self.0.get(TypedArray::DATA).as_raw() as usize
    }

    /// Whether the array has its built-in prototype and no named properties.
    #[inline]
    pub fn has_initial_shape(self, vm: &Vm) -> bool {
        vm.roots.typed_array_shapes[self.element_type() as usize] == Some(self.object().shape(vm).into())
    }

    /// The number of elements within a buffer as it is now, unless the view is out of its bounds.
    #[inline]
    fn length_in(self, buffer: ArrayBuffer) -> Option<usize> {
        let bytes = buffer.byte_length().checked_sub(self.byte_offset()).filter(|_| !buffer.is_detached())?;
        let room = bytes >> self.element_type().size().trailing_zeros();
        self.fixed_length().map_or(Some(room), |length| (length <= room).then_some(length))
    }

    fn follow(self, buffer: ArrayBuffer) {
        let data = buffer.store().data.wrapping_add(self.byte_offset());
        self.0.set_bits(TypedArray::DATA, Value::raw(data as u64).bits());
        self.0.set_bits(TypedArray::LENGTH, Value::raw(self.length_in(buffer).unwrap_or(0) as u64).bits());
    }

    #[inline]
    pub fn object(self) -> Object {
        Object(self.0)
    }

    /// The buffer, if one has been made.
    #[inline]
    pub fn known_buffer(self) -> Option<ArrayBuffer> {
        self.0.get(TypedArray::OWNER).as_object().map(ArrayBuffer)
    }

    pub fn buffer(self, vm: &mut Vm) -> ArrayBuffer {
        self.known_buffer().unwrap_or_else(|| {
            let store =
                Store { owner: self.0.get(TypedArray::OWNER), data: self.element(0), length: self.bytes().len() };
            let buffer = ArrayBuffer::with_store(vm, None, store, None);
            self.0.set(vm, TypedArray::OWNER, buffer);
            buffer.add_view(vm, self);
            buffer
        })
    }

    /// The offset that the view was made with, even if it is out of bounds.
    #[inline]
    pub fn byte_offset(self) -> usize {
        self.0.get(TypedArray::OFFSET).as_raw() as usize
    }

    /// The length that the view was made with, unless it follows the end of its buffer.
    #[inline]
    pub fn fixed_length(self) -> Option<usize> {
        self.0.get(TypedArray::FIXED_LENGTH).defined().map(|length| length.as_raw() as usize)
    }

    fn is_resizable(self) -> bool {
        self.known_buffer().is_some_and(|buffer| buffer.max_length().is_some())
    }

    /// `IsTypedArrayOutOfBounds`, which a detached one is too.
    #[inline]
    pub fn is_out_of_bounds(self) -> bool {
        self.length() == 0 && self.known_buffer().is_some_and(|buffer| self.length_in(buffer).is_none())
    }

    /// `ValidateTypedArray`, which gives the length.
    #[inline]
    pub fn validate(self, vm: &mut Vm, method: &str) -> Result<usize> {
        if self.is_out_of_bounds() { Err(vm.view_out_of_bounds(method)) } else { Ok(self.length()) }
    }

    /// The bytes of the elements. Hold one such slice of a buffer at a time, and none across anything that may collect.
    #[inline]
    pub fn bytes<'a>(self) -> &'a mut [u8] {
        // SAFETY: the words are always up to date, and the address is never null.
        unsafe { &mut *self.raw_bytes() }
    }

    /// Where the bytes are, for a caller that lends out several shared slices.
    #[inline]
    pub fn raw_bytes(self) -> *mut [u8] {
        std::ptr::slice_from_raw_parts_mut(self.element(0), self.length() * self.element_type().size())
    }

    #[inline(always)]
    pub fn length(self) -> usize {
        self.0.get(TypedArray::LENGTH).as_raw() as usize
    }

    #[inline(always)]
    pub fn element_type(self) -> ElementType {
        // SAFETY: the word was filled from an `ElementType`.
        unsafe { std::mem::transmute(self.0.bits(TypedArray::ELEMENT_TYPE) as u8) }
    }

    #[inline(always)]
    fn element<T>(self, index: usize) -> *mut T {
        (self.0.get(TypedArray::DATA).as_raw() as *mut T).wrapping_add(index)
    }

    /// Reads an element, unless it is out of bounds or of a type that takes more work.
    #[inline(always)]
    pub fn load_quickly(self, index: usize) -> Option<Value> {
        if index >= self.length() {
            return None;
        }
        // SAFETY: the index is in bounds, and the view keeps its buffer alive.
        Some(unsafe {
            match self.element_type() {
                ElementType::Int8 => self.element::<i8>(index).read().into(),
                ElementType::Uint8 | ElementType::Uint8Clamped => self.element::<u8>(index).read().into(),
                ElementType::Int16 => self.element::<i16>(index).read_unaligned().into(),
                ElementType::Uint16 => self.element::<u16>(index).read_unaligned().into(),
                ElementType::Int32 => self.element::<i32>(index).read_unaligned().into(),
                ElementType::Uint32 => self.element::<u32>(index).read_unaligned().into(),
                ElementType::Float32 => f64::from(self.element::<f32>(index).read_unaligned()).into(),
                ElementType::Float64 => self.element::<f64>(index).read_unaligned().into(),
                ElementType::Float16 | ElementType::BigInt64 | ElementType::BigUint64 => return None,
            }
        })
    }

    /// Stores a number. Gives false, having done nothing, if that is out of bounds or takes more work.
    #[inline(always)]
    pub fn store_quickly(self, index: usize, value: Value) -> bool {
        let Some(number) = value.as_number().filter(|_| index < self.length()) else { return false };
        let int = || value.as_int32().unwrap_or_else(|| number::to_int32(number));
        // SAFETY: the index is in bounds, and the view keeps its buffer alive.
        unsafe {
            match self.element_type() {
                ElementType::Int8 | ElementType::Uint8 => self.element::<u8>(index).write(int() as u8),
                ElementType::Uint8Clamped => {
                    self.element::<u8>(index).write(ElementType::Uint8Clamped.encode(number) as u8)
                }
                ElementType::Int16 | ElementType::Uint16 => self.element::<u16>(index).write_unaligned(int() as u16),
                ElementType::Int32 | ElementType::Uint32 => self.element::<i32>(index).write_unaligned(int()),
                ElementType::Float32 => self.element::<f32>(index).write_unaligned(number as f32),
                ElementType::Float64 => self.element::<f64>(index).write_unaligned(number),
                _ => return false,
            }
        }
        true
    }

    /// Reads an element, unless it is out of bounds. Never collects.
    #[inline]
    pub fn load(self, vm: &mut Vm, index: usize) -> Option<Value> {
        self.load_quickly(index).or_else(|| Some(self.element_type().to_value(vm, self.bits(index)?)))
    }

    /// `TypedArraySetElement`: converts any value, and then stores it unless the index is out of bounds.
    #[inline]
    pub fn store(self, vm: &mut Vm, index: usize, value: Value) -> Result<()> {
        if !self.store_quickly(index, value) {
            self.set_bits(index, self.element_type().to_bits(vm, value)?);
        }
        Ok(())
    }

    fn bits(self, index: usize) -> Option<u64> {
        match self.element_type().size() {
            1 => self.bytes().as_chunks::<1>().0.get(index).map(bits_of),
            2 => self.bytes().as_chunks::<2>().0.get(index).map(bits_of),
            4 => self.bytes().as_chunks::<4>().0.get(index).map(bits_of),
            _ => self.bytes().as_chunks::<8>().0.get(index).map(bits_of),
        }
    }

    /// Stores the bits of an element, unless the index is out of bounds.
    pub fn set_bits(self, index: usize, bits: u64) {
        match self.element_type().size() {
            _ if index >= self.length() => {}
            1 => self.bytes().as_chunks_mut::<1>().0[index] = bytes_of(bits),
            2 => self.bytes().as_chunks_mut::<2>().0[index] = bytes_of(bits),
            4 => self.bytes().as_chunks_mut::<4>().0[index] = bytes_of(bits),
            _ => self.bytes().as_chunks_mut::<8>().0[index] = bytes_of(bits),
        }
    }

    /// The addresses of some elements.
    #[inline]
    fn span(self, elements: Range<usize>) -> Range<*mut u8> {
        assert!(elements.start <= elements.end && elements.end <= self.length());
        let size = self.element_type().size();
        self.element(elements.start * size)..self.element(elements.end * size)
    }

    /// Copies elements of an array, which may overlap this one, to the positions from `start` on, and converts them.
    /// Both arrays hold numbers, or both hold BigInts.
    pub fn copy_from(self, vm: &mut Vm, start: usize, source: TypedArray, elements: Range<usize>) -> Result<()> {
        let (element, source_element, count) = (self.element_type(), source.element_type(), elements.len());
        let (to, from) = (self.span(start..start + count), source.span(elements.clone()));
        let (size, source_size) = (element.size(), source_element.size());
        if element.takes_bits_of(source_element) {
            return vm.in_pieces(count, |piece| {
                let offset = size * if to.start > from.start { count - piece.end } else { piece.start };
                // SAFETY: both spans are in bounds and of the same size.
                unsafe { to.start.add(offset).copy_from(from.start.add(offset), piece.len() * size) }
            });
        } else if to.start < from.end && from.start < to.end {
            let copy = TypedArray::new(vm, source_element, None, count as u64)?;
            copy.copy_from(vm, 0, source, elements)?;
            return self.copy_from(vm, start, copy, 0..count);
        }
        let mut numbers = [0.0; 64];
        for done in (0..count).step_by(numbers.len()) {
            let numbers = &mut numbers[..(count - done).min(64)];
            source_element.read_numbers(&source.bytes()[(elements.start + done) * source_size..], numbers);
            element.write_numbers(numbers, &mut self.bytes()[(start + done) * size..]);
            vm.check_termination()?;
        }
        Ok(())
    }
}

impl Vm {
    #[cold]
    pub fn view_out_of_bounds(&mut self, method: &str) -> Throw {
        self.type_error(format_args!("Cannot perform {method} on a detached or out-of-bounds ArrayBuffer"))
    }
}
