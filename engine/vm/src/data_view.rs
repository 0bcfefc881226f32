//! A `DataView` reads its bounds from its buffer at each access, so the buffer need not know of it. It starts with the
//! same two words as a typed array, which hold for as long as no buffer is detached or resized, for compiled code.

use crate::typed_array::TypedArray;
use crate::{ArrayBuffer, CellType, Class, Object, Value, Vm};

pub static DATA_VIEW: Class = Class::new("DataView", 5);

#[derive(Clone, Copy)]
pub struct DataView(Object);

impl DataView {
    /// The internal slot with the buffer.
    pub const BUFFER: usize = 2;
    /// The internal slot with the raw position of the first byte.
    pub const OFFSET: usize = 3;
    /// The internal slot with the raw number of bytes, or `undefined` if they reach to the buffer's end.
    pub const LENGTH: usize = 4;

    pub fn new(vm: &mut Vm, prototype: Object, buffer: ArrayBuffer, offset: usize, length: Option<usize>) -> DataView {
        const { assert!(TypedArray::DATA == Object::FIRST_INTERNAL && TypedArray::LENGTH == TypedArray::DATA + 1) };
        let bytes = &buffer.bytes()[offset..];
        let [data, size, offset] =
            [bytes.as_ptr() as usize, length.unwrap_or(bytes.len()), offset].map(|it| Value::raw(it as u64));
        let length = length.map_or(Value::UNDEFINED, |_| size);
        DataView(Object::new(vm, &DATA_VIEW, Some(prototype), &[data, size, buffer.into(), offset, length]))
    }

    #[inline(always)]
    pub fn of(vm: &Vm, value: Value) -> Option<DataView> {
        value.as_instance(vm, &DATA_VIEW).map(DataView)
    }

    #[inline(always)]
    pub fn buffer(self) -> ArrayBuffer {
        ArrayBuffer(Object::assume(self.0.internal(DataView::BUFFER)))
    }

    #[inline(always)]
    pub fn byte_offset(self) -> usize {
        self.0.internal(DataView::OFFSET).as_raw() as usize
    }

    /// The bytes, unless the view is detached or out of bounds. The rules of [`ArrayBuffer::bytes`] apply.
    #[inline(always)]
    pub fn bytes<'a>(self) -> Option<&'a mut [u8]> {
        let buffer = Some(self.buffer()).filter(|buffer| !buffer.is_detached())?;
        let rest = buffer.bytes().get_mut(self.byte_offset()..)?;
        match self.0.internal(DataView::LENGTH).defined() {
            Some(length) => rest.get_mut(..length.as_raw() as usize),
            None => Some(rest),
        }
    }
}

impl From<DataView> for Value {
    fn from(view: DataView) -> Value {
        view.0.into()
    }
}
