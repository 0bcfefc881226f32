//! `RegExp.$1` and its kin. A search notes only its pattern, subject and start; reading one of these repeats it.

use std::ops::Range;
use windlass_vm::{Args, Completion, Intrinsic, JsString, Result, Value, Vm};

fn require_constructor(vm: &mut Vm, this: Value) -> Result<()> {
    if vm.is_intrinsic(this, Intrinsic::RegExp) { Ok(()) } else { Err(vm.not_a("the RegExp constructor", this)) }
}

/// Picks a part of the latest subject, given the number of groups and the subject's length.
type Part = fn(&Vm, usize, usize) -> Option<Range<usize>>;

fn last_match(vm: &mut Vm, this: Value, part: Part) -> Completion {
    require_constructor(vm, this)?;
    let Some((pattern, subject)) = vm.repeat_last_match()? else { return Ok(JsString::empty().into()) };
    let groups = pattern.group_count(vm)?;
    let range = part(vm, groups, subject.len()).unwrap_or_default();
    Ok(subject.substring(vm, range)?.into())
}

pub fn group<const INDEX: usize>(vm: &mut Vm, this: Value, _: Args) -> Completion {
    last_match(vm, this, |vm, groups, _| (INDEX < groups).then(|| vm.group(INDEX))?)
}

pub fn last_paren(vm: &mut Vm, this: Value, _: Args) -> Completion {
    last_match(vm, this, |vm, groups, _| vm.group(groups - 1).filter(|_| groups > 1))
}

pub fn left_context(vm: &mut Vm, this: Value, _: Args) -> Completion {
    last_match(vm, this, |vm, _, _| Some(0..vm.group(0)?.start))
}

pub fn right_context(vm: &mut Vm, this: Value, _: Args) -> Completion {
    last_match(vm, this, |vm, _, length| Some(vm.group(0)?.end..length))
}

pub fn input(vm: &mut Vm, this: Value, _: Args) -> Completion {
    require_constructor(vm, this)?;
    Ok(vm.regexp_input().into())
}

pub fn set_input(vm: &mut Vm, this: Value, args: Args) -> Completion {
    require_constructor(vm, this)?;
    let input = args.get(0).to_string(vm)?;
    vm.set_regexp_input(input);
    Ok(Value::UNDEFINED)
}
