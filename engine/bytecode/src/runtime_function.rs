//! The operations that `CallRuntime` names. Each takes values and gives one, so every tier calls them alike.
//!
//! The parameters `function` and `constant` are the running closure and the index of one of its constants.

/// Calls the macro `$then` with the list of all runtime functions: each one's name, and the name and parameters of
/// the function that implements it.
#[macro_export]
macro_rules! runtime_functions {
    ($then:ident) => {
        $then! {
            NewTypeError => new_type_error(message),
            NewReferenceError => new_reference_error(message),
            /// The error for an iterator result that is no object.
            NewIteratorResultError => new_iterator_result_error(result),
            /// The error for an object pattern that is given null or undefined.
            NewDestructuringError => new_destructuring_error(value),

            /// Checks and creates the global variables of a script or `eval`.
            DeclareGlobals => declare_globals(function, constant),
            /// Gives a global `let`, `const` or `class` its first value.
            InitializeGlobal => initialize_global(name, value),
            /// Assigns a function in a sloppy block to its global `var`, unless a lexical variable has the name.
            SetBlockFunction => set_block_function(name, value),
            DeleteGlobal => delete_global(name),
            /// For the heritage and keys of a class, which are strict code even in a sloppy function.
            SetGlobalStrictly => set_global_strictly(name, value),
            DeleteStrictly => delete_strictly(object, key),

            ToObject => to_object(value),
            /// Whether the object of a `with` has a property that `Symbol.unscopables` does not hide.
            HasWithBinding => has_with_binding(object, name),
            /// The record `depth` parents above `scope`.
            GetOuterScope => get_outer_scope(scope, depth),
            /// GetBindingValue of an object environment.
            GetBinding => get_binding(object, name, strict),
            SetBinding => set_binding(object, name, value, strict),
            /// The object that takes the variables which sloppy `eval` adds to a function.
            NewEvalVariables => new_eval_variables(),
            DeclareEvalVariable => declare_eval_variable(variables, name),
            /// Calls `callee` with an array of arguments, as a direct `eval` if it is the original one.
            CallEval => call_eval(function, constant, scope, callee, this, arguments),

            /// Gives an arguments object like this one whose elements are aliases of the parameters' slots in `scope`.
            MapArguments => map_arguments(function, constant, arguments, scope),
            /// The rest parameter of a function that also has an arguments object.
            RestOfArguments => rest_of_arguments(arguments, skip),

            /// Links a constructor to its parent, which is the hole if there is none, and gives its new prototype.
            DefineClass => define_class(constructor, parent),
            /// Defines a property that is not enumerable.
            DefineMethod => define_method(object, key, method),
            DefineGetter => define_getter(object, key, getter, enumerable),
            DefineSetter => define_setter(object, key, setter, enumerable),
            /// Names a new closure after a computed key, and gives it back.
            SetFunctionName => set_function_name(closure, key, prefix),
            /// The description of a field starts with `#`; that of a brand is the name of its class.
            NewPrivateName => new_private_name(description),
            HasPrivate => has_private(object, key),
            /// `object.[[Get]](key, receiver)`
            GetFor => get_for(object, key, receiver),
            /// `object.[[Set]](key, value, receiver)`
            SetFor => set_for(object, key, value, receiver, strict),

            /// `{ __proto__: prototype }`
            SetLiteralPrototype => set_literal_prototype(object, prototype),
            /// `{ ...source }`
            CopyProperties => copy_properties(object, source),
            /// A new object with the properties of `source` whose keys are not in the array `taken`.
            CopyRest => copy_rest(source, taken),
            NewRegExp => new_regexp(function, constant),
            GetTemplateObject => get_template_object(function, constant),

            /// Calls `Symbol.asyncIterator` and gives the iterator, or else wraps the synchronous one.
            GetAsyncIterator => get_async_iterator(iterable),
            /// Has the coroutine resumed when the value settles. Gives the promise of an async function.
            Await => await_value(coroutine, value),
            /// Settles the promise of an async function, and gives it.
            ResolveAsync => resolve_async(coroutine, value),
            RejectAsync => reject_async(coroutine, error),

            /// AddDisposableResource, to an array that no script sees.
            AddResource => add_resource(resources, value, is_async),
            /// Disposes of the newest resource. Gives what to await, or `resources` if there is nothing to await, or
            /// the hole if all are disposed of.
            DisposeNext => dispose_next(resources),
            /// The error that stands for both `error` and an `earlier` one, which may be the hole.
            SuppressError => suppress_error(earlier, error),

            Import => import(function, specifier, options),
            ImportMeta => import_meta(function),
            /// Reads from a namespace for an `import` at a prompt, or throws a `SyntaxError`.
            GetExport => get_export(namespace, name),
        }
    };
}

macro_rules! declare {
    ($($(#[$doc:meta])* $name:ident => $function:ident($($parameter:ident),*),)*) => {
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        #[repr(u16)]
        pub enum RuntimeFunction { $($(#[$doc])* $name),* }

        impl RuntimeFunction {
            pub const ALL: &[RuntimeFunction] = &[$(RuntimeFunction::$name),*];

            pub fn parameters(self) -> &'static [&'static str] {
                match self {
                    $(RuntimeFunction::$name => &[$(stringify!($parameter)),*]),*
                }
            }
        }
    };
}

runtime_functions!(declare);
