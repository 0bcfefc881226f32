//! Input at a prompt.

use crate::event_loop::LongCall;
use crate::vm::{self, Key};
use crate::{Array, Context, Engine, Result, Runtime, Value};
use windlass_bytecode::{Source, compile_repl};

impl Engine {
    /// Whether the input ends too early, so that more lines could make it valid.
    pub fn is_incomplete(&self, input: &str) -> bool {
        let verdict = self.within_limits(|limits| Ok(compile_repl(&Source::new("", input), limits).err()));
        verdict.is_ok_and(|error| error.is_some_and(|error| error.ended_early))
    }
}

impl Runtime {
    /// Runs input as a REPL does, and gives its value. It may use `await` and `import` at its top level and declare a
    /// `let`, `const` or class again, and `{a: 1}` is an object.
    pub async fn eval_interactive(&mut self, name: &str, input: &str) -> Result<Value> {
        let braced = input.trim_start().starts_with('{') && input.trim_end().ends_with('}');
        let compile = |vm: &mut vm::Vm| {
            vm.compile(|limits| {
                let as_object = braced.then(|| compile_repl(&Source::new(name, format!("({input}\n)")), limits).ok());
                as_object.flatten().map_or_else(|| compile_repl(&Source::new(name, input), limits), Ok)
            })
        };
        // The value travels in an array, so that a promise is shown and not waited for.
        let run = |vm: &mut vm::Vm| {
            let code = compile(vm)?;
            let (is_async, value) = (code.coroutine.is_some(), vm.run_script(code)?);
            if is_async { Ok(value) } else { vm::Array::from_values(vm, &[value]).map(Into::into) }
        };
        LongCall::new(self).complete::<Array>(run).await?.get(self, 0)
    }
}

impl Context {
    /// The names that could follow a path of properties such as `["Math"]`, or the global variables for an empty one.
    /// No getter or proxy trap runs: a path that would need one has no names.
    pub fn completions(&mut self, path: &[&str]) -> Vec<String> {
        let mut names = self
            .enter(|vm| {
                let mut holders = [Some(vm.global()), vm.roots.global_lexicals.and_then(vm::Value::as_object)];
                for name in path {
                    let key = Key::new(vm, name)?;
                    let value = holders.into_iter().rev().flatten().find_map(|holder| holder.peek(vm, key));
                    holders = [value.and_then(vm::Value::present).and_then(|value| value.lookup_start(vm)), None];
                }
                let mut names = vec![];
                for mut link in holders {
                    while let Some(object) = link {
                        let exports = object.class(vm).name == "Module";
                        let keys = if exports { object.own_keys(vm)? } else { object.ordinary_own_keys(vm)? };
                        names.extend(
                            keys.iter()
                                .filter_map(|&word| Key::from_word(word).as_name())
                                .map(|name| name.flat_units().map(|units| units.to_string()).unwrap_or_default()),
                        );
                        link = object.shape(vm).prototype();
                    }
                }
                Ok(names)
            })
            .unwrap_or_default();
        names.sort_unstable();
        names.dedup();
        names
    }
}
