//! Evaluating a graph, with the specification's algorithm: a depth-first search that finds the cycles, and then, for
//! modules with a top-level `await`, a count of the dependencies that each still waits for.

use super::linking::code_and_scope;
use super::{ModuleId, Part, Status, registry};
use crate::jobs::{Job, Reaction};
use crate::promise::Promise;
use crate::{CellType, Intrinsic, JsString, Result, Value, Vm};

/// How far a module's evaluation has come.
#[derive(Default)]
pub(super) struct Progress {
    /// When the search reached it, and the earliest such time in its cycle.
    visit: u64,
    ancestor: u64,
    cycle_root: Option<ModuleId>,
    /// When it became asynchronous, until it has finished.
    async_order: Option<u64>,
    pending_dependencies: usize,
    /// The modules that wait for it.
    parents: Vec<ModuleId>,
}

fn tick(vm: &mut Vm) -> u64 {
    let modules = registry(vm);
    modules.clock += 1;
    modules.clock
}

impl ModuleId {
    fn progress(self, vm: &mut Vm) -> &mut Progress {
        &mut self.record(vm).progress
    }

    fn cycle_root(self, vm: &mut Vm) -> ModuleId {
        self.progress(vm).cycle_root.unwrap_or(self)
    }

    fn has_await(self, vm: &mut Vm) -> bool {
        self.record(vm).code.as_ref().is_some_and(|code| code.body.coroutine.is_some())
    }

    /// Throws what the module's evaluation threw, if anything.
    fn rethrow(self, vm: &mut Vm) -> Result<()> {
        match self.get(vm, Part::Error) {
            None => Ok(()),
            Some(STOPPED) => {
                let message = format!("The evaluation of module '{}' was stopped", self.name(vm));
                let (message, prototype) = (JsString::new(vm, &message)?, vm.intrinsic(Intrinsic::ErrorPrototype));
                let error = vm.new_error(prototype, Some(message))?;
                Err(vm.throw(error.into()))
            }
            Some(error) => Err(vm.throw(error)),
        }
    }

    fn fail(self, vm: &mut Vm, error: Value) {
        self.record(vm).status = Status::Evaluated;
        self.progress(vm).async_order = None;
        self.set(vm, Part::Error, error);
    }

    fn promise(self, vm: &Vm) -> Option<Promise> {
        self.get(vm, Part::Evaluation).map(Promise::assume)
    }
}

/// Stands for the error of a module that was running when the script was ended.
const STOPPED: Value = Value::TOMBSTONE;

impl Vm {
    /// Evaluates a linked module and all that it imports. The promise is settled on return unless one of them awaits.
    pub fn evaluate_module(&mut self, id: ModuleId) -> Result<Promise> {
        if id.status(self) < Status::Linked {
            self.link_module(id)?;
        }
        let root = id.cycle_root(self);
        if let Some(promise) = root.promise(self) {
            return Ok(promise);
        }
        let (promise, mut open) = (Promise::new(self), Vec::new());
        match search(self, root, &mut open) {
            Ok(()) if root.progress(self).async_order.is_some() => {}
            Ok(()) => promise.resolve(self, Value::UNDEFINED)?,
            Err(throw) => {
                let error = self.catch(throw);
                open.into_iter().for_each(|id| id.fail(self, error.unwrap_or(STOPPED)));
                promise.reject(self, error?)?;
            }
        }
        root.set(self, Part::Evaluation, promise);
        Ok(promise)
    }

    /// The modules that have not finished, each with those of its imports that it waits for. One that waits for none is
    /// at an `await` of its own. Once no job is left, they never will finish.
    pub fn unfinished_modules(&mut self) -> Vec<(ModuleId, Vec<ModuleId>)> {
        let records = &registry(self).records;
        let is_unfinished = |id: &ModuleId| records[id.0 as usize].status == Status::EvaluatingAsync;
        let awaited = |id: ModuleId| {
            let record = &records[id.0 as usize];
            let imports = record.dependencies.iter().flatten().copied().filter(is_unfinished);
            imports.filter(|_| record.progress.pending_dependencies > 0).collect()
        };
        (0..records.len() as u32).map(ModuleId).filter(is_unfinished).map(|id| (id, awaited(id))).collect()
    }

    /// Fails the modules that have not finished. For when the script has been ended and its jobs are dropped.
    pub fn abandon_modules(&mut self) {
        super::loading::abandon_loads(self);
        for (id, _) in self.unfinished_modules() {
            id.fail(self, STOPPED);
            id.set(self, Part::Evaluation, Value::HOLE);
        }
    }
}

/// InnerModuleEvaluation. `open` has the modules that have started and whose cycle is not complete.
fn search(vm: &mut Vm, root: ModuleId, open: &mut Vec<ModuleId>) -> Result<()> {
    let (start, mut path) = (tick(vm), Vec::new());
    let enter = |vm: &mut Vm, id: ModuleId, open: &mut Vec<ModuleId>, path: &mut Vec<(ModuleId, usize)>| {
        let is_new = id.status(vm) == Status::Linked;
        if is_new {
            let now = tick(vm);
            id.record(vm).status = Status::Evaluating;
            *id.progress(vm) = Progress { visit: now, ancestor: now, ..Progress::default() };
            open.push(id);
            path.push((id, 0));
        }
        id.rethrow(vm).map(|()| is_new)
    };
    enter(vm, root, open, &mut path)?;
    while let Some(&(id, index)) = path.last() {
        vm.poll()?;
        let Some(mut dependency) = id.dependency(vm, index) else {
            path.pop();
            run_when_ready(vm, id)?;
            close_cycle(vm, id, open);
            continue;
        };
        if enter(vm, dependency, open, &mut path)? {
            continue;
        }
        if dependency.status(vm) != Status::Evaluating {
            dependency = dependency.cycle_root(vm);
            dependency.rethrow(vm)?;
        } else if dependency.progress(vm).visit > start {
            // An earlier visit belongs to another search, from which the host has started this one.
            id.progress(vm).ancestor = id.progress(vm).ancestor.min(dependency.progress(vm).ancestor);
        }
        if dependency.progress(vm).async_order.is_some() {
            id.progress(vm).pending_dependencies += 1;
            dependency.progress(vm).parents.push(id);
        }
        path.last_mut().into_iter().for_each(|(_, index)| *index += 1);
    }
    Ok(())
}

fn run_when_ready(vm: &mut Vm, id: ModuleId) -> Result<()> {
    let waits = id.progress(vm).pending_dependencies > 0;
    if waits || id.has_await(vm) {
        id.progress(vm).async_order = Some(tick(vm));
    }
    if waits { Ok(()) } else { run(vm, id) }
}

fn close_cycle(vm: &mut Vm, root: ModuleId, open: &mut Vec<ModuleId>) {
    let Progress { visit, ancestor, .. } = *root.progress(vm);
    while ancestor == visit
        && let Some(id) = open.pop_if(|id| id.progress(vm).visit >= visit)
    {
        let record = id.record(vm);
        record.status = if record.progress.async_order.is_some() { Status::EvaluatingAsync } else { Status::Evaluated };
        record.progress.cycle_root = Some(root);
    }
}

fn run(vm: &mut Vm, id: ModuleId) -> Result<()> {
    let (code, scope) = code_and_scope(vm, id);
    let result = vm.run_top_level(code.body.clone(), scope, Value::UNDEFINED)?;
    if id.has_await(vm) {
        Promise::assume(result).react(vm, Reaction::new(on_settled, [id.to_value()]));
    }
    Ok(())
}

fn on_settled(vm: &mut Vm, job: &Job) -> Result<()> {
    let id = ModuleId::from_value(job.data[0]);
    match job.outcome {
        Ok(_) => fulfilled(vm, id),
        Err(error) => rejected(vm, id, error),
    }
}

/// AsyncModuleExecutionFulfilled
fn fulfilled(vm: &mut Vm, id: ModuleId) -> Result<()> {
    if id.status(vm) == Status::Evaluated {
        return Ok(());
    }
    finish(vm, id)?;
    for ready in available_ancestors(vm, id) {
        if ready.status(vm) == Status::Evaluated {
            continue;
        }
        match run(vm, ready) {
            Ok(()) if ready.has_await(vm) => {}
            Ok(()) => finish(vm, ready)?,
            Err(throw) => vm.catch(throw).and_then(|error| rejected(vm, ready, error))?,
        }
    }
    Ok(())
}

fn finish(vm: &mut Vm, id: ModuleId) -> Result<()> {
    id.record(vm).status = Status::Evaluated;
    id.progress(vm).async_order = None;
    id.promise(vm).map_or(Ok(()), |promise| promise.resolve(vm, Value::UNDEFINED))
}

/// The modules that can run now that one has finished, in the order in which they would have without any `await`.
fn available_ancestors(vm: &mut Vm, finished: ModuleId) -> Vec<ModuleId> {
    let (mut ready, mut pending) = (Vec::new(), vec![finished]);
    while let Some(id) = pending.pop() {
        for parent in id.progress(vm).parents.clone() {
            if parent.cycle_root(vm).get(vm, Part::Error).is_some() {
                continue;
            }
            let progress = parent.progress(vm);
            progress.pending_dependencies -= 1;
            if progress.pending_dependencies == 0 {
                ready.push((progress.async_order, parent));
                pending.extend((!parent.has_await(vm)).then_some(parent));
            }
        }
    }
    ready.sort_unstable_by_key(|&(order, _)| order);
    ready.into_iter().map(|(_, id)| id).collect()
}

/// AsyncModuleExecutionRejected
fn rejected(vm: &mut Vm, first: ModuleId, error: Value) -> Result<()> {
    let mut pending = vec![first];
    while let Some(id) = pending.pop() {
        if id.status(vm) != Status::Evaluated {
            id.fail(vm, error);
            id.promise(vm).map_or(Ok(()), |promise| promise.reject(vm, error))?;
            pending.extend(id.progress(vm).parents.iter().rev());
        }
    }
    Ok(())
}
