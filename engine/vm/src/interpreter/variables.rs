//! Registers, constants, captured variables and globals.

use super::dispatch::prelude::*;
use crate::{Binding, Scope, cache, operations};

handlers! {
    Move(cx, op) { cx.give(op.dst, cx.get(op.src)) }

    Clear(cx, op) {
        let first = op.registers.first.index();
        // SAFETY: the registers are in the frame.
        unsafe { write_values(cx.frame.0, first..first + usize::from(op.registers.count), |_| Value::UNDEFINED) };
        cx.next()
    }

    LoadNull(cx, op) { cx.give(op.dst, Value::NULL) }
    LoadHole(cx, op) { cx.give(op.dst, Value::HOLE) }
    LoadBoolean(cx, op) { cx.give(op.dst, op.value.get()) }
    LoadInt(cx, op) { cx.give(op.dst, Value::int32(op.value)) }
    LoadDouble(cx, op) { cx.give(op.dst, if op.value.is_nan() { Value::NAN } else { Value::double(op.value) }) }

    LoadConstant(cx, op) {
        match cx.feedback.get(op.slot) {
            Some(value) => cx.give(op.dst, value),
            None => cx.slowly(|vm, cx, op| cx.put(op.dst, cx.feedback.constant(vm, op.constant, op.slot)?)),
        }
    }

    LoadNewTarget(cx, op) { cx.give(op.dst, std::mem::replace(&mut cx.vm().new_target, Value::UNDEFINED)) }

    CoerceThis(cx, op) {
        if cx.get(op.this).is_object() {
            return cx.next();
        }
        cx.slowly(|vm, cx, op| {
            cx.hint(crate::feedback::Hint::of(cx.get(op.this)));
            cx.put(op.this, operations::coerce_this(vm, cx.get(op.this))?)
        })
    }

    NewScope(cx, _) {
        cx.slowly(|vm, cx, op| {
            let initial = if op.holes.get() { Value::HOLE } else { Value::UNDEFINED };
            cx.put(op.dst, Scope::new(vm, cx.get(op.parent), op.size, initial)?)
        })
    }

    CopyScope(cx, _) { cx.slowly(|vm, cx, op| cx.put(op.dst, Scope::assume(cx.get(op.scope)).copy(vm)?)) }
    GetScoped(cx, op) { cx.give(op.dst, Scope::assume(cx.get(op.scope)).ancestor(op.depth).get(op.index)) }

    SetScoped(cx, op) {
        let scope = Scope::assume(cx.get(op.scope)).ancestor(op.depth);
        cx.store(scope.0, Scope::FIRST_VARIABLE + op.index as usize, cx.get(op.value))
    }

    GetCell(cx, op) { cx.give(op.dst, Binding::assume(cx.get(op.cell)).get()) }

    SetCell(cx, _) {
        cx.slowly(|vm, cx, op| {
            Binding::assume(cx.get(op.cell)).set(vm, cx.get(op.value));
            Ok(())
        })
    }

    CheckInitialized(cx, op) {
        if cx.get(op.src).is_hole() { cx.slowly(|vm, cx, op| Err(cx.feedback.uninitialized(vm, op.name))) } else { cx.next() }
    }

    GetGlobal(cx, op) {
        match cx.feedback.load::<Binding>(op.slot).and_then(|binding| binding.get().present()) {
            Some(value) => cx.give(op.dst, value),
            None => cx.slowly(|vm, cx, op| cx.put(op.dst, cache::load_global(vm, cx.feedback, op.slot, op.name, op.for_typeof.get())?)),
        }
    }

    SetGlobal(cx, op) {
        let value = cx.get(op.value);
        // A binding that is uninitialized or retired expects nothing.
        match cx.feedback.load::<Binding>(op.slot).filter(|binding| binding.expects(value)) {
            Some(binding) => cx.store(binding.0, Binding::VALUE, value),
            None => cx.slowly(|vm, cx, op| match cx.feedback.load::<Binding>(op.slot).filter(|binding| !binding.get().is_hole()) {
                Some(binding) => {
                    binding.set(vm, cx.get(op.value));
                    Ok(())
                }
                None => cache::store_global(vm, cx.feedback, op.slot, op.name, cx.get(op.value)),
            }),
        }
    }
}
