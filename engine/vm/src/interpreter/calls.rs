//! Calls and returns. A call of an interpreted function pushes its frame and jumps to its first instruction.

use super::RESERVED_WORDS;
use super::dispatch::dispatch;
use super::dispatch::prelude::*;
use crate::feedback::Hint;
use crate::frame::{CallKind, Link};
use crate::tier::{Start, Tiering};
use crate::{Array, Cell, Closure, Kind, Object, Result};
use windlass_bytecode::{FunctionKind, Op, Register, Registers};

/// Calls any function from the running frame, which goes on with the result in `dst` when the call is over.
#[inline]
pub(super) fn call_slowly(
    vm: &mut Vm,
    callee: Object,
    this: Value,
    arguments: &[Value],
    dst: Register,
    kind: CallKind,
) -> Result<()> {
    let result = match Value::from(callee).cast::<Closure>() {
        Some(closure) if closure.info().code().is_some() => closure.call(vm, this, arguments)?,
        Some(closure) => return push_call(vm, closure, this, arguments, dst, kind),
        None => callee.call_builtin(vm, this, arguments)?,
    };
    if kind != CallKind::Setter {
        vm.frame.set(dst, if kind == CallKind::Construct && !result.is_object() { this } else { result });
    }
    Ok(())
}

#[inline(never)]
fn push_call(
    vm: &mut Vm,
    callee: Closure,
    this: Value,
    arguments: &[Value],
    dst: Register,
    kind: CallKind,
) -> Result<()> {
    vm.poll()?;
    let feedback = callee.info().feedback(vm)?;
    if feedback.spend(Tiering::CALL_COST) {
        vm.note_hot(feedback, callee.into(), Start::Call);
    }
    let link = Link { argument_count: arguments.len() as u32, dst, kind };
    vm.push(callee, feedback, this, arguments, link, RESERVED_WORDS).map(drop)
}

/// The operands with which all calls start. In a `Construct`, `this` is `new.target`.
type Common = op::Call0;

impl<T: Op> Cx<T> {
    #[inline(always)]
    fn common<'a>(self) -> &'a Common {
        Cx::<Common>::new(self.pc, self.frame, self.vm, self.feedback).operands()
    }
}

/// Pushes the frame of a call that the profile expects, to a function that is interpreted and not yet hot. `pass`
/// copies the `count` arguments to the address that it is given.
#[inline(always)]
fn push_quickly<T: Op>(
    cx: Cx<T>,
    kind: CallKind,
    count: usize,
    pass: impl FnOnce(*mut Value),
) -> Option<(Frame, Feedback)> {
    let op = cx.common();
    let (vm, callee) = (cx.vm(), cx.get(op.callee).cast::<Closure>()?);
    let (feedback, frame) = (callee.info().interpreted()?, cx.frame.next(cx.feedback));
    let budget = feedback.head().budget - Tiering::CALL_COST;
    if budget < 0
        || vm.needs_attention()
        || !frame.fits(vm, feedback, count, RESERVED_WORDS)
        || !cx.site(op.cache).count_expected_call(callee.info().into())
    {
        return None;
    }
    let this = if kind == CallKind::Call {
        cx.get(op.this)
    } else {
        instantiate_quickly(vm, callee, feedback, cx.get(op.this))?
    };
    feedback.head().budget = budget;
    cx.frame.header().pc = cx.following();
    let first = frame.0.wrapping_add(Register::FIRST_PARAMETER.index());
    pass(first);
    // SAFETY: the frame fits.
    unsafe { write_values(first, count..feedback.head().parameters.into(), |_| Value::UNDEFINED) };
    let link = Link { argument_count: count as u32, dst: op.dst, kind };
    frame.begin(vm, callee, feedback, this, link);
    Some((frame, feedback))
}

/// The common case of [`Closure::begin_construct`].
#[inline(always)]
fn instantiate_quickly(vm: &mut Vm, callee: Closure, feedback: Feedback, new_target: Value) -> Option<Value> {
    let shape = new_target.cast::<Closure>()?.known_instance_shape().filter(|shape| shape.is_settled())?;
    let this = match callee.info().function().kind {
        _ if !callee.info().is_constructor() => return None,
        FunctionKind::DerivedConstructor => Value::HOLE,
        _ => {
            let words = Object::FIRST_INTERNAL + shape.inline_capacity();
            let cell = Cell(vm.heap.try_bump(shape.id(), Kind::Object as u8, words)?);
            cell.init(Object::STORAGE, Object::empty_storage());
            // SAFETY: the words belong to the new object.
            unsafe { write_values(cell.word(0).cast(), Object::FIRST_INTERNAL..words, |_| Value::UNDEFINED) };
            cell.into()
        }
    };
    if feedback.body().uses_new_target {
        vm.new_target = new_target;
    }
    Some(this)
}

/// Ends a call or a `new` whose arguments are in consecutive registers.
#[inline(always)]
fn with_registers<T: Op>(
    cx: Cx<T>,
    kind: CallKind,
    arguments: Registers,
    slowly: impl FnOnce(&mut Vm, Cx<T>, &T) -> Result<()>,
) -> Step {
    let arguments = cx.frame.values(arguments);
    // SAFETY: the new frame has room for the arguments.
    let pass = |first| unsafe { write_values(first, 0..arguments.len(), |at| *arguments.get_unchecked(at)) };
    match push_quickly(cx, kind, arguments.len(), pass) {
        Some((frame, feedback)) => dispatch(feedback.head().code, frame, cx.vm, feedback),
        None => cx.slowly(slowly),
    }
}

#[inline(always)]
fn call<T: Op>(vm: &mut Vm, cx: Cx<T>, arguments: &[Value]) -> Result<()> {
    let op = cx.common();
    let Some(callee) = cx.get(op.callee).as_callable() else {
        return Err(cx.feedback.subject_is_not(vm, cx.offset(), "a function", cx.get(op.callee)));
    };
    cx.site(op.cache).count_call(vm, callee);
    cx.hint(Hint::of_arguments(arguments));
    call_slowly(vm, callee, cx.get(op.this), arguments, op.dst, CallKind::Call)
}

#[inline(always)]
fn construct<T: Op>(vm: &mut Vm, cx: Cx<T>, arguments: &[Value]) -> Result<()> {
    let op = cx.common();
    let Some(callee) = cx.get(op.callee).as_constructor(vm) else {
        return Err(cx.feedback.subject_is_not(vm, cx.offset(), "a constructor", cx.get(op.callee)));
    };
    cx.site(op.cache).count_call(vm, callee);
    let new_target = Object::assume(cx.get(op.this));
    match Value::from(callee).cast::<Closure>() {
        Some(closure) => {
            let this = closure.begin_construct(vm, new_target)?;
            call_slowly(vm, callee, this, arguments, op.dst, CallKind::Construct)
        }
        None => cx.put(op.dst, callee.construct(vm, new_target, arguments)?),
    }
}

fn spread<'a>(vm: &mut Vm, array: Value) -> Result<&'a [Value]> {
    let values = Array::assume(array).values();
    vm.check_argument_count(values.len()).map(|()| values)
}

macro_rules! calls {
    ($($name:ident($($argument:ident),*),)*) => {handlers! {$(
        $name(cx, _op) {
            let count = <[&str]>::len(&[$(stringify!($argument)),*]);
            let pass = |first: *mut Value| {
                let arguments: [Register; _] = [$(_op.$argument),*];
                // SAFETY: the new frame has room for the arguments.
                arguments.iter().enumerate().for_each(|(index, &from)| unsafe { first.add(index).write(cx.get(from)) });
            };
            match push_quickly(cx, CallKind::Call, count, pass) {
                Some((frame, feedback)) => dispatch(feedback.head().code, frame, cx.vm, feedback),
                None => cx.slowly(|vm, cx, _op| call(vm, cx, &[$(cx.get(_op.$argument)),*])),
            }
        }
    )*}};
}

calls! {
    Call0(),
    Call1(first),
    Call2(first, second),
    Call3(first, second, third),
}

handlers! {
    Call(cx, op) {
        with_registers(cx, CallKind::Call, op.arguments, |vm, cx, op| call(vm, cx, cx.frame.values(op.arguments)))
    }

    CallSpread(cx, _) { cx.slowly(|vm, cx, op| spread(vm, cx.get(op.arguments)).and_then(|all| call(vm, cx, all))) }

    Construct(cx, op) {
        with_registers(cx, CallKind::Construct, op.arguments, |vm, cx, op| construct(vm, cx, cx.frame.values(op.arguments)))
    }

    ConstructSpread(cx, _) {
        cx.slowly(|vm, cx, op| {
            spread(vm, cx.get(op.arguments)).and_then(|all| construct(vm, cx, all))
        })
    }

    CallRuntime(cx, _) {
        cx.slowly(|vm, cx, op| cx.put(op.dst, crate::language::call(vm, op.function, cx.frame.values(op.arguments))?))
    }

    Return(cx, op) {
        let (caller, link) = (cx.frame.header().caller, &cx.frame.header().link);
        if link.kind == CallKind::Call {
            caller.set(link.dst, cx.get(op.src));
            cx.vm().frame = caller;
            return dispatch(caller.header().pc, caller, cx.vm, caller.feedback());
        }
        cx.otherwise(|cx, op| match (super::leave(cx.vm(), Ok(cx.get(op.src))), cx.vm().frame) {
            (Step::RESUME, caller) => dispatch(caller.header().pc, caller, cx.vm, caller.feedback()),
            (result, _) => result,
        })
    }

    Throw(cx, _) { cx.slowly(|vm, cx, op| Err(vm.throw_here(cx.get(op.src)))) }
}
