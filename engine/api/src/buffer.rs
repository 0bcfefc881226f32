//! Bytes, shared with scripts without copying. A borrow of them borrows the runtime, so no script can resize or detach
//! the buffer meanwhile.

use crate::convert::{count_copy, expected, from_js, into_js};
use crate::handle::handle_type;
use crate::vm::array_buffer::ArrayBuffer as RawBuffer;
use crate::vm::typed_array::{ElementType, TypedArray as RawView};
use crate::vm::{self, CellType, Vm};
use crate::{Context, Error, IntoJs, Object, Result};

handle_type! {
    /// An `ArrayBuffer`.
    ///
    /// ```
    /// # let mut rt = windlass::Runtime::new(&windlass::Engine::new());
    /// let pixels = vec![1; 1 << 16];
    /// let address = pixels.as_ptr();
    /// let buffer = windlass::ArrayBuffer::new(&mut rt, pixels)?;
    /// rt.set("buffer", &buffer)?;
    /// rt.eval::<()>("new Uint8Array(buffer)[0] = 7")?;
    /// assert_eq!(buffer.bytes(&rt)?[..2], [7, 1]);
    /// let pixels = buffer.detach(&mut rt)?;
    /// assert_eq!(pixels.as_ptr(), address);
    /// # Ok::<(), windlass::Error>(())
    /// ```
    ArrayBuffer: "an ArrayBuffer", |vm, value| RawBuffer::of(vm, value).map(RawBuffer::object)
}

impl ArrayBuffer {
    /// Takes over the bytes, which then count against the memory limit.
    pub fn new(cx: &mut Context, bytes: Vec<u8>) -> Result<ArrayBuffer> {
        cx.enter(|vm| RawBuffer::from_vec(vm, bytes).map(|buffer| ArrayBuffer::hold(vm, buffer.object())))
    }

    /// Takes the bytes away, and leaves the buffer and its views empty.
    pub fn detach(&self, cx: &mut Context) -> Result<Vec<u8>> {
        cx.enter(|vm| self.into_raw(vm).map(|value| RawBuffer::of(vm, value).expect("it has this type").detach(vm)))
    }
}

handle_type! {
    /// A typed array with elements of any type.
    TypedArray: "a typed array", |_, value| value.cast().map(RawView::object)
}

impl TypedArray {
    /// Makes a `Uint8Array` that takes over the bytes.
    pub fn from_bytes(cx: &mut Context, bytes: Vec<u8>) -> Result<TypedArray> {
        cx.enter(|vm| Bytes(bytes).into_raw(vm).map(|view| TypedArray::hold(vm, CellType::assume(view))))
    }

    /// The whole buffer that it is a view of.
    pub fn buffer(&self, cx: &mut Context) -> Result<ArrayBuffer> {
        cx.enter(|vm| {
            let buffer = RawView::assume(self.into_raw(vm)?).buffer(vm);
            Ok(ArrayBuffer::hold(vm, buffer.object()))
        })
    }
}

macro_rules! byte_access {
    ($($type:ident),*) => {$(
        impl $type {
            /// The bytes, where they are. There are none once the buffer is detached.
            pub fn bytes<'a>(&self, cx: &'a Context) -> Result<&'a [u8]> {
                borrow(cx, self).map(|bytes| {
                    // SAFETY: nothing can collect, or write to the bytes, while the context is borrowed.
                    unsafe { &*bytes }
                })
            }

            /// The bytes, where they are.
            pub fn bytes_mut<'a>(&self, cx: &'a mut Context) -> Result<&'a mut [u8]> {
                borrow(cx, self).map(|bytes| {
                    // SAFETY: nothing else can reach the bytes while the context is borrowed mutably.
                    unsafe { &mut *bytes }
                })
            }
        }
    )*};
}
byte_access!(ArrayBuffer, TypedArray);

fn borrow(cx: &Context, object: &Object) -> Result<*mut [u8]> {
    let value = object.0.peek(&cx.vm).ok_or(Error::WrongRuntime)?;
    // Not through `bytes_of`, whose mutable slice would invalidate the shared ones that are already lent.
    let bytes = value.cast().map(RawView::raw_bytes).or_else(|| RawBuffer::of(&cx.vm, value).map(RawBuffer::raw_bytes));
    Ok(bytes.expect("it has this type"))
}

/// The bytes of a buffer or of a view.
pub(crate) fn bytes_of<'a>(vm: &Vm, value: vm::Value) -> Option<&'a mut [u8]> {
    let of_view = || vm::DataView::of(vm, value).map(|view| view.bytes().unwrap_or_default());
    value.cast().map(RawView::bytes).or_else(|| RawBuffer::of(vm, value).map(RawBuffer::bytes)).or_else(of_view)
}

/// Bytes that become a `Uint8Array` without a copy, where a `Vec<u8>` would become an array. They are read by copying
/// from a buffer or any view of one.
#[derive(Clone, Default, PartialEq, Eq, Debug)]
pub struct Bytes(pub Vec<u8>);

into_js!([] Bytes, |Bytes(bytes), vm| {
    let (length, buffer) = (bytes.len(), RawBuffer::from_vec(vm, bytes)?);
    Ok(RawView::over(vm, ElementType::Uint8, None, buffer, 0, Some(length)).into())
});
from_js!([] Bytes, |vm, value| {
    let length = bytes_of(vm, value).ok_or_else(|| expected(vm, "a buffer or a view of one", value))?.len();
    count_copy(vm, length)?;
    let (source, mut copy) = (bytes_of(vm, value).unwrap_or_default(), Vec::with_capacity(length));
    vm.in_pieces(source.len(), |piece| copy.extend_from_slice(&source[piece])).map(|()| Bytes(copy))
});
