//! What one runtime has learnt from running a function: its caches, its call profiles and the types of its operands.

use crate::cell::{Cell, Kind, cell_type};
use crate::tier::Tiering;
use crate::{CellType, FunctionInfo, Result, Value, Vm};
use windlass_bytecode::{Body, Slot};

cell_type! {
    /// Never moves. The interpreter keeps a pointer to it in a register, so it also has what a call needs.
    Feedback
}

pub(crate) const TRACED_START: u32 = 1 + size_of::<Head>() as u32 / 8;
const INFO: usize = TRACED_START as usize;
const HINTS: usize = INFO + 1;
const FIRST_SLOT: usize = HINTS + 1;

#[repr(C)]
pub(crate) struct Head {
    pub code: *const u16,
    /// Where the hints would start if they had a byte for each four bytes of the whole address space.
    hints: *mut u8,
    body: *const Body,
    /// Calls and loop iterations count this down, to the next look at whether the function is hot.
    pub budget: i32,
    pub registers: u16,
    pub parameters: u16,
    /// How many frames the interpreter has made for the function.
    pub calls: u32,
}

bitflags::bitflags! {
    /// What an operator has seen other than int32 operands with an int32 result, which leave no trace.
    #[derive(Clone, Copy, PartialEq, Eq, Debug)]
    pub struct Hint: u8 {
        /// An operand was a double.
        const DOUBLE = 1;
        /// The operands were int32, and the result was not.
        const OVERFLOW = 2;
        const STRING = 4;
        const BIGINT = 8;
        /// `undefined`, `null` or a boolean.
        const ODDBALL = 16;
        /// An object or a symbol.
        const REFERENCE = 32;
        /// An int32 stood beside an operand that was no number.
        const INT32 = 64;
        /// Compiled code failed a guard here. Any instruction can have this.
        const EXITED = 128;
    }
}

impl Hint {
    /// What a call notes, since compiled code has versions of many built-ins for certain types: the type of its first
    /// argument, and `OVERFLOW` unless all others are int32s.
    #[inline(always)]
    pub fn of_arguments(arguments: &[Value]) -> Hint {
        match arguments {
            [] => Hint::empty(),
            [first, rest @ ..] if rest.iter().all(|it| it.is_int32()) => Hint::of(*first),
            [first, ..] => Hint::of(*first) | Hint::OVERFLOW,
        }
    }
    #[inline(always)]
    pub fn of(value: Value) -> Hint {
        match value.as_cell().map(Cell::kind) {
            Some(kind) if kind <= Kind::LAST_STRING => Hint::STRING,
            Some(Kind::BigInt) => Hint::BIGINT,
            Some(_) => Hint::REFERENCE,
            None if value.is_int32() => Hint::INT32,
            None if value.is_number() => Hint::DOUBLE,
            None => Hint::ODDBALL,
        }
    }
}

impl Feedback {
    /// The byte offset of the budget.
    pub const BUDGET_OFFSET: usize = 8 + std::mem::offset_of!(Head, budget);

    pub fn set_budget(self, budget: i32) {
        self.head().budget = budget;
    }
    pub(crate) fn new(vm: &mut Vm, info: FunctionInfo, body: &Body) -> Result<Feedback> {
        let (words, hint_bytes) = (FIRST_SLOT + body.slots as usize, body.code.len() / 2 + 2);
        vm.reserve(words * 8 + hint_bytes)?;
        let hints = vm.alloc_fixed(Kind::Bytes, hint_bytes as u32, 1 + hint_bytes.div_ceil(8));
        let feedback = Feedback(vm.alloc_fixed(Kind::Feedback, body.slots, words));
        feedback.0.set(vm, INFO, info);
        feedback.0.set(vm, HINTS, hints);
        *feedback.head() = Head {
            code: body.code.as_ptr(),
            hints: hints.word(1).cast::<u8>().wrapping_sub(body.code.as_ptr() as usize / 4),
            body,
            budget: vm.tiering.first_budget(body),
            registers: body.registers,
            parameters: body.parameters,
            calls: 0,
        };
        Ok(feedback)
    }

    #[inline(always)]
    pub(crate) fn head<'a>(self) -> &'a mut Head {
        // SAFETY: the cell starts with these raw words, and callers use the reference at once.
        unsafe { &mut *self.0.word(1).cast() }
    }

    #[inline(always)]
    pub fn info(self) -> FunctionInfo {
        self.0.load(INFO)
    }

    /// How often the interpreter has started or resumed the function.
    pub fn calls(self) -> u32 {
        self.head().calls
    }

    /// Whether this is a long function in its first call, and has not looped yet. Such code mostly sets a program up and
    /// never runs again, so its sites learn nothing until it does.
    pub(crate) fn is_setting_up(self, vm: &Vm) -> bool {
        const MIN_SLOTS: u32 = 256;
        let Head { calls, budget, .. } = *self.head();
        self.0.tag() >= MIN_SLOTS && calls == 1 && budget == vm.tiering.first_budget(self.body()) - Tiering::CALL_COST
    }

    /// The bytecode. The reference is good for as long as this cell is alive.
    #[inline(always)]
    pub fn body<'a>(self) -> &'a Body {
        // SAFETY: this cell keeps its info alive, which owns the function and so its body.
        unsafe { &*self.head().body }
    }

    /// The index in this cell of a slot's word.
    #[inline(always)]
    pub fn word_of(slot: Slot) -> usize {
        FIRST_SLOT + slot.0 as usize
    }

    #[inline(always)]
    pub fn get(self, slot: Slot) -> Option<Value> {
        debug_assert!(slot.0 < self.0.tag());
        self.0.optional(Feedback::word_of(slot))
    }

    /// Reads a slot that holds a `T`, if anything.
    #[inline(always)]
    pub fn load<T: CellType>(self, slot: Slot) -> Option<T> {
        self.get(slot).map(T::assume)
    }

    #[inline(always)]
    pub fn set(self, vm: &mut Vm, slot: Slot, value: impl Into<Value>) {
        debug_assert!(slot.0 < self.0.tag());
        self.0.set(vm, Feedback::word_of(slot), value);
    }

    pub fn clear(self, slot: Slot) {
        self.0.set_bits(Feedback::word_of(slot), 0);
    }

    /// The offset in code units of an address within the bytecode.
    #[inline(always)]
    pub(crate) fn offset_of(self, pc: *const u16) -> u32 {
        ((pc as usize - self.head().code as usize) / 2) as u32
    }

    #[inline(always)]
    pub(crate) fn pc_at(self, offset: u32) -> *const u16 {
        self.head().code.wrapping_add(offset as usize)
    }

    /// No instruction is shorter than four bytes, so each has a hint of its own.
    #[inline(always)]
    fn hint_byte<'a>(self, pc: *const u16) -> &'a mut u8 {
        // SAFETY: `pc` lies in this function's bytecode, which the hints cover.
        unsafe { &mut *self.head().hints.wrapping_add(pc as usize / 4) }
    }

    #[inline(always)]
    pub(crate) fn add_hint_at(self, pc: *const u16, hint: Hint) {
        *self.hint_byte(pc) |= hint.bits();
    }

    /// The hint of the instruction that starts at `offset`.
    pub fn hint(self, offset: u32) -> Hint {
        assert!((offset as usize) < self.body().code.len());
        Hint::from_bits_retain(*self.hint_byte(self.pc_at(offset)))
    }

    pub fn add_hint(self, offset: u32, hint: Hint) {
        assert!((offset as usize) < self.body().code.len());
        self.add_hint_at(self.pc_at(offset), hint);
    }
}
