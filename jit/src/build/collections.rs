//! Look-ups in hash tables: those of maps and sets, and those of objects that are used as maps.

use super::paths::Outcomes;
use super::properties::Access;
use super::*;
use crate::runtime as rt;
use windlass_vm::collection::{Collection, MAP};
use windlass_vm::operators::Comparison;
use windlass_vm::shape::ShapeFlags;
use windlass_vm::typed_array::ElementType;
use windlass_vm::{Attributes, Class, Intrinsic, Table};

pub(super) const TABLE: Field = Field::mutable("table", Collection::TABLE, Regions::ENTRIES);

impl Builder<'_> {
    /// Gives `None`, having done nothing, if the method must be called.
    pub(super) fn collection_method(
        &mut self,
        class: &'static Class,
        name: &str,
        this: NodeId,
        arguments: &[NodeId],
    ) -> Option<Option<NodeId>> {
        if !matches!((name, arguments), ("size", _) | ("get" | "has" | "add" | "delete", [_]) | ("set", [_, _])) {
            return None;
        }
        self.guard_class(this, class);
        let (table, keys) = (self.load(this, TABLE, Type::INTERNAL), self.expected_keys());
        let Some(&key) = arguments.first().filter(|_| name != "size") else {
            return Some(Some(self.load_int(table, Field::TABLE_LIVE)));
        };
        let insert = |it: &mut Self| {
            let helper = if class == &MAP { &rt::MAP_SET } else { &rt::SET_ADD };
            it.run_helper(helper, &[&[this], arguments].concat()).map(|()| this)
        };
        Some(match name {
            "get" => {
                self.find(keys, table, key, |it, entry| Some(it.entry_value(table, entry)), |it| Some(it.undefined()))
            }
            "has" => {
                let operands = [self.emit(Op::Find(keys), &[table, key]), self.int(0)];
                Some(self.test(Test::Int(Comparison::Less), &operands, false))
            }
            "delete" => Some(self.call_helper(&rt::COLLECTION_DELETE, &[this, key], Type::BOOLEAN)),
            // Looking first would hash and compare twice for each new key.
            _ if matches!(keys, Keys::String | Keys::Any) => insert(self),
            _ => {
                let overwrite = |it: &mut Self, entry| {
                    arguments.get(1).inspect(|&&value| _ = it.emit(Op::StoreElement, &[table, entry, value]));
                    Some(this)
                };
                self.find(keys, table, key, overwrite, insert)
            }
        })
    }

    fn expected_keys(&self) -> Keys {
        match self.first_argument_hint() {
            Hint::INT32 => Keys::Int32,
            Hint::REFERENCE => Keys::Object,
            Hint::STRING => Keys::String,
            _ => Keys::Any,
        }
    }

    fn find(
        &mut self,
        keys: Keys,
        table: NodeId,
        key: NodeId,
        found: impl FnOnce(&mut Self, NodeId) -> Option<NodeId>,
        absent: impl FnOnce(&mut Self) -> Option<NodeId>,
    ) -> Option<NodeId> {
        let operands = [self.emit(Op::Find(keys), &[table, key]), self.int(0)];
        self.choose(Test::Int(Comparison::Less), &operands, absent, |it| found(it, operands[0]))
    }

    /// The value of the entry that starts at this word, which is the element of that number.
    pub(super) fn entry_value(&mut self, table: NodeId, entry: NodeId) -> NodeId {
        self.emit_typed(Op::LoadElement, &[table, entry], Type::VALUE)
    }

    /// Accesses a plain property of a dictionary, given the word of its key. Other receivers go to `others`.
    pub(super) fn access_dictionary(
        &mut self,
        access: Access,
        [object, key]: [NodeId; 2],
        others: &mut Vec<Path>,
        fallback: &mut Fallback,
    ) -> Outcomes {
        let result = self.dictionary_shape(object, others).and_then(|shape| {
            // The word is zero until the string is interned, and an index may be among the elements.
            let zero = self.word(0u8);
            self.require(fallback, Test::Is(Type::CELL), &[key], true, Reason::WrongType)?;
            self.require(fallback, Test::Same, &[key, zero], false, Reason::WrongType)?;
            let table = self.load(object, Field::STORAGE, Type::INTERNAL);
            let operands = [self.emit(Op::Find(Keys::Name), &[table, key]), self.int(0)];
            let (mut outcomes, mut absent) = (vec![], vec![]);
            let found = self.proceed_if(Test::Int(Comparison::Less), &operands, false, &mut absent);
            let result = found.and_then(|()| self.access_entry(access, table, operands[0], fallback));
            self.conclude(result, &mut outcomes);
            let result = self.merge(absent).and_then(|()| self.miss_entry(access, shape, key, fallback));
            self.conclude(result, &mut outcomes);
            Some(outcomes)
        });
        result.unwrap_or_default()
    }

    /// Goes on with the objects whose table has plain values, and gives their shape.
    fn dictionary_shape(&mut self, object: NodeId, others: &mut Vec<Path>) -> Option<NodeId> {
        self.proceed_if(Test::Class(&windlass_vm::object::PLAIN), &[object], true, others)?;
        let shape = self.emit(Op::ShapeOf, &[object]);
        let operands = [self.load_int(shape, Field::SHAPE_FLAGS), self.int(ShapeFlags::DICTIONARY.bits().into())];
        self.proceed_if(Test::Int(Comparison::Equal), &operands, true, others).map(|()| shape)
    }

    fn access_entry(
        &mut self,
        access: Access,
        table: NodeId,
        entry: NodeId,
        fallback: &mut Fallback,
    ) -> Option<NodeId> {
        if let Access::Has = access {
            return Some(self.graph().boolean(true));
        }
        let start = self.int_operation(IntOp::ShiftLeft, entry, 3);
        let byte = self.int_operation(IntOp::Add, start, Table::ATTRIBUTES_BYTE as i32);
        let operands = [
            self.load_typed_element(Op::LoadTyped(ElementType::Uint8), [table, byte]),
            self.int(Attributes::DEFAULT.bits().into()),
        ];
        self.require(fallback, Test::Int(Comparison::Equal), &operands, true, Reason::WrongShape)?;
        Some(match access {
            Access::Store(value) | Access::Define(value) => {
                self.emit(Op::StoreElement, &[table, entry, value]);
                value
            }
            Access::Load { .. } | Access::Has => self.entry_value(table, entry),
        })
    }

    /// Gives the outcome for a name that the object lacks, if it has no prototype or `Object.prototype` lacks it too.
    fn miss_entry(&mut self, access: Access, shape: NodeId, key: NodeId, fallback: &mut Fallback) -> Option<NodeId> {
        let result = match access {
            Access::Load { .. } => self.undefined(),
            Access::Has => self.graph().boolean(false),
            Access::Store(_) | Access::Define(_) => return self.fall_back(fallback, Reason::WrongShape),
        };
        let prototype = self.load(shape, Field::PROTOTYPE, Type::OBJECT | Type::NULL);
        let inherited = |it: &mut Self| {
            let root = it.vm.intrinsic(Intrinsic::ObjectPrototype);
            let root = it.constant(root.into());
            it.require(fallback, Test::Same, &[prototype, root], true, Reason::WrongShape)?;
            let table = it.load(root, Field::STORAGE, Type::INTERNAL);
            let operands = [it.emit(Op::Find(Keys::Name), &[table, key]), it.int(0)];
            it.require(fallback, Test::Int(Comparison::Less), &operands, true, Reason::WrongShape).map(|()| result)
        };
        self.choose(Test::Is(Type::NULL), &[prototype], |_| Some(result), inherited)
    }
}
