//! The standard library of the Windlass JavaScript engine: a module for each constructor, handed to the virtual
//! machine as static tables.

#![forbid(unsafe_code)]

// Fundamental objects.
mod boolean;
mod descriptor;
mod error;
mod function;
mod global;
mod object;
pub mod proxy;
mod reflect;
mod symbol;

// Indexed and keyed collections.
pub mod array;

// Control abstractions.

// Text.
mod regexp;
mod string;
mod uri;

// Numbers, dates and structured data.
mod array_buffer;
mod bigint;
mod data_view;
pub mod date;
mod json;
mod math;
mod number;
mod typed_array;

use windlass_vm::{Intrinsic, Library, Spec};

pub static LIBRARY: Library = Library { spec };

fn spec(intrinsic: Intrinsic) -> &'static Spec {
    use Intrinsic::*;
    static EMPTY: Spec = Spec::object(&[]);
    match intrinsic {
        // Fundamental objects.
        Global => &global::GLOBAL,
        Eval => &global::EVAL,
        Object => &object::CONSTRUCTOR,
        ObjectPrototype => &object::PROTOTYPE,
        Function => &function::CONSTRUCTOR,
        FunctionPrototype => &function::PROTOTYPE,
        Boolean => &boolean::CONSTRUCTOR,
        BooleanPrototype => &boolean::PROTOTYPE,
        Symbol => &symbol::CONSTRUCTOR,
        SymbolPrototype => &symbol::PROTOTYPE,
        Error => &error::CONSTRUCTOR,
        ErrorPrototype => &error::PROTOTYPE,
        EvalError => &error::EVAL.constructor,
        EvalErrorPrototype => &error::EVAL.prototype,
        RangeError => &error::RANGE.constructor,
        RangeErrorPrototype => &error::RANGE.prototype,
        ReferenceError => &error::REFERENCE.constructor,
        ReferenceErrorPrototype => &error::REFERENCE.prototype,
        SyntaxError => &error::SYNTAX.constructor,
        SyntaxErrorPrototype => &error::SYNTAX.prototype,
        TypeError => &error::TYPE.constructor,
        TypeErrorPrototype => &error::TYPE.prototype,
        UriError => &error::URI.constructor,
        UriErrorPrototype => &error::URI.prototype,
        AggregateError => &error::AGGREGATE.constructor,
        AggregateErrorPrototype => &error::AGGREGATE.prototype,
        SuppressedError => &error::SUPPRESSED.constructor,
        SuppressedErrorPrototype => &error::SUPPRESSED.prototype,
        StackGetter => &error::stack::GETTER,
        StackSetter => &error::stack::SETTER,
        CallSitePrototype => &error::call_site::PROTOTYPE,
        ThrowTypeError => &function::THROW_TYPE_ERROR,
        Reflect => &reflect::REFLECT,
        Proxy => &proxy::CONSTRUCTOR,

        // Indexed and keyed collections.
        Array => &array::CONSTRUCTOR,
        ArrayPrototype => &array::PROTOTYPE,
        ArrayValues => &array::VALUES,
        ArrayToString => &array::TO_STRING,
        ArrayIteratorPrototype => &array::iterator::PROTOTYPE,

        // Control abstractions.

        // Text.
        String => &string::CONSTRUCTOR,
        StringPrototype => &string::PROTOTYPE,
        StringIteratorPrototype => &string::ITERATOR_PROTOTYPE,
        RegExp => &regexp::CONSTRUCTOR,
        RegExpPrototype => &regexp::PROTOTYPE,
        RegExpStringIteratorPrototype => &regexp::ITERATOR_PROTOTYPE,

        // Numbers, dates and structured data.
        Number => &number::CONSTRUCTOR,
        NumberPrototype => &number::PROTOTYPE,
        ParseFloat => &number::PARSE_FLOAT,
        ParseInt => &number::PARSE_INT,
        BigInt => &bigint::CONSTRUCTOR,
        BigIntPrototype => &bigint::PROTOTYPE,
        Math => &math::MATH,
        Date => &date::CONSTRUCTOR,
        DatePrototype => &date::PROTOTYPE,
        ArrayBuffer => &array_buffer::CONSTRUCTOR,
        ArrayBufferPrototype => &array_buffer::PROTOTYPE,
        DataView => &data_view::CONSTRUCTOR,
        DataViewPrototype => &data_view::PROTOTYPE,
        TypedArray => &typed_array::CONSTRUCTOR,
        TypedArrayPrototype => &typed_array::PROTOTYPE,
        typed_array::any_subclass!() => typed_array::subclass(intrinsic),
        Json => &json::JSON,

        // Objects that have no table.
        _ => &EMPTY,
    }
}
