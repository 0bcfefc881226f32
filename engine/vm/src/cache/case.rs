//! One case of a property access: if the receiver has this shape, the key is this one and the watch is valid, then do
//! this. A case depends on no site, so sites and the megamorphic table share it.

use crate::cell::{Kind, cell_type};
use crate::shape::{BOOLEAN_SHAPE, Location, NUMBER_SHAPE};
use crate::watch::{NameWatch, Record};
use crate::{Array, Binding, CellType, JsString, Key, Object, Shape, Value, Vm};
use std::mem::offset_of;

/// No action is zero or one, so that a [`Handler`] is never taken for a pointer.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[repr(u8)]
pub enum Action {
    /// An own data field, in the object or in its storage. The target is the shape that keeps the field's record.
    Inline = 2,
    Overflow,
    /// A data property of a unique object, which is the receiver or a prototype. The target is its binding.
    Binding,
    /// No object on the chain has the property.
    Missing,
    ArrayLength,
    StringLength,
    /// As the first three, but what is found there is an accessor.
    InlineAccessor,
    OverflowAccessor,
    BindingAccessor,
    /// Adds a field. The target is the new shape, which keeps the field's record.
    AddInline,
    AddOverflow,
    /// The receiver is a dictionary: look in its table first.
    Dictionary,
    /// Nothing can be assumed.
    Generic,
    /// At a `CloneObject`: the copy has the same shape and the same words.
    Copy,
}

/// A case's shape, action and operands in one word.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[repr(C, align(8))]
pub struct Handler {
    shape_id: u32,
    word: u16,
    record: Record,
    /// The word's top byte. Zero at a site that has no case.
    action: u8,
}

impl Handler {
    /// Matches no shape.
    pub(super) const MET_TABLE: Handler =
        Handler { shape_id: 0, word: 0, record: Record::empty(), action: Action::Dictionary as u8 };
    /// Where the parts lie, in bits, above the shape id.
    pub const WORD_SHIFT: u32 = 8 * offset_of!(Handler, word) as u32;
    pub const RECORD_SHIFT: u32 = 8 * offset_of!(Handler, record) as u32;
    pub const ACTION_SHIFT: u32 = 8 * offset_of!(Handler, action) as u32;

    /// The handler in a word of a cell. Its parts are loaded one by one, which beats shifting them out.
    #[inline(always)]
    pub(super) fn at<'a>(cell: crate::Cell, word: usize) -> &'a Handler {
        // SAFETY: any bits are a handler, and callers use the reference at once.
        unsafe { &*cell.word(word).cast() }
    }

    pub(super) fn bits(self) -> u64 {
        // SAFETY: a handler has no padding.
        unsafe { std::mem::transmute(self) }
    }

    #[inline(always)]
    pub fn shape_id(&self) -> u32 {
        self.shape_id
    }

    #[inline(always)]
    pub fn action(&self) -> Action {
        // SAFETY: a handler that names a shape was made from an `Action`.
        unsafe { std::mem::transmute(self.action) }
    }

    /// The index of the word with the value: in the object, its storage or the binding, or for a missing property, in
    /// the case itself.
    #[inline(always)]
    pub fn word(&self) -> usize {
        self.word.into()
    }

    /// Where the field is, if the action has one.
    #[inline(always)]
    pub fn location(&self) -> Location {
        match self.action() {
            Action::Overflow | Action::OverflowAccessor | Action::AddOverflow => Location::Overflow(self.word() as u16),
            _ => Location::Inline(self.word() as u16),
        }
    }

    /// Whether the field's record allowed for this value when the case was made. Records only widen.
    #[inline(always)]
    pub fn admits(&self, value: Value) -> bool {
        self.record.has_type_of(value)
    }
}

cell_type! {
    /// Immutable. Its tag is the id of the shape that it guards, which it keeps alive.
    Case
}

/// What a case is made from.
#[derive(Clone, Copy)]
pub(super) struct Plan {
    pub action: Action,
    pub word: u16,
    pub record: Record,
    pub target: Value,
    pub watch: Option<NameWatch>,
}

impl Plan {
    /// For a computed key that has not led to a shape yet, and is to be worked out again when it comes back.
    pub(super) const UNDECIDED: Plan =
        Plan { action: Action::Generic, word: 1, record: Record::empty(), target: Value::UNDEFINED, watch: None };
    pub(super) fn of(action: Action) -> Plan {
        let word = match action {
            Action::Binding => Binding::VALUE,
            Action::Missing => Case::TARGET,
            _ => 0,
        };
        Plan { action, word: word as u16, record: Record::empty(), target: Value::UNDEFINED, watch: None }
    }

    /// Picks one of two actions by where a field is.
    pub(super) fn field(location: Location, [inline, overflow]: [Action; 2], owner: Shape) -> Plan {
        let (action, word) = match location {
            Location::Inline(word) => (inline, word),
            Location::Overflow(word) => (overflow, word),
        };
        Plan { action, word, record: owner.record(), target: owner.into(), watch: None }
    }
}

impl Case {
    pub const HANDLER: usize = 1;
    pub const KEY: usize = 2;
    pub const TARGET: usize = 3;
    /// The word with the watch. A case that needs none has itself there, whose tag is never zero either.
    pub const WATCH: usize = 4;

    pub(super) fn new(vm: &mut Vm, shape: u32, key: Key, plan: Plan) -> Case {
        vm.caches.misses += 1;
        let cell = vm.alloc(Kind::Case, shape, Case::WATCH + 1);
        let handler = Handler { shape_id: shape, word: plan.word, record: plan.record, action: plan.action as u8 };
        cell.set_bits(Case::HANDLER, handler.bits());
        cell.init(Case::KEY, key.word());
        cell.init(Case::TARGET, plan.target);
        cell.init(Case::WATCH, plan.watch.map_or(cell, NameWatch::cell));
        Case(cell)
    }

    #[inline(always)]
    pub fn shape_id(self) -> u32 {
        self.0.tag()
    }

    #[inline(always)]
    pub fn handler<'a>(self) -> &'a Handler {
        Handler::at(self.0, Case::HANDLER)
    }

    #[inline(always)]
    pub fn action(self) -> Action {
        self.handler().action()
    }

    #[inline(always)]
    pub fn key(self) -> Key {
        Key::from_word(self.0.get(Case::KEY))
    }

    #[inline]
    pub(super) fn is_undecided(self) -> bool {
        (self.action(), self.handler().word) == (Plan::UNDECIDED.action, Plan::UNDECIDED.word)
    }

    /// The target of an action on a binding.
    #[inline(always)]
    pub fn binding(self) -> Binding {
        self.0.load(Case::TARGET)
    }

    /// The target of an action on a field.
    #[inline(always)]
    pub fn owner(self) -> Shape {
        self.0.load(Case::TARGET)
    }

    pub fn watch(self) -> Option<NameWatch> {
        self.0.get(Case::WATCH).cast()
    }

    #[inline(always)]
    pub fn is_valid(self) -> bool {
        crate::Cell::at(self.0.get(Case::WATCH)).tag() != 0
    }

    /// Loads the property, if that is a matter of reading memory.
    #[inline(always)]
    pub fn load_quickly(self, receiver: Value) -> Option<Value> {
        let handler = self.handler();
        Some(match handler.action() {
            Action::Inline => Object::assume(receiver).0.get(handler.word()),
            Action::Binding => self.binding().get(),
            Action::Overflow => Object::assume(receiver).storage().get(handler.word()),
            Action::Missing => Value::UNDEFINED,
            Action::ArrayLength => Array::assume(receiver).length().into(),
            Action::StringLength => JsString::assume(receiver).len().into(),
            _ => return None,
        })
    }

    /// The accessor, if the action is on one.
    #[inline(always)]
    pub fn accessor(self, receiver: Value) -> Option<crate::Accessor> {
        Some(CellType::assume(match self.action() {
            Action::InlineAccessor | Action::OverflowAccessor => {
                Object::assume(receiver).read_at(self.handler().location())
            }
            Action::BindingAccessor => self.binding().get(),
            _ => return None,
        }))
    }
}

/// The shape id under which caches know a value. `undefined` and `null` have none.
#[inline(always)]
pub fn shape_id_of(value: Value) -> Option<u32> {
    match value.as_cell() {
        Some(cell) => Some(cell.tag()),
        None if value.is_number() => Some(NUMBER_SHAPE),
        None => value.as_boolean().map(|_| BOOLEAN_SHAPE),
    }
}
