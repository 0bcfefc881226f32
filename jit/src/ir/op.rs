//! The operations, each with its effects.

use super::{Field, Layout, Regions, Shapes, Type};
use crate::runtime::Helper;
use windlass_vm::Class;
use windlass_vm::operators::Comparison;
use windlass_vm::typed_array::ElementType;

/// A condition on one or two inputs. Guards, branches and booleans all use the same ones.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Test {
    Is(Type),
    Shape(Shapes),
    /// An object of this class, whose kind is the plain one.
    Class(&'static Class),
    Truthy,
    Int(Comparison),
    /// Unsigned less-than: an index is in bounds.
    Below,
    /// Some of these bits are set.
    Bits(u32),
    Float(Comparison),
    /// Two tagged words are the same.
    Same,
    StrictEqual,
    /// The call that is the input has thrown.
    Threw,
    /// The code has not been invalidated.
    Valid,
}

/// `Checked` ones exit unless the exact result is an int32. Others wrap, and take shift counts modulo 32.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum IntOp {
    Add,
    Subtract,
    Multiply,
    /// Unchecked, division by zero gives zero.
    Divide,
    Remainder,
    UnsignedDivide,
    UnsignedRemainder,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    ShiftRightUnsigned,
    Min,
    Max,
    LeadingZeros,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum FloatOp {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Min,
    Max,
    Negate,
    Abs,
    SquareRoot,
    Floor,
    Ceil,
    Trunc,
    Round,
    /// Rounds to single precision.
    Fround,
    /// The pure C function at this address.
    Function(usize),
}

/// The keys that a search in a table expects. It takes others too, more slowly.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Keys {
    Int32,
    Object,
    String,
    Any,
    /// The word of a property's key, in a dictionary.
    Name,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Callee {
    /// Gets the runtime and the inputs, of which the last `listed`, if any, go as a count and an address.
    Helper { helper: &'static Helper, listed: Option<u16> },
    /// The exact-arity entry of the function at this address. The inputs are the closure, `this` and the arguments.
    Direct(usize),
    /// The generic entry of a closure, with the same inputs.
    Closure,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Op {
    /// In no block.
    Constant(u64),
    /// In no block: a cell that was never allocated, as an exit must make it.
    Virtual(Layout),
    /// In no block: the address of a word in the native frame, for a helper's second result.
    Scratch,
    Parameter(u16),
    /// A register of the interpreter frame in which the code was entered.
    FrameRegister(u16),
    Phi,

    /// Whether the test comes out this way.
    Test(Test, bool),
    /// Exits unless the test comes out this way.
    Guard(Test, bool),

    /// The conversions take any representation. They check their input only if they have a state to exit to.
    /// This one wants a value that is boxed as an int32.
    ToInt32,
    /// Wants a number that an int32 holds exactly.
    ToExactInt32,
    /// Wants a number.
    ToFloat64,
    /// Wants a number or an oddball.
    ToNumber,
    /// `ToInt32` of the language, on a number or an oddball.
    Truncate,
    /// The same `Float64`, to be boxed as a double.
    AsDouble,
    /// The `Float64` of an int32's bits, taken as unsigned.
    Unsigned,
    /// Fixes the boxed word, so that what is tested is what is stored.
    Box,
    Int(IntOp),
    Checked(IntOp),
    Float(FloatOp),

    Load(Field),
    Store(Field),
    StoreShape(Shapes),
    /// `(slots, index)`
    LoadElement,
    /// `(index, values…)`: the value of that number.
    Pick,
    /// `(slots, index, value)`
    StoreElement,
    /// `(array, value)`: adds the value's kind to the array's flags.
    NoteElement,
    /// The flag that a value, which is no hole, needs in an array.
    ElementKind,
    /// `(data, index)`
    LoadTyped(ElementType),
    /// `(data, index, value)`
    StoreTyped(ElementType),
    /// Like those two, at an offset in bytes, and big-endian if the flag is set.
    LoadView(ElementType, bool),
    StoreView(ElementType, bool),
    /// `(object, index)`: the inline field of that number, whatever its name.
    LoadInline,
    /// `(table, key)`: the word at which the key's entry starts, or -1.
    Find(Keys),
    /// `(string, index)`, in bounds.
    CharCode,
    /// `(left, right, length)`: a new rope of Latin-1.
    Rope,
    /// The string that `typeof` gives.
    TypeOf,
    /// The string of one code unit.
    CharString,
    /// The shape cell of an object.
    ShapeOf,
    /// `(value, prototype)`: true or false, or the hole if an exotic object is on the way.
    Inherits,
    /// `(object, key)`: a data property that the megamorphic table knows, or else the hole.
    LookUp,
    /// `(object, key, value)`: overwrites or adds a field that the megamorphic table knows, and says whether it did.
    TryStore(windlass_vm::cache::Access),
    Allocate(Layout),
    /// If it throws: goes on if it is `caught`, for a branch to test; exits if it has a state; else passes that on.
    Call {
        callee: Callee,
        caught: bool,
    },
    Poll,

    Jump,
    /// Goes to the first successor if the test holds.
    Branch(Test),
    /// Goes to the successor that an index names, or else to the last.
    Switch,
    Return,
    /// Passes on the pending exception.
    Unwind,
    Exit,
}

impl Op {
    /// The regions on which the result depends.
    pub fn reads(self) -> Regions {
        let script = Regions::SCRIPT;
        match self {
            Op::Test(test, _) | Op::Guard(test, _) | Op::Branch(test) => match test {
                Test::Shape(Shapes { stable: true, .. }) => Regions::SHAPE,
                Test::Shape(_) => Regions::SHAPE | script,
                Test::Valid => script,
                _ => Regions::empty(),
            },
            Op::Load(field) => field.region,
            Op::LoadElement => Regions::ELEMENTS | script,
            Op::LoadTyped(_) | Op::LoadView(..) => Regions::TYPED_ELEMENTS | script,
            Op::Find(_) => Regions::ENTRIES | script,
            Op::ShapeOf | Op::Inherits => Regions::SHAPE | script,
            Op::LoadInline | Op::LookUp | Op::TryStore(_) | Op::Call { .. } => Regions::all(),
            _ => Regions::empty(),
        }
    }

    pub fn writes(self) -> Regions {
        match self {
            Op::Store(field) => field.written(),
            Op::StoreShape(_) => Regions::SHAPE,
            Op::StoreElement => Regions::ELEMENTS,
            Op::NoteElement => Regions::KINDS,
            Op::StoreTyped(_) | Op::StoreView(..) => Regions::TYPED_ELEMENTS,
            Op::Call { callee: Callee::Helper { helper, .. }, .. } => helper.writes,
            Op::Call { .. } | Op::TryStore(_) => Regions::SCRIPT,
            _ => Regions::empty(),
        }
    }

    pub fn role(self) -> Role {
        use Op::*;
        match self {
            Constant(_) | Virtual(_) | Scratch => Role::Floating,
            Parameter(_) | FrameRegister(_) | Phi | Pick | Rope | Allocate(_) => Role::Fixed,
            Test(..) | AsDouble | Unsigned | Box | Int(_) | Checked(_) | Float(_) | CharString | ElementKind => {
                Role::Pure
            }
            Load(_) | LoadElement | LoadTyped(_) | CharCode | ShapeOf | Inherits | LookUp => Role::Pure,
            TypeOf | LoadView(..) | LoadInline | Find(_) => Role::Pure,
            ToInt32 | ToExactInt32 | ToFloat64 | ToNumber | Truncate => Role::Conversion,
            Guard(..) => Role::Guard,
            Store(_) | StoreShape(_) | StoreElement | NoteElement | StoreTyped(_) | TryStore(_) => Role::Effect,
            StoreView(..) | Call { .. } | Poll => Role::Effect,
            Jump | Branch(_) | Switch | Return | Unwind | Exit => Role::End,
        }
    }
}

/// What may be done with a node.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Role {
    Floating,
    /// Can be dropped if unused, but neither shared nor moved.
    Fixed,
    /// Can be dropped, shared and moved, as far as what it reads allows.
    Pure,
    /// Pure, except that one that checks its input is a guard.
    Conversion,
    Guard,
    Effect,
    End,
}

/// Why compiled code hands over to the interpreter.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Reason {
    WrongType,
    WrongShape,
    WrongValue,
    Overflow,
    OutOfBounds,
    Hole,
    NeverRan,
    Caught,
    Invalidated,
    TooLarge,
    Hoisted,
    EnteredWithoutInt32,
    EnteredWithoutNumber,
    Forced,
}

impl Reason {
    pub fn text(self) -> &'static str {
        match self {
            Reason::WrongType => "a value has a type not seen before",
            Reason::WrongShape => "an object has a shape not seen before",
            Reason::WrongValue => "a callee or a key is not the one seen before",
            Reason::Overflow => "a result is no 32-bit integer",
            Reason::OutOfBounds => "an index is out of bounds",
            Reason::Hole => "an element is missing or a variable is not initialized",
            Reason::NeverRan => "this code had never run",
            Reason::Caught => "an exception reached a handler that had never run",
            Reason::Invalidated => "the code was invalidated while it ran",
            Reason::TooLarge => "the rest of the function was too large to compile",
            Reason::Hoisted => "a check that was moved out of this loop failed",
            Reason::EnteredWithoutInt32 => "a variable of this loop starts as no 32-bit integer",
            Reason::EnteredWithoutNumber => "a variable of this loop starts as no number",
            Reason::Forced => "a failure was forced",
        }
    }
}
