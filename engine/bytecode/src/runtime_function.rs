//! The operations that `CallRuntime` names. Each takes values and gives one, so every tier calls them alike.

/// Calls the macro `$then` with the list of all runtime functions: each one's name, and the name and parameters of
/// the function that implements it.
#[macro_export]
macro_rules! runtime_functions {
    ($then:ident) => {
        $then! {
            /// Throws a `TypeError` whose message is a string.
            ThrowTypeError => throw_type_error(message),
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
