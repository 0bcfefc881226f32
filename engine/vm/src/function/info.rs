//! What a runtime knows of one function literal. All its closures share this, and so its feedback and compiled code.

use crate::cell::{Cell, Kind, cell_type};
use crate::tier::{History, bridge};
use crate::watch::Subject;
use crate::{Closure, Completion, Feedback, Result, Value, Vm};
use std::cell::Cell as Mutable;
use std::mem::offset_of;
use std::sync::Arc;
use windlass_bytecode::{Function, FunctionKind};

/// The way in for any caller: `(vm, callee, this, argc, argv)`. The callee copies the arguments before anything else.
pub type Entry = unsafe extern "C-unwind" fn(&mut Vm, Closure, Value, usize, *const Value) -> Completion;

cell_type! {
    /// Never moves.
    FunctionInfo: kind => kind == Kind::Info
}

const FEEDBACK: usize = 1;
const CODE: usize = 2;
pub(crate) const TRACED_END: u32 = 3;

#[repr(C)]
struct Data {
    entry: Mutable<Entry>,
    /// The feedback while the interpreter is to run calls itself, so that one test covers all the reasons not to.
    interpreted: Mutable<Option<Feedback>>,
    direct: Mutable<*const u8>,
    function: Arc<Function>,
    /// How many closures were made, up to two.
    closures: Mutable<u8>,
    is_constructor: bool,
    /// Most functions never get hot, and so have none.
    history: std::cell::UnsafeCell<Option<Box<History>>>,
}

pub(crate) unsafe fn drop_info(cell: windlass_gc::Cell) {
    // SAFETY: the collector calls this once for each such cell.
    unsafe { Cell(cell).word(TRACED_END as usize).cast::<Data>().drop_in_place() }
}

impl FunctionInfo {
    /// The byte offset of the [`Entry`].
    pub const ENTRY_OFFSET: usize = TRACED_END as usize * 8 + offset_of!(Data, entry);
    /// The byte offset of the exact-arity entry, which a function with few parameters has once it has run.
    pub const DIRECT_OFFSET: usize = TRACED_END as usize * 8 + offset_of!(Data, direct);

    pub fn new(vm: &mut Vm, function: Arc<Function>) -> FunctionInfo {
        use FunctionKind::*;
        let data = Data {
            entry: Mutable::new(crate::interpreter::enter),
            interpreted: None.into(),
            direct: std::ptr::null::<u8>().into(),
            closures: 0.into(),
            history: Default::default(),
            is_constructor: function.coroutine.is_none()
                && matches!(function.kind, Normal | BaseConstructor | DerivedConstructor),
            function,
        };
        let cell = vm.alloc_fixed(Kind::Info, 0, TRACED_END as usize + size_of::<Data>().div_ceil(8));
        // SAFETY: the cell has room for the data.
        unsafe { cell.word(TRACED_END as usize).cast::<Data>().write(data) };
        FunctionInfo(cell)
    }

    #[inline(always)]
    fn data<'a>(self) -> &'a Data {
        // SAFETY: the data was written when the cell was made, and never moves.
        unsafe { &*self.0.word(TRACED_END as usize).cast() }
    }

    /// The shared code. The reference is good for as long as this cell is alive.
    #[inline(always)]
    pub fn function<'a>(self) -> &'a Arc<Function> {
        &self.data().function
    }

    #[inline(always)]
    pub fn is_constructor(self) -> bool {
        self.data().is_constructor
    }

    #[inline(always)]
    pub fn entry(self) -> Entry {
        self.data().entry.get()
    }

    #[inline(always)]
    pub(crate) fn interpreted(self) -> Option<Feedback> {
        self.data().interpreted.get()
    }

    #[inline(always)]
    pub(crate) fn direct_entry(self) -> *const u8 {
        self.data().direct.get()
    }

    pub fn history<'a>(self) -> &'a mut History {
        // SAFETY: callers use the reference at once.
        unsafe { &mut *self.data().history.get() }.get_or_insert_default()
    }

    /// The feedback, if the function has ever run.
    #[inline(always)]
    pub fn existing_feedback(self) -> Option<Feedback> {
        self.0.load_optional(FEEDBACK)
    }

    /// The feedback. The first call generates the bytecode, unless another runtime has.
    #[inline(always)]
    pub fn feedback(self, vm: &mut Vm) -> Result<Feedback> {
        self.existing_feedback().map_or_else(|| self.prepare(vm), Ok)
    }

    #[cold]
    fn prepare(self, vm: &mut Vm) -> Result<Feedback> {
        let function = self.function();
        let body = match function.body() {
            Some(body) => body,
            None => {
                let body = vm.compile(|limits| function.compile(limits))?;
                crate::language::charge_code(vm, function).map(|()| body)?
            }
        };
        let feedback = Feedback::new(vm, self, body)?;
        self.0.set(vm, FEEDBACK, feedback);
        self.data().interpreted.set(Some(feedback));
        self.data().direct.set(bridge(body.parameters));
        Ok(feedback)
    }

    /// The compiled code that calls go to.
    pub fn code(self) -> Option<crate::tier::Code> {
        self.0.load_optional(CODE)
    }

    /// Sends calls to compiled code.
    pub(crate) fn install(self, vm: &mut Vm, code: crate::tier::Code, entry: Entry, direct: *const u8) {
        self.0.set(vm, CODE, code);
        self.data().entry.set(entry);
        self.data().direct.set(direct);
        self.data().interpreted.set(None);
    }

    /// Sends calls back to the interpreter.
    pub(crate) fn uninstall(self) {
        self.0.set_bits(CODE, 0);
        self.data().entry.set(crate::interpreter::enter);
        self.data().direct.set(bridge(self.function().body().map_or(0, |body| body.parameters)));
        self.data().interpreted.set(self.existing_feedback());
    }

    /// Whether just one closure was made so far, whose scope compiled code may then take for a constant.
    pub fn has_one_closure(self) -> bool {
        self.data().closures.get() == 1
    }

    /// Whether a further closure would tell compiled code nothing.
    pub fn has_many_closures(self) -> bool {
        self.data().closures.get() > 1
    }

    #[inline(always)]
    pub fn count_closure(self, vm: &mut Vm) {
        let closures = &self.data().closures;
        if closures.get() < 2 && closures.replace(closures.get() + 1) == 1 {
            vm.invalidate(Subject::OnlyClosure(self));
        }
    }
}
