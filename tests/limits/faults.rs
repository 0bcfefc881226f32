//! Each program of `faults.js` is ended at one check of its limits after another, and must then run as if it never was.

use windlass::{Error, Fault, Function, Jit, Runtime};

use crate::{TIERS, builder, effort, equipped};

/// Each program returns a promise or a value, and fails unless the data that it keeps between runs is sound.
const SOURCE: &str = include_str!("faults.js");

fn load(jit: Jit, index: usize) -> Option<(Runtime, Function)> {
    let mut rt = equipped(builder().jit(jit));
    let programs: Vec<Function> = rt.eval_named("faults.js", SOURCE).unwrap();
    let wrap: Function = rt.eval("run => async () => { globalThis.result = JSON.stringify(await run()) }").unwrap();
    let program = wrap.call(&mut rt, (programs.get(index)?,)).unwrap();
    Some((rt, program))
}

fn run(rt: &mut Runtime, program: &Function, fault: Option<Fault>) -> Result<Option<String>, Error> {
    rt.set("result", ()).unwrap();
    rt.inject(fault);
    let outcome = program.call::<()>(rt, ());
    rt.inject(None);
    outcome.and_then(|()| rt.get("result"))
}

fn stop_everywhere(fault: fn(u64) -> Fault, is_expected: fn(&Error) -> bool) {
    for index in 0.. {
        let Some((mut reference, program)) = load(Jit::Off, index) else { return };
        let expected = run(&mut reference, &program, None).unwrap();
        assert!(expected.is_some(), "program {index} fails by itself");
        let (mut checks, mut stops) = (0, 0);
        'runtimes: for jit in TIERS.into_iter().cycle() {
            // A first run makes built-ins, bytecode and caches, and later ones meet what earlier ones left behind.
            let (mut rt, program) = load(jit, index).expect("it was there before");
            for _ in 0..3 {
                match run(&mut rt, &program, Some(fault(checks))) {
                    Ok(result) => {
                        assert_eq!(result, expected, "program {index}, {jit:?}");
                        break 'runtimes;
                    }
                    Err(error) => assert!(is_expected(&error), "program {index}, {jit:?}, check {checks}: {error:?}"),
                }
                (checks, stops) = (checks + 1 + checks / (8 * effort()), stops + 1);
            }
            assert_eq!(run(&mut rt, &program, None).unwrap(), expected, "program {index}, {jit:?}, check {checks}");
        }
        assert!(stops > 5, "program {index} was stopped only {stops} times");
    }
}

#[test]
fn an_interrupt_anywhere_leaves_the_runtime_sound() {
    stop_everywhere(Fault::InterruptAfter, |error| matches!(error, Error::Interrupted));
}

#[test]
fn a_lack_of_memory_anywhere_leaves_the_runtime_sound() {
    stop_everywhere(Fault::MemoryLimitAfter, |error| matches!(error, Error::MemoryLimit));
}
