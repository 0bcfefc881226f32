//! `JSON.parse` with a reviver, which also sees the source text of each primitive that is still as it was parsed.

use super::parse::parse;
use crate::array::is_array;
use std::ops::Range;
use windlass_vm::{
    Array, Attributes, CellType, Completion, IntoKey, JsString, Key, List, Object, Result, Slots, Table, Value, Vm, key,
};

/// A stack with a record of each value whose array or object is still open. A record is the value and then its place
/// in the text, the slots with its elements' records, or the table with its properties' records.
#[derive(Default)]
pub struct Records(List);

impl Records {
    pub fn primitive(&mut self, vm: &mut Vm, value: Value, place: Range<usize>) -> Result<()> {
        self.replace_last(vm, 0, &[value, place.start.into(), place.end.into()])
    }

    pub fn array(&mut self, vm: &mut Vm, array: Array) -> Result<()> {
        let parts = Slots::new(vm, &self.0[self.0.len() - array.len()..], array.len())?;
        self.replace_last(vm, array.len(), &[array.into(), parts.into()])
    }

    /// The keys are [`Key::word`]s. Of two equal ones, the later counts.
    pub fn object(&mut self, vm: &mut Vm, object: Object, keys: &[Value]) -> Result<()> {
        let mut parts = Table::new(vm, 0);
        for (&key, &record) in keys.iter().rev().zip(self.0.iter().rev()) {
            parts.add_word(vm, key, record)?;
            vm.poll()?;
        }
        self.replace_last(vm, keys.len(), &[object.into(), parts.into()])
    }

    fn replace_last(&mut self, vm: &mut Vm, count: usize, record: &[Value]) -> Result<()> {
        self.0.truncate(self.0.len() - count);
        let record = Slots::of(vm, record);
        self.0.push(vm, record)
    }
}

/// The record of an element or property of what `record` describes.
fn part(vm: &Vm, record: Slots, key: Key) -> Option<Slots> {
    match record.get(1).cast::<Table>() {
        Some(properties) => properties.value(properties.find_word(vm, key.word())?).cast(),
        None => record.get(1).cast::<Slots>()?.values().get(key.as_index()? as usize)?.cast(),
    }
}

pub fn parse_with(vm: &mut Vm, text: JsString, reviver: Object) -> Completion {
    let mut records = Some(Records::default());
    let (value, root) = (parse(vm, text, &mut records)?, Object::plain(vm));
    root.put(vm, key!(""), value, Attributes::DEFAULT)?;
    Revival { text, reviver }.internalize(vm, root, key!(""), records.map(|records| Slots::assume(records.0[0])))
}

struct Revival {
    text: JsString,
    reviver: Object,
}

impl Revival {
    /// `InternalizeJSONProperty`
    fn internalize(&self, vm: &mut Vm, holder: Object, key: Key, record: Option<Slots>) -> Completion {
        vm.check_stack()?;
        let (value, context) = (holder.get(vm, key)?, Object::plain(vm));
        let unchanged = record.map_or(Ok(false), |record| record.get(0).same_value(vm, value))?;
        let record = record.filter(|_| unchanged);
        match (value.as_object(), record.map(Slots::values)) {
            (Some(object), _) if is_array(vm, value)? => {
                for index in 0..object.length_of_array_like(vm)? {
                    let key = index.into_key(vm);
                    self.revise(vm, object, key, record)?;
                }
            }
            (Some(object), _) => {
                for name in object.enumerable_keys(vm)?.iter() {
                    name.to_key(vm).and_then(|key| self.revise(vm, object, key, record))?;
                }
            }
            (None, Some([_, start, end])) => {
                let source = self.text.substring(vm, start.as_raw() as usize..end.as_raw() as usize)?;
                context.put(vm, key!("source"), source, Attributes::DEFAULT)?;
            }
            (None, _) => {}
        }
        let name = key.to_value(vm);
        self.reviver.call(vm, holder.into(), &[name, value, context.into()])
    }

    /// Replaces or deletes a property, as the reviver wishes and the object allows.
    fn revise(&self, vm: &mut Vm, object: Object, key: Key, record: Option<Slots>) -> Result<()> {
        let record = record.and_then(|record| part(vm, record, key));
        match self.internalize(vm, object, key, record)?.defined() {
            Some(value) => object.create_data_property(vm, key, value).map(drop),
            None => object.delete(vm, key).map(drop),
        }
    }
}
