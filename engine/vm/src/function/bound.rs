//! What `Function.prototype.bind` makes.

use crate::{Args, CellType, Class, Completion, Exotic, Key, Kind, List, Object, Result, Slots, Value, Vm};

static BOUND: Class = Class::new("Function", 3).of_kind(Kind::Callable).with_fields(2).exotic(&Bound);

#[derive(Clone, Copy)]
pub struct BoundFunction {
    pub target: Object,
    pub this: Value,
    pub arguments: Slots,
}

impl BoundFunction {
    /// `BoundFunctionCreate`
    pub fn create(vm: &mut Vm, target: Object, this: Value, arguments: &[Value]) -> Result<Object> {
        let prototype = target.get_prototype(vm)?;
        let arguments = Slots::new(vm, arguments, arguments.len())?;
        Ok(Object::new(vm, &BOUND, prototype, &[target.into(), this, arguments.into()]))
    }

    pub fn of(vm: &Vm, object: Object) -> Option<BoundFunction> {
        object.is(vm, &BOUND).then(|| BoundFunction::read(object))
    }

    fn read(object: Object) -> BoundFunction {
        let [target, this, arguments] = [0, 1, 2].map(|slot| object.internal(slot));
        BoundFunction { target: Object::assume(target), this, arguments: Slots::assume(arguments) }
    }

    fn with_arguments(
        self,
        vm: &mut Vm,
        more: &[Value],
        run: impl FnOnce(&mut Vm, &[Value]) -> Completion,
    ) -> Completion {
        if self.arguments.is_empty() {
            return run(vm, more);
        }
        let (mut few, bound) = ([Value::UNDEFINED; 6], self.arguments.values());
        if let Some(all) = few.get_mut(..bound.len() + more.len()) {
            all.iter_mut().zip(bound.iter().chain(more)).for_each(|(slot, &value)| *slot = value);
            return run(vm, all);
        }
        vm.check_argument_count(self.arguments.len() + more.len())?;
        let mut all = List::with_capacity(vm, self.arguments.len() + more.len())?;
        all.extend(vm, self.arguments.values())?;
        all.extend(vm, more)?;
        run(vm, &all)
    }
}

struct Bound;

impl Exotic for Bound {
    fn intercepts(&self, _: Key) -> bool {
        false
    }

    fn call(&self, vm: &mut Vm, _: Value, args: Args) -> Completion {
        let bound = BoundFunction::read(args.callee);
        bound.with_arguments(vm, args.values, |vm, all| bound.target.call(vm, bound.this, all))
    }

    fn check_realm(&self, vm: &mut Vm, object: Object) -> Result<()> {
        BoundFunction::read(object).target.check_realm(vm)
    }

    fn is_constructor(&self, vm: &Vm, mut object: Object) -> bool {
        while let Some(bound) = BoundFunction::of(vm, object) {
            object = bound.target;
        }
        object.is_constructor(vm)
    }

    fn construct(&self, vm: &mut Vm, new_target: Object, args: Args) -> Completion {
        let bound = BoundFunction::read(args.callee);
        let new_target = if new_target == args.callee { bound.target } else { new_target };
        bound.with_arguments(vm, args.values, |vm, all| bound.target.construct(vm, new_target, all).map(Value::from))
    }
}
