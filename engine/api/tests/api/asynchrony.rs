use crate::{Drops, builder};
use std::sync::mpsc::channel;
use std::time::Duration;
use tokio::sync::oneshot;
use windlass::{Context, Error, Function, Promise, Runtime, block_on};

fn with_timers() -> Runtime {
    builder().web_globals().gc_stress(5).build()
}

#[tokio::test]
async fn host_futures_run_side_by_side_in_a_spawned_task() {
    let (mut rt, (sender, receiver)) = (with_timers(), oneshot::channel::<String>());
    let (mut sender, mut receiver) = (Some(sender), Some(receiver));
    rt.set_function("receive", move || receiver.take().unwrap()).unwrap();
    rt.set_function("send", move |text: String| {
        let sender = sender.take().unwrap();
        async move { sender.send(text).is_ok() }
    })
    .unwrap();
    let both: Function = rt.eval("async text => (await Promise.all([receive(), send(text)])).join()").unwrap();
    let task = tokio::spawn(async move { both.call_async::<String>(&mut rt, ("hello",)).await });
    assert_eq!(task.await.unwrap().unwrap(), "hello,true");
}

#[test]
fn a_failed_future_rejects() {
    let mut rt = with_timers();
    rt.set_function("parse", async |text: String| text.parse::<u8>()).unwrap();
    let caught: String = block_on(rt.eval_async("parse('x').catch(error => error.message)")).unwrap();
    assert_eq!(caught, "invalid digit found in string");
    let error = block_on(rt.eval_async::<()>("parse('x')")).unwrap_err();
    assert!(error.downcast_ref::<std::num::ParseIntError>().is_some());
}

#[test]
fn a_promise_that_cannot_settle_is_an_error_until_the_host_settles_it() {
    let mut rt = with_timers();
    let (promise, resolver) = Promise::with_resolver(&mut rt).unwrap();
    assert!(matches!(block_on(promise.wait::<u8>(&mut rt)), Err(Error::Unsettled(_))));
    assert_eq!(promise.result::<u8>(&mut rt).unwrap(), None);
    resolver.settle(&mut rt, 3).unwrap();
    assert_eq!(block_on(promise.wait::<u8>(&mut rt)).unwrap(), 3);
}

#[test]
fn timers_fire_in_order_with_jobs_between() {
    let mut rt = with_timers();
    let source = "var log = [], ticks = 0;
        clearTimeout(setTimeout(() => log.push('cleared')));
        setTimeout((a, b) => { log.push(a + b); queueMicrotask(() => log.push('job')) }, 0, 'fir', 'st');
        setTimeout(() => log.push('second'));
        const interval = setInterval(() => { log.push(++ticks + ''); if (ticks == 2) clearInterval(interval) }, 1);
        Promise.resolve().then(() => log.push('promise'))";
    rt.eval::<()>(source).unwrap();
    block_on(rt.run_until_idle()).unwrap();
    assert_eq!(rt.get::<Vec<String>>("log").unwrap(), ["promise", "first", "job", "second", "1", "2"]);
}

#[test]
fn an_exception_in_a_timer_leaves_the_others() {
    let mut rt = with_timers();
    rt.eval::<()>("var ran; setTimeout(() => { throw Error('tick') }); setTimeout(() => ran = true)").unwrap();
    assert_eq!(block_on(rt.run_until_idle()).unwrap_err().exception().unwrap().message(), "tick");
    block_on(rt.run_until_idle()).unwrap();
    assert!(rt.get::<bool>("ran").unwrap());
}

#[test]
fn one_deadline_spans_the_waits_and_drops_what_is_pending() {
    let (mut rt, drops) = (builder().timers().time_limit(Duration::from_millis(30)).build(), Drops::default());
    let tokens = drops.clone();
    rt.set_function("never", move || {
        let token = tokens.token();
        async move {
            std::future::pending::<()>().await;
            drop(token)
        }
    })
    .unwrap();
    for source in ["never()", "new Promise(() => setInterval(() => {}, 1))"] {
        assert!(matches!(block_on(rt.eval_async::<()>(source)), Err(Error::TimeLimit)));
    }
    rt.set_time_limit(None);
    block_on(rt.run_until_idle()).unwrap();
    assert_eq!(drops.count(), 1);
}

#[test]
fn an_interrupt_ends_a_wait() {
    let (mut rt, (started, has_started)) = (builder().build(), channel());
    rt.set_function("never", move || {
        let started = started.clone();
        async move {
            started.send(()).unwrap();
            std::future::pending::<()>().await
        }
    })
    .unwrap();
    let handle = rt.interrupt_handle();
    std::thread::spawn(move || has_started.recv().map(|()| handle.interrupt()));
    assert!(matches!(block_on(rt.eval_async::<()>("never()")), Err(Error::Interrupted)));
}

#[test]
fn only_rejections_that_stay_unhandled_are_reported() {
    let hook = |cx: &mut Context, error: Error| {
        cx.data_mut::<Vec<String>>().unwrap().push(error.exception().unwrap().message().into());
        Ok(())
    };
    let mut rt = builder().on_unhandled_rejection(hook).build();
    rt.set_data(Vec::<String>::new());
    let source = "const late = Promise.reject('late'); Promise.reject('lost');
        Promise.resolve().then(() => late.catch(() => {})); Promise.reject('for the host')";
    let promise: Promise = rt.eval(source).unwrap();
    assert!(block_on(promise.wait::<()>(&mut rt)).is_err());
    assert!(block_on(rt.eval_async::<()>("Promise.reject('awaited')")).is_err());
    assert_eq!(rt.data::<Vec<String>>().unwrap(), &["lost"]);

    let mut strict = builder().on_unhandled_rejection(|_, error| Err(error)).build();
    assert_eq!(crate::failure::<()>(&mut strict, "Promise.reject(RangeError('fatal'))"), "RangeError: fatal");
}
