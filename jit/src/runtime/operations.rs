//! The table of helpers. Each gets the runtime and up to five words. One that gives two results writes the second to
//! the address that it is given.

use super::Helper;
use crate::ir::Regions;
use windlass_bytecode::{Cache, ConstantId, RuntimeFunction, Slot};
use windlass_vm::cache::{self, Access, Site};
use windlass_vm::collection::Collection;
use windlass_vm::coroutine::Coroutine;
use windlass_vm::operators::{Binary, Comparison, Unary};
use windlass_vm::promise::{Promise, awaiting};
use windlass_vm::*;

/// Any script may run, or code may be invalidated.
const SCRIPT: (Regions, bool) = (Regions::SCRIPT, true);
/// May collect or throw, but changes nothing that a script can see.
const COLLECTS: (Regions, bool) = (Regions::empty(), true);
/// Adds or removes entries of a map or a set.
const EDITS: (Regions, bool) = (Regions::ENTRIES.union(Regions::ELEMENTS), true);
const QUIET: (Regions, bool) = (Regions::empty(), false);

macro_rules! helpers {
    ($($(#[$doc:meta])* $name:ident: $effects:expr, |$vm:pat_param $(, $parameter:ident: $type:ty)*| $body:expr;)*) => {$(
        $(#[$doc])*
        pub static $name: Helper = {
            #[allow(clippy::needless_question_mark, reason = "every body is converted alike")]
            extern "C" fn function($vm: &mut Vm $(, $parameter: $type)*) -> Completion {
                Ok(Outcome::value($body))
            }
            Helper { name: stringify!($name), function: function as *const (), writes: $effects.0, may_throw: $effects.1 }
        };
    )*};
}

trait Outcome {
    fn value(self) -> Value;
}

macro_rules! outcomes {
    ($($type:ty),*) => {$(
        impl Outcome for $type {
            #[inline(always)]
            fn value(self) -> Value {
                self.into()
            }
        }
    )*};
}
outcomes!(Value, bool, i32, f64, Object, Array, JsString, Scope, Closure, Cell, usize, Promise);

impl Outcome for () {
    fn value(self) -> Value {
        Value::UNDEFINED
    }
}

/// The address of a list that compiled code passes along with its length.
#[derive(Clone, Copy)]
#[repr(transparent)]
struct Listed(*const Value);

impl Listed {
    fn take<'a>(self, count: usize) -> &'a [Value] {
        // SAFETY: the list lies in the caller's frame.
        if count == 0 { &[] } else { unsafe { std::slice::from_raw_parts(self.0, count) } }
    }
}

fn site(feedback: Feedback, cache: u32) -> Site {
    Site::new(feedback, Cache(cache))
}

/// Throws about the callee of the instruction that is calling out.
#[cold]
fn callee_is_not(vm: &mut Vm, what: &str, callee: Value) -> Throw {
    let (feedback, offset) = vm.calling_instruction();
    feedback.subject_is_not(vm, offset, what, callee)
}

#[inline(always)]
fn call(vm: &mut Vm, callee: Value, this: Value, arguments: &[Value]) -> Completion {
    callee.as_callable().ok_or_else(|| callee_is_not(vm, "a function", callee))?.call(vm, this, arguments)
}

fn construct(vm: &mut Vm, callee: Value, new_target: Value, arguments: &[Value]) -> Result<Object> {
    let constructor = callee.as_constructor(vm).ok_or_else(|| callee_is_not(vm, "a constructor", callee))?;
    constructor.construct(vm, Object::assume(new_target), arguments)
}

fn spread<'a>(vm: &mut Vm, array: Array) -> Result<&'a [Value]> {
    vm.check_argument_count(array.len()).map(|()| array.values())
}

type Second<'a> = &'a mut std::mem::MaybeUninit<Value>;

helpers! {
    ATTEND: COLLECTS, |vm| vm.attend_or_overflow()?;
    STAYED_HOT: SCRIPT, |vm, callee: Closure, runs: i32| vm.note_still_hot(callee, runs);
    ALLOCATE: QUIET, |vm, kind: Kind, tag: u32, words: usize| vm.alloc_slow(kind, tag, words);
    // SAFETY: compiled code has just stored a pointer to this slot of this old cell.
    BARRIER: QUIET, |vm, owner: Cell, slot: *mut u64| unsafe { vm.heap.barrier_slow(owner.0, slot, slot.read()) };
    SHAPE_BARRIER: QUIET, |vm, object: Cell| vm.heap.shape_changed(object.0);
    GROW_STORAGE: (Regions::STORAGE, false), |vm, object: Object, words: usize| object.own_storage(vm, words);
    GROW_ARRAY: (Regions::SLOTS, true), |vm, array: Array| array.reserve(vm, array.len() + 1)?;

    THROW: COLLECTS, |vm, exception: Value| Err::<(), _>(vm.throw(exception))?;
    CATCH: COLLECTS, |vm| vm.catch(Throw)?;
    UNINITIALIZED: SCRIPT, |vm, feedback: Feedback, name: u32| Err::<(), _>(feedback.uninitialized(vm, ConstantId(name)))?;

    IS_TRUTHY: QUIET, |_, value: Value| value.is_truthy();
    TYPE_OF: QUIET, |_, value: Value| convert::type_text(value.type_name()).string();
    TRUNCATE: QUIET, |_, bits: u64| number::to_int32(f64::from_bits(bits));
    REMAINDER: QUIET, |_, left: u64, right: u64| number::remainder(f64::from_bits(left), f64::from_bits(right));
    RANDOM: QUIET, |vm| vm.random.draw();
    BINARY: SCRIPT, |vm, op: Binary, left: Value, right: Value| op.apply(vm, left, right)?;
    UNARY: SCRIPT, |vm, op: Unary, operand: Value| op.apply(vm, operand)?;
    COMPARE: SCRIPT, |vm, op: Comparison, left: Value, right: Value| op.apply(vm, left, right)?;
    COMPARE_STRINGS: COLLECTS, |vm, left: JsString, right: JsString| left.compare(vm, right)? as i32;
    STRICTLY_EQUALS: COLLECTS, |vm, left: Value, right: Value| left.strictly_equals(vm, right)?;
    TO_STRING: SCRIPT, |vm, value: Value| value.to_string(vm)?;
    ADDEND_TO_STRING: SCRIPT, |vm, value: Value| operations::addend_to_string(vm, value)?;
    PRIMITIVE_TO_STRING: COLLECTS, |vm, value: Value| value.to_string(vm)?;
    STRING_TO_NUMBER: COLLECTS, |vm, string: Value| string.to_number(vm)?;
    TO_KEY: SCRIPT, |vm, key: Value, object: Value| operations::to_key(vm, key, object)?;
    COERCE_THIS: SCRIPT, |vm, this: Value| operations::coerce_this(vm, this)?;

    CONSTANT: COLLECTS, |vm, feedback: Feedback, id: u32, slot: u32| feedback.constant(vm, ConstantId(id), Slot(slot))?;
    CONCAT: COLLECTS, |vm, left: JsString, right: JsString| left.concat(vm, right)?;
    JOIN: COLLECTS, |vm, count: usize, parts: Listed| JsString::join(vm, parts.take(count))?;
    /// The positions are int32s, in order and in bounds.
    SUBSTRING: COLLECTS, |vm, string: JsString, start: u32, end: u32| string.substring(vm, start as usize..end as usize)?;
    HAS_AT: COLLECTS, |vm, string: JsString, part: JsString, start: u32| string.has_at(vm, part, start as usize)?;
    CHAR_CODE: COLLECTS, |vm, string: JsString, index: usize| i32::from(string.units(vm)?.at(index));
    CHAR_STRING: QUIET, |vm, unit: u64| JsString::from_unit(vm, unit as u16);

    NEW_ARGUMENTS: SCRIPT, |vm, callee: Closure, count: usize, all: Listed| arguments::new_arguments(vm, callee, all.take(count))?;
    NEW_ARRAY: COLLECTS, |vm, skip: usize, count: usize, all: Listed| {
        Array::from_values(vm, all.take(count).get(skip..).unwrap_or_default())?
    };
    ROOM_FOR: COLLECTS, |vm, array: Array| vm.room_for(array)?;
    NEW_SCOPE: COLLECTS, |vm, parent: Value, size: u32, initial: Value| Scope::new(vm, parent, size, initial)?;
    COPY_SCOPE: COLLECTS, |vm, scope: Scope| scope.copy(vm)?;
    INSTANTIATE: QUIET, |vm, shape: Shape| {
        shape.count_trial();
        Object::with_shape(vm, shape)
    };
    NEW_CLOSURE: SCRIPT, |vm, info: FunctionInfo, scope: Value| Closure::new(vm, info, scope);
    NEW_OBJECT: SCRIPT, |vm, feedback: Feedback, cache: u32, keys: u64, count: usize, values: Listed| {
        site(feedback, cache).new_object(vm, ConstantId(keys as u32), values.take(count), (keys >> 32) as u16)
    };
    CLONE_OBJECT: SCRIPT, |vm, feedback: Feedback, cache: u32, source: Value| site(feedback, cache).clone_object(vm, source)?;
    APPEND: SCRIPT, |vm, array: Array, value: Value| array.push(vm, value)?;
    APPEND_SPREAD: SCRIPT, |vm, array: Array, iterable: Value| operations::append_spread(vm, array, iterable, Vm::calling_instruction)?;

    SET_BINDING: SCRIPT, |vm, binding: Binding, value: Value| binding.set(vm, value);
    LOAD_GLOBAL: SCRIPT, |vm, feedback: Feedback, slot: u32, name: u32, for_typeof: u32| {
        cache::load_global(vm, feedback, Slot(slot), ConstantId(name), for_typeof != 0)?
    };
    STORE_GLOBAL: SCRIPT, |vm, feedback: Feedback, slot: u32, name: u32, value: Value| {
        cache::store_global(vm, feedback, Slot(slot), ConstantId(name), value)?
    };
    LOAD_NAMED: SCRIPT, |vm, feedback: Feedback, cache: u32, object: Value, key: Key, receiver: Value| {
        site(feedback, cache).load_named(vm, object, key, receiver)?
    };
    STORE_NAMED: SCRIPT, |vm, feedback: Feedback, cache: u32, object: Value, key: Key, value: Value| {
        site(feedback, cache).store_named(vm, object, key, value)?
    };
    DEFINE_NAMED: SCRIPT, |vm, feedback: Feedback, cache: u32, object: Value, key: Key, value: Value| {
        site(feedback, cache).define_named(vm, object, key, value)?
    };
    LOAD_KEYED: SCRIPT, |vm, feedback: Feedback, cache: u32, object: Value, key: Value| {
        site(feedback, cache).load_keyed(vm, object, key)?
    };
    STORE_KEYED: SCRIPT, |vm, feedback: Feedback, cache: u32, object: Value, key: Value, value: Value| {
        site(feedback, cache).write_keyed(vm, Access::Store, object, key, value)?
    };
    DEFINE_KEYED: SCRIPT, |vm, feedback: Feedback, cache: u32, object: Value, key: Value, value: Value| {
        site(feedback, cache).write_keyed(vm, Access::Define, object, key, value)?
    };
    HAS_KEYED: SCRIPT, |vm, feedback: Feedback, cache: u32, object: Value, key: Value| {
        site(feedback, cache).has_keyed(vm, object, key)?
    };
    LOAD_PRIVATE: SCRIPT, |vm, feedback: Feedback, cache: u32, object: Value, key: Value| {
        site(feedback, cache).load_private(vm, object, key)?
    };
    STORE_PRIVATE: SCRIPT, |vm, feedback: Feedback, cache: u32, object: Value, key: Value, value: Value| {
        site(feedback, cache).store_private(vm, object, key, value)?
    };
    DEFINE_PRIVATE: SCRIPT, |vm, feedback: Feedback, cache: u32, object: Value, key: Value, value: Value| {
        site(feedback, cache).define_private(vm, object, key, value)?
    };
    INSTANCE_OF: SCRIPT, |vm, feedback: Feedback, cache: u32, value: Value, constructor: Value| {
        site(feedback, cache).instance_of(vm, value, constructor)?
    };
    DELETE: SCRIPT, |vm, object: Value, key: Value, strict: u32| operations::delete(vm, object, key, strict != 0)?;

    CALL: SCRIPT, |vm, callee: Value, this: Value, count: usize, all: Listed| call(vm, callee, this, all.take(count))?;
    /// The compiled caller has checked the stack.
    CALL_NATIVE: SCRIPT, |vm, callee: NativeFunction, this: Value, count: usize, all: Listed| {
        (callee.native().call)(vm, this, &Arguments { values: all.take(count), callee: Object::wrap(callee.cell()) })?
    };
    CALL_SPREAD: SCRIPT, |vm, callee: Value, this: Value, array: Array| {
        spread(vm, array).and_then(|all| call(vm, callee, this, all))?
    };
    CONSTRUCT: SCRIPT, |vm, callee: Value, new_target: Value, count: usize, all: Listed| {
        construct(vm, callee, new_target, all.take(count))?
    };
    CONSTRUCT_SPREAD: SCRIPT, |vm, callee: Value, new_target: Value, array: Array| {
        spread(vm, array).and_then(|all| construct(vm, callee, new_target, all))?
    };
    RUNTIME: SCRIPT, |vm, function: RuntimeFunction, count: usize, all: Listed| language::call(vm, function, all.take(count))?;

    ITERATOR_METHOD: SCRIPT, |vm, feedback: Feedback, cache: u32, iterable: Value| {
                site(feedback, cache).iterator_method(vm, iterable, |vm| vm.calling_instruction().1)?
    };
    NEXT_METHOD: SCRIPT, |vm, feedback: Feedback, cache: u32, iterator: Value| site(feedback, cache).next_method(vm, iterator)?;
    /// Gives the hole at the end.
    STEP_ITERATOR: SCRIPT, |vm, iterator: Object, next: Value, advanced: Second| {
        let mut record = IteratorRecord { iterator, next };
        let value = record.step(vm)?;
        advanced.write(record.next);
        value.unwrap_or(Value::HOLE)
    };
    CLOSE_ITERATOR: SCRIPT, |vm, iterator: Object, next: Value, quiet: u32| {
        let record = IteratorRecord { iterator, next };
        if quiet != 0 { record.close_quietly(vm)? } else { record.close(vm)? }
    };
    OPEN_FOR_IN: SCRIPT, |vm, source: Value, keys: Second| {
        let opened = operations::open_for_in(vm, source)?;
        keys.write(opened.1.into());
        opened.0
    };
    /// Gives the hole at the end.
    STEP_FOR_IN: SCRIPT, |vm, object: Value, keys: Slots, index: u32, advanced: Second| {
        let (key, index) = operations::step_for_in(vm, object, keys, index as usize)?.unwrap_or((Value::HOLE, keys.len()));
        advanced.write(index.into());
        key
    };
    NEW_COROUTINE: SCRIPT, |vm, callee: Closure| Coroutine::new(vm, callee)?.0;
    GROW_COROUTINE: (Regions::INTERNAL, true), |vm, coroutine: Object, count: usize| {
        Coroutine(coroutine).make_room(vm, count)?
    };
    /// Gives the hole at the end.
    STEP_GENERATOR: SCRIPT, |vm, generator: Object| Coroutine(generator).step(vm)?.unwrap_or(Value::HOLE);
    AWAIT: SCRIPT, |vm, coroutine: Object, value: Value| awaiting::await_value(vm, Coroutine(coroutine), value)?;
    NEW_RESOLVED: SCRIPT, |vm, value: Value| Promise::resolved(vm, value)?;
    RESOLVE: SCRIPT, |vm, promise: Promise, value: Value| promise.resolve(vm, value).map(|()| promise)?;

    /// Gives the word at which the entry starts, or -1.
    FIND: COLLECTS, |vm, table: Table, key: Value| table.find_key(vm, key)?.map_or(-1, |at| table.entry_word(at) as i32);
    MAP_SET: EDITS, |vm, map: Collection, key: Value, value: Value| map.set(vm, key, value)?;
    SET_ADD: EDITS, |vm, set: Collection, key: Value| set.add(vm, key)?;
    COLLECTION_DELETE: EDITS, |vm, collection: Collection, key: Value| collection.delete(vm, key)?;
    FIRST_ENTRY: QUIET, |_, collection: Collection| collection.cursor().position;
    /// Gives the table that has the next entry, or the hole.
    SEEK: (Regions::INTERNAL, false), |_, table: Table, position: Value, entry: Second| {
        let found = table.seek(position.bits() as u32 as usize);
        entry.write(found.map_or(0, |(_, entry)| entry).into());
        found.map_or(Value::HOLE, |(table, _)| table.into())
    };
}
