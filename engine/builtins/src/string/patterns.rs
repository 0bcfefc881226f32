//! The methods that take a pattern: a string, or an object that does the work through a well-known symbol.

use super::replacement::{Groups, Replacement};
use super::require_coercible;
use super::search::Search;
use crate::regexp::{self, is_regexp, methods};
use windlass_vm::regexp::{Flags, RegExp};
use windlass_vm::{Args, Array, Completion, JsString, Key, List, Result, Value, Vm, key};

const TYPICAL_PARTS: usize = 8;

type Method = fn(&mut Vm, Value, &[Value]) -> Completion;

/// Calls the method `key` of `pattern`, if it has one. `original` is what `RegExp.prototype` has there.
#[inline]
fn delegate(vm: &mut Vm, pattern: Value, key: Key, original: Method, args: &[Value]) -> Result<Option<Value>> {
    if RegExp::untouched(vm, pattern).is_some() {
        return original(vm, pattern, args).map(Some);
    }
    let method = if pattern.is_object() { pattern.get_method(vm, key)? } else { None };
    method.map(|method| method.call(vm, pattern, args)).transpose()
}

/// Like [`delegate`], making a regular expression of any other pattern.
#[inline]
fn match_with(vm: &mut Vm, this: Value, pattern: Value, key: Key, original: Method, flags: Value) -> Completion {
    if let Some(result) = delegate(vm, pattern, key, original, &[this])? {
        return Ok(result);
    }
    let subject = this.to_string(vm)?;
    let pattern = regexp::parse(vm, pattern, flags)?;
    Value::from(RegExp::new(vm, pattern)).invoke(vm, key, &[subject.into()])
}

fn require_global(vm: &mut Vm, pattern: Value, method: &str) -> Result<()> {
    let is_global = match RegExp::untouched(vm, pattern) {
        Some(regexp) => regexp.pattern().flags().has(Flags::GLOBAL),
        None if is_regexp(vm, pattern)? => {
            let flags = pattern.get(vm, key!("flags"))?;
            !flags.is_nullish() && flags.to_string(vm)?.units(vm)?.position(vm, |unit| unit == b'g'.into())?.is_some()
        }
        None => true,
    };
    if is_global { Ok(()) } else { Err(vm.type_error(format_args!("{method} must be called with a global RegExp"))) }
}

pub fn match_(vm: &mut Vm, this: Value, args: Args) -> Completion {
    require_coercible(vm, this, "match")?;
    match_with(vm, this, args.get(0), key!("@@match"), methods::match_, Value::UNDEFINED)
}

pub fn match_all(vm: &mut Vm, this: Value, args: Args) -> Completion {
    require_coercible(vm, this, "matchAll")?;
    require_global(vm, args.get(0), "matchAll")?;
    let global = JsString::from_unit(vm, b'g'.into());
    match_with(vm, this, args.get(0), key!("@@matchAll"), regexp::match_all, global.into())
}

pub fn search(vm: &mut Vm, this: Value, args: Args) -> Completion {
    require_coercible(vm, this, "search")?;
    match_with(vm, this, args.get(0), key!("@@search"), methods::search, Value::UNDEFINED)
}

pub fn replace(vm: &mut Vm, this: Value, args: Args) -> Completion {
    require_coercible(vm, this, "replace")?;
    replace_occurrences(vm, this, args, false)
}

pub fn replace_all(vm: &mut Vm, this: Value, args: Args) -> Completion {
    require_coercible(vm, this, "replaceAll")?;
    require_global(vm, args.get(0), "replaceAll")?;
    replace_occurrences(vm, this, args, true)
}

fn replace_occurrences(vm: &mut Vm, this: Value, args: Args, all: bool) -> Completion {
    if let Some(result) = delegate(vm, args.get(0), key!("@@replace"), methods::replace, &[this, args.get(1)])? {
        return Ok(result);
    }
    let (subject, needle) = (this.to_string(vm)?, args.get(0).to_string(vm)?);
    let mut replacement = Replacement::new(vm, subject, args.get(1))?;
    let (search, mut from) = (Search::new(vm, subject, needle)?, 0);
    while let Some(start) = search.find(vm, from)? {
        replacement.add(
            vm,
            start..start + needle.len(),
            Groups::Listed { texts: &[needle.into()], named: Value::UNDEFINED },
        )?;
        if !all {
            break;
        }
        from = start + needle.len().max(1);
        vm.poll()?;
    }
    replacement.finish(vm)
}

pub(crate) fn split_limit(vm: &mut Vm, limit: Value) -> Result<usize> {
    Ok(limit.defined().map_or(Ok(u32::MAX), |limit| limit.to_uint32(vm))? as usize)
}

pub fn split(vm: &mut Vm, this: Value, args: Args) -> Completion {
    require_coercible(vm, this, "split")?;
    if let Some(result) = delegate(vm, args.get(0), key!("@@split"), methods::split, &[this, args.get(1)])? {
        return Ok(result);
    }
    let (subject, limit, separator) = (this.to_string(vm)?, split_limit(vm, args.get(1))?, args.get(0).to_string(vm)?);
    let mut parts = List::new();
    if args.get(0).is_undefined() {
        parts.extend(vm, &[subject.into()][..limit.min(1)])?;
    } else if separator.is_empty() {
        parts = List::with_capacity(vm, subject.len().min(limit))?;
        for unit in subject.units(vm)?.iter().take(limit) {
            let part = JsString::from_unit(vm, unit);
            parts.push(vm, part)?;
            vm.poll()?;
        }
    } else {
        parts = List::with_capacity(vm, subject.len().min(TYPICAL_PARTS))?;
        let (search, mut start) = (Search::new(vm, subject, separator)?, 0);
        while start <= subject.len() && parts.len() < limit {
            let end = search.find(vm, start)?.unwrap_or(subject.len());
            let part = subject.substring(vm, start..end)?;
            parts.push(vm, part)?;
            start = end + separator.len();
            vm.poll()?;
        }
    }
    Ok(Array::from_list(vm, parts).into())
}
