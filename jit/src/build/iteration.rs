//! Loops over iterables and keys.

use super::properties::Access;
use super::*;
use crate::runtime as rt;
use windlass_vm::cache::call::Target;
use windlass_vm::intrinsics::CommonShape;
use windlass_vm::shape::ShapeFlags;
use windlass_vm::watch::Protector;
use windlass_vm::{ArrayFlags, Intrinsic, NativeFunction, Shape};

const SECOND_RESULT: Field = Field::mutable("second", 0, Regions::INTERNAL);
const DIRECT_KEYS: Field = Field::part("direct_keys", Shape::DIRECT_KEYS_OFFSET, Width::Uint8, Regions::SCRIPT);
const ENUMERATION: Field = Field::mutable("enumeration", Shape::ENUMERATION, Regions::empty());

impl Builder<'_> {
    /// Calls a helper that has two results.
    pub(super) fn call_for_pair(
        &mut self,
        helper: &'static Helper,
        inputs: &[NodeId],
        types: [Type; 2],
    ) -> [NodeId; 2] {
        let scratch = self.emit(Op::Scratch, &[]);
        let first = self.call_helper(helper, &[inputs, &[scratch]].concat(), types[0]);
        [first, self.load(scratch, SECOND_RESULT, types[1])]
    }

    /// Any array that this does not take goes the general way.
    pub(super) fn open_array(&mut self, [iterator, next]: [Register; 2], iterable: NodeId, opened: u32) -> Option<()> {
        let hint = self.hint();
        if hint.is_empty() {
            return self.exit(Reason::NeverRan);
        }
        self.set(iterator, iterable);
        self.set(next, iterable);
        if !hint.contains(Hint::INT32) || !self.rely_on(Protector::ARRAY_ITERATION) {
            return Some(());
        }
        let shape = self.vm.common_shape(CommonShape::Array);
        let (test, mut fallback) = (Test::Shape(self.shapes(shape)), Fallback::new(hint != Hint::INT32));
        if self.require(&mut fallback, test, &[iterable], true, Reason::WrongShape).is_some() {
            let start = self.int(0);
            self.set(next, start);
            let path = self.park();
            self.jump_ahead(opened, [path]);
        }
        self.merge(fallback.into_paths())
    }

    pub(super) fn iterator_method(&mut self, cache: Cache, iterable: NodeId) -> Option<NodeId> {
        self.method(cache, iterable, Type::ANY, &rt::ITERATOR_METHOD)
    }

    pub(super) fn next_method(&mut self, cache: Cache, iterator: NodeId) -> Option<NodeId> {
        self.method(cache, iterator, Type::OBJECT, &rt::NEXT_METHOD)
    }

    /// Loads a data property that is callable from a receiver of some type, and leaves all else to a helper.
    fn method(&mut self, cache: Cache, object: NodeId, ty: Type, helper: &'static Helper) -> Option<NodeId> {
        let site = self.site(cache)?;
        let access = Access::Load { receiver: object, dst: None };
        let (cases, is_complete) = self.usable_cases(access, site);
        let (mut fallback, mut outcomes) = (Fallback::new(!is_complete || self.has_exited()), vec![]);
        if self.require(&mut fallback, Test::Is(ty), &[object], true, Reason::WrongType).is_some() {
            for (path, method) in self.dispatch(access, &cases, object, &mut fallback) {
                self.resume(path);
                let is_callable =
                    self.require(&mut fallback, Test::Is(Type::CALLABLE), &[method], true, Reason::WrongType);
                self.conclude(is_callable.map(|()| method), &mut outcomes);
            }
        }
        self.finish(outcomes, fallback, is_complete, |it| {
            it.call_at_site(helper, site, &[object], Type::CALLABLE | Type::UNDEFINED)
        })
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

    pub(super) fn step_iterator(
        &mut self,
        cache: Cache,
        [dst, next]: [Register; 2],
        iterator: NodeId,
        in_loop: bool,
        done: u32,
    ) -> Option<()> {
        let (hint, mut ended, mut stepped) = (self.hint() - Hint::OVERFLOW, vec![], vec![]);
        let may_end = in_loop || self.hint() != Hint::INT32;
        if hint.is_empty() {
            return self.exit(Reason::NeverRan);
        }
        let mut fallback = Fallback::new(hint != Hint::INT32);
        if !hint.contains(Hint::INT32) {
            self.fall_back::<()>(&mut fallback, Reason::WrongType);
        } else if self.step_array([dst, next], iterator, &mut fallback, may_end.then_some(&mut ended)).is_some() {
            stepped.push(self.park());
        }
        if self.merge(fallback.into_paths()).is_some() {
            let proceeds = self.step_object(cache, [dst, next], iterator, &mut ended);
            stepped.extend(proceeds.map(|()| self.park()));
        }
        self.finish_loop(ended, dst, done);
        self.merge(stepped)
    }

    fn step_object(
        &mut self,
        cache: Cache,
        [dst, next]: [Register; 2],
        iterator: NodeId,
        ended: &mut Vec<Path>,
    ) -> Option<()> {
        let site = cache::Site::new(self.frame().feedback, cache);
        let seen = if let Target::Object(seen) = site.call_target() { Value::from(seen).cast() } else { None };
        let is_certain = !self.has_exited() && !self.hint().contains(Hint::ODDBALL);
        let native: Option<NativeFunction> = self.cell_of(self.get(next)).or(seen).filter(|_| is_certain);
        let Some((native, stepper)) = native.and_then(|it| Some((it, self.stepper(it, site.element_profile())?)))
        else {
            let inputs = [iterator, self.get(next)];
            return self.step_by_helper(&rt::STEP_ITERATOR, &inputs, [Type::VALUE; 2], [dst, next], ended);
        };
        let methods = [self.get(next), self.constant(native.into())];
        self.require(&mut Fallback::new(false), Test::Same, &methods, true, Reason::WrongValue)?;
        self.step_builtin(stepper, iterator, ended).map(|value| self.set(dst, value))
    }

    fn step_array(
        &mut self,
        [dst, next]: [Register; 2],
        array: NodeId,
        fallback: &mut Fallback,
        ended: Option<&mut Vec<Path>>,
    ) -> Option<()> {
        if fallback.is_generic() {
            self.require(fallback, Test::Is(Type::INT32), &[self.get(next)], true, Reason::WrongType)?;
        }
        let index = self.expect_int32(self.get(next));
        self.require(fallback, Test::Is(Type::ARRAY), &[array], true, Reason::WrongType)?;
        let bounds = [index, self.load_int(array, Field::ARRAY_LENGTH)];
        match ended {
            Some(ended) => {
                // A sparse array has no elements, whatever its length.
                let flags = self.load_int(array, Field::ARRAY_FLAGS);
                self.require(
                    fallback,
                    Test::Bits(ArrayFlags::SPARSE.bits().into()),
                    &[flags],
                    false,
                    Reason::WrongShape,
                )?;
                self.proceed_if(Test::Below, &bounds, true, ended)?
            }
            None => self.require(fallback, Test::Below, &bounds, true, Reason::OutOfBounds)?,
        }
        let element = self.array_element(array, index);
        self.require(fallback, Test::Is(Type::HOLE), &[element], false, Reason::Hole)?;
        self.advance(next, index);
        self.set(dst, element);
        Some(())
    }

    fn advance(&mut self, register: Register, index: NodeId) {
        let advanced = self.int_operation(IntOp::Add, index, 1);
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
        let (mut opened, mut others, first) = (vec![], vec![], self.int(0));
        self.set(index, first);
        self.set(object, source);
        let is_object = self.hint() == Hint::REFERENCE;
        if is_object {
            self.guard_type(source, Type::OBJECT);
            if let Some(list) = self.cached_keys(source, &mut others) {
                self.set(keys, list);
                opened.push(self.park());
            }
            self.merge(others)?;
        }
        let [converted, list] =
            self.call_for_pair(&rt::OPEN_FOR_IN, &[source], [Type::OBJECT | Type::NULLISH, Type::INTERNAL]);
        self.set(object, if is_object { source } else { converted });
        self.set(keys, list);
        opened.push(self.park());
        self.merge(opened)
    }

    /// The keys that the shape of an object has cached, if it has no elements and just `Object.prototype` above it.
    fn cached_keys(&mut self, object: NodeId, others: &mut Vec<Path>) -> Option<NodeId> {
        self.proceed_if(Test::Is(Type::PLAIN), &[object], true, others)?;
        let (shape, root, none) =
            (self.emit(Op::ShapeOf, &[object]), self.vm.intrinsic(Intrinsic::ObjectPrototype), self.word(0u8));
        let (keys, root) = (self.load(shape, ENUMERATION, Type::ANY), self.constant(root.into()));
        self.proceed_if(Test::Same, &[keys, none], false, others)?;
        let prototype = self.load(shape, Field::PROTOTYPE, Type::OBJECT | Type::NULL);
        self.proceed_if(Test::Same, &[prototype, root], true, others)?;
        let (root_shape, slots) = (self.emit(Op::ShapeOf, &[root]), self.object_slots(object));
        let (flags, elements) = (
            self.load_int(root_shape, Field { region: Regions::SCRIPT, ..Field::SHAPE_FLAGS }),
            self.load_int(slots, Field::TAG),
        );
        self.proceed_if(Test::Bits(ShapeFlags::ENUMERATES.bits().into()), &[flags], false, others)?;
        self.proceed_if(Test::Truthy, &[elements], false, others).map(|()| keys)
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
            self.enumerated.insert(key, [keys, bounds[0]]);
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

    /// If a key is from a `for`-`in` loop, goes on where the object has the keys of that loop, and gives its shape and
    /// the key's index. Gives `None` with all paths in `others` if there is no such place.
    pub(super) fn if_enumerated(&mut self, object: NodeId, key: NodeId, others: &mut Vec<Path>) -> Option<[NodeId; 2]> {
        let Some(&[keys, index]) = self.enumerated.get(&key) else {
            others.push(self.park());
            return None;
        };
        self.proceed_if(Test::Is(Type::OBJECT), &[object], true, others)?;
        let shape = self.emit(Op::ShapeOf, &[object]);
        let lists = [self.load(shape, ENUMERATION, Type::ANY), keys];
        self.proceed_if(Test::Same, &lists, true, others).map(|()| [shape, index])
    }

    /// `object[key]` by the key's place in its loop.
    pub(super) fn load_enumerated(&mut self, object: NodeId, key: NodeId, others: &mut Vec<Path>) -> Option<NodeId> {
        let [shape, index] = self.if_enumerated(object, key, others)?;
        let bounds = [index, self.load_int(shape, DIRECT_KEYS)];
        self.proceed_if(Test::Below, &bounds, true, others)?;
        Some(self.emit_typed(Op::LoadInline, &[object, index], Type::VALUE))
    }
}
