//! The kinds of operand. An operand's type says how an instruction uses it, and liveness, printing and verification
//! all follow from that.

use crate::RuntimeFunction;
use serde::{Deserialize, Serialize};

/// A register of the current frame.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug, Serialize, Deserialize)]
#[repr(transparent)]
pub struct Register(pub u16);

impl Register {
    /// Always holds `undefined`. Never written.
    pub const UNDEFINED: Register = Register(0);
    /// The running closure. Never written.
    pub const CALLEE: Register = Register(1);
    /// The scope that the closure captured, or `undefined` if it has none. Never written.
    pub const SCOPE: Register = Register(2);
    /// The receiver as the caller passed it: the new object in a base constructor, the hole in a derived one.
    pub const THIS: Register = Register(3);
    /// The parameters start here, padded with `undefined`. All later registers start with stale contents.
    pub const FIRST_PARAMETER: Register = Register(4);

    #[inline]
    pub fn index(self) -> usize {
        self.0.into()
    }
}

/// A register that the instruction reads.
pub type In = Register;
/// A register that the instruction writes, after all its reads and only if it does not throw.
pub type Out = Register;
/// A register that the instruction reads and then writes.
pub type InOut = Register;

/// Consecutive registers.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[repr(C)]
pub struct Registers {
    pub first: Register,
    pub count: u16,
}

impl Registers {
    #[inline]
    pub fn iter(self) -> impl DoubleEndedIterator<Item = Register> + ExactSizeIterator {
        (0..self.count).map(move |i| Register(self.first.0 + i))
    }
}

/// Consecutive registers that the instruction reads.
pub type Ins = Registers;
/// Consecutive registers that the instruction writes.
pub type Outs = Registers;

/// A distance in code units from the start of the jumping instruction.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[repr(transparent)]
pub struct Jump(pub i32);

impl Jump {
    /// The offset at which a jump from the instruction at `offset` lands.
    #[inline]
    pub fn from(self, offset: u32) -> u32 {
        offset.wrapping_add_signed(self.0)
    }
}

/// An index into [`Body::constants`](crate::Body::constants).
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[repr(transparent)]
pub struct ConstantId(pub u32);

/// An index into [`Body::functions`](crate::Body::functions).
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[repr(transparent)]
pub struct FunctionId(pub u32);

/// One word of the function's per-runtime feedback, zero at first. Instructions that load the same string or global
/// may share one.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Serialize, Deserialize)]
#[repr(transparent)]
pub struct Slot(pub u32);

/// Two consecutive feedback words: an inline cache or a call profile.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[repr(transparent)]
pub struct Cache(pub u32);

/// A boolean that fills a code unit.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[repr(transparent)]
pub struct Flag(pub u16);

impl Flag {
    #[inline]
    pub fn get(self) -> bool {
        self.0 != 0
    }
}

impl From<bool> for Flag {
    #[inline]
    fn from(value: bool) -> Flag {
        Flag(value.into())
    }
}

/// A result of `typeof`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[repr(u16)]
pub enum TypeName {
    Undefined,
    Object,
    Boolean,
    Number,
    String,
    Symbol,
    BigInt,
    Function,
}

/// Why a coroutine stopped.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[repr(u16)]
pub enum Suspension {
    /// A generator has bound its parameters and waits for its first `next`.
    Start,
    Yield,
    /// `yield*` passes on the inner iterator's result object as it is.
    Delegate,
    Await,
}

/// An operand with its role, for code that treats all instructions alike.
#[derive(Clone, Copy, PartialEq, Debug)]
#[allow(non_camel_case_types, reason = "each variant is named after the operand's type")]
pub enum Operand {
    In(Register),
    Out(Register),
    InOut(Register),
    Ins(Registers),
    Outs(Registers),
    Jump(Jump),
    ConstantId(ConstantId),
    FunctionId(FunctionId),
    Slot(Slot),
    Cache(Cache),
    Flag(Flag),
    TypeName(TypeName),
    Suspension(Suspension),
    RuntimeFunction(RuntimeFunction),
    u16(u16),
    u32(u32),
    i32(i32),
    f64(f64),
}
