//! Walks the running functions of both tiers, innermost first.

use crate::cache::call::Target;
use crate::frame::{CallKind, Frame};
use crate::{CellType, Closure, FunctionInfo, Intrinsic, List, NativeFunction, Object, Result, Slots, Value, Vm, key};
use std::fmt::Display;
use std::ops::ControlFlow;
use windlass_bytecode::{FunctionKind, Instruction, Location};

pub const DEFAULT_LIMIT: usize = 10;

/// What an error keeps under the private key `#stack`: a function and an offset for each frame, then the value of
/// `stack`, which is the hole until that is first read or set. The offset of an awaiting function has its bits inverted.
#[derive(Clone, Copy)]
pub struct Trace(pub Slots);

impl Trace {
    pub fn of(vm: &mut Vm, error: Object) -> Option<Trace> {
        error.ordinary_get_own_property(vm, key!("#stack"))?.value.cast().map(Trace)
    }

    pub fn stack(self) -> Option<Value> {
        self.0.get(self.0.len() - 1).present()
    }

    pub fn set_stack(self, vm: &mut Vm, stack: Value) {
        self.0.set(vm, self.0.len() - 1, stack);
    }
}

impl Vm {
    /// Visits each running function with an offset in its running instruction.
    pub fn walk_stack(&self, mut visit: impl FnMut(FunctionInfo, u32) -> ControlFlow<()>) -> ControlFlow<()> {
        let mut visit = |info: FunctionInfo, offset| {
            if info.function().source.is_internal() { ControlFlow::Continue(()) } else { visit(info, offset) }
        };
        let (mut frame, mut activation) = (self.frame, self.activation);
        loop {
            // Compiled code that was called from a run of interpreted frames is newer than all of that run.
            let mut run = std::iter::successors(frame.existing(), |frame| frame.header().caller.existing());
            let entry = run.find(|frame| frame.header().link.kind == CallKind::Native);
            let older = entry.map_or(std::ptr::null(), |entry| entry.header().activation);
            let mut shadowed = false;
            while activation != older {
                // SAFETY: an activation stays linked only while its native frame exists.
                let current = unsafe { &*activation };
                current.site().frames().try_for_each(|site| visit(site.function, site.offset))?;
                (shadowed, activation) = (current.site().code.start() != crate::tier::Start::Call, current.previous);
            }
            let Some(entry) = entry else { return ControlFlow::Continue(()) };
            while frame != entry.header().caller {
                if !std::mem::take(&mut shadowed) {
                    visit(frame.feedback().info(), frame.offset())?;
                }
                frame = frame.header().caller;
            }
        }
    }

    /// The stack for an error, as far as `Error.stackTraceLimit` allows. See [`stack_frames`].
    pub fn capture_stack(&mut self, skip: Option<Object>) -> Result<Trace> {
        let constructor = self.roots.intrinsics[Intrinsic::Error as usize].map(Object::assume);
        let limit = constructor.map_or(DEFAULT_LIMIT, |error| {
            error.peek(self, key!("stackTraceLimit")).and_then(Value::as_number).map_or(0, |limit| limit as usize)
        });
        let mut skip = skip.and_then(|function| Value::from(function).cast::<Closure>()).map(Closure::info);
        // The frames keep these cells alive, and they never move.
        let mut frames = Vec::new();
        let _ = self.walk_stack(|info, offset| {
            if frames.len() == limit {
                return ControlFlow::Break(());
            } else if skip.is_none() {
                frames.push((info, offset));
            }
            skip.take_if(|skip| *skip == info);
            ControlFlow::Continue(())
        });
        let running = frames.len();
        frames.extend(self.awaiting_functions().take(if skip.is_none() { limit - running } else { 0 }));
        let mut trace = List::with_capacity(self, frames.len() * 2 + 1)?;
        for (index, (info, offset)) in frames.into_iter().enumerate() {
            trace.extend(self, &[info.into(), Value::int32(if index < running { offset } else { !offset } as i32)])?;
        }
        Ok(Trace(trace.into_slots()))
    }
}

/// One entry of a [`Trace`].
#[derive(Clone, Copy)]
pub struct StackFrame {
    pub info: FunctionInfo,
    /// An offset within the instruction that it had got to.
    pub offset: u32,
    /// It was not running, but at an `await` of the frames before it.
    pub is_awaiting: bool,
}

pub fn stack_frames(trace: Slots) -> impl Iterator<Item = StackFrame> {
    trace.values().as_chunks().0.iter().filter_map(|[info, offset]| {
        let offset = offset.as_int32()?;
        Some(StackFrame { info: info.cast()?, offset: offset.max(!offset) as u32, is_awaiting: offset < 0 })
    })
}

impl StackFrame {
    pub fn is_constructor(self) -> bool {
        matches!(self.info.function().kind, FunctionKind::BaseConstructor | FunctionKind::DerivedConstructor)
    }

    /// The byte of the source that it had got to.
    pub fn position(self) -> u32 {
        let function = self.info.function();
        function.body().map_or(function.span.start, |body| body.position(self.offset))
    }

    /// Such as `Point.move`, `new Point` or `async main`. Top-level code and anonymous functions may have none.
    pub fn label(self) -> String {
        let name = self.info.function().shown_name();
        let prefix = match (self.is_awaiting, self.is_constructor()) {
            (true, _) => "async",
            (_, true) => "new",
            _ => return name,
        };
        format!("{prefix} {}", if name.is_empty() { "<anonymous>" } else { &name })
    }

    pub fn line(self) -> String {
        let source = &self.info.function().source;
        let Location { line, column } = source.location(self.position());
        frame_line(&self.label(), format_args!("{}:{line}:{column}", source.name()))
    }

    /// The standard function that it was calling, such as `Array.map`.
    ///
    /// Built-ins keep no frames, which would slow every call of one. This is read from the call's profile, so a site that
    /// has called several functions has none.
    pub fn builtin(self) -> Option<String> {
        let feedback = self.info.existing_feedback()?;
        let instruction = feedback.body().instruction_with_subject(self.offset)?;
        let Target::Object(callee) = feedback.call_site(&instruction)?.call_target() else { return None };
        let (owner, name) = Value::from(callee).cast::<NativeFunction>()?.origin()?;
        let (owner, name) = (format!("{owner:?}").replace("Prototype", "").replace("Json", "JSON"), name.as_str());
        let is_new = matches!(instruction, Instruction::Construct { .. } | Instruction::ConstructSpread { .. });
        Some(match (owner.as_str(), name) {
            // These make the trace, or only pass a call on.
            ("Function" | "Reflect", "call" | "apply" | "construct") => return None,
            _ if owner.ends_with("Error") => return None,
            _ if is_new => format!("new {name}"),
            _ if owner == "Global" || owner.eq_ignore_ascii_case(name) => name.into(),
            _ => format!("{owner}.{name}"),
        })
    }
}

/// What stands for the place of a built-in.
pub const BUILTIN_PLACE: &str = "<anonymous>";

/// A frame as V8 writes it after `at`.
pub fn frame_line(label: &str, place: impl Display) -> String {
    if label.is_empty() { place.to_string() } else { format!("{label} ({place})") }
}

impl Frame {
    #[inline(always)]
    pub(crate) fn existing(self) -> Option<Frame> {
        (!self.0.is_null()).then_some(self)
    }
}
