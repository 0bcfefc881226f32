//! A class says which internal slots its objects have and whether they behave in an exotic way. Any module or crate
//! can declare one as a `static`; its address is its identity.

use crate::{Args, Completion, Descriptor, Key, Kind, List, Object, Property, Result, Value, Vm};

pub struct Class {
    pub name: &'static str,
    pub kind: Kind,
    /// The number of internal slots.
    pub internals: u8,
    /// The room for fields in an instance with a built-in prototype.
    pub inline_capacity: u8,
    pub exotic: Option<&'static dyn Exotic>,
}

impl Class {
    pub const fn new(name: &'static str, internals: u8) -> Class {
        Class { name, kind: Kind::Object, internals, inline_capacity: 0, exotic: None }
    }

    pub const fn of_kind(self, kind: Kind) -> Class {
        Class { kind, ..self }
    }

    pub const fn with_fields(self, inline_capacity: u8) -> Class {
        Class { inline_capacity, ..self }
    }

    pub const fn exotic(self, exotic: &'static dyn Exotic) -> Class {
        Class { exotic: Some(exotic), ..self }
    }
}

impl Eq for Class {}

impl std::hash::Hash for Class {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        std::ptr::hash(self, state);
    }
}

impl std::fmt::Debug for Class {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(self.name)
    }
}

impl PartialEq for Class {
    #[inline(always)]
    fn eq(&self, other: &Class) -> bool {
        std::ptr::eq(self, other)
    }
}

/// The internal methods of an exotic object. Each defaults to the ordinary one, in terms of the others.
///
/// Those that take a key are used only for keys that [`Exotic::intercepts`], and never for private names. The native
/// stack has been checked when any of them is called.
pub trait Exotic: Sync {
    /// Whether the key needs these methods. All other keys are ordinary, and cached. The answer must never change.
    fn intercepts(&self, key: Key) -> bool;

    /// Whether even asking for the prototype can run a script, as with a proxy.
    fn is_opaque(&self) -> bool {
        false
    }

    fn get_prototype(&self, vm: &mut Vm, object: Object) -> Result<Option<Object>> {
        Ok(object.shape(vm).prototype())
    }

    fn set_prototype(&self, vm: &mut Vm, object: Object, prototype: Option<Object>) -> Result<bool> {
        Ok(object.ordinary_set_prototype(vm, prototype))
    }

    fn is_extensible(&self, vm: &mut Vm, object: Object) -> Result<bool> {
        Ok(object.ordinary_is_extensible(vm))
    }

    fn prevent_extensions(&self, vm: &mut Vm, object: Object) -> Result<bool> {
        object.ordinary_prevent_extensions(vm);
        Ok(true)
    }

    fn get_own_property(&self, vm: &mut Vm, object: Object, key: Key) -> Result<Option<Property>> {
        Ok(object.ordinary_get_own_property(vm, key))
    }

    /// The value of an own data property at an index, if that is known at once.
    fn item(&self, _object: Object, _index: u32) -> Option<Value> {
        None
    }

    fn define_own_property(&self, vm: &mut Vm, object: Object, key: Key, descriptor: Descriptor) -> Result<bool> {
        object.ordinary_define_own_property(vm, key, descriptor)
    }

    fn has_property(&self, vm: &mut Vm, object: Object, key: Key) -> Result<bool> {
        if self.get_own_property(vm, object, key)?.is_some() {
            return Ok(true);
        }
        self.get_prototype(vm, object)?.map_or(Ok(false), |parent| parent.has_property(vm, key))
    }

    fn get(&self, vm: &mut Vm, object: Object, key: Key, receiver: Value) -> Completion {
        if let Some(item) = key.as_index().and_then(|index| self.item(object, index)) {
            return Ok(item);
        }
        if let Some(property) = self.get_own_property(vm, object, key)? {
            return property.read(vm, receiver);
        }
        self.get_prototype(vm, object)?.map_or(Ok(Value::UNDEFINED), |parent| parent.get_for(vm, key, receiver))
    }

    fn set(&self, vm: &mut Vm, object: Object, key: Key, value: Value, receiver: Value) -> Result<bool> {
        object.ordinary_set(vm, key, value, receiver)
    }

    fn delete(&self, vm: &mut Vm, object: Object, key: Key) -> Result<bool> {
        object.ordinary_delete(vm, key)
    }

    /// Gives keys as [`Key::word`]s.
    fn own_keys(&self, vm: &mut Vm, object: Object) -> Result<List> {
        object.ordinary_own_keys(vm)
    }

    /// For a class of [`Kind::Callable`]. The object is `args.callee`.
    fn call(&self, vm: &mut Vm, _this: Value, args: Args) -> Completion {
        Err(vm.not_a("a function", args.callee.into()))
    }

    /// `GetFunctionRealm`. There is one realm, so all that matters is whether this fails.
    fn check_realm(&self, _vm: &mut Vm, _object: Object) -> Result<()> {
        Ok(())
    }

    fn is_constructor(&self, _vm: &Vm, _object: Object) -> bool {
        false
    }

    fn construct(&self, vm: &mut Vm, _new_target: Object, args: Args) -> Completion {
        Err(vm.not_a("a constructor", args.callee.into()))
    }
}
