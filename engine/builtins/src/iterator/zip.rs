//! `Iterator.zip` and `Iterator.zipKeyed`.

use super::flattenable;
use super::helper::{Behavior, Helper, close_after};
use windlass_vm::object::PLAIN;
use windlass_vm::{
    Args, Array, ArrayFlags, CellType, Completion, IteratorRecord, JsString, Key, Object, Result, Value, Vm, key,
};

const MODES: [&str; 3] = ["shortest", "longest", "strict"];
const SHORTEST: usize = 0;
const LONGEST: usize = 1;

/// Which of some strings an option is. The first is the default.
pub(super) fn choice(vm: &mut Vm, option: Value, choices: &[&str]) -> Result<usize> {
    for (index, choice) in choices.iter().enumerate() {
        let choice = JsString::short(vm, choice.as_bytes());
        if option.is_undefined() || option.strictly_equals(vm, choice.into())? {
            return Ok(index);
        }
    }
    Err(vm.not_a(&format!("one of \"{}\"", choices.join("\", \"")), option))
}

/// The iterators that are stepped together, in an array that no script sees.
#[derive(Clone, Copy)]
struct Inputs(Array);

impl Inputs {
    /// An input's slots. The iterator is `undefined` unless it is open.
    const ITERATOR: usize = 0;
    const NEXT: usize = 1;
    const PADDING: usize = 2;
    const KEY: usize = 3;
    const SLOTS: usize = 4;

    fn len(self) -> usize {
        self.0.len() / Inputs::SLOTS
    }

    fn get(self, index: usize, slot: usize) -> Value {
        self.0.values()[index * Inputs::SLOTS + slot]
    }

    fn set(self, vm: &mut Vm, index: usize, slot: usize, value: Value) {
        self.0.set(vm, index * Inputs::SLOTS + slot, value);
    }

    fn add(self, vm: &mut Vm, iterable: Value, key: Value) -> Result<()> {
        let record = flattenable(vm, iterable)?;
        let slots = [record.iterator.into(), record.next, Value::UNDEFINED, key];
        self.0.extend(vm, &slots, ArrayFlags::of_all(&slots))
    }

    fn open(self, index: usize) -> Option<IteratorRecord> {
        let iterator = self.get(index, Inputs::ITERATOR).as_object()?;
        Some(IteratorRecord { iterator, next: self.get(index, Inputs::NEXT) })
    }

    /// Advances an input, which stays open only if it has a value.
    fn advance(
        self,
        vm: &mut Vm,
        index: usize,
        step: impl FnOnce(&mut IteratorRecord, &mut Vm) -> Result<Option<Value>>,
    ) -> Result<Option<Value>> {
        let Some(mut record) = self.open(index) else { return Ok(None) };
        let result = step(&mut record, vm);
        match result {
            Ok(Some(_)) => self.set(vm, index, Inputs::NEXT, record.next),
            _ => self.set(vm, index, Inputs::ITERATOR, Value::UNDEFINED),
        }
        result
    }

    /// `IteratorCloseAll`
    fn close(self, vm: &mut Vm, completion: Result<()>) -> Result<()> {
        let open = (0..self.len()).rev().filter_map(|index| self.open(index));
        open.fold(completion, |completion, record| close_after(vm, record, completion))
    }

    /// The next value of each input, unless the zip is at its end.
    fn step(self, vm: &mut Vm, mode: usize) -> Result<Option<Array>> {
        let (values, mut has_any) = (Array::with_capacity(vm, self.len())?, false);
        for index in 0..self.len() {
            let value = self.advance(vm, index, IteratorRecord::step)?;
            if value.is_none() && mode != LONGEST {
                return if mode == SHORTEST { Ok(None) } else { self.check_all_done(vm, index).map(|()| None) };
            }
            has_any |= value.is_some();
            values.push(vm, value.unwrap_or(self.get(index, Inputs::PADDING)))?;
        }
        Ok(has_any.then_some(values))
    }

    /// In strict mode, when the input at an index has run out.
    fn check_all_done(self, vm: &mut Vm, first_done: usize) -> Result<()> {
        let skip = |record: &mut IteratorRecord, vm: &mut Vm| Ok(record.skip(vm)?.then_some(Value::UNDEFINED));
        for index in 1..self.len() {
            if first_done > 0 || self.advance(vm, index, skip)?.is_some() {
                return Err(vm.type_error("The iterators that are zipped in strict mode differ in length"));
            }
        }
        Ok(())
    }
}

/// Makes the helper. `gather` gets the iterables, the inputs to fill, and the padding if there is any.
fn create(
    vm: &mut Vm,
    args: Args,
    is_keyed: bool,
    gather: fn(&mut Vm, Object, Inputs, Option<Object>) -> Result<()>,
) -> Completion {
    let object = |vm: &mut Vm, value: Value| value.as_object().ok_or_else(|| vm.not_a("an object", value));
    let iterables = object(vm, args.get(0))?;
    let options = args.get(1).defined().map(|options| object(vm, options)).transpose()?;
    let option = |vm: &mut Vm, key: Key| options.map_or(Ok(Value::UNDEFINED), |options| options.get(vm, key));
    let mode = option(vm, key!("mode")).and_then(|mode| choice(vm, mode, &MODES))?;
    let padding = if mode == LONGEST { option(vm, key!("padding"))?.defined() } else { None };
    let padding = padding.map(|padding| object(vm, padding)).transpose()?;
    let inputs = Inputs(Array::empty(vm));
    gather(vm, iterables, inputs, padding).or_else(|throw| inputs.close(vm, Err(throw)))?;
    Ok(Helper::create(vm, Behavior::Zip, None, inputs.0.into(), (mode << 1 | usize::from(is_keyed)).into()))
}

pub(super) fn zip(vm: &mut Vm, _: Value, args: Args) -> Completion {
    create(vm, args, false, |vm, iterables, inputs, padding| {
        IteratorRecord::open(vm, iterables.into())?.for_each(vm, |vm, iterable| {
            // The inputs are closed before the iterator that gives them.
            inputs.add(vm, iterable, Value::UNDEFINED).or_else(|throw| {
                let closed = inputs.close(vm, Err(throw));
                inputs.0.resize(vm, 0).and(closed)
            })
        })?;
        let Some(padding) = padding else { return Ok(()) };
        let mut padding = IteratorRecord::open(vm, padding.into())?;
        for index in 0..inputs.len() {
            let Some(value) = padding.step(vm)? else { return Ok(()) };
            inputs.set(vm, index, Inputs::PADDING, value);
        }
        padding.close(vm)
    })
}

pub(super) fn zip_keyed(vm: &mut Vm, _: Value, args: Args) -> Completion {
    create(vm, args, true, |vm, iterables, inputs, padding| {
        for &word in iterables.own_keys(vm)?.iter() {
            let key = Key::from_word(word);
            if iterables.get_own_property(vm, key)?.is_some_and(|property| property.attributes.is_enumerable())
                && let Some(iterable) = iterables.get(vm, key)?.defined()
            {
                inputs.add(vm, iterable, word)?;
            }
            vm.poll()?;
        }
        let Some(padding) = padding else { return Ok(()) };
        for index in 0..inputs.len() {
            let value = padding.get(vm, Key::from_word(inputs.get(index, Inputs::KEY)))?;
            inputs.set(vm, index, Inputs::PADDING, value);
        }
        Ok(())
    })
}

fn inputs_of(helper: Helper) -> Inputs {
    Inputs(Array::assume(helper.0.internal(Helper::ARGUMENT)))
}

pub(super) fn close(vm: &mut Vm, helper: Helper) -> Result<()> {
    inputs_of(helper).close(vm, Ok(()))
}

pub(super) fn step(vm: &mut Vm, helper: Helper) -> Result<Option<Value>> {
    let (inputs, options) = (inputs_of(helper), helper.0.internal(Helper::PROGRESS).as_raw() as usize);
    let (mode, is_keyed) = (options >> 1, options & 1 == 1);
    let values = match inputs.step(vm, mode) {
        Ok(Some(values)) if is_keyed => values,
        Ok(Some(values)) => return Ok(Some(values.into())),
        end => return inputs.close(vm, end.map(drop)).map(|()| None),
    };
    let result = Object::new(vm, &PLAIN, None, &[]);
    for (index, &value) in values.values().iter().enumerate() {
        result.create(vm, Key::from_word(inputs.get(index, Inputs::KEY)), value)?;
        vm.poll()?;
    }
    Ok(Some(result.into()))
}
