//! `console`, to writers of the host's choice.

use super::{define, define_namespace, performance};
use crate::InspectOptions;
use crate::entry::{call_host, fail};
use crate::host_function::named;
use crate::inspect::{self, Output, format, format_to};
use crate::state::Owned;
use crate::vm::object::PLAIN;
use crate::vm::{Args, CellType, Completion, External, Key, Native, Object, Result, Slots, Value, Vm, name};
use std::cell::{Cell, RefCell};
use std::io::Write;

type Writer = RefCell<Box<dyn Write + Send>>;

/// Where a runtime's `console` writes.
pub struct Console {
    output: Writer,
    errors: Option<Writer>,
    options: InspectOptions,
    groups: Cell<usize>,
}

impl Console {
    /// Writes everything to `output`, without colours.
    pub fn new(output: impl Write + Send + 'static) -> Console {
        Console {
            output: RefCell::new(Box::new(output)),
            errors: None,
            options: InspectOptions::default(),
            groups: 0.into(),
        }
    }

    /// Sends `error`, `warn`, `trace` and `assert` to a writer of their own.
    pub fn errors(self, errors: impl Write + Send + 'static) -> Console {
        Console { errors: Some(RefCell::new(Box::new(errors))), ..self }
    }

    /// Colours the values in the output with ANSI codes.
    pub fn colors(self, colors: bool) -> Console {
        Console { options: InspectOptions { colors, ..self.options }, ..self }
    }

    /// Writes the text that `produce` hands on, indented and with a line feed. Unless it is long, that takes one write.
    fn write_with(&self, vm: &mut Vm, to: &Writer, produce: impl FnOnce(&mut Vm, Output) -> Result<()>) -> Result<()> {
        const MAX_HELD: usize = 16 << 10;
        let flush = |vm: &mut Vm, held: &mut String| {
            let written = to.borrow_mut().write_all(held.as_bytes());
            held.clear();
            written.map_err(|error| fail(vm, error.into()))
        };
        let margin = "  ".repeat(self.groups.get().min(40));
        let mut held = margin.clone();
        produce(vm, &mut |vm, part| {
            part.split_inclusive('\n').try_for_each(|line| {
                held.extend([line, if line.ends_with('\n') { &margin } else { "" }]);
                if held.len() > MAX_HELD { flush(vm, &mut held).and_then(|()| vm.poll()) } else { Ok(()) }
            })
        })?;
        held.push('\n');
        flush(vm, &mut held)
    }

    fn write(&self, vm: &mut Vm, text: &str) -> Result<()> {
        self.write_with(vm, &self.output, |vm, out| out(vm, text))
    }

    fn log(&self, vm: &mut Vm, values: &[Value]) -> Result<()> {
        self.write_with(vm, &self.output, |vm, out| format_to(vm, values, self.options, out))
    }

    fn complain(&self, vm: &mut Vm, prefix: &str, values: &[Value], suffix: &str) -> Result<()> {
        self.write_with(vm, self.errors.as_ref().unwrap_or(&self.output), |vm, out| {
            out(vm, prefix)?;
            out(vm, if prefix.is_empty() || values.is_empty() { "" } else { ": " })?;
            format_to(vm, values, InspectOptions::default(), out)?;
            out(vm, suffix)
        })
    }

    /// Writes how long a timer has run, and then any further arguments.
    fn report(&self, vm: &mut Vm, args: Args, more: &[Value]) -> Result<()> {
        let (timers, label) = labelled(vm, args, TIMERS)?;
        let Some(start) = timers.get(vm, label)?.as_number() else {
            return self.complain(vm, &format!("Warning: no timer is named '{label}'"), &[], "");
        };
        let elapsed = performance::milliseconds(vm) - start;
        let time = if elapsed < 1000.0 { format!("{elapsed:.3}ms") } else { format!("{:.3}s", elapsed / 1000.0) };
        let more = format(vm, more, self.options)?;
        self.write(vm, format!("{label}: {time} {more}").trim_end())
    }
}

/// The objects, by label, in which the counts and the timers' starts are kept, and so charged.
const COUNTS: usize = 0;
const TIMERS: usize = 1;

fn labelled(vm: &mut Vm, args: Args, which: usize) -> Result<(Object, Key)> {
    let label = args.get(0).defined().unwrap_or(name!("default").into()).to_string(vm)?.to_key(vm)?;
    Ok((Object::assume(Slots::assume(args.captured(1)).get(which)), label))
}

fn with_console(vm: &mut Vm, args: Args, work: fn(&Console, &mut Vm, Args) -> Result<()>) -> Completion {
    call_host(vm, |vm| {
        let console = External::assume(args.captured(0)).get::<Owned<Console>>().expect("it was made with one");
        let done = work(console, vm, args);
        std::hint::black_box(args.callee);
        done.map(|()| Value::UNDEFINED)
    })
}

macro_rules! methods {
    ($($($name:literal)+ => $work:expr,)*) => {
        &[$((&[$($name),+], Native::new("", 0, |vm, _, args| with_console(vm, args, $work)))),*]
    };
}

static METHODS: &[(&[&str], Native)] = methods! {
    "log" "info" "debug" => |console, vm, args| console.log(vm, args.values),
    "warn" "error" => |console, vm, args| console.complain(vm, "", args.values, ""),
    "assert" => |console, vm, args| {
        if args.get(0).is_truthy() { Ok(()) } else { console.complain(vm, "Assertion failed", args.rest(1), "") }
    },
    "trace" => |console, vm, args| {
        let holder = Object::new(vm, &PLAIN, None, &[]);
        vm.attach_stack(holder, None)?;
        let stack = holder.get(vm, crate::vm::key!("stack"))?.to_string(vm)?.to_rust(vm)?;
        console.complain(vm, "Trace", args.values, stack.find('\n').map_or("", |frames| &stack[frames..]))
    },
    "dir" => |console, vm, args| {
        let key = Key::new(vm, "depth")?;
        let depth = match args.get(1).as_object().map_or(Ok(Value::UNDEFINED), |options| options.get(vm, key))? {
            Value::UNDEFINED => console.options.depth,
            Value::NULL => usize::MAX,
            depth => depth.to_number(vm)? as usize,
        };
        let text = inspect::inspect(vm, args.get(0), InspectOptions { depth, ..console.options })?;
        console.write(vm, &text)
    },
    "table" => |console, vm, args| {
        let Some(data) = args.get(0).as_object() else { return console.log(vm, args.values) };
        let text = inspect::table::table(vm, data, args.get(1), console.options)?;
        console.write(vm, &text)
    },
    "group" "groupCollapsed" => |console, vm, args| {
        if !args.is_empty() {
            console.log(vm, args.values)?;
        }
        console.groups.update(|groups| groups + 1);
        Ok(())
    },
    "groupEnd" => |console, _, _| {
        console.groups.update(|groups| groups.saturating_sub(1));
        Ok(())
    },
    "count" => |console, vm, args| {
        let (counts, label) = labelled(vm, args, COUNTS)?;
        let count = counts.get(vm, label)?.as_number().unwrap_or(0.0) + 1.0;
        counts.set(vm, label, count)?;
        console.write(vm, &format!("{label}: {count}"))
    },
    "countReset" => |_, vm, args| labelled(vm, args, COUNTS).and_then(|(counts, label)| counts.delete_or_throw(vm, label)),
    "time" => |_, vm, args| {
        let ((timers, label), now) = (labelled(vm, args, TIMERS)?, performance::milliseconds(vm));
        timers.set(vm, label, now)
    },
    "timeLog" => |console, vm, args| console.report(vm, args, args.rest(1)),
    "timeEnd" => |console, vm, args| {
        console.report(vm, args, &[])?;
        labelled(vm, args, TIMERS).and_then(|(timers, label)| timers.delete_or_throw(vm, label))
    },
};

pub(super) fn install(vm: &mut Vm, console: Console) -> Result<()> {
    let (namespace, console) = (define_namespace(vm, "console")?, External::new(vm, Owned::new(console)));
    let labels = [COUNTS, TIMERS].map(|_| Object::new(vm, &LABELS, None, &[]).into());
    let captured = [console.into(), Slots::of(vm, &labels).into()];
    for (names, native) in METHODS {
        for name in *names {
            let function = named(vm, native, name, &captured)?;
            define(vm, namespace, name, function)?;
        }
    }
    Ok(())
}

static LABELS: crate::vm::Class = crate::vm::Class::new("Object", 0);
