//! Throwing and catching, and the errors that the engine itself raises.

use crate::{
    Accessor, Attributes, Class, FunctionInfo, Intrinsic, JsString, Key, Object, Result, Throw, Value, Vm, key,
};
use std::fmt::Display;

pub static ERROR: Class = Class::new("Error", 0).with_fields(4);

impl Vm {
    #[inline]
    pub fn throw(&mut self, exception: Value) -> Throw {
        self.exception = exception;
        // A constructor that failed before it started has left this behind.
        self.new_target = Value::UNDEFINED;
        Throw
    }

    /// The `throw` statement. It notes its place for a value that is no error, and so does not know one.
    pub fn throw_here(&mut self, exception: Value) -> Throw {
        if exception.as_instance(self, &ERROR).is_none()
            && let Some((info, offset)) = self.running_function()
        {
            self.roots.last_throw = [info.into(), offset.into(), exception].map(Some);
        }
        self.throw(exception)
    }

    /// Where [`Vm::throw_here`] last threw, if that was this value.
    pub fn take_place_of_throw(&mut self, exception: Value) -> Option<(FunctionInfo, u32)> {
        let [info, offset, thrown] = std::mem::take(&mut self.roots.last_throw);
        info?.cast().zip(offset?.as_int32().map(|offset| offset as u32)).filter(|_| thrown == Some(exception))
    }

    /// Takes the pending exception. Fails if the script is being ended, which nothing may catch.
    #[inline]
    pub fn catch(&mut self, _: Throw) -> Result<Value> {
        self.check_termination()?;
        Ok(std::mem::replace(&mut self.exception, Value::UNDEFINED))
    }

    /// Makes an error with the current stack.
    pub fn new_error(&mut self, prototype: Object, message: Option<JsString>) -> Result<Object> {
        self.new_error_below(prototype, message, None)
    }

    /// Makes an error whose stack starts at the caller of `skip`.
    pub fn new_error_below(
        &mut self,
        prototype: Object,
        message: Option<JsString>,
        skip: Option<Object>,
    ) -> Result<Object> {
        let error = Object::new(self, &ERROR, Some(prototype), &[]);
        self.attach_stack(error, skip)?;
        if let Some(message) = message {
            error.put(self, key!("message"), message, Attributes::HIDDEN)?;
        }
        Ok(error)
    }

    /// Records the stack under the private key `#stack`, and defines the `stack` accessor that formats it on demand.
    /// The frames down to the innermost call of `skip` are left out.
    pub fn attach_stack(&mut self, object: Object, skip: Option<Object>) -> Result<()> {
        let trace = self.capture_stack(skip)?.0;
        let (get, set) = (self.intrinsic(Intrinsic::StackGetter), self.intrinsic(Intrinsic::StackSetter));
        let accessor = Accessor::new(self, get.into(), set.into());
        object.put(self, key!("#stack"), trace, Attributes::WRITABLE)?;
        object.put(self, key!("stack"), accessor, Attributes::CONFIGURABLE | Attributes::ACCESSOR)
    }

    /// Throws a new error with a built-in prototype.
    #[cold]
    pub fn throw_error(&mut self, prototype: Intrinsic, message: &dyn Display) -> Throw {
        let prototype = self.intrinsic(prototype);
        match JsString::new(self, &message.to_string()).and_then(|message| self.new_error(prototype, Some(message))) {
            Ok(error) => self.throw(error.into()),
            Err(throw) => throw,
        }
    }

    pub fn type_error(&mut self, message: impl Display) -> Throw {
        self.throw_error(Intrinsic::TypeErrorPrototype, &message)
    }

    pub fn range_error(&mut self, message: impl Display) -> Throw {
        self.throw_error(Intrinsic::RangeErrorPrototype, &message)
    }

    pub fn reference_error(&mut self, message: impl Display) -> Throw {
        self.throw_error(Intrinsic::ReferenceErrorPrototype, &message)
    }

    pub fn syntax_error(&mut self, message: impl Display) -> Throw {
        self.throw_error(Intrinsic::SyntaxErrorPrototype, &message)
    }

    /// Throws a `TypeError` that describes a value between two texts.
    #[cold]
    pub fn type_error_about(&mut self, before: &str, value: Value, after: &str) -> Throw {
        let value = self.describe(value);
        self.type_error(format_args!("{before}{value}{after}"))
    }

    #[cold]
    pub fn stack_overflow(&mut self) -> Throw {
        self.range_error("Maximum call stack size exceeded")
    }

    /// Throws "`value` is not `what`".
    #[cold]
    pub fn not_a(&mut self, what: &str, value: Value) -> Throw {
        let quote = if value.is_string() { "\"" } else { "" };
        let value = self.describe(value);
        self.type_error(format_args!("{quote}{value}{quote} is not {what}"))
    }

    #[cold]
    pub fn incompatible_receiver(&mut self, this: Value, method: &str) -> Throw {
        let this = self.describe(this);
        self.type_error(format_args!("Method {method} called on incompatible receiver {this}"))
    }

    /// Throws the error that says why an assignment had no effect.
    #[cold]
    pub fn failed_assignment(&mut self, target: Value, key: Key) -> Throw {
        let mut link = target.lookup_start(self);
        let mut found = None;
        while let Some(object) = link.filter(|_| found.is_none()) {
            if object.class(self).exotic.is_some_and(|exotic| exotic.is_opaque()) {
                return self.type_error(format_args!("'set' on proxy: trap returned falsish for property '{key}'"));
            }
            (found, link) = (object.get_own_property(self, key).ok().flatten(), object.shape(self).prototype());
        }
        let (kind, text) = (crate::convert::type_text(target.type_name()).as_str(), self.describe(target));
        self.type_error(match found.map(|property| property.attributes) {
            Some(found) if found.is_accessor() => {
                format!("Cannot set property {key} of {text} which has only a getter")
            }
            Some(found) if !found.is_writable() => {
                format!("Cannot assign to read only property '{key}' of {kind} '{text}'")
            }
            _ if !target.is_object() => format!("Cannot create property '{key}' on {kind} '{text}'"),
            _ => format!("Cannot add property {key}, object is not extensible"),
        })
    }

    /// A short text for a value in an error message. Runs no script.
    pub fn describe(&mut self, value: Value) -> String {
        let Some(object) = value.as_object() else {
            return match value.as_symbol() {
                Some(symbol) => Key::from(symbol).to_string(),
                None => value.to_string(self).map(|string| self.clipped(string)).unwrap_or_default(),
            };
        };
        if object.is_callable() {
            let name = self.function_name(object).filter(|name| !name.is_empty());
            return format!("function {}", name.as_deref().unwrap_or("(anonymous)"));
        } else if object.as_array().is_some() {
            return "[object Array]".into();
        }
        format!("#<{}>", self.constructor_name(object))
    }

    /// What an error message calls an object's class. Runs no script.
    pub fn constructor_name(&mut self, object: Object) -> String {
        let constructor = object.peek(self, key!("constructor")).and_then(Value::as_object);
        constructor.and_then(|it| self.function_name(it)).unwrap_or_else(|| "Object".into())
    }

    fn function_name(&mut self, function: Object) -> Option<String> {
        function.peek(self, key!("name"))?.as_string().map(|name| self.clipped(name))
    }

    fn clipped(&mut self, string: JsString) -> String {
        match string.units(self) {
            Ok(units) if units.len() > 200 => format!("{}...", units.slice(..200)),
            units => units.map(|units| units.to_string()).unwrap_or_default(),
        }
    }
}

impl Object {
    /// An own or inherited data property, looked up without running any script.
    pub fn peek(mut self, vm: &mut Vm, key: Key) -> Option<Value> {
        loop {
            if let Some(property) = self.ordinary_get_own_property(vm, key) {
                return Some(property.value).filter(|_| !property.attributes.is_accessor());
            }
            self = self.shape(vm).prototype()?;
        }
    }
}
