//! The same four jobs through each engine's ordinary interface.

use std::sync::LazyLock;
use std::time::Duration;

/// What each call adds to a running total.
pub const STEP: f64 = 1.5;

const EXPRESSION: &str = "[1, 2, 3].map(x => x * 2).length";
const FUNCTIONS: &str = "function sum(a, b) { return a + b }
    function drive(count, step) { let total = 0; for (let n = 0; n < count; n++) total = add(total, step); return total }";

pub trait Embedded {
    fn create_and_evaluate() -> Self;
    /// Defines `add` in Rust, and `sum` and `drive` in the script's language.
    fn define_functions(&mut self);
    /// Calls `sum` from a loop in Rust, and gives the total.
    fn call_script(&mut self, count: u32) -> f64;
    /// Has `drive` call `add` from its loop, and gives the total.
    fn call_rust(&mut self, count: u32) -> f64;
}

pub struct Windlass<const HAS_TIME_LIMIT: bool>(windlass::Runtime);

impl<const HAS_TIME_LIMIT: bool> Embedded for Windlass<HAS_TIME_LIMIT> {
    fn create_and_evaluate() -> Self {
        static ENGINE: LazyLock<windlass::Engine> = LazyLock::new(windlass::Engine::new);
        let mut rt = windlass::Runtime::new(&ENGINE);
        rt.set_time_limit(HAS_TIME_LIMIT.then_some(Duration::from_secs(10)));
        assert_eq!(rt.eval::<i32>(EXPRESSION).unwrap(), 3);
        Windlass(rt)
    }

    fn define_functions(&mut self) {
        self.0.set_function("add", |a: f64, b: f64| a + b).unwrap();
        self.0.eval(FUNCTIONS).unwrap()
    }

    fn call_script(&mut self, count: u32) -> f64 {
        let sum: windlass::Function = self.0.get("sum").unwrap();
        (0..count).fold(0.0, |total, _| sum.call(&mut self.0, (total, STEP)).unwrap())
    }

    fn call_rust(&mut self, count: u32) -> f64 {
        self.0.get::<windlass::Function>("drive").unwrap().call(&mut self.0, (count, STEP)).unwrap()
    }
}

#[cfg(feature = "lua")]
impl Embedded for mlua::Lua {
    fn create_and_evaluate() -> Self {
        let lua = mlua::Lua::new();
        let source =
            "local f, t = function(x) return x * 2 end, {} for i, x in ipairs({1, 2, 3}) do t[i] = f(x) end return #t";
        assert_eq!(lua.load(source).eval::<i32>().unwrap(), 3);
        lua
    }

    fn define_functions(&mut self) {
        self.globals().set("add", self.create_function(|_, (a, b): (f64, f64)| Ok(a + b)).unwrap()).unwrap();
        let source = "function sum(a, b) return a + b end
            function drive(count, step) local total = 0 for n = 1, count do total = add(total, step) end return total end";
        self.load(source).exec().unwrap();
    }

    fn call_script(&mut self, count: u32) -> f64 {
        let sum: mlua::Function = self.globals().get("sum").unwrap();
        (0..count).fold(0.0, |total, _| sum.call((total, STEP)).unwrap())
    }

    fn call_rust(&mut self, count: u32) -> f64 {
        self.globals().get::<mlua::Function>("drive").unwrap().call((count, STEP)).unwrap()
    }
}

#[cfg(feature = "quickjs")]
impl Embedded for rquickjs::Context {
    fn create_and_evaluate() -> Self {
        let context = rquickjs::Context::full(&rquickjs::Runtime::new().unwrap()).unwrap();
        assert_eq!(context.with(|cx| cx.eval::<i32, _>(EXPRESSION).unwrap()), 3);
        context
    }

    fn define_functions(&mut self) {
        self.with(|cx| {
            cx.globals().set("add", rquickjs::function::Func::from(|a: f64, b: f64| a + b)).unwrap();
            cx.eval(FUNCTIONS).unwrap()
        })
    }

    fn call_script(&mut self, count: u32) -> f64 {
        self.with(|cx| {
            let sum: rquickjs::Function = cx.globals().get("sum").unwrap();
            (0..count).fold(0.0, |total, _| sum.call((total, STEP)).unwrap())
        })
    }

    fn call_rust(&mut self, count: u32) -> f64 {
        self.with(|cx| cx.globals().get::<_, rquickjs::Function>("drive").unwrap().call((count, STEP)).unwrap())
    }
}

#[cfg(feature = "boa")]
mod boa {
    use super::{EXPRESSION, Embedded, FUNCTIONS, STEP};
    use boa_engine::{Context, IntoJsFunctionCopied, JsObject, JsValue, Source, js_string};

    fn eval(context: &mut Context, source: &str) -> JsValue {
        context.eval(Source::from_bytes(source)).unwrap()
    }

    fn call(context: &mut Context, function: &JsObject, first: f64) -> f64 {
        function.call(&JsValue::undefined(), &[first.into(), STEP.into()], context).unwrap().as_number().unwrap()
    }

    impl Embedded for Context {
        fn create_and_evaluate() -> Self {
            let mut context = Context::default();
            assert_eq!(eval(&mut context, EXPRESSION).as_number(), Some(3.0));
            context
        }

        fn define_functions(&mut self) {
            let add = (|a: f64, b: f64| a + b).into_js_function_copied(self);
            self.register_global_builtin_callable(js_string!("add"), 2, add).unwrap();
            eval(self, FUNCTIONS);
        }

        fn call_script(&mut self, count: u32) -> f64 {
            let sum = eval(self, "sum").as_callable().unwrap();
            (0..count).fold(0.0, |total, _| call(self, &sum, total))
        }

        fn call_rust(&mut self, count: u32) -> f64 {
            let drive = eval(self, "drive").as_callable().unwrap();
            call(self, &drive, count.into())
        }
    }
}
