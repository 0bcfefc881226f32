//! The whole of each property instruction, through its cache: what every tier calls when its own fast path fails.

use super::case::{Action, Case, Handler, shape_id_of};
use super::resolve::{self, Context};
use super::{Access, Site, State, megamorphic};
use crate::object::{Growth, Place};
use crate::shape::ShapeFlags;
use crate::{Accessor, Attributes, CellType, Completion, Key, Object, Result, Throw, Value, Vm, key, operators};

/// A property that was found. The interpreter calls a getter itself, so as not to recurse.
pub enum Loaded {
    Value(Value),
    Accessor(Accessor),
}

impl Loaded {
    #[inline]
    pub fn finish(self, vm: &mut Vm, receiver: Value) -> Completion {
        match self {
            Loaded::Value(value) => Ok(value),
            Loaded::Accessor(accessor) => accessor.get(vm, receiver),
        }
    }
}

impl Site {
    pub(super) fn is_strict(self) -> bool {
        self.feedback.info().function().strict
    }

    /// The case for a receiver, from this site, from the shared table or newly worked out. A store gives its value.
    #[inline(always)]
    fn case(self, vm: &mut Vm, access: Access, receiver: Value, key: Key, value: Value, named: bool) -> Option<Case> {
        let shape = shape_id_of(receiver)?;
        let cached = self.find(vm, access, shape, key).filter(|case| case.serves(access, value));
        cached.or_else(|| self.miss(vm, access, receiver, key, value, named))
    }

    #[inline(never)]
    fn miss(self, vm: &mut Vm, access: Access, receiver: Value, key: Key, value: Value, named: bool) -> Option<Case> {
        if named && self.feedback.is_setting_up(vm) {
            return None;
        }
        let context = Context { named, state: self.state() };
        let shared = megamorphic::find(vm, access, shape_id_of(receiver)?, key)
            .filter(|case| case.is_valid() && case.serves(access, value) && case.action() != Action::Dictionary);
        let case = match shared {
            _ if vm.hooks.no_caches => return None,
            Some(case) => case,
            None if !named
                && context.state == State::Megamorphic
                && vm.caches.misses < megamorphic::MIN_KEYED_MISSES =>
            {
                vm.caches.misses += 1;
                return None;
            }
            None => {
                let plan = match (access, receiver.as_object()) {
                    (Access::Load, _) => resolve::load(vm, receiver, key, context),
                    (_, Some(object)) => resolve::store(vm, object, key, value, access, context),
                    (_, None) => Some(super::case::Plan::of(Action::Generic)),
                };
                if plan.is_none() && context.state != State::Megamorphic && !key.is_private() {
                    // The site must not look as if its cases were all that it sees.
                    let unknown = Case::new(vm, shape_id_of(receiver)?, key, super::case::Plan::UNDECIDED);
                    self.add(vm, unknown, named);
                }
                let case = Case::new(vm, shape_id_of(receiver)?, key, plan?);
                megamorphic::insert(vm, access, case);
                case
            }
        };
        self.add(vm, case, named);
        Some(case)
    }

    /// Finds a property that is not an index. A getter that is not given back has been called on `receiver`.
    #[inline]
    pub(super) fn look_up(self, vm: &mut Vm, object: Value, key: Key, receiver: Value, named: bool) -> Result<Loaded> {
        let case = self.case(vm, Access::Load, object, key, Value::UNDEFINED, named);
        if let Some(value) = case.and_then(|case| case.load_quickly(object)) {
            return Ok(Loaded::Value(value));
        } else if let Some(accessor) = case.and_then(|case| case.accessor(object)) {
            return Ok(Loaded::Accessor(accessor));
        } else if let Some(value) = self.look_in_table(vm, object, key, named) {
            return Ok(Loaded::Value(value));
        }
        match object.as_object() {
            Some(object) => object.get_for(vm, key, receiver),
            None => object.get(vm, key),
        }
        .map(Loaded::Value)
    }

    /// Reads from a dictionary. A named site that keeps no cases remembers having met one.
    #[inline]
    fn look_in_table(self, vm: &Vm, object: Value, key: Key, named: bool) -> Option<Value> {
        let dictionary = object.as_object().filter(|it| it.kind() == crate::Kind::Object && it.table().is_some())?;
        let value = dictionary.dictionary_value(vm, key).filter(|_| !vm.hooks.no_caches)?;
        if named && self.state() == State::Megamorphic {
            self.set_first_word(Handler::MET_TABLE.bits());
        }
        Some(value.present().unwrap_or(Value::UNDEFINED))
    }

    /// Whether a named site has read from a dictionary.
    pub fn has_met_table(self) -> bool {
        *self.first_handler() == Handler::MET_TABLE || self.cases().any(|case| case.action() == Action::Dictionary)
    }

    /// `GetNamed` and `GetLength`, short of calling a cached getter.
    #[inline]
    pub fn look_up_named(self, vm: &mut Vm, object: Value, key: Key) -> Result<Loaded> {
        self.look_up(vm, object, key, object, true)
    }

    /// `GetNamed` and `GetLength`, where the receiver is the object, and `GetNamedFor`.
    pub fn load_named(self, vm: &mut Vm, object: Value, key: Key, receiver: Value) -> Completion {
        self.look_up(vm, object, key, receiver, true)?.finish(vm, receiver)
    }

    /// Does a store or a definition through its case, or gives back the accessor whose setter is to be called.
    #[inline]
    pub(super) fn write(
        self,
        vm: &mut Vm,
        access: Access,
        target: Value,
        key: Key,
        value: Value,
        named: bool,
    ) -> Result<Option<Object>> {
        let case = self.case(vm, access, target, key, value, named);
        if case.is_some_and(|case| case.store(vm, target, value)) {
            return Ok(None);
        }
        let setter = case.and_then(|case| case.accessor(target)?.setter().as_object());
        if setter.is_none() {
            // What set-up code fills, other than an instance, is a namespace or a table. No other object would share
            // its shapes.
            let is_instance = target.as_object().is_some_and(|object| object.shape(vm).is(ShapeFlags::CONSTRUCTED));
            let is_shared = named && (is_instance || !self.feedback.is_setting_up(vm));
            self.write_generically(
                vm,
                access,
                target,
                key,
                value,
                if is_shared { Growth::Named } else { Growth::Keyed },
            )?;
        }
        Ok(setter)
    }

    pub(super) fn write_generically(
        self,
        vm: &mut Vm,
        access: Access,
        target: Value,
        key: Key,
        value: Value,
        growth: Growth,
    ) -> Result<()> {
        if let Some((array, length @ 0..)) = target.cast::<crate::Array>().zip(value.as_int32())
            && key == key!("length")
            && access == Access::Store
            && array.is_regular(vm)
        {
            return array.set_length(vm, length as u32).map(drop);
        }
        let Some(start) = target.lookup_start(vm) else {
            return Err(vm.type_error(format_args!("Cannot set properties of {target:?} (setting '{key}')")));
        };
        if access == Access::Define {
            return if start.create_growing(vm, key, value, growth)? {
                Ok(())
            } else {
                Err(start.failed_definition(vm, key))
            };
        }
        let fixed =
            target.as_string().zip(key.as_index()).is_some_and(|(string, index)| (index as usize) < string.len());
        let done = !fixed && start.assign(vm, key, value, target, growth)?;
        if done || !self.is_strict() { Ok(()) } else { Err(vm.failed_assignment(target, key)) }
    }

    /// `SetNamed`, short of calling a cached setter, which it gives back.
    #[inline]
    pub fn begin_store_named(self, vm: &mut Vm, target: Value, key: Key, value: Value) -> Result<Option<Object>> {
        self.write(vm, Access::Store, target, key, value, true)
    }

    pub fn store_named(self, vm: &mut Vm, target: Value, key: Key, value: Value) -> Result<()> {
        let setter = self.begin_store_named(vm, target, key, value)?;
        setter.map_or(Ok(()), |setter| setter.call(vm, target, &[value]).map(drop))
    }

    pub fn define_named(self, vm: &mut Vm, target: Value, key: Key, value: Value) -> Result<()> {
        self.write(vm, Access::Define, target, key, value, true).map(drop)
    }

    /// `key in object`, for a key that is not an index.
    #[inline]
    pub(super) fn has_name(self, vm: &mut Vm, object: Object, key: Key) -> Result<bool> {
        match self.case(vm, Access::Load, object.into(), key, Value::UNDEFINED, false).map(Case::action) {
            None | Some(Action::Dictionary | Action::Generic) => object.has_property(vm, key),
            Some(action) => Ok(action != Action::Missing),
        }
    }

    /// The cache holds the load of the constructor's `Symbol.hasInstance`.
    pub fn instance_of(self, vm: &mut Vm, value: Value, constructor: Value) -> Result<bool> {
        if let Some(closure) = constructor.cast::<crate::Closure>()
            && let Some(prototype) = closure.known_instance_shape().and_then(|shape| shape.prototype())
            && let Some(case) = self.find_named(vm, Access::Load, closure.object().shape_id())
            && case.load_quickly(constructor).is_some_and(operators::is_default_has_instance)
        {
            return value.as_object().map_or(Ok(false), |object| object.inherits_from(vm, prototype));
        }
        let Some(object) = constructor.as_object() else { return operators::instance_of(vm, value, constructor) };
        let method = self.load_named(vm, constructor, key!("@@hasInstance"), constructor)?;
        operators::instance_of_with(vm, value, object, method)
    }

    pub fn load_private(self, vm: &mut Vm, target: Value, key: Value) -> Completion {
        let key = Key::from_word(key);
        if let Some(value) =
            self.case(vm, Access::Load, target, key, Value::UNDEFINED, false).and_then(|case| case.load_quickly(target))
        {
            return Ok(value);
        }
        let (object, place) = find_private(vm, target, key, ["read", "from"])?;
        Ok(object.read(vm, place))
    }

    pub fn store_private(self, vm: &mut Vm, target: Value, key: Value, value: Value) -> Result<()> {
        let key = Key::from_word(key);
        if !self.case(vm, Access::Store, target, key, value, false).is_some_and(|case| case.store(vm, target, value)) {
            let (object, place) = find_private(vm, target, key, ["write", "to"])?;
            object.overwrite(vm, key, place, value);
        }
        Ok(())
    }

    pub fn define_private(self, vm: &mut Vm, target: Value, key: Value, value: Value) -> Result<()> {
        let (object, key) = (Object::assume(target), Key::from_word(key));
        if self.case(vm, Access::Define, target, key, value, false).is_some_and(|case| case.store(vm, target, value)) {
            return Ok(());
        } else if object.find(vm, key).is_some() {
            let what = if is_brand(key) { "private methods".into() } else { key.to_string() };
            return Err(vm.type_error(format_args!("Cannot initialize {what} twice on the same object")));
        }
        object.put(vm, key, value, Attributes::DEFAULT)
    }
}

fn is_brand(key: Key) -> bool {
    !key.to_string().starts_with('#')
}

#[inline]
fn find_private(vm: &mut Vm, target: Value, key: Key, words: [&str; 2]) -> Result<(Object, Place)> {
    #[cold]
    fn absent(vm: &mut Vm, key: Key, [verb, preposition]: [&str; 2]) -> Throw {
        if is_brand(key) {
            return vm.type_error(format_args!("Receiver must be an instance of class {key}"));
        }
        vm.type_error(format_args!(
            "Cannot {verb} private member {key} {preposition} an object whose class did not declare it"
        ))
    }
    let found = target.as_object().and_then(|object| Some((object, object.find(vm, key)?.0)));
    found.ok_or_else(|| absent(vm, key, words))
}

impl Vm {
    /// The case for an access that a built-in makes, from the shared table. It runs no script and never collects.
    #[inline]
    fn shared_case(&mut self, access: Access, object: Object, key: Key, value: Value) -> Option<Case> {
        /// A runtime that has searched less often than this is better off without the cases.
        const MIN_SEARCHES: u32 = 512;
        let known = megamorphic::find(self, access, object.shape_id(), key);
        known.filter(|case| case.is_valid() && case.serves(access, value)).or_else(|| {
            self.caches.searches = self.caches.searches.saturating_add(1);
            if self.caches.searches < MIN_SEARCHES
                || self.hooks.no_caches
                || key.as_index().is_some()
                || object.table().is_some()
            {
                return None;
            }
            let context = Context { named: true, state: State::Megamorphic };
            let plan = if access == Access::Load {
                resolve::load(self, object.into(), key, context)
            } else {
                resolve::store(self, object, key, value, access, context)
            };
            let case = Case::new(self, object.shape_id(), key, plan?);
            megamorphic::insert(self, access, case);
            Some(case)
        })
    }

    /// A data property under one of the library's own names, or `undefined`, if a case knows it.
    #[inline]
    pub(crate) fn load_by_case(&mut self, object: Object, key: Key) -> Option<Value> {
        self.shared_case(Access::Load, object, key, Value::UNDEFINED)?.load_quickly(object.into())
    }

    /// Sets or defines a property under a name that comes from a shape, and says whether a case could.
    #[inline]
    pub fn write_by_case(&mut self, access: Access, object: Object, key: Key, value: Value) -> bool {
        self.shared_case(access, object, key, value).is_some_and(|case| case.store(self, object.into(), value))
    }
}

impl Case {
    /// Whether the case is final, and can take this value without its field's record being widened.
    #[inline(always)]
    fn serves(self, access: Access, value: Value) -> bool {
        let writes_field =
            matches!(self.action(), Action::Inline | Action::Overflow | Action::AddInline | Action::AddOverflow);
        access == Access::Load || if writes_field { self.handler().admits(value) } else { !self.is_undecided() }
    }

    /// Stores a value that the case serves, unless that takes a call or a look-up.
    #[inline(always)]
    fn store(self, vm: &mut Vm, target: Value, value: Value) -> bool {
        match self.action() {
            Action::Inline | Action::Overflow => Object::assume(target).add_at(vm, self.handler().location(), value),
            Action::AddInline | Action::AddOverflow => {
                Object::assume(target).add_at(vm, self.handler().location(), value);
                Object::assume(target).set_shape(vm, self.owner());
            }
            Action::Binding => self.binding().set(vm, value),
            _ => return false,
        }
        true
    }
}
