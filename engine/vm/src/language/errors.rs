//! The errors that bytecode throws itself, and those about code that has not run.

use crate::{
    Attributes, CellType, Completion, FunctionInfo, Intrinsic, JsString, Key, List, Slots, Throw, Value, Vm, key,
};
use std::sync::Arc;
use windlass_bytecode::{CompileError, CompileErrorKind, Function, Opcode, Source};

impl Vm {
    /// Throws the error for reading a property of null or undefined.
    #[cold]
    pub fn failed_read(&mut self, value: Value, key: Key) -> Throw {
        // Of all reads, only those of an object pattern have a subject.
        let pattern_subject = self.running_function().and_then(|(info, offset)| {
            let subject = info.function().subject_text(offset)?;
            let (_, instruction) = info.function().body()?.instructions().take_while(|it| it.0 <= offset).last()?;
            matches!(instruction.opcode(), Opcode::GetNamed | Opcode::GetLength).then_some(subject)
        });
        self.type_error(match pattern_subject {
            Some(subject) => format!("Cannot destructure property '{key}' of '{subject}' as it is {value:?}."),
            None => format!("Cannot read properties of {value:?} (reading '{key}')"),
        })
    }

    /// Throws a new error whose stack starts with places where no code has run.
    #[cold]
    pub fn throw_error_at(&mut self, prototype: Intrinsic, message: &str, places: &[(Arc<Source>, u32)]) -> Throw {
        let make = |vm: &mut Vm| {
            let (message, prototype) = (JsString::new(vm, message)?, vm.intrinsic(prototype));
            let (error, mut trace) = (vm.new_error(prototype, Some(message))?, List::new());
            for (source, position) in places {
                let marker = FunctionInfo::new(vm, Function::marker(source.clone(), *position));
                trace.extend(vm, &[marker.into(), 0.into()])?;
            }
            let running = Slots::assume(error.get(vm, key!("#stack"))?);
            trace.extend(vm, running.values())?;
            let trace = Slots::new(vm, &trace, trace.len())?;
            error.put(vm, key!("#stack"), trace, Attributes::WRITABLE).map(|()| error)
        };
        make(self).map_or_else(|throw| throw, |error| self.throw(error.into()))
    }

    /// Throws what a script sees of a failed compilation, or ends the script if its limits were the cause.
    #[cold]
    pub fn throw_compile_error(&mut self, error: &CompileError) -> Throw {
        match error.kind {
            CompileErrorKind::Syntax => {
                let place = (error.source.clone(), error.span.start);
                self.throw_error_at(Intrinsic::SyntaxErrorPrototype, &error.message, &[place])
            }
            CompileErrorKind::TooDeep => self.stack_overflow(),
            CompileErrorKind::Aborted => self.out_of_memory(),
        }
    }
}

fn new_error(vm: &mut Vm, prototype: Intrinsic, message: Value) -> Completion {
    let prototype = vm.intrinsic(prototype);
    vm.new_error(prototype, Some(JsString::assume(message))).map(Value::from)
}

pub(super) fn new_type_error(vm: &mut Vm, message: Value) -> Completion {
    new_error(vm, Intrinsic::TypeErrorPrototype, message)
}

pub(super) fn new_reference_error(vm: &mut Vm, message: Value) -> Completion {
    new_error(vm, Intrinsic::ReferenceErrorPrototype, message)
}

pub(super) fn new_iterator_result_error(vm: &mut Vm, result: Value) -> Completion {
    let message = format!("Iterator result {} is not an object", vm.describe(result));
    let message = JsString::new(vm, &message)?;
    new_type_error(vm, message.into())
}

pub(super) fn new_destructuring_error(vm: &mut Vm, value: Value) -> Completion {
    let subject = vm.running_subject().unwrap_or_else(|| format!("{value:?}"));
    let message = JsString::new(vm, &format!("Cannot destructure '{subject}' as it is {value:?}."))?;
    new_type_error(vm, message.into())
}
