//! `JSON.stringify`. An object with only fields is written from its shape, for as long as it keeps that shape.

use super::RAW_JSON;
use super::scan::{Unit, plain_run};
use crate::array::{Sequence, is_array};
use windlass_vm::object::wrapper::{BIGINT, BOOLEAN, NUMBER, STRING};
use windlass_vm::shape::ShapeFlags;
use windlass_vm::{
    Attributes, CellType, Completion, IntoKey, JsString, Key, List, Object, Result, Shape, StringBuilder, Table, Throw,
    Units, Value, Vm, key, with_units,
};

const MAX_GAP: usize = 10;
const FIRST_CAPACITY: usize = 512;
const KNOWN_SHAPES: usize = 16;

pub fn stringify(vm: &mut Vm, value: Value, replacer: Value, space: Value) -> Completion {
    let allowed = match replacer.as_object() {
        Some(list) if !list.is_callable() && is_array(vm, replacer)? => Some(property_list(vm, list)?),
        _ => None,
    };
    let (replacer, gap) = (replacer.as_callable(), gap(vm, space)?);
    let mut writer = Writer { text: StringBuilder::new(), replacer, allowed, gap, depth: 0, inert: [None; _] };
    writer.text.reserve(vm, FIRST_CAPACITY)?;
    let holder = Object::plain(vm);
    if replacer.is_some() {
        holder.put(vm, key!(""), value, Attributes::DEFAULT)?;
    }
    let Some(value) = writer.prepare(vm, holder, key!(""), value)? else { return Ok(Value::UNDEFINED) };
    writer.value(vm, value, key!(""), None)?;
    writer.text.finish(vm).map(Value::from)
}

/// The keys that a replacer array names, each once, as [`Key::word`]s.
fn property_list(vm: &mut Vm, list: Object) -> Result<List> {
    let (list, mut keys, mut seen) = (Sequence::new(vm, list)?, List::new(), Table::new(vm, 0));
    for index in 0..list.length {
        let item = list.get(vm, index)?;
        if item.is_string()
            || item.is_number()
            || [&STRING, &NUMBER].iter().any(|class| item.as_instance(vm, class).is_some())
        {
            let word = item.to_string(vm)?.to_key(vm)?.word();
            if seen.add_word(vm, word, Value::TRUE)? {
                keys.push(vm, word)?;
            }
        }
        vm.poll()?;
    }
    Ok(keys)
}

fn gap<'a>(vm: &mut Vm, space: Value) -> Result<Units<'a>> {
    let space = unwrap(vm, space)?;
    Ok(match (space.as_number(), space.as_string()) {
        (Some(count), _) => Units::Latin1(&[b' '; MAX_GAP][..MAX_GAP.min(count as usize)]),
        (_, Some(text)) => text.units(vm)?.slice(..MAX_GAP.min(text.len())),
        _ => Units::Latin1(&[]),
    })
}

/// The primitive that stands for a wrapper, or else the value itself.
fn unwrap(vm: &mut Vm, value: Value) -> Completion {
    match value.as_object().map(|object| (object, object.class(vm))) {
        Some((_, class)) if class == &NUMBER => value.to_number(vm).map(Value::from),
        Some((_, class)) if class == &STRING => value.to_string(vm).map(Value::from),
        Some((object, class)) if class == &BOOLEAN || class == &BIGINT => Ok(object.internal(0)),
        _ => Ok(value),
    }
}

/// An object that is being written, with the key that led to it.
struct Ancestor<'a> {
    object: Object,
    key: Key,
    parent: Option<&'a Ancestor<'a>>,
}

/// Lives on the native stack, which keeps its cells alive.
struct Writer<'a> {
    text: StringBuilder,
    replacer: Option<Object>,
    allowed: Option<List>,
    gap: Units<'a>,
    depth: usize,
    /// Shapes whose objects are written as they are. Forgotten whenever a script may have run and added a `toJSON`.
    inert: [Option<Shape>; KNOWN_SHAPES],
}

impl Writer<'_> {
    /// The first half of `SerializeJSONProperty`: the value to write, unless the property is left out.
    #[inline(always)]
    fn prepare(&mut self, vm: &mut Vm, holder: Object, key: Key, value: Value) -> Result<Option<Value>> {
        let ready = match value.as_object() {
            _ if self.replacer.is_some() => false,
            Some(object) => self.inert[object.shape_id() as usize % KNOWN_SHAPES] == Some(object.shape(vm)),
            None => value.is_string() || !value.is_cell(),
        };
        if ready { Ok(value.defined()) } else { self.prepare_slowly(vm, holder, key, value) }
    }

    #[inline(never)]
    fn prepare_slowly(&mut self, vm: &mut Vm, holder: Object, key: Key, mut value: Value) -> Result<Option<Value>> {
        if let Some(object) = value.as_object().filter(|&object| self.replacer.is_none() && is_inert(vm, object)) {
            let shape = object.shape(vm);
            if !shape.is(ShapeFlags::DICTIONARY) {
                self.inert[shape.id() as usize % KNOWN_SHAPES] = Some(shape);
            }
            return Ok(Some(value));
        }
        self.forget_shapes();
        if (value.is_object() || value.as_bigint().is_some())
            && let Some(to_json) = value.get(vm, key!("toJSON"))?.as_callable()
        {
            let name = key.to_value(vm);
            value = to_json.call(vm, value, &[name])?;
        }
        if let Some(replacer) = self.replacer {
            let name = key.to_value(vm);
            value = replacer.call(vm, holder.into(), &[name, value])?;
        }
        Ok(unwrap(vm, value)?.defined().filter(|value| !value.is_callable() && value.as_symbol().is_none()))
    }

    fn forget_shapes(&mut self) {
        self.inert = [None; _];
    }

    /// Writes a value that has been prepared.
    #[inline(always)]
    fn value(&mut self, vm: &mut Vm, value: Value, key: Key, parent: Option<&Ancestor>) -> Result<()> {
        if let Some(string) = value.as_string() {
            return self.string(vm, string);
        } else if let Some(object) = value.as_object() {
            return self.object(vm, &Ancestor { object, key, parent });
        }
        match (value, value.as_number()) {
            (_, Some(number)) if number.is_finite() => self.text.push_number(vm, number),
            (Value::TRUE, _) => self.text.push_str(vm, "true"),
            (Value::FALSE, _) => self.text.push_str(vm, "false"),
            _ if value.is_cell() => Err(vm.type_error("Do not know how to serialize a BigInt")),
            _ => self.text.push_str(vm, "null"),
        }
    }

    #[inline(never)]
    fn object(&mut self, vm: &mut Vm, this: &Ancestor) -> Result<()> {
        vm.check_stack()?;
        let object = this.object;
        if object.is(vm, &RAW_JSON) {
            return self.text.push(vm, JsString::assume(object.internal(0)));
        } else if std::iter::successors(this.parent, |it| it.parent).any(|ancestor| ancestor.object == object) {
            return Err(circular(vm, this));
        }
        let is_array = is_array(vm, object.into())?;
        self.text.push_unit(vm, if is_array { b'[' } else { b'{' })?;
        let start = self.text.len();
        self.depth += 1;
        if is_array {
            self.elements(vm, this)?
        } else {
            self.properties(vm, this, start)?
        }
        self.depth -= 1;
        if self.text.len() > start {
            self.separate(vm, true)?;
        }
        self.text.push_unit(vm, if is_array { b']' } else { b'}' })
    }

    #[inline(always)]
    fn elements(&mut self, vm: &mut Vm, this: &Ancestor) -> Result<()> {
        let object = this.object;
        for index in 0..object.length_of_array_like(vm)? {
            let key = index.into_key(vm);
            let element = object.as_array().and_then(|array| array.values().get(index as usize)?.present());
            let value = element.map_or_else(|| self.get(vm, object, key), Ok)?;
            let value = self.prepare(vm, object, key, value)?.unwrap_or(Value::NULL);
            self.separate(vm, index == 0)?;
            self.value(vm, value, key, Some(this))?;
        }
        Ok(())
    }

    /// `start` is the length of the text before the first property.
    #[inline(always)]
    fn properties(&mut self, vm: &mut Vm, this: &Ancestor, start: usize) -> Result<()> {
        let object = this.object;
        let Some(shape) = object.plain_shape(vm).filter(|_| self.allowed.is_none()) else {
            return self.listed_properties(vm, this, start);
        };
        for (index, field) in shape.fields().enumerate() {
            if field.attributes.is_enumerable() && field.key.as_symbol().is_none() {
                let direct = !field.attributes.is_accessor() && object.shape_id() == shape.id();
                let value =
                    if direct { object.read_at(shape.location(index)) } else { self.get(vm, object, field.key)? };
                self.property(vm, this, start, field.key, value)?;
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn listed_properties(&mut self, vm: &mut Vm, this: &Ancestor, start: usize) -> Result<()> {
        let object = this.object;
        let keys = match &self.allowed {
            Some(allowed) => List::from_values(vm, allowed)?,
            None => object.enumerable_keys(vm)?,
        };
        for &key in keys.iter() {
            let key = key.as_string().map_or(Ok(Key::from_word(key)), |name| name.to_key(vm))?;
            let plain = object.class(vm).exotic.is_none().then(|| object.ordinary_get_own_property(vm, key)).flatten();
            let plain = plain.filter(|property| !property.attributes.is_accessor());
            let value = plain.map_or_else(|| self.get(vm, object, key), |property| Ok(property.value))?;
            self.property(vm, this, start, key, value)?;
            vm.poll()?;
        }
        Ok(())
    }

    /// Reads a property in a way that may run a script.
    #[inline(never)]
    fn get(&mut self, vm: &mut Vm, object: Object, key: Key) -> Completion {
        self.forget_shapes();
        object.get(vm, key)
    }

    #[inline(always)]
    fn property(&mut self, vm: &mut Vm, this: &Ancestor, start: usize, key: Key, value: Value) -> Result<()> {
        let Some(value) = self.prepare(vm, this.object, key, value)? else { return Ok(()) };
        self.separate(vm, self.text.len() == start)?;
        let name = JsString::assume(key.to_value(vm));
        self.string(vm, name)?;
        self.text.push_unit(vm, b':')?;
        if !self.gap.is_empty() {
            self.text.push_unit(vm, b' ')?;
        }
        self.value(vm, value, key, Some(this))
    }

    /// Starts an item's line.
    #[inline(always)]
    fn separate(&mut self, vm: &mut Vm, first: bool) -> Result<()> {
        if !first {
            self.text.push_unit(vm, b',')?;
        }
        if self.gap.is_empty() { vm.poll() } else { self.new_line(vm) }
    }

    #[inline(never)]
    fn new_line(&mut self, vm: &mut Vm) -> Result<()> {
        self.text.push_unit(vm, b'\n')?;
        (0..self.depth).try_for_each(|_| self.text.push_units(vm, self.gap))?;
        vm.poll()
    }

    /// `QuoteJSONString`
    #[inline(always)]
    fn string(&mut self, vm: &mut Vm, string: JsString) -> Result<()> {
        self.text.push_unit(vm, b'"')?;
        let is_plain = |bytes: &[u8]| bytes.iter().all(|&byte| byte >= b' ' && byte != b'"' && byte != b'\\');
        match string.flat_units() {
            // Most strings are short keys.
            Some(Units::Latin1(bytes)) if bytes.len() < 8 && is_plain(bytes) => self.text.push_units(vm, bytes)?,
            _ => self.escaped(vm, string)?,
        }
        self.text.push_unit(vm, b'"')
    }

    #[inline(never)]
    fn escaped(&mut self, vm: &mut Vm, string: JsString) -> Result<()> {
        with_units!(string.units(vm)?, units => escape(vm, &mut self.text, units))
    }
}

/// Whether an object is written as it is, judged without running a script.
fn is_inert(vm: &mut Vm, object: Object) -> bool {
    let mut link = Some(object);
    while let Some(object) = link {
        let special =
            object.class(vm).exotic.is_some() || object.class(vm).internals > 0 && object.as_array().is_none();
        if special || object.ordinary_get_own_property(vm, key!("toJSON")).is_some() {
            return false;
        }
        link = object.shape(vm).prototype();
    }
    true
}

#[inline(always)]
fn escape<U: Unit>(vm: &mut Vm, text: &mut StringBuilder, mut rest: &[U]) -> Result<()> {
    loop {
        let (plain, special) = rest.split_at(plain_run(vm, rest)?);
        text.push_units(vm, U::units(plain))?;
        if special.is_empty() {
            return Ok(());
        }
        rest = &special[escape_first(vm, text, U::units(special))?..];
    }
}

/// Writes the first character of some units, which is not plain, and gives its length.
#[inline(never)]
fn escape_first(vm: &mut Vm, text: &mut StringBuilder, units: Units) -> Result<usize> {
    vm.poll()?;
    let letter = match (units.at(0), units.get(1)) {
        (0x08, _) => b'b',
        (0x09, _) => b't',
        (0x0a, _) => b'n',
        (0x0c, _) => b'f',
        (0x0d, _) => b'r',
        (unit @ (0x22 | 0x5c), _) => unit as u8,
        (0xd800..0xdc00, Some(0xdc00..0xe000)) => return text.push_units(vm, units.slice(..2)).map(|()| 2),
        (unit, _) => {
            let [a, b, c, d] = [12, 8, 4, 0].map(|shift| b"0123456789abcdef"[usize::from(unit >> shift & 0xf)]);
            return text.push_units(vm, &[b'\\', b'u', a, b, c, d][..]).map(|()| 1);
        }
    };
    text.push_units(vm, &[b'\\', letter][..]).map(|()| 1)
}

/// Throws the error that shows how an object came to contain itself.
#[cold]
fn circular(vm: &mut Vm, last: &Ancestor) -> Throw {
    let step = |key: Key| if key.as_index().is_some() { format!("index {key}") } else { format!("property '{key}'") };
    let mut subject = |object: Object| format!("object with constructor '{}'", vm.constructor_name(object));
    let ancestors = std::iter::successors(last.parent, |it| it.parent);
    let between: Vec<&Ancestor> = ancestors.take_while(|ancestor| ancestor.object != last.object).collect();
    let mut message = format!("Converting circular structure to JSON\n    --> starting at {}", subject(last.object));
    for (place, link) in between.iter().rev().enumerate() {
        if place == 0 || place + 1 == between.len() {
            message += &format!("\n    |     {} -> {}", step(link.key), subject(link.object));
        } else if place == 1 {
            message += "\n    |     ...";
        }
    }
    vm.type_error(format_args!("{message}\n    --- {} closes the circle", step(last.key)))
}
