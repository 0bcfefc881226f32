//! Loops in JavaScript that stand in for `map` and its like once a runtime uses them a lot, so that the optimizer can
//! inline both the loop and its callback. They behave as the built-ins do, and no stack trace shows them.

use crate::{Args, Array, ArrayFlags, CellType, Closure, Completion, Name, Object, Protector, Value, Vm};
use std::sync::{Arc, OnceLock};
use windlass_bytecode::{Function, Source, compile_script};

/// How many elements the built-ins visit before the loops are worth setting up.
const WARM_UP: usize = 300;

#[derive(Default)]
struct Visited(usize);

const REDUCE: Name = Name::of("reduce");

impl Vm {
    /// The loop for a call of a method of `Array.prototype`, if the runtime has set its loops up. It takes the array and
    /// the arguments; that of `map` also takes an empty array for its result, and that of `reduce` the first total and index.
    pub fn array_loop(&mut self, name: Name, arguments: usize) -> Option<Closure> {
        let loops =
            Object::assume(self.roots.array_loops.filter(|_| arguments == 1 || arguments == 2 && name == REDUCE)?);
        loops.ordinary_get_own_property(self, name.key())?.value.cast()
    }

    /// Runs the method's loop, if it has one that suits the call.
    #[inline]
    pub fn run_array_loop(&mut self, name: Name, this: Value, args: Args) -> Option<Completion> {
        let array =
            this.cast::<Array>().filter(|array| array.has_initial_shape(self) && !array.is(ArrayFlags::SPECIAL))?;
        let callback = args.get(0).cast::<Closure>().filter(|_| self.is_intact(Protector::ARRAY_SPECIES))?;
        if self.roots.array_loops.is_none() && self.tiering.compiler.is_some() {
            let visited = &mut self.extension::<Visited>().0;
            *visited += array.len();
            if (*visited > WARM_UP || self.tiering.eager) && self.set_up_array_loops().is_err() {
                return Some(Err(crate::Throw));
            }
        }
        let stand_in = self.array_loop(name, args.len())?;
        let (extra, start) = match args.len() {
            _ if name == const { Name::of("map") } => (self.room_for(array), 0),
            1 if name == REDUCE => (Ok(array.values().first()?.present()?), 1),
            _ => (Ok(args.get(1)), 0),
        };
        Some(
            extra
                .and_then(|extra| stand_in.call(self, Value::UNDEFINED, &[this, callback.into(), extra, start.into()])),
        )
    }

    /// An empty array with room for as many elements as another has.
    pub fn room_for(&mut self, array: Array) -> Completion {
        Array::with_capacity(self, array.len()).map(Value::from)
    }

    #[cold]
    fn set_up_array_loops(&mut self) -> crate::Result<()> {
        static SCRIPT: OnceLock<Arc<Function>> = OnceLock::new();
        let script = match SCRIPT.get() {
            Some(script) => script,
            None => {
                let script =
                    self.compile(|limits| compile_script(&Source::internal(include_str!("array_loops.js")), limits))?;
                SCRIPT.get_or_init(|| script)
            }
        };
        self.roots.array_loops = Some(self.run_script(script.clone())?);
        Ok(())
    }
}
