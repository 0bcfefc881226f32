//! What stands before an object's contents: its class, or all of a function, an error or a date.

use super::Inspector;
use super::text::Paint;
use crate::convert::copy_text;
use crate::vm::collection::unvisited;
use crate::vm::iterators::Yields;
use crate::vm::regexp::RegExp;
use crate::vm::typed_array::TypedArray;
use crate::vm::{Closure, Intrinsic, Key, Object, Property, Result, Value, key};
use windlass_bytecode::{CoroutineKind, FunctionKind};

/// What is known of an object before anything in it is shown.
pub(super) struct Form {
    /// What comes before the opening bracket.
    pub head: String,
    /// What stands for it beyond the depth that is shown.
    pub summary: String,
    /// Whether the head is the whole text when there are no entries, as with a function or a date.
    pub stands_alone: bool,
    /// The number of elements, if they go in square brackets.
    pub length: Option<usize>,
}

/// An object's class, as its constructor and its `Symbol.toStringTag` give it.
struct Title {
    /// `None` if no prototype names one.
    constructor: Option<String>,
    class: &'static str,
    tag: Option<String>,
}

impl Title {
    /// Such as `Point`, `Stack(3) [Map]` or `[Array(2): null prototype]`.
    fn with_size(&self, size: Option<usize>) -> String {
        let size = size.map(|size| format!("({size})")).unwrap_or_default();
        let name = self.constructor.as_deref().unwrap_or(self.class);
        let is_told =
            |tag: &&String| name.split_once(*tag).is_some_and(|(_, rest)| !rest.starts_with(char::is_lowercase));
        let tag = self.tag.as_ref().filter(|tag| !is_told(tag)).map(|tag| format!(" [{tag}]")).unwrap_or_default();
        match self.constructor {
            Some(_) => format!("{name}{size}{tag}"),
            None => format!("[{name}{size}: null prototype]{tag}"),
        }
    }

    /// The title, unless it is just what the rest of the text implies.
    fn unless(&self, usual: &str, size: Option<usize>) -> Option<String> {
        (self.with_size(None) != usual).then(|| self.with_size(size))
    }
}

impl Inspector<'_> {
    /// A string property that is not empty.
    pub(super) fn text_of(&mut self, object: Object, key: Key) -> Result<Option<String>> {
        let string = object.peek(self.vm, key).and_then(Value::as_string).filter(|string| !string.is_empty());
        string.map(|string| copy_text(self.vm, string)).transpose()
    }

    fn title(&mut self, object: Object) -> Result<Title> {
        let (mut link, mut constructor) = (object.shape(self.vm).prototype(), None);
        while let Some(prototype) = link.filter(|_| constructor.is_none()) {
            let property = prototype.ordinary_get_own_property(self.vm, key!("constructor"));
            if let Some(function) = property.and_then(|property| property.value.as_callable()) {
                constructor = self.text_of(function, key!("name"))?;
            }
            link = prototype.shape(self.vm).prototype();
            self.vm.poll()?;
        }
        let own = object.ordinary_get_own_property(self.vm, key!("@@toStringTag"));
        let tag = match Value::from(object).cast::<TypedArray>() {
            Some(_) => Some(self.standard_text(Intrinsic::TypedArrayPrototype, key!("@@toStringTag"), object)?),
            None if own.is_some_and(|listed| listed.attributes.is_enumerable()) => None,
            None => self.text_of(object, key!("@@toStringTag"))?,
        };
        let constructor = constructor.map(|name| if name == "Iterator" { "Object".into() } else { name });
        Ok(Title { constructor, class: object.class(self.vm).name, tag })
    }

    fn standard_text(&mut self, owner: Intrinsic, method: Key, object: Object) -> Result<String> {
        let value = self.vm.call_standard(owner, method, object.into(), &[])?;
        value.to_string(self.vm).and_then(|text| copy_text(self.vm, text))
    }

    pub(super) fn form(&mut self, object: Object) -> Result<Form> {
        let (value, title) = (Value::from(object), self.title(object)?);
        let (class, plain) = (title.class, title.with_size(None));
        let summary = if title.constructor.is_some() { format!("[{plain}]") } else { plain.clone() };
        let form = |head, length| Ok(Form { head, summary: summary.clone(), stands_alone: false, length });
        let alone = |head| Ok(Form { head, summary: summary.clone(), stands_alone: true, length: None });
        let subclass = title.unless(class, None).map(|title| title + " ").unwrap_or_default();
        match class {
            _ if object.is_callable() => self.function_head(object, &title).and_then(alone),
            "Error" => self.error_head(object, &plain).and_then(alone),
            "Date" => {
                let text = match self.standard_text(Intrinsic::DatePrototype, key!("getTime"), object)?.as_str() {
                    "NaN" => "Invalid Date".into(),
                    _ => self.standard_text(Intrinsic::DatePrototype, key!("toISOString"), object)?,
                };
                alone(self.paint(Paint::Magenta, subclass + &text))
            }
            "Boolean" | "Number" | "String" | "Symbol" | "BigInt" => {
                let colors = std::mem::take(&mut self.options.colors);
                let primitive = self.primitive(object.internal(0));
                self.options.colors = colors;
                let paint = if matches!(class, "String" | "Symbol") { Paint::Green } else { Paint::Yellow };
                let subclass = title.unless(class, None).map(|title| format!(" ({title})")).unwrap_or_default();
                alone(self.paint(paint, format_args!("[{class}{subclass}: {}]", primitive?)))
            }
            "Arguments" => form("[Arguments]".into(), None),
            "Map" | "Set" => form(title.with_size(Some(self.size(object)?)), None),
            _ if let Some((_, yields)) = unvisited(self.vm, object) => {
                let kind = if matches!(yields, Yields::Entries) { "Entries" } else { "Iterator" };
                form(format!("[{} {kind}]", if class.starts_with("Map") { "Map" } else { "Set" }), None)
            }
            _ if let Some(length) = object.as_array().map(|array| array.length() as usize) => {
                form(title.unless("Array", Some(length)).unwrap_or_default(), Some(length))
            }
            _ if let Some(view) = value.cast::<TypedArray>() => {
                form(title.with_size(Some(view.length())), Some(view.length()))
            }
            _ if let Some(regexp) = RegExp::of(self.vm, value) => {
                let source = regexp.pattern().escaped_source(self.vm).and_then(|it| copy_text(self.vm, it))?;
                alone(self.paint(Paint::Red, format_args!("{subclass}/{source}/{}", regexp.pattern().flags())))
            }
            _ => form(title.unless("Object", None).unwrap_or_default(), None),
        }
    }

    pub(super) fn size(&mut self, collection: Object) -> Result<usize> {
        let owner =
            if collection.class(self.vm).name == "Map" { Intrinsic::MapPrototype } else { Intrinsic::SetPrototype };
        Ok(self.vm.call_standard(owner, key!("size"), collection.into(), &[])?.to_length(self.vm)? as usize)
    }

    fn function_head(&mut self, function: Object, title: &Title) -> Result<String> {
        let own_name = function.ordinary_get_own_property(self.vm, key!("name")).is_some();
        let name = self.text_of(function, key!("name"))?.filter(|_| own_name);
        let code = Value::from(function).cast::<Closure>().map(|closure| closure.info().function());
        let text = match code.map(|code| (code.kind, code.coroutine)) {
            Some((FunctionKind::BaseConstructor | FunctionKind::DerivedConstructor, _)) => {
                let parent =
                    function.shape(self.vm).prototype().map(|it| self.text_of(it, key!("name"))).transpose()?;
                let heritage = parent.flatten().map(|parent| format!(" extends {parent}")).unwrap_or_default();
                format!("[class {}{heritage}]", name.as_deref().unwrap_or("(anonymous)"))
            }
            other => {
                let kind = match other.and_then(|(_, coroutine)| coroutine) {
                    None => "",
                    Some(CoroutineKind::Generator) => "Generator",
                    Some(CoroutineKind::Async) => "Async",
                    Some(CoroutineKind::AsyncGenerator) => "AsyncGenerator",
                };
                let name = name.map_or(" (anonymous)".into(), |name| format!(": {name}"));
                match (&title.constructor, title.unless(&format!("{kind}Function"), None)) {
                    (None, _) => format!("[{kind}Function (null prototype){name}]"),
                    (_, Some(subclass)) => format!("[{kind}Function{name}] {subclass}"),
                    (_, None) => format!("[{kind}Function{name}]"),
                }
            }
        };
        Ok(self.paint(Paint::Cyan, text))
    }

    fn error_head(&mut self, error: Object, class: &str) -> Result<String> {
        let stored = error.ordinary_get_own_property(self.vm, key!("stack"));
        let standard = |stack: &Property| {
            stack.accessor().is_none_or(|it| self.vm.is_intrinsic(it.getter(), Intrinsic::StackGetter))
        };
        let stack = stored.filter(standard).map(|stack| stack.read(self.vm, error.into())).transpose()?;
        let text = match stack.and_then(Value::as_string).filter(|stack| !stack.is_empty()) {
            Some(stack) => copy_text(self.vm, stack)?,
            None => {
                let parts = [self.text_of(error, key!("name"))?, self.text_of(error, key!("message"))?];
                parts.into_iter().flatten().collect::<Vec<_>>().join(": ")
            }
        };
        // A subclass that inherits its `name` is still shown by its own.
        let (name, rest) = text.split_at(text.find([':', '\n']).unwrap_or(text.len()));
        let text = match self.text_of(error, key!("name"))? {
            given if given.as_deref() != Some(name) || !name.ends_with("Error") => text,
            _ if class.contains(name) => format!("{class}{rest}"),
            _ => format!("{class} [{name}]{rest}"),
        };
        let text = if text.contains("\n    at ") { text } else { format!("[{text}]") };
        Ok(text.replace('\n', &format!("\n{:1$}", "", self.indentation)))
    }
}
