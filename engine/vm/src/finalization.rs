//! Finalization registries. After a full collection, one job looks for registrations whose targets have died, and
//! queues a job for each.
//!
//! The registrations with one token form a ring, so that both unregistering and cleaning up cost only what they remove.

use crate::jobs::{Job, Reaction};
use crate::weak::{WeakTable, WeakTarget};
use crate::{Array, CellType, Class, Object, Result, Slots, Value, Vm};

pub static FINALIZATION_REGISTRY: Class = Class::new("FinalizationRegistry", 3);

/// A registry's internal slots.
const CALLBACK: usize = 0;
const REGISTRATIONS: usize = 1;
/// Maps each token to the head of its ring, which is no registration itself.
const TOKENS: usize = 2;

/// A registration's slots. The target is `undefined` once it has been unregistered or reported.
const TARGET: usize = 0;
const HELD: usize = 1;
const BEFORE: usize = 2;
const AFTER: usize = 3;

#[derive(Clone, Copy)]
pub struct FinalizationRegistry(pub Object);

impl FinalizationRegistry {
    pub fn new(vm: &mut Vm, prototype: Object, callback: Object) -> Result<FinalizationRegistry> {
        let internals = [callback.into(), Array::empty(vm).into(), WeakTable::new(vm)?.into()];
        let registry = Object::new(vm, &FINALIZATION_REGISTRY, Some(prototype), &internals);
        let all = vm.roots.registries.map_or_else(|| Array::empty(vm), Array::assume);
        vm.roots.registries = Some(all.into());
        let entry = WeakTarget::new(vm, registry.into());
        push_pruning(vm, all, entry.into(), |entry| WeakTarget::assume(entry).get().is_some())?;
        Ok(FinalizationRegistry(registry))
    }

    fn registrations(self) -> Array {
        Array::assume(self.0.internal(REGISTRATIONS))
    }

    fn tokens(self) -> WeakTable {
        WeakTable::assume(self.0.internal(TOKENS))
    }

    pub fn register(self, vm: &mut Vm, target: Value, held: Value, token: Option<Value>) -> Result<()> {
        let target = WeakTarget::new(vm, target);
        let registration = new_ring(vm, target.into(), held);
        if let Some(token) = token {
            let head = self.tokens().get(vm, token).map(Slots::assume);
            let head = head.unwrap_or_else(|| new_ring(vm, Value::UNDEFINED, Value::UNDEFINED));
            let tokens = self.tokens().set(vm, token, head.into())?;
            self.0.set_internal(vm, TOKENS, tokens);
            link(vm, registration, Slots::assume(head.get(AFTER)));
            link(vm, head, registration);
        }
        push_pruning(vm, self.registrations(), registration.into(), |it| !Slots::assume(it).get(TARGET).is_undefined())
    }

    /// Says whether the token had any registration.
    pub fn unregister(self, vm: &mut Vm, token: Value) -> Result<bool> {
        let Some(head) = self.tokens().get(vm, token) else { return Ok(false) };
        let first = || Some(Slots::assume(head).get(AFTER)).filter(|&first| first != head).map(Slots::assume);
        let had_any = first().is_some();
        while let Some(registration) = first() {
            retire(vm, registration);
            vm.poll()?;
        }
        self.tokens().delete(vm, token);
        Ok(had_any)
    }
}

fn new_ring(vm: &mut Vm, target: Value, held: Value) -> Slots {
    let member = Slots::of(vm, &[target, held, Value::UNDEFINED, Value::UNDEFINED]);
    link(vm, member, member);
    member
}

fn link(vm: &mut Vm, before: Slots, after: Slots) {
    before.set(vm, AFTER, after);
    after.set(vm, BEFORE, before);
}

fn retire(vm: &mut Vm, registration: Slots) {
    link(vm, Slots::assume(registration.get(BEFORE)), Slots::assume(registration.get(AFTER)));
    registration.write(vm, 0, &[Value::UNDEFINED; 4][..]);
}

/// Keeps the items that `keep` accepts, in order. Never collects.
fn retain(vm: &mut Vm, list: Array, mut keep: impl FnMut(&mut Vm, Value) -> bool) -> Result<()> {
    let mut kept = 0;
    for index in 0..list.len() {
        let item = list.values()[index];
        if keep(vm, item) {
            list.set(vm, kept, item);
            kept += 1;
        }
    }
    list.resize(vm, kept)
}

/// Appends to a list, which before it grows loses what is no longer needed.
fn push_pruning(vm: &mut Vm, list: Array, item: Value, is_needed: fn(Value) -> bool) -> Result<()> {
    if list.len() == list.slots().len() {
        retain(vm, list, |_, item| is_needed(item))?;
        list.reserve(vm, list.len() + list.len() / 2)?;
    }
    list.push(vm, item)
}

impl Vm {
    /// To be called after a collection that has cleared weak references.
    pub(crate) fn schedule_cleanup(&mut self) {
        if self.roots.registries.is_some() && !std::mem::replace(&mut self.jobs.cleanup_is_queued, true) {
            self.enqueue(Reaction::new(find_dead_targets, []), Ok(Value::UNDEFINED));
        }
    }
}

fn find_dead_targets(vm: &mut Vm, _: &Job) -> Result<()> {
    vm.jobs.cleanup_is_queued = false;
    let all = Array::assume(vm.roots.registries.expect("there is a registry"));
    for &entry in all.values() {
        let Some(registry) = WeakTarget::assume(entry).get().map(Object::assume) else { continue };
        retain(vm, FinalizationRegistry(registry).registrations(), |vm, registration| {
            let Some(target) = Slots::assume(registration).get(TARGET).cast::<WeakTarget>() else { return false };
            if target.get().is_none() {
                vm.enqueue(Reaction::new(report, [registry.internal(CALLBACK), registration]), Ok(Value::UNDEFINED));
            }
            target.get().is_some()
        })?;
        vm.check_termination()?;
    }
    Ok(())
}

fn report(vm: &mut Vm, job: &Job) -> Result<()> {
    let (callback, registration) = (Object::assume(job.data[0]), Slots::assume(job.data[1]));
    let (target, held) = (registration.get(TARGET), registration.get(HELD));
    if target.is_undefined() {
        return Ok(());
    }
    retire(vm, registration);
    callback.call(vm, Value::UNDEFINED, &[held]).map(drop)
}
