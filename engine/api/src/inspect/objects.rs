//! How each kind of object is shown: a head, the entries of what it contains, and then its properties.

use super::heads::Form;
use super::text::{Paint, counted, quote, remainder};
use super::{Inspector, MAX_ITEMS, MAX_STRING, layout};
use crate::convert::pairs_of;
use crate::vm::array_buffer::ArrayBuffer;
use crate::vm::collection::{item, unvisited};
use crate::vm::promise::Promise;
use crate::vm::{ArrayFlags, Intrinsic, Key, List, Object, Property, Result, Value, key};

impl Inspector<'_> {
    pub(super) fn object(&mut self, object: Object) -> Result<String> {
        self.vm.check_stack()?;
        if let Some((target, _)) = windlass_builtins::proxy_parts(self.vm, object) {
            return Ok(format!(
                "{}{}{}",
                self.paint(Paint::Cyan, "Proxy("),
                self.value(target.into())?,
                self.paint(Paint::Cyan, ")")
            ));
        } else if object.class(self.vm).name == "Proxy" {
            return Ok(self.paint(Paint::Cyan, "<Revoked Proxy>"));
        } else if self.open.contains(&object.into()) {
            if self.number_of(object).is_none() {
                self.circular.push(self.vm, object)?;
            }
            return Ok(self.paint(Paint::Cyan, format_args!("[Circular *{}]", self.number_of(object).unwrap_or(0))));
        }
        let form = self.form(object)?;
        let keys = self.listed_keys(object, &form)?;
        let (open, close) = if form.length.is_some() { ('[', ']') } else { ('{', '}') };
        let mut head = if form.head.is_empty() { open.to_string() } else { format!("{} {open}", form.head) };
        if keys.is_empty() && form.stands_alone {
            return Ok(form.head);
        } else if keys.is_empty() && !self.has_contents(object, &form)? {
            return Ok(format!("{head}{close}"));
        }
        let level = self.open.len();
        if level > self.options.depth {
            return Ok(self.paint(Paint::Cyan, form.summary));
        }
        self.open.push(self.vm, object)?;
        self.latest_level = level;
        let (mut entries, numeric) = self.contents(object, &form)?;
        let cut = entries.iter().rposition(|entry| entry.starts_with("... ")).filter(|_| form.length.is_some());
        for &word in keys.iter() {
            entries.push(self.property(object, Key::from_word(word))?);
        }
        self.open.pop();
        if let Some(number) = self.number_of(object) {
            head = format!("{} {head}", self.paint(Paint::Cyan, format_args!("<ref *{number}>")));
        }
        let mut room = Some(self.width).filter(|_| self.latest_level - level < layout::COMPACT_LEVELS);
        let (cells, tail) = entries.split_at(cut.unwrap_or(entries.len()));
        if form.length.is_some()
            && self.width == layout::WIDTH
            && let Some(rows) =
                layout::columns(cells, entries.len(), self.indentation, numeric && (cut.is_some() || keys.is_empty()))
        {
            (entries, room) = ([&rows, tail].concat(), None);
        }
        Ok(layout::join(&head, &entries, close, self.indentation, room))
    }

    fn number_of(&self, object: Object) -> Option<usize> {
        self.circular.iter().position(|&known| known == object.into()).map(|index| index + 1)
    }

    /// The keys that are shown after the contents.
    fn listed_keys(&mut self, object: Object, form: &Form) -> Result<List> {
        let class = object.class(self.vm).name;
        let own = if class == "Module" { object.own_keys(self.vm)? } else { object.ordinary_own_keys(self.vm)? };
        let mut keys = List::new();
        for key in
            own.iter().map(|&word| Key::from_word(word)).filter(|key| form.length.is_none() || key.as_index().is_none())
        {
            let listed = match object.ordinary_get_own_property(self.vm, key) {
                _ if class == "Error" && [key!("cause"), key!("errors")].contains(&key) => true,
                Some(property) if class == "Error" && [key!("name"), key!("message"), key!("stack")].contains(&key) => {
                    property.attributes.is_enumerable()
                        && !self.text_of(object, key)?.is_some_and(|it| form.head.contains(&it))
                }
                property => property.is_none_or(|property| property.attributes.is_enumerable()),
            };
            if listed {
                keys.push(self.vm, key.word())?;
            }
            self.vm.poll()?;
        }
        Ok(keys)
    }

    fn has_contents(&mut self, object: Object, form: &Form) -> Result<bool> {
        Ok(match object.class(self.vm).name {
            "Map" | "Set" => self.size(object)? > 0,
            "WeakMap" | "WeakSet" | "WeakRef" | "Promise" | "ArrayBuffer" | "DataView" => true,
            _ if let Some((mut rest, _)) = unvisited(self.vm, object) => rest.next().is_some(),
            _ => form.length.is_some_and(|length| length > 0),
        })
    }

    /// The entries that are no properties, and whether all of them are numbers.
    fn contents(&mut self, object: Object, form: &Form) -> Result<(Vec<String>, bool)> {
        if let Some(length) = form.length {
            return self.elements(object, length);
        }
        let class = object.class(self.vm).name;
        let mut entries = vec![];
        if let Some(pairs) = pairs_of(self.vm, object)? {
            for &[key, value] in pairs.values().as_chunks().0.iter().take(MAX_ITEMS) {
                let key = self.inner(key)?;
                entries.push(if class == "Map" { format!("{key} => {}", self.inner(value)?) } else { key });
            }
            entries.extend(remainder(pairs.len() / 2 - entries.len(), "item"));
        } else if let Some((mut rest, yields)) = unvisited(self.vm, object) {
            for (key, value) in rest.by_ref().take(MAX_ITEMS) {
                entries.push(item(self.vm, yields, key, value).and_then(|item| self.inner(item))?);
            }
            entries.extend(remainder(rest.try_fold(0, |count, _| self.vm.poll().map(|()| count + 1))?, "item"));
        } else if let Some(promise) = Promise::of(self.vm, object.into()) {
            entries.push(match promise.outcome() {
                None => self.paint(Paint::Cyan, "<pending>"),
                Some(Ok(value)) => self.inner(value)?,
                Some(Err(reason)) => format!("{} {}", self.paint(Paint::Cyan, "<rejected>"), self.inner(reason)?),
            });
        } else if let Some(buffer) = ArrayBuffer::of(self.vm, object.into()) {
            let mut bytes: Vec<_> = buffer.bytes().iter().take(MAX_ITEMS).map(|byte| format!("{byte:02x}")).collect();
            bytes.extend(remainder(buffer.byte_length() - bytes.len(), "byte"));
            let contents = format!("{}: <{}>", self.paint(Paint::Cyan, "[Uint8Contents]"), bytes.join(" "));
            entries.push(if buffer.is_detached() { self.paint(Paint::Cyan, "(detached)") } else { contents });
            entries.push(format!("[byteLength]: {}", self.primitive(buffer.byte_length().into())?));
        } else if class == "DataView" {
            for key in [key!("byteLength"), key!("byteOffset"), key!("buffer")] {
                let value = self.vm.call_standard(Intrinsic::DataViewPrototype, key, object.into(), &[]);
                let value = value.or_else(|throw| self.vm.catch(throw).map(|_| Value::UNDEFINED))?;
                entries.push(format!("[{key}]: {}", self.inner(value)?));
            }
        } else if class == "WeakRef" {
            let target = self.vm.call_standard(Intrinsic::WeakRefPrototype, key!("deref"), object.into(), &[])?;
            entries.push(self.inner(target)?);
        } else if matches!(class, "WeakMap" | "WeakSet") {
            entries.push(self.paint(Paint::Cyan, "<items unknown>"));
        }
        Ok((entries, false))
    }

    fn elements(&mut self, object: Object, length: usize) -> Result<(Vec<String>, bool)> {
        let sparse = object.as_array().is_some_and(|array| array.is(ArrayFlags::SPARSE | ArrayFlags::HOLES));
        let keys = if sparse { object.ordinary_own_keys(self.vm)? } else { List::new() };
        let mut present =
            keys.iter().filter_map(|&word| Key::from_word(word).as_index()).map(|index| index as usize).peekable();
        let (mut entries, mut numeric, mut index) = (vec![], true, 0);
        while index < length && entries.len() < self.max_elements {
            let next = if sparse { present.peek().map_or(length, |&next| next) } else { index };
            let property =
                if next == index { object.get_own_property(self.vm, Key::index(index as u32))? } else { None };
            numeric &= property.is_some_and(|it| it.value.is_number() || it.value.as_bigint().is_some());
            let run = (next - index).max(1);
            entries.push(match property {
                Some(property) => self.property_value(property)?,
                None => self.paint(Paint::Grey, format_args!("<{}>", counted(run, "empty item"))),
            });
            present.next_if_eq(&index);
            index += run;
        }
        entries.extend(remainder(length - index, "item"));
        Ok((entries, numeric))
    }

    fn property_value(&mut self, property: Property) -> Result<String> {
        let Some(accessor) = property.accessor() else { return self.inner(property.value) };
        Ok(match (accessor.getter().is_undefined(), accessor.setter().is_undefined()) {
            (true, true) => self.primitive(Value::UNDEFINED)?,
            (false, true) => self.paint(Paint::Cyan, "[Getter]"),
            (true, false) => self.paint(Paint::Cyan, "[Setter]"),
            (false, false) => self.paint(Paint::Cyan, "[Getter/Setter]"),
        })
    }

    fn property(&mut self, object: Object, key: Key) -> Result<String> {
        // Only an export that is not yet initialized can throw.
        let property = object.get_own_property(self.vm, key).or_else(|throw| self.vm.catch(throw).map(|_| None))?;
        let value = match property {
            Some(property) => self.property_value(property)?,
            None => self.paint(Paint::Cyan, "<uninitialized>"),
        };
        let units: Vec<u16> = match key.to_value(self.vm).as_string() {
            Some(name) if name.len() > MAX_STRING => return Ok(format!("{}: {value}", self.string(name)?)),
            Some(name) => name.units(self.vm)?.iter().collect(),
            None => return Ok(format!("{}: {value}", self.paint(Paint::Green, key.to_string().replace('\n', "\\n")))),
        };
        crate::convert::count_copy(self.vm, units.len())?;
        let name = String::from_utf16_lossy(&units);
        let is_word = name.starts_with(|c: char| !c.is_ascii_digit())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        Ok(match property {
            Some(property) if !property.attributes.is_enumerable() => format!("[{name}]: {value}"),
            _ if key == key!("__proto__") => format!("['__proto__']: {value}"),
            _ if is_word => format!("{name}: {value}"),
            _ => format!("{}: {value}", self.paint(Paint::Green, quote(&units))),
        })
    }
}
