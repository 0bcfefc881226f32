//! What the surrounding code allows.

use crate::names::Name;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Await {
    #[default]
    Identifier,
    Reserved,
    Operator,
}

/// What arrow functions and direct `eval` inherit from the code around them.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Inherited {
    pub is_strict: bool,
    pub allows_new_target: bool,
    pub allows_super_property: bool,
    pub forbids_arguments: bool,
    /// The number of class bodies around here.
    pub class_depth: u32,
    /// Where `super()` is allowed, the `class_depth` of the constructor; else 0.
    pub constructor_depth: u32,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Context {
    pub inherited: Inherited,
    pub await_is: Await,
    pub in_generator: bool,
    pub allows_return: bool,
    pub in_loop: bool,
    pub in_switch: bool,
    /// The labels before this one belong to outer functions.
    pub first_label: u32,
    /// The start of the function's latest `yield` or `await` expression. Parameters may contain none.
    pub last_suspension: Option<u32>,
    /// The start of the latest identifier `await`, which the parameters of an async arrow function may not contain.
    pub last_await_identifier: Option<u32>,
    /// The first repeated parameter, which only some functions may have.
    pub duplicate_parameter: Option<(Name, u32)>,
}
