//! What the command writes to standard error, and its exit statuses.

use crate::host::{Exit, MODULE, note, wants_colors};
use unicode_width::UnicodeWidthStr;
use windlass::{Context, Error, Exception, Position, Runtime};

/// How much of a long line is shown on each side of the fault, in bytes.
const CONTEXT: usize = 60;
const NODE_GLOBALS: [&str; 7] = ["require", "module", "exports", "process", "Buffer", "__dirname", "__filename"];

pub enum Failure {
    /// The command was given something that it cannot use.
    Usage(String),
    Script(Error),
    /// An exception, as its runtime has described it.
    Uncaught(String),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Failure {
        Failure::Script(error)
    }
}

impl From<std::io::Error> for Failure {
    fn from(error: std::io::Error) -> Failure {
        Failure::Usage(error.to_string())
    }
}

impl Failure {
    /// Puts an exception into words while its value can still be looked at.
    pub fn described(self, cx: &mut Context) -> Failure {
        match &self {
            Failure::Script(error @ Error::Exception(_)) => Failure::Uncaught(describe(Some(cx), error, true)),
            _ => self,
        }
    }

    /// Says why the run failed, and gives the exit status.
    pub fn report(&self) -> u8 {
        let error = match self {
            Failure::Usage(message) => {
                note(format_args!("windlass: {message}"));
                return 2;
            }
            Failure::Uncaught(text) => {
                note(text);
                return 1;
            }
            Failure::Script(error) => error,
        };
        if let Some(Exit(status)) = error.downcast_ref() {
            return *status;
        }
        note(describe(None, error, true));
        match error {
            Error::TimeLimit => 3,
            Error::MemoryLimit => 4,
            _ => 1,
        }
    }
}

/// An error with its stack and, if `with_source`, its line. Given its runtime, a thrown object shows its properties.
pub fn describe(cx: Option<&mut Context>, error: &Error, with_source: bool) -> String {
    let colors = wants_colors(std::io::stderr());
    let paint = |code: &str, text: &str| if colors { format!("\x1b[{code}m{text}\x1b[0m") } else { text.into() };
    let Error::Exception(exception) = error else { return format!("windlass: {error}") };
    let object = exception.value().filter(|value| value.as_object().is_some());
    let shown = cx.zip(object).and_then(|(cx, value)| cx.inspect(value).ok());
    // An error without a stack is printed in brackets, which say nothing here.
    let shown = shown.filter(|text| !text.starts_with(&format!("[{}", exception.name())));
    let whole = format!("Uncaught {}", shown.unwrap_or_else(|| format!("{exception:#}")));
    let (title, stack) = whole.split_at(whole.find("\n    at ").unwrap_or(whole.len()));
    let place = exception.position().map(Position::to_string).filter(|place| !stack.contains(place));
    let mut text = paint("1;31", title);
    if let Some(position) = exception.position().filter(|_| with_source) {
        let ([before, fault, after], number) = (cut_line(position), position.line().to_string());
        let margin = |label: &str| paint("34", &format!("{label:>0$} |", number.len() + 1));
        let carets = paint("1;31", &"^".repeat(fault.width().max(1)));
        text += &format!("\n{} {before}{fault}{after}", margin(&number));
        text += &format!("\n{} {}{carets}", margin(""), " ".repeat(before.width()));
    }
    text += &paint("2", &(place.map(|place| format!("\n    at {place}")).unwrap_or_default() + stack));
    text + &hint(exception).map(|hint| format!("\n{hint}")).unwrap_or_default()
}

fn hint(exception: &Exception) -> Option<String> {
    if exception.message().strip_suffix(" is not defined").is_some_and(|name| NODE_GLOBALS.contains(&name)) {
        return Some(format!("That is one of Node's globals. Windlass has `import`, and the module \"{MODULE}\"."));
    }
    let is_json = exception.name() == "SyntaxError" && exception.position()?.file().ends_with(".json");
    is_json.then(|| "To import JSON, add `with { type: \"json\" }`.".into())
}

/// The line of a position before, at and after the fault, cut short and safe to show on a terminal.
pub fn cut_line(position: &Position) -> [String; 3] {
    let (line, fault) = position.excerpt();
    let end_of_fault = line.floor_char_boundary(fault.end.min(fault.start + CONTEXT));
    let start = line.ceil_char_boundary(fault.start.saturating_sub(CONTEXT));
    let end = line.floor_char_boundary(end_of_fault + CONTEXT);
    let ellipsis = |cut: bool| if cut { "…" } else { "" };
    let before = [ellipsis(start > 0), &line[start..fault.start]].concat();
    let after = [&line[end_of_fault..end], ellipsis(end < line.len())].concat();
    [&before, &line[fault.start..end_of_fault], &after]
        .map(|part| part.replace('\t', "    ").replace(char::is_control, "�"))
}

pub fn print_stats(rt: &Runtime) {
    let (tiers, heap) = (rt.tier_stats(), rt.heap_stats());
    let mebibytes = |bytes: usize| bytes as f64 / f64::from(1 << 20);
    note(format_args!("optimized functions: {}", tiers.optimized_functions));
    note(format_args!("loop entries: {}", tiers.loop_entries));
    note(format_args!("deoptimizations: {}", tiers.deoptimizations));
    note(format_args!("invalidations: {}", tiers.invalidations));
    note(format_args!("compile time: {:.1?}", tiers.compile_time));
    note(format_args!("allocated: {:.1} MiB", mebibytes(heap.allocated_bytes)));
    note(format_args!("heap at the end: {:.1} MiB", mebibytes(heap.footprint)));
    note(format_args!("scavenges: {}", heap.scavenges));
    note(format_args!("full collections: {}", heap.full_collections));
    note(format_args!(
        "pauses: {:.1?} in all, median {:.1?}, 99th percentile {:.1?}, longest {:.1?}",
        heap.total_pause, heap.median_pause, heap.p99_pause, heap.longest_pause
    ));
}
