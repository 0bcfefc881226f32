//! Loops over iterables and keys, and suspensions.

use super::*;
use crate::runtime as rt;
use windlass_bytecode::{ConstantId, Suspension};
use windlass_vm::intrinsics::CommonShape;
use windlass_vm::watch::Protector;
use windlass_vm::{ArrayFlags, Shape};

const SECOND_RESULT: Field = Field::mutable("second", 0, Regions::empty());
const ENUMERATION: Field = Field::mutable("enumeration", Shape::ENUMERATION, Regions::empty());

impl Builder<'_> {
    /// Calls a helper that has two results.
    fn call_for_pair(&mut self, helper: &'static Helper, inputs: &[NodeId], types: [Type; 2]) -> [NodeId; 2] {
        let scratch = self.emit(Op::Scratch, &[]);
        let first = self.call_helper(helper, &[inputs, &[scratch]].concat(), types[0]);
        [first, self.load(scratch, SECOND_RESULT, types[1])]
    }

    pub(super) fn open_iterator(&mut self, iterator: Register, next: Register, iterable: NodeId) -> Option<()> {
        let record = if self.hint().is_empty() {
            return self.exit(Reason::NeverRan);
        } else if self.hint() == Hint::INT32 && self.rely_on(Protector::ARRAY_ITERATION) {
            let shape = self.vm.common_shape(CommonShape::Array);
            let shapes = self.shapes(shape);
            self.guard(Test::Shape(shapes), &[iterable], true, Reason::WrongShape);
            [iterable, self.int(0)]
        } else {
            self.call_for_pair(&rt::OPEN_ITERATOR, &[iterable], [Type::OBJECT, Type::VALUE])
        };
        self.set(iterator, record[0]);
        self.set(next, record[1]);
        Some(())
    }

    /// Jumps with `undefined` in `dst` on these paths.
    fn finish_loop(&mut self, mut paths: Vec<Path>, dst: Register, done: u32) {
        let undefined = self.undefined();
        paths.iter_mut().for_each(|path| path.registers[dst.index()] = Some(undefined));
        self.jump_ahead(done, paths);
    }

    /// Steps by a helper that gives the hole at the end, and the new position as its second result.
    fn step_by_helper(
        &mut self,
        helper: &'static Helper,
        inputs: &[NodeId],
        types: [Type; 2],
        [dst, position]: [Register; 2],
        ended: &mut Vec<Path>,
    ) -> Option<()> {
        let [value, advanced] = self.call_for_pair(helper, inputs, [types[0] | Type::HOLE, types[1]]);
        self.set(position, advanced);
        self.set(dst, value);
        self.proceed_if(Test::Is(Type::HOLE), &[value], false, ended)
    }

    pub(super) fn step_iterator(&mut self, dst: Register, iterator: NodeId, next: Register, done: u32) -> Option<()> {
        let (hint, mut ended, mut stepped) = (self.hint(), vec![], vec![]);
        if hint.is_empty() {
            return self.exit(Reason::NeverRan);
        }
        let mut fallback = Fallback::new(hint != Hint::INT32);
        if !hint.contains(Hint::INT32) {
            self.fall_back::<()>(&mut fallback, Reason::WrongType);
        } else if self.step_array([dst, next], iterator, &mut fallback, &mut ended).is_some() {
            stepped.push(self.park());
        }
        if self.merge(fallback.into_paths()).is_some() {
            let (inputs, types) = ([iterator, self.get(next)], [Type::VALUE; 2]);
            let proceeds = self.step_by_helper(&rt::STEP_ITERATOR, &inputs, types, [dst, next], &mut ended);
            stepped.extend(proceeds.map(|()| self.park()));
        }
        self.finish_loop(ended, dst, done);
        self.merge(stepped)
    }

    fn step_array(
        &mut self,
        [dst, next]: [Register; 2],
        array: NodeId,
        fallback: &mut Fallback,
        ended: &mut Vec<Path>,
    ) -> Option<()> {
        if fallback.is_generic() {
            self.require(fallback, Test::Is(Type::INT32), &[self.get(next)], true, Reason::WrongType)?;
        }
        let index = self.expect_int32(self.get(next));
        self.require(fallback, Test::Is(Type::ARRAY), &[array], true, Reason::WrongType)?;
        let (flags, length) = (self.load_int(array, Field::ARRAY_FLAGS), self.load_int(array, Field::ARRAY_LENGTH));
        self.require(fallback, Test::Bits(ArrayFlags::SPARSE.bits().into()), &[flags], false, Reason::WrongShape)?;
        self.proceed_if(Test::Below, &[index, length], true, ended)?;
        let element = self.array_element(array, index);
        self.require(fallback, Test::Is(Type::HOLE), &[element], false, Reason::Hole)?;
        self.advance(next, index);
        self.set(dst, element);
        Some(())
    }

    fn advance(&mut self, register: Register, index: NodeId) {
        let operands = [index, self.int(1)];
        let advanced = self.emit(Op::Int(IntOp::Add), &operands);
        self.set(register, advanced);
    }

    pub(super) fn close_iterator(&mut self, iterator: NodeId, next: NodeId, quiet: bool) -> Option<()> {
        let inputs = [iterator, next, self.word(quiet)];
        let close = |this: &mut Self| this.run_helper(&rt::CLOSE_ITERATOR, &inputs).map(|()| next);
        match self.rely_on(Protector::ARRAY_ITERATION) {
            true => self.choose(Test::Is(Type::INT32), &[next], |_| Some(next), close).map(drop),
            false => close(self).map(drop),
        }
    }

    pub(super) fn open_for_in(&mut self, [object, keys, index]: [Register; 3], source: NodeId) -> Option<()> {
        let opened = self.call_for_pair(&rt::OPEN_FOR_IN, &[source], [Type::OBJECT | Type::NULLISH, Type::INTERNAL]);
        let first = self.int(0);
        [(object, opened[0]), (keys, opened[1]), (index, first)]
            .into_iter()
            .for_each(|(dst, value)| self.set(dst, value));
        Some(())
    }

    pub(super) fn step_for_in(
        &mut self,
        dst: Register,
        object: NodeId,
        keys: NodeId,
        index: Register,
        done: u32,
    ) -> Option<()> {
        let (mut ended, mut stepped, mut fallback) = (vec![], vec![], Fallback::new(!self.hint().is_empty()));
        let bounds = [self.expect_int32(self.get(index)), self.load_int(keys, Field::TAG)];
        let has_key = self.proceed_if(Test::Below, &bounds, true, &mut ended).and_then(|()| {
            let shape = self.emit(Op::ShapeOf, &[object]);
            let lists = [self.load(shape, ENUMERATION, Type::ANY), keys];
            self.require(&mut fallback, Test::Same, &lists, true, Reason::WrongShape)
        });
        if has_key.is_some() {
            let key = self.emit_typed(Op::LoadElement, &[keys, bounds[0]], Type::STRING);
            self.advance(index, bounds[0]);
            self.set(dst, key);
            stepped.push(self.park());
        }
        if self.merge(fallback.into_paths()).is_some() {
            let (inputs, types) = ([object, keys, bounds[0]], [Type::STRING, Type::INT32]);
            let proceeds = self.step_by_helper(&rt::STEP_FOR_IN, &inputs, types, [dst, index], &mut ended);
            stepped.extend(proceeds.map(|()| self.park()));
        }
        self.finish_loop(ended, dst, done);
        self.merge(stepped)
    }

    pub(super) fn suspend(
        &mut self,
        coroutine: NodeId,
        value: NodeId,
        reason: Suspension,
        live: ConstantId,
    ) -> Option<()> {
        let Frame { feedback, offset, .. } = *self.frame();
        let registers = windlass_vm::interpreter::live_registers(feedback, live);
        let values: Vec<NodeId> = registers.iter().map(|&register| self.get(register)).collect();
        let fixed = [coroutine, self.word(offset), self.word(reason as u16)];
        self.call_with_list(&rt::SUSPEND, &fixed, &values, Type::ANY);
        self.leave(value)
    }
}
