//! A source text with its flags, and what is derived from them. The program is compiled at the first search, since
//! many patterns are never used.

use crate::cell::{CellType, Kind};
use crate::{Cell, Charge, External, JsString, Result, Slots, Throw, Units, Value, Vm};
use std::borrow::Cow;
use std::cell::RefCell;
use std::sync::Arc;
use windlass_regexp::{Error, Flags, Limits, Problem, Program};

#[derive(Clone, Copy)]
pub struct Pattern(Slots);

const SOURCE: usize = 0;
const FLAGS: usize = 1;
/// The [`External`] that owns the compiled pattern, or the hole.
const OWNER: usize = 2;
/// Its raw address, which spares each search a downcast.
const COMPILED: usize = 3;
/// The keys of the named groups.
const NAMES: usize = 4;

/// Patterns made from strings are remembered in a table of this size, in which a new one replaces an old.
const CACHE_SIZE: usize = 128;
const LONGEST_CACHED: usize = 1 << 14;

/// The steps of the interpreter that cost about as much as compiling a program, and each of its instructions, does.
const STEPS_PER_PROGRAM: usize = 50_000;
const STEPS_PER_INSTRUCTION: usize = 3000;
/// Machine code is charged by estimate, as it appears when the compiler thread gets to it.
const MACHINE_BYTES_PER_PROGRAM: usize = 6 << 10;
const MACHINE_BYTES_PER_INSTRUCTION: usize = 160;

pub(super) struct Compiled {
    pub program: Arc<Program>,
    /// For each width of subject, the steps left until machine code is asked for, or zero once it was.
    budgets: [std::cell::Cell<usize>; 2],
    charge: RefCell<Charge>,
    /// Two bits for each subject that is one Latin-1 unit.
    pub unit_outcomes: [std::cell::Cell<u64>; 8],
}

impl Pattern {
    /// Throws a `SyntaxError` unless the source is valid.
    pub fn new(vm: &mut Vm, source: JsString, flags: Flags) -> Result<Pattern> {
        let check = |vm: &mut Vm| {
            with_source(vm, source, |units, limits| windlass_regexp::check_pattern(units, flags, limits))?;
            Ok(Pattern::unchecked(vm, source, flags))
        };
        if source.len() > LONGEST_CACHED {
            return check(vm);
        }
        if vm.roots.patterns.is_none() {
            vm.roots.patterns = Some(Slots::new(vm, &[], CACHE_SIZE)?.into());
        }
        let cache = Slots::assume(vm.roots.patterns.expect("it was just made"));
        let index = (source.hash(vm)? as usize ^ usize::from(flags.bits())) % CACHE_SIZE;
        // Two places for each, or two patterns that a loop uses in turn could be compiled again and again.
        for known in [index, index ^ 1].map(|index| cache.get(index)) {
            if let Some(known) = known.present().map(Pattern::assume)
                && known.flags() == flags
                && known.source().equals(vm, source)?
            {
                return Ok(known);
            }
        }
        let pattern = check(vm)?;
        if let Some(older) = cache.get(index).present() {
            cache.set(vm, index ^ 1, older);
        }
        cache.set(vm, index, pattern);
        Ok(pattern)
    }

    /// For a source that is known to be valid.
    pub(crate) fn unchecked(vm: &mut Vm, source: JsString, flags: Flags) -> Pattern {
        Pattern(Slots::of(vm, &[source.into(), flags.bits().into(), Value::HOLE, Value::HOLE, Slots::empty().into()]))
    }

    #[inline]
    pub fn source(self) -> JsString {
        JsString::assume(self.0.get(SOURCE))
    }

    #[inline]
    pub fn flags(self) -> Flags {
        Flags::from_bits(self.0.get(FLAGS).bits() as u8)
    }

    /// The words of the keys of the named groups, in the program's order. Empty until the first search.
    #[inline]
    pub(super) fn names(self) -> Slots {
        Slots::assume(self.0.get(NAMES))
    }

    /// The reference is valid only while the pattern is in use.
    #[inline]
    pub(super) fn compiled<'a>(self, vm: &mut Vm) -> Result<&'a Compiled> {
        if self.0.get(COMPILED).is_hole() {
            self.compile(vm)?;
        }
        // SAFETY: the address is that of a payload which never moves, and whose owner this pattern keeps alive.
        Ok(unsafe { &*(self.0.get(COMPILED).as_raw() as *const Compiled) })
    }

    #[cold]
    fn compile(self, vm: &mut Vm) -> Result<()> {
        let program = with_source(vm, self.source(), |units, limits| Program::compile(units, self.flags(), limits))?;
        let charge = RefCell::new(Charge::new(vm, bytes_of(&program))?);
        if !program.names.is_empty() {
            let names = Slots::new(vm, &[], program.names.len())?;
            for (index, named) in program.names.iter().enumerate() {
                let key = crate::Key::intern(vm, &named.name[..]);
                names.set(vm, index, key.word());
            }
            self.0.set(vm, NAMES, names);
        }
        let budget = if vm.tiering.eager { 1 } else { STEPS_PER_PROGRAM + STEPS_PER_INSTRUCTION * program.code.len() };
        let compiled = External::new(
            vm,
            Compiled {
                program: Arc::new(program),
                budgets: [budget.into(), budget.into()],
                charge,
                unit_outcomes: Default::default(),
            },
        );
        self.0.set(vm, OWNER, compiled);
        let address = std::ptr::from_ref(compiled.get::<Compiled>().expect("it has this type"));
        self.0.set(vm, COMPILED, Value::raw(address as u64));
        Ok(())
    }

    /// `EscapeRegExpPattern`: the source as it would stand between slashes.
    pub fn escaped_source(self, vm: &mut Vm) -> Result<JsString> {
        let units = self.source().units(vm)?;
        if units.is_empty() {
            return JsString::new(vm, "(?:)");
        }
        let mut out = crate::StringBuilder::new();
        let (mut escaped, mut in_class) = (false, false);
        for unit in units.iter() {
            let spelling = match unit {
                0x0A => Some("\\n"),
                0x0D => Some("\\r"),
                0x2028 => Some("\\u2028"),
                0x2029 => Some("\\u2029"),
                0x2F if !in_class => Some("\\/"),
                _ => None,
            };
            match spelling {
                Some(text) => out.push_str(vm, &text[usize::from(escaped)..])?,
                None => out.push_unit(vm, unit)?,
            }
            if !escaped && matches!(unit, 0x5B | 0x5D) {
                in_class = unit == 0x5B;
            }
            escaped = !escaped && unit == 0x5C;
            vm.poll()?;
        }
        if out.len() == units.len() { Ok(self.source()) } else { out.finish(vm) }
    }
}

impl Compiled {
    /// Counts the work of a search, and asks for machine code once there has been enough.
    #[inline]
    pub fn warm(&self, vm: &mut Vm, wide: bool, steps: usize) {
        let budget = &self.budgets[usize::from(wide)];
        if budget.get() != 0 && budget.replace(budget.get().saturating_sub(steps)) <= steps {
            self.request_machine_code(vm, wide);
        }
    }

    #[cold]
    fn request_machine_code(&self, vm: &mut Vm, wide: bool) {
        let Some(compiler) = &mut vm.tiering.compiler else { return };
        compiler.request_pattern(self.program.clone(), wide);
        let widths = self.budgets.iter().filter(|budget| budget.get() == 0).count();
        let each = MACHINE_BYTES_PER_PROGRAM + MACHINE_BYTES_PER_INSTRUCTION * self.program.code.len();
        self.charge.borrow_mut().record(vm, bytes_of(&self.program) + widths * each);
    }
}

fn bytes_of(program: &Program) -> usize {
    /// The allocator's headers and the spare room of its small vectors.
    const OVERHEAD: usize = 512;
    program.bytes() + OVERHEAD
}

/// Runs the pattern parser within the runtime's limits, and throws its error.
fn with_source<T>(
    vm: &mut Vm,
    source: JsString,
    parse: impl Fn(&[u16], Limits) -> std::result::Result<T, Error>,
) -> Result<T> {
    let _copy = Charge::new(vm, 2 * source.len().min(windlass_regexp::MAX_PATTERN_LENGTH))?;
    let units = match source.units(vm)? {
        Units::Utf16(units) => Cow::Borrowed(units),
        narrow => narrow.iter().take(windlass_regexp::MAX_PATTERN_LENGTH + 1).collect(),
    };
    let stack_limit = vm.stack_limit();
    // The parser counts what its vectors hold, and not their spare room or the allocator's.
    let attempt =
        |proceed: &dyn Fn(usize) -> bool| parse(&units, Limits { stack_limit, proceed: &|bytes| proceed(2 * bytes) });
    vm.within_limits(attempt, |error| error.problem() == Problem::Aborted)?.map_err(|error| throw(vm, &error))
}

fn throw(vm: &mut Vm, error: &Error) -> Throw {
    match error.problem() {
        Problem::Aborted => vm.out_of_memory(),
        Problem::StackOverflow => vm.stack_overflow(),
        _ => vm.syntax_error(error),
    }
}

impl CellType for Pattern {
    #[inline]
    fn accepts(kind: Kind) -> bool {
        Slots::accepts(kind)
    }

    #[inline]
    fn wrap(cell: Cell) -> Pattern {
        Pattern(Slots::wrap(cell))
    }

    #[inline]
    fn cell(self) -> Cell {
        self.0.cell()
    }
}

impl From<Pattern> for Value {
    #[inline]
    fn from(pattern: Pattern) -> Value {
        pattern.0.into()
    }
}
