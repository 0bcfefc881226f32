//! An object's class, prototype, keys and slots are fixed by its shape, so one comparison proves its layout.
//!
//! Shapes with fields form trees. A root belongs to a prototype, and each other shape adds one field to its parent.
//! A child keeps its parent alive; transitions, roots and the table of ids are weak. A *dictionary* shape has no
//! fields, because its objects keep their properties in a table. A *unique* one also belongs to a single object, so
//! that caches can still tell the object by its shape: prototypes, the global object and namespaces have one.

use crate::cell::{Cell, CellType, Kind, cell_type};
use crate::object::{Attributes, Class};
use crate::watch::{Record, Subject};
use crate::{Intrinsic, Key, Object, Slots, Value, Vm};
use hashbrown::HashMap;
use std::cell::{Cell as Mutable, RefCell};
use std::rc::Rc;

/// The shape ids of primitives. They name no shape, but caches treat them like any other.
pub const STRING_SHAPE: u32 = 1;
pub const SYMBOL_SHAPE: u32 = 2;
pub const BIGINT_SHAPE: u32 = 3;
pub const NUMBER_SHAPE: u32 = 4;
pub const BOOLEAN_SHAPE: u32 = 5;
pub const FIRST_OBJECT_SHAPE: u32 = 16;

cell_type! {
    /// Never moves. Its tag is its id.
    Shape
}

const PARENT: usize = 2;
const KEY: usize = 3;
const ENUMERATION: usize = 4;
pub(crate) const TRACED_END: u32 = 5;

bitflags::bitflags! {
    #[derive(Clone, Copy, PartialEq, Eq, Debug)]
    pub struct ShapeFlags: u8 {
        const DICTIONARY = 1;
        const UNIQUE = 2;
        const NOT_EXTENSIBLE = 4;
        /// Of a function whose `length`, `name` and `prototype` are not made yet.
        const FRESH = 8;
        /// Of objects made by `new` or `Object.create`, whose inline capacity is learnt.
        const CONSTRUCTED = 16;
        /// Unique shapes only: a cache relies on which keys the object lacks.
        const OBSERVED = 32;
        /// Unique shapes only: the object has, or had, an enumerable or indexed property.
        const ENUMERATES = 64;
    }
}

/// One property of the objects of a shape.
#[derive(Clone, Copy)]
pub struct Field {
    pub key: Key,
    pub attributes: Attributes,
    /// The shape that added the field, and keeps its [`Record`].
    pub owner: Shape,
}

/// Where an object keeps a field: the index of a word in the object, or in its storage.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Location {
    Inline(u16),
    Overflow(u16),
}

/// The fields of a chain of shapes, each of which sees as many as it has.
#[derive(Default)]
struct Fields {
    list: Vec<Field>,
    /// Covers the start of a list that is too long to search.
    index: HashMap<Key, u16>,
}

#[derive(Default)]
enum Transitions {
    #[default]
    None,
    One(Shape),
    Many(Box<HashMap<(Key, Attributes), Shape>>),
    /// A unique shape has no children. It lists the roots whose prototype its object is.
    #[expect(clippy::box_collection, reason = "it keeps every shape small")]
    Roots(Box<Vec<Shape>>),
}

impl Transitions {
    fn roots(&self) -> &[Shape] {
        if let Transitions::Roots(roots) = self { roots } else { &[] }
    }

    fn add_root(&mut self, root: Shape) {
        match self {
            Transitions::Roots(roots) => roots.push(root),
            none => *none = Transitions::Roots(vec![root].into()),
        }
    }

    fn retain_roots(&mut self, is_live: impl Fn(Cell) -> bool) {
        if let Transitions::Roots(roots) = self {
            roots.retain(|root| is_live(root.0));
        }
    }
}

struct Data {
    class: &'static Class,
    fields: Option<Rc<RefCell<Fields>>>,
    transitions: RefCell<Transitions>,
    charged: u32,
    count: u16,
    inline_capacity: Mutable<u8>,
    /// For a constructed root, how many more objects to make before the capacity shrinks to what they needed.
    trials: Mutable<u8>,
    expected: Mutable<u8>,
    flags: Mutable<ShapeFlags>,
    attributes: Attributes,
    record: Mutable<Record>,
    intrinsic: Mutable<Option<Intrinsic>>,
    is_stable: Mutable<bool>,
    is_exotic: bool,
    /// How many keys at the start of the enumeration name the words of an object in turn, from the first after its storage.
    direct_keys: Mutable<u8>,
}

pub(crate) unsafe fn drop_shape(cell: windlass_gc::Cell) {
    // SAFETY: the collector calls this once for each shape.
    unsafe { Cell(cell).word(TRACED_END as usize).cast::<Data>().drop_in_place() }
}

impl Shape {
    /// The word with the prototype, or `null`.
    pub const PROTOTYPE: usize = 1;
    /// The word with the cached enumerable keys, or zero.
    pub const ENUMERATION: usize = ENUMERATION;
    /// The byte that says whether the class is exotic.
    pub const IS_EXOTIC_OFFSET: usize = TRACED_END as usize * 8 + std::mem::offset_of!(Data, is_exotic);
    pub const CLASS_OFFSET: usize = TRACED_END as usize * 8 + std::mem::offset_of!(Data, class);
    pub const FLAGS_OFFSET: usize = TRACED_END as usize * 8 + std::mem::offset_of!(Data, flags);
    pub const DIRECT_KEYS_OFFSET: usize = TRACED_END as usize * 8 + std::mem::offset_of!(Data, direct_keys);
    /// Few enough that their storage, which grows by half, is always a small cell.
    pub const MAX_FIELDS: usize = 640;
    pub const MAX_INLINE: usize = 64;
    /// The inline room of `{}`.
    pub const EMPTY_LITERAL_CAPACITY: usize = 4;
    const MAX_TRANSITIONS: usize = 1024;
    const TRIAL_CAPACITY: u8 = 40;
    const TRIALS: u8 = 7;

    fn new(vm: &mut Vm, prototype: Value, data: Data) -> Shape {
        let id = vm.shapes.free.pop().unwrap_or(FIRST_OBJECT_SHAPE + vm.shapes.table.len() as u32);
        let cell = vm.alloc_fixed(Kind::Shape, id, TRACED_END as usize + size_of::<Data>().div_ceil(8));
        vm.heap.charge_external(data.charged as usize);
        // SAFETY: the cell has room for the data.
        unsafe { cell.word(TRACED_END as usize).cast::<Data>().write(data) };
        cell.set(vm, Shape::PROTOTYPE, prototype);
        vm.heap.register_shape(id, cell.0);
        vm.shapes.insert(Shape(cell));
        Shape(cell)
    }

    fn new_root(
        vm: &mut Vm,
        prototype: Option<Object>,
        class: &'static Class,
        capacity: u8,
        flags: ShapeFlags,
    ) -> Shape {
        let data = Data {
            class,
            fields: None,
            transitions: RefCell::default(),
            charged: 32,
            count: 0,
            inline_capacity: capacity.into(),
            trials: 0.into(),
            expected: 0.into(),
            flags: flags.into(),
            attributes: Attributes::empty(),
            record: Record::empty().into(),
            intrinsic: None.into(),
            is_stable: true.into(),
            is_exotic: class.exotic.is_some(),
            direct_keys: 0.into(),
        };
        Shape::new(vm, prototype.map_or(Value::NULL, Value::from), data)
    }

    /// The shape of new objects with this prototype and room for `capacity` inline fields. With `CONSTRUCTED`, the
    /// capacity is learnt instead.
    pub fn root(
        vm: &mut Vm,
        prototype: Option<Object>,
        class: &'static Class,
        capacity: usize,
        flags: ShapeFlags,
    ) -> Shape {
        let owner = prototype.map(|prototype| prototype.make_unique(vm));
        let learnt = flags.contains(ShapeFlags::CONSTRUCTED);
        let found =
            owner.map_or(&vm.shapes.orphans, |owner| &owner.data().transitions).borrow().roots().iter().copied().find(
                |root| root.class() == class && root.flags() == flags && (learnt || root.inline_capacity() == capacity),
            );
        found.unwrap_or_else(|| {
            let capacity = if learnt { Shape::TRIAL_CAPACITY } else { capacity as u8 };
            let root = Shape::new_root(vm, prototype, class, capacity, flags);
            root.data().trials.set(if learnt { Shape::TRIALS } else { 0 });
            owner.map_or(&vm.shapes.orphans, |owner| &owner.data().transitions).borrow_mut().add_root(root);
            root
        })
    }

    /// A dictionary shape for one object.
    pub(crate) fn unique(vm: &mut Vm, prototype: Option<Object>, class: &'static Class, flags: ShapeFlags) -> Shape {
        prototype.map(|prototype| prototype.make_unique(vm));
        Shape::new_root(vm, prototype, class, 0, flags | ShapeFlags::DICTIONARY | ShapeFlags::UNIQUE)
    }

    #[inline(always)]
    fn data<'a>(self) -> &'a Data {
        // SAFETY: the data was written when the shape was made, and never moves.
        unsafe { &*self.0.word(TRACED_END as usize).cast() }
    }

    #[inline(always)]
    pub fn id(self) -> u32 {
        self.0.tag()
    }

    #[inline(always)]
    pub fn class(self) -> &'static Class {
        self.data().class
    }

    #[inline(always)]
    pub fn prototype(self) -> Option<Object> {
        self.0.get(Shape::PROTOTYPE).as_cell().map(Object::wrap)
    }

    #[inline]
    pub fn parent(self) -> Option<Shape> {
        self.0.load_optional(PARENT)
    }

    #[inline(always)]
    pub fn flags(self) -> ShapeFlags {
        self.data().flags.get()
    }

    #[inline(always)]
    pub fn is(self, flags: ShapeFlags) -> bool {
        self.flags().intersects(flags)
    }

    /// Changes a unique shape in place.
    pub(crate) fn add_flags(self, flags: ShapeFlags) {
        debug_assert!(self.is(ShapeFlags::UNIQUE));
        self.data().flags.set(self.flags() | flags);
    }

    /// The built-in object that this unique shape belongs to.
    pub fn intrinsic(self) -> Option<Intrinsic> {
        self.data().intrinsic.get()
    }

    pub(crate) fn set_intrinsic(self, intrinsic: Intrinsic) {
        self.data().intrinsic.set(Some(intrinsic));
    }

    #[inline(always)]
    pub fn field_count(self) -> usize {
        self.data().count.into()
    }

    #[inline(always)]
    pub fn inline_capacity(self) -> usize {
        self.data().inline_capacity.get().into()
    }

    /// The size of a new object.
    #[inline(always)]
    pub fn object_words(self) -> usize {
        Object::FIRST_INTERNAL + usize::from(self.class().internals) + self.inline_capacity()
    }

    /// Is zero until the enumeration has been made.
    #[inline]
    pub(crate) fn direct_keys(self) -> usize {
        self.data().direct_keys.get().into()
    }

    /// Whether an object has a property that is no index exactly if its shape has such a field.
    pub fn lists_all_names(self) -> bool {
        !self.is(ShapeFlags::DICTIONARY | ShapeFlags::FRESH)
            && self.class().exotic.is_none()
            && self.class().kind != Kind::Array
    }

    pub fn location(self, index: usize) -> Location {
        match index.checked_sub(self.inline_capacity()) {
            None => Location::Inline((self.object_words() - self.inline_capacity() + index) as u16),
            Some(beyond) => Location::Overflow((Object::FIRST_OVERFLOW + beyond) as u16),
        }
    }

    #[inline(always)]
    pub fn field(self, index: usize) -> Field {
        self.listed(|fields| fields[index])
    }

    /// Reads the fields without counting a borrow, which would cost more than most reads. `read` must do nothing else.
    #[inline(always)]
    fn listed<T>(self, read: impl FnOnce(&[Field]) -> T) -> T {
        // SAFETY: the list changes only in `new_child` and `sweep`, which read no fields meanwhile and which `read`
        // does not call.
        read(
            self.data()
                .fields
                .as_ref()
                .map_or(&[], |fields| unsafe { &(&(*fields.as_ptr()).list)[..self.field_count()] }),
        )
    }

    /// The fields, in the order in which they were added.
    #[inline]
    pub fn fields(self) -> impl DoubleEndedIterator<Item = Field> + ExactSizeIterator {
        (0..self.field_count()).map(move |index| self.field(index))
    }

    #[inline(always)]
    pub fn find(self, key: Key) -> Option<usize> {
        if self.field_count() > 16 {
            return self.find_in_index(key);
        }
        self.listed(|fields| fields.iter().position(|field| field.key == key))
    }

    #[inline(never)]
    fn find_in_index(self, key: Key) -> Option<usize> {
        let fields = &mut *self.data().fields.as_ref()?.borrow_mut();
        let visible = &fields.list[..self.field_count()];
        let unindexed = visible.iter().zip(0..).skip(fields.index.len());
        fields.index.extend(unindexed.map(|(field, index)| (field.key, index)));
        fields.index.get(&key).map(|&index| index.into()).filter(|&index| index < visible.len())
    }

    #[inline]
    pub fn transition(self, key: Key, attributes: Attributes) -> Option<Shape> {
        match &*self.data().transitions.borrow() {
            Transitions::None | Transitions::Roots(_) => None,
            Transitions::One(child) => Some(*child).filter(|child| child.step() == (key, attributes)),
            Transitions::Many(children) => children.get(&(key, attributes)).copied(),
        }
    }

    pub fn children(self) -> Vec<Shape> {
        match &*self.data().transitions.borrow() {
            Transitions::None | Transitions::Roots(_) => vec![],
            Transitions::One(child) => vec![*child],
            Transitions::Many(children) => children.values().copied().collect(),
        }
    }

    fn step(self) -> (Key, Attributes) {
        (Key::from_word(self.0.get(KEY)), self.data().attributes)
    }

    /// Whether objects that need yet another shape from this one are better off as dictionaries.
    pub(crate) fn is_crowded(self) -> bool {
        self.field_count() >= Shape::MAX_FIELDS
            || matches!(&*self.data().transitions.borrow(), Transitions::Many(all) if all.len() >= Shape::MAX_TRANSITIONS)
    }

    /// The shape with one more field.
    #[inline]
    pub fn with(self, vm: &mut Vm, key: Key, attributes: Attributes) -> Shape {
        self.transition(key, attributes).unwrap_or_else(|| self.new_child(vm, key, attributes))
    }

    #[inline(never)]
    fn new_child(self, vm: &mut Vm, key: Key, attributes: Attributes) -> Shape {
        debug_assert!(!self.is(ShapeFlags::DICTIONARY) && key.as_index().is_none());
        let count = self.field_count();
        let (fields, copied) = match &self.data().fields {
            Some(fields) if fields.borrow().list.len() == count => (fields.clone(), 0),
            _ => (Rc::new(RefCell::new(Fields { list: self.fields().collect(), index: HashMap::new() })), count + 4),
        };
        let data = Data {
            fields: Some(fields.clone()),
            transitions: RefCell::default(),
            charged: ((copied + 2) * 2 * size_of::<Field>()) as u32,
            count: count as u16 + 1,
            inline_capacity: self.data().inline_capacity.clone(),
            trials: 0.into(),
            expected: 0.into(),
            flags: self.flags().into(),
            attributes,
            record: Record::empty().into(),
            intrinsic: None.into(),
            class: self.class(),
            is_stable: true.into(),
            is_exotic: self.data().is_exotic,
            direct_keys: 0.into(),
        };
        let child = Shape::new(vm, self.0.get(Shape::PROTOTYPE), data);
        child.0.set(vm, PARENT, self);
        child.0.set(vm, KEY, key.word());
        fields.borrow_mut().list.push(Field { key, attributes, owner: child });
        match &mut *self.data().transitions.borrow_mut() {
            Transitions::Roots(_) => unreachable!("a unique shape is a dictionary's"),
            none @ Transitions::None => *none = Transitions::One(child),
            Transitions::Many(children) => drop(children.insert(child.step(), child)),
            one @ &mut Transitions::One(first) => {
                *one = Transitions::Many(Box::new([(first.step(), first), (child.step(), child)].into()));
            }
        }
        child
    }

    /// What has been stored in the field that this shape added.
    #[inline]
    pub fn record(self) -> Record {
        self.data().record.get()
    }

    /// Notes more about the field that this shape added. Every store to a field is preceded by this, or by a check
    /// against an earlier copy of the record.
    #[inline]
    pub fn widen(self, vm: &mut Vm, seen: Record) {
        if !self.record().contains(seen) {
            self.data().record.set(self.record() | seen);
            vm.invalidate(Subject::Field(self));
        }
    }

    /// Whether no object has ever left this shape for another.
    pub fn is_stable(self) -> bool {
        self.data().is_stable.get()
    }

    #[inline(always)]
    pub(crate) fn note_departure(self, vm: &mut Vm) {
        if self.data().is_stable.get() {
            self.data().is_stable.set(false);
            vm.invalidate(Subject::Stable(self));
        }
    }

    /// Counts an object made from this root.
    #[inline]
    pub fn count_trial(self) {
        match self.data().trials.get() {
            0 => {}
            1 => self.settle(),
            left => self.data().trials.set(left - 1),
        }
    }

    /// Promises a constructed root this much inline room, whatever its first objects need. They may not be complete
    /// when it settles, as with a constructor that builds a tree.
    pub(crate) fn expect_fields(self, count: usize) {
        self.data().expected.set(self.data().expected.get().max(count.min(Shape::MAX_INLINE) as u8));
    }

    #[inline]
    pub fn is_settled(self) -> bool {
        self.data().trials.get() == 0
    }

    /// Shrinks the inline capacity of a constructed root's tree to what its objects have needed. No field moves.
    #[cold]
    pub fn settle(self) {
        if self.data().trials.replace(0) == 0 {
            return;
        }
        let mut tree = vec![self];
        let mut visited = 0;
        while let Some(shape) = tree.get(visited) {
            tree.extend(shape.children());
            visited += 1;
        }
        let expected = self.data().expected.get().into();
        let needed =
            tree.iter().map(|shape| shape.field_count()).fold(expected, usize::max).min(self.inline_capacity());
        tree.iter().for_each(|shape| shape.data().inline_capacity.set(needed as u8));
    }

    /// The enumerable string keys of the fields, in order. The slots are shared: never store to them.
    pub fn enumeration(self, vm: &mut Vm) -> Slots {
        self.0.load_optional(ENUMERATION).unwrap_or_else(|| {
            let visible = |field: &Field| field.attributes.is_enumerable() && field.key.as_symbol().is_none();
            let keys =
                Slots::new(vm, &[], self.fields().filter(visible).count()).expect("small allocations do not fail");
            for (index, field) in self.fields().filter(visible).enumerate() {
                keys.set(vm, index, field.key.word());
            }
            let is_direct = |(index, field): &(usize, Field)| {
                visible(field)
                    && !field.attributes.is_accessor()
                    && self.location(*index) == Location::Inline((Object::FIRST_INTERNAL + index) as u16)
            };
            self.data().direct_keys.set(self.fields().enumerate().take_while(is_direct).count() as u8);
            self.0.set(vm, ENUMERATION, keys);
            keys
        })
    }
}

/// A runtime's shapes by id.
pub struct Shapes {
    /// Where the entry of id zero would be, for compiled code.
    pub by_id: *const Option<Shape>,
    table: Vec<Option<Shape>>,
    free: Vec<u32>,
    /// The roots that have no prototype.
    orphans: RefCell<Transitions>,
}

impl Shapes {
    pub(crate) fn new() -> Shapes {
        Shapes { by_id: std::ptr::null(), table: Vec::with_capacity(16), free: vec![], orphans: RefCell::default() }
    }

    fn insert(&mut self, shape: Shape) {
        match self.table.get_mut((shape.id() - FIRST_OBJECT_SHAPE) as usize) {
            Some(entry) => *entry = Some(shape),
            None => self.table.push(Some(shape)),
        }
        self.by_id = self.table.as_ptr().wrapping_sub(FIRST_OBJECT_SHAPE as usize);
    }

    /// The shape of a live object or cache case.
    #[inline(always)]
    pub fn get(&self, id: u32) -> Shape {
        debug_assert!(self.table[(id - FIRST_OBJECT_SHAPE) as usize].is_some());
        // SAFETY: whatever names a shape keeps it alive, and so in the table.
        unsafe { self.by_id.wrapping_add(id as usize).read().unwrap_unchecked() }
    }

    pub fn iter(&self) -> impl Iterator<Item = Shape> {
        self.table.iter().flatten().copied()
    }

    /// Forgets dead shapes, and gives the bytes that were charged for them.
    pub(crate) fn forget(&mut self, dead: impl Iterator<Item = Shape>, is_live: impl Fn(Cell) -> bool) -> usize {
        let mut released = 0;
        self.orphans.get_mut().retain_roots(&is_live);
        for shape in dead {
            if shape.parent().is_none()
                && let Some(prototype) = shape.prototype().filter(|prototype| is_live(prototype.0))
            {
                self.get(prototype.shape_id()).data().transitions.borrow_mut().retain_roots(&is_live);
            }
            self.table[(shape.id() - FIRST_OBJECT_SHAPE) as usize] = None;
            self.free.push(shape.id());
            released += shape.data().charged as usize;
            let Some(parent) = shape.parent().filter(|parent| is_live(parent.0)) else { continue };
            match &mut *parent.data().transitions.borrow_mut() {
                Transitions::Many(children) => drop(children.remove(&shape.step())),
                other => *other = Transitions::None,
            }
            if let Some(fields) = &shape.data().fields {
                let fields = &mut *fields.borrow_mut();
                fields.list.truncate(parent.field_count());
                fields.index.clear();
            }
        }
        released
    }
}
