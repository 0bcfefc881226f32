//! The methods that call a function for each item.

use super::sequence::check_length;
use super::{Output, Sequence, is_array};
use std::ops::ControlFlow::{self, Break, Continue};
use windlass_vm::{Args, Completion, Object, Result, Value, Vm};

impl Sequence {
    /// Calls the callback for each index in turn, and hands the index, the item and the result to `then`.
    #[inline(always)]
    fn search_by<T>(
        &self,
        vm: &mut Vm,
        args: Args,
        indices: impl Iterator<Item = u64>,
        mut then: impl FnMut(&mut Vm, u64, Value, Value) -> Result<ControlFlow<T>>,
    ) -> Result<Option<T>> {
        let (callback, this) = (args.callback(vm, 0)?, args.get(1));
        for index in indices {
            let Some(item) = self.visited(vm, index)? else { continue };
            let result = callback.call(vm, this, &[item, index.into(), self.object.into()])?;
            if let Break(found) = then(vm, index, item, result)? {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    /// Calls the callback for all items, and hands each index, item and result to `then`.
    #[inline(always)]
    pub fn visit(
        &self,
        vm: &mut Vm,
        args: Args,
        mut then: impl FnMut(&mut Vm, u64, Value, Value) -> Result<()>,
    ) -> Result<()> {
        let all = |vm: &mut Vm, index, item, result| then(vm, index, item, result).map(Continue::<(), ()>);
        self.search_by(vm, args, 0..self.length, all).map(drop)
    }

    /// The first index and item for which the callback gives `wanted`.
    fn first_giving(
        &self,
        vm: &mut Vm,
        args: Args,
        indices: impl Iterator<Item = u64>,
        wanted: bool,
    ) -> Result<Option<(u64, Value)>> {
        self.search_by(vm, args, indices, |_, index, item, result| {
            Ok(if result.is_truthy() == wanted { Break((index, item)) } else { Continue(()) })
        })
    }

    pub fn for_each(&self, vm: &mut Vm, args: Args) -> Completion {
        self.visit(vm, args, |_, _, _, _| Ok(())).map(|()| Value::UNDEFINED)
    }

    pub fn every(&self, vm: &mut Vm, args: Args) -> Completion {
        Ok(self.first_giving(vm, args, 0..self.length, false)?.is_none().into())
    }

    pub fn some(&self, vm: &mut Vm, args: Args) -> Completion {
        Ok(self.first_giving(vm, args, 0..self.length, true)?.is_some().into())
    }

    /// `FindViaPredicate`, which gives the index and the item.
    fn find_via(&self, vm: &mut Vm, args: Args, indices: impl Iterator<Item = u64>) -> Result<(Value, Value)> {
        let found = Sequence { visits_holes: true, ..*self }.first_giving(vm, args, indices, true)?;
        Ok(found.map_or((Value::int32(-1), Value::UNDEFINED), |(index, item)| (index.into(), item)))
    }

    pub fn find(&self, vm: &mut Vm, args: Args) -> Completion {
        Ok(self.find_via(vm, args, 0..self.length)?.1)
    }

    pub fn find_index(&self, vm: &mut Vm, args: Args) -> Completion {
        Ok(self.find_via(vm, args, 0..self.length)?.0)
    }

    pub fn find_last(&self, vm: &mut Vm, args: Args) -> Completion {
        Ok(self.find_via(vm, args, (0..self.length).rev())?.1)
    }

    pub fn find_last_index(&self, vm: &mut Vm, args: Args) -> Completion {
        Ok(self.find_via(vm, args, (0..self.length).rev())?.0)
    }

    fn fold(&self, vm: &mut Vm, args: Args, indices: impl Iterator<Item = u64>) -> Completion {
        let (callback, mut total) = (args.callback(vm, 0)?, args.values.get(1).copied());
        for index in indices {
            let Some(item) = self.visited(vm, index)? else { continue };
            total = Some(match total {
                Some(total) => callback.call(vm, Value::UNDEFINED, &[total, item, index.into(), self.object.into()])?,
                None => item,
            });
        }
        total.ok_or_else(|| vm.type_error("Reduce of empty array with no initial value"))
    }

    pub fn reduce(&self, vm: &mut Vm, args: Args) -> Completion {
        self.fold(vm, args, 0..self.length)
    }

    pub fn reduce_right(&self, vm: &mut Vm, args: Args) -> Completion {
        self.fold(vm, args, (0..self.length).rev())
    }

    pub(super) fn map(&self, vm: &mut Vm, args: Args) -> Completion {
        args.callback(vm, 0)?;
        let output = Output::for_species(vm, self.object, self.length)?;
        self.visit(vm, args, |vm, index, _, result| output.put(vm, index, result))?;
        output.finish_as_made(vm, self.length)
    }

    pub(super) fn filter(&self, vm: &mut Vm, args: Args) -> Completion {
        args.callback(vm, 0)?;
        let (output, mut count) = (Output::for_species(vm, self.object, 0)?, 0);
        self.visit(vm, args, |vm, _, item, result| {
            if result.is_truthy() {
                output.put(vm, count, item)?;
                count += 1;
            }
            Ok(())
        })?;
        Ok(output.object.into())
    }

    pub(super) fn flat(&self, vm: &mut Vm, args: Args) -> Completion {
        let depth = args.get(0).defined().map_or(Ok(1.0), |depth| depth.to_integer(vm))?;
        let mut flattened = Flattened::new(vm, self.object)?;
        flattened.add_all(vm, *self, depth as u64)?;
        Ok(flattened.output.object.into())
    }

    pub(super) fn flat_map(&self, vm: &mut Vm, args: Args) -> Completion {
        args.callback(vm, 0)?;
        let mut flattened = Flattened::new(vm, self.object)?;
        self.visit(vm, args, |vm, _, _, result| flattened.add(vm, result, 1))?;
        Ok(flattened.output.object.into())
    }
}

/// The state of `FlattenIntoArray`.
struct Flattened {
    output: Output,
    count: u64,
}

impl Flattened {
    fn new(vm: &mut Vm, original: Object) -> Result<Flattened> {
        Ok(Flattened { output: Output::for_species(vm, original, 0)?, count: 0 })
    }

    fn add_all(&mut self, vm: &mut Vm, source: Sequence, depth: u64) -> Result<()> {
        vm.check_stack()?;
        (0..source.length).try_for_each(|index| source.present(vm, index)?.map_or(Ok(()), |it| self.add(vm, it, depth)))
    }

    #[inline]
    fn add(&mut self, vm: &mut Vm, item: Value, depth: u64) -> Result<()> {
        if let Some(inner) = item.as_object().filter(|_| depth > 0)
            && is_array(vm, item)?
        {
            let inner = Sequence::new(vm, inner)?;
            return self.add_all(vm, inner, depth - 1);
        }
        self.count = check_length(vm, self.count + 1)?;
        self.output.put(vm, self.count - 1, item)
    }
}
