//! The methods that search. Those that `String.prototype` also calls directly take their arguments as a slice.

use super::receiver;
use crate::string::replacement::{Groups, Replacement};
use crate::string::{advance_index, split_limit};
use std::ops::Range;
use windlass_vm::regexp::{Flags, Pattern, RegExp};
use windlass_vm::{Args, Array, Completion, Intrinsic, JsString, List, Object, Result, Value, Vm, key};

fn argument(args: &[Value], index: usize) -> Value {
    args.get(index).copied().unwrap_or(Value::UNDEFINED)
}

/// The checks with which each generic method starts.
#[inline]
pub(super) fn operands(vm: &mut Vm, this: Value, args: &[Value], method: &str) -> Result<(Object, JsString)> {
    Ok((receiver(vm, this, method)?, argument(args, 0).to_string(vm)?))
}

/// What the generic methods learn from the `flags` property.
pub(super) struct Mode {
    pub letters: JsString,
    pub global: bool,
    pub unicode: bool,
    sticky: bool,
}

impl Mode {
    pub fn of(vm: &mut Vm, object: Object) -> Result<Mode> {
        let letters = object.get(vm, key!("flags"))?.to_string(vm)?;
        let units = letters.units(vm)?;
        let has = |letter: u8| units.iter().any(|unit| unit == letter.into());
        Ok(Mode { letters, global: has(b'g'), unicode: has(b'u') || has(b'v'), sticky: has(b'y') })
    }
}

/// `RegExpExec`
pub(super) fn regexp_exec(vm: &mut Vm, object: Object, subject: JsString) -> Result<Option<Object>> {
    if let Some(regexp) = RegExp::untouched(vm, object.into()) {
        return Ok(regexp.exec(vm, subject)?.as_object());
    }
    vm.poll()?;
    let result = match object.get(vm, key!("exec"))?.as_callable() {
        Some(exec) => exec.call(vm, object.into(), &[subject.into()])?,
        None => this_regexp(vm, object.into())?.exec(vm, subject)?,
    };
    if result.is_object() || result.is_null() {
        Ok(result.as_object())
    } else {
        Err(vm.not_a("an object or null", result))
    }
}

/// Gives the text of a result. If that is empty, moves `lastIndex` on so that the next search makes progress.
pub(super) fn step_past(
    vm: &mut Vm,
    object: Object,
    result: Object,
    subject: JsString,
    unicode: bool,
) -> Result<JsString> {
    let text = result.get(vm, 0u32)?.to_string(vm)?;
    if text.is_empty() {
        let index = object.get(vm, key!("lastIndex"))?.to_length(vm)? as usize;
        let next = advance_index(subject.units(vm)?, index, unicode);
        object.set(vm, key!("lastIndex"), next)?;
    }
    Ok(text)
}

/// Visits every match of an untouched global regular expression.
#[inline]
fn each_match(
    vm: &mut Vm,
    regexp: RegExp,
    subject: JsString,
    mut visit: impl FnMut(&mut Vm, Range<usize>) -> Result<()>,
) -> Result<()> {
    regexp.set_last_index(vm, 0)?;
    let (pattern, mut from) = (regexp.pattern(), 0);
    while let Some(range) = pattern.search(vm, subject, from)? {
        from = if range.is_empty() {
            advance_index(subject.units(vm)?, range.end, pattern.flags().is_unicode())
        } else {
            range.end
        };
        visit(vm, range)?;
        vm.poll()?;
    }
    Ok(())
}

#[inline]
fn this_regexp(vm: &mut Vm, this: Value) -> Result<RegExp> {
    RegExp::of(vm, this).ok_or_else(|| vm.incompatible_receiver(this, "RegExp.prototype.exec"))
}

pub fn exec(vm: &mut Vm, this: Value, args: Args) -> Completion {
    let (regexp, subject) = (this_regexp(vm, this)?, args.get(0).to_string(vm)?);
    regexp.exec(vm, subject)
}

pub fn test(vm: &mut Vm, this: Value, args: Args) -> Completion {
    let (object, subject) = operands(vm, this, args.values, "test")?;
    Ok(match RegExp::untouched(vm, this) {
        Some(regexp) => regexp.test(vm, subject)?.into(),
        None => regexp_exec(vm, object, subject)?.is_some().into(),
    })
}

pub fn match_(vm: &mut Vm, this: Value, args: &[Value]) -> Completion {
    let (object, subject) = operands(vm, this, args, "@@match")?;
    let mut texts = List::new();
    if let Some(regexp) = RegExp::untouched(vm, this) {
        if !regexp.pattern().flags().has(Flags::GLOBAL) {
            return regexp.exec(vm, subject);
        }
        each_match(vm, regexp, subject, |vm, range| {
            subject.substring(vm, range).and_then(|text| texts.push(vm, text))
        })?;
    } else {
        let mode = Mode::of(vm, object)?;
        if !mode.global {
            return Ok(regexp_exec(vm, object, subject)?.map_or(Value::NULL, Value::from));
        }
        object.set(vm, key!("lastIndex"), 0)?;
        while let Some(result) = regexp_exec(vm, object, subject)? {
            let text = step_past(vm, object, result, subject, mode.unicode)?;
            texts.push(vm, text)?;
            vm.poll()?;
        }
    }
    Ok(if texts.is_empty() { Value::NULL } else { Array::from_list(vm, texts).into() })
}

pub fn replace(vm: &mut Vm, this: Value, args: &[Value]) -> Completion {
    let (object, subject) = operands(vm, this, args, "@@replace")?;
    let mut replacement = Replacement::new(vm, subject, argument(args, 1))?;
    match RegExp::untouched(vm, this).map(|regexp| (regexp, regexp.pattern())) {
        Some((regexp, pattern)) if pattern.flags().has(Flags::GLOBAL) => {
            each_match(vm, regexp, subject, |vm, range| replacement.add(vm, range, Groups::Searched(pattern)))?;
        }
        Some((regexp, pattern)) => {
            if let Some(range) = regexp.advance(vm, subject)?.and_then(|_| vm.group(0)) {
                replacement.add(vm, range, Groups::Searched(pattern))?;
            }
        }
        None => replace_generically(vm, object, subject, &mut replacement)?,
    }
    replacement.finish(vm)
}

fn replace_generically(vm: &mut Vm, object: Object, subject: JsString, replacement: &mut Replacement) -> Result<()> {
    let mode = Mode::of(vm, object)?;
    if mode.global {
        object.set(vm, key!("lastIndex"), 0)?;
    }
    let mut results = List::new();
    while let Some(result) = regexp_exec(vm, object, subject)? {
        results.push(vm, result)?;
        if !mode.global {
            break;
        }
        step_past(vm, object, result, subject, mode.unicode)?;
        vm.poll()?;
    }
    for result in results.iter().filter_map(|result| result.as_object()) {
        let count = result.length_of_array_like(vm)?;
        let matched = result.get(vm, 0u32)?.to_string(vm)?;
        let position = (result.get(vm, key!("index"))?.to_integer(vm)? as usize).min(subject.len());
        let mut texts = List::from_values(vm, &[matched.into()])?;
        for index in 1..count {
            let capture = result.get(vm, index)?;
            let text = if capture.is_undefined() { capture } else { capture.to_string(vm)?.into() };
            texts.push(vm, text)?;
            vm.poll()?;
        }
        let named = result.get(vm, key!("groups"))?;
        replacement.add(vm, position..position + matched.len(), Groups::Listed { texts: &texts, named })?;
        vm.poll()?;
    }
    Ok(())
}

pub fn search(vm: &mut Vm, this: Value, args: &[Value]) -> Completion {
    let (object, subject) = operands(vm, this, args, "@@search")?;
    if let Some(regexp) = RegExp::untouched(vm, this) {
        return Ok(regexp.pattern().search(vm, subject, 0)?.map_or(Value::from(-1), |range| range.start.into()));
    }
    let previous = object.get(vm, key!("lastIndex"))?;
    if !previous.same_value(vm, 0.into())? {
        object.set(vm, key!("lastIndex"), 0)?;
    }
    let result = regexp_exec(vm, object, subject)?;
    if !object.get(vm, key!("lastIndex"))?.same_value(vm, previous)? {
        object.set(vm, key!("lastIndex"), previous)?;
    }
    result.map_or(Ok(Value::from(-1)), |result| result.get(vm, key!("index")))
}

pub fn split(vm: &mut Vm, this: Value, args: &[Value]) -> Completion {
    let (object, subject) = operands(vm, this, args, "@@split")?;
    let limit = argument(args, 1);
    let pattern = RegExp::untouched(vm, this).map(RegExp::pattern);
    let (splitter, unicode) = match pattern.filter(|pattern| !pattern.flags().has(Flags::STICKY) && !limit.is_object())
    {
        Some(pattern) => (Splitter::Pattern(pattern), pattern.flags().is_unicode()),
        None => {
            let constructor = object.species_constructor(vm, Intrinsic::RegExp)?;
            let mode = Mode::of(vm, object)?;
            let suffix = JsString::new(vm, if mode.sticky { "" } else { "y" })?;
            let letters = mode.letters.concat(vm, suffix)?;
            (Splitter::Sticky(constructor.construct(vm, constructor, &[this, letters.into()])?), mode.unicode)
        }
    };
    let limit = split_limit(vm, limit)?;
    let mut parts = List::new();
    if limit == 0 || subject.is_empty() && splitter.matches_empty(vm)? {
        return Ok(Array::empty(vm).into());
    }
    let (mut start, mut from) = (0, 0);
    while from < subject.len() && parts.len() < limit {
        vm.poll()?;
        match splitter.next(vm, subject, from)? {
            Some((range, _)) if range.start == subject.len() => break,
            Some((range, result)) if range.end != start => {
                let part = subject.substring(vm, start.min(range.start)..range.start)?;
                parts.push(vm, part)?;
                splitter.push_groups(vm, subject, result, &mut parts, limit)?;
                (start, from) = (range.end, range.end);
            }
            _ => from = advance_index(subject.units(vm)?, from, unicode),
        }
    }
    if parts.len() < limit {
        let rest = subject.substring(vm, start..subject.len())?;
        parts.push(vm, rest)?;
    }
    Ok(Array::from_list(vm, parts).into())
}

/// The specification tries a sticky copy at each position. Searching with the original finds the same matches.
#[derive(Clone, Copy)]
enum Splitter {
    Pattern(Pattern),
    Sticky(Object),
}

impl Splitter {
    fn matches_empty(self, vm: &mut Vm) -> Result<bool> {
        Ok(match self {
            Splitter::Pattern(pattern) => pattern.search(vm, JsString::empty(), 0)?.is_some(),
            Splitter::Sticky(object) => regexp_exec(vm, object, JsString::empty())?.is_some(),
        })
    }

    /// A separator at or after `from`, with the result of `exec` if there is one. `None` rules out only `from`.
    #[inline]
    fn next(self, vm: &mut Vm, subject: JsString, from: usize) -> Result<Option<(Range<usize>, Option<Object>)>> {
        match self {
            Splitter::Pattern(pattern) => {
                Ok(Some((pattern.search(vm, subject, from)?.unwrap_or(subject.len()..subject.len()), None)))
            }
            Splitter::Sticky(object) => {
                object.set(vm, key!("lastIndex"), from)?;
                let Some(result) = regexp_exec(vm, object, subject)? else { return Ok(None) };
                let end = (object.get(vm, key!("lastIndex"))?.to_length(vm)? as usize).min(subject.len());
                Ok(Some((from..end, Some(result))))
            }
        }
    }

    #[inline]
    fn push_groups(
        self,
        vm: &mut Vm,
        subject: JsString,
        result: Option<Object>,
        parts: &mut List,
        limit: usize,
    ) -> Result<()> {
        let count = match (self, result) {
            (Splitter::Pattern(pattern), _) => pattern.group_count(vm)?,
            (_, Some(result)) if parts.len() < limit => result.length_of_array_like(vm)? as usize,
            _ => 0,
        };
        for index in (1..count).take(limit - parts.len()) {
            let group = match result {
                Some(result) => result.get(vm, index)?,
                None => vm.group_text(subject, index)?,
            };
            parts.push(vm, group)?;
            vm.poll()?;
        }
        Ok(())
    }
}
