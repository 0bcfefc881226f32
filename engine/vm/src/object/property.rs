//! Properties as they are stored, and descriptors as the specification passes them.

use crate::cell::{Kind, cell_type};
use crate::{Completion, Object, Result, Value, Vm};

bitflags::bitflags! {
    #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
    pub struct Attributes: u8 {
        const WRITABLE = 1;
        const ENUMERABLE = 2;
        const CONFIGURABLE = 4;
        /// The value is an [`Accessor`].
        const ACCESSOR = 8;
    }
}

impl Attributes {
    /// What assignment makes.
    pub const DEFAULT: Attributes = Attributes::HIDDEN.union(Attributes::ENUMERABLE);
    /// What methods have.
    pub const HIDDEN: Attributes = Attributes::WRITABLE.union(Attributes::CONFIGURABLE);

    #[inline]
    pub fn is_writable(self) -> bool {
        self.contains(Attributes::WRITABLE)
    }

    #[inline]
    pub fn is_enumerable(self) -> bool {
        self.contains(Attributes::ENUMERABLE)
    }

    #[inline]
    pub fn is_configurable(self) -> bool {
        self.contains(Attributes::CONFIGURABLE)
    }

    #[inline]
    pub fn is_accessor(self) -> bool {
        self.contains(Attributes::ACCESSOR)
    }
}

cell_type! {
    /// A getter and a setter, either of which may be `undefined`. Immutable.
    Accessor
}

impl Accessor {
    pub const GETTER: usize = 1;
    pub const SETTER: usize = 2;

    pub fn new(vm: &mut Vm, getter: Value, setter: Value) -> Accessor {
        let cell = vm.alloc(Kind::Accessor, 0, 3);
        cell.init(Accessor::GETTER, getter);
        cell.init(Accessor::SETTER, setter);
        Accessor(cell)
    }

    #[inline(always)]
    pub fn getter(self) -> Value {
        self.0.get(Accessor::GETTER)
    }

    #[inline(always)]
    pub fn setter(self) -> Value {
        self.0.get(Accessor::SETTER)
    }

    #[inline]
    pub fn get(self, vm: &mut Vm, receiver: Value) -> Completion {
        self.getter().as_object().map_or(Ok(Value::UNDEFINED), |getter| getter.call(vm, receiver, &[]))
    }

    /// Gives false if there is no setter.
    #[inline]
    pub fn set(self, vm: &mut Vm, receiver: Value, value: Value) -> Result<bool> {
        self.setter().as_object().map_or(Ok(false), |setter| setter.call(vm, receiver, &[value]).map(|_| true))
    }
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Property {
    /// The data, or an [`Accessor`].
    pub value: Value,
    pub attributes: Attributes,
}

impl Property {
    #[inline]
    pub fn data(value: impl Into<Value>, attributes: Attributes) -> Property {
        Property { value: value.into(), attributes }
    }

    #[inline]
    pub fn accessor(self) -> Option<Accessor> {
        self.value.cast().filter(|_| self.attributes.is_accessor())
    }

    #[inline]
    pub fn read(self, vm: &mut Vm, receiver: Value) -> Completion {
        if !self.attributes.is_accessor() {
            return Ok(self.value);
        }
        <Accessor as crate::CellType>::assume(self.value).get(vm, receiver)
    }
}

#[derive(Clone, Copy, Default, Debug)]
pub struct Descriptor {
    pub value: Option<Value>,
    pub get: Option<Value>,
    pub set: Option<Value>,
    pub writable: Option<bool>,
    pub enumerable: Option<bool>,
    pub configurable: Option<bool>,
}

impl From<Property> for Descriptor {
    fn from(property: Property) -> Descriptor {
        let (accessor, attributes) = (property.accessor(), property.attributes);
        Descriptor {
            value: accessor.is_none().then_some(property.value),
            get: accessor.map(Accessor::getter),
            set: accessor.map(Accessor::setter),
            writable: accessor.is_none().then_some(attributes.is_writable()),
            enumerable: Some(attributes.is_enumerable()),
            configurable: Some(attributes.is_configurable()),
        }
    }
}

impl Descriptor {
    pub fn data(value: impl Into<Value>, attributes: Attributes) -> Descriptor {
        Property::data(value, attributes).into()
    }

    pub fn is_accessor(&self) -> bool {
        self.get.is_some() || self.set.is_some()
    }

    pub fn is_data(&self) -> bool {
        self.value.is_some() || self.writable.is_some()
    }

    /// `IsCompatiblePropertyDescriptor`
    pub fn is_compatible(&self, vm: &mut Vm, extensible: bool, current: Option<Property>) -> Result<bool> {
        let Some(current) = current else { return Ok(extensible) };
        let attributes = current.attributes;
        if attributes.is_configurable() {
            return Ok(true);
        }
        if self.configurable == Some(true) || self.enumerable == Some(!attributes.is_enumerable()) {
            return Ok(false);
        }
        Ok(match current.accessor() {
            Some(accessor) => {
                !self.is_data()
                    && self.get.is_none_or(|get| get == accessor.getter())
                    && self.set.is_none_or(|set| set == accessor.setter())
            }
            None if self.is_accessor() => false,
            None if attributes.is_writable() => true,
            None => self.writable != Some(true) && self.value.unwrap_or(current.value).same_value(vm, current.value)?,
        })
    }

    /// The property that results from defining this over `current`.
    pub fn apply(&self, vm: &mut Vm, current: Option<Property>) -> Property {
        let Property { mut value, mut attributes } =
            current.unwrap_or(Property::data(Value::UNDEFINED, Attributes::empty()));
        if self.is_accessor() {
            let old = current.and_then(Property::accessor);
            let half =
                |new: Option<Value>, read: fn(Accessor) -> Value| new.or(old.map(read)).unwrap_or(Value::UNDEFINED);
            value = Accessor::new(vm, half(self.get, Accessor::getter), half(self.set, Accessor::setter)).into();
            attributes = (attributes - Attributes::WRITABLE) | Attributes::ACCESSOR;
        } else if self.is_data() {
            value = self.value.unwrap_or(if attributes.is_accessor() { Value::UNDEFINED } else { value });
            attributes -= Attributes::ACCESSOR;
        }
        let flags = [Attributes::WRITABLE, Attributes::ENUMERABLE, Attributes::CONFIGURABLE];
        for (flag, wanted) in flags.into_iter().zip([self.writable, self.enumerable, self.configurable]) {
            attributes.set(flag, wanted.unwrap_or(attributes.contains(flag)));
        }
        Property { value, attributes }
    }
}

impl Object {
    /// Defines a data property on an object that is known to allow it, such as a new one.
    pub fn put(self, vm: &mut Vm, key: crate::Key, value: impl Into<Value>, attributes: Attributes) -> Result<()> {
        let property = Property::data(value, attributes);
        match self.find(vm, key) {
            Some(found) => self.replace(vm, key, found, property),
            None => self.add(vm, key, property, super::Growth::Named),
        }
    }
}
