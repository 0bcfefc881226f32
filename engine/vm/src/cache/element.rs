//! Keyed access. An index needs no case: the receiver's kind says where its elements are, and the site only notes what
//! it met, for the optimizing tier. Any other key goes through the cases.

use super::{Access, Loaded, Site};
use crate::object::Growth;
use crate::shape::ShapeFlags;
use crate::typed_array::{ElementType, TypedArray};
use crate::{
    Array, ArrayFlags, Attributes, Completion, JsString, Key, Kind, Object, Property, Protector, Result, Value, Vm,
};

bitflags::bitflags! {
    /// The indexed accesses that a keyed site has seen. Higher bits hold element types and array flags.
    #[derive(Clone, Copy, PartialEq, Eq, Debug)]
    pub struct ElementProfile: u64 {
        /// Any index. The bit also keeps the word from looking like a pointer.
        const INDEXED = 2;
        const ARRAY = 4;
        /// The elements of an ordinary object that is no array.
        const OBJECT = 8;
        const STRING = 16;
        /// A hole, or an index past the end, was read or stored to.
        const HOLE = 32;
        /// A store made an array one longer.
        const APPEND = 64;
        /// An index came as a double.
        const DOUBLE_INDEX = 128;
        /// Something that none of the other bits describes.
        const OTHER = 256;
        /// A key was no string, symbol or index.
        const ODD_KEY = 512;
/// A name was looked for in an object that is used as a map.
const TABLE = 1024;
        const _ = !0;
    }
}

impl ElementProfile {
    const TYPES_SHIFT: u32 = 16;
    const FLAGS_MASK: u64 = 0xff << 32;

    #[inline(always)]
    pub fn of_array(array: Array) -> ElementProfile {
        ElementProfile::ARRAY
            | ElementProfile::from_bits_retain(array.0.bits(Array::STATE) & ElementProfile::FLAGS_MASK)
    }

    #[inline(always)]
    pub fn of_type(element: ElementType) -> ElementProfile {
        ElementProfile::from_bits_retain(1 << ElementProfile::TYPES_SHIFT << element as u8)
    }

    /// The flags of all the arrays together, as they were before any store.
    pub fn array_flags(self) -> ArrayFlags {
        ArrayFlags::from_bits_retain((self.bits() >> 32) as u8)
    }

    pub fn has_indices(self) -> bool {
        !self.is_empty() && self != ElementProfile::INDEXED | ElementProfile::TABLE
    }

    /// A bit for each [`ElementType`] of typed array.
    pub fn element_types(self) -> u16 {
        (self.bits() >> ElementProfile::TYPES_SHIFT) as u16
    }
}

impl Site {
    pub fn element_profile(self) -> ElementProfile {
        ElementProfile::from_bits_retain(self.first_word())
    }

    #[inline(always)]
    pub(crate) fn note(self, seen: ElementProfile) {
        self.set_first_word(self.first_word() | (seen | ElementProfile::INDEXED).bits());
    }

    /// Reads an element that is present, with no call.
    #[inline(always)]
    pub(crate) fn load_element_quickly(self, target: Value, index: usize) -> Option<Value> {
        let cell = target.as_cell()?;
        let (value, seen) = match cell.kind() {
            Kind::Array => (Array(cell).values().get(index)?.present()?, ElementProfile::of_array(Array(cell))),
            Kind::TypedArray => {
                (TypedArray(cell).load_quickly(index)?, ElementProfile::of_type(TypedArray(cell).element_type()))
            }
            Kind::Object => (Object(cell).element(index)?, ElementProfile::OBJECT),
            Kind::Latin1 => {
                let unit = JsString(cell).flat_units()?.get(index)?;
                (crate::string::names::character(unit as u8).into(), ElementProfile::STRING)
            }
            _ => return None,
        };
        self.note(seen);
        Some(value)
    }

    /// `ToPropertyKey`, after the check that comes first.
    #[inline]
    fn key(self, vm: &mut Vm, target: Value, key: Value, words: &[&str; 2]) -> Result<Key> {
        let Some(known) = Key::known(key) else { return self.convert_key(vm, target, key, words) };
        if known.as_index().is_some() && !key.is_int32() {
            self.note(ElementProfile::OTHER);
        }
        Ok(known)
    }

    #[inline(never)]
    fn convert_key(self, vm: &mut Vm, target: Value, key: Value, [verb, gerund]: &[&str; 2]) -> Result<Key> {
        if target.is_nullish() && key.is_object() {
            let key = vm.describe(key);
            return Err(vm.type_error(format_args!("Cannot {verb} properties of {target:?} ({gerund} '{key}')")));
        }
        let converted = key.to_key(vm)?;
        match (converted.as_index(), key.is_number()) {
            (Some(_), true) => self.note(ElementProfile::DOUBLE_INDEX),
            (None, false) if key.is_string() => {}
            _ => self.note(ElementProfile::ODD_KEY | ElementProfile::OTHER),
        }
        Ok(converted)
    }

    /// Notes the `next` of an `IteratorStep`, and what a built-in array iterator reads from.
    #[inline]
    pub(crate) fn note_step(self, vm: &mut Vm, record: crate::IteratorRecord) {
        let Some(next) = record.next.as_object() else { return };
        self.note_target(vm, next);
        if vm.has_common_shape(record.iterator, crate::intrinsics::CommonShape::ArrayIterator) {
            let source = record.iterator.internal(crate::iterators::SOURCE);
            self.note(Site::classify(vm, source, 0) - ElementProfile::HOLE);
        }
    }

    /// What kind of receiver an index met that was not simply there.
    fn classify(vm: &Vm, target: Value, index: u32) -> ElementProfile {
        let hole = |present: bool| if present { ElementProfile::empty() } else { ElementProfile::HOLE };
        let index = index as usize;
        match target.as_object() {
            Some(object) if object.kind() == Kind::TypedArray => {
                ElementProfile::of_type(TypedArray(object.0).element_type())
                    | hole(index < TypedArray(object.0).length())
            }
            Some(object) if object.kind() == Kind::Array => {
                ElementProfile::of_array(Array(object.0)) | hole(object.element(index).is_some())
            }
            Some(object)
                if object.kind() == Kind::Object && object.table().is_none() && object.class(vm).exotic.is_none() =>
            {
                ElementProfile::OBJECT | hole(object.element(index).is_some())
            }
            _ => target
                .as_string()
                .map_or(ElementProfile::OTHER, |string| ElementProfile::STRING | hole(index < string.len())),
        }
    }

    /// The receiver and the key, if an object is used as a map here and the cases would be no help.
    #[inline(always)]
    fn dictionary_key(self, target: Value, key: Value) -> Option<(Object, Key)> {
        let object = target.as_object().filter(|object| object.kind() == Kind::Object && object.table().is_some())?;
        let key = Key::known(key)?;
        if key.as_index().is_some() {
            return self.element_profile().contains(ElementProfile::OTHER).then_some((object, key));
        }
        let is_expected = self.state() == super::State::Megamorphic;
        is_expected.then(|| self.note(ElementProfile::TABLE)).map(|()| (object, key))
    }

    /// `GetKeyed`, short of calling a cached getter.
    #[inline]
    pub fn look_up_keyed(self, vm: &mut Vm, target: Value, key: Value) -> Result<Loaded> {
        if let Some(value) = self.dictionary_key(target, key).and_then(|(object, key)| object.dictionary_value(vm, key))
        {
            return Ok(Loaded::Value(value.present().unwrap_or(Value::UNDEFINED)));
        }
        let key = self.key(vm, target, key, &["read", "reading"])?;
        let Some(index) = key.as_index() else { return self.look_up(vm, target, key, target, false) };
        if let Some(value) = self.load_element_quickly(target, index as usize) {
            return Ok(Loaded::Value(value));
        }
        self.note(Site::classify(vm, target, index));
        if target
            .as_object()
            .is_some_and(|object| object.holes_are_empty(vm) && object.element(index as usize).is_none())
        {
            return Ok(Loaded::Value(Value::UNDEFINED));
        }
        target.get(vm, key).map(Loaded::Value)
    }

    pub fn load_keyed(self, vm: &mut Vm, target: Value, key: Value) -> Completion {
        self.look_up_keyed(vm, target, key)?.finish(vm, target)
    }

    /// `SetKeyed` or `DefineKeyed`.
    pub fn write_keyed(self, vm: &mut Vm, access: Access, target: Value, key: Value, value: Value) -> Result<()> {
        if let Some((object, key)) = self.dictionary_key(target, key)
            && object.write_entry(vm, key, value)?
        {
            return Ok(());
        }
        let key = self.key(vm, target, key, &["set", "setting"])?;
        let Some(index) = key.as_index().map(|index| index as usize) else {
            if self.state() == super::State::Megamorphic
                && target.as_object().is_some_and(|object| object.table().is_some())
            {
                return self.write_generically(vm, access, target, key, value, Growth::Keyed);
            }
            let setter = self.write(vm, access, target, key, value, false)?;
            return setter.map_or(Ok(()), |setter| setter.call(vm, target, &[value]).map(drop));
        };
        let mut seen = Site::classify(vm, target, index as u32);
        let done = match target.as_object() {
            Some(object) if object.kind() == Kind::Array => {
                if index == Array(object.0).len() {
                    seen = (seen - ElementProfile::HOLE) | ElementProfile::APPEND;
                }
                Array(object.0).try_store(vm, index, value)?
            }
            Some(object) if object.kind() == Kind::TypedArray && access == Access::Store => {
                TypedArray(object.0).store_quickly(index, value)
            }
            Some(object) if seen.contains(ElementProfile::OBJECT) && index < object.elements().len() => {
                let allowed =
                    object.element(index).is_some() || object.holes_are_empty(vm) && object.ordinary_is_extensible(vm);
                allowed.then(|| object.elements().set(vm, index, value)).is_some()
            }
            _ => false,
        };
        self.note(if done { seen } else { seen | ElementProfile::OTHER });
        if done { Ok(()) } else { self.write_generically(vm, access, target, key, value, Growth::Keyed) }
    }

    /// `key in target`
    pub fn has_keyed(self, vm: &mut Vm, target: Value, key: Value) -> Result<bool> {
        let Some(object) = target.as_object() else {
            let (key, target) = (vm.describe(key), vm.describe(target));
            return Err(vm.type_error(format_args!("Cannot use 'in' operator to search for '{key}' in {target}")));
        };
        if let Some(value) = self.dictionary_key(target, key).and_then(|(object, key)| object.dictionary_value(vm, key))
        {
            return Ok(!value.is_hole());
        }
        let key = self.key(vm, target, key, &["", ""])?;
        let Some(index) = key.as_index() else { return self.has_name(vm, object, key) };
        self.note(Site::classify(vm, target, index));
        if object.holes_are_empty(vm) {
            Ok(object.element(index as usize).is_some())
        } else {
            object.has_property(vm, key)
        }
    }
}

impl Object {
    /// Whether an index that is not among the elements is missing from the whole prototype chain.
    #[inline]
    pub fn holes_are_empty(self, vm: &Vm) -> bool {
        if let Some(array) = self.as_array() {
            let irregular = array.is(ArrayFlags::SPARSE | ArrayFlags::IRREGULAR);
            return !irregular && vm.is_intact(Protector::NO_ELEMENTS);
        }
        let shape = self.shape(vm);
        !shape.is(ShapeFlags::DICTIONARY)
            && shape.class().exotic.is_none()
            && Object::is_silent_chain(vm, shape.prototype())
    }

    /// A property of a dictionary of [`Kind::Object`], if it is plain data, or the hole if the whole chain lacks it.
    #[inline(always)]
    pub(super) fn dictionary_value(self, vm: &Vm, key: Key) -> Option<Value> {
        let shape = self.shape(vm);
        if shape.class().exotic.is_some() {
            return None;
        } else if let Some((table, entry)) = self.find_entry(vm, key) {
            let value = table.value(entry);
            let plain = table.attributes(entry) == Attributes::DEFAULT.bits() && !value.is_unmade();
            return plain.then(|| value.cast::<crate::Binding>().map_or(value, crate::Binding::get));
        }
        self.inherits_nothing(vm, key).then_some(Value::HOLE)
    }

    /// Whether the prototypes of a dictionary are known at a glance to lack a name.
    fn inherits_nothing(self, vm: &Vm, key: Key) -> bool {
        let lacks_it = |parent: Object| {
            vm.is_intrinsic(parent, crate::Intrinsic::ObjectPrototype) && parent.find_entry(vm, key).is_none()
        };
        key.as_index().is_none() && self.shape(vm).prototype().is_none_or(lacks_it)
    }

    /// Overwrites or adds a plain property of a dictionary that no cache watches, and says whether it could.
    fn write_entry(self, vm: &mut Vm, key: Key, value: Value) -> Result<bool> {
        let shape = self.shape(vm);
        match self.find_entry(vm, key) {
            _ if shape.is(ShapeFlags::UNIQUE) || shape.class().exotic.is_some() => return Ok(false),
            Some((table, entry)) if table.attributes(entry) == Attributes::DEFAULT.bits() => {
                table.set_value(vm, entry, value)
            }
            None if !shape.is(ShapeFlags::NOT_EXTENSIBLE) && self.inherits_nothing(vm, key) => {
                self.add_entry(vm, key, Property::data(value, Attributes::DEFAULT))?
            }
            _ => return Ok(false),
        }
        Ok(true)
    }
}
