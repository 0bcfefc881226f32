//! `atob` and `btoa`, a chunk at a time so that a long string can be interrupted.

use super::define_native;
use crate::Error;
use crate::vm::{Args, Completion, JsString, Native, Result, StringBuilder, Throw, Value, Vm};
use ::base64::engine::general_purpose::{GeneralPurpose, NO_PAD, STANDARD};
use ::base64::{Engine, alphabet};

/// Whole groups of three bytes, and of four digits.
const CHUNK: usize = 12 << 10;

pub(crate) fn install(vm: &mut Vm) -> Result<()> {
    static ATOB: Native = Native::new("", 1, atob);
    static BTOA: Native = Native::new("", 1, btoa);
    define_native(vm, "atob", &ATOB)?;
    define_native(vm, "btoa", &BTOA)
}

fn invalid(vm: &mut Vm, message: &str) -> Throw {
    Error::new("InvalidCharacterError", message).throw(vm)
}

/// Passes the argument on in chunks of bytes.
fn for_each_chunk(vm: &mut Vm, args: Args, mut visit: impl FnMut(&mut Vm, &[u8]) -> Result<()>) -> Result<()> {
    if args.is_empty() {
        return Err(vm.type_error("The \"input\" argument must be specified"));
    }
    let text: JsString = args.get(0).to_string(vm)?;
    (0..text.len()).step_by(CHUNK).try_for_each(|start| {
        vm.poll()?;
        let units = text.units(vm)?.slice(start..text.len().min(start + CHUNK));
        let bytes: std::result::Result<Vec<u8>, _> = units.iter().map(u8::try_from).collect();
        let bytes = bytes.map_err(|_| invalid(vm, "The string has a character outside Latin-1"))?;
        visit(vm, &bytes)
    })
}

fn btoa(vm: &mut Vm, _: Value, args: Args) -> Completion {
    let mut output = StringBuilder::new();
    for_each_chunk(vm, args, |vm, bytes| output.push_str(vm, &STANDARD.encode(bytes)))?;
    output.finish(vm).map(Into::into)
}

fn atob(vm: &mut Vm, _: Value, args: Args) -> Completion {
    const FORGIVING: GeneralPurpose =
        GeneralPurpose::new(&alphabet::STANDARD, NO_PAD.with_decode_allow_trailing_bits(true));
    let (mut output, mut digits) = (StringBuilder::new(), Vec::new());
    let mut decode = |vm: &mut Vm, digits: &[u8]| match FORGIVING.decode(digits) {
        Ok(bytes) => output.push_units(vm, bytes.as_slice()),
        Err(_) => Err(invalid(vm, "The string to be decoded is not correctly encoded")),
    };
    for_each_chunk(vm, args, |vm, bytes| {
        digits.extend(bytes.iter().filter(|byte| !byte.is_ascii_whitespace()));
        // The last group, which may be padded, waits for the end.
        let whole = digits.len().saturating_sub(1) / 4 * 4;
        decode(vm, digits.drain(..whole).as_slice())
    })?;
    let padding = if digits.len() == 4 { digits.iter().rev().take(2).take_while(|&&it| it == b'=').count() } else { 0 };
    decode(vm, &digits[..digits.len() - padding])?;
    output.finish(vm).map(Into::into)
}
