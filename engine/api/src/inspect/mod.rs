//! Values as text for people, in the form that Node gives them. No getter or proxy trap of a script's runs.

mod heads;
mod layout;
mod objects;
mod specifiers;
pub(crate) mod table;
mod text;

pub(crate) use specifiers::{Output, format, format_to};

use crate::convert::{copy_text, count_copy};
use crate::vm::{JsString, Key, List, Result, Value, Vm};
use text::Paint;

/// How [`Context::inspect_with`](crate::Context::inspect_with) shows a value.
#[derive(Clone, Copy, Debug)]
pub struct InspectOptions {
    /// How many levels of nested objects are opened. Two by default.
    pub depth: usize,
    /// Whether to colour the text with ANSI codes. Off by default.
    pub colors: bool,
}

impl Default for InspectOptions {
    fn default() -> InspectOptions {
        InspectOptions { depth: 2, colors: false }
    }
}

/// The most elements or entries that are shown of one collection.
const MAX_ITEMS: usize = 100;
const MAX_STRING: usize = 10_000;

pub(crate) fn inspect(vm: &mut Vm, value: Value, options: InspectOptions) -> Result<String> {
    Inspector::new(vm, options).value(value)
}

struct Inspector<'a> {
    vm: &'a mut Vm,
    options: InspectOptions,
    /// The objects that are being shown, outermost first.
    open: List,
    /// The objects that were met within themselves, in the order of their numbers.
    circular: List,
    /// The level of the object that was opened last.
    latest_level: usize,
    indentation: usize,
    width: usize,
    max_elements: usize,
}

impl<'a> Inspector<'a> {
    fn new(vm: &'a mut Vm, options: InspectOptions) -> Inspector<'a> {
        let (open, circular) = (List::new(), List::new());
        Inspector {
            vm,
            options,
            open,
            circular,
            latest_level: 0,
            indentation: 0,
            width: layout::WIDTH,
            max_elements: MAX_ITEMS,
        }
    }

    fn paint(&self, paint: Paint, text: impl std::fmt::Display) -> String {
        if self.options.colors { paint.apply(text) } else { text.to_string() }
    }

    fn value(&mut self, value: Value) -> Result<String> {
        let text = match value.as_object() {
            Some(object) => self.object(object)?,
            None => self.primitive(value)?,
        };
        count_copy(self.vm, text.len().min(layout::WIDTH)).map(|()| text)
    }

    /// A value that stands within another.
    fn inner(&mut self, value: Value) -> Result<String> {
        self.indentation += 2;
        let text = self.value(value);
        self.indentation -= 2;
        text
    }

    fn primitive(&mut self, value: Value) -> Result<String> {
        if let Some(string) = value.as_string() {
            return self.string(string);
        }
        let (paint, text) = match value.as_symbol() {
            Some(symbol) => (Paint::Green, Key::from(symbol).to_string()),
            None if value == Value::from(-0.0) => (Paint::Yellow, "-0".into()),
            None => {
                let text = value.to_string(self.vm).and_then(|text| copy_text(self.vm, text))?;
                match value {
                    Value::UNDEFINED => (Paint::Grey, text),
                    Value::NULL => (Paint::Bold, text),
                    _ => (Paint::Yellow, text + if value.as_bigint().is_some() { "n" } else { "" }),
                }
            }
        };
        Ok(self.paint(paint, text))
    }

    fn string(&mut self, string: JsString) -> Result<String> {
        let units: Vec<u16> = string.units(self.vm)?.iter().take(MAX_STRING).collect();
        count_copy(self.vm, units.len())?;
        let long = units.len() > 16 && units.len() + self.indentation + 4 > self.width;
        let lines = units.split_inclusive(|&unit| long && unit == u16::from(b'\n'));
        let mut quoted: Vec<_> = lines.map(|line| self.paint(Paint::Green, text::quote(line))).collect();
        if quoted.is_empty() {
            quoted.push(self.paint(Paint::Green, "''"));
        }
        let text = quoted.join(&format!(" +\n{:1$}", "", self.indentation + 2));
        Ok(text + &text::remainder(string.len() - units.len(), "character").unwrap_or_default())
    }
}
