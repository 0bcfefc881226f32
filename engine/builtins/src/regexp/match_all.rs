//! `RegExp.prototype[Symbol.matchAll]` and its iterator.

use super::methods::{Mode, operands, regexp_exec, step_past};
use windlass_vm::regexp::{Flags, RegExp};
use windlass_vm::{Class, Completion, Intrinsic, Member, Object, Result, Spec, Value, Vm, key};

static ITERATOR: Class = Class::new("RegExp String Iterator", 4);

/// The regular expression, or `undefined` once the iterator is done.
const MATCHER: usize = 0;
const SUBJECT: usize = 1;
const GLOBAL: usize = 2;
const UNICODE: usize = 3;

pub(crate) static ITERATOR_PROTOTYPE: Spec =
    Spec::object(&[Member::next(step), Member::tag("RegExp String Iterator")]).inheriting(Intrinsic::IteratorPrototype);

pub fn match_all(vm: &mut Vm, this: Value, args: &[Value]) -> Completion {
    let (object, subject) = operands(vm, this, args, "@@matchAll")?;
    let (matcher, global, unicode) = match RegExp::untouched(vm, this).map(RegExp::pattern) {
        Some(pattern) => {
            (RegExp::new(vm, pattern).object(), pattern.flags().has(Flags::GLOBAL), pattern.flags().is_unicode())
        }
        None => {
            let constructor = object.species_constructor(vm, Intrinsic::RegExp)?;
            let mode = Mode::of(vm, object)?;
            (constructor.construct(vm, constructor, &[this, mode.letters.into()])?, mode.global, mode.unicode)
        }
    };
    let last_index = object.get(vm, key!("lastIndex"))?.to_length(vm)?;
    matcher.set(vm, key!("lastIndex"), last_index)?;
    let internals = [matcher.into(), subject.into(), global.into(), unicode.into()];
    Ok(Object::builtin(vm, &ITERATOR, Intrinsic::RegExpStringIteratorPrototype, &internals).into())
}

fn step(vm: &mut Vm, this: Value) -> Result<Option<Value>> {
    let iterator = this.receiver(vm, &ITERATOR, "%RegExpStringIterator%.prototype.next")?;
    let (Some(matcher), Some(subject)) =
        (iterator.internal(MATCHER).as_object(), iterator.internal(SUBJECT).as_string())
    else {
        return Ok(None);
    };
    let result = regexp_exec(vm, matcher, subject)?;
    match result {
        Some(result) if iterator.internal(GLOBAL).is_truthy() => {
            step_past(vm, matcher, result, subject, iterator.internal(UNICODE).is_truthy())?;
        }
        _ => iterator.set_internal(vm, MATCHER, Value::UNDEFINED),
    }
    Ok(result.map(Value::from))
}
