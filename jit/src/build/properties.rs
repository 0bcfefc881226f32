//! Property access, by translating the cases of the instruction's cache.

use super::paths::Outcomes;
use super::*;
use crate::runtime as rt;
use windlass_bytecode::ConstantId;
use windlass_vm::cache::{Action, Case, State};
use windlass_vm::operators::is_default_has_instance;
use windlass_vm::shape::{self, Location, ShapeFlags};
use windlass_vm::watch::Record;
use windlass_vm::{Accessor, JsString, Key, NativeFunction, Object, Shape, key};

#[derive(Clone, Copy)]
pub(super) enum Access {
    /// A getter sees `receiver`, and its result goes to `dst`. Without that, getters are left to the generic operation.
    Load {
        receiver: NodeId,
        dst: Option<Register>,
    },
    Store(NodeId),
    Define(NodeId),
    Has,
}

impl Access {
    /// The megamorphic table that has its cases.
    fn table(self) -> cache::Access {
        match self {
            Access::Load { .. } | Access::Has => cache::Access::Load,
            Access::Store(_) => cache::Access::Store,
            Access::Define(_) => cache::Access::Define,
        }
    }
}

/// The word with a string's or a symbol's key, which is zero until a string is interned.
const KEY: Field = Field::mutable("key", JsString::KEY, Regions::empty());

fn primitive_type(shape: u32) -> Option<Type> {
    match shape {
        shape::STRING_SHAPE => Some(Type::STRING),
        shape::SYMBOL_SHAPE => Some(Type::SYMBOL),
        shape::BIGINT_SHAPE => Some(Type::BIGINT),
        shape::NUMBER_SHAPE => Some(Type::NUMBER),
        shape::BOOLEAN_SHAPE => Some(Type::BOOLEAN),
        _ => None,
    }
}

/// Whether the same code serves both cases.
fn are_alike(access: Access, first: Case, second: Case) -> bool {
    let objects = [first, second].iter().all(|case| primitive_type(case.shape_id()).is_none());
    let same_word = first.handler().word() == second.handler().word();
    objects
        && first.action() == second.action()
        && match (first.action(), access) {
            (Action::Missing | Action::ArrayLength, _) | (_, Access::Has) => true,
            (Action::Binding | Action::BindingAccessor, _) => first.binding() == second.binding(),
            (Action::Inline | Action::Overflow, _) => same_word && first.owner().record() == second.owner().record(),
            _ => false,
        }
}

impl Builder<'_> {
    pub(super) fn property_field(&mut self, owner: Shape, location: Location) -> Field {
        let (Location::Inline(word) | Location::Overflow(word)) = location;
        let region = Regions::property(self.number(owner.field(owner.field_count() - 1).key.word()));
        match owner.record().contains(Record::OVERWRITTEN) {
            true => Field::mutable("field", word.into(), region),
            false => Field::part("field", usize::from(word) * 8, Width::Tagged, region),
        }
    }

    fn holder(&mut self, object: NodeId, location: Location) -> NodeId {
        match location {
            Location::Inline(_) => object,
            Location::Overflow(_) => self.load(object, Field::STORAGE, Type::INTERNAL),
        }
    }

    pub(super) fn load_field(&mut self, object: NodeId, owner: Shape, location: Location) -> NodeId {
        self.depend(Subject::Field(owner));
        let field = self.property_field(owner, location);
        let has_it = |it: &Object| {
            it.shape(self.vm)
                .fields()
                .enumerate()
                .any(|(index, field)| field.owner == owner && it.shape(self.vm).location(index) == location)
        };
        if let Some(known) =
            self.cell_of::<Object>(object).filter(|it| !field.region.contains(Regions::SCRIPT) && has_it(it))
        {
            return self.constant(known.read_at(location));
        }
        let holder = self.holder(object, location);
        self.load(holder, field, Type::of_record(owner.record()))
    }

    /// Whether compiled code can do what a case says.
    fn is_translatable(&self, access: Access, case: Case) -> bool {
        match (case.action(), access) {
            (Action::Dictionary | Action::Generic | Action::Copy, _) => false,
            (Action::Binding | Action::BindingAccessor, _) if case.binding().get().is_hole() => false,
            (_, Access::Has) => primitive_type(case.shape_id()).is_none(),
            (
                Action::InlineAccessor | Action::OverflowAccessor | Action::BindingAccessor,
                Access::Load { dst: None, .. },
            ) => false,
            (Action::InlineAccessor | Action::OverflowAccessor, _) => matches!(access, Access::Load { .. }),
            (Action::ArrayLength, _) => !self.vm.shapes.get(case.shape_id()).is(ShapeFlags::DICTIONARY),
            (Action::BindingAccessor, _) => {
                let accessor = Accessor::assume(case.binding().get());
                let function = if let Access::Load { .. } = access { accessor.getter() } else { accessor.setter() };
                function.is_callable() && !case.binding().record().contains(Record::OVERWRITTEN)
            }
            (Action::Binding, Access::Store(_) | Access::Define(_)) => {
                case.binding().record().contains(Record::OVERWRITTEN)
            }
            _ => true,
        }
    }

    /// Does a case's action on an object that has passed its test.
    fn perform(&mut self, access: Access, case: Case, object: NodeId, fallback: &mut Fallback) -> Option<NodeId> {
        let location = case.handler().location();
        match (case.action(), access) {
            (action, Access::Has) => Some(self.graph().boolean(action != Action::Missing)),
            (Action::BindingAccessor, _) => {
                self.depend(Subject::Binding(case.binding()));
                let accessor = Accessor::assume(case.binding().get());
                let (function, this, arguments, link) = match access {
                    Access::Load { receiver, dst: Some(dst) } => {
                        (accessor.getter(), receiver, vec![], (CallKind::Call, dst))
                    }
                    Access::Store(value) => {
                        (accessor.setter(), object, vec![value], (CallKind::Setter, Register::UNDEFINED))
                    }
                    _ => return self.fall_back(fallback, Reason::WrongShape),
                };
                let function = self.constant(function);
                self.call_value(function, this, &arguments, link, 1.0)
            }
            (Action::InlineAccessor | Action::OverflowAccessor, Access::Load { receiver, dst: Some(dst) }) => {
                let accessor = self.load_field(object, case.owner(), location);
                let getter = match self.cell_of::<Accessor>(accessor) {
                    Some(known) => self.constant(known.getter()),
                    None => self.load(
                        accessor,
                        Field::constant("getter", Accessor::GETTER),
                        Type::CALLABLE | Type::UNDEFINED,
                    ),
                };
                self.require(fallback, Test::Is(Type::CALLABLE), &[getter], true, Reason::WrongType)?;
                self.call_value(getter, receiver, &[], (CallKind::Call, dst), 1.0)
            }
            (Action::Binding, Access::Load { .. }) => Some(self.read_binding(case.binding())),
            (Action::Missing, _) => Some(self.undefined()),
            (Action::ArrayLength, _) => Some(self.load_int(object, Field::ARRAY_LENGTH)),
            (Action::StringLength, _) => Some(self.string_length(object)),
            (_, Access::Load { .. }) => Some(self.load_field(object, case.owner(), location)),
            (Action::Binding, Access::Store(value) | Access::Define(value)) => {
                self.write_binding(case.binding(), value, fallback).map(|()| value)
            }
            (action, Access::Store(value) | Access::Define(value)) => {
                let admitted = self.admit(value, case.owner().record(), fallback)?;
                if let (Action::AddOverflow, Location::Overflow(word)) = (action, location) {
                    self.make_room(object, word)?;
                }
                let (holder, field) = (self.holder(object, location), self.property_field(case.owner(), location));
                self.store(holder, field, admitted);
                if matches!(action, Action::AddInline | Action::AddOverflow) {
                    let shapes = self.shapes(case.owner());
                    self.emit(Op::StoreShape(shapes), &[object]);
                }
                Some(value)
            }
        }
    }

    fn make_room(&mut self, object: NodeId, word: u16) -> Option<NodeId> {
        let storage = self.load(object, Field::STORAGE, Type::INTERNAL);
        if self.cells.get(&storage) == Some(&Object::empty_storage().into())
            && usize::from(word) == Object::FIRST_OVERFLOW
        {
            let mut words = vec![self.undefined(); 5];
            words[0] = self.constant(windlass_vm::Slots::empty().into());
            let storage = self.emit(Op::Allocate(Layout::internal(windlass_vm::Kind::Storage, 0)), &words);
            self.store(object, Field::STORAGE, storage);
            return Some(object);
        }
        let (sizes, needed) = ([self.int(word.into()), self.load_int(storage, Field::CELL_WORDS)], self.word(word + 1));
        self.choose(
            Test::Below,
            &sizes,
            |_| Some(object),
            |this| {
                this.call_helper(&rt::GROW_STORAGE, &[object, needed], Type::INTERNAL);
                Some(object)
            },
        )
    }

    fn receiver_test(&mut self, group: &[Case], is_load: bool) -> Test {
        for &case in group {
            case.watch().into_iter().for_each(|watch| self.depend(Subject::Name(watch)));
            // Records only widen, so a store need not depend on one.
            if is_load && matches!(case.action(), Action::Inline | Action::Overflow) {
                self.depend(Subject::Field(case.owner()));
            }
        }
        primitive_type(group[0].shape_id()).map(Test::Is).unwrap_or_else(|| {
            let shapes = group.iter().map(|case| self.shapes(self.vm.shapes.get(case.shape_id())));
            Test::Shape(shapes.reduce(|all, one| all.union(one).unwrap_or(all)).expect("a group has a case"))
        })
    }

    /// Tests for each case's shape in turn.
    pub(super) fn dispatch(
        &mut self,
        access: Access,
        cases: &[Case],
        object: NodeId,
        fallback: &mut Fallback,
    ) -> Outcomes {
        self.assume_shape(object);
        let known = self.reducer.memory.shapes(object);
        let mut groups: Vec<Vec<Case>> = vec![];
        for &case in cases.iter().filter(|case| known.is_none_or(|known| known.contains(case.shape_id()))) {
            match groups.iter_mut().find(|group| are_alike(access, group[0], case)) {
                Some(group) => group.push(case),
                None => groups.push(vec![case]),
            }
        }
        // One test for a cell serves all the shapes.
        if groups.len() > 1
            && groups.iter().all(|group| primitive_type(group[0].shape_id()).is_none())
            && self.require(fallback, Test::Is(Type::CELL), &[object], true, Reason::WrongShape).is_none()
        {
            return vec![];
        }
        let (mut outcomes, mut rest) = (vec![], vec![self.park()]);
        for (index, group) in groups.iter().enumerate() {
            let result = self.merge(std::mem::take(&mut rest)).and_then(|()| {
                let test = self.receiver_test(group, matches!(access, Access::Load { .. }));
                match index + 1 == groups.len() {
                    true => self.require(fallback, test, &[object], true, Reason::WrongShape)?,
                    false => self.proceed_if(test, &[object], true, &mut rest)?,
                }
                self.perform(access, group[0], object, fallback)
            });
            self.conclude(result, &mut outcomes);
        }
        if self.merge(rest).is_some() {
            self.fall_back::<()>(fallback, Reason::WrongShape);
        }
        outcomes
    }

    /// The cases that compiled code can do, and whether they are all that the site has met.
    pub(super) fn usable_cases(&mut self, access: Access, site: cache::Site) -> (Vec<Case>, bool) {
        let cases: Vec<Case> =
            site.cases().filter(|&case| case.is_valid() && self.is_translatable(access, case)).collect();
        let is_complete = !cases.is_empty() && cases.len() == site.cases().filter(|case| case.is_valid()).count();
        (cases, is_complete)
    }

    /// Looks in the megamorphic table.
    fn probe(&mut self, access: Access, object: NodeId, key: NodeId, fallback: &mut Fallback) -> Outcomes {
        let result = match access {
            Access::Load { .. } => {
                let found = self.emit_typed(Op::LookUp, &[object, key], Type::VALUE | Type::HOLE);
                self.require(fallback, Test::Is(Type::HOLE), &[found], false, Reason::WrongShape).map(|()| found)
            }
            Access::Store(value) | Access::Define(value) => {
                let stored = self.emit(Op::TryStore(access.table()), &[object, key, value]);
                self.require(fallback, Test::Truthy, &[stored], true, Reason::WrongShape).map(|()| value)
            }
            // A property that is there may be `undefined`, as a missing one is.
            Access::Has => {
                let found = self.emit_typed(Op::LookUp, &[object, key], Type::VALUE | Type::HOLE);
                self.require(fallback, Test::Is(Type::OBJECT), &[object], true, Reason::WrongType)
                    .and_then(|()| {
                        self.require(
                            fallback,
                            Test::Is(Type::HOLE | Type::UNDEFINED),
                            &[found],
                            false,
                            Reason::WrongShape,
                        )
                    })
                    .map(|()| self.graph().boolean(true))
            }
        };
        Vec::from_iter(result.map(|result| (self.park(), result)))
    }

    /// The cases for the shapes that an object is known to have, even if the site has seen too many to keep them.
    fn shared_cases(&mut self, access: Access, object: NodeId, key: Key) -> Option<Vec<Case>> {
        self.assume_shape(object);
        let find = |shape| cache::megamorphic::find(self.vm, access.table(), shape, key);
        let usable = |case: &Case| case.is_valid() && self.is_translatable(access, *case);
        self.reducer.memory.shapes(object)?.ids().map(|shape| find(shape).filter(usable)).collect()
    }

    /// Without a name, the property is `length`.
    pub(super) fn named(
        &mut self,
        access: Access,
        cache: Cache,
        object: NodeId,
        name: Option<ConstantId>,
    ) -> Option<NodeId> {
        let site = self.site(cache)?;
        let key = name.map_or(key!("length"), |name| site.name(self.vm, name));
        let (key_node, is_megamorphic) = (self.constant(key.word()), site.state() == State::Megamorphic);
        let shared = is_megamorphic.then(|| self.shared_cases(access, object, key)).flatten();
        let (cases, is_complete) = shared.map_or_else(|| self.usable_cases(access, site), |cases| (cases, true));
        let mut fallback = Fallback::new(!is_complete || self.has_exited());
        let (mut outcomes, mut others) = (vec![], vec![]);
        let meets_tables = site.has_met_table() && !is_complete;
        if meets_tables {
            outcomes = self.access_dictionary(access, [object, key_node], &mut others, &mut fallback);
        }
        if !meets_tables || self.merge(others).is_some() {
            outcomes.extend(match is_megamorphic && !is_complete {
                true => self.probe(access, object, key_node, &mut fallback),
                false => self.dispatch(access, &cases, object, &mut fallback),
            });
        }
        self.finish(outcomes, fallback, is_complete || is_megamorphic, |this| match access {
            Access::Store(value) => this.call_at_site(&rt::STORE_NAMED, site, &[object, key_node, value], Type::ANY),
            Access::Define(value) => this.call_at_site(&rt::DEFINE_NAMED, site, &[object, key_node, value], Type::ANY),
            Access::Load { receiver, .. } => {
                this.call_at_site(&rt::LOAD_NAMED, site, &[object, key_node, receiver], Type::VALUE)
            }
            Access::Has => unreachable!("`in` is a keyed access"),
        })
    }

    /// Tests for each of the cases' keys in turn, given the word of the key.
    fn dispatch_by_key(
        &mut self,
        access: Access,
        cases: &[Case],
        [object, key]: [NodeId; 2],
        fallback: &mut Fallback,
    ) -> Outcomes {
        let (mut outcomes, mut rest) = (vec![], vec![self.park()]);
        for (index, first) in cases.iter().enumerate() {
            if cases[..index].iter().all(|earlier| earlier.key() != first.key())
                && self.merge(std::mem::take(&mut rest)).is_some()
            {
                let keys = [key, self.constant(first.key().word())];
                if self.proceed_if(Test::Same, &keys, true, &mut rest).is_some() {
                    let group: Vec<Case> = cases.iter().copied().filter(|case| case.key() == first.key()).collect();
                    outcomes.extend(self.dispatch(access, &group, object, fallback));
                }
            }
        }
        if self.merge(rest).is_some() {
            self.fall_back::<()>(fallback, Reason::WrongValue);
        }
        outcomes
    }

    pub(super) fn private(&mut self, access: Access, cache: Cache, object: NodeId, key: NodeId) -> Option<NodeId> {
        let site = cache::Site::new(self.frame().feedback, cache);
        let (cases, is_complete) = self.usable_cases(access, site);
        let mut fallback = Fallback::new(!is_complete || self.has_exited());
        let outcomes = self.dispatch_by_key(access, &cases, [object, key], &mut fallback);
        self.finish(outcomes, fallback, is_complete, |this| match access {
            Access::Store(value) => this.call_at_site(&rt::STORE_PRIVATE, site, &[object, key, value], Type::ANY),
            Access::Define(value) => this.call_at_site(&rt::DEFINE_PRIVATE, site, &[object, key, value], Type::ANY),
            Access::Load { .. } | Access::Has => {
                this.call_at_site(&rt::LOAD_PRIVATE, site, &[object, key], Type::VALUE)
            }
        })
    }

    pub(super) fn keyed(&mut self, access: Access, cache: Cache, object: NodeId, key: NodeId) -> Option<NodeId> {
        let site = cache::Site::new(self.frame().feedback, cache);
        let constant_key = self.cells.get(&key).and_then(|&key| Key::known(key)).filter(|key| key.as_index().is_none());
        let (profile, has_names) = (site.element_profile(), site.state() != State::Empty);
        if !site.has_run() && !self.has_exited() {
            return self.exit(Reason::NeverRan);
        }
        let (cases, is_complete) = self.usable_cases(access, site);
        let has_indices = profile.has_indices();
        // A string that is not interned yet is no reason to exit.
        let names_are_covered =
            !has_names || is_complete && (constant_key.is_some() || self.type_of(key) == Type::SYMBOL);
        let is_covered = names_are_covered && (!has_indices || elements::is_translatable(access, profile));
        let mut fallback = Fallback::new(!is_covered || self.has_exited());
        let (mut outcomes, mut names, mut others) = (vec![], vec![], vec![]);
        if let Access::Load { .. } = access {
            let value = self.load_enumerated(object, key, &mut others);
            self.conclude(value, &mut outcomes);
            if self.merge(std::mem::take(&mut others)).is_none() {
                return self.merge_outcomes(outcomes);
            }
            // With nothing else in it, the loop checks the object's shape just once.
            let is_direct = is_complete && !has_indices && cases.iter().all(|case| case.action() == Action::Inline);
            if is_direct && !outcomes.is_empty() && !self.frame().info.history().has_exit(self.frame().offset) {
                self.exit::<()>(Reason::WrongShape);
                return self.merge_outcomes(outcomes);
            }
        }
        let by_index = match (has_indices, has_names) {
            (true, true) => self.proceed_if(Test::Is(Type::NUMBER), &[key], true, &mut names),
            (true, false) => Some(()),
            (false, _) => {
                names.push(self.park());
                None
            }
        };
        if by_index.is_some() {
            outcomes.extend(self.indexed(access, profile, object, key, &mut fallback));
        }
        let word = self.merge(names).and_then(|()| match constant_key {
            Some(key) => Some(self.constant(key.word())),
            None => {
                self.require(&mut fallback, Test::Is(Type::STRING | Type::SYMBOL), &[key], true, Reason::WrongType)?;
                Some(self.load(key, KEY, Type::ANY))
            }
        });
        let word = word.and_then(|word| {
            if profile.contains(cache::ElementProfile::TABLE) {
                outcomes.extend(self.access_dictionary(access, [object, word], &mut others, &mut fallback));
                self.merge(others)?;
            }
            Some(word)
        });
        outcomes.extend(match word {
            Some(word) if site.state() == State::Megamorphic => self.probe(access, object, word, &mut fallback),
            Some(word) => self.dispatch_by_key(access, &cases, [object, word], &mut fallback),
            None => vec![],
        });
        self.finish(outcomes, fallback, is_covered || is_complete && !has_indices, |this| match access {
            Access::Load { .. } => this.call_at_site(&rt::LOAD_KEYED, site, &[object, key], Type::VALUE),
            Access::Store(value) => this.call_at_site(&rt::STORE_KEYED, site, &[object, key, value], Type::ANY),
            Access::Define(value) => this.call_at_site(&rt::DEFINE_KEYED, site, &[object, key, value], Type::ANY),
            Access::Has => this.call_at_site(&rt::HAS_KEYED, site, &[object, key], Type::BOOLEAN),
        })
    }

    /// The prototype of the objects of a shape, which can be relied on while it is theirs.
    fn fixed_prototype(&mut self, shape: Shape) -> NodeId {
        self.constant(shape.prototype().map_or(Value::NULL, Value::from))
    }

    pub(super) fn prototype_of(&mut self, object: NodeId) -> NodeId {
        self.assume_shape(object);
        match self.reducer.memory.shapes(object).map(|known| Vec::from_iter(known.ids())).as_deref() {
            Some(&[id]) => self.fixed_prototype(self.vm.shapes.get(id)),
            _ => {
                let shape = self.emit(Op::ShapeOf, &[object]);
                self.load(shape, Field::PROTOTYPE, Type::OBJECT | Type::NULL)
            }
        }
    }

    /// The root shape of what a constant constructor makes.
    pub(super) fn instance_shape(&mut self, constructor: NodeId) -> Option<Shape> {
        let shape = self.cell_of::<Closure>(constructor)?.instance_shape(self.vm)?;
        let watch = self.vm.watch_name(key!("prototype"));
        self.depend(Subject::Name(watch));
        Some(shape)
    }

    /// The `prototype` of a constant constructor, if that is an object and can be relied on.
    fn instance_prototype(&mut self, constructor: NodeId) -> Option<Object> {
        let Some(native) = self.cell_of::<NativeFunction>(constructor) else {
            return self.instance_shape(constructor)?.prototype();
        };
        let property = Object::wrap(native.cell()).ordinary_get_own_property(self.vm, key!("prototype"))?;
        property.value.as_object().filter(|_| property.attributes.is_empty())
    }

    pub(super) fn instance_of(&mut self, cache: Cache, value: NodeId, constructor: NodeId) -> Option<NodeId> {
        let site = self.site(cache)?;
        let generic = |this: &mut Self| this.call_at_site(&rt::INSTANCE_OF, site, &[value, constructor], Type::BOOLEAN);
        let prototype = self.instance_prototype(constructor).filter(|_| !self.has_exited());
        let shape = self.cell_of::<Object>(constructor).map(Object::shape_id);
        let is_default = |case: &Case| {
            Some(case.shape_id()) == shape
                && case.is_valid()
                && case.action() == Action::Binding
                && is_default_has_instance(case.binding().get())
        };
        let (Some(prototype), Some(case)) = (prototype, site.cases().find(is_default)) else {
            return Some(generic(self));
        };
        self.assume_shape(constructor);
        let test = self.receiver_test(&[case], true);
        self.guard(test, &[constructor], true, Reason::WrongShape);
        self.depend(Subject::Binding(case.binding()));
        let is_direct = |id: u32| {
            self.vm.shapes.get(id).class().exotic.is_none() && self.vm.shapes.get(id).prototype() == Some(prototype)
        };
        if self.reducer.memory.shapes(value).is_some_and(|known| known.ids().all(is_direct)) {
            return Some(self.graph().boolean(true));
        }
        let prototype = self.constant(prototype.into());
        let outcome = self.emit(Op::Inherits, &[value, prototype]);
        self.guard(Test::Is(Type::HOLE), &[outcome], false, Reason::WrongType);
        Some(outcome)
    }
}
