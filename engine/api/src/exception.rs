//! What the host learns of a thrown value. It is read without running any script, so it cannot fail or hang.

use crate::state::Owned;
use crate::vm::stack_trace::{BUILTIN_PLACE, StackFrame, frame_line, stack_frames};
use crate::vm::{self, External, Vm, key};
use crate::{Error, Value};
use std::fmt::{self, Display};
use std::ops::Range;
use std::sync::Arc;
use windlass_bytecode::{CompileError, CompileErrorKind, Source};

/// A script decides how long these are, and causes can form a cycle.
const MAX_TEXT: usize = 1 << 16;
const MAX_CAUSES: usize = 8;

/// A value that a script threw, or a syntax error.
///
/// ```
/// # let mut rt = windlass::Runtime::new(&windlass::Engine::new());
/// let source = "function check() {\n  throw new RangeError('too big', { cause: 'input' })\n}\ncheck()";
/// let error = rt.eval_named::<()>("rules.js", source).unwrap_err();
/// let exception = error.exception().unwrap();
/// assert_eq!((exception.name(), exception.message()), ("RangeError", "too big"));
/// assert_eq!(exception.position().unwrap().line(), 2);
/// assert_eq!(exception.stack()[0].function(), "check");
/// assert!(exception.cause().unwrap().to_string().starts_with("input"));
/// ```
#[derive(Clone, Debug)]
pub struct Exception {
    name: String,
    message: String,
    position: Option<Position>,
    stack: Vec<Frame>,
    cause: Option<Error>,
    value: Option<Value>,
}

impl Exception {
    /// The error's `name`, or else its constructor's. Empty if a primitive was thrown.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The error's `message`, or a description of a value that has none.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// Where the syntax error is, where the error was made, or where any other value was thrown.
    pub fn position(&self) -> Option<&Position> {
        self.position.as_ref()
    }

    /// The functions that were running when the error was made, innermost first.
    pub fn stack(&self) -> &[Frame] {
        &self.stack
    }

    /// The error's `cause`, or the error of the host function that it stands for.
    pub fn cause(&self) -> Option<&Error> {
        self.cause.as_ref()
    }

    /// The value itself, unless it was never thrown in a runtime.
    pub fn value(&self) -> Option<&Value> {
        self.value.as_ref()
    }

    pub(crate) fn new(name: String, message: String) -> Exception {
        Exception { name, message, position: None, stack: Vec::new(), cause: None, value: None }
    }

    pub(crate) fn of_compile_error(error: &CompileError) -> Exception {
        let name = if error.kind == CompileErrorKind::Syntax { "SyntaxError" } else { "RangeError" };
        Exception { position: Some(Position::of(error)), ..Exception::new(name.into(), error.message.clone()) }
    }

    pub(crate) fn of(vm: &mut Vm, thrown: vm::Value) -> Exception {
        let place = vm.take_place_of_throw(thrown).map(Position::in_code);
        let exception = Exception::with_causes(vm, thrown, MAX_CAUSES);
        Exception { position: exception.position.or(place), ..exception }
    }

    fn with_causes(vm: &mut Vm, thrown: vm::Value, causes: usize) -> Exception {
        let value = Some(Value::hold(vm, thrown));
        let Some(object) = thrown.as_object() else {
            let message = text(vm, thrown).unwrap_or_else(|| vm.describe(thrown));
            return Exception { value, ..Exception::new(String::new(), message) };
        };
        let property = |vm: &mut Vm, object: vm::Object, key| object.peek(vm, key).and_then(|it| text(vm, it));
        let constructor = object.peek(vm, key!("constructor")).and_then(vm::Value::as_object);
        let name = property(vm, object, key!("name")).or_else(|| property(vm, constructor?, key!("name")));
        let message = property(vm, object, key!("message")).unwrap_or_else(|| vm.describe(thrown));
        let trace = object.peek(vm, key!("#stack")).and_then(|trace| trace.cast());
        let stack: Vec<_> = trace.into_iter().flat_map(stack_frames).map(Frame::new).collect();
        let mut position = stack.first().map(|frame| frame.position.clone());
        let cause = object.peek(vm, key!("cause")).filter(|&cause| causes > 0 && cause != thrown);
        let mut cause = cause.map(|cause| Exception::with_causes(vm, cause, causes - 1).into());
        let of_host = object.peek(vm, key!("#cause")).and_then(|error| error.cast::<External>()?.get::<Owned<Error>>());
        match of_host.map(|error| &**error) {
            Some(Error::Exception(original)) => {
                position = original.position.clone().or(position);
                cause = cause.or_else(|| original.cause.clone());
            }
            Some(error) => cause = Some(error.clone()),
            None => {}
        }
        Exception { name: name.unwrap_or_default(), message, position, stack, cause, value }
    }
}

fn text(vm: &mut Vm, value: vm::Value) -> Option<String> {
    let units = value.as_string()?.units(vm).ok()?;
    Some(units.slice(..units.len().min(MAX_TEXT)).to_string())
}

/// The name, the message and the position. The alternate form, `{:#}`, has the stack and the causes.
impl Display for Exception {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let separator = if self.name.is_empty() || self.message.is_empty() { "" } else { ": " };
        write!(f, "{}{separator}{}", self.name, self.message)?;
        if !f.alternate() {
            return self.position.iter().try_for_each(|position| write!(f, " at {position}"));
        }
        let innermost = self.stack.first().map(Frame::position);
        if let Some(position) = self.position.as_ref().filter(|&position| Some(position) != innermost) {
            write!(f, "\n    at {position}")?;
        }
        let mut lines = self.stack.iter().flat_map(|frame| {
            frame.builtin.iter().map(|name| frame_line(name, BUILTIN_PLACE)).chain([frame.to_string()])
        });
        lines.try_for_each(|line| write!(f, "\n    at {line}"))?;
        // An error of the host's is the message already.
        self.cause.iter().filter_map(Error::exception).try_for_each(|cause| write!(f, "\nCaused by: {cause:#}"))
    }
}

impl std::error::Error for Exception {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        match self.cause.as_ref()? {
            Error::Host(error) => Some(&**error),
            error => Some(error),
        }
    }
}

/// A function that was running.
#[derive(Clone, Debug)]
pub struct Frame {
    function: String,
    label: String,
    position: Position,
    /// The built-in that it was calling.
    builtin: Option<String>,
}

impl Frame {
    fn new(frame: StackFrame) -> Frame {
        let (label, position) = (frame.label(), Position::in_code((frame.info, frame.offset)));
        Frame { label, position, builtin: frame.builtin(), ..Frame::at_start(frame.info.function()) }
    }

    pub(crate) fn at_start(code: &windlass_bytecode::Function) -> Frame {
        let position = Position { source: code.source.clone(), span: code.span.start..code.span.start };
        Frame { function: code.short_name(), label: code.shown_name(), position, builtin: None }
    }

    /// Stands in a profile for work that has no source.
    pub(crate) fn of_engine(name: &str) -> Frame {
        let position = Position { source: Source::new("", ""), span: 0..0 };
        Frame { function: name.into(), label: name.into(), position, builtin: None }
    }

    /// Its name, which is empty for top-level code and anonymous functions.
    pub fn function(&self) -> &str {
        &self.function
    }

    /// What a stack trace calls it, such as `Point.move`, `new Point` or `async main`.
    pub fn label(&self) -> &str {
        &self.label
    }

    /// Where it had got to.
    pub fn position(&self) -> &Position {
        &self.position
    }
}

impl Display for Frame {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&frame_line(&self.label, &self.position))
    }
}

/// A place in source text. It displays as `file:line:column`.
#[derive(Clone)]
pub struct Position {
    source: Arc<Source>,
    span: Range<u32>,
}

impl Position {
    fn of(error: &CompileError) -> Position {
        Position { source: error.source.clone(), span: error.span.clone() }
    }

    pub(crate) fn in_code((info, offset): (vm::FunctionInfo, u32)) -> Position {
        let start = StackFrame { info, offset, is_awaiting: false }.position();
        Position { source: info.function().source.clone(), span: start..start }
    }

    /// The name that the source was compiled under.
    pub fn file(&self) -> &str {
        self.source.name()
    }

    /// Counts from 1.
    pub fn line(&self) -> u32 {
        self.source.location(self.span.start).line
    }

    /// Counts UTF-16 code units from 1, as `error.stack` does.
    pub fn column(&self) -> u32 {
        self.source.location(self.span.start).column
    }

    /// The lines of the source from this position's own on.
    pub fn lines(&self) -> impl Iterator<Item = std::borrow::Cow<'_, str>> {
        let rest = &self.source.bytes()[self.source.line_around(self.span.start).start as usize..];
        rest.split(|&byte| byte == b'\n').map(|line| String::from_utf8_lossy(line.trim_ascii_end()))
    }

    /// The whole line, and the bytes of it that are at fault. Only a syntax error spans any.
    pub fn excerpt(&self) -> (String, Range<usize>) {
        let line = self.source.line_around(self.span.start);
        let [start, end] = [self.span.start, self.span.end].map(|at| at.clamp(line.start, line.end));
        let [before, within, after] =
            [line.start..start, start..end, end..line.end].map(|part| self.source.shown_text(part));
        (format!("{before}{within}{after}"), before.len()..before.len() + within.len())
    }
}

impl PartialEq for Position {
    fn eq(&self, other: &Position) -> bool {
        Arc::ptr_eq(&self.source, &other.source) && self.span.start == other.span.start
    }
}

impl Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let location = self.source.location(self.span.start);
        write!(f, "{}:{}:{}", self.file(), location.line, location.column)
    }
}

impl fmt::Debug for Position {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        Display::fmt(self, f)
    }
}
