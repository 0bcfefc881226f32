//! Hands a running function back to the interpreter, and notes why, so that the next compilation does better.

use crate::ir::{Layout, Reason};
use windlass_bytecode::Register;
use windlass_vm::feedback::Hint;
use windlass_vm::frame::CallKind;
use windlass_vm::tier::{Site, Start};
use windlass_vm::{CellType, Closure, Completion, Kind, Throw, Value, Vm, convert};

/// How often code that was entered in a frame may leave by code that had never run, before it is compiled again.
const FREE_DEPARTURES: u32 = 40;

/// Where an exit finds a value: in a word of its buffer, held in some way, or elsewhere.
#[derive(Clone, Copy)]
pub enum Source {
    Tagged(u32),
    Int32(u32),
    Bool(u32),
    /// A float, to be boxed as an int32 if it is one.
    Number(u32),
    Double(u32),
    /// What `typeof` says of a value.
    TypeOf(u32),
    Constant(u64),
    /// One of the recipe's cells.
    Cell(u32),
}

pub struct FrameRecipe {
    pub offset: u32,
    pub link: (CallKind, Register),
    pub catches: Option<Register>,
    pub values: Box<[(Register, Source)]>,
}

pub struct Recipe {
    /// Innermost first.
    pub frames: Box<[FrameRecipe]>,
    /// The cells whose allocation was put off.
    pub cells: Box<[(Layout, Box<[Source]>)]>,
}

#[derive(PartialEq)]
pub struct Exit {
    pub recipe: u32,
    pub site: u32,
    pub reason: Reason,
}

pub struct ExitTable {
    pub exits: Vec<Exit>,
    pub recipes: Vec<Recipe>,
    sites: Box<[Site]>,
    departures: std::cell::Cell<u32>,
}

// SAFETY: the compiler thread never follows the sites' pointers.
unsafe impl Send for ExitTable {}

impl ExitTable {
    pub fn new(sites: Box<[Site]>) -> ExitTable {
        ExitTable { exits: vec![], recipes: vec![], sites, departures: 0.into() }
    }

    pub fn bytes(&self) -> usize {
        let frames = self.recipes.iter().flat_map(|recipe| &recipe.frames);
        let values: usize = frames.map(|frame| size_of_val(frame) + size_of_val(&*frame.values)).sum();
        values + size_of_val(&*self.exits) + size_of_val(&*self.recipes) + size_of_val(&*self.sites)
    }

    /// Decides what an exit means for the code and for the instruction that caused it.
    fn judge(&self, vm: &mut Vm, exit: &Exit) {
        let site = &self.sites[exit.site as usize];
        let (code, feedback) = (site.code, site.feedback());
        match exit.reason {
            Reason::TooLarge => return,
            Reason::Forced => {
                vm.tiering.counters.deoptimizations += 1;
                return vm.tiering.countdown = vm.tiering.forced_exits.unwrap_or_default();
            }
            _ if !code.is_valid() => return,
            Reason::NeverRan if has_left_loop(site) && self.departures.get() < FREE_DEPARTURES => {
                return self.departures.set(self.departures.get() + 1);
            }
            Reason::Invalidated | Reason::Caught => {}
            Reason::Hoisted => feedback.add_hint(site.offset, Hint::EXITED),
            Reason::EnteredWithoutInt32 => feedback.add_hint(site.offset, Hint::DOUBLE),
            Reason::EnteredWithoutNumber => feedback.add_hint(site.offset, Hint::ODDBALL),
            // The first time, the interpreter may well learn something that makes a better guess.
            _ if site.function.history().note_exit(site.offset) => feedback.add_hint(site.offset, Hint::EXITED),
            _ => {}
        }
        site.deoptimize(vm, exit.reason.text());
    }
}

/// Whether a site lies outside the loop at which its code was entered.
fn has_left_loop(site: &Site) -> bool {
    let (Start::Frame { offset: start, .. }, Some(outermost)) = (site.code.start(), site.frames().last()) else {
        return false;
    };
    let body = outermost.feedback().body();
    let mut back_edges = body.instructions().filter(|(at, it)| it.jump().is_some_and(|jump| jump.from(*at) == start));
    back_edges.any(|(end, _)| end >= start && !(start..=end).contains(&outermost.offset))
}

/// # Safety
/// `buffer` must hold the values that the exit's recipe names.
unsafe fn read(source: Source, buffer: *const u64, cells: &[Value]) -> Value {
    // SAFETY: the caller promises this, and compiled code holds only valid values and canonical NaNs.
    unsafe {
        let at = |index: u32| buffer.add(index as usize);
        match source {
            Source::Tagged(index) => Value::from_bits(at(index).read()),
            Source::Int32(index) => at(index).cast::<i32>().read().into(),
            Source::Bool(index) => (at(index).cast::<u8>().read() != 0).into(),
            Source::Number(index) => at(index).cast::<f64>().read().into(),
            Source::Double(index) => Value::from_bits(at(index).read().wrapping_add(Value::DOUBLE_OFFSET)),
            Source::TypeOf(index) => convert::type_text(Value::from_bits(at(index).read()).type_name()).string().into(),
            Source::Constant(bits) => Value::from_bits(bits),
            Source::Cell(index) => cells[index as usize],
        }
    }
}

/// Rebuilds the frames of an exit. Nothing here collects, so the values are safe in a vector.
///
/// # Safety
/// As for [`read`].
unsafe fn rebuild(vm: &mut Vm, recipe: &Recipe, buffer: *const u64, in_frame: bool) -> windlass_vm::Result<()> {
    let allocate =
        |(layout, words): &(Layout, Box<[Source]>)| vm.alloc_slow(layout.kind, layout.tag, layout.words(words.len()));
    let cells: Vec<Value> = recipe.cells.iter().map(allocate).map(Value::from).collect();
    // SAFETY: the caller promises this.
    let value = |source: Source| unsafe { read(source, buffer, &cells) };
    for (cell, (layout, sources)) in cells.iter().zip(&recipe.cells) {
        let mut words: Vec<u64> = sources.iter().map(|&source| value(source).bits()).collect();
        if let Some(flags) = words.pop_if(|_| layout.kind == Kind::Array) {
            words[2] |= flags << 32;
        }
        // SAFETY: the cell is young, and has these words after its header.
        unsafe { (cell.bits() as *mut u64).add(1).copy_from(words.as_ptr(), words.len()) };
    }
    for (depth, frame) in recipe.frames.iter().rev().enumerate() {
        let callee = frame.values.iter().find(|(register, _)| *register == Register::CALLEE);
        let rebuilt = match callee.filter(|_| depth > 0 || !in_frame) {
            Some(&(_, callee)) => {
                vm.push_frame(Closure::assume(value(callee)), Value::UNDEFINED, &[], frame.link.0, frame.link.1)?
            }
            None => vm.running_frame(),
        };
        frame.values.iter().for_each(|&(register, source)| rebuilt.set(register, value(source)));
        rebuilt.continue_at(frame.offset);
        if let Some(register) = frame.catches {
            rebuilt.set(register, vm.catch(Throw)?);
            rebuilt.feedback().add_hint(frame.offset, Hint::EXITED);
        }
    }
    Ok(())
}

/// Gives the function's result, or for code that was entered in a frame, the hole.
///
/// # Safety
/// Compiled code calls this, with its own table and the values that the exit's recipe names.
pub unsafe extern "C" fn deoptimize(vm: &mut Vm, table: &ExitTable, exit: usize, buffer: *const u64) -> Completion {
    let (exit, code, frame) = (&table.exits[exit], table.sites[0].code, vm.running_frame());
    let in_frame = matches!(code.start(), Start::Frame { .. });
    // SAFETY: the caller promises this.
    let outcome = match unsafe { rebuild(vm, &table.recipes[exit.recipe as usize], buffer, in_frame) } {
        Ok(()) => {
            table.judge(vm, exit);
            if in_frame { Ok(Value::HOLE) } else { vm.run_frames(Ok(())) }
        }
        Err(throw) => {
            vm.unwind_to(frame);
            Err(throw)
        }
    };
    // The machine code must still exist to be returned to.
    std::hint::black_box(code);
    outcome
}
