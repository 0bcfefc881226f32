//! The standard library of the Windlass JavaScript engine: a module for each constructor, handed to the virtual
//! machine as static tables.

#![forbid(unsafe_code)]

// Fundamental objects.

// Indexed and keyed collections.

// Control abstractions.

// Text.
mod regexp;
mod string;
mod uri;

// Numbers, dates and structured data.

use windlass_vm::{Intrinsic, Library, Spec};

pub static LIBRARY: Library = Library { spec };

fn spec(intrinsic: Intrinsic) -> &'static Spec {
    use Intrinsic::*;
    static ROOT: Spec = Spec { prototype: None, ..Spec::object(&[]) };
    static EMPTY: Spec = Spec::object(&[]);
    match intrinsic {
        // Fundamental objects.
        ObjectPrototype => &ROOT,

        // Indexed and keyed collections.

        // Control abstractions.

        // Text.
        String => &string::CONSTRUCTOR,
        StringPrototype => &string::PROTOTYPE,
        StringIteratorPrototype => &string::ITERATOR_PROTOTYPE,
        RegExp => &regexp::CONSTRUCTOR,
        RegExpPrototype => &regexp::PROTOTYPE,
        RegExpStringIteratorPrototype => &regexp::ITERATOR_PROTOTYPE,

        // Numbers, dates and structured data.

        // Objects that have no table.
        _ => &EMPTY,
    }
}
