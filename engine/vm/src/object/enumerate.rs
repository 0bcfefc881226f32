//! The keys that `for`-`in`, `Object.keys` and spreading see. An object with only fields takes them from its shape.

use crate::shape::ShapeFlags;
use crate::{Attributes, Key, List, Object, Result, Shape, Slots, Value, Vm};

impl Object {
    /// The object's shape, if its fields are all the properties that it has (beside an array's `length`).
    #[inline]
    pub fn plain_shape(self, vm: &Vm) -> Option<Shape> {
        let shape = self.shape(vm);
        let plain = !shape.is(ShapeFlags::DICTIONARY | ShapeFlags::FRESH) && shape.class().exotic.is_none();
        (plain && self.elements().is_empty()).then_some(shape)
    }

    /// The keys and the values, if all the object's properties are enumerable data in inline fields, under strings. Do not
    /// keep them across a script.
    #[inline]
    pub fn direct_fields<'a>(self, vm: &mut Vm) -> Option<(&'a [Value], &'a [Value])> {
        let shape = self.plain_shape(vm).filter(|shape| shape.class().internals == 0)?;
        let keys = shape.enumeration(vm).values();
        (shape.direct_keys() == shape.field_count()).then(|| (keys, self.0.values(Object::FIRST_INTERNAL, keys.len())))
    }

    /// Whether an own key that the object was seen to have is, by now, an enumerable property.
    #[inline]
    pub fn is_enumerable(self, vm: &mut Vm, key: Key) -> Result<bool> {
        let attributes = match self.interceptor(vm, key) {
            Some(_) => self.get_own_property(vm, key)?.map(|property| property.attributes),
            None => self.find(vm, key).map(|(_, attributes)| attributes),
        };
        Ok(attributes.is_some_and(Attributes::is_enumerable))
    }

    fn get_if_enumerable(self, vm: &mut Vm, key: Key) -> Result<Option<Value>> {
        match self.get_own_property(vm, key)?.filter(|property| property.attributes.is_enumerable()) {
            Some(_) if self.interceptor(vm, key).is_some() => self.get(vm, key).map(Some),
            property => property.map(|property| property.read(vm, self.into())).transpose(),
        }
    }

    /// The own enumerable string keys, as strings.
    pub fn enumerable_keys(self, vm: &mut Vm) -> Result<List> {
        if let Some(shape) = self.plain_shape(vm) {
            let keys = shape.enumeration(vm);
            return List::from_values(vm, keys.values());
        }
        // Without indices, a table has its keys in the right order.
        if let Some(table) = self.table().filter(|_| self.class(vm).exotic.is_none() && self.elements().is_empty())
            && !table.entries().any(|entry| table.key(entry).is_int32() || vm.check_termination().is_err())
        {
            let mut keys = List::with_capacity(vm, table.len())?;
            let listed = |&entry: &usize| Attributes::from_bits_retain(table.attributes(entry)).is_enumerable();
            for key in table.entries().filter(listed).map(|entry| table.key(entry)).filter(|key| key.is_string()) {
                keys.push(vm, key)?;
                vm.check_termination()?;
            }
            return Ok(keys);
        }
        let mut keys = self.own_keys(vm)?;
        let mut kept = 0;
        for index in 0..keys.len() {
            let key = Key::from_word(keys[index]);
            if key.as_symbol().is_none() && self.is_enumerable(vm, key)? {
                let name = key.to_value(vm);
                keys.set(vm, kept, name);
                kept += 1;
            }
            vm.poll()?;
        }
        keys.truncate(kept);
        Ok(keys)
    }

    /// Whether the prototypes from this one up are known to add nothing to a `for`-`in` loop, and to have no indexed
    /// properties.
    #[inline(always)]
    pub fn is_silent_chain(vm: &Vm, mut link: Option<Object>) -> bool {
        // A longer chain is left to the general path, which can be interrupted.
        for _ in 0..32 {
            match link.map(|prototype| prototype.shape(vm)) {
                Some(shape) if !shape.is(ShapeFlags::ENUMERATES) => link = shape.prototype(),
                end => return end.is_none(),
            }
        }
        false
    }

    /// The keys of a `for`-`in` loop, as strings, followed by any number of holes.
    pub fn for_in_keys(self, vm: &mut Vm) -> Result<Slots> {
        let opaque = self.class(vm).exotic.is_some_and(|exotic| exotic.is_opaque());
        if !opaque && Object::is_silent_chain(vm, self.shape(vm).prototype()) {
            return match self.plain_shape(vm) {
                Some(shape) => Ok(shape.enumeration(vm)),
                None => self.enumerable_keys(vm).map(List::into_slots),
            };
        }
        let (mut keys, mut seen) = (List::new(), crate::Table::new(vm, 8));
        let mut link = Some(self);
        while let Some(object) = link {
            for &word in object.own_keys(vm)?.iter() {
                let key = Key::from_word(word);
                if key.as_symbol().is_none()
                    && seen.add_word(vm, word, Value::TRUE)?
                    && object.is_enumerable(vm, key)?
                {
                    let name = key.to_value(vm);
                    keys.push(vm, name)?;
                }
                vm.poll()?;
            }
            link = object.get_prototype(vm)?;
            let exotic = link.is_some_and(|link| link.class(vm).exotic.is_some());
            link = link.filter(|_| exotic || !Object::is_silent_chain(vm, link));
            vm.poll()?;
        }
        Ok(keys.into_slots())
    }

    /// Visits the own enumerable properties of `source` in order, as spreading and `Object.assign` do. A key for which
    /// `wanted` is false is not even looked at.
    #[inline]
    pub fn for_each_enumerable(
        self,
        vm: &mut Vm,
        wanted: impl Fn(&Vm, Key) -> bool,
        mut visit: impl FnMut(&mut Vm, Key, Value) -> Result<()>,
    ) -> Result<()> {
        let mut slowly = |vm: &mut Vm, key: Key, known: Option<Value>| match known {
            Some(value) => visit(vm, key, value),
            None => self.get_if_enumerable(vm, key)?.map_or(Ok(()), |value| visit(vm, key, value)),
        };
        let Some(shape) = self.plain_shape(vm).filter(|_| self.as_array().is_none()) else {
            let keys = self.own_keys(vm)?;
            for key in keys.iter().map(|&word| Key::from_word(word)) {
                if wanted(vm, key) {
                    slowly(vm, key, None)?;
                }
                vm.poll()?;
            }
            return Ok(());
        };
        let mut has_symbols = false;
        for symbols in [false, true] {
            for (index, field) in shape.fields().enumerate() {
                has_symbols |= field.key.as_symbol().is_some();
                if field.key.as_symbol().is_some() == symbols && !field.key.is_private() && wanted(vm, field.key) {
                    let plain = field.attributes.is_enumerable() && !field.attributes.is_accessor();
                    slowly(
                        vm,
                        field.key,
                        (plain && self.shape(vm) == shape).then(|| self.read_at(shape.location(index))),
                    )?;
                }
            }
            if !has_symbols {
                break;
            }
        }
        Ok(())
    }

    /// `CopyDataProperties`
    pub fn copy_data_properties(self, vm: &mut Vm, source: Value, wanted: impl Fn(&Vm, Key) -> bool) -> Result<()> {
        if source.is_nullish() {
            return Ok(());
        }
        let source = source.to_object(vm)?;
        let has_fields = source.plain_shape(vm).is_some();
        source.for_each_enumerable(vm, wanted, |vm, key, value| {
            if has_fields && vm.write_by_case(crate::cache::Access::Define, self, key, value) {
                return Ok(());
            }
            self.create_growing(vm, key, value, super::Growth::Named).map(drop)
        })
    }
}
