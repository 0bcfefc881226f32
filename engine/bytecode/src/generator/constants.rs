//! A function's constants. Each string is there once, and all instructions that load it, or the global that it names,
//! share a feedback slot.

use super::Generator;
use super::emit::Argument;
use crate::Instruction::LoadConstant;
use crate::{Constant, ConstantId, Register, RuntimeFunction, Slot};
use hashbrown::HashMap;
use windlass_syntax::{Name, Text};

#[derive(Default)]
pub(super) struct Constants<'a> {
    pub list: Vec<Constant>,
    strings: HashMap<Text<'a>, StringEntry>,
}

struct StringEntry {
    id: ConstantId,
    slots: [Option<Slot>; 3],
}

/// What a shared slot keeps for a string.
#[derive(Clone, Copy)]
pub(super) enum SlotUse {
    Value,
    GetGlobal,
    SetGlobal,
}

impl<'a> Constants<'a> {
    pub fn add(&mut self, constant: Constant) -> ConstantId {
        self.list.push(constant);
        ConstantId(self.list.len() as u32 - 1)
    }

    fn entry(&mut self, text: Text<'a>) -> &mut StringEntry {
        self.strings.entry(text).or_insert_with(|| {
            self.list.push(Constant::String(text.into()));
            StringEntry { id: ConstantId(self.list.len() as u32 - 1), slots: [None; 3] }
        })
    }
}

impl<'a> Generator<'_, 'a> {
    pub(super) fn string(&mut self, text: Text<'a>) -> ConstantId {
        self.constants.entry(text).id
    }

    pub(super) fn name(&mut self, name: Name) -> ConstantId {
        self.string(self.unit.name(name))
    }

    pub(super) fn name_argument(&self, name: Name) -> Argument<'a> {
        Argument::String(self.unit.name(name))
    }

    pub(super) fn string_with_slot(&mut self, text: Text<'a>, purpose: SlotUse) -> (ConstantId, Slot) {
        let entry = self.constants.entry(text);
        let slot = entry.slots[purpose as usize].get_or_insert_with(|| {
            self.slots += 1;
            Slot(self.slots - 1)
        });
        (entry.id, *slot)
    }

    pub(super) fn load_string(&mut self, dst: Register, text: Text<'a>) {
        let (constant, slot) = self.string_with_slot(text, SlotUse::Value);
        self.emit(LoadConstant { dst, constant, slot });
    }

    /// The two arguments by which a runtime function finds a constant: the running function, and the index.
    pub(super) fn constant_arguments(&mut self, constant: Constant) -> [Argument<'a>; 2] {
        [Register::CALLEE.into(), Argument::Int(self.constants.add(constant).0)]
    }

    pub(super) fn runtime_with_constant(&mut self, dst: Register, function: RuntimeFunction, constant: Constant) {
        let arguments = self.constant_arguments(constant);
        self.runtime(dst, function, &arguments);
    }
}
