//! The global functions that percent-encode text.

use crate::string::code_point_at;
use windlass_vm::{Args, Completion, Intrinsic, JsString, Result, StringBuilder, Throw, Units, Value, Vm};

/// A set of ASCII characters, as bits.
#[derive(Clone, Copy)]
struct Ascii(u128);

impl Ascii {
    const fn with(mut self, mut characters: &[u8]) -> Ascii {
        while let [first, rest @ ..] = characters {
            self.0 |= 1 << *first;
            characters = rest;
        }
        self
    }

    fn contains(self, c: u32) -> bool {
        c < 128 && self.0 >> c & 1 != 0
    }
}

const WORD: Ascii = Ascii(0).with(b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_");
const UNRESERVED: Ascii = WORD.with(b"-.!~*'()");
const RESERVED: &[u8] = b";/?:@&=+$,#";
const PERCENT: u16 = b'%' as u16;

pub fn encode_uri(vm: &mut Vm, _: Value, args: Args) -> Completion {
    encode(vm, args.get(0), const { UNRESERVED.with(RESERVED) })
}

pub fn encode_uri_component(vm: &mut Vm, _: Value, args: Args) -> Completion {
    encode(vm, args.get(0), UNRESERVED)
}

pub fn decode_uri(vm: &mut Vm, _: Value, args: Args) -> Completion {
    decode(vm, args.get(0), const { Ascii(0).with(RESERVED) })
}

pub fn decode_uri_component(vm: &mut Vm, _: Value, args: Args) -> Completion {
    decode(vm, args.get(0), Ascii(0))
}

fn malformed(vm: &mut Vm) -> Throw {
    vm.throw_error(Intrinsic::UriErrorPrototype, &"URI malformed")
}

fn hex(byte: u8) -> [u8; 2] {
    [byte >> 4, byte & 15].map(|digit| b"0123456789ABCDEF"[usize::from(digit)])
}

fn push_escaped(vm: &mut Vm, out: &mut StringBuilder, byte: u8) -> Result<()> {
    let [high, low] = hex(byte);
    out.push_units(vm, &[b'%', high, low][..])
}

/// The value of the `digits` hexadecimal digits at `index`.
fn hex_value(units: Units, index: usize, digits: usize) -> Option<u16> {
    (index..index + digits)
        .try_fold(0, |value, at| Some(value << 4 | char::from_u32(units.get(at)?.into())?.to_digit(16)? as u16))
}

/// Escaping changes the length, so a result of the same length is the original.
fn finish(vm: &mut Vm, out: StringBuilder, original: JsString) -> Completion {
    Ok(if out.len() == original.len() { original } else { out.finish(vm)? }.into())
}

fn encode(vm: &mut Vm, value: Value, kept: Ascii) -> Completion {
    let (string, mut out) = (value.to_string(vm)?, StringBuilder::new());
    let mut rest = string.units(vm)?;
    while let Some(index) = rest.position(vm, |unit| !kept.contains(unit.into()))? {
        let c = code_point_at(rest, index).and_then(|found| char::from_u32(found.0)).ok_or_else(|| malformed(vm))?;
        if out.is_empty() {
            out.reserve(vm, (2 * rest.len()).min(1 << 10))?;
        }
        out.push_units(vm, rest.slice(..index))?;
        c.encode_utf8(&mut [0; 4]).bytes().try_for_each(|byte| push_escaped(vm, &mut out, byte))?;
        rest = rest.slice(index + c.len_utf16()..);
        vm.poll()?;
    }
    if out.is_empty() {
        return Ok(string.into());
    }
    out.push_units(vm, rest)?;
    Ok(out.finish(vm)?.into())
}

pub fn escape(vm: &mut Vm, _: Value, args: Args) -> Completion {
    let (string, mut out) = (args.get(0).to_string(vm)?, StringBuilder::new());
    for unit in string.units(vm)?.iter() {
        match unit.to_be_bytes() {
            _ if const { WORD.with(b"@*+-./") }.contains(unit.into()) => out.push_unit(vm, unit)?,
            [0, byte] => push_escaped(vm, &mut out, byte)?,
            [high, low] => out.push_units(vm, [*b"%u", hex(high), hex(low)].as_flattened())?,
        }
        vm.poll()?;
    }
    finish(vm, out, string)
}

/// Copies a string. At each `%`, `read` may give a code point and the number of units that it replaces.
fn replace_escapes(
    vm: &mut Vm,
    value: Value,
    read: impl Fn(&mut Vm, Units) -> Result<Option<(u32, usize)>>,
) -> Completion {
    let (string, mut out) = (value.to_string(vm)?, StringBuilder::new());
    let mut rest = string.units(vm)?;
    while let Some(unit) = rest.get(0) {
        let escape = if unit == PERCENT { read(vm, rest)? } else { None };
        let (code_point, length) = escape.unwrap_or((unit.into(), 1));
        out.push_code_point(vm, code_point)?;
        rest = rest.slice(length..);
        vm.poll()?;
    }
    finish(vm, out, string)
}

fn decode(vm: &mut Vm, value: Value, kept: Ascii) -> Completion {
    replace_escapes(vm, value, |vm, text| {
        let c = escaped_character(text).ok_or_else(|| malformed(vm))?;
        Ok((!kept.contains(c.into())).then(|| (c.into(), 3 * c.len_utf8())))
    })
}

/// The character whose UTF-8 bytes are escaped at the start of `text`.
fn escaped_character(text: Units) -> Option<char> {
    let byte = |index: usize| {
        hex_value(text, 3 * index + 1, 2).filter(|_| text.at(3 * index) == PERCENT).map(|value| value as u8)
    };
    let mut buffer = [0; 4];
    let bytes = buffer.get_mut(..byte(0)?.leading_ones().max(1) as usize)?;
    for (index, slot) in bytes.iter_mut().enumerate() {
        *slot = byte(index)?;
    }
    str::from_utf8(bytes).ok()?.chars().next()
}

pub fn unescape(vm: &mut Vm, _: Value, args: Args) -> Completion {
    replace_escapes(vm, args.get(0), |_, text| {
        let (start, digits) = if text.get(1) == Some(b'u'.into()) { (2, 4) } else { (1, 2) };
        Ok(hex_value(text, start, digits).map(|unit| (unit.into(), start + digits)))
    })
}
