//! Prints how long each operation of `cases.txt` goes on after an interrupt, at worst. Name words to run only the
//! cases that contain one. Times are the processor time of the script's thread, so other load matters little. Linux only.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Duration;
use windlass::{Engine, Error, Function, Runtime};

/// A line that starts with `var` sets up the lines after it.
const CASES: &str = include_str!("cases.txt");
/// When the interrupts come, as shares of the time that the operation takes.
const MOMENTS: [f64; 5] = [0.02, 0.2, 0.45, 0.7, 0.9];
const LONGEST_RUN: Duration = Duration::from_millis(250);

#[derive(Clone, Copy)]
struct ThreadClock(libc::clockid_t);

impl ThreadClock {
    fn of_this_thread() -> ThreadClock {
        let mut clock = 0;
        // SAFETY: the thread exists, and the call only writes the clock.
        assert_eq!(unsafe { libc::pthread_getcpuclockid(libc::pthread_self(), &mut clock) }, 0);
        ThreadClock(clock)
    }

    fn now(self) -> Duration {
        let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
        // SAFETY: the call only writes the time.
        assert_eq!(unsafe { libc::clock_gettime(self.0, &mut time) }, 0);
        Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
    }
}

/// Calls the function and interrupts it after a time. Gives how long it ran in all, and after the interrupt.
fn run(rt: &mut Runtime, operation: &Function, after: Duration) -> (Duration, Duration) {
    rt.collect_garbage();
    let (clock, handle, is_done) = (ThreadClock::of_this_thread(), rt.interrupt_handle(), AtomicBool::new(false));
    let times = std::thread::scope(|scope| {
        let start = clock.now();
        let (is_done, handle) = (&is_done, &handle);
        let interrupter = scope.spawn(move || {
            while !is_done.load(SeqCst) && clock.now() < start + after {
                std::thread::sleep(Duration::from_micros(500));
            }
            handle.interrupt();
            clock.now()
        });
        let outcome = operation.call::<()>(rt, ());
        let end = clock.now();
        is_done.store(true, SeqCst);
        assert!(matches!(outcome, Ok(()) | Err(Error::Interrupted)), "{outcome:?}");
        (end - start, end.saturating_sub(interrupter.join().unwrap()))
    });
    // An interrupt that came too late would end the next call.
    let _ = rt.check_limits();
    times
}

fn main() {
    let words: Vec<String> = std::env::args().skip(1).collect();
    let (mut setup, mut runtime, mut delays) = ("", None, Vec::new());
    for line in CASES.lines().filter(|line| !line.is_empty()) {
        if line.starts_with("var ") {
            (setup, runtime) = (line, None);
        } else if words.is_empty() || words.iter().any(|word| line.contains(word)) {
            let rt = runtime.get_or_insert_with(|| {
                let mut rt = Runtime::builder(&Engine::new()).web_globals().console(std::io::sink()).build();
                rt.eval::<()>(&format!("var flat = text => (text.at(0), text); {setup}")).unwrap();
                rt
            });
            let operation = rt.eval(&format!("() => {{ try {{ {line} }} catch {{}} }}")).unwrap();
            let (whole, last) = run(rt, &operation, LONGEST_RUN);
            let delay = MOMENTS.map(|share| run(rt, &operation, whole.mul_f64(share)).1).into_iter().fold(last, Ord::max);
            println!("{:6.1} ms of {:6.1} | {line}", delay.as_secs_f64() * 1e3, whole.as_secs_f64() * 1e3);
            delays.push(delay);
        }
    }
    delays.sort();
    let within = delays.partition_point(|&delay| delay <= Duration::from_millis(10));
    println!("{within} of {} within 10 ms, median {:.1?}", delays.len(), delays[delays.len() / 2]);
}
