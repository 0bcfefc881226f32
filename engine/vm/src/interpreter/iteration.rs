//! Loops over iterables and keys, and coroutines. An iteration's hint has `INT32` if it met an untouched array, and
//! `REFERENCE` if it met an iterator object. A step also has `OVERFLOW` once an array has ended, and `ODDBALL` for a hole.

use super::dispatch::prelude::*;
use crate::coroutine::Coroutine;
use crate::feedback::Hint;
use crate::{Array, IteratorRecord, Object, Slots, operations};

fn record(frame: Frame, iterator: windlass_bytecode::Register, next: windlass_bytecode::Register) -> IteratorRecord {
    IteratorRecord { iterator: Object::assume(frame.get(iterator)), next: frame.get(next) }
}

handlers! {
    IteratorOpen(cx, op) {
        let iterable = cx.get(op.iterable);
        cx.set(op.iterator, iterable);
        if iterable.as_untouched_array(cx.vm()).is_none() {
            cx.hint(Hint::REFERENCE);
            return cx.give(op.next, iterable);
        }
        cx.hint(Hint::INT32);
        cx.set(op.next, 0);
        cx.goto(cx.target(op.opened))
    }
    GetIteratorMethod(cx, _) {
        cx.slowly(|vm, cx, op| cx.put(op.dst, cx.site(op.cache).iterator_method(vm, cx.get(op.iterable), |_| cx.offset())?))
    }
    GetNextMethod(cx, _) {
        cx.slowly(|vm, cx, op| cx.put(op.dst, cx.site(op.cache).next_method(vm, cx.get(op.iterator))?))
    }

    IteratorStep(cx, op) {
        let index = cx.get(op.next).as_int32();
        cx.hint(if index.is_some() { Hint::INT32 } else { Hint::REFERENCE });
        if let Some(index) = index {
            let array = Array::assume(cx.get(op.iterator));
            if let Some(value) = array.values().get(index as u32 as usize).and_then(|value| value.present()) {
                cx.set(op.next, Value::int32(index + 1));
                return cx.give(op.dst, value);
            } else if index as u32 >= array.length() {
                cx.hint(Hint::OVERFLOW);
                cx.set(op.dst, Value::UNDEFINED);
                return cx.goto(cx.target(op.done));
            }
            cx.hint(Hint::ODDBALL);
        }
        cx.slowly(|vm, cx, op| {
            let mut record = record(cx.frame, op.iterator, op.next);
            cx.site(op.cache).note_step(vm, record);
            let value = record.step(vm)?;
            cx.set(op.next, record.next);
            cx.set(op.dst, value.unwrap_or(Value::UNDEFINED));
            cx.redirect(value.is_none(), op.done)
        })
    }

    IteratorClose(cx, op) {
        if cx.get(op.next).is_int32() && cx.vm().is_intact(crate::Protector::ARRAY_ITERATION) {
            return cx.next();
        }
        cx.slowly(|vm, cx, op| {
            let record = record(cx.frame, op.iterator, op.next);
            if op.quiet.get() { record.close_quietly(vm) } else { record.close(vm) }
        })
    }

    ForInOpen(cx, _) {
        cx.slowly(|vm, cx, op| {
            cx.hint(Hint::of(cx.get(op.src)));
            let (object, keys) = operations::open_for_in(vm, cx.get(op.src))?;
            cx.set(op.object, object);
            cx.set(op.keys, keys);
            cx.put(op.index, 0)
        })
    }

    ForInStep(cx, op) {
        let (keys, index) = (Slots::assume(cx.get(op.keys)), cx.get(op.index).bits() as u32);
        let Some(&key) = keys.values().get(index as usize) else {
            cx.set(op.dst, Value::UNDEFINED);
            return cx.goto(cx.target(op.done));
        };
        if operations::has_all_keys(cx.vm(), Object::assume(cx.get(op.object)), keys) {
            cx.set(op.index, index + 1);
            return cx.give(op.dst, key);
        }
        cx.hint(Hint::REFERENCE);
        cx.slowly(|vm, cx, op| {
            let index = cx.get(op.index).bits() as u32 as usize;
            let next = operations::step_for_in(vm, cx.get(op.object), Slots::assume(cx.get(op.keys)), index)?;
            let (key, index) = next.unwrap_or((Value::UNDEFINED, index));
            cx.set(op.index, index);
            cx.set(op.dst, key);
            cx.redirect(next.is_none(), op.done)
        })
    }

    NewCoroutine(cx, _) { cx.slowly(|vm, cx, op| cx.put(op.dst, Coroutine::new(vm, cx.frame.callee())?.0)) }

    Suspend(cx, op) {
        cx.frame.header().pc = cx.following();
        let (vm, live) = (cx.vm(), super::live_registers(cx.feedback, op.live));
        let Ok(saved) = Coroutine(Object::assume(cx.get(op.coroutine))).suspend(vm, cx.offset(), op.reason, live.len()) else {
            return Step::THROW;
        };
        for (index, &register) in live.iter().enumerate() {
            // In a loop most registers are as they were saved before, and need no barrier.
            if saved.0.get(Slots::FIRST + index) != cx.get(register) {
                saved.0.set(vm, Slots::FIRST + index, cx.get(register));
            }
        }
        super::leave(vm, Ok(cx.get(op.value)))
    }
}
