//! `RegExp` objects. Each has a [`Pattern`], which it may share, and its own `lastIndex`.

mod pattern;
mod result;
mod search;

pub use pattern::Pattern;
pub(crate) use search::Searches;
pub use windlass_regexp::Flags;

use crate::intrinsics::CommonShape;
use crate::watch::Record;
use crate::{
    Attributes, CellType, Class, Completion, JsString, Key, Object, Protector, Result, Shape, Units, Value, Vm, key,
};

pub static REGEXP: Class = Class::new("RegExp", 2).with_fields(1);

#[derive(Clone, Copy)]
pub struct RegExp(Object);

impl RegExp {
    const PATTERN: usize = 0;
    /// The internal slot that says whether a subclass made the object, which denies it the legacy features.
    const SUBCLASSED: usize = 1;
    /// The word with `lastIndex` in an object of the initial shape.
    const LAST_INDEX: usize = Object::FIRST_INTERNAL + 2;

    #[inline]
    pub fn new(vm: &mut Vm, pattern: Pattern) -> RegExp {
        let shape = vm.common_shape(CommonShape::RegExp);
        let object = Object::with_internals(vm, shape, &[pattern.into(), Value::FALSE]);
        object.0.init(RegExp::LAST_INDEX, Value::int32(0));
        RegExp(object)
    }

    /// Makes an instance of a subclass.
    pub fn with_prototype(vm: &mut Vm, pattern: Pattern, prototype: Object) -> Result<RegExp> {
        let object = Object::new(vm, &REGEXP, Some(prototype), &[pattern.into(), Value::TRUE]);
        object.put(vm, key!("lastIndex"), 0, Attributes::WRITABLE)?;
        Ok(RegExp(object))
    }

    #[inline]
    pub fn of(vm: &Vm, value: Value) -> Option<RegExp> {
        value.as_instance(vm, &REGEXP).map(RegExp)
    }

    /// The regular expression, if no script could tell whether its properties are read or not.
    #[inline]
    pub fn untouched(vm: &Vm, value: Value) -> Option<RegExp> {
        let regexp = RegExp(value.as_object()?);
        (regexp.plain_last_index(vm).is_some() && vm.is_intact(Protector::REGEXP)).then_some(regexp)
    }

    #[inline]
    pub fn object(self) -> Object {
        self.0
    }

    #[inline]
    pub fn pattern(self) -> Pattern {
        Pattern::assume(self.0.internal(RegExp::PATTERN))
    }

    pub fn set_pattern(self, vm: &mut Vm, pattern: Pattern) {
        self.0.set_internal(vm, RegExp::PATTERN, pattern);
    }

    #[inline]
    pub fn is_subclassed(self) -> bool {
        self.0.internal(RegExp::SUBCLASSED) == Value::TRUE
    }

    #[inline]
    fn plain_last_index(self, vm: &Vm) -> Option<i32> {
        vm.has_common_shape(self.0, CommonShape::RegExp).then(|| self.0.0.get(RegExp::LAST_INDEX).as_int32())?
    }

    /// `ToLength(Get(this, "lastIndex"))`
    #[inline]
    pub fn last_index(self, vm: &mut Vm) -> Result<usize> {
        match self.plain_last_index(vm) {
            Some(index) => Ok(index.max(0) as usize),
            None => Ok(self.0.get(vm, key!("lastIndex"))?.to_length(vm)? as usize),
        }
    }

    /// Sets `lastIndex` to a position in a string.
    #[inline]
    pub fn set_last_index(self, vm: &mut Vm, index: usize) -> Result<()> {
        if self.plain_last_index(vm).is_none() {
            return self.0.set(vm, key!("lastIndex"), index);
        }
        self.0.0.set_bits(RegExp::LAST_INDEX, Value::int32(index as i32).bits());
        Ok(())
    }

    /// `RegExpBuiltinExec`, short of making the array. Gives the pattern whose groups [`Vm::group`] now reads.
    #[inline]
    pub fn advance(self, vm: &mut Vm, subject: JsString) -> Result<Option<Pattern>> {
        let last_index = self.last_index(vm)?;
        let pattern = self.pattern();
        let moves = pattern.flags().has(Flags::GLOBAL | Flags::STICKY);
        let found = pattern.search(vm, subject, if moves { last_index } else { 0 })?;
        if moves {
            self.set_last_index(vm, found.as_ref().map_or(0, |range| range.end))?;
        }
        Ok(found.map(|_| pattern))
    }

    /// Whether `RegExpBuiltinExec` finds a match.
    #[inline]
    pub fn test(self, vm: &mut Vm, subject: JsString) -> Result<bool> {
        match subject.flat_units() {
            Some(Units::Latin1(&[unit]))
                if !self.pattern().flags().has(Flags::GLOBAL | Flags::STICKY)
                    && self.plain_last_index(vm).is_some() =>
            {
                self.pattern().matches_unit(vm, subject, unit)
            }
            _ => Ok(self.advance(vm, subject)?.is_some()),
        }
    }

    /// `RegExpBuiltinExec`
    #[inline]
    pub fn exec(self, vm: &mut Vm, subject: JsString) -> Completion {
        self.advance(vm, subject)?.map_or(Ok(Value::NULL), |pattern| pattern.match_array(vm, subject).map(Value::from))
    }
}

impl From<RegExp> for Value {
    #[inline]
    fn from(regexp: RegExp) -> Value {
        regexp.0.into()
    }
}

/// The properties of `RegExp.prototype` that the fast paths do not read, though the specification does.
pub(crate) fn consulted_keys() -> [Key; 16] {
    macro_rules! keys {
        ($($name:literal)*) => { [$(key!($name)),*] };
    }
    keys! {
        "constructor" "exec" "flags" "hasIndices" "global" "ignoreCase" "multiline" "dotAll" "unicode" "unicodeSets"
        "sticky" "@@match" "@@matchAll" "@@replace" "@@search" "@@split"
    }
}

/// Objects of these shapes are written without a look at the records of their fields, which so must cover all writes.
pub(crate) fn record_fields(vm: &mut Vm, which: CommonShape, shape: Shape) {
    let records: &[Record] = match which {
        CommonShape::RegExp => &[Record::INT32 | Record::OVERWRITTEN],
        CommonShape::MatchResult => &[Record::INT32, Record::CELL, Record::CELL | Record::ODDBALL],
        _ => &[],
    };
    shape.fields().zip(records).for_each(|(field, &record)| field.owner.widen(vm, record));
}
