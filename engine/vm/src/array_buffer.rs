//! An `ArrayBuffer` and its bytes, which move only when it is resized.
//!
//! A few bytes lie in a fixed cell. More lie in a `Vec` that a cell owns, which the host can hand in and take back
//! without a copy. That may have any alignment, so all access is unaligned.

use crate::cell::Kind;
use crate::{Charge, Class, External, Intrinsic, Object, Result, Throw, Value, Vm};
use std::alloc::{Layout, alloc_zeroed};
use std::cell::RefCell;

/// Up to this size, a cell is cheaper than a call of the allocator and a destructor.
const MAX_IN_CELL: usize = 256;

type Outside = RefCell<(Vec<u8>, Charge)>;

/// Bytes, and the cell that keeps them alive.
#[derive(Clone, Copy)]
pub(crate) struct Store {
    pub owner: Value,
    pub data: *mut u8,
    pub length: usize,
}

impl Store {
    const DETACHED: Store = Store { owner: Value::NULL, data: std::ptr::dangling_mut(), length: 0 };

    #[inline]
    pub fn zeroed(vm: &mut Vm, length: u64) -> Result<Store> {
        if length > MAX_IN_CELL as u64 {
            return Store::zeroed_outside(vm, length);
        }
        let cell = vm.alloc_fixed(Kind::Bytes, length as u32, 1 + (length as usize).div_ceil(8));
        Ok(Store { owner: cell.into(), data: cell.word(1).cast(), length: length as usize })
    }

    fn zeroed_outside(vm: &mut Vm, length: u64) -> Result<Store> {
        let length = check_length(vm, length)?;
        let charge = Charge::new(vm, length)?;
        let bytes = try_zeroed(length).ok_or_else(|| allocation_failed(vm))?;
        Ok(Store::outside(vm, bytes, charge))
    }

    fn outside(vm: &mut Vm, mut bytes: Vec<u8>, charge: Charge) -> Store {
        let (data, length) = (bytes.as_mut_ptr(), bytes.len());
        Store { owner: External::new(vm, Outside::new((bytes, charge))).into(), data, length }
    }

    fn vector<'a>(self) -> Option<&'a Outside> {
        self.owner.cast::<External>()?.get()
    }
}

/// `vec![0; length]`, but a refusal does not abort the process.
fn try_zeroed(length: usize) -> Option<Vec<u8>> {
    if length == 0 {
        return Some(Vec::new());
    }
    // SAFETY: the size is not zero, and the vector gets initialized memory of the layout that it will free.
    unsafe {
        let data = alloc_zeroed(Layout::array::<u8>(length).ok()?);
        (!data.is_null()).then(|| Vec::from_raw_parts(data, length, length))
    }
}

fn check_length(vm: &mut Vm, length: u64) -> Result<usize> {
    if length > ArrayBuffer::MAX_LENGTH { Err(allocation_failed(vm)) } else { Ok(length as usize) }
}

fn allocation_failed(vm: &mut Vm) -> Throw {
    vm.range_error("Array buffer allocation failed")
}

pub static ARRAY_BUFFER: Class = Class::new("ArrayBuffer", 5);

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct ArrayBuffer(pub(crate) Object);

impl ArrayBuffer {
    /// So that the position of every element is an array index.
    pub const MAX_LENGTH: u64 = u32::MAX as u64;

    /// The internal slot with the raw address of the bytes.
    pub const DATA: usize = 0;
    /// The internal slot with their raw number, which is zero once the buffer is detached.
    pub const LENGTH: usize = 1;
    /// The cell that owns them, or `null` once the buffer is detached.
    const OWNER: usize = 2;
    /// The raw greatest length, or `undefined` if the length is fixed.
    const MAX: usize = 3;
    /// The weak list of typed arrays, or `undefined`.
    pub(crate) const VIEWS: usize = 4;

    #[inline]
    pub fn of(vm: &Vm, value: Value) -> Option<ArrayBuffer> {
        value.as_instance(vm, &ARRAY_BUFFER).map(ArrayBuffer)
    }

    /// `AllocateArrayBuffer`. With `max_length` the buffer is resizable.
    pub fn new(vm: &mut Vm, prototype: Option<Object>, length: u64, max_length: Option<u64>) -> Result<ArrayBuffer> {
        let store = match max_length {
            Some(max) => check_length(vm, max).and_then(|_| Store::zeroed_outside(vm, length))?,
            None => Store::zeroed(vm, length)?,
        };
        Ok(ArrayBuffer::with_store(vm, prototype, store, max_length))
    }

    /// Takes over bytes without copying them.
    pub fn from_vec(vm: &mut Vm, bytes: Vec<u8>) -> Result<ArrayBuffer> {
        check_length(vm, bytes.len() as u64)?;
        let charge = Charge::new(vm, bytes.capacity())?;
        let store = Store::outside(vm, bytes, charge);
        Ok(ArrayBuffer::with_store(vm, None, store, None))
    }

    pub(crate) fn with_store(vm: &mut Vm, prototype: Option<Object>, store: Store, max: Option<u64>) -> ArrayBuffer {
        let prototype = prototype.unwrap_or_else(|| vm.intrinsic(Intrinsic::ArrayBufferPrototype));
        let (data, length) = (Value::raw(store.data as u64), Value::raw(store.length as u64));
        let internals = [data, length, store.owner, max.map_or(Value::UNDEFINED, Value::raw)];
        ArrayBuffer(Object::new(vm, &ARRAY_BUFFER, Some(prototype), &internals))
    }

    pub fn object(self) -> Object {
        self.0
    }

    #[inline]
    pub(crate) fn store(self) -> Store {
        let data = self.0.internal(ArrayBuffer::DATA).as_raw() as *mut u8;
        Store { owner: self.0.internal(ArrayBuffer::OWNER), data, length: self.byte_length() }
    }

    /// Brings the buffer and its views up to date.
    fn set_store(self, vm: &mut Vm, store: Store) {
        self.0.set_internal(vm, ArrayBuffer::DATA, Value::raw(store.data as u64));
        self.0.set_internal(vm, ArrayBuffer::LENGTH, Value::raw(store.length as u64));
        self.0.set_internal(vm, ArrayBuffer::OWNER, store.owner);
        self.update_views(vm);
    }

    #[inline]
    pub fn byte_length(self) -> usize {
        self.0.internal(ArrayBuffer::LENGTH).as_raw() as usize
    }

    /// The length up to which a resizable buffer can grow.
    #[inline]
    pub fn max_length(self) -> Option<u64> {
        self.0.internal(ArrayBuffer::MAX).defined().map(Value::as_raw)
    }

    #[inline]
    pub fn is_detached(self) -> bool {
        self.0.internal(ArrayBuffer::OWNER).is_null()
    }

    /// Throws if the buffer is detached.
    #[inline]
    pub fn check_attached(self, vm: &mut Vm, method: &str) -> Result<()> {
        if self.is_detached() { Err(vm.detached_buffer(method)) } else { Ok(()) }
    }

    /// The bytes. Hold one such slice of a buffer at a time, and none across anything that may collect.
    #[inline]
    pub fn bytes<'a>(self) -> &'a mut [u8] {
        // SAFETY: the buffer owns this many bytes at an address that is never null.
        unsafe { &mut *self.raw_bytes() }
    }

    /// Where the bytes are, for a caller that lends out several shared slices.
    #[inline]
    pub fn raw_bytes(self) -> *mut [u8] {
        let store = self.store();
        std::ptr::slice_from_raw_parts_mut(store.data, store.length)
    }

    /// Changes the length of a resizable buffer that is not detached. New bytes are zero.
    pub fn resize(self, vm: &mut Vm, length: usize) -> Result<()> {
        let store = self.store();
        let (bytes, charge) = &mut *store.vector().expect("a resizable buffer has a vector").borrow_mut();
        if length > bytes.capacity() {
            charge.resize(vm, length)?;
            bytes.try_reserve_exact(length - bytes.len()).map_err(|_| allocation_failed(vm))?;
        }
        bytes.truncate(length);
        let zeroed = vm.in_pieces(length - bytes.len(), |piece| bytes.resize(store.length + piece.end, 0));
        if length < bytes.capacity() / 2 {
            bytes.shrink_to_fit();
        }
        charge.record(vm, bytes.capacity());
        self.set_store(vm, Store { owner: store.owner, data: bytes.as_mut_ptr(), length: bytes.len() });
        zeroed
    }

    /// `ArrayBufferCopyAndDetach`, once its arguments are checked. The bytes stay where they are if they can.
    pub fn transfer(self, vm: &mut Vm, length: u64, max_length: Option<u64>) -> Result<ArrayBuffer> {
        let store = self.store();
        check_length(vm, length)?;
        let moved = if store.vector().is_some() || (length == store.length as u64 && max_length.is_none()) {
            if length != store.length as u64 {
                self.resize(vm, length as usize)?;
            }
            ArrayBuffer::with_store(vm, None, self.store(), max_length)
        } else {
            let copy = ArrayBuffer::new(vm, None, length, max_length)?;
            let kept = store.length.min(length as usize);
            copy.bytes()[..kept].copy_from_slice(&self.bytes()[..kept]);
            copy
        };
        self.set_store(vm, Store::DETACHED);
        Ok(moved)
    }

    /// `DetachArrayBuffer`. Gives the bytes, which no longer count against the runtime. May collect.
    pub fn detach(self, vm: &mut Vm) -> Vec<u8> {
        let bytes = self.store().vector().map_or_else(|| self.bytes().to_vec(), |vector| vector.take().0);
        self.set_store(vm, Store::DETACHED);
        bytes
    }
}

impl From<ArrayBuffer> for Value {
    #[inline]
    fn from(buffer: ArrayBuffer) -> Value {
        buffer.0.into()
    }
}

impl Vm {
    #[cold]
    pub fn detached_buffer(&mut self, method: &str) -> Throw {
        self.type_error(format_args!("Cannot perform {method} on a detached ArrayBuffer"))
    }
}
