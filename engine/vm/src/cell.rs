//! Cells as the engine sees them: a kind, and words.
//!
//! Each kind is either raw bytes or a run of tagged words, so the collector traces all of them from one table. The
//! word accessors here trust their index. They stay inside this crate, where each cell type's module owns its layout.

use crate::limits::{PIECE, pieces};
use crate::{Value, Vm};
use std::ptr::NonNull;
use std::sync::atomic::Ordering::Relaxed;
use windlass_gc::{Header, Heap, Layout, Weak};

macro_rules! kinds {
    ($($(#[$doc:meta])* $name:ident: $layout:expr,)*) => {
        /// What a cell is. The order makes "string", "object" and "callable" one comparison each.
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
        #[repr(u8)]
        pub enum Kind { $($(#[$doc])* $name),* }

        pub(crate) static LAYOUTS: &[Layout] = &[$($layout),*];
    };
}

const END: u32 = u32::MAX;

const fn traced(start: u32, end: u32) -> Layout {
    Layout { traced: start..end, has_shape: false, drop: None, weak: Weak::No }
}

const fn owning(start: u32, end: u32, drop: unsafe fn(windlass_gc::Cell)) -> Layout {
    Layout { drop: Some(drop), ..traced(start, end) }
}

const OBJECT: Layout = Layout { has_shape: true, ..traced(1, END) };

kinds! {
    Latin1: traced(2, 3),
    Utf16: traced(2, 3),
    /// A rope or a slice.
    IndirectLatin1: traced(2, END),
    IndirectUtf16: traced(2, END),
    Symbol: traced(3, 4),
    BigInt: traced(0, 0),

    Slots: traced(1, END),
    Bytes: traced(0, 0),
    External: owning(0, 0, crate::external::drop_external),
    WeakTarget: Layout { weak: Weak::Reference, ..traced(1, 2) },
    /// One word of bookkeeping, then pairs of a weak key and its value.
    Ephemerons: Layout { weak: Weak::Ephemerons, ..traced(2, END) },
    Storage: traced(1, END),
    Table: traced(1, END),
    Accessor: traced(1, END),
    Scope: traced(1, END),
    Binding: traced(1, 2),
    NameWatch: traced(1, 2),
    Shape: owning(1, crate::shape::TRACED_END, crate::shape::drop_shape),
    Info: owning(1, crate::function::info::TRACED_END, crate::function::info::drop_info),
    Feedback: traced(crate::feedback::TRACED_START, END),
    Case: Layout { has_shape: true, ..traced(1, END) },
    Code: owning(1, crate::tier::TRACED_END, crate::tier::drop_code),

    Object: OBJECT,
    Array: OBJECT,
    TypedArray: OBJECT,
    Closure: OBJECT,
    Native: OBJECT,
    /// A bound function, a proxy of a function or a host's callable: its class says what a call does.
    Callable: OBJECT,
}

impl Kind {
    pub const LAST_STRING: Kind = Kind::IndirectUtf16;
    pub const FIRST_OBJECT: Kind = Kind::Object;
    pub const FIRST_CALLABLE: Kind = Kind::Closure;
}

/// A pointer to a cell. It is valid for as long as it is in a register, on the stack or in another live cell.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[repr(transparent)]
pub struct Cell(pub windlass_gc::Cell);

impl Cell {
    #[inline(always)]
    pub(crate) fn at(value: Value) -> Cell {
        debug_assert!(value.is_cell());
        // SAFETY: a value that is no number or constant points at a live cell.
        Cell(unsafe { windlass_gc::Cell::from_raw(NonNull::new_unchecked(value.bits() as *mut Header)) })
    }

    #[inline(always)]
    pub(crate) fn of_static<T>(cell: &'static T) -> Cell {
        // SAFETY: the callers' statics start with an immortal header.
        Cell(unsafe { windlass_gc::Cell::from_raw(NonNull::from(cell).cast()) })
    }

    #[inline(always)]
    pub fn address(self) -> usize {
        self.0.as_raw().as_ptr() as usize
    }

    #[inline(always)]
    pub(crate) fn header(&self) -> &Header {
        // SAFETY: the cell is live.
        unsafe { self.0.as_raw().as_ref() }
    }

    #[inline(always)]
    pub fn kind(self) -> Kind {
        // SAFETY: cells are allocated with a `Kind`.
        unsafe { std::mem::transmute(self.header().kind) }
    }

    /// The header's 32 bits: the shape id of a script's value, and each internal kind's own business.
    #[inline(always)]
    pub fn tag(self) -> u32 {
        // SAFETY: the cell is live, and only this thread writes the field.
        unsafe { self.header().shape.as_ptr().read() }
    }

    #[inline(always)]
    pub(crate) fn set_tag(self, tag: u32) {
        self.header().shape.store(tag, Relaxed);
    }

    #[inline(always)]
    pub(crate) fn word(self, index: usize) -> *mut u64 {
        self.0.as_raw().as_ptr().cast::<u64>().wrapping_add(index)
    }

    #[inline(always)]
    pub(crate) fn bits(self, index: usize) -> u64 {
        // SAFETY: the caller owns the layout.
        unsafe { self.word(index).read() }
    }

    /// Writes a word that needs no barrier: it is no pointer, or the cell is young.
    #[inline(always)]
    pub(crate) fn set_bits(self, index: usize, bits: u64) {
        // SAFETY: the caller owns the layout. The marker may read the word at the same time.
        unsafe { std::sync::atomic::AtomicU64::from_ptr(self.word(index)).store(bits, Relaxed) }
    }

    /// Reads a word that always holds a value.
    #[inline(always)]
    pub(crate) fn get(self, index: usize) -> Value {
        // SAFETY: the caller owns the layout.
        unsafe { Value::from_bits(self.bits(index)) }
    }

    /// Reads a word that holds a value or zero.
    #[inline(always)]
    pub(crate) fn optional(self, index: usize) -> Option<Value> {
        (self.bits(index) != 0).then(|| self.get(index))
    }

    /// Reads a word that always holds a `T`.
    #[inline(always)]
    pub(crate) fn load<T: CellType>(self, index: usize) -> T {
        T::assume(self.get(index))
    }

    /// Reads a word that holds a `T` or zero.
    #[inline(always)]
    pub(crate) fn load_optional<T: CellType>(self, index: usize) -> Option<T> {
        self.optional(index).map(T::assume)
    }

    /// Fills a word of a small cell that was allocated since the last poll.
    #[inline(always)]
    pub(crate) fn init(self, index: usize, value: impl Into<Value>) {
        // SAFETY: the caller owns the layout, and the marker ignores young cells.
        unsafe { self.word(index).write(value.into().bits()) }
    }

    #[inline(always)]
    pub(crate) fn set(self, vm: &mut Vm, index: usize, value: impl Into<Value>) {
        // SAFETY: the caller owns the layout.
        unsafe { vm.heap.store(self.0, self.word(index), value.into().bits()) }
    }

    /// The values in some words. The slice keeps the cell alive and in place, as any pointer on the stack does.
    #[inline(always)]
    pub(crate) fn values<'a>(self, start: usize, count: usize) -> &'a [Value] {
        // SAFETY: the caller owns the layout.
        unsafe { std::slice::from_raw_parts(self.word(start).cast(), count) }
    }

    /// Copies values, which may lie in this cell, to the words from `start` on.
    #[inline]
    pub(crate) fn write(self, vm: &mut Vm, start: usize, values: *const [Value]) {
        // SAFETY: the caller owns the layout.
        unsafe { vm.heap.copy_words(self.0, self.word(start), values.cast(), values.len()) }
    }

    /// Fills words with a value that is no pointer.
    #[inline(always)]
    pub(crate) fn fill(self, words: std::ops::Range<usize>, value: Value) {
        debug_assert!(!value.is_cell());
        words.for_each(|index| self.set_bits(index, value.bits()));
    }

    /// Like [`Cell::write`], for any number of values from another cell. The end of the script may cut it short.
    pub(crate) fn write_in_pieces(self, vm: &mut Vm, start: usize, values: &[Value]) -> crate::Result<()> {
        pieces(0..values.len())
            .try_for_each(|piece| vm.check_termination().map(|()| self.write(vm, start + piece.start, &values[piece])))
    }

    /// Like [`Cell::fill`], for any number of words. The end of the script may cut it short.
    pub(crate) fn fill_in_pieces(self, vm: &Vm, words: std::ops::Range<usize>, value: Value) -> crate::Result<()> {
        pieces(words).try_for_each(|piece| vm.check_termination().map(|()| self.fill(piece, value)))
    }
}

impl From<Cell> for Value {
    #[inline(always)]
    fn from(cell: Cell) -> Value {
        // SAFETY: a pointer is a value as it is.
        unsafe { Value::from_bits(cell.address() as u64) }
    }
}

/// A pointer to a cell of known kinds.
pub trait CellType: Copy + Into<Value> {
    fn accepts(kind: Kind) -> bool;
    /// Takes a cell of an accepted kind.
    fn wrap(cell: Cell) -> Self;
    fn cell(self) -> Cell;

    /// Takes a value that the bytecode or a layout guarantees to be of this type.
    #[inline(always)]
    fn assume(value: Value) -> Self {
        debug_assert!(value.cast::<Self>().is_some(), "{value:?} is no {}", std::any::type_name::<Self>());
        Self::wrap(Cell::at(value))
    }
}

macro_rules! cell_type {
    ($(#[$doc:meta])* $name:ident: $kind:ident => $accepts:expr) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        #[repr(transparent)]
        pub struct $name(pub(crate) $crate::cell::Cell);

        impl $crate::cell::CellType for $name {
            #[inline(always)]
            fn accepts($kind: $crate::cell::Kind) -> bool {
                $accepts
            }

            #[inline(always)]
            fn wrap(cell: $crate::cell::Cell) -> Self {
                $name(cell)
            }

            #[inline(always)]
            fn cell(self) -> $crate::cell::Cell {
                self.0
            }
        }

        impl From<$name> for $crate::Value {
            #[inline(always)]
            fn from(cell: $name) -> $crate::Value {
                cell.0.into()
            }
        }
    };
    ($(#[$doc:meta])* $name:ident) => {
        $crate::cell::cell_type!($(#[$doc])* $name: kind => kind == $crate::cell::Kind::$name);
    };
}
pub(crate) use cell_type;

impl Vm {
    /// Allocates a small young cell, whose words the caller must fill. Never fails or collects.
    #[inline(always)]
    pub(crate) fn alloc(&mut self, kind: Kind, tag: u32, words: usize) -> Cell {
        debug_assert!((2..=Heap::MAX_SMALL_WORDS).contains(&words));
        match self.heap.try_bump(tag, kind as u8, words) {
            Some(cell) => Cell(cell),
            None => self.alloc_slow(kind, tag, words),
        }
    }

    #[cold]
    #[inline(never)]
    pub fn alloc_slow(&mut self, kind: Kind, tag: u32, words: usize) -> Cell {
        let cell = self.heap.alloc_slow(tag, kind as u8, words);
        self.note_growth();
        Cell(cell)
    }

    /// Allocates a cell whose size a script chose, so it may collect or fail. The caller fills it, putting pointers in
    /// through the barrier.
    #[inline]
    pub(crate) fn alloc_sized(&mut self, kind: Kind, tag: u32, words: usize) -> crate::Result<Cell> {
        if words <= Heap::MAX_SMALL_WORDS {
            return Ok(self.alloc(kind, tag, words.max(2)));
        }
        self.alloc_charged(words, |heap| heap.alloc_large_uninit(tag, kind as u8, words))
    }

    /// Like [`Vm::alloc_sized`], for a cell that the collector may meet before all of it is written.
    pub(crate) fn alloc_zeroed(&mut self, kind: Kind, tag: u32, words: usize) -> crate::Result<Cell> {
        self.alloc_charged(words, |heap| heap.alloc_large(tag, kind as u8, words))
    }

    /// Like [`Vm::alloc_sized`], with every word set to bits that are no pointer.
    pub(crate) fn alloc_filled(&mut self, kind: Kind, tag: u32, words: usize, bits: u64) -> crate::Result<Cell> {
        let is_vast = words > PIECE;
        let cell = if is_vast { self.alloc_zeroed(kind, tag, words)? } else { self.alloc_sized(kind, tag, words)? };
        // SAFETY: the cell is new and has this many words.
        let body = unsafe { std::slice::from_raw_parts_mut(cell.word(1), words - 1) };
        if is_vast {
            self.in_pieces(body.len(), |piece| body[piece].fill(bits))?;
        } else {
            body.fill(bits);
        }
        Ok(cell)
    }

    fn alloc_charged(
        &mut self,
        words: usize,
        allocate: impl FnOnce(&mut Heap) -> Option<windlass_gc::Cell>,
    ) -> crate::Result<Cell> {
        self.check_termination()?;
        self.reserve(words * 8)?;
        let cell = allocate(&mut self.heap).ok_or_else(|| self.out_of_memory())?;
        self.note_growth();
        Ok(Cell(cell))
    }

    /// Allocates a cell that is no bigger than a few times one that was already paid for. Never fails or collects.
    pub(crate) fn alloc_bounded(&mut self, kind: Kind, tag: u32, words: usize) -> Cell {
        if words <= Heap::MAX_SMALL_WORDS { self.alloc(kind, tag, words) } else { self.alloc_fixed(kind, tag, words) }
    }

    /// Allocates a zeroed cell that never moves. Never fails or collects.
    pub(crate) fn alloc_fixed(&mut self, kind: Kind, tag: u32, words: usize) -> Cell {
        let cell = self.heap.alloc_fixed(tag, kind as u8, words.max(2));
        if LAYOUTS[kind as usize].drop.is_some() {
            self.heap.register_drop(cell);
        }
        self.note_growth();
        Cell(cell)
    }
}
