//! What can go wrong in a call, and how each error crosses into a script and back.

use crate::Exception;
use crate::state::Owned;
use crate::vm::{self, Attributes, External, Intrinsic, Throw, Vm, key};
use std::fmt::{self, Display};
use std::sync::Arc;

/// The result of a call into a runtime.
pub type Result<T, E = Error> = std::result::Result<T, E>;

pub(crate) type HostError = dyn std::error::Error + Send + Sync;

/// Why a call failed. The runtime stays usable after each of these.
#[derive(Clone)]
#[non_exhaustive]
pub enum Error {
    /// A script threw, or has a syntax error.
    Exception(Arc<Exception>),
    /// The call ran out of time.
    TimeLimit,
    /// The script needed more memory than it may have.
    MemoryLimit,
    /// An [`InterruptHandle`](crate::InterruptHandle) stopped the call.
    Interrupted,
    /// A value does not fit the type that was asked for. In a script this is a `TypeError`.
    Conversion(Box<str>),
    /// A handle was used with a runtime other than its own.
    WrongRuntime,
    /// The host waited for a promise or a module that nothing is left to settle.
    Unsettled(Box<str>),
    /// An error of the host's own. In a script this is an `Error` with its message, and if that is not caught, this is
    /// the [source](std::error::Error::source) of the exception.
    Host(Arc<HostError>),
}

impl Error {
    /// An error that scripts see as an `Error`, `RangeError` or the like. Any other name is given to an `Error`.
    pub fn new(name: &str, message: impl Display) -> Error {
        Exception::new(name.into(), message.to_string()).into()
    }

    /// An error that scripts see as a `TypeError`.
    pub fn type_error(message: impl Display) -> Error {
        Error::new("TypeError", message)
    }

    /// An error that scripts see as a `RangeError`.
    pub fn range_error(message: impl Display) -> Error {
        Error::new("RangeError", message)
    }

    /// Wraps any Rust error or message. One of this type stays as it is.
    pub fn host(error: impl Into<Box<HostError>>) -> Error {
        error.into().downcast().map_or_else(|error| Error::Host(error.into()), |error| *error)
    }

    /// The exception, if a script threw one.
    pub fn exception(&self) -> Option<&Exception> {
        if let Error::Exception(exception) = self { Some(exception) } else { None }
    }

    /// The host's own error of this type, if it is at the bottom of this one.
    pub fn downcast_ref<E: std::error::Error + 'static>(&self) -> Option<&E> {
        match self {
            Error::Host(error) => error.downcast_ref(),
            _ => self.exception()?.cause()?.downcast_ref(),
        }
    }

    /// Adds to a failed conversion where it was.
    pub(crate) fn within(self, place: impl Display) -> Error {
        /// A deep value should not make a long message, or take quadratic time.
        const MAX_LENGTH: usize = 400;
        match self {
            Error::Conversion(text) if text.len() < MAX_LENGTH => Error::Conversion(format!("{place}: {text}").into()),
            error => error,
        }
    }

    pub(crate) fn from_thrown(vm: &mut Vm, thrown: vm::Value) -> Error {
        Exception::of(vm, thrown).into()
    }

    /// Throws this in the running script. A limit that another runtime met is an ordinary error in this one.
    pub(crate) fn throw(self, vm: &mut Vm) -> Throw {
        self.to_value(vm).map_or_else(|throw| throw, |value| vm.throw(value))
    }

    /// What a script catches.
    pub(crate) fn to_value(&self, vm: &mut Vm) -> vm::Completion {
        let (name, message) = match self {
            Error::Exception(exception) => match exception.value().and_then(|value| value.peek(vm)) {
                Some(value) => return Ok(value),
                None => (exception.name(), exception.message().to_owned()),
            },
            Error::Conversion(_) | Error::WrongRuntime => ("TypeError", self.to_string()),
            _ => ("Error", self.to_string()),
        };
        let prototype = prototype_named(name);
        let (is_custom, prototype) =
            (prototype == Intrinsic::ErrorPrototype && name != "Error", vm.intrinsic(prototype));
        let message = vm::JsString::new(vm, &message)?;
        let error = vm.new_error(prototype, Some(message))?;
        if is_custom {
            let name = vm::JsString::new(vm, name)?;
            error.put(vm, key!("name"), name, Attributes::HIDDEN)?;
        }
        let origin = External::new(vm, Owned::new(self.clone()));
        error.put(vm, key!("#cause"), origin, Attributes::empty())?;
        Ok(error.into())
    }
}

/// The prototype of the standard error of this name, or else that of `Error`.
pub(crate) fn prototype_named(name: &str) -> Intrinsic {
    match name {
        "EvalError" => Intrinsic::EvalErrorPrototype,
        "RangeError" => Intrinsic::RangeErrorPrototype,
        "ReferenceError" => Intrinsic::ReferenceErrorPrototype,
        "SyntaxError" => Intrinsic::SyntaxErrorPrototype,
        "TypeError" => Intrinsic::TypeErrorPrototype,
        "URIError" => Intrinsic::UriErrorPrototype,
        _ => Intrinsic::ErrorPrototype,
    }
}

impl From<Exception> for Error {
    fn from(exception: Exception) -> Error {
        Error::Exception(Arc::new(exception))
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Error {
        Error::host(error)
    }
}

/// One line. The alternate form, `{:#}`, adds an exception's stack and causes.
impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Error::Exception(exception) => exception.fmt(f),
            Error::TimeLimit => f.write_str("the time limit was exceeded"),
            Error::MemoryLimit => f.write_str("the memory limit was exceeded"),
            Error::Interrupted => f.write_str("the script was interrupted"),
            Error::Conversion(message) | Error::Unsettled(message) => f.write_str(message),
            Error::WrongRuntime => f.write_str("the value belongs to another runtime"),
            Error::Host(error) => error.fmt(f),
        }
    }
}

/// As `{:#}`, since this is what `unwrap` and `main` show.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{self:#}")
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        match self {
            Error::Exception(exception) => exception.source(),
            Error::Host(error) => error.source(),
            _ => None,
        }
    }
}
