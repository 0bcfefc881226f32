//! What compiled code calls. Each helper is the operation that the interpreter uses, behind the C calling convention.

mod deopt;
mod operations;

pub use deopt::{Exit, ExitTable, FrameRecipe, Recipe, Source, deoptimize};
pub use operations::*;

use crate::ir::{Regions, Type};
use windlass_vm::ArrayFlags;
use windlass_vm::string::names::{STRINGS, StaticString};

pub struct Helper {
    pub name: &'static str,
    function: *const (),
    pub writes: Regions,
    /// It may also collect, or walk the stack.
    pub may_throw: bool,
}

// SAFETY: the pointer is to a function.
unsafe impl Sync for Helper {}

impl Helper {
    pub fn address(&self) -> usize {
        self.function as usize
    }
}

impl PartialEq for Helper {
    fn eq(&self, other: &Helper) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for Helper {}

impl std::hash::Hash for Helper {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        std::ptr::hash(self, state);
    }
}

impl std::fmt::Debug for Helper {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(self.name)
    }
}

/// The flags that an element adds to an array, if they are the same for all values of its type.
pub fn element_flags(ty: Type) -> Option<ArrayFlags> {
    let kinds = [
        (Type::INT32, ArrayFlags::empty()),
        (Type::DOUBLE, ArrayFlags::DOUBLES),
        (Type::HOLE, ArrayFlags::HOLES),
        (Type::ANY - Type::NUMBER - Type::HOLE, ArrayFlags::OTHERS),
    ];
    kinds.into_iter().find(|&(kind, _)| ty.is(kind)).map(|(_, flags)| flags)
}

/// The code unit of one of the built-in strings that have just one.
pub fn unit_of_static_string(address: u64) -> Option<u8> {
    u8::try_from(address.wrapping_sub(STRINGS.as_ptr() as u64) / size_of::<StaticString>() as u64).ok()
}
