//! A small embedder: a few kinds of cell, and roots in plain vectors.
//!
//! Word 1 of every cell but a weak reference is a raw id, by which the tests recognize it wherever it has moved.

use std::cell::RefCell;
use std::collections::HashSet;
use std::sync::atomic::Ordering::Relaxed;

use windlass_gc::{Cell, Collection, Config, Header, Heap, Layout, NOT_POINTER, Roots, Weak};

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Kind {
    Node,
    Leaf,
    /// A node with a destructor.
    Resource,
    /// A node that keeps its shape alive.
    Shaped,
    /// Word 1 is the weak target, and word 2 the id.
    Reference,
    Table,
}

const fn layout(traced: std::ops::Range<u32>, weak: Weak) -> Layout {
    Layout { traced, has_shape: false, drop: None, weak }
}

static LAYOUTS: [Layout; 6] = [
    layout(2..u32::MAX, Weak::No),
    layout(0..0, Weak::No),
    Layout { drop: Some(|cell| DROPPED.with_borrow_mut(|ids| ids.push(id(cell)))), ..layout(2..u32::MAX, Weak::No) },
    Layout { has_shape: true, ..layout(2..u32::MAX, Weak::No) },
    layout(1..2, Weak::Reference),
    layout(2..u32::MAX, Weak::Ephemerons),
];

thread_local!(static DROPPED: RefCell<Vec<usize>> = const { RefCell::new(Vec::new()) });

/// The ids of the resources that have been dropped since the last call.
pub fn take_dropped() -> Vec<usize> {
    DROPPED.take()
}

pub fn word(cell: Cell) -> u64 {
    cell.as_raw().as_ptr() as u64
}

pub fn cell(word: u64) -> Option<Cell> {
    let header = std::ptr::NonNull::new(word as *mut Header).filter(|_| word & NOT_POINTER == 0)?;
    // SAFETY: the tests look only at cells that they have kept alive.
    Some(unsafe { Cell::from_raw(header) })
}

pub fn header<'a>(cell: Cell) -> &'a Header {
    // SAFETY: the tests look only at cells that they have kept alive.
    unsafe { cell.as_raw().as_ref() }
}

fn slot(cell: Cell, index: usize) -> *mut u64 {
    assert!(index < cell.words());
    cell.as_raw().as_ptr().cast::<u64>().wrapping_add(index)
}

pub fn get(cell: Cell, index: usize) -> u64 {
    // SAFETY: the slot is inside a live cell.
    unsafe { slot(cell, index).read() }
}

fn id_index(cell: Cell) -> usize {
    if header(cell).kind == Kind::Reference as u8 { 2 } else { 1 }
}

pub fn id(cell: Cell) -> usize {
    get(cell, id_index(cell)) as usize
}

#[derive(Default)]
pub struct RootSet {
    pub precise: Vec<u64>,
    pub ambiguous: Vec<u64>,
    /// A weak table of fixed cells.
    pub shapes: Vec<Option<Cell>>,
    /// How often the collector may ask before it is interrupted.
    pub patience: std::cell::Cell<Option<usize>>,
}

impl Roots for RootSet {
    fn conservative(&mut self, scan: &mut dyn FnMut(*const u64, *const u64)) {
        scan(self.ambiguous.as_ptr_range().start, self.ambiguous.as_ptr_range().end);
    }

    fn precise(&mut self, _full: bool, visit: &mut dyn FnMut(&mut u64)) {
        self.precise.iter_mut().for_each(visit);
    }

    fn sweep_weak(&mut self, is_live: &dyn Fn(Cell) -> bool, dead: &[Cell]) {
        let dead: HashSet<&Cell> = dead.iter().collect();
        assert!(self.shapes.iter().flatten().all(|shape| is_live(*shape) != dead.contains(shape)));
        self.shapes.iter_mut().for_each(|shape| *shape = shape.filter(|&cell| is_live(cell)));
    }

    fn is_interrupted(&self) -> bool {
        self.patience.replace(self.patience.get().map(|left| left.saturating_sub(1))) == Some(0)
    }
}

pub struct Embedder {
    pub heap: Heap,
    pub roots: RootSet,
}

impl Embedder {
    pub fn new(config: Config) -> Embedder {
        Embedder { heap: Heap::new(&LAYOUTS, config), roots: RootSet::default() }
    }

    pub fn young(&mut self, kind: Kind, words: usize, id: usize) -> Cell {
        let cell = self.heap.alloc_large(0, kind as u8, words).expect("the system has the memory");
        self.label(cell, id)
    }

    pub fn fixed(&mut self, kind: Kind, words: usize, id: usize) -> Cell {
        let cell = self.heap.alloc_fixed(0, kind as u8, words);
        self.label(cell, id)
    }

    fn label(&mut self, cell: Cell, id: usize) -> Cell {
        // SAFETY: the slot is a raw word of a new cell.
        unsafe { slot(cell, id_index(cell)).write(id as u64) };
        if header(cell).kind == Kind::Resource as u8 {
            self.heap.register_drop(cell);
        }
        cell
    }

    /// Makes a fixed cell that is the shape with a free id, which is returned too.
    pub fn shape(&mut self, id: usize) -> (u32, Cell) {
        let cell = self.fixed(Kind::Node, 4, id);
        let shapes = &mut self.roots.shapes;
        let index = (1..).find(|&index| shapes.get(index).is_none_or(Option::is_none)).unwrap();
        shapes.resize(shapes.len().max(index + 1), None);
        shapes[index] = Some(cell);
        self.heap.register_shape(index as u32, cell);
        (index as u32, cell)
    }

    pub fn set_shape(&mut self, cell: Cell, shape: u32) {
        header(cell).shape.store(shape, Relaxed);
        self.heap.shape_changed(cell);
    }

    pub fn set(&mut self, owner: Cell, index: usize, word: u64) {
        // SAFETY: the tests store valid words into traced slots.
        unsafe { self.heap.store(owner, slot(owner, index), word) }
    }

    pub fn set_pair(&mut self, table: Cell, index: usize, words: [u64; 2]) {
        // SAFETY: the tests store valid words into the pairs of a table.
        unsafe { self.heap.store_pair(table, slot(table, index), words) }
    }

    /// Moves `count` words within a cell.
    pub fn shift(&mut self, owner: Cell, to: usize, from: usize, count: usize) {
        // SAFETY: the tests pass ranges of traced slots.
        unsafe { self.heap.copy_words(owner, slot(owner, to), slot(owner, from), count) }
    }

    pub fn root(&self, index: usize) -> Cell {
        cell(self.roots.precise[index]).expect("the root is a cell")
    }

    pub fn collect(&mut self, kind: Collection) {
        // SAFETY: the tests reach cells only from the roots after a collection.
        unsafe { self.heap.collect(kind, &mut self.roots) }
    }

    pub fn poll(&mut self) {
        if self.heap.wants_collection() {
            self.collect(Collection::Auto);
        }
    }
}
