//! The methods that turn a `Uint8Array` into base64 or hexadecimal text and back.

use super::base64::{self, Alphabet, LastChunk};
use super::hex;
use windlass_vm::{Args, Completion, ElementType, JsString, Key, Object, Result, TypedArray, Units, Value, Vm, key};

/// How far decoding got, and why it stopped if the text is at fault.
#[derive(Default)]
pub struct Progress {
    pub read: usize,
    pub written: usize,
    pub error: Option<&'static str>,
}

#[derive(Clone, Copy)]
enum Encoding {
    Base64(Alphabet, LastChunk),
    Hex,
}

impl Encoding {
    /// With `stops_when_full`, the text may stand for more than fits.
    fn decode(self, vm: &mut Vm, text: Units, target: TypedArray, stops_when_full: bool) -> Result<Progress> {
        let (out, limit) = (target.bytes(), if stops_when_full { target.length() } else { usize::MAX });
        let progress = match (self, text) {
            (Encoding::Base64(alphabet, last), Units::Latin1(text)) => {
                base64::decode(vm, text, alphabet, last, out, limit)
            }
            (Encoding::Base64(alphabet, last), Units::Utf16(text)) => {
                base64::decode(vm, text, alphabet, last, out, limit)
            }
            (Encoding::Hex, Units::Latin1(text)) => hex::decode(vm, text, out),
            (Encoding::Hex, Units::Utf16(text)) => hex::decode(vm, text, out),
        }?;
        progress.error.map_or(Ok(progress), |error| Err(vm.syntax_error(error)))
    }

    fn create(self, vm: &mut Vm, text: JsString) -> Completion {
        let text = text.units(vm)?;
        let most = match self {
            Encoding::Base64(..) => {
                (text.len() - text.iter().rev().take(2).filter(|&unit| unit == 0x3d).count()) * 3 / 4
            }
            Encoding::Hex => text.len() / 2,
        };
        let array = TypedArray::new(vm, ElementType::Uint8, None, most as u64)?;
        let written = self.decode(vm, text, array, false)?.written;
        if written == most {
            return Ok(array.into());
        }
        let exact = TypedArray::new(vm, ElementType::Uint8, None, written as u64)?;
        exact.copy_from(vm, 0, array, 0..written).map(|()| exact.into())
    }

    fn store(self, vm: &mut Vm, text: JsString, array: TypedArray, method: &str) -> Completion {
        let text = text.units(vm)?;
        array.validate(vm, method)?;
        let (progress, result) = (self.decode(vm, text, array, true)?, Object::plain(vm));
        result.create(vm, key!("read"), progress.read)?;
        result.create(vm, key!("written"), progress.written)?;
        Ok(result.into())
    }
}

/// `ValidateUint8Array`
fn receiver(vm: &mut Vm, this: Value, method: &str) -> Result<TypedArray> {
    let array = this.cast::<TypedArray>().filter(|array| array.element_type() == ElementType::Uint8);
    array.ok_or_else(|| vm.incompatible_receiver(this, method))
}

fn input(vm: &mut Vm, args: Args) -> Result<JsString> {
    args.get(0).as_string().ok_or_else(|| vm.not_a("a string", args.get(0)))
}

fn option(vm: &mut Vm, options: Value, key: Key) -> Completion {
    match options.as_object() {
        Some(options) => options.get(vm, key),
        None if options.is_undefined() => Ok(Value::UNDEFINED),
        None => Err(vm.not_a("an object", options)),
    }
}

/// An option that is one of some strings, by default the first.
fn choice<T: Copy>(vm: &mut Vm, options: Value, key: Key, choices: &[(&str, T)]) -> Result<T> {
    let Some(value) = option(vm, options, key)?.defined() else { return Ok(choices[0].1) };
    let units = value.as_string().map(|string| string.units(vm)).transpose()?;
    let found = choices.iter().find(|(name, _)| units == Some(Units::Latin1(name.as_bytes())));
    found.map(|&(_, choice)| choice).ok_or_else(|| vm.not_a(&format!("a valid value for the option {key}"), value))
}

fn alphabet(vm: &mut Vm, options: Value) -> Result<Alphabet> {
    choice(vm, options, key!("alphabet"), &[("base64", &base64::STANDARD), ("base64url", &base64::URL)])
}

fn base64_with(vm: &mut Vm, options: Value) -> Result<Encoding> {
    let handlings =
        [("loose", LastChunk::Loose), ("strict", LastChunk::Strict), ("stop-before-partial", LastChunk::Stop)];
    Ok(Encoding::Base64(alphabet(vm, options)?, choice(vm, options, key!("lastChunkHandling"), &handlings)?))
}

pub fn from_base64(vm: &mut Vm, _: Value, args: Args) -> Completion {
    let text = input(vm, args)?;
    base64_with(vm, args.get(1))?.create(vm, text)
}

pub fn from_hex(vm: &mut Vm, _: Value, args: Args) -> Completion {
    let text = input(vm, args)?;
    Encoding::Hex.create(vm, text)
}

pub fn set_from_base64(vm: &mut Vm, this: Value, args: Args) -> Completion {
    const METHOD: &str = "Uint8Array.prototype.setFromBase64";
    let (array, text) = (receiver(vm, this, METHOD)?, input(vm, args)?);
    base64_with(vm, args.get(1))?.store(vm, text, array, METHOD)
}

pub fn set_from_hex(vm: &mut Vm, this: Value, args: Args) -> Completion {
    const METHOD: &str = "Uint8Array.prototype.setFromHex";
    let (array, text) = (receiver(vm, this, METHOD)?, input(vm, args)?);
    Encoding::Hex.store(vm, text, array, METHOD)
}

pub fn to_base64(vm: &mut Vm, this: Value, args: Args) -> Completion {
    const METHOD: &str = "Uint8Array.prototype.toBase64";
    let (array, alphabet) = (receiver(vm, this, METHOD)?, alphabet(vm, args.get(0))?);
    let omits_padding = option(vm, args.get(0), key!("omitPadding"))?.is_truthy();
    let bytes = array.validate(vm, METHOD)?;
    let length = if omits_padding { (bytes * 4).div_ceil(3) } else { bytes.div_ceil(3) * 4 };
    let encode = |start: usize, out: &mut [u8]| {
        base64::encode(&array.bytes()[start / 4 * 3..bytes.min((start + out.len()).div_ceil(4) * 3)], alphabet, out)
    };
    JsString::fill_in_pieces(vm, length, encode).map(Value::from)
}

pub fn to_hex(vm: &mut Vm, this: Value, _: Args) -> Completion {
    const METHOD: &str = "Uint8Array.prototype.toHex";
    let array = receiver(vm, this, METHOD)?;
    let length = array.validate(vm, METHOD)? * 2;
    JsString::fill_in_pieces(vm, length, |start, out| hex::encode(&array.bytes()[start / 2..], out)).map(Value::from)
}
