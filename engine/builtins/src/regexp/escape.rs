//! `RegExp.escape`

use crate::string::code_points;
use windlass_vm::number::is_space;
use windlass_vm::{Args, Completion, StringBuilder, Value, Vm};

pub fn escape(vm: &mut Vm, _: Value, args: Args) -> Completion {
    let string = args.get(0).as_string().ok_or_else(|| vm.not_a("a string", args.get(0)))?;
    let mut out = StringBuilder::new();
    for c in code_points(string.units(vm)?) {
        vm.poll()?;
        let byte = u8::try_from(c).ok();
        let invisible = u16::try_from(c).is_ok_and(|unit| is_space(unit) || (0xD800..=0xDFFF).contains(&unit));
        match byte {
            Some(byte) if b"^$\\.*+?()[]{}|/".contains(&byte) => out.push_units(vm, &[b'\\', byte][..])?,
            Some(byte @ 9..=13) => out.push_units(vm, &[b'\\', b"tnvfr"[usize::from(byte - 9)]][..])?,
            // A leading letter or digit could continue an escape that stands before it.
            Some(byte)
                if invisible
                    || b",-=<>#&!%:;@~'`\"".contains(&byte)
                    || out.is_empty() && byte.is_ascii_alphanumeric() =>
            {
                out.push_str(vm, &format!("\\x{byte:02x}"))?;
            }
            None if invisible => out.push_str(vm, &format!("\\u{c:04x}"))?,
            _ => out.push_code_point(vm, c)?,
        }
    }
    Ok(out.finish(vm)?.into())
}
