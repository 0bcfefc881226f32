//! `Promise.all`, `allSettled`, `any` and `race`. An untouched promise among the inputs gets a bare reaction, with no
//! functions and no promise derived from it.

use super::invoke_then;
use crate::map::is_standard;
use windlass_vm::jobs::{Job, Outcome, Reaction};
use windlass_vm::promise::Capability;
use windlass_vm::{
    Args, Array, ArrayFlags, Attributes, CellType, Completion, Intrinsic, IteratorRecord, JsString, Native,
    NativeFunction, Object, Promise, Result, Slots, Value, Vm, key, name,
};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Combinator {
    All,
    AllSettled,
    Any,
    Race,
}

impl Combinator {
    /// Whether it collects such an outcome of an input. Any other decides the result at once.
    fn collects(self, is_fulfilled: bool) -> bool {
        self == Combinator::AllSettled || self == if is_fulfilled { Combinator::All } else { Combinator::Any }
    }

    pub(super) fn run(self, vm: &mut Vm, constructor: Value, iterable: Value) -> Completion {
        let capability = Capability::new(vm, constructor)?.expose(vm);
        let slots = [Value::raw(self as u64), capability.into(), Slots::empty().into(), Value::raw(0), Value::raw(1)];
        let tally = Tally(Slots::of(vm, &slots));
        if let Err(throw) = tally.subscribe(vm, constructor, iterable) {
            let error = vm.catch(throw)?;
            tally.capability().settle(vm, Err(error))?;
        }
        Ok(tally.capability().promise())
    }
}

/// The state of one call.
#[derive(Clone, Copy)]
struct Tally(Slots);

impl Tally {
    const COMBINATOR: usize = 0;
    const CAPABILITY: usize = 1;
    /// Has a hole for each input that has not reported, and is empty once it has become the result.
    const COLLECTED: usize = 2;
    const INPUTS: usize = 3;
    /// Counts the iteration as well as the inputs.
    const REMAINING: usize = 4;

    fn combinator(self) -> Combinator {
        use Combinator::*;
        [All, AllSettled, Any, Race][self.count(Tally::COMBINATOR)]
    }

    fn capability(self) -> Capability {
        Capability::from_value(self.0.get(Tally::CAPABILITY))
    }

    fn collected(self) -> Slots {
        Slots::assume(self.0.get(Tally::COLLECTED))
    }

    fn count(self, slot: usize) -> usize {
        self.0.get(slot).as_raw() as usize
    }

    fn set_count(self, vm: &mut Vm, slot: usize, count: usize) {
        self.0.set(vm, slot, Value::raw(count as u64));
    }

    fn subscribe(self, vm: &mut Vm, constructor: Value, iterable: Value) -> Result<()> {
        let resolve = constructor.get(vm, key!("resolve"))?.as_callable();
        let resolve = resolve.ok_or_else(|| vm.type_error("Promise resolve or reject function is not callable"))?;
        let is_plain = vm.is_intrinsic(constructor, Intrinsic::Promise);
        let coerces = is_plain && is_standard(resolve, Intrinsic::Promise, key!("resolve"));
        IteratorRecord::open(vm, iterable)?.for_each(vm, |vm, input| {
            let promise =
                if coerces { Promise::coerce(vm, input)?.into() } else { resolve.call(vm, constructor, &[input])? };
            let index = self.add_input(vm)?;
            // Another constructor's functions could throw, which would reject the derived promise.
            if let Some(promise) = Promise::untouched(vm, promise).filter(|_| is_plain) {
                promise.react(vm, Reaction::new(react, [self.0.into(), index]));
                return Ok(());
            }
            let handlers = [true, false].map(|is_fulfilled| self.handler(vm, index, is_fulfilled));
            invoke_then(vm, promise, &handlers).map(drop)
        })?;
        match self.count_down(vm)? {
            Some(Ok(values)) => self.capability().settle(vm, Ok(values)),
            Some(Err(error)) => Err(vm.throw(error)),
            None => Ok(()),
        }
    }

    /// Gives the new input's index.
    fn add_input(self, vm: &mut Vm) -> Completion {
        let index = self.count(Tally::INPUTS);
        if index == self.collected().len() && self.combinator() != Combinator::Race {
            let grown = self.collected().grown(vm, index, index + 1)?;
            self.0.set(vm, Tally::COLLECTED, grown);
        }
        self.set_count(vm, Tally::INPUTS, index + 1);
        self.set_count(vm, Tally::REMAINING, self.count(Tally::REMAINING) + 1);
        Ok(Value::raw(index as u64))
    }

    fn handler(self, vm: &mut Vm, index: Value, is_fulfilled: bool) -> Value {
        fn collect(vm: &mut Vm, args: Args, outcome: Outcome) -> Completion {
            Tally(Slots::assume(args.captured(0))).collect(vm, args.captured(1), outcome).map(|()| Value::UNDEFINED)
        }
        static FULFILLED: Native = Native::new("", 1, |vm, _, args| collect(vm, args, Ok(args.get(0))));
        static REJECTED: Native = Native::new("", 1, |vm, _, args| collect(vm, args, Err(args.get(0))));
        if !self.combinator().collects(is_fulfilled) {
            return self.capability().expose(vm).get(if is_fulfilled { 1 } else { 2 });
        }
        NativeFunction::create(vm, if is_fulfilled { &FULFILLED } else { &REJECTED }, &[self.0.into(), index]).into()
    }

    /// Takes the first outcome that an input reports.
    fn collect(self, vm: &mut Vm, index: Value, outcome: Outcome) -> Result<()> {
        let index = index.as_raw() as usize;
        if self.collected().values().get(index) != Some(&Value::HOLE) {
            return Ok(());
        }
        let (Ok(mut item) | Err(mut item)) = outcome;
        if self.combinator() == Combinator::AllSettled {
            let (status, key) =
                if outcome.is_ok() { (name!("fulfilled"), key!("value")) } else { (name!("rejected"), key!("reason")) };
            let description = Object::plain(vm);
            description.create(vm, key!("status"), status)?;
            description.create(vm, key, item)?;
            item = description.into();
        }
        self.collected().set(vm, index, item);
        self.count_down(vm)?.map_or(Ok(()), |result| self.capability().settle(vm, result))
    }

    /// Gives the result once nothing remains.
    fn count_down(self, vm: &mut Vm) -> Result<Option<Outcome>> {
        self.set_count(vm, Tally::REMAINING, self.count(Tally::REMAINING) - 1);
        if self.count(Tally::REMAINING) > 0 || self.combinator() == Combinator::Race {
            return Ok(None);
        }
        let (collected, length) = (self.collected(), self.count(Tally::INPUTS));
        self.0.set(vm, Tally::COLLECTED, Slots::empty());
        let items = Array::with_slots(vm, collected, length, ArrayFlags::of_all(&collected.values()[..length]));
        if self.combinator() != Combinator::Any {
            return Ok(Some(Ok(items.into())));
        }
        let (prototype, message) =
            (vm.intrinsic(Intrinsic::AggregateErrorPrototype), JsString::new(vm, "All promises were rejected")?);
        let error = vm.new_error(prototype, Some(message))?;
        error.put(vm, key!("errors"), items, Attributes::HIDDEN)?;
        Ok(Some(Err(error.into())))
    }
}

fn react(vm: &mut Vm, job: &Job) -> Result<()> {
    let tally = Tally(Slots::assume(job.data[0]));
    if tally.combinator().collects(job.outcome.is_ok()) {
        tally.collect(vm, job.data[1], job.outcome)
    } else {
        tally.capability().settle(vm, job.outcome)
    }
}
