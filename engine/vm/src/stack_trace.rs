//! Walks the running functions of both tiers, innermost first.

use crate::frame::{CallKind, Frame};
use crate::{CellType, Closure, FunctionInfo, Intrinsic, List, Object, Result, Slots, Value, Vm, key};
use std::ops::ControlFlow;

pub const DEFAULT_LIMIT: usize = 10;

/// What an error keeps under the private key `#stack`: a function and an offset for each frame, then the value of
/// `stack`, which is the hole until that is first read or set.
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
        let mut trace = List::with_capacity(self, frames.len() * 2 + 1)?;
        frames.into_iter().try_for_each(|(info, offset)| trace.extend(self, &[info.into(), offset.into()]))?;
        Ok(Trace(trace.into_slots()))
    }
}

/// The functions and bytecode offsets in a [`Trace`].
pub fn stack_frames(trace: Slots) -> impl Iterator<Item = (FunctionInfo, u32)> {
    let pairs = trace.values().as_chunks().0.iter();
    pairs.filter_map(|[info, offset]| Some((info.cast()?, offset.as_int32()? as u32)))
}

impl Frame {
    #[inline(always)]
    pub(crate) fn existing(self) -> Option<Frame> {
        (!self.0.is_null()).then_some(self)
    }
}
