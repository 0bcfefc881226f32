//! The standard library of the Windlass JavaScript engine: a module for each constructor, handed to the virtual
//! machine as static tables.

#![forbid(unsafe_code)]

// Fundamental objects.

// Indexed and keyed collections.

// Control abstractions.

// Text.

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

        // Numbers, dates and structured data.

        // Objects that have no table.
        _ => &EMPTY,
    }
}
