//! The values that describe the latest match.

use super::{Flags, Pattern};
use crate::intrinsics::CommonShape;
use crate::object::PLAIN;
use crate::{Array, ArrayFlags, Attributes, Completion, JsString, Key, Object, Result, Slots, Units, Value, Vm, key};

impl Vm {
    /// The text of a group of the latest search, or `undefined`.
    #[inline]
    pub fn group_text(&mut self, subject: JsString, index: usize) -> Completion {
        self.group(index).map_or(Ok(Value::UNDEFINED), |range| subject.substring(self, range).map(Value::from))
    }
}

impl Pattern {
    /// What `exec` gives.
    pub fn match_array(self, vm: &mut Vm, subject: JsString) -> Result<Array> {
        let texts = self.each_group(vm, |vm, index| vm.group_text(subject, index))?;
        let fields = [
            vm.group(0).expect("the search matched").start.into(),
            subject.into(),
            self.groups_object(vm, texts.values())?,
        ];
        let shape = vm.common_shape(CommonShape::MatchResult);
        let array = Array::adopt(Object::with_shape(vm, shape));
        array.0.init(Array::SLOTS, texts);
        array.set_state(texts.len(), ArrayFlags::OTHERS);
        (Array::WORDS..).zip(fields).for_each(|(word, value): (usize, Value)| array.0.init(word, value));
        if self.flags().has(Flags::HAS_INDICES) {
            let indices = self.indices(vm)?;
            array.object().put(vm, key!("indices"), indices, Attributes::DEFAULT)?;
        }
        Ok(array)
    }

    #[inline]
    fn each_group(self, vm: &mut Vm, describe: impl Fn(&mut Vm, usize) -> Completion) -> Result<Slots> {
        let count = self.group_count(vm)?;
        let slots = Slots::new(vm, &[], count)?;
        for index in 0..count {
            let value = describe(vm, index)?;
            slots.set(vm, index, value);
        }
        Ok(slots)
    }

    fn indices(self, vm: &mut Vm) -> Result<Array> {
        let pairs = self.each_group(vm, |vm, index| match vm.group(index) {
            Some(range) => Array::from_values(vm, &[range.start.into(), range.end.into()]).map(Value::from),
            None => Ok(Value::UNDEFINED),
        })?;
        let groups = self.groups_object(vm, pairs.values())?;
        let indices = Array::with_slots(vm, pairs, pairs.len(), ArrayFlags::OTHERS);
        indices.object().put(vm, key!("groups"), groups, Attributes::DEFAULT)?;
        Ok(indices)
    }

    #[inline]
    pub fn has_names(self) -> bool {
        !self.names().is_empty()
    }

    /// The object with the value of each named group, or `undefined` if there are no names.
    #[inline]
    pub fn groups_object(self, vm: &mut Vm, values: &[Value]) -> Completion {
        if !self.has_names() {
            return Ok(Value::UNDEFINED);
        }
        let object = Object::new(vm, &PLAIN, None, &[]);
        for index in 0..self.names().len() {
            let value = self.bearer(vm, index)?.map_or(Value::UNDEFINED, |group| values[group]);
            object.put(vm, Key::from_word(self.names().get(index)), value, Attributes::DEFAULT)?;
        }
        Ok(object.into())
    }

    /// The group of this name that took part in the latest match.
    pub fn group_named(self, vm: &mut Vm, name: Units) -> Result<Option<usize>> {
        let names = &self.compiled(vm)?.program.names;
        names
            .iter()
            .position(|named| name == Units::Utf16(&named.name))
            .map_or(Ok(None), |index| self.bearer(vm, index))
    }

    fn bearer(self, vm: &mut Vm, name: usize) -> Result<Option<usize>> {
        let groups = self.compiled(vm)?.program.names[name].groups.iter();
        Ok(groups.map(|&group| group as usize).find(|&group| vm.group(group).is_some()))
    }
}
