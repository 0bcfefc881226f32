//! `TextEncoder` and `TextDecoder`, a chunk at a time so that a long text can be interrupted.

use super::{Coerced, define};
use crate::buffer::bytes_of;
use crate::convert::expected;
use crate::entry::fail;
use crate::vm::typed_array::{ElementType, TypedArray as RawView};
use crate::vm::{self, CellType, StringBuilder, Units, Vm};
use crate::{Class, Context, Error, IntoJs, JsString, Object, Result, TypedArray, Value, class};
use encoding_rs::{Decoder, DecoderResult, Encoding};

const CHUNK: usize = 1 << 16;

pub(crate) fn install(vm: &mut Vm) -> vm::Result<()> {
    define_class::<TextEncoder>(vm)?;
    define_class::<TextDecoder>(vm)
}

fn define_class<T: Class>(vm: &mut Vm) -> vm::Result<()> {
    let (global, constructor) = (vm.global(), Context::of(vm).class::<T>().into_raw(vm)?);
    define(vm, global, T::NAME, constructor)
}

#[class]
struct TextEncoder;

#[class]
impl TextEncoder {
    #[js(constructor)]
    fn new() -> TextEncoder {
        TextEncoder
    }

    #[js(get)]
    fn encoding(&self) -> &str {
        "utf-8"
    }

    fn encode(&self, cx: &mut Context, text: Value) -> Result<TypedArray> {
        cx.enter(|vm| {
            let text = text.raw(vm)?.defined().map_or(Ok(vm::JsString::empty()), |text| text.to_string(vm))?;
            let mut scratch = vec![0; CHUNK.min(3 * text.len())];
            let (_, length) = encode(vm, text, |units, _| convert(units, &mut scratch))?;
            let view = RawView::new(vm, ElementType::Uint8, None, length as u64)?;
            encode(vm, text, |units, at| convert(units, &mut view.bytes()[at..]))?;
            Ok(TypedArray::hold(vm, view.object()))
        })
    }

    fn encode_into(&self, cx: &mut Context, text: Coerced, destination: TypedArray) -> Result<Object> {
        let (read, written) = cx.enter(|vm| {
            let (text, view) = (text.0.raw(vm)?, RawView::assume(destination.into_raw(vm)?));
            if view.element_type() != ElementType::Uint8 {
                return Err(expected(vm, "a Uint8Array", view.into()));
            }
            encode(vm, text, |units, at| convert(units, &mut view.bytes()[at..]))
        })?;
        let result = Object::new(cx)?;
        result.set(cx, "read", read)?;
        result.set(cx, "written", written).map(|()| result)
    }
}

/// Encodes whole characters until the output is full or a chunk long. Gives the units read and the bytes written.
fn convert(units: Units, output: &mut [u8]) -> (usize, usize) {
    let end = output.len().min(CHUNK);
    units.encode_utf8(&mut output[..end])
}

/// Hands `step` the rest of the text and the bytes written so far, until it takes no more.
fn encode(
    vm: &mut Vm,
    text: vm::JsString,
    mut step: impl FnMut(Units, usize) -> (usize, usize),
) -> vm::Result<(usize, usize)> {
    let (mut read, mut written) = (0, 0);
    loop {
        vm.poll()?;
        match step(text.units(vm)?.slice(read..), written) {
            (0, _) => return Ok((read, written)),
            (units, bytes) => (read, written) = (read + units, written + bytes),
        }
    }
}

#[class]
struct TextDecoder {
    encoding: &'static Encoding,
    #[js(get)]
    fatal: bool,
    #[js(get, name = "ignoreBOM")]
    ignore_bom: bool,
    /// The decoder of a stream that has not ended.
    stream: Option<Decoder>,
}

fn flag(cx: &mut Context, options: &Option<Object>, name: &str) -> Result<bool> {
    let value: Option<Value> = options.as_ref().map(|options| options.get(cx, name)).transpose()?;
    Ok(value.and_then(|value| value.peek(&cx.vm)).is_some_and(vm::Value::is_truthy))
}

#[class]
impl TextDecoder {
    #[js(constructor)]
    fn new(cx: &mut Context, label: Option<Coerced>, options: Option<Object>) -> Result<TextDecoder> {
        let label = label.map_or_else(|| Ok("utf-8".into()), |label| label.0.to_string(cx))?;
        let encoding = Encoding::for_label_no_replacement(label.as_bytes())
            .ok_or_else(|| Error::range_error(format_args!("The \"{label:.40}\" encoding is not supported")))?;
        let (fatal, ignore_bom) = (flag(cx, &options, "fatal")?, flag(cx, &options, "ignoreBOM")?);
        Ok(TextDecoder { encoding, fatal, ignore_bom, stream: None })
    }

    #[js(get)]
    fn encoding(&self) -> String {
        self.encoding.name().to_ascii_lowercase()
    }

    fn decode(&mut self, cx: &mut Context, input: Option<Object>, options: Option<Object>) -> Result<JsString> {
        let is_last = !flag(cx, &options, "stream")?;
        let mut decoder = self.stream.take().unwrap_or_else(|| match self.ignore_bom {
            true => self.encoding.new_decoder_without_bom_handling(),
            false => self.encoding.new_decoder_with_bom_removal(),
        });
        let text = cx.enter(|vm| {
            let input = input.into_raw(vm)?;
            if input.is_object() && bytes_of(vm, input).is_none() {
                return Err(expected(vm, "a buffer or a view of one", input));
            }
            self.decode_all(vm, &mut decoder, input, is_last).map(|text| JsString::hold(vm, text))
        })?;
        self.stream = (!is_last).then_some(decoder);
        Ok(text)
    }

    #[js(skip)]
    fn decode_all(
        &self,
        vm: &mut Vm,
        decoder: &mut Decoder,
        input: vm::Value,
        is_last: bool,
    ) -> vm::Result<vm::JsString> {
        /// Room for what a decoder has held back.
        const SLACK: usize = 8;
        let length = bytes_of(vm, input).map_or(0, |bytes| bytes.len());
        let (mut text, mut units, mut at) = (StringBuilder::new(), vec![0; CHUNK.min(length) + SLACK], 0);
        loop {
            vm.poll()?;
            let bytes = &bytes_of(vm, input).unwrap_or_default()[at..];
            let (result, read, written) = decoder.decode_to_utf16_without_replacement(bytes, &mut units, is_last);
            at += read;
            text.push_units(vm, &units[..written])?;
            match result {
                DecoderResult::InputEmpty => return text.finish(vm),
                DecoderResult::OutputFull => {}
                DecoderResult::Malformed(..) if self.fatal => {
                    let message = format!("The encoded data was not valid for encoding {}", self.encoding());
                    return Err(fail(vm, Error::type_error(message)));
                }
                DecoderResult::Malformed(..) => text.push_units(vm, &[0xfffd_u16][..])?,
            }
        }
    }
}
