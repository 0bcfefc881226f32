//! Objects whose properties are all known before they are made, as those of JSON and of the host's structs are.

use super::PLAIN;
use crate::shape::ShapeFlags;
use crate::{Attributes, Intrinsic, Key, Object, Result, Shape, Value, Vm};

impl Object {
    /// An object with more properties than this is taken for a map.
    pub const MAX_RECORD: usize = 128;

    /// Makes an object with just enough room, in one step if an object with these keys has been made before.
    /// The keys are [`Key::word`]s.
    pub fn from_entries(vm: &mut Vm, keys: &[Value], values: &[Value]) -> Result<Object> {
        let mut keys = keys.iter().map(|&word| Key::from_word(word));
        let object = if (1..=Object::MAX_RECORD).contains(&keys.len()) {
            let prototype = vm.intrinsic(Intrinsic::ObjectPrototype);
            let root = Shape::root(vm, Some(prototype), &PLAIN, keys.len().min(Shape::MAX_INLINE), ShapeFlags::empty());
            if let Some(shape) = keys.clone().try_fold(root, |shape, key| shape.transition(key, Attributes::DEFAULT)) {
                return Ok(Object::with_fields(vm, shape, values));
            }
            Object::with_shape(vm, root)
        } else {
            Object::plain(vm)
        };
        values
            .iter()
            .zip(&mut keys)
            .try_for_each(|(&value, key)| object.create(vm, key, value).and_then(|()| vm.poll()))?;
        Ok(object)
    }
}
