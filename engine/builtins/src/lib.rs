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
mod proxy;
mod reflect;
mod symbol;

// Indexed and keyed collections.
mod array;
mod map;
mod set;
mod weak_collections;
mod weak_ref;

// Control abstractions.
mod async_iterator;
mod disposable_stack;
mod generator;
mod iterator;
mod promise;

// Text.
mod regexp;
mod string;
mod uri;

// Numbers, dates and structured data.
mod array_buffer;
mod bigint;
mod data_view;
mod date;
mod json;
mod math;
mod number;
mod typed_array;

pub use array::is_array;
pub use proxy::parts as proxy_parts;

use windlass_vm::{Intrinsic, Library, Spec};

pub static LIBRARY: Library = Library { spec };

fn spec(intrinsic: Intrinsic) -> &'static Spec {
    use Intrinsic::*;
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
        Map => &map::CONSTRUCTOR,
        MapPrototype => &map::PROTOTYPE,
        MapIteratorPrototype => &map::ITERATOR_PROTOTYPE,
        Set => &set::CONSTRUCTOR,
        SetPrototype => &set::PROTOTYPE,
        SetIteratorPrototype => &set::ITERATOR_PROTOTYPE,
        WeakMap => &weak_collections::MAP_CONSTRUCTOR,
        WeakMapPrototype => &weak_collections::MAP_PROTOTYPE,
        WeakSet => &weak_collections::SET_CONSTRUCTOR,
        WeakSetPrototype => &weak_collections::SET_PROTOTYPE,
        WeakRef => &weak_ref::CONSTRUCTOR,
        WeakRefPrototype => &weak_ref::PROTOTYPE,
        FinalizationRegistry => &weak_ref::REGISTRY_CONSTRUCTOR,
        FinalizationRegistryPrototype => &weak_ref::REGISTRY_PROTOTYPE,

        // Control abstractions.
        Iterator => &iterator::CONSTRUCTOR,
        IteratorPrototype => &iterator::PROTOTYPE,
        IteratorHelperPrototype => &iterator::HELPER_PROTOTYPE,
        WrapForValidIteratorPrototype => &iterator::WRAPPER_PROTOTYPE,
        AsyncIteratorPrototype => &async_iterator::PROTOTYPE,
        AsyncFromSyncIteratorPrototype => &async_iterator::FROM_SYNC_PROTOTYPE,
        GeneratorFunction => &generator::FUNCTION.constructor,
        GeneratorFunctionPrototype => &generator::FUNCTION.prototype,
        GeneratorPrototype => &generator::PROTOTYPE,
        AsyncFunction => &generator::ASYNC_FUNCTION.constructor,
        AsyncFunctionPrototype => &generator::ASYNC_FUNCTION.prototype,
        AsyncGeneratorFunction => &generator::ASYNC_GENERATOR_FUNCTION.constructor,
        AsyncGeneratorFunctionPrototype => &generator::ASYNC_GENERATOR_FUNCTION.prototype,
        AsyncGeneratorPrototype => &generator::ASYNC_PROTOTYPE,
        Promise => &promise::CONSTRUCTOR,
        PromisePrototype => &promise::PROTOTYPE,
        DisposableStack => &disposable_stack::STACK.constructor,
        DisposableStackPrototype => &disposable_stack::STACK.prototype,
        AsyncDisposableStack => &disposable_stack::ASYNC_STACK.constructor,
        AsyncDisposableStackPrototype => &disposable_stack::ASYNC_STACK.prototype,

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
    }
}
