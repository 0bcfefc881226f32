//! Running top-level code: scripts, `eval`, and the functions that are made from strings.

use super::constant_of;
use crate::{Array, CellType, Charge, Closure, Completion, FunctionInfo, Intrinsic, JsString, Object, Result};
use crate::{Slots, StringBuilder, Value, Vm};
use std::ops::ControlFlow;
use std::sync::{Arc, Mutex, PoisonError};
use windlass_bytecode::{Constant, CoroutineKind, EvalContext, Function, Source};

/// Longer text is not kept for the next direct `eval` at its site, which holds it for as long as the caller lives.
const LONGEST_AT_SITE: usize = 4096;
const LONGEST_CACHED: usize = 1 << 16;
/// Global code is remembered in a table of this size, in which a new text replaces an old.
const CACHE_SIZE: usize = 64;

/// What is charged for source text that a script makes, and for what the parser keeps of it.
const BYTES_PER_SOURCE: usize = 768;
const BYTES_PER_UNIT: usize = 4;
/// What the allocator and the parser's summary add to a function, and to its body.
const BYTES_PER_FUNCTION: usize = 160;

/// The charges for a source that a script made, and for its bytecode. They last as long as it does.
struct Charges(Mutex<Vec<Charge>>);

fn charge_text(vm: &mut Vm, units: usize) -> Result<Charges> {
    Charge::new(vm, BYTES_PER_SOURCE + units * BYTES_PER_UNIT).map(|charge| Charges(vec![charge].into()))
}

/// Charges for a body that has just been generated and those that came with it, unless its source is the host's.
pub(crate) fn charge_code(vm: &mut Vm, function: &Function) -> Result<()> {
    let Some(Charges(charges)) = function.source.kept() else { return Ok(()) };
    let (mut pending, mut bytes) = (Vec::from_iter(function.body()), function.source.take_record_bytes());
    while let Some(body) = pending.pop() {
        bytes += body.bytes() + (1 + body.functions.len()) * BYTES_PER_FUNCTION;
        pending.extend(body.functions.iter().filter_map(|inner| inner.body()));
    }
    let charge = Charge::new(vm, bytes)?;
    charges.lock().unwrap_or_else(PoisonError::into_inner).push(charge);
    Ok(())
}

impl Vm {
    /// Runs what `compile_script` or `compile_repl` gave.
    pub fn run_script(&mut self, script: Arc<Function>) -> Completion {
        let this = self.global().into();
        self.run_top_level(script, Value::UNDEFINED, this)
    }

    /// Compiles and runs a classic script.
    pub fn eval_script(&mut self, source: &Arc<Source>) -> Completion {
        let script = self.compile(|limits| windlass_bytecode::compile_script(source, limits))?;
        self.run_script(script)
    }

    pub(crate) fn run_top_level(&mut self, function: Arc<Function>, scope: Value, this: Value) -> Completion {
        self.check_stack()?;
        let info = FunctionInfo::new(self, function);
        Closure::new(self, info, scope).call(self, this, &[])
    }

    /// What the global function `eval` does.
    pub fn indirect_eval(&mut self, code: Value) -> Completion {
        let Some(text) = code.as_string() else { return Ok(code) };
        self.run_text(text, JsString::empty(), Value::UNDEFINED, |vm, caller| compile_eval(vm, text, caller, None))
    }

    /// Runs the global code that `compile` makes of a body, its parameters and a kind, which is no cell. Code that was
    /// lately made of the same is used again, with all that its functions have learnt.
    fn run_text(
        &mut self,
        body: JsString,
        parameters: JsString,
        kind: Value,
        compile: impl FnOnce(&mut Vm, Option<&Source>) -> Result<Arc<Function>>,
    ) -> Completion {
        self.check_eval_allowed()?;
        let caller = self.running_source();
        if body.len() + parameters.len() > LONGEST_CACHED {
            return compile(self, caller.as_deref()).and_then(|function| self.run_script(function));
        }
        let cache =
            self.roots.evaluated.map_or_else(|| Slots::new(self, &[], CACHE_SIZE), |it| Ok(Slots::assume(it)))?;
        self.roots.evaluated = Some(cache.into());
        let index = body.hash(self)? as usize % CACHE_SIZE;
        let info = match cache.get(index).cast().map(Slots::values) {
            Some(&[known_body, known_parameters, known_kind, info])
                if known_kind == kind
                    && body.equals(self, JsString::assume(known_body))?
                    && parameters.equals(self, JsString::assume(known_parameters))?
                    && FunctionInfo::assume(info).function().source.is_evaluated_for(caller.as_deref()) =>
            {
                FunctionInfo::assume(info)
            }
            _ => {
                let function = compile(self, caller.as_deref())?;
                let info = FunctionInfo::new(self, function);
                if is_reusable(info) {
                    let entry = Slots::of(self, &[body.into(), parameters.into(), kind, info.into()]);
                    cache.set(self, index, entry);
                }
                info
            }
        };
        self.run_evaluated(info, Value::UNDEFINED)
    }

    fn run_evaluated(&mut self, info: FunctionInfo, scope: Value) -> Completion {
        self.check_stack()?;
        let this = self.global().into();
        Closure::new(self, info, scope).call(self, this, &[])
    }

    /// CreateDynamicFunction. The last argument is the body.
    pub fn create_dynamic_function(
        &mut self,
        coroutine: Option<CoroutineKind>,
        new_target: Option<Object>,
        arguments: &[Value],
    ) -> Completion {
        let (mut parameters, mut body) = (StringBuilder::new(), JsString::empty());
        for (index, argument) in arguments.iter().enumerate() {
            let text = argument.to_string(self)?;
            if index + 1 == arguments.len() {
                body = text;
            } else {
                parameters.push_str(self, if index == 0 { "" } else { "," })?;
                parameters.push(self, text)?;
            }
        }
        let (parameters, kind) = (parameters.finish(self)?, coroutine.map_or(Value::NULL, |kind| (kind as u8).into()));
        let compile = |vm: &mut Vm, caller: Option<&Source>| compile_function(vm, coroutine, parameters, body, caller);
        let function = Object::assume(self.run_text(body, parameters, kind, compile)?);
        if let Some(new_target) = new_target {
            let default = match coroutine {
                None => Intrinsic::FunctionPrototype,
                Some(CoroutineKind::Generator) => Intrinsic::GeneratorFunctionPrototype,
                Some(CoroutineKind::Async) => Intrinsic::AsyncFunctionPrototype,
                Some(CoroutineKind::AsyncGenerator) => Intrinsic::AsyncGeneratorFunctionPrototype,
            };
            let prototype = new_target.prototype_for_new(self, default)?;
            function.ordinary_set_prototype(self, Some(prototype));
        }
        Ok(function.into())
    }

    fn check_eval_allowed(&mut self) -> Result<()> {
        if self.hooks.forbid_eval {
            let message = "Code generation from strings disallowed for this context";
            return Err(self.throw_error(Intrinsic::EvalErrorPrototype, &message));
        }
        Ok(())
    }

    /// The innermost function that is running, and an offset in its running instruction.
    pub(crate) fn running_function(&self) -> Option<(FunctionInfo, u32)> {
        let mut innermost = None;
        let _ = self.walk_stack(|info, offset| {
            innermost = Some((info, offset));
            ControlFlow::Break(())
        });
        innermost
    }

    fn running_source(&self) -> Option<Arc<Source>> {
        self.running_function().map(|(info, _)| info.function().source.clone())
    }

    /// The callee or the iterable of the running instruction, as an error names it.
    pub(crate) fn running_subject(&self) -> Option<String> {
        self.running_function().and_then(|(info, offset)| info.function().subject_text(offset))
    }
}

/// Each evaluation of a tagged template's text has a template object of its own.
fn is_reusable(info: FunctionInfo) -> bool {
    !info.function().source.bytes().contains(&b'`')
}

fn compile_function(
    vm: &mut Vm,
    coroutine: Option<CoroutineKind>,
    parameters: JsString,
    body: JsString,
    caller: Option<&Source>,
) -> Result<Arc<Function>> {
    let charge = charge_text(vm, parameters.len() + body.len())?;
    let (parameters, body) = (parameters.units(vm)?, body.units(vm)?);
    let script = vm.compile(|limits| {
        windlass_bytecode::compile_dynamic_function(coroutine, parameters.iter(), body.iter(), caller, limits)
    })?;
    script.source.keep(charge);
    charge_code(vm, &script).map(|()| script)
}

fn compile_eval(
    vm: &mut Vm,
    text: JsString,
    caller: Option<&Source>,
    context: Option<&EvalContext>,
) -> Result<Arc<Function>> {
    vm.check_eval_allowed()?;
    let charge = charge_text(vm, text.len())?;
    let units = text.units(vm)?;
    let source = match units {
        crate::Units::Latin1(bytes) if bytes.len() < 1 << 22 && bytes.is_ascii() => {
            Source::evaluated_ascii(bytes, caller)
        }
        _ => Source::evaluated(units.iter().take_while(|_| vm.check_termination().is_ok()), caller),
    };
    vm.check_termination()?;
    source.keep(charge);
    let function = vm.compile(|limits| windlass_bytecode::compile_eval(&source, context, limits))?;
    charge_code(vm, &function).map(|()| function)
}

pub(super) fn call_eval(
    vm: &mut Vm,
    function: Value,
    constant: Value,
    scope: Value,
    callee: Value,
    this: Value,
    arguments: Value,
) -> Completion {
    let arguments = Array::assume(arguments).values();
    if !vm.is_intrinsic(callee, Intrinsic::Eval) {
        vm.check_argument_count(arguments.len())?;
        let callee = callee.as_callable().ok_or_else(|| vm.type_error("eval is not a function"))?;
        return callee.call(vm, this, arguments);
    }
    let code = arguments.first().copied().unwrap_or(Value::UNDEFINED);
    let Some(text) = code.as_string() else { return Ok(code) };
    code_for_site(vm, function, constant, text).and_then(|info| vm.run_evaluated(info, scope))
}

/// The code of a direct `eval`. A call that is given the same short text as last time compiles nothing.
fn code_for_site(vm: &mut Vm, function: Value, constant: Value, text: JsString) -> Result<FunctionInfo> {
    let (Constant::Eval { context, slot }, feedback) = constant_of(vm, function, constant)? else {
        unreachable!("the constant describes the call's surroundings")
    };
    if let Some(last) = feedback.load::<Slots>(*slot)
        && text.equals(vm, JsString::assume(last.get(0)))?
    {
        return Ok(FunctionInfo::assume(last.get(1)));
    }
    let compiled = compile_eval(vm, text, Some(&feedback.info().function().source), Some(context))?;
    let info = FunctionInfo::new(vm, compiled);
    if text.len() <= LONGEST_AT_SITE && is_reusable(info) {
        let last = Slots::of(vm, &[text.into(), info.into()]);
        feedback.set(vm, *slot, last);
    }
    Ok(info)
}
