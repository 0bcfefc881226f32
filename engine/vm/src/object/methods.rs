//! The internal methods of any object, and the specification's operations on top of them.

use super::{Growth, Place};
use crate::{
    Attributes, Completion, Descriptor, Exotic, IntoKey, Key, List, Object, Property, Result, Throw, Value, Vm, key,
};

impl Object {
    /// The exotic methods to use for a key.
    #[inline(always)]
    pub(crate) fn interceptor(self, vm: &Vm, key: Key) -> Option<&'static dyn Exotic> {
        self.class(vm).exotic.filter(|exotic| !key.is_private() && exotic.intercepts(key))
    }

    /// Runs the exotic form of an internal method, where there is one.
    #[inline(always)]
    fn dispatch<T>(
        vm: &mut Vm,
        exotic: Option<&'static dyn Exotic>,
        special: impl FnOnce(&mut Vm, &'static dyn Exotic) -> Result<T>,
        ordinary: impl FnOnce(&mut Vm) -> Result<T>,
    ) -> Result<T> {
        match exotic {
            Some(exotic) => vm.check_stack().and_then(|()| special(vm, exotic)),
            None => ordinary(vm),
        }
    }

    pub fn get_prototype(self, vm: &mut Vm) -> Result<Option<Object>> {
        let shape = self.shape(vm);
        Object::dispatch(vm, shape.class().exotic, |vm, it| it.get_prototype(vm, self), |_| Ok(shape.prototype()))
    }

    pub fn set_prototype(self, vm: &mut Vm, prototype: Option<Object>) -> Result<bool> {
        let ordinary = |vm: &mut Vm| Ok(self.ordinary_set_prototype(vm, prototype));
        Object::dispatch(vm, self.class(vm).exotic, |vm, it| it.set_prototype(vm, self, prototype), ordinary)
    }

    pub fn is_extensible(self, vm: &mut Vm) -> Result<bool> {
        let ordinary = |vm: &mut Vm| Ok(self.ordinary_is_extensible(vm));
        Object::dispatch(vm, self.class(vm).exotic, |vm, it| it.is_extensible(vm, self), ordinary)
    }

    pub fn prevent_extensions(self, vm: &mut Vm) -> Result<bool> {
        let ordinary = |vm: &mut Vm| {
            self.ordinary_prevent_extensions(vm);
            Ok(true)
        };
        Object::dispatch(vm, self.class(vm).exotic, |vm, it| it.prevent_extensions(vm, self), ordinary)
    }

    /// Fails for a function that leads to a revoked proxy.
    pub fn check_realm(self, vm: &mut Vm) -> Result<()> {
        Object::dispatch(vm, self.class(vm).exotic, |vm, it| it.check_realm(vm, self), |_| Ok(()))
    }

    pub fn get_own_property(self, vm: &mut Vm, key: Key) -> Result<Option<Property>> {
        let ordinary = |vm: &mut Vm| Ok(self.ordinary_get_own_property(vm, key));
        Object::dispatch(vm, self.interceptor(vm, key), |vm, it| it.get_own_property(vm, self, key), ordinary)
    }

    pub fn has_own_property(self, vm: &mut Vm, key: Key) -> Result<bool> {
        let special = |vm: &mut Vm, it: &dyn Exotic| Ok(it.get_own_property(vm, self, key)?.is_some());
        Object::dispatch(vm, self.interceptor(vm, key), special, |vm| Ok(self.find(vm, key).is_some()))
    }

    pub fn define_own_property(self, vm: &mut Vm, key: Key, descriptor: Descriptor) -> Result<bool> {
        let special = |vm: &mut Vm, it: &dyn Exotic| it.define_own_property(vm, self, key, descriptor);
        let ordinary = |vm: &mut Vm| self.ordinary_define_own_property(vm, key, descriptor);
        Object::dispatch(vm, self.interceptor(vm, key), special, ordinary)
    }

    pub fn delete(self, vm: &mut Vm, key: impl IntoKey) -> Result<bool> {
        let key = key.into_key(vm);
        Object::dispatch(
            vm,
            self.interceptor(vm, key),
            |vm, it| it.delete(vm, self, key),
            |vm| self.ordinary_delete(vm, key),
        )
    }

    /// Gives keys as [`Key::word`]s.
    pub fn own_keys(self, vm: &mut Vm) -> Result<List> {
        Object::dispatch(vm, self.class(vm).exotic, |vm, it| it.own_keys(vm, self), |vm| self.ordinary_own_keys(vm))
    }

    /// Walks the prototype chain to the first object that has the key or intercepts it.
    #[inline(always)]
    fn search(mut self, vm: &mut Vm, key: Key) -> Result<Found> {
        loop {
            if let Some(exotic) = self.interceptor(vm, key) {
                vm.check_stack()?;
                return Ok(Found::Exotic(self, exotic));
            }
            if let Some((place, attributes)) = self.find(vm, key) {
                return Ok(Found::Own(self, place, attributes));
            }
            let Some(parent) = self.shape(vm).prototype() else { return Ok(Found::Nothing) };
            vm.check_termination()?;
            self = parent;
        }
    }

    #[inline]
    pub fn has_property(self, vm: &mut Vm, key: impl IntoKey) -> Result<bool> {
        let key = key.into_key(vm);
        self.has_key(vm, key)
    }

    fn has_key(self, vm: &mut Vm, key: Key) -> Result<bool> {
        match self.search(vm, key)? {
            Found::Exotic(holder, exotic) => exotic.has_property(vm, holder, key),
            Found::Own(..) => Ok(true),
            Found::Nothing => Ok(false),
        }
    }

    /// `HasProperty`, then `Get`.
    pub fn get_if_present(self, vm: &mut Vm, key: Key) -> Result<Option<Value>> {
        match self.search(vm, key)? {
            Found::Exotic(holder, exotic) => {
                exotic.has_property(vm, holder, key)?.then(|| self.get(vm, key)).transpose()
            }
            Found::Own(holder, place, attributes) => {
                Property { value: holder.read(vm, place), attributes }.read(vm, self.into()).map(Some)
            }
            Found::Nothing => Ok(None),
        }
    }

    #[inline]
    pub fn get(self, vm: &mut Vm, key: impl IntoKey) -> Completion {
        let key = key.into_key(vm);
        match key.as_index().and_then(|index| self.element(index as usize)) {
            Some(element) if self.kind() == crate::Kind::Array => Ok(element),
            _ => self.get_for(vm, key, self.into()),
        }
    }

    /// `[[Get]]`
    #[inline]
    pub fn get_for(self, vm: &mut Vm, key: Key, receiver: Value) -> Completion {
        self.data_field(vm, key).map_or_else(|| self.get_by_search(vm, key, receiver), |field| Ok(field.value))
    }

    #[inline(never)]
    fn get_by_search(self, vm: &mut Vm, key: Key, receiver: Value) -> Completion {
        let is_built_in = key.word().as_cell().is_some_and(|name| name.0.is_immortal());
        if is_built_in && let Some(value) = vm.load_by_case(self, key) {
            return Ok(value);
        }
        match self.search(vm, key)? {
            Found::Exotic(holder, exotic) => exotic.get(vm, holder, key, receiver),
            Found::Own(holder, place, attributes) => {
                Property { value: holder.read(vm, place), attributes }.read(vm, receiver)
            }
            Found::Nothing => Ok(Value::UNDEFINED),
        }
    }

    /// `Set(object, key, value, true)`
    #[inline]
    pub fn set(self, vm: &mut Vm, key: impl IntoKey, value: impl Into<Value>) -> Result<()> {
        let key = key.into_key(vm);
        if self.set_for(vm, key, value.into(), self.into())? {
            Ok(())
        } else {
            Err(vm.failed_assignment(self.into(), key))
        }
    }

    /// `[[Set]]`
    #[inline]
    pub fn set_for(self, vm: &mut Vm, key: Key, value: Value, receiver: Value) -> Result<bool> {
        self.assign(vm, key, value, receiver, Growth::Keyed)
    }

    pub(crate) fn assign(self, vm: &mut Vm, key: Key, value: Value, receiver: Value, growth: Growth) -> Result<bool> {
        let direct = receiver == self.into();
        if let Some((array, index)) = self.as_array().filter(|_| direct).zip(key.as_index())
            && array.try_store(vm, index as usize, value)?
        {
            return Ok(true);
        }
        let found = match self.search(vm, key)? {
            Found::Exotic(holder, exotic) => return exotic.set(vm, holder, key, value, receiver),
            Found::Own(holder, place, attributes) if holder == self => {
                if direct && attributes.is_writable() && !matches!(place, Place::ArrayLength) {
                    self.overwrite(vm, key, place, value);
                    return Ok(true);
                }
                Some(Property { value: self.read(vm, place), attributes })
            }
            Found::Own(holder, place, attributes) if !(direct && attributes.is_writable()) => {
                Some(Property { value: holder.read(vm, place), attributes })
            }
            _ if direct => return self.try_add(vm, key, Property::data(value, Attributes::DEFAULT), growth),
            _ => None,
        };
        Object::set_over(vm, found, key, value, receiver)
    }

    /// `CreateDataProperty`
    pub fn create_data_property(self, vm: &mut Vm, key: Key, value: Value) -> Result<bool> {
        self.create_growing(vm, key, value, Growth::Keyed)
    }

    pub(crate) fn create_growing(self, vm: &mut Vm, key: Key, value: Value, growth: Growth) -> Result<bool> {
        let property = Property::data(value, Attributes::DEFAULT);
        match self.interceptor(vm, key).is_none().then(|| self.find(vm, key)) {
            Some(None) => return self.try_add(vm, key, property, growth),
            Some(Some((place, Attributes::DEFAULT))) => {
                self.overwrite(vm, key, place, value);
                return Ok(true);
            }
            _ => {}
        }
        self.define_own_property(vm, key, property.into())
    }

    /// `CreateDataPropertyOrThrow`
    #[inline]
    pub fn create(self, vm: &mut Vm, key: impl IntoKey, value: impl Into<Value>) -> Result<()> {
        let key = key.into_key(vm);
        if self.create_data_property(vm, key, value.into())? { Ok(()) } else { Err(self.failed_definition(vm, key)) }
    }

    /// `DefinePropertyOrThrow`
    pub fn define(self, vm: &mut Vm, key: Key, descriptor: Descriptor) -> Result<()> {
        if self.define_own_property(vm, key, descriptor)? { Ok(()) } else { Err(self.failed_definition(vm, key)) }
    }

    #[cold]
    pub(crate) fn failed_definition(self, vm: &mut Vm, key: Key) -> Throw {
        if self.find(vm, key).is_none() && !self.ordinary_is_extensible(vm) {
            vm.type_error(format_args!("Cannot define property {key}, object is not extensible"))
        } else {
            vm.type_error(format_args!("Cannot redefine property: {key}"))
        }
    }

    /// `DeletePropertyOrThrow`
    pub fn delete_or_throw(self, vm: &mut Vm, key: impl IntoKey) -> Result<()> {
        let key = key.into_key(vm);
        if self.delete(vm, key)? {
            return Ok(());
        }
        let object = vm.describe(self.into());
        Err(vm.type_error(format_args!("Cannot delete property '{key}' of {object}")))
    }

    /// `LengthOfArrayLike`
    #[inline]
    pub fn length_of_array_like(self, vm: &mut Vm) -> Result<u64> {
        match self.as_array() {
            Some(array) => Ok(array.length().into()),
            None => self.get(vm, key!("length"))?.to_length(vm),
        }
    }

    /// `SpeciesConstructor`
    pub fn species_constructor(self, vm: &mut Vm, default: crate::Intrinsic) -> Result<Object> {
        let species = match self.get(vm, key!("constructor"))? {
            Value::UNDEFINED => Value::UNDEFINED,
            constructor if constructor.is_object() => constructor.get(vm, key!("@@species"))?,
            _ => return Err(vm.type_error("The .constructor property is not an object")),
        };
        if species.is_nullish() {
            return Ok(vm.intrinsic(default));
        }
        species.as_constructor(vm).ok_or_else(|| vm.not_a("a constructor", species))
    }

    /// `SetIntegrityLevel`: frozen, or else sealed.
    pub fn set_integrity_level(self, vm: &mut Vm, freeze: bool) -> Result<bool> {
        if self.restrict_at_once(vm, freeze) {
            return Ok(true);
        }
        if !self.prevent_extensions(vm)? {
            return Ok(false);
        }
        for &word in self.own_keys(vm)?.iter() {
            let key = Key::from_word(word);
            let mut descriptor = Descriptor { configurable: Some(false), ..Descriptor::default() };
            if freeze {
                let Some(current) = self.get_own_property(vm, key)? else { continue };
                descriptor.writable = (!current.attributes.is_accessor()).then_some(false);
            }
            self.define(vm, key, descriptor)?;
            vm.poll()?;
        }
        Ok(true)
    }
}

enum Found {
    Exotic(Object, &'static dyn Exotic),
    Own(Object, Place, Attributes),
    Nothing,
}

impl Value {
    /// The object on which a value's properties are looked up: itself, or a primitive's prototype.
    #[inline]
    pub fn lookup_start(self, vm: &mut Vm) -> Option<Object> {
        self.as_object().or_else(|| super::wrapper::class_of(self).map(|(_, prototype)| vm.intrinsic(prototype)))
    }

    /// `GetV`
    pub fn get(self, vm: &mut Vm, key: Key) -> Completion {
        if let Some(string) = self.as_string()
            && let Some(property) = super::wrapper::string_property(vm, string, key)?
        {
            return Ok(property.value);
        }
        match self.lookup_start(vm) {
            Some(start) => start.get_for(vm, key, self),
            None => Err(vm.failed_read(self, key)),
        }
    }

    /// `GetMethod`
    pub fn get_method(self, vm: &mut Vm, key: Key) -> Result<Option<Object>> {
        let method = self.get(vm, key)?;
        if method.is_nullish() { Ok(None) } else { method.to_callable(vm).map(Some) }
    }

    /// `Invoke`
    pub fn invoke(self, vm: &mut Vm, key: Key, arguments: &[Value]) -> Completion {
        self.get(vm, key)?.to_callable(vm)?.call(vm, self, arguments)
    }

    /// `CreateListFromArrayLike`, for a list of arguments.
    pub fn to_arguments(self, vm: &mut Vm) -> Result<List> {
        let Some(object) = self.as_object() else {
            return Err(vm.type_error("CreateListFromArrayLike called on non-object"));
        };
        let length = object.length_of_array_like(vm)?;
        vm.check_argument_count(length as usize)?;
        let elements = object.elements().values().get(..length as usize).filter(|_| object.class(vm).exotic.is_none());
        if let Some(elements) = elements.filter(|elements| !elements.contains(&Value::HOLE)) {
            return List::from_values(vm, elements);
        }
        let mut list = List::with_capacity(vm, length as usize)?;
        for index in 0..length as usize {
            let value = object.get(vm, index)?;
            list.push(vm, value)?;
        }
        Ok(list)
    }
}
