//! Access by index, to the kinds of receiver that the site's profile lists.

use super::paths::Outcomes;
use super::properties::Access;
use super::*;
use crate::runtime as rt;
use windlass_vm::cache::ElementProfile as Profile;
use windlass_vm::operators::Comparison;
use windlass_vm::shape::ShapeFlags;
use windlass_vm::typed_array::{ElementType, TypedArray};
use windlass_vm::watch::Protector;
use windlass_vm::{ArrayFlags, Slots};

#[derive(Clone, Copy, PartialEq)]
enum Receiver {
    Array,
    Typed(ElementType),
    String,
    Object,
}

fn receivers(profile: Profile) -> impl Iterator<Item = Receiver> {
    let types = ElementType::ALL.iter().filter(move |&&element| profile.contains(Profile::of_type(element)));
    let others =
        [(Profile::ARRAY, Receiver::Array), (Profile::STRING, Receiver::String), (Profile::OBJECT, Receiver::Object)];
    let others = others.into_iter().filter(move |other| profile.contains(other.0)).map(|other| other.1);
    types.map(|&element| Receiver::Typed(element)).chain(others)
}

/// Whether compiled code can convert between numbers and elements of the type.
pub(super) fn is_number(element: ElementType) -> bool {
    !matches!(element, ElementType::Float16 | ElementType::BigInt64 | ElementType::BigUint64)
}

fn is_supported(access: Access, receiver: Receiver) -> bool {
    match (access, receiver) {
        (_, Receiver::Typed(element)) if !is_number(element) => false,
        (Access::Load { .. }, _) => true,
        (Access::Store(_), receiver) => receiver != Receiver::String,
        (Access::Define(_) | Access::Has, receiver) => receiver == Receiver::Array,
    }
}

/// Whether compiled code can do all that the profile has seen.
pub(super) fn is_translatable(access: Access, profile: Profile) -> bool {
    // Only some objects have holes that compiled code can read, and the profile does not say which it met.
    let has_odd_holes = profile.contains(Profile::HOLE)
        && (profile.intersects(Profile::OBJECT | Profile::STRING)
            || profile.array_flags().intersects(ArrayFlags::SPECIAL));
    !profile.intersects(Profile::OTHER | Profile::ODD_KEY)
        && !has_odd_holes
        && receivers(profile).all(|receiver| is_supported(access, receiver))
}

impl Builder<'_> {
    pub(super) fn indexed(
        &mut self,
        access: Access,
        profile: Profile,
        object: NodeId,
        key: NodeId,
        fallback: &mut Fallback,
    ) -> Outcomes {
        let index = match fallback.is_generic() {
            true if profile.contains(Profile::DOUBLE_INDEX) || self.node(key).rep == Rep::Float64 => {
                self.whole_index(key, fallback)
            }
            true => self
                .require(fallback, Test::Is(Type::INT32), &[key], true, Reason::WrongType)
                .map(|()| self.expect_int32(key)),
            false if profile.contains(Profile::DOUBLE_INDEX) => Some(self.expect_exact_int32(key)),
            false => Some(self.expect_int32(key)),
        };
        let Some(index) = index else { return vec![] };
        let known = self.cell_of::<TypedArray>(object).map(|array| Receiver::Typed(array.element_type()));
        let receivers: Vec<Receiver> = match known {
            Some(known) => vec![known],
            None => receivers(profile).collect(),
        };
        let receivers: Vec<Receiver> =
            receivers.into_iter().filter(|&receiver| is_supported(access, receiver)).collect();
        let (mut outcomes, mut rest) = (vec![], vec![self.park()]);
        for (position, &receiver) in receivers.iter().enumerate() {
            let mut others = Fallback::new(true);
            let result = self.merge(std::mem::take(&mut rest)).and_then(|()| {
                self.require_receiver(
                    receiver,
                    object,
                    if position + 1 == receivers.len() { fallback } else { &mut others },
                )?;
                match access {
                    Access::Has => self.has_element(object, index, fallback),
                    Access::Define(_)
                        if profile.array_flags().intersects(ArrayFlags::SPECIAL)
                            || !self.vm.is_intact(Protector::NO_ELEMENTS) =>
                    {
                        self.fall_back(fallback, Reason::WrongShape)
                    }
                    Access::Store(value) | Access::Define(value) => {
                        self.store_indexed(receiver, profile, [object, index, value], fallback).map(|()| value)
                    }
                    _ => self.load_indexed(receiver, profile, object, index, fallback),
                }
            });
            self.conclude(result, &mut outcomes);
            rest = others.into_paths();
        }
        if self.merge(rest).is_some() {
            self.fall_back::<()>(fallback, Reason::WrongType);
        }
        outcomes
    }

    fn whole_index(&mut self, key: NodeId, fallback: &mut Fallback) -> Option<NodeId> {
        self.require(fallback, Test::Is(Type::NUMBER), &[key], true, Reason::WrongType)?;
        let int = self.truncate(key);
        let floats = [self.expect_float(key), self.expect_float(int)];
        self.require(fallback, Test::Float(Comparison::Equal), &floats, true, Reason::WrongType).map(|()| int)
    }

    fn require_receiver(&mut self, receiver: Receiver, object: NodeId, fallback: &mut Fallback) -> Option<()> {
        let ty = match receiver {
            Receiver::Array => Type::ARRAY,
            Receiver::Typed(_) => Type::TYPED_ARRAY,
            Receiver::String => Type::STRING,
            Receiver::Object => Type::PLAIN,
        };
        self.require(fallback, Test::Is(ty), &[object], true, Reason::WrongType)?;
        if let (Receiver::Typed(element), None) = (receiver, self.cell_of::<TypedArray>(object)) {
            let types = [self.load_int(object, Field::ELEMENT_TYPE), self.int(element as i32)];
            self.require(fallback, Test::Int(Comparison::Equal), &types, true, Reason::WrongType)?;
        }
        Some(())
    }

    /// A typed array whose elements stay where they are for as long as the code is valid.
    fn fixed_view(&mut self, array: NodeId) -> Option<TypedArray> {
        let known = self.cell_of::<TypedArray>(array).filter(|known| known.length() < i32::MAX as usize)?;
        self.rely_on(Protector::FIXED_BUFFERS).then_some(known)
    }

    /// The length of a typed array, or the greatest int32 if it is no less than that.
    pub(super) fn typed_length(&mut self, array: NodeId) -> NodeId {
        match self.fixed_view(array) {
            Some(known) => self.int(known.length() as i32),
            None => self.load_int(array, Field::TYPED_LENGTH),
        }
    }

    fn typed_data(&mut self, array: NodeId) -> NodeId {
        match self.fixed_view(array) {
            Some(known) => self.word(known.data_address() as u64),
            None => self.emit(Op::Load(Field::TYPED_DATA), &[array]),
        }
    }

    pub(super) fn object_slots(&mut self, object: NodeId) -> NodeId {
        let storage = self.load(object, Field::STORAGE, Type::INTERNAL);
        self.load(storage, Field::OBJECT_SLOTS, Type::INTERNAL)
    }

    fn slot_count(&mut self, slots: NodeId) -> NodeId {
        match self.cell_of::<Slots>(slots) {
            Some(known) => self.int(known.len() as i32),
            None => self.load_int(slots, Field::TAG),
        }
    }

    /// Makes sure that an array's elements are all there is to its indices.
    pub(super) fn require_regular(&mut self, array: NodeId, fallback: &mut Fallback) -> Option<()> {
        if !self.rely_on(Protector::NO_ELEMENTS) {
            return self.fall_back(fallback, Reason::Hole);
        }
        let flags = self.load_int(array, Field::ARRAY_FLAGS);
        self.require(fallback, Test::Bits(ArrayFlags::SPECIAL.bits().into()), &[flags], false, Reason::WrongShape)
    }

    /// Likewise for an object that is no array: it is an extensible one with fields, from a literal or with no prototype.
    fn require_empty_holes(&mut self, object: NodeId, fallback: &mut Fallback) -> Option<()> {
        if !self.rely_on(Protector::NO_ELEMENTS) {
            return self.fall_back(fallback, Reason::Hole);
        }
        self.require(fallback, Test::Class(&windlass_vm::object::PLAIN), &[object], true, Reason::WrongShape)?;
        let shape = self.emit(Op::ShapeOf, &[object]);
        let (flags, prototype) =
            (self.load_int(shape, Field::SHAPE_FLAGS), self.load(shape, Field::PROTOTYPE, Type::OBJECT | Type::NULL));
        self.require(
            fallback,
            Test::Bits(ShapeFlags::CONSTRUCTED.complement().bits().into()),
            &[flags],
            false,
            Reason::WrongShape,
        )?;
        let root = self.vm.intrinsic(windlass_vm::Intrinsic::ObjectPrototype);
        let prototypes = [prototype, self.constant(root.into())];
        let is_orphan = |this: &mut Self| {
            this.require(fallback, Test::Is(Type::NULL), &[prototype], true, Reason::WrongShape).map(|()| object)
        };
        self.choose(Test::Same, &prototypes, |_| Some(object), is_orphan).map(drop)
    }

    /// An element of an array, or the hole. The index is in bounds.
    pub(super) fn array_element(&mut self, array: NodeId, index: NodeId) -> NodeId {
        let slots = self.load(array, Field::ARRAY_SLOTS, Type::INTERNAL);
        self.emit_typed(Op::LoadElement, &[slots, index], Type::VALUE | Type::HOLE)
    }

    fn load_indexed(
        &mut self,
        receiver: Receiver,
        profile: Profile,
        object: NodeId,
        index: NodeId,
        fallback: &mut Fallback,
    ) -> Option<NodeId> {
        let sees_holes = profile.contains(Profile::HOLE);
        let element = match receiver {
            Receiver::Typed(element) => return self.load_typed(element, sees_holes, object, index, fallback),
            Receiver::String => {
                let bounds = [index, self.string_length(object)];
                self.require(fallback, Test::Below, &bounds, true, Reason::OutOfBounds)?;
                let unit = self.emit(Op::CharCode, &[object, index]);
                return Some(self.emit(Op::CharString, &[unit]));
            }
            Receiver::Array if sees_holes && !profile.array_flags().intersects(ArrayFlags::SPECIAL) => {
                return self.load_or_undefined(object, index, fallback);
            }
            Receiver::Array => {
                let bounds = [index, self.load_int(object, Field::ARRAY_LENGTH)];
                self.require(fallback, Test::Below, &bounds, true, Reason::OutOfBounds)?;
                let element = self.array_element(object, index);
                // The check of the kind that all arrays here have had also finds holes.
                match profile.array_flags() & (ArrayFlags::DOUBLES | ArrayFlags::OTHERS) {
                    _ if fallback.is_generic() || !self.type_of(element).contains(Type::HOLE) => element,
                    ArrayFlags::DOUBLES => {
                        self.guard_type(element, Type::NUMBER);
                        element
                    }
                    kinds if kinds.is_empty() => self.expect_int32(element),
                    _ => element,
                }
            }
            Receiver::Object if sees_holes => {
                self.require_empty_holes(object, fallback)?;
                let (slots, sign) = (self.object_slots(object), [index, self.int(0)]);
                self.require(fallback, Test::Int(Comparison::Less), &sign, false, Reason::OutOfBounds)?;
                let bounds = [index, self.slot_count(slots)];
                let inside = |this: &mut Self| {
                    let element = this.emit_typed(Op::LoadElement, &[slots, index], Type::VALUE | Type::HOLE);
                    this.hole_to_undefined(element)
                };
                return self.choose(Test::Below, &bounds, inside, |this| Some(this.undefined()));
            }
            Receiver::Object => {
                let slots = self.object_slots(object);
                let bounds = [index, self.slot_count(slots)];
                self.require(fallback, Test::Below, &bounds, true, Reason::OutOfBounds)?;
                self.emit_typed(Op::LoadElement, &[slots, index], Type::VALUE | Type::HOLE)
            }
        };
        self.require(fallback, Test::Is(Type::HOLE), &[element], false, Reason::Hole).map(|()| element)
    }

    pub(super) fn hole_to_undefined(&mut self, element: NodeId) -> Option<NodeId> {
        self.choose(Test::Is(Type::HOLE), &[element], |this| Some(this.undefined()), |_| Some(element))
    }

    fn has_element(&mut self, array: NodeId, index: NodeId, fallback: &mut Fallback) -> Option<NodeId> {
        self.require_regular(array, fallback)?;
        let sign = [index, self.int(0)];
        self.require(fallback, Test::Int(Comparison::Less), &sign, false, Reason::OutOfBounds)?;
        let bounds = [index, self.load_int(array, Field::ARRAY_LENGTH)];
        let inside = |this: &mut Self| {
            let element = this.array_element(array, index);
            Some(this.test(Test::Is(Type::HOLE), &[element], false))
        };
        self.choose(Test::Below, &bounds, inside, |this| Some(this.graph().boolean(false)))
    }

    fn load_or_undefined(&mut self, array: NodeId, index: NodeId, fallback: &mut Fallback) -> Option<NodeId> {
        self.require_regular(array, fallback)?;
        let bounds = [index, self.load_int(array, Field::ARRAY_LENGTH)];
        let inside = |this: &mut Self| {
            let element = this.array_element(array, index);
            this.hole_to_undefined(element)
        };
        self.choose(Test::Below, &bounds, inside, |this| {
            let sign = [index, this.int(0)];
            this.require(fallback, Test::Int(Comparison::Less), &sign, false, Reason::OutOfBounds)?;
            Some(this.undefined())
        })
    }

    pub(super) fn load_typed_element(&mut self, op: Op, inputs: [NodeId; 2]) -> NodeId {
        let (Op::LoadTyped(element) | Op::LoadView(element, _)) = op else { unreachable!("it is a typed load") };
        let range = match element {
            ElementType::Int8 => Range::new(i8::MIN.into(), i8::MAX.into()),
            ElementType::Uint8 | ElementType::Uint8Clamped => Range::new(0, u8::MAX.into()),
            ElementType::Int16 => Range::new(i16::MIN.into(), i16::MAX.into()),
            ElementType::Uint16 => Range::new(0, u16::MAX.into()),
            _ => Range::ALL,
        };
        let value = self.emit_node(op, &inputs, |node| {
            if !matches!(element, ElementType::Float32 | ElementType::Float64) {
                (node.rep, node.ty, node.range) = (Rep::Int32, Type::INT32, range);
            }
        });
        if element == ElementType::Uint32 { self.unsigned(value, false) } else { value }
    }

    /// Whether a profile has one kind of receiver, whose length is a field.
    pub(super) fn has_simple_length(&mut self, profile: Profile) -> bool {
        is_translatable(Access::Store(NodeId::default()), profile)
            && match Vec::from_iter(receivers(profile))[..] {
                [Receiver::Array] => !profile.array_flags().contains(ArrayFlags::SPARSE),
                [Receiver::Typed(_)] => self.rely_on(Protector::FIXED_BUFFERS),
                _ => false,
            }
    }

    /// An element of such a receiver. The path on which the index is past the end goes to `ended`.
    pub(super) fn element_unless_past_end(
        &mut self,
        profile: Profile,
        object: NodeId,
        index: NodeId,
        ended: &mut Vec<Path>,
    ) -> Option<NodeId> {
        let (receiver, exit) = (receivers(profile).next().expect("the profile has one"), &mut Fallback::new(false));
        self.require_receiver(receiver, object, exit)?;
        let length = if receiver == Receiver::Array {
            let flags = self.load_int(object, Field::ARRAY_FLAGS);
            self.require(exit, Test::Bits(ArrayFlags::SPARSE.bits().into()), &[flags], false, Reason::WrongShape)?;
            self.load_int(object, Field::ARRAY_LENGTH)
        } else {
            self.exact_typed_length(object)
        };
        self.proceed_if(Test::Below, &[index, length], true, ended)?;
        self.load_indexed(receiver, profile, object, index, exit)
    }

    pub(super) fn exact_typed_length(&mut self, array: NodeId) -> NodeId {
        let lengths = [self.typed_length(array), self.int(i32::MAX)];
        self.guard(Test::Int(Comparison::Less), &lengths, true, Reason::Overflow);
        lengths[0]
    }

    fn load_typed(
        &mut self,
        element: ElementType,
        sees_holes: bool,
        array: NodeId,
        index: NodeId,
        fallback: &mut Fallback,
    ) -> Option<NodeId> {
        let bounds = [index, self.typed_length(array)];
        let inside = |this: &mut Self| {
            let inputs = [this.typed_data(array), index];
            Some(this.load_typed_element(Op::LoadTyped(element), inputs))
        };
        if !sees_holes {
            self.require(fallback, Test::Below, &bounds, true, Reason::OutOfBounds)?;
            return inside(self);
        }
        self.choose(Test::Below, &bounds, inside, |this| {
            let last = [index, this.int(i32::MAX)];
            this.require(fallback, Test::Int(Comparison::Equal), &last, false, Reason::OutOfBounds)?;
            this.mark_cold();
            Some(this.undefined())
        })
    }

    fn store_indexed(
        &mut self,
        receiver: Receiver,
        profile: Profile,
        [object, index, value]: [NodeId; 3],
        fallback: &mut Fallback,
    ) -> Option<()> {
        match receiver {
            Receiver::Typed(element) => self.store_typed(element, [object, index, value], fallback),
            Receiver::Array
                if self.vm.is_intact(Protector::NO_ELEMENTS)
                    && !profile.array_flags().intersects(ArrayFlags::SPECIAL) =>
            {
                self.require_regular(object, fallback)?;
                // Arrays that have held doubles lose nothing by holding whole numbers in that form too.
                let is_double =
                    profile.array_flags().contains(ArrayFlags::DOUBLES) && self.node(value).rep == Rep::Float64;
                let value = if is_double { self.emit(Op::AsDouble, &[value]) } else { value };
                let bounds = [index, self.load_int(object, Field::ARRAY_LENGTH)];
                if profile.contains(Profile::APPEND) {
                    self.choose(
                        Test::Below,
                        &bounds,
                        |_| Some(index),
                        |this| {
                            this.require(fallback, Test::Int(Comparison::Equal), &bounds, true, Reason::OutOfBounds)?;
                            this.lengthen(object, index).map(|_| index)
                        },
                    )?;
                } else {
                    self.require(fallback, Test::Below, &bounds, true, Reason::OutOfBounds)?;
                }
                self.store_in_array(object, index, value);
                Some(())
            }
            Receiver::Array => {
                let (bounds, flags) =
                    ([index, self.load_int(object, Field::ARRAY_LENGTH)], self.load_int(object, Field::ARRAY_FLAGS));
                self.require(fallback, Test::Below, &bounds, true, Reason::OutOfBounds)?;
                self.require(
                    fallback,
                    Test::Bits(ArrayFlags::FROZEN.bits().into()),
                    &[flags],
                    false,
                    Reason::WrongShape,
                )?;
                let old = self.array_element(object, index);
                self.require(fallback, Test::Is(Type::HOLE), &[old], false, Reason::Hole)?;
                self.store_in_array(object, index, value);
                Some(())
            }
            Receiver::Object | Receiver::String => {
                let slots = self.object_slots(object);
                if profile.contains(Profile::HOLE) {
                    self.require_empty_holes(object, fallback)?;
                    let bounds = [index, self.slot_count(slots)];
                    self.require(fallback, Test::Below, &bounds, true, Reason::OutOfBounds)?;
                } else {
                    self.load_indexed(receiver, profile, object, index, fallback)?;
                }
                self.emit(Op::StoreElement, &[slots, index, value]);
                Some(())
            }
        }
    }

    /// Makes a regular array of this length one longer, and gives its new length.
    pub(super) fn lengthen(&mut self, array: NodeId, length: NodeId) -> Option<NodeId> {
        let slots = self.load(array, Field::ARRAY_SLOTS, Type::INTERNAL);
        let bounds = [length, self.slot_count(slots)];
        let grow = |this: &mut Self| {
            this.mark_cold();
            this.run_helper(&rt::GROW_ARRAY, &[array]).map(|()| array)
        };
        let start = |this: &mut Self| {
            let holes = [this.constant(Value::HOLE); Slots::FIRST_CAPACITY];
            let slots = this.allocate_slots(&holes);
            this.store(array, Field::ARRAY_SLOTS, slots);
            Some(array)
        };
        self.choose(Test::Below, &bounds, |_| Some(array), |this| this.choose(Test::Truthy, &[length], grow, start))?;
        let longer = self.int_operation(IntOp::Add, length, 1);
        self.store(array, Field::ARRAY_LENGTH, longer);
        Some(longer)
    }

    pub(super) fn store_in_array(&mut self, array: NodeId, index: NodeId, value: NodeId) {
        self.emit(Op::NoteElement, &[array, value]);
        let slots = self.load(array, Field::ARRAY_SLOTS, Type::INTERNAL);
        self.emit(Op::StoreElement, &[slots, index, value]);
    }

    /// A value in the form in which it is stored as an element of the type.
    pub(super) fn typed_operand(&mut self, element: ElementType, value: NodeId) -> NodeId {
        match element {
            ElementType::Uint8Clamped if self.type_of(value).is(Type::INT32) => {
                let int = self.expect_int32(value);
                let natural = self.int_operation(IntOp::Max, int, 0);
                self.int_operation(IntOp::Min, natural, u8::MAX.into())
            }
            ElementType::Uint8Clamped => {
                let operands = [self.expect_float(value), self.graph().float(u8::MAX.into())];
                // Adding and taking away this much rounds to the even neighbour, and truncating makes zero of NaN.
                let steps = [
                    (FloatOp::Max, 0.0),
                    (FloatOp::Add, (1u64 << 52) as f64),
                    (FloatOp::Subtract, (1u64 << 52) as f64),
                ];
                let bounded = self.emit(Op::Float(FloatOp::Min), &operands);
                let rounded = steps.into_iter().fold(bounded, |float, (op, right)| {
                    let operands = [float, self.graph().float(right)];
                    self.emit(Op::Float(op), &operands)
                });
                self.truncate(rounded)
            }
            ElementType::Float32 | ElementType::Float64 => self.expect_float(value),
            _ => self.truncate(value),
        }
    }

    fn store_typed(
        &mut self,
        element: ElementType,
        [array, index, value]: [NodeId; 3],
        fallback: &mut Fallback,
    ) -> Option<()> {
        let accepted = match element {
            ElementType::Uint8Clamped | ElementType::Float32 | ElementType::Float64 => Type::NUMBER,
            _ => Type::NUMBER | Type::ODDBALL,
        };
        if fallback.is_generic() {
            self.require(fallback, Test::Is(accepted), &[value], true, Reason::WrongType)?;
        }
        let value = self.typed_operand(element, value);
        let bounds = [index, self.typed_length(array)];
        self.require(fallback, Test::Below, &bounds, true, Reason::OutOfBounds)?;
        let data = self.typed_data(array);
        self.emit(Op::StoreTyped(element), &[data, index, value]);
        Some(())
    }
}
