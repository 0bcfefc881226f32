//! The lazy iterators that helpers give. Each is one object, whose step function passes values on with no result
//! objects in between.

use super::{adapters, zip};
use windlass_vm::{Args, Class, Completion, Intrinsic, IteratorRecord, Member, Object, Result, Spec, Value, Vm};

static HELPER: Class = Class::new("Iterator Helper", 8);

pub static PROTOTYPE: Spec =
    Spec::object(&[Member::next(step), Member::method("return", 0, finish), Member::tag("Iterator Helper")])
        .inheriting(Intrinsic::IteratorPrototype);

macro_rules! behaviors {
    ($($name:ident => $step:path,)*) => {
        #[derive(Clone, Copy)]
        pub(super) enum Behavior { $($name),* }

        static STEPS: &[fn(&mut Vm, Helper) -> Result<Option<Value>>] = &[$($step),*];
    };
}

behaviors! {
    Map => adapters::step_map,
    Filter => adapters::step_filter,
    Take => adapters::step_take,
    Drop => adapters::step_drop,
    FlatMap => adapters::step_flat_map,
    Chunks => adapters::step_chunks,
    Windows => adapters::step_windows,
    Concat => adapters::step_concat,
    Zip => zip::step,
}

const UNSTARTED: Value = Value::int32(0);
const SUSPENDED: Value = Value::int32(1);
const RUNNING: Value = Value::int32(2);
const DONE: Value = Value::int32(3);

#[derive(Clone, Copy)]
pub(super) struct Helper(pub Object);

impl Helper {
    const STATE: usize = 0;
    const BEHAVIOR: usize = 1;
    /// Two slots each for the underlying iterator and an inner one, for as long as they are open.
    pub const SOURCE: usize = 2;
    pub const INNER: usize = 4;
    /// What these two hold is up to the behavior.
    pub const ARGUMENT: usize = 6;
    pub const PROGRESS: usize = 7;

    pub fn create(
        vm: &mut Vm,
        behavior: Behavior,
        source: Option<IteratorRecord>,
        argument: Value,
        progress: Value,
    ) -> Value {
        let none = Value::UNDEFINED;
        let (iterator, next) = source.map_or((none, none), |source| (source.iterator.into(), source.next));
        let internals = [UNSTARTED, Value::raw(behavior as u64), iterator, next, none, none, argument, progress];
        Object::builtin(vm, &HELPER, Intrinsic::IteratorHelperPrototype, &internals).into()
    }

    #[inline]
    pub fn source(self) -> IteratorRecord {
        IteratorRecord::load(self.0, Helper::SOURCE)
    }

    /// The iterator in `SOURCE` or `INNER`, if it is open.
    #[inline]
    pub fn open(self, slot: usize) -> Option<IteratorRecord> {
        self.0.internal(slot).is_cell().then(|| IteratorRecord::load(self.0, slot))
    }

    #[inline]
    fn receiver(vm: &mut Vm, this: Value, method: &str) -> Result<Helper> {
        let helper = this.receiver(vm, &HELPER, method)?;
        if helper.internal(Helper::STATE) == RUNNING {
            Err(vm.type_error("Generator is already running"))
        } else {
            Ok(Helper(helper))
        }
    }

    fn close(self, vm: &mut Vm) -> Result<()> {
        if self.0.internal(Helper::BEHAVIOR).as_raw() == Behavior::Zip as u64 {
            return zip::close(vm, self);
        }
        let inner = self.open(Helper::INNER).map_or(Ok(()), |inner| inner.close(vm));
        self.open(Helper::SOURCE).map_or(inner, |source| close_after(vm, source, inner))
    }

    /// Lets go of all that the helper holds.
    fn end(self, vm: &mut Vm) {
        self.0.set_internal(vm, Helper::STATE, DONE);
        (Helper::SOURCE..=Helper::PROGRESS).for_each(|slot| self.0.set_internal(vm, slot, Value::UNDEFINED));
    }
}

/// `IteratorClose`, with the completion so far.
pub(super) fn close_after(vm: &mut Vm, record: IteratorRecord, completion: Result<()>) -> Result<()> {
    completion.map_err(|throw| record.abort(vm, throw)).and_then(|()| record.close(vm))
}

fn step(vm: &mut Vm, this: Value) -> Result<Option<Value>> {
    let helper = Helper::receiver(vm, this, "Iterator Helper.prototype.next")?;
    if helper.0.internal(Helper::STATE) == DONE {
        return Ok(None);
    }
    helper.0.set_internal(vm, Helper::STATE, RUNNING);
    let result = STEPS[helper.0.internal(Helper::BEHAVIOR).as_raw() as usize](vm, helper);
    match result {
        Ok(Some(_)) => helper.0.set_internal(vm, Helper::STATE, SUSPENDED),
        _ => helper.end(vm),
    }
    result
}

/// `return`
fn finish(vm: &mut Vm, this: Value, _: Args) -> Completion {
    let helper = Helper::receiver(vm, this, "Iterator Helper.prototype.return")?;
    let state = helper.0.internal(Helper::STATE);
    if state != DONE {
        helper.0.set_internal(vm, Helper::STATE, if state == UNSTARTED { DONE } else { RUNNING });
        let closed = helper.close(vm);
        helper.end(vm);
        closed?;
    }
    Ok(vm.iterator_result(Value::UNDEFINED, true))
}
