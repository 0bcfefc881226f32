//! A `DataView` reads its bounds from its buffer at each access, so the buffer need not know of it.

use crate::{ArrayBuffer, CellType, Class, Object, Value, Vm};

pub static DATA_VIEW: Class = Class::new("DataView", 3);

#[derive(Clone, Copy)]
pub struct DataView(Object);

impl DataView {
    /// The internal slot with the buffer.
    pub const BUFFER: usize = 0;
    /// The internal slot with the raw position of the first byte.
    pub const OFFSET: usize = 1;
    /// The internal slot with the raw number of bytes, or `undefined` if they reach to the buffer's end.
    pub const LENGTH: usize = 2;

    pub fn new(vm: &mut Vm, prototype: Object, buffer: ArrayBuffer, offset: usize, length: Option<usize>) -> DataView {
        let length = length.map_or(Value::UNDEFINED, |length| Value::raw(length as u64));
        DataView(Object::new(vm, &DATA_VIEW, Some(prototype), &[buffer.into(), Value::raw(offset as u64), length]))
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
