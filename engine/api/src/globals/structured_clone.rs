//! `structuredClone`. It goes by internal slots, so nothing that a script does to the library changes it.

use super::define_native;
use crate::Error;
use crate::convert::{mention, pairs_of};
use crate::vm::array_buffer::ArrayBuffer;
use crate::vm::collection::{Collection, SET};
use crate::vm::date::DATE;
use crate::vm::error::ERROR;
use crate::vm::iterate::IteratorRecord;
use crate::vm::object::{PLAIN, wrapper};
use crate::vm::regexp::RegExp;
use crate::vm::typed_array::TypedArray;
use crate::vm::{Args, Array, Attributes, Completion, Intrinsic, Key, List, Native, Object, Result, Table};
use crate::vm::{DataView, Throw, Value, Vm, key};

pub(crate) fn install(vm: &mut Vm) -> Result<()> {
    static CLONE: Native = Native::new("", 1, structured_clone);
    define_native(vm, "structuredClone", &CLONE)
}

fn refuse(vm: &mut Vm, value: Value, what: &str) -> Throw {
    let value = mention(vm, value);
    Error::new("DataCloneError", format_args!("{value} could not be {what}")).throw(vm)
}

fn structured_clone(vm: &mut Vm, _: Value, args: Args) -> Completion {
    if args.is_empty() {
        return Err(vm.type_error("The \"value\" argument must be specified"));
    }
    let (transferred, mut copies) = (transfer_list(vm, args.get(1))?, Copies(Table::new(vm, 4)));
    for &value in transferred.iter() {
        let buffer = ArrayBuffer::of(vm, value).filter(|buffer| copies.find(vm, buffer.object()).is_none());
        buffer.ok_or_else(|| refuse(vm, value, "transferred"))?;
        copies.copy(vm, value)?;
    }
    let copy = copies.copy(vm, args.get(0))?;
    for &value in transferred.iter() {
        ArrayBuffer::of(vm, value).map(|buffer| buffer.detach(vm));
    }
    Ok(copy)
}

fn transfer_list(vm: &mut Vm, options: Value) -> Result<List> {
    let mut list = List::new();
    if !options.is_nullish() {
        let key = Key::new(vm, "transfer")?;
        if let Some(transfer) = options.get(vm, key)?.defined() {
            IteratorRecord::open(vm, transfer)?.for_each(vm, |vm, value| list.push(vm, value))?;
        }
    }
    Ok(list)
}

/// The copy of each object that has been met.
struct Copies(Table);

impl Copies {
    fn find(&self, vm: &mut Vm, original: Object) -> Option<Value> {
        self.0.find(original.hash(vm), |key| key == original.into()).map(|entry| self.0.value(entry))
    }

    fn copy(&mut self, vm: &mut Vm, value: Value) -> Completion {
        vm.check_stack()?;
        let Some(original) = value.as_object() else {
            return if value.as_symbol().is_some() { Err(refuse(vm, value, "cloned")) } else { Ok(value) };
        };
        if let Some(copy) = self.find(vm, original) {
            return Ok(copy);
        }
        let (copy, hash) = (self.shell(vm, original)?, original.hash(vm));
        self.0 = self.0.insert(vm, hash, value, copy.into())?;
        self.fill(vm, original, copy).map(|()| copy.into())
    }

    /// Makes the copy, without the parts that could lead back to the original.
    fn shell(&mut self, vm: &mut Vm, original: Object) -> Result<Object> {
        let (value, class) = (Value::from(original), original.class(vm));
        if *class == PLAIN {
            Ok(Object::plain(vm))
        } else if let Some(array) = original.as_array() {
            Array::new(vm, array.length().into(), None).map(Array::object)
        } else if let Some(buffer) = ArrayBuffer::of(vm, value).filter(|buffer| !buffer.is_detached()) {
            let copy = ArrayBuffer::new(vm, None, buffer.byte_length() as u64, buffer.max_length())?;
            vm.in_pieces(buffer.byte_length(), |piece| {
                copy.bytes()[piece.clone()].copy_from_slice(&buffer.bytes()[piece])
            })?;
            Ok(copy.object())
        } else if let Some(view) = value.cast::<TypedArray>().filter(|view| !view.is_out_of_bounds()) {
            let buffer = view.buffer(vm);
            let buffer = self.copy_buffer(vm, buffer)?;
            Ok(TypedArray::over(vm, view.element_type(), None, buffer, view.byte_offset(), view.fixed_length())
                .object())
        } else if let Some((view, bytes)) = DataView::of(vm, value).and_then(|view| Some((view, view.bytes()?.len()))) {
            let length = original.internal(DataView::LENGTH).defined().map(|_| bytes);
            let (buffer, prototype) =
                (self.copy_buffer(vm, view.buffer())?, vm.intrinsic(Intrinsic::DataViewPrototype));
            Value::from(DataView::new(vm, prototype, buffer, view.byte_offset(), length)).to_object(vm)
        } else if let Some(regexp) = RegExp::of(vm, value) {
            Ok(RegExp::new(vm, regexp.pattern()).object())
        } else if [&wrapper::BOOLEAN, &wrapper::NUMBER, &wrapper::STRING, &wrapper::BIGINT].contains(&class) {
            original.internal(0).to_object(vm)
        } else if *class == ERROR {
            error_like(vm, original)
        } else if Collection::of(vm, value).is_some() {
            Ok(Collection::new(vm, class).object())
        } else if *class == DATE {
            Ok(Object::builtin(vm, class, Intrinsic::DatePrototype, &[original.internal(0)]))
        } else {
            Err(refuse(vm, value, "cloned"))
        }
    }

    fn copy_buffer(&mut self, vm: &mut Vm, buffer: ArrayBuffer) -> Result<ArrayBuffer> {
        self.copy(vm, buffer.into()).map(|copy| ArrayBuffer::of(vm, copy).expect("a buffer's copy is one"))
    }

    fn fill(&mut self, vm: &mut Vm, original: Object, copy: Object) -> Result<()> {
        let class = original.class(vm);
        if *class == PLAIN || original.as_array().is_some() {
            let is_name = |_: &Vm, key: Key| key.as_symbol().is_none();
            original.for_each_enumerable(vm, is_name, |vm, key, value| {
                self.copy(vm, value).and_then(|value| copy.create(vm, key, value))
            })
        } else if *class == ERROR {
            let cause = original.get_own_property(vm, key!("cause"))?.filter(|cause| cause.accessor().is_none());
            let Some(cause) = cause else { return Ok(()) };
            self.copy(vm, cause.value).and_then(|cause| copy.put(vm, key!("cause"), cause, Attributes::HIDDEN))
        } else if let Some(pairs) = pairs_of(vm, original)? {
            let copy = Collection::of(vm, copy.into()).expect("a collection's copy is one");
            pairs.values().as_chunks().0.iter().try_for_each(|&[key, value]| {
                let (key, value) = (self.copy(vm, key)?, self.copy(vm, value)?);
                if *class == SET { copy.add(vm, key) } else { copy.set(vm, key, value) }
            })
        } else {
            Ok(())
        }
    }
}

/// An error of the same standard kind, with the same message and stack.
fn error_like(vm: &mut Vm, original: Object) -> Result<Object> {
    let name = original.get(vm, key!("name"))?;
    let prototype = crate::error::prototype_named(&vm.describe(name));
    let message = original.get_own_property(vm, key!("message"))?.filter(|message| message.accessor().is_none());
    let (prototype, message) = (vm.intrinsic(prototype), message.map(|it| it.value.to_string(vm)).transpose()?);
    let (copy, stack) = (vm.new_error(prototype, message)?, original.get(vm, key!("stack"))?);
    if stack.is_string() {
        copy.set(vm, key!("stack"), stack)?;
    }
    Ok(copy)
}
