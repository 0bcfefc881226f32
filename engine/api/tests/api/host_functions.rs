use crate::{TIERS, builder, failure, stressed};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;
use windlass::{Context, Error, Function, Object, Rest, This};

#[test]
fn arguments_can_be_optional_many_or_the_receiver() {
    let mut rt = stressed();
    let describe = |This(this): This<Option<Object>>, first: String, second: Option<u8>, Rest(rest): Rest<bool>| {
        format!("{} {first} {second:?} {rest:?}", this.is_some())
    };
    rt.set_function("describe", describe).unwrap();
    assert_eq!(rt.eval::<String>("describe('a')").unwrap(), "false a None []");
    assert_eq!(rt.eval::<String>("({ describe }).describe('a', 1, true)").unwrap(), "true a Some(1) [true]");
    assert_eq!(rt.eval::<String>("describe.name + describe.length").unwrap(), "describe2");
    let message = failure::<()>(&mut rt, "describe('a', 1, true, 0)");
    assert_eq!(message, "TypeError: argument 4 of describe: expected a boolean, found 0");
}

#[test]
fn an_error_is_thrown_and_comes_back_as_the_source() {
    let mut rt = stressed();
    rt.set_function("parse", |text: String| text.parse::<u8>()).unwrap();
    rt.set_function("refuse", || Err::<(), _>(Error::range_error("no"))).unwrap();
    let caught: String = rt.eval("try { parse('x') } catch (error) { String(error) }").unwrap();
    assert_eq!(caught, "Error: invalid digit found in string");
    assert!(rt.eval::<bool>("try { refuse() } catch (error) { error instanceof RangeError }").unwrap());
    let error = rt.eval::<()>("parse('300')").unwrap_err();
    assert_eq!(error.downcast_ref(), "300".parse::<u8>().err().as_ref());
}

#[test]
fn a_thrown_value_passes_through_the_host_unchanged() {
    let mut rt = stressed();
    rt.set_function("relay", |cx: &mut Context, f: Function| f.call::<()>(cx, ())).unwrap();
    let source = "const mine = {}; try { relay(() => { throw mine }) } catch (error) { error === mine }";
    assert!(rt.eval::<bool>(source).unwrap());
}

#[test]
fn a_panic_reaches_the_host_through_every_tier() {
    for jit in TIERS {
        let mut rt = builder().jit(jit).build();
        rt.set_function("check", |n: i32| assert!(n < 50_000, "too many")).unwrap();
        rt.set_function("relay", |cx: &mut Context, f: Function| f.call::<()>(cx, ())).unwrap();
        let source =
            "var seen = false; try { relay(() => { for (let n = 0; ; n++) check(n) }) } finally { seen = true }";
        let panic = catch_unwind(AssertUnwindSafe(|| rt.eval::<()>(source))).unwrap_err();
        assert_eq!(panic.downcast_ref(), Some(&"too many"));
        assert!(!rt.eval::<bool>("seen").unwrap());
    }
}

#[test]
fn jobs_run_when_the_outermost_call_returns() {
    let mut rt = builder().build();
    rt.set_function("nested", |cx: &mut Context| cx.eval::<()>("Promise.resolve().then(() => log.push('job'))"))
        .unwrap();
    assert_eq!(rt.eval::<Vec<String>>("var log = []; nested(); log.push('script'); log").unwrap(), ["script"]);
    assert_eq!(rt.get::<Vec<String>>("log").unwrap(), ["script", "job"]);
}

#[test]
fn a_host_function_can_use_another_runtime() {
    let (mut outer, inner) = (stressed(), Mutex::new(stressed()));
    outer.set_function("inner", move |source: String| inner.lock().unwrap().eval::<String>(&source)).unwrap();
    let source = "['a', 'b'].map(letter => letter + inner(`[1, 2].map(n => '${letter}' + n).join()`)).join(' ')";
    assert_eq!(outer.eval::<String>(source).unwrap(), "aa1,a2 bb1,b2");
    assert!(outer.eval::<bool>("try { inner('null.x') } catch (error) { error instanceof TypeError }").unwrap());
}

#[test]
fn the_host_can_end_a_script_for_its_own_reason() {
    let mut rt = builder().build();
    rt.set_function("exit", |cx: &mut Context| drop(cx.terminate(Error::host("goodbye")))).unwrap();
    assert_eq!(failure::<()>(&mut rt, "var after = 0; try { exit(); after++ } finally { after++ }"), "goodbye");
    assert_eq!(rt.get::<i32>("after").unwrap(), 0);
}

#[test]
fn a_panicking_destructor_does_not_harm_the_heap() {
    struct Bomb;

    impl Drop for Bomb {
        fn drop(&mut self) {
            panic!("in a destructor");
        }
    }

    let (mut rt, bomb) = (builder().build(), Bomb);
    Function::new(&mut rt, "f", move || _ = std::hint::black_box(&bomb)).unwrap();
    rt.collect_garbage();
    assert_eq!(rt.eval::<i32>("1 + 1").unwrap(), 2);
}
