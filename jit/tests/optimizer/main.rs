//! Shows each mechanism of the optimizing tier at work: that the fast path ran, and not only that the answer is right.

mod agreement;
mod passes;
mod tiering;

use std::sync::{Arc, Mutex};
use windlass::{Engine, Jit, Runtime, RuntimeBuilder};

/// Lines or listings, as a log has received them.
#[derive(Clone, Default)]
struct Lines(Arc<Mutex<Vec<String>>>);

impl Lines {
    fn log(&self) -> impl Fn(&str) + Send + Sync + 'static {
        let lines = self.clone();
        move |line| lines.0.lock().unwrap().push(line.to_owned())
    }

    fn take(&self) -> Vec<String> {
        std::mem::take(&mut self.0.lock().unwrap())
    }
}

fn builder(mode: Jit) -> RuntimeBuilder {
    Runtime::builder(&Engine::new()).jit(mode)
}

/// A runtime that compiles eagerly, with its trace.
struct Traced(Runtime, Lines);

impl Traced {
    /// Runs `source`, then `call` until it is compiled.
    fn hot(source: &str, call: &str) -> Traced {
        Traced::hot_in(builder(Jit::Eager), source, call)
    }

    fn hot_in(builder: RuntimeBuilder, source: &str, call: &str) -> Traced {
        let lines = Lines::default();
        let mut traced = Traced(builder.trace_jit(lines.log()).build(), lines);
        traced.0.eval::<()>(&format!("{source}; undefined")).unwrap();
        (0..12).for_each(|_| drop(traced.run(call)));
        assert!(traced.0.tier_stats().optimized_functions > 0);
        traced
    }

    /// The value of an expression as a string, and what was traced meanwhile.
    #[track_caller]
    fn run(&mut self, expression: &str) -> (String, String) {
        (self.0.eval(&format!("String({expression})")).unwrap(), self.1.take().join("\n"))
    }

    /// Asserts the value of an expression, and that the trace has this text, or for `""`, is empty.
    #[track_caller]
    fn expect(&mut self, expression: &str, value: &str, event: &str) {
        let (actual, trace) = self.run(expression);
        assert_eq!(actual, value);
        assert!(trace.contains(event) && trace.is_empty() == event.is_empty(), "the trace is: {trace}");
    }
}
