//! What `JSON.parse` says of bad text, in V8's words.

use windlass_vm::{Throw, Units, Vm};

/// How many units are quoted on each side of an unexpected one.
const CONTEXT: usize = 10;

/// Throws "`complaint` at position ...".
#[cold]
pub fn complain(vm: &mut Vm, text: Units, at: usize, complaint: &str) -> Throw {
    let units = text.slice(..at).iter().take_while(|_| vm.check_termination().is_ok());
    let breaks = units.enumerate().filter(|&(_, unit)| unit == b'\n'.into());
    let (line, start) = breaks.fold((1, 0), |(line, _), (position, _)| (line + 1, position + 1));
    vm.syntax_error(format_args!("{complaint} at position {at} (line {line} column {})", at - start + 1))
}

/// Throws the error for something that starts no value.
#[cold]
pub fn unexpected(vm: &mut Vm, text: Units, at: usize) -> Throw {
    if at >= text.len() {
        return vm.syntax_error("Unexpected end of JSON input");
    } else if ["undefined", "NaN", "Infinity", "[object Object]"].iter().any(|word| text == *word) {
        return vm.syntax_error(format_args!("\"{text}\" is not valid JSON"));
    }
    let long = text.len() > 4 * CONTEXT;
    let (cut_before, cut_after) = (long && at >= CONTEXT, long && at + CONTEXT < text.len());
    let quoted =
        text.slice(if cut_before { at - CONTEXT } else { 0 }..if cut_after { at + CONTEXT } else { text.len() });
    let [before, after] = [cut_before, cut_after].map(|cut| if cut { "..." } else { "" });
    let token = text.slice(at..=at);
    vm.syntax_error(format_args!("Unexpected token '{token}', {before}\"{quoted}\"{after} is not valid JSON"))
}
