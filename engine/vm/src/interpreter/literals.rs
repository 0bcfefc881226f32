//! Instructions that make objects.

use super::dispatch::prelude::*;
use crate::arguments::new_arguments;
use crate::{Array, Closure, operations};

handlers! {
    NewArguments(cx, _) { cx.slowly(|vm, cx, op| cx.put(op.dst, new_arguments(vm, cx.frame.callee(), cx.frame.arguments())?)) }

    NewRest(cx, _) {
        cx.slowly(|vm, cx, op| cx.put(op.dst, Array::from_values(vm, cx.frame.arguments().get(op.skip.into()..).unwrap_or_default())?))
    }

    NewObject(cx, _) {
        cx.slowly(|vm, cx, op| cx.put(op.dst, cx.site(op.cache).new_object(vm, op.keys, cx.frame.values(op.values), op.spare)))
    }

    CloneObject(cx, _) { cx.slowly(|vm, cx, op| cx.put(op.dst, cx.site(op.cache).clone_object(vm, cx.get(op.src))?)) }
    NewArray(cx, _) { cx.slowly(|vm, cx, op| cx.put(op.dst, Array::from_values(vm, cx.frame.values(op.values))?)) }
    Append(cx, _) { cx.slowly(|vm, cx, op| Array::assume(cx.get(op.array)).push(vm, cx.get(op.value))) }

    AppendSpread(cx, _) {
        cx.slowly(|vm, cx, op| {
            operations::append_spread(vm, Array::assume(cx.get(op.array)), cx.get(op.iterable), |_| (cx.feedback, cx.offset()))
        })
    }

    NewClosure(cx, _) {
        cx.slowly(|vm, cx, op| {
            let info = cx.feedback.inner_function(vm, op.function, op.slot);
            cx.put(op.dst, Closure::new(vm, info, cx.get(op.scope)))
        })
    }
}
