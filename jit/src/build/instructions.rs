//! Sends each instruction to its translation.

use super::properties::Access;
use super::*;
use crate::runtime as rt;
use windlass_bytecode::{Instruction, Jump, RuntimeFunction};
use windlass_vm::operators::{Binary, Comparison, Unary};

/// A right operand, which is a register or an immediate.
trait Right {
    fn node(self, builder: &mut Builder) -> NodeId;
}

impl Right for Register {
    fn node(self, builder: &mut Builder) -> NodeId {
        builder.get(self)
    }
}

impl Right for i32 {
    fn node(self, builder: &mut Builder) -> NodeId {
        builder.int(self)
    }
}

impl Builder<'_> {
    fn target(&self, jump: Jump) -> u32 {
        jump.from(self.frame().offset)
    }

    fn put(&mut self, dst: Register, value: NodeId) -> Option<()> {
        self.set(dst, value);
        Some(())
    }

    fn give(&mut self, dst: Register, make: impl FnOnce(&mut Self) -> Option<NodeId>) -> Option<()> {
        make(self).map(|value| self.set(dst, value))
    }

    fn give_binary(&mut self, op: Binary, dst: Register, left: Register, right: impl Right) -> Option<()> {
        let right = right.node(self);
        self.give(dst, |this| this.binary(op, this.get(left), right))
    }

    fn give_unary(&mut self, op: Unary, dst: Register, src: Register) -> Option<()> {
        self.give(dst, |this| this.unary(op, this.get(src)))
    }

    fn give_comparison(
        &mut self,
        op: Comparison,
        dst: Register,
        [left, right]: [Register; 2],
        when: bool,
    ) -> Option<()> {
        let holds = self.compare(op, self.get(left), self.get(right))?;
        self.give(dst, |this| Some(if when { holds } else { this.test(Test::Truthy, &[holds], false) }))
    }

    fn jump_on(&mut self, op: Comparison, left: Register, right: impl Right, when: bool, target: Jump) -> Option<()> {
        let right = right.node(self);
        let holds = self.compare(op, self.get(left), right)?;
        self.jump_on_truth(holds, when, self.target(target))
    }

    fn jump_on_truth(&mut self, value: NodeId, when: bool, target: u32) -> Option<()> {
        self.jump_if(Test::Truthy, &[value], when, target)
    }

    fn jump_on_type(&mut self, ty: Type, src: Register, when: bool, target: Jump) -> Option<()> {
        self.jump_if(Test::Is(ty), &[self.get(src)], when, self.target(target))
    }

    fn give_call(
        &mut self,
        dst: Register,
        [callee, this]: [Register; 2],
        cache: Cache,
        arguments: &[Register],
    ) -> Option<()> {
        let arguments: Vec<NodeId> = arguments.iter().map(|&register| self.get(register)).collect();
        let site = self.site(cache)?;
        self.give(dst, |it| it.call(site, it.get(callee), it.get(this), &arguments, dst))
    }

    /// Gives `None` unless the path goes on with the next instruction.
    #[rustfmt::skip]
    pub(super) fn translate(&mut self, instruction: Instruction) -> Option<()> {
        use Comparison as Is;
        use Instruction::*;
        match instruction {
            Move { dst, src } => self.put(dst, self.get(src)),
            Clear { registers } => registers.iter().try_for_each(|dst| self.give(dst, |it| Some(it.undefined()))),
            LoadNull { dst } => self.give(dst, |it| Some(it.constant(Value::NULL))),
            LoadHole { dst } => self.give(dst, |it| Some(it.constant(Value::HOLE))),
            LoadBoolean { dst, value } => self.give(dst, |it| Some(it.constant(value.get().into()))),
            LoadInt { dst, value } => self.give(dst, |it| Some(it.int(value))),
            LoadDouble { dst, value } => self.give(dst, |it| Some(it.graph().float(value))),
            LoadConstant { dst, constant, slot } => self.give(dst, |it| Some(it.literal(constant, slot))),

            NewArguments { dst } => self.give(dst, |it| Some(it.new_arguments())),
            NewRest { dst, skip } => self.give(dst, |it| Some(it.new_rest(skip))),
            LoadNewTarget { dst } => self.give(dst, |it| Some(it.new_target())),
            CoerceThis { this } => self.give(this, |it| it.coerce_this(it.get(this))),

            NewScope { dst, parent, size, holes } => self.give(dst, |it| Some(it.new_scope(it.get(parent), size, holes.get()))),
            CopyScope { dst, scope, size } => self.give(dst, |it| Some(it.copy_scope(it.get(scope), size))),
            GetScoped { dst, scope, depth, index, constant } => {
                self.give(dst, |it| Some(it.get_scoped(it.get(scope), depth, index, constant.get())))
            }
            SetScoped { scope, depth, index, value } => {
                let scope = self.ancestor(self.get(scope), depth);
                self.store(scope, Field::variable(index), self.get(value));
                Some(())
            }
            GetCell { dst, cell } => self.give(dst, |it| Some(it.get_cell(it.get(cell)))),
            SetCell { cell, value } => self.set_cell(self.get(cell), self.get(value)),
            CheckInitialized { src, name } => self.check_initialized(self.get(src), name),
            GetGlobal { dst, name, slot, for_typeof } => self.give(dst, |it| it.get_global(name, slot, for_typeof.get())),
            SetGlobal { value, name, slot } => self.set_global(name, slot, self.get(value)),

            Add { dst, left, right } => self.give_binary(Binary::Add, dst, left, right),
            Subtract { dst, left, right } => self.give_binary(Binary::Subtract, dst, left, right),
            Multiply { dst, left, right } => self.give_binary(Binary::Multiply, dst, left, right),
            Divide { dst, left, right } => self.give_binary(Binary::Divide, dst, left, right),
            Remainder { dst, left, right } => self.give_binary(Binary::Remainder, dst, left, right),
            Power { dst, left, right } => self.give_binary(Binary::Power, dst, left, right),
            BitAnd { dst, left, right } => self.give_binary(Binary::BitAnd, dst, left, right),
            BitOr { dst, left, right } => self.give_binary(Binary::BitOr, dst, left, right),
            BitXor { dst, left, right } => self.give_binary(Binary::BitXor, dst, left, right),
            ShiftLeft { dst, left, right } => self.give_binary(Binary::ShiftLeft, dst, left, right),
            ShiftRight { dst, left, right } => self.give_binary(Binary::ShiftRight, dst, left, right),
            ShiftRightUnsigned { dst, left, right } => self.give_binary(Binary::ShiftRightUnsigned, dst, left, right),
            AddInt { dst, left, right } => self.give_binary(Binary::Add, dst, left, right),
            SubtractInt { dst, left, right } => self.give_binary(Binary::Subtract, dst, left, right),
            MultiplyInt { dst, left, right } => self.give_binary(Binary::Multiply, dst, left, right),
            RemainderInt { dst, left, right } => self.give_binary(Binary::Remainder, dst, left, right),
            BitAndInt { dst, left, right } => self.give_binary(Binary::BitAnd, dst, left, right),
            BitOrInt { dst, left, right } => self.give_binary(Binary::BitOr, dst, left, right),
            ShiftLeftInt { dst, left, right } => self.give_binary(Binary::ShiftLeft, dst, left, right),
            ShiftRightInt { dst, left, right } => self.give_binary(Binary::ShiftRight, dst, left, right),
            ShiftRightUnsignedInt { dst, left, right } => self.give_binary(Binary::ShiftRightUnsigned, dst, left, right),
            Negate { dst, src } => self.give_unary(Unary::Negate, dst, src),
            BitNot { dst, src } => self.give_unary(Unary::BitNot, dst, src),
            Increment { dst, src } => self.give_unary(Unary::Increment, dst, src),
            Decrement { dst, src } => self.give_unary(Unary::Decrement, dst, src),
            ToNumber { dst, src } => self.give_unary(Unary::ToNumber, dst, src),
            ToNumeric { dst, src } => self.give_unary(Unary::ToNumeric, dst, src),
            ToString { dst, src } => self.give(dst, |it| it.stringify(it.get(src))),
            ToPart { dst, src, is_addend } => self.give(dst, |it| it.part(it.get(src), is_addend.get())),
            ToKey { dst, src, object } => self.give(dst, |it| Some(it.primitive_key(it.get(src), it.get(object)))),
            Concat { dst, parts } => self.give(dst, |it| Some(it.call_with_list(&rt::JOIN, &[], &it.get_all(parts), Type::STRING))),
            Not { dst, src } => self.give(dst, |it| Some(it.test(Test::Truthy, &[it.get(src)], false))),
            TypeOf { dst, src } => self.give(dst, |it| Some(it.type_name(it.get(src)))),

            Less { dst, left, right } => self.give_comparison(Is::Less, dst, [left, right], true),
            LessOrEqual { dst, left, right } => self.give_comparison(Is::LessOrEqual, dst, [left, right], true),
            Greater { dst, left, right } => self.give_comparison(Is::Greater, dst, [left, right], true),
            GreaterOrEqual { dst, left, right } => self.give_comparison(Is::GreaterOrEqual, dst, [left, right], true),
            Equal { dst, left, right, when } => self.give_comparison(Is::Equal, dst, [left, right], when.get()),
            StrictEqual { dst, left, right, when } => self.give_comparison(Is::StrictEqual, dst, [left, right], when.get()),
            InstanceOf { dst, value, constructor, cache } => self.give(dst, |it| it.instance_of(cache, it.get(value), it.get(constructor))),
            HasKeyed { dst, object, key, cache } => self.give(dst, |it| it.keyed(Access::Has, cache, it.get(object), it.get(key))),

            Goto { target } => {
                let path = self.park();
                self.jump_ahead(self.target(target), [path]);
                None
            }
            Loop { .. } => self.back_edge(),
            JumpIfTruthy { src, when, target } => self.jump_on_truth(self.get(src), when.get(), self.target(target)),
            JumpIfNullish { src, when, target } => self.jump_on_type(Type::NULLISH, src, when.get(), target),
            JumpIfUndefined { src, when, target } => self.jump_on_type(Type::UNDEFINED, src, when.get(), target),
            JumpIfNull { src, when, target } => self.jump_on_type(Type::NULL, src, when.get(), target),
            JumpIfHole { src, when, target } => self.jump_on_type(Type::HOLE, src, when.get(), target),
            JumpIfObject { src, when, target } => self.jump_on_type(Type::OBJECT, src, when.get(), target),
            JumpIfType { src, name, when, target } => self.jump_on_type(Type::named(name), src, when.get(), target),
            JumpIfScripted { next, when, target } => self.jump_on_type(Type::CLOSURE, next, when.get(), target),
            JumpIfLess { left, right, when, target } => self.jump_on(Is::Less, left, right, when.get(), target),
            JumpIfLessOrEqual { left, right, when, target } => self.jump_on(Is::LessOrEqual, left, right, when.get(), target),
            JumpIfGreater { left, right, when, target } => self.jump_on(Is::Greater, left, right, when.get(), target),
            JumpIfGreaterOrEqual { left, right, when, target } => self.jump_on(Is::GreaterOrEqual, left, right, when.get(), target),
            JumpIfEqual { left, right, when, target } => self.jump_on(Is::Equal, left, right, when.get(), target),
            JumpIfStrictEqual { left, right, when, target } => self.jump_on(Is::StrictEqual, left, right, when.get(), target),
            JumpIfLessInt { left, right, when, target } => self.jump_on(Is::Less, left, right, when.get(), target),
            JumpIfLessOrEqualInt { left, right, when, target } => self.jump_on(Is::LessOrEqual, left, right, when.get(), target),
            JumpIfGreaterInt { left, right, when, target } => self.jump_on(Is::Greater, left, right, when.get(), target),
            JumpIfGreaterOrEqualInt { left, right, when, target } => self.jump_on(Is::GreaterOrEqual, left, right, when.get(), target),
            JumpIfEqualInt { left, right, when, target } => self.jump_on(Is::Equal, left, right, when.get(), target),
            JumpIfStrictEqualInt { left, right, when, target } => self.jump_on(Is::StrictEqual, left, right, when.get(), target),
            JumpIfString { src, constant, slot, when, target } => {
                let inputs = [self.get(src), self.literal(constant, slot)];
                self.jump_if(Test::StrictEqual, &inputs, when.get(), self.target(target))
            }
            Switch { src, first, count, target } => {
                let cases = self.frame().offset + Opcode::Switch.units() as u32;
                self.switch(self.get(src), (first, count), cases, self.target(target))
            }

            GetNamed { dst, object, name, cache } => {
                self.give(dst, |it| it.named(Access::Load { receiver: it.get(object), dst: Some(dst) }, cache, it.get(object), Some(name)))
            }
            GetLength { dst, object, cache } => {
                self.give(dst, |it| it.named(Access::Load { receiver: it.get(object), dst: Some(dst) }, cache, it.get(object), None))
            }
            GetNamedFor { dst, object, receiver, name, cache } => {
                self.give(dst, |it| it.named(Access::Load { receiver: it.get(receiver), dst: Some(dst) }, cache, it.get(object), Some(name)))
            }
            SetNamed { object, value, name, cache } => self.named(Access::Store(self.get(value)), cache, self.get(object), Some(name)).map(drop),
            DefineNamed { object, value, name, cache } => self.named(Access::Define(self.get(value)), cache, self.get(object), Some(name)).map(drop),
            GetKeyed { dst, object, key, cache } => {
                self.give(dst, |it| it.keyed(Access::Load { receiver: it.get(object), dst: Some(dst) }, cache, it.get(object), it.get(key)))
            }
            SetKeyed { object, key, value, cache } => self.keyed(Access::Store(self.get(value)), cache, self.get(object), self.get(key)).map(drop),
            DefineKeyed { object, key, value, cache } => self.keyed(Access::Define(self.get(value)), cache, self.get(object), self.get(key)).map(drop),
            GetPrivate { dst, object, key, cache } => {
                self.give(dst, |it| it.private(Access::Load { receiver: it.get(object), dst: Some(dst) }, cache, it.get(object), it.get(key)))
            }
            SetPrivate { object, key, value, cache } => self.private(Access::Store(self.get(value)), cache, self.get(object), self.get(key)).map(drop),
            DefinePrivate { object, key, value, cache } => self.private(Access::Define(self.get(value)), cache, self.get(object), self.get(key)).map(drop),
            Delete { dst, object, key } => {
                let inputs = [self.get(object), self.get(key), self.word(self.frame().info.function().strict)];
                self.give(dst, |it| Some(it.call_helper(&rt::DELETE, &inputs, Type::BOOLEAN)))
            }
            GetPrototype { dst, object, .. } => self.give(dst, |it| Some(it.prototype_of(it.get(object)))),

            NewObject { dst, keys, values, spare, cache } => self.give(dst, |it| it.new_object(cache, keys, &it.get_all(values), spare)),
            CloneObject { dst, src, cache } => self.give(dst, |it| it.clone_object(cache, it.get(src))),
            NewArray { dst, values } => self.give(dst, |it| Some(it.new_array(&it.get_all(values)))),
            Append { array, value } => self.run_helper(&rt::APPEND, &[self.get(array), self.get(value)]),
            AppendSpread { array, iterable } => self.append_spread(self.get(array), self.get(iterable)),
            NewClosure { dst, scope, function, slot } => self.give(dst, |it| Some(it.new_closure(it.get(scope), function, slot))),

            Call0 { dst, callee, this, cache } => self.give_call(dst, [callee, this], cache, &[]),
            Call1 { dst, callee, this, cache, first } => self.give_call(dst, [callee, this], cache, &[first]),
            Call2 { dst, callee, this, cache, first, second } => self.give_call(dst, [callee, this], cache, &[first, second]),
            Call3 { dst, callee, this, cache, first, second, third } => self.give_call(dst, [callee, this], cache, &[first, second, third]),
            Call { dst, callee, this, cache, arguments } => self.give_call(dst, [callee, this], cache, &Vec::from_iter(arguments.iter())),
            CallSpread { dst, callee, this, cache, arguments } => {
                let (site, inputs) = (self.site(cache)?, [callee, this, arguments].map(|register| self.get(register)));
                self.give(dst, |it| match it.known_elements(inputs[2]) {
                    Some(arguments) => it.call(site, inputs[0], inputs[1], &arguments, dst),
                    None => Some(it.call_helper(&rt::CALL_SPREAD, &inputs, Type::VALUE)),
                })
            }
            Construct { dst, callee, new_target, cache, arguments } => {
                let site = self.site(cache)?;
                self.give(dst, |it| it.construct(site, it.get(callee), it.get(new_target), &it.get_all(arguments), dst))
            }
            ConstructSpread { dst, callee, new_target, cache, arguments } => {
                let (site, inputs) = (self.site(cache)?, [callee, new_target, arguments].map(|register| self.get(register)));
                self.give(dst, |it| match it.known_elements(inputs[2]) {
                    Some(arguments) => it.construct(site, inputs[0], inputs[1], &arguments, dst),
                    None => Some(it.call_helper(&rt::CONSTRUCT_SPREAD, &inputs, Type::OBJECT)),
                })
            }
            CallRuntime { dst, function, arguments } => self.give(dst, |it| it.call_runtime(function, &it.get_all(arguments))),
            Return { src } => self.leave(self.get(src)),
            Throw { src } => self.throw(&rt::THROW, &[self.get(src)]),

            IteratorOpen { iterator, next, iterable, opened } => self.open_array([iterator, next], self.get(iterable), self.target(opened)),
            GetIteratorMethod { dst, iterable, cache } => self.give(dst, |it| it.iterator_method(cache, it.get(iterable))),
            GetNextMethod { dst, iterator, cache } => self.give(dst, |it| it.next_method(cache, it.get(iterator))),
            IteratorStep { dst, iterator, next, in_loop, cache, done } => {
                self.step_iterator(cache, [dst, next], self.get(iterator), in_loop.get(), self.target(done))
            }
            IteratorClose { iterator, next, quiet } => self.close_iterator(self.get(iterator), self.get(next), quiet.get()),
            ForInOpen { object, keys, index, src } => self.open_for_in([object, keys, index], self.get(src)),
            ForInStep { dst, object, keys, index, done } => self.step_for_in(dst, self.get(object), self.get(keys), index, self.target(done)),
            NewCoroutine { dst } => self.give(dst, |it| Some(it.new_coroutine())),
            Suspend { coroutine, value, reason, live, .. } => self.suspend(self.get(coroutine), self.get(value), reason, live),
        }
    }

    fn call_runtime(&mut self, function: RuntimeFunction, arguments: &[NodeId]) -> Option<NodeId> {
        match (function, arguments) {
            (RuntimeFunction::Await, _) => Some(self.call_helper(&rt::AWAIT, arguments, Type::VALUE)),
            (RuntimeFunction::ResolveAsync, &[coroutine, value]) => self.resolve_async(coroutine, value),
            (RuntimeFunction::NewRegExp, &[_, constant]) if let Some(regexp) = self.new_regexp(constant) => {
                Some(regexp)
            }
            _ => {
                let function = self.word(function as u16);
                Some(self.call_with_list(&rt::RUNTIME, &[function], arguments, Type::ANY))
            }
        }
    }

    /// Calls a helper for its effect.
    pub(super) fn run_helper(&mut self, helper: &'static Helper, inputs: &[NodeId]) -> Option<()> {
        self.call_helper(helper, inputs, Type::ANY);
        Some(())
    }
}
