//! What `Function.prototype.bind` makes.

use crate::intrinsics::CommonShape;
use crate::{
    Args, CellType, Class, Closure, Completion, Exotic, JsString, Key, Kind, List, Object, Result, Slots, Value, Vm,
    name,
};

pub(crate) static BOUND: Class = Class::new("Function", 3).of_kind(Kind::Callable).with_fields(2).exotic(&Bound);

/// A name of up to this many bytes can be made later, where that must not fail.
const LONGEST_NAME: usize = 1024;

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

    /// Binds an ordinary closure that is fresh, and gives a fresh function. Gives `None` for any other target.
    pub fn of_fresh(vm: &mut Vm, target: Object, this: Value, arguments: &[Value]) -> Result<Option<Object>> {
        let is_fresh = vm.has_common_shape(target, CommonShape::Function)
            && Closure(target.0).info().function().name.bytes() <= LONGEST_NAME;
        if !is_fresh {
            return Ok(None);
        }
        let (shape, arguments) = (vm.common_shape(CommonShape::Bound), Slots::new(vm, arguments, arguments.len())?);
        Ok(Some(Object::with_internals(vm, shape, &[target.into(), this, arguments.into()])))
    }

    /// The properties of a fresh one.
    pub(super) fn length_and_name(self, vm: &mut Vm) -> (u32, Value) {
        let function = Closure(self.target.0).info().function();
        let name = JsString::from_text(vm, &function.name).and_then(|name| name!("bound ").concat(vm, name));
        (
            function.length.saturating_sub(self.arguments.len() as u32),
            name.expect("small allocations do not fail").into(),
        )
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
