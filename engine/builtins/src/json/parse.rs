//! The JSON parser. The parts of an array or object wait on a stack until it ends, so that it is made once, at its size.
//!
//! Data is mostly records that look alike. So an object is expected to have the shape of the last one that lay under
//! the same key, and for as long as its keys spell that shape's, none is hashed or interned.

use super::revive::Records;
use super::scan::{Unit, is_space, plain_run};
use super::syntax_error::{complain, unexpected};
use windlass_vm::{
    Array, Completion, JsString, Key, List, Object, Result, Shape, StringBuilder, Throw, Value, Vm, number, with_units,
};

const EXPECTATIONS: usize = 64;

/// Parses a text. Given `records`, it also notes where each value came from.
pub fn parse(vm: &mut Vm, text: JsString, records: &mut Option<Records>) -> Completion {
    with_units!(text.units(vm)?, text => {
        let (values, keys) = (List::with_capacity(vm, 16)?, List::new());
        Parser { text, at: 0, values, keys, expected: [None; _], records }.document(vm)
    })
}

/// Lives on the native stack, which keeps the text and the shapes alive.
struct Parser<'a, U> {
    text: &'a [U],
    at: usize,
    values: List,
    /// The keys of the open objects that have left their expected shapes.
    keys: List,
    expected: [Option<Shape>; EXPECTATIONS],
    records: &'a mut Option<Records>,
}

impl<'a, U: Unit> Parser<'a, U> {
    fn document(&mut self, vm: &mut Vm) -> Completion {
        let value = self.value(vm, 0)?;
        self.token(vm);
        if self.at < self.text.len() {
            return Err(complain(vm, U::units(self.text), self.at, "Unexpected non-whitespace character after JSON"));
        }
        Ok(value)
    }

    /// The next unit if it is Latin-1, and otherwise one that is no syntax.
    #[inline(always)]
    fn peek(&self) -> u8 {
        self.text.get(self.at).map_or(u8::MAX, |&unit| u8::try_from(unit.into()).unwrap_or(u8::MAX))
    }

    #[inline(always)]
    fn token(&mut self, vm: &Vm) -> u8 {
        while self.peek() <= b' ' && is_space(self.peek().into()) && vm.check_termination().is_ok() {
            self.at += 1;
        }
        self.peek()
    }

    #[inline(always)]
    fn eat(&mut self, unit: u8) -> bool {
        let found = self.peek() == unit;
        // Not `+= usize::from(found)`: once that is inlined into an `if`, rustc 1.95 drops the comparison that it needs.
        if found {
            self.at += 1;
        }
        found
    }

    #[inline(always)]
    fn eat_token(&mut self, vm: &Vm, token: u8) -> bool {
        self.token(vm);
        self.eat(token)
    }

    #[cold]
    fn fail(&self, vm: &mut Vm, complaint: &str) -> Throw {
        complain(vm, U::units(self.text), self.at, &format!("{complaint} in JSON"))
    }

    /// `place` says which of the expected shapes an object here would have.
    #[inline(always)]
    fn value(&mut self, vm: &mut Vm, place: usize) -> Completion {
        let (token, start) = (self.token(vm), self.at);
        let value = match token {
            b'{' => return self.object(vm, place),
            b'[' => return self.array(vm, place),
            b'"' => match self.plain_string(vm)? {
                Some(units) => JsString::from_units(vm, U::units(units))?.into(),
                None => self.escaped_string(vm)?.into(),
            },
            b'-' | b'0'..=b'9' => self.number(vm)?,
            b't' => self.word(vm, b"true", Value::TRUE)?,
            b'f' => self.word(vm, b"false", Value::FALSE)?,
            b'n' => self.word(vm, b"null", Value::NULL)?,
            _ => return Err(unexpected(vm, U::units(self.text), self.at)),
        };
        self.records.as_mut().map_or(Ok(()), |records| records.primitive(vm, value, start..self.at))?;
        Ok(value)
    }

    #[inline]
    fn word(&mut self, vm: &mut Vm, word: &[u8], value: Value) -> Completion {
        if word.iter().all(|&unit| self.eat(unit)) {
            Ok(value)
        } else {
            Err(unexpected(vm, U::units(self.text), self.at))
        }
    }

    #[inline(never)]
    fn array(&mut self, vm: &mut Vm, place: usize) -> Completion {
        vm.check_stack()?;
        self.at += 1;
        let first = self.values.len();
        let mut open = !self.eat_token(vm, b']');
        while open {
            let value = self.value(vm, place)?;
            self.values.push(vm, value)?;
            open = self.has_more(vm, b']', "Expected ',' or ']' after array element")?;
        }
        let array = Array::from_values(vm, &self.values[first..])?;
        self.values.truncate(first);
        self.records.as_mut().map_or(Ok(()), |records| records.array(vm, array))?;
        Ok(array.into())
    }

    /// Takes the comma or the bracket after an item.
    #[inline(always)]
    fn has_more(&mut self, vm: &mut Vm, close: u8, complaint: &str) -> Result<bool> {
        if self.eat_token(vm, b',') {
            vm.poll().map(|()| true)
        } else if self.eat(close) {
            Ok(false)
        } else {
            Err(self.fail(vm, complaint))
        }
    }

    #[inline(never)]
    fn object(&mut self, vm: &mut Vm, place: usize) -> Completion {
        vm.check_stack()?;
        self.at += 1;
        let (first, first_key) = (self.values.len(), self.keys.len());
        let mut expected = self.expected[place].filter(|_| self.records.is_none());
        let mut open = !self.eat_token(vm, b'}');
        while open {
            let count = self.values.len() - first;
            if self.token(vm) != b'"' {
                let complaint =
                    if count == 0 { "Expected property name or '}'" } else { "Expected double-quoted property name" };
                return Err(self.fail(vm, complaint));
            }
            let guess = expected.filter(|shape| count < shape.field_count()).map(|shape| shape.field(count).key);
            let key = self.key(vm, guess)?;
            if guess != Some(key) {
                self.abandon(vm, expected.take(), count)?;
                self.keys.push(vm, key.word())?;
            }
            if !self.eat_token(vm, b':') {
                return Err(self.fail(vm, "Expected ':' after property name"));
            }
            // The values of a map, whose keys all differ, look alike too.
            let inner = if count < Object::MAX_RECORD { vm.hash_word(key.word().bits()) as usize } else { place + 1 };
            let value = self.value(vm, inner % EXPECTATIONS)?;
            self.values.push(vm, value)?;
            open = self.has_more(vm, b'}', "Expected ',' or '}' after property value")?;
        }
        let count = self.values.len() - first;
        let object = match expected.filter(|shape| shape.field_count() == count) {
            Some(shape) => Object::with_fields(vm, shape, &self.values[first..]),
            None => {
                self.abandon(vm, expected, count)?;
                let object = Object::from_entries(vm, &self.keys[first_key..], &self.values[first..])?;
                self.records.as_mut().map_or(Ok(()), |records| records.object(vm, object, &self.keys[first_key..]))?;
                self.expected[place] = object.plain_shape(vm).filter(|_| count > 0).or(self.expected[place]);
                self.keys.truncate(first_key);
                object
            }
        };
        self.values.truncate(first);
        Ok(object.into())
    }

    /// Lists the keys that an object has so far shared with a shape that it turns out not to have.
    fn abandon(&mut self, vm: &mut Vm, shape: Option<Shape>, count: usize) -> Result<()> {
        shape.into_iter().flat_map(Shape::fields).take(count).try_for_each(|field| self.keys.push(vm, field.key.word()))
    }

    #[inline(always)]
    fn key(&mut self, vm: &mut Vm, guess: Option<Key>) -> Result<Key> {
        let Some(units) = self.plain_string(vm)?.map(U::units) else { return self.escaped_string(vm)?.to_key(vm) };
        match guess.filter(|guess| guess.as_name().and_then(JsString::flat_units) == Some(units)) {
            Some(key) => Ok(key),
            None if units.len() > 4096 => JsString::from_units(vm, units)?.to_key(vm),
            None => Ok(Key::intern(vm, units)),
        }
    }

    /// Takes the string that starts here, if it needs no decoding.
    #[inline(always)]
    fn plain_string(&mut self, vm: &Vm) -> Result<Option<&'a [U]>> {
        let rest = &self.text[self.at + 1..];
        let length = plain_run(vm, rest)?;
        Ok((rest.get(length).map(|&unit| unit.into()) == Some(b'"'.into())).then(|| {
            self.at += length + 2;
            &rest[..length]
        }))
    }

    #[inline(never)]
    fn escaped_string(&mut self, vm: &mut Vm) -> Result<JsString> {
        let mut string = StringBuilder::new();
        self.at += 1;
        loop {
            let rest = &self.text[self.at..];
            let length = plain_run(vm, rest)?;
            string.push_units(vm, U::units(&rest[..length]))?;
            self.at += length;
            let unit = match rest.get(length).map(|&unit| unit.into()) {
                None => return Err(self.fail(vm, "Unterminated string")),
                Some(..0x20) => return Err(self.fail(vm, "Bad control character in string literal")),
                Some(0x22) => break,
                Some(0x5c) => self.escape(vm)?,
                Some(surrogate) => surrogate,
            };
            self.at += 1;
            string.push_unit(vm, unit)?;
            vm.poll()?;
        }
        self.at += 1;
        string.finish(vm)
    }

    /// Decodes the escape that starts here, and stops at its last unit.
    fn escape(&mut self, vm: &mut Vm) -> Result<u16> {
        self.at += 1;
        Ok(match self.peek() {
            unit @ (b'"' | b'\\' | b'/') => unit.into(),
            b'b' => 0x08,
            b't' => 0x09,
            b'n' => 0x0a,
            b'f' => 0x0c,
            b'r' => 0x0d,
            b'u' => (0..4).try_fold(0, |unit, _| {
                self.at += 1;
                let digit = char::from(self.peek()).to_digit(16).ok_or_else(|| self.fail(vm, "Bad Unicode escape"))?;
                Ok(unit << 4 | digit as u16)
            })?,
            _ if self.at == self.text.len() => return Err(unexpected(vm, U::units(self.text), self.at)),
            _ => return Err(self.fail(vm, "Bad escaped character")),
        })
    }

    /// Takes at least one digit, appends them all to `value`, which may wrap, and gives their number.
    #[inline(always)]
    fn digits(&mut self, vm: &mut Vm, value: &mut u64, complaint: &str) -> Result<usize> {
        let (rest, mut count) = (&self.text[self.at..], 0);
        while let Some(digit @ ..10) = rest.get(count).map(|&unit| unit.into().wrapping_sub(b'0'.into())) {
            *value = value.wrapping_mul(10).wrapping_add(digit.into());
            count += 1;
            if count % (1 << 16) == 0 {
                vm.check_termination()?;
            }
        }
        self.at += count;
        if count == 0 { Err(self.fail(vm, complaint)) } else { Ok(count) }
    }

    #[inline]
    fn number(&mut self, vm: &mut Vm) -> Completion {
        // Up to this many digits, both the digits as an integer and the power of ten are exact, so one division rounds.
        const EXACT_DIGITS: usize = 15;
        const POWERS_OF_TEN: [f64; EXACT_DIGITS] =
            [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14];
        let (start, negative, mut digits) = (self.at, self.eat(b'-'), 0);
        let leading_zero = self.peek() == b'0';
        let whole = self.digits(vm, &mut digits, "No number after minus sign")?;
        if leading_zero && whole > 1 {
            self.at -= whole - 1;
            return Err(self.fail(vm, "Unexpected number"));
        }
        let fraction = if self.eat(b'.') { self.digits(vm, &mut digits, "Unterminated fractional number")? } else { 0 };
        if self.eat(b'e') || self.eat(b'E') {
            let _ = self.eat(b'+') || self.eat(b'-');
            self.digits(vm, &mut 0, "Exponent part is missing a number")?;
        } else if fraction == 0 && whole <= EXACT_DIGITS && !negative {
            return Ok(digits.into());
        } else if whole + fraction <= EXACT_DIGITS {
            let magnitude = digits as i64 as f64 / POWERS_OF_TEN[fraction];
            return Ok(if negative { -magnitude } else { magnitude }.into());
        }
        number::from_string(vm, U::units(&self.text[start..self.at])).map(Value::from)
    }
}
