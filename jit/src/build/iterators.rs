//! The built-in iterators, made and stepped inline, so that a loop which keeps one to itself allocates nothing.

use super::collections::TABLE;
use super::*;
use crate::runtime as rt;
use windlass_vm::cache::ElementProfile;
use windlass_vm::collection::{MAP, SET};
use windlass_vm::coroutine::GENERATOR;
use windlass_vm::intrinsics::CommonShape;
use windlass_vm::iterators::{self, Yields};
use windlass_vm::operators::Comparison;
use windlass_vm::{Intrinsic, NativeFunction, Object, Protector, Table};

const SOURCE: Field = Field::constant("source", Object::FIRST_INTERNAL + iterators::SOURCE);
const LAST_TABLE: Field = Field::internal("table", iterators::SOURCE);
const POSITION: Field = Field::internal("position", iterators::POSITION);
const YIELDS: Field = Field::constant("yields", Object::FIRST_INTERNAL + iterators::YIELDS);
const SUCCESSOR: Field = Field::mutable("successor", Table::SUCCESSOR, Regions::ENTRIES);

/// A `next` method that compiled code stands in for.
#[derive(Clone, Copy)]
pub(super) enum Stepper {
    /// Over the one kind of source that the profile has.
    Array(ElementProfile),
    String,
    Collection(&'static windlass_vm::Class),
    Generator,
}

impl Builder<'_> {
    /// Does a method that makes an iterator. Gives `None`, having done nothing, if it is no such method.
    pub(super) fn new_iterator(&mut self, owner: Intrinsic, name: &str, this: NodeId) -> Option<NodeId> {
        let yields = match name {
            "keys" => Yields::Keys,
            "values" | "@@iterator" => Yields::Values,
            "entries" => Yields::Entries,
            _ => return None,
        };
        let start = self.int(0);
        let (shape, source, position) = match owner {
            Intrinsic::IteratorPrototype => return Some(this),
            Intrinsic::ArrayPrototype | Intrinsic::ArrayValues => {
                self.guard_type(this, Type::OBJECT);
                (CommonShape::ArrayIterator, this, start)
            }
            Intrinsic::TypedArrayPrototype if self.rely_on(Protector::FIXED_BUFFERS) => {
                self.guard_type(this, Type::TYPED_ARRAY);
                (CommonShape::ArrayIterator, this, start)
            }
            Intrinsic::StringPrototype => {
                self.guard_type(this, Type::STRING);
                (CommonShape::StringIterator, this, start)
            }
            Intrinsic::MapPrototype | Intrinsic::SetPrototype => {
                let is_map = owner == Intrinsic::MapPrototype;
                self.guard_class(this, if is_map { &MAP } else { &SET });
                let table = self.load(this, TABLE, Type::INTERNAL);
                let shape = if is_map { CommonShape::MapIterator } else { CommonShape::SetIterator };
                (shape, table, self.first_entry(this, table)?)
            }
            _ => return None,
        };
        let (shape, yields) = (self.vm.common_shape(shape), self.int(yields as i32));
        Some(self.allocate_object(shape, None, &[source, position, yields]))
    }

    /// Where the collection's cursor starts.
    fn first_entry(&mut self, collection: NodeId, table: NodeId) -> Option<NodeId> {
        let counts = [Field::TABLE_USED, Field::TABLE_LIVE].map(|field| self.load_int(table, field));
        let seek = |it: &mut Self| {
            it.mark_cold();
            Some(it.call_helper(&rt::FIRST_ENTRY, &[collection], Type::INT32))
        };
        self.choose(Test::Int(Comparison::Equal), &counts, |it| Some(it.int(0)), seek)
    }

    pub(super) fn stepper(&mut self, next: NativeFunction, profile: ElementProfile) -> Option<Stepper> {
        Some(match next.origin().filter(|_| next.native().step.is_some())?.0 {
            Intrinsic::ArrayIteratorPrototype if self.has_simple_length(profile) => Stepper::Array(profile),
            Intrinsic::StringIteratorPrototype => Stepper::String,
            Intrinsic::MapIteratorPrototype => Stepper::Collection(&iterators::MAP_ITERATOR),
            Intrinsic::SetIteratorPrototype => Stepper::Collection(&iterators::SET_ITERATOR),
            Intrinsic::GeneratorPrototype => Stepper::Generator,
            _ => return None,
        })
    }

    /// Gives the next value. The paths on which there is none go to `ended`.
    pub(super) fn step_builtin(&mut self, stepper: Stepper, iterator: NodeId, ended: &mut Vec<Path>) -> Option<NodeId> {
        let mut finished = vec![];
        let value = match stepper {
            Stepper::Generator => {
                self.guard_class(iterator, &GENERATOR);
                let value = self.call_helper(&rt::STEP_GENERATOR, &[iterator], Type::VALUE | Type::HOLE);
                return self.proceed_if(Test::Is(Type::HOLE), &[value], false, ended).map(|()| value);
            }
            Stepper::Array(profile) => self.step_array_iterator(iterator, profile, &mut finished),
            Stepper::String => self.step_string(iterator, &mut finished),
            Stepper::Collection(class) => self.step_collection(iterator, class, &mut finished),
        };
        let mut outcomes = vec![];
        self.conclude(value, &mut outcomes);
        if self.merge(finished).is_some() {
            let done = self.undefined();
            self.store(iterator, POSITION, done);
            ended.push(self.park());
        }
        self.merge_outcomes(outcomes)
    }

    /// A call of `next`, with its result object.
    pub(super) fn call_next(&mut self, stepper: Stepper, iterator: NodeId) -> Option<NodeId> {
        let (mut outcomes, mut ended) = (vec![], vec![]);
        let value = self.step_builtin(stepper, iterator, &mut ended);
        self.conclude(value, &mut outcomes);
        let hole = self.merge(ended).map(|()| self.constant(Value::HOLE));
        self.conclude(hole, &mut outcomes);
        let value = self.merge_outcomes(outcomes)?;
        let done = self.test(Test::Is(Type::HOLE), &[value], true);
        let (value, shape) = (self.hole_to_undefined(value)?, self.vm.common_shape(CommonShape::IteratorResult));
        Some(self.allocate_object(shape, None, &[value, done]))
    }

    fn position(&mut self, iterator: NodeId, class: &'static windlass_vm::Class) -> NodeId {
        self.guard_class(iterator, class);
        let position = self.load(iterator, POSITION, Type::NUMBER | Type::UNDEFINED);
        self.expect_int32(position)
    }

    fn move_past(&mut self, iterator: NodeId, position: NodeId) {
        let next = self.int_operation(IntOp::Add, position, 1);
        self.store(iterator, POSITION, next);
    }

    fn yielded(&mut self, iterator: NodeId, [key, value]: [NodeId; 2]) -> Option<NodeId> {
        let yields = self.load(iterator, YIELDS, Type::INT32);
        let [values, keys] = [Yields::Values, Yields::Keys].map(|it| [self.expect_int32(yields), self.int(it as i32)]);
        let is = Test::Int(Comparison::Equal);
        self.choose(
            is,
            &values,
            |_| Some(value),
            |it| it.choose(is, &keys, |_| Some(key), |it| Some(it.new_array(&[key, value]))),
        )
    }

    fn step_array_iterator(
        &mut self,
        iterator: NodeId,
        profile: ElementProfile,
        finished: &mut Vec<Path>,
    ) -> Option<NodeId> {
        let index = self.position(iterator, &iterators::ARRAY_ITERATOR);
        let source = self.load(iterator, SOURCE, Type::OBJECT);
        let value = self.element_unless_past_end(profile, source, index, finished)?;
        self.move_past(iterator, index);
        self.yielded(iterator, [index, value])
    }

    fn step_string(&mut self, iterator: NodeId, finished: &mut Vec<Path>) -> Option<NodeId> {
        let index = self.position(iterator, &iterators::STRING_ITERATOR);
        let string = self.load(iterator, SOURCE, Type::STRING);
        let bounds = [index, self.string_length(string)];
        self.proceed_if(Test::Below, &bounds, true, finished)?;
        let unit = self.whole_character(string, index);
        self.move_past(iterator, index);
        Some(self.emit(Op::CharString, &[unit]))
    }

    fn step_collection(
        &mut self,
        iterator: NodeId,
        class: &'static windlass_vm::Class,
        finished: &mut Vec<Path>,
    ) -> Option<NodeId> {
        let position = self.position(iterator, class);
        let table = self.load(iterator, LAST_TABLE, Type::INTERNAL);
        let (mut moved, mut present) = (vec![], vec![]);
        let successor = self.load(table, SUCCESSOR, Type::ANY);
        let is_present = self.proceed_if(Test::Is(Type::CELL), &[successor], false, &mut moved).and_then(|()| {
            let bounds = [position, self.load_int(table, Field::TABLE_USED)];
            self.proceed_if(Test::Below, &bounds, true, finished)?;
            let inputs = [table, self.entry_word(table, position, -1)];
            let words = [self.emit(Op::LoadElement, &inputs), self.constant(Value::TOMBSTONE)];
            self.proceed_if(Test::Same, &words, false, &mut moved)
        });
        present.extend(is_present.map(|()| self.park()));
        if self.merge(moved).is_some() {
            self.mark_cold();
            let [table, position] =
                self.call_for_pair(&rt::SEEK, &[table, position], [Type::INTERNAL | Type::HOLE, Type::INT32]);
            if self.proceed_if(Test::Is(Type::HOLE), &[table], false, finished).is_some() {
                self.store(iterator, LAST_TABLE, table);
                self.store(iterator, POSITION, position);
                present.push(self.park());
            }
        }
        self.merge(present)?;
        let (table, position) =
            (self.load(iterator, LAST_TABLE, Type::INTERNAL), self.load(iterator, POSITION, Type::INT32));
        let position = self.expect_int32(position);
        let entry = [-1, 0].map(|offset| self.entry_word(table, position, offset));
        let entry = entry.map(|word| self.entry_value(table, word));
        self.move_past(iterator, position);
        self.yielded(iterator, entry)
    }

    /// [`Table::entry_word`], plus an offset.
    fn entry_word(&mut self, table: NodeId, position: NodeId, offset: i32) -> NodeId {
        let capacity = self.load_int(table, Field::TABLE_CAPACITY);
        let parts = [
            self.int_operation(IntOp::ShiftRight, capacity, 1),
            self.int_operation(IntOp::Multiply, position, Table::ENTRY_WORDS as i32),
        ];
        let sum = self.emit(Op::Int(IntOp::Add), &parts);
        self.int_operation(IntOp::Add, sum, Table::BUCKETS as i32 + offset)
    }
}
