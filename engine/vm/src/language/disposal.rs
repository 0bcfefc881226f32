//! `using` and `await using`. A scope's resources are an array that no script sees: the state of the disposal, then
//! three values for each resource. The loop over them is bytecode, because it may have to `await`.

use super::integer;
use crate::object::Attributes;
use crate::{Array, ArrayFlags, CellType, Completion, Intrinsic, Object, Promise, Result, Value, Vm, key};

const STATE: usize = 0;
/// The states: an `await using` of null or undefined is owed one `await`, unless there has been any other.
const NOTHING_OWED: u8 = 0;
const AWAIT_OWED: u8 = 1;
const AWAITED: u8 = 2;

/// How a resource is disposed of.
const SYNC: u8 = 0;
const ASYNC: u8 = 1;
/// `await using` of something that has only `Symbol.dispose`, whose result is not awaited.
const SYNC_AS_ASYNC: u8 = 2;

pub fn add_resource(vm: &mut Vm, resources: Value, value: Value, is_async: Value) -> Completion {
    let (list, is_async) = (Array::assume(resources), is_async.is_truthy());
    let (method, how) = match value {
        Value::NULL | Value::UNDEFINED if is_async => (Value::UNDEFINED, ASYNC),
        Value::NULL | Value::UNDEFINED => return Ok(value),
        _ if !value.is_object() => return Err(vm.type_error("An object is expected with `using` declarations")),
        _ => match if is_async { value.get_method(vm, key!("@@asyncDispose"))? } else { None } {
            Some(method) => (method.into(), ASYNC),
            None => match value.get_method(vm, key!("@@dispose"))? {
                Some(method) => (method.into(), if is_async { SYNC_AS_ASYNC } else { SYNC }),
                None if is_async => return Err(vm.type_error("Symbol(Symbol.asyncDispose) is not a function")),
                None => return Err(vm.type_error("Symbol(Symbol.dispose) is not a function")),
            },
        },
    };
    push(vm, list, [value, method, how.into()]).map(|()| value)
}

/// Adds a function to call with no receiver.
pub fn add_callback(vm: &mut Vm, resources: Value, callback: Object, is_async: bool) -> Result<()> {
    push(vm, Array::assume(resources), [Value::UNDEFINED, callback.into(), if is_async { ASYNC } else { SYNC }.into()])
}

fn push(vm: &mut Vm, list: Array, resource: [Value; 3]) -> Result<()> {
    if list.is_empty() {
        list.push(vm, NOTHING_OWED)?;
    }
    list.extend(vm, &resource, ArrayFlags::of_all(&resource))
}

pub fn dispose_next(vm: &mut Vm, resources: Value) -> Completion {
    let list = Array::assume(resources);
    let Some((&state, rest)) = list.values().split_first() else { return Ok(Value::HOLE) };
    let (state, newest) = (integer(state) as u8, rest.last_chunk().copied());
    let set_state = |vm: &mut Vm, state: u8| list.set(vm, STATE, state.into());
    if state == AWAIT_OWED && newest.is_none_or(|[_, _, how]| how == SYNC.into()) {
        set_state(vm, NOTHING_OWED);
        return Ok(Value::UNDEFINED);
    }
    let Some([value, method, how]) = newest else { return Ok(Value::HOLE) };
    list.resize(vm, list.len() - 3)?;
    let Some(method) = method.as_object() else {
        set_state(vm, state.max(AWAIT_OWED));
        return Ok(resources);
    };
    let result = method.call(vm, value, &[]);
    let awaited = match integer(how) as u8 {
        SYNC => return result.map(|_| resources),
        ASYNC => result?,
        _ => {
            let (outcome, promise) = (vm.outcome_of(result)?, Promise::new(vm));
            promise.settle(vm, outcome.map(|_| Value::UNDEFINED)).map(|()| promise.into())?
        }
    };
    set_state(vm, AWAITED);
    Ok(awaited)
}

pub fn suppress_error(vm: &mut Vm, earlier: Value, error: Value) -> Completion {
    let Some(suppressed) = earlier.present() else { return Ok(error) };
    let prototype = vm.intrinsic(Intrinsic::SuppressedErrorPrototype);
    let combined = vm.new_error(prototype, None)?;
    combined.put(vm, key!("error"), error, Attributes::HIDDEN)?;
    combined.put(vm, key!("suppressed"), suppressed, Attributes::HIDDEN)?;
    Ok(combined.into())
}
